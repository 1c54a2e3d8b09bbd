//! Reads the values that a field path leads to.

use super::{FieldPath, Step};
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
        mut visit: impl FnMut(ValueRef<'_>, bool) -> Result<()>,
    ) -> Result<()> {
        let message = message.as_message_ref();
        self.check_root(message)?;
        follow((ValueRef::Message(message), true), &self.steps, &mut self.opener(), &mut visit)
            .map_err(|error| self.locate(error))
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

/// Visits what `steps` lead to from `value`.
fn follow(
    (value, is_set): (ValueRef<'_>, bool),
    steps: &[Step],
    opener: &mut Opener<'_>,
    visit: &mut dyn FnMut(ValueRef<'_>, bool) -> Result<()>,
) -> Result<()> {
    let Some((step, rest)) = steps.split_first() else { return visit(value, is_set) };
    stack::descend(|| match (value, step) {
        (ValueRef::List(list), Step::Each) => match list.as_map() {
            Some(map) => map.iter().try_for_each(|(_, it)| follow((it, true), rest, opener, visit)),
            None => list.iter().try_for_each(|it| follow((it, true), rest, opener, visit)),
        },
        (ValueRef::Message(packed), Step::Any(wanted)) if is_type(packed, wanted) => {
            let content = opener.open(packed, wanted, 0)?;
            follow((ValueRef::Message(content.as_message_ref()), true), rest, opener, visit)
        }
        (ValueRef::Message(message), Step::Field(field)) => {
            let is_set = is_set && (!field.has_presence() || message.has_field(field)?);
            follow((message.get_field(field)?, is_set), rest, opener, visit)
        }
        _ => take_step(value, step)?.map_or(Ok(()), |it| follow((it, true), rest, opener, visit)),
    })
}
