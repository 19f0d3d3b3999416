//! Turns a word that names a file into an effect on a resolved target.

use std::path::Path;
use std::sync::Arc;

use guard_base::catalogue::{Catalogue, databases, names};
use guard_base::model::{
    Class, Effect, Extent, Fact, FileTarget, Mark, Marks, Pattern, Selection, Target, Test,
};
use guard_base::system::paths;

use super::scope::Scope;
use super::unknown::{Listing, Shape, is_known, is_unknown};
use super::walker::Walker;
use crate::facts::secrets::settings::is_config_with_secret;
use crate::facts::secrets::{is_secret_file_in, is_secret_folder, undo_store};

/// How far a program reaches from the name that it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The name itself, even if it is a link: `rm`, `mv`.
    Name,
    /// The name itself and all below it: `rm -r`.
    NamedTree,
    /// The file that the name leads to: `cat`, `>`.
    File,
    /// Whatever the name leads to and all below it: `chmod -R`, `tar`.
    Tree,
}

impl Reach {
    fn is_recursive(self) -> bool {
        matches!(self, Self::NamedTree | Self::Tree)
    }
}

impl Walker<'_> {
    pub fn file_effect(&self, class: Class, word: &str, reach: Reach, scope: &Scope) -> Effect {
        let origin = self.origins.of(word);
        let recursive = reach.is_recursive();
        let mut marks = Marks::when(recursive, Mark::Recursive)
            | Marks::when(
                recursive || origin.globbed || (origin.is_list && class == Class::Delete),
                Mark::Sweeping,
            )
            | Marks::when(origin.variable, Mark::Variable)
            | Marks::when(word.starts_with('/'), Mark::Absolute);

        // A star that reaches us in an empty reading was not expanded only because its folder was unknown.
        let every_entry =
            origin.every_entry || (self.unknowns.assumption().is_some() && word.ends_with("/*"));
        let mut facts = Vec::new();
        let target = match self.local_path(word, scope) {
            Err(elsewhere) => elsewhere,
            Ok(path) if !is_known(&path) => {
                Target::File(self.partly_known(word, &path, recursive, &mut marks))
            }
            Ok(path)
                if every_entry
                    && matches!(class, Class::Delete | Class::Move | Class::Permissions)
                    && !self.enters_link(&path) =>
            {
                marks |= Marks::from(Mark::EveryEntry) | Mark::Sweeping;
                let folder = path
                    .trim_end_matches('/')
                    .rsplit_once('/')
                    .map_or("", |(folder, _)| folder);
                let names = if scope.options.dotglob { "*" } else { "[!.]*" };
                Target::File(self.entries_named(&format!("{folder}/"), names, recursive))
            }
            Ok(path) => {
                let follows = matches!(reach, Reach::File | Reach::Tree)
                    || path.ends_with('/')
                    || path.ends_with("/.");
                let extent = if recursive {
                    Extent::Tree
                } else {
                    Extent::Entry
                };
                let real = self.disk.resolve(Path::new(&path), follows);
                // A file may matter for the name of a link to it, as settings kept among dotfiles do.
                if class != Class::Read && real != Path::new(&path) {
                    let named = paths::lexical(Path::new(&path));
                    if named != real {
                        facts.push((Fact::NamedAs.name(), named.to_string_lossy().into_owned()));
                    }
                }
                if class == Class::Read && real != Path::new(&path) {
                    marks |= Marks::when(is_config_with_secret(Path::new(&path)), Mark::Secret);
                }
                if matches!(class, Class::Write | Class::Delete) && is_database(&real) {
                    facts.push((Fact::DatabaseFile.name(), String::new()));
                }
                Target::File(FileTarget { path: real, extent })
            }
        };
        if class == Class::Delete && self.is_own_temporary(&target) {
            facts.push((Fact::OwnTemporary.name(), String::new()));
        }
        if is_secret(self.catalogue, word, &target, recursive)
            || (class == Class::Read && self.is_secret_to_read(&target))
        {
            marks |= Mark::Secret;
        }
        Effect {
            marks,
            facts,
            ..Effect::new(class, target)
        }
    }

    fn is_own_temporary(&self, target: &Target) -> bool {
        let Target::File(file) = target else {
            return false;
        };
        // A name that cannot be known may lead out of the folder.
        !matches!(file.extent, Extent::Unknown(_))
            && file
                .path
                .ancestors()
                .any(|path| self.temporaries.contains(path))
    }

    /// A link's name with a slash at its end, as `*/` gives it, names the folder that the link leads to.
    fn enters_link(&self, path: &str) -> bool {
        path.strip_suffix('/')
            .is_some_and(|name| self.disk.is_link(Path::new(name)))
    }

    /// Whether the target has secrets in it although changing it loses none.
    fn is_secret_to_read(&self, target: &Target) -> bool {
        let Target::File(file) = target else {
            return false;
        };
        let store = self.disk.resolve(&undo_store(self.machine), true);
        paths::is_within(&file.path, &store) || is_config_with_secret(&file.path)
    }

    /// The absolute path on this machine, with links not yet resolved, or else the remote target.
    pub fn local_path(&self, word: &str, scope: &Scope) -> Result<String, Target> {
        let stands_alone =
            word.starts_with('/') || (word.starts_with(is_unknown) && !self.is_bare_listing(word));
        let Some(remote) = &scope.remote else {
            return Ok(if stands_alone {
                word.to_owned()
            } else {
                format!("{}/{word}", scope.dir())
            });
        };
        let path = if stands_alone || word.starts_with('~') || scope.dir() == "." {
            word.to_owned()
        } else {
            format!("{}/{word}", scope.dir())
        };
        let inside = paths::lexical(Path::new(&path));
        let is_absolute = path.starts_with('/');
        for (theirs, ours) in &remote.mounts {
            if is_absolute && let Ok(rest) = inside.strip_prefix(theirs) {
                return Ok(ours.join(rest).to_string_lossy().into_owned());
            }
        }
        if remote.throwaway {
            return Err(Target::Named(self.unknowns.show(&path)));
        }
        let path = if is_absolute && is_known(&path) {
            inside.to_string_lossy().into_owned()
        } else {
            self.unknowns.show(&path)
        };
        Err(Target::RemoteFile {
            host: remote.host.clone(),
            path,
        })
    }

    fn is_bare_listing(&self, word: &str) -> bool {
        self.listing(word).is_some_and(|listing| listing.bare)
    }

    pub fn listing(&self, text: &str) -> Option<&Listing> {
        match &self.unknowns.sole(text)?.shape {
            Shape::Listing(listing) => Some(listing),
            _ => None,
        }
    }

    /// The files that a path with unknown parts may name.
    fn partly_known(
        &self,
        word: &str,
        path: &str,
        recursive: bool,
        marks: &mut Marks,
    ) -> FileTarget {
        let known = &path[..path.find(is_unknown).unwrap_or(path.len())];
        let (folder, rest) = path.split_at(known.rfind('/').map_or(0, |slash| slash + 1));
        let name = rest.split('/').next().unwrap_or(rest);
        let real_folder = self.disk.resolve(Path::new(folder), true);

        let is_in_place = |listing: &Listing| {
            if listing.bare {
                listing.root == real_folder
            } else {
                folder.is_empty()
            }
        };
        if let Some(listing) = self.listing(name)
            && is_in_place(listing)
        {
            let Listing { root, extent, .. } = listing;
            *marks |= Mark::Sweeping;
            let extent = match (extent, rest[name.len()..].trim_matches('/')) {
                (Extent::Selected(selection), "") => {
                    *marks |= Marks::when(selection.spelled_root.starts_with('/'), Mark::Absolute);
                    Extent::Selected(Arc::new(Selection {
                        takes_trees: recursive,
                        ..Selection::clone(selection)
                    }))
                }
                (extent, "") => extent.clone(),
                _ => Extent::Unknown(self.unknowns.show(word)),
            };
            return FileTarget {
                path: root.clone(),
                extent,
            };
        }

        *marks |= Mark::Unresolved;
        if !folder.is_empty()
            && name.contains(|character| !is_unknown(character) && !"*?.".contains(character))
        {
            return self.entries_named(folder, &name.replace(is_unknown, "*"), recursive);
        }
        let spelling = self
            .unknowns
            .show(if folder.is_empty() { path } else { word });
        FileTarget {
            path: real_folder,
            extent: Extent::Unknown(spelling),
        }
    }

    fn entries_named(&self, folder: &str, pattern: &str, recursive: bool) -> FileTarget {
        let kind = if recursive {
            Test::Always(true)
        } else {
            Test::Kind("fl".to_owned())
        };
        let test = Test::All(vec![Test::Name(Pattern::new(pattern)), kind, Test::Pick]);
        let selection = Selection {
            max_depth: 1,
            test,
            takes_trees: recursive,
            ..Selection::from_depth(1)
        };
        FileTarget {
            path: self.disk.resolve(Path::new(folder), true),
            extent: Extent::Selected(Arc::new(selection)),
        }
    }
}

