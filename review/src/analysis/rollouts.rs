//! Confirms by play the mistakes that the player's search suspects.
//!
//! A network misjudges boards that its own games never meet, so a large loss in the search is often false. The search
//! therefore only nominates. For each nominee, the player plays on many times from the slide that was played, and as
//! often from the one that the search prefers, on the same seeds. The loss is the mean difference of the two results.
//!
//! Even that loss may only show that this player handles one of the two boards badly. So a mistake needs a second
//! opinion: longer rollouts by a player with no search, whose weaknesses are different.

use rayon::prelude::*;
use tilt2048_engine::Dealer;
use tilt2048_player::{Player, Rollout};

use super::{AnalysisError, Position, Progress, Watch, game::MISTAKES};

/// How many of a game's largest losses are tried.
pub(super) const NOMINEES: usize = 20;

/// The least share of the best move's points that a mistake loses, and that a blunder does.
const MISTAKE_SHARE: f64 = 0.1;
const BLUNDER_SHARE: f64 = 0.3;

/// Rollouts come in rounds, and stop after any round that makes the answer clear.
const ROUND: usize = 40;
const MAX_ROUNDS: usize = 5;

/// The rollouts that measure a loss, and those that give the second opinion.
const FIRST: Method = Method { seed: 1, ply: 2, moves: Rollouts::MOVES };
const SECOND: Method = Method { seed: 2, ply: 1, moves: 200 };

/// What came of playing on many times from the move that was played, and from the best one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rollouts {
    /// The mean of the points after the best move, less their mean after the one that was played.
    pub loss: f64,
    /// The standard error of the loss.
    pub standard_error: f64,
    /// The mean of the points after the best move.
    pub best_points: f64,
    /// The share of the rollouts that survived after the move that was played.
    pub survived_played: f64,
    /// The share of the rollouts that survived after the best move.
    pub survived_best: f64,
}

impl Rollouts {
    /// How many moves each rollout of a mistake lasts, if it survives.
    pub const MOVES: usize = 30;

    /// Sums up pairs of rollouts, each from the move that was played and from the best one. It needs two pairs or more.
    pub fn of(pairs: &[[Rollout; 2]]) -> Self {
        let count = pairs.len() as f64;
        let mean = |figure: &dyn Fn(&[Rollout; 2]) -> f64| pairs.iter().map(figure).sum::<f64>() / count;
        let loss = mean(&|[played, best]| best.points - played.points);
        let variance = mean(&|[played, best]| (best.points - played.points - loss).powi(2));
        Self {
            loss,
            standard_error: (variance / (count - 1.0)).sqrt(),
            best_points: mean(&|[_, best]| best.points),
            survived_played: mean(&|[played, _]| played.has_survived.into()),
            survived_best: mean(&|[_, best]| best.has_survived.into()),
        }
    }

    /// The loss as a share of the best move's points. That of a mistake is from 0.1 to 1.
    pub fn share(&self) -> f64 {
        self.loss / self.best_points
    }

    /// `blunder` for a share of 0.3 or more, and otherwise `mistake`.
    pub fn grade(&self) -> &'static str {
        if self.share() >= BLUNDER_SHARE { "blunder" } else { "mistake" }
    }

    fn shows_a_mistake(&self) -> bool {
        self.loss > 3.0 * self.standard_error && self.share() >= MISTAKE_SHARE
    }

    /// Whether more rollouts are needed to place the share above or below `bar`, or to state it to a few points.
    fn is_open(&self, bar: f64) -> bool {
        let error = self.standard_error / self.best_points;
        let is_far_above = self.share() - 3.0 * error > bar && error < 0.03;
        self.share() + 2.0 * error > bar && error > 0.01 && !is_far_above
    }
}

/// A way to play on from a nominee.
struct Method {
    seed: u64,
    ply: usize,
    moves: usize,
}

/// One nominee's rollouts so far.
struct Trial<'a> {
    nominee: &'a Position,
    method: &'a Method,
    pairs: Vec<[Rollout; 2]>,
}

impl<'a> Trial<'a> {
    fn new(nominee: &'a Position, method: &'a Method) -> Self {
        Self { nominee, method, pairs: Vec::new() }
    }

    fn play_round(&mut self, player: &Player) {
        let Self { nominee, method, pairs } = self;
        let player = player.with_ply(method.ply).expect("a method has one or two plies");
        let directions =
            [nominee.played, nominee.best()].map(|way| way.expect("a nominee has lost something"));
        let pair = |run: usize| {
            directions.map(|direction| {
                let dealer = Dealer::new(method.seed, run as u64);
                let rollout = player.rollout(&nominee.board, direction, method.moves, dealer);
                rollout.expect("the board is 4x4, and both slides have values")
            })
        };
        pairs.par_extend((pairs.len()..pairs.len() + ROUND).into_par_iter().map(pair));
    }

    fn result(&self) -> Rollouts {
        Rollouts::of(&self.pairs)
    }
}

/// The nominees that prove to be mistakes, each with its rollouts: up to five, the largest share first.
pub(super) fn confirm(
    nominees: &[Position],
    player: &Player,
    watch: &Watch<'_>,
) -> Result<Vec<Position>, AnalysisError> {
    let mut trials: Vec<_> = nominees.iter().map(|nominee| Trial::new(nominee, &FIRST)).collect();
    // The share that a nominee must beat to be listed.
    let mut bar = MISTAKE_SHARE;
    let mut mistakes = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let mut open: Vec<_> =
            trials.iter_mut().filter(|trial| trial.pairs.is_empty() || trial.result().is_open(bar)).collect();
        let progress = Progress::Confirming(nominees.len() - open.len(), nominees.len());
        open.par_iter_mut().try_for_each(|trial| watch.tell(progress).map(|()| trial.play_round(player)))?;
        mistakes = trials.iter().map(|trial| (trial.nominee, trial.result())).collect();
        mistakes.retain(|(_, rollouts)| rollouts.shows_a_mistake());
        mistakes.sort_by(|(_, a), (_, b)| b.share().total_cmp(&a.share()));
        bar = mistakes.get(MISTAKES - 1).map_or(MISTAKE_SHARE, |(_, last)| last.share());
    }

    let mut confirmed = Vec::new();
    for (nominee, rollouts) in mistakes {
        watch.tell(Progress::Confirming(nominees.len(), nominees.len()))?;
        if confirmed.len() < MISTAKES && is_seconded(nominee, player) {
            let mut mistake = *nominee;
            mistake.rollouts = Some(rollouts);
            confirmed.push(mistake);
        }
    }
    Ok(confirmed)
}

fn is_seconded(nominee: &Position, player: &Player) -> bool {
    let mut trial = Trial::new(nominee, &SECOND);
    for _ in 0..MAX_ROUNDS {
        trial.play_round(player);
        let Rollouts { loss, standard_error, .. } = trial.result();
        if loss.abs() > 4.0 * standard_error {
            break;
        }
    }
    let Rollouts { loss, standard_error, .. } = trial.result();
    loss > standard_error
}
