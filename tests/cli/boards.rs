//! Logs of boards.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::json;
use tilt2048_engine::{Direction, Format, Game, Grid, Input, Replayer, Rules};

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
    let games = [game(1, 40)];
    let rows = (LOGS[1].write)(&[game(1, 40)]);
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
    let steps = format!("{START}0,2,4,2,0,0,0,0,0,0,0,0,0,0,0,2\n");
    let slid = "2,4,2,0,0,0,0,0,0,0,0,0,2,0,0,0\n";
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
fn bare_rows_that_follow_are_a_log_under_every_command() {
    snapshot(
        "boards_bare_rows",
        &["replay", "replay --format script", "verify", "verify --format script"],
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
    let sheet = run("convert --to boards", &script).out;
    let expected = run("verify", &script);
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
    let rows = (LOGS[1].write)(&[game(1, 900)]);
    let column = format!(
        "[{}]",
        [START.lines().next().unwrap(); 1].map(|row| format!("[{row}],")).concat().repeat(200_000)
    );
    for (text, words) in [
        ("{\"a\":".repeat(200), "nested more than 128 deep"),
        (format!("{rows}{}", "7,".repeat(3 << 20)), "more than 1048576 numbers"),
        (format!("{{\"state\":{column},\"next\":{column}}}"), "more than 32 MiB"),
    ] {
        let run = run("verify", text);
        assert!(
            run.status == 1 && run.err.matches("error").count() == 1 && run.err.contains(words),
            "{}",
            run.err
        );
    }
}

fn rows(boards: impl IntoIterator<Item = Grid>) -> String {
    boards.into_iter().map(|board| format!("{board}\n")).collect()
}

#[test]
fn boards_that_are_no_game_get_one_error_with_the_cause() {
    let game = game(1, 40);
    let boards: Vec<Grid> = game.positions().collect();
    let slid = game.steps().zip(game.positions()).map(|(step, mut board)| {
        board.slide(step.direction);
        board
    });
    let shuffled = (0..40)
        .scan(1, |power, _| Some(std::mem::replace(power, *power * 6 % 41) - 1))
        .map(|index| format!("{} up {}\n", boards[index], boards[index + 1]));
    let texts = [
        ("order", shuffled.collect()),
        ("spawn", rows(slid)),
        ("follow", rows(boards.iter().copied().skip(10).step_by(2))),
        ("newest", rows(boards.iter().rev().copied())),
        (
            "slides",
            game.steps()
                .zip(game.positions())
                .step_by(5)
                .map(|(step, board)| format!("{board} x {}\n", board.slides()[step.direction as usize].0))
                .collect(),
        ),
        ("lone", json!({"final": boards[40].exponents()}).to_string()),
        (
            "large",
            (1..9)
                .map(|tiles| {
                    format!("{:?}\n", (0..81).map(|cell| 2 * u8::from(cell < tiles)).collect::<Vec<_>>())
                })
                .collect(),
        ),
        ("no_board", "{\"seed\": 7, \"actions\": [\"up\", \"left\"]}".into()),
    ];
    for (cause, text) in texts {
        snapshot(&format!("boards_cause_{cause}"), &["verify"], text);
    }
}

#[test]
fn idle_moves_are_counted_but_not_a_state_that_repeats_the_next() {
    let boards: Vec<Grid> = game(1, 40).positions().collect();
    let stuttering = || {
        boards.iter().enumerate().flat_map(|(index, &board)| vec![board; 1 + usize::from(index % 10 == 5)])
    };
    let pairs: String =
        stuttering().zip(stuttering().skip(1)).map(|(state, next)| format!("{state} x {next}\n")).collect();
    for (text, moves, idle) in
        [(rows(stuttering()), 40, 4), (pairs, 40, 4), (format!("1 {}\n", boards[9]).repeat(10), 0, 9)]
    {
        for command in ["verify --json", "stats --json"] {
            let record = &run(command, &text).records()[0];
            assert_eq!([&record["moves"], &record["idle_moves"]], [moves, idle], "{command}");
        }
    }
}

#[test]
fn inspect_says_how_a_log_is_read_and_what_is_left_out() {
    let game = game(1, 40);
    let hint: Vec<u64> = (1..=16).map(|exponent| 1 << exponent).collect();
    let lines = game.steps().zip(game.positions()).map(|(step, board)| {
        let way = if matches!(step.direction, Direction::Up | Direction::Down) {
            step.direction.opposite()
        } else {
            step.direction
        };
        format!(
            "{}\n",
            json!({"did": way.to_string(), "obs": board.exponents(), "hint": hint, "x\u{1b}[2J": 0})
        )
    });
    snapshot("boards_inspect", &["inspect", "inspect --json", "verify"], lines.collect::<String>());
    snapshot("inspect_script", &["inspect"], SAMPLE);
}

#[test]
fn the_log_may_say_where_a_game_starts_but_an_undo_is_no_start() {
    let boards: Vec<Grid> = game(1, 90).positions().collect();
    let table = |header: &str, label: fn(usize, usize) -> String| {
        let row = |(game, first)| (0..20).map(move |turn| (label(game, turn), first + turn));
        let rows = [0, 50, 25].into_iter().enumerate().flat_map(row);
        let text: String =
            rows.map(|(label, index)| format!("{label} {}\n", boards[index]).replace(' ', ",")).collect();
        run("verify", format!("{header},tiles\n{text}")).out.matches("legal, 19 moves").count()
    };
    assert_eq!(table("Step", |_, turn| turn.to_string()), 3);
    assert_eq!(table("x", |_, turn| turn.to_string()), 0);
    assert_eq!(table("game", |game, turn| (100 * game + turn).to_string()), 0);
    assert_eq!(table("Episode ID", |game, _| (game + 70).to_string()), 3);
    assert_eq!(table("max_tile", |game, _| (game + 70).to_string()), 0);
    assert_eq!(table("t", |game, turn| (turn + [0, 50, 25][game]).to_string()), 0);
}

#[test]
fn a_board_one_step_from_an_opening_starts_a_game_only_after_eight_steps() {
    let second =
        (2..).map(|seed| game(seed, 20)).find(|game| !game.positions().nth(1).unwrap().is_opening()).unwrap();
    for (steps, status) in [(7, 1), (8, 0)] {
        let text = rows(game(1, steps).positions().chain(second.positions().skip(1)));
        assert_eq!(run("verify", text).status, status, "{steps}");
    }
}

#[test]
fn a_direction_on_the_last_board_is_the_last_move() {
    let whole = tilt2048_engine::Generator::new(3).game(0);
    let end = whole.replay(Rules::Strict).unwrap();
    let turns = || whole.positions().zip(whole.steps().map(|step| step.direction));
    let table: String = turns().map(|(board, way)| format!("{board} {way}\n")).collect();
    let printed: String = turns().map(|(board, way)| format!("{board:#}\nMove: {way}\n")).collect();
    for text in [table, printed] {
        let record = &run("verify --json", &text).records()[0];
        assert_eq!(
            [&record["moves"], &record["score"], &record["over"]],
            [&json!(end.moves), &json!(end.score), &json!(true)]
        );
        let written = run("convert --to script", &text);
        assert_eq!(written.out, game(3, end.moves as usize - 1).to_text(Format::Script).unwrap());
        assert_eq!((written.status, written.err.matches("warning: left out the last move").count()), (0, 1));
    }
}

#[test]
fn a_score_or_a_reward_that_cannot_fail_a_game_gets_a_warning() {
    let game = game(1, 40);
    let with_tile: String = game
        .positions()
        .map(|board| format!("{}\n", json!({"board": board.exponents(), "score": board.max_tile()})))
        .collect();
    let per_game = |score| {
        format!(
            "{}\n",
            json!({"boards": game.positions().map(|board| board.exponents().to_vec()).collect::<Vec<_>>(), "score": score})
        )
    };
    let score = game.replay(Rules::Strict).unwrap().score;
    assert_eq!(run("verify", per_game(score)).err, "");
    let sheet = game.to_text(Format::Boards).unwrap().replacen(",4,\n", ",400,\n", 1);
    snapshot("boards_other_score", &["verify"], with_tile);
    snapshot("boards_final_score", &["verify"], per_game(score) + &per_game(10 * score));
    snapshot("boards_high_reward", &["verify"], sheet);
}

#[test]
fn a_named_field_is_the_only_one_read() {
    let record =
        |(a, b): (Grid, Grid)| format!("{}\n", json!({"mine": a.exponents(), "yours": b.exponents()}));
    let text: String = game(1, 40).positions().zip(game(2, 40).positions()).map(record).collect();
    snapshot(
        "boards_named_field",
        &["replay", "replay --boards mine", "replay --boards Yours", "replay --boards theirs"],
        text,
    );
    let sheet = game(1, 40).to_text(Format::Boards).unwrap();
    assert_eq!(run("verify --boards c1", &sheet), run("verify", &sheet));
}

#[test]
fn tiles_that_no_layout_reads_get_a_warning_and_our_own_grids_none() {
    let log: String =
        game(1, 40).positions().map(|board| format!("{}\n", json!({"b": board.exponents()}))).collect();
    let odd = run("verify", format!("{log}Then:\n2 4 8 0 0\n0 2 0 0 0\n"));
    assert!(odd.err.starts_with("-:44:1: warning: skipped numbers that look like tiles"), "{}", odd.err);
    let scripts = [1, 2].map(|seed| game(seed, 40).to_text(Format::Script).unwrap()).concat();
    let read = run("verify", run("replay --trace --grid", scripts).out);
    assert_eq!(read.err, "2 games: 2 legal, 0 illegal, 0 malformed\n");
}

#[test]
fn any_size_is_written_with_a_header_where_the_size_changes() {
    let games = [(2, 3), (2, 3), (3, 2), (4, 4), (1, 4), (8, 8)]
        .map(|(rows, cols)| legal_game(rows, cols, &[5, 1234, 77, 901]));
    let verse: String = games.iter().map(|game| game.to_text(Format::Verse).unwrap()).collect();
    let sheet = run("convert --to boards", &verse).out;
    assert!(sheet.starts_with("game,move,r1c1,r1c2,r1c3,r2c1,r2c2,r2c3,direction,reward,ms\n1,0,"));
    assert_eq!(sheet.matches("game,move").count(), 5);
    let blanked = sheet.replace(",0,", ",,").replace(",0,", ",,").replace(',', ";");
    for text in [&sheet, &blanked] {
        assert_eq!(parse(text), games);
    }
    assert!(run("verify", &sheet).out.starts_with("- game 1: legal on 2x3, "));
    assert!(run("stats", &sheet).err.contains("pool boards of different sizes: 1x4, 2x3, 3x2, 4x4, 8x8"));
}

#[test]
fn bad_scripts_cost_no_other_game() {
    let good = run("convert --to script", SAMPLE);
    let after_many = run("convert --to script", "2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 x\n".repeat(2500) + SAMPLE);
    assert_eq!((after_many.out, after_many.err.lines().count()), (good.out.clone(), 2500));
    assert_eq!(run("convert --to script --game 2", format!("3{}{SAMPLE}", &SAMPLE[1..])), good);
}

#[test]
fn odd_text_in_a_spreadsheet_costs_no_move() {
    let games = [game(1, 40)];
    let rows = (LOGS[1].write)(&[game(1, 40)]);
    let numbered =
        (0..16).map(|cell| format!("{} {}", cell / 4 + 1, cell % 4 + 1)).collect::<Vec<_>>().join(",");
    let body = rows.split_once('\n').unwrap().1;
    assert_eq!(parse(&format!("{numbered},way\n{body}")), games);
    let outcome = |text: &str| parse(text)[0].replay(Rules::Strict);
    assert_eq!(outcome(&body.replacen("0,", "#DIV/0!,", 1)), outcome(&rows));
}

#[test]
fn lists_that_an_open_quote_has_rearranged_are_no_grid() {
    assert_eq!(run("verify --format boards", "[{\"stat[0, 0, 0, 2], [0, 4,0x\", \"next").status, 1);
}
