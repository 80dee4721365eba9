//! Waits for a replay without the GIL, and turns its problems into Python's exceptions and warnings.

use std::{io, process, sync::Arc, time::Duration};

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::{exceptions::PyOSError, prelude::*, types::PyDict};
use tilt2048_engine::{Error, Event, Grid, Place, Replay, Replayer, Report, Rules, escaped};

use crate::{boards::value_error, source::Source};

/// How long a wait may last between two checks for Ctrl-C.
pub(crate) const PATIENCE: Duration = Duration::from_millis(50);

/// Makes the `ReplayError` of a game that failed.
pub(crate) fn bad_game(py: Python<'_>, report: &Report, error: &Error) -> PyResult<PyErr> {
    replay_error(py, report, error.kind().name(), error.message(), error.place(), error.move_number())
}

/// Makes the `ReplayError` of a legal game that a call cannot take.
pub(crate) fn unsupported(py: Python<'_>, report: &Report, reason: &str, place: Place) -> PyResult<PyErr> {
    replay_error(py, report, "unsupported", reason, Some(place), None)
}

fn replay_error(
    py: Python<'_>,
    report: &Report,
    kind: &str,
    message: &str,
    place: Option<Place>,
    number: Option<u64>,
) -> PyResult<PyErr> {
    let (line, column) = place.map(|place| (place.line, place.column)).unzip();
    let class = py.import("tilt2048._errors")?.getattr("ReplayError")?;
    Ok(PyErr::from_value(class.call1((message, kind, &*report.file, report.game, number, line, column))?))
}

pub(crate) fn warn(py: Python<'_>, message: String) -> PyResult<()> {
    py.import("tilt2048._errors")?.call_method1("warn", (message,)).map(drop)
}

/// Warns that a bad game is left out, with its `ReplayError` as the reason.
pub(crate) fn warn_of_skip(py: Python<'_>, error: &PyErr) -> PyResult<()> {
    warn(py, format!("skipped a bad game: {}", error.value(py)))
}

/// The rows and columns of an array's boards, once they are known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size(pub(crate) Option<(usize, usize)>);

impl Size {
    /// Returns the reason if this board cannot go in the array. The first board sets the size, unless it is known.
    pub(crate) fn refuse(&mut self, board: &Grid) -> Option<String> {
        let own = (board.rows(), board.cols());
        let (rows, cols) = *self.0.get_or_insert((board.rows(), board.cols()));
        (own != (rows, cols))
            .then(|| format!("the board is {}x{}, and this array holds {rows}x{cols} ones", own.0, own.1))
    }

    /// The shape of an array of so many boards.
    pub(crate) fn shape(self, count: usize) -> [usize; 3] {
        let (rows, cols) = self.0.unwrap_or((4, 4));
        [count, rows, cols]
    }
}

/// The next result of a replay. Other Python threads run while it waits, and Ctrl-C raises.
pub(crate) fn next_result<T: Send>(py: Python<'_>, replay: &mut Replay<T>) -> PyResult<Option<T>> {
    while !replay.is_ready() {
        py.check_signals()?;
        py.detach(|| replay.wait(PATIENCE));
    }
    Ok(replay.next())
}

/// Passes a warning on to Python, and raises for an unreadable file.
pub(crate) fn heed(py: Python<'_>, Report { file, event, .. }: &Report) -> PyResult<()> {
    match event {
        Event::Unreadable(error) => {
            let raised = error.get_ref().and_then(|cause| cause.downcast_ref::<PyErr>());
            Err(raised.map_or_else(|| os_error(file, error), |raised| raised.clone_ref(py)))
        }
        Event::Warning { message, place, .. } => warn(py, format!("{}:{place}: {message}", escaped(file))),
        _ => Ok(()),
    }
}

/// A replay that a Python object can hold.
pub(crate) struct Reading {
    /// It is taken only when this is dropped.
    replay: Option<Replay>,
    /// The process in which the replay's threads run.
    process: u32,
}

