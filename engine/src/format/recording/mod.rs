//! The formats that record real games, one a line.

mod alphabet;
mod lines;
pub(super) mod tcg;
pub(super) mod verse;
pub(super) mod verse_old;

#[cfg(test)]
pub(crate) use lines::FAST_STEPS;
pub(super) use lines::skipped_titles;
