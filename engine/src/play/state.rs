//! One game in play: its board, its counts, and the decision whether each step is legal.
//!
//! Checking steps one by one is simple but slow, and the kernels are fast but cannot explain a fault. So `GameState::run`
//! alternates. It lets a kernel play as far as it can, plays the step at which the kernel stopped with `GameState::step`,
//! and starts the kernel again.

use super::{
    Backend, Outcome, Waypoint, lines, rows,
    score::{merged_from_twos, merged_in},
    timing::TileMoves,
    trace::MAX_LEG,
};
use crate::{
    rules::{Board, Cell, DIRECTION_SHIFT, Direction, Error, ErrorKind, Grid, Rules, Shape, Spawn, tables},
    tape::{Record, Steps},
};

#[derive(Clone, Debug)]
pub(crate) struct GameState {
    stored: StoredBoard,
    shape: Shape,
    rules: Rules,
    moves: u64,
    score: u64,
    fours: u64,
    from_opening: bool,
    ends_on_slide: bool,
    tile_moves: TileMoves,
    is_timed: bool,
}

/// The board, in the form that suits its size and the back end. A `Grid` is boxed to keep this type small, because
/// moving a large state around would take as long as playing a short game.
#[derive(Clone, Debug)]
// With a tag of one byte, each move of a state copies the seven after it in two parts that overlap, which stalls.
#[repr(u64)]
enum StoredBoard {
    /// A smaller board than 4x4 is in the top left corner.
    Packed(Board),
    /// A board that does not fit in a `u64`, or a smaller one that is being played a step at a time.
    Unpacked(Box<Grid>),
    /// The board of the plain back end, which uses no table and no kernel.
    Plain(Box<Grid>),
}

/// Why a step is not allowed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Illegal {
    NoChange,
    Reward { score: u64, claimed: u64 },
    Occupied(Cell),
}

/// A game's state, and the steps that it has yet to play.
pub(crate) struct Job<'a> {
    pub(crate) state: GameState,
    pub(crate) steps: Steps<'a>,
    /// The boards that the kernels have left on the way, if the game is to be traced.
    pub(crate) waypoints: Option<Vec<Waypoint>>,
}

impl<'a> Job<'a> {
    #[inline(always)]
    pub(crate) fn new(state: GameState, steps: Steps<'a>) -> Self {
        Self { state, steps, waypoints: None }
    }

    /// Plays to the end, or up to an illegal step.
    #[inline]
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        if self.steps.is_empty() {
            return Ok(());
        }
        while self.waypoints.is_some() && self.steps.len() > MAX_LEG && self.play(MAX_LEG) {
            let waypoint = Waypoint { steps_left: self.steps.len(), cells: self.state.embedded() };
            self.waypoints.get_or_insert_default().push(waypoint);
        }
        self.state.run(&mut self.steps).map_err(|why| self.state.explain(why, self.steps.get(0).direction))
    }

    /// Plays at most so many steps without the lanes, and says whether they were all legal.
    pub(super) fn play(&mut self, steps: usize) -> bool {
        let mut first = self.steps.first(steps);
        let length = first.len();
        let is_legal = self.state.run(&mut first).is_ok();
        self.steps.take(length - first.len());
        is_legal
    }
}

impl GameState {
    #[inline(always)]
    pub(crate) fn new(start: &Grid, rules: Rules, backend: Backend) -> Self {
        let stored =
            if backend.is_plain() { StoredBoard::Plain(Box::new(*start)) } else { StoredBoard::new(start) };
        Self {
            stored,
            shape: start.shape(),
            rules,
            moves: 0,
            score: 0,
            fours: 0,
            from_opening: start.is_opening(),
            ends_on_slide: false,
            tile_moves: TileMoves::default(),
            is_timed: false,
        }
    }

    /// Sets whether to note the moves that make the tiles of a [`Timing`](super::Timing).
    #[inline]
    pub(crate) fn timed(self, is_timed: bool) -> Self {
        Self { is_timed, ..self }
    }

    #[inline]
    pub(crate) fn is_timed(&self) -> bool {
        self.is_timed
    }

    #[inline]
    pub(super) fn tile_moves(&self) -> &[u64] {
        self.tile_moves.all()
    }

    pub(super) fn rules(&self) -> Rules {
        self.rules
    }

