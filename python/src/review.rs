//! The figures of `stats` and the findings of `audit`.

use pyo3::{prelude::*, types::PyDict};
use pythonize::pythonize;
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
) -> PyResult<Bound<'py, PyAny>> {
    let mut reading = Reading::start(source, strict, false)?;
    let mut summary = Summary::default();
    while let Some(report) = reading.next(py)? {
        match &report.event {
            Event::Finished(outcome) if outcome.is_over() || !only_finished => summary.add(outcome),
            Event::Failed(error) => {
                summary.add_failed();
                warn_of_skip(py, &bad_game(py, &report, error)?)?;
            }
            _ => {}
        }
    }
    if summary.sizes().len() > 1 {
        let sizes: Vec<String> = summary.sizes().map(|(rows, cols)| format!("{rows}x{cols}")).collect();
        warn(py, format!("these figures pool boards of different sizes: {}", sizes.join(", ")))?;
    }
    Ok(pythonize(py, &summary)?)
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
