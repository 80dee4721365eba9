//! Steps as rows. They are gathered as passages, at a byte each, and then played straight into NumPy's memory.

use std::{
    sync::{Mutex, PoisonError},
    thread,
};

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::{prelude::*, types::PyDict};
use tilt2048_engine::{Board, Event, Grid, Passage};

use crate::{
    boards::{Array, action},
    reading::{Reading, Source, warn, wrong_size},
};

/// Between two looks for Ctrl-C.
const STRIDE: usize = 1 << 22;
/// Fewer steps are not worth a thread.
const STEPS_PER_THREAD: usize = 1 << 14;
/// Where a bad game raises, so much of a game goes out before it is known to be good.
const MAX_HELD_STEPS: usize = 1 << 20;

#[pyclass(module = "tilt2048._native")]
pub(crate) struct Transitions {
    reading: Reading,
    skips_errors: bool,
    /// Of the present game, and their steps.
    held: (Vec<Passage>, usize),
    is_game_refused: bool,
    episode: i64,
    /// It is raised once the steps before it have gone out.
    error: Option<PyErr>,
}

#[pymethods]
impl Transitions {
    #[new]
    fn new(source: Source<'_>, strict: bool, skips_errors: bool) -> PyResult<Self> {
        let reading = Reading::start(source, strict, true)?;
        Ok(Self {
            reading,
            skips_errors,
            held: Default::default(),
            is_game_refused: false,
            episode: 0,
            error: None,
        })
    }

    /// The next steps, with flat boards: all, or at least so many unless they end first.
    fn take<'py>(&mut self, py: Python<'py>, at_least: Option<usize>) -> PyResult<Bound<'py, PyDict>> {
        let (mut passages, mut steps) = (Vec::new(), 0);
        while self.error.is_none() && steps < at_least.unwrap_or(usize::MAX) {
            let Some(report) = self.reading.next(py)? else { break };
            let (mut is_due, episode) = (false, self.episode);
            let error = match &report.event {
                Event::Started { board, place, .. } => {
                    let refusal = wrong_size(board)
                        .map(|reason| report.error(py, "unsupported", &reason, Some(*place), None));
                    self.is_game_refused = refusal.is_some();
                    refusal.transpose()?
                }
                Event::Finished(_) | Event::Failed(_) if std::mem::take(&mut self.is_game_refused) => None,
                Event::Finished(_) => {
                    (is_due, self.episode) = (true, episode + 1);
                    None
                }
                Event::Failed(error) => Some(report.failure(py, error)?),
                _ => None,
            };
            if let (Event::Passage(passage), false) = (report.event, self.is_game_refused) {
                self.held.1 += passage.len();
                self.held.0.push(passage);
                is_due = !self.skips_errors && self.held.1 > MAX_HELD_STEPS;
            }
            if is_due {
                steps += std::mem::take(&mut self.held.1);
                passages.extend(self.held.0.drain(..).map(|passage| (passage, episode)));
            }
            if let Some(error) = error {
                self.held = Default::default();
                if self.skips_errors {
                    warn(py, format!("skipped a bad game: {}", error.value(py)))?;
                } else {
                    self.error = Some(error);
                }
            }
        }
        self.error
            .take_if(|_| at_least.is_none() || steps == 0)
            .map_or_else(|| columns(py, &passages, steps), Err)
    }
}

/// The rows that are still to be filled.
struct Rows<'a> {
    boards: &'a mut [u8],
    actions: &'a mut [u8],
    rewards: &'a mut [i64],
    next_boards: &'a mut [u8],
    terminated: &'a mut [bool],
    episodes: &'a mut [i64],
}

