//! Generates the code for every schema in `protos/`, and for the examples' own. This is the build
//! script of `testing/protos`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, io};

const PROTOS: &str = "../../protos";
const EXAMPLES: &str = "../../examples/porting";
const RECIPES: &str = "../../examples/recipes";

fn main() -> Result<(), Box<dyn Error>> {
    // The generator watches the files that it reads; this notices a new one.
    println!("cargo::rerun-if-changed={PROTOS}");
    let mut inputs = schemas(Path::new(PROTOS))?;
    inputs.extend(schemas(Path::new(EXAMPLES))?);
    inputs.extend(schemas(Path::new(RECIPES))?);
    let mut generator = protomirror_build::Generator::new();
    generator.include(PROTOS).include(EXAMPLES).include(RECIPES);
    Ok(generator.shared(".atlas").compile(inputs)?)
}

fn schemas(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(schemas(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "proto") {
            found.push(path);
        }
    }
    Ok(found)
}
