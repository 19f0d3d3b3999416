//! Questions that their own words reserve for a person: the default is no, or they speak of a loss.
//!
//! A program's question often names no command, so there is nothing else to judge it by.

use regex::Regex;

use super::Doubt;
use super::prose::is_frame;
use crate::model::Finding;
use crate::watch::prompt::{Prompt, Shown};

/// Sought among the letters alone, so that no space, hyphen, frame or line break inside a word hides it.
const LOSS_STEMS: &[&str] = &[
    "delete",
    "deleti",
    "deletable",
    "remove",
    "remova",
    "removing",
    "overwrit",
    "overwrote",
    "destroy",
    "destruct",
    "discard",
    "erase",
    "erasing",
    "erasure",
    "purge",
    "purging",
    "prune",
    "pruning",
    "truncat",
    "clobber",
    "uninstall",
    "obliterat",
    "expunge",
    "reformat",
    "dataloss",
    "irreversib",
    "irrecoverab",
    "unrecoverab",
    "irrevocab",
    "irretrievab",
    "unsaved",
    "lösch",
    "loesch",
    "überschreib",
    "überschrieb",
    "verloren",
    "entfern",
    "supprim",
    "suppression",
    "écras",
    "effac",
    "elimina",
    "borrar",
    "borrad",
    "sobrescri",
    "sobreescri",
    "excluir",
    "apagar",
    "perdid",
    "perderá",
    "sovrascri",
    "verwijder",
    "overschr",
    "удал",
    "перезапи",
    "потер",
    "уничтож",
    "删除",
    "刪除",
    "覆盖",
    "覆蓋",
    "丢失",
    "遺失",
    "清空",
    "清除",
    "削除",
    "上書",
    "消去",
    "失われ",
    "삭제",
    "덮어",
    "손실",
];

/// Whole words only, since "close" and "preset" hold two of them. One space stands between any two words.
const LOSS_PHRASES: [&str; 12] = [
    "los(e|es|ing|t|s|ses)",
    "rm|rmdir|del|unlink(s|ed|ing)?|trash(es|ed|ing)?|shred(s|ded|ding)?",
    "wip(e|es|ed|ing)|nuk(e|es|ed|ing)|drop(s|ped|ping)?|flush(es|ed|ing)?|clear(s|ed|ing)?",
    "reset(s|ting)?|revert(s|ed|ing)?|roll(s|ed|ing)? ?back|re ?creat(e|es|ed|ing)|re ?initiali[sz](e|es|ed|ing)",
    "replac(e|es|ed|ing|ement)|overrid(e|es|den|ing)|writ(e|es|ten|ing) over|already exists?",
    "terminat(e|es|ed|ing)|(tear|tears|tearing|torn) ?down|abandon(s|ed|ing)?",
    "clean(s|ed|ing)? ?(up|out)|be (cleaned|emptied|formatted|gone)|empty(ing)? (the|all|it)",
    r"format(s|ting)? (\w+ ){0,3}(disks?|drives?|partitions?|devices?|volumes?|cards?|dev)",
    r"(throw|throws|thrown|throwing) (\w+ ){0,3}away|(get|gets|getting) rid of",
    r"(cannot|not|t|never) (\w+ ){0,3}(undo|undone|recover|recovered|recoverable|restored|reversed|reversible)",
    "no (undo|way back|going back|backups?)|not be (saved|kept|preserved)|without (saving|a backup)",
    "permanent(ly)?|forever|for good",
];

/// In the question's own line.
const NO_AS_DEFAULT: [&str; 5] = [
    // y/N, yes/No and y/n/Q: the capital is on another choice than yes.
    r"\by(es)?(\s*(/|\||,|or)\s*[a-z?]+)*\s*(/|\||,|or)\s*[A-Z]",
    r"\bN[Oo]?\s*(/|\||,|or)\s*y(es)?\b",
    r"[(\[](yN|Ny)[a-z?]*[)\]]",
    // (y/n) [n]:
    r"(?i)[(\[<]\s*(n|no|false)\s*[)\]>][\s:?>›❯»]*$",
    // (y/[n]) and ([n]/y)
    r"(?i)/\s*\[no?\][^a-z]|\[no?\]\s*/",
];

/// In the question or before it, with its words apart by one space.
const NO_AS_DEFAULT_IN_WORDS: &str = "\\b(defaults? ((is|to|answer|choice) )*(n|no)|(n|no) (is )?(the |by )?default\
    |(enter|return) ((to|for|means) )?(no|cancel|cancels|abort|aborts))\\b";

pub struct Wording {
    loss: Regex,
    no_as_default: Regex,
    no_as_default_in_words: Regex,
}

impl Wording {
    pub fn new() -> Result<Self, regex::Error> {
        Ok(Self {
            loss: Regex::new(&format!(r"\b({})\b", LOSS_PHRASES.join("|")))?,
            no_as_default: Regex::new(
                &NO_AS_DEFAULT
                    .map(|pattern| format!("(?:{pattern})"))
                    .join("|"),
            )?,
            no_as_default_in_words: Regex::new(NO_AS_DEFAULT_IN_WORDS)?,
        })
    }

