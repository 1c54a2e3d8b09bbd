//! Resolves variables, types, enum values and fields.

use cel::IdedExpr;
use cel::common::ast::{Expr, SelectExpr, operators};
use cel::common::types::CelType;
use protomirror::Result;
use protomirror::descriptor::{Descriptor, FieldDescriptor, GenericDescriptor};
use protomirror::util::FieldPath;

use super::rewriter::{Rewriter, Typed, call, integer, node};
use crate::functions::ONLY_SET;
use crate::program::{Path, Slot};
use crate::types::Type;
use crate::values::marks::Follow;

/// The dotted name that `expr` spells, if it is only that.
pub(super) fn dotted(mut expr: &IdedExpr) -> Option<String> {
    let mut parts = Vec::new();
    while let Expr::Select(SelectExpr { operand, field, test: false }) = &expr.expr {
        parts.push(field.as_str());
        expr = operand;
    }
    let Expr::Ident(first) = &expr.expr else { return None };
    parts.push(first);
    parts.reverse();
    Some(parts.join("."))
}

impl<'a> Rewriter<'a> {
    /// Whether a dotted name starts with a variable.
    pub(super) fn starts_with_variable(&self, name: &str) -> bool {
        let first = name.split('.').next().unwrap_or_default();
        self.locals.iter().any(|it| it.0 == first)
            || self.setting.variables.iter().any(|it| it.0 == first)
    }

    /// The full names that `name` may have, from the innermost scope of the container outwards.
    fn candidates<'n>(&self, name: &'n str) -> impl Iterator<Item = String> + use<'a, 'n> {
        let innermost =
            Some(self.setting.container).filter(|it| !it.is_empty() && !name.starts_with('.'));
        let scopes = std::iter::successors(innermost, |it| Some(it.rsplit_once('.')?.0));
        scopes
            .map(move |it| format!("{it}.{name}"))
            .chain([name.trim_start_matches('.').to_owned()])
    }

    pub(super) fn message_type(&self, id: u64, name: &str) -> Result<&'a Descriptor> {
        let found = self.candidates(name).find_map(|it| self.setting.schema.find_message(&it));
        found.ok_or_else(|| self.fail(id, format_args!("no message type is named {name:?}")))
    }

    /// A variable, a type or an enum value.
    pub(super) fn name(&mut self, id: u64, name: &str) -> Result<Typed> {
        if let Some((_, of)) = self.locals.iter().rfind(|it| it.0 == name) {
            return Ok((node(Expr::Ident(name.to_owned())), of.clone()));
        }
        let variables = self.setting.variables;
        if let Some(index) = variables.iter().position(|it| it.0 == name.trim_start_matches('.')) {
            self.paths.push(Path::default());
            return Ok((
                self.slot(Slot::Variable(index, self.paths.len() - 1)),
                variables[index].1.clone(),
            ));
        }
        let (schema, mut hint) = (self.setting.schema, String::new());
        for full_name in self.candidates(name) {
            if schema.find_message(&full_name).is_some()
                || self.setting.env.types().find_type(&full_name).is_some()
            {
                return Ok((self.constant(CelType::new(full_name)), Type::Type));
            }
            let (outer, last) = full_name.rsplit_once('.').unwrap_or_default();
            if let Some(GenericDescriptor::Enum(of)) = schema.find(outer) {
                let lacks = || self.fail(id, format_args!("{outer} has no value named {last:?}"));
                let value = of.find_value_by_name(last).ok_or_else(lacks)?;
                return Ok((integer(value.get_number().into()), Type::Int));
            }
            if let Some(GenericDescriptor::EnumValue(value)) = schema.find(&full_name) {
                hint = format!(
                    "; did you mean {}.{}?",
                    value.get_type().get_full_name(),
                    value.get_name()
                );
            }
        }
        if let [(variable, Type::Message(of)), ..] = variables
            && of.find_field_by_name(name.split('.').next().unwrap_or_default()).is_some()
        {
            hint = format!("; did you mean {variable}.{name}?");
        }
        Err(self.fail(id, format_args!("nothing is named {name:?}{hint}")))
    }

    /// The field of `owner` called `name`, or its extension with that full name.
    pub(super) fn field(&self, id: u64, owner: &Descriptor, name: &str) -> Result<FieldDescriptor> {
        let found = self.setting.schema.find_field(owner, name).cloned();
        found.ok_or_else(|| {
            match (owner.find_field_by_json_name(name), FieldPath::parse(owner, name)) {
                // A field path's error suggests the nearest name.
                (None, Err(error)) if !name.contains('.') => self.fail(id, error.message()),
                (meant, _) => {
                    let hint = meant
                        .map(|it| format!("; did you mean {:?}?", it.get_name()))
                        .unwrap_or_default();
                    self.fail(
                        id,
                        format_args!("{} has no field named {name:?}{hint}", owner.get_full_name()),
                    )
                }
            }
        })
    }

    /// The type of the member `name` of a value of the type `of`.
    pub(super) fn member_type(&self, id: u64, of: &Type, name: &str) -> Result<Type> {
        Ok(match of {
            Type::Message(owner) => Type::of_field(&self.field(id, owner, name)?),
            Type::Map(key, value) if key.may_be(&Type::String) => (**value).clone(),
            Type::Optional(inner) => self.member_type(id, inner, name)?,
            Type::Dyn => Type::Dyn,
            _ => {
                return Err(
                    self.fail(id, format_args!("a value of the type {of} has no field {name:?}"))
                );
            }
        })
    }

    /// `operand.name`, or with `is_test`, `has(operand.name)`.
    pub(super) fn select(
        &mut self,
        id: u64,
        (operand, of): Typed,
        name: String,
        is_test: bool,
    ) -> Result<Typed> {
        let member = self.member_type(id, &of, &name)?;
        let result = match &of {
            _ if is_test => Type::Bool,
            Type::Optional(_) => Type::Optional(member.into()),
            _ => member,
        };
        let Type::Message(owner) = &of else {
            let needs_presence = matches!(of, Type::Optional(_)) || (is_test && of == Type::Dyn);
            let operand = if needs_presence { call(ONLY_SET, [operand]) } else { operand };
            let select =
                SelectExpr { operand: self.opaque(operand).into(), field: name, test: is_test };
            return Ok((node(Expr::Select(select)), result));
        };
        let field = self.field(id, owner, &name)?;
        // A chain of fields is followed in one step.
        let (operand, path) = match self.path_of(&operand) {
            Some(path) => (operand, path),
            None => {
                self.paths.push(Path::default());
                let path = self.paths.len() - 1;
                (call(operators::INDEX, [operand, self.constant(Follow(path))]), path)
            }
        };
        self.paths[path].fields.push(field);
        self.paths[path].is_test = is_test;
        Ok((operand, result))
    }

    /// The index of the path that `expr` follows, if it does only that.
    fn path_of(&self, expr: &IdedExpr) -> Option<usize> {
        let last = if let Expr::Call(it) = &expr.expr {
            it.args.last().filter(|_| it.func_name == operators::INDEX)?
        } else {
            expr
        };
        match self.slot_of(last)? {
            Slot::Variable(_, path) if std::ptr::eq(last, expr) => Some(*path),
            Slot::Constant(value) => value.downcast_ref().map(|Follow(path)| *path),
            _ => None,
        }
    }

    /// Keeps the interpreter from taking a slot and the fields after it for one dotted name.
    fn opaque(&self, operand: IdedExpr) -> IdedExpr {
        if self.slot_of(&operand).is_some() { call("dyn", [operand]) } else { operand }
    }
}
