//! The options that apply to the parts of a schema that a path chooses.

use protomirror::descriptor::{FieldDescriptor, FieldType, FileDescriptor, OneofDescriptor};
use syn::Attribute;
use syn::parse::Parser;

use crate::{Error, Result};

/// The name by which a path reaches a struct's field that the schema does not declare.
pub(crate) const SPECIAL_FIELDS: &str = "special_fields";

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) shared: Vec<String>,
    pub(crate) bytes: Vec<String>,
    pub(crate) serde: Vec<String>,
    /// Each is a path and the source of a function.
    pub(crate) serde_printers: Vec<(String, String)>,
    pub(crate) serde_parsers: Vec<(String, String)>,
    pub(crate) views: Vec<String>,
    pub(crate) grpc: Vec<String>,
    pub(crate) grpc_views: Vec<String>,
    pub(crate) attributes: Vec<PathAttribute>,
    /// The messages that `views` cannot reach, since their code is in another crate.
    without_views: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct PathAttribute {
    pub(crate) target: Target,
    pub(crate) path: String,
    pub(crate) source: String,
}

/// What an attribute is put on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// A message's struct.
    Message,
    /// The enum of an enum or of a oneof.
    Enum,
    /// A struct's field, or an enum's variant.
    Field,
}

/// Whether `path` is `full_name` or lies around it. Without a leading dot, it may also be its end.
fn chooses(path: &str, full_name: &str) -> bool {
    let from_root = path.strip_prefix('.').unwrap_or(path);
    let below = full_name.strip_prefix(from_root);
    below.is_some_and(|below| path == "." || below.is_empty() || below.starts_with('.'))
        || full_name.strip_suffix(path).is_some_and(|outer| outer.ends_with('.'))
}

fn any_chooses(paths: &[String], full_name: &str) -> bool {
    paths.iter().any(|path| chooses(path, full_name))
}

impl Options {
    /// Whether the struct field that holds `field` is a `Shared`.
    pub(crate) fn is_shared(&self, field: &FieldDescriptor) -> bool {
        let is_chosen = |it: &FieldDescriptor| any_chooses(&self.shared, it.get_full_name());
        match field.get_real_containing_oneof() {
            _ if self.shared.is_empty() || field.is_extension() => false,
            Some(oneof) => {
                let is_whole = any_chooses(&self.shared, oneof.get_full_name());
                oneof
                    .get_fields()
                    .iter()
                    .any(|it| self.allocates(it) && (is_whole || is_chosen(it)))
            }
            None => self.allocates(field) && is_chosen(field),
        }
    }

    /// Whether a clone of the field would allocate.
    fn allocates(&self, field: &FieldDescriptor) -> bool {
        field.is_repeated()
            || field.get_message_type().is_some()
            || (matches!(field.get_type(), FieldType::String | FieldType::Bytes)
                && !self.is_bytes(field))
    }

    /// Whether the values of `field`, which may be a map, are `Bytes`.
    pub(crate) fn is_bytes(&self, field: &FieldDescriptor) -> bool {
        field.get_map_value_field().unwrap_or(field).get_type() == FieldType::Bytes
            && !field.is_extension()
            && any_chooses(&self.bytes, field.get_full_name())
    }

    pub(crate) fn has_serde(&self, type_name: &str) -> bool {
        any_chooses(&self.serde, type_name)
    }

    /// The functions that set the options of a message's printer, and those for its parser.
    pub(crate) fn serde_functions(&self, type_name: &str) -> [Vec<&str>; 2] {
        [&self.serde_printers, &self.serde_parsers].map(|functions| {
            let chosen = functions.iter().filter(|(path, _)| chooses(path, type_name));
            chosen.map(|(_, function)| function.as_str()).collect()
        })
    }

    pub(crate) fn has_stubs(&self, service_name: &str) -> bool {
        any_chooses(&self.grpc, service_name) || self.passes_views(service_name)
    }

    pub(crate) fn has_view(&self, type_name: &str) -> bool {
        any_chooses(&self.views, type_name) && !self.without_views.iter().any(|it| it == type_name)
    }