    #[inline]
    pub(crate) fn moves(&self) -> u64 {
        self.moves
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    #[inline(always)]
    pub(crate) fn board(&self) -> Grid {
        match &self.stored {
            StoredBoard::Packed(board) => Grid::from_embedded(self.shape, board.exponents()),
            StoredBoard::Unpacked(grid) | StoredBoard::Plain(grid) => **grid,
        }
    }

    /// The exponents of a board of up to 4x4, placed in the top left corner of a 4x4 one.
    #[inline(always)]
    pub(super) fn embedded(&self) -> [u8; 16] {
        match &self.stored {
            StoredBoard::Packed(board) => board.exponents(),
            StoredBoard::Unpacked(grid) | StoredBoard::Plain(grid) => grid.embedded(),
        }
    }

    /// The embedded board in a `u64`, if it fits and the back end may use the tables.
    #[inline(always)]
    pub(super) fn packed(&self) -> Option<Board> {
        match &self.stored {
            StoredBoard::Packed(board) => Some(*board),
            StoredBoard::Unpacked(grid) if grid.shape().is_small() => Board::from_exponents(grid.embedded()),
            _ => None,
        }
    }

    /// The game so far, without its times.
    #[inline(always)]
    pub(crate) fn outcome(&self) -> Outcome {
        let Self { moves, score, fours, from_opening, ends_on_slide, .. } = *self;
        Outcome {
            board: self.board(),
            moves,
            idle_moves: 0,
            score,
            fours,
            from_opening,
            ends_on_slide,
            timing: None,
        }
    }

    /// Moves the state out without cloning it. What is left behind must not be used.
    #[inline(always)]
    pub(crate) fn take(&mut self) -> Self {
        let stored = std::mem::replace(&mut self.stored, StoredBoard::Packed(Board::EMPTY));
        Self { stored, tile_moves: std::mem::take(&mut self.tile_moves), ..*self }
    }

    /// The next tile whose time is wanted. A kernel must report the step that makes it, or stop before that step.
    #[inline]
    pub(super) fn watched_tile(&self) -> Option<u64> {
        self.is_timed.then(|| self.tile_moves.awaited_tile())
    }

    /// The board after a slide, if that changes it.
    pub(crate) fn slid(&self, direction: Direction) -> Option<Grid> {
        let mut copy = self.clone();
        copy.step(Record { direction, tile: None, millis: None, reward: None }).ok()?;
        Some(copy.board()).filter(|slid| *slid != self.board())
    }

    /// Plays a step and returns its score. An illegal step changes nothing.
    #[inline(always)]
    pub(crate) fn step(&mut self, record: Record) -> Result<u64, Illegal> {
        let (score, placed) = match &mut self.stored {
            StoredBoard::Packed(board)
                if self.shape == Shape::CLASSIC
                    && let Ok((slid, score)) = board.slide(record.direction) =>
            {
                (score, complete(self.rules, record, board, slid, score, Board::probe)?)
            }
            _ => self.step_on_grid(record)?,
        };
        self.moves += 1;
        self.ends_on_slide = record.tile.is_none();
        self.score += score;
        self.fours += u64::from(placed == Some(Spawn::Four));
        if self.watched_tile().is_some_and(|tile| self.board().max_tile() >= tile) {
            self.tile_moves.push(self.moves);
        }
        Ok(score)
    }

    fn step_on_grid(&mut self, record: Record) -> Result<(u64, Option<Spawn>), Illegal> {
        let mut slid = self.board();
        let (grid, score) = match &mut self.stored {
            StoredBoard::Packed(_) => {
                self.stored = StoredBoard::Unpacked(Box::new(slid));
                return self.step_on_grid(record);
            }
            StoredBoard::Unpacked(grid) => (grid, tables::slide_grid(&mut slid, record.direction)),
            StoredBoard::Plain(grid) => (grid, slid.slide(record.direction)),
        };
        Ok((score, complete(self.rules, record, &mut **grid, slid, score, Grid::probe)?))
    }

    /// Plays the steps and removes them, up to the first illegal one.
    pub(crate) fn run(&mut self, steps: &mut Steps<'_>) -> Result<(), Illegal> {
        loop {
            let watched_tile = self.watched_tile();
            if let Some(board) = self.packed() {
                let played = rows::play(board, steps.spawning(), self.rules, watched_tile);
                if played.moves > 0 {
                    self.advance_to(steps.take(played.moves).len(), played.board, played.fours);
                }
            } else if let StoredBoard::Unpacked(grid) = &mut self.stored
                && steps.rewards.short.is_empty()
            {
                let (board, moves, fours) = lines::play(grid, steps.spawning(), watched_tile);
                let gain = merged_from_twos(board.exponents()) - merged_from_twos(grid.exponents());
                **grid = board;
                self.count(steps.take(moves).len(), gain, fours);
            }
            if steps.is_empty() {
                return Ok(());
            }
            self.skip_idle(steps);
            if steps.is_empty() {
                return Ok(());
            }
            self.step(steps.get(0))?;
            steps.take(1);
        }
    }

    /// Skips lenient steps that cannot change a full board, because their axis has no merge. That is all of a long
    /// random script but its first few hundred steps.
    fn skip_idle(&mut self, steps: &mut Steps<'_>) {
        const BLOCK: usize = 64;
        let may_skip = self.rules == Rules::Lenient
            && !matches!(self.stored, StoredBoard::Plain(_))
            && steps.shape.is_small();
        let Some(board) = may_skip.then(|| self.board()).filter(|board| !board.exponents().contains(&0))
        else {
            return;
        };
        let merges = [Direction::Left, Direction::Up].map(|direction| { board }.slide(direction) > 0);
        let is_horizontal = |step: &u8| step >> DIRECTION_SHIFT & 1 != 0;
        let idle = match merges {
            [true, true] => 0,
            [false, false] => steps.len(),
            [_, vertical] => {
                let is_idle = |step: &u8| is_horizontal(step) == vertical;
                let blocks = steps.packed.as_chunks::<BLOCK>().0.iter();
                let whole =
                    BLOCK * blocks.take_while(|b| b.iter().fold(true, |all, s| all & is_idle(s))).count();
                whole + steps.packed[whole..].iter().take_while(|step| is_idle(step)).count()
            }
        };
        self.moves += steps.take(idle.min(steps.spawning().len())).len() as u64;
    }

    /// Records the work of a kernel, which played so many moves, placed so many 4s and left the embedded exponents `cells`.
    #[inline(always)]
    pub(super) fn advance(&mut self, moves: usize, cells: [u8; 16], fours: u64) {
        if let Some(board) = Board::from_exponents(cells) {
            return self.advance_to(moves, board, fours);
        }
        self.count(moves, merged_from_twos(&cells) - self.stored.merged_from_twos(), fours);
        self.stored = StoredBoard::Unpacked(Box::new(Grid::from_embedded(self.shape, cells)));
    }

    #[inline(always)]
    pub(super) fn advance_to(&mut self, moves: usize, board: Board, fours: u64) {
        self.count(moves, merged_in(board) - self.stored.merged_from_twos(), fours);
        self.stored = StoredBoard::Packed(board);
    }

    /// Counts moves that a kernel played, of which the last made the watched tile. Their board is left to the next `advance`.
    pub(super) fn reach_watched_tile(&mut self, moves: usize) {
        self.count(moves, 0, 0);
        self.tile_moves.push(self.moves);
    }

    /// Adds moves that a kernel played to the score and the counts. `gain` is what they added to `merged_from_twos`.
    #[inline(always)]
    fn count(&mut self, moves: usize, gain: u64, fours: u64) {
        self.score += gain - 4 * fours;
        self.moves += moves as u64;
        self.fours += fours;
    }

    /// Builds the error that says why the next step is illegal.
    #[cold]
    pub(crate) fn explain(&self, illegal: Illegal, direction: Direction) -> Error {
        let (kind, reason) = match illegal {
            Illegal::NoChange => {
                (ErrorKind::NoChange, ["sliding ", direction.name(), " changes nothing"].concat())
            }
            Illegal::Reward { score, claimed } => {
                (ErrorKind::Score, format!("sliding {direction} scores {score}, but the reward is {claimed}"))
            }
            Illegal::Occupied(cell) => {
                (ErrorKind::Occupied, format!("cell {cell} is taken after sliding {direction}"))
            }
        };
        let cell = if let Illegal::Occupied(cell) = illegal { Some(cell) } else { None };
        Error::new(kind, reason).in_move(self.moves + 1).on(self.board()).by(direction, cell)
    }
}

impl StoredBoard {
    #[inline(always)]
    fn new(grid: &Grid) -> Self {
        match grid.shape().is_small().then(|| Board::from_exponents(grid.embedded())) {
            Some(Some(board)) => Self::Packed(board),
            _ => Self::Unpacked(Box::new(*grid)),
        }
    }

    #[inline(always)]
    fn merged_from_twos(&self) -> u64 {
        match self {
            Self::Packed(board) => merged_in(*board),
            Self::Unpacked(grid) | Self::Plain(grid) => merged_from_twos(grid.exponents()),
        }
    }
}

/// Checks and completes a step whose slide made `slid` of `board`, and returns the tile that it placed.
#[inline(always)]
fn complete<B: PartialEq>(
    rules: Rules,
    record: Record,
    board: &mut B,
    mut slid: B,
    score: u64,
    probe: fn(&mut B, Cell, Spawn) -> Option<Cell>,
) -> Result<Option<Spawn>, Illegal> {
    let strict = rules == Rules::Strict;
    if strict && slid == *board {
        return Err(Illegal::NoChange);
    }
    if let Some(claimed) = record.reward.filter(|&claimed| claimed != score) {
        return Err(Illegal::Reward { score, claimed });
    }
    let mut placed = None;
    if let Some((cell, spawn)) = record.tile {
        let used = probe(&mut slid, cell, spawn);
        if strict && used != Some(cell) {
            return Err(Illegal::Occupied(cell));
        }
        placed = used.and(Some(spawn));
    }
    *board = slid;
    Ok(placed)
}
