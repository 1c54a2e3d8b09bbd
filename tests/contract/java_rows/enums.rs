//! Open and closed enums.

rows! {
    an_open_enum_keeps_an_unknown_number: "
        new - shapes3.Implicit => ok
        mergeFrom - msg:shapes3.Implicit:800163 => ok
        getField - implicit_enum => enum:shapes3.Colour:99
        build - => msg:shapes3.Implicit:800163
        new - shapes3.Repeated => ok
        mergeFromBytes - bytes:8201020163 => ok
        getField - repeated_enum => list:enum:shapes3.Colour:1,enum:shapes3.Colour:99
        new - shapes3.Maps => ok
        mergeFromBytes - bytes:8201050a01611063 => ok
        getField - string_to_enum => list:msg:shapes3.Maps.StringToEnumEntry:0a01611063
        getUnknownFields - => bytes:
    "

    an_open_enum_takes_an_unknown_value: "
        new - shapes3.Implicit => ok
        setField - implicit_enum enum:shapes3.Colour:99 => ok
        build - => msg:shapes3.Implicit:800163
    "

    a_closed_enum_sends_an_unknown_number_to_the_unknown_fields: "
        new - shapes2.Defaults => ok
        mergeFromBytes - bytes:800101800163 => ok
        getField - default_enum => enum:shapes2.Colour:1
        getUnknownFields - => bytes:800163
    "

    an_unknown_number_leaves_a_oneof_or_an_extension_alone (not stock): "
        new - shapes2.Oneofs => ok
        mergeFromBytes - bytes:08013063 => ok
        getOneofFieldDescriptor - choice => names:shapes2.Oneofs.oneof_int32
        getUnknownFields - => bytes:3063
        new - shapes2.Extendable => ok
        mergeFromBytes - bytes:c80102c80163 => ok
        getField - shapes2.ext_enum => enum:shapes2.Colour:2
        getUnknownFields - => bytes:c80163
    "

    an_unknown_element_is_written_last_and_unpacked (not stock): "
        new - shapes2.Repeated => ok
        mergeFromBytes - bytes:920203016302 => ok
        getField - packed_enum => list:enum:shapes2.Colour:1,enum:shapes2.Colour:2
        build - => msg:shapes2.Repeated:9202020102900263
    "

    an_unknown_negative_number_is_rewritten_in_ten_bytes: "
        new - shapes2.Defaults => ok
        mergeFromBytes - bytes:8001feffffff0f => ok
        build - => msg:shapes2.Defaults:8001feffffffffffffffff01
    "

    an_unknown_map_value_moves_its_whole_entry: "
        new - shapes2.Maps => ok
        mergeFromBytes - bytes:120408011063 => ok
        getRepeatedFieldCount - int32_to_enum => count:0
        getUnknownFields - => bytes:120408011063
    "

    a_closed_enum_refuses_an_unknown_value: "
        new - shapes2.Defaults => ok
        setField - default_enum enum:shapes2.Colour:99 => error:IndexOutOfBoundsException
    "
}
