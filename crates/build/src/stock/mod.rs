//! rust-protobuf's part of the code: the structs, enums, accessors and reflection data.
//!
//! Its generator fails on many awkward names, so it is shown only placeholders, a few messages at
//! a time. [`rework`] then puts in the real names and paths, and swaps in our own parts.

mod accessors;
mod boxing;
mod by_path;
mod lower;
mod rename;
mod rework;

use std::collections::HashMap;
use std::fs;

use protobuf_codegen::gen_and_write::gen_and_write;
use protobuf_codegen::{Customize, CustomizeCallback};
use protobuf_parse::ProtoPathBuf;
use protomirror::descriptor::FileDescriptor;
pub(crate) use rework::Reworker;

use crate::names::spelling::capitalized;
use crate::options::Options;
use crate::{Error, Result};

/// rust-protobuf's items for one file, by the placeholder of the type that they belong to.
pub(crate) struct StockItems {
    items: HashMap<String, Vec<syn::Item>>,
    placeholders: lower::Placeholders,
}

struct NoCustomization;

impl CustomizeCallback for NoCustomization {}

impl StockItems {
    pub(crate) fn generate(file: &FileDescriptor, options: &Options) -> Result<Self> {
        let (parts, placeholders) = lower::lower(file, options);
        let folder =
            tempfile::tempdir().map_err(|error| Error::io(&std::env::temp_dir(), error))?;
        let input = [ProtoPathBuf::new(format!("{}.proto", lower::FILE)).map_err(Error::new)?];
        let output = folder.path().join(format!("{}.rs", lower::FILE));
        let customize = Customize::default().gen_mod_rs(false);
        let mut items = HashMap::new();
        for part in parts {
            gen_and_write(
                &part,
                "protomirror",
                &input,
                folder.path(),
                &customize,
                &NoCustomization,
            )
            .map_err(Error::new)?;
            let source = fs::read_to_string(&output).map_err(|error| Error::io(&output, error))?;
            sort_by_owner(syn::parse_file(&source).map_err(unexpected)?.items, "", &mut items);
        }
        Ok(Self { items, placeholders })
    }

    fn take(&mut self, owner: &str) -> Result<Vec<syn::Item>> {
        self.items.remove(owner).ok_or_else(|| unexpected(format_args!("nothing for {owner}")))
    }
}

/// The items that belong to no type hold the descriptor of the placeholders, and are left out.
fn sort_by_owner(
    items: Vec<syn::Item>,
    outer: &str,
    by_owner: &mut HashMap<String, Vec<syn::Item>>,
) {
    for item in items {
        let owner = match item {
            syn::Item::Struct(ref item) => Some(item.ident.to_string()),
            syn::Item::Enum(ref item) => Some(item.ident.to_string()),
            syn::Item::Impl(ref item) => type_name(&item.self_ty),
            syn::Item::Mod(ref module) if module.ident == "exts" => Some("exts".to_owned()),
            syn::Item::Mod(module) => {
                let message = format!("{}::", capitalized(&module.ident.to_string()));
                sort_by_owner(module.content.map_or(Vec::new(), |(_, it)| it), &message, by_owner);
                continue;
            }
            _ => None,
        };
        if let Some(owner) = owner {
            by_owner.entry(format!("{outer}{owner}")).or_default().push(item);
        }
    }
}

fn type_name(rust_type: &syn::Type) -> Option<String> {
    match rust_type {
        syn::Type::Reference(reference) => type_name(&reference.elem),
        syn::Type::Path(path) => Some(path.path.segments.last()?.ident.to_string()),
        _ => None,
    }
}

fn unexpected(what: impl std::fmt::Display) -> Error {
    Error::new(format_args!("protobuf-codegen's output is not as expected: {what}"))
}
