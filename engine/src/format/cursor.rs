use std::ops::Range;

use encoding_rs::Encoding;

use super::charset::{BOM, first_char};
use crate::rules::{Error, Place, Quoted};

/// A parser looks no further than this past the start of a token, and never past a line end. So much of the
/// next chunk overlaps each one.
pub(crate) const LOOKAHEAD: usize = 1024;

/// A place, and its byte offset in the text at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) offset: usize,
    pub(super) place: Place,
}

/// A position in the text at hand.
#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    text: &'a [u8],
    limit: usize,
    offset: usize,
    line: u64,
    /// The column less the offset, wrapping. It stays the same over ASCII, so most moves need one addition.
    column_lead: u64,
    /// Some offsets that are known to be UTF-8.
    utf8: Range<usize>,
}

pub(super) const fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl<'a> Cursor<'a> {
    /// Tokens may start within `range`, and run on into the rest of `text`.
    pub(super) fn new(text: &'a [u8], range: Range<usize>, place: Place) -> Self {
        let column_lead = place.column.wrapping_sub(range.start as u64);
        Self { text, limit: range.end, offset: range.start, line: place.line, column_lead, utf8: 0..0 }
    }

    pub(super) fn over(text: &'a [u8]) -> Self {
        Self::new(text, 0..text.len(), Place::START)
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

    /// At most so many of the next bytes, and none of the overlap.
    #[inline]
    pub(super) fn up_to_limit(&self, bytes: usize) -> &'a [u8] {
        &self.rest()[..bytes.min(self.limit.saturating_sub(self.offset))]
    }

    /// How many bytes are valid UTF-8, from a character that is so many bytes ahead. It may stop counting once it has `enough`.
    #[inline]
    pub(super) fn valid_utf8(&mut self, ahead: usize, enough: usize) -> usize {
        let start = self.offset + ahead;
        if start < self.utf8.start || self.utf8.end < start + enough {
            // This is the test of `str::from_utf8`, with vectors. Testing many lines at once takes little longer than one.
            let text = &self.text[start..self.text.len().min(start + 4 * enough)];
            self.utf8 = start..start + Encoding::utf8_valid_up_to(text);
        }
        self.utf8.end - start
    }

    /// The chunk from an offset on, without the overlap.
    #[inline]
    pub(super) fn text_from(&self, offset: usize) -> Option<&'a [u8]> {
        self.text.get(offset..self.limit)
    }

    /// The line from a token on, as far as a parser may look.
    pub(super) fn line_from(&self, mark: Mark) -> &'a [u8] {
        let text = &self.text[mark.offset..self.text.len().min(mark.offset + LOOKAHEAD)];
        &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())]
    }

    /// Whether the chunk ends here, at the start of a line.
    pub(super) fn is_at_cut(&self) -> bool {
        self.offset == self.limit && self.offset > 0 && is_line_end(self.text[self.offset - 1])
    }

    /// Moves to the end of the chunk, and loses count of the lines.
    pub(super) fn skip_all(&mut self) {
        self.offset = self.offset.max(self.limit);
    }

    /// Goes back along the line.
    #[inline]
    pub(super) fn rewind(&mut self, mark: Mark) {
        self.offset = mark.offset;
        self.column_lead = mark.place.column.wrapping_sub(mark.offset as u64);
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
        if self.rest()[..bytes].is_ascii() {
            return self.advance(bytes, bytes);
        }
        let chunks = self.rest()[..bytes].utf8_chunks();
        self.advance(bytes, chunks.map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum());
    }

    /// Moves over text that holds `line_ends` line ends, and whose last line is UTF-8.
    #[inline(always)]
    pub(super) fn advance_lines(&mut self, bytes: usize, line_ends: u64, is_ascii: bool) {
        let mut text = &self.rest()[..bytes];
        let last_end = (line_ends > 0).then(|| memchr::memrchr2(b'\n', b'\r', text)).flatten();
        if let Some(last_end) = last_end {
            self.offset += last_end + 1;
            self.start_line(self.offset, line_ends);
            text = &text[last_end + 1..];
        }
        let starts_character = |&byte: &u8| u32::from(byte & 0xc0 != 0x80);
        let characters =
            if is_ascii { text.len() } else { text.iter().map(starts_character).sum::<u32>() as usize };
        self.advance(text.len(), characters);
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

    /// Moves over so many bytes and the line end after them, which together end so many lines.
    #[inline]
    pub(super) fn take_lines(&mut self, bytes: usize, lines: u64) {
        self.offset += bytes;
        self.line += lines - 1;
        self.take_line_end();
    }

    /// Moves over a BOM at the start of a line, where joined files leave one.
    pub(super) fn take_bom(&mut self) -> bool {
        let found = self.place().column == 1 && self.rest().starts_with(BOM);
        self.advance(if found { BOM.len() } else { 0 }, 0);
        found
    }

    /// Moves up to the next line end, and says whether the text at hand had one.
    pub(super) fn skip_line(&mut self) -> bool {
        let rest = self.up_to_limit(usize::MAX);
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
        let rest = self.rest();
        let mut length = 0;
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
