//! Any tree survives a save, damage and an undo, byte for byte.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use walkdir::WalkDir;

use super::trial::{Call, Trial, fingerprint};

const NAMES: &[&[u8]] = &[
    b"plain.txt",
    b"two words",
    b" edges ",
    b"-rf",
    b".hidden",
    b"line\nbreak",
    b"tab\tand\rreturn",
    b"back\\slash\\x41",
    b"100%20",
    b"'\"$*?",
    b"a-wal",
    b"a",
    b"mirror.git",
    "\u{e9}\u{65e5}\u{1f600}".as_bytes(),
    &[b'n'; 255],
    // macOS refuses names that are not UTF-8.
    #[cfg(target_os = "linux")]
    b"latin\xe9\xff",
];

#[derive(Clone, Debug)]
enum Node {
    File(Vec<u8>, u32),
    Link(&'static [u8]),
    Folder(Children, u32),
}

type Children = BTreeMap<&'static [u8], (Node, Damage)>;

#[derive(Clone, Copy, Debug)]
enum Damage {
    None,
    Delete,
    ChangeMode,
    /// A file keeps its size and its inode.
    Overwrite,
    PutFile,
    PutFolder,
    PutLink,
}

fn any_children(
    node: impl Strategy<Value = Node>,
    least: usize,
) -> impl Strategy<Value = Children> {
    use Damage::{ChangeMode, Delete, Overwrite, PutFile, PutFolder, PutLink};
    let damage = select(vec![
        Damage::None,
        Damage::None,
        Delete,
        ChangeMode,
        Overwrite,
        PutFile,
        PutFolder,
        PutLink,
    ]);
    btree_map(select(NAMES), (node, damage), least..least + 5)
}

fn any_node() -> impl Strategy<Value = Node> {
    let file = (
        vec(any::<u8>(), 0..200),
        select(vec![0o644_u32, 0o600, 0o755, 0o444, 0o666]),
    );
    let leaf = prop_oneof![
        3 => file.prop_map(|(bytes, mode)| Node::File(bytes, mode)),
        1 => select(NAMES).prop_map(Node::Link),
    ];
    leaf.prop_recursive(3, 40, 4, |node| {
        (
            any_children(node, 0),
            select(vec![0o755_u32, 0o700, 0o1777, 0o750]),
        )
            .prop_map(|(children, mode)| Node::Folder(children, mode))
    })
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

fn build(folder: &Path, children: &Children) {
    fs::create_dir(folder).unwrap();
    for (name, (node, _)) in children {
        let path = folder.join(OsStr::from_bytes(name));
        match node {
            Node::File(bytes, mode) => {
                fs::write(&path, bytes).unwrap();
                set_mode(&path, *mode);
            }
            Node::Link(target) => symlink(OsStr::from_bytes(target), &path).unwrap(),
            Node::Folder(inner, mode) => {
                build(&path, inner);
                set_mode(&path, *mode);
            }
        }
    }
}

fn spoil(folder: &Path, children: &Children) {
    for (name, (node, damage)) in children {
        let path = folder.join(OsStr::from_bytes(name));
        if let Node::Folder(inner, _) = node {
            spoil(&path, inner);
        }
        let remove = || match node {
            Node::Folder(..) => fs::remove_dir_all(&path).unwrap(),
            _ => fs::remove_file(&path).unwrap(),
        };
        match (damage, node) {
            (Damage::ChangeMode, Node::File(..) | Node::Folder(..)) => set_mode(&path, 0o711),
            (Damage::Overwrite, Node::File(bytes, mode)) => {
                set_mode(&path, 0o600);
                fs::write(&path, vec![b'x'; bytes.len()]).unwrap();
                set_mode(&path, *mode);
            }
            (Damage::None | Damage::ChangeMode | Damage::Overwrite, _) => {}
            (Damage::Delete, _) => remove(),
            (Damage::PutFile, _) => {
                remove();
                fs::write(&path, "in its place").unwrap();
            }
            (Damage::PutFolder, _) => {
                remove();
                fs::create_dir(&path).unwrap();
            }
            (Damage::PutLink, _) => {
                remove();
                symlink(".", &path).unwrap();
            }
        }
    }
}

fn state(root: &Path) -> BTreeMap<PathBuf, String> {
    let found = WalkDir::new(root).into_iter().map(Result::unwrap);
    found
        .map(|found| (found.path().to_owned(), fingerprint(found.path())))
        .collect()
}

#[test]
fn any_tree_survives_damage_and_so_does_the_damage_survive_a_redo() {
    let trial = Trial::new();
    let root = trial.world.project.join("tree");
    let config = ProptestConfig {
        cases: 24,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    // The calls are only announced. `spoil` does their damage.
    let lines = select(vec!["make", "rm -r tree"]);
    proptest!(config, |(tree in any_children(any_node(), 5), line in lines)| {
        let _ = fs::remove_dir_all(&root);
        build(&root, &tree);
        fs::write(root.join("always lost"), "text").unwrap();
        let (whole, call) = (state(&root), Call::shell(line));
        prop_assert_ne!(trial.before(&call).decision, "deny");
        spoil(&root, &tree);
        fs::remove_file(root.join("always lost")).unwrap();
        let spoilt = state(&root);
        trial.after(&call);

        trial.undo(&["--yes"], 0);
        prop_assert_eq!(state(&root), whole);
        trial.undo(&["--redo", "--yes"], 0);
        prop_assert_eq!(state(&root), spoilt);
    });
}
