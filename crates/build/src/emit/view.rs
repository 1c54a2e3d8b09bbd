//! A message's view: the struct's getters under the same names, over an arena.

use protomirror::descriptor::{Descriptor, FieldDescriptor, OneofDescriptor};
use protomirror::rt::rank;

use super::accessors::may_hold_raw_bytes;
use super::message::{MessagePlan, case_names, java_name};
use super::site::{Kind, REDACTED, RT, Site};
use crate::builtin;
use crate::code::{Code, byte_string, docs};

const VIEW: &str = "::protomirror::view";
const MESSAGE_REF: &str = "::protomirror::reflect::MessageRef<'a>";

/// A getter's parameters after `self`, its result and its body.
struct Getter(String, String, String);

impl Site<'_> {
    /// The path of a type's view, if it has one here. Another crate's views are not known.
    pub(super) fn view(&self, message: &Descriptor) -> Option<String> {
        let file = message.get_file();
        let is_chosen =
            self.names.file(file).home.is_local() && self.options.has_view(message.get_full_name());
        (is_chosen || builtin::stock_module(file).is_some())
            .then(|| self.path(&self.names.message(message).view))
    }

    /// The type in which a view holds one value.
    fn element(&self, kind: Kind<'_>) -> String {
        match kind {
            Kind::Message(it) => {
                self.view(it).map_or(MESSAGE_REF.to_owned(), |view| format!("{view}<'a>"))
            }
            Kind::String | Kind::Bytes => self.read_type(kind, "'a "),
            _ => self.stored_type(kind),
        }
    }
}

impl MessagePlan<'_> {
    pub(super) fn view(&self, code: &mut Code) {
        let Some(view) = self.site.view(self.descriptor) else { return };
        let message = self.site.message(self.descriptor);
        code.gap();
        code.block(format_args!("{RT}::view!"), |code| {
            let summary = format!("Reads a [`{message}`](struct@{message}) in place.");
            code.docs(&docs(&summary, self.descriptor.get_source_location()));
            code.line(format_args!("{view}, {message}"));
        });
        if self.descriptor.is_extendable() {
            code.line(format_args!(
                "impl ::protomirror::reflect::ExtendableOrBuilder<{message}> for {view}<'_> {{}}"
            ));
        }
        let (fields, oneofs) = (self.descriptor.get_fields(), self.descriptor.get_real_oneofs());
        code.gap();
        code.block(format_args!("impl<'a> {view}<'a>"), |code| {
            for (index, group) in self.groups.iter().enumerate() {
                for accessor in
                    group.accessors.iter().filter(|it| it.is_getter && it.deprecation.is_none())
                {
                    let getter = match fields.get(index) {
                        Some(field) => FieldView::new(field, self.site).getter(accessor.pattern),
                        None => Some(case_getter(&oneofs[index - fields.len()], self.site)),
                    };
                    let Some(Getter(parameters, result, body)) = getter else { continue };
                    group.attributes(accessor, code);
                    code.line(format_args!(
                        "#[doc(alias = \"{}\")]\n#[inline]",
                        java_name(accessor)
                    ));
                    let head = format!("pub fn {}(self{parameters}) -> {result}", accessor.name);
                    code.block(head, |code| code.line(body));
                }
            }
        });
    }
}

fn case_getter(oneof: &OneofDescriptor, site: &Site<'_>) -> Getter {
    let (case, (names, not_set)) = (site.path(&site.names.oneof(oneof).case), case_names(oneof));
    let arm = |(field, name)| format!("    () if self.0.has({}) => {case}::{name},\n", rank(field));
    let arms: String = oneof.get_fields().iter().zip(names).map(arm).collect();
    Getter(
        String::new(),
        case.clone(),
        format!("match () {{\n{arms}    () => {case}::{not_set},\n}}"),
    )
}

struct FieldView<'a> {
    field: &'a FieldDescriptor,
    site: &'a Site<'a>,
    rank: usize,
    /// Of the field, of its elements, or of its map's values.
    kind: Kind<'a>,
}

impl<'a> FieldView<'a> {
    fn new(field: &'a FieldDescriptor, site: &'a Site<'a>) -> Self {
        Self {
            field,
            site,
            rank: rank(field),
            kind: Kind::of(field.get_map_value_field().unwrap_or(field)),
        }
    }

    /// `None` for those that serve only builders. An enum's `_value` forms read it as a number.
    fn getter(&self, pattern: &str) -> Option<Getter> {
        if let Some(rest) = pattern.strip_prefix("get_*_value") {
            return Self { kind: Kind::Number("i32"), ..*self }.getter(&format!("get_*{rest}"));
        }
        match self.field.get_map_key_field() {
            Some(key) => self.map_getter(Kind::of(key), pattern),
            None if self.field.is_repeated() => self.list_getter(pattern),
            None => self.singular_getter(pattern),
        }
    }

