//! Works out from the head of a log which fields hold its boards and its directions.

use std::{cmp::Reverse, collections::HashMap};

use super::{
    cell::{Numbers, Symbol},
    link::{self, ANY_DIRECTION, Cells, Directions, Link},
    record::{Field, Key, Keys, LINE, Records},
};
use crate::{Error, grid::tile_exponent};

/// Far above what a game that starts with tiles up to 2^30 can reach.
const MAX_EXPONENT: u8 = 40;

/// What each symbol may mean.
type Meanings = [Directions; Symbol::COUNT];

/// How many of the likeliest keys are also tried as one of a pair.
const PAIRED_KEYS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    Values,
    Exponents,
}

impl Scale {
    /// The board, or the first number that is no tile.
    #[inline]
    pub(super) fn cells(self, numbers: &Numbers) -> Result<Cells, u64> {
        let mut cells = [0; 16];
        for (cell, &number) in cells.iter_mut().zip(numbers) {
            *cell = match self {
                Self::Values => tile_exponent(number, 1 << MAX_EXPONENT),
                Self::Exponents => (number <= MAX_EXPONENT.into()).then_some(number as u8),
            }
            .ok_or(number)?;
        }
        Ok(cells)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) keys: Keys,
    /// The smallest container that holds all of a record's fields. If it has many of each, they pair in order.
    /// `None` if a board is all that there is.
    pub(super) record: Option<Key>,
    pub(super) scale: Scale,
    /// The head need not have shown every symbol.
    pub(super) meanings: Meanings,
    /// A direction stands with the board that it led to, and not with the one that it was played on.
    pub(super) is_direction_late: bool,
}

/// How well a run of boards reads as games.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fit {
    pub(super) steps: usize,
    repeats: usize,
    faults: usize,
    boards: usize,
}

impl Fit {
    /// The boards mostly follow or repeat one another, at least one by a step.
    pub(super) fn is_game(self) -> bool {
        self.steps > 0 && self.steps + self.repeats > self.faults
    }

    /// No other reading of so many lines could be much better.
    pub(super) fn is_perfect(self, lines: usize) -> bool {
        self.faults == 0 && 2 * self.steps > lines
    }

    pub(super) fn rank(self) -> (bool, bool, isize) {
        (self.is_game(), self.boards > 0, self.steps as isize - self.faults as isize)
    }
}

/// All that a container found in a head. A position counts the fields and the ends before it.
#[derive(Default)]
pub(super) struct Survey {
    position: usize,
    boards: HashMap<Key, Vec<(usize, Numbers)>>,
    symbols: HashMap<Key, Vec<(usize, Option<Symbol>)>>,
    ends: HashMap<Key, Vec<usize>>,
    /// The containers around the first field of each key, from the inside out.
    ancestors: HashMap<Key, Vec<Key>>,
    /// The keys whose outermost container has not ended.
    rising: Vec<Key>,
}

impl Records for Survey {
    fn keys(&self) -> Option<Keys> {
        None
    }

    fn field(&mut self, key: Key, field: Field) {
        self.position += 1;
        match field {
            Field::Board(numbers, _) => self.boards.entry(key).or_default().push((self.position, numbers)),
            Field::Symbol(symbol) => self.symbols.entry(key).or_default().push((self.position, Some(symbol))),
            Field::Other => self.symbols.entry(key).or_default().push((self.position, None)),
            Field::Damaged(_) => return,
        }
        self.ancestors.entry(key).or_insert_with(|| {
            self.rising.push(key);
            Vec::new()
        });
    }

    fn end(&mut self, container: Key) {
        self.position += 1;
        self.ends.entry(container).or_default().push(self.position);
        // The lowest byte of a JSON key is its depth. A container ends after all that it holds.
        let depth = |key: Key| key as u8;
        self.rising.retain(|&key| {
            let ancestors = self.ancestors.entry(key).or_default();
            if container == LINE || depth(container) < depth(*ancestors.last().unwrap_or(&key)) {
                ancestors.push(container);
            }
            container != LINE && depth(container) > 0
        });
    }

    fn fail(&mut self, _: Error) {}
}

/// A board of the head, if it is one on the scale that is being tried, and the symbol that stands with it.
type Row = (Option<Cells>, Option<Symbol>);

impl Survey {
    /// The layout under which the head reads best.
    pub(super) fn layout(&self) -> Option<(Layout, Fit)> {
        let layout = |(board, after): (Key, Option<Key>), scale| {
            let keys = Keys { board, after, ..Keys::default() };
            let layout =
                Layout { keys, record: None, scale, meanings: Meanings::default(), is_direction_late: false };
            let layout = Layout {
                record: after.map(|after| self.record_of(&[board, after])).unwrap_or(None),
                ..layout
            };
            (layout, fit(&self.rows(&layout)))
        };
        let mut keys: Vec<Key> = self.boards.keys().copied().collect();
        keys.sort_by_key(|key| self.boards[key][0].0);
        let scales = [Scale::Values, Scale::Exponents].into_iter();
        let mut singles: Vec<_> =
            scales.flat_map(|scale| keys.iter().map(move |&key| layout((key, None), scale))).collect();
        singles.retain(|(_, fit)| fit.boards > 0);
        singles.sort_by_key(|(_, fit)| Reverse(fit.rank()));

        // A pair reads one step more of each game than either of its boards does.
        let pairs = singles.iter().take(PAIRED_KEYS).flat_map(|(first, _)| {
            let others =
                singles.iter().filter(|(other, _)| other.scale == first.scale && other.keys != first.keys);
            let (key, scale) = (first.keys.board, first.scale);
            let others = others.take(4 * PAIRED_KEYS).map(|(other, _)| other.keys.board);
            others
                .flat_map(move |other| [layout((key, Some(other)), scale), layout((other, Some(key)), scale)])
        });
        let pairs = pairs.filter(|(layout, _)| layout.record.is_some());
        let (best, fit) =
            singles.first().copied().into_iter().chain(pairs).min_by_key(|(_, fit)| Reverse(fit.rank()))?;
        Some((self.with_directions(best, fit.steps).unwrap_or(best), fit))
    }

