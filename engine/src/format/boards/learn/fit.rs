//! How well some boards read as games.

use crate::{
    format::boards::{
        layout::Deal,
        link::{self, Link},
    },
    rules::Grid,
};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fit {
    pub(super) boards: usize,
    pub(super) steps: usize,
    pub(super) repeats: usize,
    pub(super) slides: usize,
    pub(super) faults: usize,
    /// Of later games.
    pub(super) starts: usize,
    /// The most steps in a row.
    pub(super) longest: usize,
}

impl Fit {
    pub(super) fn of<'a>(boards: impl IntoIterator<Item = &'a Option<Grid>>, deal: Deal) -> Self {
        let mut trial = Trial::new(deal);
        for board in boards {
            trial.add(board.as_ref());
        }
        trial.fit
    }

    pub(super) fn score(&self) -> isize {
        self.steps as isize - self.faults as isize
    }

    pub(super) fn links(&self) -> usize {
        self.steps + self.repeats + self.slides
    }

    /// No other reading could be much better.
    pub(super) fn is_good(&self) -> bool {
        self.steps > 0 && 8 * self.faults <= self.steps
    }
}

#[derive(Clone, Copy, Default)]
struct TrialLane {
    last: Option<Grid>,
    has_slid: bool,
    steps: usize,
}

/// A fit that grows a board at a time.
pub(super) struct Trial {
    pub(super) fit: Fit,
    deal: Deal,
    lanes: Vec<TrialLane>,
    turn: usize,
}

impl Trial {
    pub(super) fn new(deal: Deal) -> Self {
        Self { fit: Fit::default(), deal, lanes: vec![TrialLane::default(); deal.lanes], turn: 0 }
    }

    pub(super) fn add(&mut self, board: Option<&Grid>) {
        let (lane, fit) = (&mut self.lanes[self.deal.lane(self.turn)], &mut self.fit);
        self.turn += 1;
        let Some(next) = board else {
            (fit.faults, *lane) = (fit.faults + 1, TrialLane::default());
            return;
        };
        if next.is_empty() {
            return;
        }
        fit.boards += 1;
        let Some(last) = lane.last.replace(*next) else { return };
        let link = Link::between(&last, next);
        if link == Link::Same {
            fit.repeats += 1;
            return;
        }
        let has_slid = std::mem::replace(&mut lane.has_slid, matches!(link, Link::Slide(_)));
        let lacks_spawn = has_slid && !link::is_early(&last);
        match link {
            _ if has_slid && link::new_tile(&last, next).is_some() => {}
            Link::Step(_) if !lacks_spawn => {}
            Link::Slide(_) if !lacks_spawn => {
                fit.slides += 1;
                return;
            }
            _ => {
                let is_start = link::starts_game(&last, next) || link::tiles(&last) == 1;
                *(if is_start { &mut fit.starts } else { &mut fit.faults }) += 1;
                lane.steps = 0;
                return;
            }
        }
        lane.steps += 1;
        (fit.steps, fit.longest) = (fit.steps + 1, fit.longest.max(lane.steps));
    }
}

/// The distance at which boards follow one another, if it is not 1.
pub(super) fn period(boards: &[Option<Grid>]) -> Option<usize> {
    const VOTERS: usize = 24;
    let max_period = (4 * Deal::MAX_LANES).min(boards.len().saturating_sub(1));
    let sums: Vec<u64> =
        boards.iter().take(3 * max_period + 1).map(|board| board.as_ref().map_or(0, link::sum)).collect();
    let mut votes = vec![0; max_period + 1];
    // An odd stride meets every board of a group.
    for (turn, voter) in (0..sums.len() / 2).step_by((sums.len() / (2 * VOTERS)) | 1).enumerate() {
        if turn == VOTERS / 4 && votes.iter().all(|&count| count < 2) {
            return None;
        }
        let Some(last) = boards[voter].filter(|board| !board.is_empty()) else { continue };
        for (distance, sum) in sums[voter..].iter().enumerate().take(max_period + 1).skip(2) {
            let follows = |next| matches!(Link::between(&last, &next), Link::Step(_) | Link::Same);
            votes[distance] += usize::from(
                sum.wrapping_sub(sums[voter]) <= 4 && boards[voter + distance].is_some_and(follows),
            );
        }
    }
    let most = votes.iter().copied().max().filter(|&most| most >= 2)?;
    votes.iter().position(|&count| 4 * count > 3 * most)
}
