//! The one small form that every language is lowered to.

use std::rc::Rc;

/// Starts the name of each variable that holds a field or method of the code's own classes.
pub const OWN_PREFIX: &str = "self.";
/// More cases than this are not nested, and so each may be taken.
const MAX_NESTED_CASES: usize = 40;

/// Statements are expressions too, and a pattern is the expression that it looks like.
#[derive(Clone, Debug, Default)]
pub enum Expr {
    /// Something that does nothing, and whose value is not followed.
    #[default]
    Unknown,
    Null,
    /// A string, or the spelling of a number or boolean.
    Text(Rc<str>),
    Name(Rc<str>),
    /// A module by its full name, whatever the code's own variables are called.
    Module(Rc<str>),
    Concat(Vec<Expr>),
    List(Vec<Expr>),
    /// A call's keyword arguments are a map too, in last place.
    Map(Vec<(Rc<str>, Expr)>),
    Spread(Box<Expr>),
    /// The parameter that takes all other keyword arguments.
    Keywords(Box<Expr>),
    Member(Box<Expr>, Rc<str>),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    /// An assignment to new variables of the function that it stands in.
    Declare(Box<Expr>, Box<Expr>),
    /// Says that a function assigns this variable of the code around it.
    Outer(Rc<str>),
    /// Makes all the names of a module visible.
    Include(Box<Expr>),
    /// Base classes and body.
    Class(Vec<Expr>, Box<Expr>),
    /// Gives the function of this name to its decorators.
    Decorate(Rc<str>, Vec<Expr>),
    /// Body, handlers, and what runs in any case.
    Try(Box<[Expr; 3]>),
    Raise,
    /// Condition, consequence and alternative.
    If(Box<[Expr; 3]>),
    /// Pattern, collection and body. Its value is the list of the body's values.
    For(Box<[Expr; 3]>),
    /// Condition and body.
    While(Box<[Expr; 2]>),
    Function(Rc<Function>),
    Return(Box<Expr>),
    /// Goes on with the next round of a loop.
    Continue,
    Break,
    /// Its value is that of the last statement.
    Block(Vec<Expr>),
}

#[derive(Debug)]
pub struct Function {
    /// Patterns. One with a default is an assignment.
    pub parameters: Vec<Expr>,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    /// `+=`, whose sum is never known, since a loop may repeat it.
    Grow,
    Less,
    Greater,
    Divide,
    Format,
    Push,
    And,
    Or,
    Equals,
    In,
    Matches,
    Other,
}

impl Expr {
    pub fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn member(self, name: &str) -> Self {
        match self {
            // All objects of a class share one set of fields and methods.
            Self::Name(object) if matches!(&*object, "self" | "this") => {
                Self::name(&own_member(name))
            }
            object => Self::Member(Box::new(object), name.into()),
        }
    }

    pub fn index(self, key: Self) -> Self {
        Self::Index(Box::new(self), Box::new(key))
    }

    pub fn call(self, arguments: Vec<Self>) -> Self {
        Self::Call(Box::new(self), arguments)
    }

