use std::{
    fmt,
    io::{self, Read},
    iter,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

pub(super) type Reader<'a> = Box<dyn Read + Send + 'a>;

/// Something to replay: text in any format, as UTF-8 or as UTF-16 with a BOM, perhaps in gzip.
pub struct Input<'a>(Kind<'a>);

enum Kind<'a> {
    Path(PathBuf),
    Reader(String, Reader<'a>),
}

/// One file or stream, not yet opened.
pub(super) struct Entry<'a> {
    pub(super) name: String,
    pub(super) content: Content<'a>,
}

pub(super) enum Content<'a> {
    /// With its size, if it is a regular file.
    File(PathBuf, Option<u64>),
    Reader(Reader<'a>),
    EmptyFolder,
    Unreadable(io::Error),
}

pub(super) type Entries<'a> = Box<dyn Iterator<Item = Entry<'a>> + Send + 'a>;

impl<'a> Input<'a> {
    /// A file, or a folder to be walked in name order with hidden files left out.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self(Kind::Path(path.into()))
    }

    /// A stream, which needs no buffer of its own, and the name to report it by.
    pub fn reader(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self(Kind::Reader(name.into(), Box::new(reader)))
    }

    /// How many bytes there are to read, if that can be known. It walks a folder to find out.
    pub fn size(&self) -> Option<u64> {
        let Kind::Path(path) = &self.0 else { return None };
        let sizes = entries_at(path).map(|entry| match entry.content {
            Content::File(_, size) => size,
            _ => Some(0),
        });
        sizes.sum()
    }

    pub(super) fn into_entries(self) -> Entries<'a> {
        match self.0 {
            Kind::Path(path) => entries_at(&path),
            Kind::Reader(name, reader) => {
                Box::new(iter::once(Entry { name, content: Content::Reader(reader) }))
            }
        }
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Path(path) => write!(f, "Input({path:?})"),
            Kind::Reader(name, _) => write!(f, "Input({name:?})"),
        }
    }
}

fn entry<'a>(path: &Path, content: Content<'a>) -> Entry<'a> {
    Entry { name: path.to_string_lossy().into_owned(), content }
}

fn entries_at<'a>(path: &Path) -> Entries<'a> {
    let content = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            let is_shown = |found: &DirEntry| !is_hidden(found.path(), found.depth());
            let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            let mut files = walk.filter_entry(is_shown).filter_map(walked).peekable();
            if files.peek().is_some() {
                return Box::new(files);
            }
            Content::EmptyFolder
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
fn walked<'a>(found: Result<DirEntry, walkdir::Error>) -> Option<Entry<'a>> {
    match found.and_then(|found| Ok((found.metadata()?, found.into_path()))) {
        Ok((metadata, path)) => {
            metadata.is_file().then(|| entry(&path, Content::File(path.clone(), Some(metadata.len()))))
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

/// The error with the file's name in front.
pub(super) fn named(file: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", file.escape_debug()))
}
