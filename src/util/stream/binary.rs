//! Reads the records of TFRecord, Kafka and gRPC streams.

use std::io::{self, BufRead, Read};

#[cfg(feature = "tfrecord")]
use super::masked_crc;
use super::{Record, StreamReader};
use crate::wire::raw;
use crate::{Error, Result};

impl<R: BufRead> StreamReader<'_, R> {
    #[cfg(feature = "tfrecord")]
    pub(super) fn tf_record(&mut self) -> Result<Option<Record>> {
        let header = self.up_to(12)?;
        let (len, checksum) = match header.split_first_chunk::<8>() {
            _ if header.is_empty() => return Ok(None),
            Some((len, checksum)) if checksum.len() == 4 => (len, checksum),
            _ => return Err(raw::truncated("a record's header")),
        };
        if masked_crc(len) != checksum {
            return Err(Error::invalid_input("the checksum of the record's length is wrong"));
        }
        let len = usize::try_from(u64::from_le_bytes(*len)).unwrap_or(usize::MAX);
        self.binary.check_size(len)?;
        let mut data = self.up_to(len + 4)?;
        match data.split_at_checked(len) {
            None => return Err(raw::overlong(len as u64, data.len() as u64)),
            Some((_, checksum)) if checksum.len() < 4 => return Err(raw::truncated("a checksum")),
            Some((data, checksum)) if masked_crc(data) != checksum => {
                return Err(Error::invalid_input("the checksum of the record's data is wrong"));
            }
            Some(_) => data.truncate(len),
        }
        Ok(Some(self.ending_here(data, 4)))
    }

    pub(super) fn be32_record(&mut self) -> Result<Option<Record>> {
        const TOMBSTONE: [u8; 4] = (-1_i32).to_be_bytes();
        let len = loop {
            match <[u8; 4]>::try_from(self.up_to(4)?) {
                Ok(TOMBSTONE) => self.tombstones += 1,
                Ok(len) => break u32::from_be_bytes(len) as usize,
                Err(found) if found.is_empty() => return Ok(None),
                Err(_) => return Err(raw::truncated("a record's length")),
            }
        };
        self.record_of(len).map(Some)
    }

    pub(super) fn grpc_frame(&mut self) -> Result<Option<Record>> {
        const TRAILERS: u8 = 0x80;
        const COMPRESSED_TRAILERS: u8 = 0x81;
        loop {
            let (flag, len) = match self.up_to(5)?[..] {
                [] => return Ok(None),
                [flag @ (0 | 1 | TRAILERS | COMPRESSED_TRAILERS), a, b, c, d] => {
                    (flag, u32::from_be_bytes([a, b, c, d]))
                }
                [0 | 1 | TRAILERS | COMPRESSED_TRAILERS, ..] => {
                    return Err(raw::truncated("a frame's header"));
                }
                [flag, ..] => {
                    return Err(Error::invalid_input(format!(
                        "a frame has the unknown flag {flag:#04x}"
                    )));
                }
            };
            let record = self.record_of(len as usize)?;
            match flag {
                TRAILERS => check_trailers(&record.bytes)?,
                COMPRESSED_TRAILERS => check_trailers(&(self.decompress)(&record.bytes)?)?,
                _ => return Ok(Some(Record { is_compressed: flag == 1, ..record })),
            }
        }
    }

    /// Reads a record whose header has declared `len` bytes.
    fn record_of(&mut self, len: usize) -> Result<Record> {
        self.binary.check_size(len)?;
        match self.up_to(len)? {
            data if data.len() < len => Err(raw::overlong(len as u64, data.len() as u64)),
            data => Ok(self.ending_here(data, 0)),
        }
    }

    /// Reads `len` bytes, or fewer if the input ends first.
    fn up_to(&mut self, len: usize) -> io::Result<Vec<u8>> {
        // A record of ordinary size is allocated in one step, and a false length reserves little.
        let mut bytes = Vec::with_capacity(len.min(64 * 1024));
        self.input.by_ref().take(len as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Fails if gRPC-Web's trailers say that the call failed, since the stream may then lack messages.
fn check_trailers(trailers: &[u8]) -> Result<()> {
    let trailers = String::from_utf8_lossy(trailers);
    let value = |name: &str| {
        let mut pairs = trailers.lines().filter_map(|line| line.split_once(':'));
        pairs
            .find(|(found, _)| found.trim().eq_ignore_ascii_case(name))
            .map(|(_, value)| value.trim())
    };
    match (value("grpc-status"), value("grpc-message").unwrap_or_default()) {
        (None | Some("0"), _) => Ok(()),
        (Some(code), message) => Err(Error::invalid_input(format!(
            "the trailers say that the call failed, with the status {}: {message:?}",
            code.escape_debug()
        ))),
    }
}
