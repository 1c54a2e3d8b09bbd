//! Strings that are not UTF-8.

rows! {
    proto3_and_maps_refuse_invalid_utf8: "
        new - shapes3.Leaf => ok
        mergeFromBytes - bytes:1201ff => error:InvalidProtocolBufferException
        new - shapes2.Maps => ok
        mergeFromBytes - bytes:0a060a01611201ff => error:InvalidProtocolBufferException
    "

    proto2_shows_a_replacement_and_rewrites_the_original (not stock): "
        new - shapes2.Leaf => ok
        mergeFromBytes - bytes:120261ff => ok
        getField - label => str:61efbfbd
        build - => msg:shapes2.Leaf:120261ff
        new - shapes2.Repeated => ok
        mergeFromBytes - bytes:7201617201fe => ok
        getField - repeated_string => list:str:61,str:efbfbd
        build - => msg:shapes2.Repeated:7201617201fe
    "

    proto3_refuses_invalid_bytes_in_a_setter: "
        new - shapes3.Leaf => ok
        setField - label bytes:ff => error:IllegalArgumentException
    "

    proto2_keeps_invalid_bytes_from_a_setter (not stock): "
        new - shapes2.Leaf => ok
        setField - label bytes:ff => ok
        build - => msg:shapes2.Leaf:1201ff
    "
}
