//! Defines the events of a replay, and the reports that say where each comes from.

use std::{io, sync::Arc};

use super::{inspection::Inspection, passage::Passage};
use crate::{
    format::{Format, GameSoFar},
    play::{Backend, Outcome},
    rules::{Error, Grid, Place, Shape},
};

/// An [`Event`] and where it comes from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The input's path or name, as it is: escape it before showing it.
    pub file: Arc<str>,
    /// The index of the input, counted from 0. All the files of a folder have that folder's index.
    pub input: usize,
    /// The format in which the input is read.
    pub format: Format,
    /// The present game, counted from 1 in each file.
    pub game: u64,
    /// What happened.
    pub event: Event,
    /// Whether the event is a [failure](Event::Failed) of the file as a whole, such as damaged gzip. That casts doubt
    /// on the file's earlier games too.
    pub fails_file: bool,
    /// The present game, counted from 1 over all inputs.
    pub(super) serial: u64,
    /// A number that identifies the file or stream, even among others of the same name.
    pub document: u64,
    /// The board size of the last good game that was reported.
    pub(super) shape_above: Shape,
}

impl Report {
    /// Moves the event out of a report that a batch has lent.
    pub(super) fn take_event(&mut self) -> Event {
        std::mem::replace(&mut self.event, Event::Progress(0))
    }

    /// Appends this report's share of its game in another format, as UTF-8. Reports may be written apart and
    /// on any thread, and joined in order.
    ///
    /// The replay must be [`converting_to`](crate::Replayer::converting_to) that format. Keep a game's text
    /// back until it has finished, and drop it if it fails.
    pub fn write(&self, format: Format, text: &mut Vec<u8>) {
        self.write_in(format, false, text);
    }

    /// Like [`write`](Self::write), but `verse` is in Latin-1, as real `.vrs` files have it. A tag that Latin-1 cannot
    /// hold stays in UTF-8.
    pub fn write_latin1(&self, format: Format, text: &mut Vec<u8>) {
        self.write_in(format, true, text);
    }

    fn write_in(&self, format: Format, is_latin1: bool, text: &mut Vec<u8>) {
        let Some(writing) = format.descriptor().writing else { return };
        let Self { serial: number, shape_above, .. } = *self;
        let so_far = |board, moves| GameSoFar {
            number,
            board,
            moves,
            shape_above,
            is_latin1,
            backend: Backend::PLAIN,
            waypoints: &[],
        };
        match &self.event {
            Event::Started { board, tag: Some(tag), .. } => {
                writing.start_tagged(&so_far(*board, 0), tag, text)
            }
            Event::Started { board, .. } => writing.start(&so_far(*board, 0), text),
            Event::Passage(passage) => {
                let (backend, waypoints) = (passage.backend(), passage.waypoints());
                let before = so_far(passage.start(), passage.before.moves());
                writing.steps(&GameSoFar { backend, waypoints, ..before }, passage.steps(), text);
            }
            Event::Finished(outcome) => writing.finish(&so_far(outcome.board, outcome.moves), text),
            _ => {}
        }
    }
}

/// What happens in a replay. Every game ends in one `Finished` or one `Failed`.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A game starts. Only with [passages](crate::Replayer::passages).
    #[non_exhaustive]
    Started {
        /// The board before the first step.
        board: Grid,
        /// Where the game starts.
        place: Place,
        /// The tag in the header of a `verse` game, unless it is the usual `1`. A control character in it is a `?`.
        tag: Option<Arc<str>>,
    },
    /// A game was good to its end.
    Finished(Outcome),
    /// A game is malformed or illegal. An input with no game counts as one malformed game.
    Failed(Error),
    /// Something was skipped or looks wrong, and cost no game.
    #[non_exhaustive]
    Warning {
        /// The text of the warning.
        message: String,
        /// The place in the input that it is about.
        place: Place,
    },
    /// The input could not be read, or not to its end. A game that this cuts short is not reported.
    Unreadable(io::Error),
    /// Roughly this many bytes of all the inputs have been read.
    Progress(u64),
    /// Some steps were played. Only with [passages](crate::Replayer::passages).
    Passage(Passage),
    /// A file has been read. Only when [inspecting](crate::Replayer::inspecting).
    Inspected(Box<Inspection>),
}
