//! The type of a generated struct's map fields.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut, Index};

use indexmap::IndexMap;

use super::stock_map::{self, StockMap, StockValue};
use crate::hash::{RandomState, hasher_of_run};
use crate::message::dynamic::mirror::{Mirror, Mirrored};
use crate::message::storage::ordered_map::{self, OrderedMap};

type Ordered<K, V> = OrderedMap<K, V, MapHasher>;
type BothForms<K, V> = Mirrored<Ordered<K, V>, StockMap<K, V>>;

/// The keys and values of a [`Map`].
pub type Iter<'a, K, V> = ordered_map::Iter<'a, K, V, MapHasher>;

/// A map field, which keeps its entries in insertion order, as Java's does.
///
/// It dereferences to an [`IndexMap`], whose methods are those of a `HashMap` and more, and it
/// converts from a `HashMap`, an array or an iterator.
///
/// Entries can be removed cheaply in any order. The methods on this page stay cheap between
/// removals, while the first of `IndexMap`'s after a removal may pass over all the entries.
pub struct Map<K, V>(ManuallyDrop<Option<Box<BothForms<K, V>>>>);

/// Dropping by hand hides the values from rustc's drop check, which gives up on a chain of some
/// twenty types through maps.
impl<K, V> Drop for Map<K, V> {
    #[inline]
    fn drop(&mut self) {
        self.clear();
    }
}

/// The hasher of a [`Map`]. It is seeded at random once a run, so input cannot choose keys that
/// collide.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct MapHasher;

impl BuildHasher for MapHasher {
    type Hasher = <RandomState as BuildHasher>::Hasher;

    #[inline]
    fn build_hasher(&self) -> Self::Hasher {
        hasher_of_run()
    }
}

impl<K, V> Map<K, V> {
    /// An empty map, which allocates nothing.
    pub const fn new() -> Self {
        Self(ManuallyDrop::new(None))
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        *self.0 = None;
    }
}

impl<K: 'static, V: 'static> Map<K, V> {
    #[inline]
    pub(super) fn entries(&self) -> &Ordered<K, V> {
        let empty = const { &OrderedMap::new(IndexMap::with_hasher(MapHasher)) };
        self.0.as_ref().map_or(empty, |map| map.get())
    }

    /// The keys and values, in order.
    #[inline]
    pub fn iter(&self) -> Iter<'_, K, V> {
        self.entries().iter()
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + ExactSizeIterator + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// The values, in order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + ExactSizeIterator + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// The entry at a position.
    #[inline]
    pub fn get_index(&self, index: usize) -> Option<(&K, &V)> {
        self.entries().get_index(index)
    }

    /// The oldest entry.
    pub fn first(&self) -> Option<(&K, &V)> {
        self.iter().next()
    }

    /// The newest entry.
    pub fn last(&self) -> Option<(&K, &V)> {
        self.iter().next_back()
    }
}

/// These are [`IndexMap`]'s methods. While stock reflection is at work on the map they use its
/// `HashMap`, so that calls of the two kinds can alternate without copying the map each time.
impl<K: Hash + Eq + Clone + 'static, V: Clone + 'static> Map<K, V> {
    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.edited().map_or_else(|| self.entries().unordered().len(), HashMap::len)
    }

    /// Whether there are no entries.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value under `key`.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.edited().map_or_else(|| self.entries().unordered().get(key), |stock| stock.get(key))
    }

    /// Whether there is an entry with `key`.
    #[inline]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }

    /// The value under `key`, to be edited.
    #[inline]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let entries = self.0.as_mut()?;
        match entries.is_stock_in_use() {
            true => entries.stock_mut().plain_mut().get_mut(key),
            false => entries.get_mut().get_mut(key),
        }
    }

    /// Puts `value` under `key`, and gives the value that was there. A new key goes last.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let entries = self.0.get_or_insert_default();
        if !entries.is_stock_in_use() {
            return entries.get_mut().insert(key, value);
        }
        let (order, stock) = entries.both_mut();
        let stock = stock.plain_mut();
        if stock.is_empty() {
            *order = Ordered::default();
        }
        if !stock.contains_key(&key) {
            order.remove(&key);
            order.insert(key.clone(), value.clone());
        }
        stock.insert(key, value)
    }

    /// Removes the entry with `key` and gives its value. The others keep their order.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let entries = self.0.as_mut()?;
        match entries.is_stock_in_use() {
            true => entries.stock_mut().plain_mut().remove(key),
            false => entries.get_mut().remove(key),
        }
    }

    /// The same as [`remove`](Self::remove), under `IndexMap`'s name for it.
    pub fn shift_remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.remove(key)
    }

    #[inline]
    fn edited(&self) -> Option<&HashMap<K, V>> {
        self.0.as_ref()?.edited().map(StockMap::plain)
    }
}

