//! Works out where the boards are in rows of one kind.

use std::cmp::Reverse;

use super::fit::{Fit, Trial, period};
use crate::{
    format::boards::{
        find::TELLING_TILES,
        layout::{Boards, Deal, Form, Role, Scale, Window},
        link::Link,
        row::{Kind, Row, counts_up},
        scan::MIN_BOARD_CELLS,
        value::Value,
    },
    rules::{Grid, MAX_SIDE, Shape},
};

/// A small window, or an odd one, may follow this often by chance.
const TELLING_STEPS: usize = 6;
const ENOUGH_STEPS: usize = 48;

/// In a longer row, only the usual shapes and squares are sought.
const MAX_SEARCHED_CELLS: usize = 160;
const MAX_STARTS: usize = 4096;

/// Seeking lanes takes long, so only the first likely readings and the largest other ones are tried.
const MAX_DEALT_CANDIDATES: usize = 24;

/// A line of a grid may have so many other cells, such as its number or a trailing comma.
const MAX_GRID_MARGIN: usize = 2;

/// The rows of one kind, each with its cells.
pub(super) type Group<'a> = [(&'a Row, &'a [Value])];

/// One way to read a board in each row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) shape: Shape,
    pub(super) form: Form,
    pub(super) start: usize,
    pub(super) scale: Scale,
    /// It takes all of its row, or is of a size that is to be expected.
    is_likely: bool,
}

impl Candidate {
    pub(super) fn window(&self) -> Window {
        Window { start: self.start, scale: self.scale, role: Role::Game }
    }

    pub(super) fn reading(&self) -> Boards {
        Boards {
            shape: self.shape,
            form: self.form,
            windows: vec![self.window()],
            is_proven: false,
            has_remnant: false,
        }
    }

    fn cells(&self) -> std::ops::Range<usize> {
        let width =
            if let Form::Stack { width, .. } = self.form { width } else { self.scale.cells(self.shape) };
        self.start..self.start + width
    }

    fn board(&self, cells: &[Value]) -> Option<Grid> {
        self.scale.board(self.shape, cells).ok()
    }

    /// Offers each board until `take` wants no more.
    fn each_board(&self, group: &Group<'_>, mut take: impl FnMut(Option<Grid>) -> bool) {
        let (size, mut stack) = (self.scale.cells(self.shape), Vec::new());
        _ = group.iter().all(|&(row, cells)| match self.form {
            Form::Windows => counts_up(&cells[self.cells()]) || take(self.board(&cells[self.start..])),
            Form::Series => cells[self.start..].chunks_exact(size).all(|cells| take(self.board(cells))),
            Form::Stack { max_gap, .. } => {
                let is_broken = row.gap > max_gap && !std::mem::take(&mut stack).is_empty();
                let line = &cells[self.cells()];
                if !stack.is_empty() || line.iter().all(|cell| cell.may_be_tile()) {
                    stack.extend_from_slice(line);
                }
                (!is_broken || take(None))
                    && (stack.len() < size || take(self.board(stack.drain(..).as_slice())))
            }
        });
    }

    fn boards(&self, group: &Group<'_>, max_boards: usize) -> Vec<Option<Grid>> {
        let mut boards = Vec::new();
        self.each_board(group, |board| {
            boards.push(board);
            boards.len() < max_boards
        });
        boards
    }

    /// It stops as soon as the outcome is clear.
    fn fit(&self, group: &Group<'_>, lanes: usize) -> Fit {
        let (mut trial, mut left) =
            (Trial::new(Deal { lanes, group: 1 }), lanes + if self.is_likely { 4096 } else { 256 });
        self.each_board(group, |board| {
            trial.add(board.as_ref());
            left -= 1;
            left > 0 && trial.fit.steps < ENOUGH_STEPS && trial.fit.score() > -8
        });
        trial.fit
    }

    fn is_telling(&self) -> bool {
        self.is_likely && self.shape.cells() >= TELLING_TILES
    }

