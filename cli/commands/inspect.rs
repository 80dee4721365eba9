use std::num::NonZeroUsize;

use indicatif::HumanCount;
use serde::Serialize;
use tilt2048_engine::{Event, Inspection, Report, Rules};

use super::inputs::{self, Inputs};
use crate::output::{
    console::Console,
    json::{self, Object},
    numbers::Counted,
    page::{Page, escaped},
};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 inspect agent.jsonl")]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Print a JSON line for each file
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Record<'a> {
    file: &'a str,
    format: &'a str,
    games: u64,
    failed: u64,
    sizes: Vec<String>,
    #[serde(flatten)]
    log: Option<Log<'a>>,
}

#[derive(Serialize)]
struct Log<'a> {
    tiles: &'a [&'a str],
    board_fields: &'a [String],
    direction_field: Option<&'a str>,
    directions: Object<&'a str, String>,
    lanes: usize,
    side_fields: Object<&'a str, u64>,
    boards_found: u64,
    boards_checked: u64,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let replayer = args.inputs.replayer(threads).rules(Rules::Strict).inspecting(true);
    args.inputs.print(&replayer, console, |report, page| match &report.event {
        Event::Inspected(inspection) if args.json => json::print(page, &Record::of(report, inspection)),
        Event::Inspected(inspection) => Record::of(report, inspection).print(page),
        Event::Failed(error) => inputs::reject(report, error, page),
        _ => {}
    });
}

impl<'a> Record<'a> {
    fn of(report: &'a Report, inspection: &'a Inspection) -> Self {
        let &Inspection { games, failed, boards_found, boards_checked, .. } = inspection;
        let log = inspection.layout.as_ref().map(|layout| Log {
            tiles: &layout.tiles,
            board_fields: &layout.board_fields,
            direction_field: layout.direction_field.as_deref(),
            directions: Object(
                layout.directions.iter().map(|&(symbol, way)| (symbol, way.to_string())).collect(),
            ),
            lanes: layout.lanes,
            side_fields: Object(
                inspection.side_fields.iter().map(|(name, count)| (name.as_str(), *count)).collect(),
            ),
            boards_found,
            boards_checked,
        });
        let sizes = inspection.sizes.iter().map(ToString::to_string).collect();
        Self { file: &report.file, format: report.format.name(), games, failed, sizes, log }
    }

    fn print(&self, page: &mut Page) {
        writeln!(page, "{}", escaped(self.file));
        let mut line = |label: &str, items: &[String]| {
            writeln!(
                page,
                "  {label:<12}{}",
                if items.is_empty() { "none".into() } else { items.join(", ") }
            );
        };
        line("format", &[self.format.into()]);
        line("games", &[HumanCount(self.games).to_string(), format!("{} failed", HumanCount(self.failed))]);
        line("size", &self.sizes);
        let Some(log) = &self.log else { return };
        line("tiles", &[log.tiles.join(", ")]);
        line("boards in", log.board_fields);
        line("directions", log.direction_field.map(|field| format!("in {field}")).as_slice());
        if log.direction_field.is_some() {
            line(
                "symbols",
                &log.directions
                    .0
                    .iter()
                    .map(|(symbol, way)| format!("`{symbol}` is {way}"))
                    .collect::<Vec<_>>(),
            );
        }
        line("lanes", &[HumanCount(log.lanes as u64).to_string()]);
        line(
            "side fields",
            &log.side_fields
                .0
                .iter()
                .map(|&(name, count)| format!("{name} ({})", Counted(count, "board")))
                .collect::<Vec<_>>(),
        );
        line(
            "boards",
            &[
                format!("{} found", HumanCount(log.boards_found)),
                format!("{} checked", HumanCount(log.boards_checked)),
            ],
        );
    }
}
