//! A shell's variables. Every branch copies them and every join compares them, so they are
//! kept in shards, and only a shard that a branch has changed is copied or compared.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::limits;

use super::unknown::ABRIDGED;

const SHARDS: usize = 64;

/// An array's elements. A plain value has one, and an unset variable none.
pub type Value = Rc<[String]>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variable {
    /// Each value that it may have.
    pub values: Vec<Value>,
    /// On some path the script has not assigned it.
    pub or_inherited: bool,
    pub exported: bool,
    pub kind: Kind,
}

/// What a variable was made as, which decides what a subscript means in zsh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    #[default]
    Text,
    Array,
    /// Its elements are keys and values in turn.
    Map,
}

type Shard = BTreeMap<Rc<str>, Rc<Variable>>;

#[derive(Clone, PartialEq)]
pub struct Variables {
    shards: Rc<[Option<Rc<Shard>>; SHARDS]>,
    /// A bit for each shard that may hold an exported variable.
    exporting: u64,
}

impl Variable {
    /// Its first value, where one has to do for all.
    pub fn first_text(&self) -> Option<&String> {
        self.values.first()?.first()
    }

    /// Lets one unknown value stand for those past the limit.
    pub fn abridge(&mut self) {
        if self.values.len() > limits::VALUES {
            self.values
                .splice(limits::VALUES.., [[ABRIDGED.into()].into()]);
        }
    }

    fn inherited() -> Rc<Self> {
        Rc::new(Self {
            or_inherited: true,
            ..Self::default()
        })
    }
}

impl Default for Variables {
    fn default() -> Self {
        Self {
            shards: Rc::new([const { None }; SHARDS]),
            exporting: 0,
        }
    }
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Variable> {
        Some(self.shards[shard_of(name)].as_ref()?.get(name)?)
    }

    pub fn contains_key(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn entry(&mut self, name: &str) -> &mut Variable {
        Rc::make_mut(
            self.shard(shard_of(name))
                .entry(name.into())
                .or_insert_with(Variable::inherited),
        )
    }

    pub fn remove(&mut self, name: &str) {
        self.shard(shard_of(name)).remove(name);
    }

    pub fn export(&mut self, name: &str) {
        self.exporting |= 1 << shard_of(name);
        self.entry(name).exported = true;
    }

    pub fn exported(&self) -> impl Iterator<Item = (&str, &Variable)> {
        let shards = (0..SHARDS)
            .filter(|index| self.exporting >> index & 1 == 1)
            .flat_map(|index| &self.shards[index]);
        shards
            .flat_map(|shard| shard.iter())
            .filter(|(_, one)| one.exported)
            .map(|(name, one)| (&**name, &**one))
    }

    /// What a child process gets: the exported variables, and new values of those in the environment.
    pub fn passed_on<'a>(&'a self, environment: impl Iterator<Item = &'a str>) -> Self {
        let mut passed = Self {
            exporting: self.exporting,
            ..Self::default()
        };
        for (name, variable) in environment
            .filter_map(|name| Some((name, self.get(name)?)))
            .chain(self.exported())
        {
            passed.entry(name).clone_from(variable);
        }
        passed
    }

    /// Makes each variable cover the other's values too, and says how many names and values that took looking at.
    pub fn absorb(&mut self, other: &Self) -> usize {
        self.exporting |= other.exporting;
        if Rc::ptr_eq(&self.shards, &other.shards) {
            return 0;
        }
        let (mut work, none) = (0, Shard::new());
        for (index, theirs) in other.shards.iter().enumerate() {
            if self.shards[index].as_ref().map(Rc::as_ptr) != theirs.as_ref().map(Rc::as_ptr) {
                work += absorb_shard(self.shard(index), theirs.as_deref().unwrap_or(&none));
            }
        }
        work
    }

    fn shard(&mut self, index: usize) -> &mut Shard {
        Rc::make_mut(Rc::make_mut(&mut self.shards)[index].get_or_insert_default())
    }
}

fn absorb_shard(ours: &mut Shard, theirs: &Shard) -> usize {
    for name in theirs.keys() {
        ours.entry(Rc::clone(name))
            .or_insert_with(Variable::inherited);
    }
    let mut work = ours.len();
    for (name, variable) in ours {
        let other = theirs
            .get(name)
            .cloned()
            .unwrap_or_else(Variable::inherited);
        if *variable != other {
            let variable = Rc::make_mut(variable);
            work += variable.values.len() * other.values.len() / 8;
            union(&mut variable.values, other.values.iter().cloned());
            variable.abridge();
            variable.or_inherited |= other.or_inherited;
            variable.exported |= other.exported;
            variable.kind = variable.kind.max(other.kind);
        }
    }
    work
}

fn shard_of(name: &str) -> usize {
    let mut hash = 0_usize;
    for byte in name.bytes() {
        hash = hash.wrapping_mul(37).wrapping_add(byte.into());
    }
    hash % SHARDS
}

/// Adds the items that are not there yet.
pub fn union<T: PartialEq>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !items.contains(&item) {
            items.push(item);
        }
    }
}
