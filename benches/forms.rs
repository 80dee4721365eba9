//! Every command that reads games, in every form of output, on games of three lengths. The yardstick is `wc -l` on all
//! that the command reads and writes.

use std::{
    cell::LazyCell,
    fs::{self, File},
    process::Command,
};

use criterion::Criterion;
use rayon::prelude::*;
use tilt2048_engine::{Format, Generator};

use crate::{
    process::{FILE_BYTES, backends, checked, compare, program, settle},
    shapes::fair_game,
};

const RECORDS: &[&str] = &["", " --json", " --csv"];
const BOARDS: &[&str] = &["", " --json", " --csv", " --grid"];

/// `analyse`, `solve` and `view` are left out, since their time goes to searching and not to reading.
const COMMANDS: &[(&str, &[&str])] = &[
    ("replay", BOARDS),
    ("replay --trace", BOARDS),
    ("verify", RECORDS),
    ("stats", RECORDS),
    ("audit", RECORDS),
    ("inspect", &["", " --json"]),
    ("convert", &[" --to script", " --to verse", " --to boards"]),
];

/// The script of the game with this number. No game is repeated, since `audit` would report it.
type Script = fn(u64) -> String;

const GAMES: [(&str, Script); 3] = [
    ("long games", |number| Generator::new(2048).game(number).to_text(Format::Script).unwrap()),
    ("short games", |number| fair_game(number, 150)),
    ("four-step games", |number| fair_game(number, 4)),
];

/// The sample is about so long.
const SAMPLE_BYTES: usize = if cfg!(debug_assertions) { 2000 } else { 1_000_000 };

pub(crate) fn run(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let [sample, input, output] = ["sample", "input", "output"].map(|name| folder.path().join(name));
    let commands =
        COMMANDS.iter().flat_map(|(name, forms)| forms.iter().map(move |form| format!("{name}{form}")));
    for (games, script) in GAMES {
        let scripts: LazyCell<Vec<String>, _> = LazyCell::new(|| {
            let mean_bytes = (0..8).map(|number| script(number).len()).sum::<usize>() / 8;
            (0..=(FILE_BYTES.max(SAMPLE_BYTES) / mean_bytes) as u64).into_par_iter().map(script).collect()
        });
        let first = |bytes: usize| {
            let mut sum = 0;
            scripts
                .iter()
                .map(String::as_str)
                .take_while(|game| (sum < bytes, sum += game.len()).0)
                .collect::<String>()
        };
        for (command, backend) in
            commands.clone().flat_map(|one| backends().map(move |backend| (one.clone(), backend)))
        {
            compare(criterion, "forms", &format!("{games}: {command}, {backend}"), || {
                fs::write(&sample, first(SAMPLE_BYTES)).unwrap();
                let written = checked(&command, backend, &sample).stdout.len();
                // The input is as long as makes the same number of bytes with its output, whatever the command.
                fs::write(&input, first(FILE_BYTES * SAMPLE_BYTES / (SAMPLE_BYTES + written) + 1)).unwrap();
                let ran = program(&command, backend, &input)
                    .stdout(File::create(&output).unwrap())
                    .output()
                    .unwrap();
                settle();
                let mut count_lines = Command::new("wc");
                count_lines.arg("-l").args([&input, &output]);
                (program(&command, backend, &input), ran.status.code(), count_lines)
            });
        }
    }
}