    pub fn assign(self, value: Self) -> Self {
        Self::Assign(Box::new(self), Box::new(value))
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn spread(self) -> Self {
        Self::Spread(Box::new(self))
    }

    pub fn returned(self) -> Self {
        Self::Return(Box::new(self))
    }

    pub fn if_else(self, consequence: Self, alternative: Self) -> Self {
        Self::If(Box::new([self, consequence, alternative]))
    }

    pub fn for_loop(self, pattern: Self, body: Self) -> Self {
        Self::For(Box::new([pattern, self, body]))
    }

    pub fn while_loop(self, body: Self) -> Self {
        Self::While(Box::new([self, body]))
    }

    pub fn declare(self, value: Self) -> Self {
        Self::Declare(Box::new(self), Box::new(value))
    }

    /// Code that may or may not run.
    pub fn perhaps(self) -> Self {
        Self::Unknown.if_else(self, Self::Unknown)
    }

    /// Runs the body of the first case whose condition holds.
    pub fn first_of(cases: Vec<(Self, Self)>, otherwise: Self) -> Self {
        if cases.len() > MAX_NESTED_CASES {
            let mut statements = vec![otherwise.perhaps()];
            for (condition, body) in cases {
                statements.push(condition.if_else(body, Self::Unknown));
            }
            return Self::Block(statements);
        }
        let mut chain = otherwise;
        for (condition, body) in cases.into_iter().rev() {
            chain = condition.if_else(body, chain);
        }
        chain
    }

    /// Runs the body of the first case that lists this value.
    pub fn switch(self, cases: Vec<(Vec<Self>, Self)>, otherwise: Self) -> Self {
        let subject = || Self::name("switch subject");
        let cases = cases
            .into_iter()
            .map(|(values, body)| (subject().binary("in", Self::List(values)), body));
        Self::Block(vec![
            subject().declare(self),
            Self::first_of(cases.collect(), otherwise),
        ])
    }

    pub fn function(parameters: Vec<Self>, body: Self) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }

    pub fn binary(self, spelling: &str, right: Self) -> Self {
        let operator = match spelling {
            "+" | "." => Operator::Add,
            "/" => Operator::Divide,
            "%" => Operator::Format,
            "<<" => Operator::Push,
            "and" | "&&" => Operator::And,
            "or" | "||" | "??" | "//" => Operator::Or,
            "+=" => Operator::Grow,
            "<" => Operator::Less,
            ">" => Operator::Greater,
            ">=" => return self.binary("<", right).negated(),
            "<=" => return self.binary(">", right).negated(),
            "==" | "===" | "eq" | "is" => Operator::Equals,
            "in" => Operator::In,
            "=~" => Operator::Matches,
            "!=" | "!==" | "ne" | "is not" => return self.binary("==", right).negated(),
            "not in" => return self.binary("in", right).negated(),
            "!~" => return self.binary("=~", right).negated(),
            _ => Operator::Other,
        };
        Self::Binary(operator, Box::new(self), Box::new(right))
    }

    /// An assignment with `=`, `+=` or their like.
    pub fn update(self, operator: &str, value: Self) -> Self {
        match (&self, operator.trim_end_matches('=')) {
            (Self::Name(name), operator) if !operator.is_empty() => {
                let operator = if operator == "+" { "+=" } else { operator };
                let combined = Self::name(name).binary(operator, value);
                self.assign(combined)
            }
            _ => self.assign(value),
        }
    }

    pub fn block(mut statements: Vec<Self>) -> Self {
        if statements.len() == 1 {
            statements.swap_remove(0)
        } else {
            Self::Block(statements)
        }
    }

    /// A block whose functions can be called before the line that defines them.
    pub fn hoisted(mut statements: Vec<Self>) -> Self {
        statements.sort_by_key(|statement| !statement.defines_function());
        Self::block(statements)
    }

    fn defines_function(&self) -> bool {
        matches!(self, Self::Assign(_, value) | Self::Declare(_, value) if matches!(**value, Self::Function(_)))
    }

    /// The one variable that this pattern sets.
    pub fn bound_name(&self) -> Option<&Rc<str>> {
        match self {
            Self::Name(name) => Some(name),
            Self::Spread(inner) | Self::Keywords(inner) | Self::Assign(inner, _) => {
                inner.bound_name()
            }
            _ => None,
        }
    }

    /// Whether it ends by leaving its block.
    pub fn leaves(&self) -> bool {
        match self {
            Self::Block(statements) => statements.last().is_some_and(Self::leaves),
            other => matches!(other, Self::Continue | Self::Break | Self::Return(_)),
        }
    }
}

/// The variable that holds a field or method of the code's own classes.
pub fn own_member(name: &str) -> String {
    [OWN_PREFIX, name].concat()
}

/// The variable that holds the function behind such a member, if the member is a property.
pub fn getter_of(member: &str) -> String {
    format!("getter of {member}")
}
