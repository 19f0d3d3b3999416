//! Desktop notifications. Their text is always an argument, and never part of a script.

use std::io;
use std::process::{Command, Stdio};

use super::text::printable;

const MAX_TITLE_CHARACTERS: usize = 100;
const MAX_BODY_CHARACTERS: usize = 600;

#[derive(Clone, Copy, Debug)]
pub struct Notification<'a> {
    pub title: &'a str,
    pub body: &'a str,
    pub sound: bool,
}

impl Notification<'_> {
    /// Shows it, and waits for the notifier to exit.
    pub fn send(self) -> io::Result<()> {
        let mut command = self.command();
        let program = command.get_program().to_string_lossy().into_owned();
        let status = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
        match status {
            Err(cause) => Err(io::Error::new(
                cause.kind(),
                format!("cannot run {program}: {cause}"),
            )),
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(io::Error::other(format!("{program} failed ({status})"))),
        }
    }

    /// The notifier's command, for a caller that sets its own deadline.
    pub fn command(self) -> Command {
        let title = printable(self.title, MAX_TITLE_CHARACTERS);
        let body = printable(self.body, MAX_BODY_CHARACTERS);
        let notifier = if cfg!(target_os = "macos") {
            osascript
        } else {
            notify_send
        };
        notifier(&title, &body, self.sound)
    }
}

fn osascript(title: &str, body: &str, sound: bool) -> Command {
    let sound = if sound { " sound name \"default\"" } else { "" };
    let display =
        format!("display notification (item 2 of argv) with title (item 1 of argv){sound}");
    let mut command = Command::new("osascript");
    command.args([
        "-e",
        "on run argv",
        "-e",
        &display,
        "-e",
        "end run",
        "--",
        title,
        body,
    ]);
    command
}

fn notify_send(title: &str, body: &str, sound: bool) -> Command {
    let hint = if sound {
        "--hint=string:sound-name:message-new-instant"
    } else {
        "--hint=boolean:suppress-sound:true"
    };
    // notify-send expands backslashes in the body, and the desktop reads it as markup.
    let body = body
        .replace('\\', r"\\")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let mut command = Command::new("notify-send");
    command.args(["--app-name=guard", hint, "--", title, &body]);
    // cron does not set this, and the desktop's bus is found through it.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        command.env(
            "XDG_RUNTIME_DIR",
            format!("/run/user/{}", nix::unistd::getuid()),
        );
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_options(command: &Command) -> Vec<&str> {
        command
            .get_args()
            .filter_map(|arg| arg.to_str())
            .skip_while(|arg| *arg != "--")
            .skip(1)
            .collect()
    }

    #[test]
    fn text_is_neither_an_option_nor_markup_nor_script() {
        let (title, body) = ("--help", r#"<b>" & beep \n"#);
        assert_eq!(
            after_options(&notify_send(title, body, true)),
            [title, r#"&lt;b&gt;" &amp; beep \\n"#]
        );
        assert_eq!(after_options(&osascript(title, body, true)), [title, body]);
    }
}
