//! Unknown fields and the order of bytes.

rows! {
    a_set_is_written_by_number_then_kind_then_arrival: "
        new - shapes3.Leaf => ok
        setUnknownFields - bytes:2a01612901000000000000002d010000002802280120ff01 => ok
        getUnknownFields - => bytes:20ff01280228012d010000002901000000000000002a0161
    "

    an_unknown_group_is_kept_whole (not stock): "
        new - shapes3.Leaf => ok
        mergeFromBytes - bytes:2b080133342c => ok
        build - => msg:shapes3.Leaf:2b080133342c
        mergeFromBytes - bytes:2b34 => error:InvalidProtocolBufferException
    "

    a_padded_varint_is_rewritten_in_its_shortest_form: "
        new - shapes3.Leaf => ok
        mergeFromBytes - bytes:28818000 => ok
        build - => msg:shapes3.Leaf:2801
    "

    unknown_fields_are_replaced_appended_and_cleared_but_never_listed: "
        new - shapes3.Leaf => ok
        setUnknownFields - bytes:2801 => ok
        setUnknownFields - bytes:2802 => ok
        mergeUnknownFields - bytes:2803 => ok
        getUnknownFields - => bytes:28022803
        getAllFields - => names:
        clear - => ok
        getUnknownFields - => bytes:
    "

    a_declared_number_stays_unknown: "
        new - shapes3.Leaf => ok
        setUnknownFields - bytes:0801 => ok
        setField - label str:61 => ok
        hasField - id => bool:false
        clearField - id => ok
        build - => msg:shapes3.Leaf:1201610801
    "

    fields_are_written_by_number_and_unknown_ones_last: "
        new - shapes3.Shuffled => ok
        setUnknownFields - bytes:1001 => ok
        setField - last str:61 => ok
        setField - fifth bool:true => ok
        setField - third i32:1 => ok
        build - => msg:shapes3.Shuffled:8001018080800101faffffff0f01611001
    "

    extensions_are_written_among_the_fields (not stock): "
        new - shapes2.Extendable => ok
        mergeFromBytes - bytes:c03e03a206016150020801 => ok
        getAllFields - => names:shapes2.Extendable.first,shapes2.ext_int32,shapes2.Extendable.middle,shapes2.ext_repeated_int32
        build - => msg:shapes2.Extendable:08015002a2060161c03e03
    "

    proto3_packs_unless_told_not_to: "
        new - shapes3.Repeated => ok
        setField - repeated_int32 list:i32:1,i32:2 => ok
        setField - unpacked_int32 list:i32:1,i32:2 => ok
        build - => msg:shapes3.Repeated:0a020102a80101a80102
    "

    proto2_packs_only_when_told_to (not stock): "
        new - shapes2.Repeated => ok
        setField - repeated_int32 list:i32:1,i32:2 => ok
        setField - packed_int32 list:i32:1,i32:2 => ok
        build - => msg:shapes2.Repeated:08010802aa01020102
    "

    deterministic_maps_are_sorted_as_java_compares_keys: "
        new - shapes3.Maps => ok
        mergeFromBytes - bytes:62070a03efbd9e120062080a04f09f98801200 => ok
        mergeFromBytes - bytes:1a04080110001a0808ffffffff0f1000 => ok
        mergeFromBytes - bytes:5a04080110005a0408001000 => ok
        build - => msg:shapes3.Maps:1a0808ffffffff0f10001a04080110005a04080010005a040801100062080a04f09f9880120062070a03efbd9e1200
    "
}
