//! The file that games are appended to.
//!
//! A file that is not empty is checked first, since text added to a file of another kind would spoil it.

use std::{
    fs::File,
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use pyo3::prelude::*;
use tilt2048_engine::{Event, Format, Game, Input, Replayer, unstable::escaped};

use crate::{boards::value_error, reading::os_error};

/// The engine tells a file's format from at most this much of its text.
const HEAD_BYTES: u64 = 1 << 20;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

pub(crate) struct Record {
    file: File,
    path: PathBuf,
    format: Format,
    is_gzip: bool,
    /// Other programs read `verse` only in Latin-1, so UTF-8 is written only to a file that is already in it.
    is_utf8: bool,
}

/// What matters of the text that a file already has.
struct OldText {
    head: Vec<u8>,
    last_byte: Option<u8>,
}

impl Record {
    /// Creates the file, or checks that games of this size can be added to it. A file that is refused is unchanged.
    pub(crate) fn open(path: PathBuf, size: (usize, usize)) -> PyResult<Self> {
        let mut record = Self {
            file: open_to_append(&path)?,
            format: if size == (4, 4) { Format::Script } else { Format::Verse },
            is_gzip: path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")),
            is_utf8: false,
            path,
        };
        if record.length() > 0 {
            let OldText { head, last_byte } = record.old_text()?;
            record.check_format(&head)?;
            record.is_utf8 = is_utf8_past_ascii(&head);
            if last_byte.is_some_and(|byte| byte != b'\n') {
                record.write("\n")?;
            }
        }
        Ok(record)
    }

    /// Opens the path again without a second check, so that a file which was moved or deleted is made anew.
    pub(crate) fn reopen(&self) -> PyResult<Self> {
        Ok(Self { file: open_to_append(&self.path)?, path: self.path.clone(), ..*self })
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    pub(crate) fn append(&mut self, games: impl IntoIterator<Item = Game>) -> PyResult<()> {
        let text: Result<String, _> = games.into_iter().map(|game| game.to_text(self.format)).collect();
        let text = text.map_err(value_error)?;
        if text.is_empty() { Ok(()) } else { self.write(&text) }
    }

    /// Adds the text in one write, and in gzip as a whole member. So the file can be read at any time, and processes
    /// that share it do not cut into one another's games.
    fn write(&mut self, text: &str) -> PyResult<()> {
        let mut bytes =
            if self.is_utf8 { text.as_bytes().into() } else { encoding_rs::mem::encode_latin1_lossy(text) };
        if self.is_gzip {
            let mut member = GzEncoder::new(Vec::new(), Compression::default());
            member.write_all(&bytes)?;
            bytes = member.finish()?.into();
        }
        self.file.write_all(&bytes).map_err(|error| file_error(&self.path, &error))
    }

    /// A pipe or a terminal counts as empty.
    fn length(&self) -> u64 {
        self.file.metadata().ok().filter(|file| file.is_file()).map_or(0, |file| file.len())
    }

    fn old_text(&self) -> PyResult<OldText> {
        let read = if self.is_gzip { OldText::of_gzip } else { OldText::of_plain };
        loop {
            let length = self.length();
            let error = match File::open(&self.path).and_then(read) {
                Ok(text) => return Ok(text),
                Err(error) => error,
            };
            match error.kind() {
                // Another process was in the middle of adding a member.
                ErrorKind::UnexpectedEof if self.length() > length => {}
                ErrorKind::UnexpectedEof | ErrorKind::InvalidInput if self.is_gzip => {
                    return Err(
                        self.refusal(&format!("is named as gzip, but is not whole gzip data ({error})"))
                    );
                }
                _ => return Err(file_error(&self.path, &error)),
            }
        }
    }

    /// Fails unless the text is blank, only comments, or mostly games in this record's format.
    fn check_format(&self, head: &[u8]) -> PyResult<()> {
        if head.starts_with(GZIP_MAGIC) {
            let reason = if self.is_gzip { "is in gzip twice" } else { "is in gzip, but is not named *.gz" };
            return Err(self.refusal(reason));
        }
        let text = match encoding_rs::Encoding::for_bom(head) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => return Err(self.refusal("is in UTF-16")),
            Some((_, bom_bytes)) => &head[bom_bytes..],
            None => head,
        };
        let mut lines = text.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
        if lines.all(|line| line.is_empty() || line.starts_with(b"#")) {
            return Ok(());
        }
        match format_of_games(head) {
            Some(format) if format == self.format => Ok(()),
            Some(other) => {
                Err(self
                    .refusal(&format!("has games as {other}, and these would be added as {}", self.format)))
            }
            None => Err(self.refusal(&format!("is neither empty nor a file of games as {}", self.format))),
        }
    }

    fn refusal(&self, reason: &str) -> PyErr {
        value_error(format!("{} {reason}; record to another file", escaped(&self.path.to_string_lossy())))
    }
}

impl OldText {
    fn of_plain(mut file: File) -> io::Result<Self> {
        let head = read_head(&mut file)?;
        let mut last = [0];
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
        Ok(Self { head, last_byte: Some(last[0]) })
    }

    /// Inflates the whole file, since no reader would reach games that were added after damage.
    fn of_gzip(file: File) -> io::Result<Self> {
        let mut text = MultiGzDecoder::new(file);
        let head = read_head(&mut text)?;
        let mut last_byte = head.last().copied();
        while let Some(&byte) = read_head(&mut text)?.last() {
            last_byte = Some(byte);
        }
        Ok(Self { head, last_byte })
    }
}

fn read_head(text: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    text.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

/// The format of a text, if at least half of its games are good. Any table with rows of 16 tiles reads as a script, so
/// a game with no step counts as bad, unless it is an opening, which counts as neither.
fn format_of_games(text: &[u8]) -> Option<Format> {
    let mut format = None;
    let mut lead_of_good_games = 0;
    let Ok(()) = Replayer::new().run([Input::reader("", text)], |report| {
        match report.event {
            Event::Finished(end) if end.moves > 0 || end.board.is_opening() => {
                format = Some(report.format);
                lead_of_good_games += i64::from(end.moves > 0);
            }
            Event::Finished(_) | Event::Failed(_) => lead_of_good_games -= 1,
            _ => {}
        }
        Ok::<(), std::convert::Infallible>(())
    });
    format.filter(|_| lead_of_good_games >= 0)
}

/// The head may end in the middle of a character.
fn is_utf8_past_ascii(head: &[u8]) -> bool {
    !head.is_ascii() && str::from_utf8(head).err().is_none_or(|error| error.error_len().is_none())
}

fn open_to_append(path: &Path) -> PyResult<File> {
    File::options().create(true).append(true).open(path).map_err(|error| file_error(path, &error))
}

fn file_error(path: &Path, error: &io::Error) -> PyErr {
    os_error(&path.to_string_lossy(), error)
}
