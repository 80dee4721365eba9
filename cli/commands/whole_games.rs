//! Reads games whole, for the commands that go on to play or to analyse them.

use std::{fmt::Display, mem, sync::Arc};

use tilt2048_engine::{Error, Event, Game, GameCollector, Place, Replayer, Report};

use super::inputs::{self, Inputs};
use crate::output::{console::Console, page::Page};

/// Where a game is.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) file: Arc<str>,
    /// The game's number in the file, counted from 1.
    pub(crate) number: u64,
}

pub(crate) struct WholeGame {
    pub(crate) origin: Origin,
    /// The game up to any bad step, and where it starts. `None` if it has no start.
    pub(crate) game: Option<(Game, Place)>,
    pub(crate) error: Option<Error>,
}

/// What a batch of reports holds: the last part of each game that ends in it, and the first part of the next.
#[derive(Default)]
struct Parts {
    ended: Vec<(GameCollector, Origin, Option<Error>)>,
    open: GameCollector,
}

/// Calls `visit` with the games that end in each batch, in order. A bad one is not reported.
pub(crate) fn read(
    inputs: &Inputs,
    replayer: Replayer,
    console: &mut Console,
    mut visit: impl FnMut(Vec<WholeGame>, &mut Console),
) {
    let digest = |report: &Report, parts: &mut Parts, _: &mut Page| {
        let error = match &report.event {
            Event::Finished(_) => None,
            Event::Failed(error) => Some(error.clone()),
            event => return parts.open.add(event),
        };
        let origin = Origin { file: Arc::clone(&report.file), number: report.game };
        parts.ended.push((mem::take(&mut parts.open), origin, error));
    };
    let mut collector = GameCollector::default();
    inputs.run(&replayer.passages(true), console, digest, |parts, console| {
        let whole = |(part, origin, error)| {
            collector.append(part);
            WholeGame { origin, game: collector.take(), error }
        };
        visit(parts.ended.into_iter().map(whole).collect(), console);
        collector.append(parts.open);
    });
}

impl Origin {
    /// Reports an error in this game, with a remark after it.
    pub(crate) fn reject(&self, error: &Error, remark: impl Display, page: &mut Page) {
        let description = inputs::describe(self.number, error);
        page.reject(inputs::source(&self.file, error.place()), format_args!("{description}{remark}"));
    }
}
