//! The plain parser: a state machine over tokens. It explains every error, and calls the fast paths for ordinary text.

use fearless_simd::Level;

use super::{
    board_line, cut,
    lexer::{Kind, Lexer, Token},
    line,
    scan::{Scanner, Scratch},
    tiles::{BOARD_TILES, Tile, Tiles},
    titles::{TitleDecision, Titles},
};
use crate::{
    format::{
        Format,
        cursor::{Cursor, LOOKAHEAD},
        parser::Grammar,
    },
    rules::{Cell, Direction, Error, Grid, Place, Shape, Spawn, Step},
    tape::Tape,
};

/// How many numbers follow a direction: the cell and the spawn.
const STEP_NUMBERS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Board,
    Direction,
    Cell(Direction),
    Spawn(Direction, Cell),
    /// After headings, which end the game if a board or the end of the text comes next.
    Headings,
    /// Error recovery: skipping to the next board. The next `unread` numbers may still belong to the failed game.
    Lost {
        unread: usize,
    },
}

#[derive(Clone)]
pub(super) struct Script {
    lexer: Lexer,
    scanner: Option<Scanner>,
    state: State,
    tiles: Tiles,
    /// The title lines so far, or `None` once the first board has been read.
    titles: Option<Titles>,
    /// The deferred error of the first heading line, to be reported if no board follows the headings.
    heading: Option<Error>,
    step_place: Place,
    after_last_token: Place,
}

impl Grammar for Script {
    fn feed(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        let scratch = &mut Scratch::new();
        // The tight scan stopped only because the last chunk ended, so try it again in this one.
        if let Some(scanner) = &mut self.scanner {
            scanner.start_afresh();
        }
        while !tape.is_full()
            && let Some(token) = self.lexer.next(cursor)
        {
            if token.starts_line
                && !matches!(token.kind, Kind::Direction(_))
                && self.start_line(&token, cursor, tape)
            {
                continue;
            }
            if let (State::Direction, Kind::Direction(_), Some(scanner)) =
                (self.state, token.kind, &mut self.scanner)
                && scanner.scan(token.mark, cursor, tape, scratch)
            {
                self.tiles.clear();
                self.take_usual_games(cursor, tape, scratch);
            } else {
                self.accept(&token, cursor, tape);
            }
            self.after_last_token = cursor.place();
        }
        // If the next chunk starts with a board, end this game now, so that the state matches that chunk's guess.
        if !tape.is_full() && cursor.is_at_cut() && line::is_board(cursor.line_from(cursor.mark())) {
            self.meet_board(tape);
        }
    }

    fn finish(&mut self, _: &mut Cursor<'_>, tape: &mut Tape) {
        self.settle_title(Titles::end_line, tape);
        match self.state {
            State::Direction | State::Headings => self.end(tape),
            State::Lost { .. } if self.tiles.len() == BOARD_TILES => {
                self.begin(tape);
                tape.end();
            }
            State::Lost { .. } => {}
            State::Board if self.tiles.len() == 0 => {
                tape.fail_unrecognised(
                    self.titles
                        .take()
                        .and_then(Titles::into_error)
                        .unwrap_or_else(|| Error::no_game(self.lexer.has_seen_comment)),
                );
            }
            State::Board | State::Cell(_) | State::Spawn(..) => {
                self.fail(
                    Error::unexpected("the end of the input", self.expected()).at(self.after_last_token),
                    tape,
                );
            }
        }
    }

    fn open_game(&self) -> Option<Shape> {
        matches!(self.state, State::Direction | State::Cell(_) | State::Spawn(..) | State::Headings)
            .then_some(Shape::CLASSIC)
    }

    fn find_cut(&self, text: &[u8]) -> Option<(usize, Self)> {
        let at_board = cut::find_board(text).map(|cut| (cut, State::Board));
        let (cut, state) = at_board.or_else(|| Some((cut::find_step(text)?, State::Direction)))?;
        Some((cut, Self { state, titles: None, ..self.clone() }))
    }

    fn confirms(&self, guess: &Self) -> bool {
        self.state == guess.state
            && self.titles.is_none()
            && self.lexer.is_between_tokens()
            && (self.state == State::Direction || self.tiles.len() == 0)
    }
}

impl Script {
    pub(super) fn new(vectors: Option<Level>) -> Self {
        Self {
            lexer: Lexer::default(),
            scanner: vectors.map(Scanner::new),
            state: State::Board,
            tiles: Tiles::new(),
            titles: Some(Titles::default()),
            heading: None,
            step_place: Place::START,
            after_last_token: Place::START,
        }
    }