impl Reading {
    pub(crate) fn start(source: Source<'_>, strict: bool, passages: bool) -> PyResult<Self> {
        let rules = if strict { Rules::Strict } else { Rules::Lenient };
        let replay = Replayer::new().rules(rules).passages(passages).reports(source.into_inputs()?)?;
        Ok(Self { replay: Some(replay), process: process::id() })
    }

    /// The next report, once it has been [heeded](heed).
    pub(crate) fn next(&mut self, py: Python<'_>) -> PyResult<Option<Report>> {
        let Some(replay) = &mut self.replay else { return Ok(None) };
        let report = next_result(py, replay)?;
        report.iter().try_for_each(|report| heed(py, report))?;
        Ok(report)
    }
}

impl Drop for Reading {
    /// A forked child lacks the replay's threads, which may have held a lock at the fork, so it leaks the replay.
    fn drop(&mut self) {
        if self.process != process::id() {
            std::mem::forget(self.replay.take());
        }
    }
}

/// Makes an `OSError`. Given an error number, Python picks the subclass, such as `FileNotFoundError`.
pub(crate) fn os_error(file: &str, error: &io::Error) -> PyErr {
    let text = error.to_string();
    match error.raw_os_error().filter(|_| cfg!(unix)) {
        Some(number) => {
            PyOSError::new_err((number, text.split(" (os error").next().map(String::from), file.to_owned()))
        }
        None => io::Error::new(error.kind(), format!("{}: {text}", escaped(file))).into(),
    }
}

/// The columns of `replay`, with `file` and `error` as lists, and with zeros where a bad game is to be masked.
#[pyfunction]
pub(crate) fn outcomes<'py>(
    py: Python<'py>,
    source: Source<'_>,
    strict: bool,
    with_boards: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let mut reading = Reading::start(source, strict, false)?;
    let mut files = Vec::new();
    let mut errors = Vec::new();
    let mut numbers = <[Vec<i64>; 4]>::default();
    let mut over = Vec::new();
    let mut boards = Vec::new();
    let mut size = Size::default();
    let mut name = (Arc::from(""), "".into_pyobject(py)?);
    while let Some(report) = reading.next(py)? {
        let (outcome, error) = match &report.event {
            Event::Finished(outcome) => (Some(outcome), None),
            Event::Failed(error) => (None, Some(error.to_string())),
            _ => continue,
        };
        if report.file != name.0 {
            name = (Arc::clone(&report.file), report.file.into_pyobject(py)?);
        }
        files.push(name.1.clone());
        errors.push(error);
        let [moves, score, max_tile] =
            outcome.map_or([0; 3], |end| [end.moves, end.score, end.board.max_tile()]);
        numbers
            .iter_mut()
            .zip([report.game, moves, score, max_tile])
            .for_each(|(column, number)| column.push(number as i64));
        over.push(outcome.is_some_and(|end| end.is_over()));
        if let Some(end) = outcome.filter(|_| with_boards) {
            if let Some(reason) = size.refuse(&end.board) {
                return Err(value_error(format!("{} game {}: {reason}", escaped(&report.file), report.game)));
            }
            // Bad games have zeros.
            boards.resize((over.len() - 1) * end.board.exponents().len(), 0);
            boards.extend_from_slice(end.board.exponents());
        }
    }
    let shape = size.shape(over.len());
    let columns = PyDict::new(py);
    let [game, moves, score, max_tile] = numbers.map(|column| column.into_pyarray(py));
    columns.set_item("file", files)?;
    columns.set_item("game", game)?;
    columns.set_item("error", errors)?;
    columns.set_item("moves", moves)?;
    columns.set_item("score", score)?;
    columns.set_item("max_tile", max_tile)?;
    columns.set_item("over", over.into_pyarray(py))?;
    if with_boards {
        boards.resize(shape.iter().product(), 0);
        columns.set_item("board", boards.into_pyarray(py).reshape(shape)?)?;
    }
    Ok(columns)
}
