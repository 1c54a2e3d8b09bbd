//! Makes a [`Struct`], as Java's `Structs` does.

use super::{Struct, Value};

/// A struct with these fields. Of two with one name, the later wins.
///
/// ```
/// use protomirror::well_known::{structs, values};
///
/// let kiln = structs::of([("cone", values::of(6.0)), ("glaze", values::of("celadon"))]);
/// assert_eq!(kiln.fields["glaze"].string_value(), "celadon");
/// ```
pub fn of(fields: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Struct {
    let fields = fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
    Struct { fields, ..Struct::default() }
}
