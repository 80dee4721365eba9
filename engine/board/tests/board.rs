//! `Board` against `Grid`, and `Grid` against the rule told another way.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use tilt2048_board::{
    Board, BoardError, Cell, Direction, Grid, Mask, Overflow, Shape, Spawn, Step, Symmetry, tables,
};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() }
}

fn assert_slides_as_a_grid(board: Board) {
    let mut moves = Vec::new();
    for direction in Direction::ALL {
        let mut grid = Grid::from(board);
        let score = grid.slide(direction);
        let mut by_tables = Grid::from(board);
        assert_eq!((tables::slide_grid(&mut by_tables, direction), by_tables), (score, grid));
        let expected = Board::try_from(grid).map(|slid| (slid, score)).map_err(|_| Overflow);
        assert_eq!(board.slide(direction), expected, "{board:?} {direction}");
        assert_eq!(board.slides()[direction as usize], expected, "{board:?} {direction}");
        moves.extend((grid != board.into()).then_some((direction, grid, score)));
    }
    assert_eq!(Grid::from(board).moves().collect::<Vec<_>>(), moves, "{board:?}");
    let fitting =
        moves.iter().filter_map(|&(direction, grid, score)| Some((direction, grid.try_into().ok()?, score)));
    assert!(board.moves().eq(fitting), "{board:?}");
    let legal: Vec<_> = moves.iter().map(|&(direction, ..)| direction).collect();
    assert_eq!(board.legal_directions().collect::<Vec<_>>(), legal, "{board:?}");
    let is_over = legal.is_empty() && board != Board::EMPTY;
    assert_eq!((board.is_over(), Grid::from(board).is_over()), (is_over, is_over), "{board:?}");
    assert_eq!(board.survival(), Grid::from(board).survival(), "{board:?}");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn survival_is_the_chance_of_a_spawn_that_leaves_a_move(tiles: [u8; 16], free in 0..16_usize) {
        // Odd and even exponents take turns, but for the small ones, so that few neighbours are equal.
        let mut cells: [u8; 16] = std::array::from_fn(|cell| match tiles[cell] % 8 {
            0 => 1 + tiles[cell] / 128,
            pair => 2 * pair + (cell + cell / 4) as u8 % 2,
        });
        cells[free] = 0;
        let board = Board::from_exponents(cells).unwrap();
        let alive = board.spawns().filter(|(board, _)| board.legal_directions().next().is_some());
        let chance = alive.fold(0.0, |sum, (_, chance)| sum + chance);
        assert_eq!([board.survival(), Grid::from(board).survival()], [chance; 2]);
    }

    #[test]
    fn a_grid_answers_as_a_board_does(tiles: u64, taken: u64) {
        let board = Board::from_bits(tiles & taken & 0x7777_7777_7777_7777);
        let grid = Grid::from(board);
        assert!(grid.legal_directions().eq(board.legal_directions()) && grid.free_cells().eq(board.free_cells()));
        assert!(grid.spawns().eq(board.spawns().map(|(board, chance)| (board.into(), chance))));
        assert_eq!(grid.slides(), board.slides().map(|slide| slide.map(|(slid, score)| (slid.into(), score)).unwrap()));
        assert_eq!(grid.symmetries(), board.symmetries().map(Grid::from));
        assert_eq!([grid.canonical(), grid.transpose()], [board.canonical(), board.transpose()].map(Grid::from));
        assert_eq!((grid.mask(), grid.is_opening()), (Some(board.mask()), board.is_opening()));
        assert!((0..64).filter_map(Cell::from_index).all(|cell| grid.tile(cell) == board.tile(cell)));
    }
}

#[test]
fn an_oblong_turns_and_keeps_its_shape_when_canonical() {
    let grid = Grid::from_values(2, 3, &[0, 0, 2, 0, 4, 8]).unwrap();
    assert_eq!(grid.transpose(), Grid::from_values(3, 2, &[0, 0, 0, 4, 2, 8]).unwrap());
    assert_eq!(grid.canonical(), Grid::from_values(2, 3, &[8, 4, 0, 2, 0, 0]).unwrap());
    assert_eq!(grid.mask(), None);
}

#[test]
fn a_step_and_its_parts_parse_as_they_print() {
    for (direction, cell) in Direction::ALL.into_iter().cycle().zip((0..64).filter_map(Cell::from_index)) {
        for spawn in Spawn::ALL {
            let step = Step { direction, cell, spawn };
            assert_eq!(
                [step.to_string().parse(), format!("{direction} {cell} {spawn}").parse()],
                [Ok(step), Ok(step)]
            );
        }
    }
    assert!(
        ["", "l 1 2", "a 0 2", "a 65 2", "a 1 8", "a 1 2 3"].iter().all(|text| text.parse::<Step>().is_err())
    );
}

#[test]
fn every_row() {
    for row in 0..1 << 16 {
        let board = Board::from_bits(row << (16 * (row % 7 % 4)));
        assert_slides_as_a_grid(board);
        assert_slides_as_a_grid(board.transpose());

        let values = &Board::from_bits(row).values()[..4];
        let tiles: Vec<u64> = values.iter().copied().filter(|&tile| tile != 0).collect();
        let groups: Vec<&[u64]> = tiles.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(2)).collect();
        let expected = groups.iter().map(|group| group.iter().sum()).chain([0; 4]).take(4);
        let score: u64 = groups.iter().filter(|group| group.len() == 2).map(|pair| 2 * pair[0]).sum();
        let mut grid = Grid::from_values(1, 4, values).unwrap();
        assert_eq!(grid.slide(Direction::Left), score);
        assert!(grid.values().eq(expected), "{values:?}");
    }
}

