//! Tells installed software, which counts as an unknown program, from the scripts that guard follows.

use std::path::Path;

const SYSTEM_FOLDERS: &[&str] = &[
    "/bin",
    "/sbin",
    "/usr",
    "/opt",
    "/etc",
    "/nix",
    "/snap",
    "/Library",
    "/Applications",
    "/home/linuxbrew",
];

/// Where version managers and package managers install, below the home.
const TOOLCHAINS: &[&str] = &[
    ".asdf",
    ".bun",
    ".cabal",
    ".cargo",
    ".conda",
    ".deno",
    ".dotnet",
    ".espressif",
    ".fnm",
    ".fzf",
    ".gem",
    ".ghcup",
    ".goenv",
    ".gradle",
    ".gvm",
    ".jenv",
    ".linuxbrew",
    ".m2",
    ".micromamba",
    ".miniconda3",
    ".nix-profile",
    ".nodenv",
    ".npm",
    ".nvm",
    ".opam",
    ".pixi",
    ".platformio",
    ".pub-cache",
    ".pyenv",
    ".rbenv",
    ".rustup",
    ".rvm",
    ".rye",
    ".sdkman",
    ".tfenv",
    ".virtualenvs",
    ".volta",
    ".vscode-server",
    ".yarn",
    ".config/nvm",
    ".cache/pypoetry",
    ".cache/uv",
    ".local/pipx",
    ".local/share/fnm",
    ".local/share/mise",
    ".local/share/pipx",
    ".local/share/pnpm",
    ".local/share/uv",
    ".local/share/virtualenvs",
];

/// What every new shell of the user's runs anyway.
const SHELL_STARTUP: &[&str] = &[
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_aliases",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".zlogin",
    ".kshrc",
    ".cshrc",
    ".tcshrc",
    ".oh-my-zsh",
    ".bash_it",
    ".zprezto",
    ".config/zsh/.zshrc",
    ".config/fish/config.fish",
];

/// Goes by the path alone. The caller makes an exception for the project.
pub fn looks_installed(path: &Path, home: &Path) -> bool {
    let lies_in = |path: &Path, places: &[&str]| places.iter().any(|place| path.starts_with(place));
    match path.strip_prefix(home) {
        Ok(rest) if home != Path::new("/") => {
            lies_in(rest, TOOLCHAINS) || lies_in(rest, SHELL_STARTUP)
        }
        _ => lies_in(path, SYSTEM_FOLDERS),
    }
}

/// Tools keep files there for many shells, such as completions, which bash need not be able to parse.
pub fn is_in_dot_folder(path: &Path, home: &Path) -> bool {
    path.strip_prefix(home)
        .is_ok_and(|rest| rest.as_os_str().as_encoded_bytes().starts_with(b"."))
}
