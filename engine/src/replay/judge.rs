//! Plays runs, and says what came of them in events.

use std::sync::Arc;

use super::{event::Event, options::Plan, passage::Passage, task::Document};
use crate::{
    format::Reader,
    input::{Chunk, Next},
    play::{Job, Outcome, Player},
    rules::{Error, Grid, Place},
    tape::{End, Notes, Steps, Tape},
};

/// What a worker has to say, before games have their numbers.
pub(super) enum Item {
    /// A document starts, in which games count from 1 again.
    Document(Arc<Document>),
    Event(Event),
    /// A warning that is given once a document.
    Remark(Event),
    /// A fault of the document as a whole. It counts as a failed game, and concerns all the others too.
    Fault(Error),
    Notes(Box<Notes>),
    /// The document has been read as far as it can be.
    End,
}

/// A game between two runs.
pub(super) struct Ongoing {
    /// `None` once the game has failed. It gets no second error.
    player: Option<Player>,
    /// Played or not.
    steps_read: u64,
    idle_moves: u64,
}

/// A run that is ready to be played.
pub(super) struct Case<'t> {
    /// If the steps are to be reported.
    before: Option<Box<Before<'t>>>,
    /// The bytes of the steps that are to be played.
    packed_bytes: usize,
    /// Before the run, and with it.
    steps_read: [u64; 2],
    /// Of its start if there is no job, and otherwise of its last slide.
    refusal: Option<Error>,
    has_job: bool,
    /// Before the run.
    idle_moves: u64,
}

struct Before<'t> {
    start: Option<(Grid, Place)>,
    player: Player,
    steps: Steps<'t>,
}

/// Judges the runs of one document.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub(super) plan: &'a Plan,
    pub(super) document: &'a Document,
}

/// The errors that lack their places: for each, its index in the items and its step's in the packed column.
pub(super) type Unplaced = Vec<(usize, usize)>;

impl Judge<'_> {
    /// Adds to `jobs` the steps that are to be played of a run: of a new game, or of `ongoing`.
    #[inline(always)]
    pub(super) fn prepare<'t>(
        self,
        start: &Option<(Grid, Place)>,
        ongoing: &mut Option<Ongoing>,
        steps: Steps<'t>,
        jobs: &mut Vec<Job<'t>>,
    ) -> Case<'t> {
        let (options, format) = (&self.plan.options, self.document.format);
        let mut refusal = options.target.and_then(|target| {
            start.and_then(|(board, place)| Some(target.writing_for(&board).err()?.at(place)))
        });
        let Ongoing { player, steps_read, idle_moves } = match start {
            Some((board, _)) => {
                let player = Player::new(board, format.rules(options.rules), options.backend);
                let player = player.timed(options.timed && format.descriptor().has_times);
                Ongoing { player: refusal.is_none().then_some(player), steps_read: 0, idle_moves: 0 }
            }
            None => ongoing.take().expect("a run without a start follows an open one"),
        };
        let mut wanted =
            steps.first(options.max_moves.saturating_sub(steps_read).try_into().unwrap_or(usize::MAX));
        if let Some(target) = options.target.filter(|_| player.is_some())
            && let Err(error) = target.check_last_slide(wanted)
        {
            (refusal, wanted) = (Some(error.after_moves(steps_read)), wanted.spawning());
        }
        let before = player.as_ref().filter(|_| options.reports_steps());
        let before = before.map(|player| {
            Box::new(Before { start: *start, player: player.clone().timed(false), steps: wanted })
        });
        let has_job = player.is_some();
        jobs.extend(player.map(|player| Job { player, steps: wanted }));
        let steps_read = [steps_read, steps_read + steps.len() as u64];
        Case { before, packed_bytes: wanted.packed.len(), steps_read, refusal, has_job, idle_moves }
    }

    /// Finishes the case's job, which is next in `jobs`, and reports. Returns the game if it goes on.
    ///
    /// `first_step` is where the run's steps start in the packed column of their chunk.
    #[inline(always)]
    pub(super) fn conclude<'t>(
        self,
        case: Case<'t>,
        (first_step, idle_moves, end): (usize, u64, End),
        jobs: &mut impl Iterator<Item = Job<'t>>,
        items: &mut Vec<Item>,
        unplaced: &mut Unplaced,
    ) -> Option<Ongoing> {
        let mut report = |event| items.push(Item::Event(event));
        let mut player = None;
        if let Some(mut job) = case.has_job.then(|| jobs.next()).flatten() {
            let result =
                job.finish().map_err(|error| self.with_hint(error)).and(case.refusal.map_or(Ok(()), Err));
            if let Some(before) = case.before {
                if let Some((board, place)) = before.start {
                    report(Event::Started { board, place });
                }
                let played = before.steps.first(before.steps.len() - job.steps.len());
                self.report_passages(before.player, played, &mut report);
            }
            match result {
                Ok(()) => player = Some(job.player),
                Err(error) => {
                    unplaced.push((items.len(), first_step + case.packed_bytes - job.steps.packed.len()));
                    items.push(Item::Event(Event::Failed(error)));
                }
            }
        } else {
            case.refusal.map(Event::Failed).into_iter().for_each(report);
        }
        let idle_moves = case.idle_moves + idle_moves;
        match (end, player) {
            (End::Open, player) => {
                return Some(Ongoing { player, steps_read: case.steps_read[1], idle_moves });
            }
            (End::Whole, Some(player)) => {
                items.push(Item::Event(Event::Finished(Outcome { idle_moves, ..player.into_outcome() })))
            }
            (End::Malformed(error), Some(player)) => {
                items.push(Item::Event(self.end_badly(player, error.after_moves(case.steps_read[0]))));
            }
            (_, None) => {}
        }
        None
    }

    fn with_hint(self, illegal: Error) -> Error {
        self.document.format.descriptor().hint.into_iter().fold(illegal, Error::with_hint)
    }

    /// A parser that works out steps from boards finds illegal ones, which may lie past those asked for.
    fn end_badly(self, player: Player, error: Error) -> Event {
        let is_unasked = error.board().is_some() && error.move_number() > Some(self.plan.options.max_moves);
        if is_unasked { Event::Finished(player.into_outcome()) } else { Event::Failed(error) }
    }

    /// Each is short enough for one batch.
    fn report_passages(self, mut player: Player, mut steps: Steps<'_>, report: &mut impl FnMut(Event)) {
        let max_steps = self.plan.max_batch_weight() / Plan::board_weight(&self.document.name, steps.shape);
        while !steps.is_empty() {
            let mut passage = steps.take(max_steps.max(1));
            report(Event::Passage(Passage::new(player.clone(), passage)));
            if !steps.is_empty() {
                player.run(&mut passage).expect("these steps have been played before");
            }
        }
    }
}

/// Gives illegal steps their places, by reading the chunk again with the reader as it was before.
pub(super) fn locate(
    unplaced: &Unplaced,
    mut reader: Reader,
    chunk: &Chunk,
    text: &[u8],
    items: &mut [Item],
) {
    let mut tape = Tape::searching(unplaced.iter().map(|&(_, step)| step).collect());
    reader.read(text, chunk.length, chunk.next == Next::End, &mut tape);
    for (&(index, _), place) in unplaced.iter().zip(tape.into_found()) {
        if let Item::Event(Event::Failed(error)) = &mut items[index] {
            error.set_place(place);
        }
    }
}
