use rules_sdk::Command;

use crate::{is_loopback, listed};

/// Options that take a value in every client that has them.
const VALUED: &str = "--namespace --context --kube-context --kubeconfig --profile --region --project --project-name \
    --app --config --stack --repo --filter --query --output --format --name --message --cwd --prefix --workspace";

/// Options that take none.
const SWITCHES: &str = "-- -q --quiet -y --yes --force --debug --verbose --silent --json --all --recursive --no-* \
    --non-interactive --auto-approve -auto-approve --only-show-errors";

/// Verbs that end a command's path: what follows them is a name, even if it reads like another verb.
const FINAL_VERBS: &str = "list list-* ls get get-* describe describe-* show view inspect help read tail cat find \
    ssh scp exec create add set update wait invoke cp download";

const DRY_RUNS: &str = "--dry-run --dry_run --dryrun --dry --what-if --validate-only --preview-only --pretend --simulate \
    --generate-cli-skeleton";

const ENDPOINTS: &str =
    "--endpoint-url|--endpoint|--registry|--repository-url|--index-url|--publish-url|--source";

/// A client's command line.
pub struct Cli<'a> {
    command: &'a Command<'a>,
    /// The client's own words.
    words: &'a [String],
    operands: Vec<Operand<'a>>,
}

struct Operand<'a> {
    text: &'a str,
    /// It follows an option that we do not know, so it may be that option's value.
    may_be_value: bool,
}

impl<'a> Cli<'a> {
    pub fn new(command: &'a Command<'a>) -> Self {
        // What follows `--` is another program's, but Terragrunt puts Terraform's verb there and mailers the recipients.
        let ends_own_words =
            |word: &String| word == "--" && !listed("terragrunt *mutt mail*", command.program());
        let words = command
            .args()
            .split(ends_own_words)
            .next()
            .unwrap_or_default();
        let mut operands = Vec::new();
        let mut open_option = None;
        for word in words {
            if word.starts_with(['-', '+']) {
                let takes_none =
                    word.contains('=') || word.starts_with('+') || listed(SWITCHES, word);
                open_option = Some(word.as_str()).filter(|_| !takes_none);
                continue;
            }
            if !open_option.is_some_and(|option| takes_value(command.program(), option)) {
                operands.push(Operand {
                    text: word,
                    may_be_value: open_option.is_some(),
                });
            }
            open_option = None;
        }
        Self {
            command,
            words,
            operands,
        }
    }

    /// Whether the command line fits one of these patterns, which stand apart by commas.
    ///
    /// A pattern is a path of subcommands, then conditions. Any word may have alternatives apart
    /// by `|`, and `*` as a wildcard.
    ///
    /// | Word | Meaning |
    /// |---|---|
    /// | `volume rm` | the next operands |
    /// | `...` | any number of command groups |
    /// | `$` | no further operand |
    /// | `--force`, `!--force` | the option is given, or is not |
    /// | `--visibility=public` | the option has this value |
    /// | `not` at the start | an exception to the patterns that follow |
    pub fn does(&self, patterns: &str) -> bool {
        let verdict = |pattern: &str| match pattern.trim_ascii_start().strip_prefix("not ") {
            Some(exception) => self.fits(exception).then_some(false),
            None => self.fits(pattern).then_some(true),
        };
        patterns.split(',').find_map(verdict).unwrap_or(false)
    }

