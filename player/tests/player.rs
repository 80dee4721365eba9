//! The network against a plain sum, the search against a plain expectimax, and files against both.

use std::{io::Write, num::NonZeroUsize, ops::ControlFlow};

use flate2::{Compression, write::GzEncoder};
use half::f16;
use tilt2048_engine::{Board, Direction, Game, Generator, Grid, Rules, Shape, evaluate};
use tilt2048_player::{NAMED_NETWORKS, Network, Pattern, Player, Recipe, Trainer};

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

/// What a slid board is worth, if the network is shown `seen` of each board in its place.
fn plain_expectimax(slid: &Grid, ply: usize, seen: &dyn Fn(&Grid) -> Grid) -> f64 {
    let alive = || slid.spawns().filter(|(board, _)| !board.is_over());
    let best = |board: Grid| {
        let values =
            board.moves().map(|(_, slid, score)| score as f64 + plain_expectimax(&slid, ply - 1, seen));
        values.fold(0.0, f64::max)
    };
    let to_come = match ply {
        1 if alive().count() > 0 => plain_sum(&seen(slid)).max(0.0),
        1 => 0.0,
        _ => alive().map(|(board, chance)| chance * best(board)).sum(),
    };
    to_come + alive().map(|(_, chance)| chance).sum::<f64>()
}

fn assert_plain_values(player: &Player, board: &Grid, seen: &dyn Fn(&Grid) -> Grid) {
    let values = player.values(board).unwrap();
    assert!(Direction::ALL.into_iter().filter(|&way| values.get(way).is_some()).eq(board.legal_directions()));
    for (direction, slid, score) in board.moves() {
        let expected = score as f64 + plain_expectimax(&slid, player.ply(), seen);
        let value = f64::from(values.get(direction).unwrap());
        assert!((value - expected).abs() < 0.05, "{value} for {expected} at {} on {board}", player.ply());
    }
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
            assert_plain_values(&player, &board, &|board| *board);
        }
    }
}

#[test]
fn only_the_estimate_is_downgraded() {
    // Each board, and the exponents whose gaps are closed on it.
    for (text, gaps) in [
        ("2 4 8 2  8 64 128 256  8 512 2048 4096  32 1024 16384 16384", &[][..]),
        ("2 4 8 2  8 64 128 256  8 512 2048 4096  32 1024 8192 65536", &[15, 14]),
        ("2 4 8 0  8 64 128 256  32768 512 2048 4096  32768 1024 8192 16384", &[5]),
        ("32768 8192 64 8  2 4 8 2  0 0 0 0  0 0 0 2", &[14]),
        ("32768 16384 8192 4096  256 512 1024 2048  128 64 8 2  0 0 0 2", &[]),
        ("131072 65536 16384 8192  2 4 8 16  0 0 0 0  0 0 0 2", &[15, 12, 11]),
        ("65536 32768 16384 8192  4096 2048 1024 512  256 128 64 32  16 8 4 2", &[]),
    ] {
        let board: Grid = text.parse().unwrap();
        let seen = |board: &Grid| {
            let lowered = |&tile: &u8| (tile - gaps.iter().filter(|&&gap| gap < tile).count() as u8).min(15);
            Grid::from_exponents(4, 4, &board.exponents().iter().map(lowered).collect::<Vec<_>>()).unwrap()
        };
        for ply in 1..=3 {
            let player = Player::new(Network::read(&file(4)[..]).unwrap(), ply).unwrap();
            assert_eq!(player.downgrades(&board), seen(&board) != board, "{text}");
            assert_plain_values(&player, &board, &seen);
        }
    }
}

