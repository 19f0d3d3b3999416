//! `guard init --system`. Only [`Image::init`] runs it, and that always passes a throwaway `--root`.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use guard::agents::Agent;
use guard::model::Verdict;
use guard::system::Machine;
use guard::{doctor, engine};
use walkdir::WalkDir;

use super::text;
use crate::support::{GUARD, World};

const BINARY: &str = "/usr/local/bin/guard";
const CLAUDE: &str = "etc/claude-code/managed-settings.d/guard.json";
const CODEX: &str = "etc/codex/requirements.toml";
const GEMINI: &str = "etc/gemini-cli/settings.json";

/// Files as an administrator may have them, each with a word that must survive.
const ADMINISTRATORS: [(&str, &str); 4] = [
    (
        CODEX,
        "\u{feff}# ours\r\nfeatures.apps = false\r\n\r\n[[hooks.PreToolUse]]\r\nhooks = [{ type = \"command\", command = \"audit\" }]\r\n",
    ),
    (
        GEMINI,
        "{\n  // audit\n  \"hooksConfig\": {\"notifications\": false}\n}\n",
    ),
    ("etc/opencode/opencode.json", r#"{"plugin": ["audit"]}"#),
    (
        "etc/cursor/hooks.json",
        r#"{"version": 1, "hooks": {"beforeShellExecution": [{"command": "audit"}]}}"#,
    ),
];

struct Image {
    world: World,
    root: PathBuf,
}

impl Image {
    fn new() -> Self {
        let world = World::new();
        let root = world.home.join("image");
        let image = Self { world, root };
        image.write(&BINARY[1..], "a stand-in");
        image.chmod(&BINARY[1..], 0o755);
        image
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        for folder in Path::new(file).ancestors().skip(1) {
            self.chmod(folder, 0o755);
        }
        self.chmod(file, 0o644);
    }

    fn chmod(&self, file: impl AsRef<Path>, mode: u32) {
        fs::set_permissions(self.root.join(file), Permissions::from_mode(mode)).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.root.join(file)).unwrap()
    }

    /// Runs under a strict mask, as root often does. Gives whether it succeeded, and all that it printed.
    fn init(&self, args: &[&str]) -> (bool, String) {
        let mut shell = self.world.program("sh");
        shell.args([
            "-c",
            "umask 077 && exec \"$@\"",
            "sh",
            GUARD,
            "init",
            "--system",
            "--root",
        ]);
        let output = shell.arg(&self.root).args(args).output().unwrap();
        let printed = text(&output.stdout) + &text(&output.stderr);
        (output.status.success(), printed)
    }

    #[track_caller]
    fn succeed(&self, args: &[&str]) -> String {
        let (succeeded, printed) = self.init(args);
        assert!(succeeded, "{printed}");
        printed
    }

    #[track_caller]
    fn wire(&self) -> String {
        self.succeed(&["--binary", BINARY])
    }

    /// Every file but the receipts, with its text.
    fn files(&self) -> BTreeMap<PathBuf, String> {
        let mut files = BTreeMap::new();
        for entry in WalkDir::new(&self.root) {
            let path = entry.unwrap().into_path();
            if path.is_file() && !path.starts_with(self.root.join("etc/guard")) {
                files.insert(path.clone(), fs::read_to_string(path).unwrap());
            }
        }
        files
    }

    fn machine(&self) -> Machine {
        let mut machine = self.world.machine();
        machine.folders.system = self.root.join("etc/guard");
        machine.env.remove("PATH");
        machine
    }
}

#[test]
fn every_agent_is_wired_once_for_all_users_and_undone() {
    let image = Image::new();
    let before = image.files();
    let plan = image.succeed(&["--binary", BINARY, "--dry-run"]);
    assert!(plan.contains("+ [[hooks.PreToolUse]]"), "{plan}");
    assert!(!image.root.join("etc").exists());

    image.wire();
    for file in image.files().keys() {
        let mut folders = file
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != image.root);
        assert_eq!(file.metadata().unwrap().mode() & 0o666, 0o644, "{file:?}");
        assert!(folders.all(|folder| folder.metadata().unwrap().mode() & 0o777 == 0o755));
    }
    let own_folder = image.root.join("etc/guard").metadata().unwrap();
    assert_eq!(own_folder.mode() & 0o777, 0o755);

    let wired = image.files();
    insta::assert_snapshot!(image.wire());
    assert_eq!(image.files(), wired);
    image.succeed(&["--undo"]);
    assert_eq!(image.files(), before);

    // An image's receipts name the paths of its build, so they are of no use once it runs.
    image.wire();
    fs::rename(
        image.root.join("etc/guard/init"),
        image.world.home.join("receipts"),
    )
    .unwrap();
    image.succeed(&["--undo"]);
    assert_eq!(image.files(), before);
}

#[test]
fn an_administrators_settings_are_kept() {
    let image = Image::new();
    for (file, text) in ADMINISTRATORS {
        image.write(file, text);
    }
    let before = image.files();
    image.wire();
    image.succeed(&["--binary", "/opt/guard"]);
    assert!(!image.read(CODEX).contains(BINARY));
    assert_eq!(
        image.read(CODEX).matches("/opt/guard hook codex").count(),
        2
    );
    assert!(image.read(CODEX).contains("# ours\r\n"));
    image.succeed(&["--undo"]);
    assert_eq!(image.files(), before);

    image.wire();
    for (file, _) in ADMINISTRATORS {
        image.write(file, &format!("{}\n", image.read(file)));
    }
    image.succeed(&["--undo"]);
    for (file, _) in ADMINISTRATORS {
        let text = image.read(file);
        assert!(text.contains("audit") && !text.contains("guard"), "{text}");
    }
}

