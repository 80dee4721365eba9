//! The trainer of the command `train`.

use std::{io, path::PathBuf};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use pythonize::pythonize;
use tilt2048::training::{Start, Training};
use tilt2048_player::{Pattern, Recipe};

use crate::{
    boards::value_error,
    player::{Player, Weights},
    reading::os_error,
    threads::interruptibly,
};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    network: String,
    weights: Option<PathBuf>,
    seed: u64,
    /// 0 stands for one on each core.
    threads: usize,
    rate: Option<f32>,
    lambda: f32,
    first_value: f32,
    coherence: bool,
    restarts: bool,
    shared_symmetries: bool,
}

#[pyclass(module = "tilt2048._native")]
pub(crate) struct Trainer {
    /// It is aligned more strictly than Python's objects may be.
    training: Box<Training>,
    threads: usize,
}

#[pymethods]
impl Trainer {
    #[new]
    fn new(py: Python<'_>, options: Options) -> PyResult<Self> {
        let mut recipe = if options.coherence { Recipe::default() } else { Recipe::without_coherence() };
        recipe.rate = options.rate.unwrap_or(recipe.rate);
        recipe.lambda = options.lambda;
        recipe.restarts = options.restarts;
        let start = match options.weights {
            Some(path) => {
                Start::Network(py.detach(|| Weights::Path(path).network(options.shared_symmetries))?)
            }
            None => {
                let patterns = Pattern::list(&options.network).map_err(value_error)?;
                if !options.shared_symmetries {
                    Pattern::check_twins(&patterns).map_err(value_error)?;
                }
                Start::Untrained(patterns, options.first_value)
            }
        };
        let training =
            interruptibly(py, options.threads, |_| Training::new(start, recipe, options.seed, false))??;
        Ok(Self { training: training.into(), threads: options.threads })
    }

    /// Returns the progress record. After Ctrl-C, the moves that were made count toward the next one.
    fn train<'py>(&mut self, py: Python<'py>, moves: u64) -> PyResult<Bound<'py, PyAny>> {
        let training = &mut self.training;
        let last_move = training.moves().saturating_add(moves);
        let trained = interruptibly(py, self.threads, |is_stopped| {
            while training.moves() < last_move && !is_stopped() {
                training.round(last_move)?;
            }
            Ok(())
        });
        trained?.map_err(diverged)?;
        Ok(pythonize(py, &training.report())?)
    }

    fn player(&self, py: Python<'_>, ply: usize) -> PyResult<Player> {
        py.detach(|| Player::of(self.training.network().map_err(diverged)?.try_clone()?.into(), ply))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, pack: Option<u64>) -> PyResult<()> {
        self.training.network().map_err(diverged)?;
        let saved = match pack {
            Some(max_bytes) => {
                py.detach(|| self.training.pack(&path, max_bytes).map(|save| save())).map_err(value_error)?
            }
            None => py.detach(|| self.training.save(&path)),
        };
        saved.map_err(|error| os_error(&path.to_string_lossy(), &error))
    }
}

fn diverged(error: io::Error) -> PyErr {
    PyRuntimeError::new_err(error.to_string())
}
