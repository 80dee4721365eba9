//! Closed pipes and Ctrl-C.
#![cfg(unix)]

use std::{
    fs,
    io::{self, BufRead, Write},
    os::unix::process::ExitStatusExt,
    process::{Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use tilt2048_engine::{Format, Generator};

use crate::review::folder;

const PROGRAM: &str = env!("CARGO_BIN_EXE_tilt2048");

#[test]
fn a_closed_pipe_ends_every_command_quietly_and_never_with_success() {
    let folder = folder(&[("game", "4x4-1_00003g00R01y\n")]);
    for words in [
        "replay game",
        "verify game",
        "stats game",
        "audit --json game game",
        "analyse --depth 1 game",
        "inspect game",
        "convert --to boards game",
        "view game -o -",
        "view game -o /dev/stdout",
        "generate --games 1",
        "masks",
        "states --size 2x2",
        "solve --size 2x2",
        "completions bash",
    ] {
        let (reader, writer) = io::pipe().unwrap();
        // The shell first writes until the pipe breaks, since another test's child may hold the reader for a moment.
        let mut child = Command::new("sh")
            .args(["-c", r#"(trap '' PIPE; while echo 2>&-; do :; done); exec "$0" "$@""#, PROGRAM])
            .args(words.split(' '))
            .current_dir(&folder)
            .stdout(writer)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(reader);
        let messages = io::read_to_string(child.stderr.take().unwrap()).unwrap();
        assert_eq!(
            (child.wait().unwrap().signal(), &*messages),
            (Some(Signal::PIPE.as_raw()), ""),
            "{words}"
        );
    }
}

#[test]
fn an_interrupted_play_still_gives_its_seed() {
    let mut play = Command::new(PROGRAM);
    play.args("play --ply 1 --games 99999 --json".split(' '));
    let mut child = play.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = io::BufReader::new(child.stdout.take().unwrap()).lines();
    let record: serde_json::Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let messages = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(messages.contains(&format!("--seed {}", record["seed"])), "{messages}");
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let game = Generator::new(1).reach(65536).unwrap().to_text(Format::Script).unwrap();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let folder = folder(&[("game", &game)]);
        let mut view = Command::new(PROGRAM);
        let mut child =
            view.args(["view", "game"]).current_dir(&folder).stderr(Stdio::null()).spawn().unwrap();
        let names = || fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
        while child.try_wait().unwrap().is_none() {
            if names().count() > 1 {
                kill_process(Pid::from_child(&child), signal).unwrap();
                break;
            }
        }
        child.wait().unwrap();
        assert_eq!(names().filter(|name| name != "game").collect::<Vec<_>>(), ["game.html"], "{signal:?}");
    }
}

#[test]
fn the_first_process_of_a_container_ends_with_the_status_of_the_signal() {
    let contained = |program: &str| {
        let mut command = Command::new("unshare");
        command.args(["--user", "--pid", "--fork", program]);
        command
    };
    if !contained("true").status().is_ok_and(|status| status.success()) {
        // The test harness hides what `eprintln` writes.
        return writeln!(io::stderr(), "skipped: `unshare` cannot make a container here").unwrap();
    }
    let mut child =
        contained(PROGRAM).args(["generate", "--games", "99999"]).stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(141));
}
