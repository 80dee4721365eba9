//! The program, as a user runs it. Every snapshot is in the top-level `snapshots/`.

mod analyse;
mod boards;
mod bots;
mod charsets;
mod claims;
mod colour;
mod columns;
mod contest;
mod convert;
mod enumerate;
mod figures;
mod files;
mod formats;
mod game;
mod grade;
mod help;
#[path = "../../benches/logs.rs"]
mod logs;
mod player;
mod printouts;
mod promise;
#[path = "../../benches/recordings.rs"]
mod recordings;
mod recovery;
mod replay;
mod review;
mod seeds;
mod signals;
mod signature;
mod streams;
mod terminal;
mod train;
mod untidy;
mod verify;

use std::path::Path;

use assert_cmd::Command;
use serde_json::Value;
use tilt2048_engine::{Game, Generator};

const SAMPLE: &str = "0 0 0 0 0 0 4 4 2 4 8 16 4 8 16 32\nd 5 2 s 4 4 a 8 4 w 9 2\n";
const RESULT: &str = "4 16 32 4 16 0 0 32 4 2 0 0 0 0 0 0\n";

#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    out: String,
    err: String,
}

fn program(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilt2048"));
    command.args(words.split_whitespace()).env_remove("CLICOLOR_FORCE");
    command
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().unwrap(), out, err }
}

fn run(words: &str, stdin: impl AsRef<[u8]>) -> Run {
    finish(program(words).write_stdin(stdin.as_ref()))
}

impl Run {
    fn records(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Snapshots all that each command prints, which must not depend on the number of threads.
fn snapshot(name: &str, commands: &[&str], stdin: impl AsRef<[u8]>) {
    snapshot_in(Path::new("."), name, commands, stdin);
}

fn snapshot_in(folder: &Path, name: &str, commands: &[&str], stdin: impl AsRef<[u8]>) {
    let mut text = String::new();
    for words in commands {
        let [first, other] = [1, 3].map(|threads| {
            finish(
                program(&format!("{words} --threads {threads}"))
                    .current_dir(folder)
                    .write_stdin(stdin.as_ref()),
            )
        });
        assert_eq!(other, first);
        text += &format!("$ tilt2048 {words}\n{}", first.out);
        text.extend(first.err.lines().map(|line| format!("[stderr] {line}\n")));
        text += &format!("[exit {}]\n\n", first.status);
    }
    snapshot_text(name, &text);
}

fn snapshot_text(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

/// The first moves of a fair game.
fn game(seed: u64, moves: usize) -> Game {
    Generator::new(seed).game(0).prefix(moves)
}
