//! The time to build the row tables. A process builds them only once, so each sample starts a new one.

use std::{
    env,
    hint::black_box,
    process::Command,
    time::{Duration, Instant},
};

use criterion::{Criterion, SamplingMode, Throughput};
use tilt2048_engine::{Board, Direction};

/// With this as its only argument, the benchmark program calls `print_first_slide_nanos` and ends.
pub(crate) const FLAG: &str = "--time-first-slide";

/// Times and checks the first slide of this process, which builds the tables.
pub(crate) fn print_first_slide_nanos() {
    let with_top_row = |row: [u64; 4]| {
        Board::from_values(std::array::from_fn(|cell| row.get(cell).copied().unwrap_or(0))).unwrap()
    };
    let board = with_top_row([2, 2, 4, 0]);
    let start = Instant::now();
    let slide = black_box(black_box(board).slide(Direction::Left));
    let elapsed = start.elapsed();
    assert_eq!(slide, Ok((with_top_row([4, 4, 0, 0]), 4)));
    print!("{}", elapsed.as_nanos());
}

pub(crate) fn run(criterion: &mut Criterion) {
    let first_slide = |_| {
        let output = Command::new(env::current_exe().unwrap()).arg(FLAG).output().unwrap();
        Duration::from_nanos(String::from_utf8(output.stdout).unwrap().parse().expect("a correct slide"))
    };
    criterion
        .benchmark_group("tables")
        .throughput(Throughput::Elements(2 << 16))
        .sampling_mode(SamplingMode::Flat)
        .bench_function("set-up", |bencher| bencher.iter_custom(|times| (0..times).map(first_slide).sum()));
}
