//! Gathers the 4x4 games of a share so that they can be played together. Others go straight to a judge.

use std::ops::Range;

use super::{Event, Replayer, judge::Judge};
use crate::{
    Error, Grid, Place,
    format::{Dialect, Mark, Parser, Sink},
    outcome::Record,
    play::{self, Job},
    step::PackedStep,
};

/// Bounds the memory of a share, however short its games are.
pub(super) const MAX_EVENTS: usize = 4096;

pub(super) struct Batch<'a> {
    judge: Judge<'a>,
    dialect: Dialect,
    /// Where in the worker's buffer the parser is reading.
    text: Range<usize>,
    games: Vec<Queued>,
    steps: Vec<PackedStep>,
    /// How many more steps to keep of the present game, if it is queued.
    room: Option<u64>,
    last_start: Snapshot,
}

struct Queued {
    start: [u8; 16],
    steps: Range<usize>,
    /// Its index in the events. That holds `Started` until the game is played, or its syntax error.
    slot: usize,
    dialect: Dialect,
    /// From its first byte on, to read it again if a step is illegal.
    text: Range<usize>,
    place: Place,
}

/// The batch as it was before a game began, or before any had.
#[derive(Clone, Copy, Default)]
struct Snapshot {
    events: usize,
    games: usize,
    mark: Option<Mark>,
}

impl<'a> Batch<'a> {
    pub(super) fn new(settings: &'a Replayer) -> Self {
        Self {
            judge: Judge::new(settings, MAX_EVENTS),
            dialect: Dialect::SCRIPT,
            text: 0..0,
            games: Vec::new(),
            steps: Vec::new(),
            room: None,
            last_start: Snapshot::default(),
        }
    }

    /// Gets ready for a parser that reads this part of the worker's buffer.
    pub(super) fn open(&mut self, dialect: Dialect, text: Range<usize>) {
        (self.dialect, self.judge.format, self.text) = (dialect, dialect.format, text);
        self.last_start = self.snapshot(None);
    }

    pub(super) fn event_count(&self) -> usize {
        self.judge.events.len()
    }

    fn snapshot(&self, mark: Option<Mark>) -> Snapshot {
        Snapshot { events: self.event_count(), games: self.games.len(), mark }
    }

    /// Forgets the last game that began since `open`, and all after it. Returns where that game starts.
    pub(super) fn rewind(&mut self) -> Option<Mark> {
        self.judge.abandon();
        self.room = None;
        self.judge.events.truncate(self.last_start.events);
        self.games.truncate(self.last_start.games);
        self.last_start.mark
    }

    /// Plays the queued games. `buffer` must still hold their text.
    pub(super) fn play(&mut self, buffer: &[u8]) {
        let settings = self.judge.settings;
        let job = |game: &Queued| Job {
            start: game.start,
            steps: &self.steps[game.steps.clone()],
            rules: game.dialect.format.rules(settings.rules),
        };
        let jobs: Vec<Job<'_>> = self.games.iter().map(job).collect();
        for (game, player) in self.games.iter().zip(play::play_all(&jobs, settings.backend)) {
            let event = &mut self.judge.events[game.slot];
            if player.moves() < game.steps.len() as u64 {
                *event = game.explain(buffer, settings);
            } else if matches!(event, Event::Started { .. }) {
                *event = Event::Finished(player.outcome());
            }
        }
        self.games.clear();
        self.steps.clear();
    }

    pub(super) fn take_events(&mut self) -> Vec<Event> {
        let capacity = self.event_count();
        std::mem::replace(&mut self.judge.events, Vec::with_capacity(capacity))
    }

    /// Ends the present game if it is queued.
    fn close(&mut self) -> Option<usize> {
        self.room.take()?;
        let game = self.games.last_mut()?;
        game.steps.end = self.steps.len();
        Some(game.slot)
    }
}

impl Queued {
    /// Reads the game again for a judge, who knows the place of the illegal step.
    #[cold]
    fn explain(&self, buffer: &[u8], settings: &Replayer) -> Event {
        let mut judge = Judge::new(settings, 1);
        judge.format = self.dialect.format;
        Parser::new(self.dialect, settings.backend, Some(self.place)).feed(
            &buffer[self.text.clone()],
            true,
            &mut judge,
        );
        judge.events.pop().expect("a step that was illegal once is illegal again")
    }
}

impl Sink for Batch<'_> {
    #[inline]
    fn begin(&mut self, start: &Grid, mark: Mark) {
        self.last_start = self.snapshot(Some(mark));
        let Some(cells) = start.as_4x4().filter(|_| !self.judge.needs_each_step()) else {
            return self.judge.begin(start, mark);
        };
        self.games.push(Queued {
            start: cells,
            steps: self.steps.len()..self.steps.len(),
            slot: self.event_count(),
            dialect: self.dialect,
            text: self.text.start + mark.offset..self.text.end,
            place: mark.place,
        });
        self.judge.events.push(Event::Started { board: *start, place: mark.place });
        self.room = Some(self.judge.settings.max_moves);
    }

    #[inline(always)]
    fn step(&mut self, record: Record, place: Place) {
        match &mut self.room {
            None => self.judge.step(record, place),
            Some(0) => {}
            Some(room) => {
                *room -= 1;
                self.steps.push(record.step.pack());
            }
        }
    }

    #[inline]
    fn run(&mut self, steps: &[PackedStep]) -> usize {
        let Some(room) = &mut self.room else { return self.judge.run(steps) };
        let kept = (*room).min(steps.len() as u64);
        *room -= kept;
        self.steps.extend_from_slice(&steps[..kept as usize]);
        steps.len()
    }

    #[inline]
    fn end(&mut self) {
        if self.close().is_none() {
            self.judge.end();
        }
    }

    fn fail(&mut self, error: Error) {
        match self.close() {
            Some(slot) => self.judge.events[slot] = Event::Failed(error),
            None => self.judge.fail(error),
        }
    }

    fn warn(&mut self, message: String, place: Place) {
        self.judge.warn(message, place);
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.judge.is_full()
    }
}
