//! Plays one round: the next few dozen steps of the game in each lane.
//!
//! # The problem
//!
//! A game's steps lie next to each other in memory, but a vector needs one step from every game.
//!
//! # The algorithm
//!
//! Each game's next steps are copied into one row of a square of bytes, and the square is transposed. For each row of the
//! result, every board is reflected until its direction points up, all slide up together, and each gets its new tile. A
//! board is not reflected back after a step, and is set upright only when the round ends.
//!
//! Spawns are not checked one by one. A spawn on a taken cell loses a tile, so one comparison of each board's sum at the
//! end of the round finds it.
//!
//! # An example
//!
//! With four lanes and the games A to D, where `--` pads a game that has ended:
//!
//! ```text
//! A1 A2 A3 A4        A1 B1 C1 D1
//! B1 B2 -- --   ->   A2 B2 C2 D2
//! C1 C2 C3 C4        A3 -- C3 D3
//! D1 D2 D3 --        A4 -- C4 --
//! ```
//!
//! If A slides right, left, left and down, its board is transposed and flipped, then flipped, then left as it is, and
//! then transposed and flipped again.

use std::array;

use fearless_simd::{Level, prelude::*, u8x16};

use crate::{
    play::{
        GameState, dispatch,
        occupant::prefetch,
        vector_board::{
            Facing, Lanes, MAX_LANES, NewTile, Slide, Turn, VectorBoard, directions, look_up, transposed,
            walls,
        },
    },
    rules::{CELL_BITS, NO_STEP, Shape},
    tape::{Reward, Short},
};

/// The exponent of a step's tile, by the step's high four bits.
const EXPONENTS: [u8; 16] = [1, 1, 1, 1, 2, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0];

/// What a round has to do. Each has a loop of its own, so that no game pays for another's needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Lenient rules, assuming that every spawn's cell is free. If one is not, the round is played again as `Probing`.
    Hopeful,
    Strict,
    /// Strict rules, and the round finds the step that makes the tile whose time is wanted.
    Timed,
    /// Like `Timed`, on boards smaller than 4x4.
    Walled,
    /// Like `Timed`, and the round checks the reward that each step claims.
    Scored,
    /// Lenient rules, with a search for the first free cell from each spawn's own. Only `Hopeful` switches to this
    /// mode.
    Probing,
}

/// The boards, the steps and the results of a round, laid out so that they load straight into vectors.
pub(super) struct Round {
    /// The most steps that any lane has.
    length: usize,
    /// The exponents after the latest round, and before it.
    cells: [[Lanes; 16]; 2],
    latest: usize,
    steps: Square,
    /// The rewards that the steps claim, in the short form of their column.
    claims: Square,
    /// The exponent of the tile whose time is wanted.
    watched: Lanes,
    /// A bit for each lane that made the watched tile. `steps_with_tile` counts the steps of the round from that one
    /// on.
    pub(super) has_made_tile: u64,
    steps_with_tile: Lanes,
    /// How many columns and rows each board is short of four.
    missing: [Lanes; 2],
    /// The 4s that each lane placed.
    fours: Lanes,
}

impl Round {
    #[inline(always)]
    pub(super) fn new() -> Self {
        let zero = Lanes::ZERO;
        Self {
            cells: [[zero; _]; _],
            length: 0,
            latest: 0,
            steps: Square { by_step: [zero; _], rows: [zero; _] },
            claims: Square { by_step: [zero; _], rows: [zero; _] },
            watched: zero,
            has_made_tile: 0,
            steps_with_tile: zero,
            missing: [zero; _],
            fours: zero,
        }
    }

    #[inline(always)]
    pub(super) fn set_up(&mut self, lane: usize, state: &GameState, shape: Shape) {
        for (cell, exponent) in self.cells[self.latest].iter_mut().zip(state.embedded()) {
            cell.0[lane] = exponent;
        }
        self.watched.0[lane] = state.watched_tile().map_or(u64::BITS, u64::ilog2) as u8;
        self.missing[0].0[lane] = 4 - shape.cols() as u8;
        self.missing[1].0[lane] = 4 - shape.rows() as u8;
    }

