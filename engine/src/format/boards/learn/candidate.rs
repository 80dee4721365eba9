//! Lists the ways in which rows of one kind might hold boards, and scores each way by itself.
//!
//! A row of 18 numbers, for example, may hold a 4x4 board from its first, second or third cell on, as values or as
//! exponents. Those six are *likely* candidates. The hundreds of other shapes are tried only if none of them is a game.

use std::{cmp::Reverse, collections::BTreeMap, collections::BTreeSet, ops::Range};

use super::*;

/// A small window, or an odd one, may follow this often by chance.
const TELLING_STEPS: usize = 6;

/// A candidate is scored on the boards of so many rows.
const SCORED_ROWS: usize = 64;

/// In a longer row, only the usual shapes and squares are sought.
const MAX_SEARCHED_CELLS: usize = 160;
const MAX_STARTS: usize = 4096;

/// Seeking environments that take turns is slow, so only so many candidates get that.
const MAX_INTERLEAVED: usize = 24;

/// A record has no more fields of one form than this, that come only a few times in a sample.
const MAX_RARE_FIELDS: usize = 40;

/// A line of a grid may have so many other cells, such as its number or a trailing comma.
const MAX_GRID_MARGIN: usize = 2;

/// Rows that are read alike: those of one kind, or the lines of grids that differ in what stands in front of them.
pub(super) struct Group<'a> {
    /// The shortest is first. The cells of the others are cut at the front to its length.
    pub(super) kinds: Vec<Kind>,
    /// Each row with its index in the sample and its cells.
    pub(super) rows: Vec<(usize, &'a Row, &'a [Value])>,
}

/// One way to read boards in a group of rows.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub(super) group: &'a Group<'a>,
    pub(super) shape: Shape,
    pub(super) form: Form,
    pub(super) start: usize,
    pub(super) scale: Scale,
    /// It takes all of its row, or is of a size that is to be expected.
    is_likely: bool,
    /// The percentage of its first cells that are tiles.
    validity: usize,
    fit: Fit,
}

