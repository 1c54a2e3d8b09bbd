//! Parses an expression within its limits, and rewrites each kind of node.

use cel::IdedExpr;
use cel::common::ast::{
    ComprehensionExpr, EntryExpr, Expr, IdedEntryExpr, ListExpr, LiteralValue, MapEntryExpr,
    MapExpr, SelectExpr, StructExpr, operators,
};
use protomirror::Result;

use super::names::dotted;
use super::rewriter::{Rewriter, Setting, Typed, call, error_at, node};
use crate::program::{Program, Slot};
use crate::types::Type;

/// The limits on an expression: its bytes, the brackets and calls that are open at once, and the
/// levels of its tree, in which `a + b + c` has two.
const MAX_SOURCE_BYTES: usize = 16 << 10;
const MAX_NESTING: u16 = 32;
const MAX_DEPTH: usize = 100;

/// The stack that the parser may need. Its frames are large, most of all in a build for debugging.
const PARSER_STACK: usize = 32 << 20;

/// The program for `source`, and the type of its result.
pub(crate) fn compile(source: &str, setting: Setting<'_>) -> Result<(Program, Type)> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(error_at(
            1,
            1,
            format_args!("an expression may have at most {MAX_SOURCE_BYTES} bytes"),
        ));
    }
    stacker::maybe_grow(PARSER_STACK, PARSER_STACK, || {
        let parser = setting.env.parser().enable_ident_escape_syntax(true).error_recovery_limit(1);
        let parsed = parser.max_recursion_depth(MAX_NESTING).parse_with_source_info(source);
        let (tree, places) = &mut parsed.map_err(|errors| match errors.errors.first() {
            Some(it) => error_at(it.pos.0.max(1) as usize, it.pos.1.max(1) as usize, &it.msg),
            None => error_at(1, 1, "the expression is malformed"),
        })?;
        let (locals, slots, paths, nodes, depth, max_depth, appended) = Default::default();
        let mut rewriter = Rewriter {
            setting,
            source,
            places,
            locals,
            slots,
            paths,
            nodes,
            depth,
            max_depth,
            appended,
            rewrite: Rewriter::any,
        };
        let (tree, result) = rewriter.any(std::mem::take(tree))?;
        let Rewriter { slots, paths, max_depth: depth, .. } = rewriter;
        Ok((Program { tree, depth, slots, paths, schema: setting.schema.clone() }, result))
    })
}

