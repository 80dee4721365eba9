//! Works out which cells beside the boards hold directions, counts of moves and numbers of games.

use std::collections::BTreeMap;

use super::{Sample, Seen};
use crate::{
    format::boards::{
        layout::{DirectionField, Form, Layout, Reading, Slot},
        link::{Directions, Link},
        row::{Flags, Kind, Name, Row},
        value::{Symbol, Value},
    },
    rules::Direction,
};

const SYMBOLS: usize = Symbol::SPELLINGS.len();
const MAX_MOVE_COUNTS: usize = 4;

/// Fewer steps than this against a word are mistakes, and no other meaning of it.
const MIN_EXCHANGED_STEPS: usize = 3;

/// What each symbol means under one convention.
type Convention = [Option<Direction>; SYMBOLS];

#[derive(Default)]
pub(super) struct MarkFields<'a> {
    pub(super) direction: Option<(DirectionField, &'a Row)>,
    /// The symbols that were seen and whose meaning is clear.
    pub(super) meanings: Vec<(&'static str, Direction)>,
    /// More steps might show other directions.
    pub(super) is_in_doubt: bool,
    pub(super) move_counts: Vec<Slot>,
    pub(super) game_number: Option<Slot>,
}

/// A board that came by a slide.
struct Move {
    board: usize,
    ways: Directions,
}

/// How the boards hang together.
struct Links {
    /// For each board, the one before it in its lane, and whether the two are the same.
    earlier: Vec<Option<(usize, bool)>>,
    moves: Vec<Move>,
}

pub(super) fn find<'a>(sample: &Sample<'a>, seen: &[Seen], layout: &Layout) -> MarkFields<'a> {
    let seen = &seen[..seen.len().min(2048 + 4 * layout.deal.lanes * layout.deal.group)];
    let links = Links::of(seen, layout);
    // A row's cells go with the next board.
    let mut kinds: BTreeMap<Kind, Vec<(&Row, usize)>> = BTreeMap::new();
    for (index, row) in sample.rows.iter().enumerate().filter(|(_, row)| !row.is(Flags::HEADING)) {
        let board = seen.partition_point(|one| one.row < index);
        if board == seen.len() {
            break;
        }
        kinds.entry(row.kind).or_default().push((row, board));
    }
    let (mut marks, mut most_agreed) = (MarkFields::default(), (0, false));
    for (&kind, rows) in &kinds {
        for index in cells_beside_boards(kind, layout) {
            let (slot, first) = (Slot { kind, index }, rows[0].0);
            if (first.len() == 1 || first.is(Flags::BARE)) && names_game(layout.name_of(first, index)) {
                marks.game_number = Some(slot);
            }
            if 2 * rows.len() < links.moves.len() {
                continue;
            }
            let mut values = vec![None; seen.len()];
            for &(row, board) in rows {
                let value = sample.cells_of(row)[index];
                values[board] =
                    values[board].filter(|_| value.symbol().is_none() && value.is_text()).or(Some(value));
            }
            if marks.move_counts.len() < MAX_MOVE_COUNTS && links.counts_moves(&values) {
                marks.move_counts.push(slot);
            }
            for is_late in [false, true] {
                let Some(vote) = Vote::take(&links.symbols(&values, is_late), links.moves.len()) else {
                    continue;
                };
                // Words come before numbers, which can agree by chance.
                let rank = (vote.agreed, vote.has_words);
                if 10 * vote.agreed < 9 * vote.steps {
                    marks.is_in_doubt |= 3 * vote.agreed > 2 * vote.steps;
                } else if rank > most_agreed {
                    marks.direction =
                        Some((DirectionField { slot, meanings: vote.meanings(), is_late }, first));
                    (marks.meanings, most_agreed) = (vote.clear_meanings(), rank);
                }
            }
        }
    }
    if let Some((field, _)) = &marks.direction {
        let is_open = |meaning: &Directions| *meaning != Directions::ANY && meaning.count() > 1;
        marks.is_in_doubt = field.meanings.iter().any(is_open);
    }
    marks
}

fn cells_beside_boards(kind: Kind, layout: &Layout) -> Vec<usize> {
    const MAX_CELLS: usize = 512;
    let mut cells: Vec<usize> = (0..MAX_CELLS.min(kind.length as usize)).collect();
    if let Some(Reading::Boards(boards)) = layout.reading(kind) {
        for window in &boards.windows {
            let end = if boards.form == Form::Windows {
                window.start + window.scale.cells(boards.shape)
            } else {
                usize::MAX
            };
            cells.retain(|index| !(window.start..end).contains(index));
        }
    }
    cells
}

/// A column that stays the same through a game may as well be its largest tile, so only a name can tell.
fn names_game(name: Name) -> bool {
    let letters: String = name
        .bytes()
        .iter()
        .filter(|byte| byte.is_ascii_alphanumeric())
        .map(|&byte| char::from(byte.to_ascii_lowercase()))
        .collect();
    let ending = |noun: &str| letters.strip_prefix(noun);
    let mut endings = ["game", "episode", "ep", "run", "match", "trial", "rollout", "trajectory"]
        .into_iter()
        .filter_map(ending);
    endings.any(|ending| ["", "id", "no", "nr", "num", "number", "idx", "index"].contains(&ending))
}

impl Links {
    fn of(seen: &[Seen], layout: &Layout) -> Self {
        let (mut latest, mut links) =
            (vec![None; layout.deal.lanes], Self { earlier: Vec::new(), moves: Vec::new() });
        for (board, one) in seen.iter().enumerate() {
            let earlier = latest[layout.deal.lane(board)].replace(board);
            let link =
                earlier.and_then(|earlier: usize| Some(Link::between(&seen[earlier].board?, &one.board?)));
            links.earlier.push(earlier.map(|earlier| (earlier, link == Some(Link::Same))));
            if let Some(Link::Step(ways) | Link::Slide(ways)) = link {
                links.moves.push(Move { board, ways });
            }
        }
        links
    }

