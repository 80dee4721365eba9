//! Weight files, in the `.w` format of TDL2048+. All numbers are little-endian.
//!
//! ```text
//! file    u8 0, u32 count of tables, the tables
//! table   u8 4 or 128, u32 pattern, u16 count of its digits, u16 0, blocks, u16 0
//! block   u16 size of a float, u64 count, the floats
//! ```
//!
//! A table's first block holds its weights. Any later ones hold a trainer's state, and are skipped. A file may
//! also be in our own [`dense`] format.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, ErrorKind, Read, Write},
    path::Path,
};

use flate2::bufread::MultiGzDecoder;
use half::{f16, slice::HalfFloatSliceExt};
use zerocopy::IntoBytes;

use crate::{Network, Pattern, dense, network::Part};

const FILE_CODE: u8 = 0;
const TABLE_CODE: u8 = 4;
/// TDL2048+ reads a table with this code in the same way.
const OTHER_TABLE_CODE: u8 = 128;
const GZIP_CODE: u8 = 0x1f;
const XZ_START: [u8; 5] = *b"\xfd7zXZ";

/// No published network has more than a few dozen.
const MAX_TABLES: u32 = 1024;

/// A sum of such weights cannot overflow, and no game scores a thousandth as much.
const MAX_WEIGHT: f32 = 1e30;

/// Floats are converted so many at a time.
const CHUNK_FLOATS: usize = 1 << 14;

/// Why a weight file cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The system failed to read it, or has no room for it.
    #[error(transparent)]
    Io(io::Error),
    /// The content is not that of a network.
    #[error("{0}")]
    Malformed(String),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedEof => Self::Malformed("the weight file is cut short".into()),
            ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                Self::Malformed(format!("the weight file is damaged: {error}"))
            }
            _ => Self::Io(error),
        }
    }
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), FileError> {
    if holds { Ok(()) } else { Err(FileError::Malformed(fault())) }
}

impl Network {
    /// Reads a weight file, which may be in gzip.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is not a whole network of plain patterns. Also if it has
    /// [twins](Pattern::check_twins).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read(BufReader::new(File::open(path).map_err(FileError::Io)?))
    }

    /// Like [`open`](Self::open), for a network that was trained with shared symmetries although it has
    /// [twins](Pattern::check_twins).
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is not a whole network of plain patterns.
    pub fn open_with_twins(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read_with_twins(BufReader::new(File::open(path).map_err(FileError::Io)?))
    }

    /// Reads the bytes of a weight file, which may be in gzip. Memory is taken only as weights arrive.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn read(source: impl BufRead) -> Result<Self, FileError> {
        let network = Self::read_with_twins(source)?;
        Pattern::check_twins(&network.patterns()).map_err(|twins| FileError::Malformed(twins.to_string()))?;
        Ok(network)
    }

    /// Like [`read`](Self::read), but accepts twins as [`open_with_twins`](Self::open_with_twins) does.
    ///
    /// # Errors
    ///
    /// If the source fails, or is not a whole network of plain patterns.
    pub fn read_with_twins(mut source: impl BufRead) -> Result<Self, FileError> {
        if source.fill_buf()?.first() != Some(&GZIP_CODE) {
            let network = read_network(&mut source)?;
            return require_end(&mut source).map(|()| network);
        }
        let mut gzip = MultiGzDecoder::new(source);
        let network = read_network(&mut gzip)?;
        // Reading to the end checks the checksum. As in `gzip -d`, bytes after it that start no member are padding.
        match require_end(&mut gzip) {
            Err(error) if gzip.header().is_some() => Err(error),
            _ => Ok(network),
        }
    }

    /// Whether these bytes begin as those of a weight file do. No file of games does.
    pub fn is_weight_file(mut source: impl BufRead) -> bool {
        match source.fill_buf() {
            Ok([GZIP_CODE, ..]) => read_start(&mut MultiGzDecoder::new(source)).is_ok(),
            _ => read_start(&mut source).is_ok(),
        }
    }

    /// Writes a weight file. The floats take 16 bits if that loses nothing, and otherwise 32.
    ///
    /// # Errors
    ///
    /// If the destination fails, or a weight is NaN, infinite or huge, so that the file could not be read.
    pub fn write(&self, mut destination: impl Write) -> io::Result<()> {
        if self.parts.iter().any(|part| part.table.shorts().is_some()) {
            return self.try_clone()?.write(destination);
        }
        if !self.parts.iter().all(|part| are_numbers(part.table.floats())) {
            return Err(io::Error::other("the network holds a weight that is NaN, infinite or huge"));
        }
        destination.write_all(&[FILE_CODE])?;
        destination.write_all(&(self.parts.len() as u32).to_le_bytes())?;
        let is_half = |weight: &f32| f16::from_f32(*weight).to_f32() == *weight;
        let are_halves = self.parts.iter().all(|part| part.table.floats().iter().all(is_half));
        for part @ Part { pattern, table, .. } in &self.parts {
            let mut bytes = vec![TABLE_CODE];
            bytes.extend(pattern.number().to_le_bytes());
            bytes.extend((pattern.cells().len() as u32).to_le_bytes());
            bytes.extend(if are_halves { 2_u16 } else { 4 }.to_le_bytes());
            bytes.extend(pattern.weights().to_le_bytes());
            for first in (0..table.floats().len()).step_by(CHUNK_FLOATS) {
                let chunk = part.weights(first..table.floats().len().min(first + CHUNK_FLOATS));
                if are_halves {
                    bytes.extend(chunk.flat_map(|weight| f16::from_f32(weight).to_le_bytes()));
                } else {
                    bytes.extend(chunk.flat_map(f32::to_le_bytes));
                }
                destination.write_all(&bytes)?;
                bytes.clear();
            }
            destination.write_all(&[0, 0])?;
        }
        Ok(())
    }
}

