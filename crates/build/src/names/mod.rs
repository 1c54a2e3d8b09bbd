//! The Rust name and place of every type, module and extension.

mod export;
pub(crate) mod members;
mod service;
pub(crate) mod spelling;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use export::Export;
use protomirror::descriptor::{
    Descriptor, EnumDescriptor, FieldDescriptor, FileDescriptor, OneofDescriptor, ServiceDescriptor,
};
pub(crate) use service::ServiceNames;
use spelling::{Scope, camel_case, capitalized, identifier, snake_case};

/// The associated items that rust-protobuf's code for an enum names, which a variant would hide.
const ENUM_ITEMS: &str = "NAME VALUES enum_descriptor generated_enum_descriptor_data";

/// The module of a package.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Home {
    /// The path that `modules` starts from, or `None` for the root of the code being generated.
    root: Option<String>,
    pub(crate) modules: Vec<String>,
}

impl Home {
    pub(crate) fn local(package: &str) -> Self {
        let modules = package.split('.').filter(|part| !part.is_empty()).map(identifier).collect();
        Self { root: None, modules }
    }

    pub(crate) fn below(root: &str, package: &str) -> Self {
        Self { root: Some(root.to_owned()), ..Self::local(package) }
    }

    /// The path of the module, if it is in another crate.
    fn foreign_path(&self) -> Option<String> {
        Some([std::slice::from_ref(self.root.as_ref()?), &self.modules].concat().join("::"))
    }

    pub(crate) fn is_local(&self) -> bool {
        self.root.is_none()
    }
}

/// A place in a file's code: the nested modules that lead there, and for an item its name last.
#[derive(Clone)]
pub(crate) struct RustPath {
    file: FileDescriptor,
    path: Vec<String>,
}

impl RustPath {
    pub(crate) fn top(file: &FileDescriptor) -> Self {
        Self { file: file.clone(), path: Vec::new() }
    }

    pub(crate) fn join(&self, name: impl Into<String>) -> Self {
        let mut place = self.clone();
        place.path.push(name.into());
        place
    }

    pub(crate) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

pub(crate) struct FileNames {
    pub(crate) home: Home,
    /// The public module with the file's descriptor, which stands for Java's outer class.
    pub(crate) module: RustPath,
    /// The private module that holds the file's code.
    pub(crate) wrapper: String,
    pub(crate) source_name: String,
    pub(crate) export: Export,
}

pub(crate) struct MessageNames {
    pub(crate) message: RustPath,
    pub(crate) builder: RustPath,
    pub(crate) or_builder: RustPath,
    pub(crate) view: RustPath,
    /// The module of what is nested in the message, if anything is.
    pub(crate) module: Option<RustPath>,
}

pub(crate) struct OneofNames {
    pub(crate) oneof: RustPath,
    pub(crate) case: RustPath,
}

pub(crate) struct EnumNames {
    pub(crate) place: RustPath,
    pub(crate) variants: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Names {
    files: HashMap<FileDescriptor, FileNames>,
    messages: HashMap<Descriptor, MessageNames>,
    oneofs: HashMap<OneofDescriptor, OneofNames>,
    enums: HashMap<EnumDescriptor, EnumNames>,
    extensions: HashMap<FieldDescriptor, RustPath>,
    services: HashMap<ServiceDescriptor, ServiceNames>,
    /// By the path of each extern package's module, the name under which `mod.rs` imports it.
    pub(crate) externs: BTreeMap<String, String>,
}

/// What is declared directly in a file or a message.
pub(crate) struct Declarations<'a> {
    pub(crate) place: RustPath,
    pub(crate) messages: Vec<&'a Descriptor>,
    pub(crate) enums: &'a [EnumDescriptor],
    pub(crate) oneofs: &'a [OneofDescriptor],
    pub(crate) extensions: &'a [FieldDescriptor],
}

impl<'a> Declarations<'a> {
    pub(crate) fn of_file(file: &'a FileDescriptor) -> Self {
        Self {
            place: RustPath::top(file),
            messages: structs(file.get_message_types()).collect(),
            enums: file.get_enum_types(),
            oneofs: &[],
            extensions: file.get_extensions(),
        }
    }

    pub(crate) fn of_message(message: &'a Descriptor, place: RustPath) -> Self {
        Self {
            place,
            messages: structs(message.get_nested_types()).collect(),
            enums: message.get_enum_types(),
            oneofs: message.get_real_oneofs(),
            extensions: message.get_extensions(),
        }
    }

