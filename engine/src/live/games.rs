use super::dice::Dice;
use crate::{
    play::{Backend, Fleet, open_game},
    rules::{Direction, NO_STEP, Step},
};

/// Many 4x4 games in play, stepped together in vectors, as a learning environment needs.
///
/// A slide that changes nothing does nothing. The step after a game's end starts a new one, whatever its
/// direction. One seed and one count give the same games on any [`Backend`] and any machine.
///
/// ```
/// use tilt2048_engine::{Direction, LiveGames};
///
/// let (mut games, mut score) = (LiveGames::new(100, 7), 0);
/// for direction in Direction::ALL.repeat(50) {
///     games.step(&[direction; 100]);
///     score += games.rewards().iter().sum::<u32>();
/// }
/// assert!(score > 100_000);
/// ```
#[derive(Clone, Debug)]
pub struct LiveGames {
    count: usize,
    fleet: Fleet,
    dice: Dice,
    backend: Backend,
}

impl LiveGames {
    /// So many games, each at a fair opening, on the fastest back end.
    pub fn new(count: usize, seed: u64) -> Self {
        let (mut fleet, mut dice) = (Fleet::new(count), Dice::new(seed, 0));
        dice.roll(&mut fleet.rolls[..count]);
        (0..count).for_each(|game| open_game(&mut fleet, game));
        Self { count, fleet, dice, backend: Backend::default() }
    }

    /// Steps on this back end.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Plays a direction in each game.
    ///
    /// # Panics
    ///
    /// If there are more or fewer directions than games.
    pub fn step(&mut self, directions: &[Direction]) {
        assert_eq!(directions.len(), self.count, "one direction for each game");
        self.dice.roll(&mut self.fleet.rolls[..self.count]);
        self.fleet.step(directions, self.backend);
    }

    /// The [exponents](crate::Board::exponents) of each board.
    pub fn boards(&self) -> &[[u8; 16]] {
        &self.fleet.boards[..self.count]
    }

    /// What the last step scored in each game.
    pub fn rewards(&self) -> &[u32] {
        &self.fleet.rewards[..self.count]
    }

    /// For each game, bit `i` is set if a slide toward `Direction::ALL[i]` changes its board. So 0 is a game that
    /// is over.
    pub fn legal_directions(&self) -> &[u8] {
        &self.fleet.legal[..self.count]
    }

    /// The step that each game has just taken: none if its slide changed nothing, or if it has just started.
    pub fn last_steps(&self) -> impl ExactSizeIterator<Item = Option<Step>> + '_ {
        self.fleet.steps[..self.count].iter().map(|&step| (step & NO_STEP == 0).then(|| Step::unpack(step)))
    }
}
