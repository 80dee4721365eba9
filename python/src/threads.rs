//! Long work on several threads, which Ctrl-C can stop.

use std::{
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};

use crate::reading::PATIENCE;

/// Does some work without the GIL, on a pool of so many threads, or of one for each core if that is 0. The work is
/// given a function that says whether Ctrl-C has come.
///
/// Each call has a pool of its own, because a forked child would lack the threads of a lasting one.
pub(crate) fn interruptibly<T: Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> T + Send,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let is_stopped = &AtomicBool::new(false);
    let (sender, results) = mpsc::channel();
    py.detach(move || {
        thread::scope(|scope| {
            scope.spawn(move || sender.send(pool.install(|| work(&|| is_stopped.load(Relaxed)))).is_ok());
            loop {
                match results.recv_timeout(PATIENCE) {
                    Ok(result) => return Ok(result),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| is_stopped.store(true, Relaxed))?,
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the work failed"));
                    }
                }
            }
        })
    })
}
