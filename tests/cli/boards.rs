//! Logs of boards.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::json;
use tilt2048_engine::{Format, Game, Input, Replayer, Rules};

use crate::{SAMPLE, formats::legal_game, game, logs::LOGS, run, snapshot};

const START: &str =
    "0,2,0,0,0,0,0,0,0,2,0,0,0,0,0,0\n0,4,0,0,0,0,0,0,0,0,0,0,0,0,0,2\n4,2,0,0,0,0,0,0,0,0,0,0,2,0,0,0\n";

fn parse(text: &str) -> Vec<Game> {
    let games = Replayer::new().rules(Rules::Strict).parse(Input::reader("", text.as_bytes())).unwrap();
    games.into_iter().map(Result::unwrap).collect()
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_game_survives_every_container(choices in prop::collection::vec(prop::collection::vec(0..4096_usize, 40..300), 1..5)) {
        let games: Vec<Game> = choices.iter().map(|choices| legal_game(4, 4, choices)).collect();
        let outcomes = |games: &[Game]| games.iter().map(|game| game.replay(Rules::Strict).unwrap()).collect::<Vec<_>>();
        for log in LOGS {
            let read = parse(&(log.write)(&games));
            prop_assert_eq!(outcomes(&read), outcomes(&games), "{}", log.name);
            prop_assert!(!log.name.ends_with("directions") || read == games, "{}", log.name);
        }
        prop_assert_eq!(parse(&games.iter().map(|game| game.to_text(Format::Boards).unwrap()).collect::<String>()), games);
    }
}

#[test]
fn other_cells_may_hold_anything() {
    let (games, rows) = ([game(1, 40)], (LOGS[1].write)(&[game(1, 40)]));
    let with_note = |note: &str| {
        rows.lines()
            .map(|row| {
                let cells: Vec<&str> = row.split(',').collect();
                format!("#N/A;{};{note};{}\n", cells[1..18].join(";"), cells[18..34].join(";"))
            })
            .collect::<String>()
    };
    for note in ["so, on", "\"a;b\"", "\"say \"\"a;\n\"\"\"", "5\" disk"] {
        assert_eq!(parse(&with_note(note)), games, "{note}");
    }
}

#[test]
fn long_logs_read_alike_on_any_number_of_threads() {
    let games: Vec<Game> = (0..12).map(|seed| game(seed, 900)).collect();
    let expected = run(
        "replay --json",
        games.iter().map(|game| game.to_text(Format::Script).unwrap()).collect::<String>(),
    );
    for log in LOGS {
        assert_eq!(
            run("replay --json --format boards --threads 3", (log.write)(&games)),
            expected,
            "{}",
            log.name
        );
    }
}

#[test]
fn each_way_that_one_board_may_fail_to_follow_another() {
    let endings = [
        "1024,0,0,4,0,0,0,0,4,0,0,0,2,2,0,0\n",
        "4,2,2,2,0,0,0,0,0,0,0,0,2,0,0,0\n",
        "4,2,4,0,0,0,0,0,0,0,0,0,2,0,0,0\n4,2,4,0,0,0,0,0,0,0,0,0,2,0,0,2\n",
        "4,2,3,0,0,0,0,0,0,0,0,0,2,0,0,0\n",
        "4,2,0,0,0,0,0,0\n",
    ];
    let text: String = endings.iter().map(|ending| format!("{START}{ending}")).collect();
    snapshot("boards_errors", &["replay --format boards", "replay --format boards --at 2"], text + START);
    snapshot("boards_mismatch", &["verify", "verify --json"], format!("{START}{}", endings[0]));
}

#[test]
fn a_game_may_end_on_a_slide_but_not_go_on_after_one() {
    let (steps, slid) =
        (format!("{START}0,2,4,2,0,0,0,0,0,0,0,0,0,0,0,2\n"), "2,4,2,0,0,0,0,0,0,0,0,0,2,0,0,0\n");
    let commands = [
        "verify",
        "replay --format boards --trace --json",
        "convert --format boards --to script",
        "convert --to boards",
    ];
    snapshot("boards_last_slide", &commands, format!("{steps}{slid}{slid}"));
    let record =
        &run("verify --json", format!("{steps}{slid}0,2,4,2,0,0,0,0,0,0,0,0,2,0,0,2\n")).records()[0];
    assert_eq!((&record["error"]["kind"], &record["error"]["move"]), (&json!("mismatch"), &json!(4)));
}