    /// The operands that follow a path of subcommands, but for those that may be an option's value.
    pub fn after(&self, path: &str) -> Option<Vec<&'a str>> {
        let rest = follow(
            &path.split_ascii_whitespace().collect::<Vec<_>>(),
            &self.operands,
        )?;
        Some(
            rest.iter()
                .filter(|operand| !operand.may_be_value)
                .map(|operand| operand.text)
                .collect(),
        )
    }

    /// Whether one of these options is on. The last mention decides.
    pub fn has(&self, options: &str) -> bool {
        let state = |word: &String| {
            let (name, value) = word.split_once('=').unwrap_or((word, ""));
            let is_negated = name
                .strip_prefix("--no-")
                .is_some_and(|name| listed(options, &["--", name].concat()));
            (is_negated || spells(options, name))
                .then(|| !is_negated && !listed("false none", value))
        };
        self.words.iter().rev().find_map(state).unwrap_or(false)
    }

    /// The last value of these options, attached by `=` or in the next word.
    pub fn value(&self, options: &str) -> Option<&'a str> {
        self.words
            .iter()
            .enumerate()
            .rev()
            .find_map(|(index, word)| match word.split_once('=') {
                Some((name, value)) => listed(options, name).then_some(value),
                None => self
                    .words
                    .get(index + 1)
                    .map(String::as_str)
                    .filter(|_| listed(options, word)),
            })
    }

    /// Whether nothing real would happen: the command asks for help, is a dry run, or is aimed at an emulator.
    pub fn is_rehearsal(&self) -> bool {
        let endpoint = || {
            self.value(ENDPOINTS)
                .map(str::to_owned)
                .or_else(|| self.command.env("AWS_ENDPOINT_URL"))
        };
        self.asks_for_help()
            || self.has(DRY_RUNS)
            || endpoint().is_some_and(|endpoint| is_loopback(&endpoint))
    }

    fn asks_for_help(&self) -> bool {
        let is_help = |operand: &Operand| operand.text == "help" && !operand.may_be_value;
        // Followed by a value, `-h` names a host.
        let ends_with = |list| self.words.last().is_some_and(|word| listed(list, word));
        self.words.iter().any(|word| listed("--help -help", word))
            || ends_with("-h")
            || (self.words.len() == 1 && ends_with("--version -version -V version"))
            || (self.command.program() == "aws"
                && ends_with("help")
                && self.operands.last().is_some_and(is_help))
            || self.operands.first().is_some_and(is_help)
    }

    fn fits(&self, pattern: &str) -> bool {
        let (conditions, path): (Vec<_>, Vec<_>) = pattern
            .split_ascii_whitespace()
            .partition(|word| word.starts_with(['-', '!']));
        follow(&path, &self.operands).is_some()
            && conditions.iter().all(|condition| self.meets(condition))
    }

    fn meets(&self, condition: &str) -> bool {
        match (condition.strip_prefix('!'), condition.split_once('=')) {
            (Some(opposite), _) => !self.meets(opposite),
            (None, Some((options, values))) => self
                .value(options)
                .is_some_and(|value| listed(values, value)),
            (None, None) => self.has(condition),
        }
    }
}

fn takes_value(program: &str, option: &str) -> bool {
    match option {
        "-n" => listed("kubectl oc k helm", program),
        "-a" => listed("fly flyctl heroku", program),
        _ => listed(VALUED, option),
    }
}

/// Whether the word is one of the options: as it is, with Go's spare dash, or in a short bundle such as `-af`.
fn spells(options: &str, word: &str) -> bool {
    let Some(name) = word.strip_prefix('-') else {
        return false;
    };
    let is_bundle = name.len() <= 4 && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    options
        .split([' ', '|'])
        .any(|option| match option.as_bytes() {
            [b'-', letter] if is_bundle => name.as_bytes().contains(letter),
            [b'-', ..] => listed(option, word) || option == name,
            _ => false,
        })
}

/// The operands that are left after a path of subcommands.
fn follow<'o, 'a>(path: &[&str], operands: &'o [Operand<'a>]) -> Option<&'o [Operand<'a>]> {
    let Some((&step, path)) = path.split_first() else {
        return Some(operands);
    };
    if step == "$" {
        return operands
            .iter()
            .all(|operand| operand.may_be_value)
            .then_some(&[]);
    }
    for (index, operand) in operands.iter().enumerate() {
        let rest = match step {
            "..." if !operand.may_be_value || index == 0 => follow(path, &operands[index..]),
            "..." => None,
            _ => listed(step, operand.text)
                .then(|| follow(path, &operands[index + 1..]))
                .flatten(),
        };
        let can_pass = match step {
            "..." => operand.may_be_value || !listed(FINAL_VERBS, operand.text),
            _ => operand.may_be_value && !listed("run exec install add get view", operand.text),
        };
        if rest.is_some() || !can_pass {
            return rest;
        }
    }
    None
}
