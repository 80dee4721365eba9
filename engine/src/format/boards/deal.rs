//! Deals boards into lanes, where a log has several games going at once.

use super::{
    find::{Found, Marks},
    lane::Lane,
    layout::{Deal, Layout},
    link::{self, Link},
};
use crate::{
    rules::{Board, Error, Grid},
    tape::Tape,
};

/// A game in one of several lanes waits in memory until it ends.
const MAX_HELD_BYTES: usize = 24 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Dealer {
    deal: Deal,
    lanes: Vec<Lane>,
    turn: usize,
    held_bytes: usize,
}

impl Dealer {
    pub(super) fn new(deal: Deal) -> Self {
        Self { deal, lanes: vec![Lane::new(); deal.lanes], turn: 0, held_bytes: 0 }
    }

    /// `None` if there are several.
    pub(super) fn only_lane(&self) -> Option<&Lane> {
        self.lanes.first().filter(|_| self.lanes.len() == 1)
    }

    pub(super) fn has_begun(&self) -> bool {
        self.lanes.iter().any(Lane::has_begun)
    }

    /// Ends the games so far if boards are now to be dealt in another way.
    pub(super) fn change_to(&mut self, deal: Deal, tape: &mut Tape) {
        if deal != self.deal {
            self.end_games(tape);
            *self = Self::new(deal);
        }
    }

    /// Says whether the one lane has taken it.
    #[inline(always)]
    pub(super) fn usual_board(
        &mut self,
        board: Board,
        marks: Marks,
        layout: &Layout,
        tape: &mut Tape,
    ) -> bool {
        let [lane] = &mut self.lanes[..] else { return false };
        lane.take_usual(board, marks, layout, tape)
    }

    pub(super) fn board(&mut self, found: Found, marks: Marks, layout: &Layout, tape: &mut Tape) {
        if let [lane] = &mut self.lanes[..] {
            return lane.take(found, marks, layout, tape);
        }
        // An empty row above a table is no lane's padding.
        if self.turn == 0 && found.board.as_ref().is_ok_and(Grid::is_empty) && self.lanes[0].last().is_none()
        {
            return;
        }
        if let Some(lane) = found.board.as_ref().ok().and_then(|board| self.lane_out_of_turn(board)) {
            self.turn = lane * self.deal.group;
        }
        let lane = &mut self.lanes[self.deal.lane(self.turn)];
        self.held_bytes -= lane.held_bytes();
        lane.take(found, marks, layout, tape);
        self.held_bytes += lane.held_bytes();
        self.turn = (self.turn + 1) % (self.deal.lanes * self.deal.group);
    }

    /// The lane in turn may have dropped out or lost a board, and that must not cost the others their games.
    fn lane_out_of_turn(&self, board: &Grid) -> Option<usize> {
        let (own, count) = (self.deal.lane(self.turn), self.lanes.len());
        let follows =
            |lane: &usize| self.lanes[*lane].last().map(|last| Link::between(last, board) != Link::Mismatch);
        // Early boards follow one another by chance.
        let is_due = link::is_early(board) && !self.lanes[own].last().is_some_and(Grid::is_over);
        if is_due || board.is_opening() || board.is_empty() || follows(&own) != Some(false) {
            return None;
        }
        // Boards that follow nothing must not cost a look at thousands of lanes each.
        let reach = if self.lanes[own].is_lost() { count.min(64) } else { count };
        (own + 1..own + reach).map(|lane| lane % count).find(|lane| follows(lane) == Some(true))
    }

    #[inline]
    pub(super) fn check_limit(&self) -> Result<(), Error> {
        if self.held_bytes <= MAX_HELD_BYTES {
            return Ok(());
        }
        let found = format_args!("more than {} MiB of steps in games side by side", MAX_HELD_BYTES >> 20);
        Err(Error::unexpected(found, "fewer lanes in one file"))
    }

    /// The chunk ends.
    pub(super) fn flush(&mut self, tape: &mut Tape) {
        if let [lane] = &mut self.lanes[..] {
            lane.flush(tape);
        }
    }

    pub(super) fn end_games(&mut self, tape: &mut Tape) {
        self.lanes.iter_mut().for_each(|lane| lane.end_game(tape));
    }

    /// The text cannot be read on. No game that is under way is known to be good, and one error says so.
    pub(super) fn give_up(&mut self, error: Error, tape: &mut Tape) {
        for lane in self.lanes.iter_mut().filter(|lane| lane.last().is_some_and(Grid::is_over)) {
            lane.end_game(tape);
        }
        match &mut self.lanes[..] {
            [lane] if !lane.is_lost() => lane.damage(error, false, tape),
            _ => tape.fail(error),
        }
        *self = Self::new(Deal::ONE_LANE);
    }
}
