//! The kernels: from a board and steps to an outcome. Nothing here knows of text.

mod lanes;
mod player;
mod rows;
#[cfg(test)]
mod tests;

pub(crate) use player::Player;

use crate::{Backend, Rules, grid::tile_value, step::PackedStep};

/// A 4x4 game to play.
pub(crate) struct Job<'a> {
    pub(crate) start: [u8; 16],
    pub(crate) steps: &'a [PackedStep],
    pub(crate) rules: Rules,
}

/// Where some steps that all changed the board, or were allowed not to, have led.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Leg {
    board: [u8; 16],
    moves: usize,
    /// The 4s placed.
    fours: u64,
}

/// Plays each job up to its end or its first illegal step.
pub(crate) fn play_all<'a>(jobs: &'a [Job<'a>], backend: Backend) -> impl Iterator<Item = Player> + 'a {
    let legs = backend.vectors().map_or_else(Vec::new, |level| lanes::play(level, jobs));
    let mut legs = legs.into_iter();
    jobs.iter().map(move |job| {
        let mut player = Player::new(&crate::Grid::from_4x4(job.start), job.rules, backend);
        let done = legs.next().flatten().map_or(0, |leg| player.advance(&job.start, leg));
        player.run(&job.steps[done..]);
        player
    })
}

fn tile_sum(board: &[u8; 16]) -> u64 {
    board.iter().copied().map(tile_value).sum()
}

/// What the board would have scored had every tile been merged up from 2s.
///
/// A slide adds exactly its score to this, and a spawned 4 adds 4, so the kernels need not keep score.
fn merged_from_twos(board: &[u8; 16]) -> u64 {
    board.iter().map(|&exponent| u64::from(exponent.saturating_sub(1)) << exponent).sum()
}