    /// Takes the first steps of each lane's column.
    #[inline(always)]
    pub(super) fn fill_steps<'c, S: Simd>(&mut self, simd: S, columns: impl Iterator<Item = &'c [u8]>) {
        self.length = self.steps.fill(simd, columns);
    }

    #[inline(always)]
    pub(super) fn fill_claims<'c, S: Simd>(&mut self, simd: S, columns: impl Iterator<Item = &'c [u8]>) {
        self.claims.fill(simd, columns);
    }

    /// A lane's exponents after the latest round, or before it.
    #[inline(always)]
    pub(super) fn board(&self, lane: usize, is_before: bool) -> [u8; 16] {
        let cells = &self.cells[self.latest ^ usize::from(is_before)];
        array::from_fn(|cell| cells[cell].0[lane])
    }

    #[inline(always)]
    pub(super) fn fours(&self, lane: usize) -> u64 {
        self.fours.0[lane].into()
    }

    /// Makes a lane that made its watched tile watch for the next larger one. Returns the step of the round that made
    /// it.
    #[inline(always)]
    pub(super) fn pass_watched_tile(&mut self, lane: usize) -> usize {
        self.watched.0[lane] += 1;
        self.length - usize::from(self.steps_with_tile.0[lane])
    }

    pub(super) fn undo(&mut self) {
        self.latest ^= 1;
    }

    /// Plays the round, and returns a bit for each lane in which something unusual happened: an illegal step,
    /// a spawn that had to probe, a large reward, or a tile past the watched one.
    #[inline(never)]
    pub(super) fn play(&mut self, level: Level, mode: Mode) -> u64 {
        match mode {
            Mode::Hopeful => dispatch!(level, simd => self.play_as(simd, Mode::Hopeful)),
            Mode::Probing => dispatch!(level, simd => self.play_as(simd, Mode::Probing)),
            Mode::Strict => dispatch!(level, simd => self.play_as(simd, Mode::Strict)),
            Mode::Timed => dispatch!(level, simd => self.play_as(simd, Mode::Timed)),
            Mode::Walled => dispatch!(level, simd => self.play_as(simd, Mode::Walled)),
            Mode::Scored => dispatch!(level, simd => self.play_as(simd, Mode::Scored)),
        }
    }

    #[inline(always)]
    fn play_as<S: Simd>(&mut self, simd: S, mode: Mode) -> u64 {
        let zero = S::i8s::splat(simd, 0);
        let mut board = &mut VectorBoard::load(simd, &self.cells[self.latest]);
        let mut facing = Facing::upright(simd);
        let mut fours = zero;
        let mut half_sum = board.half_sum();
        let mut unusual = S::mask8s::splat(simd, false);
        let watched = self.watched.load(simd);
        let mut largest_merge = zero;
        let mut steps_with_tile = zero;
        for (steps, claims) in self.steps.by_step[..self.length].iter().zip(&self.claims.by_step) {
            let step = steps.load(simd);
            let is_idle = step.simd_lt(0);
            let direction = directions::<S>(step);
            let turn = facing.face(direction);
            let cell = facing.cell(step & CELL_BITS as i8);
            let mut exponent = look_up::<S>(EXPONENTS, direction);

            let mut slide = Slide::<S>::new(is_idle);
            let tile = NewTile::<S>::new(cell, exponent);
            let walls = (mode == Mode::Walled).then_some(walls::<S>(
                direction,
                self.missing[0].load(simd),
                self.missing[1].load(simd),
            ));
            turn_and_slide(board, turn, &mut slide, walls, (mode != Mode::Probing).then_some(&tile));
            if mode == Mode::Probing {
                let (free, is_found) = board.probe(step, facing);
                unusual |= !(is_idle | (is_found & free.simd_eq(cell)));
                exponent = is_found.select(exponent, zero);
                board.place(&NewTile::new(free, exponent));
            } else if mode != Mode::Hopeful {
                unusual |= slide.changed.simd_eq(0) & !is_idle;
            }
            if mode == Mode::Scored {
                let claim = claims.load(simd).bitcast::<S::u8s>();
                unusual |= (claim.simd_eq(Reward::ESCAPE) | !claim.simd_eq(slide.quarter_score)) & !is_idle;
            }
            if matches!(mode, Mode::Timed | Mode::Walled | Mode::Scored) {
                largest_merge = largest_merge.max(slide.largest_merge);
                steps_with_tile -= largest_merge.simd_ge(watched).to_vector();
            }
            fours -= exponent.simd_eq(2).to_vector();
            half_sum += exponent;
            // The board stays in memory. The compiler would otherwise try to keep it in too few registers.
            board = std::hint::black_box(board);
        }
        board.set_upright(facing);
        self.latest ^= 1;
        board.store(&mut self.cells[self.latest]);
        self.fours.store::<S>(fours);
        // A spawn on a taken cell loses a 2 or a 4, and a round cannot lose enough for the sum to wrap.
        let has_lost_tile = !board.half_sum().simd_eq(half_sum);
        let has_played = !self.steps.by_step[0].load(simd).simd_lt(0);
        let has_made_tile = steps_with_tile.simd_gt(0);
        self.has_made_tile = has_made_tile.to_bitmask();
        self.steps_with_tile.store::<S>(steps_with_tile);
        let has_untimed_tile = board.max_exponent().simd_ge(watched - has_made_tile.to_vector());
        (unusual | has_lost_tile | (has_untimed_tile & has_played)).to_bitmask()
    }
}

