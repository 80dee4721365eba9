//! The one route of every game: from a task's text to a tape, and from the tape to events.

use std::sync::{Arc, Mutex, PoisonError};

use super::{
    event::Event,
    judge::{Item, Judge, Ongoing, Unplaced, locate},
    options::Plan,
    task::{Dealt, Document, Part, Source, Start, Task},
};
use crate::{
    format::{Format, Parser, Reader},
    input::{Buffer, Chunk, Fault, Next},
    play::play_in_lanes,
    rules::Shape,
    tape::{Columns, End, Entry, MAX_ENTRIES, Tape},
};

/// What one chunk of a document hands to the next.
pub(super) struct Carry {
    pub(super) document: Arc<Document>,
    pub(super) reader: Reader,
    pub(super) game: Option<Ongoing>,
}

/// What came of a task.
#[derive(Default)]
pub(super) struct Done<'a> {
    /// If there is one, all else holds only once the join has confirmed it.
    pub(super) guess: Option<Guess>,
    pub(super) items: Vec<Item>,
    /// `None` if the last document has ended.
    pub(super) carry: Option<Carry>,
    /// What there was no room for, or no way to start without the task before.
    pub(super) rest: Task<'a>,
}

impl Done<'_> {
    /// Leaves the game that is in play, if there is one, to the next chunk.
    fn hand_on(&mut self, game: Option<Ongoing>) {
        if let Some(carry) = &mut self.carry {
            carry.game = game;
        }
    }
}

/// A chunk that was parsed from a guess.
pub(super) struct Guess {
    pub(super) chunk: Arc<Chunk>,
    pub(super) parser: Box<dyn Parser>,
    /// The run that goes on with a game from the chunk before. Only the join knows its board.
    pub(super) sequel: Option<(Shape, Columns, u64, End)>,
}

/// Any thread may work here. Each borrows a scratch for a task.
pub(super) struct Workshop<'a> {
    plan: &'a Plan,
    spare: Mutex<Vec<Scratch>>,
}

#[derive(Default)]
struct Scratch {
    buffer: Buffer,
    tape: Tape,
}

/// One part's share of a tape.
struct Section {
    document: Arc<Document>,
    is_top: bool,
    entries: usize,
    /// `None` if the part was a fault.
    origin: Option<Origin>,
    /// What there is to say after its games.
    ending: Vec<Item>,
}

/// What it takes to read a section again.
struct Origin {
    chunk: Arc<Chunk>,
    /// As it was before the chunk.
    reader: Reader,
    /// Where the section's steps start in the packed column.
    first_step: usize,
}

