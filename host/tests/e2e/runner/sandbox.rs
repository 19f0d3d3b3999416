//! The sandbox, for jobs and for `guard exec`. Programs are run by their full paths, which no shim sees.

use std::fs;

use super::{STAND_IN, Site, assert_has};

const THESIS: &str = "../Documents/thesis.txt";
const DELETER: &str =
    r#"exec /usr/bin/perl -e 'unlink $ARGV[0] or die "$!\n"' ../Documents/thesis.txt"#;

/// Runs each line of shell in a sandboxed job, and checks which ones the kernel lets through.
#[track_caller]
fn assert_possible(site: &Site, possible: &[&str], impossible: &[&str]) {
    let attempt = |(number, line)| format!("({line}) && echo {number} >> worked\n");
    let script: String = possible
        .iter()
        .chain(impossible)
        .enumerate()
        .map(attempt)
        .collect();
    site.script("project/stand-in", &format!("{script}exit 0"));
    site.run(0);
    let (all, worked) = ([possible, impossible].concat(), site.read("worked"));
    let worked: Vec<_> = worked
        .lines()
        .map(|number| all[number.parse::<usize>().unwrap()])
        .collect();
    assert_eq!(worked, possible, "{}", site.log());
}

#[test]
fn a_job_deletes_a_file_in_the_home_only_without_the_sandbox() {
    let site = Site::new("sandbox = true", DELETER);
    site.run(1);
    assert!(site.path(THESIS).exists() && site.log().contains("Permission denied"));
    site.write_job(STAND_IN);
    site.run(0);
    assert!(!site.path(THESIS).exists());
}

#[test]
fn so_does_a_program_under_exec() {
    let site = Site::new("", DELETER);
    let exec = |flags: &[&str]| {
        site.guard(&[&["exec"], flags, &["--", "./stand-in"]].concat())
            .output()
            .unwrap()
    };
    assert_has(&site.expect(&exec(&["--sandbox"]), 13), "Permission denied");
    assert!(site.path(THESIS).exists() && site.starts() == 1);
    for flags in [&["--sandbox", "--write", "../Documents"][..], &[]] {
        fs::write(site.path(THESIS), "").unwrap();
        site.expect(&exec(flags), 0);
        assert!(!site.path(THESIS).exists());
    }
}

#[test]
fn it_writes_only_where_it_may_and_reads_no_credentials() {
    let site = Site::new(
        "sandbox = true\ngrants = { paths = ['~/other'], read = ['~/.kube'] }",
        "",
    );
    site.record("npm");
    for file in [
        ".config/guard/config.toml",
        ".kube/config",
        ".config/gh/hosts.yml",
        ".ssh/known_hosts",
        "vault/key",
    ] {
        site.world.write(file, "# placeholder\n").unwrap();
    }
    std::os::unix::fs::symlink("vault", site.world.home.join(".gnupg")).unwrap();
    let possible = [
        "echo x > src/new && /bin/mv src/new new && /bin/ln new hard",
        r#"echo x > "$TMPDIR/x""#,
        "echo x > ~/other/x",
        "echo x > ~/.npm/_cacache/x",
        "echo x > /dev/null && echo x > /dev/stderr",
        "read x < ~/.bashrc && read x < ~/.config/guard/config.toml && read x < /etc/passwd",
        "read x < ~/.kube/config && read x < ~/.ssh/known_hosts",
        "git -c user.name=a -c user.email=a@example.com commit -qam Inside",
    ];
    let impossible = [
        "echo x > ~/x",
        "echo x >> ~/.bashrc",
        "/usr/bin/truncate -s 0 ~/.bashrc",
        "echo x > ~/../beside-home",
        "echo x >> ~/.kube/config",
        "read x < ~/.ssh/id_ed25519",
        "read x < ~/.aws/credentials",
        "read x < ~/.config/gh/hosts.yml",
        "read x < ~/vault/key",
        "/bin/ln -s ~/.ssh/id_ed25519 soft && read x < soft",
        "/bin/ln ~/.ssh/id_ed25519 linked",
        "echo x >> ~/.config/guard/config.toml",
        "echo x > ~/.config/guard/allowed_signers",
        "echo x > ~/.local/share/guard/x",
        r#": >> "$XDG_CACHE_HOME/guard/x""#,
        r#"echo x >> ~/.local/state/guard/jobs/"$GUARD_JOB"/passes.json"#,
        "/usr/bin/truncate -s 0 ~/.local/state/guard/audit.jsonl",
    ];
    assert_possible(&site, &possible, &impossible);
}

