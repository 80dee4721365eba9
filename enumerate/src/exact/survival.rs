//! The exact chance of surviving some spawns, under the safest play.
//!
//! The search sums the *risk* of dying, in whole numbers, so that no cut can change a result. A board with more free
//! cells than there are spawns to come has none. Of a board's slides only the safest counts, so the others are
//! searched only until they are known to be no safer.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use rayon::prelude::*;
use tilt2048_engine::{Grid, Shape, Spawn};

use super::{
    AnalysisError, Progress, Values, Watch,
    search_board::{SearchBoard, count, shrunk},
};
use crate::states::Rectangle;

/// The most spawns that a search for survival looks ahead. Each further one makes it take several times as long.
pub const MAX_DEPTH: u32 = 12;

/// The risk of a game that is over.
const CERTAIN: u64 = 1 << 52;
/// A bound that every risk is under.
const NO_BOUND: u64 = CERTAIN + 1;

/// The chance of each spawn, in tenths.
const CHANCES: [(Spawn, u64); 2] = [(Spawn::Two, 9), (Spawn::Four, 1)];

/// So many positions in a row go to one thread, since their searches overlap.
const STRETCH: usize = 16;
const NODES_BETWEEN_LOOKS: u32 = 1 << 16;

/// For each slide on each board, the chance of surviving the next `depth` spawns under the safest play.
///
/// # Errors
///
/// If the depth is not from 1 to [`MAX_DEPTH`], the boards differ in size or have a side over 4, or the work is stopped.
pub fn survival(boards: &[Grid], depth: u32, watch: &Watch<'_>) -> Result<Vec<Values>, AnalysisError> {
    let 1..=MAX_DEPTH = depth else { return Err(AnalysisError::BadDepth) };
    let size = boards.first().map_or(Shape::CLASSIC, Grid::shape);
    if !size.is_small() {
        return Err(AnalysisError::BadSize(size));
    }
    if boards.iter().any(|board| board.shape() != size) {
        return Err(AnalysisError::MixedSizes);
    }
    let shape = Rectangle { rows: size.rows() as u32, cols: size.cols() as u32 };
    let done = AtomicUsize::new(0);
    let spare = Mutex::new(Vec::new());
    let look = || watch.tell(Progress::Searching(done.load(Relaxed), boards.len()));
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let mut values = vec![[0.0; 4]; boards.len()];
    values.par_chunks_mut(STRETCH).zip(boards.par_chunks(STRETCH)).with_max_len(8).try_for_each(
        |(values, boards)| {
            let (mut packed, mut plain) = spare().pop().unwrap_or_default();
            for (values, board) in values.iter_mut().zip(boards) {
                *values = match shrunk(board, depth) {
                    Some(bits) => RiskSearch::new(shape, depth, &mut packed, &look).values(bits, depth)?,
                    None => RiskSearch::new(shape, depth, &mut plain, &look).values(*board, depth)?,
                };
            }
            spare().push((packed, plain));
            done.fetch_add(boards.len(), Relaxed);
            look()
        },
    )?;
    Ok(values)
}

/// What is known of a slid board: its risk at a depth is this, or is at least this.
#[derive(Clone, Copy)]
struct Known<N> {
    slid: N,
    /// The risk, then four bits for the depth, and one that says that it is exact.
    fact: u64,
}

struct RiskSearch<'a, N> {
    shape: Rectangle,
    /// The transposition table. Its length is a power of two, and a later board replaces an earlier one in its slot.
    known: &'a mut [Known<N>],
    nodes: u32,
    look: &'a dyn Fn() -> Result<(), AnalysisError>,
    stop: Result<(), AnalysisError>,
}

impl<'a, N: SearchBoard> RiskSearch<'a, N> {
    fn new(
        shape: Rectangle,
        depth: u32,
        known: &'a mut Vec<Known<N>>,
        look: &'a dyn Fn() -> Result<(), AnalysisError>,
    ) -> Self {
        let bytes: usize = 1 << (8 + 2 * depth).min(24);
        known.resize((bytes / size_of::<Known<N>>()).next_power_of_two(), Known { slid: N::none(), fact: 0 });
        Self { shape, known, nodes: 0, look, stop: Ok(()) }
    }

