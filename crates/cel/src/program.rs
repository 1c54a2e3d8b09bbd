//! A compiled expression: its rewritten syntax tree, and the table of what the tree refers to.

use std::sync::Arc;

use cel::IdedExpr;
use cel::common::ast::Expr;
use cel::common::value::Val;
use protomirror::descriptor::{Descriptor, FieldDescriptor};

use crate::schema::Schema;

/// The start of a name in the tree that stands for a [`Slot`]. The slot's index follows it. No name
/// that a user writes can start so.
pub(crate) const SLOT_MARK: char = '$';

pub(crate) struct Program {
    pub(crate) tree: IdedExpr,
    /// The number of levels that the tree had before it was rewritten.
    pub(crate) depth: usize,
    pub(crate) slots: Vec<Slot>,
    pub(crate) paths: Vec<Path>,
    pub(crate) schema: Arc<Schema>,
}

pub(crate) enum Slot {
    /// The variable at this position, or what the path at this index leads to in it.
    Variable(usize, usize),
    Constant(Box<dyn Val>),
    /// A message type that makes a message when it is indexed by a map of fields.
    Constructor(Descriptor),
    /// The budget of the evaluation.
    Budget,
}

impl Slot {
    /// The one of `slots` that `expr` stands for.
    pub(crate) fn of<'s>(slots: &'s [Self], expr: &IdedExpr) -> Option<&'s Self> {
        let Expr::Ident(name) = &expr.expr else { return None };
        slots.get(name.strip_prefix(SLOT_MARK)?.parse::<usize>().ok()?)
    }
}

/// Fields that lead down from a message, as in `a.b.c`.
#[derive(Clone, Default)]
pub(crate) struct Path {
    pub(crate) fields: Vec<FieldDescriptor>,
    /// Whether it gives the presence of the last field, and not its value.
    pub(crate) is_test: bool,
}