impl Candidate<'_> {
    pub(super) fn cells(&self) -> Range<usize> {
        let length =
            if let Form::Stack(lines) = self.form { lines.span() } else { self.scale.cells(self.shape) };
        self.start..self.start + length
    }

    /// The first of its rows.
    pub(super) fn row(&self) -> &Row {
        self.group.rows[0].1
    }

    pub(super) fn is_whole_row(&self) -> bool {
        self.cells().len() == self.group.kinds[0].length as usize
    }

    /// The best candidate has the least.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        // Part of a board may follow by chance, so an unlikely reading must win by more than one forged board costs.
        let handicap = if self.is_likely { 0 } else { 4 };
        Reverse((self.is_game(), (self.fit.score() - handicap).max(0), self.validity))
    }

    fn is_telling(&self) -> bool {
        self.is_likely && self.shape.cells() >= TELLING_TILES
    }

    /// Whether its boards follow one another more often than chance would have it.
    pub(super) fn is_game(&self) -> bool {
        let Fit { boards, steps, starts, breaks, .. } = self.fit;
        let (least, per_break) = if self.is_telling() { (TELLING_STEPS / 2, 1) } else { (TELLING_STEPS, 4) };
        steps >= least.max(starts) && steps > per_break * breaks && 4 * steps >= boards
    }

    /// Whether its form alone shows it to be a board, in a log that has no other.
    pub(super) fn looks_like_board(&self) -> bool {
        let is_nested = self.group.kinds[0].width != Kind::FLAT;
        let is_plain = self.shape.rows() == self.shape.cols() || matches!(self.form, Form::Stack(_));
        let is_unbroken = self.fit.links > 0 && self.fit.breaks == 0;
        (self.is_telling() && is_plain) || (self.is_whole_row() && (is_nested || is_unbroken))
    }

    /// Whether the layout reads none of its cells.
    pub(super) fn is_free_in(&self, layout: &Layout) -> bool {
        let mut known =
            self.group.kinds.iter().filter_map(|&kind| layout.boards_in(&Row { kind, ..*self.row() }));
        known.all(|boards| {
            let is_alike = (boards.shape, boards.form) == (self.shape, self.form);
            is_alike && !self.cells().any(|cell| boards.has_cell(cell))
        })
    }

    /// Adds it to a layout. One that is not proven serves only for the rows that it was learnt from.
    pub(super) fn add_to(&self, layout: &mut Layout, role: Role, is_proven: bool) {
        let Self { shape, form, scale, .. } = *self;
        for &kind in &self.group.kinds {
            let new = Boards { shape, form, windows: Vec::new(), is_proven, has_remnant: false };
            let mut boards = layout.kinds.get(&kind).and_then(Reading::boards).cloned().unwrap_or(new);
            let start = self.start + (kind.length - self.group.kinds[0].length) as usize;
            boards.windows.push(Window { start, scale, role });
            boards.windows.sort_by_key(|window| window.start);
            boards.is_proven &= is_proven;
            if form == Form::Series && is_proven {
                layout.kinds.insert(Kind { length: 0, ..kind }, Reading::Boards(boards.clone()));
            }
            layout.kinds.insert(kind, Reading::Boards(boards));
        }
    }

    /// Judges its boards for as long as `goes_on` says.
    fn trial(&self, environments: usize, goes_on: impl Fn(&Trial) -> bool) -> Trial {
        let mut trial = Trial::new(Interleaving { environments, group: 1 });
        let mut take = |cells: Option<&[Value]>| {
            trial.add(cells.and_then(|cells| self.scale.board(self.shape, cells).ok()), None, Place::START);
            goes_on(&trial)
        };
        let (size, mut stack) = (self.scale.cells(self.shape), Vec::new());
        _ = self.group.rows.iter().all(|&(_, row, cells)| match self.form {
            Form::Windows => counts_up(&cells[self.cells()]) || take(Some(&cells[self.cells()])),
            Form::Series => cells[self.start..].chunks_exact(size).all(|cells| take(Some(cells))),
            Form::Stack(Lines { max_gap, stride, .. }) => {
                let is_broken = row.gap > max_gap && !std::mem::take(&mut stack).is_empty();
                if !stack.is_empty() || self.scale.holds_most(&cells[self.cells()]) {
                    stack.extend(cells[self.cells()].iter().step_by(stride));
                }
                (!is_broken || take(None)) && (stack.len() < size || take(Some(stack.drain(..).as_slice())))
            }
        });
        trial
    }

    fn fit_in(&self, environments: usize) -> Fit {
        let per_row = if self.form == Form::Series { self.row().len() / self.cells().len() } else { 1 };
        let enough = environments + SCORED_ROWS * per_row.min(SCORED_ROWS);
        // An agent that is stuck repeats one board for long.
        let most = enough + if self.is_likely { 4096 } else { 256 };
        let goes_on = |one: &Trial| one.seen.len() < most && one.fit.boards < enough && one.fit.score() > -8;
        let fit = self.trial(environments, goes_on).fit;
        let [starts, boards] = [fit.starts, fit.boards].map(|count| count.saturating_sub(environments - 1));
        Fit { starts, boards, ..fit }
    }

    /// Scores it, unless its first rows have no tile or many cells that are none.
    fn scored(self) -> Option<Self> {
        let cells = self.group.rows.iter().take(16).flat_map(|(.., cells)| &cells[self.cells()]);
        let tiles = cells.clone().filter(|&&cell| self.scale.holds(cell));
        let validity = 100 * tiles.clone().count() / cells.count();
        let has_tile = tiles.clone().any(|cell| cell.or_zero() != 0);
        (validity >= 75 && has_tile).then(|| Self { validity, fit: self.fit_in(1), ..self })
    }

    /// Scores it again as the boards of environments that take turns, if they follow at some distance.
    fn try_interleaved(&mut self) {
        let trial = self.trial(1, |trial| trial.seen.len() < 3 * Interleaving::MAX_ENVIRONMENTS);
        let interleaved = period(&trial.seen).map(|period| Self { fit: self.fit_in(period), ..*self });
        *self = interleaved.filter(Self::is_game).unwrap_or(*self);
    }
}

