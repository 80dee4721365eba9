//! `analyse` and `mistakes`: the values of the actions in some games, and their worst moves, as columns.

use std::ops::ControlFlow;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::{exceptions::PyMemoryError, prelude::*, types::PyDict};
use tilt2048_engine::{Direction, Event, Game, GameCollector, Grid};
use tilt2048_review::analysis::{Analysis, AnalysisError, Position, Progress, Rollouts};

use crate::{
    boards::value_error,
    player::Player,
    reading::{Reading, Size, bad_game, unsupported, warn_of_skip},
    source::Source,
    threads::interruptibly,
};

#[derive(FromPyObject)]
pub(crate) enum Subject<'py> {
    /// The exponents of one board.
    Board(PyReadonlyArray2<'py, u8>),
    Games(Source<'py>),
}

#[pyclass(module = "tilt2048._native", frozen)]
pub(crate) struct Analyser(tilt2048_review::analysis::Analyser);

#[pymethods]
impl Analyser {
    #[new]
    fn new(
        goal: Option<u64>,
        depth: Option<u32>,
        player: Option<&Player>,
        max_memory: u64,
    ) -> PyResult<Self> {
        let analyser = tilt2048_review::analysis::Analyser::new().max_memory(max_memory);
        let analyser = match (goal, depth, player) {
            (Some(goal), ..) => analyser.goal(goal),
            (_, Some(depth), _) => analyser.depth(depth),
            (.., Some(player)) => Ok(analyser.player(player.player.clone())),
            _ => Ok(analyser),
        };
        analyser.map(Self).map_err(value_error)
    }

    fn positions<'py>(
        &self,
        py: Python<'py>,
        subject: Subject<'_>,
        skips_errors: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let analyser = self.0.clone().rollouts(false);
        let (analyses, size) = match subject {
            Subject::Board(board) => analyse_board(py, &analyser, &board),
            Subject::Games(source) => analyse_games(py, &analyser, source, skips_errors),
        }?;
        let rows = episodes(&analyses)
            .flat_map(|(episode, analysis)| analysis.positions().map(move |row| (episode, row)));
        position_columns(py, rows, size)
    }

    fn mistakes<'py>(
        &self,
        py: Python<'py>,
        source: Source<'_>,
        skips_errors: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (analyses, size) = analyse_games(py, &self.0, source, skips_errors)?;
        let rows = episodes(&analyses)
            .flat_map(|(episode, analysis)| analysis.mistakes().into_iter().map(move |row| (episode, row)));
        mistake_columns(py, &rows.collect::<Vec<_>>(), size)
    }
}

fn episodes(analyses: &[Analysis]) -> impl Iterator<Item = (i64, &Analysis)> {
    (0..).zip(analyses)
}

fn analyse_games(
    py: Python<'_>,
    analyser: &tilt2048_review::analysis::Analyser,
    source: Source<'_>,
    skips_errors: bool,
) -> PyResult<(Vec<Analysis>, Size)> {
    let refuse = |error: PyErr| {
        if skips_errors { warn_of_skip(py, &error) } else { Err(error) }
    };

    let mut reading = Reading::start(source, true, true)?;
    let mut size = Size::default();
    let mut gatherer = GameCollector::default();
    let mut games = Vec::new();
    let mut subjects = Vec::new();
    while let Some(report) = reading.next(py)? {
        match &report.event {
            Event::Failed(error) => refuse(bad_game(py, &report, error)?)?,
            Event::Finished(_) => {
                let (game, place) = gatherer.take().expect("a good game has started");
                let board = game.start();
                let too_large = analyser.measure(board.shape()).err().map(|error| error.to_string());
                if let Some(reason) = too_large.or_else(|| size.refuse(board)) {
                    refuse(unsupported(py, &report, &reason, place)?)?;
                } else {
                    games.push(game);
                    subjects.push((report, place));
                }
            }
            event => gatherer.add(event),
        }
    }
    let mut analyses = Vec::new();
    for (result, (report, place)) in analyse(py, analyser, &games)?.into_iter().zip(subjects) {
        match result {
            Ok(analysis) => analyses.push(analysis),
            Err(error @ AnalysisError::OutOfMemory { .. }) => return Err(failure(error)),
            Err(error) => refuse(unsupported(py, &report, &error.to_string(), place)?)?,
        }
    }
    Ok((analyses, size))
}

