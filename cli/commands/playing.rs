//! What the commands that use the player share: the network and the depth of search.

use std::{path::PathBuf, sync::Arc};

use tilt2048_player::{Network, Player, PlayerError};

use crate::output::page::{Page, escaped};

#[derive(clap::Args)]
pub(crate) struct Weights {
    /// Use the network in this weight file: a .w file of `train` or of TDL2048+, perhaps in gzip
    #[arg(id = "weights", long, value_name = "FILE")]
    pub(crate) file: Option<PathBuf>,
    /// Accept a network in which one pattern is a rotation or reflection of another, as one whose tables each serve all
    /// eight symmetries
    #[arg(long)]
    pub(crate) shared_symmetries: bool,
}

impl Weights {
    /// The network in the file, if one is named. `Err` means that the failure has been reported.
    pub(crate) fn open(&self, page: &mut Page) -> Result<Option<Network>, ()> {
        let Some(path) = &self.file else { return Ok(None) };
        let network =
            if self.shared_symmetries { Network::open_with_twins(path) } else { Network::open(path) };
        network.map(Some).map_err(|error| page.fail(escaped(&path.to_string_lossy()), error))
    }

    /// A player with that network, or else with the built-in one. `None` means that the failure has been reported.
    pub(crate) fn player(&self, ply: usize, page: &mut Page) -> Option<Player> {
        let network = self.open(page).ok()?.map_or_else(Network::built_in, Arc::new);
        Some(Player::new(network, ply).expect("the number of plies has been checked"))
    }
}

pub(crate) fn ply(text: &str) -> Result<usize, PlayerError> {
    text.parse().ok().filter(|ply| (1..=Player::MAX_PLY).contains(ply)).ok_or(PlayerError::BadPly)
}
