//! What has been learnt of a log: where its boards are, and what stands beside them.

use std::ops::Range;

use super::{
    link::Directions,
    row::{Field, Flags, Kind, Name, Row},
    value::{MAX_EXPONENT, Symbol, Value},
};
use crate::rules::{Board, Grid, MAX_SIDE, Shape, tile_exponent};

/// How a log writes a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    Values,
    Exponents,
    /// A board is one number, with the top left cell in its lowest four bits.
    Nibbles,
}

impl Scale {
    /// The cells that a board takes.
    #[inline]
    pub(super) fn cells(self, shape: Shape) -> usize {
        if self == Self::Nibbles { 1 } else { shape.cells() }
    }

    #[inline(always)]
    pub(super) fn holds(self, cell: Value) -> bool {
        match self {
            Self::Values => tile_exponent(cell.or_zero(), 1 << MAX_EXPONENT).is_some(),
            Self::Exponents => cell.or_zero() <= MAX_EXPONENT.into(),
            Self::Nibbles => cell.number().is_some() || cell == Value::BLANK,
        }
    }

    /// The board that the cells start with, or the first of them that is no tile.
    #[inline(always)]
    pub(super) fn board(self, shape: Shape, cells: &[Value]) -> Result<Grid, Value> {
        let cells = &cells[..self.cells(shape)];
        let board = match self.packed(shape, cells) {
            Some(board) => Some(board.into()),
            None if self == Self::Nibbles => None,
            None => self.filled(shape, cells),
        };
        board.ok_or_else(|| cells.iter().copied().find(|&cell| !self.holds(cell)).unwrap_or(Value::INEXACT))
    }

    /// The same, if it is 4x4 and has tiles up to 32768.
    #[inline(always)]
    pub(super) fn packed(self, shape: Shape, cells: &[Value]) -> Option<Board> {
        if self == Self::Nibbles {
            return self.holds(cells[0]).then(|| Board::from_bits(cells[0].or_zero()));
        }
        let cells: &[Value; 16] = cells.first_chunk().filter(|_| shape == Shape::CLASSIC)?;
        if self == Self::Values {
            return Board::from_exponents(Value::small_tiles(cells)?);
        }
        let join = |(bits, faults), exponent: u64| (bits >> 4 | exponent << 60, faults | exponent & !15);
        let (bits, faults) = cells.iter().map(|cell| cell.or_zero()).fold((0, 0), join);
        (faults == 0).then_some(Board::from_bits(bits))
    }

    fn filled(self, shape: Shape, cells: &[Value]) -> Option<Grid> {
        let (mut exponents, mut is_good) = ([0; MAX_SIDE * MAX_SIDE], true);
        for (exponent, &cell) in exponents.iter_mut().zip(cells) {
            let number = cell.or_zero();
            *exponent = if self == Self::Values { (number | 1).ilog2() as u8 } else { number as u8 };
            is_good &= self.holds(cell);
        }
        is_good.then(|| Grid::from_padded(shape, exponents))
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Values => "values",
            Self::Exponents => "exponents",
            Self::Nibbles => "nibbles",
        }
    }

    pub(super) fn expected(self) -> &'static str {
        match self {
            Self::Values => "a tile (0, or a power of two from 2 to 2^40)",
            Self::Exponents => "the exponent of a tile (0 to 40)",
            Self::Nibbles => "a 64-bit board",
        }
    }
}

/// Where in a row a board starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Window {
    pub(super) start: usize,
    pub(super) scale: Scale,
    pub(super) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Game,
    /// It is written before a board that it comes after, as `next_state` is where keys are sorted.
    Early,
    /// It takes no part in the game.
    Side,
}

/// How rows and boards correspond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// A row has a board in each window.
    Windows,
    /// From its one window on, a row is boards and nothing else.
    Series,
    /// A board takes several rows, with so many cells of each, and at most so wide a gap between them.
    Stack { width: usize, max_gap: u8 },
}

/// How to read the boards in rows of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Boards {
    pub(super) shape: Shape,
    pub(super) form: Form,
    pub(super) windows: Vec<Window>,
    /// The rules have borne it out. If not, it serves only for the rows that it was learnt from.
    pub(super) is_proven: bool,
    /// It has fewer boards than other rows of its field, and more other cells.
    pub(super) has_remnant: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Boards(Boards),
    /// A regular kind comes too often to be a damaged board.
    Other {
        is_regular: bool,
        is_beside_game: bool,
    },
}

/// One cell of each row of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    pub(super) kind: Kind,
    pub(super) index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct DirectionField {
    pub(super) slot: Slot,
    /// What each symbol may mean. The rows that this was learnt from need not have shown them all.
    pub(super) meanings: [Directions; Symbol::SPELLINGS.len()],
    /// A direction stands with the board that it led to, and not with the one that it was played on.
    pub(super) is_late: bool,
}

/// Boards are dealt to the lanes in turn, a group at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Deal {
    pub(super) lanes: usize,
    pub(super) group: usize,
}

impl Deal {
    pub(super) const ONE_LANE: Self = Self { lanes: 1, group: 1 };
    pub(super) const MAX_LANES: usize = 4096;

    #[inline]
    pub(super) fn lane(self, turn: usize) -> usize {
        turn / self.group % self.lanes
    }
}

