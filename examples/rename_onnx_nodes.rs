//! Renames the nodes of an ONNX model, knowing its schema only from a descriptor set.
//!
//! ```sh
//! protoc -o onnx.binpb onnx.proto
//! cargo run --example rename_onnx_nodes -- onnx.binpb model.onnx renamed.onnx
//! ```
//!
//! Each node is named after its operator and its place in the graph, as in `Conv_12`.

use std::error::Error;
use std::{env, fs};

use protomirror::descriptor::DescriptorPool;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [schema, input, output] = &arguments[..] else {
        return Err("usage: rename_onnx_nodes SET.binpb MODEL.onnx OUTPUT.onnx".into());
    };
    let pool = DescriptorPool::parse_from(&fs::read(schema)?)?;
    let field = |name| pool.find_field_by_name(name).ok_or(format!("{schema} has no {name}"));
    let (graph, nodes) = (field("onnx.ModelProto.graph")?, field("onnx.GraphProto.node")?);
    let (name, operator) = (field("onnx.NodeProto.name")?, field("onnx.NodeProto.op_type")?);

    // The builder shares the parsed model, and copies only the nodes that are edited.
    let mut model =
        DynamicMessage::parse_from(graph.get_containing_type(), fs::read(input)?)?.to_builder();
    let graph = model.get_field_builder(graph)?;
    let count = graph.get_repeated_field_count(nodes)?;
    for index in 0..count {
        let node = graph.get_repeated_field_builder(nodes, index)?;
        let operator = node.get_field(operator)?.as_str().ok_or("op_type is not a string")?;
        node.set_field(name, format!("{operator}_{index}"))?;
    }

    fs::write(output, model.build()?.to_byte_array())?;
    println!("Renamed {count} nodes.");
    Ok(())
}
