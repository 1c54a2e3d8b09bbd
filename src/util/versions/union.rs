//! Makes one message type that holds the data of several versions.

use super::copy::{Copies, is_built_in};
use super::number::holds;
use super::pairs::{FieldPair, Pair, Pairs, imports_of};
use crate::descriptor::proto::feature_set::FieldPresence;
use crate::descriptor::proto::field_descriptor_proto::Label;
use crate::descriptor::proto::{
    DescriptorProto, EnumDescriptorProto, EnumValueDescriptorProto, FieldDescriptorProto,
    FileDescriptorProto, OneofDescriptorProto,
};
use crate::descriptor::{
    Descriptor, DescriptorPool, EnumDescriptor, FieldDescriptor, FieldType, FileDescriptor, Syntax,
    default_json_name, map_entry_name,
};
use crate::hash::{HashMap, HashSet};
use crate::{Error, Result};

/// A message type to which a [`Resolution`](super::Resolution) can carry the data of all `versions`,
/// which come oldest first. It is the newest one itself, unless that needs one of these changes:
///
/// | An older version has | The result has |
/// |---|---|
/// | a field or an enum value that was deleted | it again. If its name has been reused, the number is appended: `code_2`. |
/// | a wider type, or a list for a single value | the type that holds both, or the list |
/// | two fields that now share a oneof | no such oneof |
/// | no value for a field that is now required | an optional field |
/// | `debug_redact` on a field | it too |
///
/// The types of a deleted field, if they were deleted too, move into a package `version1`, `version2` and so
/// on. Where no type holds both, as for `string` and `int32`, the newer one stays, and only the older
/// records that set the field fail to resolve.
///
/// ```
/// use protomirror::compile::Compiler;
/// use protomirror::util::{print_declaration, unite_versions};
///
/// let version = |fields: &str| {
///     let source = format!("syntax = 'proto3'; message Row {{ {fields} }}");
///     let pool = Compiler::new().source("row.proto", source).compile(["row.proto"])?.to_pool()?;
///     Ok::<_, protomirror::Error>(pool.find_message_type_by_name("Row").unwrap().clone())
/// };
/// let row = unite_versions([&version("int64 n = 1; bool old = 2;")?, &version("int32 count = 1;")?])?;
/// assert_eq!(print_declaration((&row).into()), "message Row {\n  int64 count = 1;\n  bool old = 2;\n}\n");
/// # Ok::<(), protomirror::Error>(())
/// ```
pub fn unite_versions<'a>(
    versions: impl IntoIterator<Item = &'a Descriptor>,
) -> Result<Descriptor> {
    let mut versions: Vec<_> = versions.into_iter().collect();
    let none = || Error::illegal_argument("expected at least one version");
    let mut union = versions.pop().ok_or_else(none)?.clone();
    for (index, older) in versions.into_iter().enumerate().rev() {
        // A type may stand for two older ones. It takes the changes for one of them in each round.
        while let Some(wider) = widen(&union, older, index + 1)? {
            union = wider;
        }
    }
    Ok(union)
}

/// A version of `newer` that holds more of `older`, or `None` if none can.
fn widen(newer: &Descriptor, older: &Descriptor, number: usize) -> Result<Option<Descriptor>> {
    let (pool, older_pool) = (imports_of(newer), imports_of(older));
    let is_free =
        |it: &String| !pool.get_files().any(|file| file.get_name().starts_with(it.as_str()));
    let prefix = (number..).map(|it| format!("version{it}/")).find(is_free).unwrap_or_default();
    let copies = Copies::new(&older_pool, &pool, prefix.replace('/', ""));
    let (files, edited, imports_older) = Default::default();
    let mut draft = Draft { pool: &pool, copies: &copies, files, edited, imports_older };
    Pairs::new(older, newer).all.iter().for_each(|pair| draft.hold(pair));
    draft.files.retain(|file, proto| file.to_proto() != proto);
    if draft.files.is_empty() {
        return Ok(None);
    }
    let older_files: Vec<_> = copies.protos().filter(|_| draft.imports_older).collect();
    let own = pool.get_files().filter(|it| !is_built_in(it));
    let own = own.map(|it| (it, draft.files.remove(it).unwrap_or_else(|| it.to_proto().clone())));
    let mut united = DescriptorPool::new();
    // The generated types of protobuf's own files stay usable with the result.
    pool.get_files().filter(|it| is_built_in(it)).try_for_each(|it| united.add_file(it))?;
    let (originals, protos): (Vec<_>, Vec<_>) = older_files.into_iter().chain(own).unzip();
    let names: Vec<_> = protos.iter().map(|it| it.name().to_owned()).collect();
    united.add_by_javas_rules(protos)?;
    for (_, name) in originals.iter().zip(&names).filter(|(it, _)| it.retains_options()) {
        united.find_file_by_name(name).inspect(|it| it.note_retained_options());
    }
    Ok(united.find_message_type_by_name(newer.get_full_name()).cloned())
}

