//! The player of 4x4 boards.

use std::{path::PathBuf, sync::Arc, thread};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::{
    prelude::*,
    pybacked::PyBackedBytes,
    types::{PyBytes, PyTuple},
};
use tilt2048::training::open_network;
use tilt2048_engine::{Board, Direction, Grid, escaped};
use tilt2048_player::{FileError, Network, PlayerError, Values};

use crate::{
    arrays::Array,
    boards::{Boards, value_error},
    reading::os_error,
};

/// At one ply, a thread values so many boards between two checks for Ctrl-C. Each further ply takes far longer.
const BOARDS_PER_ROUND: usize = 1 << 16;
const COST_OF_A_PLY: usize = 24;

/// A thread is started only for at least this share of a round.
const LEAST_SHARE: usize = 128;

/// A weight file. Pickles hold its content, so that form must go on being read.
#[derive(FromPyObject)]
pub(crate) enum Weights {
    Content(PyBackedBytes),
    Path(PathBuf),
}

impl Weights {
    pub(crate) fn network(&self, allows_twins: bool) -> PyResult<Network> {
        let (name, network) = match self {
            Self::Content(bytes) => ("a pickled player".into(), Network::read_with_twins(&bytes[..])),
            Self::Path(path) => (path.to_string_lossy(), open_network(path, allows_twins)),
        };
        network.map_err(|error| match error {
            FileError::Io(error) => os_error(&name, &error),
            error => value_error(format!("{}: {error}", escaped(&name))),
        })
    }
}

#[pyclass(module = "tilt2048._native", frozen)]
pub(crate) struct Player {
    pub(crate) player: tilt2048_player::Player,
    is_built_in: bool,
}

#[pymethods]
impl Player {
    #[new]
    #[pyo3(signature = (weights, ply, allows_twins = false))]
    fn new(py: Python<'_>, weights: Option<Weights>, ply: usize, allows_twins: bool) -> PyResult<Self> {
        py.detach(|| match weights {
            Some(weights) => Self::of(weights.network(allows_twins)?.into(), ply),
            None => Ok(Self { is_built_in: true, ..Self::of(Network::built_in(), ply)? }),
        })
    }

    /// A pickle holds the weights themselves, since their file may be changed or gone when it is loaded.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let content = |network: &Arc<Network>| {
            let mut bytes = Vec::new();
            py.detach(|| network.write(&mut bytes)).map(|()| PyBytes::new(py, &bytes))
        };
        let weights = (!self.is_built_in).then(|| content(self.player.network())).transpose()?;
        (py.get_type::<Self>(), (weights, self.player.ply())).into_pyobject(py)
    }

    /// A player never changes, so copies share it.
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
        this
    }

    /// Four values for each board, with NaN for an idle action.
    fn values<'py>(&self, py: Python<'py>, boards: PyReadonlyArray3<'_, u8>) -> PyResult<Array<'py, f32>> {
        let mut values = Vec::new();
        self.search(py, &boards, |found| {
            values.extend(Direction::ALL.map(|way| found.get(way).unwrap_or(f32::NAN)))
        })?;
        Ok(values.into_pyarray(py))
    }

    /// For each board, the best of the actions that its row of the mask allows, or 0 if there is none.
    fn best<'py>(
        &self,
        py: Python<'py>,
        boards: PyReadonlyArray3<'_, u8>,
        mask: PyReadonlyArray2<'_, bool>,
    ) -> PyResult<Array<'py, i64>> {
        let mut masks = mask.as_slice()?.as_chunks().0.iter();
        let mut actions = Vec::new();
        self.search(py, &boards, |found| {
            actions.push(masks.next().and_then(|&mask| found.best_among(mask)).map_or(0, |best| best as i64));
        })?;
        Ok(actions.into_pyarray(py))
    }

    fn slid_values<'py>(
        &self,
        py: Python<'py>,
        boards: PyReadonlyArray3<'_, u8>,
    ) -> PyResult<Array<'py, f32>> {
        let boards = Boards::of(&boards)?;
        let boards = (0..boards.len()).map(|index| Board::try_from(boards.grid(index)));
        let boards = boards.collect::<Result<Vec<_>, _>>().map_err(value_error)?;
        Ok(py.detach(|| self.player.network().values(&boards)).into_pyarray(py))
    }

    fn downgrades<'py>(
        &self,
        py: Python<'py>,
        boards: PyReadonlyArray3<'_, u8>,
    ) -> PyResult<Array<'py, bool>> {
        let boards = Boards::of(&boards)?;
        Ok(PyArray1::from_iter(
            py,
            (0..boards.len()).map(|index| self.player.downgrades(&boards.grid(index))),
        ))
    }
}

impl Player {
    pub(crate) fn of(network: Arc<Network>, ply: usize) -> PyResult<Self> {
        Ok(Self {
            player: tilt2048_player::Player::new(network, ply).map_err(value_error)?,
            is_built_in: false,
        })
    }

    /// Gives `take` the values of each board, in order.
    fn search(
        &self,
        py: Python<'_>,
        boards: &PyReadonlyArray3<'_, u8>,
        mut take: impl FnMut(&Values),
    ) -> PyResult<()> {
        let boards = Boards::of(boards)?;
        let share = BOARDS_PER_ROUND.div_ceil(COST_OF_A_PLY.pow(self.player.ply() as u32 - 1));
        let least = share.div_ceil(LEAST_SHARE);
        let cores =
            if boards.len() > least { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
        for first in (0..boards.len()).step_by(share * cores) {
            let round: Vec<Grid> =
                (first..boards.len().min(first + share * cores)).map(|index| boards.grid(index)).collect();
            let found = py
                .detach(|| self.on_threads(&round, least.max(round.len().div_ceil(cores))))
                .map_err(value_error)?;
            found.iter().for_each(&mut take);
            py.check_signals()?;
        }
        Ok(())
    }

    /// Uses scoped threads, because the threads of a lasting pool would be missing in a forked child.
    fn on_threads(&self, boards: &[Grid], share: usize) -> Result<Vec<Values>, PlayerError> {
        let (own, others) = boards.split_at(share.min(boards.len()));
        thread::scope(|scope| {
            let others: Vec<_> =
                others.chunks(share).map(|part| scope.spawn(|| self.player.values_of_all(part))).collect();
            let mut values = self.player.values_of_all(own)?;
            for other in others {
                values.extend(other.join().expect("the search does not panic")?);
            }
            Ok(values)
        })
    }
}
