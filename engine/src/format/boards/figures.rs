//! The figures that a log states beside its boards: numbers of games, counts of moves, scores and rewards.
//!
//! A number or a count can announce a new game. A score or a reward is checked against what each slide earns.

use std::cmp::Ordering;

use super::*;

/// What each of a layout's figures says beside one board. One that says nothing is blank.
pub(super) type Stated = [Value; MAX_FIGURES];

/// The most that the step before a log's first board can have scored: two 4s that merge.
const FIRST_REWARD: u64 = 8;

/// A score that a log states, beside the one that the rules give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Check {
    pub(super) stated: Value,
    pub(super) expected: u64,
    /// How the stated figure compares, if it must be the expected one.
    pub(super) order: Ordering,
    /// Tiles have merged since the last comparison.
    pub(super) has_scored: bool,
}

/// The index of a figure that is wrong, and how.
type Wrong = (usize, Check);

/// Follows one field of scores through the games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    /// What the field should say. A running score goes on from the log's own last figure, so that one raised
    /// score is one error.
    expected: u64,
    origin: Origin,
    /// A figure that waits for the step that it tells of.
    waiting: Option<Value>,
    /// The latest step has been compared, so a figure beside a repeated board may be lower.
    is_compared: bool,
    has_scored: bool,
}

/// What a game's first figure is compared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Origin {
    /// The log starts in mid-game, so any figure will do.
    #[default]
    Unknown,
    /// The game starts from nothing, or from the score that the log carries over from the game before.
    Opening { carried: u64 },
    /// The first figure has come.
    Known,
}

impl Tally {
    pub(super) fn start_game(&mut self, board: &Grid) {
        let is_early = board.is_opening() || follows_an_opening(board);
        let origin = if is_early { Origin::Opening { carried: self.expected } } else { Origin::Unknown };
        *self = Self { origin, ..Self::default() };
    }

    /// Takes a board, with the figure beside it and the reward of the slide to it, if it has them.
    pub(super) fn take(&mut self, way: Scoring, stated: Option<Value>, reward: Option<u64>) -> Option<Check> {
        let late = stated.filter(|_| way.timing == Timing::Late).map(|stated| self.compare(stated));
        if let Some(reward) = reward {
            self.expected = if way.is_running { self.expected.saturating_add(reward) } else { reward };
            self.origin = if way.is_running { self.origin } else { Origin::Known };
            self.is_compared = false;
            self.has_scored |= reward > 0;
        }
        match way.timing {
            Timing::Late => late,
            Timing::After => stated.map(|stated| self.compare(stated)),
            Timing::Before => {
                let due = self.waiting.take_if(|_| reward.is_some());
                self.waiting = stated.or(self.waiting);
                due.map(|stated| self.compare(stated))
            }
        }
    }

    fn compare(&mut self, value: Value) -> Check {
        let has_scored = std::mem::take(&mut self.has_scored);
        let found = Check { stated: value, expected: self.expected, order: Ordering::Equal, has_scored };
        let Some(stated) = value.number() else {
            let is_high = value.real() > Some(self.expected as f64);
            return Check { order: if is_high { Ordering::Greater } else { Ordering::Less }, ..found };
        };
        let excess = stated.checked_sub(self.expected);
        let is_allowed = match std::mem::replace(&mut self.origin, Origin::Known) {
            Origin::Unknown => true,
            Origin::Opening { carried } => excess.is_some_and(|more| more <= FIRST_REWARD || more == carried),
            Origin::Known => self.is_compared && excess.is_none(),
        };
        (self.is_compared, self.expected) = (true, stated);
        if is_allowed { found } else { Check { order: stated.cmp(&found.expected), ..found } }
    }
}

/// What the figures of one game after another have said so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Ledger {
    pub(super) latest: Stated,
    /// The directions that explain the game's latest slide.
    pub(super) last_ways: Option<Directions>,
    /// For each field of scores, the highest figure in this game that could not be checked against a step.
    pub(super) claims: Stated,
    tallies: [Tally; MAX_FIGURES],
}

impl Ledger {
    /// A new game begins where the game's number changes, or a count of moves starts again. A count that only goes back
    /// is an undo. A number below a board is read with the next, and is heeded only `in_hindsight`.
    pub(super) fn says(&self, figures: &[Figure], stated: &Stated, in_hindsight: bool) -> Said {
        let (mut is_same, mut goes_on) = (false, false);
        for ((figure, old), &new) in figures.iter().zip(self.latest).zip(stated) {
            match (figure.meaning, old.number().zip(new.number())) {
                _ if old == Value::BLANK || new == Value::BLANK || (figure.is_trailing && !in_hindsight) => {}
                (Meaning::GameNumber, _) if new != old => return Said::NewGame,
                (Meaning::GameNumber, _) => is_same = true,
                (Meaning::MoveCount, Some((old, new))) if new <= 1 && new < old => return Said::NewGame,
                (Meaning::MoveCount, Some((old, new))) => goes_on |= new > old,
                _ => {}
            }
        }
        if is_same && goes_on { Said::SameGame } else { Said::Nothing }
    }

    pub(super) fn claim(&mut self, figure: usize, value: Value) {
        if value.real() > self.claims[figure].real() {
            self.claims[figure] = value;
        }
    }

    /// What a field of running scores should say now, if that is known.
    pub(super) fn running_score(&self, figures: &[Figure], index: usize) -> Option<u64> {
        let Tally { expected, origin, .. } = self.tallies[index];
        (figures[index].scoring()?.is_running && origin == Origin::Known).then_some(expected)
    }

    pub(super) fn start_game(&mut self, figures: &[Figure], board: &Grid) {
        let scoring = figures.iter().zip(&mut self.tallies).filter(|(figure, _)| figure.scoring().is_some());
        scoring.for_each(|(_, tally)| tally.start_game(board));
        (self.claims, self.last_ways) = Default::default();
    }

    /// Remembers what the figures say beside a board.
    pub(super) fn note(&mut self, figures: &[Figure], stated: &Stated) {
        for (latest, &value) in self.latest.iter_mut().zip(stated).take(figures.len()) {
            *latest = if value == Value::BLANK { *latest } else { value };
        }
    }

    /// Takes a board, with the reward of the slide to it if it has one, and returns the figure that is most wrong.
    /// A figure that is too high is always wrong. A score that is too low is, unless another field has it right.
    pub(super) fn take(&mut self, figures: &[Figure], stated: &Stated, reward: Option<u64>) -> Option<Wrong> {
        self.note(figures, stated);
        let (mut high, mut low, mut high_reward, mut has_agreed) = (None, None, None, false);
        for (index, (figure, &value)) in figures.iter().zip(stated).enumerate() {
            if figure.meaning == Meaning::FinalScore {
                self.claim(index, value);
            }
            let Some(way) = figure.scoring() else { continue };
            let Some(found) = self.tallies[index].take(way, value.figure(), reward) else { continue };
            match (figure.is_score(), found.order) {
                (true, Ordering::Greater) => high = Some((index, found)),
                (true, Ordering::Less) => low = Some((index, found)),
                (true, Ordering::Equal) => has_agreed = true,
                (false, Ordering::Greater) => high_reward = Some((index, found)),
                _ => {}
            }
        }
        high.or(low.filter(|_| !has_agreed)).or(high_reward)
    }
}
