//! Option values in braces, which are in the text format.

use std::cell::RefCell;

use super::{Fault, Names};
use crate::Error;
use crate::compile::parse::Position;
use crate::descriptor::{Descriptor, FieldDescriptor, GenericDescriptor};
use crate::dynamic::DynamicMessage;
use crate::text::{Parser, Resolver, SingularOverwritePolicy};

/// Parses an option's value in braces. `text` is what follows the opening brace, which is at
/// `brace`.
pub(super) fn parse(
    text: &[u8],
    brace: Position,
    message_type: &Descriptor,
    names: &mut Names,
) -> Result<DynamicMessage, Fault> {
    let parser = Parser::default()
        .singular_overwrite_policy(SingularOverwritePolicy::ForbidSingularOverwrites);
    let mut builder = DynamicMessage::new_builder(message_type);
    let parsed = parser.merge_resolving(text, &mut builder, &InScope(RefCell::new(names)));
    parsed.and_then(|()| builder.into_message()).map_err(|error| {
        let message = format!("Invalid \"{}\": {}.", message_type.get_full_name(), error.message());
        (place(&error, brace), message)
    })
}

fn place(error: &Error, brace: Position) -> Position {
    match error.line().zip(error.column()) {
        Some((1, column)) => Position { column: brace.column.saturating_add(column), ..brace },
        Some((line, column)) => Position { line: brace.line + line - 1, column: column - 1 },
        None => brace,
    }
}

/// Finds the extensions and types that a value names in square brackets, by the scope rules of
/// .proto source.
struct InScope<'r, 'n, 'a>(RefCell<&'r mut Names<'n, 'a>>);

impl Resolver for InScope<'_, '_, '_> {
    fn find_extension(&self, extended: &Descriptor, name: &str) -> Option<FieldDescriptor> {
        let scope = extended.get_full_name().rsplit_once('.').map_or("", |(scope, _)| scope);
        match self.0.borrow_mut().element(name, scope).ok().filter(|_| !name.starts_with('.'))?? {
            GenericDescriptor::Field(field) => Some(field.clone()),
            // A MessageSet's extension may also be named by its message type.
            GenericDescriptor::Message(item) if extended.is_message_set() => {
                let holds_item = |field: &&FieldDescriptor| {
                    field.get_containing_type() == extended
                        && field.get_message_type() == Some(item)
                };
                item.get_extensions().iter().find(holds_item).cloned()
            }
            _ => None,
        }
    }

    fn find_any_type(&self, type_url: &str) -> Option<Descriptor> {
        let ("type.googleapis.com" | "type.googleprod.com", name) = type_url.split_once('/')?
        else {
            return None;
        };
        self.0.borrow_mut().element(name, "").ok()??.as_message().cloned()
    }
}
