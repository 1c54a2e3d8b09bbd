//! Floats and merging.

rows! {
    negative_zero_is_present (not stock): "
        new - shapes3.Implicit => ok
        setField - implicit_float f32:80000000 => ok
        mergeFromBytes - bytes:610000000000000080 => ok
        getAllFields - => names:shapes3.Implicit.implicit_float,shapes3.Implicit.implicit_double
        build - => msg:shapes3.Implicit:5d00000080610000000000000080
        toString - => str:696d706c696369745f666c6f61743a202d302e300a696d706c696369745f646f75626c653a202d302e300a
    "

    a_nan_keeps_its_payload: "
        new - shapes3.Implicit => ok
        setField - implicit_float f32:7fc00123 => ok
        build - => msg:shapes3.Implicit:5d2301c07f
    "

    only_present_scalars_overwrite: "
        new - shapes3.Shuffled => ok
        setField - third i32:1 => ok
        setField - first bool:true => ok
        mergeFrom - msg:shapes3.Shuffled:0800 => ok
        build - => msg:shapes3.Shuffled:0800800101
        new - shapes3.Explicit => ok
        setField - optional_int32 i32:1 => ok
        mergeFrom - msg:shapes3.Explicit:0800 => ok
        getField - optional_int32 => i32:0
    "

    messages_merge_while_lists_and_unknown_fields_append: "
        new - shapes3.Shuffled => ok
        mergeFrom - msg:shapes3.Shuffled:7a00 => ok
        hasField - second => bool:true
        mergeFrom - msg:shapes3.Shuffled:7a0208018280010101c03e01 => ok
        mergeFrom - msg:shapes3.Shuffled:7a038001028280010102c03e02 => ok
        getField - second => msg:shapes3.Shuffled:0801800102
        getField - fourth => list:i32:1,i32:2
        getUnknownFields - => bytes:c03e01c03e02
    "

    the_same_member_merges_and_another_replaces: "
        new - shapes3.Oneofs => ok
        setField oneof_message id i32:1 => ok
        mergeFrom - msg:shapes3.Oneofs:8a0103120161 => ok
        getField - oneof_message => msg:shapes3.Leaf:0801120161
        mergeFrom - msg:shapes3.Oneofs:0802 => ok
        build - => msg:shapes3.Oneofs:0802
    "

    a_message_of_another_type_does_not_merge: "
        new - shapes3.Leaf => ok
        mergeFrom - msg:shapes2.Leaf:0801 => error:IllegalArgumentException
    "

    a_zero_on_the_wire_overwrites: "
        new - shapes3.Leaf => ok
        setField - id i32:1 => ok
        mergeFromBytes - bytes:0800 => ok
        hasField - id => bool:false
    "

    the_last_value_wins_in_input_long_enough_for_an_arena: "
        new - shapes3.Implicit => ok
        mergeFromBytes - bytes:0800100518007a40616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161611000080772016172001803180420002009 => ok
        clearField - implicit_bytes => ok
        build - => msg:shapes3.Implicit:080718042009
        new - shapes3.Implicit => ok
        mergeFromBytes - bytes:080010055d0000000072007a4061616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161 => ok
        hasField - implicit_int32 => bool:false
        hasField - implicit_string => bool:false
        clearField - implicit_bytes => ok
        build - => msg:shapes3.Implicit:1005
        new - shapes3.Oneofs => ok
        mergeFromBytes - bytes:7a40616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161617a00 => ok
        build - => msg:shapes3.Oneofs:7a00
        new - shapes3.Oneofs => ok
        mergeFromBytes - bytes:08017a40616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161616161610800 => ok
        build - => msg:shapes3.Oneofs:0800
    "

    a_message_that_occurs_twice_is_merged: "
        new - shapes3.Implicit => ok
        mergeFromBytes - bytes:8a010208018a0103120161 => ok
        getField - implicit_message => msg:shapes3.Leaf:0801120161
        new - shapes3.Oneofs => ok
        mergeFromBytes - bytes:8a010208018a0103120161 => ok
        getField - oneof_message => msg:shapes3.Leaf:0801120161
    "

    the_wrong_wire_type_is_unknown_but_lists_take_both_forms: "
        new - shapes3.Repeated => ok
        mergeFromBytes - bytes:08010a0202030d040000000805 => ok
        getField - repeated_int32 => list:i32:1,i32:2,i32:3,i32:5
        getUnknownFields - => bytes:0d04000000
    "

    fields_before_a_fault_stay: "
        new - shapes3.Leaf => ok
        mergeFromBytes - bytes:0801120561 => error:InvalidProtocolBufferException
        getField - id => i32:1
        mergeFromBytes - bytes:080200 => error:InvalidProtocolBufferException
        getField - id => i32:2
        mergeFromBytes - bytes:08030c => error:InvalidProtocolBufferException
        build - => msg:shapes3.Leaf:0803
    "
}
