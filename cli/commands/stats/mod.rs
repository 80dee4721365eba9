mod table;

use std::{collections::BTreeSet, iter, num::NonZeroUsize};

use serde::Serialize;
use tilt2048_engine::{Event, Report, Rules};
use tilt2048_review::stats::Summary;

use super::inputs::{self, Inputs};
use crate::output::{console::Console, json::Object, numbers::Counted, page::Page, records::FormFlags};

const COLUMNS: &str = "games failed moves mean_score max_score sd_score median_score mean_score_low \
    mean_score_high finished from_opening four_share";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  $ tilt2048 generate --seed 1 --games 100 | tilt2048 stats
  $ tilt2048 stats --by path old-agent/ new-agent/")]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    form: FormFlags,
    /// Keep groups of games apart; two groups are compared
    #[arg(long, value_name = "GROUP")]
    by: Option<By>,
    /// Play scripts as `replay` does, so that an illegal step is no failure
    #[arg(long)]
    lenient: bool,
    /// Leave out the games that are not over
    #[arg(long)]
    finished: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum By {
    /// Each file
    File,
    /// Each argument, be it a file or a folder
    Path,
}

#[derive(Default)]
struct Group {
    /// The index of the group's argument and the group's name, or `None` for the group of all games.
    source: Option<(usize, String)>,
    good: Summary,
    failed: u64,
    /// The games among the good ones that a bot lost. They count as failed, and as far as they went.
    forfeits: u64,
    /// The cut games that `--finished` left out.
    left_out: u64,
}

#[derive(Serialize)]
struct Record<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    games: u64,
    failed: u64,
    moves: u64,
    mean_score: Option<f64>,
    max_score: Option<u64>,
    reached: Object<u64, u64>,
    sd_score: Option<f64>,
    median_score: Option<f64>,
    mean_score_low: Option<f64>,
    mean_score_high: Option<f64>,
    finished: u64,
    from_opening: u64,
    four_share: Option<f64>,
    ended: Object<u64, u64>,
    idle_moves: u64,
    mean_score_finished: Option<f64>,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let groups = gather(args, threads, console);
    warn_of_sizes(&groups, console);
    if let left_out @ 1.. = groups.iter().map(|group| group.left_out).sum() {
        console.remark(format_args!("left out {}", Counted(left_out, "unfinished game")));
    }
    let all_tiles: Vec<u64> = tiles(&groups).collect();
    let by_tile = |name| all_tiles.iter().map(move |tile| format!("{name}.{tile}"));
    let columns = args.by.map(|_| "file").into_iter().chain(COLUMNS.split_whitespace()).map(String::from);
    let columns = columns
        .chain(by_tile("reached"))
        .chain(by_tile("ended"))
        .chain(["idle_moves".into(), "mean_score_finished".into()]);
    let Some(form) = args.form.start(columns, console) else {
        return table::print(&groups, console);
    };
    for group in &groups {
        let record = if form.has_columns() { group.record_for(&all_tiles) } else { group.record() };
        form.print(console, &record);
        console.flush_if_long();
    }
}

/// Prints the table for games that are all legal, of which a bot may have lost some.
pub(crate) fn print_table(good: Summary, forfeits: u64, console: &mut Console) {
    table::print(&[Group { good, forfeits, ..Group::default() }], console);
}

/// Scores on boards of different sizes are neither to be pooled nor to be compared.
fn warn_of_sizes(groups: &[Group], page: &mut Page) {
    let sizes: BTreeSet<_> = groups.iter().flat_map(|group| group.good.sizes()).collect();
    if sizes.len() > 1 {
        let sizes: Vec<String> = sizes.iter().map(|(rows, cols)| format!("{rows}x{cols}")).collect();
        let is_pooled = groups.iter().any(|group| group.good.sizes().len() > 1);
        let treatment = if is_pooled { "pool" } else { "compare" };
        page.warn(
            "tilt2048",
            format_args!("these figures {treatment} boards of different sizes: {}", sizes.join(", ")),
        );
    }
}

