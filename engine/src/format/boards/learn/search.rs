//! The search for the layout under which the most boards follow one another.
//!
//! Every layout that is tried gets one score: its boards that follow, less its breaks. The candidates are taken
//! best first, in three passes:
//!
//! 1. Those that are games by themselves, such as `state` and `next_state`, are added and put in order.
//! 2. Those that raise the score, such as a first board under a key of its own, are added.
//! 3. What is left, and still looks like a board, is added too, so that it fails its game. The only exception is a
//!    *side field*, whose boards can be left out without a gap in any game.

use std::{collections::BTreeSet, collections::HashSet, iter, ops::Range};

use super::*;

/// Only the groups with the most cells are searched for every shape and for environments.
const THOROUGH_GROUPS: usize = 8;

/// The most fields of one step that are put in order: the state, the slid board, the next state and one more.
const MAX_FIELDS: usize = 4;

/// The second and third passes try so many candidates, each on its first rows and so many rows around them.
const MAX_TRIALS: usize = 512;
const NEARBY_ROWS: usize = 256;

pub(super) fn best_layout(sample: &Sample<'_>, groups: &[Group<'_>], mut layout: Layout) -> Layout {
    let list = |layout: &Layout| {
        let ranked = groups.iter().enumerate();
        let each = ranked.flat_map(|(rank, group)| group.candidates(layout, rank < THOROUGH_GROUPS));
        let name = |one: &Candidate<'_>| layout.name_of(one.row(), one.start);
        let wanted = each.filter(|one| layout.request.field.is_none_or(|field| name(one).is(field.bytes())));
        let mut candidates: Vec<_> = wanted.collect();
        // Where a few boards cannot tell, the one whose first and last columns are named alike is right.
        let last_name = |one: &Candidate<'_>| layout.name_of(one.row(), one.cells().end - 1);
        candidates.sort_by_cached_key(|one| (one.rank(), name(one).letters().ne(last_name(one).letters())));
        candidates
    };
    let mut candidates = list(&layout);
    let is_new = layout.usual.is_none();
    if let Some(first) = candidates.iter().find(|one| one.is_game() || (is_new && one.looks_like_board())) {
        first.add_to(&mut layout, Role::Game, first.is_game());
        // The size of the boards says which candidates are likely in the other rows.
        if layout.usual.replace((first.shape, first.scale)) != layout.usual && groups.len() > 1 {
            candidates = list(&layout);
        }
    }
    let Some((shape, scale)) = layout.usual else { return layout };
    for candidate in &candidates {
        if candidate.is_game() && candidate.is_free_in(&layout) {
            candidate.add_to(&mut layout, Role::Game, true);
        }
    }
    let may_be_new_table = layout.table.columns == 0 || candidates.iter().any(Candidate::is_game);
    let mut search = Search { sample, groups, layout, may_be_new_table };
    search.layout = search.arranged();
    search.find_table();
    let table = &search.layout.table;
    candidates.retain(|one| !one.group.rows.iter().all(|(_, row, cells)| table.claims(row, cells, false)));
    candidates.retain(|one| one.shape == shape && (one.scale == Scale::Nibbles) == (scale == Scale::Nibbles));
    // Any number can be read as 64 bits, and small ones follow a board by chance.
    candidates.retain(|one| {
        let (_, row, cells) = one.group.rows[0];
        let name = search.layout.name_of(row, one.start);
        let is_figure = name.is_score || name.is_game() || name.is_count() || name.has("reward");
        one.scale != Scale::Nibbles || cells[one.start].is_wide() || !(is_figure || row.has_brackets())
    });
    // The lines of a nested board show only where it has fallen apart, which is damage.
    candidates.retain(|one| !search.layout.has_lines_in(one.group.kinds[0].field));
    candidates.retain(|one| one.is_free_in(&search.layout));
    candidates.truncate(MAX_TRIALS);
    candidates.iter().for_each(|one| search.add_if_it_follows(one));
    candidates.retain(|one| one.scale == scale || (one.scale == Scale::Values && one.is_whole_row()));
    candidates.iter().for_each(|one| search.add_if_it_is_a_board(one));
    search.find_table();
    search.layout
}

