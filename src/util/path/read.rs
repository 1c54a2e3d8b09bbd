//! Reads the values that a field path leads to.

use super::{FieldPath, Step};
use crate::message::storage::unchecked_call;
use crate::reflect::{MessageOrBuilder, ValueRef};
use crate::util::any::Opener;
use crate::well_known::any::is_type;
use crate::{Error, Result, stack};

impl FieldPath {
    /// The value at the end of the path, or `None` if an index or a key is not there. As with
    /// `get_field`, an unset field gives its default.
    ///
    /// A path with `[*]` or into an `Any` has no one value to lend, so it is an error here. Use
    /// [`for_each`](Self::for_each).
    pub fn get<'a>(
        &'a self,
        message: &'a (impl MessageOrBuilder + ?Sized),
    ) -> Result<Option<ValueRef<'a>>> {
        let message = message.as_message_ref();
        self.check_root(message)?;
        if self.steps.iter().any(|step| matches!(step, Step::Each | Step::Any(_))) {
            let problem = "a path with [*] or into an Any is read with `for_each`";
            return Err(self.locate(Error::unsupported(problem)));
        }
        self.steps.iter().try_fold(Some(ValueRef::Message(message)), |value, step| {
            value.map_or(Ok(None), |value| take_step(value, step))
        })
    }

    /// Calls `visit` with each value to which the path leads, in order. An index or a key that is
    /// not there leads to none, and so does an `Any` that holds another type.
    pub fn for_each(
        &self,
        message: impl MessageOrBuilder,
        mut visit: impl FnMut(ValueRef<'_>) -> Result<()>,
    ) -> Result<()> {
        self.for_each_with_presence(message, |value, _| visit(value))
    }

    /// Like [`for_each`](Self::for_each), and also says whether each value is set. It is not if its
    /// field, or a message on the way, has presence and is unset; the value is then a default.
    pub fn for_each_with_presence(
        &self,
        message: impl MessageOrBuilder,
        visit: impl FnMut(ValueRef<'_>, bool) -> Result<()>,
    ) -> Result<()> {
        let message = message.as_message_ref();
        self.check_root(message)?;
        let mut walk = Walk { path: self, opener: None, visit };
        walk.follow(&ValueRef::Message(message), true, 0).map_err(|error| self.locate(error))
    }
}

/// Takes a step to a field, an index or a key.
pub(super) fn take_step<'a>(value: ValueRef<'a>, step: &'a Step) -> Result<Option<ValueRef<'a>>> {
    match (value, step) {
        (ValueRef::Message(message), Step::Field(field)) => message.get_field(field).map(Some),
        (ValueRef::List(list), Step::Index(index)) => Ok(list.get(*index)),
        (ValueRef::List(list), Step::Key(key)) => list.as_map().map_or(Ok(None), |it| it.get(key)),
        _ => Ok(None),
    }
}

/// One reading of a path.
struct Walk<'p, V> {
    path: &'p FieldPath,
    /// Made at the first `Any`.
    opener: Option<Opener<'p>>,
    visit: V,
}

impl<V: FnMut(ValueRef<'_>, bool) -> Result<()>> Walk<'_, V> {
    /// Visits what the steps from the one `at` lead to. They were checked against the root's type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow(&mut self, value: &ValueRef<'_>, mut is_set: bool, mut at: usize) -> Result<()> {
        let steps = &self.path.steps;
        let (mut message, mut field) = match (value, steps.get(at)) {
            (_, None) => return (self.visit)(*value, is_set),
            (ValueRef::Message(message), Some(Step::Field(field))) => (*message, field),
            _ => return self.branch(value, at),
        };
        at += 1;
        while let Some(Step::Field(next)) = steps.get(at) {
            let child = message.child(field);
            is_set &= child.is_some();
            let empty = || message.read(field).as_message().unwrap_or_else(|| unchecked_call());
            (message, field, at) = (child.unwrap_or_else(empty), next, at + 1);
        }
        let mut go_on = |value: &ValueRef<'_>, is_set| match at == steps.len() {
            true => (self.visit)(*value, is_set),
            false => self.branch(value, at),
        };
        match message.with_field(field, |value| go_on(value, is_set)) {
            Some(result) => result,
            None => go_on(&message.read(field), is_set && !field.has_presence()),
        }
    }

    /// Like [`follow`](Self::follow), where the step is not to a field.
    fn branch(&mut self, value: &ValueRef<'_>, at: usize) -> Result<()> {
        let (path, next) = (self.path, at + 1);
        stack::descend_at(at as u32, || match (value, &path.steps[at]) {
            (ValueRef::List(list), Step::Each) => match list.as_map() {
                Some(map) => map.iter().try_each(|_, it| self.follow(it, true, next)),
                None => list.try_each(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |_, it| self.follow(it, true, next),
                ),
            },
            (&ValueRef::Message(packed), Step::Any(wanted)) if is_type(packed, wanted) => {
                let content =
                    self.opener.get_or_insert_with(|| path.opener()).open(packed, wanted, 0)?;
                self.follow(&ValueRef::Message(content.as_message_ref()), true, next)
            }
            (_, step) => take_step(*value, step)?.map_or(Ok(()), |it| self.follow(&it, true, next)),
        })
    }
}
