//! One player's games: each is recorded, counted and perhaps printed as it ends.

use std::ops::ControlFlow;

use tilt2048_engine::{Game, RecordFile, Rules};
use tilt2048_review::stats::Summary;

use super::bot::Forfeit;
use crate::output::{console::Console, page::escaped, record::Form};

pub(super) const COLUMNS: &str =
    "game rows cols board moves score max_tile over error.kind error.move error.message seed";

pub(super) struct Results {
    /// How many games are to be played.
    pub(super) games: u64,
    pub(super) seed: u64,
    pub(super) file: Option<RecordFile>,
    /// How each game is printed, if it is.
    pub(super) form: Option<Form>,
    /// What the progress bar shows before it.
    pub(super) label: String,
    pub(super) summary: Summary,
}

impl Results {
    pub(super) fn new(games: u64, seed: u64, file: Option<RecordFile>) -> Self {
        Self { games, seed, file, form: None, label: String::new(), summary: Summary::default() }
    }

    /// It breaks if the game could not be recorded, which has been reported.
    pub(super) fn add(
        &mut self,
        game: &Game,
        forfeit: Option<&Forfeit>,
        console: &mut Console,
    ) -> ControlFlow<()> {
        if let Some(file) = &mut self.file
            && let Err(error) = file.append([game])
        {
            console.fail(escaped(&file.path().to_string_lossy()), error);
            return ControlFlow::Break(());
        }
        let outcome = game.replay(Rules::Strict).expect("only legal moves are played");
        match forfeit {
            Some(_) => self.summary.add_forfeited(&outcome),
            None => self.summary.add(&outcome),
        }
        if let Some(form) = &self.form {
            form.print(console, |record| {
                record.good_game(None::<&str>, self.summary.games(), &outcome);
                if let Some(Forfeit { kind, message }) = forfeit {
                    record.object("error", |record| {
                        record.field("kind", kind).field("move", outcome.moves + 1).field("message", message);
                    });
                }
                record.field("seed", self.seed);
            });
        }
        console.flush();
        let template = "{msg}{wide_bar} {human_pos} of {human_len} games, {eta} left";
        if let Some(bar) = console.bar(|| (Some(self.games), template)) {
            bar.set_message(self.label.clone());
            bar.set_position(self.summary.games());
        }
        ControlFlow::Continue(())
    }
}
