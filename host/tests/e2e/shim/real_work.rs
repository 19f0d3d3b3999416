//! Ordinary builds, with the real programs, give the same results under `guard exec`.

use std::os::unix::fs::PermissionsExt;

use crate::agents::text;
use crate::support::{GUARD, World};

const CONFIGURE: &str = r#"set -e
trap 'rm -f -r conftest* conf$$*' EXIT
mkdir conftest.dir && echo 'int main(void) { return 0; }' > conftest.c
cc conftest.c -o conftest && ./conftest
sed 's/@NAME@/hello/' Makefile.in > conf$$.tmp && mv -f conf$$.tmp Makefile
"#;

const MAKEFILE: &str = "@NAME@:\n\tmkdir -p objects && cc -c main.c -o objects/main.o && cc objects/main.o -o $@\n\
    \tchmod 755 $@ && ./$@\nclean:\n\trm -rf objects @NAME@\n\tfind . -name '*.o' -delete\n";

/// Runs the script with and without the shims, each time in a fresh project.
fn assert_undisturbed(files: &[(&str, &str)], script: &str, expected: &str) {
    let outputs = [&["/bin/sh"][..], &[GUARD, "exec", "--", "/bin/sh"]].map(|launcher| {
        let world = World::new();
        world
            .write(
                ".gitconfig",
                "[user]\nname = dev\nemail = dev@example.com\n",
            )
            .unwrap();
        for (name, content) in files.iter() {
            world.write(&format!("project/{name}"), content).unwrap();
        }
        world.commit_all("project", "Add the build").unwrap();
        let mut shell = world.program(launcher[0]);
        shell
            .args(&launcher[1..])
            .args(["-ec", script])
            .env("CARGO", env!("CARGO"));
        let output = shell
            .env(
                "RUSTC",
                std::path::Path::new(env!("CARGO")).with_file_name("rustc"),
            )
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        (text(&output.stdout), text(&output.stderr))
    });
    assert!(outputs[0].0.contains(expected), "{outputs:?}");
    assert_eq!(outputs[0], outputs[1]);
}

#[test]
fn configure_make_and_make_clean() {
    let main = "#include <stdio.h>\nint main(void) { puts(\"built\"); }\n";
    let files = [
        ("configure", CONFIGURE),
        ("Makefile.in", MAKEFILE),
        ("main.c", main),
    ];
    assert_undisturbed(
        &files,
        "chmod +x configure; ./configure; make; make clean; ls",
        "built",
    );
}

#[test]
fn cargo_build() {
    let manifest = "[package]\nname = \"hello\"\nedition = \"2024\"\n";
    let files = [
        ("Cargo.toml", manifest),
        ("src/main.rs", "fn main() { println!(\"built\"); }"),
    ];
    assert_undisturbed(
        &files,
        "\"$CARGO\" build --quiet --offline; target/debug/hello",
        "built",
    );
}

#[test]
fn git_rebase() {
    let script = "git checkout -q main; echo new > new; git add new; git commit -qm Ahead; git checkout -q feature
        git rebase -q --exec 'git diff --quiet' main; git log --format=%s";
    assert_undisturbed(&[], script, "Unmerged work\nAhead\n");
}

#[test]
fn make_clean_may_delete_what_an_earlier_make_built_and_nothing_else() {
    let world = World::new();
    let makefile = "all:\n\tmkdir -p gen src\nclean:\n\t@for folder in gen src drafts; do rm -r $$folder; done\n";
    world.write("project/Makefile", makefile).unwrap();
    world.write("project/gen/version.h", "text").unwrap();
    assert_eq!(
        removed_by(&world, &["make", "--no-print-directory", "clean"]),
        "-r gen\n"
    );
}

#[test]
fn a_script_may_delete_the_folders_that_it_made_and_no_others() {
    let world = World::new();
    let script =
        "mkdir own; echo text > own/file; for folder in own drafts; do rm -r $folder; done";
    world.write("project/build.sh", script).unwrap();
    assert_eq!(removed_by(&world, &["/bin/sh", "build.sh"]), "-r own\n");
}

/// The arguments that reach a stand-in for `rm`.
fn removed_by(world: &World, argv: &[&str]) -> String {
    world.write("bin/rm", "#!/bin/sh\necho \"$@\"\n").unwrap();
    std::fs::set_permissions(world.home.join("bin/rm"), PermissionsExt::from_mode(0o755)).unwrap();
    // Start times are known only to the kernel's tick.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let path = format!("{}/bin:{}", world.home.display(), world.env()["PATH"]);
    text(
        &world
            .guard(&[&["exec", "--"], argv].concat())
            .env("PATH", path)
            .output()
            .unwrap()
            .stdout,
    )
}
