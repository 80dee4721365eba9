//! The forms that a log may take, and the reading of those that go by lines.

use super::{
    grids::Grids,
    json::Json,
    record::{MAX_LINE_BYTES, Records, too_long},
    table::{Table, Unquoter},
};
use crate::{
    Error, Place,
    format::cursor::{BOM, Cursor},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Table(Table),
    Grids(Grids),
    Json(Json),
}

/// A form, and the text of a row that has not ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Container {
    pub(super) form: Form,
    /// With its place.
    unfinished: Option<(Vec<u8>, Place)>,
}

/// What a container keeps for the length of a chunk.
#[derive(Default)]
pub(super) struct Scratch<'a> {
    cells: Vec<&'a [u8]>,
    /// With how much of the unfinished row it has had.
    unquoter: Option<(Unquoter, usize)>,
}

impl Container {
    pub(super) fn new(form: Form) -> Self {
        Self { form, unfinished: None }
    }

    /// Each form that is worth trying on a text, the likelier first.
    pub(super) fn candidates(head: &[u8]) -> impl Iterator<Item = Self> {
        let starts_value = |line: &[u8]| {
            matches!(line.strip_prefix(BOM).unwrap_or(line).trim_ascii_start(), [b'{' | b'[', ..])
        };
        let json = head
            .split(|byte| b"\n\r".contains(byte))
            .take(16)
            .any(starts_value)
            .then(|| Form::Json(Json::default()));
        let delimiters = [b',', b';', b'\t', b' '].into_iter().filter(|delimiter| head.contains(delimiter));
        let table = |delimiter, allows_blanks| Form::Table(Table { delimiter, allows_blanks });
        let tables = delimiters
            .clone()
            .map(move |delimiter| table(Some(delimiter), false))
            .chain([table(None, false)]);
        let with_blanks = delimiters
            .filter(|&delimiter| delimiter != b' ')
            .map(move |delimiter| table(Some(delimiter), true));
        let grids = [false, true].map(|is_spaced| Form::Grids(Grids::new(is_spaced)));
        json.into_iter().chain(tables).chain(grids).chain(with_blanks).map(Self::new)
    }

    /// Whether it holds no part of a record, and so no place.
    pub(super) fn is_between_records(&self) -> bool {
        self.unfinished.is_none()
            && match &self.form {
                Form::Table(_) => true,
                Form::Grids(grids) => grids.is_between_grids(),
                Form::Json(json) => *json == Json::at_top(true),
            }
    }

    /// Reads a line or a token. An error means that the text is past a limit, and cannot be read on.
    #[inline(always)]
    pub(super) fn advance<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        scratch: &mut Scratch<'a>,
        records: &mut impl Records,
    ) -> Result<(), Error> {
        if let Form::Json(json) = &mut self.form {
            return json.advance(cursor, records);
        }
        cursor.take_bom();
        let (place, rest) = (cursor.place(), cursor.up_to_limit(usize::MAX));
        let end = memchr::memchr2(b'\n', b'\r', rest);
        let text = &rest[..end.unwrap_or(rest.len())];
        cursor.advance(text.len(), text.len());
        let is_whole = self.unfinished.is_none() && end.is_some() && text.len() <= MAX_LINE_BYTES;
        if !(is_whole && self.line(text, place, &mut scratch.cells, records)) {
            let (row, place) = self.unfinished.get_or_insert((Vec::new(), place));
            row.extend_from_slice(&text[..text.len().min(MAX_LINE_BYTES + 1)]);
            if row.len() > MAX_LINE_BYTES {
                return Err(too_long(*place));
            }
            end.into_iter().for_each(|_| self.end_line(scratch, records));
        }
        end.into_iter().for_each(|_| cursor.take_line_end());
        Ok(())
    }

    pub(super) fn finish(&mut self, cursor: &Cursor<'_>, records: &mut impl Records) {
        self.end_line(&mut Scratch::default(), records);
        if let Some((_, place)) = self.unfinished.take() {
            records.fail(Error::unexpected("a quote that is never closed", "the rest of the row").at(place));
        }
        match &mut self.form {
            Form::Table(_) => {}
            Form::Grids(grids) => grids.finish(records),
            Form::Json(json) => json.finish(cursor, records),
        }
    }

    /// Returns false, and does nothing, if the line needs an `Unquoter`.
    #[inline]
    fn line<'a>(
        &mut self,
        line: &'a [u8],
        place: Place,
        cells: &mut Vec<&'a [u8]>,
        records: &mut impl Records,
    ) -> bool {
        match &mut self.form {
            Form::Table(_) if is_comment(line) => {}
            Form::Table(table) if table.split(line, cells) => table.row(cells, place, records),
            Form::Table(_) => return false,
            Form::Grids(grids) => grids.line(line, place, records),
            Form::Json(_) => {}
        }
        true
    }

    /// A line of the unfinished row has ended.
    fn end_line(&mut self, scratch: &mut Scratch<'_>, records: &mut impl Records) {
        let Some((mut row, place)) = self.unfinished.take() else { return };
        let (Form::Table(table @ Table { delimiter: Some(delimiter), .. }), false) =
            (&self.form, row.is_empty() || is_comment(&row))
        else {
            self.line(&row, place, &mut Vec::new(), records);
            return;
        };
        let (table, delimiter) = (*table, *delimiter);
        row.push(b'\n');
        let (unquoter, fed) = scratch.unquoter.get_or_insert_with(|| (Unquoter::new(delimiter), 0));
        match unquoter.feed(&row[std::mem::take(fed)..]) {
            Some(cells) => table.row(&cells, place, records),
            None => (*fed, self.unfinished) = (row.len(), Some((row, place))),
        }
    }
}

/// A spreadsheet's errors, such as `#N/A`, are none.
fn is_comment(line: &[u8]) -> bool {
    line.starts_with(b"#") && !matches!(line, [_, b'A'..=b'Z', b'A'..=b'Z' | b'/', ..])
}
