//! Plays one game at a time as it is read, so it knows the place of every step.

use super::{Event, Replayer};
use crate::{
    Error, Format, Grid, Outcome, Place, Timing,
    format::{Mark, Sink},
    outcome::Record,
    play::Player,
    step::PackedStep,
};

pub(super) struct Judge<'a> {
    pub(super) settings: &'a Replayer,
    pub(super) format: Format,
    pub(super) events: Vec<Event>,
    max_events: usize,
    state: State,
}

enum State {
    Idle,
    Playing(Player, Option<Box<Timing>>),
    /// The game has had its one error, and the parser has yet to reach its end.
    Failed,
}

impl<'a> Judge<'a> {
    pub(super) fn new(settings: &'a Replayer, max_events: usize) -> Self {
        Self { settings, format: Format::Script, events: Vec::new(), max_events, state: State::Idle }
    }

    /// Drops the present game without a word.
    pub(super) fn abandon(&mut self) {
        self.state = State::Idle;
    }

    /// Whether this format's games must be played one step at a time.
    pub(super) fn needs_each_step(&self) -> bool {
        self.settings.traced || self.format.has_rewards() || self.keeps_time()
    }

    fn keeps_time(&self) -> bool {
        self.settings.timed && self.format.has_times()
    }
}

impl Sink for Judge<'_> {
    fn begin(&mut self, start: &Grid, mark: Mark) {
        let player = Player::new(start, self.format.rules(self.settings.rules), self.settings.backend);
        self.state = State::Playing(player, self.keeps_time().then(Box::default));
        if self.settings.traced {
            self.events.push(Event::Started { board: *start, place: mark.place });
        }
    }

    #[inline]
    fn step(&mut self, record: Record, place: Place) {
        let State::Playing(player, timing) = &mut self.state else { return };
        if player.moves() == self.settings.max_moves {
            return;
        }
        match player.step(record) {
            Ok(score) => {
                if let Some(timing) = timing {
                    timing.add(record.millis, score, || player.board().max_tile());
                }
                if self.settings.traced {
                    let Record { step, millis, .. } = record;
                    self.events.push(Event::Stepped { step, millis, outcome: player.outcome() });
                }
            }
            Err(illegal) => {
                self.events.push(Event::Failed(self.format.explain(illegal.at(place))));
                self.state = State::Failed;
            }
        }
    }

    fn run(&mut self, steps: &[PackedStep]) -> usize {
        if self.needs_each_step() {
            return 0;
        }
        let State::Playing(player, _) = &mut self.state else { return steps.len() };
        let wanted = (self.settings.max_moves - player.moves()).min(steps.len() as u64) as usize;
        let played = player.run(&steps[..wanted]);
        if played < wanted { played } else { steps.len() }
    }

    fn end(&mut self) {
        if let State::Playing(player, timing) = std::mem::replace(&mut self.state, State::Idle) {
            self.events.push(Event::Finished(Outcome { timing, ..player.outcome() }));
        }
    }

    fn fail(&mut self, error: Error) {
        if !matches!(std::mem::replace(&mut self.state, State::Idle), State::Failed) {
            self.events.push(Event::Failed(error));
        }
    }

    fn warn(&mut self, message: String, place: Place) {
        self.events.push(Event::Warning { message, place });
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.events.len() >= self.max_events
    }
}
