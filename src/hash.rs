//! Hash tables with a fast hasher. It is seeded at random, so input cannot choose keys that collide.

use std::hash::BuildHasher;

pub(crate) use hashbrown::DefaultHashBuilder as RandomState;
use once_cell::sync::Lazy;

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, RandomState>;
pub(crate) type HashSet<T> = std::collections::HashSet<T, RandomState>;
pub(crate) type FastHasher = <RandomState as BuildHasher>::Hasher;

/// A hasher whose seed is the same throughout a run.
#[inline]
pub(crate) fn hasher_of_run() -> FastHasher {
    static STATE: Lazy<RandomState> = Lazy::new(RandomState::default);
    STATE.build_hasher()
}
