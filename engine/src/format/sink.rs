use super::Mark;
use crate::{Error, Grid, Place, outcome::Record, step::PackedStep};

/// Where a parser sends what it reads.
///
/// A game is `begin`, any steps, then `end` or `fail`. One whose board is unreadable is `fail` alone.
pub(crate) trait Sink {
    /// A fresh parser that starts at `mark` reads exactly what this one reads from here on.
    fn begin(&mut self, start: &Grid, mark: Mark);

    fn step(&mut self, record: Record, place: Place);

    /// Offers steps without their places, and returns how many were taken. The rest come again, the first
    /// through `step`.
    fn run(&mut self, steps: &[PackedStep]) -> usize;

    fn end(&mut self);

    fn fail(&mut self, error: Error);

    fn warn(&mut self, message: String, place: Place);

    /// Asks the parser to pause.
    fn is_full(&self) -> bool;
}
