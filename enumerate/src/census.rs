use std::{fmt, str::FromStr};

use rayon::prelude::*;
use tilt2048_engine::Mask;

use crate::{Class, is_reachable};

/// A set of masks that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Group {
    /// The masks of one class.
    Class(Class),
    /// Every class but [`Class::Other`].
    Legal,
    /// Seen in some strict game.
    Reachable,
    /// Legal but not reachable.
    Unreachable,
}

impl Group {
    /// Every group, the classes first.
    pub const ALL: &[Self] = &[
        Self::Class(Class::EdgeAligned),
        Self::Class(Class::OneOff),
        Self::Class(Class::OpeningOnly),
        Self::Class(Class::Other),
        Self::Legal,
        Self::Reachable,
        Self::Unreachable,
    ];

    /// Its name, which [`str::parse`] reads back.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Class(class) => class.name(),
            Self::Legal => "legal",
            Self::Reachable => "reachable",
            Self::Unreachable => "unreachable",
        }
    }

    fn holds(self, class: Class, reachable: bool) -> bool {
        match self {
            Self::Class(wanted) => class == wanted,
            Self::Legal => class != Class::Other,
            Self::Reachable => reachable,
            Self::Unreachable => class != Class::Other && !reachable,
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The text is not the name of a [`Group`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected one of {}", Group::ALL.iter().map(|group| group.name()).collect::<Vec<_>>().join(", "))]
#[non_exhaustive]
pub struct UnknownGroup;

/// In any case, and with `_` for `-` as in JSON.
impl FromStr for Group {
    type Err = UnknownGroup;

    fn from_str(text: &str) -> Result<Self, UnknownGroup> {
        let name = text.to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|group| group.name() == name).ok_or(UnknownGroup)
    }
}

/// All 65,536 masks, classed.
///
/// ```
/// use tilt2048_enumerate::{Census, Class, Group};
///
/// let aligned = Group::Class(Class::EdgeAligned);
/// assert!(Census::take().masks(aligned).all(|mask| Class::of(mask) == Class::EdgeAligned));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Census {
    /// By the mask's bits: its class, and whether it is reachable.
    entries: Vec<(Class, bool)>,
}

impl Census {
    /// Classes every mask, in parallel.
    pub fn take() -> Self {
        let masks = (0..=u16::MAX).into_par_iter().map(Mask::from_bits);
        Self { entries: masks.map(|mask| (Class::of(mask), is_reachable(mask))).collect() }
    }

    /// The masks of a group, ascending.
    pub fn masks(&self, group: Group) -> impl Iterator<Item = Mask> + '_ {
        let entries = (0..=u16::MAX).zip(&self.entries);
        entries
            .filter(move |&(_, &(class, reachable))| group.holds(class, reachable))
            .map(|(bits, _)| Mask::from_bits(bits))
    }

    /// The masks of a group up to symmetry: the least of each family, ascending.
    pub fn canonical_masks(&self, group: Group) -> impl Iterator<Item = Mask> + '_ {
        self.masks(group).filter(|&mask| mask == mask.canonical())
    }
}
