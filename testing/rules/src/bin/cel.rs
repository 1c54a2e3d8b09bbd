//! Evaluates expressions over the types of the descriptor set in the first argument.
//!
//! Each line of the input is a JSON object with `expr`, `container`, and `bindings` whose values are
//! `Any`s in JSON. Each line of the output is a `cel.expr.Value` in JSON, or an error's text.

use std::{env, fs, io};

use protomirror::descriptor::DescriptorPool;
use protomirror::prelude::*;
use protomirror::reflect::{ExtensionRegistry, MessageRef, ValueRef};
use protomirror::text::TypeRegistry;
use protomirror::well_known::{Any, BytesValue, DoubleValue, any};
use protomirror::{Result, json};
use protomirror_cel::{Environment, Expression, Type, Value};
use serde_json::{Value as Json, json};

fn to_json(value: &Value, printer: json::Printer<'_>) -> Result<Json> {
    let print = |it: MessageRef<'_>| {
        printer.print(it).map(|it| serde_json::from_str::<Json>(&it).unwrap_or_default())
    };
    let object = |it: MessageRef<'_>| {
        print(any::pack(it).as_message_ref()).map(|it| json!({"objectValue": it}))
    };
    Ok(match value {
        Value::Bool(it) => json!({"boolValue": it}),
        Value::Int(it) => json!({"int64Value": it.to_string()}),
        Value::Uint(it) => json!({"uint64Value": it.to_string()}),
        Value::Double(it) => json!({"doubleValue": print(DoubleValue::of(*it).as_message_ref())?}),
        Value::String(it) => json!({"stringValue": it}),
        Value::Bytes(it) => {
            json!({"bytesValue": print(BytesValue::of(it.clone()).as_message_ref())?})
        }
        Value::Type(it) => json!({"typeValue": it}),
        Value::Timestamp(it) => object(it.as_message_ref())?,
        Value::Duration(it) => object(it.as_message_ref())?,
        Value::Message(it) => object(it.as_message_ref())?,
        Value::List(all) => {
            json!({"listValue": {"values": all.iter().map(|it| to_json(it, printer)).collect::<Result<Json>>()?}})
        }
        Value::Map(all) => {
            let entries = all.iter().map(|(key, value)| {
                Ok(json!({"key": to_json(key, printer)?, "value": to_json(value, printer)?}))
            });
            json!({"mapValue": {"entries": entries.collect::<Result<Json>>()?}})
        }
        _ => json!({"nullValue": null}),
    })
}

fn main() -> Result<()> {
    let pool = DescriptorPool::parse_from(&fs::read(env::args().nth(1).expect("a set is named"))?)?;
    let (types, extensions) = (TypeRegistry::from(&pool), ExtensionRegistry::from(&pool));
    let parser = json::parser().using_type_registry(&types).using_extension_registry(&extensions);
    let printer = json::printer().using_type_registry(&types).using_extension_registry(&extensions);
    let evaluate = |case: &Json| {
        let (mut variables, mut messages) = (Vec::new(), Vec::new());
        for (name, value) in case["bindings"].as_object().into_iter().flatten() {
            let packed: Any = parser.parse(value.to_string())?;
            let of = types.get_descriptor_for_type_url(&packed.type_url).expect("it was parsed");
            variables.push((name.as_str(), Type::of_message(of)));
            messages.push(any::unpack_dynamic_with(&packed, of, &extensions)?);
        }
        let environment =
            Environment::new(&pool).container(case["container"].as_str().unwrap_or_default());
        let expression = Expression::compile_in(
            &environment,
            case["expr"].as_str().unwrap_or_default(),
            &variables,
        )?;
        let values: Vec<_> =
            messages.iter().map(|it| ValueRef::Message(it.as_message_ref())).collect();
        to_json(&expression.evaluate_with(&values, false)?.value, printer)
    };
    for line in io::stdin().lines() {
        let case = serde_json::from_str(&line?).expect("a line is JSON");
        println!("{}", evaluate(&case).unwrap_or_else(|error| error.to_string().into()));
    }
    Ok(())
}
