//! Java's casts of a field's value, by its Java type.

use protomirror::descriptor::{EnumValueDescriptor, JavaType};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::MessageRef;
use protomirror::{ErrorKind, Result, text};
use protomirror_protos::shapes3::Implicit;

/// `Integer.parseUnsignedInt("4294967295")` is -1 in Java, and so is the like `Long`.
#[test]
fn each_cast_works_on_every_field_of_its_java_type() -> Result<()> {
    let generated: Implicit = text::parse(
        "implicit_int32: -1 implicit_sint32: -1 implicit_sfixed32: -1 implicit_uint32: 4294967295 \
         implicit_fixed32: 4294967295 implicit_int64: -1 implicit_sint64: -1 implicit_sfixed64: -1 \
         implicit_uint64: 18446744073709551615 implicit_fixed64: 18446744073709551615",
    )?;
    let dynamic = DynamicMessage::from_message(Implicit::get_descriptor(), &generated)?;
    for message in [generated.as_message_ref(), dynamic.as_message_ref()] {
        let mut copy = Implicit::new_builder();
        for field in Implicit::get_descriptor().get_fields() {
            let value = message.get_field(field)?;
            match field.get_java_type() {
                JavaType::Int => assert_eq!(value.to_java_int()?, -1),
                JavaType::Long => assert_eq!(value.to_java_long()?, -1),
                JavaType::Float => assert_eq!(f32::try_from(value)?, 0.0),
                JavaType::Double => assert_eq!(f64::try_from(value)?, 0.0),
                JavaType::Boolean => assert!(!bool::try_from(value)?),
                JavaType::String => assert_eq!(<&str>::try_from(value)?, ""),
                JavaType::ByteString => assert_eq!(<&[u8]>::try_from(value)?, b""),
                JavaType::Enum => assert_eq!(EnumValueDescriptor::try_from(value)?.get_number(), 0),
                JavaType::Message => {
                    assert_eq!(MessageRef::try_from(value)?.get_serialized_size(), 0)
                }
            }
            match (value.to_java_int(), value.to_java_long()) {
                (Ok(number), Err(_)) => _ = copy.set_field(field, number)?,
                (Err(_), Ok(number)) => _ = copy.set_field(field, number)?,
                (int, _) => assert_eq!(int.unwrap_err().kind(), ErrorKind::IllegalArgument),
            }
        }
        assert_eq!(copy.build()?, generated);
    }
    Ok(())
}

#[test]
fn a_strict_conversion_names_javas_cast() {
    let error = i32::try_from(protomirror::reflect::ValueRef::U32(1)).unwrap_err();
    assert_eq!(error.message(), "expected i32, found u32; Java's cast is `to_java_int`");
}
