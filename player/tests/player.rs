//! The network against a plain sum, the search against a plain expectimax, and files against both.

use std::{num::NonZeroUsize, ops::ControlFlow};

use half::f16;
use tilt2048_engine::{Board, Direction, Game, Generator, Grid, Rules, evaluate};
use tilt2048_player::{Network, Pattern, Player, Recipe, Trainer};

const PATTERNS: [&str; 4] = ["015", "a62", "f", "9048c"];

/// A small whole number, so that any float holds it and any order of adding gives the same sum.
fn weight(table: usize, index: usize) -> f64 {
    (((index + 7 * table) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as f64 - 300.0
}

/// A weight file with floats of this size, and a trainer's block after each table's weights.
fn file(size: u16) -> Vec<u8> {
    let mut bytes = vec![0, PATTERNS.len() as u8, 0, 0, 0];
    for (table, pattern) in PATTERNS.into_iter().enumerate() {
        bytes.push(4);
        bytes.extend(u32::from_str_radix(pattern, 16).unwrap().to_le_bytes());
        bytes.extend((pattern.len() as u32).to_le_bytes());
        bytes.extend(size.to_le_bytes());
        bytes.extend((1_u64 << (4 * pattern.len())).to_le_bytes());
        for weight in (0..1 << (4 * pattern.len())).map(|index| weight(table, index)) {
            match size {
                2 => bytes.extend(f16::from_f64(weight).to_le_bytes()),
                4 => bytes.extend((weight as f32).to_le_bytes()),
                _ => bytes.extend(weight.to_le_bytes()),
            }
        }
        bytes.extend([4, 0, 1, 0, 0, 0, 0, 0, 0, 0, 9, 9, 9, 9, 0, 0]);
    }
    bytes
}

fn plain_sum(board: &Grid) -> f64 {
    let index = |board: &Grid, pattern: &str| {
        let cells = pattern.chars().map(|cell| board.exponents()[cell.to_digit(16).unwrap() as usize]);
        cells.rfold(0, |index, exponent| index << 4 | usize::from(exponent))
    };
    let tables =
        |board: Grid| PATTERNS.iter().enumerate().map(move |(table, one)| weight(table, index(&board, one)));
    board.symmetries().into_iter().flat_map(tables).sum()
}

fn plain_expectimax(slid: &Grid, ply: usize) -> f64 {
    let best = |board: Grid| {
        let values = board.moves().map(|(_, slid, score)| score as f64 + plain_expectimax(&slid, ply - 1));
        values.reduce(f64::max).unwrap_or(0.0)
    };
    if ply == 1 { plain_sum(slid) } else { slid.spawns().map(|(board, chance)| chance * best(board)).sum() }
}

/// From the end of a game backward, so that boards near death are among them.
fn boards(every: usize) -> Vec<Grid> {
    let all: Vec<Grid> = Generator::new(5).game(0).positions().collect();
    all.iter().rev().take(3).chain(all.iter().step_by(every)).copied().collect()
}

fn trained(moves: &[u64]) -> Trainer {
    let network = Network::new(&Pattern::list("0123,4567,0145").unwrap(), 0.0).unwrap();
    let mut trainer = Trainer::new(network, Recipe::default(), 3, NonZeroUsize::MIN).unwrap();
    moves.iter().for_each(|&moves| _ = trainer.train(moves));
    trainer
}

fn bytes(network: &Network) -> Vec<u8> {
    let mut bytes = Vec::new();
    network.write(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_value_is_the_plain_sum_whatever_the_size_of_the_floats() {
    let random = (1..200_u64).map(|seed| Board::from_bits(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let boards: Vec<Grid> = random.map(Grid::from).chain(boards(10)).collect();
    for size in [2, 4, 8] {
        let network = Network::read(&file(size)[..]).unwrap();
        let again = Network::read(&bytes(&network)[..]).unwrap();
        for board in &boards {
            let values =
                [&network, &again].map(|network| f64::from(network.value((*board).try_into().unwrap())));
            assert_eq!(values, [plain_sum(board); 2], "{board}");
        }
    }
}

#[test]
fn the_search_is_the_plain_expectimax() {
    for (ply, every) in [(1, 10), (2, 50), (3, 700)] {
        let player = Player::new(Network::read(&file(4)[..]).unwrap(), ply).unwrap();
        for board in boards(every) {
            let values = player.values(&board).unwrap();
            assert!(
                Direction::ALL
                    .into_iter()
                    .filter(|&way| values.get(way).is_some())
                    .eq(board.legal_directions())
            );
            for (direction, slid, score) in board.moves() {
                let expected = score as f64 + plain_expectimax(&slid, ply);
                assert!(
                    (f64::from(values.get(direction).unwrap()) - expected).abs() < 0.05,
                    "{ply}: {board}"
                );
            }
        }
    }
}

#[test]
fn a_board_with_tiles_past_the_tables_is_downgraded() {
    let player = Player::new(Network::read(&file(4)[..]).unwrap(), 2).unwrap();
    let values = |text: &str| player.values(&text.parse().unwrap()).unwrap();
    assert_eq!(
        values("131072 65536 16384 8192  2 4 8 16  0 0 0 0  0 0 0 2"),
        values("32768 16384 8192 4096  2 4 8 16  0 0 0 0  0 0 0 2")
    );
    let no_gap = values("32768 32768 16384 8192  4096 2048 1024 512  256 128 64 32  16 8 4 2");
    assert_eq!((no_gap.best(), no_gap.get(Direction::Up)), (Some(Direction::Right), None));
    assert_eq!(values("65536 32768 16384 8192  4096 2048 1024 512  256 128 64 32  16 8 4 2").best(), None);
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let good = file(4);
    let with = |at: usize, new: &[u8]| [&good[..at], new, &good[at + new.len()..]].concat();
    for (bytes, cause) in [
        (good[..good.len() - 3].to_vec(), "cut short"),
        ([&good[..], &[0]].concat(), "goes on"),
        (b"hello, world".to_vec(), "not a weight file"),
        (with(24, &f32::NAN.to_le_bytes()), "NaN"),
        (with(16, &(1_u64 << 40).to_le_bytes()), "states 1099511627776 weights"),
        (with(14, &[3]), "floats of 3 bytes"),
        (with(6, b"015|1   "), "`015|1`"),
        (with(6, &[0x15, 0, 0, 0x10, 8]), "`10000015`"),
    ] {
        let message = Network::read(&bytes[..]).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn one_seed_gives_one_network_however_the_moves_are_split() {
    let whole = bytes(trained(&[30_000]).network());
    assert!(whole == bytes(trained(&[1, 12_345, 17_654]).network()));
    assert!(whole != bytes(trained(&[30_100]).network()));
}

#[test]
fn training_makes_a_player_and_packing_keeps_it() {
    let mean = |network: Network| {
        let games = evaluate(Player::new(network, 1).unwrap(), 4, 4, 60, 1).unwrap();
        games.iter().map(|game| game.score).sum::<u64>() / 60
    };
    let trainer = trained(&[600_000]);
    let packed = trainer.pack(40_000).unwrap();
    assert!(packed.len() <= 40_000 && trainer.pack(100).is_err());
    let means =
        [trained(&[]).into_network(), Network::read(&packed[..]).unwrap(), trainer.into_network()].map(mean);
    assert!(means[0] < 4000 && means[1] > 10_000 && means[2] > 10_000, "{means:?}");
}

#[test]
fn whole_games_are_those_of_evaluate_on_any_number_of_threads() {
    // This network knows only small tiles, so its games go on downgraded.
    let player = Player::new(trained(&[300_000]).into_network(), 2).unwrap();
    let expected = evaluate(player.clone(), 4, 4, 5, 9).unwrap();
    for threads in [1, 3] {
        let mut games: Vec<Game> = Vec::new();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            player.play(100, 9, |game| {
                games.push(game);
                if games.len() < 5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        });
        assert!(games.iter().map(|game| game.replay(Rules::Strict).unwrap()).eq(expected.iter().cloned()));
    }
}
