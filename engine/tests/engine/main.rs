//! The engine through its public API.

mod backends;
mod generate;
mod layers;
mod live;
mod record;
mod rules;
mod script;
mod streams;

use proptest::test_runner::{Config, RngSeed};
use tilt2048_engine::{Error, Input, Outcome, Replay, Replayer};

const BOARD: &str = "0 0 0 0 0 0 4 4 2 4 8 16 4 8 16 32";
const STEPS: &str = "d 5 2 s 4 4 a 8 4 w 9 2";
const RESULT: &str = "4 16 32 4 16 0 0 32 4 2 0 0 0 0 0 0";

fn sample() -> String {
    format!("{BOARD}\n{STEPS}\n")
}

fn replay(text: impl AsRef<[u8]>) -> Vec<Result<Outcome, Error>> {
    Replayer::new().replay(Input::reader("", text.as_ref())).unwrap()
}

fn reports(replayer: Replayer, text: &str) -> Replay {
    replayer.reports([Input::reader("", std::io::Cursor::new(text.to_owned()))]).unwrap()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() }
}
