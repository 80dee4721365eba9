//! Perfect play, on boards of up to nine cells.
//!
//! The pass forward is that of `states`, and keeps each layer's slid boards. The pass back values them from the largest
//! sum down. A layer needs only the values of the two above it, so no others are kept, and each board that was asked
//! about is answered as its own sum goes by.
//!
//! A board's score so far follows from its tiles, but for the 4s that spawned. So a value here is the final board's
//! *potential*, less 4 for each 4 still to spawn, and no slide's score need be looked up.

use std::collections::BTreeMap;

use rayon::prelude::*;
use tilt2048_engine::{Board, Direction, Game, Grid, Rules, Shape};

use super::{AnalysisError, Progress, Values, Watch, perfect::Known, search_board::embedded, table::Table};
use crate::states::{Layers, Rectangle, States, free_cells, lone_tiles};

/// A board of at most three rows takes no more bytes than this.
pub(super) type Stored = [u8; 6];

pub(super) fn stored(board: u64) -> Stored {
    std::array::from_fn(|byte| board.to_le_bytes()[byte])
}

#[inline(always)]
pub(super) fn unstored([a, b, c, d, e, f]: Stored) -> u64 {
    u64::from_le_bytes([a, b, c, d, e, f, 0, 0])
}

/// The order of `Rectangle::slides`, on a board as it is and on one that has been transposed.
const DIRECTIONS: [[Direction; 4]; 2] = [
    [Direction::Left, Direction::Right, Direction::Up, Direction::Down],
    [Direction::Up, Direction::Down, Direction::Left, Direction::Right],
];

/// On nine cells, spawns build less than this beside the tiles that are there.
const MAX_GROWTH: u64 = 1 << 11;

/// Perfect play on a small board of one size, with fair spawns.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    /// The board's shape, transposed if need be so that it is no taller than it is wide.
    shape: Rectangle,
    /// The shape as it was given.
    pub(super) size: Shape,
    goal: Option<u64>,
    pub(super) max_memory: u64,
}

impl Solver {
    /// The most cells that a board may have.
    pub const MAX_CELLS: usize = 9;

    /// Values a move by the chance of making the tile `goal` or, without one, by the points still to come. Its tables
    /// stay within `max_memory` bytes.
    ///
    /// # Errors
    ///
    /// If the board is too large, or the goal is not a power of two from 8 to 32768.
    pub fn new(size: Shape, goal: Option<u64>, max_memory: u64) -> Result<Self, AnalysisError> {
        let (rows, cols) = (size.rows(), size.cols());
        if !size.is_small() || size.cells() > Self::MAX_CELLS {
            return Err(AnalysisError::TooLargeToSolve(size));
        }
        goal.map(|tile| States::new().below(tile)).transpose().map_err(|_| AnalysisError::BadGoal)?;
        let shape = Rectangle { rows: rows.min(cols) as u32, cols: rows.max(cols) as u32 };
        Ok(Self { shape, size, goal, max_memory })
    }

    /// Says whether a game's moves can be valued.
    ///
    /// # Errors
    ///
    /// If the game is of another size, is illegal, or starts with tiles that might pass 32768.
    pub fn check(&self, game: &Game) -> Result<(), AnalysisError> {
        let start = game.start();
        if start.shape() != self.size {
            return Err(AnalysisError::MixedSizes);
        }
        game.replay(Rules::Strict).map_err(AnalysisError::Illegal)?;
        if start.sum() + MAX_GROWTH < 1 << 16 { Ok(()) } else { Err(AnalysisError::LargeTiles) }
    }

    /// The mean value of an opening, whose second tile is treated as an ordinary spawn.
    ///
    /// # Errors
    ///
    /// If a side is 1, the memory does not suffice, or the work is stopped.
    pub fn opening_value(&self, watch: &Watch<'_>) -> Result<f64, AnalysisError> {
        if self.shape.rows < 2 {
            return Err(AnalysisError::TooLargeToSolve(self.size));
        }
        let roots = lone_tiles(self.shape);
        let mut value = 0.0;
        self.pass(roots.clone(), &Known::default(), watch, |sum, table| {
            let Some(boards) = roots.get(&sum) else { return };
            let total: f64 = boards.iter().map(|&board| table.get(board) - self.spent(board)).sum();
            value += if sum == 2 { 0.9 } else { 0.1 } * total / boards.len() as f64;
        })?;
        Ok(value)
    }