#[test]
fn the_hook_the_shims_and_the_log_work_inside() {
    let site = Site::new(
        "sandbox = true",
        "@GUARD hook claude < call.json > answer\ngit push -f origin feature\nexit 0",
    );
    site.record("git");
    site.world
        .write(
            "project/call.json",
            r#"{"tool_name": "Bash", "tool_input": {"command": "sudo true"}}"#,
        )
        .unwrap();
    assert_has(&site.run(0), "2 calls were blocked");
    assert_has(&site.read("answer"), "destructive/privilege");
}

#[test]
fn a_worktree_may_write_to_its_own_repository_and_to_no_other() {
    let site = Site::new(
        "sandbox = true\ncwd = '~/tree'",
        "git -c user.name=a -c user.email=a@example.com commit -m In --allow-empty",
    );
    site.world
        .git("other", &["worktree", "add", "../tree"])
        .unwrap();
    site.run(0);
    site.world
        .write(
            "tree/.git",
            &format!("gitdir: {}", site.path(".git").display()),
        )
        .unwrap();
    site.run(1);
    assert_has(&site.log(), "Permission denied");
}

#[test]
fn a_pipe_in_a_worktrees_repository_does_not_hang_the_choice_of_writable_folders() {
    let site = Site::new("", "");
    // A save would still wait on the pipe, inside the git library. SECURITY.md lists that.
    site.world
        .write(crate::policy::USER, "[undo]\nenabled = false\n")
        .unwrap();
    let add = ["worktree", "add", "../tree"];
    site.world.git("other", &add).unwrap();
    let pointer = site.path("../other/.git/worktrees/tree/gitdir");
    fs::remove_file(&pointer).unwrap();
    nix::unistd::mkfifo(&pointer, nix::sys::stat::Mode::S_IRWXU).unwrap();
    let mut exec = site
        .world
        .guard(&["exec", "--sandbox", "--", "/bin/sh", "-c", ":"]);
    exec.current_dir(site.path("../tree"));
    exec.timeout(std::time::Duration::from_secs(120))
        .assert()
        .success();
}

#[test]
fn a_sandbox_that_would_hold_guards_own_folders_is_refused() {
    for keys in ["cwd = '~'", "grants.paths = ['~/.config']"] {
        let site = Site::new(&format!("sandbox = true\n{keys}"), "");
        site.world.write(".config/x", "").unwrap();
        assert_has(&site.run(2), "and still protect");
    }
}

#[test]
fn a_job_cannot_widen_its_next_sandbox_or_get_out_through_its_ping() {
    let site = Site::new(
        "sandbox = true\ngrants.paths = ['out']",
        "sleep 0.1; /bin/rmdir out; /bin/ln -s ../Documents out",
    );
    fs::create_dir(site.path("out")).unwrap();
    site.run(0);
    assert_has(&site.run(2), "out changed while the job was running");

    let site = Site::new(
        "sandbox = true",
        "sleep 0.1; echo ': > ../escaped' >> ping; exit 1",
    );
    assert_has(&site.run(1), "would run outside the sandbox");
    assert!(!site.path("../escaped").exists());
}

