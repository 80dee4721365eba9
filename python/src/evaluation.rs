//! The engine's `Evaluation`, with its results gathered into the columns that `evaluate` returns.

use std::{num::NonZeroUsize, path::PathBuf};

use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1};
use pyo3::{prelude::*, types::PyDict};
use tilt2048_engine::{Grid, RecordFile, Shape};

use crate::{
    actions::{directions, masks, observation},
    arrays::Shaped,
    boards::{shape, value_error},
    record,
};

const NUMBERS: [&str; 4] = ["moves", "idle_moves", "score", "max_tile"];

#[pyclass(module = "tilt2048._native")]
pub(crate) struct Evaluation {
    games: tilt2048_engine::Evaluation,
    shape: Shape,
    record: Option<RecordFile>,
    raises_if_stuck: bool,
    numbers: [Vec<i64>; NUMBERS.len()],
    over: Vec<bool>,
}

#[pymethods]
impl Evaluation {
    #[new]
    fn new(
        py: Python<'_>,
        games: u64,
        seed: u64,
        size_and_start: ((usize, usize), Option<Vec<u8>>),
        batch_size: NonZeroUsize,
        record: Option<PathBuf>,
        raises_if_stuck: bool,
    ) -> PyResult<Self> {
        let (size, start) = size_and_start;
        let mut games = tilt2048_engine::Evaluation::new(shape(size)?, games, seed).map_err(value_error)?;
        if let Some(exponents) = start {
            let board = Grid::from_exponents(size.0, size.1, &exponents).map_err(value_error)?;
            if record.is_some() {
                RecordFile::check_start(&board).map_err(value_error)?;
            }
            games = games.starting_at(&board).map_err(value_error)?;
        }
        let record = record.map(|path| record::open(py, &path, size)).transpose()?;
        let games = games.batch_size(batch_size).recorded(record.is_some());
        Ok(Self {
            games,
            shape: shape(size)?,
            record,
            raises_if_stuck,
            numbers: Default::default(),
            over: Vec::new(),
        })
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<(Shaped<'py, u8>, Shaped<'py, bool>)> {
        let (boards, legal) = (self.games.boards(), self.games.legal_directions());
        Ok((observation(py, &[boards.len()], self.shape, boards, false)?, masks(py, &[boards.len()], legal)?))
    }

    /// Plays the actions, and returns how many games have results so far. Results come in order, so a stuck policy
    /// raises for the same game whatever the batch size, and the games before that one are recorded.
    fn step(&mut self, py: Python<'_>, actions: PyReadonlyArray1<'_, i64>) -> PyResult<usize> {
        self.games.step(&directions(actions.as_slice()?, self.games.boards().len())?);
        let mut ended = Vec::new();
        let mut stuck_on = None;
        for (end, game) in self.games.results() {
            if self.raises_if_stuck && !end.board.is_over() {
                stuck_on = Some(end.board);
                break;
            }
            for (column, number) in
                self.numbers.iter_mut().zip([end.moves, end.idle_moves, end.score, end.board.max_tile()])
            {
                column.push(number as i64);
            }
            self.over.push(end.board.is_over());
            ended.extend(game);
        }
        if let Some(file) = &mut self.record {
            record::append(file, &ended)?;
        }
        match stuck_on {
            Some(board) => Err(stuck_error(py, self.over.len() + 1, &board)?),
            None => Ok(self.over.len()),
        }
    }

    fn results<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let columns = PyDict::new(py);
        for (name, column) in NUMBERS.into_iter().zip(std::mem::take(&mut self.numbers)) {
            columns.set_item(name, column.into_pyarray(py))?;
        }
        columns.set_item("over", std::mem::take(&mut self.over).into_pyarray(py))?;
        Ok(columns)
    }
}

fn stuck_error(py: Python<'_>, game: usize, board: &Grid) -> PyResult<PyErr> {
    let exponents = board.exponents().to_vec().into_pyarray(py).reshape([board.rows(), board.cols()])?;
    let class = py.import("tilt2048._evaluate")?.getattr("StuckPolicyError")?;
    Ok(PyErr::from_value(class.call1((game, exponents))?))
}