/// The newer version's files, as they are being changed.
struct Draft<'a> {
    pool: &'a DescriptorPool,
    copies: &'a Copies<'a>,
    files: HashMap<FileDescriptor, FileDescriptorProto>,
    /// The full names of the types that have changed in this round.
    edited: HashSet<String>,
    imports_older: bool,
}

impl Draft<'_> {
    /// Changes the reader's type of `pair` so that it holds the writer's.
    fn hold(&mut self, Pair { writer: older, reader: newer, fields }: &Pair) {
        if older == newer
            || is_built_in(newer.get_file())
            || self.edited.contains(newer.get_full_name())
        {
            return;
        }
        let mut message = newer.to_proto().clone();
        message
            .nested_type
            .iter_mut()
            .for_each(|it| *it = DescriptorProto { name: it.name.take(), ..Default::default() });
        message.enum_type.clear();
        let (before, syntax) = (message.clone(), newer.get_file().get_syntax());
        for FieldPair { writer: old, reader: new, .. } in
            fields.iter().filter(|it| !it.reader.is_extension())
        {
            let excludes = |it: &&FieldPair| {
                it.reader.get_real_containing_oneof() == new.get_real_containing_oneof()
            };
            let is_free = |it: &FieldPair| {
                it.writer != *old
                    && (old.get_real_containing_oneof().is_none()
                        || it.writer.get_real_containing_oneof() != old.get_real_containing_oneof())
            };
            if let Some(oneof) = new.get_real_containing_oneof()
                && (old.is_repeated() || fields.iter().filter(excludes).any(is_free))
            {
                oneof.get_fields().iter().for_each(|it| leave_oneof(&mut message, it, syntax));
            }
        }
        for FieldPair { writer: old, reader: new, .. } in
            fields.iter().filter(|it| !it.reader.is_extension())
        {
            widen_field(&mut message.field[new.get_index()], old, new);
            if let Some((old, new)) = old.get_enum_type().zip(new.get_enum_type()) {
                self.hold_enum(old, new);
            }
        }
        for new in newer.get_fields().iter().filter(|it| it.is_required()) {
            if !older
                .find_field_by_number(new.get_number())
                .is_some_and(FieldDescriptor::is_required)
                && message.field[new.get_index()].label() != Label::LABEL_REPEATED
            {
                give_presence(&mut message, new.get_index(), syntax);
            }
        }
        for old in older.get_fields().iter().filter(|_| !newer.is_map_entry()) {
            let number = old.get_number();
            if newer.find_field_by_number(number).is_none() && !newer.is_extension_number(number) {
                self.restore(&mut message, newer, old);
            }
        }
        if message != before {
            drop_empty_oneofs(&mut message);
            self.edited.insert(newer.get_full_name().to_owned());
            let target = self.message(newer);
            target.nested_type.extend(message.nested_type.drain(before.nested_type.len()..));
            (target.field, target.oneof_decl) = (message.field, message.oneof_decl);
            (target.reserved_range, target.reserved_name) =
                (message.reserved_range, message.reserved_name);
        }
    }

    /// Declares the deleted field `old` again, in `message`, which is the draft of `newer`.
    fn restore(
        &mut self,
        message: &mut DescriptorProto,
        newer: &Descriptor,
        old: &FieldDescriptor,
    ) {
        let mut field = self.declaration(old, newer.get_file());
        let is_taken = |name: &str, json: &str| {
            let declared =
                |it: &str| self.pool.find_symbol(&format!("{}.{it}", newer.get_full_name()));
            let json_of = |it: &FieldDescriptorProto| {
                it.json_name.clone().unwrap_or_else(|| default_json_name(it.name()))
            };
            let clashes = |it: &FieldDescriptorProto| {
                it.name() == name
                    || json_of(it) == json
                    || default_json_name(it.name()) == default_json_name(name)
            };
            declared(name)
                .or_else(|| declared(&map_entry_name(name)).filter(|_| old.is_map_field()))
                .is_some()
                || message.field.iter().any(clashes)
        };
        while is_taken(field.name(), field.json_name()) {
            let name = format!("{}_{}", field.name(), field.number());
            (field.json_name, field.name) = (Some(default_json_name(&name)), Some(name));
        }
        if let Some((key, value)) = old.get_map_key_field().zip(old.get_map_value_field()) {
            let mut entry =
                DescriptorProto { name: Some(map_entry_name(field.name())), ..Default::default() };
            entry.field = [key, value].map(|it| self.declaration(it, newer.get_file())).into();
            entry.options.mut_or_insert_default().map_entry = Some(true);
            field.type_name = Some(format!(".{}.{}", newer.get_full_name(), entry.name()));
            message.nested_type.push(entry);
        }
        message.reserved_range.retain(|it| !(it.start()..it.end()).contains(&field.number()));
        message.reserved_name.retain(|it| it != field.name());
        message.field.push(field);
        if old.has_presence() && old.get_message_type().is_none() {
            give_presence(message, message.field.len() - 1, newer.get_file().get_syntax());
        }
    }

    /// The older field `old` as the newer `file` can declare it, whatever the syntax of each.
    fn declaration(
        &mut self,
        old: &FieldDescriptor,
        file: &FileDescriptor,
    ) -> FieldDescriptorProto {
        let is_proto3 = file.get_syntax() == Syntax::Proto3;
        let enum_type = old.get_enum_type().filter(|it| !(is_proto3 && it.is_closed()));
        let named = (old.get_message_type().filter(|_| !old.is_map_field()))
            .map(|it| (it.get_full_name(), it.get_file()))
            .or(enum_type.map(|it| (it.get_full_name(), it.get_file())));
        // A type that the newer version still has is the same type, under its newest names. The next
        // round makes it hold the older one.
        let kept = named.and_then(|(name, _)| match enum_type {
            Some(_) => (self.pool.find_enum_type_by_name(name))
                .filter(|it| !(is_proto3 && it.is_closed()))
                .map(|it| it.get_file()),
            None => (self.pool.find_message_type_by_name(name))
                .filter(|it| !it.is_map_entry())
                .map(|it| it.get_file()),
        });
        let is_kept = kept.is_some_and(|it| it == file || file.get_dependencies().contains(it));
        let type_name =
            |name| if is_kept { format!(".{name}") } else { self.copies.type_name(name) };
        let field_type = match old.get_type() {
            FieldType::Group => FieldType::Message,
            FieldType::Enum if enum_type.is_none() => FieldType::Int32,
            other => other,
        };
        let label = if old.is_repeated() { Label::LABEL_REPEATED } else { Label::LABEL_OPTIONAL };
        let mut field = FieldDescriptorProto {
            name: Some(old.get_name().to_owned()),
            json_name: Some(old.get_json_name().to_owned()),
            number: Some(old.get_number() as i32),
            label: Some(label.into()),
            type_: Some(field_type.to_proto().into()),
            type_name: named.map(|(name, _)| type_name(name)),
            default_value: old.to_proto().default_value.clone().filter(|_| !is_proto3),
            options: old.to_proto().options.clone(),
            ..Default::default()
        };
        if let Some(options) = field.options.as_mut() {
            (options.features, options.packed, options.ctype) = Default::default();
            options.debug_redact = old.is_sensitive().then_some(true);
        }
        let import = named.filter(|_| !is_kept).map(|(_, it)| self.copies.file_name(it.get_name()));
        if let Some(import) = import.filter(|it| it != file.get_name()) {
            self.imports_older = true;
            let imports = &mut self.file(file).dependency;
            imports.extend((!imports.contains(&import)).then_some(import));
        }
        field
    }

    /// Declares the deleted values of `older` again in `newer`.
    fn hold_enum(&mut self, older: &EnumDescriptor, newer: &EnumDescriptor) {
        let scope = newer.get_full_name().strip_suffix(newer.get_name()).unwrap_or_default();
        let is_lost = |number| newer.find_value_by_number(number).is_none();
        for old in older.get_values().iter().filter(|it| is_lost(it.get_number())) {
            let (mut name, number) = (old.get_name().to_owned(), old.get_number());
            if is_built_in(newer.get_file())
                || self.enum_type(newer).value.iter().any(|it| it.number() == number)
            {
                continue;
            }
            // An enum's values are named in the scope around it.
            while self.pool.find_symbol(&format!("{scope}{name}")).is_some()
                || !self.edited.insert(format!("{scope}{name}"))
            {
                name = format!("{name}_{}", number.unsigned_abs());
            }
            let target = self.enum_type(newer);
            target.reserved_range.retain(|it| !(it.start()..=it.end()).contains(&number));
            target.reserved_name.retain(|it| *it != name);
            target.value.push(EnumValueDescriptorProto {
                name: Some(name),
                number: Some(number),
                ..Default::default()
            });
        }
    }

    fn file(&mut self, file: &FileDescriptor) -> &mut FileDescriptorProto {
        self.files.entry(file.clone()).or_insert_with(|| file.to_proto().clone())
    }

    fn message(&mut self, message_type: &Descriptor) -> &mut DescriptorProto {
        let siblings = match message_type.get_containing_type() {
            Some(outer) => &mut self.message(outer).nested_type,
            None => &mut self.file(message_type.get_file()).message_type,
        };
        &mut siblings[message_type.get_index()]
    }

    fn enum_type(&mut self, enum_type: &EnumDescriptor) -> &mut EnumDescriptorProto {
        let siblings = match enum_type.get_containing_type() {
            Some(outer) => &mut self.message(outer).enum_type,
            None => &mut self.file(enum_type.get_file()).enum_type,
        };
        &mut siblings[enum_type.get_index()]
    }
}

