//! Collects the breaking changes of one old file. The other files here add the rules themselves.

use std::fmt::{self, Display};

use super::config::Selection;
use super::rules::{Breaks, Rule};
use crate::descriptor::{FieldDescriptor, FileDescriptor, GenericDescriptor};
use crate::hash::HashSet;

/// One change that old data, an old peer or code generated from the old schema would not survive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct BreakingChange {
    /// The file of the new schema, or the old file if that was deleted.
    pub file: String,
    /// The line and the column there, counted from 1, if the file has source info.
    pub place: Option<(u32, u32)>,
    /// buf's name for the rule, such as `FIELD_SAME_NAME`.
    pub rule: &'static str,
    /// What has changed.
    pub message: String,
    /// Whether it breaks the binary format.
    pub breaks_wire: bool,
    /// Whether it breaks JSON or the binary format. If not, it breaks only generated code.
    pub breaks_json: bool,
}

impl Display for BreakingChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some((line, column)) = self.place {
            write!(f, ":{line}:{column}")?;
        }
        let broken = match (self.breaks_wire, self.breaks_json) {
            (true, _) => "wire",
            (_, true) => "JSON",
            _ => "code",
        };
        write!(f, ": {} ({broken}, {})", self.message, self.rule)
    }
}

/// A rule and what one violation of it breaks, which may be more than the rule's category implies.
#[derive(Clone, Copy)]
pub(super) struct Violation(pub(super) Rule, pub(super) Breaks);

impl From<Rule> for Violation {
    fn from(rule: Rule) -> Self {
        Self(rule, rule.breaks())
    }
}

pub(super) struct Checker<'a> {
    pub(super) selection: &'a Selection,
    /// The file whose declarations are being checked. As in buf, a change is ignored if either its
    /// old or its new file is.
    pub(super) old_file: &'a FileDescriptor,
    pub(super) changes: &'a mut Vec<BreakingChange>,
}

impl Checker<'_> {
    /// Records a change at a line and column of `file`, if the rule is in force there.
    pub(super) fn report_at(
        &mut self,
        violation: impl Into<Violation>,
        file: &FileDescriptor,
        place: impl FnOnce() -> Option<(u32, u32)>,
        message: impl Display,
    ) {
        let Violation(rule, breaks) = violation.into();
        if [self.old_file, file].iter().all(|file| self.selection.applies(rule, file)) {
            self.changes.push(BreakingChange {
                file: file.get_name().to_owned(),
                place: place(),
                rule: rule.name,
                message: message.to_string(),
                breaks_wire: breaks == Breaks::Wire,
                breaks_json: breaks >= Breaks::Json,
            });
        }
    }

    /// Records a change to `element` of the new schema. `problem` follows its name in the message.
    pub(super) fn report(
        &mut self,
        violation: impl Into<Violation>,
        element: GenericDescriptor<'_>,
        problem: impl Display,
    ) {
        let message = format_args!("{} {problem}", element.get_full_name());
        self.report_at(violation, element.get_file(), || place_of(element), message);
    }

    /// Records a change if the old and the new value of the property `what` differ.
    pub(super) fn same<T: PartialEq + Display>(
        &mut self,
        violation: impl Into<Violation>,
        element: GenericDescriptor<'_>,
        what: &str,
        [old, new]: [T; 2],
    ) {
        if old != new {
            self.report(violation, element, format_args!("changed its {what} from {old} to {new}"));
        }
    }

    /// Records each old range that the new ones do not cover. Ranges include their last number, and
    /// `verb` says what the element did with them.
    pub(super) fn ranges_kept(
        &mut self,
        rule: Rule,
        element: GenericDescriptor<'_>,
        verb: &str,
        [old_ranges, mut ranges]: [Vec<(i32, i32)>; 2],
    ) {
        ranges.sort_unstable();
        for (first, last) in old_ranges {
            // Adjacent ranges may cover an old one together.
            let extend = |next: i64, &(from, to): &(i32, i32)| {
                if i64::from(from) <= next { next.max(i64::from(to) + 1) } else { next }
            };
            let start = ranges.partition_point(|&(_, to)| to < first);
            let near = ranges[start..].iter().take_while(|&&(from, _)| from <= last);
            if near.fold(first.into(), extend) <= last.into() {
                let numbers = match first == last {
                    true => first.to_string(),
                    false => format!("all of {first} to {last}"),
                };
                self.report(rule, element, format_args!("no longer {verb} {numbers}"));
            }
        }
    }

    /// Records each name that was reserved and no longer is.
    pub(super) fn reserved_names_kept(
        &mut self,
        rule: Rule,
        element: GenericDescriptor<'_>,
        [old_names, names]: [&[String]; 2],
    ) {
        let names: HashSet<_> = names.iter().collect();
        for name in old_names.iter().filter(|it| !names.contains(it)) {
            self.report(rule, element, format_args!("no longer reserves {name:?}"));
        }
    }

    /// Records the deletion of a field or an enum value from `element`.
    ///
    /// `rules` are those that allow it never, if the name is reserved, and if the number is.
    pub(super) fn member_deleted(
        &mut self,
        [always, unless_name, unless_number]: [Rule; 3],
        element: GenericDescriptor<'_>,
        member: impl Display,
        [reserves_name, reserves_number]: [bool; 2],
    ) {
        let mut breaks = Breaks::Code;
        for (rule, is_reserved, what) in
            [(unless_name, reserves_name, "name"), (unless_number, reserves_number, "number")]
        {
            if !is_reserved {
                breaks = rule.breaks();
                let problem = format_args!("lost {member}, and does not reserve its {what}");
                self.report(rule, element, problem);
            }
        }
        self.report(Violation(always, breaks), element, format_args!("lost {member}"));
    }

    /// Records a change of the feature `json_format` from `ALLOW` to `LEGACY_BEST_EFFORT`.
    pub(super) fn json_format(&mut self, rule: Rule, [old, new]: [GenericDescriptor<'_>; 2]) {
        if old.features().strict_json && !new.features().strict_json {
            self.report(rule, new, "now supports JSON only at best effort");
        }
    }
}

/// Where `element` is declared. A map's entry type, key and value are declared by the map field.
pub(super) fn place_of(element: GenericDescriptor<'_>) -> Option<(u32, u32)> {
    let location = element.get_source_location();
    location.or_else(|| map_field_of(element)?.get_source_location()).map(|it| it.start())
}

fn map_field_of(element: GenericDescriptor<'_>) -> Option<&FieldDescriptor> {
    let entry = element.as_message().or_else(|| Some(element.as_field()?.get_containing_type()))?;
    let owner = entry.get_containing_type().filter(|_| entry.is_map_entry())?;
    owner.get_fields().iter().find(|it| it.get_message_type() == Some(entry))
}
