//! Finds the end of a JSON value without parsing it, also across the chunks of a stream.
//!
//! Only brackets and quotes are followed. A malformed value therefore has an end too, so that a stream
//! can go on after it.

use crate::json::escape::SPECIAL;

/// The state of a search for the end of one value.
#[derive(Default)]
pub(crate) struct ValueScanner {
    /// The number of brackets that are open.
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// Whether the value is a number or a word, which ends only where another token begins.
    is_bare: bool,
}

impl ValueScanner {
    /// The length of the value that starts `text`.
    pub(crate) fn len_of(text: &[u8]) -> usize {
        Self::default().find_end(text).unwrap_or(text.len())
    }

    /// Scans the next chunk, and returns the offset in it at which the value ends, if it does.
    pub(crate) fn find_end(&mut self, chunk: &[u8]) -> Option<usize> {
        let mut at = 0;
        loop {
            if self.is_in_string && !self.is_escaped {
                at += SPECIAL.run_len(&chunk[at..]);
            }
            match *chunk.get(at)? {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' if self.is_in_string => self.is_escaped = true,
                b'"' if self.is_in_string => self.is_in_string = false,
                _ if self.is_in_string => {}
                byte if self.is_bare && b" \t\r\n,[]{}\"".contains(&byte) => return Some(at),
                b'"' => self.is_in_string = true,
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => self.is_bare = self.depth == 0,
            }
            at += 1;
            if self.depth == 0 && !self.is_in_string && !self.is_bare {
                return Some(at);
            }
        }
    }
}
