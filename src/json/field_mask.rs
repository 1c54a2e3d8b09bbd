//! The paths of a `FieldMask`, which JSON spells in lower camel case.

use crate::descriptor::default_json_name;

/// Converts a path to lower camel case. Returns `None` if parsing would not give the same path
/// back.
pub(super) fn to_camel_case(path: &str) -> Option<String> {
    let camel_case = default_json_name(path);
    let comes_back = !path.contains(',') && to_snake_case(&camel_case)? == path;
    comes_back.then_some(camel_case)
}

/// Converts a path to snake case. Returns `None` if it has an underscore, which camel case never
/// does.
pub(super) fn to_snake_case(path: &str) -> Option<String> {
    let letters = path.chars().flat_map(|letter| {
        letter.is_ascii_uppercase().then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
    });
    (!path.contains('_')).then(|| letters.collect())
}
