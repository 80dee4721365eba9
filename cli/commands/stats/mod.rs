pub(super) mod table;

use std::{collections::BTreeSet, num::NonZeroUsize};

use serde_json::{Value, json};
use tilt2048_engine::{Event, Report, Rules};
use tilt2048_review::stats::Summary;

use super::inputs::{self, Inputs};
use crate::output::{
    console::Console,
    numbers::Counted,
    page::Page,
    record::{FormFlags, Record},
};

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
    summary: Summary,
    /// The cut games that `--finished` left out.
    left_out: u64,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let groups = gather(args, threads, console);
    warn_of_sizes(&groups, console);
    if let left_out @ 1.. = groups.iter().map(|group| group.left_out).sum() {
        console.remark(format_args!("left out {}", Counted(left_out, "unfinished game")));
    }
    let summaries: Vec<&Summary> = groups.iter().map(|group| &group.summary).collect();
    let name = |index: usize, record: &mut Record<'_>| _ = record.optional("file", groups[index].name());
    if !print_records(&summaries, &args.form, args.by.map_or("", |_| "file"), name, console) {
        table::print(&groups, console);
    }
}

/// Prints a record for each summary if the flags ask for records, and says whether they do. Each starts with the
/// fields that `describe` adds for its index, which have the columns in `lead`.
pub(crate) fn print_records(
    summaries: &[&Summary],
    flags: &FormFlags,
    lead: &str,
    describe: impl Fn(usize, &mut Record<'_>),
    console: &mut Console,
) -> bool {
    let all_tiles = tiles(summaries.iter().copied());
    let [reached, ended] = ["reached", "ended"]
        .map(|name| String::from_iter(all_tiles.iter().map(|tile| format!("{name}.{tile} "))));
    let columns = [lead, COLUMNS, &reached, &ended, "idle_moves mean_score_finished"];
    let Some(form) = flags.start(&columns, console) else { return false };
    for (index, summary) in summaries.iter().enumerate() {
        form.print(console, |record| {
            describe(index, record);
            if form.has_columns() {
                record.fields_of(&with_zeros(summary, &all_tiles));
            } else {
                record.fields_of(summary);
            }
        });
        console.flush_if_long();
    }
    true
}

/// Prints the table of one set of games.
pub(crate) fn print_table(summary: Summary, console: &mut Console) {
    table::print(&[Group { summary, ..Group::default() }], console);
}

/// Scores on boards of different sizes are neither to be pooled nor to be compared.
fn warn_of_sizes(groups: &[Group], page: &mut Page) {
    let sizes: BTreeSet<_> = groups.iter().flat_map(|group| group.summary.sizes()).collect();
    if sizes.len() > 1 {
        let sizes: Vec<String> = sizes.iter().map(|size| size.to_string()).collect();
        let is_pooled = groups.iter().any(|group| group.summary.sizes().len() > 1);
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
            Event::Finished(outcome) => group_for(source, groups).summary.add(outcome),
            Event::Failed(error) => {
                group_for(source, groups).summary.add_failed();
                inputs::reject_strictly(report, error, inputs::TRY_LENIENT, page);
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
            group.summary.merge(&part.summary);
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

/// Returns each tile from 2 up to the largest in any of the summaries.
fn tiles<'a>(summaries: impl Iterator<Item = &'a Summary>) -> BTreeSet<u64> {
    summaries.flat_map(Summary::tiles).collect()
}

impl Group {
    fn source(&self) -> Option<(usize, &str)> {
        self.source.as_ref().map(|(input, name)| (*input, name.as_str()))
    }

    fn name(&self) -> Option<&str> {
        Some(self.source()?.1)
    }
}

/// Returns the record with a count for each of these tiles, since an empty CSV cell would read as unknown and not as 0.
fn with_zeros(summary: &Summary, tiles: &BTreeSet<u64>) -> Value {
    let mut record = json!(summary);
    for (name, tile) in tiles.iter().flat_map(|tile| [("reached", tile), ("ended", tile)]) {
        let count = &mut record[name][tile.to_string()];
        *count = count.as_u64().unwrap_or(0).into();
    }
    record
}
