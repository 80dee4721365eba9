//! Games one at a time, for callers that would rather pull than be called.

use std::{collections::VecDeque, io, iter, str::FromStr, sync::mpsc, thread};

use super::{
    event::Event,
    options::Plan,
    replayer::Replayer,
    task::{NextPart, Part, Source},
};
use crate::{
    format::{Format, Reader},
    input::{self, Buffer, Fault, Input, Next},
    play::{Game, Outcome},
    rules::Error,
    tape::{End, Entry, Tape},
};

/// How many batches may wait for the caller of `outcomes`.
const BATCHES_AHEAD: usize = 2;

/// A game, good or bad, or a file that could not be read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Found<T> {
    /// The input's path or name, as it is: escape it before showing it.
    pub file: String,
    /// Counted from 1 in each file.
    pub game: u64,
    /// The outer error is the file's, and the inner one the game's.
    pub result: io::Result<Result<T, Error>>,
}

impl Replayer {
    /// The outcome of each game of the inputs. They are replayed ahead on other threads, which stop soon after the
    /// iterator is dropped. Warnings are left out.
    ///
    /// ```
    /// use tilt2048_engine::{Input, Replayer};
    ///
    /// let inputs = [Input::path("no-such-file"), Input::path("examples/games.txt")];
    /// let found: Vec<_> = Replayer::new().outcomes(inputs)?.collect();
    /// assert!(found[0].result.is_err() && matches!(&found[1].result, Ok(Ok(end)) if end.score == 84));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// It fails only if no thread can be started.
    pub fn outcomes<I>(&self, inputs: I) -> io::Result<impl Iterator<Item = Found<Outcome>> + Send + use<I>>
    where
        I: IntoIterator<Item = Input<'static>>,
    {
        let (replayer, inputs) = (self.clone().traced(false).passages(false), Vec::from_iter(inputs));
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        let digest = |batch: super::batch::Batch| {
            let mut found = Vec::new();
            batch.for_each(|report| {
                let result = match report.event {
                    Event::Finished(outcome) => Ok(Ok(outcome)),
                    Event::Failed(error) => Ok(Err(error)),
                    Event::Unreadable(error) => Err(error),
                    _ => return,
                };
                found.push(Found { file: report.file.into(), game: report.game, result });
            });
            found
        };
        let thread = thread::Builder::new()
            .spawn(move || drop(replayer.run_in_batches(inputs, digest, |found| sender.send(found))))?;
        // A panic there must not pass for the end of the games.
        let end = iter::once_with(|| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Ok(batches.into_iter().flatten().chain(end.filter_map(|()| None)))
    }

    /// Reads each game of the input into memory, on this thread, without playing it. A [`Game`] keeps no
    /// times or rewards. The rules matter only in telling bare rows of boards from a script.
    pub fn parse(&self, input: Input<'_>) -> io::Result<Vec<Result<Game, Error>>> {
        self.games([input])
            .map(|found| found.result.map_err(|error| input::named(&found.file, &error)))
            .collect()
    }

    /// The same for any inputs, a game at a time.
    pub fn games<'a, I: IntoIterator<Item = Input<'a>>>(
        &self,
        inputs: I,
    ) -> impl Iterator<Item = Found<Game>> + use<'a, I> {
        let (plan, mut buffer) = (Plan::new(&self.0), Buffer::default());
        let mut entries = Input::entries(inputs);
        let mut present: Option<Collector<'a>> = None;
        iter::from_fn(move || {
            loop {
                if let Some(found) = present.as_mut().and_then(|collector| collector.next(&plan, &mut buffer))
                {
                    return Some(found);
                }
                present = Some(Collector::new(Source::open(entries.next()?, &plan)));
            }
        })
    }
}

/// Takes the games of one document off its tapes.
struct Collector<'a> {
    source: Source<'a>,
    reader: Reader,
    open_game: Option<Game>,
    ready: VecDeque<io::Result<Result<Game, Error>>>,
    count: u64,
    /// A chunk that had more games than a tape holds.
    unfinished: Option<Part<'a>>,
    has_failed: bool,
}

impl<'a> Collector<'a> {
    fn new(source: Source<'a>) -> Self {
        let reader = Reader::new(source.document.parser.clone());
        Self {
            source,
            reader,
            open_game: None,
            ready: VecDeque::new(),
            count: 0,
            unfinished: None,
            has_failed: false,
        }
    }

    fn next(&mut self, plan: &Plan, buffer: &mut Buffer) -> Option<Found<Game>> {
        while self.ready.is_empty() && !self.has_failed {
            match self.unfinished.take().map_or_else(|| self.source.next(plan), NextPart::Part) {
                NextPart::Part(Part::Chunk(chunk, start)) => {
                    let mut tape = Tape::default();
                    match chunk
                        .text(buffer)
                        .map(|text| self.reader.read(text, chunk.length, chunk.next == Next::End, &mut tape))
                    {
                        Ok(is_read) => self.unfinished = (!is_read).then_some(Part::Chunk(chunk, start)),
                        Err(error) => self.unfinished = Some(Part::Fault(Fault::Unreadable(error), start)),
                    }
                    self.collect(tape);
                }
                NextPart::Part(Part::Fault(fault, _)) => {
                    self.has_failed = true;
                    self.ready.push_back(match fault {
                        Fault::Damaged(error) => Ok(Err(error.at(self.reader.place()))),
                        Fault::Unreadable(error) => Err(error),
                    });
                }
                NextPart::End => return None,
                _ => {}
            }
        }
        self.count += 1;
        Some(Found {
            file: self.source.document.name.clone(),
            game: self.count,
            result: self.ready.pop_front()?,
        })
    }

    fn collect(&mut self, mut tape: Tape) {
        for entry in std::mem::take(&mut tape.entries) {
            let game = match entry {
                Entry::Run(run) => {
                    let new_game = run.start.map(|(start, _)| Game::starting_at(start));
                    let mut game = new_game
                        .or(self.open_game.take())
                        .expect("a run without a start follows an open one");
                    let steps_before = game.records().len() as u64;
                    game.extend(tape.steps(&run));
                    match run.end {
                        End::Whole => Ok(game),
                        End::Malformed(error) => Err(error.after_moves(steps_before)),
                        End::Open => {
                            self.open_game = Some(game);
                            continue;
                        }
                    }
                }
                Entry::Malformed(error) => Err(error),
                Entry::Unrecognised(error) => Err(Format::list_after(error)),
                Entry::Remark(..) => continue,
            };
            self.ready.push_back(Ok(game));
        }
    }
}

/// A text that holds exactly one game, in any format.
impl FromStr for Game {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let games =
            Replayer::new().parse(Input::reader("", text.as_bytes())).expect("a slice is always readable");
        match <[Self; 1]>::try_from(games.into_iter().collect::<Result<Vec<_>, _>>()?) {
            Ok([game]) => Ok(game),
            Err(games) => Err(Error::unexpected(format_args!("{} games", games.len()), "one")),
        }
    }
}
