//! Logs of boards, in any table, JSON or printed form. The rules of the game stand in for a schema.
//!
//! A container turns text into records, each with fields that might be boards or directions. From the records
//! in the head, `layout` works out which are. The `tracker` then turns each board into a step.

mod cell;
mod container;
mod grammar;
mod grids;
mod json;
mod layout;
mod link;
mod record;
mod table;
mod tracker;
mod write;

use super::descriptor::Descriptor;

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "boards",
    is_recording: true,
    has_times: false,
    hint: None,
    open: grammar::open,
    writing: Some(write::WRITING),
};