pub(crate) fn are_numbers(weights: &[f32]) -> bool {
    weights.iter().fold(true, |all, weight| all & (weight.abs() <= MAX_WEIGHT))
}

pub(crate) fn take<const BYTES: usize>(source: &mut dyn Read) -> io::Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    source.read_exact(&mut bytes).map(|()| bytes)
}

/// Reads the table with this number.
type ReadTable = fn(&mut dyn Read, u32) -> Result<Part, FileError>;

/// How many tables the file has, and how to read one.
pub(crate) fn read_start(source: &mut dyn Read) -> Result<(u32, ReadTable), FileError> {
    let start @ [code, count @ ..] = take::<5>(source)?;
    require(start != XZ_START, || "the weight file is in xz; unpack it first, as in `xz -dk FILE`".into())?;
    let (is_known, count, read): (_, _, ReadTable) = match start {
        dense::START => (take(source)? == [dense::VERSION], take(source)?, dense::read_table),
        _ => (code == FILE_CODE, count, read_table),
    };
    let count = u32::from_le_bytes(count);
    require(is_known && (1..=MAX_TABLES).contains(&count), || {
        "this is not a weight file of `train`, or in the `.w` format of TDL2048+, plain or in gzip".into()
    })?;
    Ok((count, read))
}

fn read_network(source: &mut dyn Read) -> Result<Network, FileError> {
    let (count, read_table) = read_start(source)?;
    let mut network = Network::default();
    for number in 1..=count {
        let part = read_table(source, number)?;
        let is_new = !network.patterns().contains(&part.pattern);
        require(is_new, || format!("the weight file has two tables named {}", part.pattern))?;
        network.parts.push(part);
    }
    Ok(network)
}

fn require_end(source: &mut dyn Read) -> Result<(), FileError> {
    let is_at_end = match source.read(&mut [0]) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => false,
        count => count? == 0,
    };
    require(is_at_end, || "the weight file goes on after its last table, or its gzip is cut short".into())
}

fn read_table(source: &mut dyn Read, number: u32) -> Result<Part, FileError> {
    let [code, name @ ..] = take::<9>(source)?;
    require(matches!(code, TABLE_CODE | OTHER_TABLE_CODE), || {
        format!("table {number} has the code {code}, expected {TABLE_CODE} or {OTHER_TABLE_CODE}")
    })?;
    let size = u16::from_le_bytes(take(source)?);
    let count = u64::from_le_bytes(take(source)?);
    let pattern = pattern_named(name, count)?;
    require(count == pattern.weights(), || {
        format!("table {pattern} states {count} weights, expected {}", pattern.weights())
    })?;
    require(matches!(size, 2 | 4 | 8), || {
        format!("table {pattern} has floats of {size} bytes, expected 2, 4 or 8")
    })?;
    let mut part = Part::new(pattern).map_err(FileError::Io)?;
    let length = part.table.floats().len();
    let mut chunk = vec![0.0; length.min(CHUNK_FLOATS)];
    for first in (0..length).step_by(CHUNK_FLOATS) {
        read_floats(source, size, &mut chunk)?;
        require(are_numbers(&chunk), || {
            format!("table {pattern} holds a weight that is NaN, infinite or huge")
        })?;
        part.set_weights(first, &chunk);
    }
    while let size @ 1.. = u16::from_le_bytes(take(source)?) {
        let bytes = u64::from_le_bytes(take(source)?).saturating_mul(size.into());
        if io::copy(&mut source.take(bytes), &mut io::sink())? < bytes {
            return Err(io::Error::from(ErrorKind::UnexpectedEof).into());
        }
    }
    Ok(part)
}

/// A table's name is a pattern and its count of digits, or else eight bytes of text.
fn pattern_named(name: [u8; 8], weights: u64) -> Result<Pattern, FileError> {
    let number = u64::from_le_bytes(name) as u32;
    let digits = (u64::from_le_bytes(name) >> 32) as u32;
    // Old files leave the count of digits at 0, and the table's size gives it.
    let digits = if digits == 0 { weights.trailing_zeros() / 4 } else { digits };
    let pattern = u8::try_from(digits).ok().and_then(|digits| Pattern::new(number, digits));
    pattern.ok_or_else(|| {
        let name = match digits {
            ..=16 => format!("{number:00$x}", digits as usize),
            _ => name.trim_ascii().escape_ascii().to_string(),
        };
        FileError::Malformed(format!(
            "the table `{name}` is not named for a pattern of cells; if it is one stage of a network, \
             the file does not say when that stage applies"
        ))
    })
}

fn read_floats(source: &mut dyn Read, size: u16, floats: &mut [f32]) -> io::Result<()> {
    match size {
        2 => {
            let mut halves = vec![f16::ZERO; floats.len()];
            source.read_exact(halves.as_mut_bytes())?;
            halves.iter_mut().for_each(|half| *half = f16::from_le_bytes(half.to_ne_bytes()));
            halves.convert_to_f32_slice(floats);
        }
        4 => {
            source.read_exact(floats.as_mut_bytes())?;
            floats.iter_mut().for_each(|float| *float = f32::from_le_bytes(float.to_ne_bytes()));
        }
        _ => {
            let mut doubles = vec![[0; 8]; floats.len()];
            source.read_exact(doubles.as_flattened_mut())?;
            floats
                .iter_mut()
                .zip(doubles)
                .for_each(|(float, bytes)| *float = f64::from_le_bytes(bytes) as f32);
        }
    }
    Ok(())
}
