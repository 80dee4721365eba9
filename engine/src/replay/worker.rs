//! Does one task on any thread: parses its text onto a tape, and has the tape played.
//!
//! The kernels are fast only with many games at once, but a task's results must fit in bounded memory however short its
//! games are. So a worker fills a tape with as many small documents as fit, or with one chunk of a large document, and
//! plays it. It repeats this until the task is done or the results reach their limit. It then returns the rest of the
//! task with a `Carry`, the state from which the join has that rest done.
//!
//! For example, a task of 200 files with one game each becomes one tape of 200 games. A chunk with 10,000 short games
//! fills the tape at `MAX_ENTRIES` games, so the worker returns those results, the chunk, and a parser that is about to
//! read the next game.

use std::sync::{Arc, Mutex, PoisonError};

use super::{
    event::Event,
    fault::DocumentFault,
    item::Item,
    options::Plan,
    pieces,
    playback::{self, Bookmark, Section},
    run::OpenGame,
    task::{Document, NextPart, Part, Source, Start, Task},
};
use crate::{
    format::{ChunkParser, Parser},
    input::{Buffer, Chunk, Next},
    tape::{MAX_ENTRIES, Tape},
};

/// What one chunk of a document hands to the next.
pub(super) struct Carry {
    pub(super) document: Arc<Document>,
    pub(super) reader: ChunkParser,
    pub(super) game: Option<OpenGame>,
}

#[derive(Default)]
pub(super) struct TaskResult<'a> {
    /// The guess that the chunk was parsed from. If there is one, the other fields are valid only once the join has
    /// confirmed it.
    pub(super) guess: Option<Guess>,
    pub(super) items: Vec<Item>,
    /// The state to go on from, or `None` if the last document has ended.
    pub(super) carry: Option<Carry>,
    /// The parts that were not done, for lack of room or because they need the result of the previous task.
    pub(super) rest: Task<'a>,
}

/// A chunk that was parsed from a guess.
pub(super) struct Guess {
    pub(super) chunk: Arc<Chunk>,
    pub(super) parser: Box<dyn Parser>,
    /// The run that goes on with a game from the chunk before. Only the join knows its board.
    continuation: Option<Tape>,
}

/// Does tasks. All threads share one worker, and each borrows a buffer and a tape from it for a task.
pub(super) struct Worker {
    pub(super) plan: Arc<Plan>,
    spare: Mutex<Vec<Scratch>>,
}

#[derive(Default)]
struct Scratch {
    buffer: Buffer,
    tape: Tape,
}

impl Worker {
    pub(super) fn new(plan: Plan) -> Self {
        Self { plan: Arc::new(plan), spare: Mutex::default() }
    }

    fn with_scratch<T>(&self, work: impl FnOnce(&mut Scratch) -> T) -> T {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_default();
        let result = work(&mut scratch);
        spare().push(scratch);
        result
    }

