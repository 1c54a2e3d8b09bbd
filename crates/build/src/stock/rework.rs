//! The passes over rust-protobuf's items. Each fails if it does not find what it is there to change.

use protomirror::descriptor::{EnumDescriptor, FieldDescriptor, FileDescriptor};
use syn::visit_mut::VisitMut;
use syn::{Attribute, ImplItem, ImplItemFn, Item, parse_quote};

use super::rename::{OwnNames, Rename};
use super::{StockItems, accessors, by_path, lower, unexpected};
use crate::code::docs;
use crate::emit::{MessagePlan, field_docs, has_secrets};
use crate::names::spelling::Scope;
use crate::names::{Names, RustPath};
use crate::options::Options;
use crate::{Result, builtin};

/// Turns rust-protobuf's items for a file into ours, as source.
pub(crate) struct Reworker<'a> {
    stock: StockItems,
    file: &'a FileDescriptor,
    names: &'a Names,
    options: &'a Options,
}

impl<'a> Reworker<'a> {
    pub(crate) fn new(
        file: &'a FileDescriptor,
        names: &'a Names,
        options: &'a Options,
    ) -> Result<Self> {
        Ok(Self { stock: StockItems::generate(file, options)?, file, names, options })
    }

    /// A message's struct with its accessors and reflection, and then the enum of each oneof.
    pub(crate) fn message(&mut self, plan: &MessagePlan<'_>) -> Result<(String, Vec<String>)> {
        let message = plan.descriptor;
        let placeholder = self.stock.placeholders.message(message);
        let mut own = self.own_names(plan);
        own.strings.insert(placeholder.clone(), self.relative_name(message.get_full_name()));
        let mut items = self.stock.take(&placeholder)?;
        drop_impls(&mut items, &["Message", "Display"])?;
        // rust-protobuf derives this one, but writes it out for a very wide struct.
        items.retain(|item| !implements(item, "PartialEq"));
        let has_stock_copy = builtin::stock_module(self.file).is_some();
        swap_field_types(&mut items, has_stock_copy)?;
        share_presence_methods(&mut items);
        if has_stock_copy {
            drop_impls(&mut items, &["MessageFull", "ProtobufValue"])?;
            drop_reflection_data(&mut items);
        } else {
            open_reflection_data(&mut items)?;
            accessors::rewrite(&mut items, message)?;
        }
        self.rename(&mut items, &own, &plan.site.from)?;
        apply_defaults(&mut items, plan, &own)?;
        by_path::share_fields(&mut items, plan)?;
        document_struct(&mut items, plan);
        by_path::annotate_struct(&mut items, plan, self.options)?;
        let mut oneofs = Vec::new();
        for oneof in message.get_real_oneofs() {
            let mut items = self.stock.take(&format!("{placeholder}::Zo{}", oneof.get_index()))?;
            let module = self.names.message(message).module.as_ref().unwrap_or(&plan.site.from);
            if has_stock_copy {
                drop_impls(&mut items, &["OneofFull"])?;
                drop_reflection_data(&mut items);
            }
            if has_secrets(oneof) {
                drop_derived_debug(&mut items)?;
            }
            self.rename(&mut items, &own, module)?;
            let summary = format!("The member of the oneof `{}` that is set.", oneof.get_name());
            let variants = oneof.get_fields().iter().map(field_docs);
            document_enum(&mut items, &docs(&summary, oneof.get_source_location()), variants);
            let members = oneof.get_fields().iter().map(|it| it.get_full_name());
            by_path::annotate_enum(&mut items, oneof.get_full_name(), members, self.options)?;
            oneofs.push(unparse(items));
        }
        Ok((unparse(items), oneofs))
    }

    pub(crate) fn enumeration(
        &mut self,
        enum_type: &EnumDescriptor,
        from: &RustPath,
    ) -> Result<String> {
        let placeholder = self.stock.placeholders.enumeration(enum_type);
        let mut own = self.file_names();
        own.strings.insert(placeholder.clone(), self.relative_name(enum_type.get_full_name()));
        for (index, value) in enum_type.get_values().iter().enumerate() {
            own.strings.insert(format!("{placeholder}v{index}"), value.get_name().to_owned());
        }
        let mut items = self.stock.take(&placeholder)?;
        match builtin::stock_module(self.file) {
            Some(_) => drop_reflection_data(&mut items),
            None => open_reflection_data(&mut items)?,
        }
        self.rename(&mut items, &own, from)?;
        set_name_constant(&mut items, enum_type.get_name())?;
        let summary = format!("The enum `{}`.", enum_type.get_full_name());
        let variants = enum_type.get_values().iter().map(|value| {
            docs(
                &format!("`{} = {};`", value.get_name(), value.get_number()),
                value.get_source_location(),
            )
        });
        document_enum(&mut items, &docs(&summary, enum_type.get_source_location()), variants);
        let values = enum_type.get_values().iter().map(|it| it.get_full_name());
        by_path::annotate_enum(&mut items, enum_type.get_full_name(), values, self.options)?;
        Ok(unparse(items))
    }

