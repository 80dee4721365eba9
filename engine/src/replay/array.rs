//! Makes an input of boards that are already in memory.

use crate::{
    input::Input,
    rules::{Error, Shape},
};

impl Input<'static> {
    /// A log of boards of one size, and the name to report it by. `tiles` holds the boards one after another, each
    /// row by row, as values or as exponents.
    ///
    /// ```
    /// use tilt2048_engine::{Input, Replayer, Shape};
    ///
    /// let boards = Input::boards("memory", Shape::new(2, 2)?, vec![2, 2, 0, 0, 4, 0, 0, 2])?;
    /// assert_eq!(Replayer::new().replay(boards)?[0].as_ref().unwrap().score, 4);
    /// assert!(Input::boards("memory", Shape::new(2, 2)?, vec![2, 2, 0]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the tiles do not make whole boards.
    pub fn boards(name: &str, shape: Shape, tiles: Vec<u32>) -> Result<Self, Error> {
        if !tiles.len().is_multiple_of(shape.cells()) {
            let found = format_args!("{} tiles", tiles.len());
            return Err(Error::unexpected(found, format_args!("whole boards of {shape}")));
        }
        Ok(Self::array(name, shape, tiles))
    }
}
