//! The rsyslog configuration of docs/log.md, run by the real rsyslog against a collector on loopback.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use guard::audit::Log;

use super::{logged, path, record};
use crate::policy::{PUSH, hook};
use crate::support::World;

const PAGE: &str = include_str!("../../../../docs/log.md");
const PATIENCE: Duration = Duration::from_secs(30);

struct Rsyslog(Child);

impl Rsyslog {
    /// Only the places differ from the page: the homes, the work folder and the collector.
    fn start(world: &World, port: u16) -> Self {
        let work = world.home.join("rsyslog");
        fs::create_dir_all(&work).unwrap();
        let (_, rest) = PAGE.split_once("```rsyslog\n").unwrap();
        let mut config = rest.split_once("```").unwrap().0.to_owned();
        let homes = format!("{}/*/", world.home.parent().unwrap().display());
        let places = [
            ("/home/*/", homes),
            ("/var/spool/rsyslog", work.display().to_string()),
            ("siem.example.com", "127.0.0.1".to_owned()),
            ("port=\"514\"", format!("port=\"{port}\"")),
        ];
        for (documented, ours) in places {
            assert!(config.contains(documented), "{documented}");
            config = config.replace(documented, &ours);
        }
        fs::write(work.join("guard.conf"), config).unwrap();
        let mut rsyslogd = Command::new("rsyslogd");
        rsyslogd.arg("-n").arg("-f").arg(work.join("guard.conf"));
        Self(rsyslogd.arg("-i").arg(work.join("pid")).spawn().unwrap())
    }
}

impl Drop for Rsyslog {
    /// Ends it as a shutdown does, so that it notes how far it has read.
    fn drop(&mut self) {
        let process = nix::unistd::Pid::from_raw(self.0.id().try_into().unwrap());
        nix::sys::signal::kill(process, nix::sys::signal::SIGTERM).unwrap();
        self.0.wait().unwrap();
    }
}

/// Its port, and the JSON of each message that it gets.
fn collector() -> (u16, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let (sender, messages) = mpsc::channel();
    thread::spawn(move || {
        for connection in listener.incoming() {
            for line in BufReader::new(connection.unwrap()).lines() {
                let line = line.unwrap();
                let start = line.find('{').unwrap_or(0);
                sender.send(line[start..].to_owned()).unwrap();
            }
        }
    });
    (port, messages)
}

#[test]
#[ignore = "needs rsyslog"]
fn rsyslog_ships_each_line_once_and_whole_across_a_rotation_and_a_restart() {
    let world = World::new();
    let (port, messages) = collector();
    let latest = || logged(&world).lines().last().unwrap().to_owned();
    let call = |text: &str| {
        drop(hook(&world, "claude", text));
        latest()
    };
    let assert_arrive = |lines: &[String]| {
        let mut lines = lines.to_vec();
        let mut arrived: Vec<_> = (0..lines.len())
            .map(|_| messages.recv_timeout(PATIENCE).unwrap())
            .collect();
        lines.sort();
        arrived.sort();
        assert_eq!(arrived, lines);
    };

    let before_start = call(PUSH);
    let rsyslog = Rsyslog::start(&world, port);
    // Escaped, this is longer than the 8 KiB that rsyslog takes by default.
    let long = call(&format!("echo é{}", "\\\\".repeat(2100)));
    assert_arrive(&[before_start, long]);

    let before_rotation = call("echo before");
    let full = Log::new(&world.machine()).rotating_at(1);
    full.append(&record(&world, "echo rotates")).unwrap();
    assert!(path(&world).with_file_name("audit.1.jsonl").exists());
    assert_arrive(&[before_rotation, latest(), call("echo after")]);

    drop(rsyslog);
    let while_stopped = call("echo stopped");
    let _rsyslog = Rsyslog::start(&world, port);
    assert_arrive(&[while_stopped, call("echo last")]);
}
