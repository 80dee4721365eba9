//! The moves that a replay calls guesses, against the plain rule.

use std::io::Cursor;

use super::threads;
use crate::{
    format::Format,
    input::Input,
    live::LiveGame,
    play::Game,
    replay::{Event, Replayer},
    rules::{Direction, Grid},
};

/// Short games from an opening. Their boards are nearly empty, so two slides often explain one step.
fn games(rows: usize, cols: usize) -> Vec<Game> {
    let mut opening = vec![0; rows * cols];
    opening[..2].fill(1);
    let opening = Grid::from_exponents(rows, cols, &opening).unwrap();
    let play = |seed| {
        let mut game = LiveGame::starting_at(opening, seed);
        for direction in [Direction::Left, Direction::Up, Direction::Right, Direction::Down].repeat(8) {
            game.play(direction);
        }
        game.record().clone()
    };
    (0..200).map(play).collect()
}

fn has_two_explanations(board: &Grid, next: &Grid) -> bool {
    let explains = |&direction: &Direction| {
        let slid = board.slid(direction);
        let changes: Vec<_> = slid.values().zip(next.values()).filter(|(old, new)| old != new).collect();
        slid != *board && matches!(changes[..], [(0, 2 | 4)])
    };
    Direction::ALL.into_iter().filter(explains).count() > 1
}

/// For each move of the text, whether it is a guess.
fn guessed(replayer: Replayer, text: &str) -> Vec<bool> {
    let mut moves = Vec::new();
    for report in replayer.passages(true).reports([Input::reader("", Cursor::new(text.to_owned()))]).unwrap()
    {
        if let Event::Passage(passage) = report.event {
            moves.extend((0..passage.len()).map(|index| passage.guesses().contains(&index)));
        }
    }
    moves
}

#[test]
fn a_move_is_a_guess_if_the_log_has_no_direction_and_two_would_do() {
    for (rows, cols) in [(4, 4), (3, 3), (5, 5)] {
        let games = games(rows, cols);
        let mut log = String::new();
        let mut expected = Vec::new();
        for game in &games {
            let boards: Vec<Grid> = game.positions().collect();
            expected.extend(boards.windows(2).map(|pair| has_two_explanations(&pair[0], &pair[1])));
            for board in boards {
                let tiles: Vec<u64> = board.values().collect();
                log += &format!("{:?}\n", tiles.chunks(cols).collect::<Vec<_>>());
            }
        }
        assert!(expected.contains(&true));
        for (count, chunk) in [(1, 1 << 20), (1, 700), (2, 3000)] {
            let replayer = Replayer::new().format(Format::Boards).threads(threads(count)).chunk_bytes(chunk);
            assert!(guessed(replayer, &log) == expected, "{rows}x{cols} on chunks of {chunk}");
        }
        let stated: String = games.iter().map(|game| game.to_text(Format::Verse).unwrap()).collect();
        assert_eq!(guessed(Replayer::new(), &stated), vec![false; expected.len()]);
    }
}
