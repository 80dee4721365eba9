//! What an audit reports.

use serde::Serialize;

/// A fact about a game or a file that fair play would hardly give. It serialises as `tilt2048 audit --json` prints it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of fact it is.
    pub kind: FindingKind,
    /// The input's path or name, as it is: escape it before showing it.
    pub file: String,
    /// Counted from 1. `None` if the finding is about the whole file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<u64>,
    /// The fact with its figures. It holds no text from the input.
    pub message: String,
    /// For a duplicate or a prefix, the earlier game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Original>,
    /// The steps that the two games have in common, or the most of any of the `pairs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<u64>,
    /// For a prefix between two files, all their games that begin alike. `game` is `None` if there are several pairs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pairs: Vec<SharedStart>,
}

/// Two games in different files that begin alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SharedStart {
    /// The game in the finding's file, counted from 1.
    pub game: u64,
    /// The game in the other file.
    pub other_game: u64,
    /// The steps that the two have in common.
    pub moves: u64,
}

/// The earlier of two games that begin alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Original {
    /// The input's path or name, as it is.
    pub file: String,
    /// Counted from 1. `None` if the finding is about two whole files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<u64>,
}

/// What an audit can find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FindingKind {
    /// The share of 4s does not fit their chance.
    Fours,
    /// Spawns are not even over the free cells.
    Cells,
    /// In a `verse` game, 100 timed steps in a row took under a second.
    Pace,
    /// The game has the start and the steps of an earlier one, perhaps turned or mirrored.
    Duplicate,
    /// The game has the start and at least the first 20 steps of an earlier one, after which they differ or one ends.
    /// Two files get one such finding at most.
    Prefix,
    /// Too few of the spawns that could have ended a game did: the mark of undo.
    Luck,
}

impl FindingKind {
    /// Its name in JSON, such as `fours`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Fours => "fours",
            Self::Cells => "cells",
            Self::Pace => "pace",
            Self::Duplicate => "duplicate",
            Self::Prefix => "prefix",
            Self::Luck => "luck",
        }
    }
}
