//! Makes an input of boards that are already in memory.

use crate::{
    input::Input,
    rules::{Error, Grid},
};

impl Input<'static> {
    /// A log of boards of one size, and the name to report it by. `tiles` holds the boards one after another, each
    /// row by row, as values or as exponents.
    ///
    /// ```
    /// use tilt2048_engine::{Input, Replayer};
    ///
    /// let boards = Input::boards("memory", 2, 2, vec![2, 2, 0, 0, 4, 0, 0, 2])?;
    /// assert_eq!(Replayer::new().replay(boards)?[0].as_ref().unwrap().score, 4);
    /// assert!(Input::boards("memory", 2, 2, vec![2, 2, 0]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If no [`Grid`] has that size, or the tiles do not make whole boards.
    pub fn boards(name: &str, rows: usize, cols: usize, tiles: Vec<u32>) -> Result<Self, Error> {
        let shape = Grid::empty(rows, cols)?.shape();
        if !tiles.len().is_multiple_of(shape.cells()) {
            let found = format_args!("{} tiles", tiles.len());
            return Err(Error::unexpected(found, format_args!("whole boards of {rows}x{cols}")));
        }
        Ok(Self::array(name, shape, tiles))
    }
}
