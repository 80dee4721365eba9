//! A field of a log means the same in every record, and a refusal names its true cause.

use serde_json::json;
use tilt2048_engine::{Board, Game, Grid, Rules};

use crate::{game, run};

fn assert_reads(text: &str, games: &[Game]) {
    let found: Vec<_> =
        run("verify --json", text).records().iter().map(|one| json!([one["moves"], one["board"]])).collect();
    let end = |game: &Game| {
        game.replay(Rules::Strict).map(|end| json!([end.moves, end.board.values().collect::<Vec<_>>()]))
    };
    assert_eq!(found, games.iter().map(|game| end(game).unwrap()).collect::<Vec<_>>(), "{text}");
}

fn cause(text: impl AsRef<[u8]>) -> String {
    run("verify --json", text).records()[0]["error"]["message"].as_str().unwrap().into()
}

fn lines(game: &Game, write: impl Fn(usize, Vec<String>) -> String) -> String {
    let tiles = |board: Grid| board.values().map(|tile| tile.to_string()).collect();
    game.positions().map(tiles).enumerate().map(|(index, tiles)| write(index, tiles) + "\n").collect()
}

#[test]
fn each_header_gives_the_order_of_the_rows_under_it() {
    let games = [game(1, 40), game(2, 40), game(3, 40)];
    let names: Vec<String> = (1..=16).map(|cell| format!("c{cell}")).collect();
    let reversed = |cells: &[String]| cells.iter().rev().cloned().collect::<Vec<_>>().join(",");
    let text = format!("{},n\n", reversed(&names))
        + &lines(&games[0], |index, tiles| format!("{},{index}", reversed(&tiles)))
        + &format!("{},n\n", names.join(","))
        + &lines(&games[1], |index, tiles| format!("{},{index}", tiles.join(",")))
        + &format!("n,{}\n", names.join(","))
        + &lines(&games[2], |index, tiles| format!("{index},{}", tiles.join(",")));
    assert_reads(&text, &games);
}

#[test]
fn doubled_separators_make_no_cells() {
    for (moves, [left, between]) in [(8, ["| ", " || "]), (40, ["|", "||"]), (40, ["", "\t\t"])] {
        let games = [game(1, moves)];
        let grid = |_, tiles: Vec<String>| {
            tiles.chunks(4).map(|row| format!("{left}{}\n", row.join(between))).collect()
        };
        assert_reads(&lines(&games[0], grid), &games);
    }
}

#[test]
fn a_new_key_on_every_record_is_read() {
    let games = [game(1, 900), game(2, 900)];
    let key = |index: usize| -> String {
        (0..4).map(|place| char::from(b'g' + (index >> (4 * place) & 15) as u8)).collect()
    };
    let each = |(game, first): (&Game, usize)| {
        lines(game, |index, tiles| format!("{{\"{}\": [{}]}}", key(first + index), tiles.join(", ")))
    };
    assert_reads(&games.iter().zip([0, 1000]).map(each).collect::<String>(), &games);
}

#[test]
fn small_logs_in_odd_forms_are_read() {
    let games = [game(1, 5)];
    assert_reads(&lines(&games[0], |index, tiles| format!("t={index} ok#{}", tiles.join(" "))), &games);
    assert_reads(&(lines(&games[0], |_, tiles| tiles.join(" ")) + "game 1; stage: 4; tiles: 0;"), &games);
    let boards: Vec<Vec<u64>> = games[0].positions().map(|board| board.values().collect()).collect();
    assert_reads(&json!({"final_board": boards[5], "history": boards}).to_string(), &games);
}

#[test]
fn a_log_of_slides_and_spawns_may_begin_with_a_slide_but_not_be_newest_first() {
    let whole = game(1, 40);
    let bits = |board: Grid| Board::try_from(board).unwrap().bits();
    let steps = whole.positions().zip(whole.steps()).zip(whole.positions().skip(1));
    let rows: Vec<String> = steps
        .map(|((board, step), next)| {
            format!("{} {}\n", bits(board.slides()[step.direction as usize].0), bits(next))
        })
        .collect();
    assert_reads(
        &rows.concat(),
        &[Game::new(whole.positions().nth(1).unwrap(), whole.steps().skip(1)).unwrap()],
    );
    assert!(cause(rows.into_iter().rev().collect::<String>()).contains("newest first"));
}

#[test]
fn a_refusal_shows_no_board_that_the_reader_made_up() {
    let scores: String = (0..140).map(|turn| format!("{turn},{}\n", turn / 3 * 4)).collect();
    assert!(cause(format!("move,points\n{scores}")).starts_with("found no board"));
    let skipping = game(1, 90)
        .positions()
        .enumerate()
        .filter(|(index, _)| index % 5 < 3 || index % 2 == 0)
        .collect::<Vec<_>>();
    let text: String = skipping.iter().map(|(index, board)| format!("{index} {board}\n")).collect();
    assert!(!cause(text).contains("shuffled"));
    assert!(cause(b"RPL1D\0\x03\x11\x82").contains("an RPL1 replay"));
}

#[test]
fn prose_under_a_table_is_no_row_and_a_count_is_no_board() {
    let games = [game(1, 30)];
    let score = games[0].replay(Rules::Strict).unwrap().score;
    let hex = || {
        games[0]
            .positions()
            .map(|board| format!("{:#018x}", Board::try_from(board).unwrap().bits()))
            .enumerate()
    };
    for separator in [",", "\t", " "] {
        let table: String =
            hex().map(|(step, board)| format!("1 {board} {step}\n").replace(' ', separator)).collect();
        for footer in
            [format!("Game 1 finished after 30 moves, score {score}"), format!("Over! Final score: {score}")]
        {
            let text = format!("{table}{footer}\n");
            assert_reads(&text, &games);
            assert_eq!(run("verify", &text).err, "", "{text}");
        }
    }
    let records =
        hex().map(|(step, board)| format!("{}\n", json!({"game_id": 1, "move": step, "state": board})));
    assert_reads(&(records.collect::<String>() + &json!({"score": score}).to_string()), &games);
}

#[test]
fn records_of_64_bit_boards_keep_their_order_and_their_scores() {
    let games = [game(1, 30)];
    let hex: Vec<String> = games[0]
        .positions()
        .map(|board| format!("{:#018x}", Board::try_from(board).unwrap().bits()))
        .collect();
    let record = |(step, board)| json!({"a": 1, "b": step, "board": board, "c": (step > 0).then_some("x")});
    assert_reads(
        &json!({"steps": hex.iter().enumerate().map(record).collect::<Vec<_>>()}).to_string(),
        &games,
    );
    let doubted = run("verify", json!({"boards": hex, "score": vec![9999; 31]}).to_string());
    assert!(doubted.err.contains("`score` is not the score"), "{}", doubted.err);
}

#[test]
fn a_line_that_is_longer_or_shorter_than_its_header_hides_no_direction() {
    let script = crate::game(3, 40).to_text(tilt2048_engine::Format::Script).unwrap();
    let own = crate::run("convert --to boards", script).out;
    // Without its last row, the log ends on a slide.
    let own = &own[..own.trim_end().rfind('\n').unwrap() + 1];
    let padded = own.replace('\n', ",\n");
    assert_eq!(crate::run("verify", &padded), crate::run("verify", own));
    assert_eq!(crate::run("verify", padded.replace("left", "right")).status, 1);
    let trimmed = own
        .lines()
        .map(|line| line.split_once("left").map_or(line.into(), |(start, _)| format!("{start}right")));
    assert_eq!(crate::run("verify", Vec::from_iter(trimmed).join("\n")).status, 1);
}
