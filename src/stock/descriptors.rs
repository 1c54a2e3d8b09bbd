//! Conversions between our descriptors and rust-protobuf's.
//!
//! Files are paired one to one, and an element is found in its file's counterpart.

use protobuf::{Message, reflect as stock};

use crate::descriptor::build::build;
use crate::descriptor::proto::{DescriptorProto, FileDescriptorProto};
use crate::descriptor::symbols::FileSet;
use crate::descriptor::{
    Descriptor, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, FileDescriptor,
    GenericDescriptor, MethodDescriptor, OneofDescriptor, ServiceDescriptor, cached,
};
use crate::hash::{HashMap, HashSet};
use crate::message::generated::file::GeneratedFile;
use crate::message::generated::lower::lower;
use crate::message::generated::stock_files;
use crate::{Error, ErrorKind, Result, stack, well_known};

impl FileDescriptor {
    /// The descriptor for one of rust-protobuf's, and the same one at every call. For a file that
    /// protomirror generated, a well-known one or the result of [`to_stock`](Self::to_stock), it is
    /// the original. Both files then live until the process ends.
    ///
    /// Fails if protoc would refuse the file, which rust-protobuf's own parser may have let through.
    pub fn from_stock(file: &stock::FileDescriptor) -> Result<Self> {
        if let Some(known) = stock_files::find(file).or_else(|| well_known_counterpart(file)) {
            return Ok(known);
        }
        let imports = file.deps().iter().map(|import| stack::descend(|| Self::from_stock(import)));
        let imports = imports.collect::<Result<Vec<_>>>()?;
        let mut proto = FileDescriptorProto::new();
        (file.proto().write_to_bytes())
            .and_then(|encoded| Message::merge_from_bytes(&mut proto, &encoded))
            .map_err(|error| refused(file.name(), &error))?;
        proto.message_type.iter_mut().for_each(put_real_oneofs_first);
        let ours = build(proto, &FileSet::visible_through(&imports))?;
        ours.cache().get_or_init(|| file.clone());
        Ok(stock_files::pair(file, &ours))
    }

    /// rust-protobuf's descriptor for this file, and the same one at every call. Both files then
    /// live until the process ends.
    ///
    /// It knows neither groups nor editions, so it shows a group as a message field and an edition
    /// as proto3.
    pub fn to_stock(&self) -> Result<stock::FileDescriptor> {
        if let Some(generated) = self.cache().get::<&GeneratedFile>() {
            return Ok(generated.stock_descriptor().clone());
        }
        if let Some(counterpart) = self.cache().get::<stock::FileDescriptor>() {
            return Ok(counterpart.clone());
        }
        self.check_as_protoc()?;
        let imports = self.get_dependencies().iter().map(|it| stack::descend(|| it.to_stock()));
        let imports = imports.collect::<Result<Vec<_>>>()?;
        let counterpart = stock::FileDescriptor::new_dynamic(lower(self), &imports)
            .map_err(|error| refused(self.get_name(), &error))?;
        let paired = || {
            stock_files::pair(&counterpart, self);
            counterpart
        };
        Ok(self.cache().get_or_init(paired).clone())
    }
}

/// rust-protobuf ships these descriptors, so they can arrive before ours have been asked for.
fn well_known_counterpart(file: &stock::FileDescriptor) -> Option<FileDescriptor> {
    let ours = well_known::find_file(file.name())?;
    (ours.to_stock().ok()? == *file).then(|| stock_files::pair(file, ours))
}

/// rust-protobuf's parser mixes the oneofs of `optional` fields in with the declared ones.
fn put_real_oneofs_first(message: &mut DescriptorProto) {
    let optional = message.field.iter().filter(|field| field.proto3_optional());
    let synthetic: HashSet<_> = optional.filter_map(|field| field.oneof_index).collect();
    let mut oneofs: Vec<_> = (0..).zip(message.oneof_decl.drain(..)).collect();
    oneofs.sort_by_key(|(old, _)| synthetic.contains(old));
    let moves: HashMap<_, _> = oneofs.iter().map(|(old, _)| *old).zip(0..).collect();
    for index in message.field.iter_mut().filter_map(|field| field.oneof_index.as_mut()) {
        *index = *moves.get(index).unwrap_or(index);
    }
    message.oneof_decl.extend(oneofs.into_iter().map(|(_, oneof)| oneof));
    message.nested_type.iter_mut().for_each(put_real_oneofs_first);
}

