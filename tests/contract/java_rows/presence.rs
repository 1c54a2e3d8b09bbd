//! Presence, oneofs and listing.

rows! {
    an_implicit_zero_is_absent_and_erases: "
        new - shapes3.Implicit => ok
        mergeFromBytes - bytes:08017201617a0161800101 => ok
        setField - implicit_int32 i32:0 => ok
        setField - implicit_string str: => ok
        setField - implicit_bytes bytes: => ok
        setField - implicit_enum enum:shapes3.Colour:0 => ok
        hasField - implicit_int32 => bool:false
        getAllFields - => names:
        build - => msg:shapes3.Implicit:
    "

    an_explicit_zero_or_default_is_present: "
        new - shapes3.Shuffled => ok
        setField - first bool:false => ok
        build - => msg:shapes3.Shuffled:0800
        new - shapes3.Explicit => ok
        setField - optional_int32 i32:0 => ok
        build - => msg:shapes3.Explicit:0800
        new - shapes2.Defaults => ok
        setField - default_int32 i32:-32 => ok
        hasField - default_int32 => bool:true
        build - => msg:shapes2.Defaults:08e0ffffffffffffffff01
    "

    a_synthetic_oneof_follows_its_field: "
        new - shapes3.Explicit => ok
        hasOneof - _optional_int32 => bool:false
        setField - optional_int32 i32:0 => ok
        hasOneof - _optional_int32 => bool:true
        getOneofFieldDescriptor - _optional_int32 => names:shapes3.Explicit.optional_int32
        clearOneof - _optional_int32 => ok
        hasField - optional_int32 => bool:false
    "

    a_oneof_member_drops_the_one_before: "
        new - shapes3.Oneofs => ok
        setField - oneof_int32 i32:1 => ok
        setField - oneof_string str:61 => ok
        hasField - oneof_int32 => bool:false
        getField - oneof_int32 => i32:0
        build - => msg:shapes3.Oneofs:720161
    "

    clearing_a_member_matters_only_when_it_is_active: "
        new - shapes3.Oneofs => ok
        setField - oneof_int32 i32:1 => ok
        clearField - oneof_enum => ok
        getOneofFieldDescriptor - choice => names:shapes3.Oneofs.oneof_int32
        clearField - oneof_int32 => ok
        getOneofFieldDescriptor - choice => names:
        hasOneof - choice => bool:false
    "

    clearing_an_unset_oneof_does_nothing: "
        new - shapes3.Shuffled => ok
        setField - third i32:1 => ok
        clearOneof - choice => ok
        build - => msg:shapes3.Shuffled:800101
    "

    a_field_builder_switches_the_case: "
        new - shapes3.Oneofs => ok
        setField - oneof_int32 i32:1 => ok
        build oneof_message => msg:shapes3.Leaf:
        getOneofFieldDescriptor - choice => names:shapes3.Oneofs.oneof_message
        build - => msg:shapes3.Oneofs:8a0100
    "

    clear_resets_a_oneof: "
        new - shapes3.Oneofs => ok
        setField - oneof_int32 i32:1 => ok
        clear - => ok
        hasOneof - choice => bool:false
        build - => msg:shapes3.Oneofs:
    "

    fields_are_listed_by_number: "
        new - shapes3.Shuffled => ok
        setField - last str:61 => ok
        setField - third i32:1 => ok
        setField - first bool:true => ok
        getAllFields - => names:shapes3.Shuffled.first,shapes3.Shuffled.third,shapes3.Shuffled.last
    "

    extensions_are_listed_among_the_fields (not stock): "
        new - shapes2.Extendable => ok
        setField - middle str:61 => ok
        addRepeatedField - shapes2.ext_repeated_int32 i32:1 => ok
        setField - shapes2.ext_int32 i32:1 => ok
        setField - first i32:1 => ok
        getAllFields - => names:shapes2.Extendable.first,shapes2.ext_int32,shapes2.Extendable.middle,shapes2.ext_repeated_int32
    "

    an_empty_list_is_absent: "
        new - shapes3.Repeated => ok
        addRepeatedField - repeated_int32 i32:1 => ok
        setField - repeated_int32 list: => ok
        getAllFields - => names:
    "

    a_list_replaces_the_contents: "
        new - shapes3.Repeated => ok
        setField - repeated_int32 list:i32:1,i32:2 => ok
        setField - repeated_int32 list:i32:3 => ok
        getField - repeated_int32 => list:i32:3
    "
}
