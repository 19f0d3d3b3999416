//! Running a helper program that may hang, such as the client of a stopped tmux server.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

pub struct Finished {
    pub succeeded: bool,
    /// Standard output and standard error together.
    pub output: String,
}

/// The program must read all of `input` before it writes much.
pub fn run(mut command: Command, input: &[u8], patience: Duration) -> io::Result<Finished> {
    let (reader, writer) = io::pipe()?;
    // In a group of its own, Ctrl-C stops the watcher and not the helper under it.
    command
        .stdin(Stdio::piped())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .process_group(0);
    let mut child = command.spawn()?;
    drop(command);
    // A program that leaves early says why in its output.
    if let Some(mut stdin) = child.stdin.take() {
        let _ = stdin.write_all(input);
    }

    let output = read_until(reader, Instant::now() + patience);
    if output.is_err() {
        let _ = child.kill();
    }
    let succeeded = child.wait()?.success();
    Ok(Finished {
        succeeded,
        output: String::from_utf8_lossy(&output?).into_owned(),
    })
}

fn read_until(mut reader: io::PipeReader, deadline: Instant) -> io::Result<Vec<u8>> {
    let (mut output, mut block) = (Vec::new(), [0; 16 << 10]);
    loop {
        let left = deadline
            .saturating_duration_since(Instant::now())
            .try_into()
            .unwrap_or(PollTimeout::MAX);
        match poll(&mut [PollFd::new(reader.as_fd(), PollFlags::POLLIN)], left) {
            Ok(0) => {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    "it did not answer in time",
                ));
            }
            Err(Errno::EINTR) => continue,
            ready => ready?,
        };
        match reader.read(&mut block)? {
            0 => return Ok(output),
            length => output.extend(&block[..length]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_given_up() {
        let mut sleep = Command::new("sleep");
        sleep.arg("600");
        assert_eq!(
            run(sleep, b"", Duration::from_millis(20))
                .err()
                .unwrap()
                .kind(),
            io::ErrorKind::TimedOut
        );
    }
}
