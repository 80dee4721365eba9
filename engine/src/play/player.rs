use super::{Leg, merged_from_twos, rows};
use crate::{
    Backend, Board, Cell, Direction, Error, ErrorKind, Grid, Outcome, Rules, Spawn, Step, outcome::Record,
    step::PackedStep,
};

/// One game in play: on the tables while it fits a [`Board`], on the plain board from then on.
pub(crate) struct Player {
    position: Position,
    rules: Rules,
    moves: u64,
    score: u64,
    fours: u64,
    from_opening: bool,
}

impl Player {
    #[inline]
    pub(crate) fn new(start: &Grid, rules: Rules, backend: Backend) -> Self {
        let position = if backend == Backend::PLAIN { Position::Plain(*start) } else { Position::new(start) };
        Self { position, rules, moves: 0, score: 0, fours: 0, from_opening: start.is_opening() }
    }

    pub(crate) fn moves(&self) -> u64 {
        self.moves
    }

    pub(crate) fn board(&self) -> Grid {
        self.position.grid()
    }

    #[inline]
    pub(crate) fn outcome(&self) -> Outcome {
        let Self { moves, score, fours, from_opening, .. } = *self;
        Outcome { board: self.board(), moves, score, fours, from_opening, timing: None }
    }

    /// Plays a step and returns its score. An illegal step changes nothing.
    #[inline]
    pub(crate) fn step(&mut self, Record { step, reward, .. }: Record) -> Result<u64, Error> {
        let strict = self.rules == Rules::Strict;
        let mut next = self.position;
        let (changed, score) = next.slide(step.direction);
        if strict && !changed {
            let reason = format!("sliding {} changes nothing", step.direction);
            return Err(self.refuse(ErrorKind::NoChange, reason));
        }
        if let Some(reward) = reward.filter(|&reward| reward != score) {
            let reason = format!("sliding {} scores {score}, but the reward is {reward}", step.direction);
            return Err(self.refuse(ErrorKind::Score, reason));
        }
        let placed = next.spawn_from(step.cell, step.spawn);
        if strict && placed != Some(step.cell) {
            let reason = format!("cell {} is taken after sliding {}", step.cell, step.direction);
            return Err(self.refuse(ErrorKind::Occupied, reason));
        }
        self.position = next;
        self.moves += 1;
        self.score += score;
        self.fours += u64::from(placed.is_some() & (step.spawn == Spawn::Four));
        Ok(score)
    }

    #[cold]
    fn refuse(&self, kind: ErrorKind, reason: String) -> Error {
        Error::new(kind, reason).in_move(self.moves + 1).on(self.board())
    }

    /// Plays 4x4 steps up to the first illegal one, and returns how many it played.
    #[inline]
    pub(crate) fn run(&mut self, steps: &[PackedStep]) -> usize {
        let done = match self.position {
            Position::Packed(board) if !steps.is_empty() => {
                self.advance(&board.exponents(), rows::play(board, steps, self.rules))
            }
            _ => 0,
        };
        done + steps[done..].iter().take_while(|&&step| self.step(Step::unpack(step).into()).is_ok()).count()
    }

    /// Takes over a leg that a kernel played from the present board, and returns its length.
    #[inline]
    pub(super) fn advance(&mut self, from: &[u8; 16], leg: Leg) -> usize {
        self.position = Position::new(&Grid::from_4x4(leg.board));
        self.moves += leg.moves as u64;
        self.score += merged_from_twos(&leg.board) - merged_from_twos(from) - 4 * leg.fours;
        self.fours += leg.fours;
        leg.moves
    }
}

#[derive(Clone, Copy)]
enum Position {
    Packed(Board),
    Plain(Grid),
}

impl Position {
    #[inline]
    fn new(grid: &Grid) -> Self {
        grid.as_4x4().and_then(Board::from_exponents).map_or(Self::Plain(*grid), Self::Packed)
    }

    #[inline]
    fn grid(&self) -> Grid {
        match *self {
            Self::Packed(board) => board.into(),
            Self::Plain(grid) => grid,
        }
    }

    /// Returns whether the board changed, and the score.
    #[inline]
    fn slide(&mut self, direction: Direction) -> (bool, u64) {
        if let Self::Packed(board) = self
            && let Ok((slid, score)) = board.slide(direction)
        {
            return (std::mem::replace(board, slid) != slid, score);
        }
        let before = self.grid();
        let mut grid = before;
        let score = grid.slide(direction);
        *self = Self::Plain(grid);
        (grid != before, score)
    }

    /// Spawns on the first free cell from `cell` on, and returns that cell.
    #[inline]
    fn spawn_from(&mut self, cell: Cell, spawn: Spawn) -> Option<Cell> {
        match self {
            Self::Packed(board) => {
                let free = board.free_cell_from(cell)?;
                *board = board.spawn(free, spawn)?;
                Some(free)
            }
            Self::Plain(grid) => grid.free_cell_from(cell).filter(|&free| grid.spawn(free, spawn)),
        }
    }
}
