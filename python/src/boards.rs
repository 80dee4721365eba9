//! Functions of arrays of boards.
//!
//! A training loop calls `slide` and `legal_actions` on every step, so they take their arguments as they come. They return
//! `None` unless those need no conversion, and the package then converts or refuses them. Any other array is contiguous and
//! `[count, rows, cols]`, and the package has checked its exponents.

use std::{ops::Range, sync::LazyLock};

use fearless_simd::{Level, dispatch, prelude::*, u8x16};
use numpy::{IntoPyArray, PyReadonlyArray3, PyReadonlyArrayDyn, prelude::*};
use pyo3::{exceptions::PyValueError, prelude::*};
use tilt2048_engine::{Backend, Cell, Direction, Grid, Shape, Spawn, Symmetry};
use tilt2048_enumerate::Class;

use crate::{
    actions::{directions_for, write_masks},
    arrays::{Array, Shaped, contiguous, filled, zeros},
};

pub(crate) const MAX_EXPONENT: u8 = 48;

static BACKEND: LazyLock<Backend> = LazyLock::new(Backend::default);

/// How many boards are handled between two checks for Ctrl-C.
const STRIDE: usize = 1 << 18;

/// Fewer boards than this take less time than giving up the GIL may.
pub(crate) const MIN_BOARDS_TO_DETACH: usize = 1 << 14;

/// Calls `work` with each stretch of so many boards, without the GIL if they are many.
fn in_strides(py: Python<'_>, count: usize, mut work: impl FnMut(Range<usize>) + Send) -> PyResult<()> {
    if count < MIN_BOARDS_TO_DETACH {
        work(0..count);
        return Ok(());
    }
    (0..count).step_by(STRIDE).try_for_each(|first| {
        py.detach(|| work(first..count.min(first + STRIDE)));
        py.check_signals()
    })
}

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
        let mut exponents = [0; _];
        exponents[..self.shape.cells()].copy_from_slice(self.cells(index));
        Grid::from_padded(self.shape, exponents)
    }

    /// Calls `work` with each index.
    fn for_each(self, py: Python<'_>, mut work: impl FnMut(usize) + Send) -> PyResult<()> {
        in_strides(py, self.len(), |indices| indices.for_each(&mut work))
    }
}

/// The shape of the array before its last two axes, and that of its boards, if they are boards with valid exponents.
fn as_boards<'a>(array: &'a PyReadonlyArrayDyn<'_, u8>) -> Option<(&'a [usize], Shape)> {
    let (lead, &[rows, cols]) = array.shape().split_last_chunk()?;
    let largest = array.as_slice().ok()?.iter().fold(0, |largest, &tile| tile.max(largest));
    Some((lead, Shape::new(rows, cols).ok().filter(|_| largest <= MAX_EXPONENT)?))
}

/// With `is_copy`, the boards are the package's own, and are slid where they are.
#[pyfunction]
pub(crate) fn slide<'py>(
    boards: &Bound<'py, PyAny>,
    actions: &Bound<'py, PyAny>,
    is_copy: bool,
) -> PyResult<Option<(Shaped<'py, u8>, Shaped<'py, i64>)>> {
    let py = boards.py();
    let Some(boards) = contiguous::<u8>(boards) else { return Ok(None) };
    let Some((lead, shape)) = as_boards(&boards) else { return Ok(None) };
    let Some(directions) = directions_for(lead, actions).transpose()? else { return Ok(None) };
    let rewards = zeros::<i64>(py, lead)?;
    let slid = if is_copy {
        (*boards).clone()
    } else {
        boards.call_method0(pyo3::intern!(py, "copy"))?.cast_into()?
    };
    drop(boards);
    let (mut cells, mut scores) = (slid.readwrite(), rewards.readwrite());
    let (cells, scores) = (cells.as_slice_mut()?, bytemuck::cast_slice_mut(scores.as_slice_mut()?));
    in_strides(py, directions.len(), |own| {
        let cells = &mut cells[own.start * shape.cells()..own.end * shape.cells()];
        BACKEND.slide_all(shape, cells, &directions[own.clone()], &mut scores[own]);
    })?;
    Ok(Some((slid.clone(), rewards.clone())))
}

#[pyfunction]
pub(crate) fn legal_actions<'py>(boards: &Bound<'py, PyAny>) -> PyResult<Option<Shaped<'py, bool>>> {
    let py = boards.py();
    let Some(boards) = contiguous::<u8>(boards) else { return Ok(None) };
    let Some((lead, shape)) = as_boards(&boards) else { return Ok(None) };
    let cells = boards.as_slice()?;
    let fill = |masks: &mut [bool]| {
        in_strides(py, masks.len() / 4, |own| {
            let mut legal = vec![0; own.len()];
            BACKEND.legal_in_all(
                shape,
                &cells[own.start * shape.cells()..own.end * shape.cells()],
                &mut legal,
            );
            write_masks(&legal, &mut masks[4 * own.start..]);
        })
    };
    filled(py, &[lead, &[4]], fill).map(Some)
}

