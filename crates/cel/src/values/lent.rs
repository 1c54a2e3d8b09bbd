//! Lends messages, lists and maps to the `cel` crate, which reads them in place.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use cel::ExecutionError;
use cel::common::traits::{self, Adder, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{
    CelBool, CelBytes, CelDouble, CelDuration, CelInt, CelList, CelNull, CelString, CelTimestamp,
    CelUInt, DYN_TYPE, LIST_TYPE, MAP_TYPE, Type,
};
use cel::common::value::{CowVal, Val};
use cel::context::VariableResolver;
use protomirror::descriptor::{Descriptor, FieldDescriptor, FieldType};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::{ListRef, MapRef, MessageRef, ParseOptions, ValueRef};
use protomirror::well_known::{WellKnown, any, durations, timestamps};

use super::capture::{capture, message_of};
use super::construct::construct;
use super::equality::equal;
use super::marks::{CopyTo, Follow, OnlySet};
use super::scope::Scope;
use crate::cost::BYTES_PER_STEP;
use crate::fault::{Outcome, fail};
use crate::program::{Path, SLOT_MARK, Slot};

type Lent<'a> = Box<dyn Val + 'a>;

/// The values of an evaluation's variables, by which it resolves the slots of its program.
pub(crate) struct Bindings<'a> {
    pub(crate) scope: &'a Scope<'a>,
    pub(crate) values: &'a [ValueRef<'a>],
}

impl VariableResolver for Bindings<'_> {
    fn resolve<'b>(&'b self, name: &str) -> Option<CowVal<'b, 'b>> {
        let Self { scope, values } = *self;
        Some(
            match scope.program.slots.get(name.strip_prefix(SLOT_MARK)?.parse::<usize>().ok()?)? {
                Slot::Variable(variable, path) => {
                    let read = scope.follow(values[*variable], &scope.program.paths[*path]);
                    read.map_err(|error| scope.unread.set(error)).ok()?
                }
                Slot::Constant(value) => CowVal::Borrowed(&**value),
                Slot::Constructor(of) => {
                    CowVal::owned(Reference::new(scope, Target::Constructor(of)))
                }
                Slot::Budget => CowVal::Borrowed(&scope.budget),
            },
        )
    }
}

fn is_set(message: MessageRef<'_>, field: &FieldDescriptor) -> Outcome<bool> {
    match field.is_repeated() {
        true => message.get_repeated_field_count(field).map(|it| it > 0),
        false => message.has_field(field),
    }
    .map_err(fail)
}

fn boolean<'b, 'v>(value: bool) -> CowVal<'b, 'v> {
    CowVal::Borrowed(if value { &CelBool::TRUE } else { &CelBool::FALSE })
}

