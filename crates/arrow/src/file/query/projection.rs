//! Finds the columns that some fields are read from.

use super::mapping::Sources;
use crate::encode::{EncodedSource, FieldSource, StructSource};
use crate::plan::{Selection, may_be_inexact};

/// Where to find one step of a path.
pub(super) struct Level<'s, 'a> {
    /// The field's column, if it has one.
    pub(super) source: Option<&'s FieldSource<'a>>,
    /// The unknown fields beside it, if they may have a value or a copy of the field.
    pub(super) unknown: Option<&'s EncodedSource<'a>>,
    pub(super) exact_times: Option<&'s EncodedSource<'a>>,
}

/// Whether `_unknown_fields` may have something of a field. In a file that records its type, one
/// with a column is there only as a copy, or as a number that a closed enum lacks.
fn may_be_unknown(source: Option<&FieldSource<'_>>, is_recorded: bool) -> bool {
    source.filter(|_| is_recorded).is_none_or(|FieldSource { field, .. }| {
        let value = field.get_map_value_field().unwrap_or(field);
        may_be_inexact(field) || value.legacy_enum_field_treated_as_closed()
    })
}

/// The sorted leaves that `sources` need. They must have been matched with `selection`.
pub(super) fn leaves(
    sources: &Sources<'_>,
    selection: &Selection,
    is_recorded: bool,
) -> Vec<usize> {
    let mut leaves = Vec::new();
    for encoder in [&sources.own].into_iter().chain(&sources.added) {
        add_leaves(&encoder.source, selection, is_recorded, &mut leaves);
    }
    leaves.sort_unstable();
    leaves
}

fn add_leaves(
    source: &StructSource<'_>,
    selection: &Selection,
    is_recorded: bool,
    leaves: &mut Vec<usize>,
) {
    for field in &source.fields {
        let Some((inner, inside)) = field.inner.as_ref().zip(selection.of(&field.field)) else {
            leaves.extend(field.leaves.clone());
            continue;
        };
        let (key, before) = (field.keys.as_ref().map(|&(_, leaf)| leaf), leaves.len());
        add_leaves(inner, inside, is_recorded, leaves);
        if leaves.len() == before {
            // Any leaf of a struct tells which rows have it.
            leaves.extend(field.leaves.clone().find(|&it| Some(it) != key));
        }
        leaves.extend(key);
    }
    let needs_unknown = match selection {
        Selection::Only(chosen) if chosen.len() == source.fields.len() => {
            source.fields.iter().any(|it| may_be_unknown(Some(it), is_recorded))
        }
        _ => true,
    };
    let needs_times = source.fields.iter().any(|it| it.special.is_some());
    let unknown = source.unknown.as_ref().filter(|_| needs_unknown);
    let exact_times = source.exact_times.as_ref().filter(|_| needs_times);
    leaves.extend(unknown.into_iter().chain(exact_times).map(|it| it.leaf));
}

/// The columns along a path of singular fields with these `numbers`. The last level is that of the
/// path's end, or of its first field with no column. It is `None` if no one column has the value.
pub(super) fn locate<'s, 'a>(
    sources: &'s Sources<'a>,
    numbers: &[u32],
    is_recorded: bool,
) -> Option<Vec<Level<'s, 'a>>> {
    let find = |inside: &'s StructSource<'a>, number| {
        inside.fields.iter().find(|it| it.field.get_number() == number)
    };
    if sources.added.as_ref().is_some_and(|it| find(&it.source, numbers[0]).is_some()) {
        return None;
    }
    let (mut levels, mut next) = (Vec::new(), Some(&sources.own.source));
    for &number in numbers {
        let inside = next?;
        let source = find(inside, number);
        let unknown = inside.unknown.as_ref().filter(|_| may_be_unknown(source, is_recorded));
        levels.push(Level { source, unknown, exact_times: inside.exact_times.as_ref() });
        match source {
            Some(source) if source.field.is_repeated() => return None,
            Some(source) => next = source.inner.as_ref(),
            None => break,
        }
    }
    Some(levels)
}
