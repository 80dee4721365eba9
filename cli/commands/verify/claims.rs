//! What `verify` can be asked to check of a legal game.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};
use tilt2048_engine::{Grid, Outcome, Report};
use tilt2048_review::claims::Misdeal;

use super::verdict::Subject;
use crate::{
    commands::searches::any_sides,
    output::page::{BAD, GOOD, Page, escaped},
};

#[derive(Clone, Copy, clap::Args, Serialize)]
pub(crate) struct Claims {
    /// Check the claim that every game scored exactly N
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<u64>,
    /// Check the claim that every game made a tile of at least N
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    tile: Option<u64>,
    /// Check the claim that every game was played until no slide was left
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    finished: bool,
    /// Check the claim that every game began with two tiles, each a 2 or a 4
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    from_opening: bool,
    /// Check the claim that every game was played on a board of this size, such as 4x4
    #[arg(long, value_name = "ROWSxCOLS", value_parser = size)]
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<Size>,
    /// Check the claim that game n of each file has the opening and spawns that `play --seed S` deals to game n
    #[arg(long, value_name = "S")]
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    /// Let a claim of a score or a tile hold for a game that did not begin with an opening
    #[arg(long)]
    #[serde(skip)]
    any_start: bool,
}

/// Why a score or a tile does not count, though the game has it.
const INVENTED_START: &str =
    "its first board is no opening, and may be made up to fit the claim; `--any-start` accepts such a game";

/// The rows and columns of a board.
#[derive(Clone, Copy, PartialEq)]
struct Size(usize, usize);

fn size(text: &str) -> Result<Size, &'static str> {
    let sides = any_sides(text).ok().filter(|&(rows, cols)| Grid::empty(rows, cols).is_ok());
    sides.map(|(rows, cols)| Size(rows, cols)).ok_or("expected rows and columns from 1 to 8, such as 4x4")
}

impl Size {
    fn of(outcome: &Outcome) -> Self {
        Self(outcome.board.rows(), outcome.board.cols())
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.0, self.1)
    }
}

impl Serialize for Size {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The claims, and whether all of them hold of one game.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Ruling {
    #[serde(flatten)]
    claims: Claims,
    pub(crate) holds: bool,
    #[serde(
        rename = "seed_differs_at",
        skip_serializing_if = "Option::is_none",
        serialize_with = "move_number"
    )]
    misdeal: Option<Misdeal>,
}

fn move_number<S: Serializer>(misdeal: &Option<Misdeal>, serializer: S) -> Result<S::Ok, S::Error> {
    misdeal.map(Misdeal::move_number).serialize(serializer)
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Score(u64),
    Tile(u64),
    Finished,
    FromOpening,
    Size(Size),
    /// The seed, and the game's first tile that it does not deal.
    Seed(u64, Option<Misdeal>),
}

impl Claims {
    fn each(self, misdeal: Option<Misdeal>) -> impl Iterator<Item = Claim> {
        let [finished, from_opening] =
            [(self.finished, Claim::Finished), (self.from_opening, Claim::FromOpening)]
                .map(|(is_made, claim)| is_made.then_some(claim));
        [
            self.score.map(Claim::Score),
            self.tile.map(Claim::Tile),
            finished,
            from_opening,
            self.size.map(Claim::Size),
            self.seed.map(|seed| Claim::Seed(seed, misdeal)),
        ]
        .into_iter()
        .flatten()
    }

    /// These claims together with those in a row of a sheet. Of two tiles, the larger implies the other.
    pub(super) fn with(self, score: Option<u64>, tile: Option<u64>) -> Self {
        Self { score, tile: self.tile.max(tile), ..self }
    }

    pub(crate) fn is_any(self) -> bool {
        self.each(None).next().is_some()
    }

    /// Whether they can only be checked with the game's passages.
    pub(super) fn need_steps(self) -> bool {
        self.seed.is_some()
    }

    /// The first tile in this part of a game that the claimed seed does not deal.
    pub(super) fn misdeal_in(self, report: &Report) -> Option<Misdeal> {
        Misdeal::find(report, self.seed?)
    }

