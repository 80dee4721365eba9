//! `analyse`: the value of each action on each board of some games, as columns.

use std::{
    ops::ControlFlow,
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
};

use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray2};
use pyo3::{
    exceptions::{PyMemoryError, PyRuntimeError},
    prelude::*,
    types::PyDict,
};
use tilt2048_engine::{Direction, Event, Game, GameCollector, Grid, Place};
use tilt2048_enumerate::{Analyser, Analysis, AnalysisError};

use crate::{
    boards::value_error,
    reading::{OwnedReport, PATIENCE, Reading, Size, warn_of_skip},
    source::Source,
};

#[derive(FromPyObject)]
pub(crate) enum Subject<'py> {
    /// The exponents of one board.
    Board(PyReadonlyArray2<'py, u8>),
    Games(Source<'py>),
}

#[pyfunction]
pub(crate) fn analyse<'py>(
    py: Python<'py>,
    subject: Subject<'_>,
    goal: Option<u64>,
    depth: Option<u32>,
    max_memory: u64,
    skips_errors: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let analyser = Analyser::new().max_memory(max_memory);
    let analyser = goal.map_or(Ok(analyser), |goal| analyser.goal(goal)).map_err(value_error)?;
    let analyser = depth.map_or(Ok(analyser), |depth| analyser.depth(depth)).map_err(value_error)?;
    let source = match subject {
        Subject::Board(board) => return analyse_board(py, analyser, &board),
        Subject::Games(source) => source,
    };
    let refuse = |error: PyErr| {
        if skips_errors { warn_of_skip(py, &error) } else { Err(error) }
    };
    let unsupported = |report: &OwnedReport, reason: &str, place: Place| {
        refuse(report.error(py, "unsupported", reason, Some(place), None)?)
    };

    let mut reading = Reading::start(source, true, true)?;
    let mut size = Size::default();
    let mut gatherer = GameCollector::default();
    let mut games = Vec::new();
    let mut subjects = Vec::new();
    while let Some(report) = reading.next(py)? {
        match &report.event {
            Event::Failed(error) => refuse(report.failure(py, error)?)?,
            Event::Finished(_) => {
                let (game, place) = gatherer.take().expect("a good game has started");
                let board = game.start();
                let too_large =
                    analyser.measure(board.rows(), board.cols()).err().map(|error| error.to_string());
                if let Some(reason) = too_large.or_else(|| size.refuse(board)) {
                    unsupported(&report, &reason, place)?;
                } else {
                    games.push(game);
                    subjects.push((report, place));
                }
            }
            event => gatherer.add(event),
        }
    }
    let mut analyses = Vec::new();
    for (result, (report, place)) in interruptibly(py, analyser, &games)?.into_iter().zip(subjects) {
        match result {
            Ok(analysis) => analyses.push(analysis),
            Err(error @ AnalysisError::OutOfMemory { .. }) => return Err(failure(error)),
            Err(error) => unsupported(&report, &error.to_string(), place)?,
        }
    }
    columns(py, &analyses, size)
}

fn analyse_board<'py>(
    py: Python<'py>,
    analyser: Analyser,
    board: &PyReadonlyArray2<'_, u8>,
) -> PyResult<Bound<'py, PyDict>> {
    let (rows, cols) = board.as_array().dim();
    let board = Grid::from_exponents(rows, cols, board.as_slice()?).map_err(value_error)?;
    let analysis = interruptibly(py, analyser, &[Game::new(board, []).map_err(value_error)?])?
        .remove(0)
        .map_err(failure)?;
    columns(py, &[analysis], Size(Some((rows, cols))))
}

fn failure(error: AnalysisError) -> PyErr {
    match error {
        AnalysisError::OutOfMemory { .. } => PyMemoryError::new_err(format!("{error}; raise max_memory")),
        _ => value_error(error),
    }
}

/// Analyses the games while it watches for Ctrl-C. Each call has a thread pool of its own, because a forked child
/// would lack the threads of a lasting one.
fn interruptibly(
    py: Python<'_>,
    analyser: Analyser,
    games: &[Game],
) -> PyResult<Vec<Result<Analysis, AnalysisError>>> {
    let pool = rayon::ThreadPoolBuilder::new()
        .build()
        .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let is_stopped = &AtomicBool::new(false);
    let (sender, results) = mpsc::channel();
    let watch = |_| if is_stopped.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    py.detach(move || {
        thread::scope(|scope| {
            scope.spawn(move || sender.send(pool.install(|| analyser.analyse_watched(games, watch))).is_ok());
            loop {
                match results.recv_timeout(PATIENCE) {
                    Ok(results) => return Ok(results),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| is_stopped.store(true, Relaxed))?,
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the analysis failed"));
                    }
                }
            }
        })
    })
}

fn columns<'py>(py: Python<'py>, analyses: &[Analysis], size: Size) -> PyResult<Bound<'py, PyDict>> {
    let mut episodes = vec![];
    let mut moves = vec![];
    let mut boards = vec![];
    let mut played = vec![];
    let mut values = vec![];
    let mut losses = vec![];
    for (episode, analysis) in (0_i64..).zip(analyses) {
        for position in analysis.positions() {
            episodes.push(episode);
            moves.push(position.move_number as i64);
            boards.extend_from_slice(position.board.exponents());
            played.push(position.played.map_or(-1, |direction| direction as i8));
            values.extend(Direction::ALL.map(|direction| position.value(direction).unwrap_or(f64::NAN)));
            losses.push(position.loss().unwrap_or(f64::NAN));
        }
    }
    let columns = PyDict::new(py);
    let count = moves.len();
    columns.set_item("episode", episodes.into_pyarray(py))?;
    columns.set_item("move", moves.into_pyarray(py))?;
    columns.set_item("board", boards.into_pyarray(py).reshape(size.shape(count))?)?;
    columns.set_item("played", played.into_pyarray(py))?;
    columns.set_item("values", values.into_pyarray(py).reshape([count, 4])?)?;
    columns.set_item("loss", losses.into_pyarray(py))?;
    Ok(columns)
}
