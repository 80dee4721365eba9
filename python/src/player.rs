//! The player of 4x4 boards.

use std::{path::PathBuf, sync::Arc, thread};

use numpy::{IntoPyArray, PyReadonlyArray3};
use pyo3::{
    prelude::*,
    pybacked::PyBackedBytes,
    types::{PyBytes, PyTuple},
};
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

/// A weight file. Pickles hold its content, so that form must go on being read.
#[derive(FromPyObject)]
enum Weights {
    Content(PyBackedBytes),
    Path(PathBuf),
}

impl Weights {
    fn network(&self) -> PyResult<Network> {
        let (name, network) = match self {
            Self::Content(bytes) => ("a pickled player".into(), Network::read(&bytes[..])),
            Self::Path(path) => (path.to_string_lossy(), Network::open(path)),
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
    /// The player's network, unless it is the built-in one.
    own_network: Option<Arc<Network>>,
}

#[pymethods]
impl Player {
    #[new]
    fn new(py: Python<'_>, weights: Option<Weights>, ply: usize) -> PyResult<Self> {
        py.detach(|| {
            let own_network = weights.as_ref().map(Weights::network).transpose()?.map(Arc::new);
            let network = own_network.clone().unwrap_or_else(Network::built_in);
            Ok(Self { player: tilt2048_player::Player::new(network, ply).map_err(value_error)?, own_network })
        })
    }

    /// A pickle holds the weights themselves, since their file may be changed or gone when it is loaded.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let content = |network: &Arc<Network>| {
            let mut bytes = Vec::new();
            py.detach(|| network.write(&mut bytes)).map(|()| PyBytes::new(py, &bytes))
        };
        let weights = self.own_network.as_ref().map(content).transpose()?;
        (py.get_type::<Self>(), (weights, self.player.ply())).into_pyobject(py)
    }

    /// A player never changes, so copies share it.
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
        this
    }

    /// Four values for each board, with NaN for an idle action.
    fn values<'py>(&self, py: Python<'py>, boards: PyReadonlyArray3<'_, u8>) -> PyResult<Array<'py, f32>> {
        let boards = Boards::of(&boards)?;
        let share = BOARDS_PER_ROUND.div_ceil(COST_OF_A_PLY.pow(self.player.ply() as u32 - 1));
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
                others.chunks(share).map(|part| scope.spawn(|| self.player.values_of_all(part))).collect();
            let mut values = self.player.values_of_all(own)?;
            for other in others {
                values.extend(other.join().expect("the search does not panic")?);
            }
            Ok(values)
        })
    }
}
