//! Measures how often a reported mistake holds up when another network plays on from it, for longer and more often.
//!
//!     cargo run --release -p tilt2048-review --example second_judge -- WEIGHTS GAMES...

use std::{env, error::Error};

use rayon::prelude::*;
use tilt2048_engine::{Dealer, Event, GameCollector, Input, Replayer, Rules};
use tilt2048_player::{Network, Player};
use tilt2048_review::analysis::{Analyser, Position, Rollouts};

const SEED: u64 = 2048;
const RUNS: u64 = 600;
const MOVES: usize = 120;

fn judge(player: &Player, mistake: &Position) -> Rollouts {
    let pair = |run| {
        [mistake.played, mistake.best()].map(|direction| {
            let direction = direction.expect("a mistake has both moves");
            player.rollout(&mistake.board, direction, MOVES, Dealer::new(SEED, run)).expect("both are legal")
        })
    };
    Rollouts::of(&(0..RUNS).into_par_iter().map(pair).collect::<Vec<_>>())
}

fn main() -> Result<(), Box<dyn Error>> {
    let weights = env::args().nth(1).ok_or("expected a weight file, and files of games")?;
    let player = Player::new(Network::open(weights)?, 2)?;

    let mut games = Vec::new();
    let mut collector = GameCollector::default();
    let inputs = env::args().skip(2).map(Input::path);
    for report in Replayer::new().rules(Rules::Strict).passages(true).reports(inputs)? {
        match report.event {
            Event::Finished(_) => games.extend(collector.take().map(|(game, _)| game)),
            Event::Failed(error) => return Err(Box::<dyn Error>::from(error)),
            Event::Unreadable(error) => return Err(error.to_string().into()),
            event => collector.add(&event),
        }
    }

    let mut errors = Vec::new();
    let mut upheld = 0;
    for (number, analysis) in (1..).zip(Analyser::new().analyse(&games)) {
        for mistake in analysis?.mistakes() {
            let Some(reported) = mistake.rollouts else { continue };
            let judged = judge(&player, &mistake);
            let is_upheld = judged.loss > 2.0 * judged.standard_error;
            upheld += usize::from(is_upheld);
            errors.push((reported.share() - judged.share()).abs());
            println!(
                "game {number}, move {}: reported {:.2}, judged {:.2}, {}",
                mistake.move_number,
                reported.share(),
                judged.share(),
                if is_upheld { "upheld" } else { "not upheld" }
            );
        }
    }
    let mean_error = errors.iter().sum::<f64>() / errors.len() as f64;
    println!("{upheld} of {} upheld; the mean error of the share is {mean_error:.3}", errors.len());
    Ok(())
}