#[test]
fn a_board_is_worth_nothing_only_if_the_game_must_end_and_is_then_never_chosen() {
    // Up merges the 8s and must then die, unless the 16 that it makes is taken for the 32 below it.
    let invented = "2 4 8 2  8 64 128 256  8 512 2048 4096  32 1024 8192 16384";
    let crowded = (0..300).flat_map(|game| {
        let all: Vec<Grid> = Generator::new(2).game(game).positions().collect();
        all.into_iter().rev().skip(1).take(3)
    });
    let boards: Vec<Grid> = crowded.chain(invented.parse()).collect();
    let gloomy = Network::new(&Pattern::list("0123").unwrap(), -5000.0).unwrap();
    let mut choices = 0;
    for network in [Network::built_in(), gloomy.into()] {
        let player = Player::new(network, 1).unwrap();
        for (ply, board) in (1..=3).flat_map(|ply| boards.iter().map(move |board| (ply, board))) {
            let values = player.with_ply(ply).unwrap().values(board).unwrap();
            let lives = |slid: &Grid| slid.spawns().any(|(board, _)| !board.is_over());
            let lasting: Vec<Direction> =
                board.moves().filter(|(_, slid, _)| lives(slid)).map(|(way, ..)| way).collect();
            for (direction, slid, score) in board.moves() {
                let worth = values.get(direction).unwrap() - score as f32;
                assert!(
                    if lives(&slid) { worth > 0.0 } else { worth == 0.0 },
                    "{worth} for {direction} on {board}"
                );
            }
            assert!(lasting.is_empty() || lasting.contains(&values.best().unwrap()), "{ply}: {board}");
            choices += usize::from((1..board.moves().count()).contains(&lasting.len()));
        }
    }
    assert!(choices > 500, "{choices}");
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let good = file(4);
    let with = |at: usize, new: &[u8]| [&good[..at], new, &good[at + new.len()..]].concat();
    for (bytes, cause) in [
        (good[..good.len() - 3].to_vec(), "cut short"),
        ([&good[..], &[0]].concat(), "goes on"),
        (b"hello, world".to_vec(), "not a weight file"),
        (b"\xfd7zXZ\0\0\x04".to_vec(), "xz"),
        (with(5, &[5]), "code 5"),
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
fn the_other_table_code_and_padding_after_gzip_change_nothing() {
    let mut old = file(2);
    old[5] = 128;
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&old).unwrap();
    let gzip = gzip.finish().unwrap();
    let read = |end: &[u8]| Network::read(&[&gzip, end].concat()[..]).map(|network| bytes(&network));
    assert!(read(b"\0\0\0\r\n").unwrap() == bytes(&Network::read(&file(2)[..]).unwrap()));
    assert!(read(&gzip).is_err());
    let mut damaged = gzip.clone();
    damaged[gzip.len() - 6] ^= 1;
    assert!(Network::read(&damaged[..]).is_err());
    assert!((1..12).all(|cut| Network::read(&gzip[..gzip.len() - cut]).is_err()));
}

#[test]
fn twin_tables_are_read_only_on_request() {
    for list in ["012,37b", "0123,4567,fedc", "0145,2367"] {
        let file = bytes(&Network::new(&Pattern::list(list).unwrap(), 0.0).unwrap());
        assert!(Network::read(&file[..]).unwrap_err().to_string().contains("does not share symmetries"));
        assert!(bytes(&Network::read_with_twins(&file[..]).unwrap()) == file);
    }
    for (name, _) in NAMED_NETWORKS {
        assert_eq!(Pattern::check_twins(&Pattern::list(name).unwrap()), Ok(()));
    }
}

#[test]
fn too_high_a_rate_is_noticed_and_its_network_is_not_written() {
    let mut recipe = Recipe::default();
    (recipe.has_coherence, recipe.rate) = (false, 1.0);
    let network = Network::new(&Pattern::list("01,12").unwrap(), 0.0).unwrap();
    let mut trainer = Trainer::new(network, recipe, 1, NonZeroUsize::MIN).unwrap();
    trainer.train(300_000);
    assert!(trainer.has_diverged() && trainer.network().write(Vec::new()).is_err());
    assert!(!trained(&[300_000]).has_diverged());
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
        let games = evaluate(Player::new(network, 1).unwrap(), Shape::CLASSIC, 60, 1).unwrap();
        games.iter().map(|game| game.score).sum::<u64>() / 60
    };
    let trainer = trained(&[600_000]);
    let packed = trainer.pack(40_000).unwrap();
    assert!(packed.len() <= 40_000 && trainer.pack(100).is_err());
    let idle = Trainer::new(trainer.network().try_clone().unwrap(), Recipe::default(), 0, NonZeroUsize::MIN);
    assert!(mean(Network::read(&idle.unwrap().pack(1 << 20).unwrap()[..]).unwrap()) > 10_000);
    let means =
        [trained(&[]).into_network(), Network::read(&packed[..]).unwrap(), trainer.into_network()].map(mean);
    assert!(means[0] < 7000 && means[1] > 10_000 && means[2] > 10_000, "{means:?}");
}

