//! Describes how a file was read.

use crate::{
    rules::Shape,
    tape::{LogLayout, Notes},
};

/// How one file was read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspection {
    /// The number of games, good and bad.
    pub games: u64,
    /// The number of bad games.
    pub failed: u64,
    /// The rows and columns of their boards, in the order in which they first came.
    pub sizes: Vec<Shape>,
    /// The layout that was recognised, if the file is a log of boards that has a game.
    pub layout: Option<LogLayout>,
    /// The fields whose boards take no part in its games, and how many each has.
    pub side_fields: Vec<(String, u64)>,
    /// The number of boards in a log of boards, not counting empty ones.
    pub boards_found: u64,
    /// The number of those boards that were checked, which leaves out side fields and boards after a game's error.
    pub boards_checked: u64,
}

impl Inspection {
    pub(super) fn count(&mut self, shape: Option<Shape>, has_failed: bool) {
        self.games += 1;
        self.failed += u64::from(has_failed);
        self.sizes.extend(shape.filter(|size| !self.sizes.contains(size)));
    }

    pub(super) fn with(self, notes: Notes) -> Self {
        let side_fields = notes.side_fields().map(|(name, count)| (name.into(), count)).collect();
        let Notes { layout, boards_found, boards_checked, .. } = notes;
        Self {
            layout: (layout.lanes > 0).then_some(layout),
            side_fields,
            boards_found,
            boards_checked,
            ..self
        }
    }
}
