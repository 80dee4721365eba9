use super::event::Event;
use crate::{
    play::Game,
    rules::{Grid, PackedStep, Place},
};

/// Puts a game together from the events of a replay with passages.
#[derive(Debug, Default)]
pub struct Gatherer {
    start: Option<(Grid, Place)>,
    steps: Vec<PackedStep>,
}

impl Gatherer {
    /// A game's start drops what there was of the one before.
    pub fn add(&mut self, event: &Event) {
        match event {
            Event::Started { board, place, .. } => {
                *self = Self { start: Some((*board, *place)), steps: Vec::new() }
            }
            Event::Passage(passage) => self.steps.extend_from_slice(passage.steps().packed),
            _ => {}
        }
    }

    /// Goes on with what another has gathered of the events that come next.
    pub fn append(&mut self, later: Self) {
        if later.start.is_some() {
            *self = later;
        } else {
            self.steps.extend(later.steps);
        }
    }

    /// The game as far as it is good, and where it starts.
    pub fn take(&mut self) -> Option<(Game, Place)> {
        let Self { start, steps } = std::mem::take(self);
        start.map(|(board, place)| (Game::from_packed(board, steps), place))
    }
}
