//! Library calls that work out a path, or list a folder.

use guard_base::model::Test;

use super::super::meaning::{Listed, PathCall};
use super::listings::{DESCENDANTS, ENTRIES};
use super::value::{Arguments, Value};
use super::{BYTES_PER_STEP, Evaluator};
use crate::analysis::unknown::is_known;

/// How many of a path's parents can be picked by number.
const ANCESTORS: usize = 6;

impl Evaluator<'_, '_, '_> {
    pub(super) fn path_call(&mut self, call: PathCall, arguments: Arguments) -> Value {
        let given = arguments
            .get(0, &["path", "top", "pathname", "dir"])
            .cloned()
            .unwrap_or_else(|| Value::text("."));
        let is_object = matches!(given, Value::Path(_))
            || matches!(
                call,
                PathCall::Object | PathCall::HomeObject | PathCall::CwdObject
            );
        let wrap = |text| Value::path(text, is_object);
        let parts: Vec<_> = arguments.plain().cloned().collect();
        match (call, self.listing_in(&given)) {
            (PathCall::Suffix, listing) => {
                return listing.map_or_else(Value::unknown, Value::Suffix);
            }
            (PathCall::Name, Some(listing)) => return Value::Text(listing.to_string().into()),
            (PathCall::Itself | PathCall::Absolute | PathCall::ExpandUser, Some(_))
                if parts.len() == 1 =>
            {
                return given;
            }
            _ => {}
        }
        let path = self.text(&given);
        if call == PathCall::Exists {
            // What is missing now may yet be made by a program that ran earlier in the call.
            return if self.is_on_disk && self.run.exists(&path) {
                Value::boolean(true)
            } else {
                Value::unknown()
            };
        }
        let second = parts
            .get(1)
            .map(|value| self.text(value))
            .unwrap_or_default();
        wrap(match call {
            PathCall::Home | PathCall::HomeObject => self.run.var_or_unknown("HOME"),
            PathCall::Cwd | PathCall::CwdObject => self.run.dir().to_owned(),
            PathCall::ChangeFolder => {
                self.flush();
                self.run.change_dir(&path);
                path
            }
            PathCall::TempFolder => self.temp_folder(),
            PathCall::TempName => self.temp_name(),
            PathCall::TempFrom => path + "XXXXXX",
            PathCall::TempPair => {
                return Value::List([Value::unknown(), Value::text(&self.temp_name())].into());
            }
            PathCall::Object if parts.len() < 2 && path.is_empty() => ".".to_owned(),
            PathCall::Object if parts.is_empty() => path,
            PathCall::Object | PathCall::Join => self.join_path(&parts, true),
            PathCall::Append => self.join_path(&parts, false),
            PathCall::Absolute => self.join_path(
                &[&[Value::text(self.run.dir())], parts.as_slice()].concat(),
                true,
            ),
            PathCall::ExpandUser => self.expand_user(&path),
            PathCall::ExpandFrom => {
                let steps = [
                    self.run.dir().to_owned(),
                    self.expand_user(&second),
                    self.expand_user(&path),
                ];
                self.join_path(&steps.map(|step| Value::text(&step)), true)
            }
            PathCall::ExpandVariables => self.expand_variables(&path),
            PathCall::Url if second.starts_with('/') => {
                let folder = second.rsplit_once('/').map_or("", |(folder, _)| folder);
                self.join_path(&[Value::text(folder), given], true)
            }
            PathCall::Url if !second.is_empty() && !path.contains("://") => {
                second.trim_end_matches('/').to_owned() + "/" + path.trim_start_matches('/')
            }
            PathCall::Itself | PathCall::Suffix | PathCall::Url | PathCall::Exists => path,
            PathCall::Name => {
                let name = path.trim_end_matches('/').rsplit('/').next();
                return Value::text(name.unwrap_or_default());
            }
            PathCall::Parent => self.parent(&path),
            PathCall::Ancestors => {
                let ancestors = std::iter::successors(Some(path), |path| Some(self.parent(path)));
                return Value::List(ancestors.skip(1).take(ANCESTORS).map(wrap).collect());
            }
            PathCall::WithName => format!("{}/{second}", self.parent(&path)),
            PathCall::WithSuffix => {
                let stem = path.rsplit_once('.').filter(|(stem, end)| {
                    !end.contains('/') && !stem.is_empty() && !stem.ends_with('/')
                });
                format!("{}{second}", stem.map_or(path.as_str(), |(stem, _)| stem))
            }
            PathCall::List(how) => return self.list_folder(how, &path, &second, is_object),
        })
    }

    fn list_folder(&mut self, how: Listed, path: &str, pattern: &str, as_objects: bool) -> Value {
        let wrap = |text| Value::path(text, as_objects);
        let any = || Test::Always(true);
        let item = match how {
            Listed::Glob if as_objects => wrap(self.glob(&format!("{path}/{pattern}"))),
            Listed::Glob => wrap(self.glob(path)),
            Listed::ShellGlob => {
                let pattern = self.expand_user(path);
                wrap(self.glob(&pattern))
            }
            Listed::GlobBelow => wrap(self.glob(&format!("{path}/**/{pattern}"))),
            Listed::Entries => wrap(self.listing(path, ENTRIES, any())),
            Listed::Descendants => wrap(self.listing(path, DESCENDANTS, any())),
            Listed::Walk => {
                let mut below =
                    |kinds: &str| self.listing(path, DESCENDANTS, Test::Kind(kinds.to_owned()));
                let names = |listing: String| Value::List([Value::Text(listing.into())].into());
                Value::List([wrap(below("d")), names(below("d")), names(below("fl"))].into())
            }
        };
        Value::List([item].into())
    }

    /// Python and Node's `resolve` start over at an absolute part, which the others just append.
    pub(super) fn join_path(&mut self, parts: &[Value], starts_over: bool) -> String {
        let mut path = String::new();
        for part in parts {
            // A listing keeps its identity, so that a later condition on it still applies.
            let part = match part.as_str() {
                Some(text) if !self.is_never_empty(text) => text.to_owned(),
                _ => self.text(part),
            };
            self.spend(part.len() / BYTES_PER_STEP);
            if path.is_empty() || (starts_over && part.starts_with('/')) {
                path = part;
            } else if !part.is_empty() {
                path.truncate(path.trim_end_matches('/').len());
                path = path + "/" + &part;
            }
        }
        path
    }

    fn parent(&self, path: &str) -> String {
        if path.trim_end_matches('/').ends_with("..") {
            return format!("{path}/..");
        }
        match path
            .trim_end_matches("/.")
            .trim_end_matches('/')
            .rsplit_once('/')
        {
            _ if path.starts_with('/') && path.trim_matches('/').is_empty() => "/".to_owned(),
            Some(("", _)) => "/".to_owned(),
            Some((folder, _)) => folder.to_owned(),
            None if is_known(path) => ".".to_owned(),
            None => self.unknown_text.clone(),
        }
    }

    fn expand_user(&mut self, path: &str) -> String {
        match path
            .strip_prefix('~')
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))
        {
            Some(rest) => self.run.var_or_unknown("HOME") + rest,
            None => path.to_owned(),
        }
    }

    fn expand_variables(&mut self, text: &str) -> String {
        let mut pieces = text.split('$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces.map(|piece| piece.trim_start_matches('{')) {
            let name_end =
                piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let (name, rest) = piece.split_at(name_end.unwrap_or(piece.len()));
            expanded += &(self.run.var_or_unknown(name) + rest.trim_start_matches('}'));
        }
        expanded
    }

    fn temp_folder(&mut self) -> String {
        self.run.var("TMPDIR").unwrap_or_else(|| "/tmp".to_owned())
    }

    fn temp_name(&mut self) -> String {
        format!("{}/tmp.XXXXXX{}", self.temp_folder(), self.steps)
    }
}
