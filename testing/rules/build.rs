//! Generates the messages and views of the descriptor set in `RULES_SET`, and a way to them by name.

use std::{env, error::Error, fs, path::Path};

use protomirror::descriptor::DescriptorPool;

fn main() -> Result<(), Box<dyn Error>> {
    let set = env::var("RULES_SET")?;
    println!("cargo::rerun-if-changed={set}\ncargo::rerun-if-env-changed=RULES_SET");
    let pool = DescriptorPool::parse_from(&fs::read(set)?)?;
    let is_own = |name: &str| !name.starts_with("google/") && name != "buf/validate/validate.proto";
    let own: Vec<_> = pool.get_files().filter(|it| is_own(it.get_name())).cloned().collect();
    let out = Path::new(&env::var("OUT_DIR")?).to_owned();
    let mut generator = protomirror_build::Generator::new();
    generator.views(".").out_dir(out.join("protos")).write(&own)?;
    let types = own.iter().flat_map(|it| it.get_message_types()).map(|it| it.get_full_name());
    let arms = types
        .map(|name| format!("{name:?} => typed::<protos::{}>(bytes),", name.replace('.', "::")));
    Ok(fs::write(
        out.join("by_name.rs"),
        format!(
            "match name {{ {} _ => panic!(\"{{name}} was not generated\") }}",
            String::from_iter(arms)
        ),
    )?)
}
