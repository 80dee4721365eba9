//! Cases with which to test another engine: short games that each try one rule.

use tilt2048_engine::{Board, Cell, Dealer, Direction, Game, Generator, Grid, Rules, Shape, Spawn, Step};

/// The exponents of a line, from the edge that it slides to.
type Line = [u8; 4];

/// The order in which the cases take the directions. It decides each case's number and board, which reports show.
const CASE_ORDER: [Direction; 4] = [Direction::Left, Direction::Up, Direction::Right, Direction::Down];

/// Lines with every pattern of gaps. Equal tiles are never neighbours, so nothing merges.
const SLIDES: [Line; 16] = [
    [0, 0, 0, 1],
    [1, 0, 0, 0],
    [0, 2, 0, 0],
    [1, 2, 0, 0],
    [0, 0, 3, 0],
    [2, 0, 1, 0],
    [0, 4, 1, 0],
    [1, 2, 1, 0],
    [0, 0, 0, 0],
    [5, 0, 0, 6],
    [0, 3, 0, 2],
    [2, 3, 0, 2],
    [0, 0, 1, 2],
    [3, 0, 2, 1],
    [0, 2, 1, 2],
    [1, 3, 2, 1],
];
/// Lines with a pair in every place, or with two pairs. No merged tile ends up beside its equal.
const MERGES: [Line; 12] = [
    [1, 1, 0, 0],
    [2, 0, 2, 0],
    [3, 0, 0, 3],
    [0, 4, 4, 0],
    [0, 5, 0, 5],
    [0, 0, 6, 6],
    [1, 1, 4, 4],
    [2, 2, 1, 2],
    [1, 2, 2, 1],
    [3, 4, 1, 1],
    [4, 1, 0, 1],
    [3, 3, 0, 1],
];
/// Lines in which a merged tile ends up beside its equal, and must not merge again.
const CHAINS: [Line; 8] = [
    [1, 1, 2, 0],
    [2, 1, 1, 0],
    [1, 1, 2, 3],
    [3, 2, 1, 1],
    [1, 1, 1, 1],
    [4, 3, 3, 4],
    [2, 0, 2, 3],
    [0, 5, 4, 4],
];
/// Lines with three equal tiles, of which the two nearest the edge must merge.
const TRIPLES: [Line; 6] =
    [[1, 1, 1, 0], [2, 2, 0, 2], [3, 0, 3, 3], [0, 1, 1, 1], [2, 2, 2, 5], [4, 1, 1, 1]];

/// A rule of the game that a [`GradingCase`] tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GradedRule {
    /// Tiles pack against the edge that the direction names.
    Slide,
    /// Neighbours merge, over gaps and twice in a line.
    Merge,
    /// A new tile does not merge again.
    MergeOnce,
    /// Tiles merge from the edge inward.
    MergeOrder,
    /// A 2 or a 4 can appear on each cell.
    Spawn,
    /// Every tile from 128 to 65536 merges.
    LargeTiles,
    /// A tile appears after a slide that changes nothing.
    IdleSlide,
    /// If the named cell is taken, the tile goes on the next free one.
    Probe,
    /// That search goes on from cell 16 to cell 1.
    ProbeWrap,
    /// If no cell is free, the tile is dropped.
    FullBoard,
    /// Whole games.
    Games,
}

impl GradedRule {
    /// Its name in JSON, such as `merge-once`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Slide => "slide",
            Self::Merge => "merge",
            Self::MergeOnce => "merge-once",
            Self::MergeOrder => "merge-order",
            Self::Spawn => "spawn",
            Self::LargeTiles => "large-tiles",
            Self::IdleSlide => "idle-slide",
            Self::Probe => "probe",
            Self::ProbeWrap => "probe-wrap",
            Self::FullBoard => "full-board",
            Self::Games => "games",
        }
    }
}

/// A 4x4 game for another engine to play. A bug fails the cases of its own rule, and as few others as can be.
///
/// ```
/// use tilt2048_engine::Rules;
/// use tilt2048_review::grading::GradingCase;
///
/// let case = &GradingCase::all(Rules::Strict)[0];
/// assert_eq!((case.rule.name(), case.game.steps().len()), ("slide", 1));
/// assert_eq!(case.game.replay(Rules::Strict)?.board.values().sum::<u64>(), 4);
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GradingCase {
    /// The rule that the case tries.
    pub rule: GradedRule,
    /// The game to play. It has one step, unless the rule is that of whole games.
    pub game: Game,
}

