//! The `tilt2048` command, run in Python's process.

use std::{ffi::OsString, iter, panic};

use pyo3::prelude::*;

/// The status of a Rust program that has panicked.
const PANICKED: u8 = 101;

/// Runs the command with these arguments, and returns its exit status. `own_words` is the number of words that come
/// before them on Python's command line.
#[pyfunction]
pub(crate) fn run_command(py: Python<'_>, arguments: Vec<OsString>, own_words: usize) -> u8 {
    // On Windows, a program expands `*.vrs` by itself, and only the raw command line shows what was in quotes.
    let arguments = if cfg!(windows) { tilt2048::arguments().skip(own_words).collect() } else { arguments };
    let arguments = iter::once("tilt2048".into()).chain(arguments);
    py.detach(|| panic::catch_unwind(|| tilt2048::run(arguments)).unwrap_or(PANICKED))
}
