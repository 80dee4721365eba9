//! Plays one game and shows its caller every board. A board of up to 4x4 is played in a vector, whatever its tiles.
//!
//! # The problem
//!
//! A trace needs each board as a byte a cell, in order, so the lanes cannot help: they hold many games and no board
//! whole. Each step waits for the one before, so the speed depends on the longest chain of dependent instructions.
//!
//! # The algorithm
//!
//! The board is one vector of 16 exponents. One shuffle lays its lines out along the direction of the slide, each in 32
//! bits with its front cell lowest. A shift by a byte then moves every line forward, and a mask says which cells take
//! that move. Three such moves close the gaps, and one more closes up after the merges. The next shuffle goes straight
//! from this direction's layout to the next one's, and the upright board is made on the side. The caller's work on it is
//! compiled into the same loop, where it fills the time that the chain leaves idle.
//!
//! # An example
//!
//! One line, front cell first, with tiles shown as values:
//!
//! ```text
//! before   gaps closed   merging   doubled   closed up
//! . 2 2 4  2 2 4 .       x . . .   4 2 4 .   4 4 . .
//! ```

use fearless_simd::{prelude::*, u8x16, u32x4};

use super::{Backend, GameState, dispatch};
use crate::{
    rules::{CELL_BITS, DIRECTION_SHIFT, Direction, FOUR_BIT, Grid, Rules, Shape, Step},
    tape::{Record, Steps},
};

type Cells = [u8; 16];

/// For each direction, the upright cell at each place of its layout.
const LAYOUTS: [Cells; 4] = [
    [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15],
    [3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12],
    [12, 8, 4, 0, 13, 9, 5, 1, 14, 10, 6, 2, 15, 11, 7, 3],
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
];

/// For each direction, the place of each upright cell in its layout.
const PLACES: [Cells; 4] = {
    let mut places = [[0; 16]; 4];
    let mut index = 0;
    while index < 64 {
        places[index / 16][LAYOUTS[index / 16][index % 16] as usize] = index as u8 % 16;
        index += 1;
    }
    places
};

/// Plays legal steps, and returns the last board. `visit` gets each step, without its time or reward, and the exponents
/// after it. It should be marked `#[inline(always)]`.
#[inline(always)]
pub(crate) fn trace(
    start: &Grid,
    steps: Steps<'_>,
    backend: Backend,
    mut visit: impl FnMut(Record, &[u8]),
) -> Grid {
    let mut steps = steps.untimed().without_rewards();
    let mut board = *start;
    if let Some(level) = backend.vectors().filter(|_| steps.shape == Shape::CLASSIC) {
        let spawning = steps.take(steps.spawning().len());
        board =
            Grid::from_4x4(dispatch!(level, simd => play(simd, Shape::CLASSIC, start, spawning, &mut visit)));
    }
    if steps.is_empty() { board } else { trace_any(&board, steps, backend, &mut visit) }
}

/// Boards of other sizes are rare, so all callers share this code.
fn trace_any(
    start: &Grid,
    mut steps: Steps<'_>,
    backend: Backend,
    visit: &mut dyn FnMut(Record, &[u8]),
) -> Grid {
    let shape = steps.shape;
    let mut board = *start;
    if let Some(level) = backend.vectors().filter(|_| shape.is_small()) {
        let spawning = steps.take(steps.spawning().len());
        board =
            Grid::from_embedded(shape, dispatch!(level, simd => play(simd, shape, start, spawning, visit)));
    }
    let mut state = GameState::new(&board, Rules::Lenient, backend);
    for record in steps.iter() {
        state.step(record).expect("lenient rules allow any step");
        visit(record, state.board().exponents());
    }
    state.board()
}

