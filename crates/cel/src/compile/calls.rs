//! Checks and rewrites operators and calls of functions.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, Expr, LiteralValue, operators as op};
use cel::common::types::CelList;
use protomirror::Result;

use super::names::dotted;
use super::rewriter::{Rewriter, Typed, call, node};
use crate::functions::{EQUALS, IS_IN, JOIN, MATCHES, ONLY_SET, REPLACE};
use crate::pattern::compile_pattern;
use crate::program::Slot;
use crate::types::Type;
use crate::values::marks::Pattern;

fn string_literal(expr: &IdedExpr) -> Option<&str> {
    if let Expr::Literal(LiteralValue::String(text)) = &expr.expr {
        Some(text.inner())
    } else {
        None
    }
}

impl Rewriter<'_> {
    pub(super) fn call(
        &mut self,
        id: u64,
        CallExpr { mut func_name, mut target, mut args }: CallExpr,
    ) -> Result<Typed> {
        let namespace =
            target.as_deref().and_then(dotted).filter(|it| !self.starts_with_variable(it));
        match (namespace.map(|it| format!("{it}.{func_name}")), args.len()) {
            (Some(name), 2) if name == "proto.hasExt" || name == "proto.getExt" => {
                let extension = dotted(&args[1])
                    .ok_or_else(|| self.fail(id, "expected an extension's name"))?;
                let message = self.child(args.remove(0))?;
                return self.select(id, message, extension, name == "proto.hasExt");
            }
            (Some(name), _) if self.setting.env.function(&name).is_some() => {
                (func_name, target) = (name, None)
            }
            _ => {}
        }
        let is_member = target.is_some();
        let operands = target.map(|it| *it).into_iter().chain(args).map(|it| self.child(it));
        let operands: Vec<_> = operands.collect::<Result<_>>()?;
        let types: Vec<_> = operands.iter().map(|it| it.1.clone()).collect();
        if let (op::ADD, [(IdedExpr { expr: Expr::Ident(name), .. }, _), (_, added)]) =
            (&*func_name, &operands[..])
            && name.starts_with('@')
        {
            self.appended = Some(added.clone());
        }
        let is_operator = func_name.starts_with(['_', '!', '-'])
            || [op::IN, op::NOT_STRICTLY_FALSE].contains(&&*func_name);
        let result = match (&*func_name, &operands[..]) {
            (op::OPT_SELECT, [(_, of), (name, _)]) => Some(Type::Optional(
                self.member_type(id, of, string_literal(name).unwrap_or_default())?.into(),
            )),
            _ if is_operator => operator_type(&func_name, &types),
            _ => self.function_type(id, &func_name, is_member, &types)?,
        };
        let result = result.ok_or_else(|| {
            let types = Vec::from_iter(types.iter().map(Type::to_string)).join(", ");
            let name =
                if is_operator { func_name.replace(['_', '@'], "") } else { func_name.clone() };
            self.fail(id, format_args!("`{name}` does not take ({types})"))
        })?;
        Ok((self.rewrite_call(id, func_name, is_member, operands)?, result))
    }

    /// The type of a function's result, or `None` if it has no overload for these arguments.
    fn function_type(
        &self,
        id: u64,
        name: &str,
        is_member: bool,
        arguments: &[Type],
    ) -> Result<Option<Type>> {
        let function = self.setting.env.function(name.trim_start_matches('.'));
        let function =
            function.ok_or_else(|| self.fail(id, format_args!("no function is named {name:?}")))?;
        let fitting = function.overloads().filter(|it| {
            it.is_member_function() == is_member
                && it.arg_types().len() == arguments.len()
                && it
                    .arg_types()
                    .zip(arguments)
                    .all(|(wanted, it)| it.may_be(&Type::of_declared(wanted)))
        });
        Ok(fitting.map(|it| Type::of_declared(it.result_type())).reduce(Type::join))
    }

    fn rewrite_call(
        &mut self,
        id: u64,
        name: String,
        is_member: bool,
        operands: Vec<Typed>,
    ) -> Result<IdedExpr> {
        let are_compound = Vec::from_iter(operands.iter().map(|it| it.1.is_compound()));
        let mut args = Vec::new();
        for (index, operand) in operands.into_iter().enumerate() {
            // These take constant time in the size of this operand.
            let is_free = match (&*name, index, &operand.1) {
                (op::INDEX | op::OPT_INDEX | op::OPT_SELECT, 0, _) | (op::IN, 1, Type::Map(..)) => {
                    true
                }
                ("size", 0, Type::List(_) | Type::Map(..)) => true,
                _ => [op::CONDITIONAL, op::LOGICAL_AND, op::LOGICAL_OR, op::NOT_STRICTLY_FALSE]
                    .contains(&&*name),
            };
            args.push(if is_free { operand.0 } else { self.operand(operand) });
        }
        let mut budgeted = |name, args| call(name, [vec![self.slot(Slot::Budget)], args].concat());
        Ok(match (&*name, &are_compound[..]) {
            (op::EQUALS, [true, true]) => call(EQUALS, args),
            (op::NOT_EQUALS, [true, true]) => call(op::LOGICAL_NOT, [call(EQUALS, args)]),
            (op::IN, [true, _]) => call(IS_IN, args),
            (op::IN, _) => {
                let collection = self.fold_list(args.remove(1));
                call(op::IN, [args.remove(0), collection])
            }
            (op::OPT_SELECT, _) => {
                call(op::OPT_SELECT, [call(ONLY_SET, [args.remove(0)]), args.remove(0)])
            }
            ("replace", _) => budgeted(REPLACE, args),
            ("join", [_, _]) => budgeted(JOIN, args),
            ("matches", [_, _]) => match string_literal(&args[1]).map(compile_pattern) {
                Some(pattern) => {
                    let pattern = pattern.map_err(|error| self.fail(id, error.message()))?;
                    call(op::IN, [args.remove(0), self.constant(Pattern(pattern))])
                }
                None => budgeted(MATCHES, args),
            },
            _ => {
                let target = is_member.then(|| args.remove(0).into());
                node(Expr::Call(CallExpr { func_name: name, target, args }))
            }
        })
    }

    /// Makes a list of literals once, and not in each evaluation.
    fn fold_list(&mut self, expr: IdedExpr) -> IdedExpr {
        let Expr::List(list) = &expr.expr else { return expr };
        let literals = list.elements.iter().map(|it| match &it.expr {
            Expr::Literal(literal) => Some(literal.to_val().into_owned()),
            _ => None,
        });
        literals.collect::<Option<Vec<_>>>().map_or(expr, |it| self.constant(CelList::from(it)))
    }
}