fn gather(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) -> Vec<Group> {
    let paths: Vec<_> = args.inputs.paths.iter().map(|path| path.to_string_lossy()).collect();
    let digest = |report: &Report, groups: &mut Vec<Group>, page: &mut Page| {
        let source = args
            .by
            .map(|by| (report.input, if by == By::File { &*report.file } else { &paths[report.input] }));
        match &report.event {
            Event::Finished(outcome) if args.finished && !outcome.is_over() => {
                group_for(source, groups).left_out += 1
            }
            Event::Finished(outcome) => group_for(source, groups).good.add(outcome),
            Event::Failed(error) => {
                group_for(source, groups).failed += 1;
                inputs::reject_strictly(report, error, "--lenient accepts this step", page);
            }
            Event::Unreadable(_) => _ = group_for(source, groups),
            _ => {}
        }
    };
    let rules = if args.lenient { Rules::Lenient } else { Rules::Strict };
    let mut groups = Vec::new();
    args.inputs.run(&args.inputs.replayer(threads).rules(rules), console, digest, |more, _| {
        for part in more {
            let group = group_for(part.source(), &mut groups);
            group.good.merge(&part.good);
            group.failed += part.failed;
            group.left_out += part.left_out;
        }
    });
    if groups.is_empty() { vec![Group::default()] } else { groups }
}

/// Finds the group for a source. A group's games are consecutive, so it is the last group or a new one.
fn group_for<'a>(source: Option<(usize, &str)>, groups: &'a mut Vec<Group>) -> &'a mut Group {
    if groups.last().is_none_or(|last| last.source() != source) {
        groups.push(Group { source: source.map(|(input, name)| (input, name.into())), ..Group::default() });
    }
    groups.last_mut().expect("there is a group now")
}

/// Returns each tile from 2 up to the largest in any of the groups.
fn tiles(groups: &[Group]) -> impl Iterator<Item = u64> {
    let largest =
        groups.iter().filter_map(|group| Some(group.good.ended().next_back()?.0)).max().unwrap_or(0);
    iter::successors(Some(2), |tile: &u64| tile.checked_mul(2)).take_while(move |&tile| tile <= largest)
}

impl Group {
    fn source(&self) -> Option<(usize, &str)> {
        self.source.as_ref().map(|(input, name)| (*input, name.as_str()))
    }

    fn name(&self) -> Option<&str> {
        Some(self.source()?.1)
    }

    fn record(&self) -> Record<'_> {
        let good = &self.good;
        let interval = self.good.mean_score_interval();
        Record {
            file: self.name(),
            games: good.games() + self.failed,
            failed: self.failed,
            moves: good.moves(),
            mean_score: good.mean_score(),
            max_score: good.max_score(),
            reached: Object(
                tiles(std::slice::from_ref(self)).map(|tile| (tile, good.reached(tile))).collect(),
            ),
            sd_score: good.sd_score(),
            median_score: good.median_score(),
            mean_score_low: interval.map(|interval| interval.low),
            mean_score_high: interval.map(|interval| interval.high),
            finished: good.finished(),
            from_opening: good.from_opening(),
            four_share: good.four_share(),
            ended: Object(good.ended().collect()),
            idle_moves: good.idle_moves(),
            mean_score_finished: good.mean_score_finished(),
        }
    }

    /// Returns the group's record with a count for each of these tiles, since an empty CSV cell would read as unknown
    /// and not as 0.
    fn record_for(&self, tiles: &[u64]) -> Record<'_> {
        let reached = |tile| self.good.reached(tile);
        Record {
            reached: Object(tiles.iter().map(|&tile| (tile, reached(tile))).collect()),
            ended: Object(tiles.iter().map(|&tile| (tile, reached(tile) - reached(tile + 1))).collect()),
            ..self.record()
        }
    }
}
