//! The client's memory of the registry's answers.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use protomirror::{Error, ErrorKind, Result};

/// How long a refusal stands. A topic may have thousands of records with an id that the registry lacks,
/// but that id may also be registered a moment later.
const REFUSAL_TIME: Duration = Duration::from_secs(5);

pub(super) struct Cache<K, V>(RwLock<HashMap<K, Entry<V>>>);

enum Entry<V> {
    Found(V),
    Refused(ErrorKind, String, Instant),
}

impl<V: Clone> Entry<V> {
    fn answer(&self) -> Option<Result<V>> {
        match self {
            Self::Found(value) => Some(Ok(value.clone())),
            Self::Refused(kind, message, at) => {
                (at.elapsed() < REFUSAL_TIME).then(|| Err(Error::new(*kind, message)))
            }
        }
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub(super) fn new() -> Self {
        Self(RwLock::default())
    }

    pub(super) fn get(&self, key: &K) -> Option<Result<V>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(key)?.answer()
    }

    /// If two threads ask at once the first answer stays, so that an id has one set of descriptors.
    /// A failure of the network is not remembered, and a refusal only if `keeps_refusal`.
    pub(super) fn get_or_make(
        &self,
        key: K,
        keeps_refusal: bool,
        make: impl FnOnce() -> Result<V>,
    ) -> Result<V> {
        if let Some(known) = self.get(&key) {
            return known;
        }
        let made = make();
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let entry = match (entries.get(&key), &made) {
            (Some(Entry::Found(first)), _) => return Ok(first.clone()),
            (_, Ok(value)) => Entry::Found(value.clone()),
            (_, Err(error)) if error.kind() == ErrorKind::Io || !keeps_refusal => return made,
            (_, Err(error)) => Entry::Refused(error.kind(), error.message().into(), Instant::now()),
        };
        if entries.len() == entries.capacity() {
            entries.retain(|_, it| it.answer().is_some());
        }
        entries.insert(key, entry);
        made
    }
}
