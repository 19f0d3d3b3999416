//! Expansion agrees with bash. The generated words hold no command but `echo`, and bash only prints them.

use guard::analysis;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::World;

const WORDS: usize = 1500;

const PRELUDE: &str = "one=word; two='a  b'; edge=' c '; empty=; unset gone; star='src/*.py'; path=/a/b.tar.gz; name=one; \
                       list=(x 'y z' ''); set -- p 'q r'";

/// Pieces of a word, apart by ` | `.
const PIECES: &str = r#"a | . | / | - | src/ | * | ? | [mu] | [!m] | .py | \* | \  | \$ | \\ | '' | "" | 'a b' | '$one' | '*' | "*" | "a'b" | "\"" | "\a" | $'a\tb' | $'\x41' | ${one} | "${one}" | ${two} | "${two}" | ${edge} | ${empty} | "${empty}" | ${gone} | ${star} | "${star}" | ${gone:-d e} | "${gone:-d e}" | ${empty-d} | ${empty:-d} | ${one:+y} | ${gone:+y} | ${gone:-"$two"} | ${#one} | ${#list[@]} | ${path%.*} | ${path%%.*} | ${path#*/} | ${path##*/} | ${path/a/z} | ${path//a/z} | ${one:1:2} | ${one^^} | ${!name} | ${list[1]} | "${list[@]}" | "${list[*]}" | ${list[@]} | "$@" | "$*" | ${1} | "${2}" | ${3} | $# | {a,b} | {,x} | {1..3} | {c..a} | {a,{b,c}d} | '{a,b}' | $(echo e f) | "$(echo e f)" | `echo g` | $(echo "$two") | "$(echo '*')""#;

fn any_word() -> impl Strategy<Value = String> {
    let pieces = prop::collection::vec(select(PIECES.split(" | ").collect::<Vec<_>>()), 1..4);
    (
        select(&["./", "./", "src/", "a", "~/"]),
        any::<bool>(),
        pieces,
    )
        .prop_map(|(start, is_bare, pieces)| {
            let word = pieces.concat();
            // A glob from the root would list whatever this machine holds.
            if is_bare && !word.contains('/') && !word.contains("path") {
                word
            } else {
                format!("{start}{word}")
            }
        })
}

#[test]
fn words_expand_as_they_do_in_bash() {
    let (world, mut runner) = (World::new(), TestRunner::deterministic());
    let words: Vec<_> = (0..WORDS)
        .map(|_| any_word().new_tree(&mut runner).unwrap().current())
        .collect();

    let script: String = words
        .iter()
        .map(|word| format!("printf '<%s>' start {word}; echo\n"))
        .collect();
    world
        .write("words.sh", &format!("{PRELUDE}\n{script}"))
        .unwrap();
    let printed = world
        .program("bash")
        .arg(world.home.join("words.sh"))
        .output()
        .unwrap();
    let printed = String::from_utf8(printed.stdout).unwrap();
    assert_eq!(printed.lines().count(), WORDS);

    let mut wrong = Vec::new();
    for (word, theirs) in words.iter().zip(printed.lines()) {
        let invocation = world.invocation(&format!("{PRELUDE}\nprobe start {word}"));
        let commands = analysis::analyse(&invocation, &world.machine(), &|_, _| None).commands;
        let probe = commands
            .iter()
            .find(|command| command.program == "probe")
            .expect(word);
        let ours: String = probe
            .args
            .iter()
            .map(|arg| format!("<{}>", arg.text))
            .collect();
        if ours != theirs {
            wrong.push(format!("{word}\n  bash: {theirs}\n  ours: {ours}"));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {WORDS} words:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}
