//! Logs of boards, in any table, JSON or printed form. Every board is taken, in the order of the text, and the
//! rules of the game join them. A board that they cannot join is named in an error or a warning.
//!
//! ```text
//! text ─ scan ─ rows ─ find ─ boards ─ deal ─ lanes ─ link ─ games
//! ```
//!
//! `find` and `deal` go by a `layout`, to which `learn` adds whenever a new kind of row appears.

mod deal;
mod find;
mod lane;
mod layout;
mod learn;
mod link;
mod reader;
mod row;
mod scan;
mod value;
mod write;

pub(crate) use reader::array_parser;

use super::descriptor::Descriptor;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "boards",
    is_recording: true,
    has_times: false,
    hint: None,
    open: reader::open,
    writing: Some(&write::CsvWriting),
};
