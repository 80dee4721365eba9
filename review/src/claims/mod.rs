//! Checks what is claimed of a legal game.
//!
//! ```
//! use tilt2048_engine::{Game, Rules};
//! use tilt2048_review::claims::Claim;
//!
//! let game: Game = "1024 1024 0 0  0 0 0 0  0 0 0 0  0 0 0 0  a 16 2".parse()?;
//! let outcome = game.replay(Rules::Strict)?;
//! assert_eq!(Claim::Score(4).denial(&outcome).unwrap(), "the score is 2048, not the 4 claimed");
//! // The game has the tile, but began on a board that was made up.
//! assert!(Claim::Tile(2048).matches(&outcome) && !Claim::Tile(2048).holds(&outcome));
//! # Ok::<(), tilt2048_engine::Error>(())
//! ```

mod misdeal;

use tilt2048_engine::{Outcome, Shape};

pub use self::misdeal::Misdeal;

/// Something that is said of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// It scored exactly this.
    Score(u64),
    /// It made a tile of at least this.
    Tile(u64),
    /// It was played until no slide was left.
    Finished,
    /// It began with two tiles, each a 2 or a 4.
    FromOpening,
    /// Its board has this size.
    Size(Shape),
    /// This seed dealt it. An outcome cannot tell, so the claim carries the first that [`Misdeal::find`] found in all
    /// the game's reports.
    Seed(u64, Option<Misdeal>),
}

impl Claim {
    /// Whether the game proves the claim. A score or a tile counts only from an opening, since any other first board
    /// may be made up to fit it.
    pub fn holds(self, outcome: &Outcome) -> bool {
        self.matches(outcome) && !self.lacks_opening(outcome)
    }

    /// Whether the claim counts only from an opening, and the game has none.
    pub fn lacks_opening(self, outcome: &Outcome) -> bool {
        matches!(self, Self::Score(_) | Self::Tile(_)) && !outcome.from_opening
    }

    /// Whether the game is as claimed, whatever its first board.
    pub fn matches(self, outcome: &Outcome) -> bool {
        match self {
            Self::Score(score) => outcome.score == score,
            Self::Tile(tile) => outcome.board.max_tile() >= tile,
            Self::Finished => outcome.is_over(),
            Self::FromOpening => outcome.from_opening,
            Self::Size(size) => outcome.board.shape() == size,
            Self::Seed(_, misdeal) => misdeal.is_none(),
        }
    }

    /// Says in words why the game does not [match](Self::matches) the claim, or returns `None` if it does.
    pub fn denial(self, outcome: &Outcome) -> Option<String> {
        let Outcome { board, score, .. } = outcome;
        Some(match self {
            _ if self.matches(outcome) => return None,
            Self::Score(claimed) => format!("the score is {score}, not the {claimed} claimed"),
            Self::Tile(tile) => {
                format!("the largest tile is {}, less than the {tile} claimed", board.max_tile())
            }
            Self::Finished => "it is claimed to be finished, but is not over".into(),
            Self::FromOpening => "it is claimed to start from an opening, but does not".into(),
            Self::Size(size) => format!("the board is {}, not the {size} claimed", board.shape()),
            Self::Seed(seed, misdeal) => format!("it was not dealt by seed {seed}: {}", misdeal?),
        })
    }
}
