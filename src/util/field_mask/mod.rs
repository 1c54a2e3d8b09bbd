//! Java's `FieldMaskUtil`.
//!
//! ```
//! use protomirror::prelude::*;
//! use protomirror::util::field_mask;
//! use protomirror::well_known::Duration;
//!
//! let mask = field_mask::from_string_for(Duration::get_descriptor(), "seconds")?;
//! let duration = Duration::new_builder().set_seconds(3).set_nanos(5).build()?;
//! assert_eq!(field_mask::trim(&mask, &duration)?.to_string(), "seconds: 3\n");
//!
//! let untidy = field_mask::from_string("b.c,a,b");
//! assert_eq!(field_mask::to_string(&field_mask::normalize(&untidy)), "a,b");
//! # Ok::<(), protomirror::Error>(())
//! ```

mod merge;
mod set;

pub use merge::{MergeOptions, merge, merge_with, trim, trim_generated};
use set::{PathSet, names_in};

use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::textual::{quote, unknown_name};
use crate::well_known::FieldMask;
use crate::{Error, Result, json, text};

/// The paths, joined by commas. Empty ones are left out.
#[doc(alias = "toString", alias = "FieldMaskUtil")]
pub fn to_string(mask: &FieldMask) -> String {
    let paths: Vec<_> = mask.paths.iter().map(String::as_str).filter(|it| !it.is_empty()).collect();
    paths.join(",")
}

/// The mask of paths that are joined by commas.
#[doc(alias = "fromString")]
pub fn from_string(paths: &str) -> FieldMask {
    from_string_list(paths.split(','))
}

/// Like [`from_string`], but fails on a path that is not valid for `message_type`.
#[doc(alias = "fromString")]
pub fn from_string_for(message_type: &Descriptor, paths: &str) -> Result<FieldMask> {
    from_string_list_for(message_type, paths.split(','))
}

/// The mask of these paths. Empty ones are left out.
#[doc(alias = "fromStringList")]
pub fn from_string_list(paths: impl IntoIterator<Item: Into<String>>) -> FieldMask {
    let paths = paths.into_iter().map(Into::into).filter(|path: &String| !path.is_empty());
    FieldMask { paths: paths.collect(), ..FieldMask::default() }
}

/// Like [`from_string_list`], but fails on a path that is not valid for `message_type`.
#[doc(alias = "fromStringList")]
pub fn from_string_list_for(
    message_type: &Descriptor,
    paths: impl IntoIterator<Item: Into<String>>,
) -> Result<FieldMask> {
    let mask = from_string_list(paths);
    validate(message_type, &mask).map(|()| mask)
}

/// The mask of the fields with these numbers. Fails on a number that `message_type` lacks.
#[doc(alias = "fromFieldNumbers")]
pub fn from_field_numbers(
    message_type: &Descriptor,
    numbers: impl IntoIterator<Item = u32>,
) -> Result<FieldMask> {
    let names = numbers.into_iter().map(|number| {
        message_type.find_field_by_number(number).map(FieldDescriptor::get_name).ok_or_else(|| {
            let owner = message_type.get_full_name();
            Error::illegal_argument(format!("{owner} has no field with the number {number}"))
        })
    });
    names.collect::<Result<Vec<_>>>().map(from_string_list)
}

/// The paths in lower camel case, joined by commas. Fails on one that would not come back.
#[doc(alias = "toJsonString")]
pub fn to_json_string(mask: &FieldMask) -> Result<String> {
    Ok(json::printer().print(mask)?.trim_matches('"').to_owned())
}

/// The mask of paths in lower camel case that are joined by commas. Fails on an underscore.
#[doc(alias = "fromJsonString")]
pub fn from_json_string(paths: &str) -> Result<FieldMask> {
    json::parser().parse(format!("\"{}\"", text::escape_double_quotes_and_backslashes(paths)))
}

/// Whether every path is [valid](is_valid_path).
#[doc(alias = "isValid")]
pub fn is_valid(message_type: &Descriptor, mask: &FieldMask) -> bool {
    validate(message_type, mask).is_ok()
}

/// Whether `path` names a field, and passes only through singular message fields.
#[doc(alias = "isValid")]
pub fn is_valid_path(message_type: &Descriptor, path: &str) -> bool {
    resolve(message_type, path, drop).is_ok()
}

/// Like [`is_valid`], but says which path is not valid and why, and suggests the nearest name.
pub fn validate(message_type: &Descriptor, mask: &FieldMask) -> Result<()> {
    mask.paths.iter().try_for_each(|path| resolve(message_type, path, drop))
}

/// Hands `visit` each field along `path`, or says why that is not valid.
fn resolve<'d>(
    message_type: &'d Descriptor,
    path: &str,
    mut visit: impl FnMut(&'d FieldDescriptor),
) -> Result<()> {
    let invalid = |problem: String| {
        Error::illegal_argument(format!("the path {} is not valid: {problem}", quote(path)))
    };
    let mut last: Option<&FieldDescriptor> = None;
    for name in names_in(path) {
        let owner = match last {
            None => message_type,
            Some(field) => singular_message_type(field).ok_or_else(|| {
                invalid(format!("{} is not a singular message", field.get_name()))
            })?,
        };
        let field = owner.find_field_by_name(name).ok_or_else(|| {
            let names = owner.get_fields().iter().map(FieldDescriptor::get_name);
            invalid(unknown_name(owner.get_full_name(), "field", name.as_bytes(), names))
        })?;
        visit(last.insert(field));
    }
    last.map(drop).ok_or_else(|| invalid("it names no field".to_owned()))
}

fn singular_message_type(field: &FieldDescriptor) -> Option<&Descriptor> {
    field.get_message_type().filter(|_| !field.is_repeated())
}

/// The canonical form: sorted, and without the paths that another covers.
pub fn normalize(mask: &FieldMask) -> FieldMask {
    union([mask])
}

/// What any of the masks covers, in canonical form.
pub fn union<'a>(masks: impl IntoIterator<Item = &'a FieldMask>) -> FieldMask {
    PathSet::of(masks).to_mask()
}

/// What both masks cover, in canonical form.
pub fn intersection(first: &FieldMask, second: &FieldMask) -> FieldMask {
    PathSet::of([first]).intersection(&PathSet::of([second])).to_mask()
}

/// The paths of `mask` that none of `others` covers, in canonical form.
///
/// As in Java, no schema is consulted, so taking `a.b` from `a` leaves `a`.
pub fn subtract<'a>(
    mask: &'a FieldMask,
    others: impl IntoIterator<Item = &'a FieldMask>,
) -> FieldMask {
    PathSet::of([mask]).without(&PathSet::of(others)).to_mask()
}
