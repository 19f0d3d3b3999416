//! One justfile as plain data.

use std::collections::HashMap;
use std::rc::Rc;

#[derive(Clone, Default)]
pub enum Expr {
    #[default]
    Unknown,
    /// It nests too deeply to be read.
    TooDeep,
    Text(String),
    /// An `x'…'` string, in which `~` and `$NAME` are expanded.
    Expanded(String),
    Name(String),
    Backtick(String),
    Concat(Vec<Expr>),
    List(Vec<Expr>),
    /// A function, an operator or `if`, with its operands.
    Call(String, Vec<Expr>),
}

pub struct Attribute {
    pub name: String,
    pub arguments: Vec<Expr>,
    pub keywords: HashMap<String, Expr>,
}

pub struct Parameter {
    pub name: String,
    pub default: Option<Expr>,
    pub is_exported: bool,
    /// `*` or `+`, if it takes all the remaining arguments.
    pub repeats: Option<char>,
}

pub struct Dependency {
    pub path: String,
    pub arguments: Vec<Expr>,
    /// It follows `&&`, and so runs after the recipe.
    pub is_later: bool,
}

#[derive(Default)]
pub struct Recipe {
    pub name: String,
    pub attributes: Vec<Attribute>,
    pub parameters: Vec<Parameter>,
    pub dependencies: Vec<Dependency>,
    /// What follows `#!`.
    pub shebang: Option<Expr>,
    pub lines: Vec<Expr>,
}

#[derive(Default)]
pub struct Justfile {
    pub recipes: HashMap<String, Rc<Recipe>>,
    pub default_recipe: Option<String>,
    pub aliases: HashMap<String, String>,
    pub variables: HashMap<String, Expr>,
    /// The variables' names in the file's order, and whether each is exported.
    pub assigned: Vec<(String, bool)>,
    pub functions: HashMap<String, (Vec<String>, Expr)>,
    pub settings: HashMap<String, Expr>,
    pub imports: Vec<Expr>,
    /// The folder of the file that declares each, and its path if one is given.
    pub modules: HashMap<String, (String, Option<Expr>)>,
    /// The items that do not parse, each with the name that it starts with.
    pub unread: Vec<(String, String)>,
}

impl Recipe {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|it| it.name == name)
    }
}

impl Justfile {
    /// Takes in an imported file, whose items give way to this one's.
    pub fn merge(&mut self, other: Self) {
        fn keep_first<T>(ours: &mut HashMap<String, T>, theirs: HashMap<String, T>) {
            for (name, item) in theirs {
                ours.entry(name).or_insert(item);
            }
        }
        keep_first(&mut self.recipes, other.recipes);
        keep_first(&mut self.aliases, other.aliases);
        keep_first(&mut self.variables, other.variables);
        keep_first(&mut self.functions, other.functions);
        keep_first(&mut self.settings, other.settings);
        keep_first(&mut self.modules, other.modules);
        self.assigned.extend(other.assigned);
        self.unread.extend(other.unread);
        self.default_recipe = self.default_recipe.take().or(other.default_recipe);
    }

    pub fn is_set(&self, setting: &str) -> bool {
        matches!(self.settings.get(setting), Some(Expr::Text(value)) if value == "true")
    }
}