impl<'a> Group<'a> {
    /// The rows of a sample that the layout does not explain. The groups with the most cells come first.
    pub(super) fn all(sample: &Sample<'a>, layout: &Layout) -> Vec<Self> {
        let mut kinds = BTreeMap::<Kind, Vec<_>>::new();
        for (index, row) in sample.rows.iter().enumerate().filter(|(_, row)| !row.is(Flags::HEADING)) {
            kinds.entry(row.kind).or_default().push((index, row, sample.storage.cells_of(row)));
        }
        let is_new = |&(_, row, cells): &(_, &Row, _)| is_puzzling(row, cells, layout.reading(row), layout);
        let new = kinds.into_iter().filter(|(_, rows)| rows.iter().any(is_new));
        let mut groups: Vec<_> = new.map(|(kind, rows)| Self { kinds: vec![kind], rows }).collect();
        Self::pool_rare_fields(&mut groups);
        groups.extend(Self::lines_of_grids(&groups));
        groups.sort_by_key(|one| (Reverse(one.rows.len() * one.kinds[0].length as usize), one.rows[0].0));
        groups
    }

    /// Where very many fields have only a few rows each, as in a log with a new key on every record, the names mean
    /// nothing. Their rows are then grouped by form alone.
    fn pool_rare_fields(groups: &mut Vec<Self>) {
        let is_rare = |group: &Self| group.rows.len() < TELLING_STEPS && !group.rows[0].1.name.is_score;
        let mut pools = BTreeMap::<Kind, Vec<Self>>::new();
        for group in groups.extract_if(.., |group| is_rare(group)) {
            pools.entry(Kind { field: Field::ANY, ..group.kinds[0] }).or_default().push(group);
        }
        for (kind, mut pool) in pools {
            if pool.len() > MAX_RARE_FIELDS {
                let mut rows: Vec<_> = pool.into_iter().flat_map(|group| group.rows).collect();
                rows.sort_by_key(|&(index, ..)| index);
                pool = vec![Self { kinds: vec![kind], rows }];
            }
            groups.append(&mut pool);
        }
    }

    /// The two commonest kinds of short row as one group, if one has a cell more. So a label or an indent may be in
    /// front of only some lines of a grid.
    fn lines_of_grids(groups: &[Self]) -> Option<Self> {
        let mut short =
            Vec::from_iter(groups.iter().filter(|one| (2..=MAX_SIDE + 2).contains(&one.rows[0].2.len())));
        short.sort_by_key(|group| Reverse(group.rows.len()));
        let mut pair = *short.first_chunk::<2>()?;
        pair.sort_by_key(|group| group.kinds[0].length);
        let kinds = pair.map(|group| group.kinds[0]);
        let longer = pair[1].rows.iter().map(|&(index, row, cells)| (index, row, &cells[1..]));
        let mut rows: Vec<_> = pair[0].rows.iter().copied().chain(longer).collect();
        rows.sort_by_key(|&(index, ..)| index);
        let is_pair = kinds[1] == Kind::flat(kinds[0].field, kinds[0].length as usize + 1);
        (is_pair && MAX_SIDE * short[1].rows.len() >= rows.len()).then(|| Self { kinds: kinds.into(), rows })
    }

