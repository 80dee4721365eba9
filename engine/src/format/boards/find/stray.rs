//! Rows in which the layout finds no board. Tiles in them must not vanish: a row that stands where boards do
//! is a damaged board, and tiles anywhere else get a warning.

use super::*;

impl<S: Sink> Finder<'_, S> {
    pub(super) fn stray(&mut self, row: &Row, cells: &[Value], reading: Option<&Reading>) {
        if row.is(Flags::ALONE) && row.has_brackets() {
            self.unread_list(row, cells);
        }
        let Some((shape, scale)) = self.layout.usual else { return };
        // A table of results may follow the games.
        let header = &self.pending.header;
        if let Some(&(_, name)) = header.0.iter().find(|(_, name)| name.is_score)
            && row.flags.contains(Flags::DELIMITED | Flags::FIRST_IN_RECORD)
            && *header != self.layout.header
        {
            self.tape.notes.add(Note::Unchecked(name.to_string()), row.place);
        }
        let is_comment = row.is(Flags::COMMENT);
        let is_in_grid = |stack: &&mut Stack| row.gap <= stack.lines.max_gap && !is_comment;
        if let Some(stack) = self.pending.stack.as_mut().filter(is_in_grid) {
            stack.fault = Some(row.len());
            let filler = vec![Value::BLANK; stack.lines.span()];
            return self.stack_up(&filler);
        }
        let longest = self.layout.longest_in(row.kind.field);
        let is_in_place =
            longest.is_some_and(|most| row.len() <= most + 2 && !self.layout.table.is_beside_boards(row));
        // Whatever stands under the key of the boards is a board, or an error.
        let has_their_key = longest.is_some() && row.kind.field.is_member() && cells != [Value::BLANK];
        if ((row.len() == 1 && !is_in_place) || counts_up(cells)) && !has_their_key {
            return;
        }
        let scale = if scale == Scale::Nibbles { Scale::Values } else { scale };
        let tiles = cells.iter().filter(|&&cell| scale.holds(cell) || Scale::Values.holds(cell)).count();
        let is_mostly_tiles = 4 * tiles >= 3 * row.len().min(2 * shape.cells());
        // A short kind of row that comes again and again is something else, such as a mask of actions.
        let is_odd = is_in_place && !matches!(reading, Some(Reading::Regular));
        let is_remnant = is_mostly_tiles && tiles >= MIN_BOARD_CELLS || row.is(Flags::CUT_OFF) && tiles > 0;
        let is_board = (is_in_place && is_mostly_tiles && tiles >= TELLING_TILES) || (is_odd && is_remnant);
        let found = match row.kind.width {
            _ if cells.is_empty() => "a bracket that is never closed".into(),
            _ if self.layout.has_lines_in(row.kind.field) => "lists that make no grid".into(),
            _ if has_their_key && row.len() == 1 => cells[0].to_string(),
            _ if is_comment || !(has_their_key || is_board) => {
                let is_fragment = is_odd && row.len() > 1 && (row.is(Flags::ALONE) || is_remnant);
                return self.count_unread(row, if is_mostly_tiles { cells } else { &[] }, is_fragment);
            }
            Kind::RAGGED => "rows of different lengths".into(),
            _ if tiles >= shape.cells() => "a row unlike the others".into(),
            _ => format!("a row of {tiles} tile{}", if tiles == 1 { "" } else { "s" }),
        };
        self.damage(found, format_args!("a board of {} tiles", shape.cells()), row.place);
    }

    /// A list of scores or directions is compared with the boards only if it has an item for each.
    #[cold]
    fn unread_list(&mut self, row: &Row, cells: &[Value]) {
        let is_word = |cell: &Value| cell.symbol().is_some_and(Symbol::is_word);
        if row.name.is_score || (cells.len() > Direction::ALL.len() && cells.iter().all(is_word)) {
            self.tape.notes.add(Note::Unchecked(self.layout.describe(row, 0..row.len())), row.place);
        }
    }

    /// Warns once the rows in a stretch have enough tiles for a board. What may be a fragment of one needs fewer.
    fn count_unread(&mut self, row: &Row, tiles: &[Value], is_fragment: bool) {
        let unread = &mut self.pending.unread_tiles;
        *unread = tiles.len() + if row.gap == Row::APART { 0 } else { *unread };
        let is_telling = *unread >= TELLING_TILES && self.layout.request.field.is_none();
        if (is_telling || is_fragment) && tiles.iter().any(|cell| cell.or_zero() > 1) {
            self.tape.notes.add(Note::Unread, row.place);
            *unread = 0;
        }
    }
}
