//! The package caches that a sandbox may write to. None is a folder of programs, such as `~/.cargo/bin`.

use std::fs;
use std::path::PathBuf;

use crate::agents::programs;
use crate::system::{Machine, paths, store};

/// The caches of one tool that lie in one folder.
struct Caches {
    tool: &'static str,
    /// The variable that may move the folder, if there is one.
    variable: &'static str,
    /// The folder otherwise, from the home.
    folder: &'static str,
    /// A name that ends with `/` is a folder.
    names: &'static [&'static str],
}

impl Caches {
    const fn new(
        tool: &'static str,
        variable: &'static str,
        folder: &'static str,
        names: &'static [&'static str],
    ) -> Self {
        Self {
            tool,
            variable,
            folder,
            names,
        }
    }
}

const CACHES: &[Caches] = &[
    Caches::new(
        "cargo",
        "CARGO_HOME",
        ".cargo",
        &[
            "registry/",
            "git/",
            ".package-cache",
            ".package-cache-mutate",
            ".global-cache",
        ],
    ),
    Caches::new(
        "npm",
        "npm_config_cache",
        ".npm",
        &["_cacache/", "_logs/", "_npx/"],
    ),
    Caches::new("pnpm", "XDG_DATA_HOME", ".local/share", &["pnpm/store/"]),
    Caches::new("pnpm", "XDG_CACHE_HOME", ".cache", &["pnpm/"]),
    Caches::new("yarn", "XDG_CACHE_HOME", ".cache", &["yarn/"]),
    Caches::new("yarn", "", ".yarn", &["berry/cache/", "berry/metadata/"]),
    Caches::new("bun", "BUN_INSTALL", ".bun", &["install/cache/"]),
    Caches::new("deno", "XDG_CACHE_HOME", ".cache", &["deno/"]),
    Caches::new("python3", "XDG_CACHE_HOME", ".cache", &["pip/"]),
    Caches::new("uv", "XDG_CACHE_HOME", ".cache", &["uv/"]),
    Caches::new("poetry", "XDG_CACHE_HOME", ".cache", &["pypoetry/"]),
    Caches::new("go", "XDG_CACHE_HOME", ".cache", &["go-build/"]),
    Caches::new("go", "GOPATH", "go", &["pkg/mod/", "pkg/sumdb/"]),
    Caches::new("mvn", "", ".m2", &["repository/"]),
    Caches::new(
        "gradle",
        "GRADLE_USER_HOME",
        ".gradle",
        &["caches/", "daemon/", "native/", "wrapper/", ".tmp/"],
    ),
    Caches::new("dotnet", "", ".nuget", &["packages/"]),
    Caches::new("composer", "XDG_CACHE_HOME", ".cache", &["composer/"]),
    Caches::new("ccache", "XDG_CACHE_HOME", ".cache", &["ccache/"]),
];

/// Their real paths. Those of an installed tool are created, since it could not do that from inside.
pub(super) fn prepare(machine: &Machine) -> Vec<PathBuf> {
    let mut caches = Vec::new();
    for entry in CACHES {
        let folder = match machine.var(entry.variable).map(PathBuf::from) {
            Some(moved) if moved.is_absolute() => moved,
            _ => machine.home.join(entry.folder),
        };
        let is_installed = programs::named(entry.tool, machine).next().is_some();
        for name in entry.names {
            let cache = folder.join(name);
            if is_installed && !cache.exists() {
                // A cache that cannot be made is one that the tool could not use outside the sandbox either.
                let _ = if name.ends_with('/') {
                    fs::create_dir_all(&cache)
                } else {
                    store::open_to_append(&cache).map(drop)
                };
            }
            caches.push(paths::real(&cache));
        }
    }
    caches
}
