//! Maps of enums and messages, through typed accessors.

use protomirror::ErrorKind::IllegalArgument;
use protomirror::prelude::*;
use protomirror::reflect::Unrecognized;
use protomirror_protos::shapes2;
use protomirror_protos::shapes3::*;

use crate::by_name::*;

#[test]
fn open_enum_values_have_a_value_form() {
    let mut builder = Maps::new_builder();
    builder.put_string_to_enum("a", Colour::RED).put_string_to_enum_value("b", 99);
    assert_eq!(builder.get_string_to_enum_or_default("a", Ok(Colour::BLUE)), Ok(Colour::RED));
    assert_eq!(builder.get_string_to_enum_or_default("c", Ok(Colour::BLUE)), Ok(Colour::BLUE));
    assert_eq!(builder.get_string_to_enum_or_throw("b").unwrap(), Err(Unrecognized(99)));
    assert_eq!(builder.get_string_to_enum_value_or_throw("b").unwrap(), 99);
    assert_eq!(builder.get_string_to_enum_value_or_default("c", 5), 5);
    assert_eq!(builder.hex(), "8201050a016110018201050a01621063");
}

#[test]
fn closed_enum_values_are_always_recognised() {
    let mut builder = shapes2::Maps::new_builder();
    builder.put_int32_to_enum(1, shapes2::Level::ON);
    assert_eq!(builder.get_int32_to_enum_or_throw(1).unwrap(), shapes2::Level::ON);
    assert_eq!(builder.get_int32_to_enum_or_default(2, shapes2::Level::OFF), shapes2::Level::OFF);
}

#[test]
fn a_message_value_is_replaced_whole_or_edited_in_place() {
    let mut builder = Maps::new_builder();
    builder.put_string_to_message("a", Leaf::new_builder().set_id(1).build().unwrap());
    builder.put_string_to_message("a", Leaf::new_builder().set_label("b").build().unwrap());
    assert_eq!(builder.get_string_to_message_or_throw("a").unwrap().hex(), "120162");
    builder.put_string_to_message_builder_if_absent("a").set_id(2);
    builder.put_string_to_message_builder_if_absent("b");
    assert_eq!(builder.hex(), "8a010a0a0161120508021201628a01050a01621200");
    refused(builder.get_string_to_message_or_throw("c"), IllegalArgument);
}

#[test]
fn reflection_sees_each_typed_edit() {
    let mut builder = Maps::new_builder();
    let field = builder.field("bool_to_bool");
    builder.put_bool_to_bool(true, false);
    assert_eq!(builder.get_repeated_field_count(&field).unwrap(), 1);
    builder.put_bool_to_bool(false, true).remove_bool_to_bool(true);
    let entry = builder.get_repeated_field(&field, 0).unwrap().as_message().unwrap();
    assert_eq!(entry.hex(), "08001001");
}

#[test]
fn a_map_follows_a_list_of_its_entries_through_random_edits() {
    let (mut map, mut model) = (protomirror::Map::new(), Vec::new());
    let mut state = 7_u32;
    for step in 0..6000_u32 {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let key = (state >> 8) % 300;
        let position = model.iter().position(|&(known, _)| known == key);
        // Phases of growth and of shrinking take turns.
        if (state >> 24) % 10 < if step / 1000 % 2 == 0 { 3 } else { 8 } {
            assert_eq!(map.remove(&key), position.map(|at| model.remove(at).1));
        } else {
            assert_eq!(map.insert(key, step), position.map(|at| model[at].1));
            match position {
                Some(at) => model[at].1 = step,
                None => model.push((key, step)),
            }
        }
        let owned = |(key, value): (&u32, &u32)| (*key, *value);
        assert!(map.iter().map(owned).eq(model.clone()));
        assert_eq!(map.first().map(owned), model.first().copied());
        match step % 211 {
            0 => assert!(map.as_slice().iter().map(owned).eq(model.clone())),
            50 => assert!(map.clone().into_iter().eq(model.clone())),
            100 => assert!(map.iter_mut().map(|(key, value)| (*key, *value)).eq(model.clone())),
            _ => {}
        }
    }
}
