//! Writes an arena's message straight from its records.

use super::arena_layout::{Entry, Layout};
use super::write::{Order, write_message};
use crate::descriptor::Descriptor;
use crate::message::storage::arena::Arena;
use crate::message::storage::record::{Op, Span};
use crate::wire::scalar::Encoding;
use crate::wire::writer::Writer;

impl Arena {
    pub(super) fn write<'a>(
        &'a self,
        node: Span,
        descriptor: &Descriptor,
        writer: &mut Writer<'a>,
    ) {
        if node.len == Span::IRREGULAR {
            return write_message(self.irregular(node), writer, Order::Arrival);
        }
        let layout = Layout::of(descriptor);
        for record in self.data.records[node.range()].iter().rev() {
            let (rank, span) = (usize::from(record.head.rank), record.span);
            let Some(&Entry { tag, encoding, .. }) = layout.by_rank.get(rank) else {
                writer.borrow(&self.rare().unknown[span.range()]);
                continue;
            };
            let bits = span.bits();
            match record.head.op {
                Op::Int32 | Op::ClosedEnum => writer.number(tag, Encoding::Int32, bits),
                Op::Uint32 | Op::Int64 | Op::Bool => writer.number(tag, Encoding::Int64, bits),
                Op::Sint32 => writer.number(tag, Encoding::Sint32, bits),
                Op::Sint64 => writer.number(tag, Encoding::Sint64, bits),
                Op::Fixed32 => writer.number(tag, Encoding::Fixed32, bits),
                Op::Fixed64 => writer.number(tag, Encoding::Fixed64, bits),
                Op::String | Op::Bytes | Op::StringElement | Op::BytesElement => {
                    writer.bytes(tag, self.bytes(span));
                }
                Op::Message | Op::MessageElement | Op::MapEntry => {
                    let child = descriptor.fields_by_rank()[rank].message_type();
                    writer.delimited(tag, |writer| self.write(span, child, writer));
                }
                Op::Numbers | Op::ClosedEnums | Op::Unknown => {
                    self.write_numbers(tag, encoding, span, writer);
                }
            }
        }
    }

    /// Writes a list of numbers. Each arm names its encoding, so that each gets a loop of its own.
    #[inline]
    fn write_numbers<'a>(
        &'a self,
        tag: u32,
        encoding: Encoding,
        span: Span,
        writer: &mut Writer<'a>,
    ) {
        let (narrow, wide) = (|| &self.data.narrow[span.range()], || &self.data.wide[span.range()]);
        match encoding {
            Encoding::Int32 => writer.numbers(tag, Encoding::Int32, narrow()),
            Encoding::Uint32 | Encoding::Bool => writer.numbers(tag, Encoding::Uint32, narrow()),
            Encoding::Sint32 => writer.numbers(tag, Encoding::Sint32, narrow()),
            Encoding::Fixed32 => writer.numbers(tag, Encoding::Fixed32, narrow()),
            Encoding::Int64 => writer.numbers(tag, Encoding::Int64, wide()),
            Encoding::Sint64 => writer.numbers(tag, Encoding::Sint64, wide()),
            Encoding::Fixed64 => writer.numbers(tag, Encoding::Fixed64, wide()),
        }
    }
}
