//! One person's game, with the help that they have had.

use tilt2048_engine::{Dealer, Direction, Game, Grid, LiveGame};

use crate::{commands::hint::advice::Hint, output::numbers::Counted};

pub(super) struct Sitting {
    pub(super) game: LiveGame,
    /// The hint for the present board, if one was asked for.
    pub(super) advice: Option<Advice>,
    dealer: Dealer,
    /// How many of the steps are still those of a file's game.
    earlier_steps: usize,
    hints: u64,
    undos: u64,
}

pub(super) enum Advice {
    Awaited,
    Given(Box<Hint>),
    /// There is no hint, for this reason.
    Refused(String),
}

impl Sitting {
    /// The game must be legal. It goes on as the seed's first game, since it will be the first of a new record.
    pub(super) fn new(game: Game, seed: u64) -> Self {
        let dealer = Dealer::new(seed, 0);
        let earlier_steps = game.steps().len();
        Self { game: resumed(&game, dealer), advice: None, dealer, earlier_steps, hints: 0, undos: 0 }
    }

    pub(super) fn slide(&mut self, direction: Direction) {
        if self.game.play(direction).is_some() {
            self.advice = None;
        }
    }

    /// Takes back the last step, and its roll too: the same slide would meet the same spawn.
    pub(super) fn undo(&mut self) {
        let Some(steps) = self.game.record().steps().len().checked_sub(1) else { return };
        self.game = resumed(&self.game.record().prefix(steps), self.dealer);
        self.advice = None;
        self.earlier_steps = self.earlier_steps.min(steps);
        self.undos += 1;
    }

    /// Returns the board, if a hint for it has to be worked out.
    pub(super) fn ask_hint(&mut self) -> Option<Grid> {
        let board = Some(self.game.board()).filter(|board| self.advice.is_none() && !board.is_over())?;
        self.advice = Some(Advice::Awaited);
        self.hints += 1;
        Some(board)
    }

    /// Takes an answer, unless play has left its board meanwhile.
    pub(super) fn advise(&mut self, board: &Grid, advice: Advice) {
        if self.advice.is_some() && *board == self.game.board() {
            self.advice = Some(advice);
        }
    }

    /// What a reader of the record should know. It is empty for a game that was played in one go and with no help.
    pub(super) fn comment(&self) -> String {
        let remarks = [
            (self.earlier_steps as u64, "kept from an earlier record", "step"),
            (self.hints, "asked for", "hint"),
            (self.undos, "used", "undo"),
        ];
        let remarks = remarks.into_iter().filter(|&(count, ..)| count > 0);
        Vec::from_iter(remarks.map(|(count, verb, noun)| format!("{} {verb}", Counted(count, noun))))
            .join(", ")
    }
}

fn resumed(game: &Game, dealer: Dealer) -> LiveGame {
    LiveGame::resumed(game, dealer).expect("the game is legal")
}