    pub(crate) fn without_views_of(&self, files: &[&FileDescriptor]) -> Self {
        let messages = files.iter().flat_map(|file| file.all_message_types());
        let without_views = messages.map(|it| it.get_full_name().to_owned()).collect();
        Self { without_views, ..self.clone() }
    }

    /// Whether an option names something in `file`. The path `"."` counts only for an attribute,
    /// whose derive on another message may need the same trait here.
    pub(crate) fn customize(&self, file: &FileDescriptor) -> bool {
        let lists = [&self.shared, &self.bytes, &self.serde, &self.views].into_iter().flatten();
        let mut paths =
            lists.filter(|it| *it != ".").chain(self.attributes.iter().map(|it| &it.path));
        paths.any(|path| full_names(file).any(|name| chooses(path, &name)))
    }

    pub(crate) fn passes_views(&self, service_name: &str) -> bool {
        any_chooses(&self.grpc_views, service_name)
    }

    pub(crate) fn attributes(&self, target: Target, full_name: &str) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        for it in
            self.attributes.iter().filter(|it| it.target == target && chooses(&it.path, full_name))
        {
            let problem =
                |error| Error::new(format_args!("{:?} is not an attribute: {error}", it.source));
            attributes.extend(Attribute::parse_outer.parse_str(&it.source).map_err(problem)?);
        }
        Ok(attributes)
    }

    /// Refuses a path that chooses nothing in the files that are generated, as a misspelt one would.
    pub(crate) fn check_paths(&self, files: &[&FileDescriptor]) -> Result<()> {
        let lists = [&self.shared, &self.bytes, &self.serde, &self.views].into_iter().flatten();
        let mut unused: Vec<_> = lists.chain(self.attributes.iter().map(|it| &it.path)).collect();
        unused.retain(|path| *path != ".");
        for name in files.iter().flat_map(|file| full_names(file)) {
            unused.retain(|path| !chooses(path, &name));
        }
        let services = || files.iter().flat_map(|file| file.get_services());
        let is_used = |path: &String| services().any(|it| chooses(path, it.get_full_name()));
        if let Some(path) =
            self.grpc.iter().chain(&self.grpc_views).find(|&path| path != "." && !is_used(path))
        {
            return Err(Error::new(format_args!("the path {path:?} matches no service")));
        }
        for (path, function) in self.serde_printers.iter().chain(&self.serde_parsers) {
            let mut messages = files.iter().flat_map(|file| file.all_message_types());
            let is_chosen = |name| chooses(path, name) && self.has_serde(name);
            if !messages.any(|message| is_chosen(message.get_full_name())) {
                let problem = "matches no message that has the option `serde`";
                return Err(Error::new(format_args!("the path {path:?} {problem}")));
            }
            let problem =
                |error| Error::new(format_args!("{function:?} is not a function: {error}"));
            syn::parse_str::<syn::Expr>(function).map_err(problem)?;
        }
        if self.views.is_empty() && !self.grpc_views.is_empty() {
            return Err(Error::new("`grpc_views` needs `views` for the messages"));
        }
        unused.first().map_or(Ok(()), |path| {
            Err(Error::new(format_args!("the path {path:?} matches nothing that is generated")))
        })
    }
}

fn full_names(file: &FileDescriptor) -> impl Iterator<Item = String> {
    let in_messages = crate::names::structs(file.all_message_types()).flat_map(|message| {
        let fields = message.get_fields().iter().map(FieldDescriptor::get_full_name);
        let oneofs = message.get_real_oneofs().iter().map(OneofDescriptor::get_full_name);
        let special = format!("{}.{SPECIAL_FIELDS}", message.get_full_name());
        fields.chain(oneofs).chain([message.get_full_name()]).map(str::to_owned).chain([special])
    });
    let in_enums = file.all_enum_types().iter().flat_map(|it| {
        let values = it.get_values().iter().map(|value| value.get_full_name());
        values.chain([it.get_full_name()]).map(str::to_owned)
    });
    in_messages.chain(in_enums)
}
