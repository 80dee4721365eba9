//! Reads logs of boards, in any table, JSON or printed form.
//!
//! Such logs share no schema and record no spawns. So the reader takes every board in the order of the text, and
//! lets the rules of the game join them. A guess may find boards, but it never excuses a break in a game.
//!
//! ```text
//! text ─ scan ─ rows ─ find ─ boards ─ interleave ─ games ─ tape
//! ```
//!
//! `scan` splits the text into rows of numbers. `find` picks boards out of the rows by a `layout`, to which `learn`
//! adds whenever a new kind of row appears. `interleave` sorts out games that go on at once, and `games` writes
//! their steps, by the rules in `chain` and with the checks of scores in `figures`.

mod chain;
mod figures;
mod find;
mod games;
mod interleave;
mod layout;
mod learn;
mod name;
mod reader;
mod row;
mod scale;
mod scan;
mod table;
mod value;
mod write;

pub(crate) use reader::array_parser;

use self::{chain::*, figures::*, find::*, games::*, interleave::*, layout::*, name::*, row::*};
use self::{scale::*, scan::MIN_BOARD_CELLS, table::*, value::*};
use super::{cursor::*, descriptor::*, likeness::Likeness, parser::*};
use crate::play::Cells;
use crate::rules::{link::*, *};
use crate::tape::{Claim, Columns, LogLayout, Note, Notes, Record, Tape};

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "boards",
    is_recording: true,
    has_times: false,
    // The reader would learn its templates anew for each piece.
    is_read_in_pieces: false,
    hint: None,
    open: reader::open,
    writing: Some(&write::CsvWriting),
};