struct Search<'a> {
    sample: &'a Sample<'a>,
    groups: &'a [Group<'a>],
    layout: Layout,
    may_be_new_table: bool,
}

impl Search<'_> {
    /// Notes the columns of the new boards, if they are in a table. The largest group gives its width.
    fn find_table(&mut self) {
        let mut table = Table::default();
        for Group { rows, .. } in self.groups.iter().filter(|group| group.kinds.len() == 1) {
            let mut rows = rows[..rows.len().min(NEARBY_ROWS)].to_vec();
            rows.sort_by_key(|(_, row, _)| (row.columns, row.column));
            let (index, usual, _) = rows[rows.len() / 2];
            let Some(boards) = self.layout.boards_in(usual) else { continue };
            table.columns = if table.columns == 0 { usual.columns } else { table.columns };
            if usual.columns == table.columns && table.columns > 0 {
                let (before, after) = self.sample.rows.split_at(index + 1);
                let first = before.iter().rposition(|row| row.is(Flags::FIRST_IN_RECORD)).unwrap_or(0);
                let end = index + after.iter().take_while(|row| !row.is(Flags::FIRST_IN_RECORD)).count();
                table.add(&self.sample.rows[first..=end], index - first, boards, self.sample.storage);
            }
        }
        // A few odd rows do not replace a table that is known.
        if table.columns > 0 && self.may_be_new_table {
            self.layout.table = table;
        }
    }

    /// The new fields that have a board in most steps.
    fn common_fields(&self, seen: &[Seen]) -> Vec<Source> {
        let mut fields: BTreeSet<_> = seen.iter().take(4 * MAX_FIELDS).filter_map(|one| one.source).collect();
        fields.retain(|field| self.groups.iter().any(|group| group.kinds == [field.0]));
        let count = |field| seen.iter().filter(|one| one.source == Some(field)).count();
        fields.retain(|&field| 2 * MAX_FIELDS * count(field) >= seen.len());
        fields.into_iter().take(MAX_FIELDS).collect()
    }

    /// The best of a layout and those in which some fields are written early, as `next` is where keys are sorted.
    fn best_order(&self, layout: Layout, rows: &Range<usize>) -> (Layout, Fit) {
        let Trial { seen, fit, .. } = self.sample.read(&layout, rows.clone());
        let fields = if fit.is_good() { Vec::new() } else { self.common_fields(&seen) };
        let orders = (1..(1 << fields.len()) - 1).map(|early: usize| {
            let role = |index: usize| if early >> index & 1 == 1 { Role::Early } else { Role::Game };
            let order = (0..).zip(&fields).fold(layout.clone(), |all, (n, &one)| all.with_role(one, role(n)));
            let fit = self.sample.read(&order, rows.clone()).fit;
            (order, fit)
        });
        orders.fold((layout.clone(), fit), better)
    }

    /// The layout with its fields in order. If that leaves many breaks, one field may only copy another, or several
    /// environments may take turns. The simplest layout that is good wins.
    fn arranged(&self) -> Layout {
        let rows = &(0..self.sample.rows.len());
        let mut best = self.best_order(self.layout.clone(), rows);
        if best.1.is_good() {
            return best.0;
        }
        let seen = self.sample.read(&self.layout, rows.clone()).seen;
        let copies = self.common_fields(&seen).into_iter().filter(|&field| is_copy(&seen, field));
        let trimmed = copies.map(|one| self.best_order(self.layout.clone().with_role(one, Role::Side), rows));
        let period = period(&seen);
        let turns = (1..=MAX_FIELDS).rev().filter_map(|group| Interleaving::of(period?, group));
        let with = |interleaving| Layout { interleaving, ..self.layout.clone() };
        let layouts = turns.chain([Interleaving::NONE]).map(with);
        for trial in trimmed.reduce(better).into_iter().chain(layouts.map(|one| self.best_order(one, rows))) {
            if trial.1.is_good() {
                return trial.0;
            } else if trial.1.steps > 2 * trial.1.breaks {
                best = better(best, trial);
            }
        }
        best.0
    }

    /// The rows on which a candidate is tried. Environments take turns from the first row on.
    fn rows_around(&self, Candidate { group: Group { rows, .. }, .. }: &Candidate<'_>) -> Range<usize> {
        let environments = self.layout.interleaving.environments;
        let end = rows[(NEARBY_ROWS + environments).min(rows.len() - 1)].0 + NEARBY_ROWS * environments;
        let start = if environments > 1 { 0 } else { rows[0].0.saturating_sub(NEARBY_ROWS) };
        start..end.min(self.sample.rows.len())
    }

    /// The best layout that has the candidate in its games. Each environment may then have a longer turn.
    fn best_with(&self, candidate: &Candidate<'_>, is_proven: bool) -> (Layout, Fit) {
        let rows = &self.rows_around(candidate);
        let mut layout = self.layout.clone();
        candidate.add_to(&mut layout, Role::Game, is_proven);
        let best = self.best_order(layout.clone(), rows);
        layout.interleaving.group += 1;
        if layout.interleaving.environments > 1 { better(best, self.best_order(layout, rows)) } else { best }
    }

    fn add_if_it_follows(&mut self, candidate: &Candidate<'_>) {
        if candidate.is_free_in(&self.layout) {
            let before = self.sample.read(&self.layout, self.rows_around(candidate)).fit;
            let (layout, after) = self.best_with(candidate, true);
            let added = after.boards.saturating_sub(before.boards).max(1);
            if 2 * (after.score() - before.score()) >= added as isize {
                self.layout = layout;
            }
        }
    }

    fn add_if_it_is_a_board(&mut self, candidate: &Candidate<'_>) {
        const MAX_OTHER_CELLS: usize = 8;
        let (_, row, cells) = candidate.group.rows[0];
        let longest = self.layout.longest_in(row.kind.field);
        let most = longest.unwrap_or(0).max(candidate.shape.cells()).saturating_add(MAX_OTHER_CELLS);
        let is_bare_row = candidate.is_whole_row() && !row.has_brackets();
        let is_in_place = if candidate.form == Form::Windows { row.len() <= most } else { is_bare_row };
        if !(is_in_place && candidate.is_free_in(&self.layout)) {
            return;
        }
        let others = self.sample.read(&self.layout, self.rows_around(candidate)).seen;
        let mut alone = Layout::new(self.layout.request);
        candidate.add_to(&mut alone, Role::Game, false);
        let mut own = self.sample.read(&alone, self.rows_around(candidate)).seen;
        own.retain(|one| one.source.is_some() && one.verdict.is_some());
        let is_rare = own.len() < MAX_FIELDS;
        let spare: Vec<bool> = own.iter().map(|one| is_spare(one, &others, is_rare)).collect();
        let is_header = spare.starts_with(&[true]) && others.first().is_some_and(|one| one.row >= own[0].row);
        // Whatever stands under the key of the games' boards is one of them.
        let is_keyed = row.kind.field.is_member() && longest.is_some() && self.layout.reading(row).is_none();
        let is_side = !is_keyed && (is_header || 2 * spare.iter().filter(|&&one| one).count() > own.len());
        let column = usize::from(row.column) + candidate.start;
        let is_theirs =
            row.is(Flags::DELIMITED) && self.layout.table.boards.iter().any(|one| one.span.start == column);
        let is_hex = row.is(Flags::HEXADECIMAL) && (row.len() == 1 || cells[candidate.start].is_wide());
        // Any number can be read as 64 bits. One in decimal is a board only if it may be missing from a game.
        let is_number = candidate.scale == Scale::Nibbles && !is_hex && !is_theirs;
        let is_missing = is_rare && !is_side && own.iter().any(|one| fills_gap(one, &others));
        if own.is_empty() || (is_number && !is_missing) {
            return;
        }
        if is_side {
            candidate.add_to(&mut self.layout, Role::Side, is_header || !is_rare);
        } else {
            self.layout = self.best_with(candidate, false).0;
        }
    }
}

