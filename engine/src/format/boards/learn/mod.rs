//! Learns a log's layout from a sample of its next rows, with the rules of the game for a schema.
//!
//! The rows `1,0,0,2,...,up` of a table could hold many things. Read as a count and a 4x4 board of values, one row
//! leads to the next by a slide and a spawn. Under any other reading it almost never does. So the reading under which
//! the most boards follow one another is the right one.
//!
//! `search` finds where the boards are, among the readings that `candidate` lists. Then `beside` finds the
//! directions and the figures that stand beside them. If the boards make no game, `cause` says why.

mod beside;
mod candidate;
mod cause;
mod direction;
mod fit;
pub(super) mod own;
mod search;

use std::ops::Range;

use self::{beside::Beside, candidate::*, fit::*};
use super::*;

/// After so many steps, more rows are unlikely to change where the boards are found.
const STEPS_FOR_BOARDS: usize = 32;

/// After so many, they are unlikely to change what is found beside the boards.
const STEPS_FOR_MARKS: usize = 1024;

/// Games under keys of their own bring a kind each, so past this many the old ones are forgotten.
const MAX_KINDS: usize = 256;

/// A kind of row that has come this often is part of the log's format, and no damage.
const REGULAR_ROWS: usize = 8;

/// The rows to learn from, and how things stand before them.
pub(super) struct Sample<'a> {
    pub(super) rows: &'a [Row],
    pub(super) storage: &'a Rows,
    pub(super) pending: &'a Pending,
    pub(super) last_board: Option<Grid>,
    /// The number of first rows that will be read by what is learnt, even where that is only a guess.
    pub(super) covered: usize,
    /// There is no larger sample to be had.
    pub(super) is_final: bool,
}

/// A layout for the sample, or else the reason that it has no game, if it has anything like a board.
pub(super) type Lesson = Result<Layout, Option<Error>>;

