//! Guesses the type of data that does not name it.

use std::cmp::Reverse;

use super::walk::{Flow, Walker};
use crate::descriptor::Descriptor;
use crate::dynamic::DynamicMessage;
use crate::reflect::{MessageOrBuilder, ValueRef};

/// The `candidates` that all of `records` fit, the best first.
///
/// `parse` reads a record as one type, in whatever format the records have. A type fits if every
/// record parses with no unknown field, also inside each `Any` that `walker` opens, and if any of
/// them has a value. The best type finds the most plausible values; of equals, the one that leaves
/// the fewest fields unset. Every record is parsed for every type, so give only a few.
///
/// ```
/// use protomirror::dynamic::DynamicMessage;
/// use protomirror::prelude::*;
/// use protomirror::util::{Walker, rank_types};
/// use protomirror::well_known::{Api, Duration, SourceContext};
///
/// let types = [Duration::get_descriptor(), Api::get_descriptor(), SourceContext::get_descriptor()];
/// let ranked = rank_types(types, &[b"\x0a\x07a.proto"], Walker::new(), |candidate, record| {
///     DynamicMessage::parse_from(candidate, &record[..]).ok()
/// });
/// assert_eq!(ranked, [SourceContext::get_descriptor(), Api::get_descriptor()]);
/// ```
pub fn rank_types<'t, R>(
    candidates: impl IntoIterator<Item = &'t Descriptor>,
    records: &[R],
    walker: Walker<'_>,
    mut parse: impl FnMut(&Descriptor, &R) -> Option<DynamicMessage>,
) -> Vec<&'t Descriptor> {
    let score = |candidate: &'t Descriptor| {
        let (mut values, mut unset) = (0, 0);
        for record in records {
            let message = parse(candidate, record)?;
            values += count_plausible_values(&message, walker)?;
            let set = message.as_message_ref().get_all_fields().count();
            unset += candidate.get_fields().len().saturating_sub(set);
        }
        (values > 0).then_some((Reverse(values), unset, candidate))
    };
    let mut scored: Vec<_> = candidates.into_iter().filter_map(score).collect();
    scored.sort_by_key(|&(values, unset, it)| (values, unset, it.get_full_name()));
    scored.into_iter().map(|(.., it)| it).collect()
}

/// Counts the values in `message` that look meant for their fields. `None` if any field is unknown.
fn count_plausible_values(message: &DynamicMessage, walker: Walker<'_>) -> Option<usize> {
    walker.find_unknown_fields(message).ok()?.is_none().then_some(())?;
    let mut count = 0;
    let walked = walker.walk(message, |visit| {
        let is_plausible = match visit.value() {
            // A message that is taken for a string often starts with the tag of field 1, a newline.
            ValueRef::String(text) => {
                !text.starts_with('\n')
                    && text.chars().all(|it| !it.is_control() || it.is_whitespace())
            }
            other => other.as_enum().is_none_or(|it| it.get_index().is_some()),
        };
        // A map's entry counts as a message with a key in it would.
        count += usize::from(is_plausible) + 2 * usize::from(visit.key().is_some());
        Flow::Continue
    });
    walked.ok().map(|()| count)
}
