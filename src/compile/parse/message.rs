//! Parses messages, oneofs and `extend` blocks.

use super::field::Types;
use super::parser::{LocationId, Parsed, Parser, next_index};
use super::ranges::close_open_ranges;
use crate::descriptor::build::MAX_MESSAGE_DEPTH;
use crate::descriptor::proto::{
    DescriptorProto, Edition, FieldDescriptorProto, OneofDescriptorProto, SymbolVisibility,
};
use crate::descriptor::source::tag;
use crate::hash::HashSet;

impl Parser<'_> {
    /// Reads `export` or `local`, which are ordinary names before edition 2024.
    pub(super) fn visibility(&mut self) -> Parsed<Option<SymbolVisibility>> {
        let visibility = match self.word() {
            _ if !self.is_since(Edition::EDITION_2024) => return Ok(None),
            "export" => SymbolVisibility::VISIBILITY_EXPORT,
            "local" => SymbolVisibility::VISIBILITY_LOCAL,
            _ => return Ok(None),
        };
        self.advance();
        if self.at("message") || self.at("enum") {
            Ok(Some(visibility))
        } else {
            self.expected("\"message\" or \"enum\"")
        }
    }

    pub(super) fn message(
        &mut self,
        types: &mut Types,
        visibility: Option<SymbolVisibility>,
    ) -> Parsed {
        self.located(&types.next_steps(), |parser, id| {
            parser.check_depth()?;
            parser.advance();
            let name = parser.name("a message name")?;
            let visibility = visibility.map(Into::into);
            let mut message = DescriptorProto { name, visibility, ..Default::default() };
            parser.message_body(&mut message, id)?;
            types.messages.push(message);
            Ok(())
        })
    }

    pub(super) fn check_depth(&mut self) -> Parsed {
        if self.depth < MAX_MESSAGE_DEPTH {
            return Ok(());
        }
        self.fail(format!("Messages cannot be nested more than {MAX_MESSAGE_DEPTH} deep."))
    }

    pub(super) fn message_body(&mut self, message: &mut DescriptorProto, id: LocationId) -> Parsed {
        let first_setting = self.settings.len();
        self.depth += 1;
        let body = self.block(id, |parser| parser.message_statement(message));
        self.depth -= 1;
        let own = |name| self.own_setting(first_setting, tag::message::OPTIONS, name);
        let is_message_set = own("message_set_wire_format").is_some_and(|it| it.is_true());
        if let Some(at) = own("map_entry").filter(|_| !self.allows_map_entries).map(|it| it.name_at)
        {
            self.lexer.error(at, "map_entry cannot be set by hand; write map<Key, Value>.");
        }
        close_open_ranges(message, is_message_set);
        add_synthetic_oneofs(message);
        body
    }

    fn message_statement(&mut self, message: &mut DescriptorProto) -> Parsed {
        if self.eat_closer(";") {
            return Ok(());
        }
        let mut types = Types { messages: &mut message.nested_type, list: tag::message::NESTED };
        let visibility = self.visibility()?;
        match self.word() {
            "message" => self.message(&mut types, visibility),
            "enum" => self.enum_type(&mut message.enum_type, tag::message::ENUM, visibility),
            "extend" => self.extend(&mut message.extension, tag::message::EXTENSION, &mut types),
            "extensions" => self.extension_ranges(&mut message.extension_range),
            "reserved" => self.reserved_in_message(message),
            "option" => self.option_statement(tag::message::OPTIONS),
            "oneof" => self.oneof(&mut message.oneof_decl, &mut message.field, &mut types),
            _ => self.member(&mut message.field, None, &mut types),
        }
    }

    fn member(
        &mut self,
        fields: &mut Vec<FieldDescriptorProto>,
        oneof_index: Option<i32>,
        types: &mut Types,
    ) -> Parsed {
        self.located(&[tag::message::FIELD, next_index(fields)], |parser, id| {
            let mut field = FieldDescriptorProto { oneof_index, ..Default::default() };
            parser.field(&mut field, id, types)?;
            fields.push(field);
            Ok(())
        })
    }

    fn oneof(
        &mut self,
        oneofs: &mut Vec<OneofDescriptorProto>,
        fields: &mut Vec<FieldDescriptorProto>,
        types: &mut Types,
    ) -> Parsed {
        let index = next_index(oneofs);
        self.located(&[tag::message::ONEOF, index], |parser, id| {
            parser.advance();
            let name = parser.name("a oneof name")?;
            oneofs.push(OneofDescriptorProto { name, ..Default::default() });
            parser.filled_block(id, |parser| match parser.at("option") {
                true => parser.option_statement(tag::oneof::OPTIONS),
                false => parser.in_scope(|parser| parser.member(fields, Some(index), types)),
            })
        })
    }

    pub(super) fn extend(
        &mut self,
        extensions: &mut Vec<FieldDescriptorProto>,
        list: i32,
        types: &mut Types,
    ) -> Parsed {
        self.located(&[list], |parser, id| {
            parser.advance();
            let start = parser.token.start;
            let extendee = parser.message_name()?;
            let end = parser.previous.end;
            parser.filled_block(id, |parser| {
                parser.located(&[next_index(extensions)], |parser, id| {
                    parser.locate(&[tag::field::EXTENDEE], start, end);
                    let extendee = Some(extendee.clone());
                    let mut field = FieldDescriptorProto { extendee, ..Default::default() };
                    parser.field(&mut field, id, types)?;
                    extensions.push(field);
                    Ok(())
                })
            })
        })
    }

    /// Parses a block in braces, and refuses an empty one.
    fn filled_block(
        &mut self,
        id: LocationId,
        mut statement: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut is_empty = true;
        self.block(id, |parser| {
            is_empty = false;
            statement(parser)
        })?;
        if is_empty {
            self.lexer.error(self.previous.start, "Expected a field, found \"}\".");
        }
        Ok(())
    }
}

/// Gives each proto3 `optional` field its synthetic oneof, under a name that the message does not
/// use.
fn add_synthetic_oneofs(message: &mut DescriptorProto) {
    if !message.field.iter().any(|field| field.proto3_optional()) {
        return;
    }
    let field_names = message.field.iter().map(|field| field.name());
    let oneof_names = message.oneof_decl.iter().map(|oneof| oneof.name());
    let mut taken: HashSet<String> = field_names.chain(oneof_names).map(str::to_owned).collect();
    for field in message.field.iter_mut().filter(|field| field.proto3_optional()) {
        let mut name = format!("_{}", field.name().strip_prefix('_').unwrap_or(field.name()));
        while !taken.insert(name.clone()) {
            name.insert(0, 'X');
        }
        field.oneof_index = Some(next_index(&message.oneof_decl));
        message.oneof_decl.push(OneofDescriptorProto { name: Some(name), ..Default::default() });
    }
}
