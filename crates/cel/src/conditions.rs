//! Finds the expressions that are only comparisons of fields with constants.

use std::cmp::Ordering;

use cel::IdedExpr;
use cel::common::ast::{Expr, operators as op};
use protomirror::Result;
use protomirror::descriptor::FieldDescriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror::util::{Condition, FieldPath, Step, ValueParser};
use protomirror::well_known::WellKnown;

use crate::program::{Path, Program, Slot};
use crate::value::Value;
use crate::values::marks::Follow;

/// A double holds every integer up to this one.
const EXACT_LIMIT: i128 = 1 << f64::MANTISSA_DIGITS;

/// Evaluates a part of the tree, with these values of the variables.
pub(crate) type Evaluate<'a> = &'a dyn Fn(&IdedExpr, &[ValueRef<'_>]) -> Result<Value>;

/// Turns parts of one program into conditions on its first variable.
pub(crate) struct Translator<'a> {
    pub(crate) program: &'a Program,
    pub(crate) evaluate: Evaluate<'a>,
}

/// What an expression reads: fields, and at most one key or index. With two, an error could not say
/// which is missing.
struct Read {
    steps: Vec<Step>,
    /// Whether it gives the presence of the last step, and not its value.
    is_test: bool,
}

impl Read {
    fn has_subscript(steps: &[Step]) -> bool {
        steps.iter().any(|it| !matches!(it, Step::Field(_)))
    }

    fn path(&self) -> Option<FieldPath> {
        let Step::Field(first) = self.steps.first()? else { return None };
        FieldPath::of_steps(first.get_containing_type(), self.steps.clone()).ok()
    }

    /// The condition that the last step leads to a value, or that it does not.
    fn presence(&self, is_set: bool) -> Option<Condition<'static>> {
        // A key or an index that is missing on the way is an error in CEL.
        let path =
            self.path().filter(|_| !Self::has_subscript(&self.steps[..self.steps.len() - 1]))?;
        let text = format!("{path} {}", if is_set { "exists" } else { "missing" });
        Condition::parse(path.root(), &text, ValueParser::default()).ok()
    }
}