    /// What a getter gives for one value, and the expression for the element `value`.
    fn read(&self, value: &str) -> (String, String) {
        match self.kind {
            Kind::ClosedEnum(_) | Kind::OpenEnum(_) => {
                (self.site.read_type(self.kind, ""), Site::read(self.kind, value))
            }
            _ => (self.site.element(self.kind), value.to_owned()),
        }
    }

    fn singular_getter(&self, pattern: &str) -> Option<Getter> {
        let Self { field, site, rank, kind } = *self;
        let found = format!("self.0.get::<{}>({rank})", site.element(kind));
        let default = field.get_default_value();
        let get = match (kind, default.as_enum(), default.as_bytes()) {
            (Kind::Message(it), ..) if site.view(it).is_none() => {
                format!("self.0.message_at({rank})")
            }
            (Kind::Message(_), ..) => format!("{found}.unwrap_or_default()"),
            (Kind::Number(_), Some(value), _) => {
                format!("{found}.unwrap_or({})", value.get_number())
            }
            (_, Some(_), _) => {
                format!("{found}.map_or({}, |value| {})", site.default(field), self.read("value").1)
            }
            (.., Some(bytes)) => format!("{found}.unwrap_or({})", byte_string(bytes)),
            _ => format!("{found}.unwrap_or({})", site.default(field)),
        };
        let (result, body) = match pattern {
            "has_*" => ("bool".to_owned(), format!("self.0.has({rank})")),
            "get_*" => (self.read("").0, get),
            "get_*_bytes" => self.string_bytes(&get, "0"),
            _ => return None,
        };
        Some(Getter(String::new(), result, body))
    }

    fn list_getter(&self, pattern: &str) -> Option<Getter> {
        let (rank, element) = (self.rank, self.site.element(self.kind));
        let (list_type, list, at) = match self.kind {
            Kind::Number(name) if name != "bool" => {
                (format!("&'a [{name}]"), format!("self.0.numbers::<{name}>({rank})"), "[index]")
            }
            _ => (
                format!("{VIEW}::List<'a, {element}>"),
                format!("self.0.list::<{element}>({rank})"),
                ".at(index)",
            ),
        };
        let (parameters, (result, body)) = match pattern {
            "get_*_list" => ("", (list_type, list)),
            "get_*_count" => ("", ("usize".to_owned(), format!("{list}.len()"))),
            "get_*" => (", index: usize", self.read(&format!("{list}{at}"))),
            "get_*_bytes" => (", index: usize", self.string_bytes(&format!("{list}{at}"), "index")),
            _ => return None,
        };
        Some(Getter(parameters.to_owned(), result, body))
    }

    fn string_bytes(&self, text: &str, index: &str) -> (String, String) {
        let body = match may_hold_raw_bytes(self.field) {
            true => format!("self.0.string_bytes({}, {index})", self.rank),
            false => format!("{text}.as_bytes()"),
        };
        ("&'a [u8]".to_owned(), body)
    }

    fn map_getter(&self, key: Kind<'_>, pattern: &str) -> Option<Getter> {
        let types = format!("{}, {}", self.site.element(key), self.site.element(self.kind));
        let (map, lookup) = (
            format!("self.0.map::<{types}>({})", self.rank),
            format!(", key: {}", self.site.read_type(key, "")),
        );
        let (value, read) = self.read("value");
        let found = format!("{map}.get(key).map(|value| {read})");
        Some(match pattern {
            "get_*_map" => Getter(String::new(), format!("{VIEW}::Map<'a, {types}>"), map),
            "get_*_count" => Getter(String::new(), "usize".to_owned(), format!("{map}.len()")),
            "contains_*" => Getter(lookup, "bool".to_owned(), format!("{map}.get(key).is_some()")),
            "get_*_or_default" => Getter(
                format!("{lookup}, default: {value}"),
                value,
                format!("{found}.unwrap_or(default)"),
            ),
            "get_*_or_throw" => {
                let shown = if self.field.is_sensitive() { REDACTED } else { "&key" };
                let missing =
                    format!("{RT}::missing_key({:?}, {shown})", self.field.get_full_name());
                Getter(
                    lookup,
                    format!("::protomirror::Result<{value}>"),
                    format!("{found}.ok_or_else(|| {missing})"),
                )
            }
            _ => return None,
        })
    }
}
