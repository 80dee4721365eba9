//! The options with which `verify` is given claims, and how it prints its ruling on them.

use tilt2048_engine::{Outcome, Report, Shape};
use tilt2048_review::claims::{Claim, Misdeal};

use super::verdict::Subject;
use crate::output::{
    page::{BAD, GOOD, Page, escaped},
    record::Record,
};

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Claims {
    /// Check the claim that every game scored exactly N
    #[arg(long, value_name = "N")]
    score: Option<u64>,
    /// Check the claim that every game made a tile of at least N
    #[arg(long, value_name = "N")]
    tile: Option<u64>,
    /// Check the claim that every game was played until no slide was left
    #[arg(long)]
    finished: bool,
    /// Check the claim that every game began with two tiles, each a 2 or a 4
    #[arg(long)]
    from_opening: bool,
    /// Check the claim that every game was played on a board of this size, such as 4x4
    #[arg(long, value_name = "ROWSxCOLS", value_parser = size)]
    size: Option<Shape>,
    /// Check the claim that game n of each file has the opening and spawns that `play --seed S` deals to game n
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Let a claim of a score or a tile hold for a game that did not begin with an opening
    #[arg(long)]
    any_start: bool,
}

/// Why a score or a tile does not count, though the game has it.
const INVENTED_START: &str =
    "its first board is no opening, and may be made up to fit the claim; `--any-start` accepts such a game";

fn size(text: &str) -> Result<Shape, &'static str> {
    text.parse().map_err(|_| "expected rows and columns from 1 to 8, such as 4x4")
}

/// The claims, and whether all of them hold of one game.
#[derive(Clone, Copy)]
pub(crate) struct Ruling {
    claims: Claims,
    pub(crate) holds: bool,
    misdeal: Option<Misdeal>,
}

impl Claims {
    fn each(self, misdeal: Option<Misdeal>) -> impl Iterator<Item = Claim> {
        [
            self.score.map(Claim::Score),
            self.tile.map(Claim::Tile),
            self.finished.then_some(Claim::Finished),
            self.from_opening.then_some(Claim::FromOpening),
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
        if self.any_start { claim.matches(outcome) } else { claim.holds(outcome) }
    }
}

impl Ruling {
    fn lacks_opening(self, outcome: &Outcome) -> bool {
        !self.claims.any_start && self.claims.each(self.misdeal).any(|claim| claim.lacks_opening(outcome))
    }

    pub(super) fn describe(self, record: &mut Record<'_>) {
        let Claims { score, tile, finished, from_opening, size, seed, .. } = self.claims;
        record.optional("score", score).optional("tile", tile).optional("finished", finished.then_some(true));
        record.optional("from_opening", from_opening.then_some(true));
        record.optional("size", size.map(|size| size.to_string())).optional("seed", seed);
        record.field("holds", self.holds).optional("seed_differs_at", self.misdeal.map(Misdeal::move_number));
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
                Claim::Size(size) => page.number(size.rows() as u64).text("x").number(size.cols() as u64),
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
        } else if self.claims.finished && !outcome.from_opening && !self.claims.any_start {
            let doubt = "does not start from an opening, so its first board may be made up to fit the claim";
            page.warn(&file, format_args!("game {game} {doubt}"));
        }
        for denial in self.claims.each(self.misdeal).filter_map(|claim| claim.denial(outcome)) {
            page.reject_again(&file, format_args!("game {game}: {denial}"));
        }
    }
}
