//! What a pass leaves in its own log and in the audit log.

use super::{STAND_IN, Site, assert_has};
use crate::support::GUARD;

#[test]
fn a_log_at_the_file_size_limit_fails_the_pass_with_its_cause_and_a_ping() {
    let site = Site::new(
        "",
        "yes 'a line of output' | head -n 60000\necho finished >> finished",
    );
    for passes in 1..=2 {
        let mut limited = site.world.program("/bin/sh");
        limited.args(["-c", r#"ulimit -f 200; exec "$0" run job.toml"#, GUARD]);
        assert_has(
            &site.expect(&limited.output().unwrap(), 1),
            "its log is incomplete: File too large",
        );
        assert_eq!(site.read("pings").matches("ulimit -f").count(), passes);
        assert_eq!(site.read("finished").lines().count(), passes);
    }
}

#[test]
fn the_audit_log_finds_a_job_by_a_long_name_and_tells_it_from_one_that_starts_alike() {
    let site = Site::new(
        "",
        r#"echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | @GUARD hook claude"#,
    );
    let names = [
        "the_nightly update of every dependency, v1",
        "the_nightly update of every dependency, v2",
    ];
    for name in names {
        site.world
            .write(&format!("project/{name}.toml"), STAND_IN)
            .unwrap();
        site.expect(
            &site
                .guard(&["run", &format!("{name}.toml")])
                .output()
                .unwrap(),
            0,
        );
    }
    let calls_of = |name: &str| {
        site.expect(
            &site
                .guard(&["log", "--json", "--job", name])
                .output()
                .unwrap(),
            0,
        )
    };
    let first = calls_of(names[0]);
    assert_eq!(first.lines().count(), 1, "{first}");
    assert_eq!(calls_of(&format!("./{}.toml", names[0])), first);
    let second = calls_of(names[1]);
    assert!(second.lines().count() == 1 && second != first, "{second}");
}
