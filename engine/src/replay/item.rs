//! What a worker has to say, before games have their numbers.

use std::sync::Arc;

use super::{event::Event, task::Document};
use crate::{
    rules::{Error, Place},
    tape::Notes,
};

pub(super) enum Item {
    /// A document starts, in which games count from 1 again.
    Document(Arc<Document>),
    Event(Event),
    /// A warning that is given once a document.
    Remark(Event),
    /// A fault of the document as a whole. It counts as a failed game, and concerns all the others too.
    Fault(Error),
    Notes(Box<Notes>),
    /// The document has been read as far as it can be.
    End,
}

impl Item {
    /// Turns places in a part of a text that starts at `origin` into places in the whole.
    #[inline]
    pub(super) fn count_places_from(&mut self, origin: Place) {
        let shift = |place: &mut Place| *place = place.counted_from(origin);
        let place = match self {
            Self::Event(event) | Self::Remark(event) => event.place_mut(),
            Self::Fault(error) => error.place_mut(),
            Self::Notes(notes) => return notes.places_mut().for_each(shift),
            Self::Document(_) | Self::End => None,
        };
        if let Some(place) = place {
            shift(place);
        }
    }
}
