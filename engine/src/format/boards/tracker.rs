//! From boards in order of play to games on a tape.

use super::link::{ANY_DIRECTION, Cells, Directions, Link};
use crate::{Direction, Error, ErrorKind, Grid, Place, columns::Record, tape::Tape};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Tracker {
    last: Option<Cells>,
    state: State,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    BeforeGames,
    Playing,
    /// The last board came by a slide alone from this one, which is allowed if the game ends there.
    Slid(Cells, Direction, Place),
    /// After an error, until the next new game.
    Lost,
}

impl Tracker {
    pub(super) fn is_in_game(&self) -> bool {
        matches!(self.state, State::Playing | State::Slid(..))
    }

    pub(super) fn holds_place(&self) -> bool {
        matches!(self.state, State::Slid(..))
    }

    pub(super) fn has_begun(&self) -> bool {
        self.state != State::BeforeGames
    }

    /// Takes the next board, which a slide in one of the `allowed` directions should have led to.
    #[inline]
    pub(super) fn board(&mut self, next: Cells, allowed: Directions, place: Place, tape: &mut Tape) {
        // Arrays of games are padded with empty boards.
        if next == [0; 16] {
            return;
        }
        let Some(last) = self.last.replace(next) else {
            return if self.state == State::BeforeGames {
                self.start_game(next, place, tape)
            };
        };
        let allowed = if self.state == State::Playing { allowed } else { ANY_DIRECTION };
        match (Link::between(last, next, allowed), self.state) {
            (Link::Step(step), State::Playing) => tape.step(step.into(), place),
            (Link::NewGame, _) => self.start_game(next, place, tape),
            (Link::Same, _) | (_, State::Lost | State::BeforeGames) => {}
            (Link::Slide(direction), State::Playing) => self.state = State::Slid(last, direction, place),
            (_, State::Slid(before, direction, place)) => {
                let reason = format!("no tile appears after sliding {direction}, yet the game goes on");
                self.refuse(ErrorKind::Mismatch, &reason, [before, last], place, tape);
            }
            (Link::NoChange, _) => {
                self.refuse(
                    ErrorKind::NoChange,
                    "a tile appears, but nothing slides",
                    [last, next],
                    place,
                    tape,
                );
            }
            (Link::Contradiction(direction), _) => {
                let reason =
                    format!("the boards show a slide {direction}, but the log has another direction");
                self.refuse(ErrorKind::Mismatch, &reason, [last, next], place, tape);
            }
            (Link::Mismatch, _) => {
                self.refuse(
                    ErrorKind::Mismatch,
                    "no slide and spawn lead to this board",
                    [last, next],
                    place,
                    tape,
                );
            }
        }
    }

    /// Starts a game on any board.
    pub(super) fn start_game(&mut self, start: Cells, place: Place, tape: &mut Tape) {
        self.end_game(tape);
        tape.begin(&Grid::from_4x4(start), place);
        (self.last, self.state) = (Some(start), State::Playing);
    }

    pub(super) fn end_game(&mut self, tape: &mut Tape) {
        if let State::Slid(_, direction, place) = self.state {
            tape.step(Record { direction, tile: None, millis: None, reward: None }, place);
        }
        if self.is_in_game() {
            tape.end();
            self.state = State::Lost;
        }
    }

    /// Takes a board that cannot be read. After a game that is over, it is the start of the next.
    pub(super) fn damage(&mut self, error: Error, tape: &mut Tape) {
        if self.is_in_game() && !self.last.is_some_and(|last| Grid::from_4x4(last).is_over()) {
            tape.fail_step(error);
        } else if self.state != State::Lost {
            self.end_game(tape);
            tape.fail(error);
            self.last = None;
        }
        self.state = State::Lost;
    }

    /// The same, for an error that ends the reading, and so is told even if its game has had one.
    pub(super) fn give_up(&mut self, error: Error, tape: &mut Tape) {
        if self.state == State::Lost { tape.fail(error) } else { self.damage(error, tape) }
    }

    #[cold]
    fn refuse(&mut self, kind: ErrorKind, reason: &str, boards: [Cells; 2], place: Place, tape: &mut Tape) {
        let [before, after] = boards.map(Grid::from_4x4);
        let error = Error::new(kind, format!("{reason}: from {before} to {after}"));
        tape.fail_step(error.at(place).on(before).leading_to(after));
        self.state = State::Lost;
    }
}
