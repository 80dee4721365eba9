//! A game to a given tile: a beam search that keeps the tiles in falling order along a snake.

use std::cmp::Reverse;

use super::Dice;
use crate::{Cell, Direction, Error, Game, Grid, Spawn, Step};

const LARGEST_TILE: u64 = 1 << 17;

const SNAKE: [usize; 16] = [0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11, 15, 14, 13, 12];

/// The boards kept for each tile sum, at first.
const FIRST_WIDTH: usize = 8;

#[derive(Clone, Copy)]
struct Node {
    /// The exponents in snake order, so that comparing boards compares their snakes.
    snake: [u8; 16],
    /// The step that led here, from this index in the trail.
    origin: Option<(usize, Step)>,
}

impl Node {
    fn new(board: &Grid, origin: Option<(usize, Step)>) -> Self {
        Self { snake: SNAKE.map(|cell| board.exponents()[cell]), origin }
    }

    fn board(&self) -> Grid {
        // The snake is its own inverse.
        Grid::from_4x4(SNAKE.map(|cell| self.snake[cell]))
    }
}

pub(super) fn search(tile: u64, dice: &mut Dice) -> Result<Game, Error> {
    if !tile.is_power_of_two() || !(4..=LARGEST_TILE).contains(&tile) {
        return Err(Error::unexpected(tile, "a tile that a game can make: a power of two from 4 to 131072"));
    }
    let mut width = FIRST_WIDTH;
    loop {
        match beam(dice.opening().into(), tile, width) {
            Some(game) => return Ok(game),
            None => width *= 2,
        }
    }
}

/// Boards compete only with others of the same tile sum, since a larger sum always looks better.
fn beam(start: Grid, tile: u64, width: usize) -> Option<Game> {
    let mut trail: Vec<Option<(usize, Step)>> = Vec::new();
    // The candidates at this sum, at 2 more and at 4 more.
    let mut layers = [vec![Node::new(&start, None)], Vec::new(), Vec::new()];
    while layers.iter().any(|layer| !layer.is_empty()) {
        let mut layer = std::mem::take(&mut layers[0]);
        layer.sort_by_key(|node| Reverse(node.snake));
        layer.dedup_by_key(|node| node.snake);
        for node in layer.iter().take(width) {
            trail.push(node.origin);
            let board = node.board();
            for direction in Direction::ALL {
                let mut slid = board;
                let score = slid.slide(direction);
                for (cell, spawn) in (0..16).flat_map(|cell| Spawn::ALL.map(|spawn| (Cell(cell), spawn))) {
                    let mut next = slid;
                    if slid == board || !next.spawn(cell, spawn) {
                        continue;
                    }
                    let origin = Some((trail.len() - 1, Step { direction, cell, spawn }));
                    if score >= tile && slid.max_tile() == tile {
                        return Some(retrace(start, origin, &trail));
                    }
                    layers[usize::from(spawn.exponent())].push(Node::new(&next, origin));
                }
            }
        }
        layers.rotate_left(1);
    }
    None
}

fn retrace(start: Grid, last: Option<(usize, Step)>, trail: &[Option<(usize, Step)>]) -> Game {
    let origins: Vec<_> = std::iter::successors(last, |&(parent, _)| trail[parent]).collect();
    let mut game = Game::starting_at(start);
    origins.iter().rev().for_each(|&(_, step)| game.push(step));
    game
}