#[test]
fn other_sizes_slide_along_their_own_lines() {
    let slid = |direction| {
        let mut grid = Grid::from_values(2, 3, &[2, 0, 2, 2, 4, 0]).unwrap();
        (grid.slide(direction), grid.to_string())
    };
    assert_eq!(slid(Direction::Right), (4, "0 0 4 0 2 4".into()));
    assert_eq!(slid(Direction::Down), (4, "0 0 0 4 4 2".into()));
}

#[test]
fn what_is_no_board_is_refused() {
    let error = |text: &str| format!("{text}{}", " 0".repeat(15)).parse::<Board>().unwrap_err();
    for text in ["1", "3", "x", "-2", "", "0 0", "562949953421312"] {
        assert!(matches!(error(text), BoardError::Malformed(_)), "{text}");
    }
    assert_eq!(error("65536"), BoardError::DoesNotFit);
    assert!(Grid::from_values(9, 1, &[0; 9]).is_err() && Grid::from_values(0, 0, &[]).is_err());
    assert!(Board::try_from(Grid::from_values(2, 8, &[0; 16]).unwrap()).is_err());

    let outside = Cell::from_number(17).unwrap();
    assert_eq!(Board::EMPTY.spawn(outside, Spawn::Two), None);
}

#[test]
fn a_grid_of_any_shape_is_read_back_from_its_drawing() {
    for shape in Shape::all() {
        let exponents: Vec<u8> =
            (0..shape.cells()).map(|cell| (cell * 7 % 49 * (cell % 3 % 2)) as u8).collect();
        let grid = Grid::from_exponents(shape.rows(), shape.cols(), &exponents).unwrap();
        for text in [format!("{grid:#}"), format!("{grid:#3}"), format!("{grid:#}").replace(' ', "")] {
            assert_eq!(text.parse(), Ok(grid), "{text}");
        }
        assert_eq!(shape.to_string().parse(), Ok(shape));
    }
}

#[test]
fn line_ends_part_rows_only_where_nothing_else_gives_the_shape() {
    let shape = |text: &str| text.parse::<Grid>().ok().map(|grid| grid.shape().to_string());
    for row in ["2\n", "2 4\n", "2,4,0,0,0,0,0,8\r\n"] {
        let text = row.repeat(16 / row.matches(char::is_numeric).count());
        assert_eq!(shape(&text).unwrap(), "4x4");
    }
    let texts = ["2 4\n0 0/8 8\n0 0", "2 4 8\n0 0 0", "|2|\n-\n|4|"];
    assert_eq!(texts.map(|text| shape(text).unwrap()), ["2x4", "2x3", "2x1"]);
    assert_eq!(["", "|", "2 4", "2 4/8", "|2|4|\n|8|", "2 x/4 8"].map(shape), [const { None }; 6]);
}

#[test]
fn masks_parse_in_their_forms_only() {
    for text in ["0x023f", "023F", "0X023f", "0000001000111111", " 0000 0010 0011 1111 "] {
        assert_eq!(text.parse(), Ok(Mask::from_bits(0x023f)));
    }
    assert_eq!("0011".parse(), Ok(Mask::from_bits(0x0011)));
    for text in ["", "23f", "+23f", "0x", "0023f", "g23f", "0000 0010 0011 111", "+000001000111111", "０23f"]
    {
        assert!(text.parse::<Mask>().unwrap_err().to_string().contains("0x023f"), "{text}");
    }
}

/// Boards with gaps, full ones with few kinds of tile, and ones near overflow.
fn board() -> impl Strategy<Value = Board> {
    let tiles = |exponents: Vec<u64>| prop::array::uniform16(prop::sample::select(exponents));
    prop_oneof![tiles(vec![0, 0, 1, 2, 3]), tiles((1..16).collect()), tiles(vec![0, 14, 15])]
        .prop_map(|exponents| Board::from_values(exponents.map(|exponent| (1 << exponent) & !1)).unwrap())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn slides(board in board()) {
        assert_slides_as_a_grid(board);
    }

    #[test]
    fn cells(board in board()) {
        let values = board.values();
        prop_assert_eq!(board.to_string().parse(), Ok(board));
        prop_assert_eq!(Some(board.max_tile()), values.into_iter().max());
        prop_assert_eq!(board.mask().bits(), values.iter().fold(0, |bits, &tile| bits << 1 | u16::from(tile != 0)));
        prop_assert!(board.free_cells().map(Cell::index).eq((0..16).filter(|&cell| values[cell] == 0)));
        for cell in Board::EMPTY.free_cells() {
            let spawned = board.spawn(cell, Spawn::Four).map(|board| board.values()[cell.index()]);
            prop_assert_eq!(spawned, (values[cell.index()] == 0).then_some(4));
        }
    }

    #[test]
    fn symmetries(board in board()) {
        for (symmetry, turned) in Symmetry::ALL.into_iter().zip(board.symmetries()) {
            for cell in Board::EMPTY.free_cells() {
                prop_assert_eq!(turned.values()[symmetry.cell(cell).index()], board.values()[cell.index()]);
            }
            for direction in Direction::ALL {
                let slid = board.slide(direction).map(|(slid, score)| (slid.transform(symmetry), score));
                prop_assert_eq!(turned.slide(symmetry.direction(direction)), slid);
            }
            prop_assert_eq!(turned.mask(), board.mask().transform(symmetry));
            prop_assert_eq!(turned.canonical(), board.canonical());
        }
    }
}
