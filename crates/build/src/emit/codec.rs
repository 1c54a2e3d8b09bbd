//! A message's accessor table, parser and writer.

use protomirror::descriptor::wire_type_of;
use protomirror::descriptor::{FieldDescriptor, FieldType};
use protomirror::rt::{BATCH, Encoding, may_lack_required, rank, tag_of};
use protomirror::wire::WireType;

use super::accessors::may_hold_raw_bytes;
use super::field_access::{FieldAccess, Form};
use super::message::MessagePlan;
use super::site::{Kind, NONE, RT, SOME, entry_fields};
use crate::code::Code;

/// The runtime's usual margin of stack covers structs with fewer fields than this.
const WIDE: usize = 128;

impl MessagePlan<'_> {
    pub(super) fn accessor_table(&self, code: &mut Code) {
        let by_rank = self.by_rank();
        code.block(
            format_args!("impl {RT}::AccessorTable for {}", self.site.message(self.descriptor)),
            |code| {
                self.required_check(code);
                self.width(code);
                self.shared_initialized(code);
                self.unchecked_strings(code);
                code.block(format_args!("{RT}::fields!"), |code| {
                    for (group, fields) in by_rank.chunks(BATCH).enumerate() {
                        let names = fields.iter().map(|it| &self.members[it.get_index()].field);
                        let ranked = (BATCH * group..).zip(names);
                        let ranked: Vec<_> =
                            ranked.map(|(rank, it)| format!("{rank} {it}")).collect();
                        code.line(format_args!("{group}: [{}]", ranked.join(", ")));
                    }
                });
                code.line("#[inline]");
                let parameters =
                    format!("tag: u32, input: &mut &[u8], decoder: &mut {RT}::Decoder<'_>");
                let head = format!("fn parse_field(&mut self, {parameters}) -> {RT}::Attempt");
                code.block(head, |code| {
                    code.block("match tag", |code| {
                        by_rank.iter().for_each(|field| self.parse_arms(field, code));
                        code.line(format_args!(
                            "_ => ::core::result::Result::Err({RT}::Stop::Declined),"
                        ));
                    });
                });
                code.line("#[inline]");
                code.block(
                    format_args!("fn write_fields<'a>(&'a self, writer: &mut {RT}::Writer<'a>)"),
                    |code| {
                        by_rank
                            .iter()
                            .rev()
                            .for_each(|field| code.line(self.write_statement(field)));
                    },
                );
            },
        );
    }

    /// Tells the runtime how much stack a level of recursion needs, if that is unusually much, or
    /// that there is no recursion.
    fn width(&self, code: &mut Code) {
        let values = self.descriptor.get_fields().iter();
        let values = values.map(|field| field.get_map_value_field().unwrap_or(field));
        let mut children = values.filter_map(FieldDescriptor::get_message_type);
        let types = children.clone().chain([self.descriptor]);
        if let Some(width @ WIDE..) = types.map(|it| it.get_fields().len()).max() {
            code.line(format_args!("const WIDTH: usize = {width};"));
        } else if children.next().is_none() {
            code.line("const IS_LEAF: bool = true;");
        }
    }

    fn required_check(&self, code: &mut Code) {
        let required = self.descriptor.get_fields().iter().filter(|field| field.is_required());
        let unset: Vec<_> = required
            .map(|field| format!("self.{}.is_none()", self.members[field.get_index()].field))
            .collect();
        if !unset.is_empty() {
            code.line("const HAS_REQUIRED: bool = true;");
            code.line("#[inline]");
            code.block("fn lacks_required(&self) -> bool", |code| code.line(unset.join(" || ")));
        }
    }

    /// Lets `build` pass over the shared messages that it has checked before.
    fn shared_initialized(&self, code: &mut Code) {
        let fields = self.descriptor.get_fields().iter().zip(&self.members);
        let arms: Vec<_> = fields
            .filter(|(field, it)| {
                it.is_shared && field.get_message_type().is_some_and(may_lack_required)
            })
            .map(|(field, it)| {
                format!("{} => {RT}::initialized_in(&self.{}),", rank(field), it.field)
            })
            .collect();
        let result = format!("::core::option::Option<&{RT}::Initialized>");
        match_rank(&format!("fn shared_initialized(&self, rank: usize) -> {result}"), &arms, code);
    }

    /// Lends the runtime the singular strings that need not be UTF-8, whose capacity it must see.
    fn unchecked_strings(&self, code: &mut Code) {
        let fields = self.descriptor.get_fields().iter().zip(&self.members);
        let arms: Vec<_> = fields
            .filter(|(field, _)| may_hold_raw_bytes(field) && !field.is_repeated())
            .map(|(field, member)| {
                let access = FieldAccess::new(self.site, field, member);
                let read = access.read("self", |place| format!("{SOME}(&{place})"), NONE);
                format!("{} => {read},", rank(field))
            })
            .collect();
        let result = "::core::option::Option<&::std::string::String>";
        match_rank(&format!("fn unchecked_string(&self, rank: usize) -> {result}"), &arms, code);
    }

    /// A group has no arm: the reference parser finds its end.
    fn parse_arms(&self, field: &FieldDescriptor, code: &mut Code) {
        let member = &self.members[field.get_index()];
        let (place, tag, codec) =
            (format!("&mut {}", member.place("self")), plain_tag(field), self.value_decoder(field));
        let is_message = field.get_message_type().is_some();
        let step = match (FieldAccess::new(self.site, field, member).form, entry_fields(field)) {
            _ if field.get_type() == FieldType::Group => return,
            (_, Some((key, value))) if value.get_message_type().is_some() => {
                format!("parse_message_entry({}, input, decoder, {tag}, {place})", decoder(key))
            }
            (_, Some((key, _))) => {
                format!("parse_entry(({}, {codec}), input, decoder, {tag}, {place})", decoder(key))
            }
            _ if field.is_repeated() && is_message => {
                format!("parse_element(input, decoder, {tag}, {place})")
            }
            _ if field.is_repeated() => format!("parse_repeated({codec}, input, {tag}, {place})"),
            (Form::Implicit, _) => format!("parse_implicit({codec}, input, {place})"),
            (Form::Optional, _) => format!("parse_optional({codec}, input, {place})"),
            (Form::MessageField, _) => format!("parse_child(input, decoder, {place})"),
            (Form::Oneof(_), _) if is_message => {
                let is_set = format!("{RT}::is_set(&self.{}, {})", member.field, rank(field));
                let child = self.accessor(field, "get_*_builder").unwrap_or_default();
                let builder = self.site.builder(self.descriptor);
                format!("parse_child_member(input, decoder, {is_set}, self, {builder}::{child})")
            }
            (Form::Oneof(variant), _) => {
                format!("parse_member({codec}, input, {place}, {variant})")
            }
        };
        code.line(format_args!("{tag} => {RT}::{step},"));
        if field.is_packable() {
            let tag = WireType::LengthDelimited.tag(field.get_number());
            code.line(format_args!("{tag} => {RT}::parse_packed({codec}, input, {place}),"));
        }
    }

    /// The [`decoder`] of a field's values, which for a map are those under its keys.
    fn value_decoder(&self, field: &FieldDescriptor) -> String {
        match self.site.kind(field) {
            Kind::SharedBytes => format!("{RT}::Sliced::of(decoder)"),
            _ => decoder(field.get_map_value_field().unwrap_or(field)),
        }
    }

    fn write_statement(&self, field: &FieldDescriptor) -> String {
        let member = &self.members[field.get_index()];
        let (place, tag, codec) =
            (format!("&{}", member.place("self")), tag_of(field), encoder(field));
        let step = match (FieldAccess::new(self.site, field, member).form, entry_fields(field)) {
            (_, Some((key, value))) => {
                let tags = [tag, tag_of(key), tag_of(value)];
                let (key, value) = (encoder(key), encoder(value));
                format!("write_map(({key}, {value}), writer, {tags:?}, {place})")
            }
            _ if field.is_repeated() => format!("write_list({codec}, writer, {tag}, {place})"),
            (Form::Implicit, _) => format!("write_implicit({codec}, writer, {tag}, {place})"),
            (Form::Optional, _) => format!("write_optional({codec}, writer, {tag}, {place})"),
            (Form::MessageField, _) => format!("write_child(writer, {tag}, {place})"),
            (Form::Oneof(variant), _) => {
                // Naming the type takes a recursive member out of its box.
                let value_type = self.site.stored_type(self.site.kind(field));
                let write =
                    format!("write_value::<_, {value_type}>({codec}, writer, {tag}, value)");
                return format!("if let {SOME}({variant}(value)) = {place} {{ {RT}::{write} }}");
            }
        };
        format!("{RT}::{step};")
    }
}

/// Emits a method that matches on a field's rank and otherwise gives `None`, if it has any arms.
fn match_rank(signature: &str, arms: &[String], code: &mut Code) {
    if !arms.is_empty() {
        code.block(signature, |code| {
            code.block("match rank", |code| {
                arms.iter().for_each(|arm| code.line(arm));
                code.line(format_args!("_ => {NONE},"));
            });
        });
    }
}

/// The tag of one value that is not packed.
fn plain_tag(field: &FieldDescriptor) -> u32 {
    wire_type_of(field.get_type()).tag(field.get_number())
}

/// The runtime's type that writes the field's values.
fn encoder(field: &FieldDescriptor) -> String {
    match (Encoding::of(field.get_type()), field.get_message_type()) {
        (Some(encoding), _) => format!("{RT}::{encoding:?}"),
        (_, Some(_)) => format!("{RT}::Nested"),
        _ => format!("{RT}::Delimited"),
    }
}

/// The runtime's type that reads them.
fn decoder(field: &FieldDescriptor) -> String {
    match Kind::of(field) {
        Kind::ClosedEnum(_) => format!("{RT}::ClosedEnum"),
        _ => encoder(field),
    }
}
