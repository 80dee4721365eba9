//! Plays whole games on all threads.

use std::{
    collections::BTreeMap,
    ops::ControlFlow,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use fearless_simd::{Level, Simd, dispatch};
use tilt2048_board::{Dealer, Grid, Step};

use crate::{Player, PlayerError, position::Position, search::Search};

/// A start, and the steps from it.
type Game = (Grid, Vec<Step>);

impl Player {
    /// Plays the first so many games of a seed to their ends, on rayon's current pool, and gives each one's opening and
    /// steps to `report`, in order, until that breaks.
    ///
    /// The tiles are those of [`Dealer`], so the number of threads changes no game.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    /// use tilt2048_engine::{Game, Rules};
    /// use tilt2048_player::{Network, Player};
    ///
    /// Player::new(Network::built_in(), 1)?.play(2, 7, |opening, steps| {
    ///     let game = Game::new(opening, steps).unwrap();
    ///     assert!(game.replay(Rules::Strict).is_ok_and(|outcome| outcome.is_over()));
    ///     ControlFlow::Continue(())
    /// });
    /// # Ok::<(), tilt2048_player::PlayerError>(())
    /// ```
    pub fn play(&self, games: u64, seed: u64, report: impl FnMut(Grid, Vec<Step>) -> ControlFlow<()> + Send) {
        self.play_from(None, games, seed, report).expect("an opening is 4x4");
    }

    /// Like [`play`](Self::play), with `start`, if there is one, in place of each game's opening.
    ///
    /// # Errors
    ///
    /// If it is not 4x4.
    pub fn play_from(
        &self,
        start: Option<&Grid>,
        games: u64,
        seed: u64,
        report: impl FnMut(Grid, Vec<Step>) -> ControlFlow<()> + Send,
    ) -> Result<(), PlayerError> {
        start.map(Position::new).transpose()?;
        let started = AtomicU64::new(0);
        let order = Mutex::new(Order { next: Some(0), waiting: BTreeMap::new(), report });
        rayon::broadcast(|_| {
            let mut search = self.search();
            while let index = started.fetch_add(1, Relaxed)
                && index < games
            {
                let dealer = Dealer::new(seed, index);
                let start = start.copied().unwrap_or_else(|| dealer.opening().into());
                let game = dispatch!(Level::new(), simd => play_game(simd, &mut search, start, dealer));
                if order.lock().unwrap_or_else(PoisonError::into_inner).add(index, game).is_break() {
                    break;
                }
            }
        });
        Ok(())
    }
}

#[inline(always)]
fn play_game<S: Simd>(simd: S, search: &mut Search<'_>, start: Grid, mut dealer: Dealer) -> Game {
    let mut position = Position::new(&start).expect("the start is 4x4");
    let mut steps = Vec::new();
    while let Some(direction) = search.values(simd, &position).best() {
        position.slide(direction);
        let (cell, spawn) = position.spawn(&mut dealer);
        steps.push(Step { direction, cell, spawn });
    }
    (start, steps)
}

/// Reports games in order, whichever ends first.
struct Order<F> {
    /// The index of the game that is due, or `None` once no more are wanted.
    next: Option<u64>,
    waiting: BTreeMap<u64, Game>,
    report: F,
}

impl<F: FnMut(Grid, Vec<Step>) -> ControlFlow<()>> Order<F> {
    fn add(&mut self, index: u64, game: Game) -> ControlFlow<()> {
        self.waiting.insert(index, game);
        while let Some(next) = self.next {
            let Some((opening, steps)) = self.waiting.remove(&next) else { return ControlFlow::Continue(()) };
            self.next = (self.report)(opening, steps).is_continue().then_some(next + 1);
        }
        ControlFlow::Break(())
    }
}
