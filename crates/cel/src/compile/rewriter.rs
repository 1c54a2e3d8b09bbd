//! The state of one compilation, and the nodes that it puts in the tree.

use std::sync::Arc;

use cel::common::ast::{CallExpr, Expr, LiteralValue, SourceInfo};
use cel::common::value::Val;
use cel::{Env, IdedExpr};
use protomirror::{Error, ErrorKind, Result};

use crate::functions::CHARGE;
use crate::program::{Path, SLOT_MARK, Slot};
use crate::schema::Schema;
use crate::types::Type;

/// What the names of an expression can mean.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) env: &'a Env,
    pub(crate) schema: &'a Arc<Schema>,
    /// The package from which names are looked up, outwards.
    pub(crate) container: &'a str,
    pub(crate) variables: &'a [(&'a str, Type)],
}

/// A rewritten node and its type.
pub(super) type Typed = (IdedExpr, Type);

pub(super) struct Rewriter<'a> {
    pub(super) setting: Setting<'a>,
    pub(super) source: &'a str,
    pub(super) places: &'a SourceInfo,
    /// The variables of the loops around the node, innermost last.
    pub(super) locals: Vec<(String, Type)>,
    pub(super) slots: Vec<Slot>,
    pub(super) paths: Vec<Path>,
    /// The number of nodes so far, and how deep the current one is.
    pub(super) nodes: usize,
    pub(super) depth: usize,
    pub(super) max_depth: usize,
    /// The type of the list that was last added to a loop's accumulator, as `map` and `filter` do.
    pub(super) appended: Option<Type>,
    /// Rewrites a child node. It is a pointer so that the code for calls need not import its caller.
    pub(super) rewrite: fn(&mut Self, IdedExpr) -> Result<Typed>,
}

pub(super) fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

pub(super) fn call(name: &str, args: impl Into<Vec<IdedExpr>>) -> IdedExpr {
    node(Expr::Call(CallExpr { func_name: name.to_owned(), target: None, args: args.into() }))
}

pub(super) fn integer(value: i64) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Int(value.into())))
}

/// An error at a line and a column of the source, both counted from 1.
pub(super) fn error_at(line: usize, column: usize, problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Parse, problem.to_string()).at_line(line as u32, column as u32)
}

impl Rewriter<'_> {
    pub(super) fn child(&mut self, expr: IdedExpr) -> Result<Typed> {
        (self.rewrite)(self, expr)
    }

    /// An error at the node `id`.
    pub(super) fn fail(&self, id: u64, problem: impl std::fmt::Display) -> Error {
        let offset = self.places.offset_for(id).map_or(0, |(start, _)| start as usize);
        let before = self.source.get(..offset).unwrap_or(self.source);
        // The node of a selection is at its dot.
        let skip = usize::from(self.source[before.len()..].starts_with('.'));
        let line = before.rsplit('\n').next().unwrap_or_default();
        error_at(before.matches('\n').count() + 1, line.chars().count() + skip + 1, problem)
    }

    pub(super) fn slot(&mut self, slot: Slot) -> IdedExpr {
        self.slots.push(slot);
        node(Expr::Ident(format!("{SLOT_MARK}{}", self.slots.len() - 1)))
    }

    pub(super) fn slot_of(&self, expr: &IdedExpr) -> Option<&Slot> {
        Slot::of(&self.slots, expr)
    }

    pub(super) fn constant(&mut self, value: impl Val + 'static) -> IdedExpr {
        self.slot(Slot::Constant(Box::new(value)))
    }

    /// Charges for reading the value of `expr`, and `steps` for each of its elements.
    pub(super) fn charge(&mut self, expr: IdedExpr, steps: usize) -> IdedExpr {
        call(CHARGE, [self.slot(Slot::Budget), integer(steps as i64), expr])
    }

    /// An operand that is read whole. Inside a loop it is charged, unless its size is fixed.
    pub(super) fn operand(&mut self, (expr, of): Typed) -> IdedExpr {
        let is_free = match &expr.expr {
            // The interpreter appends in place only to an accumulator that it recognizes.
            Expr::Ident(name) if name.starts_with('@') => true,
            // The parts of a literal are charged themselves.
            Expr::List(_) | Expr::Map(_) | Expr::Literal(_) => true,
            _ => !of.is_compound() && !matches!(of, Type::String | Type::Bytes),
        };
        if is_free || self.locals.is_empty() { expr } else { self.charge(expr, 0) }
    }
}
