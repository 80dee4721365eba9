//! Scores a sequence of boards by how well it reads as games.

use super::*;

/// The counts of what some boards are to the ones before them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fit {
    /// All but those that are empty or that repeat the last board of their own field.
    pub(super) boards: usize,
    pub(super) steps: usize,
    pub(super) slides: usize,
    /// The boards that follow the last one in any way, or that repeat it in another field.
    pub(super) links: usize,
    pub(super) starts: usize,
    pub(super) breaks: usize,
    /// The most steps with no break between them.
    pub(super) longest: usize,
}

impl Fit {
    pub(super) fn score(&self) -> isize {
        self.links as isize - self.breaks as isize
    }

    /// Whether no other reading could be much better.
    pub(super) fn is_good(&self) -> bool {
        self.steps > 0 && 8 * self.breaks <= self.steps
    }
}

/// A board of the sample. One that cannot be read is `None`, and one that is only padding has no verdict.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seen {
    pub(super) board: Option<Grid>,
    pub(super) source: Option<Source>,
    pub(super) verdict: Option<Verdict>,
    pub(super) place: Place,
    pub(super) row: usize,
    pub(super) record: usize,
}

impl Seen {
    /// The directions that explain the slide to it, if one led to it.
    pub(super) fn ways(&self) -> Option<Directions> {
        if let Verdict::Step(ways) | Verdict::Slide(ways) = self.verdict? { Some(ways) } else { None }
    }

    /// Whether it goes on with the game of the board before it.
    pub(super) fn is_linked(&self) -> bool {
        !matches!(self.verdict, None | Some(Verdict::Start | Verdict::Break(_)))
    }
}

/// Judges boards one at a time, and keeps them.
#[derive(Default)]
pub(super) struct Trial {
    pub(super) seen: Vec<Seen>,
    pub(super) fit: Fit,
    /// Where in the sample the next board is.
    pub(super) row: usize,
    pub(super) record: usize,
    /// For each environment, its boards and the field of the last one.
    chains: Vec<(Chain, Option<Source>)>,
    interleaving: Interleaving,
    streak: usize,
}

impl Sink for Trial {
    fn board(&mut self, board: Result<Grid, Error>, source: Option<Source>, context: &mut Context<'_>) {
        self.add(board.ok(), source, context.place);
    }
}

impl Trial {
    pub(super) fn new(interleaving: Interleaving) -> Self {
        Self { chains: vec![Default::default(); interleaving.environments], interleaving, ..Self::default() }
    }

    pub(super) fn add(&mut self, board: Option<Grid>, source: Option<Source>, place: Place) {
        let (chain, last_source) = &mut self.chains[self.interleaving.owner(self.seen.len())];
        let verdict = match board {
            Some(board) => (!board.is_empty()).then(|| chain.take(&board, Directions::ANY, Said::Nothing)),
            None => Some(Verdict::Break(Link::Mismatch)),
        };
        self.seen.push(Seen { board, source, verdict, place, row: self.row, record: self.record });
        let is_same_field = std::mem::replace(last_source, source) == source;
        let Some(verdict) = verdict.filter(|&one| one != Verdict::Repeat || !is_same_field) else { return };
        let fit = &mut self.fit;
        let is_step = matches!(verdict, Verdict::Step(_) | Verdict::Spawn(..));
        fit.boards += 1;
        fit.steps += usize::from(is_step);
        fit.slides += usize::from(matches!(verdict, Verdict::Slide(_)));
        match verdict {
            Verdict::Start => fit.starts += 1,
            Verdict::Break(_) => (fit.breaks, self.streak) = (fit.breaks + 1, 0),
            _ => fit.links += 1,
        }
        self.streak += usize::from(is_step);
        fit.longest = fit.longest.max(self.streak);
    }
}

/// The distance at which boards follow one another, if it is more than 1. A few boards vote for each distance at
/// which a later board follows them, and the shortest with nearly the most votes wins.
pub(super) fn period(seen: &[Seen]) -> Option<usize> {
    const VOTERS: usize = 24;
    let max_period = (4 * Interleaving::MAX_ENVIRONMENTS).min(seen.len().saturating_sub(1));
    let sum = |one: &Seen| one.board.as_ref().map_or(0, Grid::sum);
    let sums: Vec<u64> = seen.iter().take(3 * max_period + 1).map(sum).collect();
    let mut votes = vec![0; max_period + 1];
    // An odd stride meets every board of a group.
    for (turn, voter) in (0..sums.len() / 2).step_by((sums.len() / (2 * VOTERS)) | 1).enumerate() {
        if turn == VOTERS / 4 && votes.iter().all(|&count| count < 2) {
            return None;
        }
        let Some(last) = seen[voter].board.filter(|board| !board.is_empty()) else { continue };
        for (distance, sum) in sums[voter..].iter().enumerate().take(max_period + 1).skip(2) {
            let follows = |next| matches!(Link::between(&last, &next), Link::Step(_) | Link::Same);
            let is_near = sum.wrapping_sub(sums[voter]) <= 4;
            votes[distance] += usize::from(is_near && seen[voter + distance].board.is_some_and(follows));
        }
    }
    let most = votes.iter().copied().max().filter(|&most| most >= 2)?;
    votes.iter().position(|&count| 4 * count > 3 * most)
}
