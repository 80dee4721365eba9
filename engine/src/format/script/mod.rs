//! Move scripts. This plain parser reads every form and explains every error; it hands runs of ordinary
//! steps to the vectorised [`scan`].

mod board_line;
mod cut;
mod lexer;
mod scan;
#[cfg(test)]
mod tests;
mod tiles;
mod titles;

use fearless_simd::Level;

pub(super) use self::{
    cut::{find_cut, has_board},
    tiles::MAX_TILE,
};
use self::{
    lexer::{Kind, Lexer, Token},
    scan::Scanner,
    tiles::{BOARD_TILES, Tile, Tiles},
    titles::{Titles, Verdict},
};
use super::{KNOWN_FORMATS, Mark, Sink, cursor::Cursor, no_game};
use crate::{Cell, Direction, Error, Grid, Place, Spawn, Step};

/// The numbers that follow a direction.
const STEP_NUMBERS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Board,
    Direction,
    Cell(Direction),
    Spawn(Direction, Cell),
    /// After an error, seeking a board. The failed game has a use for the next `owed` numbers.
    Lost {
        owed: usize,
    },
}

pub(super) struct Script {
    lexer: Lexer,
    scanner: Option<Scanner>,
    state: State,
    tiles: Tiles,
    /// Present until the first board.
    titles: Option<Titles>,
    moves: u64,
    step_place: Place,
    after_last_token: Place,
}

impl Script {
    pub(super) fn new(vectors: Option<Level>, at_top: bool) -> Self {
        Self {
            lexer: Lexer::default(),
            scanner: vectors.map(Scanner::new),
            state: State::Board,
            tiles: Tiles::new(),
            titles: at_top.then(Titles::default),
            moves: 0,
            step_place: Place::START,
            after_last_token: Place::START,
        }
    }

    pub(super) fn feed(&mut self, cursor: &mut Cursor<'_>, sink: &mut impl Sink) {
        while !sink.is_full()
            && let Some(token) = self.lexer.next(cursor)
        {
            self.accept(&token, cursor, sink);
            self.after_last_token = cursor.place();
        }
    }

    pub(super) fn finish(&mut self, sink: &mut impl Sink) {
        self.settle_title(Titles::end_line, sink);
        match self.state {
            State::Direction => sink.end(),
            State::Lost { .. } if self.tiles.len() == BOARD_TILES => {
                self.begin(sink);
                sink.end();
            }
            State::Lost { .. } => {}
            State::Board if self.tiles.len() == 0 => {
                sink.fail(self.titles.take().and_then(Titles::into_error).unwrap_or_else(no_game));
            }
            State::Board | State::Cell(_) | State::Spawn(..) => {
                let error =
                    Error::unexpected("the end of the input", self.expected()).at(self.after_last_token);
                sink.fail(self.in_context(error));
            }
        }
    }

    #[inline(always)]
    fn accept(&mut self, token: &Token, cursor: &mut Cursor<'_>, sink: &mut impl Sink) {
        if let State::Lost { .. } = self.state
            && self.seek(token, cursor, sink)
        {
            return;
        }
        if self.state == State::Direction && token.starts_line && token.is_numeric() {
            sink.end();
            self.tiles.clear();
            self.state = State::Board;
        }
        let tile = Tile::from_token(token);
        match (self.state, token.kind) {
            (State::Board, Kind::Number(first))
                if self.scanner.is_some()
                    && self.tiles.len() == 0
                    && let Some(start) = board_line::read(first, cursor) =>
            {
                self.begin_at(&start, token.mark, sink);
            }
            (State::Board, _) if tile.is_some() => {
                self.tiles.push(tile);
                if self.tiles.len() == BOARD_TILES {
                    self.begin(sink);
                }
            }
            (State::Direction, Kind::Direction(direction)) => {
                self.tiles.clear();
                match self.scanner.as_mut().map_or(0, |scanner| scanner.scan(direction, cursor, sink)) {
                    0 => (self.state, self.step_place) = (State::Cell(direction), token.mark.place),
                    steps => self.moves += steps as u64,
                }
            }
            (State::Cell(direction), Kind::Number(number @ 1..=16)) => {
                self.tiles.push(tile);
                self.state = State::Spawn(direction, Cell(number as u8 - 1));
            }
            (State::Spawn(direction, cell), Kind::Number(value @ (2 | 4))) => {
                self.tiles.push(tile);
                sink.step(
                    Step { direction, cell, spawn: Spawn::four_if(value == 4) }.into(),
                    self.step_place,
                );
                self.moves += 1;
                self.state = State::Direction;
            }
            _ => self.reject(token, cursor, sink),
        }
    }

