//! `transitions`: a row for each step of each game.
//!
//! The steps are first gathered as passages, which are runs of one game's steps at a byte each. Once their number is
//! known, the arrays are allocated and the passages are played straight into NumPy's memory.

use std::{collections::VecDeque, thread};

use numpy::PyArrayMethods;
use pyo3::{prelude::*, types::PyDict};
use tilt2048_engine::{Board, Event, Grid, Passage, Report};

use crate::{
    arrays::zeros,
    reading::{Reading, Size, bad_game, unsupported, warn_of_skip},
    source::Source,
};

/// How many rows are filled between two checks for Ctrl-C.
const STRIDE: usize = 1 << 22;
/// A thread is worth starting only for this many steps.
const STEPS_PER_THREAD: usize = 1 << 14;
/// If a bad game raises, a game with more steps than this is given out before it is known to be good.
const MAX_HELD_STEPS: usize = 1 << 20;

#[pyclass(module = "tilt2048._native")]
pub(crate) struct Transitions {
    reading: Reading,
    skips_errors: bool,
    size: Size,
    /// The steps of the present game, which may still turn out bad.
    held: Passages,
    /// The steps of good games, which are ready to be given out.
    due: Passages,
    is_game_refused: bool,
    episode: i64,
    /// The error of a bad game. It is raised once the steps before it have been given out.
    error: Option<PyErr>,
}

/// A queue of passages, each with the number of its episode.
#[derive(Default)]
struct Passages {
    list: VecDeque<(Passage, i64)>,
    steps: usize,
}

impl Passages {
    fn push(&mut self, passage: Passage, episode: i64) {
        self.steps += passage.len();
        self.list.push_back((passage, episode));
    }

    /// Moves passages from the front to `other`, until that has at least so many steps.
    fn move_to(&mut self, other: &mut Self, steps: usize) {
        while other.steps < steps
            && let Some((passage, episode)) = self.list.pop_front()
        {
            self.steps -= passage.len();
            other.push(passage, episode);
        }
    }
}

#[pymethods]
impl Transitions {
    #[new]
    fn new(
        source: Source<'_>,
        strict: bool,
        skips_errors: bool,
        size: Option<(usize, usize)>,
    ) -> PyResult<Self> {
        let reading = Reading::start(source, strict, true)?;
        let held = Passages::default();
        let due = Passages::default();
        Ok(Self {
            reading,
            skips_errors,
            size: Size(size),
            held,
            due,
            is_game_refused: false,
            episode: 0,
            error: None,
        })
    }

    /// Returns the next rows: all that are left, or at least so many unless the source ends first.
    fn take<'py>(&mut self, py: Python<'py>, at_least: Option<usize>) -> PyResult<Bound<'py, PyDict>> {
        let wanted = at_least.unwrap_or(usize::MAX);
        let mut taken = Passages::default();
        while self.error.is_none()
            && self.due.steps < wanted
            && let Some(report) = self.reading.next(py)?
        {
            let Some(error) = self.gather(py, report)? else { continue };
            self.held = Passages::default();
            if self.skips_errors {
                warn_of_skip(py, &error)?;
            } else {
                self.error = Some(error);
            }
        }
        self.due.move_to(&mut taken, wanted);
        match self.error.take_if(|_| at_least.is_none() || taken.steps == 0) {
            Some(error) => Err(error),
            None => columns(py, &taken, self.size),
        }
    }
}

impl Transitions {
    /// Returns the error, if the report shows its game to be bad.
    fn gather(&mut self, py: Python<'_>, report: Report) -> PyResult<Option<PyErr>> {
        match report.event {
            Event::Started { board, place, .. } => {
                let refusal = self.size.refuse(&board);
                self.is_game_refused = refusal.is_some();
                return refusal.map(|reason| unsupported(py, &report, &reason, place)).transpose();
            }
            Event::Finished(_) | Event::Failed(_) if std::mem::take(&mut self.is_game_refused) => {}
            Event::Failed(ref error) => return bad_game(py, &report, error).map(Some),
            Event::Finished(_) => {
                self.held.move_to(&mut self.due, usize::MAX);
                self.episode += 1;
            }
            Event::Passage(passage) if !self.is_game_refused => {
                self.held.push(passage, self.episode);
                if !self.skips_errors && self.held.steps > MAX_HELD_STEPS {
                    self.held.move_to(&mut self.due, usize::MAX);
                }
            }
            _ => {}
        }
        Ok(None)
    }
}

/// The rows that are still to be filled.
struct Rows<'a> {
    rows: usize,
    cols: usize,
    boards: &'a mut [u8],
    actions: &'a mut [u8],
    rewards: &'a mut [i64],
    next_boards: &'a mut [u8],
    terminated: &'a mut [bool],
    episodes: &'a mut [i64],
    guessed: &'a mut [bool],
}

