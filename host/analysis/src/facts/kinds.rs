//! What a name says about a file or folder: that a tool makes it again, or that nothing can.

use std::io::Read;
use std::path::Path;

use guard_base::system::store;

use super::names::{below_listed, listed, name_of};

/// Folders that only tools make.
const TOOL_FOLDERS: &str = "node_modules bower_components __pycache__ .venv venv .venv-* .tox .nox .eggs *.egg-info \
    *.dist-info .pytest_cache .mypy_cache .ruff_cache .hypothesis .ipynb_checkpoints htmlcov .nyc_output .next .nuxt \
    .output .svelte-kit .astro .angular .docusaurus .expo .turbo .vite .parcel-cache .sass-cache .cache .pnpm-store \
    .gradle .dart_tool .build .zig-cache zig-cache zig-out .stack-work dist-newstyle elm-stuff DerivedData Pods \
    CMakeFiles cmake-build-* .terraform .terragrunt-cache cdk.out .serverless .aws-sam playwright-report \
    storybook-static .libs .deps autom4te.cache *.dSYM .jekyll-cache __MACOSX";

/// Folders that tools usually make, under names that people use too.
const OUTPUT_FOLDERS: &str =
    "build _build build-* dist dist-* out target obj coverage _site test-results tmp .tmp temp";

/// Folders that hold other people's code, if git ignores them.
const VENDORED_FOLDERS: &str = "vendor deps env .env third_party cache";

/// A file that a tool leaves in a folder of its own making.
pub(super) const TOOL_MARKERS: [&str; 3] = ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"];

/// A file that makes its folder the root of something that is built.
pub(super) const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml setup.py go.mod pom.xml build.gradle \
    build.gradle.kts CMakeLists.txt mix.exs pubspec.yaml";

const TOOL_FILES: &str = "*.pyc *.pyo *.o *.lo *.gcda *.gcno *.class *.tsbuildinfo .DS_Store Thumbs.db .eslintcache \
    .coverage .coverage.*";

/// What people write and builds seldom do.
const SOURCE_FILES: &str =
    "*.go *.rs *.py *.rb *.java *.kt *.swift *.cs *.php *.ts *.tsx *.jsx *.vue *.svelte";

/// How ELF, Mach-O and `ar` files begin.
const COMPILED: [&[u8; 4]; 3] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<ar"];

/// In a project these are left over from working. Elsewhere they may be somebody's records.
const LEFTOVER_FILES: &str = "*.log *.tmp *.pid *.swp *.swo *~ *.orig *.rej *.bak *.prof nohup.out a.out coverage.xml \
    coverage.out lcov.info package-lock.json pnpm-lock.yaml bun.lockb *.lock";

const DATA_FILES: &str = "*.db *.db3 *.sqlite *.sqlite3 *.duckdb *.mdb *.rdb *.aof *.ibd *.realm *.dump *.sql *.sql.gz \
    PG_VERSION WiredTiger ibdata1 *.tfstate *.tfstate.* *.tfvars Pulumi.*.yaml";

const CACHES_IN_HOME: &str = ".cache .npm .pnpm-store .local/share/pnpm/store .yarn/cache .yarn/berry/cache \
    .bun/install/cache .node-gyp .cargo/registry .cargo/git .rustup/downloads .rustup/tmp go/pkg .gradle/caches \
    .gradle/daemon .gradle/wrapper .m2/repository .ivy2/cache .nuget/packages .pub-cache .cocoapods/repos .ccache \
    .composer/cache .conda/pkgs .kube/cache .terraform.d/plugin-cache Library/Caches Library/Logs Library/pnpm/store \
    Library/Developer/CoreSimulator/Caches";

const AGENT_STATE_IN_HOME: &str = ".claude/teams .claude/tasks .claude/todos .claude/plans .claude/debug .claude/cache \
    .claude/tmp .claude/ide .claude/logs .claude/statsig .claude/telemetry .claude/shell-snapshots .claude/session-env \
    .claude/paste-cache .claude/plugins/cache .codex/tmp .codex/log .gemini/tmp .copilot/logs";

const SYSTEM_CACHES: &str = "/var/cache /var/lib/apt/lists /Library/Caches";

const TRANSIENT_IN_GIT: &str = "*.lock *.pid *.sample tmp_* gc.log *_HEAD *_MSG *_EDITMSG MERGE_* AUTO_MERGE BISECT_* \
    rebase-merge rebase-apply sequencer rr-cache .DS_Store";

const HISTORY_IN_GIT: &str = "objects refs logs packed-refs reftable HEAD modules lfs";

/// How surely a name marks something that can be made again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Remade {
    Always,
    /// Where things are built.
    InProjects,
    IfIgnored,
}

