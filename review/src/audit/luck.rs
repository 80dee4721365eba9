//! Whether games outlive the spawns that could have ended them too often, as they do under undo.

use tilt2048_engine::Cell;

use super::tally::{ALARM, Tally, surprise};

/// The spawns on a last free cell, by their [`fatal_tiles`]. A hit is a 4.
pub(super) type Dangers = [Tally; 4];

/// Which tiles on this cell would end the game, as a bit for each of `Spawn::ALL`. The board's exponents must all be
/// above 0.
#[inline(always)]
pub(super) fn fatal_tiles(board: &[u8], cols: usize, cell: Cell) -> usize {
    // A bit for each cell that equals the next in its row, and for each that equals the one below it.
    let pairs = |distance: usize| {
        (0..board.len() - distance)
            .fold(0, |bits, first| bits | u64::from(board[first] == board[first + distance]) << first)
    };
    let row_starts = (0..board.len()).step_by(cols).fold(0, |bits, first| bits | 1_u64 << first);
    let own = 1_u64 << cell.bits();
    let across = pairs(1) & !(row_starts >> 1) & !(own | own >> 1);
    let down = pairs(cols) & !(own | own >> cols);
    if across | down != 0 {
        return 0;
    }
    let index = cell.index();
    let beside =
        [index - usize::from(own & row_starts == 0), index + usize::from(own << 1 & row_starts == 0)];
    let neighbours =
        beside.into_iter().chain([index.wrapping_sub(cols), index + cols]).filter(|&other| other != index);
    // A 2 or a 4 beside the cell would merge with its like.
    neighbours.filter_map(|other| board.get(other)).fold(0b11, |fatal, &tile| fatal & !(1_u64 << tile >> 1))
        as usize
}

/// Returns the message of a finding, if too few of these spawns ended a game.
pub(super) fn odd_luck([_, by_two, by_four, by_either]: &Dangers, four_chance: f64) -> Option<String> {
    let bets = [
        Tally::with_chance(by_two.trials, by_two.trials - by_two.hits, 1.0 - four_chance),
        Tally::with_chance(by_four.trials, by_four.hits, four_chance),
    ];
    let certain = by_either.trials;
    let deaths = certain + bets[0].hits + bets[1].hits;
    let expected = certain as f64 + bets[0].expected() + bets[1].expected();
    surprise(&bets, ALARM.ln()).filter(|_| (deaths as f64) < expected)?;
    Some(format!(
        "spawns ended play {deaths} times, where fair ones would have about {expected:.1} times; undo does that, \
         and so does keeping only the best of many games, or leaving out each game's last step"
    ))
}

#[cfg(test)]
mod tests {
    use tilt2048_engine::Grid;

    use super::*;

    #[test]
    fn a_spawn_is_fatal_when_the_plain_board_is_over() {
        for (rows, cols, code) in (0..4096_usize).flat_map(|code| [(2, 3, code), (3, 2, code), (1, 6, code)])
        {
            let mut tiles: [u8; 6] = std::array::from_fn(|cell| 1 + (code >> (2 * cell) & 3) as u8);
            let cell = code % 7 % 6;
            let fatal = [2, 1].map(|exponent| {
                tiles[cell] = exponent;
                usize::from(Grid::from_exponents(rows, cols, &tiles).unwrap().is_over())
            });
            let found = fatal_tiles(&tiles, cols, Cell::from_bits(cell as u8));
            assert_eq!(found, 2 * fatal[0] + fatal[1], "{tiles:?}");
        }
    }

    #[test]
    fn only_too_few_deaths_are_luck() {
        let tally = |[twos, fours]: [u64; 2]| Tally::with_chance(twos + fours, fours, 0.0);
        let fires = |by_two, by_four| odd_luck(&[[0; 2], by_two, by_four, [7, 1]].map(tally), 0.1);
        assert!(fires([0, 11], [0, 0]).unwrap().contains("8 times, where fair ones would have about 17.9"));
        assert_eq!(
            [fires([0, 10], [0, 0]), fires([900, 100], [900, 100]), fires([0, 0], [0, 50])],
            [None, None, None]
        );
    }
}
