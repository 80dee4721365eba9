//! The engine's `RecordFile`, with its errors as Python's exceptions.

use std::{io, path::Path};

use pyo3::prelude::*;
use tilt2048_engine::{Game, RecordFile, escaped};

use crate::{
    boards::{shape, value_error},
    reading::os_error,
};

pub(crate) fn open(py: Python<'_>, path: &Path, size: (usize, usize)) -> PyResult<RecordFile> {
    let shape = shape(size)?;
    py.detach(|| RecordFile::open(path, shape)).map_err(|error| exception(path, &error))
}

pub(crate) fn reopen(file: &RecordFile) -> PyResult<RecordFile> {
    file.reopen().map_err(|error| exception(file.path(), &error))
}

pub(crate) fn append<'a>(file: &mut RecordFile, games: impl IntoIterator<Item = &'a Game>) -> PyResult<()> {
    file.append(games).map_err(|error| exception(file.path(), &error))
}

/// A refusal is a `ValueError`, and any other failure an `OSError`.
fn exception(path: &Path, error: &io::Error) -> PyErr {
    let name = path.to_string_lossy();
    match error.kind() {
        io::ErrorKind::InvalidData => value_error(format!("{}: {error}", escaped(&name))),
        _ => os_error(&name, error),
    }
}
