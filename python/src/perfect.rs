//! The perfect player of small boards.

use std::sync::{Mutex, PoisonError};

use numpy::{IntoPyArray, PyReadonlyArray3};
use pyo3::{prelude::*, sync::MutexExt, types::PyTuple};
use tilt2048_enumerate::{
    States,
    exact::{self, Watch},
};

use crate::{
    analysis::{failure, stop_if},
    arrays::Array,
    boards::{Boards, shape, value_error},
    threads::interruptibly,
};

#[pyclass(module = "tilt2048._native", frozen)]
pub(crate) struct PerfectPlayer {
    size: (usize, usize),
    player: Mutex<exact::PerfectPlayer>,
}

#[pymethods]
impl PerfectPlayer {
    #[new]
    fn new(size: (usize, usize)) -> PyResult<Self> {
        let player = exact::PerfectPlayer::new(shape(size)?, States::DEFAULT_MAX_MEMORY);
        Ok(Self { size, player: player.map_err(value_error)?.into() })
    }

    /// A pickle holds only the size, which is solved again.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), (self.size,)).into_pyobject(py)
    }

    /// What it has solved changes no answer, so copies share it.
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
        this
    }

    /// Four values for each board, with NaN for an idle action.
    fn values<'py>(&self, py: Python<'py>, boards: PyReadonlyArray3<'_, u8>) -> PyResult<Array<'py, f64>> {
        let boards = Boards::of(&boards)?;
        let player = &mut *self.player.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let mut values = Vec::with_capacity(4 * boards.len());
        for board in (0..boards.len()).map(|index| boards.grid(index)) {
            values.extend(match player.known_values(&board) {
                Some(known) => known,
                None => interruptibly(py, 0, |is_stopped| {
                    player.values(&board, &Watch::new(&stop_if(is_stopped)))
                })?
                .map_err(failure)?,
            });
            py.check_signals()?;
        }
        Ok(values.into_pyarray(py))
    }
}
