//! From boards in order of play to games: the table of the manual.

use super::{
    find::{Found, Marks},
    layout::Layout,
    link::{self, Directions, Link},
    value::Value,
};
use crate::{
    rules::{Board, Direction, Error, ErrorKind, Grid, Place, Shape, Step},
    tape::{Columns, Note, Record, Tape},
};

/// One game after another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Lane {
    state: State,
    last: Option<Grid>,
    draft: Draft,
    /// What the log says of the step from the last board.
    allowed: Directions,
    /// How often that board has come again.
    repeats: u32,
    moves: Option<u64>,
    game: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum State {
    BeforeGames,
    Playing,
    /// The last board came by a slide alone. Its spawn may be next, or its game may end there.
    Slid(Box<Slide>),
    /// After an error, until the next new game. The next boards of a game that failed so early may look like
    /// openings, but have more than this sum.
    Lost {
        opening_sum: Option<u64>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Slide {
    before: Grid,
    direction: Direction,
    place: Place,
    /// If no spawn comes, the board was the start of a new game.
    may_start_game: bool,
}

/// What is not yet on the tape of the present game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Draft {
    /// `None` once the game is on the tape, which is not before it has a step.
    start: Option<Start>,
    steps: Columns,
    idle_moves: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Start {
    board: Grid,
    place: Place,
    /// The log itself says that a game starts here.
    is_announced: bool,
    /// It does so in a way that leaves no doubt.
    is_forced: bool,
}

impl Slide {
    fn as_start(&self, board: Grid) -> Start {
        Start { board, place: self.place, is_announced: false, is_forced: false }
    }
}

impl Lane {
    pub(super) fn new() -> Self {
        let (state, draft) = (State::BeforeGames, Draft::default());
        Self { state, last: None, draft, allowed: Directions::ANY, repeats: 0, moves: None, game: None }
    }

    pub(super) fn last(&self) -> Option<&Grid> {
        self.last.as_ref()
    }

    pub(super) fn has_begun(&self) -> bool {
        self.state != State::BeforeGames
    }

    pub(super) fn is_lost(&self) -> bool {
        matches!(self.state, State::Lost { .. })
    }

    /// The board of a game that has begun on the tape and not ended.
    pub(super) fn game_on_tape(&self) -> Option<Shape> {
        let is_in_game = matches!(self.state, State::Playing | State::Slid(_));
        self.last.filter(|_| is_in_game && self.draft.start.is_none()).map(|board| board.shape())
    }

    /// Whether a game is under way, and nothing here holds a place.
    pub(super) fn is_in_mid_game(&self) -> bool {
        self.state == State::Playing && self.draft.start.is_none()
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.draft.steps.bytes()
    }

    fn stepless_start(&self) -> Option<Start> {
        self.draft.start.filter(|_| self.state == State::Playing && self.draft.steps.packed.is_empty())
    }

    /// The usual case of `take`: in mid-game, a 4x4 board repeats the last or follows it by a step. Otherwise it does
    /// nothing, and returns false.
    #[inline(always)]
    pub(super) fn take_usual(&mut self, next: Board, marks: Marks, layout: &Layout, tape: &mut Tape) -> bool {
        let has_step = self.draft.start.is_none() || !self.draft.steps.packed.is_empty();
        let allowed = self.allowed_by(marks, layout);
        let (State::Playing, Some(grid), true) = (&self.state, &mut self.last, has_step) else {
            return false;
        };
        let Some(last) = link::packed(grid).filter(|_| next != Board::EMPTY && !is_forced(marks, layout))
        else {
            return false;
        };
        if next == last {
            self.allowed = marks.direction.unwrap_or(self.allowed);
            self.repeat(layout.echoes);
        } else if let Some(step) = link::packed_step(last, next, allowed) {
            *grid = next.into();
            if link::packed_step(last, next, others(allowed, step)).is_some() {
                self.draft.steps.mark_next_as_guess();
            }
            self.draft.steps.packed.push(step.pack());
            (self.allowed, self.repeats) = (marks.direction.unwrap_or(Directions::ANY), 0);
        } else {
            return false;
        }
        self.is_announced_by(marks);
        tape.notes.boards_found += 1;
        tape.notes.boards_checked += 1;
        true
    }

    /// What the log says of the step to the board that has these marks.
    #[inline(always)]
    fn allowed_by(&self, marks: Marks, layout: &Layout) -> Directions {
        let is_late = layout.direction.as_ref().is_some_and(|field| field.is_late);
        if is_late { marks.direction.unwrap_or(Directions::ANY) } else { self.allowed }
    }

    pub(super) fn take(&mut self, found: Found, marks: Marks, layout: &Layout, tape: &mut Tape) {
        let is_forced = is_forced(marks, layout);
        // Arrays of games are padded with empty boards.
        if found.board.as_ref().is_ok_and(Grid::is_empty) && !is_forced {
            return;
        }
        let is_announced = self.is_announced_by(marks) || is_forced;
        let allowed = self.allowed_by(marks, layout);
        let is_repeat = found.board.as_ref().is_ok_and(|next| self.last() == Some(next));
        self.allowed = marks.direction.unwrap_or(if is_repeat { self.allowed } else { Directions::ANY });
        let (place, steps) = (found.place, self.state == State::Playing);
        tape.notes.boards_found += 1;
        match found.board {
            Err(error) => self.damage(error.at(place), is_announced, tape),
            Ok(board) if is_forced => self.start(Start { board, place, is_announced, is_forced }, tape),
            Ok(_) if is_repeat => self.repeat(layout.echoes),
            Ok(board) => self.go_on(Start { board, place, is_announced, is_forced }, allowed, tape),
        }
        tape.notes.boards_checked += u64::from(steps || !self.is_lost());
    }

    /// Whether the log's count of moves starts again here, or its game's number changes.
    #[inline(always)]
    fn is_announced_by(&mut self, marks: Marks) -> bool {
        // A count that only goes back is the mark of an undo.
        let restarts =
            marks.moves.zip(self.moves).is_some_and(|(new, old)| new == 0 || (new == 1 && old > 1));
        self.moves = marks.moves.or(self.moves);
        std::mem::replace(&mut self.game, marks.game) != marks.game && marks.game.is_some() || restarts
    }

    #[inline]
    fn repeat(&mut self, echoes: u32) {
        self.repeats = (self.repeats + 1) % (echoes + 1);
        if self.repeats == 0 && self.state == State::Playing && !self.last().is_some_and(Grid::is_over) {
            self.draft.idle_moves += 1;
        }
    }

    /// Takes a board that differs from the last. If it proves to start a game, `next` is that start.
    #[inline(always)]
    fn go_on(&mut self, next: Start, allowed: Directions, tape: &mut Tape) {
        self.repeats = 0;
        if let (State::Playing, Some(last)) = (&self.state, &self.last)
            && let Some(step) = link::step(last, &next.board, allowed)
            && !(self.draft.steps.packed.is_empty() && self.completes_opening(&next.board, allowed))
        {
            if link::step(last, &next.board, others(allowed, step)).is_some() {
                self.draft.steps.mark_next_as_guess();
            }
            return self.step(step, next.board);
        }
        self.go_on_otherwise(next, allowed, tape);
    }

    #[inline(always)]
    fn step(&mut self, step: Step, next: Grid) {
        self.draft.steps.push(next.shape(), step.into());
        self.last = Some(next);
    }

    /// Whether the game so far is one tile, to which this board adds another.
    fn completes_opening(&self, next: &Grid, allowed: Directions) -> bool {
        let Some(Start { board, .. }) = self.stepless_start() else { return false };
        let is_step =
            matches!(Link::between(&board, next), Link::Step(ways) if ways.and(allowed) != Directions::NONE);
        next.is_opening()
            && link::new_tile(&board, next).is_some()
            && (allowed == Directions::ANY || !is_step)
    }

    fn go_on_otherwise(&mut self, next: Start, allowed: Directions, tape: &mut Tape) {
        let Some(last) = self.last else {
            // After a first board that could not be read, the second starts no game.
            let is_start = self.state == State::BeforeGames || next.is_announced || next.board.is_opening();
            self.last = Some(next.board);
            if is_start {
                self.start(next, tape);
            }
            return;
        };
        let link = Link::between(&last, &next.board);
        let is_new_game =
            !matches!(link, Link::Step(_)) && (next.is_announced || link::starts_game(&last, &next.board));
        match self.state.clone() {
            State::Slid(slide) => self.after_slide(&slide, next, allowed, is_new_game, tape),
            State::Playing if self.completes_opening(&next.board, allowed) => {
                self.draft.start = self.draft.start.map(|start| Start { board: next.board, ..start });
                self.last = Some(next.board);
            }
            State::Playing => self.after_step(last, link, next, allowed, is_new_game, tape),
            State::Lost { opening_sum: Some(sum) } if !next.is_announced => {
                if next.board.is_opening() && link::sum(&next.board) <= sum && !matches!(link, Link::Slide(_))
                {
                    return self.start(next, tape);
                }
                if (link != Link::Mismatch && !link::is_early(&next.board)) || link::tiles(&next.board) > 4 {
                    self.state = State::Lost { opening_sum: None };
                }
                self.last = Some(next.board);
            }
            _ if is_new_game || (link == Link::Mismatch && next.board.is_opening()) => self.start(next, tape),
            _ => self.last = Some(next.board),
        }
    }

    fn after_slide(
        &mut self,
        slide: &Slide,
        next: Start,
        allowed: Directions,
        is_new_game: bool,
        tape: &mut Tape,
    ) {
        let Some(slid) = self.last else { return };
        if let Some((cell, spawn)) = link::new_tile(&slid, &next.board) {
            self.state = State::Playing;
            self.step(Step { direction: slide.direction, cell, spawn }, next.board);
        } else if slide.may_start_game {
            (self.state, self.last) = (State::Playing, Some(slide.before));
            self.start(slide.as_start(slid), tape);
            self.go_on(next, allowed, tape);
        } else if is_new_game {
            self.start(next, tape);
        } else {
            let reason = format!("no tile appears after sliding {}, yet the game goes on", slide.direction);
            self.fail(refusal(ErrorKind::Mismatch, &reason, slide.before, slid).at(slide.place), tape);
        }
    }

    fn after_step(
        &mut self,
        last: Grid,
        link: Link,
        next: Start,
        allowed: Directions,
        is_new_game: bool,
        tape: &mut Tape,
    ) {
        if let Link::Slide(ways) = link
            && let Some(direction) = ways.and(allowed).first().filter(|_| !next.is_announced)
        {
            let may_start_game = is_new_game && allowed == Directions::ANY;
            self.state =
                State::Slid(Box::new(Slide { before: last, direction, place: next.place, may_start_game }));
            self.last = Some(next.board);
            return;
        }
        // A board in mid-game that nothing follows is no game.
        let is_alone = !link::is_early(&last)
            && self.stepless_start().is_some_and(|start| !(start.is_announced && next.is_announced));
        if is_new_game && !is_alone {
            return self.start(next, tape);
        }
        let (kind, reason) = match link {
            Link::Spawn => (ErrorKind::NoChange, "a tile appears, but nothing slides".into()),
            Link::Step(ways) | Link::Slide(ways) if let Some(way) = ways.first() => (
                ErrorKind::Mismatch,
                format!("the boards show a slide {way}, but the log has another direction"),
            ),
            _ => (ErrorKind::Mismatch, "no slide and spawn lead to this board".into()),
        };
        let error = refusal(kind, &reason, last, next.board).at(next.place);
        if last.is_over() && !is_alone {
            // Nothing can follow, so this was meant to start the next game.
            self.damage(error, true, tape);
            self.lose_after_start(&next.board);
        } else if is_alone {
            self.fail(error, tape);
            self.lose_after_start(&last);
            self.go_on_otherwise(next, allowed, tape);
        } else {
            self.fail(error, tape);
        }
    }

    /// A bad first board that has few tiles was meant as an opening, and its game goes on after it.
    fn lose_after_start(&mut self, start: &Grid) {
        const LEAST_OPENING_SUM: u64 = 4;
        self.last = Some(*start).filter(|start| link::tiles(start) <= 3);
        self.state = State::Lost { opening_sum: self.last.map(|_| LEAST_OPENING_SUM) };
    }

    fn start(&mut self, start: Start, tape: &mut Tape) {
        self.end_game(tape);
        self.draft.start = Some(start);
        (self.state, self.last, self.repeats) = (State::Playing, Some(start.board), 0);
    }

    /// Puts what it has of a game that has a step on the tape.
    pub(super) fn flush(&mut self, tape: &mut Tape) {
        if !self.draft.steps.packed.is_empty() || self.game_on_tape().is_some() {
            self.write(tape);
        }
    }

    fn write(&mut self, tape: &mut Tape) {
        if let Some(Start { board, place, .. }) = self.draft.start.take() {
            tape.begin(&board, place);
        }
        tape.columns.append_steps(&mut self.draft.steps);
        tape.add_idle_moves(std::mem::take(&mut self.draft.idle_moves));
    }

    pub(super) fn end_game(&mut self, tape: &mut Tape) {
        let (stepless, slid) = (self.stepless_start(), self.last);
        let slide = match std::mem::replace(&mut self.state, State::Lost { opening_sum: None }) {
            State::BeforeGames | State::Lost { .. } => return,
            State::Playing => None,
            State::Slid(slide) => Some(slide),
        };
        if let Some(start) = stepless.filter(|start| !start.is_forced) {
            tape.notes.add(Note::Stepless, start.place);
        }
        self.write(tape);
        if let Some(slide) = slide.as_ref().filter(|slide| !slide.may_start_game) {
            tape.step(
                Record { direction: slide.direction, tile: None, millis: None, reward: None },
                slide.place,
            );
        }
        tape.end();
        if let Some((slide, board)) = slide.zip(slid).filter(|(slide, _)| slide.may_start_game) {
            self.start(slide.as_start(board), tape);
            self.end_game(tape);
        }
    }

    /// Takes a board that cannot be read. After a game that is over, it is the start of the next.
    pub(super) fn damage(&mut self, error: Error, is_announced: bool, tape: &mut Tape) {
        let is_in_game = matches!(self.state, State::Playing | State::Slid(_));
        if is_in_game && !is_announced && !self.last.is_some_and(|last| last.is_over()) {
            self.fail(error, tape);
        } else if !self.is_lost() || is_announced {
            self.end_game(tape);
            tape.fail(error);
            (self.state, self.last) = (State::Lost { opening_sum: None }, None);
        }
    }

    #[cold]
    fn fail(&mut self, error: Error, tape: &mut Tape) {
        self.write(tape);
        tape.fail_step(error);
        self.state =
            State::Lost { opening_sum: self.last.filter(link::is_early).map(|last| link::sum(&last)) };
    }
}

/// The allowed directions but for that of the step.
#[inline(always)]
fn others(allowed: Directions, step: Step) -> Directions {
    allowed.and(Directions::matching(|way| way != step.direction))
}

/// In our own CSV, move 0 starts a game whatever its board.
#[inline(always)]
fn is_forced(marks: Marks, layout: &Layout) -> bool {
    layout.is_own && marks.moves == Some(0) && marks.game.is_some()
}

#[cold]
pub(super) fn refusal(kind: ErrorKind, reason: &str, before: Grid, after: Grid) -> Error {
    Error::new(kind, format!("{reason}: from {before} to {after}")).on(before).leading_to(after)
}