    /// For each move that has a symbol, that and the directions that explain the move.
    fn symbols(&self, values: &[Option<Value>], is_late: bool) -> Vec<(Symbol, Directions)> {
        let symbol = |board: usize| values[board].and_then(Value::symbol);
        let before = |board: usize| {
            let repeats = |&board: &usize| {
                self.earlier[board].filter(|&(_, is_same)| is_same).map(|(earlier, _)| earlier)
            };
            std::iter::successors(self.earlier[board].map(|(earlier, _)| earlier), repeats).find_map(symbol)
        };
        let with_ways =
            |one: &Move| Some((if is_late { symbol(one.board) } else { before(one.board) }?, one.ways));
        self.moves.iter().filter_map(with_ways).collect()
    }

    /// Whether the values rise by one, except where they stay or start again.
    fn counts_moves(&self, values: &[Option<Value>]) -> bool {
        let (mut latest, mut rises, mut jumps) = (vec![None; values.len()], 0, 0);
        for (board, value) in values.iter().enumerate() {
            let (old, new) =
                (self.earlier[board].and_then(|(earlier, _)| latest[earlier]), value.and_then(Value::number));
            latest[board] = new.or(old);
            match old.zip(new) {
                Some((old, new)) if new == old + 1 => rises += 1,
                Some((old, new)) if new != old && new > 1 => jumps += 1,
                _ => {}
            }
        }
        4 * rises >= 3 * self.moves.len().max(2) && 10 * jumps <= rises
    }
}

/// What a field's symbols must mean, if it is the direction.
struct Vote {
    steps: usize,
    agreed: usize,
    is_seen: [bool; SYMBOLS],
    has_words: bool,
    /// All that agree with the most steps.
    conventions: Vec<Convention>,
}

impl Vote {
    fn take(symbols: &[(Symbol, Directions)], moves: usize) -> Option<Self> {
        let (mut is_seen, mut explained) = ([false; SYMBOLS], [[0; 4]; SYMBOLS]);
        for &(symbol, ways) in symbols {
            is_seen[symbol.index()] = true;
            Direction::ALL
                .into_iter()
                .for_each(|way| explained[symbol.index()][way as usize] += usize::from(ways.has(way)));
        }
        let (numbers, spelled) = is_seen.split_at(Symbol::FIRST_WORD);
        let has_words = spelled.contains(&true);
        // A column of one number says nothing, and would agree with any log that slid one way.
        if 2 * symbols.len() <= moves
            || (!has_words && numbers.iter().filter(|&&is_seen| is_seen).count() < 2)
        {
            return None;
        }
        let agreed = |convention: &Convention| -> usize {
            convention.iter().zip(&explained).filter_map(|(way, counts)| Some(counts[(*way)? as usize])).sum()
        };
        let best = |conventions: Vec<Convention>| {
            let most = conventions.iter().map(agreed).max().unwrap_or(0);
            (
                most,
                conventions.into_iter().filter(|convention| agreed(convention) == most).collect::<Vec<_>>(),
            )
        };
        let (mut most, mut conventions) = best(if has_words { spelled_conventions() } else { orders(0) });
        let exchanged = best(if has_words { orders(Symbol::FIRST_WORD) } else { Vec::new() });
        if exchanged.0 >= most + MIN_EXCHANGED_STEPS {
            (most, conventions) = exchanged;
        }
        Some(Self { steps: symbols.len(), agreed: most, is_seen, has_words, conventions })
    }

    fn meanings(&self) -> [Directions; SYMBOLS] {
        std::array::from_fn(|symbol| {
            let ways = Directions::matching(|way| {
                self.conventions.iter().any(|convention| convention[symbol] == Some(way))
            });
            if ways == Directions::NONE { Directions::ANY } else { ways }
        })
    }

    fn clear_meanings(&self) -> Vec<(&'static str, Direction)> {
        let symbols = Symbol::SPELLINGS.into_iter().zip(self.meanings()).zip(self.is_seen);
        let clear = symbols.filter(|&((_, ways), is_seen)| is_seen && ways.count() == 1);
        clear.filter_map(|((spelling, ways), _)| Some((spelling, ways.first()?))).collect()
    }
}

/// The words with `wasd`, and the words with `udlr`.
pub(super) fn spelled_conventions() -> Vec<Convention> {
    let convention = |letter: fn(Direction) -> char| {
        Symbol::SPELLINGS.map(|spelling| {
            Direction::ALL
                .into_iter()
                .find(|&way| spelling == way.name() || spelling.chars().eq([letter(way)]))
        })
    };
    vec![convention(Direction::letter), convention(|way| char::from(way.name().as_bytes()[0]))]
}

/// Every way to give the four directions to the four symbols from this one on.
fn orders(first: usize) -> Vec<Convention> {
    let ways = (0..256).map(|code| [0, 2, 4, 6].map(|shift| Direction::ALL[code >> shift & 3]));
    let permutations = ways.filter(|ways| Direction::ALL.iter().all(|way| ways.contains(way)));
    permutations
        .map(|ways| std::array::from_fn(|symbol| ways.get(symbol.wrapping_sub(first)).copied()))
        .collect()
}

/// The field of our own CSV.
pub(super) fn words_in(slot: Slot) -> DirectionField {
    let vote =
        Vote { steps: 0, agreed: 0, is_seen: [true; _], has_words: true, conventions: spelled_conventions() };
    DirectionField { slot, meanings: vote.meanings(), is_late: false }
}