fn refused(file: &str, error: &protobuf::Error) -> Error {
    Error::new(ErrorKind::DescriptorValidation, format!("rust-protobuf refuses {file}: {error}"))
}

fn not_in(file: &str, element: &str) -> Error {
    Error::illegal_argument(format!("{element} is not declared in this descriptor of {file}"))
}

fn counterpart<T>(found: Option<T>, element: GenericDescriptor<'_>) -> Result<T> {
    found.ok_or_else(|| not_in(element.get_file().get_name(), element.get_full_name()))
}

/// The first of `candidates` that `is_wanted`, given as its counterpart.
fn find_counterpart<'a, Ours: Clone + 'a, Theirs>(
    candidates: impl IntoIterator<Item = &'a Ours>,
    to_stock: fn(&Ours) -> Result<Theirs>,
    is_wanted: impl Fn(&Theirs) -> bool,
) -> Option<Ours> {
    candidates
        .into_iter()
        .find(|ours| to_stock(ours).is_ok_and(|counterpart| is_wanted(&counterpart)))
        .cloned()
}

impl Descriptor {
    /// The descriptor for one of rust-protobuf's. See [`FileDescriptor::from_stock`].
    pub fn from_stock(message: &stock::MessageDescriptor) -> Result<Self> {
        let file = FileDescriptor::from_stock(message.file_descriptor())?;
        let found = file.find_symbol(message.full_name()).and_then(GenericDescriptor::as_message);
        found.cloned().ok_or_else(|| not_in(file.get_name(), message.full_name()))
    }

    /// rust-protobuf's descriptor for this message. See [`FileDescriptor::to_stock`].
    pub fn to_stock(&self) -> Result<stock::MessageDescriptor> {
        let name = format!(".{}", self.get_full_name());
        counterpart(self.get_file().to_stock()?.message_by_full_name(&name), self.into())
    }
}

impl FieldDescriptor {
    /// The descriptor for one of rust-protobuf's. See [`FileDescriptor::from_stock`].
    ///
    /// An extension needs [`from_stock_extension`](Self::from_stock_extension).
    pub fn from_stock(field: &stock::FieldDescriptor) -> Result<Self> {
        let message = Descriptor::from_stock(&field.containing_message())?;
        let found = message.find_field_by_number(field.number() as u32).cloned();
        let problem = "expected a field, found an extension; use `from_stock_extension`";
        found.ok_or_else(|| Error::illegal_argument(problem).for_field(&field.full_name()))
    }

    /// The descriptor for an extension that `file` declares. rust-protobuf's does not name its file.
    pub fn from_stock_extension(
        file: &stock::FileDescriptor,
        extension: &stock::FieldDescriptor,
    ) -> Result<Self> {
        let ours = FileDescriptor::from_stock(file)?;
        let namesakes = ours.all_extensions().filter(|it| it.get_name() == extension.name());
        find_counterpart(namesakes, Self::to_stock, |counterpart| counterpart == extension)
            .ok_or_else(|| not_in(file.name(), &extension.full_name()))
    }

    /// rust-protobuf's descriptor for this field or extension. See [`FileDescriptor::to_stock`].
    pub fn to_stock(&self) -> Result<stock::FieldDescriptor> {
        let found = match self.get_extension_scope() {
            Some(scope) => scope.to_stock()?.extensions().nth(self.get_index()),
            None if self.is_extension() => {
                self.get_file().to_stock()?.extensions().nth(self.get_index())
            }
            None => self.get_containing_type().to_stock()?.field_by_number(self.get_number()),
        };
        counterpart(found, self.into())
    }
}

impl OneofDescriptor {
    /// The descriptor for one of rust-protobuf's. See [`FileDescriptor::from_stock`].
    ///
    /// Fails for a oneof that only stands in for the explicit presence of an edition's field.
    pub fn from_stock(oneof: &stock::OneofDescriptor) -> Result<Self> {
        let message = Descriptor::from_stock(&oneof.containing_message())?;
        let found = message.find_oneof_by_name(oneof.name()).cloned();
        found.ok_or_else(|| not_in(message.get_file().get_name(), &oneof.full_name()))
    }

