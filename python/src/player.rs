//! The player of 4x4 boards.

use std::{path::PathBuf, sync::Arc, thread};

use numpy::{IntoPyArray, PyReadonlyArray3};
use pyo3::prelude::*;
use tilt2048_engine::{Direction, Grid, display::escaped};
use tilt2048_player::{FileError, Network, PlayerError, Values};

use crate::{
    boards::{Array, Boards, value_error},
    reading::os_error,
};

/// At one ply, a thread values so many boards between two checks for Ctrl-C. Each further ply takes far longer.
const BOARDS_PER_ROUND: usize = 1 << 16;
const COST_OF_A_PLY: usize = 24;

/// A thread is started only for at least this share of a round.
const LEAST_SHARE: usize = 128;

#[pyclass(module = "tilt2048._native", frozen)]
pub(crate) struct Player(pub(crate) tilt2048_player::Player);

#[pymethods]
impl Player {
    #[new]
    fn new(py: Python<'_>, weights: Option<PathBuf>, ply: usize) -> PyResult<Self> {
        let open = |path: &PathBuf| {
            Network::open(path).map(Arc::new).map_err(|error| match error {
                FileError::Io(error) => os_error(&path.to_string_lossy(), &error),
                error => value_error(format!("{}: {error}", escaped(&path.to_string_lossy()))),
            })
        };
        py.detach(|| {
            let network = weights.as_ref().map_or_else(|| Ok(Network::built_in()), open)?;
            tilt2048_player::Player::new(network, ply).map(Self).map_err(value_error)
        })
    }

    /// Four values for each board, with NaN for an idle action.
    fn values<'py>(&self, py: Python<'py>, boards: PyReadonlyArray3<'_, u8>) -> PyResult<Array<'py, f32>> {
        let boards = Boards::of(&boards)?;
        let share = BOARDS_PER_ROUND.div_ceil(COST_OF_A_PLY.pow(self.0.ply() as u32 - 1));
        let least = share.div_ceil(LEAST_SHARE);
        let cores =
            if boards.len() > least { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
        let mut values = Vec::with_capacity(4 * boards.len());
        for first in (0..boards.len()).step_by(share * cores) {
            let round: Vec<Grid> =
                (first..boards.len().min(first + share * cores)).map(|index| boards.grid(index)).collect();
            let found = py
                .detach(|| self.on_threads(&round, least.max(round.len().div_ceil(cores))))
                .map_err(value_error)?;
            values.extend(
                found.iter().flat_map(|one| Direction::ALL.map(|way| one.get(way).unwrap_or(f32::NAN))),
            );
            py.check_signals()?;
        }
        Ok(values.into_pyarray(py))
    }
}

impl Player {
    /// Uses scoped threads, because the threads of a lasting pool would be missing in a forked child.
    fn on_threads(&self, boards: &[Grid], share: usize) -> Result<Vec<Values>, PlayerError> {
        let (own, others) = boards.split_at(share.min(boards.len()));
        thread::scope(|scope| {
            let others: Vec<_> =
                others.chunks(share).map(|part| scope.spawn(|| self.0.values_of_all(part))).collect();
            let mut values = self.0.values_of_all(own)?;
            for other in others {
                values.extend(other.join().expect("the search does not panic")?);
            }
            Ok(values)
        })
    }
}
