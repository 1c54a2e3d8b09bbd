//! Finds the expressions that are only comparisons of fields with constants.

use std::cmp::Ordering;

use cel::IdedExpr;
use cel::common::ast::{Expr, operators as op};
use protomirror::Result;
use protomirror::descriptor::FieldDescriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror::util::{Condition, FieldPath, ValueParser};
use protomirror::well_known::WellKnown;

use crate::program::{Path, Program, Slot};
use crate::value::Value;

/// A double holds every integer up to this one.
const EXACT_LIMIT: i128 = 1 << f64::MANTISSA_DIGITS;

/// Evaluates a part of the tree, with these values of the variables.
pub(crate) type Evaluate<'a> = &'a dyn Fn(&IdedExpr, &[ValueRef<'_>]) -> Result<Value>;

/// The conditions that all hold exactly when `expr` is true of the first variable.
pub(crate) fn conditions(
    program: &Program,
    expr: &IdedExpr,
    evaluate: Evaluate<'_>,
) -> Option<Vec<Condition<'static>>> {
    let Expr::Call(call) = &expr.expr else { return Some(vec![flag(program, expr, true)?]) };
    let (operator, left, right) = match (&*call.func_name, &call.args[..]) {
        (op::LOGICAL_NOT, [operand]) => return Some(vec![flag(program, operand, false)?]),
        (op::LOGICAL_AND, [left, right]) => {
            let [left, right] = [left, right].map(|it| conditions(program, it, evaluate));
            return Some([left?, right?].concat());
        }
        (operator, [left, right]) => (operator, left, right),
        _ => return None,
    };
    let accepts: fn(Option<Ordering>) -> bool = match operator {
        op::EQUALS => |it| it.is_some_and(Ordering::is_eq),
        op::NOT_EQUALS => |it| it.is_none_or(Ordering::is_ne),
        op::LESS => |it| it.is_some_and(Ordering::is_lt),
        op::LESS_EQUALS => |it| it.is_some_and(Ordering::is_le),
        op::GREATER => |it| it.is_some_and(Ordering::is_gt),
        op::GREATER_EQUALS => |it| it.is_some_and(Ordering::is_ge),
        _ => return None,
    };
    let is_swapped = is_constant(left);
    let (variable, constant) = if is_swapped { (right, left) } else { (left, right) };
    let (_, path) = path_of(program, variable).filter(|(it, _)| !it.is_test)?;
    let constant = is_constant(constant).then(|| evaluate(constant, &[]))?.ok()?;
    let field = path.field().filter(|it| !it.is_repeated())?.clone();
    let wrapper =
        field.get_message_type().filter(|it| WellKnown::of(it) == Some(WellKnown::Wrapper));
    if let (Some(_), Value::Null, op::EQUALS | op::NOT_EQUALS) = (wrapper, &constant, operator) {
        return Some(vec![presence(&path, operator == op::NOT_EQUALS)?]);
    }
    let (operand, excess) = nearest(wrapper.map_or(&field, |it| &it.get_fields()[0]), &constant)?;
    let empty = DynamicMessage::get_default_instance(path.root());
    let condition = Condition::comparing(path, operand, |order| {
        let order = order.map(|it| it.then(excess));
        accepts(if is_swapped { order.map(Ordering::reverse) } else { order })
    });
    if wrapper.is_none() {
        return Some(vec![condition]);
    }
    // An unset wrapper is null, which equals no constant and has no order.
    let outcome = evaluate(expr, &[ValueRef::Message(empty.as_message_ref())]);
    Some(vec![condition.if_unset(outcome.map(|it| matches!(it, Value::Bool(true))))])
}

/// The fields of the first variable that `expr` reads, if that is all it does.
fn path_of<'p>(program: &'p Program, expr: &IdedExpr) -> Option<(&'p Path, FieldPath)> {
    let &Slot::Variable(0, index) = Slot::of(&program.slots, expr)? else { return None };
    let path = &program.paths[index];
    let root = path.fields.first()?.get_containing_type();
    Some((path, FieldPath::of_fields(root, &path.fields).ok()?))
}

/// The condition that `expr`, a `bool` field or a `has()`, is `wanted`.
fn flag(program: &Program, expr: &IdedExpr, wanted: bool) -> Option<Condition<'static>> {
    let (Path { is_test, .. }, path) = path_of(program, expr)?;
    if *is_test {
        return presence(&path, wanted);
    }
    path.field()?.get_default_value().as_bool()?;
    Some(Condition::comparing(path, ValueRef::Bool(wanted), |it| it == Some(Ordering::Equal)))
}

fn presence(path: &FieldPath, is_set: bool) -> Option<Condition<'static>> {
    let text = format!("{path} {}", if is_set { "exists" } else { "missing" });
    Condition::parse(path.root(), &text, ValueParser::default()).ok()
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
        (None, _) => match (field.get_default_value(), constant) {
            (ValueRef::I32(_), _) => clamped!(i32, ValueRef::I32),
            (ValueRef::I64(_), _) => clamped!(i64, ValueRef::I64),
            (ValueRef::U32(_), _) => clamped!(u32, ValueRef::U32),
            (ValueRef::U64(_), _) => clamped!(u64, ValueRef::U64),
            (ValueRef::Enum(of, _), _) => clamped!(i32, |it| ValueRef::Enum(of, it)),
            (ValueRef::F32(_), _) => {
                let near = double? as f32;
                return Some((ValueRef::F32(near), f64::from(near).partial_cmp(&double?)?));
            }
            (ValueRef::F64(_), _) => ValueRef::F64(double?),
            (ValueRef::Bool(_), Value::Bool(it)) => ValueRef::Bool(*it),
            (ValueRef::String(_), Value::String(it)) => ValueRef::String(it),
            (ValueRef::Bytes(_), Value::Bytes(it)) => ValueRef::Bytes(it),
            _ => return None,
        },
    };
    Some((exact, Ordering::Equal))
}
