//! What has been learnt of a log: where its boards are, and what stands beside them.

use std::ops::Range;

use litemap::LiteMap;

use super::{Directions, Field, Flags, Header, Kind, Name, Row, Scale, Shape, Symbol, Table, Value};

/// The cells of a row that hold one board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Window {
    pub(super) start: usize,
    pub(super) scale: Scale,
    pub(super) role: Role,
}

impl Window {
    pub(super) fn cells(&self, shape: Shape) -> Range<usize> {
        self.start..self.start + self.scale.cells(shape)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Game,
    /// The board is written before one that it comes after, as `next_state` is where keys are sorted.
    Early,
    /// The board takes no part in the game.
    Side,
}

/// How rows and boards correspond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// A row has a board in each window.
    Windows,
    /// From its one window on, a row is boards and nothing else.
    Series,
    Stack(Lines),
}

/// A board that takes several rows has so many cells of each, and at most so wide a gap between two rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lines {
    pub(super) width: usize,
    /// It is 2 where separators are doubled, as in `| 2 || 0 |`.
    pub(super) stride: usize,
    pub(super) max_gap: u8,
}

impl Lines {
    pub(super) fn span(self) -> usize {
        (self.width - 1) * self.stride + 1
    }
}

/// How to read the boards in rows of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Boards {
    pub(super) shape: Shape,
    pub(super) form: Form,
    pub(super) windows: Vec<Window>,
    /// The boards follow one another. If not, this reading serves only for the rows that it was learnt from.
    pub(super) is_proven: bool,
    /// These rows end within a board: they have fewer boards than others of their field, and more other cells.
    pub(super) has_remnant: bool,
}

impl Boards {
    /// Whether the cell at this index of a row is part of a board.
    pub(super) fn has_cell(&self, index: usize) -> bool {
        self.form != Form::Windows || self.windows.iter().any(|one| one.cells(self.shape).contains(&index))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Boards(Boards),
    /// The rows hold no boards, and come too often to be damaged ones.
    Regular,
    /// The rows are few, and hold no boards that can be read.
    Odd,
}

impl Reading {
    pub(super) fn boards(&self) -> Option<&Boards> {
        if let Self::Boards(boards) = self { Some(boards) } else { None }
    }
}

/// Where the log has one value beside its boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    /// The cell at this index in each row of a kind.
    Cell(Kind, usize),
    /// A column of a table, whatever kinds of row the blanks and words around it make.
    Column(u16),
}

impl Slot {
    /// Its value in a row with these cells. `first_column` is given if the row is in the table.
    pub(super) fn value_in(self, row: &Row, first_column: Option<usize>, cells: &[Value]) -> Option<Value> {
        match self {
            Self::Cell(kind, index) => cells.get(index).copied().filter(|_| kind == row.kind),
            Self::Column(column) => cells.get(usize::from(column).checked_sub(first_column?)?).copied(),
        }
    }
}

/// Which board a value stands with, compared to the step that it tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Timing {
    /// The board before the step.
    Before,
    /// The board after the step.
    After,
    /// The board after that, since a value that is printed below a board is read with the next.
    Late,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct DirectionField {
    pub(super) slot: Slot,
    /// What each symbol may mean. The rows that this was learnt from need not have shown them all.
    pub(super) meanings: [Directions; Symbol::SPELLINGS.len()],
    pub(super) timing: Timing,
    /// It stands after its board, so one in front of a new game belongs to the game before.
    pub(super) is_trailing: bool,
}

pub(super) const MAX_FIGURES: usize = 16;

/// A named number beside the boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Figure {
    pub(super) slot: Slot,
    pub(super) name: Name,
    pub(super) meaning: Meaning,
    /// The figure stands after its board, so one in front of a new game belongs to the game before.
    pub(super) is_trailing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    GameNumber,
    MoveCount,
    Score(Scoring),
    Reward(Scoring),
    /// A score that does not follow the steps, so that only its highest figure in each game can be compared.
    FinalScore,
    /// Direction words that do not decide the steps, and are only compared with them.
    Words(DirectionField),
}

impl Figure {
    pub(super) fn scoring(&self) -> Option<Scoring> {
        if let Meaning::Score(way) | Meaning::Reward(way) = self.meaning { Some(way) } else { None }
    }

