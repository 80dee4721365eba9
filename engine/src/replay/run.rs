//! Prepares one run of a tape for the kernels, and reports it once they have played it.
//!
//! A *run* is a game, or as much of it as lies in one chunk. It may have no start, no end, or neither, and yet each game
//! must get exactly one result. `begin_run` takes the state from the run's starting board, or from the `OpenGame` that
//! the previous run left, and makes a job of the steps that were asked for. `finish_run` then reports the first error
//! or the game's end, or returns the `OpenGame` for the next run.
//!
//! For example, a game of 900 steps may be three runs of 300. If step 450 is illegal, the first run leaves an open game,
//! the second reports the error and leaves an open game with no state, and the third plays and reports nothing.

use std::{mem, slice::IterMut};

use super::{item::Item, options::Plan, passage::Passages, task::Document};
use crate::{
    format::Format,
    play::{GameState, Job, Timing, Waypoint},
    rules::{Error, Grid, Place},
    tape::{Claim, End, Note, Notes, Run, Steps, Tape, push_in_place},
};

/// The state of a game that goes on in the next run.
pub(super) struct OpenGame {
    /// `None` once the game has failed. It gets no second error.
    state: Option<GameState>,
    /// The number of steps that were parsed, whether or not they were played.
    steps_read: u64,
    idle_moves: u64,
    timing: Option<Box<Timing>>,
}

/// What is kept of a run while its job is with the kernels.
pub(super) struct PendingRun {
    /// The state before a run that has no start, which is kept only if passages are to be reported.
    before: Option<Box<GameState>>,
    /// Where the steps that are to be played end in the packed column.
    end_of_steps: usize,
    steps_read_before: u64,
    steps_read: u64,
    idle_moves: u64,
    /// The times of the game's earlier runs.
    timing: Option<Box<Timing>>,
    /// Why the target format cannot hold the game: its start if there is no job, and otherwise its last slide.
    refusal: Option<Error>,
    has_job: bool,
}

/// The error of an illegal step, which lacks its place.
pub(super) struct Unplaced {
    /// The index of the error among the items.
    pub(super) item: usize,
    /// The index of the illegal step in the tape's packed column.
    pub(super) step: usize,
}

impl Unplaced {
    /// Gives the error its place, if that is known, and says whether it is.
    pub(super) fn settle(&self, place: Option<Place>, items: &mut [Item]) -> bool {
        if let (Some(place), Item::Failed(error)) = (place, &mut items[self.item]) {
            error.set_place(place);
        }
        place.is_some()
    }
}

/// What the runs of one document have in common.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) plan: &'a Plan,
    pub(super) document: &'a Document,
    pub(super) tape: &'a Tape,
}