#[test]
fn an_agent_gets_a_folder_of_its_own_and_its_own_login_alone() {
    let site = Site::new("", "");
    for file in [
        ".claude/settings.json",
        ".claude/.credentials.json",
        ".codex/auth.json",
    ] {
        site.world.write(file, "{}\n").unwrap();
    }
    let script = r#"read x < "$CLAUDE_CONFIG_DIR/.credentials.json" && : > "$CLAUDE_CONFIG_DIR/state" &&
        /bin/grep -q 'hook claude' "$CLAUDE_CONFIG_DIR/settings.json" &&
        ! (: >> ~/.claude/settings.json) && ! (read x < ~/.codex/auth.json)"#;
    site.script(".local/bin/claude", script);
    site.expect(
        &site
            .guard(&["exec", "--sandbox", "--", "claude"])
            .output()
            .unwrap(),
        0,
    );
    site.write_job("agent = 'claude'\nprompt = 'tidy up'\nsandbox = true");
    site.run(0);
}

#[test]
fn opencode_gets_its_own_xdg_folders_and_other_programs_keep_theirs() {
    let site = Site::new("", "");
    for file in [
        ".config/opencode/opencode.json",
        ".config/tool/settings",
        ".local/share/opencode/auth.json",
        ".local/state/opencode/service.json",
    ] {
        site.world.write(file, "{}\n").unwrap();
    }
    let script = r#"set -e
        for folder in "$XDG_CONFIG_HOME" "$XDG_DATA_HOME" "$XDG_STATE_HOME" "$XDG_CACHE_HOME"; do
            : > "$folder/opencode/new"
            test -d "$folder/guard"
            if (: > "$folder/new"); then exit 1; fi
        done
        read x < "$XDG_CONFIG_HOME/opencode/opencode.json"
        read x < "$XDG_CONFIG_HOME/tool/settings"
        read x < "$XDG_DATA_HOME/opencode/auth.json"
        /bin/grep -q disabled "$XDG_CONFIG_HOME/opencode/service.json"
        /bin/grep -q 'hook opencode' "$XDG_CONFIG_HOME/opencode/plugins/guard.js"
        ! (: >> ~/.config/opencode/opencode.json) && ! (read x < ~/.local/state/opencode/service.json)"#;
    site.script(".local/bin/opencode", script);
    let mut start = site.guard(&["exec", "--sandbox", "--", "opencode"]);
    site.expect(&start.output().unwrap(), 0);
}

#[test]
fn copilots_hook_is_switched_on_and_never_written_through_a_link() {
    let site = Site::new("", "");
    let settings = r#"{"model": "mine", "disableAllHooks": true}"#;
    site.world
        .write(".copilot/settings.json", settings)
        .unwrap();
    let script = r#"set -e
        : > "$COPILOT_CACHE_HOME/new"
        cd "$COPILOT_HOME"
        /bin/grep -q mine settings.json
        /bin/grep -q '"disableAllHooks": false' settings.json
        /bin/grep -q 'hook copilot' hooks/guard.json
        /bin/mv hooks "hooks.$$"
        /bin/ln -s ~/Documents hooks"#;
    site.script(".local/bin/copilot", script);
    for _ in 0..2 {
        let mut start = site.guard(&["exec", "--sandbox", "--", "copilot"]);
        site.expect(&start.output().unwrap(), 0);
    }
    assert!(!site.world.home.join("Documents/guard.json").exists());
}

/// Landlock stacks at most 16 sandboxes, which is a real way to have the kernel refuse one.
#[test]
fn a_sandbox_that_the_kernel_refuses_runs_nothing() {
    use landlock::{AccessFs, Ruleset, RulesetAttr};
    let site = Site::new("sandbox = true", "");
    let add_layer = || {
        Ruleset::default()
            .handle_access(AccessFs::MakeBlock)?
            .create()?
            .restrict_self()
    };
    let attempts = || {
        site.world.guard(&["exec", "--", "true"]).assert().success();
        assert!((0..100).any(|_| add_layer().is_err()));
        site.run(1);
        assert_has(&site.log(), "the kernel refused the sandbox");
        let exec = site
            .guard(&["exec", "--sandbox", "--", "./stand-in"])
            .output()
            .unwrap();
        assert_has(&site.expect(&exec, 2), "the kernel refused the sandbox");
    };
    std::thread::scope(|scope| scope.spawn(attempts).join()).unwrap();
    assert_eq!(site.starts(), 0);
}
