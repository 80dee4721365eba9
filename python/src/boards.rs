//! Functions of arrays of boards, each flat and of checked exponents.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::{exceptions::PyValueError, prelude::*};
use tilt2048_engine::{Board, Direction, Grid};
use tilt2048_enumerate::Class;

pub(crate) type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// By action.
pub(crate) const DIRECTIONS: [Direction; 4] =
    [Direction::Up, Direction::Right, Direction::Down, Direction::Left];

/// Between two looks for Ctrl-C.
const STRIDE: usize = 1 << 20;

pub(crate) fn action(direction: Direction) -> u8 {
    (direction as u8 + 3) % 4
}

pub(crate) fn directions(actions: &[i64]) -> PyResult<Vec<Direction>> {
    // An action is its direction's place in `Direction::ALL` less one. Written so, both loops become vector code.
    let direction = |&action: &i64| match (action as u8).wrapping_add(1) & 3 {
        0 => Direction::Left,
        1 => Direction::Up,
        2 => Direction::Right,
        _ => Direction::Down,
    };
    let (directions, all) =
        (actions.iter().map(direction).collect(), actions.iter().fold(0, |all, action| all | action));
    let Some(index) = (all & !3 != 0).then(|| actions.iter().position(|action| action & !3 != 0)).flatten()
    else {
        return Ok(directions);
    };
    let expected = "0 (up), 1 (right), 2 (down) or 3 (left)";
    Err(PyValueError::new_err(format!("action {} at index {index} is not {expected}", actions[index])))
}

/// Calls `work` with each index below `count`, without the GIL.
fn for_each(py: Python<'_>, count: usize, mut work: impl FnMut(usize) + Send) -> PyResult<()> {
    (0..count).step_by(STRIDE).try_for_each(|first| {
        py.detach(|| (first..count.min(first + STRIDE)).for_each(&mut work));
        py.check_signals()
    })
}

fn slid(mut cells: [u8; 16], direction: Direction) -> ([u8; 16], u64) {
    if let Some(Ok((board, score))) = Board::from_exponents(cells).map(|board| board.slide(direction)) {
        return (board.exponents(), score);
    }
    let Ok(mut grid) = Grid::from_exponents(4, 4, &cells) else { return (cells, 0) };
    let score = grid.slide(direction);
    cells.copy_from_slice(grid.exponents());
    (cells, score)
}

#[pyfunction]
pub(crate) fn slide<'py>(
    py: Python<'py>,
    boards: PyReadonlyArray1<'_, u8>,
    actions: PyReadonlyArray1<'_, i64>,
) -> PyResult<(Array<'py, u8>, Array<'py, i64>)> {
    let (boards, directions) = (boards.as_slice()?.as_chunks().0, directions(actions.as_slice()?)?);
    let (mut results, mut rewards) =
        (Vec::with_capacity(16 * boards.len()), Vec::with_capacity(boards.len()));
    for_each(py, boards.len().min(directions.len()), |index| {
        let (cells, score) = slid(boards[index], directions[index]);
        results.extend(cells);
        rewards.push(score as i64);
    })?;
    Ok((results.into_pyarray(py), rewards.into_pyarray(py)))
}

#[pyfunction]
pub(crate) fn legal_actions<'py>(
    py: Python<'py>,
    boards: PyReadonlyArray1<'_, u8>,
) -> PyResult<Array<'py, bool>> {
    let boards = boards.as_slice()?.as_chunks().0;
    let mut legal = Vec::with_capacity(4 * boards.len());
    for_each(py, boards.len(), |index| {
        legal.extend(DIRECTIONS.map(|way| slid(boards[index], way).0 != boards[index]))
    })?;
    Ok(legal.into_pyarray(py))
}

/// An index for each board, and the names that they stand for.
#[pyfunction]
pub(crate) fn mask_classes<'py>(
    py: Python<'py>,
    boards: PyReadonlyArray1<'_, u8>,
) -> PyResult<(Array<'py, u8>, Vec<String>)> {
    const CLASSES: [Class; 4] = [Class::EdgeAligned, Class::OneOff, Class::OpeningOnly, Class::Other];
    let boards = boards.as_slice()?.as_chunks::<16>().0;
    let (mut known, mut classes) = (vec![None; 1 << 16], Vec::with_capacity(boards.len()));
    for_each(py, boards.len(), |index| {
        let mask = Board::from_exponents(boards[index].map(|tile| tile.min(1))).unwrap_or_default().mask();
        let find = || CLASSES.iter().take_while(|&&class| class != Class::of(mask)).count() as u8;
        classes.push(*known[usize::from(mask.bits())].get_or_insert_with(find));
    })?;
    Ok((classes.into_pyarray(py), CLASSES.iter().map(Class::to_string).collect()))
}
