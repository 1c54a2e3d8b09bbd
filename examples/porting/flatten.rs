//! Flattens any message into rows of path, type and value. A port of Flatten.java.
//!
//! ```sh
//! cargo run --example flatten < examples/porting/data/patient.txtpb
//! ```

use std::io;

use protomirror::descriptor::FieldDescriptor;
use protomirror::prelude::*;
use protomirror::reflect::ValueRef;
use protomirror::{Result, text};
use protomirror_protos::clinic::{Patient, visit};

fn main() -> Result<()> {
    let mut patient = Patient::new_builder();
    text::parser().merge_from_reader(io::stdin(), &mut patient)?;
    flatten("patient", &patient.build()?)?;
    flatten("enum", visit::Ward::get_descriptor().to_proto())?;
    let name = Patient::get_descriptor().find_field_by_name("name").expect("it is declared");
    flatten("options", &name.get_options())
}

fn flatten(prefix: &str, message: &dyn MessageOrBuilder) -> Result<()> {
    for (field, value) in message.get_all_fields() {
        let path = format!("{prefix}.{}", field.get_name());
        if let Some(value_field) = field.get_map_value_field() {
            for (key, value) in message.get_map(field)? {
                row(&format!("{path}[{key}]"), value_field, value)?;
            }
        } else if field.is_repeated() {
            for index in 0..message.get_repeated_field_count(field)? {
                row(&format!("{path}[{index}]"), field, message.get_repeated_field(field, index)?)?;
            }
        } else {
            row(&path, field, value)?;
        }
    }
    Ok(())
}

fn row(path: &str, field: &FieldDescriptor, value: ValueRef<'_>) -> Result<()> {
    if let ValueRef::Message(child) = value {
        flatten(path, &child)
    } else {
        println!("{path}\t{}\t{value}", field.get_type().keyword());
        Ok(())
    }
}
