//! Move scripts: 16 tiles, then steps such as `d 5 2`.

mod board_line;
mod cut;
mod grammar;
mod lexer;
mod loose;
mod scan;
#[cfg(test)]
mod tests;
mod tight;
mod tiles;
mod titles;
mod tokens;
mod write;

use super::{
    descriptor::{Descriptor, Evidence, Head},
    parser::Parser,
};

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "script",
    is_recording: false,
    has_times: false,
    hint: None,
    open,
    writing: Some(write::WRITING),
};

/// A title may look like a recording, so a board this near the top outranks it.
const TITLE_BYTES: usize = 4 << 10;

fn open(head: &Head<'_>) -> (Evidence, Box<dyn Parser>) {
    let has_board = cut::has_board(&head.text[..head.text.len().min(TITLE_BYTES)]);
    let evidence = if has_board { Evidence::Certain } else { Evidence::None };
    (evidence, Box::new(grammar::Script::new(head.backend.vectors())))
}