    /// The fast path after a game's steps, for games that each have an opening on one line and tight steps on the next.
    #[inline]
    fn take_usual_games(&mut self, cursor: &mut Cursor<'_>, tape: &mut Tape, scratch: &mut Scratch) {
        let Some(scanner) = &mut self.scanner else { return };
        while !tape.is_full()
            && let Some((start, place)) = board_line::read_opening_line(cursor)
        {
            tape.end();
            tape.begin(&Grid::from_4x4(start), place);
            if !scanner.scan_next_line(cursor, tape, scratch) {
                return;
            }
        }
    }

    /// Looks ahead for a heading or a board on the line that this token starts. Returns true if it consumed the token.
    #[inline]
    fn start_line(&mut self, token: &Token, cursor: &Cursor<'_>, tape: &mut Tape) -> bool {
        let is_small_tile = |pair: &[u8; 2]| matches!(pair, [b' ' | b',', b'0'..=b'9']);
        let is_plainly_row = matches!(token.kind, Kind::Number(_))
            && matches!(cursor.rest().first_chunk::<7>(), Some([tiles @ .., b' ' | b','])
                if tiles.as_chunks().0.iter().all(is_small_tile));
        if self.state == State::Direction && is_plainly_row {
            return false;
        }
        let text = cursor.line_from(token.mark);
        match self.state {
            State::Direction | State::Headings if text.len() < LOOKAHEAD / 2 && line::is_heading(text) => {
                let error = self.heading.take().unwrap_or_else(|| token.unexpected(cursor, &self.expected()));
                self.state = State::Headings;
                self.heading = Some(error);
                self.lexer.skip_line();
                return true;
            }
            State::Headings if line::is_row(text) => self.meet_board(tape),
            _ if line::is_board(text) => self.meet_board(tape),
            // A numbered step, such as `4. w 9 2`, must not end its game as if a board had begun.
            State::Direction if token.is_numeric() && !line::is_row(text) && line::may_be_steps(text) => {
                self.reject(token, cursor, tape);
                return true;
            }
            _ => {}
        }
        false
    }

    /// Ends the current game, or fails it if it is incomplete, because the next token starts a board.
    fn meet_board(&mut self, tape: &mut Tape) {
        self.settle_title(Titles::end_line, tape);
        match self.state {
            State::Direction | State::Headings => self.end(tape),
            State::Lost { .. } if self.tiles.len() == BOARD_TILES => {
                self.begin(tape);
                self.end(tape);
            }
            State::Lost { .. } => {}
            State::Board if self.tiles.len() == 0 => {}
            State::Board | State::Cell(_) | State::Spawn(..) => {
                self.fail(
                    Error::unexpected("the next board", self.expected()).at(self.after_last_token),
                    tape,
                );
            }
        }
        self.tiles.clear();
        self.state = State::Board;
    }

    #[inline]
    fn end(&mut self, tape: &mut Tape) {
        tape.end();
        if let Some(place) = self.heading.take().and_then(|heading| heading.place()) {
            tape.remark(
                "skipped a line of text between games, and any more after it".into(),
                Place { column: 1, ..place },
            );
        }
    }