impl Setting<'_> {
    /// Adds to `jobs` the steps that are to be played of a run: of a new game, or of `open_game`.
    #[inline(always)]
    pub(super) fn begin_run<'t>(
        self,
        run: &Run,
        steps: Steps<'t>,
        open_game: &mut Option<OpenGame>,
        jobs: &mut Vec<Job<'t>>,
    ) -> PendingRun {
        let options = &self.plan.options;
        let mut refusal = None;
        let OpenGame { state, steps_read, idle_moves, timing } = match &run.start {
            Some((board, place)) => {
                refusal = options.target.and_then(|target| Some(target.writing_for(board).err()?.at(*place)));
                OpenGame {
                    state: refusal.is_none().then(|| self.state(board)),
                    steps_read: 0,
                    idle_moves: 0,
                    timing: None,
                }
            }
            None => open_game.take().expect("a run without a start follows an open one"),
        };
        let mut wanted =
            steps.first(options.max_moves.saturating_sub(steps_read).try_into().unwrap_or(usize::MAX));
        let has_job = state.is_some();
        let mut before = None;
        if let Some(state) = state {
            if let Some(Err(error)) = options.target.map(|target| target.check_last_slide(wanted)) {
                refusal = Some(error.after_moves(steps_read));
                wanted = wanted.spawning();
            }
            if options.passages && run.start.is_none() {
                before = Some(Box::new(state.clone().timed(false)));
            }
            let steps = if options.plays_steps { wanted } else { wanted.first(0) };
            let shows_boards =
                options.passages && options.target.is_none_or(|target| target == Format::Boards);
            let waypoints =
                (shows_boards && steps.shape.is_small()).then(|| Vec::with_capacity(steps.len() / 32));
            push_in_place(jobs, || Job { state, steps, waypoints });
        }
        PendingRun {
            before,
            end_of_steps: run.steps.start.packed() + wanted.packed.len(),
            steps_read_before: steps_read,
            steps_read: steps_read + steps.len() as u64,
            idle_moves: idle_moves + run.idle_moves,
            timing,
            refusal,
            has_job,
        }
    }

    #[inline(always)]
    fn state(self, start: &Grid) -> GameState {
        let options = &self.plan.options;
        let format = self.document.format;
        GameState::new(start, format.rules(options.rules), options.backend)
            .timed(options.timed && format.descriptor().has_times)
    }

    /// Finishes the run's job, which is next in `jobs`, and reports. Returns the game if it goes on.
    #[inline(always)]
    pub(super) fn finish_run(
        self,
        read: &mut Run,
        run: &mut PendingRun,
        jobs: &mut IterMut<'_, Job<'_>>,
        passages: Option<&mut Passages>,
        items: &mut Vec<Item>,
        unplaced: &mut Vec<Unplaced>,
    ) -> Option<OpenGame> {
        let PendingRun { steps_read, idle_moves, .. } = *run;
        let mut state = None;
        if run.has_job {
            let job = jobs.next().expect("a job for each run that has one");
            let illegal = job.finish().err().map(|error| self.with_hint(error));
            if let Some(passages) = passages {
                self.report_steps(read, run, job, passages, items);
            }
            if let Some(error) = illegal.or(run.refusal.take()) {
                unplaced
                    .push(Unplaced { item: items.len(), step: run.end_of_steps - job.steps.packed.len() });
                items.push(Item::Failed(error));
            } else {
                state = Some(&mut job.state);
            }
        } else if let Some(error) = run.refusal.take() {
            items.push(Item::Failed(error));
        }
        let timing = state.as_deref().filter(|state| state.is_timed()).map(|state| {
            let earlier = run.timing.take().map_or_else(Timing::default, |timing| *timing);
            earlier.up_to(state, self.tape.steps(read).millis)
        });
        match mem::replace(&mut read.end, End::Open) {
            End::Open => {
                return Some(OpenGame {
                    state: state.cloned(),
                    steps_read,
                    idle_moves,
                    timing: timing.map(Box::new),
                });
            }
            End::Whole => {}
            End::Claimed(claims) => items.extend(self.doubt(&claims, state.as_ref()?, steps_read)),
            End::Malformed(error) => {
                let (state, error) = (state?, error.after_moves(run.steps_read_before));
                // A parser that works out steps from boards finds illegal ones, which may lie past those asked for.
                let is_unasked =
                    error.board().is_some() && error.move_number() > Some(self.plan.options.max_moves);
                items.push(match is_unasked {
                    true => Item::Finished { state: state.take(), timing, idle_moves: 0 },
                    false => Item::Failed(error),
                });
                return None;
            }
        }
        let state = state?;
        push_in_place(items, || Item::Finished { state: state.take(), timing, idle_moves });
        None
    }

    /// The warnings for the scores that a log gives for a whole game, and that are not the game's.
    #[cold]
    fn doubt(self, claims: &[Claim], state: &GameState, steps: u64) -> Option<Item> {
        let score = state.outcome().score.to_string();
        let mut notes = Box::<Notes>::default();
        for Claim { field, figure, place } in claims.iter().filter(|claim| claim.figure != score) {
            let detail = format!("it has {figure}, and the true score is {score}");
            notes.add_detail(Note::FinalScore(field.clone()), detail, *place);
        }
        (state.moves() == steps && !notes.is_empty()).then_some(Item::Notes(notes))
    }

    fn with_hint(self, illegal: Error) -> Error {
        match self.document.format.descriptor().hint {
            Some(hint) => illegal.with_hint(hint),
            None => illegal,
        }
    }

    /// Reports the start, and the steps that were played as passages that are each short enough for one batch.
    fn report_steps(
        self,
        run: &Run,
        pending: &mut PendingRun,
        job: &mut Job<'_>,
        passages: &mut Passages,
        items: &mut Vec<Item>,
    ) {
        let options = &self.plan.options;
        let mut state = match &run.start {
            Some((board, place)) => {
                push_in_place(items, || Item::Started(*board, *place, run.tag.clone()));
                GameState::new(board, self.document.format.rules(options.rules), options.backend)
            }
            None => *pending.before.take().expect("a run that goes on with a game keeps its state"),
        };
        let (mut start, mut steps) = (run.steps.start, self.tape.steps(run));
        let wanted = (pending.end_of_steps - start.packed()) / steps.packed_bytes(1);
        steps = steps.first(wanted - job.steps.len());
        let (waypoints, guesses) = (job.waypoints.take().unwrap_or_default(), self.tape.guesses(run));
        let max_steps = self.plan.max_batch_weight() / Plan::board_weight(&self.document.name, steps.shape);
        let mut end = 0;
        while !steps.is_empty() {
            let mut passage = steps.take(max_steps.max(1));
            let own = end..end + passage.len();
            end = own.end;
            let index = |point: &Waypoint| wanted - point.steps_left;
            let [first, last] =
                [own.start, own.end].map(|at| waypoints.partition_point(|one| index(one) < at));
            let shifted = |point: &Waypoint| Waypoint { steps_left: own.end - index(point), ..*point };
            let guesses = guesses.iter().filter(|index| own.contains(index)).map(|index| index - own.start);
            let range = start..start.after(passage);
            start = range.end;
            let before = if steps.is_empty() { state.take() } else { state.clone() };
            push_in_place(items, || {
                Item::Passage(passages.add(
                    before,
                    range,
                    waypoints[first..last].iter().map(shifted),
                    guesses,
                ))
            });
            if !steps.is_empty() && options.plays_steps {
                state.run(&mut passage).expect("these steps have been played before");
            }
        }
    }
}
