//! Finds the differences between two messages.

mod compare;
mod fingerprint;
mod lists;
pub(super) mod matching;
mod records;
mod report;

use self::compare::Comparison;

use super::any::Registries;
use super::{FieldPath, Step};
use crate::descriptor::FieldDescriptor;
use crate::hash::{HashMap, HashSet};
use crate::message::algorithm::check;
use crate::reflect::MessageOrBuilder;
use crate::textual::using_registries;
use crate::{Error, Result};

pub use records::RecordPairing;
pub use report::{Change, Difference, Report};

pub(super) use self::fingerprint::hash;

/// Compares two messages of one type, as C++'s `MessageDifferencer` does.
///
/// With no options it agrees with `==`: NaN equals NaN, `-0.0` differs from `0.0`, and maps are
/// compared by key. Unlike `==`, it compares strings that are not UTF-8 by their bytes.
///
/// ```
/// use protomirror::util::{Differencer, ListComparison, field_mask};
///
/// let (old, new) = (field_mask::from_string("a,b"), field_mask::from_string("b,c,a"));
/// let report = Differencer::new().comparing_lists(ListComparison::Set).compare(&old, &new)?;
/// assert_eq!(report.to_string(), "added: paths[1]: \"c\"\n");
/// # Ok::<(), protomirror::Error>(())
/// ```
#[doc(alias = "MessageDifferencer")]
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Differencer<'r> {
    registries: Registries<'r>,
    ignored_fields: HashSet<FieldDescriptor>,
    ignored_paths: Vec<FieldPath>,
    ignores_unknown: bool,
    ignores_presence: bool,
    is_partial: bool,
    lists_all: bool,
    lists: ListComparison,
    lists_by_field: HashMap<FieldDescriptor, ListComparison>,
    keys_by_field: HashMap<FieldDescriptor, Vec<FieldPath>>,
    tolerance: Option<Tolerance>,
    tolerance_by_field: HashMap<FieldDescriptor, Tolerance>,
}

/// How the elements of two lists are paired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ListComparison {
    /// Each element is paired with the one at the same index.
    #[default]
    #[doc(alias = "AS_LIST")]
    List,
    /// Equal elements are lined up in order, so that one insertion is one difference.
    #[doc(alias = "AS_SMART_LIST")]
    Aligned,
    /// Each element is paired with an equal one anywhere. How often an element occurs still counts.
    #[doc(alias = "AS_SET")]
    Set,
}

/// How far apart two finite floats may be and still count as equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    fraction: f64,
    margin: f64,
}

impl Tolerance {
    /// Allows `fraction` of the greater magnitude, or `margin`, whichever is more.
    pub const fn new(fraction: f64, margin: f64) -> Self {
        Self { fraction, margin }
    }

    fn allows(self, left: f64, right: f64) -> bool {
        let allowed = self.margin.max(self.fraction * left.abs().max(right.abs()));
        left.is_finite() && right.is_finite() && (left - right).abs() <= allowed
    }
}

