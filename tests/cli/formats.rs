//! Recordings: by hand, in round trips, in each encoding, and damaged.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use tilt2048_engine::{Cell, Direction, Format, Game, Grid, Input, Replayer, Spawn, Step};

use crate::{game, recordings, run, snapshot};

fn parse(bytes: &[u8]) -> Vec<Game> {
    Replayer::new().parse(Input::reader("", bytes)).unwrap().into_iter().map(Result::unwrap).collect()
}

#[test]
fn one_game_written_by_hand_in_each_format() {
    let expected: Game = "2 0 0 0 0 0 0 0 0 0 0 0 0 2 0 0 s 4 4 a 7 2".parse().unwrap();
    for text in
        ["4x4-1_00003g00R01y", "replay_ '|è", "replay:4x4 '|è", "me@x.org@1|01D1(2)#D32#L[4](1)61|x@9"]
    {
        assert_eq!(parse(text.as_bytes()), std::slice::from_ref(&expected), "{text}");
    }
}

/// A legal game on any board, steered by `choices`.
pub(crate) fn legal_game(rows: usize, cols: usize, choices: &[usize]) -> Game {
    let place = |board: &mut Grid, choice: usize| {
        let free: Vec<usize> =
            (1..).zip(board.values()).filter(|&(_, tile)| tile == 0).map(|(cell, _)| cell).collect();
        let cell = Cell::from_number(free[choice / 8 % free.len()]).unwrap();
        let spawn = Spawn::ALL[choice / 4 % 2];
        assert!(board.spawn(cell, spawn));
        (cell, spawn)
    };
    let mut board = Grid::from_values(rows, cols, &vec![0; rows * cols]).unwrap();
    place(&mut board, choices[0]);
    place(&mut board, choices[1]);
    let start = board;
    let steps = choices[2..].iter().filter_map(|&choice| {
        let before = board;
        let direction = Direction::ALL[choice % 4];
        board.slide(direction);
        (board != before).then(|| place(&mut board, choice)).map(|(cell, spawn)| Step {
            direction,
            cell,
            spawn,
        })
    });
    Game::new(start, steps).unwrap()
}

fn assert_reads_in_every_encoding(line: &str, game: &Game) {
    let text = format!("{0}\n# a note\n{0}", line.replace('\n', "\r\n")) + line.trim_end_matches('\n');
    let windows_1252 = text.chars().map(|c| if c == 'ƒ' { 0x83 } else { c as u8 }).collect();
    let with_bom = format!("\u{feff}{text}");
    let utf16 = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.replace("\r\n", "\r").into_bytes(), with_bom.into_bytes(), utf16, windows_1252] {
        assert_eq!(parse(&bytes), vec![game.clone(); 3], "{}", bytes.escape_ascii());
    }
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() })]

    #[test]
    fn verse_round_trips_on_any_board(rows in 1..=8_usize, cols in 2..=8_usize, choices in prop::collection::vec(0..4096_usize, 2..200)) {
        let game = legal_game(rows, cols, &choices);
        assert_reads_in_every_encoding(&game.to_text(Format::Verse).unwrap(), &game);
    }

    #[test]
    fn the_4x4_formats_round_trip(choices in prop::collection::vec(0..4096_usize, 2..200)) {
        let game = legal_game(4, 4, &choices);
        for text in [game.to_text(Format::Script).unwrap(), recordings::verse_old(&game), recordings::tcg(&game)] {
            assert_reads_in_every_encoding(&text, &game);
        }
    }
}

#[test]
fn verse_old_in_its_own_code_page() {
    assert_eq!(parse(b"replay_ '|\x8a"), parse("replay_ '|è".as_bytes()));
}

#[test]
fn a_game_cut_anywhere_is_an_error_or_a_start_of_itself() {
    let game = game(2, 30);
    for text in [game.to_text(Format::Verse).unwrap(), recordings::verse_old(&game), recordings::tcg(&game)] {
        for length in 1..text.len() {
            let bytes = [text.as_bytes(), &text.as_bytes()[..length], b"\n", text.as_bytes()].concat();
            let games = Replayer::new().parse(Input::reader("", &bytes[..])).unwrap();
            assert_eq!((games.len(), games[0].as_ref(), games[2].as_ref()), (3, Ok(&game), Ok(&game)));
            match &games[1] {
                Ok(short) => assert!(
                    short.start() == game.start() && short.steps().zip(game.steps()).all(|(a, b)| a == b)
                ),
                Err(error) => assert_eq!(error.place().unwrap().line, 2),
            }
        }
    }
}

#[test]
fn each_kind_of_damage_is_named_with_its_place() {
    let verse = [
        "00003g00R",
        "00003g00",
        "00003g0!R",
        "00003g008",
        "00003g04R",
        "000000",
        "000",
        "00003g00R 01y",
        "00003g000",
    ];
    let verse = verse.map(|records| format!("4x4-1_{records}\n")).concat() + "9x9-1_000\n4x4_000\n";
    snapshot("damaged_verse", &["replay"], verse);
    snapshot(
        "damaged_verse_old",
        &["replay"],
        "replay_ '|\nreplay_2x4 '|\nreplay_3x3 '|\nreplay_ '\t\nreplay_ \nreplay_ 'ñ\nreplay_ '|  \n",
    );
    let tcg = [
        "#D32|x@9",
        "#D32",
        "#D|x@9",
        "#X32|x@9",
        "#D33|x@9",
        "#D[4]32|x@9",
        "#D32#L61|x@9",
        "#D32[2]|x@9",
        "#D(32|x@9",
        "21#D32|x@9",
        "#D32|x",
        "#D32|x@9 y",
    ];
    snapshot("damaged_tcg", &["replay"], tcg.map(|rest| format!("x@1|01D1{rest}\n")).concat());
}

#[test]
fn a_file_in_no_known_format_gets_one_message() {
    let table = "name,score,moves\n".to_owned() + &"ann,1024,80,7,9\n".repeat(500);
    for words in ["replay", "replay --format verse", "replay --format tcg"] {
        let run = run(words, &table);
        assert_eq!((run.status, run.err.lines().count()), (1, 1), "{}", run.err);
    }
}
