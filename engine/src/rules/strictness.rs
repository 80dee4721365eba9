/// What a step may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// Every step counts. A slide may change nothing, a spawn on a taken cell moves on to the next free
    /// one, and a spawn on a full board is dropped.
    #[default]
    Lenient,
    /// As in the real game: a slide must change the board, and a spawn needs a free cell.
    Strict,
}
