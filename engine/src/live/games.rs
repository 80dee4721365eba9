use super::dice::Dice;
use crate::{
    play::{Backend, Fleet},
    rules::{Direction, Error, Grid, NO_STEP, Shape, Step},
};

/// Many games of one size in play, stepped together in vectors, as a learning environment needs.
///
/// A slide that changes nothing does nothing. The step after a game's end starts a new one, whatever its
/// direction. One seed and one count give the same games on any [`Backend`] and any machine. To judge a player, use an
/// [`Evaluation`](crate::Evaluation): here, short games crowd out long ones.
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
    /// The games that the next step starts afresh, though they are not over.
    abandoned: Vec<usize>,
    backend: Backend,
}

impl LiveGames {
    /// So many 4x4 games, each at a fair opening, on the fastest back end.
    pub fn new(count: usize, seed: u64) -> Self {
        Self::of_shape(Shape::CLASSIC, count, seed)
    }

    /// The same on a board of this size.
    ///
    /// # Errors
    ///
    /// If a side is not from 2 to 4.
    pub fn of_size(rows: usize, cols: usize, count: usize, seed: u64) -> Result<Self, Error> {
        Ok(Self::of_shape(Shape::for_vectors(rows, cols)?, count, seed))
    }

    fn of_shape(shape: Shape, count: usize, seed: u64) -> Self {
        let (mut fleet, mut dice) = (Fleet::new(shape, count), Dice::new(seed, 0));
        dice.roll(&mut fleet.rolls[..count]);
        (0..count).for_each(|game| fleet.open(game));
        Self { count, fleet, dice, abandoned: Vec::new(), backend: Backend::default() }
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
        for game in self.abandoned.drain(..) {
            self.fleet.legal[game] = 0;
        }
        self.fleet.step(directions, self.backend);
    }

    /// Has the next step start this game afresh, as if it were over.
    ///
    /// # Panics
    ///
    /// If there is no such game.
    pub fn abandon(&mut self, game: usize) {
        assert!(game < self.count, "no such game");
        self.abandoned.push(game);
    }

    /// Has a game go on from another board.
    ///
    /// # Errors
    ///
    /// If the board has another size, or its tiles add up to 262144 or more, which no game's do.
    ///
    /// # Panics
    ///
    /// If there is no such game.
    pub fn set_board(&mut self, game: usize, board: &Grid) -> Result<(), Error> {
        assert!(game < self.count, "no such game");
        let (Shape { rows, cols }, sum) = (self.fleet.shape, board.values().sum::<u64>());
        if board.shape() != self.fleet.shape {
            return Err(Error::unexpected(
                format_args!("a {}x{} board", board.rows(), board.cols()),
                format_args!("{rows}x{cols}"),
            ));
        }
        if sum >= 1 << 18 {
            return Err(Error::unexpected(format_args!("tiles that add up to {sum}"), "less than 262144"));
        }
        self.fleet.set(game, board);
        self.abandoned.retain(|&other| other != game);
        Ok(())
    }

    /// One game's board.
    ///
    /// # Panics
    ///
    /// If there is no such game.
    pub fn board(&self, game: usize) -> Grid {
        Grid::from_embedded(self.fleet.shape, self.boards()[game])
    }

    /// The [exponents](crate::Board::exponents) of each board. A smaller one is in the top left corner.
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
    #[inline]
    pub fn last_steps(&self) -> impl ExactSizeIterator<Item = Option<Step>> + '_ {
        self.fleet.steps[..self.count]
            .iter()
            .map(|&step| (step & NO_STEP == 0).then(|| self.fleet.shape.unpack(step)))
    }
}

/// How many spawns and openings the games have had the rolls for. With their boards and their seed, it is their state.
pub fn spawn_position(games: &LiveGames) -> u128 {
    games.dice.position()
}

/// Goes back or on to such a position.
pub fn seek_spawns(games: &mut LiveGames, position: u128) {
    games.dice.seek(position);
}
