use std::{fmt, str::FromStr};

use tilt2048_engine::{Cell, Direction, Mask};

use crate::Group;

/// The order in which an explanation lists the edges: left, top, right and bottom.
const EDGES: [Direction; 4] = [Direction::Left, Direction::Up, Direction::Right, Direction::Down];

/// What kind of pattern a mask is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Class {
    /// Not empty, and every line is packed against the same edge, as after a slide.
    EdgeAligned,
    /// Not edge-aligned, but so without one of its tiles, as after a spawn.
    OneOff,
    /// Two tiles, and neither of the above.
    OpeningOnly,
    /// The rest, which no game can show.
    Other,
}

impl Class {
    /// The class of a mask.
    pub fn of(mask: Mask) -> Self {
        if is_aligned(mask) {
            Self::EdgeAligned
        } else if mask.cells().any(|cell| is_aligned(mask.without(cell))) {
            Self::OneOff
        } else if mask.tiles() == 2 {
            Self::OpeningOnly
        } else {
            Self::Other
        }
    }

    /// Its name, such as `edge-aligned`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::EdgeAligned => "edge-aligned",
            Self::OneOff => "one-off",
            Self::OpeningOnly => "opening-only",
            Self::Other => "other",
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The text is not the name of a [`Class`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected edge-aligned, one-off, opening-only or other")]
#[non_exhaustive]
pub struct UnknownClass;

/// Reads a class's name, in any spelling that [`Group`] accepts.
impl FromStr for Class {
    type Err = UnknownClass;

    fn from_str(text: &str) -> Result<Self, UnknownClass> {
        match text.parse() {
            Ok(Group::Class(class)) => Ok(class),
            _ => Err(UnknownClass),
        }
    }
}

/// A mask's class and the reason for it. An edge is named by the direction that leads to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The class.
    pub class: Class,
    /// For an edge-aligned mask, the edges that it is packed against.
    pub edges: Vec<Direction>,
    /// For a one-off mask, each tile that could be the odd one.
    pub odd_tiles: Vec<OddTile>,
    /// Whether some strict game shows the mask.
    pub reachable: bool,
}

/// A tile without which a mask is edge-aligned.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OddTile {
    /// Where it is.
    pub cell: Cell,
    /// The edges that the other tiles are packed against.
    pub edges: Vec<Direction>,
}

impl Explanation {
    /// The explanation of a mask.
    pub fn of(mask: Mask) -> Self {
        let class = Class::of(mask);
        let tiles = mask.cells().map(|cell| OddTile { cell, edges: edges(mask.without(cell)).collect() });
        let odd_tiles = tiles.filter(|tile| class == Class::OneOff && !tile.edges.is_empty()).collect();
        Self { class, edges: edges(mask).collect(), odd_tiles, reachable: is_reachable(mask) }
    }
}

/// Whether some strict game shows the mask: at the opening, after a slide or after a spawn.
///
/// This rules out what cannot follow a slide; [`witness`](crate::witness()) proves all the rest.
pub fn is_reachable(mask: Mask) -> bool {
    mask.tiles() == 2
        || can_follow_slide(mask)
        || mask.cells().any(|cell| can_follow_slide(mask.without(cell)))
}

/// A line that a slide changed had a gap or a merge, so it is left with one to three tiles.
fn can_follow_slide(mask: Mask) -> bool {
    // Packed with no such line, a mask is packed against the opposite edge too.
    edges(mask).any(|edge| !is_packed(mask, edge.opposite()))
}

fn is_aligned(mask: Mask) -> bool {
    edges(mask).next().is_some()
}

fn edges(mask: Mask) -> impl Iterator<Item = Direction> {
    EDGES.into_iter().filter(move |&edge| mask.tiles() > 0 && is_packed(mask, edge))
}

/// Whether every tile has another tile, or the edge, next to it on that side.
fn is_packed(mask: Mask, edge: Direction) -> bool {
    let bits = mask.bits();
    let neighbours = match edge {
        Direction::Left => (bits & 0x7777) << 1,
        Direction::Right => (bits & 0xeeee) >> 1,
        Direction::Up => bits << 4,
        Direction::Down => bits >> 4,
    };
    neighbours & !bits == 0
}
