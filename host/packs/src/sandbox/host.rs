//! guard's side of `wit/rules.wit`: all that a pack can reach.
//!
//! A handle is a position in the analysis. wasmtime lets a pack use only handles that it was given.

use std::collections::BTreeMap;
use std::rc::Rc;

use guard_analysis::facts::written::Written;
use guard_base::catalogue;
use guard_base::model::{Command, Effect, Mark, Marks, Target, Verdict};
use guard_base::system::text::printable;
use regex::{Regex, RegexBuilder};
use rules_sdk::Syntax;
use rules_sdk::sys::ParsedArguments;
use wasmtime::component::Resource;
use wasmtime::{Result, StoreLimits, ensure, format_err};

use self::guard::rules::host::{self, Level};
use super::limits;
use crate::{Subject, settings};

wasmtime::component::bindgen!({ path: "../../wit", world: "pack", imports: { default: trappable } });

/// The catalogue entry that lists the options which most clients share.
const SHARED_OPTIONS: &str = "client:shared";
/// What one handle costs on the host's account.
const HANDLE_PRICE: usize = 50;

/// One objection of a pack, before it is put into words.
pub struct Report {
    /// The position of the check that made it.
    pub check: usize,
    pub verdict: Verdict,
    /// The positions of a command and of one of its effects.
    pub effect: Option<(usize, usize)>,
    /// Only ever text that the host gave to the pack.
    pub subject: Option<String>,
}

/// A line of debug output. It is the pack's own unsigned text, so only `guard pack test` shows it.
pub struct DebugLine {
    /// The position of the check that wrote it.
    pub check: usize,
    pub text: String,
}

/// The state of one instance.
pub struct Session {
    pub limits: StoreLimits,
    pub reports: Vec<Report>,
    /// Absent unless an author is testing the pack.
    pub debug_lines: Option<Vec<DebugLine>>,
    subject: Rc<Subject>,
    settings: Option<toml::Table>,
    /// For each command, the handle of its first effect.
    first_effects: Vec<usize>,
    /// Fuel stops only the pack's own code, so the host's work has its own account.
    work_left: u64,
    check: Option<usize>,
    reports_left: usize,
    /// The text given to the pack during this check.
    told: String,
    regexes: BTreeMap<String, Regex>,
}

impl Session {
    pub fn new(subject: Rc<Subject>, settings: Option<toml::Table>, work: u64) -> Self {
        let mut first_effects = Vec::new();
        let mut effect_count = 0;
        for command in &subject.analysis.commands {
            first_effects.push(effect_count);
            effect_count += command.effects.len();
        }
        Self {
            limits: limits::store_limits(),
            reports: Vec::new(),
            debug_lines: None,
            first_effects,
            subject,
            settings,
            work_left: work,
            check: None,
            reports_left: 0,
            told: String::new(),
            regexes: BTreeMap::new(),
        }
    }

    pub fn begin(&mut self, check: usize) {
        self.check = Some(check);
        self.reports_left = limits::MAX_REPORTS_PER_CHECK;
        self.told.clear();
    }

    /// Pays for one host call that handles this many bytes.
    fn charge(&mut self, bytes: usize) -> Result<()> {
        let left = self
            .work_left
            .checked_sub((limits::HOST_CALL_PRICE + bytes) as u64);
        self.work_left = left.ok_or_else(|| format_err!("it asked guard too many questions"))?;
        Ok(())
    }

    fn answer<T>(&mut self, value: T) -> Result<T> {
        self.charge(0)?;
        Ok(value)
    }

    fn tell(&mut self, text: String) -> Result<String> {
        self.charge(text.len())?;
        if self.told.len() + text.len() < limits::MAX_REMEMBERED_BYTES {
            self.told.extend([&text, "\0"]);
        }
        Ok(text)
    }

    fn tell_all(&mut self, question: &[&str], texts: Vec<String>) -> Result<Vec<String>> {
        self.charge(question.iter().map(|part| part.len()).sum())?;
        texts.into_iter().map(|text| self.tell(text)).collect()
    }

