//! The figures of `stats` and the findings of `audit`.

use pyo3::prelude::*;
use pythonize::pythonize;
use tilt2048_engine::{Batch, Event, Replay, Replayer};
use tilt2048_review::{
    audit::{Auditor, Evidence},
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
        let sizes: Vec<String> = summary.sizes().map(|size| size.to_string()).collect();
        warn(py, format!("these figures pool boards of different sizes: {}", sizes.join(", ")))?;
    }
    Ok(pythonize(py, &summary)?)
}

/// Returns what `audit --json` prints. The audit runs on the replay's threads, and Python hears only of bad games.
#[pyfunction]
pub(crate) fn audit<'py>(
    py: Python<'py>,
    source: Source<'_>,
    four_chance: f64,
) -> PyResult<Bound<'py, PyAny>> {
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
    Ok(pythonize(py, &findings)?)
}
