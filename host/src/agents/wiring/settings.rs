//! Adding guard's entries to a JSON settings file and taking them out, with every other byte kept.

use anyhow::{Context, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::line::{self, Form};
use crate::agents::Agent;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// JSON with comments and trailing commas, which some agents accept. Anything looser is a mistake.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Settings {
    mark: &'static str,
    root: CstRootNode,
    top: CstObject,
    /// The events are the keys of the whole file, and not of its `hooks`.
    has_events_at_top: bool,
}

/// One of guard's hooks in a settings file.
pub struct Entry {
    pub line: String,
    pub form: Form,
    /// The element of the event's list: the hook itself, or a group of hooks under one matcher.
    pub group: CstNode,
    pub hook: CstNode,
}

impl Settings {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let (mark, text) = text
            .strip_prefix(BYTE_ORDER_MARK)
            .map_or(("", text), |rest| (BYTE_ORDER_MARK, rest));
        let root = CstRootNode::parse(text, &SYNTAX).context("it is not valid JSON")?;
        let top = root
            .object_value_or_create()
            .context("it does not hold a JSON object")?;
        Ok(Self {
            mark,
            root,
            top,
            has_events_at_top: false,
        })
    }

    /// Parses a file that has the events at its top level.
    pub(super) fn parse_events(text: &str) -> anyhow::Result<Self> {
        Ok(Self {
            has_events_at_top: true,
            ..Self::parse(text)?
        })
    }

    /// The object that has a list of hooks for each event.
    fn events(&self) -> Option<CstObject> {
        if self.has_events_at_top {
            return Some(self.top.clone());
        }
        self.top.object_value("hooks")
    }

    fn events_or_create(&self) -> Option<CstObject> {
        self.events()
            .or_else(|| self.top.object_value_or_create("hooks"))
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.mark, self.root)
    }

    pub fn value(&self) -> Value {
        self.top.to_serde_value().unwrap_or_default()
    }

    /// guard's hooks for one event.
    pub fn entries(&self, agent: &Agent, event: &str) -> Vec<Entry> {
        let groups = self.events().and_then(|hooks| hooks.array_value(event));
        let mut entries = Vec::new();
        for group in groups.iter().flat_map(CstArray::elements) {
            for hook in hooks_in(&group) {
                let value = hook.to_serde_value().unwrap_or_default();
                let line = value["command"]
                    .as_str()
                    .or(value["bash"].as_str())
                    .unwrap_or_default();
                if let Some(form) = line::recognise(agent, line) {
                    entries.push(Entry {
                        line: line.to_owned(),
                        form,
                        group: group.clone(),
                        hook,
                    });
                }
            }
        }
        entries
    }

    /// Makes `wanted` guard's only entries. A new one goes last and an old one is replaced where it stands,
    /// because an agent may trust each hook by its position.
    pub fn add(&self, agent: &Agent, wanted: &Value) -> anyhow::Result<()> {
        for (key, value) in fields(wanted) {
            if key != "hooks" && self.top.get(key).is_none() {
                self.top.append(key, input(value));
            }
        }
        ensure_single(&self.top, "hooks")?;
        let hooks = self
            .events_or_create()
            .context("its \"hooks\" is not an object")?;
        for (event, groups) in fields(&wanted["hooks"]) {
            ensure_single(&hooks, event)?;
            let list = hooks
                .array_value_or_create(event)
                .with_context(|| format!("its \"{event}\" is not a list"))?;
            let old = self.entries(agent, event);
            let is_current = matches!(&old[..], [only] if only.group.to_serde_value().as_ref() == Some(&groups[0]));
            if is_current
                || old
                    .iter()
                    .any(|entry| matches!(entry.form, Form::Customised | Form::Shared))
            {
                continue;
            }
            let alone = old.iter().find(|entry| hooks_in(&entry.group).len() == 1);
            match alone.and_then(|entry| entry.group.element_index()) {
                Some(position) => list.insert(position, input(&groups[0])),
                None => list.append(input(&groups[0])),
            };
            for entry in old {
                entry.remove();
            }
        }
        Ok(())
    }

    /// Sets a switch such as `hooksConfig.enabled`, unless it has a value already.
    pub(super) fn set_if_unset(&self, dotted: &str, value: bool) -> anyhow::Result<()> {
        let mut names: Vec<_> = dotted.split('.').collect();
        let key = names.pop().unwrap_or_default();
        let mut object = self.top.clone();
        for name in names {
            object = object
                .object_value_or_create(name)
                .with_context(|| format!("its \"{name}\" is not an object"))?;
        }
        if object.get(key).is_none() {
            object.append(key, CstInputValue::Bool(value));
        }
        Ok(())
    }

    /// Puts a text into the list with this key, unless it is there.
    pub(super) fn list(&self, key: &str, item: &str) -> anyhow::Result<()> {
        ensure_single(&self.top, key)?;
        let list = self
            .top
            .array_value_or_create(key)
            .with_context(|| format!("its \"{key}\" is not a list"))?;
        if find_text(&list, item).is_none() {
            list.append(CstInputValue::String(item.to_owned()));
        }
        Ok(())
    }

    /// Takes it out again, and says whether it was there.
    pub(super) fn unlist(&self, key: &str, item: &str) -> bool {
        let list = self.top.array_value(key);
        let Some(listed) = list.and_then(|list| find_text(&list, item)) else {
            return false;
        };
        listed.remove();
        true
    }

    /// Whether a line that runs guard runs other commands too.
    pub fn shares_a_line(&self, agent: &Agent) -> bool {
        let value = self.value();
        fields(&value["hooks"])
            .flat_map(|(event, _)| self.entries(agent, event))
            .any(|entry| entry.form == Form::Shared)
    }

    /// The text without guard's entries, or the `original` that was parsed if it has none.
    pub(super) fn without(&self, agent: &Agent, original: &str) -> String {
        let untouched = self.text();
        self.remove(agent);
        if self.text() == untouched {
            return original.to_owned();
        }
        self.text()
    }

    /// Takes out guard's entries, and whatever held nothing else. A line that it shares stays.
    pub fn remove(&self, agent: &Agent) {
        let Some(hooks) = self.events() else {
            return;
        };
        for event in hooks.properties() {
            let mut entries = self.entries(agent, &event.decoded_name().unwrap_or_default());
            entries.retain(|entry| entry.form != Form::Shared);
            if entries.is_empty() {
                continue;
            }
            for entry in entries {
                entry.remove();
            }
            if event.value().is_some_and(|list| is_bare(&list)) {
                event.remove();
            }
            if is_bare(&hooks.clone().into())
                && let Some(emptied) = self.top.get("hooks")
            {
                emptied.remove();
            }
        }
    }
}

