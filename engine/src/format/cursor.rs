use crate::{Error, Place, error::Quoted};

/// No token, record or header is longer than this. A parser stops this far before the end of a text that
/// will go on, so it never meets half of one.
const LOOKAHEAD: usize = 512;

pub(super) const BOM: &[u8] = "\u{feff}".as_bytes();

/// A place, and its byte offset in the text at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub(crate) offset: usize,
    pub(crate) place: Place,
}

/// A position in the text at hand.
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    limit: usize,
    mark: Mark,
}

pub(super) const fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The first character and its length. A byte that is not UTF-8 counts as U+FFFD.
pub(super) fn first_char(text: &[u8]) -> (char, usize) {
    let first = text[..text.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    first.map_or((char::REPLACEMENT_CHARACTER, 1), |first| (first, first.len_utf8()))
}

impl<'a> Cursor<'a> {
    /// `whole` says that nothing in `text` runs on past its end.
    pub(super) fn new(text: &'a [u8], place: Place, whole: bool) -> Self {
        let limit = if whole { text.len() } else { text.len().saturating_sub(LOOKAHEAD) };
        Self { text, limit, mark: Mark { offset: 0, place } }
    }

    /// Whether something starts here that can be read to its end.
    #[inline]
    pub(super) fn has_more(&self) -> bool {
        self.mark.offset < self.limit
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        self.mark
    }

    #[inline]
    pub(super) fn place(&self) -> Place {
        self.mark.place
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[self.mark.offset..]
    }

    pub(super) fn since(&self, mark: Mark) -> &'a [u8] {
        &self.text[mark.offset..self.mark.offset]
    }

    /// The next byte; the end of the text reads as a line end.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.text.get(self.mark.offset).copied().unwrap_or(b'\n')
    }

    /// Moves along the line.
    #[inline]
    pub(super) fn advance(&mut self, bytes: usize, characters: usize) {
        self.mark.offset += bytes;
        self.mark.place.column += characters as u64;
    }

    /// Moves along the line, over text in any encoding.
    pub(super) fn advance_over(&mut self, bytes: usize) {
        let chunks = self.rest()[..bytes].utf8_chunks();
        self.advance(bytes, chunks.map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum());
    }

    /// Moves over ASCII text that holds `line_ends` line ends.
    #[inline]
    pub(super) fn advance_lines(&mut self, bytes: usize, line_ends: u64) {
        let last_end =
            (line_ends > 0).then(|| memchr::memrchr2(b'\n', b'\r', &self.rest()[..bytes])).flatten();
        self.advance(bytes, bytes);
        if let Some(last_end) = last_end {
            self.mark.place =
                Place { line: self.mark.place.line + line_ends, column: (bytes - last_end) as u64 };
        }
    }

    /// Moves over this ASCII byte if it is next.
    #[inline]
    pub(super) fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.advance(found.into(), found.into());
        found
    }

    /// Moves over the LF, CRLF or CR that is next.
    #[inline]
    pub(super) fn take_line_end(&mut self) {
        self.mark.offset += if self.rest().starts_with(b"\r\n") { 2 } else { 1 };
        self.mark.place = Place { line: self.mark.place.line + 1, column: 1 };
    }

    /// Moves over a BOM at the start of a line, where joined files leave one.
    pub(super) fn take_bom(&mut self) -> bool {
        let found = self.mark.place.column == 1 && self.rest().starts_with(BOM);
        self.advance(if found { BOM.len() } else { 0 }, 0);
        found
    }

    /// Moves up to the next line end, and says whether the text at hand had one.
    pub(super) fn skip_line(&mut self) -> bool {
        let rest = &self.text[self.mark.offset..self.limit];
        let end = memchr::memchr2(b'\n', b'\r', rest);
        let bytes = end.unwrap_or(rest.len());
        self.advance(bytes, bytes);
        end.is_some()
    }

    /// An error that quotes the next character.
    pub(super) fn unexpected(&self, expected: &str) -> Error {
        self.unexpected_text(1, expected)
    }

    /// An error that quotes up to so many of the line's next characters.
    #[cold]
    pub(super) fn unexpected_text(&self, characters: usize, expected: &str) -> Error {
        let (rest, mut length) = (self.rest(), 0);
        for _ in 0..characters {
            if rest.get(length).is_some_and(|&byte| !is_line_end(byte)) {
                length += first_char(&rest[length..]).1;
            }
        }
        let error = match length {
            0 => Error::unexpected("the end of the line", expected),
            _ => Error::unexpected(Quoted(&rest[..length]), expected),
        };
        error.at(self.place())
    }
}
