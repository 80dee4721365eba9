//! Pipes that pause, and the limit on memory.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

use crate::{SAMPLE, finish, program, run};

fn spawn(words: &str, stdout: Stdio) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilt2048"));
    command.args(words.split(' ')).stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn what_is_finished_is_printed_while_the_pipe_stays_open() {
    // A script's game is finished only when the next one starts.
    for (first, game) in [(SAMPLE, SAMPLE), ("", "4x4-1_00003g00R01y\n")] {
        let result = run("replay", game).out;
        let mut child = spawn("replay", Stdio::piped());
        let mut stdin = child.stdin.take().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        stdin.write_all(first.as_bytes()).unwrap();
        for _ in 0..3 {
            let mut line = String::new();
            stdin.write_all(game.as_bytes()).unwrap();
            stdout.read_line(&mut line).unwrap();
            assert_eq!(line, result);
        }
        drop(stdin);
        assert!(child.wait().unwrap().success());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_under_the_limit_on_good_illegal_and_malformed_games() {
    let good = "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2\n";
    let malformed = good.replace("16", "17");
    let long = " a 1 2".repeat(2);
    for (words, head, block) in [
        ("verify --json", "", good),
        ("stats", "", SAMPLE),
        ("verify", "", SAMPLE),
        ("verify", "", &malformed),
        ("verify", "4x4-1_000\n", "x\n"),
        (
            "verify",
            "[",
            &format!("{:?},", [[0, 0, 2, 2], [0; 4], [0; 4], [0; 4]]).repeat(2).replacen(
                "0, 0, 2, 2",
                "4, 0, 0, 2",
                1,
            ),
        ),
        ("replay --trace --grid", good, &long),
    ] {
        let mut child = spawn(&format!("{words} --threads 8"), Stdio::null());
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all((head.to_owned() + &block.repeat(400_000)).as_bytes()).unwrap();
        // The peak only rises, and is last seen as the program ends.
        let peak = || {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(1));
            status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<u64>().ok()
        };
        let first = peak().unwrap();
        drop(stdin);
        let peak_kib = std::iter::from_fn(peak).fold(first, u64::max);
        assert!(child.wait().unwrap().code().is_some_and(|code| code < 2), "{words}");
        assert!(peak_kib < 128 << 10, "{words} on {block:?}: {peak_kib} KiB");
    }
}

#[test]
fn with_no_thread_to_be_had_every_command_runs_on_one() {
    let text = SAMPLE.repeat(3000);
    for words in ["masks", "states --max-sum 12", "generate --games 2", "replay"] {
        // No system has room for such a stack.
        let starved =
            finish(program(words).env("RUST_MIN_STACK", (1_u64 << 60).to_string()).write_stdin(&*text));
        assert_eq!(starved, run(words, &text), "{words}");
    }
}

#[test]
fn no_threads_is_refused_with_the_reason() {
    assert!(run("replay --threads 0", "").err.contains("a whole number of threads, at least 1"));
}
