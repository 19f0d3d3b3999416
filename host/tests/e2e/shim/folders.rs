//! `guard shim install` and `remove`.

use std::fs;

use guard::agents::CLAUDE;

use super::Shimmed;
use crate::agents::{run, succeed, text};

#[test]
fn only_installed_programs_that_matter_are_linked_and_remove_undoes_it() {
    let shimmed = Shimmed::new();
    for name in ["mkfs.ext4", "cowsay"] {
        shimmed.stand_in(name, "");
    }
    fs::remove_file(shimmed.stand_ins.join("git")).unwrap();
    shimmed.install(&[]);
    let mut names: Vec<_> = fs::read_dir(&shimmed.shims)
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    names.sort();
    assert_eq!(
        names,
        [
            ".guard-shims.json",
            "bash",
            "guard-shell",
            "mkfs.ext4",
            "rm"
        ]
    );

    succeed(&shimmed.world, &["shim", "remove"]);
    assert!(
        !shimmed.shims.exists() && !shimmed.world.home.join(".local/share/guard/shims").exists()
    );
}

#[test]
fn other_files_are_never_replaced_or_removed() {
    let shimmed = Shimmed::new();
    for action in ["install", "remove"] {
        assert_eq!(
            run(&shimmed.world, &["shim", action, "--dir", "../bin"]).0,
            2
        );
    }
    assert_eq!(fs::read_dir(&shimmed.stand_ins).unwrap().count(), 3);

    shimmed.world.write("shims/mine", "").unwrap();
    succeed(&shimmed.world, &["shim", "remove", "--dir", "../shims"]);
    assert_eq!(fs::read_dir(&shimmed.shims).unwrap().count(), 1);
}

#[test]
fn the_hook_protects_a_chosen_folder() {
    let shimmed = Shimmed::new();
    let payload = (CLAUDE.shell_payload)("unlink ~/shims/git").to_string();
    let output = shimmed
        .world
        .guard(&["hook", "claude"])
        .write_stdin(payload)
        .output()
        .unwrap();
    assert!(text(&output.stdout).contains("floor/"), "{output:?}");
}

#[test]
fn doctor_counts_shims_only_when_they_come_first_and_are_complete() {
    let shimmed = Shimmed::new();
    let doctor = |path: [_; 2]| {
        text(
            &shimmed
                .world
                .guard(&["doctor"])
                .env("PATH", std::env::join_paths(path).unwrap())
                .output()
                .unwrap()
                .stdout,
        )
    };
    assert!(doctor([&shimmed.shims, &shimmed.stand_ins]).starts_with("Protected."));
    assert!(doctor([&shimmed.stand_ins, &shimmed.shims]).contains("comes before its shim"));
    assert!(doctor([&shimmed.stand_ins, &shimmed.stand_ins]).starts_with("Not protected"));
    shimmed.stand_in("dd", "");
    assert!(doctor([&shimmed.shims, &shimmed.stand_ins]).contains("dd has no shim"));
}

#[test]
fn unattended_shims_also_cover_the_programs_that_print_files() {
    let shimmed = Shimmed::new();
    shimmed.stand_in("cat", "echo printed");
    shimmed.install(&["--unattended"]);
    shimmed.assert_refused(
        &shimmed.command("cat").arg(".env").output().unwrap(),
        "credentials/read-secret",
    );
    shimmed.install(&[]);
    assert!(
        shimmed
            .command("cat")
            .arg(".env")
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_program_that_the_config_describes_gets_a_shim() {
    let shimmed = Shimmed::new();
    let config = "[program.persist]\naliases = ['insist']\nruns = { after_operands = 1 }\n";
    shimmed.world.write(crate::policy::USER, config).unwrap();
    for name in ["persist", "insist"] {
        shimmed.stand_in(name, "");
    }
    shimmed.install(&[]);
    assert!(shimmed.shims.join("persist").is_symlink());
    assert!(shimmed.shims.join("insist").is_symlink());
}