/// The value under `key`, which `new` makes if there is none.
pub fn value_or_insert<K: Hash + Eq + Clone + 'static, V: Clone + 'static>(
    map: &mut Map<K, V>,
    key: K,
    new: impl FnOnce() -> V,
) -> &mut V {
    if !map.0.as_ref().is_some_and(|entries| entries.is_stock_in_use()) {
        return map.0.get_or_insert_default().get_mut().get_or_insert_with(key, new);
    }
    if !map.contains_key(&key) {
        map.insert(key.clone(), new());
    }
    map.get_mut(&key).expect("the key was just put there")
}

impl<K: Hash + Eq + Clone + Send + Sync + 'static, V: Clone + Send + Sync + 'static> Map<K, V> {
    /// The entries as a `HashMap`, for code that needs one. The first call copies them.
    pub fn as_stock(&self) -> &HashMap<K, V> {
        self.0.as_ref().map_or_else(stock_map::empty, |map| map.stock().plain())
    }

    /// [`as_stock`](Self::as_stock), to be edited. Entries that stay keep their order.
    pub fn as_stock_mut(&mut self) -> &mut HashMap<K, V> {
        self.0.get_or_insert_default().stock_mut().plain_mut()
    }

    /// [`as_stock`](Self::as_stock), with the values converted to the one type that stands for them.
    pub(crate) fn as_converted<S: StockValue<V>>(&self) -> &HashMap<K, S> {
        self.0.as_ref().map_or_else(stock_map::empty, |map| map.stock().converted())
    }

    pub(crate) fn as_converted_mut<S: StockValue<V>>(&mut self) -> &mut HashMap<K, S> {
        self.0.get_or_insert_default().stock_mut().converted_mut()
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Mirror<StockMap<K, V>> for Ordered<K, V> {
    fn to_stock(&self) -> StockMap<K, V> {
        StockMap::new(self.iter().map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    fn updated_from(&self, edited: &StockMap<K, V>) -> Self {
        let edited = edited.plain();
        let kept = self.iter().filter_map(|(key, _)| edited.get_key_value(key));
        let added = edited.iter().filter(|(key, _)| !self.unordered().contains_key(*key));
        Self::new(kept.chain(added).map(|(key, value)| (key.clone(), value.clone())).collect())
    }
}

impl<K: 'static, V: 'static> Deref for Map<K, V> {
    type Target = IndexMap<K, V, MapHasher>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.entries().ordered()
    }
}

impl<K: 'static, V: 'static> DerefMut for Map<K, V> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0.get_or_insert_default().get_mut().ordered_mut()
    }
}

impl<K, V: 'static, Q: Hash + Eq + ?Sized> Index<&Q> for Map<K, V>
where
    K: Borrow<Q> + Hash + Eq + 'static,
{
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        let edited = self.0.as_ref().and_then(|entries| entries.edited());
        edited.map_or_else(|| &self.entries().unordered()[key], |stock| &stock.plain()[key])
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Clone, V: Clone> Clone for Map<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: fmt::Debug + 'static, V: fmt::Debug + 'static> fmt::Debug for Map<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

/// The order of the entries does not count.
impl<K: Hash + Eq + 'static, V: PartialEq + 'static> PartialEq for Map<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.entries().unordered() == other.entries().unordered()
    }
}

impl<K: Hash + Eq + 'static, V: Eq + 'static> Eq for Map<K, V> {}

impl<K: Hash + Eq + 'static, V: PartialEq + 'static> PartialEq<HashMap<K, V>> for Map<K, V> {
    fn eq(&self, other: &HashMap<K, V>) -> bool {
        self.iter().len() == other.len()
            && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl<K: Hash + Eq + 'static, V: 'static> Extend<(K, V)> for Map<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        (**self).extend(entries);
    }
}

impl<K: Hash + Eq, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let entries = OrderedMap::new(entries.into_iter().collect());
        Self(ManuallyDrop::new(Some(Box::new(Mirrored::new(entries)))))
    }
}

impl<K: Hash + Eq, V> From<HashMap<K, V>> for Map<K, V> {
    fn from(map: HashMap<K, V>) -> Self {
        map.into_iter().collect()
    }
}

impl<K: Hash + Eq + 'static, V: 'static> From<Map<K, V>> for HashMap<K, V> {
    fn from(map: Map<K, V>) -> Self {
        map.into_iter().collect()
    }
}

impl<K: Hash + Eq, V, const N: usize> From<[(K, V); N]> for Map<K, V> {
    fn from(entries: [(K, V); N]) -> Self {
        entries.into_iter().collect()
    }
}

impl<K: 'static, V: 'static> IntoIterator for Map<K, V> {
    type Item = (K, V);
    type IntoIter = indexmap::map::IntoIter<K, V>;

    fn into_iter(mut self) -> Self::IntoIter {
        std::mem::take(&mut *self).into_iter()
    }
}

impl<'a, K: 'static, V: 'static> IntoIterator for &'a Map<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, K: 'static, V: 'static> IntoIterator for &'a mut Map<K, V> {
    type Item = (&'a K, &'a mut V);
    type IntoIter = indexmap::map::IterMut<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
