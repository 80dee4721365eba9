//! The file that games are appended to.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use pyo3::prelude::*;
use tilt2048_engine::{Event, Format, Game, Input, Replayer, unstable::escaped};

use crate::{boards::value_error, reading::os_error};

/// So much of a file tells its format.
const HEAD_BYTES: u64 = 64 << 10;

pub(crate) struct Record {
    file: File,
    name: String,
    format: Format,
}

impl Record {
    pub(crate) fn open(path: &Path, size: (usize, usize)) -> PyResult<Self> {
        let name = path.to_string_lossy().into_owned();
        let file =
            File::options().create(true).append(true).open(path).map_err(|error| os_error(&name, &error))?;
        let mut record =
            Self { file, name, format: if size == (4, 4) { Format::Script } else { Format::Verse } };
        if record.file.metadata().is_ok_and(|old| old.is_file() && old.len() > 0) {
            let (format, last_byte) = look_into(path).map_err(|error| os_error(&record.name, &error))?;
            if let Some(other) = format.filter(|&format| format != record.format) {
                let reason = format!("has games as {other}, and these would be added as {}", record.format);
                return Err(value_error(format!(
                    "{} {reason}; record to another file",
                    escaped(&record.name)
                )));
            }
            record.write(if last_byte == b'\n' { "" } else { "\n" })?;
        }
        Ok(record)
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    /// In one write, so that processes which share the file do not cut into one another's games.
    pub(crate) fn append(&mut self, games: impl IntoIterator<Item = Game>) -> PyResult<()> {
        let text: Result<String, _> = games.into_iter().map(|game| game.to_text(self.format)).collect();
        self.write(&text.map_err(value_error)?)
    }

    fn write(&mut self, text: &str) -> PyResult<()> {
        self.file.write_all(text.as_bytes()).map_err(|error| os_error(&self.name, &error))
    }
}

/// The format of a file, if it has a good game near its top, and its last byte.
fn look_into(path: &Path) -> io::Result<(Option<Format>, u8)> {
    let (mut file, mut last) = (File::open(path)?, [0]);
    let format =
        Replayer::new().run([Input::reader("", (&file).take(HEAD_BYTES))], |report| match report.event {
            Event::Finished(_) => Err(report.format),
            _ => Ok(()),
        });
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok((format.err(), last[0]))
}