    /// The scored candidates. Without `is_thorough`, only the likely ones are tried, and only as one environment.
    pub(super) fn candidates(&'a self, layout: &Layout, is_thorough: bool) -> Vec<Candidate<'a>> {
        let is_clear = |one: &Candidate<'_>| one.fit.is_good() && one.fit.steps > 2 * TELLING_STEPS;
        let (readings, mut found) = (self.readings(layout.usual, is_thorough), Vec::new());
        for is_likely in [true, false] {
            let tier = readings.iter().filter(|one| one.is_likely == is_likely);
            let mut scored: Vec<_> = tier.filter_map(|one| one.scored()).collect();
            if is_thorough && !scored.iter().any(is_clear) {
                let size = |one: &Candidate<'_>| if is_likely { 0 } else { one.shape.cells() };
                scored.sort_by_key(|one| Reverse((one.validity, one.form == Form::Windows, size(one))));
                // As small grids of exponents, the counters of two games would follow one another.
                let may_be = |one: &Candidate<'_>| !matches!(one.form, Form::Stack(_)) || one.is_telling();
                let unsettled = scored.iter_mut().take(MAX_INTERLEAVED).filter(|one| !one.is_game());
                unsettled.filter(|one| may_be(one)).for_each(Candidate::try_interleaved);
            }
            found.append(&mut scored);
            if found.iter().any(is_clear) {
                break;
            }
        }
        found
    }

    /// The likelier come first.
    fn readings(&'a self, usual: Option<(Shape, Scale)>, is_thorough: bool) -> Vec<Candidate<'a>> {
        let (length, nesting) = (self.kinds[0].length as usize, usize::from(self.kinds[0].width));
        let is_flat = self.kinds[0].width == Kind::FLAT;
        let has_windows = is_flat && self.kinds.len() == 1;
        // A line of a grid has no room for a whole board beside it.
        let lines = self.rows.iter().take(32).filter(|(_, row, _)| usize::from(row.columns) < length + 16);
        let gaps: BTreeSet<u8> = lines.map(|(_, row, _)| row.gap).collect();
        // A board that writes 0 for its empty cells has no blank ones, so blanks between them are doubled separators.
        let first_rows = || self.rows.iter().take(32).map(|&(.., cells)| cells);
        let alternates = |cells: &[Value]| cells.windows(2).all(|pair| pair.contains(&Value::BLANK));
        let has_zero = first_rows().flatten().any(|cell| cell.number() == Some(0));
        let stride = 1 + usize::from(has_zero && first_rows().all(alternates));
        let mut shapes: Vec<_> = Shape::all().filter(|shape| shape.rows().min(shape.cols()) > 1).collect();
        let is_usual = |shape| usual.is_some_and(|usual| usual.0 == shape);
        shapes.sort_by_key(|&one| (!is_usual(one), one != Shape::CLASSIC, one.rows().abs_diff(one.cols())));

        let mut readings = Vec::new();
        let mut add = |shape, scales: &[Scale], form, starts: Range<usize>, is_likely: bool| {
            let has_enough = form == Form::Series || self.rows.len() > TELLING_STEPS;
            let (group, (validity, fit)) = (self, Default::default());
            for start in starts.filter(|_| is_likely || (is_thorough && has_enough)) {
                let new = |&scale| Candidate { group, shape, form, start, scale, is_likely, validity, fit };
                readings.extend(scales.iter().map(new));
            }
        };
        let scales = &[Scale::Values, Scale::Exponents];
        for shape in shapes {
            let (size, cols) = (shape.cells(), shape.cols());
            let is_expected = shape == Shape::CLASSIC || is_usual(shape);
            let is_sought = is_expected || shape.rows() == shape.cols() || length <= MAX_SEARCHED_CELLS;
            if size == length && (has_windows || nesting == cols) {
                add(shape, scales, Form::Windows, 0..1, true);
            } else if size < length && has_windows && is_sought {
                add(shape, scales, Form::Windows, 0..MAX_STARTS.min(length - size + 1), is_expected);
            }
            if nesting == size || (is_flat && length >= 3 * size) {
                add(shape, scales, Form::Series, length % size..length % size + 1, is_expected);
            }
            for &max_gap in gaps.iter().filter(|&&gap| is_flat && gap != Row::APART) {
                let lines = Lines { width: cols, stride, max_gap };
                if let Some(margin @ ..=MAX_GRID_MARGIN) = length.checked_sub(lines.span()) {
                    add(shape, scales, Form::Stack(lines), 0..margin + 1, is_expected || margin == 0);
                } else if is_expected && (MIN_BOARD_CELLS..size).contains(&length) && size % length == 0 {
                    // A flat board may be wrapped over several lines.
                    add(shape, scales, Form::Stack(Lines { width: length, stride: 1, max_gap }), 0..1, true);
                }
            }
        }
        // The members of an object are rows by themselves too, and a board of 64 bits is read there.
        if has_windows && (self.rows[0].1.is(Flags::ALONE) || !self.rows[0].1.has_brackets()) {
            let is_likely = usual.is_some_and(|usual| usual.1 == Scale::Nibbles);
            let starts = 0..length.min(MAX_SEARCHED_CELLS);
            add(Shape::CLASSIC, &[Scale::Nibbles], Form::Windows, starts, is_likely);
            add(Shape::CLASSIC, &[Scale::Nibbles], Form::Series, 0..usize::from(length > 1), is_likely);
        }
        readings.sort_by_key(|one| !one.is_whole_row());
        readings
    }
}
