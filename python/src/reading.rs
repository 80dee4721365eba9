//! A replay on threads of its own, which Python waits for without the GIL.

use std::{
    io::{self, Cursor},
    path::PathBuf,
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use numpy::{IntoPyArray, PyReadonlyArray3};
use pyo3::{
    exceptions::{PyOSError, PyRuntimeError, PyValueError},
    prelude::*,
    pybacked::PyBackedBytes,
    types::PyDict,
};
use tilt2048_engine::{
    Batch, Error, Event, Grid, Input, Place, Replayer, Rules,
    unstable::{array_input, escaped},
};

/// Between two looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(FromPyObject)]
pub(crate) enum Source<'py> {
    /// Boards in order of play.
    Array(PyReadonlyArray3<'py, u32>),
    Text(PyBackedBytes),
    Paths(Vec<PathBuf>),
}

/// A report that owns its file's name.
pub(crate) struct OwnedReport {
    pub(crate) file: Arc<str>,
    pub(crate) game: u64,
    pub(crate) event: Event,
}

impl OwnedReport {
    /// A `ReplayError`.
    pub(crate) fn error(
        &self,
        py: Python<'_>,
        kind: &str,
        message: &str,
        place: Option<Place>,
        number: Option<u64>,
    ) -> PyResult<PyErr> {
        let (line, column) = (place.map(|place| place.line), place.map(|place| place.column));
        let class = py.import("tilt2048._errors")?.getattr("ReplayError")?;
        Ok(PyErr::from_value(class.call1((message, kind, &*self.file, self.game, number, line, column))?))
    }

    pub(crate) fn failure(&self, py: Python<'_>, error: &Error) -> PyResult<PyErr> {
        self.error(py, error.kind().name(), error.message(), error.place(), error.move_number())
    }
}

pub(crate) fn warn(py: Python<'_>, message: String) -> PyResult<()> {
    py.import("tilt2048._errors")?.call_method1("warn", (message,)).map(drop)
}

/// Why a board cannot go in an array of 4x4 ones, if it cannot.
pub(crate) fn wrong_size(board: &Grid) -> Option<String> {
    let (rows, cols) = (board.rows(), board.cols());
    ((rows, cols) != (4, 4)).then(|| format!("the board is {rows}x{cols}, and arrays hold only 4x4 ones"))
}

#[pyclass(module = "tilt2048._native")]
pub(crate) struct Reading {
    batches: Mutex<Receiver<Vec<OwnedReport>>>,
    batch: std::vec::IntoIter<OwnedReport>,
    thread: Option<JoinHandle<()>>,
}

impl Reading {
    pub(crate) fn start(source: Source<'_>, strict: bool, passages: bool) -> PyResult<Self> {
        let inputs = match source {
            Source::Array(boards) => {
                let (_, rows, cols) = boards.as_array().dim();
                let input = array_input("<array>", rows, cols, boards.as_slice()?.to_vec());
                vec![input.map_err(|error| PyValueError::new_err(error.to_string()))?]
            }
            Source::Text(text) => vec![Input::reader("<bytes>", Cursor::new(text))],
            Source::Paths(paths) => paths.into_iter().map(Input::path).collect(),
        };
        let replayer =
            Replayer::new().rules(if strict { Rules::Strict } else { Rules::Lenient }).passages(passages);
        let (sender, batches) = mpsc::sync_channel(4);
        let run = move || drop(replayer.run_in_batches(inputs, own, |batch| sender.send(batch)));
        let thread = Some(thread::Builder::new().spawn(run)?);
        Ok(Self { batches: Mutex::new(batches), batch: Vec::new().into_iter(), thread })
    }

    /// The next report about a game. A warning is passed to Python, and an unreadable file raises.
    pub(crate) fn next(&mut self, py: Python<'_>) -> PyResult<Option<OwnedReport>> {
        loop {
            match self.batch.next() {
                Some(OwnedReport { file, event: Event::Unreadable(error), .. }) => {
                    return Err(os_error(&file, &error));
                }
                Some(OwnedReport {
                    file,
                    event: Event::Warning { message, place, better_format, .. },
                    ..
                }) => {
                    let advice =
                        better_format.map_or("", |_| "; strict=True reads them as the positions of games");
                    warn(py, format!("{}:{place}: {message}{advice}", escaped(&file)))?
                }
                Some(report) => return Ok(Some(report)),
                None => {
                    py.check_signals()?;
                    let batches = self.batches.get_mut().unwrap_or_else(PoisonError::into_inner);
                    match py.detach(move || Receiver::recv_timeout(batches, PATIENCE)) {
                        Ok(batch) => self.batch = batch.into_iter(),
                        Err(RecvTimeoutError::Timeout) => {}
                        Err(RecvTimeoutError::Disconnected) => {
                            let result =
                                self.thread.take().map_or(Ok(()), |thread| py.detach(|| thread.join()));
                            return result
                                .map(|()| None)
                                .map_err(|_| PyRuntimeError::new_err("the replay failed"));
                        }
                    }
                }
            }
        }
    }
}

fn own(batch: Batch) -> Vec<OwnedReport> {
    let mut owned: Vec<OwnedReport> = Vec::new();
    batch.for_each(|report| {
        let same_file = owned.last().filter(|last| *last.file == *report.file);
        let file = same_file.map_or_else(|| report.file.into(), |last| Arc::clone(&last.file));
        owned.push(OwnedReport { file, game: report.game, event: report.event });
    });
    owned
}

/// With a number, Python picks the subclass, such as `FileNotFoundError`.
pub(crate) fn os_error(file: &str, error: &io::Error) -> PyErr {
    let text = error.to_string();
    match error.raw_os_error().filter(|_| cfg!(unix)) {
        Some(number) => {
            PyOSError::new_err((number, text.split(" (os error").next().map(String::from), file.to_owned()))
        }
        None => io::Error::new(error.kind(), format!("{}: {text}", escaped(file))).into(),
    }
}

#[pymethods]
impl Reading {
    #[new]
    fn new(source: Source<'_>, strict: bool) -> PyResult<Self> {
        Self::start(source, strict, false)
    }

    /// The columns of `replay`, with `file` and `error` as lists and `board` flat.
    fn outcomes<'py>(&mut self, py: Python<'py>, with_boards: bool) -> PyResult<Bound<'py, PyDict>> {
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        let (mut numbers, mut over, mut boards) = (<[Vec<i64>; 4]>::default(), Vec::new(), Vec::new());
        let mut name = (Arc::from(""), "".into_pyobject(py)?);
        while let Some(report) = self.next(py)? {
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
            over.push(outcome.is_some_and(|end| end.board.is_over()));
            if with_boards {
                if let Some(reason) = outcome.and_then(|end| wrong_size(&end.board)) {
                    return Err(PyValueError::new_err(format!(
                        "{} game {}: {reason}",
                        escaped(&report.file),
                        report.game
                    )));
                }
                boards.extend_from_slice(outcome.map_or(&[0; 16], |end| end.board.exponents()));
            }
        }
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
            columns.set_item("board", boards.into_pyarray(py))?;
        }
        Ok(columns)
    }
}
