//! One thread's self-play.

use fearless_simd::Simd;
use tilt2048_board::{Board, Dealer};

use super::{Scores, stages::Stages, update::SharedWeights};
use crate::batch::{Batch, Move};

/// A move waits for its weights to come from memory, so several games take their turns together.
const GAMES: usize = 8;

/// It has cache lines of its own.
#[derive(Debug)]
#[repr(align(128))]
pub(super) struct Learner {
    dealer: Dealer,
    /// The key of the rolls that choose the games' starts.
    key: u64,
    games_ended: u64,
    boards: [Board; GAMES],
    games: [Game; GAMES],
    /// The game whose move is next. All games choose their moves before the first plays.
    turn: usize,
    choices: [Option<Move>; GAMES],
    stages: Stages,
    pub(super) has_diverged: bool,
}

#[derive(Debug, Default)]
struct Game {
    /// The slid boards so far, each with the score of its slide.
    path: Vec<(Board, f32)>,
    is_from_opening: bool,
}

impl Learner {
    pub(super) fn new(seed: u64, index: u64) -> Self {
        let mut learner = Self {
            dealer: Dealer::new(seed, index),
            key: Dealer::key(seed, !index),
            games_ended: 0,
            boards: [Board::EMPTY; GAMES],
            games: Default::default(),
            turn: 0,
            choices: [None; GAMES],
            stages: Stages::default(),
            has_diverged: false,
        };
        (0..GAMES).for_each(|game| learner.start(game, None));
        learner
    }

    #[inline(always)]
    pub(super) fn play<S: Simd>(&mut self, simd: S, weights: &SharedWeights<'_>, mut moves: u64) -> Scores {
        let mut scores = Scores::default();
        let mut batch = Batch::default();
        while moves > 0 {
            let game = self.turn;
            self.turn = (game + 1) % GAMES;
            if game == 0 {
                batch.fill(&self.boards);
                batch.locate(simd, &weights.lookup, |next| next.slid);
                batch.prefetch(&weights.lookup);
                batch
                    .add_values(&weights.lookup, |next, value| if next.has_overflowed { 0.0 } else { value });
                self.choices = batch.best_moves();
            }
            match self.choices[game] {
                Some(best) if !best.has_overflowed => {
                    self.games[game].path.push((best.slid, best.score));
                    self.boards[game] = best.slid;
                    self.dealer.spawn(&mut self.boards[game]);
                    moves -= 1;
                }
                last => {
                    let target = last.map_or(0.0, |last| last.value);
                    self.has_diverged |= !weights.learn(simd, &self.games[game].path, target);
                    self.end(game, weights.recipe.restarts, &mut scores);
                }
            }
        }
        scores
    }

    fn end(&mut self, game: usize, has_stages: bool, scores: &mut Scores) {
        let Game { path, is_from_opening } = &self.games[game];
        if *is_from_opening {
            scores.add(path.iter().map(|&(_, score)| score as u64).sum(), self.boards[game].max_tile());
        }
        self.games_ended += 1;
        let roll = Dealer::roll(self.key, self.games_ended);
        let start = if has_stages { self.stages.next_start(path, roll) } else { None };
        self.start(game, start);
    }

    fn start(&mut self, game: usize, slid: Option<Board>) {
        self.games[game].path.clear();
        self.games[game].is_from_opening = slid.is_none();
        self.boards[game] = slid.unwrap_or(Board::EMPTY);
        // A dealer has only one opening, but two spawns on an empty board make another.
        for _ in 0..=usize::from(slid.is_none()) {
            self.dealer.spawn(&mut self.boards[game]);
        }
    }
}
