//! Parses fields, with their defaults and the message types that groups and maps declare.

use super::lexer::{Position, Token};
use super::literal;
use super::parser::{LocationId, Parsed, Parser, next_index};
use crate::compile::raw_string::set_string;
use crate::descriptor::FieldType;
use crate::descriptor::proto::field_descriptor_proto::{Label, Type};
use crate::descriptor::proto::{DescriptorProto, Edition, FieldDescriptorProto};
use crate::descriptor::source::tag;
use crate::descriptor::validate::map_entry_name;

/// The list to which a group or a map adds its message type: that of the enclosing message or file.
/// `list` is its field number, for source-info paths.
pub(super) struct Types<'m> {
    pub(super) messages: &'m mut Vec<DescriptorProto>,
    pub(super) list: i32,
}

impl Types<'_> {
    pub(super) fn next_steps(&self) -> [i32; 2] {
        [self.list, next_index(self.messages)]
    }
}

/// The key or value of a map, with the start and end of its type.
type EntryField = (FieldDescriptorProto, Position, Position);

impl Parser<'_> {
    /// Parses a field's declaration into `field`, whose extendee or oneof the caller has set.
    pub(super) fn field(
        &mut self,
        field: &mut FieldDescriptorProto,
        id: LocationId,
        types: &mut Types,
    ) -> Parsed {
        let start = self.token.start;
        self.label(field);
        let entry_fields = self.field_type(field)?;
        let name_token = self.token;
        field.name = self.name("a field name")?;
        self.expect("=")?;
        let number = |parser: &mut Self, _| parser.int32("a field number", 0, i32::MAX);
        field.number = Some(self.located(&[tag::field::NUMBER], number)?);
        let first_setting = self.settings.len();
        self.option_list(tag::field::OPTIONS, |parser| match parser.word() {
            "default" => parser.beside_options(|parser| parser.default(field)),
            "json_name" => parser.beside_options(|parser| parser.json_name(field)),
            _ => parser.option_assignment(),
        })?;
        if field.has_type() && field.type_() == Type::TYPE_GROUP {
            return self.group(field, start, name_token, types);
        }
        if let Some(entry_fields) = entry_fields {
            self.in_scope(|parser| parser.map_entry(field, entry_fields, first_setting, types));
        }
        self.end_declaration(";", id)
    }

    fn label(&mut self, field: &mut FieldDescriptorProto) {
        let label = match self.word() {
            "optional" => Label::LABEL_OPTIONAL,
            "required" => Label::LABEL_REQUIRED,
            "repeated" => Label::LABEL_REPEATED,
            _ => return,
        };
        if field.has_oneof_index() {
            self.error("A member of a oneof cannot have a label.");
        } else if label != Label::LABEL_REPEATED && self.is_since(Edition::EDITION_2023) {
            self.error("Editions have features.field_presence in place of this label.");
        } else if label == Label::LABEL_OPTIONAL && self.edition == Edition::EDITION_PROTO3 {
            field.set_proto3_optional(true);
        }
        field.set_label(label);
        let keyword = self.advance();
        self.locate(&[tag::field::LABEL], keyword.start, keyword.end);
    }

    /// Parses a field's type, and settles its label. For a map, gives the key and value fields.
    fn field_type(&mut self, field: &mut FieldDescriptorProto) -> Parsed<Option<[EntryField; 2]>> {
        let start = self.token.start;
        let starts_with_map = self.eat("map");
        let mut entry_fields = None;
        if starts_with_map && self.at("<") {
            entry_fields = Some(self.map_types(field)?);
        } else {
            if !field.has_label() {
                if self.edition == Edition::EDITION_PROTO2 && !field.has_oneof_index() {
                    self.error("A proto2 field needs a label: optional, required or repeated.");
                }
                field.set_label(Label::LABEL_OPTIONAL);
            }
            match starts_with_map {
                true => field.set_type_name("map".into()),
                false => self.plain_type(field)?,
            }
        }
        let part = if field.has_type() { tag::field::TYPE } else { tag::field::TYPE_NAME };
        self.locate(&[part], start, self.previous.end);
        Ok(entry_fields)
    }

    fn type_keyword(&self) -> Option<FieldType> {
        FieldType::from_keyword(self.word())
            .filter(|keyword| !matches!(keyword, FieldType::Message | FieldType::Enum))
    }

    fn plain_type(&mut self, field: &mut FieldDescriptorProto) -> Parsed {
        let Some(keyword) = self.type_keyword() else {
            field.set_type_name(self.reference("a type")?);
            return Ok(());
        };
        if keyword == FieldType::Group && self.is_since(Edition::EDITION_2023) {
            self.error("Editions have features.message_encoding in place of groups.");
        }
        field.set_type(keyword.to_proto());
        self.advance();
        Ok(())
    }

    pub(super) fn message_name(&mut self) -> Parsed<String> {
        match self.type_keyword() {
            Some(_) => self.expected("a message type"),
            None => self.reference("a message type"),
        }
    }

    fn map_types(&mut self, field: &mut FieldDescriptorProto) -> Parsed<[EntryField; 2]> {
        if field.has_oneof_index() || field.has_extendee() {
            return self.fail("A map cannot be an extension or a member of a oneof.");
        }
        if field.has_label() {
            return self.fail("A map cannot have a label.");
        }
        field.set_label(Label::LABEL_REPEATED);
        let mut entry_field = |opener, name: &str, number| {
            self.expect(opener)?;
            let mut field = FieldDescriptorProto {
                name: Some(name.into()),
                number: Some(number),
                label: Some(Label::LABEL_OPTIONAL.into()),
                ..Default::default()
            };
            let start = self.token.start;
            self.plain_type(&mut field)?;
            Ok((field, start, self.previous.end))
        };
        let fields = [entry_field("<", "key", 1)?, entry_field(",", "value", 2)?];
        self.expect(">")?;
        Ok(fields)
    }

    /// Declares a map's entry type. Its key and value inherit the map field's features.
    fn map_entry(
        &mut self,
        field: &mut FieldDescriptorProto,
        entry_fields: [EntryField; 2],
        first_setting: usize,
        types: &mut Types,
    ) {
        field.set_type_name(map_entry_name(field.name()));
        let mut entry = DescriptorProto { name: field.type_name.clone(), ..Default::default() };
        entry.options.mut_or_insert_default().set_map_entry(true);
        let features =
            self.settings[first_setting..].iter().filter(|it| it.starts_with("features"));
        let features: Vec<_> = features.cloned().collect();
        let [list, index] = types.next_steps();
        for (entry_field, start, end) in entry_fields {
            let steps = [list, index, tag::message::FIELD, next_index(&entry.field)];
            let owner = [&self.path, &steps[..], &[tag::field::OPTIONS]].concat();
            self.settings.extend(features.iter().map(|it| it.copy_for(owner.clone(), None)));
            if self.locates_map_entries {
                self.locate(&steps[..2], start, end);
                self.locate(&steps, start, end);
            }
            entry.field.push(entry_field);
        }
        types.messages.push(entry);
    }

    fn group(
        &mut self,
        field: &mut FieldDescriptorProto,
        start: Position,
        name: Token,
        types: &mut Types,
    ) -> Parsed {
        if !name.text[0].is_ascii_uppercase() {
            self.lexer.error(name.start, "The name of a group must start with a capital letter.");
        }
        self.check_depth()?;
        let mut group = DescriptorProto { name: field.name.clone(), ..Default::default() };
        field.type_name = field.name.replace(group.name().to_ascii_lowercase());
        let type_name_path = [&self.path[..], &[tag::field::TYPE_NAME]].concat();
        self.in_scope(|parser| {
            parser.located_from(start, &types.next_steps(), |parser, id| {
                parser.locate(&[tag::NAME], name.start, name.end);
                let group_path = std::mem::replace(&mut parser.path, type_name_path);
                parser.locate(&[], name.start, name.end);
                parser.path = group_path;
                parser.message_body(&mut group, id)
            })
        })?;
        types.messages.push(group);
        Ok(())
    }

    /// Runs `parse` with the field's own source-info path. `default` and `json_name` are written
    /// among the options, but are stored in the field.
    fn beside_options(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let options = self.path.pop();
        let result = parse(self);
        self.path.extend(options);
        result
    }

    fn json_name(&mut self, field: &mut FieldDescriptorProto) -> Parsed {
        if field.has_json_name() {
            self.error("The field has a json_name already.");
        }
        self.located(&[tag::field::JSON_NAME], |parser, _| {
            parser.advance();
            parser.expect("=")?;
            let name = parser.located(&[], |parser, _| parser.bytes("a string"))?;
            set_string(field, tag::field::JSON_NAME, name, FieldDescriptorProto::set_json_name);
            Ok(())
        })
    }

    fn default(&mut self, field: &mut FieldDescriptorProto) -> Parsed {
        if field.has_default_value() {
            self.error("The field has a default already.");
        }
        self.advance();
        self.expect("=")?;
        let field_type = field.has_type().then(|| FieldType::value_of(field.type_()));
        let text = self.located(&[tag::field::DEFAULT], |parser, _| match field_type {
            Some(FieldType::String) => parser.bytes("a string"),
            _ => parser.default_text(field_type).map(String::into_bytes),
        })?;
        set_string(field, tag::field::DEFAULT, text, FieldDescriptorProto::set_default_value);
        Ok(())
    }

    /// Parses a default value, and gives it as `FieldDescriptorProto.default_value` spells it.
    fn default_text(&mut self, field_type: Option<FieldType>) -> Parsed<String> {
        use FieldType::*;
        let mut integer = |min: i64, max: u64| {
            let what = if min < 0 { "an integer" } else { "an integer without a sign" };
            self.integer(what, min.into(), max.into()).map(|value| value.to_string())
        };
        match field_type {
            Some(Int32 | Sint32 | Sfixed32) => integer(i32::MIN.into(), i32::MAX as u64),
            Some(Int64 | Sint64 | Sfixed64) => integer(i64::MIN, i64::MAX as u64),
            Some(Uint32 | Fixed32) => integer(0, u32::MAX.into()),
            Some(Uint64 | Fixed64) => integer(0, u64::MAX),
            Some(Float) => Ok(literal::float_text(self.signed_float()? as f32)),
            Some(Double) => Ok(literal::double_text(self.signed_float()?)),
            Some(Bool) if self.at("true") || self.at("false") => Ok(self.identifier("")?.into()),
            Some(Bool) => self.expected("true or false"),
            Some(Bytes | String) => Ok(literal::escape(&self.bytes("a string")?)),
            Some(Group | Message) => self.fail("A group cannot have a default."),
            Some(Enum) | None => Ok(self.identifier("the name of an enum value")?.into()),
        }
    }

    fn signed_float(&mut self) -> Parsed<f64> {
        if self.eat("-") { Ok(-self.float()?) } else { self.float() }
    }
}
