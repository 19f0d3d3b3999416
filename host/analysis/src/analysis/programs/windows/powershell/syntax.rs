//! PowerShell code, cut down to what matters for its effects. Names and operators are in lower case.

use std::rc::Rc;

pub enum Expr {
    Text(String),
    /// A string or a word with variables in it.
    Joined(Vec<Expr>),
    Variable(String),
    Type(String),
    List(Vec<Expr>),
    Table(Vec<(Expr, Expr)>),
    /// `{ … }` as a value.
    Block(Rc<Block>),
    /// `{ … }` as the body of a statement.
    Body(Rc<Block>),
    /// Statements, whose value is all that they put out.
    Sequence(Vec<Expr>),
    Member(Box<Expr>, String),
    Method(Box<Expr>, String, Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Unary(String, Box<Expr>),
    Binary(Box<Expr>, String, Box<Expr>),
    Assign(Box<Expr>, String, Box<Expr>),
    Command(Command),
    Pipeline(Vec<Expr>),
    /// A pipeline, and each further one with whether `&&` or `||` stands before it.
    Chain(Box<Expr>, Vec<(bool, Expr)>),
    /// Each condition with its body. That of `else` is `$true`.
    If(Vec<(Expr, Expr)>),
    /// The subject, and each label with its body.
    Switch(Box<Expr>, Vec<(Expr, Expr)>),
    ForEach(String, Box<Expr>, Box<Expr>),
    /// Code that may be skipped or left early, such as the body of `while` or `catch`.
    Perhaps(Box<Expr>),
    /// The condition and body of `while` or `do`.
    Repeated(Box<Expr>),
    Try(Box<Expr>),
    Function(String, Rc<Block>),
    Jump(Jump, Box<Expr>),
    /// Text that does not parse, and the commands that were found in it.
    Unread(String, Vec<Expr>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    /// `break` and `continue`.
    Loop,
    Return,
    Throw,
    Exit,
}

pub struct Block {
    pub attributes: String,
    pub parameters: Vec<Parameter>,
    pub body: Expr,
}

pub struct Parameter {
    pub name: String,
    /// Its type and attributes, as they are written.
    pub attributes: String,
    pub default: Option<Expr>,
}

pub struct Command {
    pub name: Box<Expr>,
    pub is_dot_sourced: bool,
    pub arguments: Vec<Argument<Expr>>,
    pub redirections: Vec<Redirection>,
}

#[derive(Clone)]
pub enum Argument<T> {
    /// `-Name` or `-Name:value`. The name is as it is written, without its first dash.
    Named(String, Option<T>),
    Plain(T),
    /// `a,b`, which is a list to a cmdlet and one word to a program.
    Commas(Vec<T>),
    /// `@name`
    Splat(T),
}

pub struct Redirection {
    /// It takes the command's output, and not only its errors or warnings.
    pub takes_output: bool,
    pub appends: bool,
    pub file: Expr,
}

impl Expr {
    pub fn nothing() -> Self {
        Self::Sequence(Vec::new())
    }

    pub fn sequence(mut statements: Vec<Self>) -> Self {
        if statements.len() == 1 {
            statements.remove(0)
        } else {
            Self::Sequence(statements)
        }
    }
}

impl Block {
    pub fn of(body: Expr) -> Self {
        Self {
            attributes: String::new(),
            parameters: Vec::new(),
            body,
        }
    }
}
