//! Shows its caller every board of a game that has been found legal.
//!
//! # The problem
//!
//! Each step waits for the one before, so one game alone leaves most of a processor idle.
//!
//! # The algorithm
//!
//! The kernel that checked the game has left a *waypoint* every few dozen steps, with the board there. The steps from one
//! waypoint to the next are a *leg*. Four legs are played in one vector, as a quartet, and their boards are then shown in order.
//! A quartet's step is one long chain of instructions too, so several quartets take turns.
//!
//! # An example
//!
//! A game of 150 steps has waypoints after 32, 64, 96 and 128. One quartet plays steps 1, 33, 65 and 97, a second plays
//! step 129, and so on for 32 turns.

use fearless_simd::{Level, prelude::*, u8x64};

use super::{
    Backend, GameState, dispatch,
    quartet::{Cells, LAYOUTS, PLACES, join, slide},
};
use crate::{
    rules::{CELL_BITS, DIRECTION_SHIFT, Grid, NO_STEP, PackedStep, Rules, Shape, Step},
    tape::Steps,
};

/// A board on the way through some steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waypoint {
    /// How many of the steps are still to be played.
    pub(crate) steps_left: usize,
    pub(crate) cells: Cells,
}

/// Where the next waypoint is further off than this, a leg ends without one.
pub(super) const MAX_LEG: usize = 64;

/// The tables play so many steps before the vectors could be set up.
const FEW_STEPS: usize = 6;

/// The most quartets that take turns.
const QUARTETS: usize = 4;

#[derive(Clone, Copy, Default)]
struct Leg<'a> {
    start: Cells,
    steps: &'a [PackedStep],
}

/// For each packed step, the board that has only its spawn.
static SPAWNS: [Cells; 256] = {
    let mut spawns = [[0; _]; _];
    let mut packed = 0;
    while packed < NO_STEP {
        let Step { cell, spawn, .. } = Step::unpack(packed);
        spawns[packed as usize][cell.index()] = spawn.exponent();
        packed += 1;
    }
    spawns
};

/// Plays legal steps. `visit` gets the exponents of the boards after them, one after another and a leg at a time. The
/// waypoints, if there are any, must be in order.
pub(crate) fn trace(
    start: &Grid,
    mut steps: Steps<'_>,
    waypoints: &[Waypoint],
    backend: Backend,
    visit: &mut dyn FnMut(&[u8]),
) {
    let (shape, length) = (steps.shape, steps.len());
    let Some(level) = backend.vectors().filter(|_| shape.is_small() && length > FEW_STEPS) else {
        return trace_singly(start, steps, backend, visit);
    };
    let packed = steps.take(steps.spawning().len()).packed;
    let mut waypoints = waypoints.iter().map(|point| (length - point.steps_left, &point.cells)).peekable();
    let (mut cells, mut done) = (start.embedded(), 0);
    let mut boards = Vec::new();
    while done < packed.len() {
        let (mut legs, mut count, mut room) = ([Leg::default(); 4 * QUARTETS], 0, 1);
        let mut start = Some(cells);
        while let Some(leg) = legs.get_mut(count)
            && let Some(cells) = start
        {
            let next = waypoints.next_if(|&(played, _)| played <= done + MAX_LEG);
            let end = next.map_or(packed.len().min(done + MAX_LEG), |(played, _)| played);
            *leg = Leg { start: cells, steps: &packed[done..end] };
            (start, room, done, count) =
                (next.map(|(_, &cells)| cells), room.max(end - done), end, count + 1);
        }
        let quartets = &legs.as_chunks().0[..count.div_ceil(4)];
        boards.resize(4 * quartets.len() * room, [0; 16]);
        play(level, shape, quartets, &mut boards);
        for (leg, boards) in legs.iter().zip(boards.chunks(room)) {
            let boards @ &[.., last] = &boards[..leg.steps.len()] else { continue };
            cells = last;
            if shape == Shape::CLASSIC {
                visit(boards.as_flattened());
            } else {
                let mut cropped = Vec::with_capacity(size_of_val(boards));
                boards
                    .iter()
                    .for_each(|&cells| cropped.extend(Grid::from_embedded(shape, cells).exponents()));
                visit(&cropped);
            }
        }
    }
    if !steps.is_empty() {
        trace_singly(&Grid::from_embedded(shape, cells), steps, backend, visit);
    }
}

