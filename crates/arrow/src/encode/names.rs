//! Finds what a column holds by its name.

use std::cell::OnceCell;
use std::collections::HashMap;

use arrow_schema::Fields;
use protomirror::descriptor::{Descriptor, FieldDescriptor};

use crate::plan::{TablePlan, exact_times_name, unknown_column_name};

/// What one of a struct's columns holds.
#[derive(Clone, Copy)]
pub(crate) enum Role<'d> {
    Field(&'d FieldDescriptor),
    UnknownFields,
    ExactTimes,
    /// The row labels that pandas stores when they have no name.
    Index,
    None,
}

/// The names that the columns of one message type may have.
pub(crate) struct Names<'d> {
    plan: &'d TablePlan,
    message_type: &'d Descriptor,
    unknown: String,
    exact_times: String,
    /// The fields by their names and JSON names in lower case, or `None` where two share one.
    folded: OnceCell<HashMap<String, Option<&'d FieldDescriptor>>>,
}

impl<'d> Names<'d> {
    pub(crate) fn new(plan: &'d TablePlan, message_type: &'d Descriptor) -> Self {
        let (unknown, exact_times) =
            (unknown_column_name(message_type), exact_times_name(message_type));
        Self { plan, message_type, unknown, exact_times, folded: OnceCell::new() }
    }

    /// A column is matched by name, by JSON name, and at last by either without regard to case,
    /// which some engines fold.
    pub(crate) fn role(&self, name: &str) -> Role<'d> {
        let exact = || {
            (self.message_type.find_field_by_name(name))
                .or_else(|| self.message_type.find_field_by_json_name(name))
                .or_else(|| self.extension(name))
        };
        match exact().filter(|_| name != self.unknown && name != self.exact_times) {
            Some(field) => Role::Field(field),
            None if name.eq_ignore_ascii_case(&self.unknown) => Role::UnknownFields,
            None if name.eq_ignore_ascii_case(&self.exact_times) => Role::ExactTimes,
            None if name.starts_with("__index_level_") && name.ends_with("__") => Role::Index,
            None => self.in_any_case(name).map_or(Role::None, Role::Field),
        }
    }

    fn extension(&self, name: &str) -> Option<&'d FieldDescriptor> {
        let (full_name, known) =
            (name.strip_prefix('[')?.strip_suffix(']')?, &self.plan.extensions);
        let number = known.find_extension_by_name(full_name)?.get_number();
        let found = known.find_extension_by_number(self.message_type, number);
        found.filter(|it| it.get_full_name() == full_name)
    }

    fn in_any_case(&self, name: &str) -> Option<&'d FieldDescriptor> {
        let folded = self.folded.get_or_init(|| {
            let by = |name_of: fn(&FieldDescriptor) -> &str| {
                let mut fields = HashMap::new();
                for field in self.message_type.get_fields() {
                    let entry = fields.entry(name_of(field).to_ascii_lowercase());
                    entry.and_modify(|it| *it = None).or_insert(Some(field));
                }
                fields
            };
            // A name comes before a JSON name.
            let mut fields = by(|it| it.get_json_name());
            fields.extend(by(|it| it.get_name()));
            fields
        });
        *folded.get(&name.to_ascii_lowercase())?
    }
}

/// The index of the key among the two columns of a map's entries. It is the first, unless their
/// names say otherwise.
pub(crate) fn key_index(entry: &Fields) -> Option<usize> {
    let [first, second] = &entry[..] else { return None };
    let is = |name: &str, word| name.trim_end_matches(['s', 'S']).eq_ignore_ascii_case(word);
    Some(usize::from(is(first.name(), "value") || is(second.name(), "key")))
}
