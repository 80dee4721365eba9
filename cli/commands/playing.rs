//! What the commands that use the player share: the network and the depth of search.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use tilt2048_player::{Network, Player, PlayerError};

use crate::{
    output::page::{Page, escaped},
    training::{BUILT_IN, open_network},
};

#[derive(clap::Args)]
pub(crate) struct Weights {
    /// Use the network in this weight file: one of `train` or of TDL2048+, perhaps in gzip, or `built-in`
    #[arg(id = "weights", long, value_name = "FILE")]
    pub(crate) file: Option<PathBuf>,
    /// Accept a network in which one pattern is a rotation or reflection of another, as one whose tables each serve all
    /// eight symmetries
    #[arg(long)]
    pub(crate) shared_symmetries: bool,
}

impl Weights {
    /// The file, unless the network is the built-in one.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.file.as_deref().filter(|path| path.as_os_str() != BUILT_IN)
    }

    /// The network in the file, if one is named. `Err` means that the failure has been reported.
    pub(crate) fn open(&self, page: &mut Page) -> Result<Option<Network>, ()> {
        let Some(path) = &self.file else { return Ok(None) };
        open_network(path, self.shared_symmetries)
            .map(Some)
            .map_err(|error| page.fail(escaped(&path.to_string_lossy()), error))
    }

    /// A player with that network, or else with the built-in one. `None` means that the failure has been reported.
    pub(crate) fn player(&self, ply: usize, page: &mut Page) -> Option<Player> {
        self.lazy_player(ply, page).map(|player| player())
    }

    /// Like [`player`](Self::player), but the built-in network is unpacked only when the function is called.
    pub(crate) fn lazy_player(&self, ply: usize, page: &mut Page) -> Option<impl FnOnce() -> Player + use<>> {
        let own = if self.path().is_some() { self.open(page).ok()? } else { None };
        Some(move || {
            Player::new(own.map_or_else(Network::built_in, Arc::new), ply)
                .expect("the number of plies has been checked")
        })
    }
}

pub(crate) fn ply(text: &str) -> Result<usize, PlayerError> {
    text.parse().ok().filter(|ply| (1..=Player::MAX_PLY).contains(ply)).ok_or(PlayerError::BadPly)
}