    fn hand_out<T: 'static>(
        &mut self,
        handles: std::ops::Range<usize>,
    ) -> Result<Vec<Resource<T>>> {
        self.charge(handles.len() * HANDLE_PRICE)?;
        handles
            .map(|handle| Ok(Resource::new_own(handle.try_into()?)))
            .collect()
    }

    fn has(&mut self, marks: Marks, name: &str) -> Result<bool> {
        self.charge(name.len())?;
        Ok(Mark::from_name(name).is_some_and(|mark| marks.has(mark)))
    }

    fn regex(&mut self, pattern: String) -> Result<&Regex> {
        if !self.regexes.contains_key(&pattern) {
            ensure!(
                pattern.len() <= limits::MAX_SUBJECT_BYTES,
                "it gave a regular expression that is too long"
            );
            self.charge(limits::REGEX_PRICE)?;
            let regex = RegexBuilder::new(&pattern)
                .size_limit(limits::MAX_REGEX_BYTES)
                .build();
            // The library's error quotes the pattern, which is the pack's own unsigned text.
            let regex = regex.map_err(|_| {
                format_err!("it gave a regular expression that is invalid or too large")
            })?;
            return Ok(self.regexes.entry(pattern).or_insert(regex));
        }
        Ok(&self.regexes[&pattern])
    }

    fn command(&self, handle: &Resource<host::Command>) -> &Command {
        &self.subject.analysis.commands[handle.rep() as usize]
    }

    fn locate(&self, handle: &Resource<host::Effect>) -> (usize, usize) {
        let handle = handle.rep() as usize;
        let command = self.first_effects.partition_point(|&first| first <= handle) - 1;
        (command, handle - self.first_effects[command])
    }

    fn effect(&self, handle: &Resource<host::Effect>) -> (&Command, &Effect) {
        let (command, effect) = self.locate(handle);
        let command = &self.subject.analysis.commands[command];
        (command, &command.effects[effect])
    }
}

/// The program's own options, and after them those that most clients share.
fn tolerant_syntax(command: &Command) -> Syntax {
    let mut combined = catalogue::Program::default();
    for name in [command.main_name(), SHARED_OPTIONS] {
        if let Some((_, entry)) = catalogue::program(name) {
            combined.options.extend_from_slice(&entry.options);
        }
    }
    combined.syntax().tolerant()
}

impl host::Host for Session {
    fn report(
        &mut self,
        level: Level,
        effect: Option<Resource<host::Effect>>,
        subject: Option<String>,
    ) -> Result<()> {
        let check = self
            .check
            .ok_or_else(|| format_err!("it reported before it was asked anything"))?;
        ensure!(
            self.reports_left > 0,
            "it reported more than {} findings on one command",
            limits::MAX_REPORTS_PER_CHECK
        );
        self.reports_left -= 1;
        // A subject is searched for in all that the pack was told.
        let searched = match &subject {
            Some(text) => text.len() + self.told.len(),
            None => 0,
        };
        self.charge(searched)?;

        let verdict = match level {
            Level::Warn => Verdict::Warn,
            Level::Ask => Verdict::Ask,
            Level::Deny => Verdict::Deny,
        };
        let subject = subject.filter(|text| {
            (1..=limits::MAX_SUBJECT_BYTES).contains(&text.len())
                && !text.contains('\0')
                && self.told.contains(text)
        });
        self.reports.push(Report {
            check,
            verdict,
            effect: effect.map(|effect| self.locate(&effect)),
            subject,
        });
        Ok(())
    }

    fn matches(&mut self, pattern: String, text: String) -> Result<bool> {
        self.charge(pattern.len() + text.len() * limits::SCAN_PRICE)?;
        Ok(self.regex(pattern)?.is_match(&text))
    }

    fn debug(&mut self, text: String) -> Result<()> {
        self.charge(text.len())?;
        if let (Some(lines), Some(check)) = (&mut self.debug_lines, self.check)
            && lines.len() < limits::MAX_DEBUG_LINES
        {
            let text = printable(&text, limits::MAX_DEBUG_CHARS);
            lines.push(DebugLine { check, text });
        }
        Ok(())
    }

    /// The answer is made from the pack's own text, so it does not count as something that the host told it.
    fn url_part(&mut self, url: String, part: String) -> Result<Option<String>> {
        self.charge(url.len() * limits::SCAN_PRICE + part.len())?;
        let Ok(url) = url::Url::parse(&url) else {
            return Ok(None);
        };
        Ok(match part.as_str() {
            "scheme" => Some(url.scheme().to_owned()),
            "host" => Target::Url(url).host(),
            "port" => url.port_or_known_default().map(|port| port.to_string()),
            "path" => Some(url.path().to_owned()),
            "query" => url.query().map(str::to_owned),
            _ => None,
        })
    }
}

impl host::HostInvocation for Session {
    fn agent(&mut self, _: Resource<host::Invocation>) -> Result<String> {
        self.tell(self.subject.invocation.agent.clone())
    }

    fn tool(&mut self, _: Resource<host::Invocation>) -> Result<String> {
        self.tell(self.subject.invocation.tool.clone())
    }

    fn class(&mut self, _: Resource<host::Invocation>) -> Result<String> {
        self.charge(self.first_effects.len() + self.first_effects.last().unwrap_or(&0))?;
        Ok(self.subject.analysis.class().name().to_owned())
    }

    fn is_unattended(&mut self, _: Resource<host::Invocation>) -> Result<bool> {
        self.answer(self.subject.invocation.unattended)
    }

    fn commands(&mut self, _: Resource<host::Invocation>) -> Result<Vec<Resource<host::Command>>> {
        self.hand_out(0..self.subject.analysis.commands.len())
    }

