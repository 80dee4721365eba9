//! Learns a layout from the next rows of a log, with the rules of the game for a schema.
//!
//! `windows` finds the boards in each new kind of row, `order` how the fields and the lanes make games, and
//! `marks` what stands beside them. Where there is no game, `cause` says why.

mod cause;
mod fit;
mod marks;
mod order;
pub(super) mod own;
mod windows;

use std::{cmp::Reverse, collections::BTreeMap};

pub(super) use self::cause::Scattered;
use self::{fit::Fit, windows::Surroundings};
use super::{
    find::{Finder, Found, Marks, Sink, Source, is_puzzling},
    layout::{Boards, Form, Layout, Reading, Role, Scale},
    row::{Flags, Kind, Row, Rows},
    value::Value,
};
use crate::{
    rules::{Grid, MAX_SIDE, Place, Shape},
    tape::{LogLayout, Note, Notes},
};

/// With so many steps, more rows are unlikely to change the windows; with so many, the directions.
const SETTLING_STEPS: [usize; 2] = [32, 1024];

/// Only the kinds with the most cells are searched for every shape and for lanes.
const THOROUGH_KINDS: usize = 8;

/// Games under ids of their own bring a kind each, so old ones are forgotten.
const MAX_KINDS: usize = 256;

/// A kind that has come so often is no accident.
const REGULAR_ROWS: usize = 8;

/// The rows to learn from, and how things stand before them.
pub(super) struct Sample<'a> {
    pub(super) rows: &'a [Row],
    pub(super) storage: &'a Rows,
    pub(super) finder: &'a Finder,
    pub(super) last_board: Option<Grid>,
    /// The first rows, for which the lesson must do even where it is only a guess.
    pub(super) covered: usize,
    /// There is no larger sample to be had.
    pub(super) is_final: bool,
}

pub(super) enum Lesson {
    Layout { layout: Box<Layout>, notes: Notes, is_game: bool, has_two_boards: bool },
    NoGame(Scattered),
    NoBoard,
}

/// A board of the sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Seen {
    board: Option<Grid>,
    source: Option<Source>,
    place: Place,
    row: usize,
    record: usize,
    is_parallel: bool,
}

/// The rows of a kind that is to be learnt.
struct NewKind<'a> {
    kind: Kind,
    indexes: Vec<usize>,
    rows: Vec<(&'a Row, &'a [Value])>,
}

