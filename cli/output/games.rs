//! What several commands print alike: a board on one line, and the fields of a good game and of a bad one.

use tilt2048_engine::{Direction, Error, Grid, Outcome};

use super::{record::Record, value::Value};

pub(crate) const GOOD_COLUMNS: &str = "file game rows cols board moves score max_tile over";
pub(crate) const BAD_COLUMNS: &str = "error.kind error.move error.message error.line error.column error.rows error.cols error.board error.next_board";

/// A board's tiles on one line, with this between its rows.
pub(crate) fn in_rows(board: &Grid, separator: &str) -> String {
    let tiles: Vec<String> = board.values().map(|tile| tile.to_string()).collect();
    Vec::from_iter(tiles.chunks(board.cols()).map(|row| row.join(" "))).join(separator)
}

impl Record<'_> {
    #[inline(always)]
    pub(crate) fn board(&mut self, board: &Grid) -> &mut Self {
        self.field("rows", board.rows()).field("cols", board.cols()).field("board", board)
    }

    /// The value of each direction.
    pub(crate) fn values(&mut self, value: impl Fn(Direction) -> Option<f64>) -> &mut Self {
        self.object("values", |record| {
            Direction::ALL.into_iter().for_each(|way| _ = record.field(way.name(), value(way)))
        })
    }

    #[inline(always)]
    pub(crate) fn good_game(&mut self, file: Option<impl Value>, game: u64, outcome: &Outcome) -> &mut Self {
        self.optional("file", file).field("game", game).board(&outcome.board);
        self.field("moves", outcome.moves).field("score", outcome.score);
        self.field("max_tile", outcome.board.max_tile()).field("over", outcome.is_over())
    }

    pub(crate) fn bad_game(&mut self, file: &str, game: u64, error: &Error) -> &mut Self {
        let (line, column) = error.place().map(|place| (place.line, place.column)).unzip();
        self.field("file", file).field("game", game).object("error", |record| {
            record.field("kind", error.kind().name()).optional("move", error.move_number());
            record.field("message", error.message()).field("line", line).field("column", column);
            error.board().inspect(|board| _ = record.board(board));
            record.optional("next_board", error.next_board());
        })
    }
}
