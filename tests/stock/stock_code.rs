//! Code written for plain rust-protobuf. It is compiled against that generator's structs, which
//! shows that it is such code and that its expectations are right, and then against ours.

macro_rules! stock_code {
    ($($module:ident: $schemas:ident, $well_known:ident, $timestamp:path;)*) => {$(
        mod $module {
            use std::collections::HashMap;

            use protobuf::reflect::{ReflectValueBox, ReflectValueRef};
            use $timestamp;
            use protobuf::{
                CodedInputStream, CodedOutputStream, Enum, EnumFull, Message, MessageDyn,
                MessageField, MessageFull, UnknownValueRef, text_format,
            };
            use $schemas::$well_known::WellKnown;
            use $schemas::shapes2;
            use $schemas::shapes3::{Colour, Implicit, Leaf, Maps, Oneofs, Repeated, oneofs};

            fn leaf(id: i32) -> Leaf {
                Leaf { id, ..Default::default() }
            }

            #[test]
            fn literals_and_accessors() {
                let mut message = Implicit {
                    implicit_enum: Colour::GREEN.into(),
                    implicit_message: MessageField::some(leaf(1)),
                    ..Implicit::new()
                };
                message.child.mut_or_insert_default().implicit_string.push('x');
                let bytes = message.write_to_bytes().unwrap();
                assert_eq!(bytes, b"\x80\x01\x02\x8a\x01\x02\x08\x01\x92\x01\x03\x72\x01x");
                assert_eq!(Implicit::parse_from_bytes(&bytes).unwrap(), message);
                message.clear();
                assert_eq!(&message, Implicit::default_instance());

                let mut choice = Oneofs::new();
                choice.set_oneof_string("a".to_owned());
                choice.mut_oneof_message().id = 2;
                assert!(!choice.has_oneof_string());
                assert_eq!(choice.choice, Some(oneofs::Choice::OneofMessage(leaf(2))));
                assert_eq!((choice.take_oneof_message().id, choice.choice), (2, None));

                assert_eq!(shapes2::Defaults::new().default_int32(), -32);
                assert_eq!(Colour::from_i32(3).unwrap().descriptor().name(), "BLUE");
                assert!(shapes2::Required::new().write_to_bytes().is_err());
                assert!(shapes2::Required::parse_from_bytes(&[]).is_err());
            }

            #[test]
            fn maps() {
                let mut message = Maps::new();
                message.int32_to_int32.extend(HashMap::from([(1, 10), (2, 20)]));
                *message.int32_to_int32.entry(3).or_default() += 30;
                assert_eq!(message.int32_to_int32.remove(&1), Some(10));
                message.int32_to_int32.retain(|key, _| *key != 2);
                assert_eq!(message.int32_to_int32, HashMap::from([(3, 30)]));
                assert_eq!(message.write_to_bytes().unwrap(), b"\x0a\x04\x08\x03\x10\x1e");
            }

            #[test]
            fn reflection_and_public_fields_see_each_others_edits() {
                let field = Maps::descriptor().field_by_name("string_to_message").unwrap();
                let mut message = Maps::new();
                message.string_to_message.insert("a".to_owned(), leaf(1));
                let value = ReflectValueBox::Message(Box::new(leaf(2)));
                field.mut_map(&mut message).insert("b".to_owned().into(), value);
                assert_eq!(message.string_to_message["b"], leaf(2));
                message.string_to_message.remove("a");
                let map = field.get_map(&message);
                assert_eq!((map.len(), map.get("a".into())), (1, None));
                let bytes = message.write_to_bytes().unwrap();
                assert_eq!(bytes, b"\x8a\x01\x07\x0a\x01b\x12\x02\x08\x02");

                let mut list: Box<dyn MessageDyn> = Repeated::descriptor().new_instance();
                let field = list.descriptor_dyn().field_by_number(1).unwrap();
                field.mut_repeated(&mut *list).push(7i32.into());
                assert_eq!(field.get_repeated(&*list).get(0), ReflectValueRef::I32(7));
                assert_eq!(list.clone().downcast_box::<Repeated>().unwrap().repeated_int32, [7]);
            }

            #[test]
            fn unknown_fields() {
                let mut message = Leaf::parse_from_bytes(b"\x18\x07").unwrap();
                assert_eq!(message.unknown_fields().get(3), Some(UnknownValueRef::Varint(7)));
                message.mut_unknown_fields().remove(3);
                message.special_fields.mut_unknown_fields().add_fixed32(4, 1);
                assert_eq!(message.clone().write_to_bytes().unwrap(), b"\x25\x01\0\0\0");
                assert_ne!(message, Leaf::new());
            }

            #[test]
            fn coded_streams() {
                let mut bytes = Vec::new();
                let mut output = CodedOutputStream::vec(&mut bytes);
                leaf(1).write_length_delimited_to(&mut output).unwrap();
                output.write_message(2, &leaf(2)).unwrap();
                leaf(3).write_to(&mut output).unwrap();
                output.flush().unwrap();
                drop(output);
                assert_eq!(bytes, b"\x02\x08\x01\x12\x02\x08\x02\x08\x03");
                assert_eq!(leaf(1).compute_size(), 2);

                let mut reader = bytes.as_slice();
                let mut input = CodedInputStream::new(&mut reader);
                assert_eq!(input.read_message::<Leaf>().unwrap(), leaf(1));
                assert_eq!(input.read_raw_tag_or_eof().unwrap(), Some(0x12));
                assert_eq!(input.read_message::<Leaf>().unwrap(), leaf(2));
                assert_eq!(Leaf::parse_from_reader(&mut &bytes[7..]).unwrap(), leaf(3));
            }

            #[test]
            fn json_and_text() {
                let json = r#"{"timestamp": "1970-01-01T00:00:01.000000000Z", "durations": {"k": "2.000000000s"}}"#;
                let message: WellKnown = protobuf_json_mapping::parse_from_str(json).unwrap();
                assert_eq!(*message.timestamp, Timestamp { seconds: 1, ..Default::default() });
                assert_eq!(message.durations["k"].seconds, 2);
                assert_eq!(protobuf_json_mapping::print_to_string(&message).unwrap(), json);

                let text = text_format::print_to_string(&message);
                assert_eq!(text, r#"timestamp {seconds: 1} durations {key: "k" value {seconds: 2}}"#);
                assert_eq!(text_format::parse_from_str::<WellKnown>(&text).unwrap(), message);
            }

            #[test]
            fn json_of_every_shape_of_well_known_field() {
                let json = r#"{"empty": {}, "mask": "a,b", "object": {"a": [1.0, null, {"b": true}]}, "value": "v", "int64Wrapper": "5", "doubleWrapper": 1.5}"#;
                let mut message: WellKnown = protobuf_json_mapping::parse_from_str(json).unwrap();
                assert_eq!(message.object.fields["a"].list_value().values.len(), 3);
                assert_eq!(protobuf_json_mapping::print_to_string(&message).unwrap(), json);
                message.any.mut_or_insert_default();
                assert!(protobuf_json_mapping::print_to_string(&message).is_err());

                let json = r#"{"nothing": null}"#;
                let message: WellKnown = protobuf_json_mapping::parse_from_str(json).unwrap();
                assert_eq!(protobuf_json_mapping::print_to_string(&message).unwrap(), json);
            }

            #[test]
            fn json_follows_edits_of_public_fields() {
                let mut message = WellKnown::new();
                message.timestamps.push(Timestamp::UNIX_EPOCH);
                for seconds in 0..3 {
                    message.timestamp.mut_or_insert_default().seconds = seconds;
                    message.timestamps[0].seconds = seconds;
                    let time = format!("\"1970-01-01T00:00:0{seconds}.000000000Z\"");
                    let json = format!(r#"{{"timestamp": {time}, "timestamps": [{time}]}}"#);
                    assert_eq!(protobuf_json_mapping::print_to_string(&message).unwrap(), json);
                }
            }

            #[test]
            fn reflection_sets_and_clears_a_well_known_field() {
                let field = WellKnown::descriptor().field_by_name("timestamp").unwrap();
                let epoch = protobuf::well_known_types::timestamp::Timestamp::UNIX_EPOCH;
                let mut message = WellKnown::new();
                for _ in 0..2 {
                    field.set_singular_field(&mut message, ReflectValueBox::Message(Box::new(epoch.clone())));
                    assert!(field.has_field(&message) && message.timestamp.is_some());
                }
                field.clear_field(&mut message);
                assert!(!field.has_field(&message) && message.timestamp.is_none());
            }
        }
    )*};
}

stock_code! {
    on_stock_structs: stock_protos, well_known, protobuf::well_known_types::timestamp::Timestamp;
    on_our_structs: protomirror_protos, shapes3, protomirror::well_known::Timestamp;
}