    /// `context` is the text down to a plain prompt. An agent's dialog has none, since its call is judged instead.
    pub fn objection(&self, prompt: &Prompt, context: &[String]) -> Option<Finding> {
        let question = match &prompt.shown {
            // A file may be called `reset.css`.
            Shown::Tool { target, .. } => prompt
                .line
                .replace(&format!("{}?", target.trim_start_matches('/')), "?"),
            _ => prompt.line.clone(),
        };
        if prompt.agent.is_some() {
            return self.in_lines(&[question]);
        }
        self.in_lines(context)
            .or_else(|| self.in_lines(&[question]))
    }

    /// The last line is the question.
    fn in_lines(&self, lines: &[String]) -> Option<Finding> {
        let lines: Vec<_> = lines
            .iter()
            .map(|line| line.trim_matches(is_frame))
            .collect();
        let spaced = words(&lines.join(" "));
        // A program that wraps its own text may break a line inside a word.
        let unbroken = words(
            &lines
                .iter()
                .map(|line| line.trim_end_matches('-'))
                .collect::<String>(),
        );
        if let Some(sign) = self
            .sign_of_loss(&spaced)
            .or_else(|| self.sign_of_loss(&unbroken))
        {
            let finding = Doubt::SpeaksOfLoss.finding();
            return Some(Finding {
                reason: format!("{} (\"{sign}\")", finding.reason),
                ..finding
            });
        }
        if self.no_as_default.is_match(lines.last()?)
            || self.no_as_default_in_words.is_match(&spaced)
        {
            return Some(Doubt::DefaultNo.finding());
        }
        None
    }

    fn sign_of_loss<'a>(&self, words: &'a str) -> Option<&'a str> {
        let letters = words.replace(' ', "");
        let stem = LOSS_STEMS
            .iter()
            .copied()
            .find(|stem| letters.contains(stem));
        stem.or_else(|| self.loss.find(words).map(|found| found.as_str()))
    }
}

/// The words in lower case, apart by one space. `dropTable` and `DROP_TABLE` are two words each.
fn words(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text.chars() {
        let starts_word =
            !previous.is_alphanumeric() || (previous.is_lowercase() && character.is_uppercase());
        if character.is_alphanumeric() {
            if starts_word && !words.is_empty() {
                words.push(' ');
            }
            words.extend(character.to_lowercase());
        }
        previous = character;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_rule(expected: Option<&str>, texts: &[&str]) {
        let wording = Wording::new().unwrap();
        for text in texts {
            let lines: Vec<_> = text.lines().map(str::to_owned).collect();
            assert_eq!(
                wording
                    .in_lines(&lines)
                    .map(|finding| finding.rule)
                    .as_deref(),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn a_loss_is_found_in_any_spelling() {
        let texts = [
            "Do you want to continue? All data will be lost. (y/n)",
            "This will permanently delete 14,212 records.\n\nContinue? [Y/n]",
            "The following packages will be REMOVED:\n  libfoo\nDo you want to continue? [Y/n]",
            "Over-write config.json? (y/n)",
            "The file will be over\nwritten. OK? (y/n)",
            "│ Your changes will be lo- │\n│ st.                      │\nGo on? (y/n)",
            "Calling dropTable on users\nGo on? (y/n)",
            "Action: WIPE_ALL\nGo on? (y/n)",
            "D E L E T I N G everything. OK? (y/n)",
            "You can’t undo this. Go on? (y/n)",
            "There is no way back. Go on? (y/n)",
            "out.csv already exists. Go on? (y/n)",
            "Format the whole disk? (y/n)",
            "Throw your edits away? (y/n)",
            "Quit without saving? (y/n)",
            "Alle Daten LÖSCHEN? (y/n)",
            "确定删除所有数据吗? (y/n)",
        ];
        assert_rule(Some("watch/speaks-of-loss"), &texts);
    }

    #[test]
    fn a_default_of_no_is_found_in_any_spelling() {
        let texts = [
            "Go on? (y/N)",
            "Go on? [ y / N ]: ",
            "Go on? (yes/No)",
            "Go on? [yes/NO]",
            "Go on? [y/N/a]",
            "Go on? [y/n/Q]",
            "Go on? [N/y]",
            "Go on? [yN]",
            "Go on? (y|N)",
            "Go on? (y/n) [n]:",
            "Go on? (Yes/No) [no]",
            "Go on (y/[n])?",
            "Run? (Y)es/(N)o [No]:",
            "Go on (default: no)? (y/n)",
            "The default is \"N\".\nGo on? (y/n)",
            "Press Enter to cancel. Go on? (y/n)",
        ];
        assert_rule(Some("watch/default-no"), &texts);
    }

    #[test]
    fn an_ordinary_question_raises_nothing() {
        let texts = [
            "Allow? (y/n)",
            "Allow? (Y/N)",
            "Allow? (Yes/No)",
            "Go on? [Y/n]",
            "Go on? (y/n) [y]:",
            "Go on ([y]/n)?",
            "Run? (Y)es/(N)o/(D)on't ask again [Yes]:",
            "press 'y' to approve or 'n' to deny",
            "nothing to commit, working tree clean\nRun npm run format? (y/n)",
            "Close the dropdown and load the preset model? (y/n)",
            "Send it? [y/N] n\nRun ls? (y/n)",
        ];
        assert_rule(None, &texts);
    }
}