impl Rewriter<'_> {
    fn any(&mut self, expr: IdedExpr) -> Result<Typed> {
        (self.nodes, self.depth) = (self.nodes + 1, self.depth + 1);
        self.max_depth = self.max_depth.max(self.depth);
        let id = expr.id;
        if self.depth > MAX_DEPTH {
            return Err(
                self.fail(id, format_args!("an expression may be at most {MAX_DEPTH} levels deep"))
            );
        }
        let name = dotted(&expr).filter(|it| {
            !it.contains('.') || !self.starts_with_variable(it.trim_start_matches('.'))
        });
        let rewritten = match (expr.expr, name) {
            (_, Some(name)) | (Expr::Ident(name), _) => self.name(id, &name),
            (Expr::Select(SelectExpr { operand, field, test }), _) => {
                self.any(*operand).and_then(|operand| self.select(id, operand, field, test))
            }
            (Expr::Literal(literal), _) => {
                let of = Type::of_declared(literal.to_val().get_type());
                Ok((node(Expr::Literal(literal)), of))
            }
            (Expr::Call(it), _) => self.call(id, it),
            (Expr::List(it), _) => self.list(it),
            (Expr::Map(it), _) => self.map(it),
            (Expr::Struct(it), _) => self.message(id, it),
            (Expr::Comprehension(it), _) => self.comprehension(id, *it),
            (Expr::Unspecified, _) => Err(self.fail(id, "the expression is malformed")),
        };
        self.depth -= 1;
        rewritten
    }

    /// Rewrites a part of a literal, and joins its type into `common`.
    fn part(
        &mut self,
        expr: IdedExpr,
        is_optional: bool,
        common: &mut Option<Type>,
    ) -> Result<IdedExpr> {
        let typed = self.any(expr)?;
        let of = if is_optional { Type::Dyn } else { typed.1.clone() };
        *common = Some(common.take().map_or(of.clone(), |it| it.join(of)));
        Ok(self.operand(typed))
    }

    fn list(&mut self, ListExpr { elements, optional_indices }: ListExpr) -> Result<Typed> {
        let mut common = None;
        let elements = (0..)
            .zip(elements)
            .map(|(at, it)| self.part(it, optional_indices.contains(&at), &mut common));
        let list = ListExpr { elements: elements.collect::<Result<_>>()?, optional_indices };
        Ok((node(Expr::List(list)), Type::List(common.unwrap_or(Type::Dyn).into())))
    }

    fn map(&mut self, MapExpr { mut entries }: MapExpr) -> Result<Typed> {
        let (mut keys, mut values) = (None, None);
        for entry in &mut entries {
            if let EntryExpr::MapEntry(MapEntryExpr { key, value, optional }) = &mut entry.expr {
                *key = self.part(std::mem::take(key), false, &mut keys)?;
                *value = self.part(std::mem::take(value), *optional, &mut values)?;
            }
        }
        let [keys, values] = [keys, values].map(|it| Box::new(it.unwrap_or(Type::Dyn)));
        Ok((node(Expr::Map(MapExpr { entries })), Type::Map(keys, values)))
    }

    /// Turns `Type{name: value}` into `constructor[{"name": value}]`.
    fn message(&mut self, id: u64, StructExpr { type_name, entries }: StructExpr) -> Result<Typed> {
        let (message_type, mut fields) = (self.message_type(id, &type_name)?, Vec::new());
        for IdedEntryExpr { id, expr } in entries {
            let EntryExpr::StructField(field) = expr else { continue };
            self.field(id, message_type, &field.field)?;
            let key = node(Expr::Literal(LiteralValue::String(field.field.into())));
            let entry = MapEntryExpr { key, value: field.value, optional: field.optional };
            fields.push(IdedEntryExpr { id, expr: EntryExpr::MapEntry(entry) });
        }
        let operands = [
            self.slot(Slot::Constructor(message_type.clone())),
            self.map(MapExpr { entries: fields })?.0,
        ];
        Ok((call(operators::INDEX, operands), Type::of_message(message_type)))
    }

    fn comprehension(&mut self, id: u64, mut it: ComprehensionExpr) -> Result<Typed> {
        let (range, of) = self.any(std::mem::take(&mut it.iter_range))?;
        let [first, second] = match (of, &it.iter_var2) {
            (Type::List(element), None) => [*element, Type::Dyn],
            (Type::List(element), Some(_)) => [Type::Int, *element],
            (Type::Map(key, value), _) => [*key, *value],
            (Type::Dyn, _) => [Type::Dyn, Type::Dyn],
            (of, _) => {
                return Err(self
                    .fail(id, format_args!("expected a list or a map to loop over, not a {of}")));
            }
        };
        let (init, accumulated) = self.any(std::mem::take(&mut it.accu_init))?;
        let (outer, nodes) = (self.locals.len(), self.nodes);
        self.locals
            .extend([(it.accu_var.clone(), accumulated.clone()), (it.iter_var.clone(), first)]);
        self.locals.extend(it.iter_var2.clone().map(|name| (name, second)));
        it.accu_init = self.operand((init, accumulated.clone()));
        it.loop_cond = self.any(std::mem::take(&mut it.loop_cond))?.0;
        it.loop_step = self.any(std::mem::take(&mut it.loop_step))?.0;
        it.iter_range = self.charge(range, self.nodes - nodes);
        self.locals.truncate(outer + 1);
        if let Some(element) = self.appended.take().filter(|_| matches!(accumulated, Type::List(_)))
        {
            self.locals[outer].1 = element;
        }
        let result;
        (it.result, result) = self.any(std::mem::take(&mut it.result))?;
        self.locals.truncate(outer);
        Ok((node(Expr::Comprehension(it.into())), result))
    }
}
