//! The denials for packs that cannot do their job, each with the command that mends it.

use guard_analysis::facts::secrets::redact;
use guard_base::model::{Finding, Verdict};
use guard_base::system::text::printable;

use super::{Pack, RequiredRelease, Scope};

pub const BROKEN: &str = "guard/broken-pack";
const MISSING: &str = "guard/missing-pack";

pub fn broken(pack: &Pack, error: &anyhow::Error) -> Finding {
    let name = pack.name();
    let cure = match pack {
        Pack::Bundled(_) => {
            "A person can run `guard doctor`, and reinstall guard if that finds a fault.".to_owned()
        }
        Pack::Installed(pack) if pack.is_from_bundle() => format!(
            "Run `guard sync{}`, which fetches the bundle of {} again.",
            pack.scope.flag(),
            pack.entry.publisher
        ),
        Pack::Installed(pack) => format!(
            "A person must install a sound copy with `guard pack install{flag} {name}.wasm`, or run `guard pack remove{flag} {name}`.",
            flag = pack.scope.flag()
        ),
    };
    denial(
        BROKEN,
        &format!("cannot be checked by the pack {name}: {error:#}"),
        &cure,
    )
}

pub fn unreadable(scope: Scope, error: &anyhow::Error) -> Finding {
    let cure = format!(
        "A person must mend that file. `guard pack repair{}` rebuilds the index of packs.",
        scope.flag()
    );
    denial(
        BROKEN,
        &format!("cannot be checked by the {scope} packs: {error:#}"),
        &cure,
    )
}

pub fn missing(name: &str, sha256: &str, is_other_build: bool) -> Finding {
    let state = if is_other_build {
        "is installed with another digest"
    } else {
        "is not installed"
    };
    let cure = format!("A person must run `guard pack install {name}.wasm --sha256 {sha256}`.");
    denial(
        MISSING,
        &format!("needs the pack {name}, which the config requires and which {state}"),
        &cure,
    )
}

pub fn missing_release(required: &RequiredRelease, state: &str) -> Finding {
    let RequiredRelease {
        name,
        publisher,
        versions,
    } = required;
    let reason = format!(
        "needs the pack {name} ({versions}) from {publisher}, which the config requires and which {state}"
    );
    let cure =
        format!("A person must install such a version with `guard pack install {name}.wasm`.");
    denial(MISSING, &reason, &cure)
}

fn denial(rule: &str, reason: &str, cure: &str) -> Finding {
    Finding::new(
        rule,
        Verdict::Deny,
        printable(&redact(reason), 600),
        printable(cure, 600),
    )
}
