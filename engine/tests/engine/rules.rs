//! Known results, on every back end. Most are faults that other 2048 programs have shipped.

use tilt2048_engine::{
    Backend, Board, Cell, Direction, Error, ErrorKind, Game, Grid, Input, Outcome, Place, Replayer, Rules,
    Shape, Spawn, Step,
};

use crate::{BOARD, RESULT, STEPS};

/// The tiles given, and the other cells empty.
fn board(tiles: &str) -> Grid {
    format!("{tiles}{}", " 0".repeat(16 - tiles.split(' ').count())).parse().unwrap()
}

fn play(start: &str, steps: &str, rules: Rules) -> Result<Outcome, Error> {
    let game: Game = format!("{} {steps}", board(start)).parse().unwrap();
    let result = game.replay(rules);
    // Enough copies to take the lanes.
    let copies = vec![game; 70];
    for backend in Backend::available() {
        assert!(Game::replay_all(&copies, rules, backend).iter().all(|copy| *copy == result), "{backend}");
    }
    result
}

#[test]
fn known_games() {
    for (start, steps, end, score) in [
        ("0 0 0 0 0 0 4 4 4 4 8 16 4 8 16 16", "a 6 2", "0 0 0 0 8 2 0 0 8 8 16 0 4 8 32 0", 48),
        (BOARD, STEPS, RESULT, 84),
        ("8 8 16 0", "a 16 2", "16 16 0 0 0 0 0 0 0 0 0 0 0 0 0 2", 16),
        ("2 2 2 2", "d 16 2", "0 0 4 4 0 0 0 0 0 0 0 0 0 0 0 2", 8),
        ("2 2 4 4", "d 16 2", "0 0 4 8 0 0 0 0 0 0 0 0 0 0 0 2", 12),
        ("2 2 2 0", "d 16 2", "0 0 2 4 0 0 0 0 0 0 0 0 0 0 0 2", 4),
        ("32768 32768 0 0", "a 16 2", "65536 0 0 0 0 0 0 0 0 0 0 0 0 0 0 2", 65536),
        ("32768 32768 32768 32768", "a 16 2 a 16 4", "131072 0 0 0 0 0 0 0 0 0 0 0 2 0 0 4", 262_144),
        ("1073741824 1073741824", "a 2 4", "2147483648 4", 1 << 31),
    ] {
        let outcome = play(start, steps, Rules::Lenient).unwrap();
        assert_eq!((outcome.board, outcome.score), (board(end), score), "{start} {steps}");
    }
}

#[test]
fn a_full_board_is_over_only_if_nothing_merges() {
    assert!(!board("2 2 4 8 4 8 16 32 8 16 32 64 16 32 64 128").is_over());
    assert!(!board("2 4 8 16 4 8 16 32 8 16 32 128 16 32 64 128").is_over());
    assert!(board("2 4 8 16 16 8 4 2 2 4 8 16 16 8 4 2").is_over());
    assert!(!board("0").is_over());
}

#[test]
fn a_slide_that_changes_nothing() {
    let start = "8 4 4 2 0 2 2 0";
    assert_eq!(
        play(start, "w 16 2", Rules::Lenient).unwrap().board,
        board("8 4 4 2 0 2 2 0 0 0 0 0 0 0 0 2")
    );
    let error = play(start, "w 16 2", Rules::Strict).unwrap_err();
    assert_eq!(
        (error.kind(), error.move_number(), error.board()),
        (ErrorKind::NoChange, Some(1), Some(&board(start)))
    );
}

#[test]
fn a_spawn_on_a_taken_cell() {
    assert_eq!(
        play("8", "s 5 2 d 16 4", Rules::Lenient).unwrap().board,
        board("4 0 0 0 0 0 0 2 0 0 0 0 0 0 0 8")
    );
    let error = play("8", "s 5 2 d 16 4", Rules::Strict).unwrap_err();
    assert_eq!((error.kind(), error.move_number()), (ErrorKind::Occupied, Some(2)));
}

#[test]
fn a_spawn_on_a_full_board_is_dropped_and_not_counted() {
    let dead = "2 4 8 16 16 8 4 2 2 4 8 16 16 8 4 2";
    let outcome = play(dead, "a 1 4 s 7 4", Rules::Lenient).unwrap();
    assert_eq!((outcome.board, outcome.moves, outcome.score, outcome.fours), (board(dead), 2, 0, 0));
}

#[test]
fn openings() {
    for (start, is_opening) in
        [("2 0 4", true), ("4 4", true), ("2", false), ("2 8", false), ("2 2 2", false)]
    {
        assert_eq!(play(start, "", Rules::Strict).unwrap().from_opening, is_opening, "{start}");
    }
}

#[test]
fn a_place_parses_as_it_prints() {
    assert_eq!("3:19".parse::<Place>().unwrap().to_string(), "3:19");
    assert!(["3", "0:1", "1:x"].iter().all(|text| text.parse::<Place>().is_err()));
}

#[test]
fn a_step_off_the_board_is_refused() {
    let outside = Cell::from_number(17).unwrap();
    let error =
        Game::new(Board::EMPTY, [Step { direction: Direction::Up, cell: outside, spawn: Spawn::Two }]);
    assert_eq!(error.unwrap_err().to_string(), "move 1: found 17, expected a cell (1 to 16)");
}

#[test]
fn an_error_of_the_board_gets_its_kind() {
    let kind = |tile| Error::from(Board::from_values([tile; 16]).unwrap_err()).kind();
    assert_eq!([3, 65536].map(kind), [ErrorKind::Syntax, ErrorKind::Unsupported]);
}

#[test]
fn a_reason_leaves_out_the_boards_that_the_message_has() {
    let boards =
        Input::boards("", Shape::new(2, 2).unwrap(), vec![2, 2, 0, 0, 4, 0, 0, 2, 8, 8, 8, 2]).unwrap();
    let error = Replayer::new().replay(boards).unwrap().remove(0).unwrap_err();
    assert_eq!(error.message(), "no slide and spawn lead to this board: from 4 0 0 2 to 8 8 8 2");
    assert_eq!(error.reason(), "no slide and spawn lead to the board in the log");
}
