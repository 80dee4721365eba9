//! Converts the observations that a policy is given, and the actions that it returns.

use std::sync::LazyLock;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tilt2048_engine::Direction;

use crate::boards::{Array, value_error};

/// Converts actions to directions. It fails unless there are `count` of them, each from 0 to 3.
pub(crate) fn directions(actions: &[i64], count: usize) -> PyResult<Vec<Direction>> {
    if actions.len() != count {
        return Err(value_error(format!("expected {count} actions, not {}", actions.len())));
    }
    // Written as a match, with the check in a loop of its own, both loops become vector code.
    let direction = |&action: &i64| match action as u8 & 3 {
        0 => Direction::Up,
        1 => Direction::Right,
        2 => Direction::Down,
        _ => Direction::Left,
    };
    let directions = actions.iter().map(direction).collect();
    let all = actions.iter().fold(0, |all, action| all | action);
    let Some(index) = (all & !3 != 0).then(|| actions.iter().position(|action| action & !3 != 0)).flatten()
    else {
        return Ok(directions);
    };
    let expected = "0 (up), 1 (right), 2 (down) or 3 (left)";
    Err(value_error(format!("action {} at index {index} is not {expected}", actions[index])))
}

/// Copies boards of 4x4 cells, and the masks of their legal actions, into new flat arrays.
pub(crate) fn observation<'py>(
    py: Python<'py>,
    boards: &[[u8; 16]],
    legal: &[u8],
) -> (Array<'py, u8>, Array<'py, bool>) {
    static MASKS: LazyLock<[[bool; 4]; 256]> =
        LazyLock::new(|| std::array::from_fn(|legal| Direction::ALL.map(|way| legal >> way as u8 & 1 != 0)));
    let masks = &*MASKS;
    let legal: Vec<[bool; 4]> = legal.iter().map(|&legal| masks[usize::from(legal)]).collect();
    // The boards are copied in pieces, because at some alignments one long copy takes
    // AMD's Zen 3 as long as all the rest of a step.
    let mut cells = Vec::with_capacity(16 * legal.len());
    boards.as_flattened().chunks(1024).for_each(|piece| cells.extend_from_slice(piece));
    (cells.into_pyarray(py), legal.into_flattened().into_pyarray(py))
}