/// The field with this number of a well-known type.
fn part(message: MessageRef<'_>, number: u32) -> Outcome<ValueRef<'_>> {
    let field = message.get_descriptor_for_type().find_field_by_number(number);
    message.get_field(field.ok_or_else(|| fail("a well-known type lacks a field"))?).map_err(fail)
}

impl<'a> Scope<'a> {
    fn follow<'b>(&'a self, mut value: ValueRef<'a>, path: &'a Path) -> Outcome<CowVal<'b, 'a>> {
        let Some((last, outer)) = path.fields.split_last() else {
            return Ok(self.lend(value)?.into());
        };
        let as_message =
            |it: ValueRef<'a>| it.as_message().ok_or_else(|| fail("expected a message"));
        for field in outer {
            value = self.read(as_message(value)?, field)?;
        }
        match path.is_test {
            true => is_set(as_message(value)?, last).map(boolean),
            false => self.field(as_message(value)?, last).map(CowVal::Owned),
        }
    }

    fn read(&self, message: MessageRef<'a>, field: &'a FieldDescriptor) -> Outcome<ValueRef<'a>> {
        if field.is_sensitive() {
            self.read_secret.store(true, Relaxed);
        }
        message.get_field(field).map_err(fail)
    }

    /// The value of a field. An unset wrapper or `Any` is null.
    fn field(&'a self, message: MessageRef<'a>, field: &'a FieldDescriptor) -> Outcome<Lent<'a>> {
        let value = self.read(message, field)?;
        let kind = value.as_message().and_then(|it| WellKnown::of(it.get_descriptor_for_type()));
        match matches!(kind, Some(WellKnown::Wrapper | WellKnown::Any)) && !is_set(message, field)?
        {
            true => Ok(Box::new(CelNull)),
            false => self.lend(value),
        }
    }

    fn lend(&'a self, value: ValueRef<'a>) -> Outcome<Lent<'a>> {
        Ok(match value {
            ValueRef::Bool(it) => Box::new(CelBool::from(it)),
            ValueRef::I32(it) | ValueRef::Enum(_, it) => Box::new(CelInt::from(i64::from(it))),
            ValueRef::I64(it) => Box::new(CelInt::from(it)),
            ValueRef::U32(it) => Box::new(CelUInt::from(u64::from(it))),
            ValueRef::U64(it) => Box::new(CelUInt::from(it)),
            ValueRef::F32(it) => Box::new(CelDouble::from(f64::from(it))),
            ValueRef::F64(it) => Box::new(CelDouble::from(it)),
            ValueRef::String(it) => Box::new(CelString::from(it)),
            ValueRef::Bytes(it) => Box::new(CelBytes::from(it)),
            ValueRef::List(it) => {
                Box::new(Reference::new(self, it.as_map().map_or(Target::List(it), Target::Map)))
            }
            ValueRef::Message(it) => return self.lend_message(it),
        })
    }

    fn lend_message(&'a self, mut message: MessageRef<'a>) -> Outcome<Lent<'a>> {
        while WellKnown::of(message.get_descriptor_for_type()) == Some(WellKnown::Any) {
            message = self.unpack(message)?;
        }
        let out_of_range = |_| fail("a time is outside the range of protobuf");
        Ok(match WellKnown::of(message.get_descriptor_for_type()) {
            Some(WellKnown::Timestamp) => Box::new(CelTimestamp::from(
                timestamps::to_chrono(message).map_err(out_of_range)?.fixed_offset(),
            )),
            Some(WellKnown::Duration) => {
                Box::new(CelDuration::from(durations::to_chrono(message).map_err(out_of_range)?))
            }
            Some(WellKnown::Wrapper | WellKnown::Struct | WellKnown::ListValue) => {
                self.lend(part(message, 1)?)?
            }
            Some(WellKnown::Value) => match message.get_all_fields().next() {
                None | Some((_, ValueRef::Enum(..))) => Box::new(CelNull),
                Some((_, value)) => self.lend(value)?,
            },
            _ => Box::new(Reference::new(self, Target::Message(message))),
        })
    }

    fn unpack(&'a self, packed: MessageRef<'a>) -> Outcome<MessageRef<'a>> {
        let (schema, name) = (&self.program.schema, any::type_name(&packed).unwrap_or_default());
        let unknown = || match self.read_secret.load(Relaxed) {
            true => fail("the schema lacks the type of an Any"),
            false => fail(format!("the schema lacks the type {name:?} of an Any")),
        };
        let of = schema.find_message(name).ok_or_else(unknown)?;
        let options = ParseOptions::from(&schema.extensions).allow_partial(true);
        let payload = any::unpack_dynamic_with(packed, of, options).map_err(fail)?;
        self.keep(payload, part(packed, 2)?.as_bytes().map_or(0, <[u8]>::len))
    }

    /// CEL's equality of messages: the same fields are set, to values that CEL finds equal.
    fn are_equal(&'a self, left: MessageRef<'a>, right: MessageRef<'a>) -> bool {
        let is_any = |it: &ValueRef<'_>| {
            it.as_message().is_some_and(|it| {
                WellKnown::of(it.get_descriptor_for_type()) == Some(WellKnown::Any)
            })
        };
        let same =
            |((ours, left), (theirs, right)): ((&FieldDescriptor, _), (&FieldDescriptor, _))| {
                ours.get_number() == theirs.get_number()
                    && match (self.lend(left), self.lend(right)) {
                        (Ok(left), Ok(right)) => {
                            stacker::maybe_grow(128 << 10, 1 << 20, || equal(&*left, &*right))
                        }
                        // An `Any` of unknown type is compared by its bytes.
                        _ => is_any(&left) && left == right,
                    }
            };
        left.get_descriptor_for_type().get_full_name()
            == right.get_descriptor_for_type().get_full_name()
            && left.get_all_fields().count() == right.get_all_fields().count()
            && left.get_all_fields().zip(right.get_all_fields()).all(same)
            && left.get_unknown_fields() == right.get_unknown_fields()
    }
}

