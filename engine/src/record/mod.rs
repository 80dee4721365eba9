//! Appends games to a file without spoiling what it holds.

use std::{
    convert::{Infallible, identity},
    fs::File,
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};

use crate::{
    format::{Format, NO_MOVE},
    input::{Input, escaped},
    play::Game,
    replay::{Event, Replayer},
    rules::{Error, Grid, Shape},
};

/// A file's format is judged from at most this much of its text.
const HEAD_BYTES: u64 = 1 << 20;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// A file that games are appended to: as `script` on a 4x4 board, and as `verse` on any other.
///
/// The file must be new, empty, only comments, or games in that same format of which at least half are good, because
/// text that is added to any other file would spoil it. A name that ends in `.gz` gets gzip. Games are written whole,
/// so the file can be read at any time, and several processes can share it.
///
/// ```
/// use tilt2048_engine::{Generator, RecordFile, Shape};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("games.txt.gz");
/// RecordFile::open(&path, Shape::CLASSIC)?.append([&Generator::new(7).game(0)])?;
/// let refusal = RecordFile::open(&path, Shape::new(3, 3)?).unwrap_err();
/// assert!(refusal.to_string().contains("has games as script, and these would be added as verse"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct RecordFile {
    file: File,
    path: PathBuf,
    format: Format,
    is_gzip: bool,
    /// Other programs read `verse` only in Latin-1, so UTF-8 is written only to a file that is already in it.
    is_utf8: bool,
}

/// The start and the end of the text that a file already has.
struct OldText {
    head: Vec<u8>,
    last_byte: Option<u8>,
}

fn format_for(shape: Shape) -> Format {
    if shape == Shape::CLASSIC { Format::Script } else { Format::Verse }
}

impl RecordFile {
    /// Checks that games from this board can be recorded, so that none is played in vain.
    ///
    /// # Errors
    ///
    /// If the format for its size cannot start there.
    pub fn check_start(board: &Grid) -> Result<(), Error> {
        Game::starting_at(*board).to_text(format_for(board.shape())).map(drop)
    }

    /// Creates the file, or checks that games on a board of this size can be added to it.
    ///
    /// # Errors
    ///
    /// If the file cannot be opened or read. If it holds anything else, it is left unchanged, and the error has the
    /// kind [`InvalidData`](ErrorKind::InvalidData) and gives the reason. No message names the file.
    pub fn open(path: impl Into<PathBuf>, shape: Shape) -> io::Result<Self> {
        let path = path.into();
        let mut record = Self {
            file: open_to_append(&path)?,
            format: format_for(shape),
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
    ///
    /// # Errors
    ///
    /// If the file cannot be opened.
    pub fn reopen(&self) -> io::Result<Self> {
        Ok(Self { file: open_to_append(&self.path)?, path: self.path.clone(), ..*self })
    }

    /// The path that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The format in which games are written.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Adds the games in one write. Nothing is buffered, so there is nothing to flush.
    ///
    /// # Errors
    ///
    /// If the write fails. If the format cannot hold one of the games, none is written, and the error has the kind
    /// [`InvalidData`](ErrorKind::InvalidData).
    pub fn append<'a>(&mut self, games: impl IntoIterator<Item = &'a Game>) -> io::Result<()> {
        let text: String = games.into_iter().map(|game| self.text_of(game)).collect::<io::Result<_>>()?;
        if text.is_empty() { Ok(()) } else { self.write(&text) }
    }

    /// Adds one game, under a comment if that is not empty. Its control characters are escaped, so it stays one line.
    ///
    /// # Errors
    ///
    /// As for [`append`](Self::append).
    pub fn append_with_comment(&mut self, game: &Game, comment: &str) -> io::Result<()> {
        let comment = if comment.is_empty() { String::new() } else { format!("# {}\n", escaped(comment)) };
        self.write(&(comment + &self.text_of(game)?))
    }

    /// A script without steps is only a row of tiles, so it gets a comment that tells it from a row of a log of boards.
    fn text_of(&self, game: &Game) -> io::Result<String> {
        let text =
            game.to_text(self.format).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
        let is_bare_row = self.format == Format::Script && game.steps().len() == 0;
        Ok(if is_bare_row { format!("{} {NO_MOVE}\n", text.trim_end()) } else { text })
    }

    /// Adds the text in one write, and in gzip as a whole member. So the file can be read at any time, and processes
    /// that share it do not cut into one another's games.
    fn write(&mut self, text: &str) -> io::Result<()> {
        let mut bytes =
            if self.is_utf8 { text.as_bytes().into() } else { encoding_rs::mem::encode_latin1_lossy(text) };
        if self.is_gzip {
            let mut member = GzEncoder::new(Vec::new(), Compression::default());
            member.write_all(&bytes)?;
            bytes = member.finish()?.into();
        }
        self.file.write_all(&bytes)
    }

    /// The file's length in bytes. A pipe or a terminal counts as empty.
    fn length(&self) -> u64 {
        self.file.metadata().ok().filter(|file| file.is_file()).map_or(0, |file| file.len())
    }

    fn old_text(&self) -> io::Result<OldText> {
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
                    return Err(refusal(&format!("is named as gzip, but is not whole gzip data ({error})")));
                }
                _ => return Err(error),
            }
        }
    }

    /// Fails unless the text is blank, only comments, or mostly games in this record's format.
    fn check_format(&self, head: &[u8]) -> io::Result<()> {
        if head.starts_with(GZIP_MAGIC) {
            let reason = if self.is_gzip { "is in gzip twice" } else { "is in gzip, but is not named *.gz" };
            return Err(refusal(reason));
        }
        let text = match encoding_rs::Encoding::for_bom(head) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => return Err(refusal("is in UTF-16")),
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
                Err(refusal(&format!("has games as {other}, and these would be added as {}", self.format)))
            }
            None => Err(refusal(&format!("is neither empty nor a file of games as {}", self.format))),
        }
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
    let Ok(()) = Replayer::new().run_in_batches([Input::reader("", text)], identity, |batch| {
        batch.for_each(|report| match &report.event {
            Event::Finished(end) if end.moves > 0 || end.board.is_opening() => {
                format = Some(report.format);
                lead_of_good_games += i64::from(end.moves > 0);
            }
            Event::Finished(_) | Event::Failed(_) => lead_of_good_games -= 1,
            _ => {}
        });
        Ok::<(), Infallible>(())
    });
    format.filter(|_| lead_of_good_games >= 0)
}

/// Whether the text is UTF-8 and not only ASCII. It may end in the middle of a character.
fn is_utf8_past_ascii(head: &[u8]) -> bool {
    !head.is_ascii() && str::from_utf8(head).err().is_none_or(|error| error.error_len().is_none())
}

fn open_to_append(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

fn refusal(reason: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("the file {reason}; record to another file"))
}
