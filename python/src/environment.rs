//! The games of an environment: when each is cut off, and what is recorded of it.

use std::{path::PathBuf, process};

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray3};
use pyo3::prelude::*;
use tilt2048_engine::{
    Evaluation, Format, Game, Grid, LiveGames, RecordFile, Step,
    unstable::{seek_spawns, spawn_position},
};

use crate::{
    actions::{directions, observation},
    boards::{Array, Boards, value_error},
    record,
};

/// A step of fewer games takes less time than giving up the GIL may.
const MIN_GAMES_TO_DETACH: usize = 1 << 14;

#[pyclass(module = "tilt2048._native")]
pub(crate) struct Games {
    games: LiveGames,
    size: (usize, usize),
    limits: Limits,
    recorder: Option<Recorder>,
}

struct Limits {
    max_steps: u32,
    /// For each game: its steps, and its idle ones in a row. Both are `ENDED` until the step that starts the next.
    steps: Vec<u32>,
    idle: Vec<u32>,
}

/// One more makes it 0.
const ENDED: u32 = u32::MAX;

/// What a copy needs besides the arguments and the boards: the position of the spawns, and the counts of the limits.
type State = (u128, Vec<u32>, Vec<u32>);

struct Recorder {
    record: RecordFile,
    /// The process that took the last step. A forked child has a copy of the games in play, and must not record them a
    /// second time.
    process: u32,
    /// The start and the steps of each game in play. The start is `None` from a game's end until the next.
    games: Vec<(Option<Grid>, Vec<Step>)>,
}

#[pymethods]
impl Games {
    #[new]
    fn new(count: usize, seed: u64, size: (usize, usize), max_steps: Option<u32>) -> PyResult<Self> {
        let games = LiveGames::of_size(size.0, size.1, count, seed).map_err(value_error)?;
        let limits =
            Limits { max_steps: max_steps.unwrap_or(u32::MAX), steps: vec![0; count], idle: vec![0; count] };
        Ok(Self { games, size, limits, recorder: None })
    }

    fn set_boards(&mut self, boards: PyReadonlyArray3<'_, u8>) -> PyResult<()> {
        let boards = Boards::of(&boards)?;
        let mut games = 0..boards.len().min(self.games.boards().len());
        games.try_for_each(|game| self.games.set_board(game, &boards.grid(game)).map_err(value_error))
    }

    /// Starts to record, before the first step. If `earlier` games record to the file, it is not checked again.
    fn record(&mut self, py: Python<'_>, path: PathBuf, earlier: Option<PyRef<'_, Self>>) -> PyResult<()> {
        let record = match earlier.as_ref().and_then(|games| games.recorder.as_ref()) {
            Some(recorder) => record::reopen(&recorder.record)?,
            None => record::open(py, &path, self.size)?,
        };
        let starts = (0..self.games.boards().len()).map(|game| self.games.board(game));
        if record.format() == Format::Verse && !starts.clone().all(|start| start.is_opening()) {
            return Err(value_error(
                "on a board other than 4x4, only a game from an opening can be recorded",
            ));
        }
        let games = starts.map(|start| (Some(start), Vec::new())).collect();
        self.recorder = Some(Recorder { record, process: process::id(), games });
        Ok(())
    }

    /// Records the games in play, and closes the file.
    fn close(&mut self) -> PyResult<()> {
        match self.recorder.take() {
            Some(mut recorder) if recorder.process == process::id() => {
                let games: Vec<Game> = recorder.games.iter_mut().filter_map(take_game).collect();
                record::append(&mut recorder.record, &games)
            }
            _ => Ok(()),
        }
    }

    /// The rewards, which games are over, and which are truncated.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'_, i64>,
    ) -> PyResult<(Array<'py, f64>, Array<'py, bool>, Array<'py, bool>)> {
        let games = &mut self.games;
        let directions = directions(actions.as_slice()?, games.boards().len())?;
        match directions.len() {
            ..MIN_GAMES_TO_DETACH => games.step(&directions),
            _ => py.detach(|| games.step(&directions)),
        }
        let rewards: Vec<f64> = games.rewards().iter().map(|&reward| reward.cast_signed().into()).collect();
        let over: Vec<bool> = games.legal_directions().iter().map(|&legal| legal == 0).collect();
        let truncated = self.limits.apply(games, &over);
        if let Some(recorder) = &mut self.recorder {
            recorder.note(games, &over, &truncated)?;
        }
        Ok((rewards.into_pyarray(py), over.into_pyarray(py), truncated.into_pyarray(py)))
    }

    fn observe<'py>(&self, py: Python<'py>) -> (Array<'py, u8>, Array<'py, bool>) {
        observation(py, self.games.boards(), self.games.legal_directions())
    }

    fn state(&self) -> State {
        (spawn_position(&self.games), self.limits.steps.clone(), self.limits.idle.clone())
    }

    /// After the boards have been set.
    fn restore(&mut self, state: State) {
        let (position, steps, idle) = state;
        seek_spawns(&mut self.games, position);
        let limits = &mut self.limits;
        for (game, counts) in steps.into_iter().zip(idle).take(limits.steps.len()).enumerate() {
            (limits.steps[game], limits.idle[game]) = counts;
            if counts.0 == ENDED {
                self.games.abandon(game);
            }
        }
    }
}

impl Limits {
    /// Counts a step, and says which games it truncates. The loop has no branch, so that it becomes vector code.
    fn apply(&mut self, games: &mut LiveGames, over: &[bool]) -> Vec<bool> {
        let max_steps = self.max_steps;
        let counts = self.steps.iter_mut().zip(&mut self.idle);
        let count = |((steps, idle), (step, &is_over)): ((&mut u32, &mut u32), (Option<Step>, &bool))| {
            let (new_steps, new_idle) =
                (steps.wrapping_add(1), if step.is_some() { 0 } else { idle.wrapping_add(1) });
            let is_truncated = (new_steps == max_steps) | (new_idle == Evaluation::MAX_IDLE_MOVES);
            (*steps, *idle) = if is_truncated | is_over { (ENDED, ENDED) } else { (new_steps, new_idle) };
            is_truncated
        };
        let truncated: Vec<bool> = counts.zip(games.last_steps().zip(over)).map(count).collect();
        if truncated.iter().fold(false, |any, &is_truncated| any | is_truncated) {
            (0..truncated.len()).filter(|&game| truncated[game]).for_each(|game| games.abandon(game));
        }
        truncated
    }
}

impl Recorder {
    fn note(&mut self, games: &LiveGames, over: &[bool], truncated: &[bool]) -> PyResult<()> {
        self.process = process::id();
        let mut ended = Vec::new();
        for (index, (game, step)) in self.games.iter_mut().zip(games.last_steps()).enumerate() {
            game.0.get_or_insert_with(|| games.board(index));
            game.1.extend(step);
            if over[index] || truncated[index] {
                ended.extend(take_game(game));
            }
        }
        record::append(&mut self.record, &ended)
    }
}

/// Empties it. `None` if it has no step.
fn take_game((start, steps): &mut (Option<Grid>, Vec<Step>)) -> Option<Game> {
    let start = start.take().filter(|_| !steps.is_empty())?;
    Some(Game::new(start, steps.drain(..)).expect("the steps were played on this board"))
}
