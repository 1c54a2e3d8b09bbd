//! Parses `extensions` and `reserved` statements.

use super::lexer::Kind;
use super::parser::{Parsed, Parser, next_index};
use crate::descriptor::build::MAX_FIELD_NUMBER;
use crate::descriptor::proto::descriptor_proto::{ExtensionRange, ReservedRange};
use crate::descriptor::proto::enum_descriptor_proto::EnumReservedRange;
use crate::descriptor::proto::{DescriptorProto, Edition, EnumDescriptorProto};
use crate::descriptor::source::tag;

/// Gives an end to each range that goes `to max`, now that the message's options are known.
pub(super) fn close_open_ranges(message: &mut DescriptorProto, is_message_set: bool) {
    let max_end = if is_message_set { i32::MAX } else { MAX_FIELD_NUMBER + 1 };
    let extension_ends = message.extension_range.iter_mut().map(|range| &mut range.end);
    for end in extension_ends.chain(message.reserved_range.iter_mut().map(|range| &mut range.end)) {
        end.get_or_insert(max_end);
    }
}

impl Parser<'_> {
    /// Parses a range, and gives its first and last number. The last is `None` for `max`.
    fn range(&mut self, index: i32, min: i32, max: i32) -> Parsed<(i32, Option<i32>)> {
        self.located(&[index], |parser, _| {
            let first_token = parser.token;
            let number = |parser: &mut Self, _| parser.int32("a number", min, max);
            let first = parser.located(&[tag::range::START], number)?;
            if !parser.eat("to") {
                parser.locate(&[tag::range::END], first_token.start, first_token.end);
                return Ok((first, Some(first)));
            }
            parser.located(&[tag::range::END], |parser, id| match parser.eat("max") {
                true => Ok((first, None)),
                false => Ok((first, Some(number(parser, id)?))),
            })
        })
    }

    /// Parses a range of field numbers, and gives its start and its exclusive end.
    fn field_range(&mut self, index: i32) -> Parsed<(Option<i32>, Option<i32>)> {
        let (first, last) = self.range(index, 0, i32::MAX - 1)?;
        Ok((Some(first), last.map(|last| last + 1)))
    }

    pub(super) fn comma_separated(&mut self, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    pub(super) fn extension_ranges(&mut self, ranges: &mut Vec<ExtensionRange>) -> Parsed {
        self.located(&[tag::message::EXTENSION_RANGE], |parser, id| {
            parser.advance();
            let first = next_index(ranges);
            parser.comma_separated(|parser| {
                let (start, end) = parser.field_range(next_index(ranges))?;
                ranges.push(ExtensionRange { start, end, ..Default::default() });
                Ok(())
            })?;
            parser.range_options(first..next_index(ranges))?;
            parser.end_declaration(";", id)
        })
    }

    /// Reads the options of the first of `ranges`, and copies them to the others.
    fn range_options(&mut self, ranges: std::ops::Range<i32>) -> Parsed {
        let location_count = |parser: &Self| parser.locations.as_ref().map_or(0, Vec::len);
        let (first_setting, first_location) = (self.settings.len(), location_count(self));
        let index_step = self.path.len();
        self.path.push(ranges.start);
        let result = self.option_list(tag::range::OPTIONS, Self::option_assignment);
        self.path.pop();
        let settings = first_setting..self.settings.len();
        let locations = first_location..location_count(self);
        for index in ranges.skip(1) {
            let shift = location_count(self) - first_location;
            if let Some(all) = &mut self.locations {
                all.extend_from_within(locations.clone());
                all[first_location + shift..].iter_mut().for_each(|it| it.path[index_step] = index);
            }
            for position in settings.clone() {
                let setting = &self.settings[position];
                let owner = [&self.path[..], &[index, tag::range::OPTIONS]].concat();
                self.settings.push(setting.copy_for(owner, setting.location.map(|id| id + shift)));
            }
        }
        result
    }

    pub(super) fn reserved_in_message(&mut self, message: &mut DescriptorProto) -> Parsed {
        let lists = (tag::message::RESERVED_NAME, tag::message::RESERVED_RANGE);
        self.reserved(lists, &mut message.reserved_name, |parser| {
            let (start, end) = parser.field_range(next_index(&message.reserved_range))?;
            message.reserved_range.push(ReservedRange { start, end, ..Default::default() });
            Ok(())
        })
    }

    pub(super) fn reserved_in_enum(&mut self, proto: &mut EnumDescriptorProto) -> Parsed {
        let lists = (tag::enum_type::RESERVED_NAME, tag::enum_type::RESERVED_RANGE);
        self.reserved(lists, &mut proto.reserved_name, |parser| {
            let (first, last) =
                parser.range(next_index(&proto.reserved_range), i32::MIN, i32::MAX)?;
            let (start, end) = (Some(first), last.or(Some(i32::MAX)));
            proto.reserved_range.push(EnumReservedRange { start, end, ..Default::default() });
            Ok(())
        })
    }

    fn reserved(
        &mut self,
        (name_list, range_list): (i32, i32),
        names: &mut Vec<String>,
        mut range: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        let start = self.advance().start;
        let has_names = matches!(self.token.kind, Kind::Identifier | Kind::String);
        let list = if has_names { name_list } else { range_list };
        self.located_from(start, &[list], |parser, id| {
            parser.comma_separated(|parser| match has_names {
                true => parser.reserved_name(names),
                false => range(parser),
            })?;
            parser.end_declaration(";", id)
        })
    }

    fn reserved_name(&mut self, names: &mut Vec<String>) -> Parsed {
        self.located(&[next_index(names)], |parser, _| {
            names.push(match parser.is_since(Edition::EDITION_2023) {
                true => parser.identifier("a name without quotes")?.to_owned(),
                false => parser.string("a name in quotes")?,
            });
            Ok(())
        })
    }
}
