//! The command's modules import in one direction.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up.
const LAYERS: [&str; 7] = ["terminal", "failure", "io", "schema", "args", "records", "commands"];

fn files_in(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn no_module_imports_a_higher_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (height, layer) in LAYERS.iter().enumerate() {
        for file in files_in(&source.join(layer)) {
            for path in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                let module = path.split(|it: char| !it.is_alphanumeric()).next().unwrap();
                assert!(
                    LAYERS[..=height].contains(&module),
                    "{} imports {module:?}",
                    file.display()
                );
            }
        }
    }
}
