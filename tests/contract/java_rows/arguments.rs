//! Bad arguments, and the state that they leave behind.

rows! {
    a_descriptor_of_another_message_is_refused: "
        new - shapes3.Leaf => ok
        setField - id i32:1 => ok
        setField - shapes2.Leaf.id i32:2 => error:IllegalArgumentException
        getField - shapes2.Leaf.id => error:IllegalArgumentException
        hasField - shapes2.Leaf.id => error:IllegalArgumentException
        clearField - shapes2.Leaf.id => error:IllegalArgumentException
        hasOneof - shapes3.Oneofs.choice => error:IllegalArgumentException
        clearOneof - shapes3.Oneofs.choice => error:IllegalArgumentException
        build - => msg:shapes3.Leaf:0801
    "

    list_edits_need_a_repeated_field: "
        new - shapes3.Leaf => ok
        addRepeatedField - id i32:1 => error:UnsupportedOperationException
        setRepeatedField - id 0 i32:1 => error:UnsupportedOperationException
    "

    a_value_of_the_wrong_type_is_refused: "
        new - shapes3.Implicit => ok
        setField - implicit_int32 str:31 => error:IllegalArgumentException
        setField - implicit_int32 i64:1 => error:IllegalArgumentException
        setField - implicit_float f64:3ff0000000000000 => error:IllegalArgumentException
        setField - implicit_bytes str:61 => error:IllegalArgumentException
        setField - implicit_int32 list:i32:1 => error:IllegalArgumentException
        build - => msg:shapes3.Implicit:
    "

    numbers_are_widened: "
        new - shapes3.Implicit => ok
        setField - implicit_int64 i32:-1 => ok
        getField - implicit_int64 => i64:-1
        setField - implicit_double i32:3 => ok
        getField - implicit_double => f64:4008000000000000
        setField - implicit_double f32:3fc00000 => ok
        getField - implicit_double => f64:3ff8000000000000
        setField - implicit_float i64:16777217 => ok
        getField - implicit_float => f32:4b800000
    "

    a_string_takes_bytes: "
        new - shapes3.Leaf => ok
        setField - label bytes:6869 => ok
        getField - label => str:6869
    "

    a_list_of_strings_takes_no_bytes: "
        new - shapes3.Repeated => ok
        addRepeatedField - repeated_string bytes:6869 => error:IllegalArgumentException
    "

    a_negative_integer_keeps_its_bits_in_an_unsigned_field: "
        new - shapes3.Implicit => ok
        setField - implicit_uint32 i32:-1 => ok
        getField - implicit_uint32 => u32:4294967295
    "

    an_enum_takes_neither_a_number_nor_a_name: "
        new - shapes3.Implicit => ok
        setField - implicit_enum i32:1 => error:IllegalArgumentException
        setField - implicit_enum str:524544 => error:IllegalArgumentException
    "

    a_closed_enum_refuses_a_value_of_another_type: "
        new - shapes2.Defaults => ok
        setField - default_enum enum:shapes2.Level:1 => error:IllegalArgumentException
    "

    a_message_of_another_type_is_refused: "
        new - shapes3.Implicit => ok
        setField - implicit_message msg:shapes2.Leaf: => error:IllegalArgumentException
        new - shapes3.Repeated => ok
        addRepeatedField - repeated_message msg:shapes2.Leaf: => error:IllegalArgumentException
    "

    a_string_is_no_message: "
        new - shapes3.Repeated => ok
        addRepeatedField - repeated_message str: => error:IllegalArgumentException
        new - shapes3.Implicit => ok
        setField - implicit_message str: => error:IllegalArgumentException
    "

    a_list_or_map_refuses_a_scalar: "
        new - shapes3.Repeated => ok
        setField - repeated_int32 i32:1 => error:IllegalArgumentException
        new - shapes3.Maps => ok
        setField - int32_to_int32 i32:1 => error:IllegalArgumentException
    "

    a_refused_member_leaves_the_oneof_alone: "
        new - shapes3.Oneofs => ok
        setField - oneof_int32 i32:1 => ok
        setField - oneof_string i32:2 => error:IllegalArgumentException
        getOneofFieldDescriptor - choice => names:shapes3.Oneofs.oneof_int32
        build - => msg:shapes3.Oneofs:0801
    "

    an_index_outside_the_list_is_refused: "
        new - shapes3.Repeated => ok
        addRepeatedField - repeated_int32 i32:1 => ok
        setRepeatedField - repeated_int32 -1 i32:2 => error:IndexOutOfBoundsException
        setRepeatedField - repeated_int32 1 i32:2 => error:IndexOutOfBoundsException
        getRepeatedField - repeated_int32 -1 => error:IndexOutOfBoundsException
        getRepeatedField - repeated_int32 1 => error:IndexOutOfBoundsException
        getField - repeated_int32 => list:i32:1
    "

    the_type_is_checked_before_the_index: "
        new - shapes3.Repeated => ok
        setRepeatedField - repeated_int32 5 str:61 => error:IllegalArgumentException
    "
}
