//! Applies an update under a field mask, and redacts by a custom option. A port of
//! UpdateAndRedact.java; `protomirror::util::Redactor` does the second half in one call.
//!
//! ```sh
//! cd examples/porting/data
//! cargo run --example update_and_redact -- patient.txtpb patch.json contact.city,visits
//! ```

use std::env;
use std::error::Error;
use std::fs::File;

use protomirror::descriptor::JavaType;
use protomirror::prelude::*;
use protomirror::reflect::MessageRef;
use protomirror::util::field_mask::{self, MergeOptions};
use protomirror::{Result, json, text};
use protomirror_protos::clinic::{Patient, SENSITIVE};

fn main() -> Result<(), Box<dyn Error>> {
    let [stored_file, patch_file, paths] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: update_and_redact STORED.txtpb PATCH.json PATHS".into());
    };
    let mut stored = Patient::new_builder();
    text::parser().merge_from_reader(File::open(stored_file)?, &mut stored)?;
    let mut patch = Patient::new_builder();
    json::parser().merge_from_reader(File::open(patch_file)?, &mut patch)?;
    let mask =
        field_mask::normalize(&field_mask::from_string_for(Patient::get_descriptor(), paths)?);

    let options = MergeOptions::new().replace_repeated_fields(true);
    field_mask::merge_with(&mask, patch.build()?, &mut stored, options)?;
    let city = stored.get_contact().get_city().to_uppercase();
    stored.add_allergies("dust").get_contact_builder().set_city(city);
    println!("Updated {} of {}:", field_mask::to_string(&mask), stored.get_name());
    print!("{stored}");

    let count = redact(&mut stored)?;
    println!("Redacted {count} fields:");
    println!("{}", json::printer().print(stored.build()?)?);
    Ok(())
}

fn redact(builder: &mut dyn Builder) -> Result<usize> {
    let mut count = 0;
    for field in &builder.get_all_fields().into_keys() {
        if field.get_options().get_extension(&SENSITIVE) {
            builder.clear_field(field)?;
            count += 1;
        } else if field.get_java_type() != JavaType::Message {
            continue;
        } else if field.is_repeated() {
            // A map's entries have no builders, so each element is copied out and put back.
            for index in 0..builder.get_repeated_field_count(field)? {
                let mut element =
                    MessageRef::try_from(builder.get_repeated_field(field, index)?)?.to_builder();
                count += redact(&mut *element)?;
                builder.set_repeated_field(field, index, element.build()?)?;
            }
        } else {
            let mut child = MessageRef::try_from(builder.get_field(field)?)?.to_builder();
            count += redact(&mut *child)?;
            builder.set_field(field, child.build()?)?;
        }
    }
    Ok(count)
}