impl Entry {
    fn remove(self) {
        match hooks_in(&self.group).len() {
            1 => self.group.remove(),
            _ => self.hook.remove(),
        }
    }
}

fn hooks_in(group: &CstNode) -> Vec<CstNode> {
    let inner = group
        .as_object()
        .and_then(|group| group.array_value("hooks"));
    match inner {
        Some(hooks) => hooks.elements(),
        None => vec![group.clone()],
    }
}

fn find_text(list: &CstArray, text: &str) -> Option<CstNode> {
    let mut items = list.elements().into_iter();
    items.find(|item| item.to_serde_value().is_some_and(|value| value == text))
}

/// Whether a list or object holds neither values nor comments.
fn is_bare(node: &CstNode) -> bool {
    node.children_exclude_trivia_and_tokens().is_empty()
        && !node.children().iter().any(CstNode::is_comment)
}

/// An agent reads the last of two equal keys, so an entry under the first would never run.
fn ensure_single(object: &CstObject, key: &str) -> anyhow::Result<()> {
    let count = object
        .properties()
        .iter()
        .filter(|field| field.decoded_name().as_deref() == Some(key))
        .count();
    ensure!(count < 2, "it has \"{key}\" twice");
    Ok(())
}

pub fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(_) => CstInputValue::Object(
            fields(value)
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
    }
}
