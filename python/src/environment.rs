//! The games of an environment, and the file that records them.

use std::{
    fs::{File, OpenOptions},
    io::Write,
    path::PathBuf,
    sync::LazyLock,
};

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::{exceptions::PyValueError, prelude::*};
use tilt2048_engine::{Format, Game, Grid, LiveGames, Step};

use crate::{
    boards::{Array, DIRECTIONS, directions},
    reading::os_error,
};

/// A step of fewer games takes less time than giving up the GIL may.
const MIN_GAMES_TO_DETACH: usize = 1 << 14;

#[pyclass(module = "tilt2048._native")]
pub(crate) struct Games {
    games: LiveGames,
    recorder: Option<Recorder>,
}

struct Recorder {
    file: File,
    /// The start and the steps of each game in play. The start is `None` from a game's end until the next.
    games: Vec<(Option<[u8; 16]>, Vec<Step>)>,
}

#[pymethods]
impl Games {
    #[new]
    fn new(count: usize, seed: u64, record: Option<PathBuf>) -> PyResult<Self> {
        let games = LiveGames::new(count, seed);
        let open = |path: PathBuf| {
            OpenOptions::new()
                .create(true)
                .append(true)
                .open(&path)
                .map_err(|error| os_error(&path.to_string_lossy(), &error))
        };
        let starts = || games.boards().iter().map(|&start| (Some(start), Vec::new())).collect();
        let recorder = record.map(open).transpose()?.map(|file| Recorder { file, games: starts() });
        Ok(Self { games, recorder })
    }

    /// The rewards, and which games are over.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'_, i64>,
    ) -> PyResult<(Array<'py, f64>, Array<'py, bool>)> {
        let (directions, games) = (directions(actions.as_slice()?)?, &mut self.games);
        match directions.len() {
            count if count != games.boards().len() => {
                return Err(PyValueError::new_err("one action for each game"));
            }
            ..MIN_GAMES_TO_DETACH => games.step(&directions),
            _ => py.detach(|| games.step(&directions)),
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.note(games)?;
        }
        let rewards: Vec<f64> = games.rewards().iter().map(|&reward| reward.cast_signed().into()).collect();
        let over: Vec<bool> = games.legal_directions().iter().map(|&legal| legal == 0).collect();
        Ok((rewards.into_pyarray(py), over.into_pyarray(py)))
    }

    /// The boards and the legal actions, flat and fresh.
    fn observe<'py>(&self, py: Python<'py>) -> (Array<'py, u8>, Array<'py, bool>) {
        static MASKS: LazyLock<[[bool; 4]; 256]> =
            LazyLock::new(|| std::array::from_fn(|legal| DIRECTIONS.map(|way| legal >> way as u8 & 1 != 0)));
        let masks = &*MASKS;
        let legal: Vec<[bool; 4]> =
            self.games.legal_directions().iter().map(|&legal| masks[usize::from(legal)]).collect();
        // In pieces: at some alignments, one long copy takes AMD's Zen 3 as long as all the rest of a step.
        let mut boards = Vec::with_capacity(16 * legal.len());
        self.games.boards().as_flattened().chunks(1024).for_each(|piece| boards.extend_from_slice(piece));
        (boards.into_pyarray(py), legal.into_flattened().into_pyarray(py))
    }
}

impl Recorder {
    fn note(&mut self, games: &LiveGames) -> PyResult<()> {
        let mut text = String::new();
        for (index, ((start, steps), step)) in self.games.iter_mut().zip(games.last_steps()).enumerate() {
            let first = *start.get_or_insert(games.boards()[index]);
            steps.extend(step);
            if games.legal_directions()[index] == 0 {
                let game =
                    Grid::from_exponents(4, 4, &first).and_then(|first| Game::new(first, steps.drain(..)));
                text += &game
                    .and_then(|game| game.to_text(Format::Script))
                    .map_err(|error| PyValueError::new_err(error.to_string()))?;
                *start = None;
            }
        }
        Ok(self.file.write_all(text.as_bytes())?)
    }
}
