//! Resolving paths as the kernel would, also where they do not exist yet.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use nix::libc::PATH_MAX;

/// Linux gives up after as many links.
const MAX_LINKS: usize = 40;

/// macOS keeps all that can change on this volume, and shows it again at the root through firmlinks.
const DATA_VOLUME: &str = "/System/Volumes/Data";

/// The absolute path with `..` and every symlink resolved.
pub fn real(path: &Path) -> PathBuf {
    resolve(path, true, &|path| fs::read_link(path).ok())
}

/// The same, but a link at the very end stays a link.
pub fn real_but_last(path: &Path) -> PathBuf {
    resolve(path, false, &|path| fs::read_link(path).ok())
}

/// The running binary's real path. macOS reports the link that it was started through, which may be a shim.
pub fn own_binary() -> io::Result<PathBuf> {
    Ok(real(&std::path::absolute(env::current_exe()?)?))
}

/// Resolves an absolute path through the links that `read_link` knows.
/// The last component is followed only on request, since `rm` and `mv` act on a link itself.
pub fn resolve(
    path: &Path,
    follow_last: bool,
    read_link: &dyn Fn(&Path) -> Option<PathBuf>,
) -> PathBuf {
    let mut resolved = PathBuf::from("/");
    let mut links_left = MAX_LINKS;
    descend(&mut resolved, path, follow_last, read_link, &mut links_left);
    resolved
}

fn descend(
    resolved: &mut PathBuf,
    path: &Path,
    follow_last: bool,
    read_link: &dyn Fn(&Path) -> Option<PathBuf>,
    links_left: &mut usize,
) {
    let mut components = path.components().peekable();
    while let Some(component) = components.next() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::RootDir | Component::Prefix(_) => resolved.push(component),
            Component::Normal(name) => {
                resolved.push(name);
                if same(resolved, Path::new(DATA_VOLUME)) {
                    resolved.push(Component::RootDir);
                    continue;
                }
                let can_exist = resolved.as_os_str().len() < PATH_MAX as usize;
                let follows =
                    can_exist && *links_left > 0 && (follow_last || components.peek().is_some());
                if follows && let Some(target) = read_link(resolved) {
                    *links_left -= 1;
                    resolved.pop();
                    descend(resolved, &target, true, read_link, links_left);
                }
            }
        }
    }
}

/// The absolute path with `.` and `..` worked out by text alone, as `cd` does.
pub fn lexical(path: &Path) -> PathBuf {
    resolve(path, false, &|_| None)
}

// The usual macOS file system ignores letter case, and so do these comparisons, on every system.
// Use them to tell what must be kept, and never to excuse a path: on Linux, `/TMP` is not `/tmp`.

pub fn same(first: &Path, second: &Path) -> bool {
    first.as_os_str().eq_ignore_ascii_case(second)
}

/// The rest of a path that lies at or below a folder.
pub fn below<'a>(folder: &Path, path: &'a Path) -> Option<&'a Path> {
    let mut rest = path.iter();
    let is_inside = folder.iter().all(|part| {
        rest.next()
            .is_some_and(|next| next.eq_ignore_ascii_case(part))
    });
    if is_inside {
        Some(rest.as_path())
    } else {
        None
    }
}

pub fn is_within(path: &Path, folder: &Path) -> bool {
    below(folder, path).is_some()
}

pub fn ends_with(path: &Path, ending: &Path) -> bool {
    let mut parts = path.iter().rev();
    ending.iter().rev().all(|last| {
        parts
            .next()
            .is_some_and(|part| part.eq_ignore_ascii_case(last))
    })
}
