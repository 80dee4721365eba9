//! Closed pipes and Ctrl-C.
#![cfg(unix)]

use std::{
    fs,
    io::{self, BufRead, Write},
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Command, ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use tilt2048_engine::{Format, Generator};

use crate::review::folder;

const PROGRAM: &str = env!("CARGO_BIN_EXE_tilt2048");

fn skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // The test harness hides what `eprintln` writes.
    _ = writeln!(io::stderr(), "skipped in {test}: {reason}");
}

/// Whether the tests were started to ignore the signal of this name. If so, it says that a case is skipped.
pub(crate) fn is_ignored(name: &str) -> bool {
    let is_ignored =
        Command::new("sh").args(["-c", &format!("ulimit -c 0; kill -{name} $$")]).status().unwrap().success();
    if is_ignored {
        skip(&format!("SIG{name} is ignored here, as under `nohup`"));
    }
    is_ignored
}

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

/// Runs `view`, and sends it the signal while its temporary file exists. Returns `None` if that moment was missed.
fn interrupt_saving(folder: &Path, signal: Signal) -> Option<ExitStatus> {
    let mut view = Command::new(PROGRAM);
    let mut child = view.args(["view", "game"]).current_dir(folder).stderr(Stdio::null()).spawn().unwrap();
    let pid = Pid::from_child(&child);
    let is_saving = || other_files(folder).iter().any(|name| name != "game.html");
    while !is_saving() {
        if child.try_wait().unwrap().is_some() {
            return None;
        }
    }
    // While the program is stopped, it cannot finish between the look at the folder and the signal.
    kill_process(pid, Signal::STOP).unwrap();
    waitid(WaitId::Pid(pid), WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT).unwrap();
    let is_caught = is_saving();
    [signal, Signal::CONT].into_iter().for_each(|signal| kill_process(pid, signal).unwrap());
    Some(child.wait().unwrap()).filter(|_| is_caught)
}

fn other_files(folder: &Path) -> Vec<std::ffi::OsString> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .filter(|name| name != "game")
        .collect()
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let game = Generator::new(1).reach(65536).unwrap().to_text(Format::Script).unwrap();
    for (signal, name) in [(Signal::INT, "INT"), (Signal::TERM, "TERM"), (Signal::HUP, "HUP")] {
        if is_ignored(name) {
            continue;
        }
        let caught = (0..50).find_map(|_| {
            let folder = folder(&[("game", &game)]);
            Some((interrupt_saving(folder.path(), signal)?, other_files(folder.path())))
        });
        let Some((status, files)) = caught else {
            skip(&format!("SIG{name} never came while the file was being saved"));
            continue;
        };
        assert_eq!((status.signal(), files), (Some(signal.as_raw()), vec!["game.html".into()]));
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
        return skip("`unshare` cannot make a container here");
    }
    let mut child =
        contained(PROGRAM).args(["generate", "--games", "99999"]).stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(141));
}
