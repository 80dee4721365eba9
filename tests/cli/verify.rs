use std::fs;

use serde_json::json;
use tilt2048_engine::{Backend, Format};

use crate::{SAMPLE, finish, game, program, recordings, run, snapshot};

/// Each step takes 100 ms, but every hundredth is unknown.
pub(crate) fn timed_verse(moves: usize) -> String {
    game(1, moves)
        .to_timed_text(Format::Verse, (1..).map(|number| (number % 100 != 0).then_some(100)))
        .unwrap()
}

pub(crate) fn scripts() -> String {
    let legal: String = [(1, 30), (2, 300), (3, 5000)]
        .map(|(seed, moves)| game(seed, moves).to_text(Format::Script).unwrap())
        .concat();
    format!("{legal}8 4 4 2 0 2 2 0 0 0 0 0 0 0 0 0\nw 16 2\n{SAMPLE}{}", &SAMPLE[..46])
}

#[test]
fn verdicts() {
    snapshot("verify", &["verify", "verify --json"], scripts());
}

#[test]
fn times() {
    snapshot("verify_times", &["verify", "verify --json"], timed_verse(700));
    let time = &run("verify --json", timed_verse(700)).records()[0]["time"];
    assert_eq!((&time["total_ms"], &time["unknown_intervals"]), (&json!(69_300), &json!(7)));
    for tile in time["tiles"].as_array().unwrap() {
        let moves = tile["move"].as_u64().unwrap();
        let largest =
            |at| run(&format!("replay --json --at {at}"), timed_verse(700)).records()[0]["max_tile"].as_u64();
        assert_eq!(
            (largest(moves), largest(moves - 1).map(|half| 2 * half)),
            (tile["tile"].as_u64(), tile["tile"].as_u64())
        );
        assert_eq!(tile["ms"], 100 * (moves - moves / 100));
    }
    assert_eq!(run("verify --json", recordings::tcg(&game(1, 55))).records()[0]["time"]["total_ms"], 35);
}

#[test]
fn the_first_move_needs_no_time() {
    for (untimed, is_complete) in [(&[1][..], true), (&[], true), (&[2], false), (&[1, 300], false)] {
        let times = (1..).map(|number| (!untimed.contains(&number)).then_some(100));
        let text = game(1, 300).to_timed_text(Format::Verse, times).unwrap();
        for backend in Backend::available() {
            let time = &run(&format!("verify --json --backend {backend}"), &text).records()[0]["time"];
            assert_eq!(
                (&time["complete"], &time["unknown_intervals"]),
                (&json!(is_complete), &json!(u8::from(!is_complete)))
            );
        }
        assert_eq!(run("verify", &text).out.contains("unknown"), !is_complete, "{untimed:?}");
    }
}

#[test]
fn claims() {
    let commands = ["verify --score 4", "verify --score 8", "verify --score 8 --json"];
    snapshot("verify_claims", &commands, "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2");
    let commands = [
        "verify --score 131072",
        "verify --from-opening",
        "verify --tile 131072 --finished --json",
        "verify --finished",
        "verify --score 131072 --tile 131072 --any-start",
        "verify --score 8 --any-start",
    ];
    snapshot("verify_invented_start", &commands, "65536 65536 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2");
    snapshot("verify_all_claims", &["verify --tile 4096 --finished --from-opening"], scripts());
}

#[test]
fn a_claim_of_size() {
    let games = "4x4-1_00000g001\n5x5-1_00000g001\n3x4-1_00000g001\n4x3-1_00000g001\n";
    snapshot("verify_size", &["verify --size 4x4", "verify --size 3X4 --json"], games);
    assert_eq!(["4", "0x4", "4x9"].map(|size| run(&format!("verify --size {size}"), games).status), [2; 3]);
}

#[test]
fn a_rigged_game_is_legal_with_a_warning() {
    let only_fours = format!("4 4 0 0 0 0 0 0 0 0 0 0 0 0 0 0 {}", "a 16 4 w 16 4 ".repeat(6));
    snapshot("verify_rigged", &["verify", "verify --json", "audit"], only_fours);
}

#[test]
fn formats_mix_in_one_folder() {
    let folder = tempfile::tempdir().unwrap();
    let game = game(4, 200);
    let [script, verse] = [Format::Script, Format::Verse].map(|format| game.to_text(format).unwrap());
    for (text, name) in
        [script, verse, recordings::verse_old(&game), recordings::tcg(&game)].iter().zip(["a", "b", "c", "d"])
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let records = finish(program("verify --json").arg(folder.path())).records();
    let formats: Vec<_> = records.iter().map(|record| record["format"].as_str().unwrap()).collect();
    assert_eq!(formats, ["script", "verse", "verse-old", "tcg"]);
    assert!(records.iter().all(|record| record["board"] == records[0]["board"] && record["moves"] == 200));
    assert_eq!(finish(program("stats --json").arg(folder.path())).records()[0]["moves"], 800);
}

#[cfg(unix)]
#[test]
fn where_results_and_messages_meet_a_fault_is_told_once() {
    for (words, fault) in [("", "is taken"), ("--json", "is taken"), ("--game 2 --score 5", " 5 ")] {
        let command =
            format!("{} verify engine/examples/games.txt {words} 2>&1", env!("CARGO_BIN_EXE_tilt2048"));
        let both = crate::finish(assert_cmd::Command::new("sh").args(["-c", &command]));
        assert_eq!((both.status, both.out.matches(fault).count()), (1, 1), "{}", both.out);
    }
}

#[test]
fn a_game_with_no_known_time_takes_one_line() {
    assert_eq!(crate::run("verify engine/examples/logs/bob.vrs --game 2", "").out.lines().count(), 1);
}
