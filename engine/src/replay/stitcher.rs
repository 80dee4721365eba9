//! Reports shares in order, and plays the text between one share's last cut and the next one's first.

use std::sync::Arc;

use super::{
    Event, Replayer, Report,
    batch::MAX_EVENTS,
    judge::Judge,
    stream::{Document, Ending},
    worker::{Body, Part},
};
use crate::{
    Place,
    format::{Parser, Sink},
};

/// The caller wants no more reports.
pub(super) struct Stopped;

pub(super) type Listener<'a> = &'a mut dyn FnMut(Report<'_>) -> Result<(), Stopped>;

pub(super) struct Stitcher<'a> {
    judge: Judge<'a>,
    /// The present input's parser, until that input ends.
    parser: Option<Parser>,
    /// The text that the parser has yet to use.
    pending: Vec<u8>,
    reporter: Reporter<'a>,
}

impl<'a> Stitcher<'a> {
    pub(super) fn new(settings: &'a Replayer, listener: Listener<'a>) -> Self {
        let reporter = Reporter { listener, document: None, game: 1 };
        Self { judge: Judge::new(settings, MAX_EVENTS), parser: None, pending: Vec::new(), reporter }
    }

    /// Takes the next share.
    pub(super) fn stitch(
        &mut self,
        parts: Vec<Part>,
        events: Vec<Event>,
        progress: u64,
    ) -> Result<(), Stopped> {
        let mut events = events.into_iter();
        for part in parts {
            self.part(part, &mut events)?;
        }
        self.reporter.report(Event::Progress(progress))
    }

    fn part(&mut self, part: Part, events: &mut impl Iterator<Item = Event>) -> Result<(), Stopped> {
        let Part { piece, head, body } = part;
        if piece.is_first {
            (self.reporter.document, self.reporter.game) = (Some(Arc::clone(&piece.document)), 1);
            self.judge.format = piece.document.dialect.format;
        } else if self.parser.is_none() {
            // An earlier stretch of this file could not be read, and that has been reported.
            events.take(body.map_or(0, |body| body.events)).for_each(drop);
            return Ok(());
        }
        match body {
            Some(body) => {
                let mut lines_before = 0;
                if !piece.is_first {
                    self.feed(head, true)?;
                    lines_before = self.stop().line - 1 - body.overlap_lines;
                }
                self.body(&piece.document, body, events, lines_before)?;
            }
            None => {
                if piece.is_first {
                    self.start(&piece.document, None);
                }
                self.feed(head, false)?;
            }
        }
        piece.ending.map_or(Ok(()), |ending| self.end(ending))
    }

    fn body(
        &mut self,
        document: &Document,
        body: Body,
        events: &mut impl Iterator<Item = Event>,
        lines_before: u64,
    ) -> Result<(), Stopped> {
        for mut event in events.take(body.events) {
            // Warnings come only from the top of a file, whose lines are already right.
            if let Event::Failed(error) = &mut event {
                error.move_down(lines_before);
            }
            self.reporter.report(event)?;
        }
        let Some((place, tail)) = body.tail else { return Ok(()) };
        self.start(document, Some(Place { line: lines_before + place.line, ..place }));
        self.feed(tail, false)
    }

    fn start(&mut self, document: &Document, resume: Option<Place>) {
        self.parser = Some(Parser::new(document.dialect, self.judge.settings.backend, resume));
    }

    /// Drops the parser and any game that it has begun, and returns where it was.
    fn stop(&mut self) -> Place {
        self.judge.abandon();
        self.pending.clear();
        self.parser.take().map_or(Place::START, |parser| parser.place())
    }

    fn feed(&mut self, mut text: Vec<u8>, whole: bool) -> Result<(), Stopped> {
        let Some(parser) = &mut self.parser else { return Ok(()) };
        self.pending.append(&mut text);
        let (mut used, mut is_paused) = (0, true);
        while is_paused {
            used += parser.feed(&self.pending[used..], whole, &mut self.judge);
            is_paused = self.judge.is_full();
            self.reporter.report_all(&mut self.judge.events)?;
        }
        self.pending.drain(..used);
        Ok(())
    }

    fn end(&mut self, ending: Ending) -> Result<(), Stopped> {
        self.feed(Vec::new(), true)?;
        if let (Some(parser), Ending::Complete) = (&mut self.parser, &ending) {
            parser.finish(&mut self.judge);
        }
        let place = self.stop();
        match ending {
            Ending::Complete => {}
            Ending::Damaged(error) => self.judge.fail(error.at(place)),
            Ending::Unreadable(error) => self.judge.events.push(Event::Unreadable(error)),
        }
        self.reporter.report_all(&mut self.judge.events)
    }
}

/// Numbers the games and calls the listener.
struct Reporter<'a> {
    listener: Listener<'a>,
    document: Option<Arc<Document>>,
    game: u64,
}

impl Reporter<'_> {
    #[inline]
    fn report(&mut self, event: Event) -> Result<(), Stopped> {
        let Some(document) = &self.document else { return Ok(()) };
        let game = self.game;
        self.game += u64::from(matches!(event, Event::Finished(_) | Event::Failed(_)));
        (self.listener)(Report { file: &document.name, format: document.dialect.format, game, event })
    }

    fn report_all(&mut self, events: &mut Vec<Event>) -> Result<(), Stopped> {
        events.drain(..).try_for_each(|event| self.report(event))
    }
}
