//! Inflates gzip of any number of members, with the padding that tapes, disks and editors leave after them.
//!
//! Any other bytes after a member are read as the next one. If they are none, they may be a member with a damaged
//! header or games that were appended as plain text, so they are an error.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use flate2::bufread::GzDecoder;

use super::walk::ByteStream;

const BLOCK_BYTES: usize = 32 << 10;

/// Whether an error comes from damaged data, and not from the reader underneath.
pub(super) fn is_damage(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::UnexpectedEof)
}

/// Reads a block at a time however much is asked for. The inflater drops what it has made in a call that
/// fails, and how much text survives damage must not depend on the size of a chunk.
pub(super) struct Gunzip<'a>(BufReader<Members<'a>>);

impl<'a> Gunzip<'a> {
    pub(super) fn new(reader: ByteStream<'a>) -> Self {
        let members = Members { member: Some(GzDecoder::new(BufReader::with_capacity(BLOCK_BYTES, reader))) };
        Self(BufReader::with_capacity(BLOCK_BYTES, members))
    }
}

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.fill_buf()?.read(buffer)?;
        self.0.consume(count);
        Ok(count)
    }
}

struct Members<'a> {
    member: Option<GzDecoder<BufReader<ByteStream<'a>>>>,
}

impl Read for Members<'_> {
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
