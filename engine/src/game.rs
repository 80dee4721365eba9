use crate::{
    Backend, Error, Grid, Outcome, Rules, Step,
    play::{self, Job, Player},
    step::PackedStep,
};

/// A start board and its steps, in memory. To replay text of any length, use a [`Replayer`](crate::Replayer).
///
/// ```
/// use tilt2048_engine::{ErrorKind, Game, Rules};
///
/// let game: Game = "8 4 4 2  0 2 2 0  0 0 0 0  0 0 0 0  w 16 2".parse()?;
/// assert_eq!(game.replay(Rules::Lenient)?.moves, 1);
/// assert_eq!(game.replay(Rules::Strict).unwrap_err().kind(), ErrorKind::NoChange);
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    start: Grid,
    steps: Steps,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Steps {
    FourByFour(Vec<PackedStep>),
    OtherSize(Vec<Step>),
}

impl Game {
    /// Fails if a step's cell is off the board. Whether the steps are legal is for a replay to say.
    pub fn new(start: impl Into<Grid>, steps: impl IntoIterator<Item = Step>) -> Result<Self, Error> {
        let mut game = Self::starting_at(start.into());
        let cells = game.start.values().len();
        for (step, number) in steps.into_iter().zip(1..) {
            step.cell.check(cells).map_err(|error| error.in_move(number))?;
            game.push(step);
        }
        Ok(game)
    }

    pub(crate) fn starting_at(start: Grid) -> Self {
        let steps = match start.as_4x4() {
            Some(_) => Steps::FourByFour(Vec::new()),
            None => Steps::OtherSize(Vec::new()),
        };
        Self { start, steps }
    }

    /// The step's cell must be on the board.
    #[inline]
    pub(crate) fn push(&mut self, step: Step) {
        match &mut self.steps {
            Steps::FourByFour(steps) => steps.push(step.pack()),
            Steps::OtherSize(steps) => steps.push(step),
        }
    }

    /// Adds the steps if the board is 4x4, and returns how many it added.
    pub(crate) fn push_packed(&mut self, more: &[PackedStep]) -> usize {
        let Steps::FourByFour(steps) = &mut self.steps else { return 0 };
        steps.extend_from_slice(more);
        more.len()
    }

    /// The board before the first step.
    pub fn start(&self) -> &Grid {
        &self.start
    }

    /// The steps, in order.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step> + DoubleEndedIterator + '_ {
        self.steps_from(0)
    }

    fn steps_from(&self, first: usize) -> impl ExactSizeIterator<Item = Step> + DoubleEndedIterator + '_ {
        let count = match &self.steps {
            Steps::FourByFour(steps) => steps.len(),
            Steps::OtherSize(steps) => steps.len(),
        };
        (first..count).map(|index| match &self.steps {
            Steps::FourByFour(steps) => Step::unpack(steps[index]),
            Steps::OtherSize(steps) => steps[index],
        })
    }

    /// Plays the game to its end, or to its first illegal step.
    pub fn replay(&self, rules: Rules) -> Result<Outcome, Error> {
        let mut player = Player::new(&self.start, rules, Backend::TABLES);
        if let Steps::FourByFour(steps) = &self.steps {
            player.run(steps);
        }
        self.finish(player)
    }

    /// Plays many games on this thread. With vectors, that is several times faster than one by one.
    pub fn replay_all(games: &[Self], rules: Rules, backend: Backend) -> Vec<Result<Outcome, Error>> {
        let jobs: Vec<Job<'_>> = games.iter().filter_map(|game| game.job(rules)).collect();
        let mut played = play::play_all(&jobs, backend);
        let finish = |game: &Self| {
            let player = game.job(rules).and_then(|_| played.next());
            game.finish(player.unwrap_or_else(|| Player::new(&game.start, rules, backend)))
        };
        games.iter().map(finish).collect()
    }

    fn job(&self, rules: Rules) -> Option<Job<'_>> {
        let Steps::FourByFour(steps) = &self.steps else { return None };
        Some(Job { start: self.start.as_4x4()?, steps, rules })
    }

    /// Plays whatever the fast kernels left, and so explains the step that stopped them.
    fn finish(&self, mut player: Player) -> Result<Outcome, Error> {
        for step in self.steps_from(player.moves() as usize) {
            player.step(step.into())?;
        }
        Ok(player.outcome())
    }
}
