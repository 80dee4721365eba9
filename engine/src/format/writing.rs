//! What a format does to write a game. Any part of a game can be written without the others.

use super::descriptor::MAX_START_TILE;
use crate::{
    play::{Backend, Waypoint},
    rules::{Error, Grid, Shape},
    tape::Steps,
};

/// The methods by which a format writes a game. Each appends to `text`.
pub(crate) trait Writing {
    /// What a file starts with.
    fn header(&self) -> &'static str {
        ""
    }

    /// Whether it can end a game on a slide with no spawn.
    fn holds_last_slide(&self) -> bool {
        false
    }

    /// Says why the format cannot hold a game that starts so.
    fn check_start(&self, start: &Grid) -> Result<(), Error>;

    fn start(&self, game: &GameSoFar, text: &mut Vec<u8>);

    /// Starts a game that came with a tag. A format that has no place for one drops it.
    fn start_tagged(&self, game: &GameSoFar, _tag: &str, text: &mut Vec<u8>) {
        self.start(game, text);
    }

    fn steps(&self, game: &GameSoFar, steps: Steps<'_>, text: &mut Vec<u8>);

    fn finish(&self, game: &GameSoFar, text: &mut Vec<u8>);
}

pub(super) fn check_start_tiles(format: &str, start: &Grid) -> Result<(), Error> {
    if start.max_tile() > MAX_START_TILE {
        return Err(Error::unsupported(format!("{format} cannot hold a start board with a tile past 2^30")));
    }
    Ok(())
}

/// Where a game stands as more of it is written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GameSoFar<'a> {
    /// Counted from 1 over all that is written.
    pub(crate) number: u64,
    pub(crate) board: Grid,
    pub(crate) moves: u64,
    /// The board size of the previous good game or, for the first game, that of the format's header.
    pub(crate) shape_above: Shape,
    /// Whether a format that has characters beyond ASCII writes them in Latin-1, and not in UTF-8.
    pub(crate) is_latin1: bool,
    /// What plays the next steps, and the waypoints among them, for a format that prints boards.
    pub(crate) backend: Backend,
    pub(crate) waypoints: &'a [Waypoint],
}

impl GameSoFar<'_> {
    /// Returns the state at the start of a text that has only this game.
    pub(super) fn first(start: &Grid) -> Self {
        Self {
            number: 1,
            board: *start,
            moves: 0,
            shape_above: Shape::CLASSIC,
            is_latin1: false,
            backend: Backend::default(),
            waypoints: &[],
        }
    }
}
