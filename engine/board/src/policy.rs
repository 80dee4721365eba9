use crate::{Direction, Grid};

/// A player. Any closure from `&Grid` to `Option<Direction>` is one.
pub trait Policy {
    /// Chooses the next slide on a board that is not over. `None` gives the game up.
    fn choose(&mut self, board: &Grid) -> Option<Direction>;
}

impl<F: FnMut(&Grid) -> Option<Direction>> Policy for F {
    fn choose(&mut self, board: &Grid) -> Option<Direction> {
        self(board)
    }
}
