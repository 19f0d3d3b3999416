//! Code that guard set out to read and could not. It is an ask if it may delete or overwrite.
//!
//! [`harm_in`] decides that for every language, by the look of the text. `docs/following.md` describes it.

use guard_base::model::Problem;

use super::walker::Walker;

/// Programs, PowerShell commands and library functions that delete or overwrite.
const DESTROYERS: &[&str] = &[
    "rm",
    "srm",
    "rmdir",
    "unlink",
    "shred",
    "rimraf",
    "trash",
    "truncate",
    "dd",
    "mv",
    "cp",
    "tee",
    "rsync",
    "mkfs",
    "wipefs",
    "dropdb",
    "ri",
    "rd",
    "del",
    "clc",
    "mi",
    "cpi",
    "robocopy",
    "clear-content",
    "set-content",
    "out-file",
    "move-item",
    "copy-item",
    "format-volume",
    "clear-disk",
    "rmtree",
    "rmsync",
    "rmdirsync",
    "rm_r",
    "rm_rf",
    "rm_f",
    "cpsync",
    "copyfile",
    "copyfilesync",
    "copytree",
    "writefile",
    "writefilesync",
    "write_text",
    "write_bytes",
    "writealltext",
    "writeallbytes",
    "file_put_contents",
];

/// These count at the start of a name in code, such as `Remove-Item`, `-delete` or `os.remove(`, and not in prose.
const VERBS: &[&str] = &[
    "remove",
    "delete",
    "destroy",
    "unlink",
    "erase",
    "purge",
    "prune",
    "wipe",
    "truncate",
    "overwrite",
    "rename",
];

/// Programs that destroy only when one of these words follows on the same line.
const DESTROYING_USES: [(&str, &[&str]); 3] = [
    (
        "git",
        &[
            "reset",
            "clean",
            "checkout",
            "restore",
            "drop",
            "clear",
            "--force",
            "--force-with-lease",
            "-f",
            "-D",
            "--delete",
            "--mirror",
            "--abort",
        ],
    ),
    ("sed", &["-i", "--in-place"]),
    ("perl", &["-i", "-pi"]),
];

/// The modes in which `open` empties a file.
const WRITE_MODES: [&str; 4] = ["'w'", "\"w\"", "'wb'", "\"wb\""];

impl Walker<'_> {
    /// Says that this text would run and was not understood. `what` completes "could not check …".
    pub fn leave_unread(&mut self, what: &str, text: &str) {
        if let Some(sign) = harm_in(text) {
            let what = self.unknowns.show(what);
            self.report(Problem::Unreadable(format!(
                "{what}, which may delete or overwrite (it has `{sign}`)"
            )));
        }
    }

    /// Walks text that need not be meant for a POSIX shell, so that a syntax error alone is no ask.
    /// Also says whether there was such an error.
    pub fn forgiving_syntax<T>(
        &mut self,
        what: &str,
        text: &str,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> (T, bool) {
        let (earlier, files_followed) = (self.analysis.problems.len(), self.files_followed());
        let result = walk(self);
        let is_syntax = |problem: &mut Problem| matches!(problem, Problem::Syntax(_));
        let errors: Vec<_> = self
            .analysis
            .problems
            .extract_if(earlier.., is_syntax)
            .collect();
        let has_errors = !errors.is_empty();
        if has_errors {
            self.leave_unread(what, text);
        }
        // The error may lie in a file that the text runs, of which the test above has seen nothing.
        if self.files_followed() != files_followed {
            self.analysis.problems.extend(errors);
        }
        (result, has_errors)
    }
}

/// The first sign that the text may delete or overwrite. It comes from the tables here, so it is never a secret.
pub fn harm_in(text: &str) -> Option<&'static str> {
    text.lines().find_map(harm_in_line)
}

