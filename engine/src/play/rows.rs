//! Plays one game on a board that fits in a `u64`, with the row tables.
//!
//! # The problem
//!
//! Each step needs the board from the step before, so the speed depends on the longest chain of dependent instructions
//! in a step. The tables slide only rows. Transposing the board before and after each vertical slide would put two
//! transpositions on that chain.
//!
//! # The algorithm
//!
//! The board stays the way the last slide saw it: transposed after a vertical slide, and upright after a horizontal one.
//! A step picks out four lines with a mask and a multiplication each (`LINES`). They are the stored rows if the axis is
//! the same as before, and otherwise the stored columns. It looks each line up and joins the results as rows, which
//! transposes the board at no extra cost. The new tile comes from `SPAWNS`, already transposed to match. The checks only
//! decide whether to stop, so the next step does not wait for them.
//!
//! A smaller board lies in the top left corner. For a slide right or down, its lines are shifted to the far edge before
//! the lookup, and back after it.
//!
//! # An example
//!
//! | Slide | Stored before | Lines picked out | Stored after |
//! | --- | --- | --- | --- |
//! | up | upright | the stored columns | transposed |
//! | down | transposed | the stored rows | transposed |
//! | left | transposed | the stored columns | upright |

use crate::{
    rules::{Board, FOUR_BIT, Rules, Shape, Step, tables},
    tape::{Reward, Short, Steps},
};

/// For each packed step, its tile and that tile's whole cell, on the board as that step's slide sees it.
static SPAWNS: [(u64, u64); 256] = {
    let mut spawns = [(0, 0); 256];
    let mut packed = 0;
    while packed < spawns.len() {
        let Step { direction, cell, spawn } = Step::unpack(packed as u8);
        let cell = Board::from_bits(1 << (4 * cell.index())).transpose_if(direction.is_vertical()).bits();
        spawns[packed] = (cell * spawn.exponent() as u64, cell * 0xf);
        packed += 1;
    }
    spawns
};

/// For each packed step, whether its slide is vertical and whether it is ascending. Loading these takes fewer
/// instructions than working them out from the direction's bits.
static SLIDES: [[bool; 2]; 256] = {
    let mut slides = [[false; 2]; 256];
    let mut packed = 0;
    while packed < slides.len() {
        let direction = Step::unpack(packed as u8).direction;
        slides[packed] = [direction.is_vertical(), direction.is_ascending()];
        packed += 1;
    }
    slides
};

/// For the four rows and then the four columns: a mask for the line, and a factor that gathers its cells
/// in the top 16 bits. No two cells of a product overlap, so nothing carries.
static LINES: [[(u64, u64); 4]; 2] = {
    let mut lines = [[(0, 0); 4]; 2];
    let mut line = 0;
    while line < 4 {
        lines[0][line] = (0xffff << (16 * line), 1 << (48 - 16 * line));
        lines[1][line] = (0x000f_000f_000f_000f << (4 * line), 0x0001_0010_0100_1000 >> (4 * line));
        line += 1;
    }
    lines
};

/// How far the kernel got: the board, the number of steps that it played, and how many of them placed a 4.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Reached {
    pub(super) board: Board,
    pub(super) moves: usize,
    pub(super) fours: u64,
}

/// Plays steps that all have a spawn, up to the first that is illegal, has no room for its spawn, must probe on a
/// smaller board, might make `watched_tile` or 65536, or has a large reward.
#[inline]
pub(super) fn play(start: Board, steps: Steps<'_>, rules: Rules, watched_tile: Option<u64>) -> Reached {
    // Most games need no score until their end, when it follows from the board.
    if steps.rewards.short.is_empty() && watched_tile.is_none() {
        play_while(start, steps, rules, |_, board, _| !board.may_overflow())
    } else {
        let limit = watched_tile.unwrap_or(u64::MAX).min(1 << 16);
        play_while(start, steps, rules, |index, _, lines| {
            let score: u64 = lines.iter().map(|&line| tables::score(line)).sum();
            score < limit
                && steps
                    .rewards
                    .short
                    .get(index)
                    .is_none_or(|&short| short != Reward::ESCAPE && short.number() == Some(score))
        })
    }
}

/// Plays steps for as long as `is_ordinary` accepts them. That function gets a step's index, the board before it,
/// which may be transposed, and the four lines that will slide.
#[inline(always)]
fn play_while(
    start: Board,
    steps: Steps<'_>,
    rules: Rules,
    is_ordinary: impl FnMut(usize, Board, [u16; 4]) -> bool,
) -> Reached {
    // Passing 4x4 as a constant lets the compiler drop the shifts that only smaller boards need.
    match steps.shape {
        Shape::CLASSIC => play_on(Shape::CLASSIC, start, steps, rules, is_ordinary),
        shape => play_on(shape, start, steps, rules, is_ordinary),
    }
}

#[inline(always)]
fn play_on(
    shape: Shape,
    start: Board,
    steps: Steps<'_>,
    rules: Rules,
    mut is_ordinary: impl FnMut(usize, Board, [u16; 4]) -> bool,
) -> Reached {
    let strict = rules == Rules::Strict;
    let mut board = start;
    let mut transposed = false;
    let mut moves = 0;
    let mut fours = 0;
    let gaps = [0, 4 * (4 - shape.cols()), 4 * (4 - shape.rows()), 0];
    for &packed in steps.packed {
        let step = Step::unpack(packed);
        let [vertical, ascending] = SLIDES[usize::from(packed)];
        let gather = |(mask, factor): (u64, u64)| ((board.bits() & mask).wrapping_mul(factor) >> 48) as u16;
        let before = LINES[usize::from(vertical != transposed)].map(gather);
        let gap = if shape == Shape::CLASSIC { 0 } else { gaps[step.direction as usize] };
        let slid = Board::from_rows(before.map(|line| tables::slide(line << gap, ascending))).bits() >> gap;
        if !is_ordinary(moves, board, before) || (strict && slid == Board::from_rows(before).bits()) {
            break;
        }
        let (tile, cell) = SPAWNS[usize::from(packed)];
        if slid & cell == 0 {
            board = Board::from_bits(slid | tile);
            transposed = vertical;
        } else {
            let mut upright = Board::from_bits(slid).transpose_if(vertical);
            if strict || shape != Shape::CLASSIC || upright.probe(step.cell, step.spawn).is_none() {
                break;
            }
            board = upright;
            transposed = false;
        }
        fours += u64::from(packed & FOUR_BIT != 0);
        moves += 1;
    }
    Reached { board: board.transpose_if(transposed), moves, fours }
}
