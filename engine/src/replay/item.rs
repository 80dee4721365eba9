//! Defines the items that workers produce. An item becomes an event once its game has a number.

use std::sync::Arc;

use super::{event::Event, passage::Passage, task::Document};
use crate::{
    play::{GameState, Timing},
    rules::{Error, Grid, Place},
    tape::Notes,
};

/// An item is moved several times and between threads, so it is kept smaller than the event that it becomes.
pub(super) enum Item {
    /// A document starts, in which games count from 1 again.
    Document(Arc<Document>),
    Started(Grid, Place, Option<Arc<str>>),
    Passage(Passage),
    Finished {
        state: GameState,
        /// It has no box yet, since freeing that on another thread would take as long as a short game.
        timing: Option<Timing>,
        idle_moves: u64,
    },
    Failed(Error),
    /// An event that is about the document, and not about one game.
    Notice(Box<Event>),
    /// A warning that is given once a document.
    Remark(String, Place),
    /// A fault of the document as a whole. It counts as a failed game, and concerns all the others too.
    Fault(Error),
    Notes(Box<Notes>),
    /// The document has been read as far as it can be.
    End,
}

impl Item {
    pub(super) fn notice(event: Event) -> Self {
        Self::Notice(Box::new(event))
    }

    pub(super) fn warning(message: String, place: Place) -> Self {
        Self::notice(Event::Warning { message, place })
    }

    /// Turns places in a part of a text that starts at `origin` into places in the whole.
    #[inline]
    pub(super) fn count_places_from(&mut self, origin: Place) {
        let shift = |place: &mut Place| *place = place.counted_from(origin);
        let place = match self {
            Self::Started(_, place, _) | Self::Remark(_, place) => Some(place),
            Self::Failed(error) | Self::Fault(error) => error.place_mut(),
            Self::Notice(event) => match &mut **event {
                Event::Warning { place, .. } => Some(place),
                _ => None,
            },
            Self::Notes(notes) => return notes.places_mut().for_each(shift),
            Self::Document(_) | Self::Passage(_) | Self::Finished { .. } | Self::End => None,
        };
        if let Some(place) = place {
            shift(place);
        }
    }
}