    /// Of the many odd windows that a row has, some follow now and then by chance.
    fn is_borne_out(&self, fit: &Fit) -> bool {
        let is_steady = fit.steps > 4 * fit.faults && fit.steps > 2 * fit.starts;
        if self.is_telling() {
            fit.score() > 0 && fit.steps >= fit.starts
        } else {
            fit.steps >= TELLING_STEPS && is_steady
        }
    }

    /// How many of its first boards can be read and have a tile.
    fn validity(&self, group: &Group<'_>) -> Option<usize> {
        let boards = self.boards(group, 16);
        let readable = boards.iter().flatten().count();
        let has_tile = boards.iter().flatten().any(|board| !board.is_empty());
        (has_tile && 2 * readable >= boards.len()).then(|| 16 * readable / boards.len())
    }
}

/// The likelier first.
fn shapes(usual: Option<Shape>) -> Vec<Shape> {
    let sides = || 2..=MAX_SIDE as u8;
    let mut shapes: Vec<Shape> =
        sides().flat_map(|rows| sides().map(move |cols| Shape { rows, cols })).collect();
    shapes.sort_by_key(|&shape| {
        (Some(shape) != usual, shape != Shape::CLASSIC, shape.rows.abs_diff(shape.cols))
    });
    shapes
}

fn candidates(group: &Group<'_>, usual: Option<(Shape, Scale)>) -> Vec<Candidate> {
    let Kind { length, width, .. } = group[0].0.kind;
    let (length, nesting) = (length as usize, usize::from(width));
    let mut gaps: Vec<u8> =
        group.iter().take(32).map(|(row, _)| row.gap).filter(|&gap| gap != Row::APART).collect();
    gaps.sort_unstable();
    gaps.dedup();
    let has_rows = group.len() > TELLING_STEPS;
    let (mut wholes, mut parts) = (Vec::new(), Vec::new());
    for shape in shapes(usual.map(|(shape, _)| shape)) {
        let (size, cols) = (shape.cells(), usize::from(shape.cols));
        let is_expected = shape == Shape::CLASSIC || usual.is_some_and(|usual| usual.0 == shape);
        let add = |list: &mut Vec<Candidate>, form, start, is_likely| {
            list.extend([Scale::Values, Scale::Exponents].map(|scale| Candidate {
                shape,
                form,
                start,
                scale,
                is_likely,
            }));
        };
        if size == length && (width == Kind::FLAT || nesting == cols) {
            add(&mut wholes, Form::Windows, 0, true);
        } else if nesting == size {
            add(&mut parts, Form::Series, 0, is_expected);
        }
        if width != Kind::FLAT {
            continue;
        }
        if size < length
            && (is_expected || (has_rows && (shape.rows == shape.cols || length <= MAX_SEARCHED_CELLS)))
        {
            (0..=MAX_STARTS.min(length - size))
                .for_each(|start| add(&mut parts, Form::Windows, start, is_expected));
        }
        if length >= 3 * size {
            add(&mut parts, Form::Series, length % size, is_expected);
        }
        for &max_gap in &gaps {
            if length == cols {
                add(&mut wholes, Form::Stack { width: cols, max_gap }, 0, true);
            } else if (cols..=cols + MAX_GRID_MARGIN).contains(&length) {
                (0..=length - cols).for_each(|start| {
                    add(&mut parts, Form::Stack { width: cols, max_gap }, start, is_expected)
                });
            } else if is_expected && (MIN_BOARD_CELLS..size).contains(&length) && size.is_multiple_of(length)
            {
                // A flat board that is wrapped.
                add(&mut parts, Form::Stack { width: length, max_gap }, 0, true);
            }
        }
    }
    if width == Kind::FLAT {
        let is_likely = usual.is_some_and(|usual| usual.1 == Scale::Nibbles);
        let packed =
            |form, start| Candidate { shape: Shape::CLASSIC, form, start, scale: Scale::Nibbles, is_likely };
        parts.extend((0..length.min(MAX_SEARCHED_CELLS)).map(|start| packed(Form::Windows, start)));
        parts.extend((length > 1).then(|| packed(Form::Series, 0)));
    }
    wholes.append(&mut parts);
    wholes
}

