//! Generates the schemas that the traces use, with the generator's options turned on.

fn main() -> protomirror_build::Result<()> {
    let tensorflow = ["eager_service", "event", "worker"]
        .map(|it| format!("org/platanios/tensorflow/proto/{it}"));
    let others = "buoy/buoy editions/editions example/example kiln/kiln relay/relay s2/s2 s3/s3 \
        sample/sample shapes2/message_set shapes2/shapes2 shapes3/shapes3 shapes3/well_known \
        shapes3/wide small/small stacks/stacks tensorflow/cluster tensorflow/reader_base till/till";
    let inputs = tensorflow.iter().map(String::as_str).chain(others.split(' '));
    protomirror_build::Generator::new()
        .include("../../protos")
        .shared(".")
        .bytes(".shapes3")
        .bytes(".shapes2.Defaults")
        .bytes(".sample")
        .serde(".")
        .serde_parser(".shapes3.Leaf", "|parser| parser.ignoring_unknown_fields()")
        .serde_printer(
            ".shapes3.Implicit",
            "protomirror::json::Printer::preserving_proto_field_names",
        )
        .views(".shapes2")
        .views(".shapes3")
        .views(".editions")
        .views(".example.Example")
        .views(".example.Features")
        .enum_attribute(".sample.Grade", "#[derive(PartialOrd, Ord)]")
        .compile(inputs.map(|name| format!("{name}.proto")))
}