fn trace_singly(start: &Grid, mut steps: Steps<'_>, backend: Backend, visit: &mut dyn FnMut(&[u8])) {
    let mut state = GameState::new(start, Rules::Lenient, backend);
    let (mut boards, cells) = ([0; 256], steps.shape.cells());
    while !steps.is_empty() {
        let leg = steps.take(MAX_LEG.min(boards.len() / cells)).untimed().without_rewards();
        for index in 0..leg.len() {
            state.step(leg.get(index)).expect("lenient rules allow any step");
            match cells {
                16 if leg.shape.is_small() => boards[16 * index..][..16].copy_from_slice(&state.embedded()),
                _ => boards[cells * index..][..cells].copy_from_slice(state.board().exponents()),
            }
        }
        visit(&boards[..cells * leg.len()]);
    }
}

/// Plays legs whose steps all have a spawn, and writes the boards of each to its equal share of the list.
fn play(level: Level, shape: Shape, quartets: &[[Leg<'_>; 4]], boards: &mut [Cells]) {
    // With no walls as a constant, the compiler drops them.
    match shape {
        Shape::CLASSIC => dispatch!(level, simd => play_with(simd, &[[0; 16]; 4], quartets, boards)),
        _ => dispatch!(level, simd => play_with(simd, &walls(shape), quartets, boards)),
    }
}

#[inline(always)]
fn play_with<S: Simd>(simd: S, walls: &[Cells; 4], quartets: &[[Leg<'_>; 4]], boards: &mut [Cells]) {
    let room = boards.len() / (4 * quartets.len());
    let mut latest = [u8x64::splat(simd, 0); QUARTETS];
    for (latest, [a, b, c, d]) in latest.iter_mut().zip(quartets) {
        *latest = join(simd, [&a.start, &b.start, &c.start, &d.start]);
    }
    for turn in 0..room {
        let mut place = turn;
        for (latest, legs) in latest.iter_mut().zip(quartets) {
            let steps = legs.each_ref().map(|leg| usize::from(*leg.steps.get(turn).unwrap_or(&NO_STEP)));
            *latest = step(simd, walls, *latest, steps);
            for &cells in latest.as_slice().as_chunks().0 {
                boards[place] = cells;
                place += room;
            }
        }
    }
}

/// Plays a packed step on each of four boards.
#[inline(always)]
fn step<S: Simd>(simd: S, walls: &[Cells; 4], board: u8x64<S>, steps: [usize; 4]) -> u8x64<S> {
    let wall = by_direction(simd, walls, steps);
    let lines = slide(board.swizzle_dyn_within_blocks(by_direction(simd, &LAYOUTS, steps)) ^ wall) ^ wall;
    let slid = lines.swizzle_dyn_within_blocks(by_direction(simd, &PLACES, steps));
    let mut tiles = join(simd, steps.map(|step| &SPAWNS[step]));
    if !slid.min(tiles).simd_eq(0).all_true() {
        let free = slid.simd_eq(0).to_bitmask();
        let spawn = |index: usize| {
            let (step, free) = (steps[index] as u8, (free >> (16 * index)) as u16);
            let distance = free.rotate_right((step & CELL_BITS).into()).trailing_zeros() as u8;
            &SPAWNS[usize::from(step & !CELL_BITS | step.wrapping_add(distance) & CELL_BITS)]
        };
        // On a full board this is the named cell again, which takes no tile.
        tiles = slid.simd_eq(0).select(join(simd, [0, 1, 2, 3].map(spawn)), u8x64::splat(simd, 0));
    }
    slid | tiles
}

#[inline(always)]
fn by_direction<S: Simd>(simd: S, table: &[Cells; 4], steps: [usize; 4]) -> u8x64<S> {
    join(simd, steps.map(|step| &table[step >> DIRECTION_SHIFT & 3]))
}

/// A small board is in the top left corner, so a slide right or down has cells in front of it. For each direction's
/// layout, this has tiles on those cells that nothing can merge with.
fn walls(shape: Shape) -> [Cells; 4] {
    [0, 4 - shape.cols() as u8, 4 - shape.rows() as u8, 0].map(|count| {
        std::array::from_fn(|place| if place as u8 % 4 < count { 120 + place as u8 % 4 } else { 0 })
    })
}