    fn agent_named(
        &mut self,
        _: Resource<host::Invocation>,
        name: String,
    ) -> Result<Option<String>> {
        self.charge(name.len())?;
        Ok(catalogue::agents::started_by(&name).map(str::to_owned))
    }

    fn setting(&mut self, _: Resource<host::Invocation>, key: String) -> Result<Vec<String>> {
        self.tell_all(&[&key], settings::values(self.settings.as_ref(), &key))
    }

    fn drop(&mut self, _: Resource<host::Invocation>) -> Result<()> {
        Ok(())
    }
}

impl host::HostCommand for Session {
    fn program(&mut self, command: Resource<host::Command>) -> Result<String> {
        self.tell(self.command(&command).program.clone())
    }

    fn arguments(&mut self, command: Resource<host::Command>) -> Result<Vec<String>> {
        let args = &self.command(&command).args;
        let texts = args.iter().map(|arg| arg.text.clone()).collect();
        self.tell_all(&[], texts)
    }

    fn parse_arguments(
        &mut self,
        command: Resource<host::Command>,
    ) -> Result<host::ParsedArguments> {
        let args = &self.command(&command).args;
        let bytes: usize = args.iter().map(|arg| arg.text.len()).sum();
        self.charge(bytes * limits::SCAN_PRICE + args.len() * limits::HOST_CALL_PRICE)?;

        let command = self.command(&command);
        let parsed = ParsedArguments::from(tolerant_syntax(command).parse(&command.args));
        let options = parsed.options.into_iter().map(|option| host::GivenOption {
            names: option.names,
            value: option.value,
            next_word: option.next_word,
        });
        Ok(host::ParsedArguments {
            options: options.collect(),
            operands: parsed.operands,
            possible_values: parsed.possible_values,
            separator: parsed.separator,
        })
    }

    fn is_known(&mut self, command: Resource<host::Command>, index: u32) -> Result<bool> {
        let arg = self.command(&command).args.get(index as usize);
        self.answer(arg.is_some_and(|arg| arg.known))
    }

    fn input(&mut self, command: Resource<host::Command>) -> Result<Option<String>> {
        match self.command(&command).input.clone() {
            Some(text) => self.tell(text).map(Some),
            None => self.answer(None),
        }
    }

    fn has(&mut self, command: Resource<host::Command>, mark: String) -> Result<bool> {
        self.has(self.command(&command).marks, &mark)
    }

    fn fact(
        &mut self,
        command: Resource<host::Command>,
        name: String,
        key: String,
    ) -> Result<Vec<String>> {
        let Subject {
            analysis, facts, ..
        } = &*self.subject;
        self.tell_all(
            &[&name, &key],
            facts.about_command(analysis, self.command(&command), &name, &key),
        )
    }

    fn effects(&mut self, command: Resource<host::Command>) -> Result<Vec<Resource<host::Effect>>> {
        let first = self.first_effects[command.rep() as usize];
        self.hand_out(first..first + self.command(&command).effects.len())
    }

    fn write_matching(
        &mut self,
        command: Resource<host::Command>,
        pattern: String,
    ) -> Result<Option<Resource<host::Effect>>> {
        let position = command.rep() as usize;
        let subject = Rc::clone(&self.subject);
        let written = Written::by(&subject.analysis, position);
        let bytes = written.bytes() + self.command(&command).effects.len();
        self.charge(pattern.len() + bytes * limits::SCAN_PRICE)?;

        let Some(effect) = written.first_match(self.regex(pattern)?) else {
            return Ok(None);
        };
        let handle = self.first_effects[position] + effect;
        Ok(self.hand_out(handle..handle + 1)?.pop())
    }

    fn drop(&mut self, _: Resource<host::Command>) -> Result<()> {
        Ok(())
    }
}

impl host::HostEffect for Session {
    fn class(&mut self, effect: Resource<host::Effect>) -> Result<String> {
        let (_, effect) = self.effect(&effect);
        self.answer(effect.class.name().to_owned())
    }

    fn kind(&mut self, effect: Resource<host::Effect>) -> Result<String> {
        let (_, effect) = self.effect(&effect);
        self.answer(effect.target.kind().to_owned())
    }

    fn target(&mut self, effect: Resource<host::Effect>) -> Result<String> {
        let (_, effect) = self.effect(&effect);
        self.tell(effect.target.to_string())
    }

    fn has(&mut self, effect: Resource<host::Effect>, mark: String) -> Result<bool> {
        let (command, effect) = self.effect(&effect);
        self.has(command.marks_of(effect), &mark)
    }

    fn fact(
        &mut self,
        effect: Resource<host::Effect>,
        name: String,
        key: String,
    ) -> Result<Vec<String>> {
        let Subject {
            analysis, facts, ..
        } = &*self.subject;
        let (command, effect) = self.effect(&effect);
        self.tell_all(
            &[&name, &key],
            facts.about_effect(analysis, command, effect, &name, &key),
        )
    }

    fn drop(&mut self, _: Resource<host::Effect>) -> Result<()> {
        Ok(())
    }
}
