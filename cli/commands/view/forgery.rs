//! A logged board that does not follow, beside the board that it is best compared with.

use serde::Serialize;
use tilt2048_engine::{Error, Grid};

#[derive(Serialize)]
pub(super) struct Forgery {
    /// The exponents of the logged board.
    logged: Vec<u8>,
    /// The exponents of the nearest board that a step can make, or of the board before.
    compared: Vec<u8>,
    /// The slide of that step, or `None` for the board before.
    direction: Option<&'static str>,
}

impl Forgery {
    /// `None` unless the error is about two boards of one size.
    pub(super) fn of(error: &Error) -> Option<Self> {
        let before = error.board()?;
        let logged = error.next_board().filter(|next| next.shape() == before.shape())?;
        let differences =
            |board: &Grid| board.exponents().iter().zip(logged.exponents()).filter(|(a, b)| a != b).count();
        let stepped = before.moves().flat_map(|(direction, slid, _)| {
            slid.spawns().map(move |(board, _)| (Some(direction.name()), board)).collect::<Vec<_>>()
        });
        let unmoved = (None, *before);
        // If a step does make the logged board, the log has named another direction, and the slide is what differs.
        let nearest = stepped.chain([unmoved]).min_by_key(|(_, board)| differences(board));
        let (direction, compared) = nearest.filter(|(_, board)| board != logged).unwrap_or(unmoved);
        Some(Self { logged: logged.exponents().to_vec(), compared: compared.exponents().to_vec(), direction })
    }
}