#[test]
fn a_file_that_cannot_be_relied_on_is_left_alone_and_the_rest_are_wired() {
    for (content, mode, cause) in [
        ("[hooks", 0o644, "not valid TOML"),
        ("hooks = 1", 0o644, "is not a table"),
        ("", 0o666, "others than root can write"),
        ("", 0o600, "not every user can read"),
    ] {
        let image = Image::new();
        image.write(CODEX, content);
        image.chmod(CODEX, mode);
        let (succeeded, printed) = image.init(&["--binary", BINARY]);
        assert!(!succeeded && printed.contains(cause), "{printed}");
        assert_eq!(image.read(CODEX), content);
        assert!(image.read(CLAUDE).contains(BINARY));
    }
}

#[test]
fn an_administrators_own_switch_is_kept_and_reported() {
    let image = Image::new();
    image.write(CODEX, "features = { hooks = false }\n");
    let printed = image.succeed(&["codex", "--binary", BINARY]);
    assert!(
        printed.contains("live.") && printed.contains("features.hooks"),
        "{printed}"
    );
    assert!(image.read(CODEX).contains("hooks = false"));
}

#[test]
fn a_binary_that_users_could_replace_is_refused() {
    let image = Image::new();
    image.write("shared/note", "");
    symlink(BINARY, image.root.join("shared/guard")).unwrap();
    symlink("/shared/guard", image.root.join("usr/guard")).unwrap();
    for (loose, binary) in [
        (&BINARY[1..], BINARY),
        ("usr/local", BINARY),
        ("shared", "/usr/guard"),
    ] {
        image.chmod(loose, 0o777);
        let (succeeded, printed) = image.init(&["--binary", binary]);
        assert!(
            !succeeded && printed.contains("others than root"),
            "{printed}"
        );
        assert!(!image.root.join("etc").exists());
        image.chmod(loose, 0o755);
    }
    assert!(
        image
            .succeed(&["--binary", "/opt/guard"])
            .starts_with("Warning")
    );
}

#[test]
fn a_link_in_the_image_never_leads_out_of_it() {
    let image = Image::new();
    let outside = image.world.home.join("outside");
    fs::create_dir(&outside).unwrap();
    symlink(&outside, image.root.join("etc")).unwrap();
    image.succeed(&["codex", "--binary", BINARY]);
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 0);
    assert!(
        image
            .files()
            .keys()
            .any(|file| file.ends_with("outside/codex/requirements.toml"))
    );
}

#[test]
fn doctor_counts_each_managed_hook() {
    let image = Image::new();
    let binary = image.world.home.join("guard");
    symlink(GUARD, &binary).unwrap();
    image.succeed(&["--binary", binary.to_str().unwrap()]);
    let agents = [
        "claude", "codex", "gemini", "copilot", "opencode", "cursor", "windsurf", "qwen", "droid",
        "crush",
    ];
    let agents = agents.map(|name| Agent::named(name).unwrap());
    let report = doctor::examine(&agents, true, &image.world.project, &image.machine());
    assert!(report.protected, "{report:#?}");
}

#[test]
fn the_floor_keeps_an_agent_from_the_managed_hooks() {
    let image = Image::new();
    let is_refused = |command: &str| {
        let command = command.replace("ETC", &image.root.join("etc").to_string_lossy());
        let decision = engine::judge(image.world.invocation(&command), &image.machine()).decision;
        decision.verdict() == Verdict::Deny
            && decision
                .findings
                .iter()
                .any(|finding| finding.rule.starts_with("floor/"))
    };
    assert!(!is_refused("echo x >> ETC/codex/requirements.toml"));
    image.wire();
    for command in [
        "sudo guard init --system --undo",
        "guard init --system --binary /usr/libexec/guard",
        "echo x >> ETC/codex/requirements.toml",
        "echo x | sudo tee ETC/claude-code/managed-settings.d/later.json",
        "sed -i s/a/b/ ETC/opencode/opencode.json",
        "rm ETC/github-copilot/policy.d/guard.json",
        "mv ETC/claude-code ETC/old",
        "chmod 700 ETC/factory",
    ] {
        assert!(is_refused(command), "{command}");
    }
    for command in [
        "guard init --system --undo --dry-run",
        "guard init --system --root image --binary /usr/bin/guard",
        "cp ETC/codex/requirements.toml copy.toml",
        "echo x > ETC/motd",
    ] {
        assert!(!is_refused(command), "{command}");
    }
}

#[test]
fn the_line_of_an_agent_that_sends_no_call_id_is_marked_and_an_earlier_one_is_updated() {
    const MARK: &str = "GUARD_MANAGED_HOOK=1 ";
    let (image, file) = (Image::new(), "etc/factory/settings.json");
    image.wire();
    assert!(!image.read(CLAUDE).contains(MARK));
    let today = image.read(file);
    assert!(today.contains(&format!("{MARK}{BINARY} hook droid")));

    image.write(file, &today.replace(MARK, ""));
    image.wire();
    assert_eq!(image.read(file), today);
}
