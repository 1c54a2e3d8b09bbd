//! What a violation says of the rule that it breaks.

use protomirror::util::Step;

/// One rule of a schema. Its violations share it.
#[derive(Debug)]
pub(crate) struct Rule {
    /// Such as `string.min_len`.
    pub(crate) id: String,
    pub(crate) message: String,
    /// The way to the rule from a field's option. It is empty for the rules of a message or a oneof.
    pub(crate) path: Vec<Step>,
}
