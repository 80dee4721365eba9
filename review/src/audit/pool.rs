//! Pools the spawns of a file's games, without the steps that an earlier game has had too.

use std::ops::{AddAssign, SubAssign};

use tilt2048_engine::{Grid, Shape, Step};

use super::{
    copies::{Symbol, symbol},
    spawns::{Spawns, Tiles},
    tally::Tally,
};

/// Old steps are taken out once there are so many, since that takes little longer for many than for one.
const OLD_STEPS: usize = 1024;

/// The spawns of the games on boards of one shape.
#[derive(Debug)]
pub(super) struct Pool {
    games: u64,
    spawns: Spawns,
    /// The steps that are still to be taken out, and the board after each.
    old_steps: Vec<Symbol>,
    old_boards: Vec<u8>,
}

impl Pool {
    pub(super) fn new(shape: Shape) -> Self {
        Self { games: 0, spawns: Spawns::new(shape), old_steps: Vec::new(), old_boards: Vec::new() }
    }

    pub(super) fn shape(&self) -> Shape {
        self.spawns.shape
    }

    /// Adds the spawns of a legal game, less those of its first steps.
    pub(super) fn add(
        &mut self,
        tiles: &Tiles,
        targets: &[Tally],
        mut board: Grid,
        old_steps: impl Iterator<Item = Step>,
    ) {
        self.games += 1;
        self.spawns.join(tiles, targets, Tally::add_assign);
        for step in old_steps {
            board.slide(step.direction);
            assert!(board.spawn(step.cell, step.spawn), "the game is legal");
            self.old_steps.push(symbol(step));
            self.old_boards.extend_from_slice(board.exponents());
            if self.old_steps.len() == OLD_STEPS {
                self.take_out_old_steps();
            }
        }
    }

    /// The number of games, and their spawns.
    pub(super) fn finish(mut self) -> (u64, Spawns) {
        self.take_out_old_steps();
        (self.games, self.spawns)
    }

    fn take_out_old_steps(&mut self) {
        let mut old = Spawns::new(self.shape());
        old.add(&self.old_steps, |visit| self.old_boards.chunks(64 * self.shape().cells()).for_each(visit));
        self.spawns.join(&old.tiles, &old.targets, Tally::sub_assign);
        self.old_steps.clear();
        self.old_boards.clear();
    }
}