    /// The layout with the field that agrees with the most steps, and contradicts none.
    fn with_directions(&self, layout: Layout, steps: usize) -> Option<Layout> {
        let mut keys: Vec<Key> = self.symbols.keys().copied().collect();
        keys.retain(|key| {
            2 * self.symbols[key].iter().filter(|(_, symbol)| symbol.is_some()).count() > steps
        });
        keys.sort_by_key(|key| self.symbols[key][0].0);
        let trials = keys.into_iter().flat_map(|key| [false, true].map(|is_late| (key, is_late)));
        let agreeing = trials.filter_map(|(key, is_late)| self.with_direction(layout, key, is_late));
        let agreeing = agreeing.filter(|&(_, agreed)| 2 * agreed > steps);
        // Words before numbers, which can agree by chance.
        agreeing
            .min_by_key(|&(layout, agreed)| (Reverse(agreed), layout.meanings[4] == 0))
            .map(|(layout, _)| layout)
    }

    /// The layout with this field for its directions, and the steps that it agrees with, unless one contradicts it.
    fn with_direction(&self, mut layout: Layout, key: Key, is_late: bool) -> Option<(Layout, usize)> {
        let Keys { board, after, .. } = layout.keys;
        layout.record = Some(self.record_of(&[board, after.unwrap_or(board), key])?);
        (layout.keys.direction, layout.is_direction_late) = (Some(key), is_late);
        let (meanings, agreed) = meanings(&self.rows(&layout), is_late)?;
        Some((Layout { meanings, ..layout }, agreed))
    }

    fn record_of(&self, keys: &[Key]) -> Option<Key> {
        let holds_all = |container: &Key| keys.iter().all(|key| self.ancestors[key].contains(container));
        self.ancestors[&keys[0]].iter().copied().find(holds_all)
    }

    /// The boards in the order of play.
    fn rows(&self, layout: &Layout) -> Vec<Row> {
        fn before<'a, T>(fields: &mut &'a [(usize, T)], end: usize) -> &'a [(usize, T)] {
            let (front, rest) = fields.split_at(fields.iter().take_while(|field| field.0 < end).count());
            *fields = rest;
            front
        }
        let Keys { board, after, direction, .. } = layout.keys;
        let (mut boards, mut afters) =
            (&self.boards[&board][..], after.map_or(&[][..], |key| &self.boards[&key]));
        let mut symbols = direction.map_or(&[][..], |key| &self.symbols[&key]);
        let (ends, mut rows) = (layout.record.map_or(&[][..], |key| &self.ends[&key]), Vec::new());
        for &end in ends.iter().chain(&[usize::MAX]) {
            let (afters, symbols) = (before(&mut afters, end), before(&mut symbols, end));
            for (index, (_, board)) in before(&mut boards, end).iter().enumerate() {
                rows.push((layout.scale.cells(board).ok(), symbols.get(index).and_then(|symbol| symbol.1)));
                rows.extend(afters.get(index).map(|(_, after)| (layout.scale.cells(after).ok(), None)));
            }
        }
        rows.retain(|row| row.0 != Some([0; 16]));
        rows
    }
}

fn fit(rows: &[Row]) -> Fit {
    let mut fit = Fit { boards: rows.iter().filter(|row| row.0.is_some()).count(), ..Fit::default() };
    for [(last, _), (next, _)] in rows.array_windows() {
        match last.zip(*next).map(|(last, next)| Link::between(last, next, ANY_DIRECTION)) {
            Some(Link::Step(_)) => fit.steps += 1,
            Some(Link::Same) => fit.repeats += 1,
            Some(Link::NewGame | Link::Slide(_)) => {}
            _ => fit.faults += 1,
        }
    }
    fit
}

/// What each symbol may mean, if some convention explains every step that has one, and how many have.
fn meanings(rows: &[Row], is_late: bool) -> Option<(Meanings, usize)> {
    let (mut possible, mut agreed) = ([None::<Directions>; Symbol::COUNT], 0);
    for [last, next] in rows.array_windows() {
        let (Some(symbol), Some((last, next))) = (if is_late { next.1 } else { last.1 }, last.0.zip(next.0))
        else {
            continue;
        };
        if let explanations @ 1.. = link::explanations(last, next) {
            let left = possible[symbol.index()].get_or_insert(ANY_DIRECTION);
            *left &= explanations;
            (*left != 0).then_some(())?;
            agreed += 1;
        }
    }
    // A column of one number says nothing, and would agree with any log that slid one way.
    if possible[4..].iter().all(Option::is_none) && possible.iter().flatten().count() < 2 {
        return None;
    }
    let fits = |convention: &Meanings| {
        possible.iter().zip(convention).all(|(left, meaning)| left.is_none_or(|left| left & meaning != 0))
    };
    let join =
        |all: Meanings, convention: Meanings| std::array::from_fn(|symbol| all[symbol] | convention[symbol]);
    Some((Symbol::conventions().filter(fits).reduce(join)?, agreed))
}