fn analyse_board(
    py: Python<'_>,
    analyser: &tilt2048_review::analysis::Analyser,
    board: &PyReadonlyArray2<'_, u8>,
) -> PyResult<(Vec<Analysis>, Size)> {
    let (rows, cols) = board.as_array().dim();
    let board = Grid::from_exponents(rows, cols, board.as_slice()?).map_err(value_error)?;
    let analysis =
        analyse(py, analyser, &[Game::new(board, []).map_err(value_error)?])?.remove(0).map_err(failure)?;
    Ok((vec![analysis], Size(Some((rows, cols)))))
}

pub(crate) fn failure(error: AnalysisError) -> PyErr {
    match error {
        AnalysisError::OutOfMemory { .. } => PyMemoryError::new_err(format!("{error}; raise max_memory")),
        _ => value_error(error),
    }
}

fn analyse(
    py: Python<'_>,
    analyser: &tilt2048_review::analysis::Analyser,
    games: &[Game],
) -> PyResult<Vec<Result<Analysis, AnalysisError>>> {
    interruptibly(py, 0, |is_stopped| analyser.analyse_watched(games, stop_if(is_stopped)))
}

pub(crate) fn stop_if(is_stopped: &(dyn Fn() -> bool + Sync)) -> impl Fn(Progress) -> ControlFlow<()> + Sync {
    move |_| if is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

fn action(direction: Option<Direction>) -> i8 {
    direction.map_or(-1, |direction| direction as i8)
}

/// Each row is a position with its episode.
fn position_columns(
    py: Python<'_>,
    rows: impl Iterator<Item = (i64, Position)>,
    size: Size,
) -> PyResult<Bound<'_, PyDict>> {
    let mut episodes = vec![];
    let mut moves = vec![];
    let mut boards = vec![];
    let mut played = vec![];
    let mut values = vec![];
    let mut losses = vec![];
    let mut decisions = vec![];
    let mut downgraded = vec![];
    for (episode, position) in rows {
        episodes.push(episode);
        moves.push(position.move_number as i64);
        boards.extend_from_slice(position.board.exponents());
        played.push(action(position.played));
        values.extend(Direction::ALL.map(|direction| position.value(direction).unwrap_or(f64::NAN)));
        losses.push(position.loss().unwrap_or(f64::NAN));
        decisions.push(position.is_decision());
        downgraded.push(position.is_downgraded);
    }
    let columns = PyDict::new(py);
    let count = moves.len();
    columns.set_item("episode", episodes.into_pyarray(py))?;
    columns.set_item("move", moves.into_pyarray(py))?;
    columns.set_item("board", boards.into_pyarray(py).reshape(size.shape(count))?)?;
    columns.set_item("played", played.into_pyarray(py))?;
    columns.set_item("values", values.into_pyarray(py).reshape([count, 4])?)?;
    columns.set_item("loss", losses.into_pyarray(py))?;
    columns.set_item("decision", decisions.into_pyarray(py))?;
    columns.set_item("downgraded", downgraded.into_pyarray(py))?;
    Ok(columns)
}

fn mistake_columns<'py>(
    py: Python<'py>,
    rows: &[(i64, Position)],
    size: Size,
) -> PyResult<Bound<'py, PyDict>> {
    let columns = position_columns(py, rows.iter().copied(), size)?;
    let mistakes = || rows.iter().map(|(_, mistake)| mistake);
    let figures = |figure: fn(Rollouts) -> f64| {
        PyArray1::from_iter(py, mistakes().map(|mistake| mistake.rollouts.map_or(f64::NAN, figure)))
    };
    columns.set_item("loss", PyArray1::from_iter(py, mistakes().filter_map(Position::reported_loss)))?;
    columns.set_item("best", PyArray1::from_iter(py, mistakes().map(|mistake| action(mistake.best()))))?;
    columns.set_item("share", figures(|rollouts| rollouts.share()))?;
    columns.set_item("survived_played", figures(|rollouts| rollouts.survived_played))?;
    columns.set_item("survived_best", figures(|rollouts| rollouts.survived_best))?;
    let grades: Vec<_> =
        mistakes().map(|mistake| mistake.rollouts.map(|rollouts| rollouts.grade())).collect();
    columns.set_item("grade", grades)?;
    Ok(columns)
}
