//! Says why some boards are no game.

use super::{Seen, fit::Fit};
use crate::{
    format::boards::{lane::refusal, link::Link},
    rules::{Cell, Direction, Error, ErrorKind, Grid, Spawn},
};

/// Boards that are no game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in super::super) struct Scattered {
    pub(in super::super) boards: usize,
    cause: Cause,
    /// The first two that do not follow.
    pair: Box<[Seen; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Order,
    NoSpawn,
    Unknown,
}

impl Scattered {
    /// `None` if the boards are a game, good or bad, or are all the same.
    pub(super) fn of(seen: &[Seen], fit: &Fit) -> Option<Self> {
        if fit.is_good() {
            return None;
        }
        let boards: Vec<(&Seen, Grid)> =
            seen.iter().filter_map(|one| Some((one, one.board.filter(|board| !board.is_empty())?))).collect();
        let is_apart = |[(_, last), (_, next)]: &&[(&Seen, Grid); 2]| {
            !matches!(Link::between(last, next), Link::Step(_) | Link::Same)
        };
        let pairs: Vec<_> = boards.array_windows().filter(is_apart).take(32).collect();
        let pair = Box::new(pairs.first()?.map(|(one, _)| *one));
        // Many boards after a slide follow by chance, where the slide left the spawn in its place.
        let slid_pairs = pairs.iter().filter(|[(_, last), (_, next)]| follows_spawn(last, next)).count();
        let cause = match fit.steps {
            _ if slid_pairs >= 3 && 4 * slid_pairs >= 3 * pairs.len() => Cause::NoSpawn,
            0 if fit.slides > 0 && fit.faults == 0 => return None,
            1.. if fit.faults < 3 || 2 * fit.steps >= 3 * fit.faults || fit.longest >= 8 => return None,
            steps if 2 * steps > fit.faults => Cause::Order,
            _ => Cause::Unknown,
        };
        Some(Self { boards: boards.len(), cause, pair })
    }

    pub(in super::super) fn error(&self) -> Error {
        let ([last, next], count) = (*self.pair, self.boards);
        let reason = match self.cause {
            Cause::Order => format!(
                "the {count} boards make steps that are each good, but are out of order, as in a shuffled buffer"
            ),
            Cause::NoSpawn => format!("no spawn was logged: the {count} boards are those after a slide only"),
            Cause::Unknown => {
                format!("the {count} boards do not follow one another, as the first pair shows")
            }
        };
        match last.board.zip(next.board).filter(|_| self.cause == Cause::Unknown) {
            Some((last, next)) => refusal(ErrorKind::Mismatch, &reason, last, next),
            None => Error::new(ErrorKind::Mismatch, reason),
        }
        .at(next.place)
    }
}

/// Whether a spawn and then a slide lead from one board to the other.
fn follows_spawn(last: &Grid, next: &Grid) -> bool {
    let spawns =
        (0..last.exponents().len() as u8).flat_map(|cell| Spawn::ALL.map(|spawn| (Cell(cell), spawn)));
    spawns.into_iter().any(|(cell, spawn)| {
        let mut board = *last;
        board.spawn(cell, spawn) && Direction::ALL.into_iter().any(|way| board.slid(way) == *next)
    })
}
