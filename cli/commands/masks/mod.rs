mod atlas;
mod census;

use std::path::PathBuf;

use clap::Subcommand;
use tilt2048_engine::{Board, Cell, Direction, Mask};
use tilt2048_enumerate::{Census, Class, Explanation, Group, NoWitness, witness};

use self::atlas::Atlas;
use super::generate::script;
use crate::output::{
    page::{Page, escaped},
    save::save,
};

const MASK_HELP: &str = "0x023f, 023f, or 16 binary digits with optional spaces; bit 15 is the top left cell";

#[derive(clap::Args)]
#[command(after_help = "With no command, prints the census.\n\nExample:\n  $ tilt2048 masks explain 023f")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the census as one JSON line
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Print the masks of a class, ascending
    List {
        /// edge-aligned, one-off, opening-only, other, legal, reachable or unreachable
        class: Group,
    },
    /// Draw a mask, and give its class and the reason
    Explain {
        #[arg(required = true, help = MASK_HELP)]
        mask: Vec<String>,
    },
    /// Print a short strict game that shows a mask
    Witness {
        #[arg(required_unless_present = "all", help = MASK_HELP)]
        mask: Vec<String>,
        /// Print one game for each reachable mask, ascending
        #[arg(long, conflicts_with = "mask")]
        all: bool,
    },
    /// Draw the legal masks, up to symmetry, as one SVG picture
    Atlas {
        /// The file to write; - is stdout
        #[arg(value_name = "FILE.svg")]
        file: PathBuf,
    },
}

pub(crate) fn run(args: &Args, page: &mut Page) {
    match &args.command {
        None if args.json => census::print_json(page),
        None => census::print_table(page),
        Some(_) if args.json => page.fail("--json", "only the census has a JSON form"),
        Some(Command::List { class }) => {
            Census::take().masks(*class).for_each(|mask| writeln!(page, "{mask}"))
        }
        Some(Command::Explain { mask }) => with_mask(mask, page, explain),
        Some(Command::Witness { all: true, .. }) => {
            Census::take().masks(Group::Reachable).for_each(|mask| print_witness(mask, page));
        }
        Some(Command::Witness { mask, .. }) => with_mask(mask, page, print_witness),
        Some(Command::Atlas { file }) if file == "-" => write!(page, "{}", Atlas::new()),
        Some(Command::Atlas { file }) => {
            if let Err(error) = save(file, &Atlas::new().to_string()) {
                page.fail(escaped(&file.to_string_lossy()), error);
            }
        }
    }
}

/// A binary mask typed without quotes arrives as several words.
fn with_mask(words: &[String], page: &mut Page, command: fn(Mask, &mut Page)) {
    match words.join(" ").parse() {
        Ok(mask) => command(mask, page),
        Err(error) => page.fail("MASK", error),
    }
}

fn print_witness(mask: Mask, page: &mut Page) {
    let when = if mask.tiles() == 1 { ", before the last spawn" } else { "" };
    match witness(mask) {
        Ok(game) => write!(page, "# mask {mask}{when}\n{}", script(&game)),
        Err(reason) => page.reject(mask, format_args!("no game shows this mask, as {reason}")),
    }
}

fn explain(mask: Mask, page: &mut Page) {
    let Explanation { class, edges, odd_tiles, reachable, .. } = Explanation::of(mask);
    writeln!(page, "mask {mask}\n");
    let symbol = |cell: Cell| match (odd_tiles.iter().any(|odd| odd.cell == cell), mask.contains(cell)) {
        (true, _) => "o",
        (false, true) => "#",
        (false, false) => ".",
    };
    let symbols: Vec<&str> = Board::EMPTY.free_cells().map(symbol).collect();
    symbols.chunks(4).for_each(|row| writeln!(page, "  {}", row.join(" ")));
    let reason = match class {
        Class::EdgeAligned => format!("every line is packed against {}", edge_names(&edges)),
        Class::OneOff => "it is packed against an edge but for one odd tile (o)".into(),
        Class::OpeningOnly => "two tiles, and neither lies on an edge".into(),
        Class::Other if mask.tiles() == 0 => "there is no tile".into(),
        Class::Other => "it is packed against no edge, with or without any one tile".into(),
    };
    writeln!(page, "\n{class}: {reason}");
    for odd in &odd_tiles {
        writeln!(page, "  without cell {}, it is packed against {}", odd.cell, edge_names(&odd.edges));
    }
    if reachable {
        writeln!(page, "reachable: `tilt2048 masks witness {mask}` prints a game that shows it");
    } else if class == Class::Other {
        writeln!(page, "no game shows it");
    } else {
        writeln!(page, "no game shows it, as {}", NoWitness::Unreachable);
    }
}

fn edge_names(edges: &[Direction]) -> String {
    let name = |edge: &Direction| match edge {
        Direction::Left => "left",
        Direction::Up => "top",
        Direction::Right => "right",
        Direction::Down => "bottom",
    };
    match edges.iter().map(name).collect::<Vec<_>>().as_slice() {
        [others @ .., last] if !others.is_empty() => format!("the {} and {last} edges", others.join(", ")),
        one => format!("the {} edge", one.concat()),
    }
}
