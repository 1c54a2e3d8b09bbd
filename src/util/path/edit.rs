//! Edits the value at the end of a path.

use super::read::take_step;
use super::{FieldPath, Step, value_field};
use crate::descriptor::{Descriptor, FieldDescriptor};
use crate::dynamic::DynamicBuilder;
use crate::message::algorithm::check;
use crate::reflect::{
    Builder, BuilderExt, IntoValue, MessageOrBuilder, MessageRef, Value, ValueRef,
};
use crate::util::any::Opener;
use crate::util::plan::{Action, Plan, Target};
use crate::well_known::any::is_type;
use crate::{Error, Result, stack};

/// An edit that fails changes nothing. Past a `[*]`, an index that is out of range and an `Any` of
/// another type are passed over; before it they are errors.
impl FieldPath {
    /// Sets a field, an element or the value under a key. Messages and map entries on the way are
    /// made if they are not there.
    pub fn set<'v>(&self, builder: &mut dyn Builder, value: impl IntoValue<'v>) -> Result<()> {
        let value = match self.last_field()? {
            (field, true) => owned_element(value_field(field), value),
            (field, false) => owned_whole(field, value),
        };
        self.edit(builder, Operation::Set(value.map_err(|error| self.locate(error))?))
    }

    /// Appends to the repeated field at the end of the path. A map takes an entry message.
    pub fn add<'v>(&self, builder: &mut dyn Builder, value: impl IntoValue<'v>) -> Result<()> {
        let value = match self.last_field()? {
            (field, false) if field.is_repeated() => owned_element(field, value),
            _ => Err(Error::unsupported("expected the path of a repeated field")),
        };
        self.edit(builder, Operation::Add(value.map_err(|error| self.locate(error))?))
    }

    /// Unsets a field, or removes an element or a map's entry. It makes nothing on the way.
    pub fn clear(&self, builder: &mut dyn Builder) -> Result<()> {
        self.last_field()?;
        self.edit(builder, Operation::Clear)
    }

    /// The path's last field, and whether a subscript follows it.
    fn last_field(&self) -> Result<(&FieldDescriptor, bool)> {
        match &self.steps[..] {
            [.., Step::Field(field)] => Ok((field, false)),
            [.., Step::Field(field), Step::Index(_) | Step::Key(_) | Step::Each] => {
                Ok((field, true))
            }
            _ => Err(self.locate(Error::unsupported("expected a path that ends at a field"))),
        }
    }

    fn edit(&self, builder: &mut dyn Builder, operation: Operation) -> Result<()> {
        let message = builder.as_message_ref();
        self.check_root(message)?;
        let mut planner = Planner { operation, opener: self.opener() };
        let plan = planner.message(message, &self.steps, false);
        plan.and_then(|plan| plan.apply(builder)).map_err(|error| self.locate(error))
    }
}

/// Converts `value` to the whole value of `field`, with the checks of `set_field`.
fn owned_whole<'v>(field: &FieldDescriptor, value: impl IntoValue<'v>) -> Result<Value> {
    let mut holder = DynamicBuilder::new(field.get_containing_type());
    let holder = holder.set_field(field, value)?.as_message_ref();
    Ok(holder.raw_as_bytes(field, holder.get_field(field)?).into())
}

/// Converts `value` to one value of `field`: all of a singular field, or an element of a list.
pub(in crate::util) fn owned_element<'v>(
    field: &FieldDescriptor,
    value: impl IntoValue<'v>,
) -> Result<Value> {
    if !field.is_repeated() {
        return owned_whole(field, value);
    }
    let mut holder = DynamicBuilder::new(field.get_containing_type());
    let holder = holder.add_repeated_field(field, value)?.as_message_ref();
    Ok(holder.get_repeated_field(field, 0)?.into())
}

enum Operation {
    Set(Value),
    Add(Value),
    Clear,
}