/// The reading under which the rows follow one another best, if any makes them, and the distance at which they do.
pub(super) fn search(
    group: &Group<'_>,
    usual: Option<(Shape, Scale)>,
    is_thorough: bool,
) -> Option<(Candidate, usize)> {
    let (likely, mut others): (Vec<_>, Vec<_>) =
        candidates(group, usual).into_iter().partition(|one| one.is_likely);
    others.retain(|one| one.form == Form::Series || group.len() > TELLING_STEPS);
    let is_usual = |one: &Candidate, fit: &Fit| {
        usual == Some((one.shape, one.scale)) && one.cells().len() == group[0].0.len() && fit.is_good()
    };
    // Openings follow one another now and then, under one shape or scale or another.
    let is_chance = |one: &Candidate, fit: &Fit| match usual {
        Some(usual) => usual != (one.shape, one.scale) && (fit.steps < 3 || 2 * fit.links() < fit.boards),
        None => 4 * fit.links() < fit.boards,
    };
    let trial = |candidate: &Candidate| {
        Some((*candidate, candidate.fit(group, 1)))
            .filter(|(one, fit)| (one.is_borne_out(fit) || is_usual(one, fit)) && !is_chance(one, fit))
    };
    let mut games: Vec<(Candidate, Fit)> = likely.iter().filter_map(trial).collect();
    if is_thorough && !games.iter().any(|(_, fit)| fit.is_good() && fit.steps > 2 * TELLING_STEPS) {
        games.extend(others.iter().filter_map(trial));
    }
    if let Some(&(best, _)) = games.iter().min_by_key(|(_, fit)| Reverse(fit.score())) {
        // A forged tile must not be left outside the window.
        let changes =
            |index: usize| group.iter().take(256).any(|(_, cells)| cells[index] != group[0].1[index]);
        let is_wider = |(other, _): &&(Candidate, Fit)| {
            (other.form, other.scale) == (best.form, best.scale)
                && best.cells().all(|index| other.cells().contains(&index))
                && other.cells().any(|index| !best.cells().contains(&index) && changes(index))
        };
        let wider = games.iter().filter(is_wider).min_by_key(|(_, fit)| Reverse(fit.score()));
        return Some((wider.map_or(best, |&(wider, _)| wider), 1));
    }
    if !is_thorough || group.len() < 4 {
        return None;
    }
    others.sort_by_key(|one| (one.form != Form::Windows, Reverse(one.shape.cells())));
    let valid = |list: Vec<Candidate>| {
        list.into_iter().filter(|one| one.validity(group) >= Some(14)).take(MAX_DEALT_CANDIDATES)
    };
    let in_lanes = valid(likely).chain(valid(others)).filter_map(|one| {
        let lanes = period(&one.boards(group, 3 * Deal::MAX_LANES))?;
        let fit = one.fit(group, lanes);
        (one.is_borne_out(&fit) && fit.steps >= 2).then_some((one, lanes, fit.score()))
    });
    in_lanes.min_by_key(|&(.., score)| Reverse(score)).map(|(one, lanes, _)| (one, lanes))
}

/// The likeliest reading of rows that the rules do not settle. `is_first` says that nothing else is a board.
pub(super) fn guess(group: &Group<'_>, is_first: bool) -> Option<Candidate> {
    let Kind { length, width, .. } = group[0].0.kind;
    let rank = |one: Candidate| {
        let is_whole = one.cells().len() == length as usize;
        if !(is_whole || (is_first && one.is_telling())) {
            return None;
        }
        let (validity, fit) = (one.validity(group)?, one.fit(group, 1));
        let is_square = one.shape.rows == one.shape.cols;
        let is_game = fit.links() > fit.repeats && fit.faults == 0;
        let is_board = match one.form {
            Form::Series | Form::Stack { .. } if !is_first => false,
            _ if !is_first => {
                is_whole
                    && one.is_telling()
                    && one.scale == Scale::Values
                    && (is_square || width != Kind::FLAT)
            }
            Form::Windows if width != Kind::FLAT => true,
            Form::Windows | Form::Series => one.is_telling() && (is_square || is_game),
            Form::Stack { .. } => one.is_telling(),
        };
        (is_board || (is_first && is_game)).then_some(((is_game, fit.score().max(0), validity), one))
    };
    candidates(group, None)
        .into_iter()
        .filter_map(rank)
        .min_by_key(|&(rank, _)| Reverse(rank))
        .map(|(_, one)| one)
}

