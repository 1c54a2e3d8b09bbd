//! Prints options and their values.

use super::{Printer, Purpose};
use crate::descriptor::symbols::FileSet;
use crate::descriptor::{Descriptor, FieldDescriptor, FileDescriptor, GenericDescriptor};
use crate::hash::HashSet;
use crate::reflect::MessageOrBuilder;
use crate::reflect::{MessageRef, ValueRef};
use crate::text;
use crate::util::Walker;

impl Printer<'_> {
    pub(super) fn option_statements(
        &mut self,
        owner: GenericDescriptor<'_>,
        options: impl MessageOrBuilder,
    ) {
        for setting in self.settings_of(owner, options) {
            self.line(format_args!("option {setting};"));
        }
    }

    /// The [settings](Self::settings) of an element, with the features that were stripped from it.
    pub(super) fn settings_of(
        &mut self,
        owner: GenericDescriptor<'_>,
        options: impl MessageOrBuilder,
    ) -> Vec<String> {
        let mut settings = self.settings(owner.get_full_name(), options);
        if let Some(stripped) = self.stripped.get(&owner).cloned() {
            settings.retain(|it| it != "features = {}");
            let restored = self.settings(owner.get_full_name(), stripped);
            settings.extend(restored.iter().map(|it| format!("features.{it}")));
        }
        settings
    }

    /// Each option that is set, as `name = value`.
    pub(super) fn settings(&mut self, owner: &str, options: impl MessageOrBuilder) -> Vec<String> {
        let options = options.as_message_ref();
        if !matches!(Walker::new().find_unknown_fields(options), Ok(None)) {
            self.refuse(owner, "it has an option that none of the file's imports declares");
        }
        let mut settings = Vec::new();
        for (option, value) in options.get_all_fields() {
            let name = self.option_name(option);
            // Features are declared one by one.
            if let ValueRef::Message(features) = value
                && (is_features(option.get_containing_type())
                    || is_features(features.get_descriptor_for_type()))
            {
                let inner = self.settings(owner, features);
                settings.extend(inner.iter().map(|it| format!("{name}.{it}")));
                // Stripping can leave them empty, which is not the same descriptor as unset.
                if inner.is_empty() && self.purpose == Purpose::Compiling {
                    settings.push(format!("{name} = {{}}"));
                }
                continue;
            }
            let values = value.as_list().map_or(vec![value], |list| list.iter().collect());
            for (index, value) in values.into_iter().enumerate() {
                settings.push(format!("{name} = {}", constant(options, option, index, value)));
            }
        }
        settings
    }

    /// An option's name. A custom one gets a leading dot only if it could be shadowed, since tools
    /// that match options by their spelling expect none.
    fn option_name(&self, option: &FieldDescriptor) -> String {
        let name = option.get_full_name();
        let is_hidden = || {
            let first = name.split('.').next().unwrap_or(name);
            self.inner_names.get_or_init(|| inner_names(self.file)).contains(first)
        };
        match option.is_extension() {
            true if self.purpose == Purpose::Compiling && is_hidden() => format!("(.{name})"),
            true => format!("({name})"),
            false => option.get_name().to_owned(),
        }
    }
}

/// The simple names of everything that `file` can see, except the first parts of packages.
fn inner_names(file: &FileDescriptor) -> HashSet<String> {
    let imports = file.get_dependencies().iter().chain(file.get_option_dependencies());
    let mut names = HashSet::default();
    for seen in FileSet::visible_through(imports).files().chain([file]) {
        let messages = seen.all_message_types();
        let fields = messages.iter().filter(|_| seen == file).flat_map(|it| it.get_fields());
        let oneofs = messages.iter().filter(|_| seen == file).flat_map(|it| it.get_oneofs());
        let values = seen.all_enum_types().iter().flat_map(|it| it.get_values());
        let methods = seen.get_services().iter().flat_map(|it| it.get_methods());
        let all = (seen.get_package().split('.').skip(1))
            .chain(messages.iter().map(|it| it.get_name()))
            .chain(fields.chain(seen.all_extensions()).map(|it| it.get_name()))
            .chain(oneofs.map(|it| it.get_name()))
            .chain(seen.all_enum_types().iter().map(|it| it.get_name()))
            .chain(values.map(|it| it.get_name()))
            .chain(seen.get_services().iter().map(|it| it.get_name()))
            .chain(methods.map(|it| it.get_name()));
        names.extend(all.map(str::to_owned));
    }
    names
}

fn is_features(message_type: &Descriptor) -> bool {
    message_type.get_full_name() == "google.protobuf.FeatureSet"
}

/// The source of an option's value, which is at `index` in the field `option` of `options`.
fn constant(
    options: MessageRef<'_>,
    option: &FieldDescriptor,
    index: usize,
    value: ValueRef<'_>,
) -> String {
    match value {
        ValueRef::Message(message) => {
            // Without `lossless` it would sort the maps.
            let printer = text::printer().emitting_single_line(true).lossless(true);
            let printer = printer.recursion_limit(u32::MAX);
            format!("{{ {} }}", printer.print_to_string(message).unwrap_or_default())
        }
        ValueRef::String(text) => {
            quoted(options.get_string_bytes(option, index).unwrap_or(text.as_bytes()))
        }
        ValueRef::Bytes(bytes) => format!("\"{}\"", text::escape_bytes(bytes)),
        // Source spells them `nan` and `inf`.
        ValueRef::F32(number) => format!("{number:?}").to_lowercase(),
        ValueRef::F64(number) => format!("{number:?}").to_lowercase(),
        _ => value.to_unquoted_string(),
    }
}

/// A string literal, in which the letters outside ASCII stay as they are.
pub(super) fn quoted(bytes: &[u8]) -> String {
    let mut literal = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character.is_alphanumeric() {
                true => literal.push(character),
                false => {
                    literal += &text::escape_bytes(character.encode_utf8(&mut [0; 4]).as_bytes())
                }
            }
        }
        literal += &text::escape_bytes(chunk.invalid());
    }
    literal + "\""
}

/// A field's options as ` [a, b]`, or nothing if there are none.
pub(super) fn bracketed(options: &[String]) -> String {
    if options.is_empty() { String::new() } else { format!(" [{}]", options.join(", ")) }
}