/// Works out the changes of an edit before any is made, so that a failure changes nothing. In its
/// methods, `is_each` says whether the path has passed a `[*]`.
struct Planner<'r> {
    operation: Operation,
    opener: Opener<'r>,
}

impl Planner<'_> {
    fn message(&mut self, message: MessageRef<'_>, steps: &[Step], is_each: bool) -> Result<Plan> {
        match steps {
            [Step::Any(wanted), rest @ ..] => self.any(message, wanted, rest, is_each),
            [Step::Field(field), rest @ ..] => self.field(message, field, rest, is_each),
            _ => Ok(Plan::default()),
        }
    }

    fn any(
        &mut self,
        packed: MessageRef<'_>,
        wanted: &Descriptor,
        rest: &[Step],
        is_each: bool,
    ) -> Result<Plan> {
        let is_blank = packed.get_all_fields().next().is_none();
        if is_type(packed, wanted) || (is_blank && !is_each) {
            let content = self.opener.open(packed, wanted, 0)?;
            let plan = stack::descend(|| self.message(content.as_message_ref(), rest, is_each))?;
            return plan.repack(packed, &content, false);
        }
        if is_each {
            return Ok(Plan::default());
        }
        let problem = format!("the Any holds no {}", wanted.get_full_name());
        Err(Error::illegal_argument(problem))
    }

    fn field(
        &mut self,
        message: MessageRef<'_>,
        field: &FieldDescriptor,
        steps: &[Step],
        is_each: bool,
    ) -> Result<Plan> {
        let whole = message.get_field(field)?;
        let is_clear = matches!(self.operation, Operation::Clear);
        let mut plan = Plan::default();
        let mut edit = |place, value: ValueRef<'_>, rest: &[Step], is_each| {
            if let Some(action) = self.action(value, rest, is_each)? {
                plan.push(field, place, action);
            }
            Ok::<(), Error>(())
        };
        match (whole, steps) {
            (_, [Step::Each]) if is_clear => edit(Target::Whole, whole, &[], true)?,
            (ValueRef::List(list), [Step::Each, rest @ ..]) => match list.as_map() {
                Some(map) => (map.iter()).try_for_each(|(key, value)| {
                    edit(Target::Key(key.into()), value, rest, true)
                })?,
                None => (list.iter().enumerate())
                    .try_for_each(|(index, value)| edit(Target::Index(index), value, rest, true))?,
            },
            (ValueRef::List(list), [Step::Index(index), rest @ ..]) => match list.get(*index) {
                Some(value) => edit(Target::Index(*index), value, rest, is_each)?,
                None if is_each => {}
                None => return Err(check::out_of_bounds(field, *index, list.len())),
            },
            (_, [step @ Step::Key(key), rest @ ..]) => match take_step(whole, step)? {
                None if is_clear => {}
                found => {
                    let value = found.unwrap_or_else(|| value_field(field).get_default_value());
                    edit(Target::Key(key.clone()), value, rest, is_each)?;
                }
            },
            _ if is_clear && !field.is_repeated() && !message.has_field(field)? => {}
            _ => edit(Target::Whole, whole, steps, is_each)?,
        }
        Ok(plan)
    }

    /// The change to `value`, from which `rest` of the path goes on, or `None` if it stays as it
    /// is.
    fn action(
        &mut self,
        value: ValueRef<'_>,
        rest: &[Step],
        is_each: bool,
    ) -> Result<Option<Action>> {
        Ok(match (value, &self.operation) {
            (ValueRef::Message(child), _) if !rest.is_empty() => {
                let plan = stack::descend(|| self.message(child, rest, is_each))?;
                (!plan.is_empty()).then_some(Action::Enter(plan))
            }
            (_, Operation::Set(value)) => Some(Action::Replace(value.clone())),
            (_, Operation::Add(value)) => Some(Action::Append(value.clone())),
            (_, Operation::Clear) => Some(Action::Remove),
        })
    }
}