    /// The values on each of the [positions](Game::positions) of each game, in order. The games share one pass.
    ///
    /// # Errors
    ///
    /// If a game fails its [`check`](Self::check), the memory does not suffice, or the work is stopped.
    pub fn values(&self, games: &[&Game], watch: &Watch<'_>) -> Result<Vec<Values>, AnalysisError> {
        games.iter().try_for_each(|game| self.check(game))?;
        let mut asked = BTreeMap::<_, Vec<_>>::new();
        let mut values = Vec::new();
        for (sum, board) in games.iter().flat_map(|game| game.positions()).map(|board| self.packed(&board)) {
            asked.entry(sum).or_default().push((values.len(), board));
            // These values remain for the boards that the pass does not reach, which are those past the goal.
            values.push(self.slide_values(board, |_| 1.0));
        }
        self.pass(
            self.roots(games.iter().map(|game| game.start())),
            &Known::default(),
            watch,
            |sum, table| {
                for (index, board) in asked.remove(&sum).unwrap_or_default() {
                    values[index] = self.slide_values(board, |slid| table.get(slid) - self.spent(board));
                }
            },
        )?;
        Ok(values)
    }

    /// The slides of these boards, by their sums.
    pub(super) fn roots<'a>(&self, boards: impl IntoIterator<Item = &'a Grid>) -> BTreeMap<u64, Vec<u64>> {
        let mut roots = BTreeMap::<_, Vec<_>>::new();
        for (sum, board) in boards.into_iter().map(|board| self.packed(board)) {
            let slides = self.shape.slides(board).into_iter().filter(|&(_, is_change)| is_change);
            roots.entry(sum).or_default().extend(slides.map(|(slid, _)| slid));
        }
        roots
    }

    /// The sum of a board's tiles, and the board as a `u64`.
    pub(super) fn packed(&self, board: &Grid) -> (u64, u64) {
        let upright = if self.size.rows() > self.size.cols() { board.transpose() } else { *board };
        (board.sum(), embedded(&upright, |tile| tile))
    }

    pub(super) fn slide_values(&self, board: u64, mut value: impl FnMut(u64) -> f64) -> Values {
        let mut values = [f64::NAN; 4];
        let directions = DIRECTIONS[usize::from(self.size.rows() > self.size.cols())];
        for (direction, (slid, is_change)) in directions.into_iter().zip(self.shape.slides(board)) {
            if is_change {
                values[direction as usize] = value(slid).max(0.0);
            }
        }
        values
    }

    /// The part of a value that is not still to come: what the board would have scored had it been merged up from 2s.
    #[inline(always)]
    pub(super) fn spent(&self, board: u64) -> f64 {
        let potential = |exponent: u8| u32::from(exponent.saturating_sub(1)) << exponent;
        if self.goal.is_some() {
            0.0
        } else {
            Board::from_bits(board).exponents().map(potential).iter().sum::<u32>().into()
        }
    }

    /// Gives `visit` the values of the slid boards of each sum that follow from the roots, from the largest down. It
    /// does not look past a board that is `known`.
    pub(super) fn pass(
        &self,
        roots: BTreeMap<u64, Vec<u64>>,
        known: &Known,
        watch: &Watch<'_>,
        mut visit: impl FnMut(u64, &Table),
    ) -> Result<(), AnalysisError> {
        // The tables hold the values for this sum, for 2 more and for 4 more.
        let mut tables: [Table; 3] = Default::default();
        for (sum, boards) in self.find_layers(roots, known, watch)?.into_iter().rev() {
            watch.tell(Progress::Valuing(sum))?;
            tables.rotate_right(1);
            let [table, after_two, after_four] = &mut tables;
            table.reset(boards.len());
            boards.par_chunks(BLOCK_BOARDS).for_each_init(Block::default, |block, boards| {
                block.slid.clear();
                for slid in boards.iter().copied().map(unstored) {
                    match known.get(sum, slid) {
                        Some(value) => table.insert(slid, value),
                        None => block.slid.push(slid),
                    }
                }
                self.shape.specialised(
                    #[inline(always)]
                    |shape| self.value_block(shape, block, [after_two, after_four], table),
                );
            });
            visit(sum, table);
        }
        Ok(())
    }

    /// The slid boards of each sum, but for those that have the goal. A sum that any of them leads to has its layer.
    fn find_layers(
        &self,
        roots: BTreeMap<u64, Vec<u64>>,
        known: &Known,
        watch: &Watch<'_>,
    ) -> Result<Vec<(u64, Vec<Stored>)>, AnalysisError> {
        let mut layers = Layers::from_roots(States::of(self.shape, self.goal), roots);
        let mut found = Vec::new();
        let mut bytes = 0;
        let mut largest = 0;
        let mut boards = Vec::new();
        let is_known = |sum, slid| known.get(sum, slid).is_some();
        while let Some(layer) = layers.advance(self.max_memory.saturating_sub(bytes), is_known) {
            let (sum, _) = layer.map_err(|sum| AnalysisError::OutOfMemory { sum })?;
            watch.tell(Progress::Finding(sum))?;
            let mut layer = Vec::new();
            let is_copied = layers.copy_latest(&mut boards) && layer.try_reserve_exact(boards.len()).is_ok();
            bytes += size_of::<Stored>() as u64 * boards.len() as u64;
            largest = largest.max(boards.len());
            if !is_copied || bytes + 3 * Table::bytes_for(largest) > self.max_memory {
                return Err(AnalysisError::OutOfMemory { sum });
            }
            let is_open =
                |&&slid: &&u64| self.goal.is_none_or(|goal| Board::from_bits(slid).max_tile() < goal);
            layer.extend(boards.iter().filter(is_open).copied().map(stored));
            found.push((sum, layer));
        }
        Ok(found)
    }

    /// Puts the values of a block's slid boards in their table, given those of the slid boards after a 2 and after a 4. It
    /// goes in short loops that have few branches, so that the processor can wait for many slots of a table at once.
    #[inline(always)]
    fn value_block(&self, shape: Rectangle, block: &mut Block, later: [&Table; 2], table: &Table) {
        let Block { slid, spawns, slides, best } = block;
        spawns.clear();
        for &board in slid.iter() {
            let mut free = free_cells(board) & shape.cells();
            while free != 0 {
                spawns.push([1, 2].map(|exponent| board | exponent << free.trailing_zeros()));
                free &= free - 1;
            }
        }
        slides.resize(4 * spawns.len(), (0, 0));
        best.clear();
        best.resize(spawns.len(), [-1.0; 2]);
        for (tile, later) in later.into_iter().enumerate() {
            let (slides, mut count) = (&mut slides[..], 0);
            for (index, boards) in spawns.iter().enumerate() {
                for (next, is_change) in shape.slides(boards[tile]) {
                    slides[count] = (next, index);
                    count += usize::from(is_change);
                }
            }
            for &(next, index) in &slides[..count] {
                let (value, best) = (later.get(next), &mut best[index][tile]);
                *best = if value > *best { value } else { *best };
            }
        }
        let cost_of_four = if self.goal.is_some() { 0.0 } else { 4.0 };
        let mut best = best.iter();
        for &board in slid.iter() {
            let cells = (free_cells(board) & shape.cells()).count_ones();
            let (mut total, at_end) = (0.0, self.spent(board));
            for &[after_two, after_four] in best.by_ref().take(cells as usize) {
                total += 0.9 * if after_two < 0.0 { at_end } else { after_two };
                total += 0.1 * if after_four < 0.0 { at_end } else { after_four - cost_of_four };
            }
            table.insert(board, total / f64::from(cells));
        }
    }
}

/// So many slid boards are valued together, and their lists fit in a core's own cache.
const BLOCK_BOARDS: usize = 256;

#[derive(Default)]
struct Block {
    slid: Vec<u64>,
    /// For each free cell of each slid board, the boards with a 2 and with a 4 on it.
    spawns: Vec<[u64; 2]>,
    /// Their legal slides, each with its index in `spawns`.
    slides: Vec<(u64, usize)>,
    /// The value of the best slide of each of `spawns`, which is negative on a dead board.
    best: Vec<[f64; 2]>,
}
