//! Collects the passages of a replay into whole games.

use super::event::Event;
use crate::{
    play::Game,
    rules::{Grid, PackedStep, Place},
};

/// Puts a [`Game`] together from the events of a replay with [passages](crate::Replayer::passages).
///
/// Use it when you need the other events too, or a bad game's legal steps. Otherwise
/// [`Replayer::games`](crate::Replayer::games) is simpler.
///
/// ```
/// use tilt2048_engine::{Event, GameCollector, Input, Replayer};
///
/// let mut collector = GameCollector::default();
/// let mut games = Vec::new();
/// Replayer::new().passages(true).run([Input::path("examples/games.txt")], |report| {
///     collector.add(&report.event);
///     if let Event::Finished(_) | Event::Failed(_) = report.event {
///         games.extend(collector.take());
///     }
///     Ok::<(), std::io::Error>(())
/// })?;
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
