//! CEL's equality of lists and maps, where either side may be a field.
//!
//! The `cel` crate's own lists and maps equal only their own kind.

use cel::common::types::{CelOptional, Kind};
use cel::common::value::Val;

use super::capture::elements;
use crate::cost::len_of;

pub(crate) fn equal(left: &dyn Val, right: &dyn Val) -> bool {
    if let Some((left, right)) =
        left.downcast_ref::<CelOptional>().zip(right.downcast_ref::<CelOptional>())
    {
        return match (left.option(), right.option()) {
            (Some(left), Some(right)) => equal(left, right),
            (left, right) => left.is_none() && right.is_none(),
        };
    }
    if left.as_iterable().is_none() {
        return left.equals(right);
    }
    let kind = left.get_type().kind();
    if kind != right.get_type().kind() || len_of(left) != len_of(right) {
        return false;
    }
    match left.as_indexer().zip(right.as_indexer()).filter(|_| kind == Kind::Map) {
        Some((ours, theirs)) => elements(left).all(|key| {
            matches!((ours.get(key), theirs.get(key)), (Ok(left), Ok(right)) if equal(&*left, &*right))
        }),
        None => elements(left).zip(elements(right)).all(|(left, right)| equal(left, right)),
    }
}
