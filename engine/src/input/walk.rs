//! From inputs to the files and streams in them.

use std::{
    fmt,
    fs::Metadata,
    io::{self, Read},
    iter,
    path::{Path, PathBuf},
    sync::Arc,
};

use tilt2048_board::Shape;
use walkdir::{DirEntry, WalkDir};

pub(crate) type ByteStream<'a> = Box<dyn Read + Send + 'a>;

/// Something to replay: text in any format, as UTF-8 or as UTF-16 with a BOM, perhaps in gzip.
pub struct Input<'a> {
    kind: Kind<'a>,
    keep: Filter<'a>,
}

type Filter<'a> = Box<dyn Fn(&Path, Option<&Metadata>) -> bool + Send + Sync + 'a>;

enum Kind<'a> {
    Path(PathBuf),
    /// A stream or an array, with the name to report it by.
    Named(String, Content<'a>),
}

/// One file or stream, not yet opened.
pub(crate) struct InputFile<'a> {
    pub(crate) name: String,
    /// The index of the input that this file is, or is a file of.
    pub(crate) input: usize,
    pub(crate) content: Content<'a>,
}

pub(crate) enum Content<'a> {
    /// A path, with the file's size if it is a regular file.
    File(PathBuf, Option<u64>),
    Reader(ByteStream<'a>),
    Stdin,
    /// Tables of so many rows and columns, one after another, which stand in for a text.
    Array {
        shape: Shape,
        numbers: Arc<Vec<u32>>,
    },
    EmptyFolder,
    Unreadable(io::Error),
}

impl InputFile<'_> {
    /// How many bytes it stores. `None` means a stream, which can keep a reader waiting.
    pub(crate) fn size(&self) -> Option<u64> {
        match self.content {
            Content::File(_, size) => size,
            Content::Reader(_) | Content::Stdin => None,
            Content::Array { .. } | Content::EmptyFolder | Content::Unreadable(_) => Some(0),
        }
    }
}

const STDIN_NAME: &str = "-";

type Entries<'a> = Box<dyn Iterator<Item = InputFile<'a>> + Send + 'a>;

impl<'a> Input<'a> {
    fn new(kind: Kind<'a>) -> Self {
        Self { kind, keep: Box::new(|_, _| true) }
    }

    /// A file, or a folder to be walked in name order with hidden files left out.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::new(Kind::Path(path.into()))
    }

    /// A stream, which needs no buffer of its own, and the name to report it by.
    ///
    /// Only the caller's thread reads it. A read that returns less than was asked for may have emptied it, so
    /// all finished games are reported before the next. For a fast pipe, [`Input::stdin`] and [`Input::path`]
    /// keep more threads busy.
    pub fn reader(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self::new(Kind::Named(name.into(), Content::Reader(Box::new(reader))))
    }

    /// Standard input, reported as `-`. Unless it is a file, a thread of its own reads ahead, and is left to
    /// finish its last read if the replay stops early.
    pub fn stdin() -> Self {
        Self::new(Kind::Named(STDIN_NAME.into(), Content::Stdin))
    }

    pub(crate) fn array(name: &str, shape: Shape, numbers: Vec<u32>) -> Self {
        Self::new(Kind::Named(name.into(), Content::Array { shape, numbers: Arc::new(numbers) }))
    }

    /// Leaves out, with no report, each file or stream that `keep` refuses. It is given the path or the name,
    /// and the metadata of a regular file. A folder with nothing left counts as empty.
    ///
    /// ```
    /// use tilt2048_engine::Input;
    ///
    /// let verse = Input::path("examples/logs").filter(|path, _| path.extension() == Some("vrs".as_ref()));
    /// assert_eq!(verse.size(), Input::path("examples/logs/bob.vrs").size());
    /// ```
    #[must_use]
    pub fn filter(self, keep: impl Fn(&Path, Option<&Metadata>) -> bool + Send + Sync + 'a) -> Self {
        let earlier = self.keep;
        Self { keep: Box::new(move |path, metadata| earlier(path, metadata) && keep(path, metadata)), ..self }
    }

    /// How many bytes there are to read, if that can be known. It walks a folder to find out.
    pub fn size(&self) -> Option<u64> {
        let Kind::Path(path) = &self.kind else { return None };
        entries_at(path, &self.keep).map(|entry| entry.size()).sum()
    }

    /// The files and streams of all the inputs.
    pub(crate) fn entries(inputs: impl IntoIterator<Item = Self>) -> impl Iterator<Item = InputFile<'a>> {
        let numbered = |(input, given): (usize, Self)| {
            given.into_entries().map(move |entry| InputFile { input, ..entry })
        };
        inputs.into_iter().enumerate().flat_map(numbered)
    }

    fn into_entries(self) -> Entries<'a> {
        let Self { kind, keep } = self;
        let (name, content) = match kind {
            Kind::Path(path) => return entries_at(&path, keep),
            Kind::Named(name, content) => (name, content),
        };
        Box::new(keep(name.as_ref(), None).then_some(InputFile { name, input: 0, content }).into_iter())
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Path(path) => write!(f, "Input({path:?})"),
            Kind::Named(name, _) => write!(f, "Input({name:?})"),
        }
    }
}

fn entry<'a>(path: &Path, content: Content<'a>) -> InputFile<'a> {
    InputFile { name: path.to_string_lossy().into_owned(), input: 0, content }
}

fn entries_at<'a>(path: &Path, keep: impl Fn(&Path, Option<&Metadata>) -> bool + Send + 'a) -> Entries<'a> {
    let content = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            let is_shown = |found: &DirEntry| !is_hidden(found.path(), found.depth());
            let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            let mut files =
                walk.filter_entry(is_shown).filter_map(move |found| walked(found, &keep)).peekable();
            if files.peek().is_some() {
                return Box::new(files);
            }
            Content::EmptyFolder
        }
        Ok(metadata) if !keep(path, metadata.is_file().then_some(&metadata)) => {
            return Box::new(iter::empty());
        }
        Ok(metadata) => Content::File(path.into(), metadata.is_file().then_some(metadata.len())),
        Err(error) => Content::Unreadable(error),
    };
    Box::new(iter::once(entry(path, content)))
}

fn is_hidden(path: &Path, depth: usize) -> bool {
    depth > 0 && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Only regular files are read from a folder: opening a pipe could wait for ever.
fn walked<'a>(
    found: Result<DirEntry, walkdir::Error>,
    keep: impl Fn(&Path, Option<&Metadata>) -> bool,
) -> Option<InputFile<'a>> {
    match found {
        Ok(found) => {
            let content = match found.path().metadata() {
                Ok(metadata) if metadata.is_file() && keep(found.path(), Some(&metadata)) => {
                    Content::File(found.path().into(), Some(metadata.len()))
                }
                Ok(_) => return None,
                Err(error) => Content::Unreadable(error),
            };
            Some(entry(found.path(), content))
        }
        Err(error) => {
            let path = error.path().map(PathBuf::from).unwrap_or_default();
            // A broken link is an error before the filter sees it, and editors leave hidden ones as locks.
            let is_shown = !is_hidden(&path, error.depth());
            let cause =
                error.into_io_error().unwrap_or_else(|| io::Error::other("a link to a folder that holds it"));
            is_shown.then(|| entry(&path, Content::Unreadable(cause)))
        }
    }
}