/// The images that keep the boards' shape, and the actions turned to match.
#[pyfunction]
pub(crate) fn symmetries<'py>(
    py: Python<'py>,
    boards: PyReadonlyArray3<'_, u8>,
    actions: Option<Bound<'_, PyAny>>,
) -> PyResult<(Shaped<'py, u8>, Option<Shaped<'py, i64>>)> {
    let boards @ Boards { shape, exponents } = Boards::of(&boards)?;
    let directions = actions.and_then(|actions| directions_for(&[boards.len()], &actions)).transpose()?;
    // The manual's order mirrors and flips after any transposition.
    let all = (0..8).map(|bits| Symmetry::new(bits & 4 != 0, bits & 2 != 0, bits & 1 != 0));
    let all: Vec<_> = all.filter(|symmetry| symmetry.shape(shape) == shape).collect();
    let images =
        filled(py, &[&[all.len(), boards.len(), shape.rows(), shape.cols()]], |images: &mut [u8]| {
            for (symmetry, images) in all.iter().zip(images.chunks_mut(exponents.len().max(1))) {
                let sources = std::array::from_fn::<_, 64, _>(|cell| {
                    symmetry.inverse().cell_on(shape, Cell::from_bits((cell % shape.cells()) as u8)).bits()
                });
                in_strides(py, boards.len(), |own| {
                    let cells = own.start * shape.cells()..own.end * shape.cells();
                    permute(&sources[..shape.cells()], &exponents[cells.clone()], &mut images[cells]);
                })?;
            }
            Ok(())
        })?;
    let turn = |directions: Vec<Direction>| {
        filled(py, &[&[all.len(), boards.len()]], |turned: &mut [i64]| {
            for (symmetry, turned) in all.iter().zip(turned.chunks_mut(boards.len().max(1))) {
                let ways = Direction::ALL.map(|way| symmetry.direction(way) as i64);
                turned.iter_mut().zip(&directions).for_each(|(to, &way)| *to = ways[way as usize]);
            }
            Ok(())
        })
    };
    Ok((images, directions.map(turn).transpose()?))
}

/// Gives each cell of each image the tile of the board's cell that `sources` names.
fn permute(sources: &[u8], boards: &[u8], images: &mut [u8]) {
    let pairs = images.chunks_exact_mut(sources.len()).zip(boards.chunks_exact(sources.len()));
    match <[u8; 16]>::try_from(sources) {
        Ok(sources) => dispatch!(Level::new(), simd => for (image, board) in pairs {
            u8x16::from_slice(simd, board).swizzle_dyn_within_blocks(u8x16::simd_from(simd, sources)).store_slice(image);
        }),
        Err(_) => pairs.for_each(|(image, board)| {
            image.iter_mut().zip(sources).for_each(|(to, &from)| *to = board[usize::from(from)])
        }),
    }
}

/// For each board that a spawn can make: the index of the board that it comes from, its cells, and its chance.
#[pyfunction]
pub(crate) fn spawns<'py>(
    py: Python<'py>,
    boards: PyReadonlyArray3<'_, u8>,
) -> PyResult<(Shaped<'py, i64>, Shaped<'py, u8>, Shaped<'py, f64>)> {
    let boards @ Boards { shape, exponents } = Boards::of(&boards)?;
    let count = Spawn::ALL.len() * exponents.iter().filter(|&&tile| tile == 0).count();
    let arrays =
        (zeros(py, &[count])?, zeros(py, &[count, shape.rows(), shape.cols()])?, zeros(py, &[count])?);
    let (mut indexes, mut cells, mut chances) =
        (arrays.0.readwrite(), arrays.1.readwrite(), arrays.2.readwrite());
    let (indexes, cells, chances) = (indexes.as_slice_mut()?, cells.as_slice_mut()?, chances.as_slice_mut()?);
    let mut row = 0;
    boards.for_each(py, |index| {
        let board = boards.cells(index);
        let mut free = board.iter().rev().fold(0_u64, |free, &tile| free << 1 | u64::from(tile == 0));
        let spawns =
            Spawn::ALL.map(|spawn| (spawn.exponent(), spawn.chance() / f64::from(free.count_ones())));
        while free != 0 {
            for (exponent, chance) in spawns {
                let spawned = &mut cells[row * board.len()..][..board.len()];
                spawned.copy_from_slice(board);
                spawned[free.trailing_zeros() as usize] = exponent;
                (indexes[row], chances[row]) = (index as i64, chance);
                row += 1;
            }
            free &= free - 1;
        }
    })?;
    Ok(arrays)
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
        let mask = boards.grid(index).mask().unwrap_or_default();
        let find = || CLASSES.iter().take_while(|&&class| class != Class::of(mask)).count() as u8;
        classes.push(*known[usize::from(mask.bits())].get_or_insert_with(find));
    })?;
    Ok((classes.into_pyarray(py), CLASSES.iter().map(Class::to_string).collect()))
}
