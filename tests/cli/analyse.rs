use tilt2048_engine::{Direction, Format, Game, Grid, LiveGame};

use crate::{run, snapshot};

fn circling(rows: usize, cols: usize, seed: u64) -> Game {
    let tiles: Vec<u8> = (0..rows * cols).map(|cell| u8::from(cell < 2)).collect();
    let mut live = LiveGame::starting_at(Grid::from_exponents(rows, cols, &tiles).unwrap(), seed);
    (0..900).for_each(|turn| _ = live.play(Direction::ALL[(turn + 3) % 4]));
    live.record().clone()
}

fn verse(game: &Game) -> String {
    game.to_text(Format::Verse).unwrap()
}

#[test]
fn solving() {
    let commands = [
        "solve --size 2x2",
        "solve --size 3X2 --json",
        "solve --size 2x2 --goal 32",
        "solve --size 2x2 --goal 64 --json",
        "solve --size 3x4",
        "solve --size 2x4 --max-memory 10K",
    ];
    snapshot("solve", &commands, "");
}

#[test]
fn games_of_every_size_come_in_order_and_a_bad_one_costs_no_other() {
    let [large, small, wide, tiny] =
        [(4, 4), (2, 3), (2, 5), (2, 2)].map(|(rows, cols)| verse(&circling(rows, cols, 1)));
    let commands = [
        "analyse",
        "analyze --json --goal 16",
        "analyse --csv --depth 2",
        "analyse --trace --game 5",
        "analyse --trace --csv --game 5",
    ];
    snapshot("analyse", &commands, [&large, &small, "2x2-!\n", &wide, &tiny].concat());
}

#[test]
fn a_confirmed_mistake_has_its_share_and_its_grade() {
    let games =
        "0 0 0 0 2 0 0 0 8 4 2 0 1024 512 256 128 w 13 2\n0 0 0 0 2 0 0 0 8 4 2 0 1024 512 256 128 d 1 2\n";
    snapshot(
        "analyse_estimate",
        &["analyse", "analyse --json", "analyse --csv", "analyse --trace --game 1"],
        games,
    );
}

#[test]
fn one_board() {
    let commands = [
        "analyse --board 2,4/0,8",
        "analyse --board 16,8/0,4 --depth 1 --json",
        "analyse --board 32768,32768,65536,8,2,4,8,16,4,8,16,32,2,4,8,16 --depth 3",
        "analyse --board 65536,0/0,2",
        "analyse --board 0,0,0,0/2,0,0,0/8,4,2,0/1024,512,256,128 --ply 1",
    ];
    snapshot("analyse_board", &commands, "");
    for words in [
        "--board 2,4/8",
        "--board 3,0/0,0",
        "--depth 13",
        "--goal 12",
        "--goal 8 --depth 1",
        "--board 2,0/0,0 file",
        "--ply 7",
        "--ply 1 --depth 1",
        "--weights missing.w",
    ] {
        let refusal = run(&format!("analyse {words}"), "");
        assert!(refusal.status == 2 && refusal.out.is_empty(), "{words}");
    }
    assert!(run("view - -o - --depth 3", crate::SAMPLE).err.contains("--analyse"));
}

#[test]
fn undo_is_luck_and_fair_play_is_not() {
    let undoing = |seed: u64| {
        let fair = circling(3, 3, seed);
        let mut steps: Vec<_> = fair.steps().collect();
        // The last spawn is taken back, and the game goes on from another.
        for attempt in 0..20 {
            steps.pop();
            let board = Game::new(*fair.start(), steps.clone()).unwrap().positions().last().unwrap();
            let mut live = LiveGame::starting_at(board, 1000 + 20 * seed + attempt);
            (0..900).for_each(|turn| _ = live.play(Direction::ALL[turn % 4]));
            steps.extend(live.record().steps());
        }
        verse(&Game::new(*fair.start(), steps).unwrap())
    };
    let findings = run("audit --json", (0..200).map(undoing).collect::<String>()).records();
    assert!(
        findings.iter().any(|finding| finding["kind"] == "luck" && finding["game"].is_null()),
        "{findings:?}"
    );
    assert!(
        !run("audit", (0..2000).map(|seed| verse(&circling(3, 3, seed))).collect::<String>())
            .out
            .contains("luck")
    );
}