    #[inline(always)]
    fn accept(&mut self, token: &Token, cursor: &mut Cursor<'_>, tape: &mut Tape) {
        if let Some(error) = self.heading.take() {
            self.fail(error, tape);
            self.tiles.clear();
            self.state = State::Lost { unread: STEP_NUMBERS };
        }
        if let State::Lost { .. } = self.state
            && self.seek(token, cursor, tape)
        {
            return;
        }
        if self.state == State::Direction && token.starts_line && token.is_numeric() {
            tape.end();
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
                self.begin_at(&start, token.mark.place, tape);
            }
            (State::Board, _) if tile.is_some() => {
                self.tiles.push(tile);
                if self.tiles.len() == BOARD_TILES {
                    self.begin(tape);
                }
            }
            (State::Direction, Kind::Direction(direction)) => {
                self.tiles.clear();
                self.state = State::Cell(direction);
                self.step_place = token.mark.place;
            }
            (State::Cell(direction), Kind::Number(number @ 1..=16)) => {
                self.tiles.push(tile);
                self.state = State::Spawn(direction, Cell::from_bits(number as u8 - 1));
            }
            (State::Spawn(direction, cell), Kind::Number(value @ (2 | 4))) => {
                self.tiles.push(tile);
                tape.step(
                    Step { direction, cell, spawn: Spawn::four_if(value == 4) }.into(),
                    self.step_place,
                );
                self.state = State::Direction;
            }
            _ => self.reject(token, cursor, tape),
        }
    }

    fn begin(&mut self, tape: &mut Tape) {
        let (start, place) = self.tiles.board();
        self.tiles.claim_first();
        self.begin_at(&start, place, tape);
    }

    #[inline]
    fn begin_at(&mut self, start: &Grid, place: Place, tape: &mut Tape) {
        if let Some(titles) = &self.titles {
            titles.warn(tape);
            self.titles = None;
        }
        if let Some(scanner) = &mut self.scanner {
            scanner.start_afresh();
        }
        tape.begin(start, place);
        self.state = State::Direction;
    }

    fn expected(&self) -> String {
        match self.state {
            State::Board | State::Lost { .. } => {
                format!("tile {} of 16 (0, or a power of two from 2 to 2^30)", self.tiles.len() + 1)
            }
            State::Direction | State::Headings => {
                "a direction (w, a, s or d), or a board at the start of a line".into()
            }
            State::Cell(_) => "a cell (1 to 16)".into(),
            State::Spawn(..) => "a spawn value (2 or 4)".into(),
        }
    }

    fn fail(&mut self, error: Error, tape: &mut Tape) {
        match self.open_game() {
            Some(_) => tape.fail_step(error),
            None if self.titles.is_some() => tape.fail(Format::list_after(error)),
            None => tape.fail(error),
        }
    }

    #[cold]
    fn reject(&mut self, token: &Token, cursor: &Cursor<'_>, tape: &mut Tape) {
        let error = token.unexpected(cursor, &self.expected());
        match &mut self.titles {
            Some(titles) if !token.is_overlong && self.tiles.all_on_line(token.mark.place.line) => {
                titles.hold(error, self.tiles.len())
            }
            _ => self.fail(error, tape),
        }
        let unread = match self.state {
            State::Board => {
                self.tiles.claim_first();
                BOARD_TILES - self.tiles.len()
            }
            State::Cell(_) => STEP_NUMBERS,
            State::Spawn(..) => 1,
            State::Direction | State::Headings | State::Lost { .. } => 0,
        };
        self.tiles.mark_failed();
        self.state = State::Lost { unread };
        self.pass_over(token, cursor, tape);
    }

    /// Handles a token during error recovery. Returns false if a new game has begun, so the token is not consumed.
    #[cold]
    fn seek(&mut self, token: &Token, cursor: &Cursor<'_>, tape: &mut Tape) -> bool {
        if token.starts_line {
            self.settle_title(Titles::end_line, tape);
        }
        // Resolve an ambiguous board: a 17th number means that it starts on a later line. Any other token accepts it.
        if self.tiles.len() == BOARD_TILES && token.is_numeric() {
            self.tiles.claim_first();
            self.tiles.drop_to_next_start();
        } else if self.tiles.len() == BOARD_TILES {
            self.begin(tape);
        }
        let is_lost = matches!(self.state, State::Lost { .. });
        if is_lost {
            self.pass_over(token, cursor, tape);
        }
        is_lost
    }

    fn pass_over(&mut self, token: &Token, cursor: &Cursor<'_>, tape: &mut Tape) {
        let State::Lost { unread } = &mut self.state else { return };
        self.tiles.push(Tile::from_token(token).map(|tile| tile.of_failed_game(*unread > 0)));
        self.tiles.drop_to_next_start();
        *unread = match token.kind {
            Kind::Number(_) | Kind::BadNumber | Kind::Dash => unread.saturating_sub(1),
            Kind::Direction(_) => STEP_NUMBERS,
            Kind::Word => unread.saturating_sub(1).max(STEP_NUMBERS),
        };
        self.settle_title(|titles| titles.count(token, cursor), tape);
        if self.tiles.len() == BOARD_TILES && !self.tiles.is_doubtful() {
            self.begin(tape);
        }
    }

    /// If the current line's error is deferred, asks `decide` whether it is a title, and skips it or reports the error.
    fn settle_title(&mut self, decide: impl FnOnce(&mut Titles) -> TitleDecision, tape: &mut Tape) {
        let Some(titles) = self.titles.as_mut().filter(|titles| titles.is_holding()) else { return };
        match decide(titles) {
            TitleDecision::Undecided => {}
            TitleDecision::Title => self.state = State::Board,
            TitleDecision::Bad(error) => self.fail(error, tape),
        }
    }
}