    /// rust-protobuf's own extension identifiers, for the file's module.
    pub(crate) fn extensions(&mut self) -> Result<String> {
        let (mut own, mut taken) = (OwnNames::default(), Scope::default());
        for (index, extension) in lower::stock_extensions(self.file).enumerate() {
            own.identifiers.insert(format!("zx{index}"), taken.claim(extension.get_name()));
        }
        if own.identifiers.is_empty() {
            return Ok(String::new());
        }
        let mut items = self.stock.take("exts")?;
        self.rename(&mut items, &own, &self.names.file(self.file).module.join("exts"))?;
        Ok(unparse(items))
    }

    fn relative_name(&self, full_name: &str) -> String {
        full_name[self.file.get_package().len()..].trim_start_matches('.').to_owned()
    }

    fn file_names(&self) -> OwnNames {
        let function = self.names.file(self.file).module.join("file_descriptor");
        OwnNames { places: [("file_descriptor".to_owned(), function)].into(), ..Default::default() }
    }

    /// Java's accessors have their names already, and rust-protobuf's take what is left.
    fn own_names(&self, plan: &MessagePlan<'_>) -> OwnNames {
        let (mut own, mut methods) = (self.file_names(), plan.message_methods());
        for (index, field) in plan.descriptor.get_fields().iter().enumerate() {
            let (member, name) = (&plan.members[index], field.get_name());
            own.strings.insert(format!("zf{index}"), name.to_owned());
            own.identifiers.insert(format!("zf{index}"), member.field.clone());
            own.identifiers.extend(member.variant.clone().map(|it| (format!("Zf{index}"), it)));
            own.identifiers
                .extend(plan.accessor(field, "has_*").map(|it| (format!("has_zf{index}"), it)));
            for prefix in ["", "clear_", "set_", "mut_", "take_"] {
                let placeholder =
                    format!("{}zf{index}", if prefix.is_empty() { GETTER } else { prefix });
                own.identifiers.insert(placeholder, methods.claim(&format!("{prefix}{name}")));
            }
            if let Some(oneof) = field.get_real_containing_oneof() {
                let at = oneof.get_index();
                own.strings.insert(format!("zo{at}"), oneof.get_name().to_owned());
                own.identifiers.insert(format!("zo{at}"), member.field.clone());
                own.places.insert(format!("Zo{at}"), self.names.oneof(oneof).oneof.clone());
            }
        }
        own
    }

    fn rename(&self, items: &mut [Item], own: &OwnNames, from: &RustPath) -> Result<()> {
        let placeholders = &self.stock.placeholders;
        let mut rename = Rename { names: self.names, placeholders, from, own, failure: None };
        for item in items {
            TellGettersFromFields.visit_item_mut(item);
            rename.visit_item_mut(item);
        }
        rename.failure.map_or(Ok(()), Err)
    }
}

/// The prefix that marks a getter's placeholder, since it may need another name than its field.
const GETTER: &str = "getter_";

struct TellGettersFromFields;

impl TellGettersFromFields {
    fn mark(ident: &mut syn::Ident) {
        if ident.to_string().starts_with("zf") {
            *ident = syn::Ident::new(&format!("{GETTER}{ident}"), ident.span());
        }
    }
}

impl VisitMut for TellGettersFromFields {
    fn visit_signature_mut(&mut self, signature: &mut syn::Signature) {
        Self::mark(&mut signature.ident);
    }

    fn visit_expr_path_mut(&mut self, expression: &mut syn::ExprPath) {
        expression.path.segments.iter_mut().skip(1).for_each(|it| Self::mark(&mut it.ident));
    }
}

fn unparse(items: Vec<Item>) -> String {
    prettyplease::unparse(&syn::File { shebang: None, attrs: Vec::new(), items })
}

fn impl_items(items: &mut [Item]) -> impl Iterator<Item = &mut Vec<ImplItem>> {
    items
        .iter_mut()
        .filter_map(|it| if let Item::Impl(it) = it { Some(&mut it.items) } else { None })
}

fn methods(items: &mut [Item]) -> impl Iterator<Item = &mut ImplItemFn> {
    impl_items(items)
        .flatten()
        .filter_map(|it| if let ImplItem::Fn(it) = it { Some(it) } else { None })
}

/// Makes way for our codec and our text format.
fn drop_impls(items: &mut Vec<Item>, traits: &[&str]) -> Result<()> {
    let before = items.len();
    items.retain(|item| !traits.iter().any(|name| implements(item, name)));
    let missing = || unexpected(format_args!("no impl of each of {traits:?}"));
    (before - items.len() == traits.len()).then_some(()).ok_or_else(missing)
}

fn implements(item: &Item, name: &str) -> bool {
    matches!(item, Item::Impl(syn::ItemImpl { trait_: Some((_, path, _)), .. })
        if path.segments.last().is_some_and(|last| last.ident == name))
}

