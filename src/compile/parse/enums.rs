//! Parses enums and their values.

use super::parser::{Parsed, Parser, next_index};
use crate::descriptor::proto::{EnumDescriptorProto, EnumValueDescriptorProto, SymbolVisibility};
use crate::descriptor::source::tag;
use crate::hash::HashSet;

impl Parser<'_> {
    pub(super) fn enum_type(
        &mut self,
        enums: &mut Vec<EnumDescriptorProto>,
        list: i32,
        visibility: Option<SymbolVisibility>,
    ) -> Parsed {
        self.located(&[list, next_index(enums)], |parser, id| {
            parser.advance();
            let name = parser.name("an enum name")?;
            let visibility = visibility.map(Into::into);
            let mut proto = EnumDescriptorProto { name, visibility, ..Default::default() };
            let first_setting = parser.settings.len();
            parser.block(id, |parser| match parser.word() {
                _ if parser.eat_closer(";") => Ok(()),
                "option" => parser.option_statement(tag::enum_type::OPTIONS),
                "reserved" => parser.reserved_in_enum(&mut proto),
                _ => parser.enum_value(&mut proto.value),
            })?;
            parser.check_allow_alias(&proto, first_setting);
            enums.push(proto);
            Ok(())
        })
    }

    fn enum_value(&mut self, values: &mut Vec<EnumValueDescriptorProto>) -> Parsed {
        self.located(&[tag::enum_type::VALUE, next_index(values)], |parser, id| {
            let name = parser.name("the name of an enum value")?;
            parser.expect("=")?;
            let number = |parser: &mut Self, _| parser.int32("an integer", i32::MIN, i32::MAX);
            let number = Some(parser.located(&[tag::enum_value::NUMBER], number)?);
            parser.option_list(tag::enum_value::OPTIONS, Self::option_assignment)?;
            values.push(EnumValueDescriptorProto { name, number, ..Default::default() });
            parser.end_declaration(";", id)
        })
    }

    /// Refuses an `allow_alias` option that has no effect, as protoc does in source but not in a
    /// descriptor.
    fn check_allow_alias(&mut self, proto: &EnumDescriptorProto, first_setting: usize) {
        let setting = self.own_setting(first_setting, tag::enum_type::OPTIONS, "allow_alias");
        let Some((at, is_true)) = setting.map(|it| (it.name_at, it.is_true())) else { return };
        let numbers: HashSet<i32> = proto.value.iter().map(|value| value.number()).collect();
        if !is_true {
            self.lexer.error(at, "allow_alias can only be true; leave it out instead.");
        } else if numbers.len() == proto.value.len() {
            self.lexer.error(at, "allow_alias is set, but no two values share a number.");
        }
    }
}
