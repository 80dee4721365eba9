//! Functions of arrays of boards. Each array is contiguous and `[count, rows, cols]`, and the Python side has checked
//! its exponents.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray3};
use pyo3::{exceptions::PyValueError, prelude::*};
use tilt2048_engine::{Board, Direction, Grid, Shape};
use tilt2048_enumerate::Class;

use crate::actions::directions;

pub(crate) type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// How many boards are handled between two checks for Ctrl-C.
const STRIDE: usize = 1 << 18;

pub(crate) fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub(crate) fn shape((rows, cols): (usize, usize)) -> PyResult<Shape> {
    Shape::new(rows, cols).map_err(value_error)
}

/// The boards of an array.
#[derive(Clone, Copy)]
pub(crate) struct Boards<'a> {
    shape: Shape,
    exponents: &'a [u8],
}

impl<'a> Boards<'a> {
    pub(crate) fn of(array: &'a PyReadonlyArray3<'_, u8>) -> PyResult<Self> {
        let (_, rows, cols) = array.as_array().dim();
        Ok(Self { shape: shape((rows, cols))?, exponents: array.as_slice()? })
    }

    pub(crate) fn len(self) -> usize {
        self.exponents.len() / self.shape.cells()
    }

    fn cells(self, index: usize) -> &'a [u8] {
        &self.exponents[index * self.shape.cells()..][..self.shape.cells()]
    }

    pub(crate) fn grid(self, index: usize) -> Grid {
        Grid::from_exponents(self.shape.rows(), self.shape.cols(), self.cells(index))
            .expect("the package checks the exponents")
    }

    /// The board as a `Board`, which is much faster than a `Grid`, if it fits in one.
    fn packed(self, index: usize) -> Option<Board> {
        Board::from_exponents(self.cells(index).try_into().ok().filter(|_| self.shape.cols() == 4)?)
    }

    /// Calls `work` with each index, without the GIL.
    fn for_each(self, py: Python<'_>, mut work: impl FnMut(usize) + Send) -> PyResult<()> {
        (0..self.len()).step_by(STRIDE).try_for_each(|first| {
            py.detach(|| (first..self.len().min(first + STRIDE)).for_each(&mut work));
            py.check_signals()
        })
    }

    /// Appends the board after a slide, and returns the score.
    fn slide(self, index: usize, direction: Direction, results: &mut Vec<u8>) -> u64 {
        if let Some(Ok((board, score))) = self.packed(index).map(|board| board.slide(direction)) {
            results.extend(board.exponents());
            return score;
        }
        let mut grid = self.grid(index);
        let score = grid.slide(direction);
        results.extend_from_slice(grid.exponents());
        score
    }
}

#[pyfunction]
pub(crate) fn slide<'py>(
    py: Python<'py>,
    boards: PyReadonlyArray3<'_, u8>,
    actions: PyReadonlyArray1<'_, i64>,
) -> PyResult<(Array<'py, u8>, Array<'py, i64>)> {
    let boards = Boards::of(&boards)?;
    let directions = directions(actions.as_slice()?, boards.len())?;
    let mut results = Vec::with_capacity(boards.exponents.len());
    let mut rewards = Vec::with_capacity(boards.len());
    boards.for_each(py, |index| rewards.push(boards.slide(index, directions[index], &mut results) as i64))?;
    Ok((results.into_pyarray(py), rewards.into_pyarray(py)))
}

#[pyfunction]
pub(crate) fn legal_actions<'py>(
    py: Python<'py>,
    boards: PyReadonlyArray3<'_, u8>,
) -> PyResult<Array<'py, bool>> {
    let boards = Boards::of(&boards)?;
    let mut legal = Vec::with_capacity(4 * boards.len());
    boards.for_each(py, |index| {
        let changes = match boards.packed(index) {
            Some(board) => board.slides().map(|slide| slide != Ok((board, 0))),
            None => {
                let grid = boards.grid(index);
                grid.slides().map(|(slid, _)| slid != grid)
            }
        };
        legal.extend(changes);
    })?;
    Ok(legal.into_pyarray(py))
}

/// For each board that a spawn can make: the index of the board that it comes from, its cells, and its chance.
#[pyfunction]
pub(crate) fn spawns<'py>(
    py: Python<'py>,
    boards: PyReadonlyArray3<'_, u8>,
) -> PyResult<(Array<'py, i64>, Array<'py, u8>, Array<'py, f64>)> {
    let boards = Boards::of(&boards)?;
    let mut indexes = Vec::new();
    let mut cells = Vec::new();
    let mut chances = Vec::new();
    boards.for_each(py, |index| {
        for (spawned, chance) in boards.grid(index).spawns() {
            indexes.push(index as i64);
            cells.extend_from_slice(spawned.exponents());
            chances.push(chance);
        }
    })?;
    Ok((indexes.into_pyarray(py), cells.into_pyarray(py), chances.into_pyarray(py)))
}

/// Draws each board as text.
#[pyfunction]
pub(crate) fn draw(boards: PyReadonlyArray3<'_, u8>) -> PyResult<Vec<String>> {
    let boards = Boards::of(&boards)?;
    Ok((0..boards.len()).map(|index| format!("{:#}\n", boards.grid(index))).collect())
}

/// Returns the index of each 4x4 board's class, and the names of the classes.
#[pyfunction]
pub(crate) fn mask_classes<'py>(
    py: Python<'py>,
    boards: PyReadonlyArray3<'_, u8>,
) -> PyResult<(Array<'py, u8>, Vec<String>)> {
    const CLASSES: [Class; 4] = [Class::EdgeAligned, Class::OneOff, Class::OpeningOnly, Class::Other];
    let boards = Boards::of(&boards)?;
    if boards.shape != Shape::CLASSIC {
        return Err(value_error(format!("only 4x4 boards have classes, not {} ones", boards.shape)));
    }
    let mut known = vec![None; 1 << 16];
    let mut classes = Vec::with_capacity(boards.len());
    boards.for_each(py, |index| {
        let mask =
            boards.packed(index).map(Board::mask).or_else(|| boards.grid(index).mask()).unwrap_or_default();
        let find = || CLASSES.iter().take_while(|&&class| class != Class::of(mask)).count() as u8;
        classes.push(*known[usize::from(mask.bits())].get_or_insert_with(find));
    })?;
    Ok((classes.into_pyarray(py), CLASSES.iter().map(Class::to_string).collect()))
}
