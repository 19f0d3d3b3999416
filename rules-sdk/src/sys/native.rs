use crate::{Args, Class, Mark, Syntax};

#[derive(Default)]
pub struct Invocation {
    pub(crate) command: Command,
    pub(crate) settings: Vec<(String, String)>,
    pub(crate) unattended: bool,
}

#[derive(Clone, Default)]
pub struct Command {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) input: Option<String>,
    pub(crate) effects: Vec<Effect>,
    pub(crate) details: Details,
}

#[derive(Clone)]
pub struct Effect {
    pub(crate) class: Class,
    pub(crate) kind: &'static str,
    pub(crate) target: String,
    pub(crate) details: Details,
}

#[derive(Clone, Default)]
pub(crate) struct Details {
    pub(crate) marks: Vec<Mark>,
    pub(crate) facts: Vec<NotedFact>,
}

#[derive(Clone)]
pub(crate) struct NotedFact {
    pub name: String,
    pub key: String,
    pub value: String,
}

/// The contract's `parsed-arguments`. The real host fills its answer from this too.
pub struct ParsedArguments {
    pub options: Vec<GivenOption>,
    pub operands: Vec<String>,
    pub possible_values: Vec<u32>,
    pub separator: Option<u32>,
}

pub struct GivenOption {
    pub names: String,
    pub value: Option<String>,
    pub next_word: Option<String>,
}

impl From<Args<'_>> for ParsedArguments {
    fn from(args: Args) -> Self {
        let options = args.options.into_iter().map(|option| GivenOption {
            names: option.names.into_owned(),
            value: option.value.map(str::to_owned),
            next_word: option.next_word.map(str::to_owned),
        });
        Self {
            options: options.collect(),
            operands: args.operands.into_iter().map(str::to_owned).collect(),
            possible_values: args.possible_values,
            separator: args.separator.map(|count| count as u32),
        }
    }
}

impl Details {
    fn has(&self, name: &str) -> bool {
        self.marks.iter().any(|mark| mark.name() == name)
    }

    fn fact(&self, name: &str, key: &str) -> Vec<String> {
        self.facts
            .iter()
            .filter(|fact| fact.name == name && (key.is_empty() || fact.key == key))
            .map(|fact| fact.value.clone())
            .collect()
    }
}

impl Invocation {
    pub fn agent(&self) -> String {
        "test".to_owned()
    }

    pub fn tool(&self) -> String {
        "Bash".to_owned()
    }

    pub fn class(&self) -> String {
        let gravest = self.command.effects.iter().map(|effect| effect.class).max();
        gravest.unwrap_or(Class::Read).name().to_owned()
    }

    pub fn is_unattended(&self) -> bool {
        self.unattended
    }

    pub fn commands(&self) -> Vec<Command> {
        vec![self.command.clone()]
    }

    pub fn agent_named(&self, _name: &str) -> Option<String> {
        unreachable!("agent_named needs the real host: test this rule with `guard pack test`")
    }

    pub fn setting(&self, key: &str) -> Vec<String> {
        self.settings
            .iter()
            .filter(|(set, _)| set == key)
            .map(|(_, value)| value.clone())
            .collect()
    }
}

impl Command {
    pub fn program(&self) -> String {
        self.program.clone()
    }

    pub fn arguments(&self) -> Vec<String> {
        self.arguments.clone()
    }

    /// There is no catalogue here, so every option is unknown.
    pub fn parse_arguments(&self) -> ParsedArguments {
        Syntax::exact("").tolerant().parse(&self.arguments).into()
    }

    pub fn is_known(&self, index: u32) -> bool {
        self.arguments
            .get(index as usize)
            .is_some_and(|argument| !argument.contains('$'))
    }

    pub fn input(&self) -> Option<String> {
        self.input.clone()
    }

    pub fn has(&self, mark: &str) -> bool {
        self.details.has(mark)
    }

    pub fn fact(&self, name: &str, key: &str) -> Vec<String> {
        self.details.fact(name, key)
    }

    pub fn effects(&self) -> Vec<Effect> {
        let mut effects = self.effects.clone();
        for effect in &mut effects {
            effect.details.marks.extend(&self.details.marks);
        }
        effects
    }

    pub fn write_matching(&self, _pattern: &str) -> Option<Effect> {
        unreachable!("write_matching needs the real host: test this rule with `guard pack test`")
    }
}

impl Effect {
    pub fn class(&self) -> String {
        self.class.name().to_owned()
    }

    pub fn kind(&self) -> String {
        self.kind.to_owned()
    }

    pub fn target(&self) -> String {
        self.target.clone()
    }

    pub fn has(&self, mark: &str) -> bool {
        self.details.has(mark)
    }

    pub fn fact(&self, name: &str, key: &str) -> Vec<String> {
        self.details.fact(name, key)
    }
}

pub fn matches(_pattern: &str, _text: &str) -> bool {
    unreachable!("regex_matches needs the real host: test this rule with `guard pack test`")
}

pub fn url_part(_url: &str, _part: &str) -> Option<String> {
    unreachable!("Url needs the real host: test this rule with `guard pack test`")
}

pub fn debug(text: &str) {
    eprintln!("{text}");
}