    fn type_names(&self) -> impl Iterator<Item = &str> {
        let messages = self.messages.iter().map(|message| message.get_name());
        messages.chain(self.enums.iter().map(EnumDescriptor::get_name))
    }

    fn is_empty(&self) -> bool {
        self.messages.len() + self.enums.len() + self.oneofs.len() + self.extensions.len() == 0
    }
}

/// The messages that get a struct: all but the entries of maps.
pub(crate) fn structs(messages: &[Descriptor]) -> impl Iterator<Item = &Descriptor> {
    messages.iter().filter(|message| !message.is_map_entry())
}

impl Names {
    pub(crate) fn new(files: Vec<(&FileDescriptor, Home)>) -> Self {
        let (foreign, own): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(file, home)| !home.is_local() && !is_builtin(file));
        let local: Vec<_> = own.iter().filter(|it| it.1.is_local()).map(|it| it.0).collect();
        let mut names = Self::default();
        names.add_together(own);
        local.into_iter().for_each(|file| names.add_aliases(file));
        let modules: BTreeSet<_> = foreign.iter().filter_map(|it| it.1.foreign_path()).collect();
        names.externs = modules.into_iter().zip((0..).map(|it| format!("__extern_{it}"))).collect();
        foreign.into_iter().for_each(|file| names.add_together(vec![file]));
        names
    }

    /// Names the items of files that are generated in one crate.
    fn add_together(&mut self, files: Vec<(&FileDescriptor, Home)>) {
        let mut packages: BTreeMap<Home, (Scope, Vec<&FileDescriptor>)> = BTreeMap::new();
        let mut package_names = Vec::new();
        for (file, home) in files {
            for depth in 0..home.modules.len() {
                let outer =
                    Home { root: home.root.clone(), modules: home.modules[..depth].to_vec() };
                package_names.push((outer, home.modules[depth].clone()));
            }
            packages.entry(home).or_default().1.push(file);
        }
        package_names.sort();
        package_names.dedup();
        for (outer, name) in package_names {
            packages.entry(outer).or_default().0.claim(&name);
        }
        let mut source_names = Scope::default();
        for (home, (mut scope, files)) in packages {
            let declared: Vec<_> = files.iter().map(|file| Declarations::of_file(file)).collect();
            self.declare(&mut scope, &declared);
            for &file in &files {
                let base_name = file.get_name().rsplit('/').next().unwrap_or_default();
                let module = RustPath::top(file).join(scope.claim(&snake_case(base_name)));
                let names = FileNames {
                    home: home.clone(),
                    wrapper: scope.claim(&format!("_{}", module.name())),
                    module,
                    source_name: source_name(file, &mut source_names),
                    export: Export::new(file),
                };
                self.files.insert(file.clone(), names);
            }
            // These choose last, so that asking for stubs renames nothing.
            for service in files.iter().flat_map(|file| file.get_services()) {
                self.services.insert(service.clone(), ServiceNames::new(service, &mut scope));
            }
        }
    }

