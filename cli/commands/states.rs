use clap::ArgGroup;
use indicatif::{BinaryBytes, HumanCount};
use tilt2048_engine::Shape;
use tilt2048_enumerate::{Layer, States, StatesError};

use super::searches::{self, Memory};
use crate::output::{console::Console, record::Form};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("limit").required(true).multiple(true))]
#[command(after_help = "Examples:\n  $ tilt2048 states --max-sum 24\n  $ tilt2048 states --size 3x3")]
pub(crate) struct Args {
    /// Play on a board with sides from 2 to 4; one smaller than 4x4 needs no limit [default: 4x4]
    #[arg(long, value_name = "ROWSxCOLS", group = "limit", value_parser = searches::sides)]
    size: Option<Shape>,
    /// Stop after the boards whose tiles sum to N
    #[arg(long, value_name = "N", group = "limit", value_parser = sum, allow_negative_numbers = true)]
    max_sum: Option<u64>,
    /// Drop every slide that makes TILE
    #[arg(long, value_name = "TILE", group = "limit", value_parser = below, allow_negative_numbers = true)]
    below: Option<States>,
    #[command(flatten)]
    memory: Memory,
    /// Print a JSON line for each layer
    #[arg(long)]
    json: bool,
}

fn sum(text: &str) -> Result<u64, &'static str> {
    text.parse().ok().filter(|&sum| sum >= 4).ok_or("expected a whole number from 4 up, such as 24")
}

fn below(text: &str) -> Result<States, StatesError> {
    States::new().below(text.parse().map_err(|_| StatesError::BadTile)?)
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let size = args.size.unwrap_or(Shape::CLASSIC);
    if size == Shape::CLASSIC && args.max_sum.is_none() && args.below.is_none() {
        return console.fail("tilt2048", "no count of 4x4 can finish; give --max-sum or --below");
    }
    let max_memory = args.memory.limit();
    let states = args.below.unwrap_or_default().size(size).expect("the size has been checked");
    let states = states.max_sum(args.max_sum.unwrap_or(u64::MAX)).max_memory(max_memory);
    if !args.json {
        writeln!(console, "{:>5} {:>16} {:>15} {:>13}", "sum", "boards", "classes", "dead classes");
    }
    let mut totals = [0; 3];
    for layer in states.layers() {
        let Layer { sum, boards, classes, dead_classes, .. } = match layer {
            Ok(layer) => layer,
            Err(error) => {
                let advice = "the layers before it are complete; raise --max-memory or lower the limit";
                return console.fail(
                    "tilt2048",
                    format_args!("{error} (the limit is {}); {advice}", BinaryBytes(max_memory)),
                );
            }
        };
        if args.json {
            Form::JSON.print(console, |record| {
                record
                    .field("sum", sum)
                    .field("boards", boards)
                    .field("classes", classes)
                    .field("dead_classes", dead_classes);
            });
        } else {
            print_row(&sum.to_string(), [boards, classes, dead_classes], console);
        }
        console.flush();
        totals = [totals[0] + boards, totals[1] + classes, totals[2] + dead_classes];
        console.spin(|| format!("counting sum {}, {} classes so far", sum + 2, HumanCount(totals[1])));
    }
    if !args.json {
        print_row("all", totals, console);
    }
}

fn print_row(label: &str, counts: [u64; 3], console: &mut Console) {
    let [boards, classes, dead] = counts.map(|count| HumanCount(count).to_string());
    writeln!(console, "{label:>5} {boards:>16} {classes:>15} {dead:>13}");
}
