use tilt2048_engine::Shape;
use tilt2048_review::analysis::{Analyser, Measure};

use super::searches::{self, Memory};
use crate::output::{console::Console, record::Form};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  $ tilt2048 solve --size 2x4\n  $ tilt2048 solve --size 3x3 --goal 512")]
pub(crate) struct Args {
    /// Play on a board of up to nine cells, with sides from 2 to 4
    #[arg(long, value_name = "ROWSxCOLS")]
    size: Shape,
    /// Give the chance of making TILE [default: the mean score]
    #[arg(long, value_name = "TILE", value_parser = searches::goal, allow_negative_numbers = true)]
    goal: Option<Analyser>,
    #[command(flatten)]
    memory: Memory,
    /// Print a JSON line
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let (rows, cols) = (args.size.rows(), args.size.cols());
    let analyser = args.goal.clone().unwrap_or_default().max_memory(args.memory.limit());
    let solved = analyser.solve_watched(args.size, searches::watch("", console));
    let (value, measure) = match solved.and_then(|value| Ok((value, analyser.measure(args.size)?))) {
        Ok(solved) => solved,
        Err(error) => return console.fail("tilt2048", args.memory.explain(&error)),
    };
    match measure {
        _ if args.json => Form::JSON.print(console, |record| {
            record.field("rows", rows).field("cols", cols).field("measure", measure.name());
            record.optional("goal", measure.goal()).field("value", value);
        }),
        Measure::Score => {
            writeln!(console, "{rows}x{cols}: under perfect play, the mean score is {value:.6}")
        }
        _ => writeln!(console, "{rows}x{cols}: under perfect play, {measure} is {value:.6}"),
    }
}
