//! A contest's result, best first: one table, or a record for each entrant.

use std::{iter, time::Duration};

use indicatif::HumanCount;
use tilt2048_review::stats::Summary;
use unicode_width::UnicodeWidthStr;

use crate::{
    commands::stats::{
        self,
        table::{notable_tiles, percent, range, tenths},
    },
    output::{
        console::Console,
        numbers::Counted,
        page::escaped,
        record::{FormFlags, Record},
    },
};

const COLUMNS: &str = "submission rank too_close_to_next ms_a_move seed";

/// The table's titles, each with whether its column is set to the left.
const TITLES: [(&str, bool); 7] = [
    ("rank", true),
    ("entrant", true),
    ("mean score", false),
    ("95% interval", false),
    ("failed", false),
    ("ms a move", false),
    ("reached", true),
];

/// The table shows at most so many of an entrant's largest tiles.
const TILES_SHOWN: usize = 3;

const TOO_CLOSE: &str = "~";

pub(super) struct Entrant {
    pub(super) name: String,
    pub(super) summary: Summary,
    /// The mean time of a move, if any was timed.
    pub(super) pace: Option<Duration>,
}

struct Standing<'a> {
    entrant: &'a Entrant,
    /// One more than the number of entrants with a higher mean.
    rank: usize,
    /// Whether the games cannot tell it from the next entrant.
    is_too_close: bool,
}

pub(super) fn print(mut entrants: Vec<Entrant>, seed: u64, form: &FormFlags, console: &mut Console) {
    entrants.sort_by(|a, b| b.mean().total_cmp(&a.mean()));
    let standing = |(index, entrant)| Standing {
        entrant,
        rank: 1 + entrants.partition_point(|other| other.mean() > Entrant::mean(entrant)),
        is_too_close: entrants.get(index + 1).is_some_and(|next| !entrant.surely_beats(next)),
    };
    let standings: Vec<Standing<'_>> = entrants.iter().enumerate().map(standing).collect();
    let summaries: Vec<&Summary> = entrants.iter().map(|entrant| &entrant.summary).collect();
    let describe = |index: usize, record: &mut Record<'_>| {
        let Standing { entrant, rank, is_too_close } = standings[index];
        record
            .field("submission", &entrant.name)
            .field("rank", rank)
            .field("too_close_to_next", is_too_close);
        record.field("ms_a_move", entrant.millis()).field("seed", seed);
    };
    if !stats::print_records(&summaries, form, COLUMNS, describe, console) {
        print_table(&standings, console);
    }
}

impl Entrant {
    fn mean(&self) -> f64 {
        self.summary.mean_score().unwrap_or(0.0)
    }

    fn millis(&self) -> Option<f64> {
        self.pace.map(|pace| pace.as_nanos() as f64 / 1e6)
    }

    /// Whether Welch's interval for the difference of the means lies above 0.
    fn surely_beats(&self, other: &Self) -> bool {
        self.summary.mean_score_over(&other.summary).is_some_and(|difference| difference.low > 0.0)
    }

    /// Its largest tiles with the share of games that reached each, down to one that all did.
    fn reached(&self) -> String {
        let tiles = notable_tiles(iter::once(&self.summary));
        let share = |&tile| Some(format!("{tile} in {}", percent(self.summary.reach_rate(tile)?.value)));
        Vec::from_iter(tiles.iter().rev().take(TILES_SHOWN).filter_map(share)).join(", ")
    }
}

fn print_table(standings: &[Standing<'_>], console: &mut Console) {
    let row = |&Standing { entrant, rank, is_too_close }: &Standing<'_>| {
        let summary = &entrant.summary;
        [
            Some(format!("{rank} {}", if is_too_close { TOO_CLOSE } else { "" })),
            Some(escaped(&entrant.name).into()),
            summary.mean_score().map(tenths),
            summary.mean_score_interval().map(|mean| range(mean, tenths)),
            Some(HumanCount(summary.forfeited()).to_string()),
            entrant.millis().map(|millis| format!("{millis:.3}")),
            (summary.moves() > 0).then(|| entrant.reached()),
        ]
        .map(|cell| cell.unwrap_or("-".into()))
    };
    let rows: Vec<_> =
        iter::once(TITLES.map(|(title, _)| title.into())).chain(standings.iter().map(row)).collect();
    let widths: [_; 7] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).fold(0, usize::max));
    for row in &rows {
        let cells = row.iter().zip(widths).zip(TITLES).map(|((cell, width), (_, is_left))| {
            let padding = " ".repeat(width - cell.width());
            if is_left { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        });
        writeln!(console, "{}", Vec::from_iter(cells).join("  ").trim_end());
    }
    write!(console, "\n{:#} each", Counted(standings[0].entrant.summary.games(), "game"));
    if standings.iter().any(|standing| standing.is_too_close) {
        write!(console, "; {TOO_CLOSE} marks an entrant that they cannot tell from the next");
    }
    writeln!(console);
}
