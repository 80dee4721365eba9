//! The analyses behind the page of `view --analyse`.

use std::slice;

use tilt2048_engine::Game;
use tilt2048_review::analysis::{Analyser, Analysis, AnalysisError};

use crate::{commands::searches, output::console::Console};

pub(super) struct Review {
    /// The game by the measure that was asked for.
    pub(super) analysis: Analysis,
    /// The game by the chance of survival, unless that is the measure already.
    survival: Option<Analysis>,
}

impl Review {
    pub(super) fn of(game: &Game, analyser: &Analyser, console: &mut Console) -> Result<Self, AnalysisError> {
        let watch = searches::watch("", console);
        let analyse = |analyser: &Analyser| analyser.analyse_watched(slice::from_ref(game), &watch).remove(0);
        let analysis = analyse(analyser)?;
        let survival = match analysis.measure().depth() {
            Some(_) => None,
            None => Some(analyse(&Analyser::new().depth(Analyser::DEFAULT_DEPTH)?)?),
        };
        Ok(Self { analysis, survival })
    }

    pub(super) fn survival(&self) -> &Analysis {
        self.survival.as_ref().unwrap_or(&self.analysis)
    }
}
