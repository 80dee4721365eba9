//! Converts the observations that a policy is given, and the actions that it returns.

use numpy::prelude::*;
use pyo3::{prelude::*, types::PyBool};
use tilt2048_engine::{Direction, Shape};

use crate::{
    arrays::{Shaped, contiguous, filled},
    boards::value_error,
};

/// A one-hot cell has a place for each tile up to 131072, the largest that a game can make.
pub(crate) const ONE_HOT_PLACES: usize = 18;

/// Converts actions to directions. It fails unless there are `count` of them, each from 0 to 3.
pub(crate) fn directions<T: Copy + Into<i64>>(actions: &[T], count: usize) -> PyResult<Vec<Direction>> {
    if actions.len() != count {
        return Err(value_error(format!("expected {count} actions, not {}", actions.len())));
    }
    // Written as a match, with the check in a loop of its own, both loops become vector code.
    let direction = |&action: &T| match action.into() as u8 & 3 {
        0 => Direction::Up,
        1 => Direction::Right,
        2 => Direction::Down,
        _ => Direction::Left,
    };
    let directions = actions.iter().map(direction).collect();
    if actions.iter().fold(0, |all, &action| all | action.into()) & !3 == 0 {
        return Ok(directions);
    }
    let actions: Vec<i64> = actions.iter().map(|&action| action.into()).collect();
    let index = actions.iter().take_while(|&action| action & !3 == 0).count();
    let expected = "0 (up), 1 (right), 2 (down) or 3 (left)";
    Err(value_error(format!("action {} at index {index} is not {expected}", actions[index])))
}

/// The direction for each board of an array with this shape, or `None` if the package must first convert the actions.
pub(crate) fn directions_for(
    shape: &[usize],
    actions: &Bound<'_, PyAny>,
) -> Option<PyResult<Vec<Direction>>> {
    let count = shape.iter().product();
    if let Some(actions) = contiguous::<u8>(actions) {
        (actions.shape() == shape).then(|| directions(actions.as_slice()?, count))
    } else if let Some(actions) = contiguous::<i64>(actions) {
        (actions.shape() == shape).then(|| directions(actions.as_slice()?, count))
    } else {
        let action: i64 = actions.extract().ok().filter(|_| !actions.is_instance_of::<PyBool>())?;
        Some(directions(&[action], 1).map(|one| one.repeat(count)))
    }
}

/// Writes four flags for each set of legal directions.
pub(crate) fn write_masks<T: Copy + From<bool>>(legal: &[u8], masks: &mut [T]) {
    let flags = |legal: usize| Direction::ALL.map(|way| T::from(legal >> way as u8 & 1 != 0));
    let table: [_; 16] = std::array::from_fn(flags);
    masks
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(legal)
        .for_each(|(mask, &legal)| *mask = table[usize::from(legal % 16)]);
}

pub(crate) fn masks<'py, T: numpy::Element + Copy + From<bool>>(
    py: Python<'py>,
    lead: &[usize],
    legal: &[u8],
) -> PyResult<Shaped<'py, T>> {
    filled(py, &[lead, &[4]], |masks| {
        write_masks(legal, masks);
        Ok(())
    })
}

/// The boards in the top left corners of these 4x4 cells, as an array whose shape starts with `lead`.
pub(crate) fn observation<'py>(
    py: Python<'py>,
    lead: &[usize],
    shape: Shape,
    boards: &[[u8; 16]],
    is_one_hot: bool,
) -> PyResult<Shaped<'py, u8>> {
    let rows = boards.iter().flat_map(|board| board.chunks_exact(4).take(shape.rows()));
    let cropped: Vec<u8> = if shape == Shape::CLASSIC {
        Vec::new()
    } else {
        rows.flat_map(|row| &row[..shape.cols()]).copied().collect()
    };
    let tiles = if shape == Shape::CLASSIC { boards.as_flattened() } else { &cropped };
    let sides = [shape.rows(), shape.cols(), ONE_HOT_PLACES];
    filled(py, &[lead, &sides[..2 + usize::from(is_one_hot)]], |array| {
        if !is_one_hot {
            // At some alignments, one long copy takes AMD's Zen 3 as long as all the rest of a step.
            array.chunks_mut(1024).zip(tiles.chunks(1024)).for_each(|(to, from)| to.copy_from_slice(from));
            return Ok(());
        }
        for (places, &tile) in array.as_chunks_mut::<ONE_HOT_PLACES>().0.iter_mut().zip(tiles) {
            *places
                .get_mut(usize::from(tile))
                .ok_or_else(|| value_error("a one-hot tile is at most 131072"))? = 1;
        }
        Ok(())
    })
}