    /// Names what shares one module. The schema's own types choose first, then what rust-protobuf
    /// adds, then what we add.
    fn declare(&mut self, scope: &mut Scope, declared: &[Declarations<'_>]) {
        let owners: HashMap<_, _> = declared
            .iter()
            .flat_map(|it| it.type_names().map(|name| (name, &it.place.file)))
            .collect();
        let mut messages = Vec::new();
        for Declarations { place, messages: own, enums, .. } in declared {
            let mut claim = |name| {
                // Another crate counts on a type's own name, whatever files it does not see.
                let mut name = identifier(&capitalized(name));
                while owners.get(name.as_str()).is_some_and(|owner| **owner != place.file) {
                    name.push('_');
                }
                place.join(scope.claim(&name))
            };
            messages.extend(own.iter().map(|message| (*message, place, claim(message.get_name()))));
            for enum_type in *enums {
                let mut taken = Scope::with(ENUM_ITEMS);
                let variants = enum_type.get_values().iter().map(|it| taken.claim(it.get_name()));
                let names =
                    EnumNames { place: claim(enum_type.get_name()), variants: variants.collect() };
                self.enums.insert(enum_type.clone(), names);
            }
        }
        let oneofs =
            declared.iter().flat_map(|it| it.oneofs.iter().map(|oneof| (oneof, &it.place)));
        let oneofs: Vec<_> = oneofs
            .map(|(oneof, place)| (oneof, place, scope.claim(&capitalized(oneof.get_name()))))
            .collect();
        let mut named = Vec::new();
        for (descriptor, place, message) in messages {
            let has_module = !Declarations::of_message(descriptor, place.clone()).is_empty();
            let module =
                has_module.then(|| place.join(scope.claim(&snake_case(descriptor.get_name()))));
            if let Some(module) = &module {
                self.declare(
                    &mut Scope::default(),
                    &[Declarations::of_message(descriptor, module.clone())],
                );
            }
            let mut companion =
                |suffix| place.join(scope.claim(&format!("{}{suffix}", message.name())));
            let (builder, or_builder) = (companion("Builder"), companion("OrBuilder"));
            named.push((descriptor, place, [message, builder, or_builder], module));
        }
        for (oneof, place, name) in oneofs {
            let case = place.join(scope.claim(&format!("{}Case", camel_case(oneof.get_name()))));
            self.oneofs.insert(oneof.clone(), OneofNames { oneof: place.join(name), case });
        }
        for Declarations { place, extensions, .. } in declared {
            for extension in *extensions {
                let name = scope.claim(&snake_case(extension.get_name()).to_uppercase());
                self.extensions.insert(extension.clone(), place.join(name));
            }
        }
        // Views choose last, so that they rename nothing.
        for (descriptor, place, [message, builder, or_builder], module) in named {
            let view = place.join(scope.claim(&format!("{}View", message.name())));
            let names = MessageNames { message, builder, or_builder, view, module };
            self.messages.insert(descriptor.clone(), names);
        }
    }

    pub(crate) fn file(&self, file: &FileDescriptor) -> &FileNames {
        &self.files[file]
    }

    pub(crate) fn message(&self, message: &Descriptor) -> &MessageNames {
        &self.messages[message]
    }

    pub(crate) fn oneof(&self, oneof: &OneofDescriptor) -> &OneofNames {
        &self.oneofs[oneof]
    }

    pub(crate) fn enumeration(&self, enum_type: &EnumDescriptor) -> &EnumNames {
        &self.enums[enum_type]
    }

    pub(crate) fn extension(&self, extension: &FieldDescriptor) -> &RustPath {
        &self.extensions[extension]
    }

    pub(crate) fn service(&self, service: &ServiceDescriptor) -> &ServiceNames {
        &self.services[service]
    }

    /// The path to `item` from the module `from`. It is relative, because the code may be included
    /// anywhere.
    pub(crate) fn path(&self, from: &RustPath, item: &RustPath) -> String {
        let (here, there) = (&self.file(&from.file).home, &self.file(&item.file).home);
        let (up, down) = if from.file == item.file {
            let outer = &item.path[..item.path.len() - 1];
            let shared = shared_prefix(&from.path, outer);
            (from.path.len() - shared, item.path[shared..].to_vec())
        } else if let Some(module) = there.foreign_path() {
            let module = self.externs.get(&module).map_or(module, |it| self.path_to_root(from, it));
            let export = self.export_for(item).map(std::slice::from_ref).unwrap_or_default();
            (0, [&[module], export, &item.path].concat())
        } else {
            let shared = shared_prefix(&here.modules, &there.modules);
            // One more level up leaves the file's private module.
            let up = from.path.len() + 1 + here.modules.len() - shared;
            (up, [&there.modules[shared..], &item.path].concat())
        };
        "super::".repeat(up) + &down.join("::")
    }

    /// The path from the module `from` to an item of `mod.rs`.
    pub(crate) fn path_to_root(&self, from: &RustPath, item: &str) -> String {
        "super::".repeat(from.path.len() + 1 + self.file(&from.file).home.modules.len()) + item
    }
}

/// The name of the file that holds the code of `file`.
fn source_name(file: &FileDescriptor, taken: &mut Scope) -> String {
    // File systems allow 255 bytes, and some see no difference of case.
    const LONGEST: usize = 160;
    let mut stem = identifier(&format!("{}_", file.get_name().to_lowercase()));
    if stem.len() > LONGEST {
        stem = format!("{}{}", export::module_name(file), &stem[stem.len() - LONGEST..]);
    }
    let stem = taken.claim(&stem);
    match stem.strip_suffix('_').unwrap_or(&stem) {
        "mod" => "mod.0.rs".to_owned(),
        stem => format!("{stem}.rs"),
    }
}

fn is_builtin(file: &FileDescriptor) -> bool {
    crate::builtin::home(file).is_some()
}

fn shared_prefix(a: &[String], b: &[String]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
