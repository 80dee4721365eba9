//! Finds the best move on a board of any size.

use std::{cell::LazyCell, ops::ControlFlow};

use tilt2048_engine::{Direction, Game, Grid, Shape};
use tilt2048_player::Player;
use tilt2048_review::analysis::{Analyser, AnalysisError, Measure, Progress};

use crate::commands::analyse::words;

pub(crate) const DEFAULT_PLY: usize = 3;

/// The player answers for 4x4, and the exact analysis for any other size.
pub(crate) struct Advisers {
    player: LazyCell<Player, Box<dyn FnOnce() -> Player>>,
    analyser: Analyser,
}

/// The values of the four directions on one board.
pub(crate) struct Hint {
    pub(crate) board: Grid,
    pub(crate) values: [Option<f64>; 4],
    /// The values as they are printed.
    pub(crate) figures: [String; 4],
    pub(crate) best: Option<Direction>,
    /// `None` for the player's estimate.
    pub(crate) measure: Option<Measure>,
    pub(crate) is_downgraded: bool,
}

impl Hint {
    pub(crate) fn measure_name(&self) -> &'static str {
        self.measure.map_or("estimate", Measure::name)
    }
}

impl Advisers {
    /// The player is made only when a 4x4 board needs it.
    pub(crate) fn new(player: impl FnOnce() -> Player + 'static, analyser: Analyser) -> Self {
        Self { player: LazyCell::new(Box::new(player)), analyser }
    }

    /// `watch` is told how a long analysis is getting on.
    pub(crate) fn hint(
        &self,
        board: Grid,
        watch: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Result<Hint, AnalysisError> {
        if board.shape() == Shape::CLASSIC
            && let Ok(found) = self.player.values(&board)
        {
            let values = Direction::ALL.map(|direction| found.get(direction).map(f64::from));
            let figures = values
                .map(|value| value.map_or(words::NO_MOVE.into(), |points| words::with_commas(points, 0)));
            let is_downgraded = self.player.downgrades(&board);
            return Ok(Hint { board, values, figures, best: found.best(), measure: None, is_downgraded });
        }
        let game = Game::new(board, []).expect("no step is off the board");
        let analysis = self.analyser.analyse_watched(&[game], watch).remove(0)?;
        let position = analysis.positions().next().expect("a game has its start");
        Ok(Hint {
            board,
            values: Direction::ALL.map(|direction| position.value(direction)),
            figures: words::figures(&position, analysis.measure()),
            best: position.best(),
            measure: Some(analysis.measure()),
            is_downgraded: false,
        })
    }
}