impl Rows<'_> {
    fn take(&mut self, count: usize) -> Option<Self> {
        Some(Self {
            boards: self.boards.split_off_mut(..16 * count)?,
            actions: self.actions.split_off_mut(..count)?,
            rewards: self.rewards.split_off_mut(..count)?,
            next_boards: self.next_boards.split_off_mut(..16 * count)?,
            terminated: self.terminated.split_off_mut(..count)?,
            episodes: self.episodes.split_off_mut(..count)?,
        })
    }

    fn fill(self, passage: &Passage, episode: i64) {
        let trace = passage.trace();
        self.boards.copy_from_slice(&trace.boards[..self.boards.len()]);
        self.next_boards.copy_from_slice(&trace.boards[16..]);
        self.actions.iter_mut().zip(trace.directions).for_each(|(row, direction)| *row = action(direction));
        self.rewards.iter_mut().zip(trace.rewards).for_each(|(row, reward)| *row = reward as i64);
        self.episodes.fill(episode);
        // A game that is over stays so, however many lenient steps follow.
        let is_over = |cells: &[u8; 16]| match Board::from_exponents(*cells) {
            Some(board) => board.is_over(),
            None => Grid::from_exponents(4, 4, cells).is_ok_and(|grid| grid.is_over()),
        };
        let live = self
            .next_boards
            .as_chunks()
            .0
            .iter()
            .rposition(|cells| !is_over(cells))
            .map_or(0, |last| last + 1);
        self.terminated[live..].fill(true);
    }
}

/// NumPy asks for huge pages, and raises `MemoryError` where Rust would abort.
fn zeros<'py, T: Element>(py: Python<'py>, length: usize) -> PyResult<Array<'py, T>> {
    Ok(py.import("numpy")?.call_method1("zeros", (length, T::get_dtype(py)))?.cast_into::<PyArray1<T>>()?)
}

fn columns<'py>(py: Python<'py>, passages: &[(Passage, i64)], steps: usize) -> PyResult<Bound<'py, PyDict>> {
    let (boards, actions, next_boards) = (zeros(py, 16 * steps)?, zeros(py, steps)?, zeros(py, 16 * steps)?);
    let (rewards, terminated, episodes) = (zeros(py, steps)?, zeros(py, steps)?, zeros(py, steps)?);
    let mut bytes = [&boards, &actions, &next_boards].map(|array| array.readwrite());
    let (mut numbers, mut flags) =
        ([&rewards, &episodes].map(|array| array.readwrite()), terminated.readwrite());
    let ([a, b, c], [d, e]) = (&mut bytes, &mut numbers);
    let mut rows = Rows {
        boards: a.as_slice_mut()?,
        actions: b.as_slice_mut()?,
        rewards: d.as_slice_mut()?,
        next_boards: c.as_slice_mut()?,
        terminated: flags.as_slice_mut()?,
        episodes: e.as_slice_mut()?,
    };
    let mut jobs = passages
        .iter()
        .map_while(|(passage, episode)| Some((rows.take(passage.len())?, passage, *episode)))
        .peekable();
    while jobs.peek().is_some() {
        let (mut stride, mut count) = (Vec::new(), 0);
        while let Some(job) = jobs.next_if(|_| count < STRIDE) {
            count += job.0.actions.len();
            stride.push(job);
        }
        py.detach(|| fill_on_threads(stride, count));
        py.check_signals()?;
    }

    let columns = PyDict::new(py);
    columns.set_item("board", &boards)?;
    columns.set_item("action", &actions)?;
    columns.set_item("reward", &rewards)?;
    columns.set_item("next_board", &next_boards)?;
    columns.set_item("terminated", &terminated)?;
    columns.set_item("episode", &episodes)?;
    Ok(columns)
}

/// The threads end with the call: a pool would not survive the fork of a data loader.
fn fill_on_threads(mut jobs: Vec<(Rows<'_>, &Passage, i64)>, steps: usize) {
    let threads =
        thread::available_parallelism().map_or(1, |cores| cores.get()).min(1 + steps / STEPS_PER_THREAD);
    // Each takes one stretch, so that no two fault in the same huge page.
    let (share, mut stretches) = (jobs.len().div_ceil(threads), Vec::new());
    while !jobs.is_empty() {
        stretches.push(jobs.split_off(jobs.len().saturating_sub(share)));
    }
    let stretches = Mutex::new(stretches);
    let work = || {
        while let Some(stretch) = { || stretches.lock().unwrap_or_else(PoisonError::into_inner).pop() }() {
            stretch.into_iter().for_each(|(rows, passage, episode)| rows.fill(passage, episode));
        }
    };
    thread::scope(|scope| {
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
}
