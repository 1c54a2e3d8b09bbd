//! Follows a path.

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
        let message = message.as_message_ref();
        self.check_root(message)?;
        follow(ValueRef::Message(message), &self.steps, &mut self.opener(), &mut visit)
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

fn follow(
    value: ValueRef<'_>,
    steps: &[Step],
    opener: &mut Opener<'_>,
    visit: &mut dyn FnMut(ValueRef<'_>) -> Result<()>,
) -> Result<()> {
    let Some((step, rest)) = steps.split_first() else { return visit(value) };
    stack::descend(|| match (value, step) {
        (ValueRef::List(list), Step::Each) => match list.as_map() {
            Some(map) => map.iter().try_for_each(|(_, value)| follow(value, rest, opener, visit)),
            None => list.iter().try_for_each(|value| follow(value, rest, opener, visit)),
        },
        (ValueRef::Message(packed), Step::Any(wanted)) if is_type(packed, wanted) => {
            let content = opener.open(packed, wanted, 0)?;
            follow(ValueRef::Message(content.as_message_ref()), rest, opener, visit)
        }
        _ => take_step(value, step)?.map_or(Ok(()), |next| follow(next, rest, opener, visit)),
    })
}
