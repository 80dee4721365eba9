//! Inflates gzip of any number of members, with the padding that tapes, disks and editors leave after them.
//!
//! Any other bytes after a member are read as the next one. If they are none, they may be a member with a damaged
//! header or games that were appended as plain text, so they are an error.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use flate2::bufread::GzDecoder;

const BLOCK_BYTES: usize = 32 << 10;

/// Whether an error comes from damaged data, and not from the reader underneath.
pub(super) fn is_damage(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::UnexpectedEof)
}

/// Inflates gzip of any number of members, and passes over the zeros and white space that may pad them.
// It reads a block at a time however much is asked for. The inflater drops what it has made in a call that
// fails, and how much text survives damage must not depend on the size of a chunk.
pub(super) struct Gunzip<R>(BufReader<Members<R>>);

impl<R: Read> Gunzip<R> {
    pub(super) fn new(reader: R) -> Self {
        let members = Members { member: Some(GzDecoder::new(BufReader::with_capacity(BLOCK_BYTES, reader))) };
        Self(BufReader::with_capacity(BLOCK_BYTES, members))
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.fill_buf()?.read(buffer)?;
        self.0.consume(count);
        Ok(count)
    }
}

struct Members<R> {
    member: Option<GzDecoder<BufReader<R>>>,
}

impl<R: Read> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            if let count @ 1.. = member.read(buffer)? {
                return Ok(count);
            }
            let rest = member.get_mut();
            let bytes = rest.fill_buf()?;
            if bytes.is_empty() {
                break;
            }
            match bytes.iter().take_while(|&&byte| byte == 0 || byte.is_ascii_whitespace()).count() {
                0 => self.member = self.member.take().map(|ended| GzDecoder::new(ended.into_inner())),
                padding => rest.consume(padding),
            }
        }
        Ok(0)
    }
}
