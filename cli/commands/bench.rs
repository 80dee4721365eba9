use std::{
    num::NonZeroUsize,
    time::{Duration, Instant},
};

use flate2::Crc;
use indicatif::HumanCount;
use rayon::prelude::*;
use sysinfo::{CpuRefreshKind, RefreshKind, System};
use tilt2048_engine::{Backend, Error, Generator, Input, Outcome, Replayer, Rules};

use super::generate::script;
use crate::output::{console::Console, numbers::Tenths, page::escaped, record::Form};

/// Changing the seed, or either of the next two numbers, changes the signature.
const SEED: u64 = 2048;
const GAMES: u64 = 200;
const COPIES: usize = 16;

/// Each back end is run repeatedly until this much time has passed.
const PERIOD: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 bench --threads 1")]
pub(crate) struct Args {
    /// Print a JSON line for each back end
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, console: &mut Console) {
    let threads = NonZeroUsize::new(rayon::current_num_threads()).unwrap_or(NonZeroUsize::MIN);
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let processor =
        system.iter().flat_map(System::cpus).map(|cpu| cpu.brand().trim()).find(|brand| !brand.is_empty());
    let processor = processor.unwrap_or(std::env::consts::ARCH);
    let games: String =
        (0..GAMES).into_par_iter().map(|index| script(&Generator::new(SEED).game(index))).collect();
    let text = games.repeat(COPIES);
    if !args.json {
        let games = HumanCount(GAMES * COPIES as u64);
        let megabytes = text.len() / 1_000_000;
        writeln!(
            console,
            "{}, threads: {threads}; verifying {games} games, {megabytes} MB of script in memory",
            escaped(processor)
        );
        writeln!(console, "{:<8} {:>22}  signature", "back end", "million moves a second");
    }
    let mut signatures = Vec::new();
    for backend in Backend::available() {
        console.flush();
        let (results, time) =
            time(&Replayer::new().rules(Rules::Strict).backend(backend).threads(threads), &text);
        let moves: u64 = results.iter().flatten().map(|outcome| outcome.moves).sum();
        let signature = signature(&results);
        let rate = moves as f64 / time.as_secs_f64();
        if args.json {
            Form::JSON.print(console, |record| {
                record
                    .field("backend", backend.name())
                    .field("moves", moves)
                    .field("moves_per_second", rate as u64);
                record
                    .field("signature", &signature)
                    .field("processor", processor)
                    .field("threads", threads.get());
            });
        } else {
            writeln!(console, "{backend:<8} {:>22}  {signature}", Tenths(rate / 1e6).to_string());
        }
        signatures.push(signature);
    }
    if signatures.iter().any(|signature| *signature != signatures[0]) {
        console.fail("tilt2048", "the back ends disagree; trust only `--backend plain` on this machine");
    }
}

/// The results, and the median time of a run.
fn time(replayer: &Replayer, text: &str) -> (Vec<Result<Outcome, Error>>, Duration) {
    let mut times = Vec::new();
    loop {
        let started = Instant::now();
        let results =
            replayer.replay(Input::reader("", text.as_bytes())).expect("a slice is always readable");
        times.push(started.elapsed());
        if times.iter().sum::<Duration>() >= PERIOD {
            times.sort_unstable();
            return (results, times[times.len() / 2]);
        }
    }
}

/// The CRC-32 of each game's last board, moves and score, as text.
fn signature(results: &[Result<Outcome, Error>]) -> String {
    let mut crc = Crc::new();
    for Outcome { board, moves, score, .. } in results.iter().flatten() {
        crc.update(format!("{board} {moves} {score}\n").as_bytes());
    }
    format!("{:08x}", crc.sum())
}