impl GradingCase {
    /// All cases that are legal under these rules, grouped by the rule that they try, with the simplest first.
    pub fn all(rules: Rules) -> Vec<Self> {
        let large: Vec<Line> = (7..=16).map(|tile| [tile - 1, tile, 0, tile]).collect();
        let near = (0..15).map(|cell| (cell, cell + 1));
        let groups = [
            (GradedRule::Slide, on_every_line(&SLIDES, 1)),
            (GradedRule::Merge, on_every_line(&MERGES, 1)),
            (GradedRule::MergeOnce, on_every_line(&CHAINS, 1)),
            (GradedRule::MergeOrder, on_every_line(&TRIPLES, 1)),
            (GradedRule::Spawn, spawns()),
            (GradedRule::LargeTiles, on_every_line(&large, 2)),
            (GradedRule::IdleSlide, idle_slides()),
            (GradedRule::Probe, probes(near.chain([(0, 2), (1, 4), (2, 7), (5, 12), (0, 15)]))),
            (
                GradedRule::ProbeWrap,
                probes([(15, 0), (15, 0), (14, 0), (12, 0), (15, 1), (15, 4), (13, 6), (15, 14), (1, 0)]),
            ),
            (GradedRule::FullBoard, full_boards()),
            (GradedRule::Games, games()),
        ];
        let cases = groups.into_iter().flat_map(|(rule, mut games)| {
            games.sort_by_key(|game| (game.steps().len(), 16 - game.start().free_cells().count()));
            games.into_iter().map(move |game| Self { rule, game })
        });
        cases.filter(|case| case.game.replay(rules).is_ok()).collect()
    }
}

/// The cell at a place in a line.
fn cell_at(direction: Direction, line: usize, place: usize) -> usize {
    match direction {
        Direction::Left => 4 * line + place,
        Direction::Right => 4 * line + 3 - place,
        Direction::Up => 4 * place + line,
        Direction::Down => 4 * (3 - place) + line,
    }
}

fn board_of(direction: Direction, lines: [Line; 4]) -> Grid {
    let mut tiles = [0; 16];
    (0..16).for_each(|index| tiles[cell_at(direction, index / 4, index % 4)] = lines[index / 4][index % 4]);
    Grid::from_exponents(4, 4, &tiles).expect("the tiles are those of a real game")
}

fn one_step(board: Grid, direction: Direction, cell: usize, spawn: Spawn) -> Game {
    Game::new(board, [Step { direction, cell: Cell::from_bits(cell as u8), spawn }])
        .expect("the cell is on the board")
}

/// A game of one slide. Its spawn is the least likely to go wrong: a 2, if possible on a cell that was free before.
fn slide(direction: Direction, lines: [Line; 4]) -> Game {
    let board = board_of(direction, lines);
    let cell = board.slid(direction).free_cells().min_by_key(|&cell| board.tile(cell) != 0);
    one_step(board, direction, cell.map_or(0, Cell::index), Spawn::Two)
}

/// Slides in each direction: of the first pattern alone, and of boards with four patterns in a row. Each such board
/// starts `stride` patterns after the one before.
fn on_every_line(patterns: &[Line], stride: usize) -> Vec<Game> {
    let four = |first: usize| std::array::from_fn(|line| patterns[(first + line) % patterns.len()]);
    let boards = (0..patterns.len()).step_by(stride).map(four).chain([[patterns[0], [0; 4], [0; 4], [0; 4]]]);
    boards.flat_map(|lines| CASE_ORDER.map(|direction| slide(direction, lines))).collect()
}