/// A value that stays where it is.
struct Reference<'a> {
    scope: &'a Scope<'a>,
    target: Target<'a>,
    /// A message's type, which is seldom asked for.
    message_type: OnceLock<Box<Type>>,
    /// A list's elements or a map's keys, since the `cel` crate iterates over references.
    elements: OnceLock<CelList<'a>>,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Message(MessageRef<'a>),
    /// A message whose unset fields are missing keys.
    SetFields(MessageRef<'a>),
    List(ListRef<'a>),
    Map(MapRef<'a>),
    Constructor(&'a Descriptor),
}

impl<'a> Reference<'a> {
    fn new(scope: &'a Scope<'a>, target: Target<'a>) -> Self {
        Self { scope, target, message_type: OnceLock::new(), elements: OnceLock::new() }
    }

    fn as_list(&self) -> Option<ListRef<'a>> {
        match self.target {
            Target::List(list) => Some(list),
            Target::Map(map) => Some(map.as_list()),
            _ => None,
        }
    }

    fn elements(&self) -> &CelList<'a> {
        let lend = |value| {
            let lent = self.scope.lend(value).map_err(|error| self.scope.fatal.set(error));
            lent.unwrap_or_else(|_| Box::new(CelNull))
        };
        self.elements.get_or_init(|| match self.target {
            Target::Map(map) => Vec::from_iter(map.iter().map(|(key, _)| lend(key))).into(),
            _ => Vec::from_iter(self.as_list().into_iter().flatten().map(lend)).into(),
        })
    }

    fn member<'b>(&self, message: MessageRef<'a>, key: &dyn Val) -> Outcome<CowVal<'b, 'a>> {
        let scope = self.scope;
        if let Some(Follow(path)) = key.downcast_ref() {
            scope.follow(ValueRef::Message(message), &scope.program.paths[*path])
        } else if let Some(name) = key.downcast_ref::<CelString>() {
            let owner = message.get_descriptor_for_type();
            let lacks = || fail(format!("{} has no field of that name", owner.get_full_name()));
            let field = scope.program.schema.find_field(owner, name).ok_or_else(lacks)?;
            match matches!(self.target, Target::SetFields(_)) && !is_set(message, field)? {
                true => Err(ExecutionError::no_such_key(name)),
                false => scope.field(message, field).map(CowVal::Owned),
            }
        } else if let Some(OnlySet) = key.downcast_ref() {
            Ok(CowVal::owned(Self::new(scope, Target::SetFields(message))))
        } else if let Some(CopyTo(place)) = key.downcast_ref() {
            let size = message.get_serialized_size() as u64 / BYTES_PER_STEP;
            scope.budget.spend(size).inspect_err(|error| _ = scope.fatal.set(error.clone()))?;
            let copy = DynamicMessage::from_message(message.get_descriptor_for_type(), message);
            Ok(boolean(place.set(copy.map_err(fail)?).is_ok()))
        } else {
            Err(fail("a message has no index"))
        }
    }
}

/// The integer that a number of any type is, as CEL takes an index or a key.
fn integer_of(value: &dyn Val) -> Option<i128> {
    let whole =
        || value.downcast_ref::<CelDouble>().map(|it| *it.inner()).filter(|it| it.fract() == 0.0);
    (value.downcast_ref::<CelInt>().map(|it| (*it.inner()).into()))
        .or_else(|| value.downcast_ref::<CelUInt>().map(|it| (*it.inner()).into()))
        .or_else(|| whole().map(|it| it as i128))
}

fn find<'a>(map: MapRef<'a>, key: &dyn Val) -> Option<ValueRef<'a>> {
    use FieldType as Field;
    let entry = map.as_list().get(0)?.as_message()?.get_descriptor_for_type();
    let key = match entry.find_field_by_number(1)?.get_type() {
        Field::String => ValueRef::String(key.downcast_ref::<CelString>()?.inner()),
        Field::Bool => ValueRef::Bool(*key.downcast_ref::<CelBool>()?.inner()),
        Field::Uint32 | Field::Fixed32 => ValueRef::U32(integer_of(key)?.try_into().ok()?),
        Field::Uint64 | Field::Fixed64 => ValueRef::U64(integer_of(key)?.try_into().ok()?),
        Field::Int32 | Field::Sint32 | Field::Sfixed32 => {
            ValueRef::I32(integer_of(key)?.try_into().ok()?)
        }
        _ => ValueRef::I64(integer_of(key)?.try_into().ok()?),
    };
    map.get(key).ok()?
}

