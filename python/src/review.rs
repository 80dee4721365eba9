//! The figures of `stats` and the findings of `audit`.

use std::{collections::BTreeMap, iter};

use pyo3::{prelude::*, types::PyDict};
use tilt2048_engine::{Batch, Event, Replay, Replayer};
use tilt2048_review::{
    audit::{Auditor, Evidence, Finding},
    stats::Summary,
};

use crate::{
    boards::value_error,
    reading::{Reading, bad_game, heed, next_result, warn, warn_of_skip},
    source::Source,
};

/// Returns what the command `stats --json` prints.
#[pyfunction]
pub(crate) fn stats<'py>(
    py: Python<'py>,
    source: Source<'_>,
    strict: bool,
    only_finished: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let mut reading = Reading::start(source, strict, false)?;
    let mut good = Summary::default();
    let mut failed = 0;
    while let Some(report) = reading.next(py)? {
        match &report.event {
            Event::Finished(outcome) if outcome.is_over() || !only_finished => good.add(outcome),
            Event::Failed(error) => {
                failed += 1;
                warn_of_skip(py, &bad_game(py, &report, error)?)?;
            }
            _ => {}
        }
    }
    if good.sizes().len() > 1 {
        let sizes: Vec<String> = good.sizes().map(|(rows, cols)| format!("{rows}x{cols}")).collect();
        warn(py, format!("these figures pool boards of different sizes: {}", sizes.join(", ")))?;
    }
    let tiles = iter::successors(Some(2), |tile: &u64| tile.checked_mul(2));
    let reached = tiles.map(|tile| (tile, good.reached(tile))).take_while(|&(_, games)| games > 0);
    let interval = good.mean_score_interval();

    let figures = PyDict::new(py);
    figures.set_item("games", good.games() + failed)?;
    figures.set_item("failed", failed)?;
    figures.set_item("moves", good.moves())?;
    figures.set_item("mean_score", good.mean_score())?;
    figures.set_item("max_score", good.max_score())?;
    figures.set_item("reached", reached.collect::<BTreeMap<_, _>>())?;
    figures.set_item("sd_score", good.sd_score())?;
    figures.set_item("median_score", good.median_score())?;
    figures.set_item("mean_score_low", interval.map(|interval| interval.low))?;
    figures.set_item("mean_score_high", interval.map(|interval| interval.high))?;
    figures.set_item("finished", good.finished())?;
    figures.set_item("from_opening", good.from_opening())?;
    figures.set_item("four_share", good.four_share())?;
    figures.set_item("ended", good.ended().collect::<BTreeMap<_, _>>())?;
    figures.set_item("idle_moves", good.idle_moves())?;
    figures.set_item("mean_score_finished", good.mean_score_finished())?;
    Ok(figures)
}

/// Returns a dict for each finding. The audit runs on the replay's threads, and Python hears only of bad games.
#[pyfunction]
pub(crate) fn audit<'py>(
    py: Python<'py>,
    source: Source<'_>,
    four_chance: f64,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let mut auditor = Auditor::new().four_chance(four_chance).map_err(value_error)?;
    let digest = |batch: Batch| {
        let mut evidence = Evidence::default();
        let problems = batch.filter(|report| {
            evidence.add(report);
            matches!(report.event, Event::Failed(_) | Event::Warning { .. } | Event::Unreadable(_))
        });
        vec![(evidence, problems)]
    };
    let mut replay = Replay::start(&Auditor::prepare(Replayer::new()), source.into_inputs()?, digest)?;
    let mut findings = Vec::new();
    while let Some((evidence, problems)) = next_result(py, &mut replay)? {
        for report in problems {
            heed(py, &report)?;
            if let Event::Failed(error) = &report.event {
                warn_of_skip(py, &bad_game(py, &report, error)?)?;
            }
        }
        py.detach(|| findings.extend(auditor.weigh(evidence)));
    }
    py.detach(|| findings.extend(auditor.finish()));
    findings.iter().map(|finding| row(py, finding)).collect()
}

fn row<'py>(py: Python<'py>, finding: &Finding) -> PyResult<Bound<'py, PyDict>> {
    let other = finding.other.as_ref();
    let pairs = finding.pairs.iter().map(|pair| (pair.game, pair.other_game, pair.moves));
    let row = PyDict::new(py);
    row.set_item("kind", finding.kind.name())?;
    row.set_item("file", &finding.file)?;
    row.set_item("game", finding.game)?;
    row.set_item("message", &finding.message)?;
    row.set_item("other_file", other.map(|other| &other.file))?;
    // A finding about two whole files names a game in neither.
    row.set_item("other_game", finding.game.and(other).map(|other| other.game))?;
    row.set_item("moves", other.map(|other| other.moves))?;
    row.set_item("pairs", pairs.collect::<Vec<_>>())?;
    Ok(row)
}