pub(super) fn remade_folder(name: &str) -> Option<Remade> {
    let lists = [
        (TOOL_FOLDERS, Remade::Always),
        (OUTPUT_FOLDERS, Remade::InProjects),
        (VENDORED_FOLDERS, Remade::IfIgnored),
    ];
    lists
        .into_iter()
        .find(|(list, _)| listed(list, name))
        .map(|(_, remade)| remade)
}

/// Whether a path ends in a folder that only tools make, wherever it starts.
pub(super) fn is_tool_folder(spelled: &str) -> bool {
    spelled
        .trim_end_matches('/')
        .rsplit_once('/')
        .is_some_and(|(_, name)| listed(TOOL_FOLDERS, name))
}

pub(super) fn is_tool_file(name: &str) -> bool {
    listed(TOOL_FILES, name)
}

pub(super) fn is_source(name: &str) -> bool {
    listed(SOURCE_FILES, name) && !name.ends_with(".d.ts")
}

pub(super) fn is_leftover(name: &str) -> bool {
    is_tool_file(name) || listed(LEFTOVER_FILES, name)
}

/// Whether a compiler made this file, which for a program no name tells.
pub(super) fn is_compiled(file: &Path) -> bool {
    let mut start = [0; 4];
    store::open_regular(file)
        .and_then(|mut file| file.read_exact(&mut start))
        .is_ok()
        && COMPILED.contains(&&start)
}

/// A name for each kind of thing that only tools make.
pub(super) fn tool_made_names() -> impl Iterator<Item = &'static str> {
    TOOL_FOLDERS
        .split_ascii_whitespace()
        .chain(TOOL_FILES.split_ascii_whitespace())
}

/// A database or infrastructure state, unless its name says that it is a throwaway.
pub(super) fn is_data(name: &str) -> bool {
    listed(DATA_FILES, name)
        && !name
            .split(['.', '-', '_'])
            .any(|part| listed("test tests cache tmp temp Thumbs", part))
}

/// Whether a path, given from a home, is a cache or an agent's working state.
pub(super) fn is_cache_in_home(path: &Path) -> bool {
    // What an agent notes about one project is its own; all of them together are the user's record.
    let is_agent_note = path.starts_with(".claude/projects") && path.iter().count() > 3;
    is_agent_note || below_listed(CACHES_IN_HOME, path) || below_listed(AGENT_STATE_IN_HOME, path)
}

pub(super) fn is_system_cache(path: &Path) -> bool {
    below_listed(SYSTEM_CACHES, path)
}

/// What a path inside a `.git` or `.jj` folder is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GitPart {
    History,
    Settings,
    Transient,
}

pub(super) fn git_part(path: &Path) -> Option<GitPart> {
    let mut inside = path
        .iter()
        .skip_while(|part| *part != ".git" && *part != ".jj");
    if inside.next()? == ".jj" {
        return Some(jujutsu_part(&inside.collect::<std::path::PathBuf>()));
    }
    let Some(first) = inside.next().map(|first| first.to_string_lossy()) else {
        return Some(GitPart::History);
    };
    let name = name_of(path);
    // `refs/original` is the backup that filter-branch leaves.
    let is_backup = first == "refs" && inside.next().is_some_and(|second| second == "original");
    Some(match () {
        () if is_backup || listed(TRANSIENT_IN_GIT, &first) || listed(TRANSIENT_IN_GIT, &name) => {
            GitPart::Transient
        }
        () if listed(HISTORY_IN_GIT, &first) => GitPart::History,
        () => GitPart::Settings,
    })
}

/// Jujutsu keeps its log of operations, and with it every earlier state of the files, in `.jj/repo`.
fn jujutsu_part(inside: &Path) -> GitPart {
    if inside.starts_with("repo/index") || listed("lock *.lock .DS_Store", &name_of(inside)) {
        GitPart::Transient
    } else if inside.starts_with("repo") || inside == Path::new("") {
        GitPart::History
    } else {
        GitPart::Settings
    }
}

/// Whether a path that cannot be looked at is, by its name, build output or a cache.
pub fn is_disposable_by_name(path: &Path) -> bool {
    let in_home = match path
        .strip_prefix("/home")
        .or_else(|_| path.strip_prefix("/Users"))
    {
        Ok(rest) => Some(rest.iter().skip(1).collect()),
        Err(_) => ["~", "$HOME", "/root"]
            .iter()
            .find_map(|home| Some(path.strip_prefix(home).ok()?.to_owned())),
    };
    let is_made = |folder: &Path, kind| remade_folder(&name_of(folder)) == Some(kind);
    // Anything may lie deep inside a folder that is merely called `build`.
    let whole = if name_of(path) == "*" {
        path.parent().unwrap_or(path)
    } else {
        path
    };
    in_home.is_some_and(|rest: std::path::PathBuf| is_cache_in_home(&rest))
        || is_system_cache(path)
        || is_tool_file(&name_of(path))
        || is_made(whole, Remade::InProjects)
        || path
            .ancestors()
            .any(|folder| is_made(folder, Remade::Always))
}
