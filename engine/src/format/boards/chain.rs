//! Decides what each board of a log is: the next position of a game, the start of a new game, or a break.
//!
//! A board that does not follow the last one is a break, unless one of three rules starts a new game:
//!
//! 1. The board is an opening, or the first tile of one.
//! 2. The log announces a game: its game's number changes, or its count of moves starts again.
//! 3. The board is one step from an opening, and the game before it is over or has at least eight steps.
//!
//! The first and the third do not apply to a game that is not over, if the log says that it goes on. Both the reading
//! of a log and the search for its layout go by these rules, and there are no others.

use super::{Cell, Direction, Directions, Grid, Link, Spawn, link};

/// A game with this many steps is past the boards that could be mistaken for the start of another.
pub(super) const ESTABLISHED_STEPS: u8 = 8;

/// What a log's own numbers say of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Said {
    Nothing,
    NewGame,
    /// The game's number stays the same, and its count of moves goes on.
    SameGame,
}

/// What a board is to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Start,
    /// The board adds the second tile to an opening that is logged a tile at a time.
    SecondTile,
    Repeat,
    /// A slide in any of these directions, and then a spawn.
    Step(Directions),
    /// A slide alone. Its spawn may be next, or the game may end here.
    Slide(Directions),
    /// The spawn after such a slide.
    Spawn(Cell, Spawn),
    Break(Link),
}

/// The boards of one game after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Chain {
    pub(super) last: Option<Grid>,
    /// The steps and breaks since the game started, counted up to `ESTABLISHED_STEPS`.
    pub(super) steps: u8,
    awaits_spawn: bool,
}

impl Chain {
    pub(super) fn starting_at(board: Grid) -> Self {
        Self { last: Some(board), ..Self::default() }
    }

    pub(super) fn is_over(&self) -> bool {
        self.last.as_ref().is_some_and(Grid::is_over)
    }

    /// Judges the next board. `allowed` is what the log says of the slide to it.
    pub(super) fn take(&mut self, next: &Grid, allowed: Directions, said: Said) -> Verdict {
        let is_announced = said == Said::NewGame;
        let Some(last) = self.last.replace(*next) else { return Verdict::Start };
        let link = Link::between(&last, next);
        if link == Link::Same {
            return Verdict::Repeat;
        }
        let awaits_spawn = std::mem::take(&mut self.awaits_spawn);
        let is_allowed = |ways: Directions| !awaits_spawn && ways.and(allowed) != Directions::NONE;
        let is_named = allowed != Directions::ANY && matches!(link, Link::Step(ways) if is_allowed(ways));
        let is_opening = self.steps == 0 && next.is_opening() && !is_named;
        let is_free = said == Said::Nothing;
        let verdict = match link {
            _ if awaits_spawn && let Some((cell, spawn)) = link::new_tile(&last, next) => {
                return Verdict::Spawn(cell, spawn);
            }
            _ if is_opening && link::new_tile(&last, next).is_some() => return Verdict::SecondTile,
            Link::Step(ways) if is_allowed(ways) => Verdict::Step(ways.and(allowed)),
            Link::Slide(ways) if is_allowed(ways) && !is_announced => Verdict::Slide(ways.and(allowed)),
            // A step that contradicts the log's direction is a break, even if it looks like an opening.
            Link::Step(_) if !is_announced => Verdict::Break(link),
            _ if is_announced || (self.may_start_at(&last, next) && (is_free || last.is_over())) => {
                self.steps = 0;
                return Verdict::Start;
            }
            _ => Verdict::Break(link),
        };
        self.awaits_spawn = matches!(verdict, Verdict::Slide(_));
        self.count_step();
        verdict
    }

    pub(super) fn count_step(&mut self) {
        self.steps = ESTABLISHED_STEPS.min(self.steps + 1);
    }

    /// The first and the third rule.
    fn may_start_at(&self, last: &Grid, next: &Grid) -> bool {
        let is_first_tile = next.tile_count() == 1 && next.max_tile() <= 4;
        let has_ended = self.steps == ESTABLISHED_STEPS || last.is_over();
        next.is_opening() || is_first_tile || (has_ended && follows_an_opening(next))
    }
}

/// Whether one step leads to this board from some opening. Some logs start a game only there.
pub(super) fn follows_an_opening(board: &Grid) -> bool {
    let spawns = (0..).map(Cell::from_bits).zip(board.exponents()).filter(|(_, tile)| matches!(tile, 1 | 2));
    let is_slid_opening = |slid: Grid| {
        let has_merged = slid.tile_count() == 1 && matches!(slid.max_tile(), 4 | 8);
        (slid.is_opening() || has_merged) && Direction::ALL.into_iter().any(|way| slid.slid(way) == slid)
    };
    board.tile_count() <= 3 && spawns.map(|(cell, _)| board.without(cell)).any(is_slid_opening)
}
