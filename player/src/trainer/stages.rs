//! Training by stages, a form of carousel shaping (Jaśkowski 2018).
//!
//! Few games from an opening live to meet the hardest boards, so a network learns little about those. A *stage* is a range
//! of the sum of the tiles. Each keeps some boards on which play has lately entered it, and the next game starts in the
//! stage that has had the fewest moves.
//!
//! A network that has never made 32768 has no reason to line its tiles up for it, and may settle on an order in which they
//! cannot merge. It does know how to line them up for 16384. So some late games start from a board on the way to 16384,
//! *upgraded* by doubling its large tiles.

use std::ops::Range;

use tilt2048_board::{Board, Grid};

/// The sums at which the stages begin. They are short where the board is most crowded: before 16384 and 32768 are made.
const FIRST_SUMS: [u64; 9] = [0, 8192, 12288, 14336, 16384, 24576, 28672, 30720, 31744];

/// No game starts in a stage that has fewer boards, since the network would learn just those.
const MIN_BOARDS: usize = 50;
const MAX_BOARDS: usize = 2000;

/// Boards with these sums are upgraded, in the tiles from this exponent up, for one in so many starts at twice the sums.
const UPGRADED_SUMS: Range<u64> = 12288..16384;
const LEAST_UPGRADED: u8 = 6;
const STARTS_PER_UPGRADE: u32 = 4;

#[derive(Debug, Default)]
pub(super) struct Stages {
    entered: [Pool; FIRST_SUMS.len()],
    moves: [usize; FIRST_SUMS.len()],
    upgraded: Pool,
}

/// The latest of some slid boards.
#[derive(Debug, Default)]
struct Pool {
    boards: Vec<Board>,
    added: usize,
}

impl Pool {
    fn add(&mut self, board: Board) {
        match self.boards.get_mut(self.added % MAX_BOARDS) {
            Some(oldest) => *oldest = board,
            None => self.boards.push(board),
        }
        self.added += 1;
    }
}

/// The item that some random bits choose.
fn choose<T: Copy>(items: &[T], roll: u32) -> Option<T> {
    items.get(((u64::from(roll) * items.len() as u64) >> u32::BITS) as usize).copied()
}

impl Stages {
    /// Counts a game's moves, and keeps some of its slid boards. Returns the one from which the next game starts, or `None`
    /// for an opening.
    pub(super) fn next_start(&mut self, path: &[(Board, f32)], roll: u32) -> Option<Board> {
        let first_with = |sum: u64| path.partition_point(|&(board, _)| Grid::from(board).sum() < sum);
        let mut end = path.len();
        for (stage, start) in FIRST_SUMS.map(first_with).into_iter().enumerate().rev() {
            self.moves[stage] += end - start;
            if (1..end).contains(&start) {
                // A stage that comes into use has no claim to the moves that it has missed.
                if self.entered[stage].added + 1 == MIN_BOARDS {
                    self.moves[stage] = self.moves[stage].max(self.moves[self.neediest()]);
                }
                self.entered[stage].add(path[start].0);
            }
            end = start;
        }
        if let Some((board, _)) =
            choose(&path[first_with(UPGRADED_SUMS.start)..first_with(UPGRADED_SUMS.end)], roll)
        {
            let tiles = board.exponents().map(|tile| tile + u8::from(tile >= LEAST_UPGRADED));
            self.upgraded.add(Board::from_exponents(tiles).expect("the board had no 16384"));
        }
        let stage = self.neediest();
        let is_upgraded =
            FIRST_SUMS[stage] >= 2 * UPGRADED_SUMS.start && roll.is_multiple_of(STARTS_PER_UPGRADE);
        choose(&if is_upgraded { &self.upgraded } else { &self.entered[stage] }.boards, roll)
    }

    fn neediest(&self) -> usize {
        let in_use =
            (0..FIRST_SUMS.len()).filter(|&stage| stage == 0 || self.entered[stage].added >= MIN_BOARDS);
        in_use.min_by_key(|&stage| self.moves[stage]).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bits of the next start, after a game with so many moves on each of these boards.
    fn after(stages: &mut Stages, parts: &[(u64, usize)], roll: u32) -> Option<u64> {
        let path = parts.iter().flat_map(|&(bits, moves)| vec![(Board::from_bits(bits), 0.0); moves]);
        stages.next_start(&Vec::from_iter(path), roll).map(Board::bits)
    }

    #[test]
    fn a_game_starts_in_the_stage_that_has_had_the_fewest_moves() {
        let stages = &mut Stages::default();
        let starts = Vec::from_iter((0..=MIN_BOARDS).map(|_| after(stages, &[(1, 100), (0xd, 10)], 7)));
        assert_eq!((starts[MIN_BOARDS - 2], starts[MIN_BOARDS]), (None, Some(0xd)));
        assert_eq!((after(stages, &[(0xd, 300)], 7), stages.entered[1].added), (None, MIN_BOARDS + 1));
    }

    #[test]
    fn some_late_starts_are_upgraded() {
        let stages = &mut Stages::default();
        (0..=MIN_BOARDS).for_each(|_| _ = after(stages, &[(1, 100), (0x56cd, 100), (0xed, 10)], 7));
        assert_eq!([4, 5].map(|roll| after(stages, &[], roll)), [Some(0x57de), Some(0xed)]);
    }
}
