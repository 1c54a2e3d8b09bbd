//! Validates messages of the descriptor set in the first argument, as every kind of message.
//!
//! Each line of the input is a type's name and a message in hex. Each line of the output is a JSON
//! array with a result for each kind: the `buf.validate.Violations` in JSON, or an error's text.

use std::collections::HashMap;
use std::{env, fs, io};

use protomirror::descriptor::DescriptorPool;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::{ExtensionRegistry, MessageRef, ParseOptions};
use protomirror::view::{Parsed, Viewable};
use protomirror::{Result, json};
use protomirror_validate::Validator;

mod protos {
    include!(concat!(env!("OUT_DIR"), "/protos/mod.rs"));
}

fn result(message: MessageRef<'_>) -> String {
    thread_local!(static VALIDATORS: std::cell::RefCell<HashMap<protomirror::descriptor::Descriptor, Result<Validator>>> = Default::default());
    VALIDATORS.with_borrow_mut(|all| {
        let of = message.get_descriptor_for_type();
        let validator = all
            .entry(of.clone())
            .or_insert_with(|| Ok(Validator::new(of)?.max_violations(usize::MAX)));
        let violations = validator.as_ref().map_err(|it| format!("compilation: {it}"));
        let violations = violations
            .and_then(|it| it.validate(message).map_err(|it| format!("evaluation: {it}")));
        let printer = json::printer().omitting_insignificant_whitespace();
        violations.map_or_else(
            |it| serde_json::Value::from(it).to_string(),
            |it| printer.print(it.to_proto()).expect("it has no Any"),
        )
    })
}

fn typed<M: GeneratedMessage + Viewable>(bytes: Vec<u8>) -> Result<Vec<String>> {
    let options = ParseOptions::new().allow_partial(true);
    let (message, view) =
        (M::parse_from_with(&bytes[..], options)?, Parsed::<M>::parse_from_with(bytes, options)?);
    Ok(vec![result(message.as_message_ref()), result(view.as_message_ref())])
}

fn main() -> Result<()> {
    let pool = DescriptorPool::parse_from(&fs::read(env::args().nth(1).expect("a set is named"))?)?;
    let extensions = ExtensionRegistry::from(&pool);
    for line in io::stdin().lines() {
        let line = line?;
        let (name, hex) = line.split_once(' ').expect("a line has two parts");
        let bytes: Vec<_> = (0..hex.len())
            .step_by(2)
            .filter_map(|at| u8::from_str_radix(&hex[at..at + 2], 16).ok())
            .collect();
        let of = pool.find_message_type_by_name(name).expect("the set has the type");
        let dynamic = DynamicMessage::parse_from_with(
            of,
            bytes.clone(),
            ParseOptions::from(&extensions).allow_partial(true),
        )?;
        let mut results: Vec<String> = include!(concat!(env!("OUT_DIR"), "/by_name.rs"))?;
        results.push(result(dynamic.as_message_ref()));
        println!("[{}]", results.join(","));
    }
    Ok(())
}