impl<'r> Differencer<'r> {
    /// A differencer that reports every difference.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn with(registries: Registries<'r>) -> Self {
        Self { registries, ..Self::new() }
    }

    using_registries! {
        /// Compares the contents of two `Any`s that hold the same one of these types, not their bytes.
        registries.types,
        /// Compares these extensions by name inside an `Any`.
        registries.extensions,
    }

    /// Ignores a field wherever it occurs.
    #[doc(alias = "IgnoreField")]
    pub fn ignoring_field(mut self, field: &FieldDescriptor) -> Self {
        self.ignored_fields.insert(field.clone());
        self
    }

    /// Ignores what lies at and below a path, which may have `[*]`.
    pub fn ignoring_path(mut self, path: FieldPath) -> Self {
        self.ignored_paths.push(path);
        self
    }

    /// Ignores unknown fields.
    pub fn ignoring_unknown_fields(self) -> Self {
        Self { ignores_unknown: true, ..self }
    }

    /// Takes an unset field as equal to one that is set to its default.
    #[doc(alias = "EQUIVALENT")]
    pub fn ignoring_presence(self) -> Self {
        Self { ignores_presence: true, ..self }
    }

    /// Compares only what the left message has, so that it can serve as a pattern for the right.
    #[doc(alias = "PARTIAL")]
    pub fn ignoring_additions(self) -> Self {
        Self { is_partial: true, ..self }
    }

    /// Lists every difference, where a report would [omit](Report::omitted) some. It may then be
    /// far larger than the messages.
    pub fn listing_all(self) -> Self {
        Self { lists_all: true, ..self }
    }

    /// How to compare the lists that have no rule of their own. By default, by index.
    #[doc(alias = "set_repeated_field_comparison")]
    pub fn comparing_lists(self, lists: ListComparison) -> Self {
        Self { lists, ..self }
    }

    /// How to compare one list. Fails if `field` is singular or a map.
    #[doc(alias = "TreatAsSet", alias = "TreatAsList", alias = "TreatAsSmartList")]
    pub fn comparing_list(mut self, field: &FieldDescriptor, how: ListComparison) -> Result<Self> {
        check_list(field)?;
        self.keys_by_field.remove(field);
        self.lists_by_field.insert(field.clone(), how);
        Ok(self)
    }

    /// Pairs the messages of a list that have equal values at `keys`, wherever they stand.
    ///
    /// Fails unless there is a key, and each is a path without `[*]` or `Any` into an element.
    #[doc(alias = "TreatAsMap", alias = "TreatAsMapWithMultipleFieldPathsAsKey")]
    pub fn comparing_list_by_key(
        mut self,
        field: &FieldDescriptor,
        keys: impl IntoIterator<Item = FieldPath>,
    ) -> Result<Self> {
        check_list(field)?;
        let keys: Vec<_> = keys.into_iter().collect();
        let fits = |key: &FieldPath| {
            field.get_message_type() == Some(key.root())
                && !key.steps().iter().any(|step| matches!(step, Step::Each | Step::Any(_)))
        };
        if keys.is_empty() || !keys.iter().all(fits) {
            let problem = "expected keys that each lead from an element to one value";
            return Err(Error::illegal_argument(problem).for_field(field.get_full_name()));
        }
        self.keys_by_field.insert(field.clone(), keys);
        Ok(self)
    }

    /// The tolerance for the floats that have none of their own. By default they must be equal.
    #[doc(alias = "SetDefaultFractionAndMargin")]
    pub fn with_tolerance(self, tolerance: Tolerance) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// The tolerance for the floats of one field, be it singular, a list or a map.
    #[doc(alias = "SetFractionAndMargin")]
    pub fn with_tolerance_for(mut self, field: &FieldDescriptor, tolerance: Tolerance) -> Self {
        self.tolerance_by_field.insert(field.clone(), tolerance);
        self
    }

    /// The differences, by ascending field number. Fails if the messages are of different types.
    #[doc(alias = "Compare")]
    pub fn compare(
        &self,
        left: impl MessageOrBuilder,
        right: impl MessageOrBuilder,
    ) -> Result<Report<'r>> {
        let (left, right) = (left.as_message_ref(), right.as_message_ref());
        check::message(left.get_descriptor_for_type(), right)?;
        Ok(Comparison::new(self).list_differences(left, right))
    }

    /// Whether the messages are of one type and have no difference. It stops at the first.
    pub fn equals(&self, left: impl MessageOrBuilder, right: impl MessageOrBuilder) -> bool {
        let (left, right) = (left.as_message_ref(), right.as_message_ref());
        left.get_descriptor_for_type() == right.get_descriptor_for_type()
            && Comparison::new(self).are_equal(left, right)
    }

    fn tolerance_of(&self, field: &FieldDescriptor) -> Option<Tolerance> {
        self.tolerance_by_field.get(field).copied().or(self.tolerance)
    }
}

fn check_list(field: &FieldDescriptor) -> Result<()> {
    match field.is_repeated() && !field.is_map_field() {
        true => Ok(()),
        false => Err(check::illegal(field, "expected a repeated field that is not a map")),
    }
}

/// Asserts that two messages are equal, and otherwise panics with the list of their differences.
///
/// A third argument is the [`Differencer`] to compare them with.
///
/// ```
/// use protomirror::assert_message_eq;
/// use protomirror::util::{Differencer, ListComparison, field_mask::from_string};
///
/// assert_message_eq!(from_string("a,b"), from_string("a,b"));
/// let unordered = Differencer::new().comparing_lists(ListComparison::Set);
/// assert_message_eq!(from_string("a,b"), from_string("b,a"), unordered);
/// ```
#[macro_export]
macro_rules! assert_message_eq {
    ($left:expr, $right:expr $(,)?) => {
        $crate::assert_message_eq!($left, $right, $crate::util::Differencer::new())
    };
    ($left:expr, $right:expr, $differencer:expr $(,)?) => {
        match $differencer.compare(&$left, &$right) {
            ::core::result::Result::Ok(report) => ::core::assert!(
                report.is_empty(),
                "`{}` differs from `{}`:\n{}",
                ::core::stringify!($right),
                ::core::stringify!($left),
                report,
            ),
            ::core::result::Result::Err(error) => {
                ::core::panic!("the messages cannot be compared: {}", error)
            }
        }
    };
}
