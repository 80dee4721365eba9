//! The games of a Gymnasium environment: the engine's `LiveGames`, and the file that they are recorded to.

use std::{collections::BTreeSet, path::PathBuf, process};

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray3};
use pyo3::{
    intern,
    prelude::*,
    types::{PyDict, PyTuple},
};
use tilt2048_engine::{Direction, Evaluation, Format, LiveGames, Progress, RecordFile};

use crate::{
    actions::{directions, directions_for, masks, observation},
    arrays::{Array, Shaped},
    boards::{Boards, MIN_BOARDS_TO_DETACH, shape, value_error},
    record,
};

/// The fields of a `Progress`, in a form that Python can pickle.
type SavedProgress = (u64, [u32; 5]);

#[derive(FromPyObject)]
enum Seeds {
    Shared(u64),
    OneForEachSlot(Vec<u64>),
}

#[pyclass(module = "tilt2048._native")]
pub(crate) struct Games {
    games: LiveGames,
    size: (usize, usize),
    file: Option<RecordFile>,
    /// The process that took the last step. A forked child has a copy of the games in play, and must not record them a
    /// second time.
    process: u32,
}

#[pymethods]
impl Games {
    #[new]
    fn new(
        count: usize,
        seeds: Seeds,
        size: (usize, usize),
        max_steps: Option<u32>,
        is_recorded: bool,
    ) -> PyResult<Self> {
        let games = match seeds {
            Seeds::Shared(seed) => LiveGames::of_size(shape(size)?, count, seed),
            Seeds::OneForEachSlot(seeds) => LiveGames::with_seeds(shape(size)?, seeds),
        };
        let games = games
            .map_err(value_error)?
            .max_steps(max_steps.unwrap_or(u32::MAX))
            .max_idle_moves(Evaluation::MAX_IDLE_MOVES)
            .recorded(is_recorded);
        Ok(Self { games, size, file: None, process: process::id() })
    }

    /// Starts in each of these slots the game that comes after the one in `earlier`.
    fn follow(&mut self, earlier: PyRef<'_, Self>, slots: Vec<usize>) {
        for slot in slots {
            self.games.start(slot, earlier.games.next_game_index(slot));
        }
    }

    fn set_boards(&mut self, boards: PyReadonlyArray3<'_, u8>) -> PyResult<()> {
        let boards = Boards::of(&boards)?;
        let mut slots = 0..boards.len().min(self.games.count());
        slots.try_for_each(|slot| self.games.set_board(slot, &boards.grid(slot)).map_err(value_error))
    }

    /// Opens the file to record to. If `earlier` games record to it, it is not checked again.
    fn record(&mut self, py: Python<'_>, path: PathBuf, earlier: Option<PyRef<'_, Self>>) -> PyResult<()> {
        let file = match earlier.as_ref().and_then(|games| games.file.as_ref()) {
            Some(file) => record::reopen(file)?,
            None => record::open(py, &path, self.size)?,
        };
        let is_opening = |slot| self.games.board(slot).is_opening();
        if file.format() == Format::Verse && !(0..self.games.count()).all(is_opening) {
            return Err(value_error(
                "on a board other than 4x4, only a game from an opening can be recorded",
            ));
        }
        self.file = Some(file);
        Ok(())
    }

    /// Records the games that are still in play, and closes the file.
    fn close(&mut self) -> PyResult<()> {
        let Some(mut file) = self.file.take().filter(|_| self.process == process::id()) else {
            return Ok(());
        };
        let ended: BTreeSet<usize> = self.games.ended().collect();
        append(&mut file, &self.games, (0..self.games.count()).filter(|slot| !ended.contains(slot)))
    }

    /// Returns the rewards, which games are over, and which are truncated.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'_, i64>,
    ) -> PyResult<(Array<'py, f64>, Array<'py, bool>, Array<'py, bool>)> {
        self.play(py, &directions(actions.as_slice()?, self.games.count())?)?;
        let games = &self.games;
        let rewards: Vec<f64> = games.rewards().iter().map(|&reward| reward.cast_signed().into()).collect();
        let over: Vec<bool> = games.legal_directions().iter().map(|&legal| legal == 0).collect();
        Ok((rewards.into_pyarray(py), over.into_pyarray(py), games.truncated().to_vec().into_pyarray(py)))
    }

    /// Plays the only game, and returns what `Env.step` does. It returns `None`, and does nothing, if that game has ended
    /// or the action needs converting.
    fn step_one<'py>(
        &mut self,
        action: &Bound<'py, PyAny>,
        is_one_hot: bool,
    ) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let py = action.py();
        let Some(directions) = directions_for(&[], action).filter(|_| !self.has_ended()) else {
            return Ok(None);
        };
        self.play(py, &directions?)?;
        let games = &self.games;
        let board = observation(py, &[], shape(self.size)?, games.boards(), is_one_hot)?;
        let info = PyDict::new(py);
        info.set_item(intern!(py, "action_mask"), masks::<i8>(py, &[], games.legal_directions())?)?;
        info.set_item(intern!(py, "score"), games.scores()[0])?;
        let is_over = games.legal_directions()[0] == 0;
        (board, f64::from(games.rewards()[0]), is_over, games.truncated()[0], info)
            .into_pyobject(py)
            .map(Some)
    }

    /// Whether any game is over or truncated.
    fn has_ended(&self) -> bool {
        self.games.ended().next().is_some()
    }

    fn boards<'py>(&self, py: Python<'py>, is_one_hot: bool) -> PyResult<Shaped<'py, u8>> {
        observation(py, &[self.games.count()], shape(self.size)?, self.games.boards(), is_one_hot)
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Shaped<'py, i8>> {
        masks(py, &[self.games.count()], self.games.legal_directions())
    }

    fn scores<'py>(&self, py: Python<'py>) -> Array<'py, i64> {
        self.games.scores().iter().map(|&score| score.into()).collect::<Vec<i64>>().into_pyarray(py)
    }

    /// What a copy needs besides the arguments and the boards.
    fn progress(&self) -> Vec<SavedProgress> {
        let save = |Progress { game_index, score, moves, fours, idle_moves, idle_in_a_row }| {
            (game_index, [score, moves, fours, idle_moves, idle_in_a_row])
        };
        (0..self.games.count()).map(|slot| save(self.games.progress(slot))).collect()
    }

    fn set_progress(&mut self, saved: Vec<SavedProgress>) {
        for (slot, (game_index, counts)) in (0..self.games.count()).zip(saved) {
            let [score, moves, fours, idle_moves, idle_in_a_row] = counts;
            self.games
                .set_progress(slot, Progress { game_index, score, moves, fours, idle_moves, idle_in_a_row });
        }
    }
}

impl Games {
    fn play(&mut self, py: Python<'_>, directions: &[Direction]) -> PyResult<()> {
        let games = &mut self.games;
        match directions.len() {
            ..MIN_BOARDS_TO_DETACH => games.step(directions),
            _ => py.detach(|| games.step(directions)),
        }
        let Some(file) = &mut self.file else { return Ok(()) };
        self.process = process::id();
        append(file, games, games.ended())
    }
}

/// Records the games in these slots, but not one that has no step.
fn append(file: &mut RecordFile, games: &LiveGames, slots: impl Iterator<Item = usize>) -> PyResult<()> {
    record::append(file, slots.filter_map(|slot| games.record(slot)).filter(|game| game.steps().len() > 0))
}
