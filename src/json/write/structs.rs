//! The fast paths for a `Value`, which read a generated one by its Rust types, and a parsed one by its
//! records.

use super::values::within_entry;
use super::writer::Writer;
use crate::Result;
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::json::escape;
use crate::message::storage::arena::Arena;
use crate::message::storage::record::{Op, Record, Span};
use crate::message::value::Source;
use crate::reflect::{MessageOrBuilder, MessageRef, ValueRef};
use crate::well_known::recognize::WellKnown;
use crate::well_known::value::Kind;
use crate::well_known::{ListValue, Struct, Value};

impl Writer<'_, '_> {
    /// Writes a `Value`. Its `Struct` or `ListValue` is not another level, just as in parsing.
    pub(super) fn any_value(&mut self, value: &MessageRef<'_>) -> Result<()> {
        if self.options.sort_maps || self.options.whole_values {
            return self.value_by_descriptor(value);
        }
        match (value.source, value.downcast_ref()) {
            (Source::Arena(arena, node), _) => self.parsed_value(value.descriptor, arena, node),
            (_, Some(generated)) => self.generated_value(generated),
            _ => self.value_by_descriptor(value),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn generated_value(&mut self, value: &Value) -> Result<()> {
        match &value.kind {
            Some(Kind::NumberValue(number)) if number.is_finite() => self.number(*number),
            Some(Kind::StringValue(text)) => self.string_value(text),
            Some(Kind::BoolValue(true)) => self.out.put("true"),
            Some(Kind::BoolValue(false)) => self.out.put("false"),
            Some(Kind::StructValue(members)) => return self.generated_struct(members),
            Some(Kind::ListValue(list)) => return self.generated_list(list),
            _ => return self.value_by_descriptor(&value.as_message_ref()),
        }
        Ok(())
    }

    fn generated_struct(&mut self, Struct { fields, .. }: &Struct) -> Result<()> {
        let entries = fields.iter().map(|(key, value)| (&**key, value));
        self.struct_of(Struct::get_descriptor(), entries, Self::generated_value)
    }

    fn generated_list(&mut self, ListValue { values, .. }: &ListValue) -> Result<()> {
        self.list_of(ListValue::get_descriptor(), values, Self::generated_value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn parsed_value(&mut self, of: &Descriptor, arena: &Arena, node: Span) -> Result<()> {
        let kind = arena.records(node).and_then(<[_]>::first);
        match kind.map(|&it| (it.head.op, it.span, arena.text(it))) {
            Some((_, _, Some(text))) => self.string_value(text),
            Some((Op::Fixed64, bits, _)) if f64::from_bits(bits.bits()).is_finite() => {
                self.number(f64::from_bits(bits.bits()));
            }
            Some((Op::Bool, bits, _)) if bits.bits() == 0 => self.out.put("false"),
            Some((Op::Bool, ..)) => self.out.put("true"),
            Some((Op::Message, ..)) => return self.parsed_child(of, arena, node),
            _ => {
                return self.value_by_descriptor(&MessageRef {
                    descriptor: of,
                    source: arena.child(node),
                });
            }
        }
        Ok(())
    }

    /// Writes a `Value` that holds a `Struct` or a `ListValue`.
    fn parsed_child(&mut self, of: &Descriptor, arena: &Arena, node: Span) -> Result<()> {
        let Record { head, span } = arena.data.records[node.start as usize];
        let child = of.fields_by_rank()[usize::from(head.rank)].message_type();
        let holds_values = |field: &FieldDescriptor| field.get_message_type() == Some(of);
        let known = arena.records(span).map(|it| it.iter().take_while(|it| it.head.rank == 0));
        match (WellKnown::of(child), child.fields_by_rank(), known) {
            (Some(WellKnown::Struct), [map], Some(entries))
                if holds_values(map.entry_fields().1) =>
            {
                let entries = entries.map(|entry| {
                    let parts = &arena.data.records[entry.span.start as usize..][..2];
                    (arena.text(parts[0]).unwrap_or_default(), parts[1].span)
                });
                self.struct_of(child, entries, |writer, it| writer.parsed_value(of, arena, it))
            }
            (Some(WellKnown::ListValue), [list], Some(elements)) if holds_values(list) => {
                self.list_of(child, elements, |writer, it| writer.parsed_value(of, arena, it.span))
            }
            _ => {
                self.value_by_descriptor(&MessageRef { descriptor: of, source: arena.child(node) })
            }
        }
    }

    #[inline]
    fn struct_of<'k, V>(
        &mut self,
        struct_type: &Descriptor,
        entries: impl Iterator<Item = (&'k str, V)>,
        write: impl Fn(&mut Self, V) -> Result<()>,
    ) -> Result<()> {
        self.object(self.options.compact, |writer| {
            for (key, value) in entries {
                if !writer.short_key(|appender| escape::write_short_string(appender, key))? {
                    writer.any_string(key);
                    writer.end_key();
                }
                writer.nested(|it| write(it, value)).map_err(|error| {
                    within_entry(error, &struct_type.get_fields()[0], &ValueRef::String(key))
                })?;
            }
            Ok(())
        })
    }

    #[inline]
    fn list_of<V>(
        &mut self,
        list_type: &Descriptor,
        values: impl IntoIterator<Item = V>,
        write: impl Fn(&mut Self, V) -> Result<()>,
    ) -> Result<()> {
        self.out.push(b'[');
        for (index, value) in values.into_iter().enumerate() {
            self.start_element(self.options.compact, index)?;
            self.nested(|it| write(it, value))
                .map_err(|error| error.within_value(&list_type.get_fields()[0], Some(index)))?;
        }
        self.out.push(b']');
        Ok(())
    }
}
