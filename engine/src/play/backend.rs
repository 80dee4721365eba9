use std::{fmt, str::FromStr};

use fearless_simd::Level;

use crate::rules::{Error, Quoted};

/// A way to read and play games. All give the same results; the default is this processor's fastest.
///
/// ```
/// use tilt2048_engine::Backend;
///
/// assert_eq!("tables".parse(), Ok(Backend::TABLES));
/// assert_eq!(Backend::available().last(), Some(&Backend::default()));
/// ```
#[derive(Clone, Copy)]
pub struct Backend {
    name: &'static str,
    vectors: Option<Level>,
}

impl Backend {
    /// The plain parser and the plain board: slow, and simple enough to check by eye.
    pub const PLAIN: Self = Self { name: "plain", vectors: None };

    /// The plain parser and the row tables.
    pub const TABLES: Self = Self { name: "tables", vectors: None };

    /// Every back end that this processor can run, slowest first: the two above, then one for each set of
    /// vector instructions (`sse4.2`, `avx2`, `avx512`, `neon`).
    pub fn available() -> Vec<Self> {
        let vectors = vector_levels().into_iter().filter(|(_, level)| level.is_some());
        [Self::PLAIN, Self::TABLES]
            .into_iter()
            .chain(vectors.map(|(name, vectors)| Self { name, vectors }))
            .collect()
    }

    /// The back end's name, which [`str::parse`] reads back.
    pub fn name(self) -> &'static str {
        self.name
    }

    #[inline]
    pub(crate) fn is_plain(self) -> bool {
        self.vectors.is_none() && self == Self::PLAIN
    }

    pub(crate) fn vectors(self) -> Option<Level> {
        self.vectors
    }
}

/// Runs the work with the vector instructions of a level. Unlike the macro of `fearless_simd`, it compiles the work
/// only for the levels that a back end can have.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {
        match $level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Sse4_2($simd) => dispatch!(@ $simd, $work),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2($simd) => dispatch!(@ $simd, $work),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512($simd) => dispatch!(@ $simd, $work),
            #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
            level => fearless_simd::dispatch!(level, $simd => $work),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            _ => unreachable!("no back end has this level"),
        }
    };
    (@ $simd:ident, $work:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work)
    };
}

pub(crate) use dispatch;

fn vector_levels() -> Vec<(&'static str, Option<Level>)> {
    vec![
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", Level::new().as_sse4_2().map(Level::Sse4_2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", Level::new().as_avx2().map(Level::Avx2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", Level::new().as_avx512().map(Level::Avx512)),
        #[cfg(target_arch = "aarch64")]
        ("neon", Level::new().as_neon().map(Level::Neon)),
    ]
}

impl Default for Backend {
    fn default() -> Self {
        Self::available().pop().unwrap_or(Self::TABLES)
    }
}

impl PartialEq for Backend {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Backend {}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Backend({self})")
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let available = Self::available();
        available.iter().copied().find(|backend| backend.name == name).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|backend| backend.name).collect();
            Error::unexpected(
                Quoted(name.as_bytes()),
                format_args!("one that runs here: {}", names.join(", ")),
            )
        })
    }
}