    fn begin(&mut self, sink: &mut impl Sink) {
        let (start, mark) = self.tiles.board();
        self.tiles.claim_first();
        self.begin_at(&start, mark, sink);
    }

    #[inline]
    fn begin_at(&mut self, start: &Grid, mark: Mark, sink: &mut impl Sink) {
        if let Some(titles) = &self.titles {
            titles.warn(sink);
            self.titles = None;
        }
        sink.begin(start, mark);
        (self.state, self.moves) = (State::Direction, 0);
    }

    fn expected(&self) -> String {
        match self.state {
            State::Board | State::Lost { .. } => {
                format!("tile {} of 16 (0, or a power of two from 2 to 2^30)", self.tiles.len() + 1)
            }
            State::Direction => "a direction (w, a, s or d), or a board at the start of a line".into(),
            State::Cell(_) => "a cell (1 to 16)".into(),
            State::Spawn(..) => "a spawn value (2 or 4)".into(),
        }
    }

    fn in_context(&self, error: Error) -> Error {
        match self.state {
            State::Direction | State::Cell(_) | State::Spawn(..) => error.in_move(self.moves + 1),
            _ if self.titles.is_some() => error.with_hint(KNOWN_FORMATS),
            _ => error,
        }
    }

    #[cold]
    fn reject(&mut self, token: &Token, cursor: &Cursor<'_>, sink: &mut impl Sink) {
        let error = self.in_context(token.unexpected(cursor, &self.expected()));
        match &mut self.titles {
            Some(titles) if !token.is_overlong && self.tiles.all_on_line(token.mark.place.line) => {
                titles.hold(error, self.tiles.len())
            }
            _ => sink.fail(error),
        }
        let owed = match self.state {
            State::Board => {
                self.tiles.claim_first();
                BOARD_TILES - self.tiles.len()
            }
            State::Cell(_) => STEP_NUMBERS,
            State::Spawn(..) => 1,
            State::Direction | State::Lost { .. } => 0,
        };
        self.tiles.mark_owed();
        self.state = State::Lost { owed };
        self.pass_over(token, cursor, sink);
    }

    /// Takes a token while lost. Returns false if the parser has found its way, and must read the token.
    #[cold]
    fn seek(&mut self, token: &Token, cursor: &Cursor<'_>, sink: &mut impl Sink) -> bool {
        if token.starts_line {
            self.settle_title(Titles::end_line, sink);
        }
        // A doubtful board is a board after all if no further number follows it.
        if self.tiles.len() == BOARD_TILES && token.is_numeric() {
            self.tiles.claim_first();
            self.tiles.drop_to_next_start();
        } else if self.tiles.len() == BOARD_TILES {
            self.begin(sink);
        }
        let is_lost = matches!(self.state, State::Lost { .. });
        if is_lost {
            self.pass_over(token, cursor, sink);
        }
        is_lost
    }

    fn pass_over(&mut self, token: &Token, cursor: &Cursor<'_>, sink: &mut impl Sink) {
        let State::Lost { owed } = &mut self.state else { return };
        self.tiles.push(Tile::from_token(token).map(|tile| tile.owed(*owed > 0)));
        self.tiles.drop_to_next_start();
        *owed = match token.kind {
            Kind::Number(_) | Kind::BadNumber => owed.saturating_sub(1),
            Kind::Direction(_) => STEP_NUMBERS,
            Kind::Word => owed.saturating_sub(1).max(STEP_NUMBERS),
        };
        self.settle_title(|titles| titles.count(token, cursor), sink);
        if self.tiles.len() == BOARD_TILES && !self.tiles.is_doubtful() {
            self.begin(sink);
        }
    }

    /// If the present line may be a title, acts on what `judge` makes of it.
    fn settle_title(&mut self, judge: impl FnOnce(&mut Titles) -> Verdict, sink: &mut impl Sink) {
        let Some(titles) = self.titles.as_mut().filter(|titles| titles.is_holding()) else { return };
        match judge(titles) {
            Verdict::Undecided => {}
            Verdict::Title => self.state = State::Board,
            Verdict::Bad(error) => sink.fail(error),
        }
    }
}