    pub(super) fn is_score(&self) -> bool {
        matches!(self.meaning, Meaning::Score(_) | Meaning::FinalScore)
    }

    pub(super) fn is_late(&self) -> bool {
        self.scoring().is_some_and(|way| way.timing == Timing::Late)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scoring {
    /// The figure is the game's score so far, and not one step's.
    pub(super) is_running: bool,
    pub(super) timing: Timing,
}

/// How many environments take turns in the log, and how many boards each has in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interleaving {
    pub(super) environments: usize,
    pub(super) group: usize,
}

impl Default for Interleaving {
    fn default() -> Self {
        Self::NONE
    }
}

impl Interleaving {
    pub(super) const NONE: Self = Self { environments: 1, group: 1 };
    pub(super) const MAX_ENVIRONMENTS: usize = 4096;

    /// The interleaving under which boards follow at this distance, if there is one.
    pub(super) fn of(period: usize, group: usize) -> Option<Self> {
        let environments = period / group;
        (period.is_multiple_of(group) && (2..=Self::MAX_ENVIRONMENTS).contains(&environments))
            .then_some(Self { environments, group })
    }

    /// Sorts one item for each board so that each environment's items are together.
    pub(super) fn sorted<T>(self, items: impl Iterator<Item = T>) -> Vec<T> {
        let mut items: Vec<_> = items.enumerate().collect();
        items.sort_by_key(|&(index, _)| self.owner(index));
        items.into_iter().map(|(_, item)| item).collect()
    }

    /// The environment that has the board with this index.
    pub(super) fn owner(self, index: usize) -> usize {
        index / self.group % self.environments
    }
}

/// What the caller has asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Request {
    /// The only field whose boards are read.
    pub(super) field: Option<Name>,
    /// The games are for a format that cannot hold a last slide.
    pub(super) drops_last_slides: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) request: Request,
    /// A series is listed with the length 0, which stands for any length.
    pub(super) kinds: LiteMap<Kind, Reading>,
    /// The shape and the scale of the boards that were found last.
    pub(super) usual: Option<(Shape, Scale)>,
    pub(super) interleaving: Interleaving,
    /// How often the log repeats each board, as a state repeats the next state before it.
    pub(super) echoes: u32,
    pub(super) direction: Option<DirectionField>,
    pub(super) figures: Vec<Figure>,
    pub(super) header: Header,
    pub(super) table: Table,
    /// The log shows the board after each slide too, before its spawn.
    pub(super) has_slides: bool,
    /// The log was written by `convert --to boards`, where move 0 starts a game whatever its board.
    pub(super) is_own: bool,
}