/// What is known around the rows of a group.
pub(super) struct Surroundings<'a> {
    /// For each of its first rows, the boards near it in rows of other kinds.
    pub(super) neighbours: Vec<Vec<Grid>>,
    pub(super) lanes: usize,
    pub(super) scale: Scale,
    /// A window of tiles on that scale is a board even if it joins nothing.
    pub(super) expects_boards: bool,
    /// Where windows start in rows of other kinds.
    pub(super) starts: &'a [usize],
}

/// Finds the windows of one shape beside those that are `taken`. With each, whether it is a game by itself.
pub(super) fn more_windows(
    group: &Group<'_>,
    shape: Shape,
    taken: Option<Candidate>,
    mut around: Surroundings<'_>,
) -> Vec<(Window, bool)> {
    let (length, width) = (group[0].0.len(), group[0].0.kind.width);
    let is_apart = |a: &Candidate, b: &Candidate| a.cells().end <= b.start || b.cells().end <= a.start;
    let fits = width == Kind::FLAT || (width == shape.cols && length == shape.cells());
    let scales: &[Scale] =
        if around.scale == Scale::Nibbles { &[Scale::Nibbles] } else { &[Scale::Values, Scale::Exponents] };
    let options = scales.iter().filter(|_| fits).flat_map(|&scale| {
        let starts = 0..(length + 1).saturating_sub(scale.cells(shape)).min(MAX_STARTS);
        starts.map(move |start| Candidate {
            shape,
            form: Form::Windows,
            start,
            scale,
            is_likely: scale != Scale::Nibbles,
        })
    });
    let rate = |one: Candidate| {
        let (validity, fit) = (one.validity(group)?, one.fit(group, around.lanes));
        Some((one, validity, if one.is_borne_out(&fit) { fit.steps } else { 0 }))
    };
    let is_free = |one: &Candidate| taken.is_none_or(|taken| is_apart(one, &taken));
    let mut options: Vec<_> = options.filter(is_free).filter_map(rate).collect();
    let (mut latest, mut windows) = (taken, Vec::new());
    loop {
        if let Some(one) = latest.filter(|_| length <= MAX_SEARCHED_CELLS) {
            around
                .neighbours
                .iter_mut()
                .zip(group)
                .for_each(|(near, (_, cells))| near.extend(one.board(&cells[one.start..])));
        }
        let rank = |&(one, validity, steps): &(Candidate, usize, usize)| {
            let links =
                steps + if length <= MAX_SEARCHED_CELLS { joins(&one, group, &around.neighbours) } else { 0 };
            let is_usual = one.scale == around.scale;
            (links > 0 || (is_usual && around.expects_boards)).then_some((
                (links, is_usual, validity, around.starts.contains(&one.start)),
                one,
                steps,
            ))
        };
        let Some((_, best, steps)) = options.iter().filter_map(rank).min_by_key(|&(rank, ..)| Reverse(rank))
        else {
            return windows;
        };
        options.retain(|(one, ..)| is_apart(one, &best));
        windows.push((best.window(), steps > 0));
        latest = Some(best);
    }
}

/// In how many rows the window is linked with a board near it, if it is in most.
fn joins(one: &Candidate, group: &Group<'_>, neighbours: &[Vec<Grid>]) -> usize {
    let is_linked = |a: &Grid, b: &Grid| Link::between(a, b) != Link::Mismatch;
    let is_joined = |((_, cells), near): &(&(&Row, &[Value]), &Vec<Grid>)| {
        one.board(&cells[one.start..])
            .is_some_and(|own| near.iter().any(|other| is_linked(other, &own) || is_linked(&own, other)))
    };
    let count = group.iter().zip(neighbours).filter(is_joined).count();
    if 2 * count >= neighbours.len() { count } else { 0 }
}
