//! The whole program on files in the page cache, each run beside one of `wc -l` or `true`.

use std::{
    cell::LazyCell,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    time::{Duration, Instant},
};

use criterion::{Criterion, SamplingMode};
use flate2::{Compression, write::GzEncoder};
use tilt2048_engine::Backend;

use crate::shapes::{SHAPES, Shape, Store, fair_game};

/// A run under `cargo test` only checks the results.
pub(crate) const FILE_BYTES: usize = if cfg!(debug_assertions) { 1 } else { 128_000_000 };
const AUDITED_GAMES: u64 = if cfg!(debug_assertions) { 100 } else { 1_000_000 };

pub(crate) fn run(criterion: &mut Criterion) {
    for shape in SHAPES {
        let folder = tempfile::tempdir().unwrap();
        let stored = LazyCell::new(|| store(shape, folder.path()));
        for backend in backends() {
            compare(criterion, "process", &format!("{}: {}, {backend}", shape.name, shape.command), || {
                let (input, plain_text) = &*stored;
                let found = checked(shape.command, backend, &folder.path().join("sample"));
                assert!(found.stdout.len() + found.stderr.len() > 0, "{}", shape.name);
                let mut count_lines = Command::new("wc");
                count_lines.arg("-l").arg(plain_text);
                (program(shape.command, backend, input), found.status.code(), count_lines)
            });
        }
    }

    let [few, many] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
    compare(criterion, "process", "a million games beside a tenth of them: audit", || {
        let [few, mut many] = [(&few, 10), (&many, 1)].map(|(file, part)| {
            fs::write(file, (0..AUDITED_GAMES / part).map(|seed| fair_game(seed, 30)).collect::<String>())
                .unwrap();
            program("audit", Backend::default(), file.path())
        });
        assert!(many.output().unwrap().stderr.starts_with(b"0 findings"));
        (many, Some(0), few)
    });

    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"2 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 a 16 2\n").unwrap();
    compare(criterion, "process", "one move", || {
        let mut replay = program("replay", Backend::default(), file.path());
        assert_eq!(replay.output().unwrap().stdout, b"4 0 0 0 0 0 0 0 0 0 0 0 0 0 0 2\n");
        (replay, Some(0), Command::new("true"))
    });
}

/// AVX2, which most users have, and this processor's default.
pub(crate) fn backends() -> impl Iterator<Item = Backend> {
    "avx2".parse().ok().filter(|&avx2| avx2 != Backend::default()).into_iter().chain([Backend::default()])
}

/// What a command prints, which must be the same as with the plain back end.
pub(crate) fn checked(words: &str, backend: Backend, input: &Path) -> Output {
    let [found, expected] =
        [backend, Backend::PLAIN].map(|backend| program(words, backend, input).output().unwrap());
    assert!(found == expected && found.status.code() < Some(2), "{words}");
    found
}

/// Waits for the files to reach the disk, since writing them back during a run would take a core.
pub(crate) fn settle() {
    assert!(cfg!(debug_assertions) || Command::new("sync").status().unwrap().success());
}

pub(crate) fn program(words: &str, backend: Backend, input: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilt2048"));
    command.args(words.split(' ')).args(["--backend", backend.name()]).arg(input);
    command
}

/// Writes a sample to check, and the input to time. Returns that, and a plain file of the same text.
fn store(shape: &Shape, folder: &Path) -> (PathBuf, PathBuf) {
    let sample = (shape.text)();
    let plain = folder.join("plain");
    let other = folder.join("other");
    let repeat = |text: &str| text.repeat(FILE_BYTES.div_ceil(text.len()));
    let text = match (shape.store, sample.split_once('\n')) {
        (Store::OneGame, Some((board, steps))) => format!("{board}\n{}", repeat(&steps.replace('\n', " "))),
        _ => repeat(&sample),
    };
    // A drawn grid that is cut short is an error.
    let mut starts = sample.match_indices('\n').skip(199).map(|(end, _)| end + 1);
    let cut = starts.find(|&start| !sample[start..].starts_with(['+', '|'])).unwrap_or(sample.len());
    fs::write(folder.join("sample"), &sample[..cut]).unwrap();
    fs::write(&plain, &text).unwrap();
    match shape.store {
        Store::File | Store::OneGame => fs::hard_link(&plain, &other).unwrap(),
        Store::Gzip => {
            let mut gzip = GzEncoder::new(File::create(&other).unwrap(), Compression::new(3));
            gzip.write_all(text.as_bytes()).and_then(|()| gzip.try_finish()).unwrap();
        }
        Store::Folder => {
            fs::create_dir(&other).unwrap();
            for (number, game) in text.lines().collect::<Vec<_>>().chunks(2).enumerate() {
                fs::write(other.join(number.to_string()), game.join("\n")).unwrap();
            }
        }
    }
    settle();
    (other, plain)
}

/// Times a command that must end with a given status. A yardstick runs after it each time, since the speed of
/// a shared machine drifts, and the median of their ratios is printed.
pub(crate) fn compare(
    criterion: &mut Criterion,
    group: &str,
    name: &str,
    set_up: impl FnOnce() -> (Command, Option<i32>, Command),
) {
    let time = |command: &mut Command, code| {
        let started = Instant::now();
        assert_eq!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().code(), code);
        started.elapsed()
    };
    let mut commands = LazyCell::new(set_up);
    let mut ratios = Vec::new();
    let mut group = criterion.benchmark_group(group);
    group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_millis(1));
    group.measurement_time(Duration::from_secs(1)).bench_function(name, |bencher| {
        let (command, code, yardstick) = &mut *commands;
        bencher.iter_custom(|runs| {
            let pairs = (0..runs).map(|_| (time(command, *code), time(yardstick, Some(0))));
            pairs
                .inspect(|(ours, theirs)| ratios.push(ours.div_duration_f64(*theirs)))
                .map(|(ours, _)| ours)
                .sum()
        });
    });
    group.finish();
    ratios.sort_by(f64::total_cmp);
    if ratios.len() > 1 {
        println!("{name}: {:.2} times {}\n", ratios[ratios.len() / 2], commands.2.get_program().display());
    }
}
