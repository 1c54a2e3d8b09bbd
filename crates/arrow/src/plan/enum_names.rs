//! The names of an enum's values, by number.

use std::collections::HashMap;

use protomirror::descriptor::EnumDescriptor;

/// Finds an enum value's name by its number, without hashing for the usual numbers.
pub(crate) struct EnumNames {
    /// The names of the numbers from zero up to the first gap.
    dense: Vec<Box<str>>,
    others: HashMap<i32, Box<str>>,
}

impl EnumNames {
    pub(super) fn new(enum_type: &EnumDescriptor) -> Self {
        // Of two aliases the first is the name, so it goes in last.
        let values = enum_type.get_values().iter().rev();
        let mut others: HashMap<_, _> =
            values.map(|it| (it.get_number(), it.get_name().into())).collect();
        Self { dense: (0..).map_while(|number| others.remove(&number)).collect(), others }
    }

    #[inline]
    pub(crate) fn get(&self, number: i32) -> Option<&str> {
        self.dense.get(number as usize).or_else(|| self.others.get(&number)).map(|it| &**it)
    }
}
