//! The rules for two versions of an enum.

use std::collections::BTreeMap;

use super::checker::Checker;
use super::rules::*;
use crate::descriptor::{EnumDescriptor, EnumValueDescriptor, GenericDescriptor};

const DELETION: [Rule; 3] = [
    ENUM_VALUE_NO_DELETE,
    ENUM_VALUE_NO_DELETE_UNLESS_NAME_RESERVED,
    ENUM_VALUE_NO_DELETE_UNLESS_NUMBER_RESERVED,
];

impl Checker<'_> {
    pub(super) fn enumeration(&mut self, old: &EnumDescriptor, new: &EnumDescriptor) {
        let (element, new_values) = (GenericDescriptor::Enum(new), by_number(new));
        for (number, aliases) in by_number(old) {
            let names = aliases.iter().map(|it| it.get_name()).collect::<Vec<_>>().join(" or ");
            let Some(values) = new_values.get(&number) else {
                let reserves_names = aliases.iter().all(|it| new.is_reserved_name(it.get_name()));
                let reserves = [reserves_names, new.is_reserved_number(number)];
                self.member_deleted(
                    DELETION,
                    element,
                    format_args!("{names} = {number}"),
                    reserves,
                );
                continue;
            };
            if !aliases.iter().all(|it| has_value(new, it)) {
                for &value in values {
                    let problem = format_args!("has the number {number}, whose name was {names}");
                    self.report(ENUM_VALUE_SAME_NAME, GenericDescriptor::EnumValue(value), problem);
                }
            }
        }
        let protos = [old, new].map(EnumDescriptor::to_proto);
        let ranges =
            protos.map(|it| it.reserved_range.iter().map(|it| (it.start(), it.end())).collect());
        self.ranges_kept(RESERVED_ENUM_NO_DELETE, element, "reserves", ranges);
        let names = protos.map(|it| &it.reserved_name[..]);
        self.reserved_names_kept(RESERVED_ENUM_NO_DELETE, element, names);
        self.json_format(ENUM_SAME_JSON_FORMAT, [GenericDescriptor::Enum(old), element]);
        let types = [old, new].map(|it| if it.is_closed() { "closed" } else { "open" });
        self.same(ENUM_SAME_TYPE, element, "type", types);
    }
}

/// Whether `enum_type` has a value with the same name and number as `value`.
pub(super) fn has_value(enum_type: &EnumDescriptor, value: &EnumValueDescriptor) -> bool {
    enum_type
        .find_value_by_name(value.get_name())
        .is_some_and(|it| it.get_number() == value.get_number())
}

/// An enum's values, grouped with their aliases.
fn by_number(enum_type: &EnumDescriptor) -> BTreeMap<i32, Vec<&EnumValueDescriptor>> {
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for value in enum_type.get_values() {
        values.entry(value.get_number()).or_default().push(value);
    }
    values
}
