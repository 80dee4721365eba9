//! Turns what Python reads games from into the engine's inputs.

use std::{
    io::{self, Cursor, Read},
    path::PathBuf,
};

use numpy::PyReadonlyArray3;
use pyo3::{prelude::*, pybacked::PyBackedBytes};
use tilt2048_engine::Input;

use crate::boards::{shape, value_error};

#[derive(FromPyObject)]
pub(crate) enum Source<'py> {
    /// Boards in order of play.
    Array(PyReadonlyArray3<'py, u32>),
    Text(PyBackedBytes),
    /// A name, and the `read` of a binary file.
    File(String, Py<PyAny>),
    Paths(Vec<PathBuf>),
}

impl Source<'_> {
    pub(crate) fn into_inputs(self) -> PyResult<Vec<Input<'static>>> {
        Ok(match self {
            Self::Array(boards) => {
                let (_, rows, cols) = boards.as_array().dim();
                vec![
                    Input::boards("<array>", shape((rows, cols))?, boards.as_slice()?.to_vec())
                        .map_err(value_error)?,
                ]
            }
            Self::Text(text) => vec![Input::reader("<bytes>", Cursor::new(text))],
            Self::File(name, read) => vec![Input::reader(name, OpenFile(read))],
            Self::Paths(paths) => paths.into_iter().map(Input::path).collect(),
        })
    }
}

struct OpenFile(Py<PyAny>);

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = |py: Python<'_>| -> PyResult<PyBackedBytes> {
            Ok(self.0.call1(py, (buffer.len(),))?.extract(py)?)
        };
        let bytes = Python::try_attach(read).ok_or_else(|| io::Error::other("Python is ending"))?;
        // The kind `Other` keeps a decoder from taking the exception for damaged data or a pause.
        let bytes = bytes.map_err(io::Error::other)?;
        let room = buffer
            .get_mut(..bytes.len())
            .ok_or_else(|| io::Error::other("read gave more than was asked for"))?;
        room.copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}
