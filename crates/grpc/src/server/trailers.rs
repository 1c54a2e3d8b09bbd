//! Keeps a status within the size of trailers that clients take, since past it they lose the code.

use tonic::codegen::http::HeaderMap;

use crate::Status;

/// Java's and C's default limit of 8 KiB, less room for the headers that HTTP adds.
const MAX_SIZE: usize = 8192 - 512;

/// A message of this many bytes is not what makes the trailers too large.
const SHORT_MESSAGE: usize = 256;

/// The status, with its message cut if that is too long for the trailers.
pub(super) fn fitted(mut status: Status) -> tonic::Status {
    while status.message().len() > SHORT_MESSAGE && size(&status) > MAX_SIZE {
        let message = status.message();
        let kept = (message.len() * 3 / 4).min(MAX_SIZE);
        let start: String =
            message.char_indices().take_while(|it| it.0 < kept).map(|it| it.1).collect();
        status = status.with_message(start + "...");
    }
    status.into()
}

/// HTTP/2 counts each header's name and value, and 32 bytes more.
fn size(status: &Status) -> usize {
    let mut trailers = HeaderMap::new();
    _ = status.add_header(&mut trailers);
    trailers.iter().map(|(name, value)| name.as_str().len() + value.len() + 32).sum()
}
