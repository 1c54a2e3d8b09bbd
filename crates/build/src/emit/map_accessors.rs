//! The typed accessors that Java generates for a map.

use protomirror::descriptor::FieldDescriptor;

use super::accessors::{Accessors, THIS};
use super::site::{Argument, Kind, REDACTED, RT, Site};
use crate::names::members::Member;

/// A map field and the spellings of its key.
struct MapField<'a> {
    field: &'a FieldDescriptor,
    /// The map, in a getter and in a builder's method.
    ours: String,
    map: String,
    /// The type of a key that is looked up, and that key as `get` takes it.
    lookup_type: String,
    borrowed: &'static str,
    key: Argument,
    item_key: Argument,
}

impl Accessors<'_> {
    pub(super) fn map(&mut self, field: &FieldDescriptor, member: &Member, key_kind: Kind<'_>) {
        let (site, kind) = (self.site, self.site.kind(field));
        let map_of =
            |value: &str| format!("::protomirror::Map<{}, {value}>", site.stored_type(key_kind));
        let this = MapField {
            field,
            ours: member.place(THIS),
            map: member.place("self.0"),
            lookup_type: site.read_type(key_kind, ""),
            borrowed: if let Kind::String = key_kind { "key" } else { "&key" },
            key: site.argument(key_kind),
            item_key: site.item(key_kind),
        };
        let MapField { ours, map, borrowed, .. } = &this;
        let (lookup, map_type) = (("key", &*this.lookup_type), map_of(&site.stored_type(kind)));
        self.getter("get_*_count", &[], "usize", format!("{ours}.len()"));
        self.getter("contains_*", &[lookup], "bool", format!("{ours}.contains_key({borrowed})"));
        self.getter("get_*_map", &[], &format!("&{map_type}"), format!("&{ours}"));
        self.getter("get_*", &[], &format!("&{map_type}"), format!("&{ours}"));
        self.deprecate_last("use the getter whose name ends in `_map`");
        self.lender("get_mutable_*", &[], &format!("&mut {map_type}"), format!("&mut {map}"));
        self.deprecate_last("use the `put_`, `remove_` and `clear_` methods");
        self.setter("remove_*", &[lookup], format!("{map}.remove({borrowed})"));
        self.setter("clear_*", &[], member.reset("self.0"));
        let read = (site.read_type(kind, "'a "), Site::read(kind, "*value"));
        self.map_getters(&this, ["get_*_or_default", "get_*_or_throw"], read);
        self.map_setters(&this, ["put_*", "put_all_*"], [site.argument(kind), site.item(kind)]);
        match kind {
            Kind::OpenEnum(_) => {
                let numbers = format!(
                    "{ours}.iter().map(|(key, value)| (key.clone(), value.value())).collect()"
                );
                self.getter("get_*_value_map", &[], &map_of("i32"), numbers);
                let read = ("i32".to_owned(), "value.value()".to_owned());
                self.map_getters(&this, ["get_*_value_or_default", "get_*_value_or_throw"], read);
                let numbers = [Argument::enum_number(), Argument::enum_number()];
                self.map_setters(&this, ["put_*_value", "put_all_*_value"], numbers);
            }
            Kind::Message(message) => {
                let (key, new) = (this.key.stored("key"), "::core::default::Default::default");
                let child =
                    format!("{RT}::builder_of({RT}::value_or_insert(&mut {map}, {key}, {new}))");
                let builder = format!("&mut {}", site.builder(message));
                self.lender(
                    "put_*_builder_if_absent",
                    &[("key", &this.key.rust_type)],
                    &builder,
                    child,
                );
            }
            _ => {}
        }
    }

    /// The getters of a value, which is given as a type and an expression.
    fn map_getters(
        &mut self,
        this: &MapField<'_>,
        [or_default, or_throw]: [&'static str; 2],
        (read_type, read): (String, String),
    ) {
        let (lookup, default) = (("key", &*this.lookup_type), ("default", &*read_type));
        let found = format!("{}.get({}).map(|value| {read})", this.ours, this.borrowed);
        self.getter(
            or_default,
            &[lookup, default],
            &read_type,
            format!("{found}.unwrap_or(default)"),
        );
        let shown = if this.field.is_sensitive() { REDACTED } else { "&key" };
        let missing = format!("{RT}::missing_key({:?}, {shown})", this.field.get_full_name());
        let result = format!("::protomirror::Result<{read_type}>");
        self.getter(or_throw, &[lookup], &result, format!("{found}.ok_or_else(|| {missing})"));
    }

    fn map_setters(
        &mut self,
        this: &MapField<'_>,
        [put, put_all]: [&'static str; 2],
        [value, item]: [Argument; 2],
    ) {
        let insert = |key: &Argument, value: &Argument| {
            format!("{}.insert({}, {})", this.map, key.stored("key"), value.stored("value"))
        };
        let parameters = [("key", &*this.key.rust_type), ("value", &*value.rust_type)];
        self.setter(put, &parameters, insert(&this.key, &value));
        let pair = format!("({}, {})", this.item_key.rust_type, item.rust_type);
        let entries = format!("impl ::core::iter::IntoIterator<Item = {pair}>");
        let each = format!("for (key, value) in entries {{ {}; }}", insert(&this.item_key, &item));
        self.setter(put_all, &[("entries", &entries)], each);
    }
}
