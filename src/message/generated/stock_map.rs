//! A map field in the form that stock reflection needs.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::{Mutex, OnceLock, PoisonError};

/// A `HashMap`, which can also be lent with its values converted: stock reflection knows a
/// well-known type as rust-protobuf's struct.
///
/// Each form is made from the other on demand, and an edit of one drops the other.
pub(crate) struct StockMap<K, V> {
    plain: OnceLock<HashMap<K, V>>,
    converted: OnceLock<Converted<K, V>>,
}

/// A `HashMap<K, S>`, and the function that converts it back.
struct Converted<K, V>(Box<dyn Any + Send + Sync>, fn(&dyn Any) -> HashMap<K, V>);

const ONE_TYPE: &str = "a map's values convert to one type";

impl<K, V> StockMap<K, V> {
    pub(super) fn new(entries: HashMap<K, V>) -> Self {
        Self { plain: entries.into(), converted: OnceLock::new() }
    }

    pub(super) fn plain(&self) -> &HashMap<K, V> {
        self.plain.get_or_init(|| {
            let Converted(entries, convert_back) = self.converted.get().expect("one form is there");
            convert_back(&**entries)
        })
    }

    pub(super) fn plain_mut(&mut self) -> &mut HashMap<K, V> {
        self.plain();
        self.converted.take();
        self.plain.get_mut().expect("it was just made")
    }
}

impl<K: Hash + Eq + Clone + Send + Sync + 'static, V: Clone> StockMap<K, V> {
    pub(super) fn converted<S: StockValue<V>>(&self) -> &HashMap<K, S> {
        let new = || {
            let entries: HashMap<K, S> = convert(self.plain(), S::from);
            Converted(Box::new(entries), |it| convert(it.downcast_ref().expect(ONE_TYPE), S::into))
        };
        self.converted.get_or_init(new).0.downcast_ref().expect(ONE_TYPE)
    }

    pub(super) fn converted_mut<S: StockValue<V>>(&mut self) -> &mut HashMap<K, S> {
        self.converted::<S>();
        self.plain.take();
        self.converted.get_mut().and_then(|it| it.0.downcast_mut()).expect(ONE_TYPE)
    }
}

/// A type that stands for `V` in stock reflection.
pub trait StockValue<V>: From<V> + Into<V> + Clone + Send + Sync + 'static {}

impl<V, S: From<V> + Into<V> + Clone + Send + Sync + 'static> StockValue<V> for S {}

fn convert<K: Hash + Eq + Clone, A: Clone, B>(
    map: &HashMap<K, A>,
    to: fn(A) -> B,
) -> HashMap<K, B> {
    map.iter().map(|(key, value)| (key.clone(), to(value.clone()))).collect()
}

/// A `HashMap` cannot be a constant, nor a static be generic, so the empty ones are kept by type.
pub(super) fn empty<'a, K: Send + Sync + 'static, V: Send + Sync + 'static>() -> &'a HashMap<K, V> {
    type Empties = BTreeMap<TypeId, &'static (dyn Any + Send + Sync)>;
    static EMPTIES: Mutex<Empties> = Mutex::new(BTreeMap::new());
    let mut empties = EMPTIES.lock().unwrap_or_else(PoisonError::into_inner);
    let new = || Box::leak(Box::new(HashMap::<K, V>::new())) as &_;
    let empty = *empties.entry(TypeId::of::<(K, V)>()).or_insert_with(new);
    empty.downcast_ref().expect("it is kept under its own type")
}
