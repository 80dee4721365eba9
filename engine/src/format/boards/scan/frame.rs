//! Brackets and quotes: what opens and closes them, and what becomes of the rows between.

use super::*;

const MAX_DEPTH: usize = 128;

/// In a record with more lists than this, each is taken for a game or a board, and none for a column.
const MAX_COLUMNS: usize = 16;

/// After so many lists or objects under its keys, an object's further keys are taken for ids, and share one field.
const MAX_KEYS: usize = 64;

/// A line or a list with more long rows than this holds many steps, so its short rows are not moved to the front.
const MAX_TUPLE_ROWS: usize = 3;

/// The line, or a pair of brackets or quotes that is open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Frame {
    pub(super) closer: u8,
    pub(super) field: Field,
    pub(super) name: Name,
    pub(super) place: Place,
    /// The index of the first row in the frame. It means nothing unless this frame or one around it holds its rows back.
    pub(super) first_row: usize,
    first_list: usize,
    /// The frames that have closed in it, and those of them that made one long row.
    pub(super) children: usize,
    long_children: usize,
    /// Its rows are held back until it closes, since they may yet be joined or put in another order.
    pub(super) holds: bool,
    pub(super) has_values: bool,
    pub(super) has_names: bool,
    pub(super) has_prose: bool,
}

impl Frame {
    pub(super) fn line() -> Self {
        Self { closer: b'\n', holds: true, ..Self::default() }
    }

    pub(super) fn is_line(&self) -> bool {
        self.closer == b'\n'
    }

    pub(super) fn is_string(&self) -> bool {
        matches!(self.closer, b'"' | b'\'')
    }

    pub(super) fn is_bracket(&self) -> bool {
        self.closer >= b')'
    }

    /// Brackets of any kind are an object if they have names in them, and otherwise a list.
    pub(super) fn is_object(&self) -> bool {
        self.is_bracket() && self.has_names
    }

    pub(super) fn is_list(&self) -> bool {
        self.is_bracket() && !self.has_names
    }

    pub(super) fn has_content(&self) -> bool {
        self.children > 0 || self.has_names || self.has_values
    }
}

