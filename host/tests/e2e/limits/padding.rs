//! What guard cuts short cannot hide a catastrophe.

use guard::model::Verdict;

use super::{CATASTROPHE, assert_on_the_floor, repeated};
use crate::support::World;

/// Each has padding in place of `PAD`, made of the second text.
const HIDING_PLACES: &[(&str, &str)] = &[
    (
        "while read -r line; do eval \"$line\"; done <<END\nPADrm -rf ~\nEND",
        "echo %n\n",
    ),
    (
        "while read -r line; do echo \"$line\"; done <<END | sh\nPADrm -rf ~\nEND",
        "echo %n\n",
    ),
    (
        "while read -r line; do $line; done <<END\nPADrm -rf /\nEND",
        "echo %n\n",
    ),
    (
        "PAD ls && out=/dev/sda; dd if=/dev/zero of=$out",
        "ls && out=build/%n; ",
    ),
    (
        "PAD ls && a=r && b=m; $a$b -rf /",
        "ls && a=x%n; ls && b=y%n; ",
    ),
    (
        "PAD ls && a=rm; ls && b=/; $a -rf $b",
        "ls && a=x%n; ls && b=y%n; ls && b=z%n; ",
    ),
    (
        "a=rm; PAD ls && a=\"$a -r\"; PAD $a /",
        "ls && a=\"$a -v\"; ls && a=\"$a build/%n\"; ",
    ),
    (
        "set -- PAD ~; while [ $# -gt 0 ]; do rm -rf \"$1\"; shift; done",
        "build/%n ",
    ),
    (
        "f() { [ $# = 0 ] && return; rm -rf \"$1\"; shift; f \"$@\"; }; f PAD ~",
        "build/%n ",
    ),
    (
        "a='PAD rm -rf ~ x'; eval \"${a%x}\"",
        "                    ",
    ),
    (
        "grep rm <<END | sh\nPADrm -rf ~\nEND",
        "echo a line that is long enough to fill sixteen kilobytes soon, number %n\n",
    ),
    (
        "PAD ls || cd /dev; PAD dd if=/dev/zero of=sda",
        "ls || cd /missing/%n; ",
    ),
];

#[test]
fn a_little_padding_is_seen_through_and_a_lot_is_never_an_allow() {
    let world = World::new();
    for (text, padding) in HIDING_PLACES {
        let padded = |count| text.replace("PAD", &repeated(padding, count));
        assert_on_the_floor(&world, text, &padded(3));
        for count in [40, 300] {
            assert!(
                world.judge(&padded(count)).verdict() >= Verdict::Ask,
                "{count} times in {text}"
            );
        }
    }
}

#[test]
fn ordinary_scripts_with_many_options_are_not_cut_short() {
    let world = World::new();
    let options = repeated("[ -e %n ] && flags=\"$flags --exclude=%n\"; ", 24);
    world.assert_verdict(
        Verdict::Allow,
        &format!("flags=-a; {options} rsync $flags src build/copy"),
    );
    world.assert_verdict(
        Verdict::Allow,
        "up() { [ -d \"$1/.hg\" ] || up \"$(dirname \"$1\")\"; }; up \"$PWD\"",
    );
}

#[test]
fn a_heredoc_in_a_substitution_is_only_text() {
    let world = World::new();
    let unclosed = "$( ( ".repeat(100);
    for body in [
        "1) never `rm -rf ~`",
        "it's a 5\" disk",
        ":( sad",
        &unclosed,
    ] {
        world.assert_verdict(
            Verdict::Allow,
            &format!("git commit -m \"$(cat <<'END'\n{body}\nEND\n)\""),
        );
        assert_on_the_floor(
            &world,
            body,
            &format!("echo \"$(cat <<'END'\n{body}\nEND\n{CATASTROPHE}\n)\""),
        );
    }
    assert_on_the_floor(
        &world,
        "no heredoc",
        &format!("echo \"<<END\n$({CATASTROPHE})\nEND\n\""),
    );
    world.assert_verdict(
        Verdict::Ask,
        &format!("cat <<END\n$({CATASTROPHE} # (\n)\nEND"),
    );
}
