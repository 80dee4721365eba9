//! Collects the passages of a replay into whole games.

use super::event::Event;
use crate::{
    play::Game,
    rules::{Grid, PackedStep, Place},
};

/// Puts a [`Game`] together from the events of a replay with [passages](crate::Replayer::passages).
///
/// Unlike [`Replayer::parse`](crate::Replayer::parse), it holds one game at a time, and keeps only a bad game's legal steps.
///
/// ```
/// use tilt2048_engine::{Event, GameCollector, Input, Replayer};
///
/// let mut collector = GameCollector::default();
/// let mut games = Vec::new();
/// for report in Replayer::new().passages(true).reports([Input::path("examples/games.txt")])? {
///     collector.add(&report.event);
///     if let Event::Finished(_) | Event::Failed(_) = report.event {
///         games.extend(collector.take());
///     }
/// }
/// let (game, place) = &games[0];
/// assert_eq!((game.steps().len(), place.column), (4, 1));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct GameCollector {
    start: Option<(Grid, Place)>,
    steps: Vec<PackedStep>,
}

impl GameCollector {
    /// Takes in the next event. The start of a game discards any earlier game that was not taken.
    pub fn add(&mut self, event: &Event) {
        match event {
            Event::Started { board, place, .. } => {
                *self = Self { start: Some((*board, *place)), steps: Vec::new() }
            }
            Event::Passage(passage) => self.steps.extend_from_slice(passage.steps().packed),
            _ => {}
        }
    }

    /// Adds what another collector has made of the events that come next, such as those of the next batch.
    pub fn append(&mut self, later: Self) {
        if later.start.is_some() {
            *self = later;
        } else {
            self.steps.extend(later.steps);
        }
    }

    /// Removes the game, up to its first bad step, and returns it with its place. Returns `None` if no game has started.
    pub fn take(&mut self) -> Option<(Game, Place)> {
        let Self { start, steps } = std::mem::take(self);
        start.map(|(board, place)| (Game::from_packed(board, steps), place))
    }
}
