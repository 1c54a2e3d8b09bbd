//! The typed accessors that Java generates for each shape of field.

use protomirror::descriptor::FieldDescriptor;

use super::field_access::FieldAccess;
use super::site::{Argument, Kind, RT, Site};
use crate::names::members::Member;

/// The message, in a getter's body. A setter has it as `self.0`.
pub(super) const THIS: &str = "self";

/// Stands for the name of the same field's accessor with this pattern, which is not known yet.
pub(super) fn sibling(pattern: &str) -> String {
    format!("\x01{pattern}\x01")
}

const CHAINED: &str = "&mut Self";
const CHAINED_OR_FAILED: &str = "::protomirror::Result<&mut Self>";

pub(super) struct Accessor {
    /// The name, with `*` for the field's.
    pub(super) pattern: &'static str,
    pub(super) name: String,
    /// Whether it only reads, and so belongs to the message and its `OrBuilder` trait.
    pub(super) is_getter: bool,
    pub(super) parameters: Vec<(&'static str, String)>,
    pub(super) result: String,
    pub(super) body: String,
    /// Why Java deprecates this accessor for every field.
    pub(super) deprecation: Option<&'static str>,
}

pub(super) struct Accessors<'a> {
    pub(super) site: &'a Site<'a>,
    pub(super) list: Vec<Accessor>,
}

type Parameters<'a> = &'a [(&'static str, &'a str)];

const INDEX: (&str, &str) = ("index", "usize");

