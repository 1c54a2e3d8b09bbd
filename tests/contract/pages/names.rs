//! Searching the documentation for a Java name finds its Rust counterpart.

use std::fs;
use std::path::Path;

fn rust_sources(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let texts = paths.filter_map(|path| match path.extension() {
        None if path.is_dir() => Some(rust_sources(&path)),
        Some(extension) if extension == "rs" => Some(fs::read_to_string(path).unwrap()),
        _ => None,
    });
    texts.collect()
}

#[test]
fn each_java_name_is_a_function_or_an_alias() {
    let runtime = rust_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let sources = runtime + &rust_sources(Path::new(protomirror_protos::GENERATED_FOLDER));
    let is_found = |name: &str| {
        let forms = [format!("fn {name}("), format!("fn {name}<"), format!("alias = \"{name}\"")];
        forms.iter().any(|form| sources.contains(form))
    };
    let names: Vec<&str> = include_str!("../../data/methods.txt").lines().collect();
    assert_eq!(names.len(), 114);
    assert_eq!(names.into_iter().filter(|name| !is_found(name)).collect::<Vec<_>>(), [""; 0]);
}
