//! Finds the expressions that are only comparisons of fields with constants.

use std::cmp::Ordering;

use cel::IdedExpr;
use cel::common::ast::{Expr, operators as op};
use protomirror::descriptor::FieldDescriptor;
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror::util::{Condition, FieldPath};
use protomirror::well_known::WellKnown;

use crate::program::{Program, Slot};
use crate::value::Value;

/// Evaluates a part of the tree that has no variable.
pub(crate) type Evaluate<'a> = &'a dyn Fn(&IdedExpr) -> Option<Value>;

/// The conditions that all hold exactly when `expr` is true of the first variable.
pub(crate) fn conditions(
    program: &Program,
    expr: &IdedExpr,
    evaluate: Evaluate<'_>,
) -> Option<Vec<Condition<'static>>> {
    let Expr::Call(call) = &expr.expr else { return None };
    let [left, right] = &call.args[..] else { return None };
    let accepts: fn(Option<Ordering>) -> bool = match &*call.func_name {
        op::LOGICAL_AND => {
            let [left, right] = [left, right].map(|it| conditions(program, it, evaluate));
            return Some([left?, right?].concat());
        }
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
    let &Slot::Variable(0, path) = Slot::of(&program.slots, variable)? else { return None };
    let path = Some(&program.paths[path]).filter(|it| !it.is_test)?;
    let constant = is_constant(constant).then(|| evaluate(constant))??;
    let (operand, excess) = nearest(path.fields.last()?, &constant)?;
    let path = FieldPath::of_fields(path.fields[0].get_containing_type(), &path.fields).ok()?;
    Some(vec![Condition::comparing(path, operand, |order| {
        let order = order.map(|it| it.then(excess));
        accepts(if is_swapped { order.map(Ordering::reverse) } else { order })
    })])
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
    let whole = match *constant {
        Value::Int(value) => Some(i128::from(value)),
        Value::Uint(value) => Some(value.into()),
        _ => None,
    };
    let double = match *constant {
        Value::Double(value) => Some(value),
        _ => whole.filter(|it| it.abs() <= 1 << f64::MANTISSA_DIGITS).map(|it| it as f64),
    };
    macro_rules! clamped {
        ($type:ident, $value:expr) => {{
            let near = whole?.clamp($type::MIN.into(), $type::MAX.into());
            return Some(($value(near as $type), near.cmp(&whole?)));
        }};
    }
    if field.is_repeated() {
        return None;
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
