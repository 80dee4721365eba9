//! Checks that a recorded game had exactly the tiles that a seed deals.

use std::fmt;

use tilt2048_engine::{Cell, Dealer, Event, Grid, Passage, Report, Spawn};

/// A place at which a game does not have the tile that a [`Dealer`] gives it.
///
/// ```
/// use tilt2048_engine::{Format, Input, LiveGame, Replayer};
/// use tilt2048_review::claims::Misdeal;
///
/// let script = LiveGame::new(7).record().to_text(Format::Script)?;
/// let mut misdeals = Vec::new();
/// for report in Replayer::new().passages(true).reports([Input::reader("game", std::io::Cursor::new(script))])? {
///     misdeals.extend([7, 8].map(|seed| Some((seed, Misdeal::find(&report, seed)?))).into_iter().flatten());
/// }
/// assert_eq!(misdeals, [(8, Misdeal::Opening)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misdeal {
    /// The game starts on another board.
    Opening,
    /// A move has another spawn.
    #[non_exhaustive]
    Spawn {
        /// The move, counted from 1.
        move_number: u64,
        /// The spawn that the game has.
        found: (Cell, Spawn),
        /// The spawn that the seed deals.
        dealt: (Cell, Spawn),
    },
}

impl Misdeal {
    /// The first misdeal in one report of a strict replay with [passages](tilt2048_engine::Replayer::passages). Game n of a file
    /// is compared with the seed's game n, counted from 1. Reports may be checked apart and in any order.
    pub fn find(report: &Report, seed: u64) -> Option<Self> {
        let dealer = || Dealer::new(seed, report.game - 1);
        match &report.event {
            Event::Started { board, .. } => {
                (dealer().grid_opening(board.shape()).ok() != Some(*board)).then_some(Self::Opening)
            }
            Event::Passage(passage) => Self::in_passage(passage, dealer()),
            _ => None,
        }
    }

    /// The move at which it is, or 0 for the opening.
    pub fn move_number(self) -> u64 {
        if let Self::Spawn { move_number, .. } = self { move_number } else { 0 }
    }

    fn in_passage(passage: &Passage, dealer: Dealer) -> Option<Self> {
        let mut before = passage.start();
        for (index, played) in passage.moves().enumerate() {
            // A game's last slide may have no spawn.
            let step = played.step?;
            let after = played.outcome.board;
            let move_number = played.outcome.moves;
            let dealer = dealer.after_spawns(move_number - 1);
            let mut slid = after.without(step.cell);
            let dealt = { dealer }.spawn_on_grid(&mut slid).expect("the spawn's own cell is free");
            // Where a log gives no direction, the seed may fit another one than was guessed.
            let fits = |(_, mut slid, _): (_, Grid, _)| {
                { dealer }.spawn_on_grid(&mut slid).is_some() && slid == after
            };
            if slid != after && !(passage.guesses().contains(&index) && before.moves().any(fits)) {
                return Some(Self::Spawn { move_number, found: (step.cell, step.spawn), dealt });
            }
            before = after;
        }
        None
    }
}

/// In words, such as `move 9 has a 4 on cell 3, and the seed deals a 2 on cell 3`.
impl fmt::Display for Misdeal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Spawn { move_number, found, dealt } = self else {
            return f.write_str("the opening is not the one that the seed deals");
        };
        let [found, dealt] =
            [found, dealt].map(|(cell, spawn)| format!("a {} on cell {cell}", spawn.value()));
        write!(f, "move {move_number} has {found}, and the seed deals {dealt}")
    }
}