/// The type of an operator's result, or `None` if it does not take these operands.
fn operator_type(operator: &str, operands: &[Type]) -> Option<Type> {
    use Type::{Bool, Bytes, Double, Duration, Dyn, Int, List, Map, Optional, Timestamp, Uint};
    let only_if = |holds: bool, result: Type| holds.then_some(result);
    match (operator, operands) {
        (op::NOT_STRICTLY_FALSE, _) => Some(Bool),
        (op::LOGICAL_AND | op::LOGICAL_OR | op::LOGICAL_NOT, _) => {
            only_if(operands.iter().all(|it| it.may_be(&Bool)), Bool)
        }
        (op::CONDITIONAL, [test, yes, no]) => {
            only_if(test.may_be(&Bool), yes.clone().join(no.clone()))
        }
        (op::EQUALS | op::NOT_EQUALS, [left, right]) => only_if(left.may_equal(right), Bool),
        (op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS, [left, right]) => {
            let has_order = |it: &Type| {
                *it == Dyn || !(it.is_compound() || matches!(it, Type::Null | Type::Type))
            };
            only_if(left.may_equal(right) && has_order(left) && has_order(right), Bool)
        }
        (op::IN, [wanted, List(held) | Map(held, _)]) => only_if(wanted.may_equal(held), Bool),
        (op::IN, [_, collection]) => only_if(*collection == Dyn, Bool),
        (op::OPT_INDEX, [Optional(_), _]) => operator_type(op::INDEX, operands),
        (op::OPT_INDEX, _) => Some(Optional(operator_type(op::INDEX, operands)?.into())),
        (op::INDEX, [Optional(inner), key]) => {
            Some(Optional(operator_type(op::INDEX, &[(**inner).clone(), key.clone()])?.into()))
        }
        (op::INDEX, [List(element), index]) => only_if(index.may_equal(&Int), (**element).clone()),
        (op::INDEX, [Map(held, value), key]) => only_if(key.may_equal(held), (**value).clone()),
        (op::INDEX, [collection, _]) => only_if(*collection == Dyn, Dyn),
        _ if operands.contains(&Dyn) => Some(Dyn),
        (op::NEGATE, [operand]) => {
            only_if(matches!(operand, Int | Double | Duration), operand.clone())
        }
        (op::ADD, [List(left), List(right)]) => {
            Some(List((**left).clone().join((**right).clone()).into()))
        }
        (op::ADD, [Duration, Timestamp]) | (op::ADD | op::SUBSTRACT, [Timestamp, Duration]) => {
            Some(Timestamp)
        }
        (op::SUBSTRACT, [Timestamp, Timestamp])
        | (op::ADD | op::SUBSTRACT, [Duration, Duration]) => Some(Duration),
        (op::ADD, [left @ (Type::String | Bytes), right])
        | (op::MODULO, [left @ (Int | Uint), right]) => only_if(left == right, left.clone()),
        (_, [left, right]) => {
            only_if(left == right && left.is_number() && operator != op::MODULO, left.clone())
        }
        _ => None,
    }
}