impl Sample<'_> {
    /// What the sample teaches, and how much it looks like a log. `None` asks for more rows.
    pub(super) fn learn(&self, old: &Layout, notes: &mut Notes) -> Option<(Lesson, Likeness)> {
        let groups = Group::all(self, old);
        let mut layout = search::best_layout(self, &groups, self.starting_layout(old));
        let trial @ Trial { seen, fit, .. } = &self.read(&layout, 0..self.rows.len());
        if !(self.is_final || (fit.is_good() && fit.steps >= STEPS_FOR_BOARDS)) {
            return None;
        }
        let likeness = match seen.len() {
            _ if fit.steps > fit.breaks => Likeness::Log { is_settled: true },
            _ if fit.starts + fit.breaks + fit.steps + fit.slides > 1 => Likeness::Scattered,
            0 => Likeness::Text,
            1..REGULAR_ROWS => Likeness::OneBoard,
            _ => Likeness::Stuck,
        };
        if old.usual.is_none()
            && let Some(error) = cause::of_no_game(self, &groups, &layout, trial)
        {
            notes.boards_found += seen.iter().filter(|one| one.row < self.covered).count() as u64;
            let least = if error.is_some() && seen.is_empty() { Likeness::Scattered } else { Likeness::Text };
            return Some((Err(error), likeness.min(Likeness::Scattered).max(least)));
        }
        let mut found = Notes::default();
        let seen = &seen[..seen.len().min(2 * STEPS_FOR_MARKS + 16 * layout.interleaving.environments)];
        let is_settled = beside::learn(self, seen, &mut layout, &mut found);
        if !is_settled && !self.is_final && fit.steps < STEPS_FOR_MARKS {
            return None;
        }
        if fit.steps >= STEPS_FOR_BOARDS || old.usual.is_none() {
            layout.echoes = echoes(seen, &layout);
            layout.has_slides = 2 * fit.slides > fit.steps && fit.slides > 1;
        }
        self.settle_kinds(&groups, REGULAR_ROWS.min(seen.len() / 2).max(2), &mut layout, &mut found);
        notes.merge(found);
        Some((Ok(layout), likeness))
    }

    fn starting_layout(&self, old: &Layout) -> Layout {
        let mut layout = old.clone();
        if layout.kinds.len() > MAX_KINDS && !layout.is_own {
            layout.kinds.retain(|kind, _| self.rows.iter().take(MAX_KINDS).any(|row| row.kind == *kind));
        }
        let mut header = self.pending.header.clone();
        let above = self.rows.iter().take_while(|row| row.is(Flags::HEADING) || !row.is_long());
        let headings = above.filter(|row| row.is(Flags::HEADING));
        headings.for_each(|row| header.add(row, self.storage.cells_of(row)));
        // Words with only spaces between them are a header only above lines that have a column for each, or a score.
        let has_score = header.0.iter().any(|(_, name)| name.is_score);
        let mut below = self.rows.iter().filter(|row| !row.is(Flags::HEADING)).take(REGULAR_ROWS);
        let widest = below.clone().filter(|row| row.is_long()).max_by_key(|row| row.columns);
        if widest.is_some_and(|row| row.has_index(header.0.len())) {
            header.0.iter_mut().for_each(|(column, _)| *column = column.saturating_add(1));
            header.0.insert(0, (0, Name::NONE));
        }
        let forms = if has_score { Flags::DELIMITED | Flags::BARE } else { Flags::DELIMITED };
        let is_header = below.any(|row| row.is(forms) || usize::from(row.columns) == header.0.len());
        if is_header && header.0.len() > 1 && header != old.header && !layout.is_own {
            layout.header = header;
            layout.figures.retain(|figure| !matches!(figure.slot, Slot::Column(_)));
        }
        layout
    }

    /// The boards that a layout finds in some rows, and how well they fit.
    fn read(&self, layout: &Layout, rows: Range<usize>) -> Trial {
        let mut trial = Trial::new(layout.interleaving);
        let pending = &mut if rows.start == 0 { self.pending.clone() } else { Pending::default() };
        if rows.start == 0 && self.last_board.is_some() && layout.interleaving.environments == 1 {
            trial.add(self.last_board, None, Place::START);
        }
        let mut finder = Finder { pending, layout, sink: &mut trial, tape: &mut Tape::default() };
        for (index, row) in rows.clone().zip(&self.rows[rows]) {
            if row.is(Flags::FIRST_IN_RECORD) {
                finder.end_record();
                finder.sink.record += 1;
            }
            finder.sink.row = index;
            // Other rows are not yet known for damage or for none.
            let (reading, cells) = (layout.reading(row), self.storage.cells_of(row));
            if matches!(reading, Some(Reading::Boards(_))) || layout.table.claims(row, cells, false) {
                finder.row(row, cells, reading);
            }
        }
        finder.end_record();
        trial
    }

    /// Notes the kinds with no boards, so that they are not looked into again, and describes the others.
    fn settle_kinds(&self, groups: &[Group<'_>], regular: usize, layout: &mut Layout, notes: &mut Notes) {
        notes.layout.lanes = layout.interleaving.environments;
        let mut groups: Vec<_> = groups.iter().filter(|group| group.kinds.len() == 1).collect();
        groups.sort_by_key(|group| group.rows[0].0);
        for Group { rows, kinds } in groups {
            let (first, row, _) = rows[0];
            if let Some(boards) = layout.boards_in(row).cloned() {
                for window in boards.windows.iter().filter(|window| window.role != Role::Side) {
                    notes.layout.tiles.push(window.scale.words().0);
                    notes.layout.board_fields.push(match boards.form {
                        Form::Stack(_) => "printed grids".into(),
                        Form::Series => layout.describe(row, window.start..row.len()),
                        Form::Windows => layout.describe(row, window.cells(boards.shape)),
                    });
                }
                let has_remnant = has_remnant(row.kind, &boards, layout);
                layout.kinds.insert(kinds[0], Reading::Boards(Boards { has_remnant, ..boards }));
            } else if first < self.covered {
                let reading = if rows.len() < regular { Reading::Odd } else { Reading::Regular };
                layout.kinds.insert(kinds[0], reading);
            }
        }
    }
}

/// Whether other rows of the field have more boards and fewer other cells, so that one board here was cut short.
fn has_remnant(kind: Kind, boards: &Boards, layout: &Layout) -> bool {
    let spare = |kind: Kind, all: &Boards| (0..kind.length as _).filter(|&cell| !all.has_cell(cell)).count();
    let mut fuller = layout.boards().filter(|(_, other)| other.windows.len() > boards.windows.len());
    fuller.any(|(own, other)| own.field == kind.field && spare(own, other) < spare(kind, boards))
}

/// How often the log repeats each board as a matter of course: at least so often after nine steps in ten.
fn echoes(seen: &[Seen], layout: &Layout) -> u32 {
    let verdicts: Vec<_> = layout.interleaving.sorted(seen.iter().map(|one| one.verdict));
    let runs = verdicts.chunk_by(|_, next| *next == Some(Verdict::Repeat));
    let runs = runs.filter(|run| matches!(run[0], Some(Verdict::Step(_) | Verdict::Spawn(..))));
    let mut runs: Vec<u32> = runs.map(|run| run.len() as u32 - 1).collect();
    runs.pop();
    runs.sort_unstable();
    // A few steps show little, and then only further fields make it likely.
    let fields = seen.iter().take(4).filter_map(|one| one.source).collect::<std::collections::BTreeSet<_>>();
    let most = if runs.len() < REGULAR_ROWS { fields.len().saturating_sub(1) as u32 } else { u32::MAX };
    runs.get(runs.len() / 10).map_or(most, |&repeats| repeats.min(most))
}
