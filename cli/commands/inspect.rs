use std::num::NonZeroUsize;

use indicatif::HumanCount;
use serde_json::json;
use tilt2048_engine::{Event, Inspection, Report, Rules};

use super::inputs::{self, Inputs};
use crate::output::{
    console::Console,
    numbers::Counted,
    page::{Page, escaped},
    record::{Form, Record},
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

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let replayer = args.inputs.replayer(threads).rules(Rules::Strict).inspecting(true);
    args.inputs.print(&replayer, console, |report, page| match &report.event {
        Event::Inspected(inspection) if args.json => {
            Form::JSON.print(page, |record| describe(report, inspection, record))
        }
        Event::Inspected(inspection) => print(report, inspection, page),
        Event::Failed(error) => inputs::reject(report, error, page),
        _ => {}
    });
}

fn sizes(inspection: &Inspection) -> Vec<String> {
    inspection.sizes.iter().map(ToString::to_string).collect()
}

fn describe(report: &Report, inspection: &Inspection, record: &mut Record<'_>) {
    let Inspection { games, failed, layout, side_fields, boards_found, boards_checked, .. } = inspection;
    record.field("file", &*report.file).field("format", report.format.name());
    record.field("games", games).field("failed", failed).field("sizes", json!(sizes(inspection)));
    let Some(layout) = layout else { return };
    record.field("tiles", json!(layout.tiles)).field("board_fields", json!(layout.board_fields));
    record.field("direction_field", &layout.direction_field).object("directions", |record| {
        layout.directions.iter().for_each(|(symbol, way)| _ = record.field(symbol, way.name()));
    });
    // These names come from the log, so they are left to the library, which escapes them.
    record
        .field("lanes", layout.lanes)
        .field("side_fields", serde_json::Value::from_iter(side_fields.clone()));
    record.field("boards_found", boards_found).field("boards_checked", boards_checked);
}

fn print(report: &Report, inspection: &Inspection, page: &mut Page) {
    writeln!(page, "{}", escaped(&report.file));
    let mut line = |label: &str, items: &[String]| {
        writeln!(page, "  {label:<12}{}", if items.is_empty() { "none".into() } else { items.join(", ") });
    };
    let counted = |count: u64, words: &str| format!("{}{words}", HumanCount(count));
    line("format", &[report.format.to_string()]);
    line("games", &[counted(inspection.games, ""), counted(inspection.failed, " failed")]);
    line("size", &sizes(inspection));
    let Some(layout) = &inspection.layout else { return };
    line("tiles", &[layout.tiles.join(", ")]);
    line("boards in", &layout.board_fields);
    line("directions", layout.direction_field.as_ref().map(|field| format!("in {field}")).as_slice());
    if layout.direction_field.is_some() {
        let symbols = layout.directions.iter().map(|(symbol, way)| format!("`{symbol}` is {way}"));
        line("symbols", &Vec::from_iter(symbols));
    }
    line("lanes", &[counted(layout.lanes as u64, "")]);
    let side = |(name, count): &(String, u64)| format!("{name} ({})", Counted(*count, "board"));
    line("side fields", &Vec::from_iter(inspection.side_fields.iter().map(side)));
    line(
        "boards",
        &[counted(inspection.boards_found, " found"), counted(inspection.boards_checked, " checked")],
    );
}