/// Turns the boards, slides them up, and places the tile if there is one.
#[inline(always)]
fn turn_and_slide<S: Simd>(
    board: &mut VectorBoard<S>,
    turn: Turn<S>,
    slide: &mut Slide<S>,
    walls: Option<S::i8s>,
    tile: Option<&NewTile<S>>,
) {
    // The four columns are written out, because the compiler would not unroll a loop over them.
    play_column(0, board, turn, slide, walls, tile);
    play_column(1, board, turn, slide, walls, tile);
    play_column(2, board, turn, slide, walls, tile);
    play_column(3, board, turn, slide, walls, tile);
}

#[inline(always)]
fn play_column<S: Simd>(
    index: usize,
    board: &mut VectorBoard<S>,
    turn: Turn<S>,
    slide: &mut Slide<S>,
    walls: Option<S::i8s>,
    tile: Option<&NewTile<S>>,
) {
    let column = board.turned_column(index, turn);
    let column =
        if let Some(walls) = walls { slide.walled_column(column, walls) } else { slide.column(column) };
    board.set_column(index, if let Some(tile) = tile { tile.place(index, column) } else { column });
    std::hint::black_box(board);
}

/// The side of the blocks in which a square is transposed. Wider vectors are slow to move bytes between their parts.
const BLOCK: usize = 16;

/// A byte for each lane and each step of a round.
struct Square {
    /// The lanes of each step of a round.
    by_step: [Lanes; MAX_LANES],
    /// Room for the steps of some lanes, before they are transposed.
    rows: [Lanes; BLOCK],
}

impl Square {
    /// Takes the first bytes of each lane's column, padded with `NO_STEP`. Returns the most that any lane has.
    #[inline(always)]
    fn fill<'c, S: Simd>(&mut self, simd: S, mut columns: impl Iterator<Item = &'c [u8]>) -> usize {
        let width = S::u8s::LEN;
        let mut longest = 0;
        let Self { by_step, rows } = self;
        for first_lane in (0..width).step_by(BLOCK) {
            for (row, column) in rows.iter_mut().zip(&mut columns) {
                fill_row::<S>(row, column);
                longest = longest.max(column.len());
            }
            for first_step in (0..width).step_by(BLOCK) {
                let mut block = [u8x16::splat(simd, 0); BLOCK];
                for (vector, row) in block.iter_mut().zip(&*rows) {
                    *vector = u8x16::from_slice(simd, &row.0[first_step..][..BLOCK]);
                }
                for (vector, step) in transposed(block).iter().zip(&mut by_step[first_step..]) {
                    vector.store_slice(&mut step.0[first_lane..][..BLOCK]);
                }
            }
        }
        longest.min(width)
    }
}

/// Copies a round's worth of a column, padded with `NO_STEP`.
#[inline(always)]
fn fill_row<S: Simd>(row: &mut Lanes, column: &[u8]) {
    let row = &mut row.0[..S::u8s::LEN];
    prefetch(column);
    match column.get(..row.len()) {
        Some(bytes) => row.copy_from_slice(bytes),
        None => {
            row.fill(NO_STEP);
            row[..column.len()].copy_from_slice(column);
        }
    }
}
