//! `play --each`.
#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Run, bots::bot, finish, program, review::folder, snapshot_text};

/// Two bots that play alike, one that crashes in every game, and one that plays nine moves and never starts again.
fn entrants() -> TempDir {
    let first = bot("echo $way");
    let crashes = bot("[ $turn = 20 ] && exit 3; echo $way");
    let once = format!("[ -e played ] && exit; touch played; {}", bot("[ $turn = 9 ] && exit; echo $way"));
    let scripts = [("first", &first), ("twin", &first), ("crashes", &crashes), ("=once", &once)];
    let folder = folder(&[]);
    for (name, script) in scripts {
        let path = folder.path().join(name);
        fs::write(&path, format!("#!/bin/sh\n{script}")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    folder
}

fn run_in(folder: &TempDir, words: &str) -> Run {
    finish(program(words).current_dir(folder))
}

#[test]
fn each_record_has_the_figures_of_that_entrants_games() {
    let folder = entrants();
    let words =
        "play --json --games 6 --seed 1 --each missing crashes first =once twin --record all/{}.txt -- {}";
    let contest = run_in(&folder, words);
    assert!(contest.status == 2 && contest.err.contains("missing: error: cannot run it"), "{contest:?}");
    let records = contest.records();
    let column = |name: &str| Value::from_iter(records.iter().map(|record| record[name].clone()));
    assert_eq!(column("submission"), json!(["first", "twin", "crashes", "=once", "missing"]));
    assert_eq!(column("rank"), json!([1, 1, 3, 4, 5]));
    assert_eq!(column("failed"), json!([0, 0, 6, 6, 6]));
    assert_eq!(column("too_close_to_next"), json!([true, false, false, true, false]));
    assert!(records[0]["ms_a_move"].is_f64() && records[4]["ms_a_move"].is_null());
    for record in &records {
        let file = format!("all/{}.txt", record["submission"].as_str().unwrap());
        let stats = run_in(&folder, &format!("stats --json {file}")).records().remove(0);
        for (name, value) in stats.as_object().unwrap().iter().filter(|(name, _)| *name != "failed") {
            assert_eq!(&record[name], value, "{name} of {file}");
        }
        assert_eq!(run_in(&folder, &format!("verify --seed 1 {file}")).status, 0);
    }
}

#[test]
fn records_stay_in_their_folder() {
    let folder = entrants();
    let inner = folder.path().join("inner");
    fs::create_dir(&inner).unwrap();
    for (pattern, file) in [("all/{}.txt", "all/first.txt"), ("{}.txt", "../first.txt")] {
        finish(
            program(&format!("play --games 1 --each ../first --record {pattern} -- sh {{}}"))
                .current_dir(&inner),
        );
        assert!(inner.join(file).is_file(), "{pattern}");
    }
}

#[test]
fn the_table_and_the_sheet() {
    let words = "--games 6 --seed 1 --each crashes first =once twin -- sh {}";
    let [table, sheet] = ["", "--csv"].map(|form| run_in(&entrants(), &format!("play {form} {words}")));
    assert_eq!([table.status, sheet.status], [1, 1]);
    // The times differ from run to run.
    let time = table.out.find("ms a move").unwrap();
    let untimed = |line: &str| match line.split_at_checked(time + 9) {
        Some((start, rest)) if !line.contains("each") => format!("{}{rest}\n", &start[..time]),
        _ => format!("{line}\n"),
    };
    let untimed_row = |line: &str| {
        let mut cells: Vec<_> = line.split(',').collect();
        cells.remove(3);
        cells.join(",") + "\n"
    };
    let lines = table.out.lines().map(untimed).chain(sheet.out.lines().map(untimed_row));
    snapshot_text("play_contest", &String::from_iter(lines));
}

#[test]
fn a_contest_that_cannot_be_held_is_refused_before_any_game() {
    let folder = entrants();
    fs::write(folder.path().join("twin.txt"), "notes").unwrap();
    for (words, cause) in [
        ("--each =once", "<COMMAND>"),
        ("--each =once -- sh =once", "the command needs a {}"),
        ("--each =once twin --record all.txt -- sh {}", "--record needs a {}"),
        ("--each =once ./=once --record all/{} -- sh {}", "two entrants would share"),
        ("--each =once twin --record {}.txt -- sh {}", "twin.txt: error"),
    ] {
        let refused = run_in(&folder, &format!("play {words}"));
        assert!(refused.status == 2 && refused.out.is_empty() && refused.err.contains(cause), "{refused:?}");
    }
    assert!(!folder.path().join("played").exists());
}