/// Plays steps that all have a spawn. A small board is in the top left corner of the result.
#[inline(always)]
fn play<S: Simd>(
    simd: S,
    shape: Shape,
    start: &Grid,
    steps: Steps<'_>,
    visit: &mut (impl FnMut(Record, &[u8]) + ?Sized),
) -> Cells {
    let walls = if shape == Shape::CLASSIC { [[0; 16]; 4] } else { walls(shape) };
    let mut board = u8x16::simd_from(simd, start.embedded());
    let mut places = u8x16::simd_from(simd, PLACES[Direction::Left as usize]);
    let mut due = None;
    for &step in steps.packed {
        let direction = usize::from(step >> DIRECTION_SHIFT & 3);
        let layout = u8x16::simd_from(simd, LAYOUTS[direction]);
        let wall = u8x16::simd_from(simd, walls[direction]);
        let slid =
            slide(board.swizzle_dyn_within_blocks(places.swizzle_dyn_within_blocks(layout)) ^ wall) ^ wall;
        places = u8x16::simd_from(simd, PLACES[direction]);

        let tile = u8x16::splat(simd, 1 + u8::from(step & FOUR_BIT != 0));
        let mut target = layout.simd_eq(step & CELL_BITS);
        if (target & slid.simd_eq(0)).all_false() {
            let free = slid.swizzle_dyn_within_blocks(places).simd_eq(0).to_bitmask() as u16;
            let distance = free.rotate_right(u32::from(step & CELL_BITS)).trailing_zeros() as u8;
            // On a full board this is the named cell again, which takes no tile.
            target = layout.simd_eq((step + distance) & CELL_BITS) & slid.simd_eq(0);
        }
        board = slid | target.select(tile, u8x16::splat(simd, 0));

        // The caller gets the board of the step before, which is ready, so that its work does not hold up this chain.
        if let Some((step, upright)) = due.replace((step, board.swizzle_dyn_within_blocks(places).into())) {
            show(shape, Step::unpack(step), upright, visit);
        }
    }
    let Some((step, upright)) = due else { return start.embedded() };
    show(shape, Step::unpack(step), upright, visit);
    upright
}

#[inline(always)]
fn show(shape: Shape, step: Step, upright: Cells, visit: &mut (impl FnMut(Record, &[u8]) + ?Sized)) {
    if shape == Shape::CLASSIC {
        visit(step.into(), &upright);
    } else {
        let step = Step { cell: shape.extract(step.cell), ..step };
        visit(step.into(), Grid::from_embedded(shape, upright).exponents());
    }
}

/// A small board is in the top left corner, so a slide right or down has cells in front of it. For each direction's
/// layout, this has tiles on those cells that nothing can merge with.
fn walls(shape: Shape) -> [Cells; 4] {
    [0, 4 - shape.cols() as u8, 4 - shape.rows() as u8, 0].map(|count| {
        std::array::from_fn(|place| if place as u8 % 4 < count { 120 + place as u8 % 4 } else { 0 })
    })
}

/// Moves the bytes of each line toward its front.
#[inline(always)]
fn forward<S: Simd>(lines: u8x16<S>) -> u8x16<S> {
    (lines.bitcast::<u32x4<S>>() >> 8).bitcast()
}

/// Moves the bytes of each line so many cells toward its end.
#[inline(always)]
fn back<S: Simd>(lines: u8x16<S>, cells: u32) -> u8x16<S> {
    (lines.bitcast::<u32x4<S>>() << (8 * cells)).bitcast()
}

#[inline(always)]
fn slide<S: Simd>(before: u8x16<S>) -> u8x16<S> {
    let simd = before.token();
    let mut lines = before;
    for cell in [2, 1, 0] {
        // Each cell from this one on looks at whether this one is a gap. Closing later gaps has not changed that.
        let spread = u8x16::from_fn(simd, |place| (place / 4 * 4 + cell) as u8);
        let gap = u8x16::from_fn(simd, |place| if place % 4 < cell { u8::MAX } else { 0 });
        lines = before.swizzle_dyn_within_blocks(spread).simd_eq(gap).select(forward(lines), lines);
    }
    // A pair is marked on its first cell.
    let pairs: u8x16<S> = (lines.simd_eq(forward(lines)) & !lines.simd_eq(0)).to_vector().bitcast();
    // A pair does not merge if the pair before it does, and that one does unless the front pair takes its tile.
    let merges = pairs & (!back(pairs, 1) | back(pairs, 2));
    let moves = back(merges, 1) | back(merges, 2) | back(merges, 3);
    let doubled = lines - merges;
    // The second tile of the last pair must not move up behind an earlier merge.
    let later =
        forward(doubled) & !(merges & u8x16::from_fn(simd, |place| if place % 4 == 2 { u8::MAX } else { 0 }));
    moves.simd_eq(0).select(doubled, later)
}
