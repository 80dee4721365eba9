use super::{Leg, merged_from_twos, rows};
use crate::{
    Backend, Board, Cell, Error, ErrorKind, Grid, Outcome, Rules, Spawn, Step, outcome::Record,
    step::PackedStep,
};

/// One game in play: on the tables while it fits a [`Board`], on the plain board from then on.
pub(crate) struct Player {
    position: Position,
    tally: Tally,
    from_opening: bool,
}

enum Position {
    Packed(Board),
    Plain(Grid),
}

struct Tally {
    rules: Rules,
    moves: u64,
    score: u64,
    fours: u64,
}

impl Player {
    #[inline]
    pub(crate) fn new(start: &Grid, rules: Rules, backend: Backend) -> Self {
        let position = if backend == Backend::PLAIN { Position::Plain(*start) } else { Position::new(start) };
        Self {
            position,
            tally: Tally { rules, moves: 0, score: 0, fours: 0 },
            from_opening: start.is_opening(),
        }
    }

    pub(crate) fn moves(&self) -> u64 {
        self.tally.moves
    }

    #[inline]
    pub(crate) fn board(&self) -> Grid {
        match self.position {
            Position::Packed(board) => board.into(),
            Position::Plain(grid) => grid,
        }
    }

    #[inline]
    pub(crate) fn outcome(&self) -> Outcome {
        let Tally { moves, score, fours, .. } = self.tally;
        Outcome { board: self.board(), moves, score, fours, from_opening: self.from_opening, timing: None }
    }

    /// Plays a step and returns its score. An illegal step changes nothing.
    #[inline]
    pub(crate) fn step(&mut self, record: Record) -> Result<u64, Error> {
        match &mut self.position {
            Position::Packed(board) => match board.slide(record.step.direction) {
                Ok((slid, score)) => self.tally.complete(record, board, slid, score),
                Err(_) => {
                    self.position = Position::Plain(self.board());
                    self.step(record)
                }
            },
            Position::Plain(grid) => {
                let mut slid = *grid;
                let score = slid.slide(record.step.direction);
                self.tally.complete(record, grid, slid, score)
            }
        }
    }

    /// Plays 4x4 steps up to the first illegal one, and returns how many it played.
    #[inline]
    pub(crate) fn run(&mut self, steps: &[PackedStep]) -> usize {
        let done = match self.position {
            Position::Packed(board) if !steps.is_empty() => {
                self.advance(&board.exponents(), rows::play(board, steps, self.tally.rules))
            }
            _ => 0,
        };
        done + steps[done..].iter().take_while(|&&step| self.step(Step::unpack(step).into()).is_ok()).count()
    }

    /// Takes over a leg that a kernel played from the present board, and returns its length.
    #[inline]
    pub(super) fn advance(&mut self, from: &[u8; 16], leg: Leg) -> usize {
        self.position = Position::new(&Grid::from_4x4(leg.board));
        self.tally.moves += leg.moves as u64;
        self.tally.score += merged_from_twos(&leg.board) - merged_from_twos(from) - 4 * leg.fours;
        self.tally.fours += leg.fours;
        leg.moves
    }
}

impl Position {
    #[inline]
    fn new(grid: &Grid) -> Self {
        grid.as_4x4().and_then(Board::from_exponents).map_or(Self::Plain(*grid), Self::Packed)
    }
}

impl Tally {
    /// Checks and completes a step whose slide made `slid` of `board`.
    #[inline(always)]
    fn complete<B: Surface>(
        &mut self,
        record: Record,
        board: &mut B,
        mut slid: B,
        score: u64,
    ) -> Result<u64, Error> {
        let (Step { direction, cell, spawn }, strict) = (record.step, self.rules == Rules::Strict);
        let refuse =
            |kind, reason: String| Err(Error::new(kind, reason).in_move(self.moves + 1).on((*board).into()));
        if strict && slid == *board {
            return refuse(ErrorKind::NoChange, format!("sliding {direction} changes nothing"));
        }
        if let Some(reward) = record.reward.filter(|&reward| reward != score) {
            return refuse(
                ErrorKind::Score,
                format!("sliding {direction} scores {score}, but the reward is {reward}"),
            );
        }
        let placed = slid.spawn_from(cell, spawn);
        if strict && placed != Some(cell) {
            return refuse(ErrorKind::Occupied, format!("cell {cell} is taken after sliding {direction}"));
        }
        *board = slid;
        self.moves += 1;
        self.score += score;
        self.fours += u64::from(placed.is_some() & (spawn == Spawn::Four));
        Ok(score)
    }
}

/// Either board.
pub(super) trait Surface: Copy + PartialEq + Into<Grid> {
    /// Spawns on the first free cell from `cell` on, going round at the end, and returns that cell.
    fn spawn_from(&mut self, cell: Cell, spawn: Spawn) -> Option<Cell>;
}

impl Surface for Board {
    #[inline(always)]
    fn spawn_from(&mut self, cell: Cell, spawn: Spawn) -> Option<Cell> {
        let free = match self.spawn(cell, spawn) {
            Some(_) => cell,
            None => {
                let ahead =
                    Self::from_bits(self.bits().rotate_right(4 * u32::from(cell.0))).free_cells().next()?;
                Cell((cell.0 + ahead.0) % 16)
            }
        };
        *self = self.spawn(free, spawn)?;
        Some(free)
    }
}

impl Surface for Grid {
    #[inline]
    fn spawn_from(&mut self, cell: Cell, spawn: Spawn) -> Option<Cell> {
        let cells = self.exponents().len() as u8;
        (cell.0..cells).chain(0..cell.0).map(Cell).find(|&cell| self.spawn(cell, spawn))
    }
}