/// Games that spawn on each cell, if possible just after a tile has left it, and on a full board that a merge opens.
fn spawns() -> Vec<Game> {
    let mut games = Vec::new();
    for (cell, spawn) in (0..16).flat_map(|cell| Spawn::ALL.map(|spawn| (cell, spawn))) {
        let direction = CASE_ORDER[(cell + cell / 4 + 2 * spawn as usize) % 4];
        let index =
            (0..16).find(|index| cell_at(direction, index / 4, index % 4) == cell).unwrap_or_default();
        let (line, place) = if index % 4 == 0 { ((index / 4 + 1) % 4, 3) } else { (index / 4, index % 4) };
        let mut lines = [[0; 4]; 4];
        lines[line][place] = 3;
        games.push(one_step(board_of(direction, lines), direction, cell, spawn));
    }
    games.extend((0..4).map(|line| {
        let mut lines = unlike_lines();
        lines[line] = [5, 5, 1, 2];
        slide(CASE_ORDER[line], lines)
    }));
    games
}

/// A full board in which no row or column has two equal tiles.
fn unlike_lines() -> [Line; 4] {
    std::array::from_fn(|line| std::array::from_fn(|place| 1 + ((line + place) % 4) as u8))
}

fn idle_slides() -> Vec<Game> {
    let boards =
        [[[1, 0, 0, 0], [0; 4], [0; 4], [0; 4]], [[2, 1, 0, 0], [2, 3, 2, 3], [3, 0, 0, 0], [1, 2, 3, 0]]];
    boards.into_iter().flat_map(|lines| CASE_ORDER.map(|direction| slide(direction, lines))).collect()
}

/// For each named cell and the one that should get its tile, a real slide that leaves only the cells between taken.
fn probes(pairs: impl IntoIterator<Item = (usize, usize)>) -> Vec<Game> {
    let tiles = board_of(Direction::Left, unlike_lines());
    let board = |mask: u16| std::array::from_fn(|cell| tiles.exponents()[cell] * (mask >> cell & 1) as u8);
    let mut masks: Vec<u16> = (1..u16::MAX).collect();
    masks.sort_by_key(|mask| mask.count_ones());
    let boards: Vec<Board> =
        masks.into_iter().filter_map(|mask| Board::from_exponents(board(mask))).collect();
    let probe = |(turn, (named, free)): (usize, (usize, usize))| {
        let fits = |board: Board, direction: Direction| {
            let slid = board.slide(direction).map_or(board, |(slid, _)| slid);
            slid != board
                && (named..named + 16).map(|cell| cell % 16).find(|cell| slid.bits() >> (4 * cell) & 15 == 0)
                    == Some(free)
        };
        let game = (turn..turn + 4).map(|turn| CASE_ORDER[turn % 4]).find_map(|direction| {
            let board = boards.iter().find(|&&board| fits(board, direction))?;
            Some(one_step((*board).into(), direction, named, Spawn::Two))
        });
        game.expect("some direction can leave these cells taken")
    };
    pairs.into_iter().enumerate().map(probe).collect()
}

/// Idle slides on two full boards: one that is over, and one that could still slide along the other axis.
fn full_boards() -> Vec<Game> {
    let boards = [unlike_lines(), [[1, 2, 3, 4]; 4]]
        .into_iter()
        .flat_map(|lines| CASE_ORDER.map(|direction| (direction, lines)));
    let game = |(index, (direction, lines))| {
        let board = board_of(direction, lines);
        let cell = 15 * index / 7;
        // The spawn differs from the cell's tile, so that an engine which overwrites the tile is caught.
        one_step(board, direction, cell, Spawn::four_if(board.exponents()[cell] == 1))
    };
    boards.enumerate().map(game).collect()
}

/// Whole games: one with no step, three with random steps, and three that are properly played.
fn games() -> Vec<Game> {
    let careless = |(index, steps): (usize, usize)| {
        let mut dealer = Dealer::new(0, index as u64);
        let opening = dealer.opening();
        let step = |_| {
            // A spawn on an empty board of 64 cells chooses both one of 4 directions and one of 16 cells.
            let (choice, spawn) = dealer.spawn_on_grid(&mut Grid::empty(Shape::new(8, 8).ok()?))?;
            Some(Step {
                direction: CASE_ORDER[choice.index() / 16],
                cell: Cell::from_bits(choice.bits() % 16),
                spawn,
            })
        };
        Game::new(opening, (0..steps).filter_map(step)).expect("the cells are on the board")
    };
    let real = (0..3).map(|index| Generator::new(0).game(index));
    [0, 40, 80, 300].into_iter().enumerate().map(careless).chain(real).collect()
}