/// The names of a table's columns.
pub(super) type Header = Vec<(u16, Name)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    /// Sorted. A series is there for no length, and stands for all.
    pub(super) kinds: Vec<(Kind, Reading)>,
    /// That of the latest boards.
    pub(super) usual: Option<(Shape, Scale)>,
    pub(super) deal: Deal,
    /// How often the log repeats each board, as a state repeats the next state before it.
    pub(super) echoes: u32,
    pub(super) direction: Option<DirectionField>,
    pub(super) move_counts: Vec<Slot>,
    pub(super) game_number: Option<Slot>,
    pub(super) header: Header,
    /// It is that of `convert --to boards`, where move 0 starts a game whatever its board.
    pub(super) is_own: bool,
}

impl Layout {
    pub(super) const UNKNOWN: Self = Self {
        kinds: Vec::new(),
        usual: None,
        deal: Deal::ONE_LANE,
        echoes: 0,
        direction: None,
        move_counts: Vec::new(),
        game_number: None,
        header: Vec::new(),
        is_own: false,
    };

    #[inline]
    fn position(&self, kind: Kind) -> Result<usize, usize> {
        self.kinds.binary_search_by_key(&kind, |(kind, _)| *kind)
    }

    #[inline]
    pub(super) fn reading(&self, kind: Kind) -> Option<&Reading> {
        let series = || {
            let reading = self.own_reading(Kind { length: 0, ..kind })?;
            let Reading::Boards(Boards { shape, windows, .. }) = reading else { return None };
            (kind.length as usize >= windows[0].start + windows[0].scale.cells(*shape)).then_some(reading)
        };
        self.own_reading(kind).or_else(series)
    }

    #[inline]
    pub(super) fn own_reading(&self, kind: Kind) -> Option<&Reading> {
        // Most logs have a few kinds, and each row asks.
        let index = match self.kinds.len() {
            ..=8 => self.kinds.iter().position(|(own, _)| *own == kind),
            _ => self.position(kind).ok(),
        };
        index.map(|index| &self.kinds[index].1)
    }

    pub(super) fn set(&mut self, kind: Kind, reading: Reading) {
        match self.position(kind) {
            Ok(index) => self.kinds[index].1 = reading,
            Err(index) => self.kinds.insert(index, (kind, reading)),
        }
    }

    pub(super) fn boards(&self) -> impl Iterator<Item = (Kind, &Boards)> {
        self.kinds.iter().filter_map(|(kind, reading)| match reading {
            Reading::Boards(boards) => Some((*kind, boards)),
            Reading::Other { .. } => None,
        })
    }

    /// The length of the longest row in which the game has boards in this field, if it has any.
    #[inline]
    pub(super) fn longest_in(&self, field: Field) -> Option<usize> {
        let is_of_game = |boards: &Boards| boards.windows.iter().any(|window| window.role != Role::Side);
        let kinds = self.boards().filter(|(kind, boards)| kind.field == field && is_of_game(boards));
        kinds
            .map(|(kind, boards)| if boards.form == Form::Series { u32::MAX } else { kind.length } as usize)
            .max()
    }

    /// Whether this is the field of the lines in a nested board, which show only if the board has fallen apart.
    #[inline]
    pub(super) fn has_lines_in(&self, field: Field) -> bool {
        self.boards().any(|(kind, _)| kind.width != Kind::FLAT && kind.field.child(0) == field)
    }

    pub(super) fn forget_unproven(&mut self) {
        self.kinds
            .retain(|(_, reading)| !matches!(reading, Reading::Boards(Boards { is_proven: false, .. })));
    }

    /// The name of the cell that is so far into a row.
    pub(super) fn name_of(&self, row: &Row, index: usize) -> Name {
        let column = usize::from(row.column) + if row.is(Flags::BARE) { index } else { 0 };
        let heading =
            || self.header.iter().find(|(own, _)| usize::from(*own) == column).map(|(_, name)| *name);
        Some(row.name).filter(|&name| name != Name::NONE).or_else(heading).unwrap_or(Name::NONE)
    }

    /// Some cells of a row, as a person would point to them.
    pub(super) fn describe(&self, row: &Row, cells: Range<usize>) -> String {
        let [first, last] = [cells.start, cells.end - 1].map(|index| self.name_of(row, index).quoted());
        let column = usize::from(row.column) + 1;
        let span = |noun: &str, offset: usize| match cells.len() {
            1 => format!("{noun} {}", offset + cells.start),
            _ => format!("{noun}s {} to {}", offset + cells.start, offset + cells.end - 1),
        };
        let (is_whole, is_bare) = (cells.len() == row.len(), row.is(Flags::BARE));
        match (first, last) {
            (Some(first), Some(last)) if first != last => format!("{first} to {last}"),
            (Some(name), _) if is_whole || is_bare => name,
            (Some(name), _) if row.is(Flags::ALONE) => format!("{} of {name}", span("item", 1)),
            (Some(name), _) => format!("{}, counted from {name}", span("value", 1)),
            _ if is_bare || row.len() == 1 => span("column", column),
            _ if !is_whole => format!("{} of the lists", span("item", 1)),
            _ if column > 1 => format!("the lists in column {column}"),
            _ => "the lists".into(),
        }
    }
}
