//! The fast path for plain singular fields: a loop that cannot fail, and so keeps its state in
//! registers.

use protomirror::wire::slice;

use super::column::Column;
use super::value::is_utf8;
use crate::plan::{Direct, Form, StructPlan};

/// Decodes the leading fields that have a [`Direct`] route, and gives the input after them.
pub(super) fn fields<'i>(
    plan: &StructPlan,
    columns: &mut [Column],
    row: usize,
    mut input: &'i [u8],
) -> &'i [u8] {
    while let Some(rest) = field(plan, columns, row, input) {
        input = rest;
    }
    input
}

/// Decodes one such field. Gives `None`, and stores nothing, for any other or for a second
/// occurrence.
#[inline]
fn field<'i>(
    plan: &StructPlan,
    columns: &mut [Column],
    row: usize,
    mut input: &'i [u8],
) -> Option<&'i [u8]> {
    let Direct { column, has_presence, form } = plan.routes.direct(slice::tag(&mut input)?)?;
    let column = columns.get_mut(usize::from(column)).filter(|it| it.len <= row)?;
    match form {
        Form::Bool => column.put_narrow(row, (slice::varint(&mut input)? != 0).into()),
        Form::Varint32 => column.put_narrow(row, slice::varint(&mut input)? as u32),
        Form::Varint64 => column.put_wide(row, slice::varint(&mut input)?),
        Form::Fixed32 => column.put_narrow(row, slice::fixed32(&mut input)?),
        Form::Fixed64 => column.put_wide(row, slice::fixed64(&mut input)?),
        Form::Bytes | Form::String => {
            let bytes = slice::delimited(&mut input)?;
            (form == Form::Bytes || is_utf8(bytes))
                .then(|| column.append_bytes(row, bytes))?
                .ok()?;
        }
    }
    column.len = row + 1;
    if has_presence {
        column.mark(row);
    }
    Some(input)
}