impl Layout {
    pub(super) fn new(request: Request) -> Self {
        Self { request, ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn reading(&self, &Row { kind, ref name, .. }: &Row) -> Option<&Reading> {
        // A log has few kinds as a rule, and a processor predicts a search in order, which it cannot a binary one.
        let find = |wanted: Kind| match self.kinds.len() {
            ..16 => self.kinds.iter().find(|&(&kind, _)| kind == wanted).map(|(_, reading)| reading),
            _ => self.kinds.get(&wanted),
        };
        let own = find(kind);
        let may_be_board = kind.length != 1 || matches!(self.usual, Some((_, Scale::Nibbles)));
        if own.is_some() || name.is_score || !may_be_board {
            return own;
        }
        let has_room = |boards: &Boards| kind.length as usize >= boards.windows[0].cells(boards.shape).end;
        let series = || find(Kind { length: 0, ..kind }).filter(|one| one.boards().is_some_and(has_room));
        find(Kind { field: Field::ANY, ..kind }).or_else(series)
    }

    pub(super) fn boards_in(&self, row: &Row) -> Option<&Boards> {
        self.reading(row)?.boards()
    }

    pub(super) fn with_role(mut self, (kind, start): (Kind, usize), role: Role) -> Self {
        if let Some(Reading::Boards(Boards { windows, .. })) = self.kinds.get_mut(&kind) {
            windows.iter_mut().filter(|window| window.start == start).for_each(|window| window.role = role);
        }
        self
    }

    pub(super) fn boards(&self) -> impl Iterator<Item = (Kind, &Boards)> {
        self.kinds.iter().filter_map(|(&kind, reading)| Some((kind, reading.boards()?)))
    }

    /// The length of the longest row in which the game has boards in this field, if it has any.
    pub(super) fn longest_in(&self, field: Field) -> Option<usize> {
        let is_of_game = |boards: &Boards| boards.windows.iter().any(|window| window.role != Role::Side);
        let length = |kind: Kind, form| if form == Form::Series { u32::MAX } else { kind.length } as usize;
        let kinds = self.boards().filter(|(kind, boards)| kind.field == field && is_of_game(boards));
        kinds.map(|(kind, boards)| length(kind, boards.form)).max()
    }

    /// Whether this is the field of the lines in a nested board, which show only if the board has fallen apart.
    pub(super) fn has_lines_in(&self, field: Field) -> bool {
        self.boards().any(|(kind, _)| kind.width != Kind::FLAT && kind.field.child(0) == field)
    }

    /// The indexes of the figures that are scores, and that pass this test.
    pub(super) fn scores(&self, test: fn(&Figure) -> bool) -> impl Iterator<Item = usize> {
        (0..).zip(&self.figures).filter(move |(_, one)| one.is_score() && test(one)).map(|(index, _)| index)
    }

    pub(super) fn forget_unproven(&mut self) {
        self.kinds.retain(|_, one| !matches!(one, Reading::Boards(Boards { is_proven: false, .. })));
        self.table.boards.retain(|board| self.kinds.contains_key(&board.usual.0));
    }

    /// What the header calls the column of the cell at this index in a row.
    pub(super) fn heading_of(&self, row: &Row, index: usize) -> Option<Name> {
        let mut column = self.table.column_of(row, if row.is(Flags::BARE) { index } else { 0 });
        // A header may give a whole board one column.
        let width = self.header.0.last().map_or(0, |&(last, _)| usize::from(last));
        let spans = self.table.boards.iter().map(|board| &board.span);
        let spans = spans.filter(|span| width + span.len() <= self.table.columns.into());
        let further =
            |end| spans.clone().filter(|span| span.end <= end).map(|span| span.len() - 1).sum::<usize>();
        let has_index = further(usize::MAX) > 0 && row.has_index(width + 1 + further(usize::MAX));
        column = column.checked_sub(further(column).min(column) + usize::from(has_index))?;
        let has_columns = row.len() > 1 || (self.table.columns == 0 && !row.is(Flags::PROSE));
        self.header.name(column).filter(|_| has_columns || self.table.has(row))
    }

    /// The name of that cell: its key, the word in front of it, or its heading.
    pub(super) fn name_of(&self, row: &Row, index: usize) -> Name {
        let is_labelled = row.name != Name::NONE && (index == 0 || !row.is(Flags::BARE));
        if is_labelled { row.name } else { self.heading_of(row, index).unwrap_or(Name::NONE) }
    }

    /// Some cells of a row, as a person would point to them.
    pub(super) fn describe(&self, row: &Row, cells: Range<usize>) -> String {
        let name = |index| Some(self.name_of(row, index)).filter(|&name| name != Name::NONE);
        let column = usize::from(row.column) + 1;
        let span = |noun: &str, offset: usize| match cells.len() {
            1 => format!("{noun} {}", offset + cells.start),
            _ => format!("{noun}s {} to {}", offset + cells.start, offset + cells.end - 1),
        };
        let (is_whole, is_bare) = (cells.len() == row.len(), row.is(Flags::BARE));
        match (name(cells.start), name(cells.end - 1)) {
            (Some(first), Some(last)) if first != last => format!("{first} to {last}"),
            (Some(name), _) if is_whole || is_bare => name.to_string(),
            (Some(name), _) if row.is(Flags::ALONE) => format!("{} of {name}", span("item", 1)),
            (Some(name), _) => format!("{}, counted from {name}", span("value", 1)),
            _ if is_bare || row.len() == 1 => span("column", column),
            _ if !is_whole => format!("{} of the lists", span("item", 1)),
            _ if column > 1 => format!("the lists in column {column}"),
            _ => "the lists".into(),
        }
    }
}