impl Accessors<'_> {
    fn add(
        &mut self,
        pattern: &'static str,
        is_getter: bool,
        parameters: Parameters<'_>,
        result: &str,
        body: String,
    ) {
        self.list.push(Accessor {
            pattern,
            name: String::new(),
            is_getter,
            parameters: parameters.iter().map(|(name, it)| (*name, (*it).to_owned())).collect(),
            result: result.to_owned(),
            body,
            deprecation: None,
        });
    }

    pub(super) fn getter(
        &mut self,
        pattern: &'static str,
        parameters: Parameters<'_>,
        result: &str,
        body: String,
    ) {
        self.add(pattern, true, parameters, result, body);
    }

    /// A builder's method that gives something other than the builder.
    pub(super) fn lender(
        &mut self,
        pattern: &'static str,
        parameters: Parameters<'_>,
        result: &str,
        body: String,
    ) {
        self.add(pattern, false, parameters, result, body);
    }

    pub(super) fn setter(
        &mut self,
        pattern: &'static str,
        parameters: Parameters<'_>,
        statements: String,
    ) {
        self.add(pattern, false, parameters, CHAINED, format!("{statements};\nself"));
    }

    /// A setter that takes a builder, and passes what that builds to the accessor `target`.
    fn setter_from(&mut self, pattern: &'static str, target: &str, parameters: Parameters<'_>) {
        let call = match parameters {
            [_] => "set_built(self, ",
            _ => "set_built_at(self, index, ",
        };
        let body = format!("{RT}::{call}value, Self::{})", sibling(target));
        self.add(pattern, false, parameters, CHAINED_OR_FAILED, body);
    }

    pub(super) fn deprecate_last(&mut self, reason: &'static str) {
        self.list.last_mut().into_iter().for_each(|last| last.deprecation = Some(reason));
    }

    pub(super) fn field(&mut self, field: &FieldDescriptor, member: &Member, rank: usize) {
        match field.get_map_key_field() {
            Some(key) => self.map(field, member, Kind::of(key)),
            None if field.is_repeated() => self.repeated(field, member, rank),
            None => self.singular(field, member, rank),
        }
    }

    fn singular(&mut self, field: &FieldDescriptor, member: &Member, rank: usize) {
        let (site, kind) = (self.site, self.site.kind(field));
        let access = FieldAccess::new(site, field, member);
        let (read_type, argument) = (site.read_type(kind, ""), site.argument(kind));
        let get = access.read(THIS, |it| Site::read(kind, it), &site.default(field));
        if field.has_presence() {
            self.getter("has_*", &[], "bool", access.is_set(THIS));
        }
        self.getter("get_*", &[], &read_type, get.clone());
        let set = access.set("self.0", &argument.stored("value"));
        self.setter("set_*", &[("value", &argument.rust_type)], set);
        self.setter("clear_*", &[], access.clear("self.0"));
        match kind {
            Kind::String => {
                self.getter("get_*_bytes", &[], "&[u8]", string_bytes(field, &format!("({get})")));
                self.put_string_bytes("set_*_bytes", rank);
            }
            Kind::OpenEnum(_) => {
                let default = field.get_default_value().as_enum().map_or(0, |it| it.get_number());
                let body = access.read(THIS, |it| format!("({it}).value()"), &default.to_string());
                self.getter("get_*_value", &[], "i32", body);
                let set = access.set("self.0", &Argument::enum_number().stored("value"));
                self.setter("set_*_value", &[("value", "i32")], set);
            }
            Kind::Message(message) => {
                let (builder, target) = (site.builder(message), access.message_mut("self.0"));
                self.getter("get_*_or_builder", &[], &read_type, get);
                self.setter_from("set_*_from", "set_*", &[("value", &format!("&{builder}"))]);
                let (child, value) = (sibling("get_*_builder"), argument.lent("value"));
                let merge = format!("{RT}::merge_same(self.{child}(), {value})");
                self.setter("merge_*", &[("value", &argument.rust_type)], merge);
                let child = format!("{RT}::builder_of::<{}>({target})", site.message(message));
                self.lender("get_*_builder", &[], &format!("&mut {builder}"), child);
            }
            _ => {}
        }
    }

    fn put_string_bytes(&mut self, pattern: &'static str, rank: usize) {
        let value = ("value", "impl ::core::convert::AsRef<[u8]>");
        let body = format!("{RT}::put_string_bytes(self, {rank}, value)");
        self.add(pattern, false, &[value], CHAINED_OR_FAILED, body);
    }

    fn repeated(&mut self, field: &FieldDescriptor, member: &Member, rank: usize) {
        let (site, kind) = (self.site, self.site.kind(field));
        let (ours, list) = (member.place(THIS), member.place("self.0"));
        let (argument, slice) = (site.argument(kind), format!("&[{}]", site.stored_type(kind)));
        let (value, stored) = (("value", argument.rust_type.as_str()), argument.stored("value"));
        let element = Site::read(kind, &format!("{ours}[index]"));
        self.getter("get_*_list", &[], &slice, format!("&{ours}"));
        self.getter("get_*_count", &[], "usize", format!("{ours}.len()"));
        self.getter("get_*", &[INDEX], &site.read_type(kind, ""), element.clone());
        self.setter("set_*", &[INDEX, value], format!("{list}[index] = {stored}"));
        self.setter("add_*", &[value], format!("{list}.push({stored})"));
        self.add_all("add_all_*", &site.item(kind), &list);
        self.setter("clear_*", &[], member.reset("self.0"));
        match kind {
            Kind::String => {
                self.getter("get_*_bytes", &[INDEX], "&[u8]", string_bytes(field, &element));
                self.put_string_bytes("add_*_bytes", rank);
            }
            Kind::OpenEnum(_) => {
                let (value, stored) = (("value", "i32"), Argument::enum_number().stored("value"));
                let numbers = format!("{ours}.iter().map(|value| value.value()).collect()");
                self.getter("get_*_value_list", &[], "::std::vec::Vec<i32>", numbers);
                self.getter("get_*_value", &[INDEX], "i32", format!("{ours}[index].value()"));
                self.setter("set_*_value", &[INDEX, value], format!("{list}[index] = {stored}"));
                self.setter("add_*_value", &[value], format!("{list}.push({stored})"));
                self.add_all("add_all_*_value", &Argument::enum_number(), &list);
            }
            Kind::Message(message) => {
                self.getter("get_*_or_builder_list", &[], &slice, format!("&{ours}"));
                self.getter("get_*_or_builder", &[INDEX], &site.read_type(kind, ""), element);
                self.setter("add_*_at", &[INDEX, value], format!("{list}.insert(index, {stored})"));
                self.setter("remove_*", &[INDEX], format!("{list}.remove(index)"));
                self.element_builders(&list, &site.builder(message));
            }
            _ => {}
        }
    }

    fn add_all(&mut self, pattern: &'static str, item: &Argument, list: &str) {
        let values = format!("impl ::core::iter::IntoIterator<Item = {}>", item.rust_type);
        let converted = format!("values.into_iter().map(|value| {})", item.stored("value"));
        self.setter(pattern, &[("values", &values)], format!("{list}.extend({converted})"));
    }

    fn element_builders(&mut self, list: &str, builder: &str) {
        let (borrowed, child) = (format!("&{builder}"), format!("&mut {builder}"));
        let value = ("value", borrowed.as_str());
        self.setter_from("set_*_from", "set_*", &[INDEX, value]);
        self.setter_from("add_*_from", "add_*", &[value]);
        self.setter_from("add_*_at_from", "add_*_at", &[INDEX, value]);
        let at_index = format!("{RT}::builder_of(&mut {list}[index])");
        self.lender("get_*_builder", &[INDEX], &child, at_index.clone());
        let pushed = format!("{RT}::builder_of({RT}::push_default(&mut {list}))");
        self.lender("add_*_builder", &[], &child, pushed);
        let inserted =
            format!("{list}.insert(index, ::core::default::Default::default());\n{at_index}");
        self.lender("add_*_builder_at", &[INDEX], &child, inserted);
        let all = format!("{RT}::builders_of(&mut {list})");
        self.lender("get_*_builder_list", &[], &format!("::std::vec::Vec<{child}>"), all);
    }
}

pub(super) fn may_hold_raw_bytes(field: &FieldDescriptor) -> bool {
    matches!(Kind::of(field), Kind::String) && !field.needs_utf8_check()
}

fn string_bytes(field: &FieldDescriptor, text: &str) -> String {
    match may_hold_raw_bytes(field) {
        true => format!("{RT}::string_bytes({THIS}, {}, {text})", protomirror::rt::rank(field)),
        false => format!("{text}.as_bytes()"),
    }
}
