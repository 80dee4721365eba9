//! The fast path for steps: runs the tight or the loose scan. It accepts only valid steps, and never reports an error.
//!
//! A game may be truncated after a direction, so that the next board's first tiles look like its cell and spawn.
//! If the last step of a scan could be such a case, it is left to the plain parser.

use fearless_simd::{Level, prelude::*};

use super::{loose, tight, tokens::Scanned};
use crate::{
    format::cursor::{Cursor, Mark},
    play::dispatch,
    rules::Place,
    tape::Tape,
};

/// The back-off: after a scan that finds no step, the plain parser reads this many before the next try.
const REST_STEPS: u32 = 8;

/// The loose scan's first window, which then doubles. It is small because work past the end of a game is wasted.
const FIRST_LOOSE_BYTES: usize = 512;

#[derive(Clone)]
pub(super) struct Scanner {
    level: Level,
    /// The steps to leave to the plain parser before the next scan.
    resting: u32,
    /// Whether the tight scan has already stopped in this game, so that only the loose scan is worth trying.
    is_loose: bool,
}

pub(super) struct Scratch {
    tight: tight::Scratch,
    loose: Option<Box<loose::Scratch>>,
}

impl Scratch {
    pub(super) fn new() -> Self {
        Self { tight: tight::Scratch::new(), loose: None }
    }
}

impl Scanner {
    pub(super) fn new(level: Level) -> Self {
        Self { level, resting: 0, is_loose: false }
    }

    pub(super) fn start_afresh(&mut self) {
        self.resting = 0;
        self.is_loose = false;
    }

    /// Reads the tight steps of a new game, from the line after the cursor's. Says whether there were any.
    #[inline(always)]
    pub(super) fn scan_next_line(
        &mut self,
        cursor: &mut Cursor<'_>,
        tape: &mut Tape,
        scratch: &mut Scratch,
    ) -> bool {
        let (mut next_line, steps_before) = (cursor.clone(), tape.columns.packed.len());
        next_line.take_line_end();
        dispatch!(self.level, simd => scan_tight(simd, &mut next_line, tape, &mut scratch.tight));
        let has_read = tape.columns.packed.len() > steps_before;
        (self.resting, self.is_loose) = (has_read.into(), true);
        if has_read {
            *cursor = next_line;
        }
        has_read
    }

    /// Reads steps from the direction at `start`, which `cursor` has just passed, and says whether there were any.
    #[inline]
    pub(super) fn scan(
        &mut self,
        start: Mark,
        cursor: &mut Cursor<'_>,
        tape: &mut Tape,
        scratch: &mut Scratch,
    ) -> bool {
        if self.resting > 0 {
            self.resting -= 1;
            return false;
        }
        let after_direction = cursor.clone();
        let steps_before = tape.columns.packed.len();
        cursor.rewind(start);
        if !std::mem::replace(&mut self.is_loose, true) {
            dispatch!(self.level, simd => scan_tight(simd, cursor, tape, &mut scratch.tight));
        }
        if tape.columns.packed.len() == steps_before {
            let scratch = scratch.loose.get_or_insert_with(loose::Scratch::new);
            dispatch!(self.level, simd => scan_loose(simd, cursor, tape, scratch));
        }
        let has_read = tape.columns.packed.len() > steps_before;
        self.resting = if has_read { 1 } else { REST_STEPS };
        if !has_read {
            *cursor = after_direction;
        }
        has_read
    }
}

#[inline(always)]
fn scan_tight<S: Simd>(simd: S, cursor: &mut Cursor<'_>, tape: &mut Tape, scratch: &mut tight::Scratch) {
    // After a window, the cursor is at the separator before the next step.
    let mut gap = 0;
    loop {
        let Some(text) = cursor.up_to_limit(usize::MAX).get(gap..) else { return };
        let mut scanned = scratch.scan(simd, text, tape.room());
        if gap > 0 && !scanned.steps.is_empty() {
            scanned.bytes += gap;
            scanned.has_controls |= cursor.peek() < b' ';
        }
        let first_step = tape.columns.packed.len();
        let start = cursor.place();
        let goes_on = take(simd, &scanned, cursor, tape);
        if cursor.place().line == start.line {
            tape.add_stretch(first_step, Place { column: start.column + gap as u64, ..start }, tight::width);
        }
        if !goes_on {
            return;
        }
        gap = 1;
    }
}

#[inline(always)]
fn scan_loose<S: Simd>(simd: S, cursor: &mut Cursor<'_>, tape: &mut Tape, scratch: &mut loose::Scratch) {
    let mut window = FIRST_LOOSE_BYTES;
    while take(simd, &scratch.scan(simd, cursor.up_to_limit(window), tape.room()), cursor, tape) {
        window = loose::WINDOW_BYTES.min(2 * window);
    }
}

/// Appends the steps to the tape and moves the cursor past them. Returns whether to scan another window.
#[inline(always)]
fn take<S: Simd>(simd: S, scanned: &Scanned<'_>, cursor: &mut Cursor<'_>, tape: &mut Tape) -> bool {
    tape.columns.packed.extend_from_slice(scanned.steps);
    let line_ends =
        if scanned.has_controls { count_line_ends(simd, &cursor.rest()[..scanned.bytes]) } else { 0 };
    cursor.advance_lines(scanned.bytes, line_ends, scanned.is_ascii);
    scanned.goes_on && !scanned.steps.is_empty()
}

/// Counts the line ends of a text, which must not end in one.
#[inline(always)]
fn count_line_ends<S: Simd>(simd: S, text: &[u8]) -> u64 {
    let width = S::u8s::LEN;
    let mut count = 0;
    let mut done = 0;
    for bytes in text.windows(width + 1).step_by(width) {
        let here = S::u8s::from_slice(simd, &bytes[..width]);
        let after = S::u8s::from_slice(simd, &bytes[1..]);
        let ends = here.simd_eq(b'\n') | (here.simd_eq(b'\r') & !after.simd_eq(b'\n'));
        count += u64::from(ends.to_bitmask().count_ones());
        done += width;
    }
    count
        + text[done..]
            .windows(2)
            .filter(|pair| pair[0] == b'\n' || (pair[0] == b'\r' && pair[1] != b'\n'))
            .count() as u64
}
