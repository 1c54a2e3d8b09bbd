//! Messages of both generators inside one another.

use protobuf::well_known_types::timestamp::Timestamp as StockTimestamp;
use protobuf::{Message as _, MessageFull};
use protomirror::descriptor::{Descriptor, FileDescriptor};
use protomirror::prelude::*;
use protomirror::reflect::ExtensionRegistry;
use protomirror::stock::{StockBuilder, StockMessage};
use protomirror::well_known::Timestamp;
use protomirror::{ErrorKind, Result};
use protomirror_protos::shapes2::{Extendable, Singular};

use crate::descriptors::assert_every_element_returns;
use crate::field;

mod shapes2 {
    pub use protomirror_protos::shapes2::shapes2_proto::file_descriptor;
    pub use protomirror_protos::shapes2::*;
}

#[allow(clippy::all, dead_code, mismatched_lifetime_syntaxes, non_upper_case_globals)]
mod envelope {
    stock_protos::envelope!();
}

use envelope::Envelope;

/// `many { optional_string: "\xff" OptionalGroup { id: 1 } }`: stock children would lose both.
const BEYOND_STOCK: &[u8] = b"\x12\x09\x72\x01\xff\x93\x01\x08\x01\x94\x01";

#[test]
fn the_stock_codec_carries_our_children() {
    let envelope = Envelope::parse_from_bytes(BEYOND_STOCK).unwrap();
    assert_eq!(envelope.many[0].get_optional_group().get_id(), 1);
    assert_eq!(envelope.write_to_bytes().unwrap(), BEYOND_STOCK);
}

#[test]
fn our_children_keep_all_that_they_hold_in_a_stock_parent() -> Result<()> {
    let mut envelope = Envelope::new();
    let mut builder = StockBuilder::new(&mut envelope)?;
    let [one, many, wax] = ["one", "many", "wax"].map(|name| field(&builder, name));
    let file = Extendable::get_descriptor().get_file();
    let extension = file.find_extension_by_name("ext_int32").unwrap();
    builder.merge_from_bytes(BEYOND_STOCK)?.get_field_builder(&one)?.set_field(extension, 7)?;
    builder.set_field(&wax, "red")?.clear_field(&wax)?;
    let element = builder.get_repeated_field_builder(&many, 0)?;
    let number = field(element, "optional_int32");
    element.set_field(&number, 1)?.clear_field(&number)?;

    let read = builder.get_repeated_field(&many, 0)?.as_message().unwrap();
    assert!(read.downcast_ref::<Singular>().is_some());
    assert_eq!(envelope.write_to_bytes().unwrap(), [b"\x0a\x02\x50\x07", BEYOND_STOCK].concat());
    assert!(envelope.one.has_field(extension)?);
    Ok(())
}

#[test]
fn a_struct_of_ours_loses_nothing_by_being_wrapped() -> Result<()> {
    let mut registry = ExtensionRegistry::new();
    registry.add_file(Extendable::get_descriptor().get_file());
    let mut message = Extendable::default();
    StockBuilder::new(&mut message)?.merge_from_bytes_with(b"\x50\x07\x2b\x2c", &registry)?;
    let wrapped = StockMessage::new(&message)?;
    assert_eq!(wrapped.get_descriptor_for_type(), Extendable::get_descriptor());
    assert_eq!(wrapped.to_string(), "[shapes2.ext_int32]: 7\n5 {\n}\n");
    Ok(())
}

#[test]
fn a_well_known_type_has_one_descriptor_for_both() -> Result<()> {
    assert_eq!(
        &Descriptor::from_stock(&StockTimestamp::descriptor())?,
        Timestamp::get_descriptor()
    );
    let mut message = stock_protos::well_known::WellKnown::new();
    let mut builder = StockBuilder::new(&mut message)?;
    let json = r#"{"object":{"a":[1.0]},"timestamps":["1970-01-01T00:00:01Z"]}"#;
    protomirror::json::parser().merge(json, &mut builder)?;
    assert_eq!(
        protomirror::json::printer().omitting_insignificant_whitespace().print(&builder)?,
        json
    );
    builder
        .set_field(&field(&builder, "timestamp"), Timestamp { nanos: 2, ..Default::default() })?;
    assert_eq!((message.timestamps[0].seconds, message.timestamp.nanos), (1, 2));
    Ok(())
}

#[test]
fn one_schema_from_both_generators_gives_two_types_that_convert() -> Result<()> {
    let theirs = stock_protos::shapes2::Singular { optional_int32: Some(1), ..Default::default() };
    let theirs = StockMessage::new(&theirs)?;
    let error = Singular::new_builder().merge_from(&theirs).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::IllegalArgument);
    assert_eq!(Singular::from_message(&theirs)?.optional_int32, Some(1));
    let options = protomirror::reflect::ParseOptions::new();
    let converted = theirs.as_message_ref().convert_to(Singular::get_descriptor(), options)?;
    assert_eq!(Singular::from_message(converted)?.optional_int32, Some(1));
    Ok(())
}

#[test]
fn generated_descriptors_return() -> Result<()> {
    let envelope = FileDescriptor::from_stock(envelope::file_descriptor())?;
    assert_eq!(&envelope.get_dependencies()[0], Singular::get_descriptor().get_file());
    assert_every_element_returns(&envelope)?;
    assert_every_element_returns(&envelope.get_dependencies()[0])?;
    for name in ["api", "descriptor", "struct", "compiler/plugin"] {
        let name = format!("google/protobuf/{name}.proto");
        assert_every_element_returns(protomirror::well_known::find_file(&name).unwrap())?;
    }
    assert_every_element_returns(&FileDescriptor::from_stock(protobuf::plugin::file_descriptor())?)
}

#[test]
#[should_panic = "shapes3.WellKnown.timestamps: rust-protobuf's reflection cannot edit"]
fn an_edit_that_could_not_be_folded_back_is_never_lost_in_silence() {
    let mut message = protomirror_protos::shapes3::WellKnown::new();
    let field = protomirror_protos::shapes3::WellKnown::descriptor().field_by_name("timestamps");
    field.unwrap().mut_repeated(&mut message);
}
