//! What `play` and `game` share: the board that a game starts on, its seed, and the file for its record.

use std::path::Path;

use tilt2048_engine::{Dealer, Grid, LiveGame, RecordFile, Shape};

use crate::output::{
    page::{Page, escaped},
    signals::LAST_WORDS,
};

/// A drawn seed is below this, so that a program which reads JSON numbers as floats gets it exactly.
const SEED_LIMIT: u64 = 1 << 53;

/// Where games start, as `--size` and `--from` say.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub(crate) size: Option<Shape>,
    /// `None` for each game's own opening.
    pub(crate) board: Option<Grid>,
}

impl Start {
    pub(crate) fn shape(&self) -> Shape {
        self.board.map(|board| board.shape()).or(self.size).unwrap_or(Shape::CLASSIC)
    }

    /// Why no game can be played from here.
    pub(crate) fn fault(&self, is_recorded: bool) -> Option<String> {
        let shape = self.shape();
        Some(match (self.size, self.board) {
            (Some(size), _) if size != shape => {
                format!("--size is {size}, but the board of --from is {shape}")
            }
            (_, Some(board)) if board.legal_directions().next().is_none() => {
                "no slide changes the board of --from, so there is nothing to play".into()
            }
            (_, Some(board)) if is_recorded && let Err(error) = RecordFile::check_start(&board) => {
                format!("--record cannot hold games from this board: {}", error.message())
            }
            _ if shape.rows().min(shape.cols()) < 2 => {
                format!("the board is {shape}, expected sides of at least 2")
            }
            _ => return None,
        })
    }

    /// The seed's game with this index, before its first move.
    pub(crate) fn game(&self, seed: u64, index: u64) -> LiveGame {
        let dealer = Dealer::new(seed, index);
        let opening = || dealer.grid_opening(self.shape()).expect("the board has room for an opening");
        LiveGame::dealt(self.board.unwrap_or_else(opening), dealer)
    }

    /// `Err` means that the failure has been reported.
    pub(crate) fn open_record(&self, path: &Path, page: &mut Page) -> Result<RecordFile, ()> {
        RecordFile::open(path, self.shape())
            .map_err(|error| page.fail(escaped(&path.to_string_lossy()), error))
    }
}

/// The given seed, or one drawn at random. The last words of the program name a drawn one, and what it `deals`.
///
/// `None` means that a failure has been reported.
pub(crate) fn seed(given: Option<u64>, deals: &str, page: &mut Page) -> Option<u64> {
    given.or_else(|| match getrandom::u64() {
        Ok(bits) => {
            let seed = bits % SEED_LIMIT;
            LAST_WORDS
                .get_or_init(|| format!("the seed was drawn at random; `--seed {seed}` deals {deals} again"));
            Some(seed)
        }
        Err(error) => {
            page.fail("tilt2048", format_args!("cannot draw a seed ({error}); give one with `--seed`"));
            None
        }
    })
}