/// Changes `field`, which is the draft of `new`, so that it holds the values of `old`.
fn widen_field(field: &mut FieldDescriptorProto, old: &FieldDescriptor, new: &FieldDescriptor) {
    let (from, to) = (old.get_type(), new.get_type());
    let is_entry = new.get_containing_type().is_map_entry();
    let is_key = is_entry && new.get_number() == 1;
    let lacks_numbers = from != FieldType::Enum && new.legacy_enum_field_treated_as_closed();
    let wider = [from, FieldType::Int64, FieldType::Double].into_iter().find(|&it| {
        let is_no_key = matches!(it, FieldType::Bytes | FieldType::Double);
        let is_scalar = !(it.is_named() || (is_key && is_no_key));
        is_scalar && holds(it, from) && holds(it, to)
    });
    if let Some(wider) = wider.filter(|_| !holds(to, from) || lacks_numbers) {
        (field.type_, field.type_name) = (Some(wider.to_proto().into()), None);
        field
            .default_value
            .take_if(|_| matches!(to, FieldType::Enum | FieldType::Bool | FieldType::String));
        let features = field.options.as_mut().and_then(|it| it.features.as_mut());
        features.into_iter().for_each(|it| it.utf8_validation = None);
    }
    if old.is_repeated() && !new.is_repeated() && !is_entry {
        field.label = Some(Label::LABEL_REPEATED.into());
        (field.default_value, field.oneof_index, field.proto3_optional) = (None, None, None);
        let features = field.options.as_mut().and_then(|it| it.features.as_mut());
        features.into_iter().for_each(|it| it.field_presence = None);
    }
    if old.is_sensitive() && !new.is_sensitive() {
        field.options.mut_or_insert_default().debug_redact = Some(true);
    }
}

