//! The one route of every game: from a task's text to a tape, and from the tape to events.

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use super::{
    event::Event,
    judge::{Item, Judge, Ongoing, Unplaced, locate},
    options::Plan,
    task::{Dealt, Document, Part, Source, Start, Task},
};
use crate::{
    Format,
    columns::Columns,
    format::{Parser, Reader},
    input::{Buffer, Chunk, Fault, Next},
    play::play_in_lanes,
    shape::Shape,
    tape::{End, Entry, MAX_ENTRIES, Tape},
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

/// A chunk that was parsed from a guess.
pub(super) struct Guess {
    pub(super) chunk: Arc<Chunk>,
    pub(super) parser: Box<dyn Parser>,
    /// The run that goes on with a game from the chunk before. Only the join knows its board.
    pub(super) sequel: Option<(Shape, Columns, End)>,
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
    /// With the reader before it, and where its steps are in the packed column.
    chunk: Option<(Arc<Chunk>, Reader, Range<usize>)>,
    /// What there is to say if the document ends with it.
    ending: Vec<Item>,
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
                let is_last = sections.is_empty();
                held_bytes +=
                    if self.plan.options.reports_steps() { scratch.tape.columns.bytes() } else { 0 };
                self.play(sections, game, &mut done, scratch);
                if is_last {
                    break;
                }
            }
        });
        done
    }

    /// Fills the tape: with many small documents, but with no more than one chunk of each.
    fn parse(&self, done: &mut Done<'a>, Scratch { buffer, tape }: &mut Scratch) -> Vec<Section> {
        let (mut sections, mut bytes) = (Vec::new(), 0);
        while sections.is_empty()
            || (done.carry.is_none()
                && !tape.is_full()
                && bytes.max(tape.columns.bytes()) < self.plan.tape_bytes())
        {
            let Some((part, start)) = self.next_part(&mut done.rest, done.carry.is_some()) else { break };
            let is_top = matches!(start, Start::Top(_));
            let (document, mut reader) = match (start, done.carry.take(), &part) {
                (Start::Top(document), ..) => (Arc::clone(&document), Reader::new(document.parser.clone())),
                (_, Some(carry), _) => (carry.document, carry.reader),
                (Start::Guess(document, parser), None, Ok(chunk)) => {
                    done.guess =
                        Some(Guess { chunk: Arc::clone(chunk), parser: parser.clone(), sequel: None });
                    (document, Reader::new(parser))
                }
                _ => unreachable!("`next_part` gives no part that cannot be started"),
            };
            let mut section = Section { document, is_top, entries: 0, chunk: None, ending: Vec::new() };
            let text = part.and_then(|chunk| {
                let (before, entries, steps) =
                    (reader.clone(), tape.entries.len(), tape.columns.packed.len());
                let text = chunk.text(buffer).map_err(Fault::Unreadable)?;
                let is_read = reader.read(text, chunk.length, chunk.next == Next::End, tape);
                section.entries = tape.entries.len() - entries;
                bytes += chunk.length;
                if !is_read {
                    done.rest.push_front(Part::Chunk(Arc::clone(&chunk), Start::Unknown));
                }
                if !is_read || chunk.next != Next::End {
                    self.plan.note_games(section.entries, reader.bytes_since(&before, chunk.length, is_read));
                    done.carry = Some(Carry {
                        document: Arc::clone(&section.document),
                        reader: reader.clone(),
                        game: None,
                    });
                }
                if is_read && chunk.next == Next::End {
                    let warning = chunk
                        .warning
                        .clone()
                        .map(|message| Event::Warning { message, place: reader.place() });
                    section.ending.extend(warning.map(Item::Event).into_iter().chain([Item::End]));
                }
                section.chunk = Some((chunk, before, steps..tape.columns.packed.len()));
                Ok(())
            });
            if let Err(fault) = text {
                section.ending.push(match fault {
                    Fault::Damaged(error) => Item::Fault(error.at(reader.place())),
                    Fault::Unreadable(error) => Item::Event(Event::Unreadable(error)),
                });
                done.rest.pop_front_if(|part| matches!(part, Part::Source(_)));
            }
            sections.push(section);
        }
        sections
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
        sections: Vec<Section>,
        mut game: Option<Ongoing>,
        done: &mut Done<'a>,
        scratch: &mut Scratch,
    ) {
        let Scratch { buffer, tape } = scratch;
        let mut entries = std::mem::take(&mut tape.entries);
        let mut has_sequel = false;
        if let Some(guess) = &mut done.guess
            && let Some(Entry::Run(run)) = entries.first_mut()
            && run.start.is_none()
        {
            guess.sequel =
                Some((run.shape, tape.steps(run).to_columns(), std::mem::replace(&mut run.end, End::Open)));
            has_sequel = true;
        }
        let sizes = |index: usize| sections[index].entries - usize::from(has_sequel && index == 0);
        let judge = |section| Judge { plan: self.plan, document: Arc::as_ref(section) };

        let (mut jobs, mut cases) = (Vec::with_capacity(entries.len()), Vec::with_capacity(entries.len()));
        let mut runs = entries.iter().skip(has_sequel.into());
        for (index, section) in sections.iter().enumerate() {
            for entry in runs.by_ref().take(sizes(index)) {
                if let Entry::Run(run) = entry {
                    cases.push(judge(&section.document).prepare(
                        &run.start,
                        &mut game,
                        tape.steps(run),
                        &mut jobs,
                    ));
                }
            }
        }
        play_in_lanes(&mut jobs, self.plan.options.backend);

        let sizes: Vec<usize> = (0..sections.len()).map(sizes).collect();
        let (mut jobs, mut cases, items) = (jobs.into_iter(), cases.into_iter(), &mut done.items);
        items.reserve(entries.len() + sections.len());
        let mut drained = entries.drain(..).skip(has_sequel.into());
        for (section, size) in sections.into_iter().zip(sizes) {
            let judge = Judge { plan: self.plan, document: &section.document };
            items.extend(section.is_top.then(|| Item::Document(Arc::clone(&section.document))));
            let (mut unplaced, first_step) =
                (Unplaced::new(), section.chunk.as_ref().map_or(0, |chunk| chunk.2.start));
            for entry in drained.by_ref().take(size) {
                let event = match entry {
                    Entry::Run(run) => {
                        let case = cases.next().expect("a case for each run");
                        let run = (run.steps.start.packed - first_step, run.end);
                        game = judge.conclude(case, run, &mut jobs, items, &mut unplaced);
                        continue;
                    }
                    Entry::Malformed(error) => Event::Failed(error),
                    Entry::Unrecognised(error) => {
                        items.push(Item::Fault(Format::list_after(error)));
                        continue;
                    }
                    Entry::Remark(message, place) => {
                        items.push(Item::Remark(Event::Warning { message, place }));
                        continue;
                    }
                };
                items.push(Item::Event(event));
            }
            if let Some((chunk, reader, _)) = section.chunk.filter(|_| !unplaced.is_empty())
                && let Ok(text) = chunk.text(buffer)
            {
                locate(&unplaced, reader, &chunk, text, items);
            }
            items.extend(section.ending);
        }
        drop((drained, jobs, cases));
        tape.entries = entries;
        tape.clear();
        if let Some(carry) = &mut done.carry {
            carry.game = game;
        }
    }

    /// Plays the sequel of a confirmed guess, as the worker would have. Returns its game if that goes on.
    pub(super) fn play_sequel(&self, guess: Guess, carry: Carry, items: &mut Vec<Item>) -> Option<Ongoing> {
        let (shape, columns, end) = guess.sequel?;
        let (judge, mut game) = (Judge { plan: self.plan, document: &carry.document }, carry.game);
        let (mut jobs, mut unplaced) = (Vec::new(), Unplaced::new());
        let case = judge.prepare(&None, &mut game, columns.all(shape), &mut jobs);
        let game = judge.conclude(case, (0, end), &mut jobs.into_iter(), items, &mut unplaced);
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
