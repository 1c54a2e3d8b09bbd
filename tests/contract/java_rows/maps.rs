//! Maps, which reflection shows as lists of entries.

rows! {
    a_duplicate_key_is_written_once: "
        new - shapes3.Maps => ok
        addRepeatedField - int32_to_int32 msg:shapes3.Maps.Int32ToInt32Entry:08021001 => ok
        addRepeatedField - int32_to_int32 msg:shapes3.Maps.Int32ToInt32Entry:08011002 => ok
        addRepeatedField - int32_to_int32 msg:shapes3.Maps.Int32ToInt32Entry:08021003 => ok
        build - => msg:shapes3.Maps:0a04080110020a0408021003
    "

    a_parsed_duplicate_keeps_the_first_position_and_the_last_value (not stock): "
        new - shapes3.Maps => ok
        mergeFromBytes - bytes:0a04080210010a04080110020a0408021003 => ok
        getRepeatedFieldCount - int32_to_int32 => count:2
        getRepeatedField - int32_to_int32 0 => msg:shapes3.Maps.Int32ToInt32Entry:08021003
    "

    merging_replaces_a_message_value: "
        new - shapes3.Maps => ok
        mergeFromBytes - bytes:8a01070a016112020801 => ok
        mergeFrom - msg:shapes3.Maps:8a01080a01611203120178 => ok
        getField - string_to_message => list:msg:shapes3.Maps.StringToMessageEntry:0a01611203120178
    "

    an_entry_is_replaced_with_its_key_and_a_map_is_cleared: "
        new - shapes3.Maps => ok
        addRepeatedField - int32_to_int32 msg:shapes3.Maps.Int32ToInt32Entry:08011002 => ok
        setRepeatedField - int32_to_int32 0 msg:shapes3.Maps.Int32ToInt32Entry:08031004 => ok
        build - => msg:shapes3.Maps:0a0408031004
        clearField - int32_to_int32 => ok
        getRepeatedFieldCount - int32_to_int32 => count:0
    "

    a_message_that_is_no_entry_is_refused: "
        new - shapes3.Maps => ok
        addRepeatedField - int32_to_int32 msg:shapes3.Leaf:0801 => error:IllegalArgumentException
    "

    default_keys_and_values_are_written: "
        new - shapes3.Maps => ok
        addRepeatedField - int32_to_int32 msg:shapes3.Maps.Int32ToInt32Entry: => ok
        mergeFromBytes - bytes:8a0100 => ok
        build - => msg:shapes3.Maps:0a04080010008a01040a001200
    "

    an_unknown_field_inside_an_entry_is_dropped: "
        new - shapes3.Maps => ok
        mergeFromBytes - bytes:0a06080110021803 => ok
        build - => msg:shapes3.Maps:0a0408011002
    "
}
