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
    offset: usize,
    line: u64,
    /// The column less the offset, wrapping. It stays the same over ASCII, so most moves need one addition.
    column_lead: u64,
}

pub(super) const fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The first character and its length. A byte that is not UTF-8 counts as U+FFFD.
#[inline]
pub(super) fn first_char(text: &[u8]) -> (char, usize) {
    let (character, length) = bstr::decode_utf8(text);
    character.map_or((char::REPLACEMENT_CHARACTER, 1), |character| (character, length))
}

impl<'a> Cursor<'a> {
    /// `whole` says that nothing in `text` runs on past its end.
    pub(super) fn new(text: &'a [u8], place: Place, whole: bool) -> Self {
        let limit = if whole { text.len() } else { text.len().saturating_sub(LOOKAHEAD) };
        Self { text, limit, offset: 0, line: place.line, column_lead: place.column }
    }

    /// Whether something starts here that can be read to its end.
    #[inline]
    pub(super) fn has_more(&self) -> bool {
        self.offset < self.limit
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark { offset: self.offset, place: self.place() }
    }

    #[inline]
    pub(super) fn place(&self) -> Place {
        Place { line: self.line, column: self.column_lead.wrapping_add(self.offset as u64) }
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[self.offset..]
    }

    pub(super) fn since(&self, mark: Mark) -> &'a [u8] {
        &self.text[mark.offset..self.offset]
    }

    /// The next byte; the end of the text reads as a line end.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.text.get(self.offset).copied().unwrap_or(b'\n')
    }

    /// Moves along the line.
    #[inline]
    pub(super) fn advance(&mut self, bytes: usize, characters: usize) {
        self.offset += bytes;
        self.column_lead = self.column_lead.wrapping_sub((bytes - characters) as u64);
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
        if let Some(last_end) = last_end {
            self.start_line(self.offset + last_end + 1, line_ends);
        }
        self.offset += bytes;
    }

    #[inline]
    fn start_line(&mut self, offset: usize, line_ends: u64) {
        self.line += line_ends;
        self.column_lead = 1_u64.wrapping_sub(offset as u64);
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
        self.offset += if self.rest().starts_with(b"\r\n") { 2 } else { 1 };
        self.start_line(self.offset, 1);
    }

    /// Moves over a BOM at the start of a line, where joined files leave one.
    pub(super) fn take_bom(&mut self) -> bool {
        let found = self.place().column == 1 && self.rest().starts_with(BOM);
        self.advance(if found { BOM.len() } else { 0 }, 0);
        found
    }

    /// Moves up to the next line end, and says whether the text at hand had one.
    pub(super) fn skip_line(&mut self) -> bool {
        let rest = &self.text[self.offset..self.limit];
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