/// Whether the file is named as a database, and does not lie directly in a folder of tests.
pub fn is_database(file: &Path) -> bool {
    let mut parts = file.iter().rev().map(|part| part.to_string_lossy());
    parts
        .next()
        .is_some_and(|name| databases::is_database(&name))
        && !parts
            .next()
            .is_some_and(|folder| names::TEST_FOLDERS.matches(&folder))
}

fn is_secret(catalogue: Catalogue, word: &str, target: &Target, recursive: bool) -> bool {
    let is_secret_file = |path: &Path| is_secret_file_in(catalogue, path);
    let holds_secrets = |path: &Path| is_secret_file(path) || (recursive && is_secret_folder(path));
    let FileTarget { path, extent } = match target {
        Target::Named(_) => return false,
        _ if holds_secrets(Path::new(word)) => return true,
        Target::Url(_) => return false,
        Target::RemoteFile { path, .. } => return holds_secrets(Path::new(path)),
        Target::File(file) => file,
    };
    match extent {
        Extent::Selected(selection) => {
            let patterns = selection.names();
            if patterns.is_empty() {
                return is_secret_folder(path) || is_secret_file(path);
            }
            // A pattern such as `*.pem` aims at secrets if its simplest matches are secret.
            patterns.iter().any(|pattern| {
                is_secret_file(&path.join(pattern.replace('*', "")))
                    || is_secret_file(&path.join(pattern.replace('*', "x")))
            })
        }
        Extent::Unknown(_) => is_secret_folder(path),
        _ => holds_secrets(path),
    }
}