/// Of two that are as good, the first.
fn better(first: (Layout, Fit), second: (Layout, Fit)) -> (Layout, Fit) {
    if second.1.score() > first.1.score() { second } else { first }
}

/// The boards of the games on either side of a board that is not among them.
fn neighbours<'a>(own: &Seen, others: &'a [Seen]) -> [Option<&'a Seen>; 2] {
    let position = |one: &Seen| one.source.map(|(_, start)| (one.row, start));
    let (before, after) = others.split_at(others.partition_point(|other| position(other) < position(own)));
    [before.last(), after.first()]
}

/// Whether a board can be left out: the game goes on across it, or it is in a game's record but can be neither the
/// end of one game nor the start of the next. A rare board that nearly fits was meant to, and is never spare.
fn is_spare(own: &Seen, others: &[Seen], is_rare: bool) -> bool {
    let [last, next] = neighbours(own, others);
    let is_dead = |one: &Seen| one.board.is_some_and(|board| board.is_over());
    let opens_game = |next: Grid| next.is_opening() && (is_dead(own) || !follows_an_opening(&next));
    let is_outside = [last, next].iter().flatten().any(|other| other.record == own.record)
        && last.is_none_or(is_dead)
        && next.is_none_or(|next| next.board.is_some_and(opens_game))
        && own.board.is_some_and(|board| board.tile_count() > MAX_FIELDS);
    let is_near = nearly_follows(last, Some(own)) || nearly_follows(Some(own), next);
    // A record may sum its game up with the last board, before the first.
    let is_last = others.iter().rfind(|one| one.record == own.record).map(|end| end.board) == Some(own.board);
    (is_last && last.is_none_or(|last| last.record != own.record))
        || if next.is_some_and(Seen::is_linked) { !(is_rare && is_near) } else { is_outside && !is_near }
}