#[test]
fn whole_games_are_those_of_evaluate_on_any_number_of_threads() {
    // This network knows only small tiles, so its games go on downgraded.
    let player = Player::new(trained(&[300_000]).into_network(), 2).unwrap();
    let expected = evaluate(player.clone(), Shape::CLASSIC, 5, 9).unwrap();
    for threads in [1, 3] {
        let mut games: Vec<Game> = Vec::new();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            player.play(100, 9, |opening, steps| {
                games.push(Game::new(opening, steps).unwrap());
                if games.len() < 5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        });
        assert!(games.iter().map(|game| game.replay(Rules::Strict).unwrap()).eq(expected.iter().cloned()));
    }
}

#[test]
fn a_dense_file_holds_the_weights_of_a_plain_one_and_is_refused_if_damaged() {
    let trainer = trained(&[200_000]);
    let [plain, dense] = [Trainer::pack, Trainer::pack_densely].map(|pack| pack(&trainer, u64::MAX).unwrap());
    assert!(dense.len() < plain.len() && Network::is_weight_file(&dense[..]));
    assert!(bytes(&Network::read(&dense[..]).unwrap()) == bytes(&Network::read(&plain[..]).unwrap()));

    let file = |blocks: [&[u8]; 4]| {
        let blocks = blocks.map(|block| [&(block.len() as u32).to_le_bytes(), block].concat()).concat();
        Network::read(&[&b"dense\x01\x01\0\0\0\x05\0\0\0\x01"[..], &blocks].concat()[..])
    };
    let seven = &7_f32.to_le_bytes();
    let network = file([seven, &[1, 13], &[0, 0], &[]]).unwrap();
    let expected = (0..16).map(|index| if index == 1 || index == 15 { 7.0 } else { 0.0 });
    assert!(network.tables().flat_map(|(_, weights)| weights).eq(expected));
    for blocks in [
        [&seven[..], &[1, 14], &[0, 0], &[]],
        [seven, &[1], &[1], &[]],
        [seven, &[1], &[0, 0], &[]],
        [seven, &[1], &[255], &[]],
        [&f32::NAN.to_le_bytes(), &[1], &[0], &[]],
    ] {
        assert!(file(blocks).unwrap_err().to_string().contains("table 1 of the weight file is damaged"));
    }
}

#[test]
fn the_built_in_network_has_the_same_values_in_its_form_for_play() {
    let [for_play, trained] = [Network::built_in(), Network::unpack_built_in().unwrap().into()];
    let random = (1..50_000_u64).map(|seed| Board::from_bits(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let boards: Vec<Board> =
        random.chain(boards(1).into_iter().map(|grid| grid.try_into().unwrap())).collect();
    assert!(for_play.values(&boards) == trained.values(&boards));
    assert_eq!([for_play, trained].map(|network| network.largest_trained_tile()), [Some(32768); 2]);
}

#[test]
fn going_on_from_a_network_keeps_what_it_has_learnt() {
    let network = trained(&[1_500_000]).into_network();
    let boards: Vec<Board> = boards(5).into_iter().map(|grid| grid.try_into().unwrap()).collect();
    let before = network.values(&boards);
    let mut trainer = Trainer::new(network, Recipe::default(), 4, NonZeroUsize::MIN).unwrap();
    assert!(trainer.train(20_000).games > 0);
    let changes =
        trainer.network().values(&boards).into_iter().zip(&before).map(|(new, old)| (new - old).abs());
    let share = changes.sum::<f32>() / before.iter().sum::<f32>();
    assert!(share > 0.0 && share < 0.03, "{share}");
}

#[test]
fn packing_keeps_a_weight_that_is_too_large_for_a_16_bit_float() {
    let network = Network::new(&Pattern::list("01").unwrap(), 8.0 * 98_304.0).unwrap();
    let trainer = Trainer::new(network, Recipe::default(), 0, NonZeroUsize::MIN).unwrap();
    for pack in [Trainer::pack, Trainer::pack_densely] {
        assert_eq!(
            Network::read(&pack(&trainer, 9000).unwrap()[..]).unwrap().value(Board::EMPTY),
            8.0 * 98_304.0
        );
    }
}