    /// Checks the claims against a game, given its first misdeal. Returns `None` if nothing is claimed.
    pub(crate) fn rule_on(self, outcome: &Outcome, misdeal: Option<Misdeal>) -> Option<Ruling> {
        let holds = || self.each(misdeal).all(|claim| self.holds(claim, outcome));
        self.is_any().then(|| Ruling { claims: self, holds: holds(), misdeal })
    }

    fn holds(self, claim: Claim, outcome: &Outcome) -> bool {
        claim.matches(outcome) && !self.lacks_opening(claim, outcome)
    }

    /// Whether the claim counts only from an opening, and the game has none.
    fn lacks_opening(self, claim: Claim, outcome: &Outcome) -> bool {
        matches!(claim, Claim::Score(_) | Claim::Tile(_)) && self.doubts_start(outcome)
    }

    fn doubts_start(self, outcome: &Outcome) -> bool {
        !outcome.from_opening && !self.any_start
    }
}

impl Claim {
    fn matches(self, outcome: &Outcome) -> bool {
        match self {
            Self::Score(score) => outcome.score == score,
            Self::Tile(tile) => outcome.board.max_tile() >= tile,
            Self::Finished => outcome.is_over(),
            Self::FromOpening => outcome.from_opening,
            Self::Size(size) => Size::of(outcome) == size,
            Self::Seed(_, misdeal) => misdeal.is_none(),
        }
    }

    fn denial(self, outcome: &Outcome) -> String {
        match self {
            Self::Score(score) => format!("the score is {}, not the {score} claimed", outcome.score),
            Self::Tile(tile) => {
                format!("the largest tile is {}, less than the {tile} claimed", outcome.board.max_tile())
            }
            Self::Finished => "it is claimed to be finished, but is not over".into(),
            Self::FromOpening => "it is claimed to start from an opening, but does not".into(),
            Self::Size(size) => format!("the board is {}, not the {size} claimed", Size::of(outcome)),
            Self::Seed(seed, misdeal) => {
                let reason = misdeal.map(|misdeal| misdeal.to_string()).unwrap_or_default();
                format!("it was not dealt by seed {seed}: {reason}")
            }
        }
    }
}

impl Ruling {
    fn lacks_opening(self, outcome: &Outcome) -> bool {
        self.claims.each(self.misdeal).any(|claim| self.claims.lacks_opening(claim, outcome))
    }

    /// Prints whether the claims hold, at the end of a legal game's line.
    pub(crate) fn print(self, outcome: &Outcome, page: &mut Page) {
        for claim in self.claims.each(self.misdeal) {
            page.text("; the claim of ");
            match claim {
                Claim::Score(score) => page.number(score),
                Claim::Tile(tile) => page.text("tile ").number(tile),
                Claim::Finished => page.text("a finished game"),
                Claim::FromOpening => page.text("an opening"),
                Claim::Size(Size(rows, cols)) => page.number(rows as u64).text("x").number(cols as u64),
                Claim::Seed(seed, _) => page.text("seed ").number(seed),
            };
            let (style, verdict) =
                if self.claims.holds(claim, outcome) { (GOOD, "true") } else { (BAD, "false") };
            page.text(" is ").styled(style, verdict);
        }
        if let Some(misdeal) = self.misdeal {
            write!(page, ": {misdeal}");
        }
        if self.lacks_opening(outcome) {
            page.text("; ").text(INVENTED_START);
        }
    }

    /// Reports each false claim, and warns if the others prove little.
    pub(crate) fn complain(
        self,
        Subject { file, game, .. }: Subject<'_>,
        outcome: &Outcome,
        page: &mut Page,
    ) {
        let file = escaped(file);
        if self.lacks_opening(outcome) {
            page.reject_again(&file, format_args!("game {game}: {INVENTED_START}"));
        } else if self.claims.finished && self.claims.doubts_start(outcome) {
            let doubt = "does not start from an opening, so its first board may be made up to fit the claim";
            page.warn(&file, format_args!("game {game} {doubt}"));
        }
        for claim in self.claims.each(self.misdeal).filter(|claim| !claim.matches(outcome)) {
            page.reject_again(&file, format_args!("game {game}: {}", claim.denial(outcome)));
        }
    }
}