impl<'a> Sample<'a> {
    fn cells_of(&self, row: &Row) -> &'a [Value] {
        self.storage.cells_of(row)
    }

    /// `None` asks for more rows.
    pub(super) fn learn(&self, old: &Layout) -> Option<Lesson> {
        let (kinds, mut layout) = (self.new_kinds(old), self.starting_layout(old));
        let Some(doubtful) = self.find_windows(&kinds, &mut layout) else {
            return self.is_final.then_some(Lesson::NoBoard);
        };
        self.assign_roles(&kinds, &doubtful, &mut layout);
        let seen = self.boards(&layout);
        let fit = Fit::of(seen.iter().map(|one| &one.board), layout.deal);
        if !(self.is_final || (fit.is_good() && fit.steps >= SETTLING_STEPS[0])) {
            return None;
        }
        if old.usual.is_none()
            && let Some(mut scattered) = Scattered::of(&seen, &fit)
        {
            scattered.boards -= seen
                .iter()
                .filter(|one| one.row >= self.covered && one.board.is_some_and(|board| !board.is_empty()))
                .count();
            return Some(Lesson::NoGame(scattered));
        }
        let marks = marks::find(self, &seen, &layout);
        if marks.is_in_doubt && !self.is_final && fit.steps < SETTLING_STEPS[1] {
            return None;
        }
        let mut notes = Notes::default();
        self.describe(&kinds, &marks, &layout, &mut notes);
        if fit.steps >= SETTLING_STEPS[0] || old.usual.is_none() {
            layout.echoes = order::echoes(&seen, layout.deal);
            layout.move_counts = marks.move_counts;
        }
        layout.direction = marks.direction.map(|(field, _)| field).or(layout.direction);
        layout.game_number = marks.game_number.or(layout.game_number);
        self.note_other_kinds(&kinds, &seen, &mut layout);
        Some(Lesson::Layout {
            layout: Box::new(layout),
            notes,
            is_game: fit.score() > 0,
            has_two_boards: fit.boards > fit.repeats + 1,
        })
    }

    /// Those with the most cells first.
    fn new_kinds(&self, old: &Layout) -> Vec<NewKind<'a>> {
        let mut kinds = BTreeMap::<Kind, Vec<usize>>::new();
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| !row.is(Flags::HEADING)) {
            kinds.entry(row.kind).or_default().push(index);
        }
        let with_rows = |(kind, indexes): (Kind, Vec<usize>)| {
            let rows =
                indexes.iter().map(|&index| (&self.rows[index], self.cells_of(&self.rows[index]))).collect();
            NewKind { kind, indexes, rows }
        };
        let mut kinds: Vec<NewKind<'_>> =
            kinds.into_iter().map(with_rows).filter(|new| new.is_puzzling(old)).collect();
        kinds.sort_by_key(|new| (Reverse(new.rows.len() * new.kind.length as usize), new.indexes[0]));
        kinds
    }

    fn starting_layout(&self, old: &Layout) -> Layout {
        let (mut layout, mut finder) = (old.clone(), self.finder.clone());
        if layout.kinds.len() > MAX_KINDS && !layout.is_own {
            layout.kinds.retain(|(kind, _)| self.rows.iter().take(MAX_KINDS).any(|row| row.kind == *kind));
        }
        let above_boards = self
            .rows
            .iter()
            .take_while(|row| row.is(Flags::HEADING) || row.len() < super::scan::MIN_BOARD_CELLS);
        above_boards.filter(|row| row.is(Flags::HEADING)).for_each(|row| finder.heading(row));
        if !finder.header.is_empty() {
            layout.header = finder.header;
        }
        layout
    }

    /// Adds the new kinds that have boards to the layout, and returns the windows that are no game by themselves.
    /// `None` if the log has no board yet.
    fn find_windows(&self, kinds: &[NewKind<'_>], layout: &mut Layout) -> Option<Vec<Source>> {
        let (mut found, mut usual) = (Vec::new(), layout.usual);
        for (rank, new) in kinds.iter().enumerate() {
            let best = windows::search(&new.rows, usual, rank < THOROUGH_KINDS);
            usual = usual.or(best.map(|(one, _)| (one.shape, one.scale)));
            found.push(best);
        }
        let mut doubtful = Vec::new();
        if usual.is_none() {
            let guess = |(index, new): (usize, &NewKind<'_>)| Some((index, windows::guess(&new.rows, true)?));
            let (index, first) =
                kinds.iter().filter(|_| self.is_final).take(MAX_KINDS).enumerate().find_map(guess)?;
            found[index] = Some((first, 1));
            doubtful.push((kinds[index].kind, first.start));
        }
        let mut sizes: Vec<(Shape, Scale)> = Vec::new();
        for size in found.iter().flatten().map(|(one, _)| (one.shape, one.scale)).chain(layout.usual) {
            sizes.extend((!sizes.contains(&size)).then_some(size));
        }
        layout.usual = sizes.first().copied();
        for (new, (one, _)) in kinds.iter().zip(&found).filter_map(|(new, found)| Some((new, (*found)?))) {
            layout.set(new.kind, Reading::Boards(one.reading()));
        }
        let (seen, known) = (self.boards(layout), layout.clone());
        let starts: Vec<usize> = known
            .boards()
            .take(8)
            .flat_map(|(_, boards)| &boards.windows)
            .map(|window| window.start)
            .collect();
        let lanes = found.iter().flatten().map(|&(_, lanes)| lanes).fold(layout.deal.lanes, usize::max);
        for (rank, (new, found)) in kinds.iter().zip(found).enumerate() {
            let taken = found.map(|(one, _)| one);
            if taken.is_some_and(|one| {
                one.form != Form::Windows || one.scale.cells(one.shape) == new.rows[0].0.len()
            }) {
                continue;
            }
            if taken.is_none() && rank >= 2 * THOROUGH_KINDS && new.rows[0].0.len() > MAX_SIDE * MAX_SIDE {
                continue;
            }
            let more = taken.map_or(sizes.clone(), |one| vec![(one.shape, one.scale)]).into_iter().find_map(
                |(shape, scale)| {
                    let longest = known.longest_in(new.kind.field).unwrap_or(0).max(shape.cells());
                    let expects_boards =
                        scale != Scale::Nibbles && (taken.is_some() || new.rows[0].0.len() <= longest + 8);
                    let neighbours = new
                        .indexes
                        .iter()
                        .take(16)
                        .map(|&row| self.neighbours(&seen, row, new.kind, lanes))
                        .collect();
                    let around = Surroundings {
                        neighbours,
                        lanes: found.map_or(1, |(_, lanes)| lanes),
                        scale,
                        expects_boards,
                        starts: &starts,
                    };
                    Some((shape, windows::more_windows(&new.rows, shape, taken, around)))
                        .filter(|(_, windows)| !windows.is_empty())
                },
            );
            let lone = || {
                windows::guess(&new.rows, false)
                    .filter(|_| taken.is_none())
                    .map(|one| (one.shape, one.form, vec![(one.window(), false)]))
            };
            let Some((shape, form, more)) =
                more.map(|(shape, more)| (shape, Form::Windows, more)).or_else(lone)
            else {
                continue;
            };
            doubtful.extend(
                more.iter().filter(|(_, is_game)| !is_game).map(|(window, _)| (new.kind, window.start)),
            );
            let mut windows: Vec<_> = taken
                .map(|one| one.window())
                .into_iter()
                .chain(more.into_iter().map(|(window, _)| window))
                .collect();
            windows.sort_by_key(|window| window.start);
            layout.set(
                new.kind,
                Reading::Boards(Boards { shape, form, windows, is_proven: false, has_remnant: false }),
            );
        }
        Some(doubtful)
    }

    /// The boards near a row, in rows of other kinds.
    fn neighbours(&self, seen: &[Seen], row: usize, kind: Kind, lanes: usize) -> Vec<Grid> {
        let (index, reach) = (seen.partition_point(|one| one.row < row), (2 * lanes).min(64));
        let near = seen[index.saturating_sub(reach)..].iter().take(2 * reach);
        let others =
            near.filter(|one| one.source.is_none_or(|source| source.0 != kind)).filter_map(|one| one.board);
        others.chain(self.last_board.filter(|_| index == 0)).collect()
    }

    fn assign_roles(&self, kinds: &[NewKind<'_>], doubtful: &[Source], layout: &mut Layout) {
        let mut seen = self.boards(layout);
        if let Some(board) = self.last_board.filter(|_| !seen.is_empty()) {
            let is_same_record =
                !self.rows.iter().take(seen[0].row + 1).any(|row| row.is(Flags::FIRST_IN_RECORD));
            let record = if is_same_record { seen[0].record } else { usize::MAX };
            seen.insert(0, Seen { board: Some(board), source: None, record, ..seen[0] });
        }
        let order = order::settle(&seen, doubtful, Some(layout.deal).filter(|deal| deal.lanes > 1));
        layout.deal = order.deal;
        for new in kinds {
            let Some(Reading::Boards(mut boards)) = layout.own_reading(new.kind).cloned() else { continue };
            boards.has_remnant = has_remnant(new.kind, &boards, layout);
            boards.is_proven = true;
            for window in &mut boards.windows {
                let source = (new.kind, window.start);
                if order.side.contains(&source) {
                    window.role = Role::Side;
                    boards.is_proven &= new.rows.len() >= REGULAR_ROWS;
                } else if order.early.contains(&source) {
                    window.role = Role::Early;
                }
                boards.is_proven &= !order.unjoined.contains(&source);
            }
            if boards.form == Form::Series && boards.is_proven {
                layout.set(Kind { length: 0, ..new.kind }, Reading::Boards(boards.clone()));
            }
            layout.set(new.kind, Reading::Boards(boards));
        }
    }

    /// So that the kinds with no boards are not looked into again.
    fn note_other_kinds(&self, kinds: &[NewKind<'_>], seen: &[Seen], layout: &mut Layout) {
        let mut records = Vec::with_capacity(self.rows.len());
        self.rows.iter().for_each(|row| {
            records.push(records.last().unwrap_or(&0) + usize::from(row.is(Flags::FIRST_IN_RECORD)))
        });
        for new in kinds.iter().filter(|new| new.indexes[0] < self.covered) {
            let has_board = |&row: &usize| seen.binary_search_by_key(&records[row], |one| one.record).is_ok();
            let is_regular = new.rows.len() >= REGULAR_ROWS.min(seen.len() / 2).max(2);
            if new.is_puzzling(layout) {
                layout.set(
                    new.kind,
                    Reading::Other {
                        is_regular,
                        is_beside_game: new.indexes.iter().take(REGULAR_ROWS).all(has_board),
                    },
                );
            }
        }
    }

    fn describe(
        &self,
        kinds: &[NewKind<'_>],
        marks: &marks::MarkFields<'_>,
        layout: &Layout,
        notes: &mut Notes,
    ) {
        let mut log = LogLayout { lanes: layout.deal.lanes, ..LogLayout::default() };
        let mut kinds: Vec<&NewKind<'_>> = kinds.iter().collect();
        kinds.sort_by_key(|new| new.indexes[0]);
        for new in kinds.into_iter().take(MAX_KINDS) {
            let Some(Reading::Boards(boards)) = layout.reading(new.kind) else { continue };
            for window in boards.windows.iter().filter(|window| window.role != Role::Side) {
                let (row, size) = (new.rows[0].0, window.scale.cells(boards.shape));
                log.tiles.push(window.scale.name());
                log.board_fields.push(match boards.form {
                    Form::Stack { .. } => "printed grids".into(),
                    Form::Series => layout.describe(row, window.start..row.len()),
                    Form::Windows => layout.describe(row, window.start..window.start + size),
                });
            }
        }
        if let Some((field, row)) = marks.direction {
            log.direction_field = Some(layout.describe(row, field.slot.index..field.slot.index + 1));
            log.directions.clone_from(&marks.meanings);
            let exchanged = marks.meanings.iter().filter(|(word, way)| word.len() > 1 && *word != way.name());
            let exchanged: Vec<String> = exchanged.map(|(word, way)| format!("`{word}` as {way}")).collect();
            if !exchanged.is_empty() {
                notes.add(Note::Exchanged(exchanged.join(", ")), row.place);
            }
        }
        notes.layout.merge(log);
    }

    /// The boards that the layout finds in the sample, in order.
    fn boards(&self, layout: &Layout) -> Vec<Seen> {
        struct Gatherer {
            seen: Vec<Seen>,
            next: Seen,
            notes: Notes,
        }
        impl Sink for Gatherer {
            fn board(&mut self, Found { board, place, source }: Found, _: Marks) {
                self.seen.push(Seen { board: board.ok(), source, place, ..self.next });
            }

            fn notes(&mut self) -> &mut Notes {
                &mut self.notes
            }
        }
        let next =
            Seen { board: None, source: None, place: Place::START, row: 0, record: 0, is_parallel: false };
        let (mut finder, mut gatherer) =
            (self.finder.clone(), Gatherer { seen: Vec::new(), next, notes: Notes::default() });
        for (index, row) in self.rows.iter().enumerate() {
            let record = gatherer.next.record + usize::from(row.is(Flags::FIRST_IN_RECORD));
            gatherer.next = Seen { row: index, record, is_parallel: row.is(Flags::PARALLEL), ..next };
            // Other rows are not yet known for damage or for none.
            if let reading @ Some(Reading::Boards(_)) = layout.reading(row.kind) {
                finder.row(row, self.cells_of(row), reading, layout, &mut gatherer);
            }
        }
        gatherer.seen
    }
}

/// Whether other rows of the field have more boards and fewer other cells, so that one board here was cut short.
fn has_remnant(kind: Kind, boards: &Boards, layout: &Layout) -> bool {
    let other_cells = |kind: Kind, boards: &Boards| {
        let has_whole_boards = boards.form == Form::Windows && boards.windows[0].scale != Scale::Nibbles;
        has_whole_boards.then(|| kind.length as usize - boards.windows.len() * boards.shape.cells())
    };
    let fuller = layout
        .boards()
        .filter(|(own, other)| own.field == kind.field && other.windows.len() > boards.windows.len());
    fuller
        .filter_map(|(kind, other)| other_cells(kind, other))
        .any(|count| Some(count) < other_cells(kind, boards))
}

impl NewKind<'_> {
    fn is_puzzling(&self, layout: &Layout) -> bool {
        let reading = layout.reading(self.kind);
        self.rows.iter().any(|(row, cells)| is_puzzling(row, cells, reading, layout))
    }
}
