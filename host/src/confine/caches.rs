//! The package caches that a sandbox may write to. None is a folder of programs, such as `~/.cargo/bin`.

use std::fs;
use std::path::PathBuf;

use crate::agents::programs;
use crate::system::{Machine, paths, store};

/// A tool, the variable that may move its folder, the folder otherwise, and the caches in it.
/// A cache that ends with `/` is a folder.
const CACHES: &[(&str, &str, &str, &str)] = &[
    (
        "cargo",
        "CARGO_HOME",
        ".cargo",
        "registry/ git/ .package-cache .package-cache-mutate .global-cache",
    ),
    ("npm", "npm_config_cache", ".npm", "_cacache/ _logs/ _npx/"),
    ("pnpm", "XDG_DATA_HOME", ".local/share", "pnpm/store/"),
    ("pnpm", "XDG_CACHE_HOME", ".cache", "pnpm/"),
    ("yarn", "XDG_CACHE_HOME", ".cache", "yarn/"),
    ("yarn", "", ".yarn", "berry/cache/ berry/metadata/"),
    ("bun", "BUN_INSTALL", ".bun", "install/cache/"),
    ("deno", "XDG_CACHE_HOME", ".cache", "deno/"),
    ("python3", "XDG_CACHE_HOME", ".cache", "pip/"),
    ("uv", "XDG_CACHE_HOME", ".cache", "uv/"),
    ("poetry", "XDG_CACHE_HOME", ".cache", "pypoetry/"),
    ("go", "XDG_CACHE_HOME", ".cache", "go-build/"),
    ("go", "GOPATH", "go", "pkg/mod/ pkg/sumdb/"),
    ("mvn", "", ".m2", "repository/"),
    (
        "gradle",
        "GRADLE_USER_HOME",
        ".gradle",
        "caches/ daemon/ native/ wrapper/ .tmp/",
    ),
    ("dotnet", "", ".nuget", "packages/"),
    ("composer", "XDG_CACHE_HOME", ".cache", "composer/"),
    ("ccache", "XDG_CACHE_HOME", ".cache", "ccache/"),
];

/// Their real paths. Those of an installed tool are created, since it could not do that from inside.
pub(super) fn prepare(machine: &Machine) -> Vec<PathBuf> {
    let mut caches = Vec::new();
    for &(tool, variable, default, names) in CACHES {
        let moved = machine
            .var(variable)
            .map(PathBuf::from)
            .filter(|folder| folder.is_absolute());
        let folder = moved.unwrap_or_else(|| machine.home.join(default));
        let is_installed = programs::named(tool, machine).next().is_some();
        for name in names.split(' ') {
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
