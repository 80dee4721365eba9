use std::{
    fs::File,
    io::BufReader,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use indicatif::{BinaryBytes, HumanCount};
use serde_json::json;
use tilt2048_engine::{Event, Inspection, Report, Rules};
use tilt2048_player::Network;

use super::inputs::{self, Inputs};
use crate::{
    output::{
        console::Console,
        numbers::Counted,
        page::{Page, escaped},
        record::{Form, Record},
    },
    training::{BUILT_IN, open_network},
};

#[derive(clap::Args)]
#[command(
    after_help = "A PATH may also be a weight file, or `built-in`.\n\nExamples:\n  $ tilt2048 inspect agent.jsonl\n  $ tilt2048 inspect mine.w built-in"
)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Print a JSON line for each file
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let replayer = args.inputs.replayer(threads).rules(Rules::Strict).inspecting(true);
    let paths: Vec<(&PathBuf, bool)> =
        args.inputs.paths.iter().map(|path| (path, holds_weights(path))).collect();
    for alike in paths.chunk_by(|one, next| !one.1 && !next.1) {
        if let [(path, true)] = alike {
            inspect_weights(path, args.json, console);
            continue;
        }
        let paths = alike.iter().map(|&(path, _)| path.clone()).collect();
        let inputs = Inputs { paths, reading: args.inputs.reading.clone() };
        inputs.print(&replayer, console, |report, page| match &report.event {
            Event::Inspected(inspection) if args.json => {
                Form::JSON.print(page, |record| describe(report, inspection, record))
            }
            Event::Inspected(inspection) => print(report, inspection, page),
            Event::Failed(error) => inputs::reject(report, error, page),
            _ => {}
        });
    }
}

fn holds_weights(path: &Path) -> bool {
    // A pipe would lose the bytes that are looked at.
    path.as_os_str() == BUILT_IN
        || path.is_file() && File::open(path).map(BufReader::new).is_ok_and(Network::is_weight_file)
}

fn inspect_weights(path: &Path, is_json: bool, page: &mut Page) {
    let file = path.to_string_lossy();
    let network = match open_network(path, true) {
        Ok(network) => network,
        Err(error) => return page.fail(escaped(&file), error),
    };
    let patterns = Vec::from_iter(network.patterns().iter().map(ToString::to_string));
    let weights: u64 = network.patterns().iter().map(|pattern| pattern.weights()).sum();
    let nonzero =
        network.tables().map(|(_, weights)| weights.filter(|&weight| weight != 0.0).count() as u64).sum();
    let (memory, tile) = (weights * size_of::<f32>() as u64, network.largest_trained_tile());
    if is_json {
        return Form::JSON.print(page, |record| {
            record.field("file", &*file).field("format", "weights").field("patterns", json!(patterns));
            record.field("weights", weights).field("nonzero_weights", nonzero).field("memory", memory);
            record.field("largest_trained_tile", tile);
        });
    }
    writeln!(page, "{}\n  format      weights\n  patterns    {}", escaped(&file), patterns.join(","));
    writeln!(page, "  weights     {}, {} other than zero", HumanCount(weights), HumanCount(nonzero));
    writeln!(page, "  memory      {}", BinaryBytes(memory));
    writeln!(page, "  trained to  {}", tile.map_or("no tile".into(), |tile| format!("tiles of {tile}")));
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