/// Whether a board nearly is the last of the game before it, or the opening that the game after it lacks.
fn fills_gap(own: &Seen, others: &[Seen]) -> bool {
    let [last, next] = neighbours(own, others);
    let tiles = |one: Option<&Seen>| one.and_then(|one| one.board).map_or(0, |board| board.tile_count());
    (tiles(last) > MAX_FIELDS && nearly_follows(last, Some(own)))
        || (tiles(Some(own)) == 2 && tiles(next) == 3 && nearly_follows(Some(own), next))
}

/// Whether one board is the other, or a slide of it, but for a spawn and two more cells.
fn nearly_follows(last: Option<&Seen>, next: Option<&Seen>) -> bool {
    let [Some(last), Some(next)] = [last, next].map(|one| one?.board) else { return false };
    let differences = |board: Grid| iter::zip(board.values(), next.values()).filter(|(a, b)| a != b).count();
    Direction::ALL.into_iter().map(|way| last.slid(way)).chain([last]).any(|board| differences(board) <= 3)
}

/// Whether nearly all of a field's boards are also in other fields, perhaps turned or mirrored.
fn is_copy(seen: &[Seen], field: Source) -> bool {
    let (own, others): (Vec<_>, _) = seen.iter().take(1024).partition(|one| one.source == Some(field));
    let class = |one: &&Seen| one.board.map(|board| board.canonical());
    let others: HashSet<_> = others.iter().map(class).collect();
    4 * own.iter().filter(|one| others.contains(&class(one))).count() >= 3 * own.len()
}