fn drop_derived_debug(items: &mut [Item]) -> Result<()> {
    let Some(Item::Enum(item)) = items.first_mut() else { return Err(unexpected("no enum")) };
    item.attrs.retain(|attribute| !attribute.path().is_ident("derive"));
    item.attrs.push(parse_quote!(#[derive(Clone, PartialEq)]));
    Ok(())
}

/// Gives maps and `special_fields` our types, and leaves `Clone`, `Debug` and equality to us.
fn swap_field_types(items: &mut [Item], has_stock_copy: bool) -> Result<()> {
    let Some(Item::Struct(item)) = items.first_mut() else { return Err(unexpected("no struct")) };
    item.attrs = vec![parse_quote!(#[derive(Default)])];
    let mut has_special_fields = false;
    for field in &mut item.fields {
        let syn::Type::Path(syn::TypePath { path, .. }) = &mut field.ty else { continue };
        let Some(syn::PathSegment { ident, arguments }) = path.segments.last() else { continue };
        if ident == "HashMap" {
            *path = parse_quote!(::protomirror::Map #arguments);
        } else if ident == "SpecialFields" {
            *path = match has_stock_copy {
                true => parse_quote!(::protomirror::rt::WellKnownSpecialFields),
                false => parse_quote!(::protomirror::SpecialFields),
            };
            has_special_fields = true;
        }
    }
    has_special_fields.then_some(()).ok_or_else(|| unexpected("no special_fields"))
}

/// `has_x` means the same to Java and to rust-protobuf, so Java's serves for both.
fn share_presence_methods(items: &mut [Item]) {
    let is_has = |it: &ImplItem| matches!(it, ImplItem::Fn(it) if it.sig.ident.to_string().starts_with("has_"));
    impl_items(items).for_each(|items| items.retain(|item| !is_has(item)));
}

/// Stock reflection has rust-protobuf's own descriptor for a file of which that has a copy.
fn drop_reflection_data(items: &mut [Item]) {
    let is_data = |it: &ImplItem| matches!(it, ImplItem::Fn(it) if is_reflection_data(it));
    impl_items(items).for_each(|items| items.retain(|item| !is_data(item)));
}

fn is_reflection_data(method: &ImplItemFn) -> bool {
    method.sig.ident.to_string().ends_with("_descriptor_data")
}

/// The file's module gathers the reflection data from wherever the types now are.
fn open_reflection_data(items: &mut [Item]) -> Result<()> {
    let data = methods(items).find(|it| is_reflection_data(it));
    data.ok_or_else(|| unexpected("no reflection data"))?.vis = parse_quote!(pub(crate));
    Ok(())
}

/// rust-protobuf was shown no defaults, so its getter of a field with one calls Java's.
fn apply_defaults(items: &mut [Item], plan: &MessagePlan<'_>, own: &OwnNames) -> Result<()> {
    let with_defaults = plan.descriptor.get_fields().iter().filter(|it| it.has_default_value());
    for field in with_defaults {
        let name = &own.identifiers[&format!("{GETTER}zf{}", field.get_index())];
        let getter = methods(items).find(|method| method.sig.ident == name);
        if let Some((getter, ours)) = getter.zip(plan.accessor(field, "get_*")) {
            let known = if is_open_enum(field) { ".unwrap_or_default()" } else { "" };
            getter.block =
                syn::parse_str(&format!("{{ self.{ours}(){known} }}")).map_err(unexpected)?;
        }
    }
    Ok(())
}

fn is_open_enum(field: &FieldDescriptor) -> bool {
    field.get_enum_type().is_some() && !field.legacy_enum_field_treated_as_closed()
}

fn set_name_constant(items: &mut [Item], name: &str) -> Result<()> {
    let constant = impl_items(items).flatten().find_map(|item| match item {
        ImplItem::Const(constant) if constant.ident == "NAME" => Some(constant),
        _ => None,
    });
    constant.ok_or_else(|| unexpected("an enum has no NAME"))?.expr = parse_quote!(#name);
    Ok(())
}

fn prepend_docs(attributes: &mut Vec<Attribute>, lines: &[String]) {
    attributes.splice(..0, lines.iter().map(|line| parse_quote!(#[doc = #line])));
}

fn document_struct(items: &mut [Item], plan: &MessagePlan<'_>) {
    let Some(Item::Struct(item)) = items.first_mut() else { return };
    let summary = format!("The message `{}`.", plan.descriptor.get_full_name());
    prepend_docs(&mut item.attrs, &docs(&summary, plan.descriptor.get_source_location()));
    // rust-protobuf declares the plain fields first, in order.
    let fields = plan.descriptor.get_fields().iter();
    let plain = fields.filter(|field| field.get_real_containing_oneof().is_none());
    for (field, declared) in item.fields.iter_mut().zip(plain) {
        prepend_docs(&mut field.attrs, &field_docs(declared));
    }
}

fn document_enum(items: &mut [Item], docs: &[String], variants: impl Iterator<Item = Vec<String>>) {
    let Some(Item::Enum(item)) = items.first_mut() else { return };
    prepend_docs(&mut item.attrs, docs);
    item.variants
        .iter_mut()
        .zip(variants)
        .for_each(|(it, docs)| prepend_docs(&mut it.attrs, &docs));
}
