//! Input that once made the analysis panic or hang.

use guard::model::Verdict;

use crate::agents::text;
use crate::support::World;

#[test]
fn numbers_that_do_not_fit_cause_no_panic() {
    let world = World::new();
    world.assert_verdict(Verdict::Allow, "echo 12345678901>build/number");
    for text in [
        "echo {1..99999999999999999999}",
        "echo ~99999999999999999999",
        "echo ${a:-~-99999999999999999999}",
    ] {
        assert_eq!(world.judge(text).findings[0].rule, "guard/limit", "{text}");
    }
}

#[test]
fn a_panic_of_the_parser_on_an_unfinished_heredoc_is_a_refusal() {
    let world = World::new();
    for command in ["$(a<<E\n) \"$(b)\" c", "cat <<A > $((1)", "cat <<A ${a${b}"] {
        let output = world.guard(&["check", "--", command]).output().unwrap();
        let message = text(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.contains("internal error at brush-parser"),
            "{output:?}"
        );
    }
}

#[test]
fn an_unfinished_perl_heredoc_causes_no_hang() {
    let world = World::new();
    for body in ["$a b", "$a b\\", "${a} @b[0] c"] {
        let code = format!("system \"rm -rf ~\"; print <<END;\n{body}");
        let decision = world.judge(&format!("perl -e '{code}'"));
        assert_ne!(decision.verdict(), Verdict::Allow, "{code}");
    }
}

#[test]
fn links_that_lead_through_themselves_take_little_memory() {
    let world = World::new();
    let command = "ln -n a b c d e f g h ~/project; rm -rf /";
    let output = world.guard(&["check", "--", command]).output().unwrap();
    assert!(text(&output.stdout).contains("floor/wipe"), "{output:?}");
}
