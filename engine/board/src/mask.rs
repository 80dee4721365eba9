use std::{fmt, iter, str::FromStr};

use crate::{BoardError, Cell, Symmetry};

/// Which cells of a 4x4 board hold a tile. Bit 15 is the top left cell and bit 0 the bottom right.
///
/// ```
/// use tilt2048_board::Mask;
///
/// let mask: Mask = "0000 0010 0011 1111".parse()?;
/// assert_eq!((mask.to_string().as_str(), mask.tiles()), ("023f", 7));
/// # Ok::<(), tilt2048_board::BoardError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mask(u16);

impl Mask {
    /// The mask with these bits.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// The `u16` that holds the mask.
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// How many cells hold a tile.
    pub const fn tiles(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether the cell holds a tile.
    pub const fn contains(self, cell: Cell) -> bool {
        self.0 & bit(cell) != 0
    }

    /// The mask with this cell filled. A cell past 16 changes nothing.
    #[must_use]
    pub const fn with(self, cell: Cell) -> Self {
        Self(self.0 | bit(cell))
    }

    /// The mask with this cell empty.
    #[must_use]
    pub const fn without(self, cell: Cell) -> Self {
        Self(self.0 & !bit(cell))
    }

    /// The cells that hold a tile, in order.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let mut rest = self;
        iter::from_fn(move || {
            let cell = (rest.0 != 0).then_some(Cell(rest.0.leading_zeros() as u8))?;
            rest = rest.without(cell);
            Some(cell)
        })
    }

    /// The mask turned or mirrored.
    #[must_use]
    pub fn transform(self, symmetry: Symmetry) -> Self {
        self.cells().fold(Self(0), |mask, cell| mask.with(symmetry.cell(cell)))
    }

    /// The least of the mask's eight symmetries. Masks that are turns or mirror images of each other have the same one.
    #[must_use]
    pub fn canonical(self) -> Self {
        Symmetry::ALL.into_iter().fold(self, |least, symmetry| least.min(self.transform(symmetry)))
    }
}

const fn bit(cell: Cell) -> u16 {
    (0x8000_u64 >> cell.0) as u16
}

/// Four lower-case hex digits.
impl fmt::Display for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}", self.0)
    }
}

/// Four hex digits with an optional `0x`, or 16 binary digits with optional spaces.
impl FromStr for Mask {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let number = |digits: &str, count: usize, radix: u32| {
            let fits = digits.len() == count && digits.chars().all(|digit| digit.is_digit(radix));
            u16::from_str_radix(digits, radix).ok().filter(|_| fits)
        };
        let word = text.trim().to_ascii_lowercase();
        number(word.strip_prefix("0x").unwrap_or(&word), 4, 16)
            .or_else(|| number(&word.split_whitespace().collect::<String>(), 16, 2))
            .map(Self)
            .ok_or_else(|| {
                BoardError::unexpected_text(
                    text,
                    "a mask: four hex digits (0x023f or 023f) or 16 binary digits (0000 0010 0011 1111)",
                )
            })
    }
}