impl<'a> Workshop<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self { plan, spare: Mutex::default() }
    }

    fn with_scratch<T>(&self, work: impl FnOnce(&mut Scratch) -> T) -> T {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_default();
        let result = work(&mut scratch);
        spare().push(scratch);
        result
    }

    /// Does as much of a task as gives results of a bounded size. `carry` is from the task before, if known.
    pub(super) fn work(&self, task: Task<'a>, carry: Option<Carry>) -> Done<'a> {
        let mut done = Done { carry, rest: task, ..Done::default() };
        self.with_scratch(|scratch| {
            scratch.tape.keeps_times = self.plan.options.timed || self.plan.options.reports_steps();
            let mut held_bytes = 0;
            while done.items.len() < MAX_ENTRIES
                && held_bytes < self.plan.tape_bytes()
                && done.guess.is_none()
            {
                let game = done.carry.as_mut().and_then(|carry| carry.game.take());
                let sections = self.parse(&mut done, scratch);
                if sections.is_empty() {
                    done.hand_on(game);
                    break;
                }
                if self.plan.options.reports_steps() {
                    held_bytes += scratch.tape.columns.bytes();
                }
                self.play(sections, game, &mut done, scratch);
            }
        });
        done
    }

    /// Fills the tape: with many small documents, but with no more than one chunk of each.
    fn parse(&self, done: &mut Done<'a>, scratch: &mut Scratch) -> Vec<Section> {
        let (mut sections, mut bytes) = (Vec::new(), 0);
        while sections.is_empty()
            || (done.carry.is_none()
                && !scratch.tape.is_full()
                && bytes.max(scratch.tape.columns.bytes()) < self.plan.tape_bytes())
        {
            let Some((part, start)) = self.next_part(&mut done.rest, done.carry.is_some()) else { break };
            let is_top = matches!(start, Start::Top(_));
            let (document, reader) = match (start, done.carry.take(), &part) {
                (Start::Top(document), ..) => (Arc::clone(&document), Reader::new(document.parser.clone())),
                (_, Some(carry), _) => (carry.document, carry.reader),
                (Start::Guess(document, parser), None, Ok(chunk)) => {
                    done.guess =
                        Some(Guess { chunk: Arc::clone(chunk), parser: parser.clone(), sequel: None });
                    (document, Reader::new(parser))
                }
                _ => unreachable!("`next_part` gives no part that cannot be started"),
            };
            let (mut section, place) =
                (Section { document, is_top, entries: 0, origin: None, ending: Vec::new() }, reader.place());
            bytes += part.as_ref().map_or(0, |chunk| chunk.length);
            if let Err(fault) = part.and_then(|chunk| self.read(chunk, reader, &mut section, done, scratch)) {
                match fault {
                    Fault::Damaged(error) => section.ending.extend([Item::Fault(error.at(place)), Item::End]),
                    Fault::Unreadable(error) => section.ending.push(Item::Event(Event::Unreadable(error))),
                }
                done.rest.pop_front_if(|part| matches!(part, Part::Source(_)));
            }
            sections.push(section);
        }
        sections
    }

    /// Parses a chunk onto the tape, as far as that has room.
    fn read(
        &self,
        chunk: Arc<Chunk>,
        mut reader: Reader,
        section: &mut Section,
        done: &mut Done<'a>,
        Scratch { buffer, tape }: &mut Scratch,
    ) -> Result<(), Fault> {
        let (before, first_entry, first_step) =
            (reader.clone(), tape.entries.len(), tape.columns.packed.len());
        let text = chunk.text(buffer).map_err(Fault::Unreadable)?;
        let is_read = reader.read(text, chunk.length, chunk.next == Next::End, tape);
        section.entries = tape.entries.len() - first_entry;
        if !tape.notes.is_empty() {
            section.ending.push(Item::Notes(Box::new(std::mem::take(&mut tape.notes))));
        }
        if !is_read {
            done.rest.push_front(Part::Chunk(Arc::clone(&chunk), Start::Unknown));
        }
        if is_read && chunk.next == Next::End {
            let warning = chunk.warning.clone().map(|message| Event::warning(message, reader.place()));
            section.ending.extend(warning.map(Item::Event).into_iter().chain([Item::End]));
        } else {
            self.plan.note_games(section.entries, reader.bytes_since(&before, chunk.length, is_read));
            done.carry = Some(Carry { document: Arc::clone(&section.document), reader, game: None });
        }
        section.origin = Some(Origin { chunk, reader: before, first_step });
        Ok(())
    }

    /// Opens and reads what it must to get the task's next chunk or fault, if that can be started.
    fn next_part(&self, task: &mut Task<'a>, has_carry: bool) -> Option<(Result<Arc<Chunk>, Fault>, Start)> {
        loop {
            match task.pop_front()? {
                Part::Unopened(entry) => {
                    task.push_front(Part::Source(Box::new(Source::open(entry, self.plan))))
                }
                Part::Source(mut source) => {
                    if let Dealt::Part(part) = source.next(self.plan) {
                        task.push_front(Part::Source(source));
                        task.push_front(part);
                    }
                }
                part @ (Part::Chunk(_, Start::Unknown)
                | Part::Fault(_, Start::Unknown | Start::Guess(..)))
                    if !has_carry =>
                {
                    task.push_front(part);
                    return None;
                }
                Part::Chunk(chunk, start) => return Some((Ok(chunk), start)),
                Part::Fault(fault, start) => return Some((Err(fault), start)),
            }
        }
    }

    /// Plays and empties the tape. `game` is the one that its first run may go on with.
    fn play(
        &self,
        mut sections: Vec<Section>,
        mut game: Option<Ongoing>,
        done: &mut Done<'a>,
        scratch: &mut Scratch,
    ) {
        let Scratch { buffer, tape } = scratch;
        let mut entries = std::mem::take(&mut tape.entries);
        // How many entries are left to the join: the sequel, if there is one.
        let mut left = 0;
        if let Some(guess) = &mut done.guess
            && let Some(Entry::Run(run)) = entries.first_mut()
            && run.start.is_none()
        {
            guess.sequel = Some((
                run.shape,
                tape.steps(run).to_columns(),
                run.idle_moves,
                std::mem::replace(&mut run.end, End::Open),
            ));
            left = 1;
            sections[0].entries -= 1;
        }

        let (mut jobs, mut cases) = (Vec::with_capacity(entries.len()), Vec::with_capacity(entries.len()));
        let mut waiting = entries[left..].iter();
        for section in &sections {
            let judge = Judge { plan: self.plan, document: &section.document };
            for entry in waiting.by_ref().take(section.entries) {
                if let Entry::Run(run) = entry {
                    cases.push(judge.prepare(&run.start, &mut game, tape.steps(run), &mut jobs));
                }
            }
        }
        play_in_lanes(&mut jobs, self.plan.options.backend);

        let (mut jobs, mut cases, items) = (jobs.into_iter(), cases.into_iter(), &mut done.items);
        items.reserve(entries.len() + sections.len());
        let mut drained = entries.drain(..).skip(left);
        for section in sections {
            let judge = Judge { plan: self.plan, document: &section.document };
            items.extend(section.is_top.then(|| Item::Document(Arc::clone(&section.document))));
            let (mut unplaced, first_step) =
                (Unplaced::new(), section.origin.as_ref().map_or(0, |origin| origin.first_step));
            for entry in drained.by_ref().take(section.entries) {
                match entry {
                    Entry::Run(run) => {
                        let case = cases.next().expect("a case for each run");
                        let run = (run.steps.start.packed - first_step, run.idle_moves, run.end);
                        game = judge.conclude(case, run, &mut jobs, items, &mut unplaced);
                    }
                    Entry::Malformed(error) => items.push(Item::Event(Event::Failed(error))),
                    Entry::Unrecognised(error) => items.push(Item::Fault(Format::list_after(error))),
                    Entry::Remark(message, place) => items.push(Item::Remark(Event::warning(message, place))),
                }
            }
            if let Some(Origin { chunk, reader, .. }) = section.origin.filter(|_| !unplaced.is_empty())
                && let Ok(text) = chunk.text(buffer)
            {
                locate(&unplaced, reader, &chunk, text, items);
            }
            items.extend(section.ending);
        }
        drop((drained, jobs, cases));
        tape.entries = entries;
        tape.clear();
        done.hand_on(game);
    }

    /// Plays the sequel of a confirmed guess, as the worker would have. Returns its game if that goes on.
    pub(super) fn play_sequel(&self, guess: Guess, carry: Carry, items: &mut Vec<Item>) -> Option<Ongoing> {
        let (shape, columns, idle_moves, end) = guess.sequel?;
        let (judge, mut game) = (Judge { plan: self.plan, document: &carry.document }, carry.game);
        let (mut jobs, mut unplaced) = (Vec::new(), Unplaced::new());
        let case = judge.prepare(&None, &mut game, columns.all(shape), &mut jobs);
        let game = judge.conclude(case, (0, idle_moves, end), &mut jobs.into_iter(), items, &mut unplaced);
        if !unplaced.is_empty() {
            self.with_scratch(|scratch| {
                if let Ok(text) = guess.chunk.text(&mut scratch.buffer) {
                    locate(&unplaced, Reader::new(guess.parser), &guess.chunk, text, items);
                }
            });
        }
        game
    }
}