impl Translator<'_> {
    /// The conditions that all hold exactly when `expr` is true.
    pub(crate) fn conditions(&self, expr: &IdedExpr) -> Option<Vec<Condition<'static>>> {
        let (operator, operands) = match &expr.expr {
            Expr::Call(call) => (&*call.func_name, &call.args[..]),
            _ => ("", &[][..]),
        };
        let accepts: fn(Option<Ordering>) -> bool = match (operator, operands) {
            (op::LOGICAL_AND, [left, right]) => {
                return Some([self.conditions(left)?, self.conditions(right)?].concat());
            }
            (op::LOGICAL_NOT, [operand]) => return Some(vec![self.flag(operand, false)?]),
            (op::EQUALS, _) => |it| it.is_some_and(Ordering::is_eq),
            (op::NOT_EQUALS, _) => |it| it.is_none_or(Ordering::is_ne),
            (op::LESS, _) => |it| it.is_some_and(Ordering::is_lt),
            (op::LESS_EQUALS, _) => |it| it.is_some_and(Ordering::is_le),
            (op::GREATER, _) => |it| it.is_some_and(Ordering::is_gt),
            (op::GREATER_EQUALS, _) => |it| it.is_some_and(Ordering::is_ge),
            _ => return Some(vec![self.flag(expr, true)?]),
        };
        let [left, right] = operands else { return None };
        let is_swapped = is_constant(left);
        let (variable, constant) = if is_swapped { (right, left) } else { (left, right) };
        let (read, constant) = (self.read(variable)?, self.constant(constant)?);
        let accepts =
            |it: Option<_>| accepts(if is_swapped { it.map(Ordering::reverse) } else { it });
        let condition = match (&constant, operator) {
            (Value::Null, op::EQUALS | op::NOT_EQUALS) => {
                let Some(Step::Field(last)) = read.steps.last() else { return None };
                wrapped_field(last).filter(|_| !read.is_test && !last.is_repeated())?;
                read.presence(operator == op::NOT_EQUALS)
            }
            _ => self.comparison(expr, &read, &constant, accepts),
        };
        Some(vec![condition?])
    }

    /// The condition that `expr` is `wanted`, if that reads a `bool` or tests for presence.
    fn flag(&self, expr: &IdedExpr, wanted: bool) -> Option<Condition<'static>> {
        let read = self.read(expr)?;
        if read.is_test {
            return read.presence(wanted);
        }
        // An unset wrapper is null, which is neither.
        read.path()?.field().filter(|it| wrapped_field(it).is_none())?;
        self.comparison(expr, &read, &Value::Bool(wanted), |it| it == Some(Ordering::Equal))
    }

    /// The condition for `expr`, which compares what it reads with `constant`.
    fn comparison(
        &self,
        expr: &IdedExpr,
        read: &Read,
        constant: &Value,
        accepts: impl Fn(Option<Ordering>) -> bool,
    ) -> Option<Condition<'static>> {
        let path = read.path().filter(|it| !read.is_test && !it.is_plural())?;
        let field = path.field()?.clone();
        let field = field.get_map_value_field().unwrap_or(&field);
        let (operand, excess) = nearest(wrapped_field(field).unwrap_or(field), constant)?;
        let empty = DynamicMessage::get_default_instance(path.root());
        let condition =
            Condition::comparing(path, operand, |it| accepts(it.map(|it| it.then(excess))));
        let may_be_null =
            wrapped_field(field).is_some() && matches!(read.steps.last()?, Step::Field(_));
        match (may_be_null, Read::has_subscript(&read.steps)) {
            (false, false) => Some(condition),
            (true, true) => None,
            // An empty message lacks the value too, so CEL's own verdict on that serves for all.
            _ => {
                let outcome = (self.evaluate)(expr, &[ValueRef::Message(empty.as_message_ref())]);
                Some(condition.if_missing(outcome.map(|it| matches!(it, Value::Bool(true)))))
            }
        }
    }

    /// What `expr` reads of the first variable, if that is all it does.
    fn read(&self, expr: &IdedExpr) -> Option<Read> {
        let Program { slots, paths, .. } = self.program;
        let follow = |mut steps: Vec<_>, path: &Path| {
            steps.extend(path.fields.iter().cloned().map(Step::Field));
            Some(Read { steps, is_test: path.is_test })
        };
        let call = match &expr.expr {
            Expr::Call(call) => call,
            Expr::Select(it) => {
                return self.subscript(
                    &it.operand,
                    &Value::String(it.field.as_str().into()),
                    it.test,
                );
            }
            _ => match *Slot::of(slots, expr)? {
                Slot::Variable(0, path) => return follow(Vec::new(), &paths[path]),
                _ => return None,
            },
        };
        match (&*call.func_name, &call.args[..]) {
            (op::INDEX, [operand, key]) => match Slot::of(slots, key) {
                Some(Slot::Constant(it)) => {
                    let &Follow(path) = it.downcast_ref()?;
                    follow(self.read(operand)?.steps, &paths[path])
                }
                _ => self.subscript(operand, &self.constant(key)?, false),
            },
            (op::IN, [key, map]) => self.subscript(map, &self.constant(key)?, true),
            _ => None,
        }
    }

    /// The read of `key` in the list or the map that `operand` reads. Only a map can be tested.
    fn subscript(&self, mut operand: &IdedExpr, key: &Value, is_test: bool) -> Option<Read> {
        if let Expr::Call(call) = &operand.expr
            && call.func_name == "dyn"
        {
            operand = call.args.first()?;
        }
        let Read { mut steps, is_test: false } = self.read(operand)? else { return None };
        let (Some(Step::Field(field)), false) = (steps.last(), Read::has_subscript(&steps)) else {
            return None;
        };
        steps.push(match (field.get_map_key_field(), key) {
            (
                Some(key_field),
                Value::Int(_) | Value::Uint(_) | Value::Bool(_) | Value::String(_),
            ) => Step::Key(nearest(key_field, key).filter(|it| it.1.is_eq())?.0.into()),
            (None, &Value::Int(index)) if !is_test => Step::Index(index.try_into().ok()?),
            _ => return None,
        });
        Some(Read { steps, is_test })
    }

    fn constant(&self, expr: &IdedExpr) -> Option<Value> {
        is_constant(expr).then(|| (self.evaluate)(expr, &[]))?.ok()
    }
}

