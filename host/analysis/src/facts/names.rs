//! Taking file names apart.

use std::borrow::Cow;
use std::path::Path;

/// The last component, or nothing for `/`.
pub(super) fn name_of(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// The words of a file's name, as `prod`, `key` and `pem` in `prod-key.pem`.
pub(super) fn words_of(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', '-', '_'])
}
