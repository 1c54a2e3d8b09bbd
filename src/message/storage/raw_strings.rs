//! The bytes of proto2 strings that are not UTF-8.
//!
//! Such a field holds the lossy text, and the message's extras hold the bytes. Other bytes may have
//! the same lossy text, so the bytes belong to one allocation of the text, and go when it does.
//!
//! A generated struct's fields are public, so its strings come, go and move unseen, and a later one
//! may get the address of one that was freed. A [`Fingerprint`] tells them apart.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// By field number and the address of the text.
#[derive(Clone, Default)]
pub struct RawStrings(BTreeMap<(u32, usize), Arc<RawString>>);

pub(crate) struct RawString {
    pub(crate) bytes: Box<[u8]>,
    /// `None` in a storage that sees every edit.
    pub(crate) fingerprint: Option<Fingerprint>,
}

impl RawStrings {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What was kept for a string of this field at the address of `text`.
    pub(crate) fn get(&self, number: u32, text: &str) -> Option<&RawString> {
        self.0.get(&(number, address(text))).map(|raw| &**raw)
    }

    pub(crate) fn insert(&mut self, number: u32, address: usize, raw: RawString) {
        self.0.insert((number, address), Arc::new(raw));
    }

    pub(crate) fn remove(&mut self, number: u32, address: usize) {
        self.0.remove(&(number, address));
    }

    pub(crate) fn remove_all(&mut self, number: u32) {
        while let Some((&key, _)) = self.0.range((number, 0)..=(number, usize::MAX)).next() {
            self.0.remove(&key);
        }
    }
}

pub(crate) fn address(text: &str) -> usize {
    text.as_ptr().addr()
}

/// Knows one `String` of lossy text from any later one at its address.
///
/// Lossy text gets a capacity that no copy of it has. Other lossy text may have that capacity too,
/// but then it has a later fingerprint.
pub(crate) struct Fingerprint {
    address: usize,
    capacity: usize,
    serial_number: u64,
    /// Where in its list the string was last seen.
    pub(crate) index: AtomicUsize,
}

/// By address, the serial number of the latest fingerprint that is alive.
fn latest() -> MutexGuard<'static, BTreeMap<usize, u64>> {
    static LATEST: Mutex<BTreeMap<usize, u64>> = Mutex::new(BTreeMap::new());
    LATEST.lock().unwrap_or_else(PoisonError::into_inner)
}

#[allow(clippy::ptr_arg, reason = "a `str` has no capacity")]
impl Fingerprint {
    /// Gives lossy text its unusual capacity.
    pub(crate) fn prepare(text: &mut String) {
        text.reserve_exact(text.len() + 61);
    }

    pub(crate) fn new(text: &String, index: usize) -> Self {
        static TAKEN: AtomicU64 = AtomicU64::new(0);
        let (address, serial_number) = (address(text), TAKEN.fetch_add(1, Ordering::Relaxed));
        latest().insert(address, serial_number);
        Self { address, capacity: text.capacity(), serial_number, index: index.into() }
    }

    pub(crate) fn matches(&self, text: &String) -> bool {
        (self.address, self.capacity) == (address(text), text.capacity())
            && latest().get(&self.address) == Some(&self.serial_number)
    }
}

impl Drop for Fingerprint {
    fn drop(&mut self) {
        let mut latest = latest();
        if latest.get(&self.address) == Some(&self.serial_number) {
            latest.remove(&self.address);
        }
    }
}
