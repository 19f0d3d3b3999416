//! The numbered choices with which most dialogs end.

const POINTERS: [char; 4] = ['❯', '›', '●', '>'];

/// The whole wording of each choice that approves one call and no more.
const ONCE: [&str; 5] = [
    "Yes",
    "Yes, proceed",
    "Yes, proceed (y)",
    "Allow once",
    "Yes, allow once",
];

/// Words of the hints below a menu.
const HINTS: [&str; 5] = [
    "cancel",
    "to amend",
    "to confirm",
    "to navigate",
    "more line",
];

const LAST_NUMBER_KEY: usize = 9;

pub struct Menu<'a, 'b> {
    /// All that stands above the choices.
    pub above: &'a [&'b str],
    choices: Vec<Choice>,
}

struct Choice {
    number: usize,
    label: String,
    /// Where its pointer is, if it is the selected one.
    pointer_column: Option<usize>,
}

impl<'a, 'b> Menu<'a, 'b> {
    /// Finds a menu below which there is nothing but its hints.
    pub fn ending(rows: &'a [&'b str]) -> Option<Self> {
        let first = rows
            .iter()
            .rposition(|row| Choice::read(row).is_some_and(|choice| choice.number == 1))?;
        let (above, rows) = rows.split_at(first);
        let is_hint = |row: &&str| row.is_empty() || HINTS.iter().any(|hint| row.contains(hint));
        let last = rows.iter().rposition(|row| Choice::read(row).is_some())?;
        let length = last
            + 1
            + rows[last + 1..]
                .iter()
                .take_while(|row| !is_hint(row))
                .count();

        let mut choices: Vec<Choice> = Vec::new();
        for row in &rows[..length] {
            match Choice::read(row).filter(|choice| choice.number == choices.len() + 1) {
                Some(choice) => choices.push(choice),
                None if row.starts_with("  ") && !row.trim_start().starts_with(POINTERS) => {
                    choices.last_mut()?.label.extend([" ", row.trim_start()]);
                }
                None => return None,
            }
        }
        let selected = choices
            .iter()
            .filter(|choice| choice.pointer_column.is_some())
            .count();
        if choices.len() < 2 || selected != 1 || !rows[length..].iter().all(is_hint) {
            return None;
        }
        Some(Self { above, choices })
    }

    pub fn pointer_column(&self) -> Option<usize> {
        self.choices.iter().find_map(|choice| choice.pointer_column)
    }

    pub fn offers(&self, label: &str) -> bool {
        self.choices
            .iter()
            .any(|choice| choice.label.ends_with(label))
    }

    /// The number of "once". Never Enter, which takes whatever is selected, and nothing while a person
    /// is on "No", where a key would be typed into their reply.
    pub fn keys(&self) -> Vec<String> {
        let is_refusing = self
            .choices
            .iter()
            .any(|choice| choice.pointer_column.is_some() && choice.is_refusal());
        if is_refusing {
            return Vec::new();
        }
        let mut with_a_key = self.choices.iter().take(LAST_NUMBER_KEY);
        match with_a_key.find(|choice| ONCE.contains(&choice.label.as_str())) {
            Some(once) => vec![once.number.to_string()],
            None => Vec::new(),
        }
    }
}

impl Choice {
    fn read(row: &str) -> Option<Self> {
        let text = row.trim_start_matches(' ');
        let pointed = text.strip_prefix(POINTERS);
        let (number, label) = pointed.unwrap_or(text).trim_start().split_once(". ")?;
        let pointer_column = pointed.map(|_| row.len() - text.len());
        Some(Self {
            number: number.parse().ok()?,
            label: label.trim().to_owned(),
            pointer_column,
        })
    }

    fn is_refusal(&self) -> bool {
        !["Yes", "Allow"]
            .iter()
            .any(|word| self.label.starts_with(word))
    }
}
