//! `protomirror generate`

use std::fs;
use std::path::PathBuf;

use protomirror_build::{Generator, SourceFile};

use super::compile::Sources;
use crate::failure::{Failure, Outcome};
use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  protomirror generate -I protos shop/order.proto --out src/protos")]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// The folder for mod.rs and the files that it includes; it is made if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Refer to a package's types in another crate, such as acme.common=::common::acme::common
    #[arg(long, value_name = "PACKAGE=RUST_PATH", value_parser = parse_mapping)]
    extern_package: Vec<(String, String)>,
}

fn parse_mapping(mapping: &str) -> Result<(String, String), &'static str> {
    let (package, rust_path) = mapping.split_once('=').ok_or("expected PACKAGE=RUST_PATH")?;
    Ok((package.to_owned(), rust_path.to_owned()))
}

pub fn run(args: &Args) -> Outcome<()> {
    let compilation =
        args.sources.compiler().include_source_info(true).compile(&args.sources.files);
    let pool = compilation.and_then(|it| it.to_pool()).map_err(Failure::data)?;
    let mut generator = Generator::new();
    for (package, rust_path) in &args.extern_package {
        generator.extern_package(package, rust_path);
    }
    let sources = generator.generate(&pool.get_files().cloned().collect::<Vec<_>>());
    let sources = sources.map_err(Failure::data)?;
    fs::create_dir_all(&args.out).map_err(|error| Failure::writing(args.out.display(), &error))?;
    for SourceFile { name, contents, .. } in sources {
        let path = args.out.join(name);
        // An unchanged file keeps its date, so that nothing is rebuilt for it.
        if !fs::read(&path).is_ok_and(|old| old == contents.as_bytes()) {
            let mut output = Output::open(Some(&path))?;
            output.put(contents)?;
            output.finish()?;
        }
    }
    Ok(())
}