    /// rust-protobuf's descriptor for this oneof. See [`FileDescriptor::to_stock`].
    pub fn to_stock(&self) -> Result<stock::OneofDescriptor> {
        let message = self.get_containing_type().to_stock()?;
        counterpart(message.oneof_by_name(self.get_name()), self.into())
    }
}

impl EnumDescriptor {
    /// The descriptor for an enum that `file` declares. rust-protobuf's does not name its file.
    pub fn from_stock(
        file: &stock::FileDescriptor,
        enum_type: &stock::EnumDescriptor,
    ) -> Result<Self> {
        let ours = FileDescriptor::from_stock(file)?;
        let namesake = ours.find_symbol(enum_type.full_name()).and_then(GenericDescriptor::as_enum);
        find_counterpart(namesake, Self::to_stock, |counterpart| counterpart == enum_type)
            .ok_or_else(|| not_in(file.name(), enum_type.full_name()))
    }

    /// rust-protobuf's descriptor for this enum. See [`FileDescriptor::to_stock`].
    pub fn to_stock(&self) -> Result<stock::EnumDescriptor> {
        let name = format!(".{}", self.get_full_name());
        counterpart(self.get_file().to_stock()?.enum_by_full_name(&name), self.into())
    }
}

impl EnumValueDescriptor {
    /// The descriptor for a value that `file` declares. rust-protobuf's does not name its file.
    pub fn from_stock(
        file: &stock::FileDescriptor,
        value: &stock::EnumValueDescriptor,
    ) -> Result<Self> {
        let enum_type = EnumDescriptor::from_stock(file, value.enum_descriptor())?;
        let found = enum_type.find_value_by_name(value.name()).cloned();
        found.ok_or_else(|| not_in(file.name(), &value.full_name()))
    }

    /// rust-protobuf's descriptor for this value. Fails for a number that the enum has no name for.
    pub fn to_stock(&self) -> Result<stock::EnumValueDescriptor> {
        let enum_type = self.get_type().to_stock()?;
        counterpart(self.get_index().map(|index| enum_type.value_by_index(index)), self.into())
    }
}

impl ServiceDescriptor {
    /// The descriptor for a service that `file` declares. rust-protobuf's does not name its file.
    pub fn from_stock(
        file: &stock::FileDescriptor,
        service: &stock::ServiceDescriptor,
    ) -> Result<Self> {
        let (ours, name) = (FileDescriptor::from_stock(file)?, service.proto().name());
        find_counterpart(ours.find_service_by_name(name), Self::to_stock, |counterpart| {
            counterpart == service
        })
        .ok_or_else(|| not_in(file.name(), name))
    }

    /// rust-protobuf's descriptor for this service. See [`FileDescriptor::to_stock`].
    pub fn to_stock(&self) -> Result<stock::ServiceDescriptor> {
        let found = self.get_file().to_stock()?.services().nth(self.get_index());
        counterpart(found, self.into())
    }
}

impl MethodDescriptor {
    /// The descriptor for a method that `file` declares. rust-protobuf's does not name its file.
    pub fn from_stock(
        file: &stock::FileDescriptor,
        method: &stock::MethodDescriptor,
    ) -> Result<Self> {
        let (ours, name) = (FileDescriptor::from_stock(file)?, method.proto().name());
        let namesakes = ours.get_services().iter().filter_map(|it| it.find_method_by_name(name));
        // rust-protobuf's methods cannot be compared, but their protos lie in their files.
        find_counterpart(namesakes, Self::to_stock, |counterpart| {
            std::ptr::eq(counterpart.proto(), method.proto())
        })
        .ok_or_else(|| not_in(file.name(), name))
    }

    /// rust-protobuf's descriptor for this method. See [`FileDescriptor::to_stock`].
    pub fn to_stock(&self) -> Result<stock::MethodDescriptor> {
        let found = self.get_service().to_stock()?.methods().nth(self.get_index());
        counterpart(found, self.into())
    }
}

cached!(StockFile: stock::FileDescriptor);
