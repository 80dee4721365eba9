//! The tables, and single operations on boards from live games.

use std::{array, hint::black_box};

use criterion::{Criterion, Throughput};
use tilt2048_engine::{Board, Direction, Game, Grid};

use crate::workload::{GAMES, Group};

pub(crate) fn run(criterion: &mut Criterion) {
    let boards: Vec<Board> =
        GAMES.games.iter().take(4).flat_map(Game::positions).map(|grid| grid.try_into().unwrap()).collect();
    let mut group = Group::new(criterion, "board", Throughput::Elements(boards.len() as u64));
    for direction in Direction::ALL {
        let plain = checksum(&boards, |board| {
            let mut grid = Grid::from(board);
            grid.slide(direction) ^ Board::try_from(grid).unwrap().bits()
        });
        let slide = |board: Board| board.slide(direction).map_or(0, |(slid, score)| score ^ slid.bits());
        group.check(&format!("slide {direction}"), plain, || checksum(&boards, slide));
    }
    let plain = checksum(&boards, |board| {
        Board::from_values(array::from_fn(|cell| board.values()[cell % 4 * 4 + cell / 4])).unwrap().bits()
    });
    group.check("transpose", plain, || checksum(&boards, |board| board.transpose().bits()));
}

fn checksum(boards: &[Board], operation: impl Fn(Board) -> u64) -> u64 {
    boards.iter().fold(0, |sum, &board| sum.wrapping_add(operation(black_box(board))))
}