    fn values(mut self, board: N, depth: u32) -> Result<Values, AnalysisError> {
        let values = board.slides(self.shape).map(|slid| {
            if slid == board {
                f64::NAN
            } else {
                1.0 - self.risk(slid, depth, NO_BOUND) as f64 / CERTAIN as f64
            }
        });
        self.stop.map(|()| values)
    }

    /// The risk of a slid board. If that is `bound` or more, any number from `bound` up to it will do.
    fn risk(&mut self, slid: N, depth: u32, bound: u64) -> u64 {
        let mut free = slid.free(self.shape);
        let cells = u64::from(count(free));
        if cells + u64::from(slid.sure_merges()) > depth.into() || self.is_stopped() {
            return 0;
        }
        let slot = (slid.hash() >> 40) as usize & (self.known.len() - 1);
        if let Some(risk) = self.known[slot].recall(slid, depth, bound) {
            return risk;
        }
        // A sum past this limit rounds up to the bound.
        let limit = (bound - 1) * 10 * cells;
        let mut sum = 0;
        'spawns: while free != 0 {
            for (spawn, chance) in CHANCES {
                let own_bound = NO_BOUND.min((limit - sum) / chance + 1);
                sum +=
                    chance * self.least_risk(slid.with(free.trailing_zeros(), spawn), depth - 1, own_bound);
                if sum > limit {
                    break 'spawns;
                }
            }
            free &= free - 1;
        }
        let risk = if sum == 0 { 0 } else { sum.div_ceil(10 * cells) };
        self.known[slot] = Known { slid, fact: risk << 5 | u64::from(depth) << 1 | u64::from(free == 0) };
        risk
    }

    /// The risk of a board after its spawn, which is that of its safest slide. `bound` is as in `risk`.
    #[inline(always)]
    fn least_risk(&mut self, board: N, depth: u32, bound: u64) -> u64 {
        let slides = board.slides(self.shape);
        // For each slide: the room that it is sure of, then its own free cells, and its index. 0 if it is idle.
        let mut ranks = [0; 4];
        for (index, (rank, slid)) in (0..).zip(ranks.iter_mut().zip(slides)) {
            let free = count(slid.free(self.shape));
            *rank = u32::from(slid != board) * ((free + slid.sure_merges()) << 6 | free << 2 | index);
        }
        let roomiest = ranks.into_iter().fold(0, u32::max);
        if roomiest == 0 {
            return CERTAIN;
        }
        if roomiest >> 6 > depth {
            return 0;
        }
        let mut least = bound;
        while let rank @ 1.. = ranks.into_iter().fold(0, u32::max)
            && least > 0
        {
            ranks[rank as usize % 4] = 0;
            least = least.min(self.risk(slides[rank as usize % 4], depth, least));
        }
        least
    }

    #[inline(always)]
    fn is_stopped(&mut self) -> bool {
        self.nodes = self.nodes.wrapping_add(1);
        if self.nodes.is_multiple_of(NODES_BETWEEN_LOOKS) {
            self.stop = (self.look)();
        }
        self.stop.is_err()
    }
}

impl<N: SearchBoard> Known<N> {
    /// The stored risk, if it answers this question. An entry for another depth may do so, because risk never falls as
    /// the depth grows.
    #[inline(always)]
    fn recall(self, slid: N, depth: u32, bound: u64) -> Option<u64> {
        let risk = self.fact >> 5;
        let own_depth = self.fact as u32 >> 1 & 15;
        let is_exact = self.fact & 1 != 0;
        let is_settled = (is_exact && (own_depth == depth || (own_depth > depth && risk == 0)))
            || (own_depth <= depth && risk >= bound);
        (self.slid == slid && is_settled).then_some(risk)
    }
}