/// The field inside the wrappers that `field` holds, if it holds those.
fn wrapped_field(field: &FieldDescriptor) -> Option<&FieldDescriptor> {
    let wrapper =
        field.get_message_type().filter(|it| WellKnown::of(it) == Some(WellKnown::Wrapper));
    wrapper?.get_fields().first()
}

fn is_constant(expr: &IdedExpr) -> bool {
    match &expr.expr {
        Expr::Literal(_) => true,
        // Any other function may be the user's, and give another value each time.
        Expr::Call(call) if [op::NEGATE, "timestamp", "duration"].contains(&&*call.func_name) => {
            call.target.is_none() && call.args.iter().all(is_constant)
        }
        _ => false,
    }
}

/// The value of `field` that is nearest to `constant`, and its order against that.
fn nearest<'a>(
    field: &'a FieldDescriptor,
    constant: &'a Value,
) -> Option<(ValueRef<'a>, Ordering)> {
    use protomirror::descriptor::FieldType::*;

    // The greatest integer that is not above the constant, and its order against that.
    let floor = match *constant {
        Value::Int(value) => Some((i128::from(value), Ordering::Equal)),
        Value::Uint(value) => Some((value.into(), Ordering::Equal)),
        Value::Double(value) if value.abs() < EXACT_LIMIT as f64 => {
            Some((value.floor() as i128, value.floor().partial_cmp(&value)?))
        }
        _ => None,
    };
    let double = match *constant {
        Value::Double(value) => Some(value),
        _ => floor.filter(|(it, _)| it.abs() <= EXACT_LIMIT).map(|(it, _)| it as f64),
    };
    macro_rules! clamped {
        ($type:ident, $value:expr) => {{
            let (floor, order) = floor?;
            let near = floor.clamp($type::MIN.into(), $type::MAX.into());
            return Some(($value(near as $type), near.cmp(&floor).then(order)));
        }};
    }
    let exact = match (field.get_message_type().map(WellKnown::of), constant) {
        (Some(Some(WellKnown::Timestamp)), Value::Timestamp(it)) => {
            ValueRef::Message(it.as_message_ref())
        }
        (Some(Some(WellKnown::Duration)), Value::Duration(it)) => {
            ValueRef::Message(it.as_message_ref())
        }
        (Some(_), _) => return None,
        (None, _) => match (field.get_type(), constant) {
            (Int32 | Sint32 | Sfixed32, _) => clamped!(i32, ValueRef::I32),
            (Int64 | Sint64 | Sfixed64, _) => clamped!(i64, ValueRef::I64),
            (Uint32 | Fixed32, _) => clamped!(u32, ValueRef::U32),
            (Uint64 | Fixed64, _) => clamped!(u64, ValueRef::U64),
            (Enum, _) => {
                let of = field.get_enum_type()?;
                clamped!(i32, |it| ValueRef::Enum(of, it))
            }
            (Float, _) => {
                let near = double? as f32;
                return Some((ValueRef::F32(near), f64::from(near).partial_cmp(&double?)?));
            }
            (Double, _) => ValueRef::F64(double?),
            (Bool, Value::Bool(it)) => ValueRef::Bool(*it),
            (String, Value::String(it)) => ValueRef::String(it),
            (Bytes, Value::Bytes(it)) => ValueRef::Bytes(it),
            _ => return None,
        },
    };
    Some((exact, Ordering::Equal))
}
