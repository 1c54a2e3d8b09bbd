//! Descriptors go to rust-protobuf's and back, and arrive as themselves.

use protobuf::MessageFull;
use protobuf::reflect as stock;
use protomirror::descriptor::{
    Descriptor, DescriptorPool, EnumDescriptor, EnumValueDescriptor, FieldDescriptor,
    FileDescriptor, MethodDescriptor, OneofDescriptor, ServiceDescriptor,
};
use protomirror::{ErrorKind, Result};
use stock_protos::{s2, shapes2, shapes3};

pub fn assert_every_element_returns(file: &FileDescriptor) -> Result<()> {
    let twin = &file.to_stock()?;
    assert_eq!((twin.name(), &FileDescriptor::from_stock(twin)?), (file.get_name(), file));
    for message in file.all_message_types() {
        assert_eq!(message.to_stock()?.full_name(), message.get_full_name());
        assert_eq!(&Descriptor::from_stock(&message.to_stock()?)?, message);
        for field in message.get_fields() {
            assert_eq!(field.to_stock()?.name(), field.get_name());
            assert_eq!(&FieldDescriptor::from_stock(&field.to_stock()?)?, field);
        }
        for oneof in message.get_oneofs() {
            assert_eq!(&OneofDescriptor::from_stock(&oneof.to_stock()?)?, oneof);
        }
    }
    for extension in file.all_extensions() {
        assert_eq!(extension.to_stock()?.name(), extension.get_name());
        assert_eq!(
            &FieldDescriptor::from_stock_extension(twin, &extension.to_stock()?)?,
            extension
        );
    }
    for enum_type in file.all_enum_types() {
        assert_eq!(&EnumDescriptor::from_stock(twin, &enum_type.to_stock()?)?, enum_type);
        for value in enum_type.get_values() {
            assert_eq!(value.to_stock()?.name(), value.get_name());
            assert_eq!(&EnumValueDescriptor::from_stock(twin, &value.to_stock()?)?, value);
        }
    }
    for service in file.get_services() {
        assert_eq!(&ServiceDescriptor::from_stock(twin, &service.to_stock()?)?, service);
        for method in service.get_methods() {
            assert_eq!(method.to_stock()?.proto().name(), method.get_name());
            assert_eq!(&MethodDescriptor::from_stock(twin, &method.to_stock()?)?, method);
        }
    }
    Ok(())
}

#[test]
fn stock_generated_files_return() -> Result<()> {
    for file in stock_protos::files() {
        let ours = FileDescriptor::from_stock(file)?;
        assert_eq!(&ours.to_stock()?, file);
        assert_every_element_returns(&ours)?;
    }
    Ok(())
}

#[test]
fn files_loaded_at_run_time_return() -> Result<()> {
    for set in [
        &include_bytes!("../data/traces/protos.binpb")[..],
        include_bytes!("../data/traces/random.binpb"),
    ] {
        DescriptorPool::parse_from(set)?.get_files().try_for_each(assert_every_element_returns)?;
    }
    Ok(())
}

#[test]
fn threads_that_race_to_convert_a_file_get_one_descriptor() {
    let file =
        stock::FileDescriptor::new_dynamic(s2::file_descriptor().proto().clone(), &[]).unwrap();
    let convert = || FileDescriptor::from_stock(&file).unwrap();
    let all =
        std::thread::scope(|it| [(); 8].map(|()| it.spawn(convert)).map(|it| it.join().unwrap()));
    assert!(all.iter().all(|ours| *ours == convert()));
    assert_ne!(convert(), FileDescriptor::from_stock(s2::file_descriptor()).unwrap());
}

#[test]
fn an_element_without_a_counterpart_is_an_error() -> Result<()> {
    let colour = stock::EnumDescriptor::for_type::<shapes3::Colour>();
    let error = EnumDescriptor::from_stock(shapes2::file_descriptor(), &colour).unwrap_err();
    assert!(error.to_string().contains("shapes3.Colour is not declared in"), "{error}");

    let colour = EnumDescriptor::from_stock(shapes3::file_descriptor(), &colour)?;
    assert!(colour.find_value_by_number_creating_if_unknown(99).to_stock().is_err());

    let extension = s2::file_descriptor().extensions().next().unwrap();
    let error = FieldDescriptor::from_stock(&extension).unwrap_err();
    assert!(error.to_string().contains("from_stock_extension"), "{error}");
    Ok(())
}

#[test]
fn a_schema_that_only_rust_protobuf_accepts_is_refused() {
    let mut proto = shapes3::Leaf::descriptor().file_descriptor_proto().clone();
    proto.message_type[0].field[0].set_number(19_000);
    let file = stock::FileDescriptor::new_dynamic(proto, &[]).unwrap();
    let error = FileDescriptor::from_stock(&file).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DescriptorValidation);
}
