//! The pass over the accessors by which stock reflection reaches a struct's fields.
//!
//! Stock reflection takes a map only as a `HashMap`, and protobuf-json-mapping knows a well-known
//! type only as rust-protobuf's struct. The accessors of such fields lend those types in place of ours.

use protomirror::descriptor::{Descriptor, FieldDescriptor};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprCall, Item, parse_quote};

use super::unexpected;
use crate::{Result, builtin};

/// Runs while the items have their placeholders, in which a field's name has its index.
pub(super) fn rewrite(items: &mut [Item], message: &Descriptor) -> Result<()> {
    let fields = message.get_fields();
    let mut pass = Rewrite { fields, count: 0 };
    items.iter_mut().for_each(|item| pass.visit_item_mut(item));
    let expected = fields.iter().filter(|field| field.is_map_field() || is_well_known(field));
    (pass.count == expected.count())
        .then_some(())
        .ok_or_else(|| unexpected("a field has no accessor"))
}

struct Rewrite<'a> {
    fields: &'a [FieldDescriptor],
    /// How many accessors have been rewritten.
    count: usize,
}

impl VisitMut for Rewrite<'_> {
    fn visit_expr_call_mut(&mut self, call: &mut ExprCall) {
        match self.rewrite(call) {
            Some(()) => self.count += 1,
            None => visit_mut::visit_expr_call_mut(self, call),
        }
    }
}

impl Rewrite<'_> {
    /// Rewrites `call`, if it makes the accessor of a field that needs it.
    fn rewrite(&self, call: &mut ExprCall) -> Option<()> {
        let Expr::Path(function) = &mut *call.func else { return None };
        let Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(name), .. }) = call.args.first()? else {
            return None;
        };
        let field = self.fields.get(name.value().strip_prefix("zf")?.parse::<usize>().ok()?)?;
        let member = syn::Ident::new(&name.value(), name.span());
        let (get, get_mut): (Expr, Expr) = match (field.is_map_field(), is_well_known(field)) {
            (false, false) => return None,
            (true, false) => {
                (parse_quote!(m.#member.as_stock()), parse_quote!(m.#member.as_stock_mut()))
            }
            (true, true) => (
                parse_quote!(::protomirror::rt::lend_map(&m.#member)),
                parse_quote!(::protomirror::rt::lend_map_mut(&mut m.#member)),
            ),
            (false, true) if field.is_repeated() => {
                let full_name = field.get_full_name();
                (
                    parse_quote!(::protomirror::rt::lend_list(&m.#member)),
                    parse_quote!(::protomirror::rt::refuse_edit(#full_name)),
                )
            }
            (false, true) => {
                let syn::PathArguments::AngleBracketed(types) =
                    &function.path.segments.last()?.arguments
                else {
                    return None;
                };
                let (value_type, number) = (types.args.last()?, field.get_number());
                *call = parse_quote!(::protomirror::rt::well_known_accessor::<Self, #value_type, #number>(#name));
                return Some(());
            }
        };
        let mut closures = call.args.iter_mut().skip(1);
        for body in [get, get_mut] {
            let Expr::Closure(closure) = closures.next()? else { return None };
            *closure.body = body;
        }
        Some(())
    }
}

/// Whether the field's values are of a type that stock reflection knows as rust-protobuf's struct.
fn is_well_known(field: &FieldDescriptor) -> bool {
    let value_type = field.get_map_value_field().unwrap_or(field).get_message_type();
    value_type.is_some_and(|it| builtin::stock_module(it.get_file()).is_some())
}