fn leave_oneof(message: &mut DescriptorProto, member: &FieldDescriptor, syntax: Syntax) {
    let field = &mut message.field[member.get_index()];
    if !field.proto3_optional()
        && field.oneof_index.take().is_some()
        && member.get_message_type().is_none()
    {
        give_presence(message, member.get_index(), syntax);
    }
}

/// Makes the field at `index` optional, with presence.
fn give_presence(message: &mut DescriptorProto, index: usize, syntax: Syntax) {
    let field = &mut message.field[index];
    field.label = Some(Label::LABEL_OPTIONAL.into());
    match syntax {
        Syntax::Proto2 => {}
        Syntax::Proto3 => {
            (field.proto3_optional, field.oneof_index) =
                (Some(true), Some(message.oneof_decl.len() as i32));
            let name = Some(format!("_{}", field.name()));
            message.oneof_decl.push(OneofDescriptorProto { name, ..Default::default() });
        }
        _ => {
            let features = field.options.mut_or_insert_default().features.mut_or_insert_default();
            features.field_presence = Some(FieldPresence::EXPLICIT.into());
        }
    }
}

fn drop_empty_oneofs(message: &mut DescriptorProto) {
    for index in (0..message.oneof_decl.len() as i32).rev() {
        if !message.field.iter().any(|it| it.oneof_index == Some(index)) {
            message.oneof_decl.remove(index as usize);
            let later = message.field.iter_mut().filter_map(|it| it.oneof_index.as_mut());
            later.filter(|it| **it > index).for_each(|it| *it -= 1);
        }
    }
}
