//! Rewrites the records of text or JSON, and copies what stands between them.

use std::io::{self, BufRead, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use protomirror::bytes::Bytes;

use crate::failure::Outcome;
use crate::records::{EMPTY_LINE, Inputs, Raw, Rejects, Sink};

pub fn rewrite(
    mut inputs: Inputs,
    sink: Sink,
    mut rejects: Option<Rejects>,
    mut edit: impl FnMut(Vec<u8>) -> protomirror::Result<Vec<u8>>,
) -> Outcome<()> {
    let mut output = sink.into_output();
    let (mut input, layout) = inputs.next_input()?;
    // What reads a pipe expects UTF-8.
    let encoding = if output.is_file { input.encoding } else { UTF_8 };
    let taken = Taken::default();
    if layout.is_stream() {
        input.bytes = Box::new(Recorder { source: input.bytes, taken: taken.clone() });
    }
    if encoding != UTF_8 {
        output.put(encode("\u{feff}".into(), encoding))?;
    }
    let (origin, mut records) = inputs.records(input, layout)?;
    while let Some(Raw { bytes, place }) = records.next().map_err(|error| origin.broken(&error))? {
        let (record, taken) = (Bytes::from(bytes), std::mem::take(&mut *taken.lock()));
        let edited = place
            .unwrap(record.clone(), layout)
            .and_then(|text| Ok((text.len(), edit(text.into())?)));
        let (len, edited) = match (edited, &mut rejects) {
            (Ok(edited), _) => edited,
            (Err(error), Some(rejects)) => {
                rejects.add(&origin, error, &record, place)?;
                continue;
            }
            (Err(error), None) => return Err(origin.failure(error, &record, place)),
        };
        // A line is taken with the blank lines before it and the blanks after it.
        let is_blank = layout.is_stream() && edited.trim_ascii().is_empty();
        let edited = if is_blank { EMPTY_LINE.into() } else { edited };
        let end = taken.trim_ascii_end().len();
        let (before, after) = (&taken[..end.saturating_sub(len)], &taken[end..]);
        output.put(encode([before, &edited, after].concat(), encoding))?;
    }
    output.put(encode(std::mem::take(&mut *taken.lock()), encoding))?;
    rejects.map(Rejects::finish).transpose()?;
    output.finish()
}

#[derive(Clone, Default)]
struct Taken(Arc<Mutex<Vec<u8>>>);

impl Taken {
    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn encode(text: Vec<u8>, encoding: &Encoding) -> Vec<u8> {
    if encoding == UTF_8 {
        return text;
    }
    let bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    String::from_utf8_lossy(&text).encode_utf16().flat_map(bytes).collect()
}

/// Keeps a copy of what is taken from `source`.
struct Recorder {
    source: crate::io::ByteStream,
    taken: Taken,
}

impl Read for Recorder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for Recorder {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.source.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        // These bytes are in the buffer, so asking for them again reads nothing.
        if len > 0
            && let Ok(buffered) = self.source.fill_buf()
        {
            self.taken.lock().extend(&buffered[..len]);
        }
        self.source.consume(len);
    }
}