impl Indexer for Reference<'_> {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Outcome<CowVal<'b, 'v>>
    where
        Self: 'v,
    {
        let value = match self.target {
            Target::Message(message) | Target::SetFields(message) => {
                return self.member(message, key);
            }
            Target::List(list) => {
                let index =
                    integer_of(key).ok_or_else(|| fail("a list's index must be an integer"))?;
                let element = index.try_into().ok().and_then(|it| list.get(it));
                element.ok_or(ExecutionError::IndexOutOfBounds(cel::Value::Null))?
            }
            Target::Map(map) => find(map, key).ok_or_else(|| {
                let text = key.downcast_ref::<CelString>().map(|it| it.inner().to_owned());
                ExecutionError::NoSuchKey(
                    text.or(integer_of(key).map(|it| it.to_string())).unwrap_or_default().into(),
                )
            })?,
            Target::Constructor(of) => {
                let message = construct(&self.scope.program.schema, of, capture(key)?)?;
                let size = message.get_serialized_size();
                ValueRef::Message(self.scope.keep(message, size)?)
            }
        };
        Ok(CowVal::Owned(self.scope.lend(value)?))
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Outcome<Lent<'v>>
    where
        Self: 'v,
    {
        self.get(key).map(CowVal::into_owned)
    }
}

impl Container for Reference<'_> {
    fn contains(&self, wanted: &dyn Val) -> Outcome<bool> {
        match (self.target, wanted.downcast_ref::<CelString>()) {
            (Target::Map(map), _) => Ok(find(map, wanted).is_some()),
            (Target::List(list), Some(text))
                if matches!(list.get(0), Some(ValueRef::String(_))) =>
            {
                Ok(list.iter().any(|it| it.as_str() == Some(text)))
            }
            _ => Ok(self.elements().inner().iter().any(|it| equal(&**it, wanted))),
        }
    }
}

impl Iterable for Reference<'_> {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Iterable::iter(self.elements())
    }
}

impl Adder for Reference<'_> {
    fn add<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> Outcome<CowVal<'b, 'v>>
    where
        Self: 'v,
    {
        self.elements().add(other)
    }
}

impl Sizer for Reference<'_> {
    fn size(&self) -> CelInt {
        (self.as_list().map_or(0, ListRef::len) as i64).into()
    }
}

impl Zeroer for Reference<'_> {
    fn is_zero_value(&self) -> bool {
        match self.target {
            Target::Message(message) => message.get_all_fields().next().is_none(),
            _ => self.as_list().is_some_and(ListRef::is_empty),
        }
    }
}

impl Val for Reference<'_> {
    fn get_type(&self) -> &Type {
        static COLLECTIONS: [Type; 2] = [LIST_TYPE, MAP_TYPE];
        let of = match self.target {
            Target::List(_) => return &COLLECTIONS[0],
            Target::Map(_) => return &COLLECTIONS[1],
            Target::Message(it) | Target::SetFields(it) => it.get_descriptor_for_type(),
            Target::Constructor(it) => it,
        };
        self.message_type.get_or_init(|| Type::new_struct(of.get_full_name().to_owned()).into())
    }

    fn cel_type() -> &'static Type {
        static ANY_TYPE: Type = DYN_TYPE;
        &ANY_TYPE
    }

    fn as_adder<'b, 'v>(&'b self) -> Option<&'b (dyn Adder + 'v)>
    where
        Self: 'v,
    {
        matches!(self.target, Target::List(_)).then_some(self)
    }

    fn as_container(&self) -> Option<&dyn Container> {
        self.as_list().and(Some(self))
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        self.as_list().and(Some(self))
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        self.as_list().and(Some(self))
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        Some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        match self.target {
            Target::Message(ours) => message_of(other).is_some_and(|theirs| {
                self.scope.keep(theirs, 0).is_ok_and(|theirs| self.scope.are_equal(ours, theirs))
            }),
            _ => self.as_list().is_some() && equal(self, other),
        }
    }

    fn clone_as_boxed<'v>(&self) -> Lent<'v>
    where
        Self: 'v,
    {
        Box::new(Self::new(self.scope, self.target))
    }
}

/// Shows only the type, since the `cel` crate puts this form in its errors.
impl fmt::Debug for Reference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.get_type().name())
    }
}