impl Rows<'_> {
    fn take(&mut self, count: usize) -> Option<Self> {
        let Self { rows, cols, .. } = *self;
        Some(Self {
            rows,
            cols,
            boards: self.boards.split_off_mut(..rows * cols * count)?,
            actions: self.actions.split_off_mut(..count)?,
            rewards: self.rewards.split_off_mut(..count)?,
            next_boards: self.next_boards.split_off_mut(..rows * cols * count)?,
            terminated: self.terminated.split_off_mut(..count)?,
            episodes: self.episodes.split_off_mut(..count)?,
            guessed: self.guessed.split_off_mut(..count)?,
        })
    }

    fn fill(&mut self, passage: &Passage, episode: i64) {
        let trace = passage.trace();
        self.boards.copy_from_slice(&trace.boards[..self.boards.len()]);
        self.next_boards.copy_from_slice(&trace.boards[trace.cells..]);
        self.actions.iter_mut().zip(trace.directions).for_each(|(row, direction)| *row = direction as u8);
        self.rewards.iter_mut().zip(trace.rewards).for_each(|(row, reward)| *row = reward as i64);
        self.episodes.fill(episode);
        passage.guesses().iter().for_each(|&index| self.guessed[index] = true);
        // A game that is over stays so, however many lenient steps follow.
        let is_over = |cells: &[u8]| match cells
            .try_into()
            .ok()
            .filter(|_| self.cols == 4)
            .and_then(Board::from_exponents)
        {
            Some(board) => board.is_over(),
            None => Grid::from_exponents(self.rows, self.cols, cells).is_ok_and(|grid| grid.is_over()),
        };
        let live = self
            .next_boards
            .chunks_exact(trace.cells)
            .rposition(|cells| !is_over(cells))
            .map_or(0, |last| last + 1);
        self.terminated[live..].fill(true);
        if let Some(last) = self.terminated.last_mut().filter(|_| passage.ends_on_slide()) {
            *last = passage.moves().last().is_some_and(|played| played.outcome.is_over());
        }
    }
}

fn columns<'py>(py: Python<'py>, passages: &Passages, size: Size) -> PyResult<Bound<'py, PyDict>> {
    let shape @ [steps, height, width] = size.shape(passages.steps);
    let boards = zeros(py, &shape)?;
    let actions = zeros(py, &[steps])?;
    let rewards = zeros(py, &[steps])?;
    let next_boards = zeros(py, &shape)?;
    let terminated = zeros(py, &[steps])?;
    let episodes = zeros(py, &[steps])?;
    let guessed = zeros(py, &[steps])?;
    let [mut board_rows, mut action_rows, mut next_board_rows] =
        [&boards, &actions, &next_boards].map(|array| array.readwrite());
    let [mut reward_rows, mut episode_rows] = [&rewards, &episodes].map(|array| array.readwrite());
    let [mut terminated_rows, mut guessed_rows] = [&terminated, &guessed].map(|array| array.readwrite());
    let mut rows = Rows {
        rows: height,
        cols: width,
        boards: board_rows.as_slice_mut()?,
        actions: action_rows.as_slice_mut()?,
        rewards: reward_rows.as_slice_mut()?,
        next_boards: next_board_rows.as_slice_mut()?,
        terminated: terminated_rows.as_slice_mut()?,
        episodes: episode_rows.as_slice_mut()?,
        guessed: guessed_rows.as_slice_mut()?,
    };
    let mut jobs = passages
        .list
        .iter()
        .map_while(|(passage, episode)| Some((rows.take(passage.len())?, passage, *episode)))
        .peekable();
    while jobs.peek().is_some() {
        let mut stride = Vec::new();
        let mut count = 0;
        while let Some(job) = jobs.next_if(|_| count < STRIDE) {
            count += job.0.actions.len();
            stride.push(job);
        }
        py.detach(|| fill_on_threads(&mut stride, count));
        py.check_signals()?;
    }

    let columns = PyDict::new(py);
    columns.set_item("board", &boards)?;
    columns.set_item("action", &actions)?;
    columns.set_item("reward", &rewards)?;
    columns.set_item("next_board", &next_boards)?;
    columns.set_item("terminated", &terminated)?;
    columns.set_item("episode", &episodes)?;
    columns.set_item("action_is_guessed", &guessed)?;
    Ok(columns)
}

/// Uses scoped threads, because the threads of a lasting pool would be missing in a forked data loader.
fn fill_on_threads(jobs: &mut [(Rows<'_>, &Passage, i64)], steps: usize) {
    let cores = thread::available_parallelism().map_or(1, |cores| cores.get());
    // Each thread takes one stretch of rows, so that no two of them fault in the same huge page.
    let share = jobs.len().div_ceil(cores.min(1 + steps / STEPS_PER_THREAD));
    let fill = |stretch: &mut [(Rows<'_>, &Passage, i64)]| {
        stretch.iter_mut().for_each(|(rows, passage, episode)| rows.fill(passage, *episode));
    };
    let (own, others) = jobs.split_at_mut(share);
    thread::scope(|scope| {
        for stretch in others.chunks_mut(share) {
            scope.spawn(move || fill(stretch));
        }
        fill(own);
    });
}
