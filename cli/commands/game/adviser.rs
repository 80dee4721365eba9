//! Works out hints on a thread of its own. The first on a small board takes seconds, and keys must not wait for it.

use std::{
    io,
    num::NonZeroUsize,
    ops::ControlFlow,
    sync::mpsc::{self, Sender},
    thread,
};

use tilt2048_engine::Grid;
use tilt2048_player::{Network, Player};
use tilt2048_review::analysis::Analyser;

use super::{sitting::Advice, terminal::Input};
use crate::{
    commands::hint::advice::{Advisers, DEFAULT_PLY},
    pool,
};

pub(super) struct Adviser(Sender<Grid>);

impl Adviser {
    /// Its answers go to `inputs`. The thread ends some time after the adviser is dropped, and is not waited for.
    pub(super) fn start(threads: Option<NonZeroUsize>, inputs: Sender<Input>) -> io::Result<Self> {
        let (sender, boards) = mpsc::channel();
        let work = move || {
            let player =
                || Player::new(Network::built_in(), DEFAULT_PLY).expect("the default is a valid depth");
            let advisers = Advisers::new(player, Analyser::new().remembering());
            while let Ok(board) = boards.recv() {
                // Play has left all but the last of the boards that wait.
                let board = boards.try_iter().last().unwrap_or(board);
                let advice = match advisers.hint(board, |_| ControlFlow::Continue(())) {
                    Ok(hint) => Advice::Given(hint.into()),
                    Err(error) => Advice::Refused(error.to_string()),
                };
                _ = inputs.send(Input::Advice(board, advice));
            }
        };
        thread::Builder::new()
            .spawn(move || pool(threads).expect("a pool can have this thread alone").install(work))?;
        Ok(Self(sender))
    }

    pub(super) fn ask(&self, board: Grid) {
        // It fails only after the thread's panic, which ends the game.
        _ = self.0.send(board);
    }
}
