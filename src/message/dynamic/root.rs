//! Parses a whole input, into an arena if its root is regular.

use bytes::Bytes;

use super::parse::{ArenaParser, parse_irregular};
use super::{DynamicBuilder, DynamicMessage};
use crate::Result;
use crate::descriptor::Descriptor;
use crate::fast_path::{Stop, require};
use crate::message::storage::arena::Arena;
use crate::message::storage::record::Span;
use crate::message::value::{MessageOrBuilder, MessageRef, Source};
use crate::message::{Decoder, ParseOptions};
use crate::wire::raw;

/// A parsed message, without its type. A view knows that, and so need not touch the descriptor's count,
/// which all threads share.
#[derive(Clone)]
pub(crate) enum Root {
    Arena(Arena, Span),
    Irregular(DynamicMessage),
}

impl Root {
    #[inline]
    pub(crate) fn parse(of: &Descriptor, bytes: Bytes, options: ParseOptions<'_>) -> Result<Self> {
        Self::new(of, bytes, false, options)
    }

    /// Parses bytes that it neither copies nor keeps alive.
    ///
    /// # Safety
    /// The message may be read, and cloned, only while `bytes` are borrowed. A clone of it or of any part has no such limits.
    #[inline]
    pub(crate) unsafe fn parse_borrowed(
        descriptor: &Descriptor,
        bytes: &[u8],
        options: ParseOptions<'_>,
    ) -> Result<Self> {
        // SAFETY: only the arena gets these bytes, and lends them for no longer than it is borrowed itself.
        let bytes = Bytes::from_static(unsafe { &*std::ptr::from_ref(bytes) });
        Self::new(descriptor, bytes, true, options)
    }

    #[inline]
    fn new(
        descriptor: &Descriptor,
        bytes: Bytes,
        is_borrowed: bool,
        options: ParseOptions<'_>,
    ) -> Result<Self> {
        let mut decoder = Decoder::new(&bytes, options)?;
        if !is_borrowed {
            decoder.borrow_from(&bytes);
        }
        let mut parser = ArenaParser::new(&bytes, is_borrowed, &mut decoder);
        let root = match require(!descriptor.is_map_entry()).and_then(|()| parser.parse(descriptor))
        {
            Ok(root) => root,
            Err(Stop::Declined) => return Self::irregular(descriptor, &bytes, parser.decoder),
            Err(Stop::Failed(error)) => return Err(error),
        };
        let data = parser.into_data();
        drop(decoder);
        let arena = Arena::new(bytes, data);
        if !arena.is_initialized() {
            options
                .check_required(MessageRef { descriptor, source: Source::Arena(&arena, root) })?;
        }
        Ok(Self::Arena(arena, root))
    }

    #[inline(never)]
    fn irregular(descriptor: &Descriptor, bytes: &[u8], decoder: &mut Decoder<'_>) -> Result<Self> {
        // A large message that is cut short is regular up to its last field. The arena reads that
        // much, so the reference parser finds the error without building every child.
        let (whole, last) = raw::verbatim_run(bytes, |_| bytes.len() >= 1 << 16);
        let mut rest = last;
        if !whole.is_empty()
            && !last.is_empty()
            && raw::tag(&mut rest).and_then(|(_, it)| raw::value(&mut rest, it)).is_err()
        {
            let mut builder = DynamicBuilder::new(descriptor);
            decoder.merge(&mut builder, whole)?;
            decoder.merge(&mut builder, last)?;
        }
        let message = parse_irregular(descriptor, &[bytes], decoder)?;
        decoder.options.check_required(message.as_message_ref())?;
        Ok(Self::Irregular(message))
    }

    #[inline]
    pub(crate) fn source(&self) -> Source<'_> {
        match self {
            Self::Arena(arena, root) => Source::Arena(arena, *root),
            Self::Irregular(message) => message.as_message_ref().source,
        }
    }
}
