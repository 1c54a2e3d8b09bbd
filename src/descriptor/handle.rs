//! One-pointer handles to nodes that live and die with their file.
//!
//! The descriptors of a file refer to each other in cycles, and walking a message by descriptor
//! should cost about 5 ns a value, which one `Arc` clone per step would use up by itself. So all
//! nodes of a file belong to one reference-counted [`Owner`]. A [`Handle`] holds one count of it. A
//! [`Link`] from node to node is a handle that holds none: it is only ever lent, and cloning what
//! it lends gives a counted handle.
//!
//! Invariant: a link is stored only in a node of its target's owner, or of an owner that holds a
//! counted handle that keeps the target alive. Whoever can borrow a link thus keeps it valid.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::ptr::NonNull;
use std::sync::Arc;

/// The nodes of one file, a slab for each kind, dropped in the order in which they were filled.
struct Owner {
    _slabs: Vec<Box<dyn Send + Sync>>,
}

struct OwnedNode<T> {
    owner: *const Owner,
    node: T,
}

// SAFETY: the pointer is used only to count references, which `Arc` does atomically.
unsafe impl<T: Send> Send for OwnedNode<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for OwnedNode<T> {}

/// A counted pointer to a node.
pub(super) struct Handle<T>(NonNull<OwnedNode<T>>);

// SAFETY: a handle is an `Arc` of nodes, and `OwnerBuilder::fill` takes only `Send + Sync` ones.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}
impl<T> UnwindSafe for Handle<T> {}
impl<T> RefUnwindSafe for Handle<T> {}

impl<T> Handle<T> {
    #[inline]
    fn slot(&self) -> &OwnedNode<T> {
        // SAFETY: the owner is alive, by this handle's count or by the module's invariant, and its
        // slots neither move nor change once filled.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.slot().node
    }
}

impl<T> Clone for Handle<T> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: the pointer is that of an `Arc` which is alive while `self` is borrowed.
        unsafe { Arc::increment_strong_count(self.slot().owner) };
        Self(self.0)
    }
}

impl<T> Drop for Handle<T> {
    #[inline]
    fn drop(&mut self) {
        let owner = self.slot().owner;
        // SAFETY: links are never dropped, so this handle holds the count that it gives up.
        unsafe { Arc::decrement_strong_count(owner) };
    }
}

impl<T> PartialEq for Handle<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// A descriptor whose handle holds no count.
#[repr(transparent)]
pub(super) struct Link<D>(ManuallyDrop<D>);

impl<D> Deref for Link<D> {
    type Target = D;

    #[inline]
    fn deref(&self) -> &D {
        &self.0
    }
}

/// A list of links, lent as a plain slice of descriptors.
pub(super) struct Links<D>(Box<[Link<D>]>);

impl<D> Deref for Links<D> {
    type Target = [D];

    #[inline]
    fn deref(&self) -> &[D] {
        // SAFETY: `Link<D>` and `ManuallyDrop<D>` are transparent wrappers of `D`.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len()) }
    }
}

impl<D> FromIterator<Link<D>> for Links<D> {
    fn from_iter<I: IntoIterator<Item = Link<D>>>(links: I) -> Self {
        Self(links.into_iter().collect())
    }
}

/// The memory for the nodes of one kind. It is reserved first, so that links can be made before the
/// nodes.
pub(super) struct Slab<T, D> {
    slots: Cell<Vec<OwnedNode<T>>>,
    first: NonNull<OwnedNode<T>>,
    len: usize,
    wrap: fn(Handle<T>) -> D,
}

impl<T, D> Slab<T, D> {
    /// A link to the node that will be at `index`.
    pub(super) fn link(&self, index: usize) -> Link<D> {
        assert!(index < self.len);
        // SAFETY: the index lies within the allocation.
        Link(ManuallyDrop::new((self.wrap)(Handle(unsafe { self.first.add(index) }))))
    }

    pub(super) fn links(&self, indices: impl IntoIterator<Item = usize>) -> Links<D> {
        indices.into_iter().map(|index| self.link(index)).collect()
    }

    /// A link to a node of an imported file.
    pub(super) fn import(&self, target: &Handle<T>) -> Link<D> {
        Link(ManuallyDrop::new((self.wrap)(Handle(target.0))))
    }
}

/// The owner of a file while its nodes are being made.
pub(super) struct OwnerBuilder {
    owner: *const Owner,
    slabs: Vec<Box<dyn Send + Sync>>,
}

impl OwnerBuilder {
    /// Lets `fill` make the nodes of a new owner, and returns the descriptor that it picks.
    ///
    /// # Safety
    ///
    /// `fill` must fill every slab that it links to, follow no link, and store links only in the
    /// nodes that it makes. One of those nodes must keep every imported target alive.
    pub(super) unsafe fn build<D>(fill: impl FnOnce(&mut Self) -> Link<D>) -> D {
        let mut root = None;
        let owner = Arc::new_cyclic(|owner| {
            let mut arena = Self { owner: owner.as_ptr(), slabs: Vec::new() };
            root = Some(fill(&mut arena));
            Owner { _slabs: arena.slabs }
        });
        // The root takes over the one count that there is.
        std::mem::forget(owner);
        ManuallyDrop::into_inner(root.expect("new_cyclic has called the closure").0)
    }

    pub(super) fn reserve<T, D>(&self, len: usize, wrap: fn(Handle<T>) -> D) -> Slab<T, D> {
        let mut slots = Vec::with_capacity(len);
        let first = NonNull::new(slots.as_mut_ptr()).expect("a Vec's pointer is never null");
        Slab { slots: slots.into(), first, len, wrap }
    }

    pub(super) fn fill<T: Send + Sync + 'static, D>(
        &mut self,
        slab: &Slab<T, D>,
        nodes: impl IntoIterator<Item = T>,
    ) {
        let mut slots = slab.slots.take();
        slots.extend(nodes.into_iter().map(|node| OwnedNode { owner: self.owner, node }));
        // Each link must point at a node, so the slots are all filled and have not moved.
        assert_eq!((slots.as_mut_ptr(), slots.len()), (slab.first.as_ptr(), slab.len));
        self.slabs.push(Box::new(slots));
    }
}
