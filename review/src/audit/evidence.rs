//! The part of an audit that needs no other game, and so runs on any thread.

use std::{
    ops::{AddAssign, Range},
    sync::Arc,
};

use tilt2048_engine::{Event, Format, Grid, Report};

use super::{
    copies::{Symbol, Transcript, symbol},
    pace,
    spawns::{Spawns, Tiles},
    tally::Tally,
};

/// The facts that an [`Auditor`](super::Auditor) needs from consecutive reports, such as those of one batch.
#[derive(Debug, Default)]
pub struct Evidence {
    pub(super) entries: Vec<Observation>,
    /// The number of the document that the latest report came from.
    document: Option<u64>,
    /// The game that the latest reports are about.
    pub(super) open: Option<Box<PartialGame>>,
    /// A game that has ended, whose memory the next one takes.
    spare: Option<Box<PartialGame>>,
    pub(super) lists: Lists,
}

/// The transcripts and the tallies of whole games. With lists of its own for another thread to free, a short game would
/// take twice as long.
#[derive(Debug, Default)]
pub(super) struct Lists {
    pub(super) symbols: Vec<Symbol>,
    pub(super) targets: Vec<Tally>,
}

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly all are whole games")]
pub(super) enum Observation {
    /// What follows is from this file, which has this number among all that were read.
    File(Arc<str>, u64),
    /// A good game with its number.
    Whole(u64, WholeGame),
    /// The number of a good game that began in earlier reports, and the rest of its steps.
    End(u64, Option<Box<PartialGame>>),
    /// The game from earlier reports, if there is one, is bad.
    Failed,
}

/// Some steps in a row of one game.
#[derive(Debug)]
pub(super) struct PartialGame {
    /// The starting board, if these are the game's first steps.
    start: Option<Grid>,
    steps: Vec<Symbol>,
    /// The time of each step. Only `verse` times are kept, since those of other formats are a program's and not a
    /// person's.
    times: Vec<u16>,
    spawns: Spawns,
}

/// A whole game, as far as it can be judged alone.
#[derive(Debug)]
pub(super) struct WholeGame {
    pub(super) start: Grid,
    pub(super) transcript: Transcript,
    pub(super) tiles: Tiles,
    pub(super) targets: Range<usize>,
    pub(super) odd_cells: Option<String>,
    pub(super) odd_pace: Option<String>,
}

impl Evidence {
    /// Takes in the next report of a replay that [`Auditor::prepare`](super::Auditor::prepare) has set up.
    pub fn add(&mut self, report: &Report) {
        if self.document.replace(report.document) != Some(report.document) {
            self.entries.push(Observation::File(Arc::clone(&report.file), report.document));
        }
        match &report.event {
            Event::Started { board, .. } => {
                self.open = Some(PartialGame::new(board, true, self.spare.take()))
            }
            Event::Passage(passage) => {
                let part = self.open.get_or_insert_with(|| PartialGame::new(&passage.start(), false, None));
                let first = part.steps.len();
                part.steps.extend(passage.spawning_steps().map(symbol));
                part.spawns.add(&part.steps[first..], |visit| passage.for_each_leg(visit));
                if report.format == Format::Verse {
                    part.times.extend(passage.millis().map(pace::capped));
                }
            }
            Event::Finished(_) => self.entries.extend(match self.open.take() {
                Some(part) if part.start.is_some() => self
                    .spare
                    .insert(part)
                    .whole(&mut self.lists)
                    .map(|whole| Observation::Whole(report.game, whole)),
                part => Some(Observation::End(report.game, part)),
            }),
            Event::Failed(_) | Event::Unreadable(_) => {
                self.open = None;
                self.entries.push(Observation::Failed);
            }
            _ => {}
        }
    }
}

impl PartialGame {
    fn new(board: &Grid, is_start: bool, spare: Option<Box<Self>>) -> Box<Self> {
        let mut game = spare.unwrap_or_else(|| {
            Box::new(Self {
                start: None,
                steps: Vec::new(),
                times: Vec::new(),
                spawns: Spawns::new(board.shape()),
            })
        });
        game.start = is_start.then_some(*board);
        game.steps.clear();
        game.times.clear();
        game.spawns.reset(board.shape());
        game
    }

    /// Appends `later` to `earlier`, or returns `later` alone if it starts a new game.
    pub(super) fn join(earlier: Option<Box<Self>>, later: Option<Box<Self>>) -> Option<Box<Self>> {
        match (earlier, later) {
            (Some(mut earlier), Some(later)) if later.start.is_none() => {
                earlier.steps.extend(later.steps);
                earlier.times.extend(later.times);
                earlier.spawns.join(&later.spawns.tiles, &later.spawns.targets, Tally::add_assign);
                Some(earlier)
            }
            (earlier, later) => later.or(earlier),
        }
    }

    /// Returns the whole game, or `None` if its start was never seen.
    pub(super) fn whole(&self, Lists { symbols, targets }: &mut Lists) -> Option<WholeGame> {
        let start = self.start?;
        targets.extend_from_slice(&self.spawns.targets);
        Some(WholeGame {
            start,
            transcript: Transcript::new(&start, &self.steps, symbols),
            tiles: self.spawns.tiles,
            targets: targets.len() - self.spawns.targets.len()..targets.len(),
            odd_cells: self.spawns.odd_cells(),
            odd_pace: pace::odd_pace(&self.times),
        })
    }
}
