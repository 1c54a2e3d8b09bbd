//! Each call against each shape of field, on an empty builder.

rows! {
    has_field_needs_a_singular_field: "
        new - shapes3.Implicit => ok
        hasField - implicit_int32 => bool:false
        hasField - implicit_enum => bool:false
        hasField - implicit_message => bool:false
        new - shapes3.Repeated => ok
        hasField - repeated_int32 => error:UnsupportedOperationException
        hasField - repeated_message => error:UnsupportedOperationException
        new - shapes3.Maps => ok
        hasField - int32_to_int32 => error:UnsupportedOperationException
    "

    get_field_gives_zero_an_empty_message_or_an_empty_list: "
        new - shapes3.Implicit => ok
        getField - implicit_int32 => i32:0
        getField - implicit_string => str:
        getField - implicit_enum => enum:shapes3.Colour:0
        getField - implicit_message => msg:shapes3.Leaf:
        new - shapes3.Repeated => ok
        getField - repeated_int32 => list:
        getField - repeated_message => list:
        new - shapes3.Maps => ok
        getField - int32_to_int32 => list:
    "

    get_field_gives_the_declared_default: "
        new - shapes2.Defaults => ok
        getField - default_int64 => i64:-9223372036854775808
        getField - default_uint64 => u64:18446744073709551615
        getField - default_double => f64:c2174876e8000000
        getField - default_string => str:636166c3a92022617522206c616974
        getField - default_bytes => bytes:00ff0a
        getField - default_enum => enum:shapes2.Colour:3
        getField - default_infinity => f32:ff800000
        getField - default_nan => f64:7ff8000000000000
    "

    a_default_may_be_octal (not stock): "
        new - shapes2.Defaults => ok
        getField - default_fixed64 => u64:64
    "

    a_group_acts_as_a_message_and_an_enum_defaults_to_its_first_value (not stock): "
        new - shapes2.Singular => ok
        getField - optional_enum => enum:shapes2.Colour:1
        getField - optionalgroup => msg:shapes2.Singular.OptionalGroup:
        setField optionalgroup id i32:1 => ok
        hasField - optionalgroup => bool:true
        build - => msg:shapes2.Singular:930108019401
    "

    counting_needs_a_repeated_field: "
        new - shapes3.Implicit => ok
        getRepeatedFieldCount - implicit_int32 => error:UnsupportedOperationException
        getRepeatedFieldCount - implicit_message => error:UnsupportedOperationException
        new - shapes3.Repeated => ok
        getRepeatedFieldCount - repeated_int32 => count:0
        getRepeatedFieldCount - repeated_message => count:0
        new - shapes3.Maps => ok
        getRepeatedFieldCount - int32_to_int32 => count:0
    "

    indexing_needs_a_repeated_field_with_elements: "
        new - shapes3.Implicit => ok
        getRepeatedField - implicit_int32 0 => error:UnsupportedOperationException
        getRepeatedField - implicit_message 0 => error:UnsupportedOperationException
        new - shapes3.Repeated => ok
        getRepeatedField - repeated_int32 0 => error:IndexOutOfBoundsException
        getRepeatedField - repeated_message 0 => error:IndexOutOfBoundsException
        new - shapes3.Maps => ok
        getRepeatedField - int32_to_int32 0 => error:IndexOutOfBoundsException
    "

    a_field_builder_needs_a_singular_message_and_makes_it_present: "
        new - shapes3.Implicit => ok
        build implicit_int32 => error:UnsupportedOperationException
        build implicit_message => msg:shapes3.Leaf:
        hasField - implicit_message => bool:true
        new - shapes3.Repeated => ok
        build repeated_int32 => error:UnsupportedOperationException
        build repeated_message => error:UnsupportedOperationException
        new - shapes3.Maps => ok
        build string_to_message => error:UnsupportedOperationException
    "

    an_element_builder_needs_a_list_of_messages: "
        new - shapes3.Implicit => ok
        build implicit_int32[0] => error:UnsupportedOperationException
        build implicit_message[0] => error:UnsupportedOperationException
        new - shapes3.Repeated => ok
        build repeated_int32[0] => error:UnsupportedOperationException
        build repeated_message[0] => error:IndexOutOfBoundsException
        new - shapes3.Maps => ok
        addRepeatedField - int32_to_int32 msg:shapes3.Maps.Int32ToInt32Entry:08011002 => ok
        build int32_to_int32[0] => error:UnsupportedOperationException
    "

    clearing_an_unset_field_does_nothing: "
        new - shapes3.Shuffled => ok
        clearField - third => ok
        clearField - second => ok
        clearField - fourth => ok
        build - => msg:shapes3.Shuffled:
        new - shapes3.Maps => ok
        clearField - int32_to_int32 => ok
        build - => msg:shapes3.Maps:
    "

    an_extension_is_edited_like_a_field (not stock): "
        new - shapes2.Extendable => ok
        setField - shapes2.ext_int32 i32:1 => ok
        addRepeatedField - shapes2.ext_repeated_int32 i32:2 => ok
        setRepeatedField - shapes2.ext_repeated_int32 0 i32:3 => ok
        mergeFrom - msg:shapes2.Extendable:5004c03e05 => ok
        getField - shapes2.ext_int32 => i32:4
        getField - shapes2.ext_repeated_int32 => list:i32:3,i32:5
        clearField - shapes2.ext_int32 => ok
        setField shapes2.ext_message id i32:6 => ok
        build - => msg:shapes2.Extendable:d201020806c03e03c03e05
    "

    an_unset_extension_answers_queries_of_the_wrong_shape (not stock): "
        new - shapes2.Extendable => ok
        hasField - shapes2.ext_repeated_int32 => bool:false
        getRepeatedFieldCount - shapes2.ext_int32 => count:0
        getRepeatedField - shapes2.ext_int32 0 => error:IndexOutOfBoundsException
    "

    an_extension_refuses_edits_of_the_wrong_shape (not stock): "
        new - shapes2.Extendable => ok
        addRepeatedField - shapes2.ext_int32 i32:1 => error:IllegalArgumentException
        build shapes2.ext_message[0] => error:IllegalArgumentException
        build shapes2.ext_repeated_message => error:IllegalArgumentException
    "
}
