//! A short bot: it plays a game by expectimax, and prints its record.
//!
//!     cargo run --release -p tilt2048-engine --example expectimax -- SEED > game.txt

use tilt2048_engine::{Board, Direction, Format, Grid, LiveGame};

/// How many spawns the bot looks ahead.
const DEPTH: u32 = 2;

/// The best slide and its worth, unless the game is over.
fn best_slide(board: Board, depth: u32) -> Option<(Direction, f64)> {
    let worths =
        board.moves().map(|(direction, slid, score)| (direction, score as f64 + expected_worth(slid, depth)));
    worths.max_by(|a, b| a.1.total_cmp(&b.1))
}

fn expected_worth(slid: Board, depth: u32) -> f64 {
    if depth == 0 {
        // Large tiles are worth more the nearer they are to the head of a snake.
        let snake = [15, 14, 13, 12, 8, 9, 10, 11, 7, 6, 5, 4, 0, 1, 2, 3];
        return slid.values().into_iter().zip(snake).map(|(tile, place)| (tile << place) as f64).sum();
    }
    let worth = |next| best_slide(next, depth - 1).map_or(0.0, |(_, worth)| worth);
    slid.spawns().map(|(next, chance)| chance * worth(next)).sum()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut live = LiveGame::new(std::env::args().nth(1).map_or(Ok(0), |seed| seed.parse())?);
    let outcome = live.play_out(&mut |&board: &Grid| Some(best_slide(board.try_into().ok()?, DEPTH)?.0));
    print!("{}", live.record().to_text(Format::Script)?);
    eprintln!("{:#}\n{} moves, score {}", outcome.board, outcome.moves, outcome.score);
    Ok(())
}
