//! Every benchmark reports its throughput and checks its result. `docs/performance.md` has the figures.

mod analysis;
mod board;
mod bot;
mod enumerate;
mod forms;
mod kernels;
mod live;
mod logs;
mod player;
mod process;
mod recordings;
mod shapes;
mod text;
mod workload;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    if std::env::args().nth(1).as_deref() == Some(bot::FLAG) {
        return bot::answer_with_first_legal_moves();
    }
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for benchmarks in
        [board::run, kernels::run, live::run, text::run, enumerate::run, analysis::run, player::run, bot::run]
    {
        benchmarks(&mut criterion);
    }
    // These need `wc` and `sync`.
    if cfg!(unix) {
        forms::run(&mut criterion);
        process::run(&mut criterion);
    }
    criterion.final_summary();
}
