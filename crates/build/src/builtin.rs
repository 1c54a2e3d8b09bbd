//! The files whose code is part of the runtime.

use protomirror::descriptor::FileDescriptor;

use crate::names::Home;
use crate::{Error, Result};

/// Each file, with its module in the runtime and the module of rust-protobuf's copy.
///
/// protobuf-json-mapping knows the types of that copy by their Rust type, so stock reflection is
/// shown those in place of ours. Its copies of the other files are too old for editions.
const FILES: [(&str, &str, Option<&str>); 12] = [
    ("any", "well_known", Some("any")),
    ("api", "well_known", None),
    ("compiler/plugin", "well_known::compiler", None),
    ("descriptor", "descriptor::proto", None),
    ("duration", "well_known", Some("duration")),
    ("empty", "well_known", Some("empty")),
    ("field_mask", "well_known", Some("field_mask")),
    ("source_context", "well_known", Some("source_context")),
    ("struct", "well_known", Some("struct_")),
    ("timestamp", "well_known", Some("timestamp")),
    ("type", "well_known", None),
    ("wrappers", "well_known", Some("wrappers")),
];

fn find(file: &FileDescriptor) -> Option<(&'static str, &'static str, Option<&'static str>)> {
    let stem = file.get_name().strip_prefix("google/protobuf/")?.strip_suffix(".proto")?;
    FILES.into_iter().find(|(name, ..)| *name == stem)
}

/// Where the runtime has this file's code, if it does.
pub(crate) fn home(file: &FileDescriptor) -> Option<Home> {
    find(file).map(|(_, module, _)| Home::below(&format!("::protomirror::{module}"), ""))
}

/// The module of rust-protobuf's copy of this file, if that stands for it in stock reflection.
pub(crate) fn stock_module(file: &FileDescriptor) -> Option<String> {
    Some(format!("::protomirror::protobuf::well_known_types::{}", find(file)?.2?))
}

/// Generated code links against the runtime's copy of a built-in file, whichever copy the schema was
/// compiled with. This checks that `file` needs nothing that ours lacks.
pub(crate) fn check_uses(file: &FileDescriptor) -> Result<()> {
    let fields = file.all_message_types().iter().flat_map(|message| message.get_fields());
    for field in fields.chain(file.all_extensions()) {
        let messages = field.get_message_type().into_iter().chain([field.get_containing_type()]);
        let used = (messages.map(|it| (it.get_file(), it.get_full_name())))
            .chain(field.get_enum_type().map(|it| (it.get_file(), it.get_full_name())));
        for (owner, name) in used.filter(|(owner, _)| *owner != file) {
            let ours = protomirror::well_known::find_file(owner.get_name());
            if ours.is_some_and(|ours| ours.find_symbol(name).is_none()) {
                let (field, owner) = (field.get_full_name(), owner.get_name());
                let problem = format_args!("{field} uses {name}, which the built-in {owner} lacks");
                return Err(Error::new(problem));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::{env, fs};

    use protomirror::compile::Compiler;
    use protomirror::descriptor::DescriptorPool;

    use super::*;
    use crate::names::Names;

    /// Run it with `PROTOMIRROR_BLESS=1` to write the files.
    #[test]
    fn the_runtimes_generated_code_is_fresh() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let inputs = FILES.map(|(stem, ..)| format!("google/protobuf/{stem}.proto"));
        let compiled = Compiler::new().include(root.join("schemas")).compile(&inputs).unwrap();
        let pool =
            DescriptorPool::from_file_descriptor_set(compiled.into_file_descriptor_set()).unwrap();
        let files = inputs.map(|name| pool.find_file_by_name(&name).unwrap().clone());
        let names = Names::new(files.iter().map(|it| (it, home(it).unwrap())).collect());
        for (file, (stem, ..)) in files.iter().zip(FILES) {
            let name = stem.rsplit('/').next().unwrap();
            let path = root.join(format!("src/well_known/generated/{name}.rs"));
            let fresh = crate::emit::file(file, &names, &Default::default()).unwrap();
            if env::var_os("PROTOMIRROR_BLESS").is_some() {
                fs::write(&path, &fresh).unwrap();
            }
            let stored = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
            assert!(stored == fresh, "{name}.rs is stale: run this test with PROTOMIRROR_BLESS=1");
        }
    }
}