fn harm_in_line(line: &str) -> Option<&'static str> {
    let is_in_name =
        |letter: char| letter.is_ascii_alphanumeric() || letter == '-' || letter == '_';
    let mut destroying_words = Vec::new();
    let mut rest = line;
    while let Some(start) = rest.find(is_in_name) {
        let (before, from_name) = rest.split_at(start);
        let (name, after) = from_name.split_at(
            from_name
                .find(|it| !is_in_name(it))
                .unwrap_or(from_name.len()),
        );
        if let Some(sign) = destroyer(before, name, after).or_else(|| verb(before, name, after)) {
            return Some(sign);
        }
        for (program, words) in DESTROYING_USES {
            if name == program && !destroying_words.contains(&words) {
                destroying_words.push(words);
            }
        }
        for words in &destroying_words {
            if let Some(word) = words.iter().copied().find(|word| *word == name) {
                return Some(word);
            }
        }
        rest = after;
    }
    if redirects_to_file(line) {
        return Some(">");
    }
    WRITE_MODES.into_iter().find(|mode| line.contains(mode))
}

fn destroyer(before: &str, name: &str, after: &str) -> Option<&'static str> {
    // Not the variable `$rm`, the folder `cp/` or the setting `dd=1`.
    if before.ends_with('$') || after.starts_with(['/', '=', '+', ':']) {
        return None;
    }
    DESTROYERS
        .iter()
        .copied()
        .find(|destroyer| destroyer.eq_ignore_ascii_case(name))
}

fn verb(before: &str, name: &str, after: &str) -> Option<&'static str> {
    let bare = name.trim_start_matches('-');
    let verb = VERBS.iter().copied().find(|verb| {
        bare.get(..verb.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(verb))
    })?;
    let is_code = match bare[verb.len()..].chars().next() {
        Some(next) => !next.is_ascii_lowercase() && !next.is_ascii_digit(),
        None => name.starts_with('-') || before.ends_with(['.', ':']) || after.starts_with('('),
    };
    is_code.then_some(verb)
}

/// Whether a single `>` stands before something that looks like a path.
fn redirects_to_file(line: &str) -> bool {
    let pieces: Vec<_> = line.split('>').collect();
    for pair in pieces.windows(2) {
        let is_arrow_or_append =
            pair[0].ends_with(['-', '=']) || (pair[0].is_empty() && pieces.len() > 2);
        let after = pair[1].trim_start_matches(['|', '!', ' ', '\t', '"', '\'']);
        let target = after
            .split([' ', '\t', ';', ')', '"', '\''])
            .next()
            .unwrap_or_default();
        let is_path = target.contains(['/', '.', '~', '$']) && !target.contains(['(', '<', '=']);
        let is_stream = ["/dev/null", "/dev/stdout", "/dev/stderr", "$null"].contains(&target);
        if is_path && !is_stream && !is_arrow_or_append && target.parse::<f64>().is_err() {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::harm_in;

    #[test]
    fn what_may_delete_or_overwrite_is_found_in_any_language() {
        for (text, sign) in [
            ("for d in a; /bin/rm -r $d; end", "rm"),
            ("gci | REMOVE-ITEM", "remove"),
            ("[IO.Directory]::Delete($d, $true)", "delete"),
            ("find $d -delete", "delete"),
            ("fs.rmSync(p", "rmsync"),
            ("open(p, 'w'", "'w'"),
            ("git -C $d reset --hard", "reset"),
            ("sed -i.bak s/a/b/ $f", "-i"),
            ("ls\necho $x >notes.txt", ">"),
        ] {
            assert_eq!(harm_in(text), Some(sign), "{text}");
        }
    }

    #[test]
    fn prose_comparisons_and_reading_are_harmless() {
        for text in [
            "Please remove the deleted tests, and don't reset anything",
            "for f in src/*.py; echo $f 2>/dev/null >> log.txt; end",
            "git status; docker run --rm $image > $null",
            "items.map(x => x.name) if size > 1.5",
            "echo $rm cp/a dd=1",
        ] {
            assert_eq!(harm_in(text), None, "{text}");
        }
    }
}
