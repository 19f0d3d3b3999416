//! The meanings of one language's library, by name.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::meaning::{Constant, DataCall, FileCall, Meaning, OutsideCall, PathCall, StringCall};

/// Each row gives some names, separated by spaces, and their meaning. `"os. remove unlink"` stands
/// for `os.remove` and `os.unlink`.
///
/// A word that ends in a dot is the owner of the names after it. It may be a module, a lone dot for
/// global names, or a kind of value: `<path>`, `<text>`, an open `<file>`, `<database>` or `<any>`.
/// A method gets its receiver as its first argument, and `X()` is what calling `X` gives.
pub type Table = &'static [(&'static str, Meaning)];

pub struct Library {
    meanings: HashMap<(&'static str, &'static str), Meaning>,
    acting_members: OnceCell<HashSet<&'static str>>,
}

impl Library {
    pub fn new(table: Table) -> Self {
        let mut meanings = HashMap::with_capacity(512);
        for (names, meaning) in COMMON.iter().chain(table) {
            let mut owner = "";
            for word in names.split_ascii_whitespace() {
                match word.strip_suffix('.') {
                    Some(next) => owner = next,
                    None => {
                        meanings.insert((owner, word), *meaning);
                    }
                }
            }
        }
        Self {
            meanings,
            acting_members: OnceCell::new(),
        }
    }

    /// Node's `rmSync` means what `rm` does.
    pub fn member(&self, owner: &str, name: &str) -> Option<Meaning> {
        self.meanings
            .get(&(owner, name.strip_suffix("Sync").unwrap_or(name)))
            .copied()
    }

    pub fn has(&self, owner: &str, name: &str) -> bool {
        self.member(owner, name).is_some()
    }

    /// Whether a top-level module of this name is in the table.
    pub fn has_module(&self, name: &str) -> bool {
        self.meanings
            .keys()
            .any(|(owner, _)| owner.split('.').next() == Some(name))
    }

    pub fn symbol(&self, dotted: &str) -> Option<Meaning> {
        let (owner, name) = dotted.rsplit_once('.').unwrap_or(("", dotted));
        self.member(owner, name)
    }

    /// Whether some function or method of this name does more than compute and print.
    pub fn is_acting_name(&self, name: &str) -> bool {
        let acts = |meaning: &Meaning| match meaning {
            Meaning::Constant(constant) => *constant == Constant::Environment,
            Meaning::Path(call) => *call == PathCall::ChangeFolder,
            Meaning::Data(call) => matches!(
                call,
                DataCall::Import
                    | DataCall::ImportPackage
                    | DataCall::Variable
                    | DataCall::Attribute
            ),
            other => *other != Meaning::File(FileCall::Print),
        };
        let names = self.acting_members.get_or_init(|| {
            // An open file has to come from a call that acts.
            let acting = self
                .meanings
                .iter()
                .filter(|((owner, _), meaning)| *owner != "<file>" && acts(meaning));
            acting.map(|(&(_, name), _)| name).collect()
        });
        names.contains(name)
    }

    /// Code can do more than compute and print only by naming one of these modules or functions.
    pub fn acting_names(&self) -> impl Iterator<Item = &'static str> {
        let acts = |meaning: &Meaning| match meaning {
            Meaning::Data(call) => matches!(
                call,
                DataCall::Import | DataCall::ImportPackage | DataCall::Variable
            ),
            Meaning::Outside(OutsideCall::Exit) => false,
            other => *other != Meaning::File(FileCall::Print),
        };
        let acting = self
            .meanings
            .iter()
            .filter(move |((owner, _), meaning)| !owner.starts_with('<') && acts(meaning));
        acting.map(|(&(owner, name), _)| if owner.is_empty() { name } else { owner })
    }
}

/// Methods of strings and collections, whose names mean the same wherever they exist.
const COMMON: Table = {
    use {DataCall::*, Meaning::Data, StringCall as S};
    &[
        ("<any>. get fetch at", Data(Get)),
        (
            "<any>. toString to_s to_str to_path as_posix decode encode stringify",
            Data(Text),
        ),
        (
            "<any>. copy dup freeze sort reverse uniq to_a to_h toObject flat flatten compact",
            Data(Same),
        ),
        (
            "<any>. read readlines splitlines lines text stdout",
            Data(Same),
        ),
        (
            "<any>. keys count len hexdigest digest returncode status status_code",
            Data(Measure),
        ),
        ("<any>. size length", Data(Length)),
        ("<any>. index indexOf", Data(Position)),
        ("<any>. empty? nil?", Data(IsEmpty)),
        (
            "<any>. key? has_key? hasOwnProperty sections options close exists",
            Data(Measure),
        ),
        (
            "<any>. strip rstrip trim trimEnd chomp",
            Data(String(S::Trim)),
        ),
        (
            "<any>. replace replaceAll sub gsub",
            Data(String(S::Replace)),
        ),
        ("<any>. lower toLowerCase downcase", Data(String(S::Lower))),
        ("<any>. upper toUpperCase upcase", Data(String(S::Upper))),
        ("<any>. slice substring substr", Data(String(S::Slice))),
        ("<any>. split partition", Data(String(S::Split))),
        ("<any>. join", Data(String(S::Join))),
        ("<any>. format", Data(String(S::Format))),
        ("<any>. append push add", Data(Push)),
        ("<any>. extend update concat", Data(Extend)),
        ("<any>. items entries", Data(Pairs)),
        (
            "<any>. each forEach map flatMap flat_map collect each_line each_pair each_with_index reverse_each",
            Data(Each),
        ),
        ("<any>. filter select", Data(Filter)),
        ("<any>. startswith startsWith start_with?", Data(StartsWith)),
        ("<any>. endswith endsWith end_with?", Data(EndsWith)),
        ("<any>. includes include? has", Data(Contains)),
        ("<any>. test match match?", Data(Matches)),
        ("<any>. is_file isFile file?", Data(IsKind("fl"))),
        ("<any>. is_dir isDirectory directory?", Data(IsKind("d"))),
        ("<text>. name path", Meaning::Path(PathCall::Itself)),
        (
            "<file>. write end send sendall puts print writelines printf say",
            Meaning::File(FileCall::Put),
        ),
        ("<any>. pipe", Meaning::File(FileCall::Dump)),
        (
            "<database>. execute executescript executemany exec_driver_sql exec exec_params query run prepare do raw unsafe $executeRaw $executeRawUnsafe $queryRaw $queryRawUnsafe",
            Meaning::Outside(OutsideCall::Query),
        ),
        (
            "<database>. flushall flushdb flushAll flushDb",
            Meaning::Outside(OutsideCall::Order),
        ),
        (
            "<any>. drop_all drop_database dropDatabase drop_collection dropAllSchemas",
            Meaning::Outside(OutsideCall::Wipe),
        ),
        (
            "<any>. deleteMany delete_many delete_repo",
            Meaning::Outside(OutsideCall::Wipe),
        ),
        (
            "<any>. chat_postMessage",
            Meaning::Outside(OutsideCall::Message),
        ),
    ]
};
