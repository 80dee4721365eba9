//! Writers for the formats that the engine only reads. The tests use them too.

use tilt2048_engine::{Direction, Game, Spawn, Step};

/// The two opening tiles as steps.
fn opening(game: &Game) -> impl Iterator<Item = Step> + '_ {
    game.start().values().zip(1..).filter(|&(value, _)| value != 0).map(|(value, number)| Step {
        direction: Direction::Up,
        cell: tilt2048_engine::Cell::from_number(number).unwrap(),
        spawn: if value == 4 { Spawn::Four } else { Spawn::Two },
    })
}

pub(crate) fn verse_old(game: &Game) -> String {
    let alphabet: Vec<char> = (' '..='~').chain("ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá".chars()).collect();
    let record = |Step { direction, cell, spawn }| {
        let x = cell.index() % 4;
        let y = cell.index() / 4;
        alphabet[(direction as usize) << 5 | usize::from(spawn == Spawn::Four) << 4 | x << 2 | y]
    };
    format!("replay_{}\n", opening(game).chain(game.steps()).map(record).collect::<String>())
}

/// Every tenth slide takes 7 ms.
pub(crate) fn tcg(game: &Game) -> String {
    let placement = |step: Step| format!("{:X}{}", step.cell.index(), step.spawn.value().ilog2());
    let mut text = format!("slide:place@1000|{}", opening(game).map(placement).collect::<String>());
    let mut board = *game.start();
    for (step, number) in game.steps().zip(1..) {
        let reward = board.slide(step.direction);
        assert!(board.spawn(step.cell, step.spawn));
        text += ["#U", "#R", "#D", "#L"][step.direction as usize];
        text.extend((reward > 0).then(|| format!("[{reward}]")));
        text.extend((number % 10 == 0).then_some("(7)"));
        text += &placement(step);
    }
    text + "|place@2000\n"
}