    /// Does as much of a task as gives results of a bounded size. `carry` is from the task before, if known.
    pub(super) fn work<'a>(&self, task: Task<'a>, carry: Option<Carry>) -> TaskResult<'a> {
        let plan = &*self.plan;
        let mut done = TaskResult { carry, rest: task, ..TaskResult::default() };
        let mut game = done.carry.as_mut().and_then(|carry| carry.game.take());
        self.with_scratch(|scratch| {
            scratch.tape.keeps_times = plan.options.timed || plan.options.passages;
            let mut held_bytes = 0;
            while done.items.len() < MAX_ENTRIES && held_bytes < plan.tape_bytes() && done.guess.is_none() {
                let mut sections = self.fill_tape(&mut done, scratch);
                let Scratch { buffer, tape } = scratch;
                let Some(first) = sections.first_mut() else { break };
                if let Some(guess) = &mut done.guess {
                    guess.continuation = tape.split_off_continuation();
                    first.entries -= usize::from(guess.continuation.is_some());
                }
                if plan.options.passages {
                    held_bytes += tape.columns.bytes();
                }
                game = playback::play(plan, sections, game.take(), tape, buffer, &mut done.items);
            }
        });
        if let Some(carry) = &mut done.carry {
            carry.game = game;
        }
        done
    }

    /// Plays the continuation of a confirmed guess, as its worker would have. Returns the game if that goes on.
    pub(super) fn continue_game(
        &self,
        guess: Guess,
        carry: Carry,
        items: &mut Vec<Item>,
    ) -> Option<OpenGame> {
        let mut tape = guess.continuation?;
        let bookmark = Bookmark { chunk: guess.chunk, reader: ChunkParser::new(guess.parser), first_step: 0 };
        let section = Section { entries: 1, bookmark: Some(bookmark), ..Section::new(carry.document, false) };
        self.with_scratch(|scratch| {
            playback::play(&self.plan, vec![section], carry.game, &mut tape, &mut scratch.buffer, items)
        })
    }

    /// Fills the tape: with many small documents, but with no more than one chunk of each.
    fn fill_tape(&self, done: &mut TaskResult<'_>, scratch: &mut Scratch) -> Vec<Section> {
        let mut sections = Vec::new();
        let mut bytes = 0;
        while sections.is_empty()
            || (done.carry.is_none()
                && !scratch.tape.is_full()
                && bytes.max(scratch.tape.columns.bytes()) < self.plan.tape_bytes())
        {
            let Some((part, start)) = self.next_part(&mut done.rest, done.carry.is_some()) else { break };
            let is_top = matches!(start, Start::Top(_));
            let (document, reader) = match (start, done.carry.take(), &part) {
                (Start::Top(document), ..) => {
                    (Arc::clone(&document), ChunkParser::new(document.parser.clone()))
                }
                (_, Some(carry), _) => (carry.document, carry.reader),
                (Start::Guess(document, parser), None, Ok(chunk)) => {
                    done.guess =
                        Some(Guess { chunk: Arc::clone(chunk), parser: parser.clone(), continuation: None });
                    (document, ChunkParser::new(parser))
                }
                _ => unreachable!("`next_part` gives no part that cannot be started"),
            };
            let mut section = Section::new(document, is_top);
            let place = reader.place();
            bytes += part.as_ref().map_or(0, |chunk| chunk.length);
            if let Err(fault) = part.and_then(|chunk| self.read(chunk, reader, &mut section, done, scratch)) {
                match fault {
                    DocumentFault::Damaged(error) => {
                        section.ending.extend([Item::Fault(error.at(place)), Item::End])
                    }
                    DocumentFault::Unreadable(error) => {
                        section.ending.push(Item::notice(Event::Unreadable(error)))
                    }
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
        mut reader: ChunkParser,
        section: &mut Section,
        done: &mut TaskResult<'_>,
        Scratch { buffer, tape }: &mut Scratch,
    ) -> Result<(), DocumentFault> {
        let before = reader.clone();
        let first_entry = tape.entries.len();
        let first_step = tape.columns.packed.len();
        let piece_bytes = self.plan.piece_bytes(section.document.format);
        let is_read = pieces::parse(&chunk, piece_bytes, &mut reader, buffer, tape);
        section.entries = tape.entries.len() - first_entry;
        if !tape.notes.is_empty() {
            section.ending.push(Item::Notes(Box::new(std::mem::take(&mut tape.notes))));
        }
        let is_read = is_read.map_err(DocumentFault::Unreadable)?;
        if !is_read {
            done.rest.push_front(Part::Chunk(Arc::clone(&chunk), Start::Unknown));
        }
        if is_read && chunk.next == Next::End {
            section.ending.push(Item::End);
        } else {
            self.plan.note_games(section.entries, reader.bytes_since(&before, chunk.length, is_read));
            done.carry = Some(Carry { document: Arc::clone(&section.document), reader, game: None });
        }
        section.bookmark = Some(Bookmark { chunk, reader: before, first_step });
        Ok(())
    }

    /// Opens and reads what it must to get the task's next chunk or fault, if that can be started.
    fn next_part(
        &self,
        task: &mut Task<'_>,
        has_carry: bool,
    ) -> Option<(Result<Arc<Chunk>, DocumentFault>, Start)> {
        loop {
            match task.pop_front()? {
                Part::Unopened(entry) => {
                    task.push_front(Part::Source(Box::new(Source::open(entry, &self.plan))))
                }
                Part::Source(mut source) => {
                    if let NextPart::Part(part) = source.next(&self.plan) {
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
}