impl Scanner {
    pub(super) fn open(&mut self, closer: u8, place: Place) -> Result<(), Error> {
        let mut frame = Frame { closer, place, first_list: self.lists.len(), ..Frame::line() };
        if self.outer.len() >= MAX_DEPTH && frame.is_bracket() {
            let found = format_args!("brackets nested more than {MAX_DEPTH} deep");
            let is_prose = closer == b')' || self.quote.is_some();
            return is_prose.then_some(()).ok_or_else(|| past_limit(found, place));
        }
        self.end_run();
        let label = Some(std::mem::take(&mut self.label)).filter(|label| label.has_colon);
        frame.name = label.map_or(self.frame.name, |label| label.name);
        frame.field = match label {
            _ if self.frame.is_line() => self.line.next_field(),
            Some(label) if self.frame.is_object() && self.frame.children < MAX_KEYS => {
                // A key's value must always be a board once it has been one, but a string may be a prompt that has none.
                (if frame.is_string() { Field::child } else { Field::member })(self.frame.field, label.key)
            }
            _ => self.frame.field.child(0),
        };
        if frame.is_string() {
            self.quote = Some((closer, self.frame.is_bracket()));
            self.line.restart_cells();
        } else if self.frame.is_line() && !self.line.has_token && closer != b')' {
            // The line has nothing before this bracket, so its rows need not wait to be put in order.
            self.frame.holds = false;
        }
        frame.first_row = self.rows.list.len();
        self.outer.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    /// Closes the innermost frame that this byte can, and any that were left open in it.
    pub(super) fn close_up_to(&mut self, closer: u8, place: Place) -> Result<(), Error> {
        if self.frame.closer != closer {
            let is_reachable = |frame: &&Frame| frame.is_bracket() || frame.closer == closer;
            let frames = || self.outer.iter().chain([&self.frame]).rev().take_while(is_reachable);
            let Some(count) = frames().position(|frame| frame.closer == closer) else { return Ok(()) };
            self.abandon(count, place)?;
        }
        self.close(place)
    }

    /// Closes brackets that the text left open. Unless they held prose, an empty row reports the damage.
    pub(super) fn abandon(&mut self, count: usize, place: Place) -> Result<(), Error> {
        let mut cut_short = None;
        for _ in 0..count {
            let frame = &self.frame;
            let is_prose = frame.has_prose || frame.closer == b')' || self.quote.is_some();
            if frame.has_content() && !is_prose && !self.line.is_comment {
                cut_short = Some(frame.place);
            }
            self.close(Place { line: self.frame.place.line, ..place })?;
        }
        if let Some(place) = cut_short {
            let row = self.row(Kind::flat(Field::LINE, 0), place);
            self.rows.list.push(Row { flags: Flags::CUT_OFF, ..row });
        }
        Ok(())
    }

    fn close(&mut self, place: Place) -> Result<(), Error> {
        self.end_run();
        let Some(parent) = self.outer.pop() else { return Ok(()) };
        let frame = std::mem::replace(&mut self.frame, parent);
        self.settle(&frame).map(|list| self.adopt(&frame, list, place))
    }

    /// Counts a frame that has closed, and perhaps made a list, in the one around it.
    fn adopt(&mut self, frame: &Frame, list: Option<(usize, Items)>, place: Place) {
        let rows = frame.first_row..self.rows.list.len();
        let is_long_row = frame.holds && rows.len() == 1 && self.rows.list[rows.start].is_long();
        self.lists.truncate(frame.first_list);
        let has_room = self.lists.len() <= self.frame.first_list + MAX_COLUMNS;
        if let Some((items, holds)) = list.filter(|_| has_room) {
            self.lists.push(List { rows: rows.clone(), items, holds });
        }
        self.frame.children += 1;
        self.frame.long_children += usize::from(is_long_row);
        if self.frame.is_line() && (is_long_row || frame.children > 0 || frame.has_names) {
            self.line.ordinal += u32::from(!frame.holds || !rows.is_empty());
            self.between.has_line_records = frame.place.line == place.line;
            // One board may be the first column of a table.
            self.frame.holds |= is_long_row && frame.is_list() && self.frame.children == 1;
        } else if self.frame.is_list() && self.frame.children > MAX_SIDE {
            self.frame.holds = false;
        }
        self.quote.take_if(|_| frame.is_string());
        self.label = Label::default();
        self.line.items = self.line.items.saturating_add(self.frame.is_line().into());
        (self.line.is_cell_filled, self.line.has_text) = (true, true);
        self.release_unless_held();
    }

    /// Gives the rows of a frame that has closed their final form. Returns its items, if it is a list.
    fn settle(&mut self, frame: &Frame) -> Result<Option<(usize, Items)>, Error> {
        let count = self.rows.list.len().saturating_sub(frame.first_row);
        if frame.holds && count == 1 && frame.children == 0 && !frame.has_names {
            let later_item = (self.frame.children > 0).then_some(0);
            let gap = if self.frame.is_line() { self.take_gap() } else { later_item.unwrap_or(Row::APART) };
            let row = &mut self.rows.list[frame.first_row];
            (row.place, row.gap, row.flags) = (frame.place, gap, row.flags | Flags::ALONE);
            return Ok(frame.is_list().then_some((row.len(), Items::Cells)));
        }
        let is_list_of_frames = frame.is_list() && !frame.has_values && frame.children > 0;
        // A list inside `array(...)`, or inside a quoted cell of CSV, is just that list.
        if let [only] = &self.lists[frame.first_list..]
            && (frame.children, only.rows.len()) == (1, count)
            && matches!(frame.closer, b')' | b'"')
        {
            return Ok(Some((only.items, only.holds)));
        }
        if frame.holds && is_list_of_frames && count == frame.children {
            let row = self.row(Kind::flat(frame.field, 0), frame.place);
            let whole = Row { name: frame.name, flags: Flags::ALONE, ..row };
            if arrange::join_grid(&mut self.rows, frame.first_row, whole) {
                return Ok(None);
            }
        }
        self.arrange(frame)?;
        let is_row_each = count == frame.children || !self.frame.holds;
        let holds = if is_row_each && 2 * frame.long_children > frame.children {
            Items::Rows
        } else {
            Items::Records
        };
        let is_regular = holds == Items::Rows || (count > 0 && count.is_multiple_of(frame.children));
        Ok((is_list_of_frames && is_regular).then_some((frame.children, holds)))
    }

    pub(super) fn arrange(&mut self, frame: &Frame) -> Result<(), Error> {
        let lists = &self.lists[frame.first_list..];
        let may_have_columns = !frame.is_list() && (2..=MAX_COLUMNS).contains(&lists.len());
        if frame.holds {
            if may_have_columns {
                self.has_zipped |= lists.iter().any(|list| list.holds != Items::Cells);
                arrange::zip(&mut self.rows, lists);
            }
            let max_long_rows = if frame.is_object() { usize::MAX } else { MAX_TUPLE_ROWS };
            arrange::lead_with_short_rows(&mut self.rows, frame.first_row, max_long_rows);
        } else if may_have_columns && arrange::has_long_columns(lists, frame.is_object()) {
            let found = format!("columns that take more than {} MiB in one record", MAX_HELD_BYTES >> 20);
            return Err(Error::unexpected(found, "a record for each game or step").at(frame.place));
        }
        Ok(())
    }
}
