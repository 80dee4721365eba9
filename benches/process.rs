//! The whole program on files in the page cache, beside `wc -l` and `true`.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use criterion::{Criterion, Throughput};
use tilt2048_engine::Format;

use crate::workload::{GAMES, Group, SHORT_GAMES, Workload};

const FILE_BYTES: usize = 128_000_000;

pub(crate) fn run(criterion: &mut Criterion) {
    if !cfg!(unix) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("games.txt");

    let (bytes, results) = write(path, &GAMES, "\n", FILE_BYTES);
    let mut group = Group::new(criterion, "process, long games", bytes);
    time(&mut group, path, &["wc", "-l"], &(2 * results.lines().count()).to_string());
    for threads in ["1", "2"] {
        time(&mut group, path, &["tilt2048", "replay", "--threads", threads], &results);
    }
    time(&mut group, path, &["tilt2048", "verify"], &format!("{} game 1: legal", path.display()));
    drop(group);

    let (bytes, results) = write(path, &GAMES, "\n", FILE_BYTES / 10);
    time(
        &mut Group::new(criterion, "process, a tenth of them", bytes),
        path,
        &["tilt2048", "replay"],
        &results,
    );

    let (bytes, results) = write(path, &SHORT_GAMES, "\r\n", FILE_BYTES);
    let mut group = Group::new(criterion, "process, short games with CRLF", bytes);
    time(&mut group, path, &["wc", "-l"], &(2 * results.lines().count()).to_string());
    time(&mut group, path, &["tilt2048", "replay"], &results);
    time(&mut group, path, &["tilt2048", "verify"], &format!("{} game 1: legal", path.display()));
    drop(group);

    fs::write(path, "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2\n").unwrap();
    let mut group = Group::new(criterion, "process, one move", Throughput::Elements(1));
    time(&mut group, path, &["true"], "");
    time(&mut group, path, &["tilt2048", "replay"], "4 0 0 0 0 0 0 0 0 0 0 0 0 0 0 2\n");
}

/// Repeats the games to about so many bytes. Returns the size, and what `replay` must print.
fn write(path: &Path, workload: &Workload, line_end: &str, bytes: usize) -> (Throughput, String) {
    let text = workload.text(Format::Script).replace('\n', line_end);
    let repeats = (bytes + text.len() / 2) / text.len();
    fs::write(path, text.repeat(repeats)).unwrap();
    // Writing back during a run would take a core.
    fs::File::open(path).unwrap().sync_all().unwrap();
    let results: String = workload.outcomes.iter().map(|outcome| format!("{}\n", outcome.board)).collect();
    (Throughput::BytesDecimal((repeats * text.len()) as u64), results.repeat(repeats))
}

/// Checks how the output starts, then times the command with its output thrown away.
fn time(group: &mut Group<'_>, path: &Path, words: &[&str], start: &str) {
    let mut command =
        Command::new(if words[0] == "tilt2048" { env!("CARGO_BIN_EXE_tilt2048") } else { words[0] });
    command.args(&words[1..]).arg(path);
    assert!(command.output().unwrap().stdout.trim_ascii_start().starts_with(start.as_bytes()), "{words:?}");
    command.stdout(Stdio::null()).stderr(Stdio::null());
    group.check(&words.join(" "), true, || command.status().unwrap().success());
}
