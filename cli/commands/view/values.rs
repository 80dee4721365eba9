//! The value of each direction on each board, as the page shows it.

use std::collections::BTreeMap;

use serde::Serialize;
use tilt2048_engine::Direction;
use tilt2048_review::analysis::Analysis;

use crate::commands::analyse::words;

#[derive(Serialize)]
pub(super) struct Values {
    title: String,
    /// The positions whose figures have another title.
    other_titles: BTreeMap<usize, &'static str>,
    /// The positions whose figures are downgraded.
    downgraded: Vec<u64>,
    /// What the page says if the game has no mistake.
    no_mistake: &'static str,
    /// For each position, the values of the directions, clockwise from up and with `|` between them.
    figures: Vec<String>,
    /// For each position, a bit for each direction that loses nothing.
    best: Vec<u8>,
}

impl From<&Analysis> for Values {
    fn from(analysis: &Analysis) -> Self {
        let measure = analysis.measure();
        let (mut figures, mut best): (Vec<_>, Vec<_>) = analysis
            .positions()
            .map(|position| {
                let best = bits(|direction| position.loss_of(direction) == Some(0.0));
                (words::figures(&position, measure).join("|"), best)
            })
            .unzip();
        // The sentence about a mistake has the figures of its rollouts, and those of the search would contradict it.
        let mut other_titles = BTreeMap::new();
        for mistake in analysis.mistakes() {
            let Some(trial_figures) = words::trial_figures(&mistake) else { continue };
            let at = mistake.move_number as usize - 1;
            figures[at] = trial_figures.join("|");
            best[at] = bits(|direction| mistake.best() == Some(direction));
            other_titles.insert(at, words::TRIAL_TITLE);
        }
        Self {
            title: words::title(measure),
            other_titles,
            downgraded: analysis
                .positions()
                .filter(|at| at.is_downgraded)
                .map(|at| at.move_number - 1)
                .collect(),
            no_mistake: words::no_mistake(measure),
            figures,
            best,
        }
    }
}

fn bits(is_set: impl Fn(Direction) -> bool) -> u8 {
    Direction::ALL.into_iter().rfold(0, |bits, direction| bits << 1 | u8::from(is_set(direction)))
}
