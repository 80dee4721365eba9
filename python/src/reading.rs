//! A replay on threads of its own, which Python waits for without the GIL.

use std::{
    io, process,
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::{
    exceptions::{PyOSError, PyRuntimeError},
    prelude::*,
    types::PyDict,
};
use tilt2048_engine::{Batch, Error, Event, Grid, Place, Replayer, Report, Rules, display::escaped};

use crate::{boards::value_error, source::Source};

/// How long a wait may last between two checks for Ctrl-C.
pub(crate) const PATIENCE: Duration = Duration::from_millis(50);

/// A report that owns its file's name.
pub(crate) struct OwnedReport {
    pub(crate) file: Arc<str>,
    pub(crate) game: u64,
    pub(crate) event: Event,
}

impl OwnedReport {
    /// Makes a `ReplayError` about this report's game.
    pub(crate) fn error(
        &self,
        py: Python<'_>,
        kind: &str,
        message: &str,
        place: Option<Place>,
        number: Option<u64>,
    ) -> PyResult<PyErr> {
        let line = place.map(|place| place.line);
        let column = place.map(|place| place.column);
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

#[pyclass(module = "tilt2048._native")]
pub(crate) struct Reading {
    batches: Mutex<Receiver<Vec<OwnedReport>>>,
    /// The process in which the replay's threads run.
    process: u32,
    batch: std::vec::IntoIter<OwnedReport>,
    thread: Option<JoinHandle<()>>,
}

impl Reading {
    pub(crate) fn start(source: Source<'_>, strict: bool, passages: bool) -> PyResult<Self> {
        let inputs = source.into_inputs()?;
        let replayer =
            Replayer::new().rules(if strict { Rules::Strict } else { Rules::Lenient }).passages(passages);
        let digest = |batch: Batch| {
            let mut owned = Vec::new();
            batch.for_each(|report| push_owned(&mut owned, report));
            owned
        };
        Self::spawn(move |sender| drop(replayer.run_in_batches(inputs, digest, |batch| sender.send(batch))))
    }

    /// Runs a replay on a new thread. The replay sends its reports in batches, and must stop when a send fails.
    pub(crate) fn spawn(
        replay: impl FnOnce(SyncSender<Vec<OwnedReport>>) + Send + 'static,
    ) -> PyResult<Self> {
        let (sender, batches) = mpsc::sync_channel(4);
        let thread = Some(thread::Builder::new().spawn(move || replay(sender))?);
        Ok(Self {
            batches: Mutex::new(batches),
            process: process::id(),
            batch: Vec::new().into_iter(),
            thread,
        })
    }

    /// The next report about a game. A warning is passed to Python, and an unreadable file raises.
    pub(crate) fn next(&mut self, py: Python<'_>) -> PyResult<Option<OwnedReport>> {
        loop {
            match self.next_report(py)? {
                Some(OwnedReport { file, event: Event::Unreadable(error), .. }) => {
                    let raised = error.get_ref().and_then(|cause| cause.downcast_ref::<PyErr>());
                    return Err(raised.map_or_else(|| os_error(&file, &error), |raised| raised.clone_ref(py)));
                }
                Some(OwnedReport { file, event: Event::Warning { message, place, .. }, .. }) => {
                    warn(py, format!("{}:{place}: {message}", escaped(&file)))?
                }
                report => return Ok(report),
            }
        }
    }

    fn next_report(&mut self, py: Python<'_>) -> PyResult<Option<OwnedReport>> {
        while self.batch.len() == 0 {
            py.check_signals()?;
            let batches = self.batches.get_mut().unwrap_or_else(PoisonError::into_inner);
            match py.detach(move || Receiver::recv_timeout(batches, PATIENCE)) {
                Ok(batch) => self.batch = batch.into_iter(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let result = self.thread.take().map_or(Ok(()), |thread| py.detach(|| thread.join()));
                    return result.map(|()| None).map_err(|_| PyRuntimeError::new_err("the replay failed"));
                }
            }
        }
        Ok(self.batch.next())
    }
}

impl Drop for Reading {
    /// A forked child lacks the replay's thread, which may have held the channel's lock at the fork. So the child leaks
    /// the channel and the thread's handle instead of dropping them.
    fn drop(&mut self) {
        if self.process != process::id() {
            let unused = Mutex::new(mpsc::sync_channel(0).1);
            std::mem::forget((std::mem::replace(&mut self.batches, unused), self.thread.take()));
        }
    }
}

/// Adds a report to a list, in which the reports of one file share its name.
pub(crate) fn push_owned(owned: &mut Vec<OwnedReport>, report: Report<'_>) {
    let same_file = owned.last().filter(|last| *last.file == *report.file);
    let file = same_file.map_or_else(|| report.file.into(), |last| Arc::clone(&last.file));
    owned.push(OwnedReport { file, game: report.game, event: report.event });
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

#[pymethods]
impl Reading {
    #[new]
    fn new(source: Source<'_>, strict: bool) -> PyResult<Self> {
        Self::start(source, strict, false)
    }

    /// The columns of `replay`, with `file` and `error` as lists, and with zeros where a bad game is to be masked.
    fn outcomes<'py>(&mut self, py: Python<'py>, with_boards: bool) -> PyResult<Bound<'py, PyDict>> {
        let mut files = Vec::new();
        let mut errors = Vec::new();
        let mut numbers = <[Vec<i64>; 4]>::default();
        let mut over = Vec::new();
        let mut boards = Vec::new();
        let mut size = Size::default();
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
            over.push(outcome.is_some_and(|end| end.is_over()));
            if let Some(end) = outcome.filter(|_| with_boards) {
                if let Some(reason) = size.refuse(&end.board) {
                    return Err(value_error(format!(
                        "{} game {}: {reason}",
                        escaped(&report.file),
                        report.game
                    )));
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
}
