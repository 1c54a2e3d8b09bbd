//! The methods that every generated builder has.

/// Tests them on one message. `sample` gives a builder whose field 1 is set, and `$bytes` is what
/// protoc encodes for it.
macro_rules! inherited_methods {
    ($message:ident, $builder:ident, $name:literal, $bytes:literal) => {
        mod inherited {
            use std::sync::Arc;
            use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

            use protomirror::ErrorKind::{IllegalArgument, UnsupportedOperation};
            use protomirror::descriptor::FieldDescriptor;
            use protomirror::prelude::*;
            use protomirror::reflect::{Tracked, UnknownFieldSet};
            use protomirror::wire::CodedInputStream;

            use super::{sample, $builder, $message};
            use crate::by_name::*;

            fn first_field() -> &'static FieldDescriptor {
                $message::get_descriptor().find_field_by_number(1).unwrap()
            }

            fn unknown(bytes: &str) -> UnknownFieldSet {
                UnknownFieldSet::parse_from(hex(bytes)).unwrap()
            }

            #[test]
            fn get_descriptor_and_get_descriptor_for_type() {
                assert_eq!($builder::get_descriptor().get_full_name(), $name);
                assert_eq!(sample().get_descriptor_for_type(), $message::get_descriptor());
            }

            #[test]
            fn get_default_instance_for_type() {
                let default: &$message = sample().get_default_instance_for_type();
                assert_eq!((default, &*default.hex()), ($message::get_default_instance(), ""));
            }

            #[test]
            fn build_and_build_partial() {
                let builder = sample();
                let message: $message = builder.build().unwrap();
                assert_eq!(message.hex(), $bytes);
                assert_eq!(builder.build_partial(), message);
                assert_eq!($message::parse_from(hex($bytes)).unwrap(), message);
            }

            #[test]
            fn clear_and_clone() {
                let mut builder = sample();
                let clone: $builder = builder.clone();
                assert_eq!(builder.clear().hex(), "");
                assert_eq!(clone.hex(), $bytes);
            }

            #[test]
            fn get_all_fields_get_field_and_set_field() {
                let (source, mut copy) = (sample(), $message::new_builder());
                for (field, value) in source.get_all_fields() {
                    assert_eq!(source.get_field(field).unwrap(), value);
                    copy.set_field(field, value).unwrap();
                }
                assert_eq!(copy.hex(), $bytes);
            }

            #[test]
            fn has_field_and_clear_field() {
                let mut builder = sample();
                assert!(builder.has_field(first_field()).unwrap());
                builder.clear_field(first_field()).unwrap();
                assert!(!builder.has_field(first_field()).unwrap());
            }

            #[test]
            fn the_repeated_field_methods_refuse_a_singular_field() {
                let (mut builder, field) = (sample(), first_field());
                let value = builder.get_field(field).unwrap().to_value();
                refused(builder.add_repeated_field(field, &value), UnsupportedOperation);
                refused(builder.set_repeated_field(field, 0, &value), UnsupportedOperation);
                refused(builder.get_repeated_field(field, 0), UnsupportedOperation);
                refused(builder.get_repeated_field_count(field), UnsupportedOperation);
                refused(builder.get_repeated_field_builder(field, 0), UnsupportedOperation);
            }

            #[test]
            fn the_oneof_methods_refuse_another_messages_oneof() {
                let oneof = &protomirror_protos::shapes3::Oneofs::get_descriptor().get_oneofs()[0];
                refused(sample().clear_oneof(oneof), IllegalArgument);
                refused(sample().has_oneof(oneof), IllegalArgument);
                refused(sample().get_oneof_field_descriptor(oneof), IllegalArgument);
            }

            #[test]
            fn merge_from_a_message() {
                let (mut builder, message) = ($message::new_builder(), sample().build().unwrap());
                assert_eq!(builder.merge_from(&message).unwrap().hex(), $bytes);
                let untyped: &dyn Message = &message;
                assert_eq!(builder.clear().merge_from(untyped).unwrap().hex(), $bytes);
                let stranger = protomirror_protos::shapes3::Leaf::get_default_instance();
                refused(builder.merge_from(stranger), IllegalArgument);
            }

            #[test]
            fn merge_from_bytes_a_reader_and_a_coded_stream() {
                let (mut builder, bytes) = ($message::new_builder(), hex($bytes));
                assert_eq!(builder.merge_from_bytes(&bytes).unwrap().hex(), $bytes);
                assert_eq!(builder.clear().merge_from_reader(&bytes[..]).unwrap().hex(), $bytes);
                let mut input = CodedInputStream::from_bytes(&bytes);
                assert_eq!(builder.clear().merge_from_coded(&mut input).unwrap().hex(), $bytes);
            }

            #[test]
            fn merge_delimited_from() {
                let frame = [vec![hex($bytes).len() as u8], hex($bytes)].concat();
                let mut builder = $message::new_builder();
                assert!(builder.merge_delimited_from(&frame[..]).unwrap());
                assert_eq!(builder.hex(), $bytes);
            }

            #[test]
            fn get_set_and_merge_unknown_fields() {
                let mut builder = sample();
                builder.set_unknown_fields(&unknown("7801")).unwrap();
                builder.merge_unknown_fields(&unknown("7802")).unwrap();
                assert_eq!(builder.hex(), concat!($bytes, "78017802"));
                builder.set_unknown_fields_proto3(&unknown("7803")).unwrap();
                assert_eq!(builder.get_unknown_fields(), unknown("7803"));
            }

            #[test]
            fn is_initialized_and_its_errors() {
                let builder = $message::new_builder();
                assert!(builder.is_initialized());
                assert!(builder.find_initialization_errors().is_empty());
                assert_eq!(builder.get_initialization_error_string(), "");
            }

            #[test]
            fn equals_hash_code_and_to_string() {
                let [message, twin] = [sample(), sample()].map(|builder| builder.build().unwrap());
                assert_eq!((&message, message.hash_code()), (&twin, twin.hash_code()));
                assert_ne!(&message, $message::get_default_instance());
                assert_eq!(sample().to_string(), message.to_string());
                assert!(message.to_string().starts_with(first_field().get_name()));
            }

            #[test]
            fn internal_get_field_accessor_table() {
                let mut builder = sample();
                let accessor = builder.internal_get_field_accessor_table().get_field(first_field());
                let accessor = accessor.unwrap();
                let value = accessor.get(&builder).unwrap().to_value();
                accessor.clear(&mut builder).unwrap();
                assert!(!accessor.has(&builder).unwrap());
                accessor.set(&mut builder, value).unwrap();
                assert_eq!(builder.hex(), $bytes);
            }

            #[test]
            fn is_clean_mark_clean_on_built_on_changed_and_get_parent_for_children() {
                let reports = Arc::new(AtomicU32::new(0));
                let counter = reports.clone();
                let report = move || _ = counter.fetch_add(1, Relaxed);
                let mut parent = Tracked::with_parent(sample(), Arc::new(report));
                let child = Tracked::with_parent(sample(), parent.get_parent_for_children());
                let state = |it: &Tracked<$builder>| (it.is_clean(), reports.load(Relaxed));

                parent.on_changed();
                assert_eq!(state(&parent), (false, 0));
                parent.on_built();
                assert_eq!(state(&parent), (true, 0));
                parent.clear().clear();
                assert_eq!(state(&parent), (false, 1));

                parent.mark_clean();
                child.build().unwrap();
                child.on_changed();
                assert_eq!(state(&parent), (false, 2));
            }
        }
    };
}
