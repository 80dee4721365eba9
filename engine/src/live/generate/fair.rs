//! A simple player: it looks one spawn and one slide ahead, and likes roomy, ordered lines.

use once_cell::sync::Lazy;

use crate::{
    play::Game,
    rules::{Board, Dealer, Spawn, Step, tables},
};

const DEAD: i64 = -1 << 30;

/// The value of each possible line. These are integers, so that every machine picks the same moves.
static LINE_VALUES: Lazy<Vec<i32>> = Lazy::new(|| (0..=u16::MAX).map(line_value).collect());

fn line_value(row: u16) -> i32 {
    let line = tables::exponents(row).map(i32::from);
    let mut rises = 0;
    let mut falls = 0;
    let mut pairs = 0;
    for (left, right) in line.into_iter().zip(&line[1..]) {
        let change = right.pow(3) - left.pow(3);
        rises += change.max(0);
        falls += (-change).max(0);
        pairs += i32::from(left != 0 && left == *right);
    }
    let free = line.iter().filter(|&&tile| tile == 0).count() as i32;
    let weight: i32 = line.iter().map(|tile| tile.pow(3)).sum();
    40 * free + 50 * pairs - 4 * rises.min(falls) - weight
}

fn value(board: Board) -> i64 {
    let lines = [board, board.transpose()].map(Board::rows);
    lines.as_flattened().iter().map(|&line| i64::from(LINE_VALUES[usize::from(line)])).sum()
}

/// The mean, over the cells where a 2 may appear, of the best that the next slide can do.
fn prospect(slid: Board) -> i64 {
    let spawned = slid.free_cells().filter_map(|cell| slid.spawn(cell, Spawn::Two));
    let total: i64 =
        spawned.map(|board| board.moves().map(|(_, next, _)| value(next)).max().unwrap_or(DEAD)).sum();
    total / i64::from(16 - slid.mask().tiles())
}

pub(super) fn play(mut dealer: Dealer) -> Game {
    let mut board = dealer.opening();
    let mut game = Game::starting_at(board.into());
    while let Some((direction, slid, _)) = board.moves().max_by_key(|&(_, slid, _)| prospect(slid)) {
        board = slid;
        let (cell, spawn) = dealer.spawn(&mut board).expect("a slide leaves a free cell");
        game.push(Step { direction, cell, spawn });
    }
    game
}