#[test]
fn a_direction_past_the_head_that_contradicts_the_boards_is_a_mismatch() {
    let text = (LOGS[2].write)(&[game(1, 900)]);
    let (front, last) = text.trim_end().rsplit_once('\n').unwrap();
    let action = serde_json::from_str::<serde_json::Value>(last).unwrap()["did"].as_u64().unwrap();
    let wrong = last.replace(&format!("\"did\":{action}"), &format!("\"did\":{}", action ^ 1));
    let error = &run("verify --json", format!("{front}\n{wrong}\n")).records()[0]["error"];
    assert_eq!(
        [&error["kind"], &error["move"], &error["line"]],
        [&json!("mismatch"), &json!(900), &json!(901)]
    );
}

#[test]
fn bare_rows_stay_a_script_where_scripts_are_lenient() {
    snapshot(
        "boards_bare_rows",
        &["replay", "replay --format boards", "verify", "verify --format script"],
        START,
    );
}

#[test]
fn what_is_written_reads_back_whatever_its_games_start_on() {
    let scripts = format!("{0}\n{0}\n{0}\nd 5 2\n2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0\na 16 2\n", &SAMPLE[..34]);
    snapshot("convert_boards", &["convert --to boards"], &scripts);
    assert_eq!(run("convert --to script", run("convert --to boards", &scripts).out).out, scripts);
    let timed = "a@1|0111#L[4](7)|a@2\n";
    assert!(run("convert --to boards", timed).out.contains(",left,4,7\n"));
    assert_eq!(run("replay --json", run("convert --to boards", timed).out), run("replay --json", timed));
}

#[test]
fn a_dash_is_no_direction_and_no_move_zero() {
    let script = game(1, 2000).to_text(Format::Script).unwrap();
    let (sheet, expected) = (run("convert --to boards", &script).out, run("verify", &script));
    assert_eq!(run("verify", sheet.replacen('\n', &format!("\n{}\n", ["-"; 21].join(",")), 1)), expected);

    let numbered = ["up", "right", "down", "left"]
        .iter()
        .zip(0..)
        .fold(sheet, |sheet, (word, number)| sheet.replace(word, &number.to_string()));
    let rows = numbered.lines().enumerate().skip(1).map(|(index, row)| {
        let mut cells: Vec<&str> = row.split(',').skip(2).take(17).collect();
        cells[16] = if index > 1950 { "-" } else { cells[16] };
        cells.join(",") + "\n"
    });
    assert_eq!(run("verify", rows.collect::<String>()), expected);
}

#[test]
fn a_damaged_json_line_costs_only_its_game() {
    let games = [game(1, 30), game(2, 30), game(3, 30)];
    let text = (LOGS[2].write)(&games);
    let line = text.lines().nth(40).unwrap();
    for length in 1..line.len() {
        let damaged = text.replacen(line, &line[..length], 1);
        let read = Replayer::new().parse(Input::reader("", damaged.as_bytes())).unwrap();
        assert!(
            matches!(&read[..], [Ok(a), Err(_), Ok(c)] if [a, c] == [&games[0], &games[2]]),
            "{}",
            &line[..length]
        );
    }
}

#[test]
fn the_limits_are_refused_with_one_error() {
    let (rows, lines) = ((LOGS[1].write)(&[game(1, 900)]), (LOGS[9].write)(&[game(1, 40)]));
    for (text, words) in [
        ("{\"a\":".repeat(200), "nested more than 128 deep"),
        (format!("{rows}\"{}", "7\n".repeat(3 << 20)), "more than 4 MiB"),
        (
            format!("{lines}{{\"actions\":[{}", "\"up\",".repeat(300_000)),
            "more than 262144 boards or directions",
        ),
    ] {
        let run = run("verify", text);
        assert!(run.status == 1 && run.err.lines().count() == 1 && run.err.contains(words), "{}", run.err);
    }
}

#[test]
fn a_table_or_json_with_no_game_gets_one_error() {
    let row = |first: usize| {
        (first..first + 20).map(|number| (number * 7 % 11).to_string()).collect::<Vec<_>>().join(",")
    };
    let table: String = (0..99).map(|first| row(first) + "\n").collect();
    let valid_tiles = "2,4,8,16,2,4,8,16,2,4,8,16,2,4,8,16,7\n".repeat(50);
    for text in [table.replace('\n', "]}\n{\"x\":["), table, valid_tiles] {
        let run = run("verify", text);
        assert!(
            run.status == 1 && run.err.lines().count() == 1 && run.err.contains("no boards that follow"),
            "{}",
            run.err
        );
    }
}
