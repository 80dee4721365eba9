//! Line ends: when one ends a record, and what is then noted of the line's rows.

use super::*;

/// A cell of CSV may hold a printed grid, with rules between its rows.
const MAX_STRING_LINES: u64 = 2 * MAX_SIDE as u64;

/// Two rows with more blank or ruled lines than this between them are not of one grid.
const MAX_GAP: u8 = 3;

/// What is known of the present line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Line {
    /// Outside brackets: the delimiters so far, the values and lists, and the numbers that share a cell with another.
    pub(super) delimiters: u16,
    pub(super) items: u16,
    pub(super) extra_numbers: u16,
    pub(super) has_number_in_cell: bool,
    pub(super) has_named_number: bool,
    /// The latest delimiter, or 0 if there has been none.
    pub(super) delimiter: u8,
    /// Something has come since that delimiter.
    pub(super) is_cell_filled: bool,
    /// The number of lists and runs of numbers so far.
    pub(super) ordinal: u32,
    pub(super) has_token: bool,
    pub(super) has_text: bool,
    has_grid_row: bool,
    pub(super) is_comment: bool,
    /// The last token needs another after it, as a comma does.
    pub(super) promises_more: bool,
    /// The line ended inside brackets, so the next line may belong to the same record.
    pub(super) is_broken: bool,
}

impl Line {
    /// The present column. A board in one cell takes a column for each tile, and so does a line with only spaces.
    pub(super) fn column(&self) -> u16 {
        if self.delimiters == 0 { self.items } else { self.delimiters.saturating_add(self.extra_numbers) }
    }

    pub(super) fn restart_cells(&mut self) {
        (self.delimiter, self.is_cell_filled) = (0, false);
    }

    pub(super) fn is_in_table(&self) -> bool {
        matches!(self.delimiter, b',' | b';' | b'\t')
    }

    /// The field of the line's next list or run. The first three have one each, and all later ones share one.
    pub(super) fn next_field(&self) -> Field {
        if self.ordinal == 0 { Field::LINE } else { Field::LINE.child(self.ordinal.min(3) << 16) }
    }
}

impl Scanner {
    /// The count of blank or ruled lines above this one. Only the line's first run or list gets it.
    pub(super) fn take_gap(&mut self) -> u8 {
        self.line.has_grid_row = true;
        std::mem::replace(&mut self.between.gap, Row::APART)
    }

    pub(super) fn break_line(&mut self, place: Place) -> Result<(), Error> {
        let lines = place.line - self.frame.place.line;
        // A line such as `#12 [[0 2 0 0]` starts an array, and is no comment.
        let is_comment = self.line.is_comment && self.line.delimiters == 0 && self.frame.children == 0;
        let goes_on = match self.quote {
            _ if self.frame.is_line() || is_comment => false,
            Some((_, true)) => false,
            // A stray quote must not swallow the rows below it.
            Some(_) if self.frame.is_string() => {
                !(self.line.is_in_table() && self.run.length > 1) && lines < MAX_STRING_LINES
            }
            _ => !self.frame.has_prose || lines > 0 || self.line.promises_more,
        };
        if !goes_on {
            return self.end_line(place);
        }
        self.line.is_broken = self.frame.is_bracket();
        self.line.restart_cells();
        Ok(())
    }

    /// With brackets still open, whether a line that starts with this byte begins a new record. If so, the last was cut short.
    pub(super) fn leaves_brackets(&mut self, byte: u8, place: Place) -> bool {
        self.line.is_broken = is_line_end(byte);
        let outermost = self.outer.get(1).unwrap_or(&self.frame);
        let is_like_last_line = matches!((byte, outermost.closer), (b'{', b'}') | (b'[', b']'))
            && outermost.place.line + 1 == place.line
            && (self.outer.len() > 1 || outermost.has_content());
        let goes_on = match byte {
            b'\n' | b'\r' | b' ' | b'\t' | b',' | b')' | b']' | b'}' => true,
            b'[' if self.frame.is_list() && !self.frame.has_values => true,
            b'0'..=b'9' if self.frame.is_list() && self.frame.has_values && self.frame.children == 0 => true,
            _ => self.line.promises_more,
        };
        !goes_on || (is_like_last_line && self.between.has_line_records)
    }

    pub(super) fn end_line(&mut self, place: Place) -> Result<(), Error> {
        self.abandon(self.outer.len(), place)?;
        // What follows `score: 8;` is no empty cell.
        if self.line.is_in_table() && !self.line.is_cell_filled && !self.run.is_named_number() {
            self.extend_run(Value::BLANK, Label::default(), place);
        }
        self.end_run();
        let frame = std::mem::replace(&mut self.frame, Frame::line());
        self.arrange(&frame)?;
        self.mark_rows(&frame);
        self.put_columns_in_order();
        self.between.gap = match self.line {
            Line { has_grid_row: true, .. } => 0,
            Line { has_text: false, .. } if self.between.gap < MAX_GAP => self.between.gap + 1,
            _ => Row::APART,
        };
        self.release();
        (self.line, self.label, self.has_record_begun) = Default::default();
        self.frame.first_row = self.ready;
        self.lists.clear();
        Ok(())
    }

    fn mark_rows(&mut self, line: &Frame) {
        let (rows, cells) = (&mut self.rows.list[self.ready..], &self.rows.cells);
        if let ([row], 0, false) = (&mut *rows, line.children, line.has_names)
            && !cells[row.start as usize].is_text()
        {
            row.flags |= Flags::ALONE;
            row.kind.field = Field::LINE;
        }
        let is_title = |row: &Row| {
            let cells = &cells[row.start as usize..][..row.len()];
            let is_unnamed = counts_up(cells) || cells.iter().all(|&cell| cell == Value::BLANK);
            row.is(Flags::HEADING) || (is_unnamed && (self.line.is_in_table() || row.len() > MAX_SIDE))
        };
        let is_heading = rows.len() > 1 && rows.iter().all(is_title);
        let is_delimited = self.line.delimiters > 0;
        for row in rows {
            row.name = if row.is(Flags::HEADING) && !is_heading { Name::NONE } else { row.name };
            row.columns = self.line.column().saturating_add(is_delimited.into());
            row.flags.set(Flags::DELIMITED, is_delimited);
            row.flags.set(Flags::PROSE, self.line.has_named_number);
            row.flags.set(Flags::HEADING, is_heading);
            row.flags.set(Flags::COMMENT, self.line.is_comment);
        }
    }
}
