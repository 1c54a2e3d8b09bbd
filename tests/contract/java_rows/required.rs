//! Required fields and child builders.

rows! {
    build_refuses_and_leaves_the_builder_usable: "
        new - shapes2.Required => ok
        build - => error:UninitializedMessageException
        setField - id i32:1 => ok
        setField - name str:61 => ok
        build - => msg:shapes2.Required:0801120161
    "

    partial_calls_accept_missing_fields: "
        new - shapes2.Required => ok
        mergeFromBytes - bytes:1801 => ok
        buildPartial - => msg:shapes2.Required:1801
        isInitialized - => bool:false
    "

    own_fields_are_reported_in_declaration_order: "
        new - shapes2.Required => ok
        findInitializationErrors - => names:name,id
    "

    missing_fields_are_reported_by_path (not stock): "
        new - shapes2.Holder => ok
        setField child/one id i32:1 => ok
        setField child many list:msg:shapes2.Required:08011200,msg:shapes2.Required:0801 => ok
        mergeFromBytes child bytes:1a070a016112020801 => ok
        setField child/shapes2.extra id i32:1 => ok
        addRepeatedField child shapes2.extras msg:shapes2.Required:0801 => ok
        findInitializationErrors - => names:child.one.name,child.many[1].name,child.by_name[0].value.name,child.(shapes2.extra).name,child.(shapes2.extras)[0].name
    "

    a_required_zero_counts_until_it_is_cleared: "
        new - shapes2.Required => ok
        mergeFromBytes - bytes:08001200 => ok
        isInitialized - => bool:true
        clearField - id => ok
        findInitializationErrors - => names:id
    "

    an_incomplete_child_is_accepted (not stock): "
        new - shapes2.Holder => ok
        setField - one msg:shapes2.Required: => ok
        isInitialized - => bool:false
    "

    edits_to_a_child_or_grandchild_reach_the_parent: "
        new - shapes3.Implicit => ok
        setField child implicit_int32 i32:1 => ok
        setField child/implicit_message id i32:2 => ok
        build - => msg:shapes3.Implicit:92010708018a01020802
        new - shapes3.Repeated => ok
        addRepeatedField - repeated_message msg:shapes3.Leaf: => ok
        setField repeated_message[0] id i32:3 => ok
        build - => msg:shapes3.Repeated:8a01020803
    "

    a_child_keeps_its_edits_through_calls_on_the_parent: "
        new - shapes3.Implicit => ok
        setField implicit_message id i32:1 => ok
        build - => msg:shapes3.Implicit:8a01020801
        mergeFromBytes - bytes:8a0103120161 => ok
        build implicit_message => msg:shapes3.Leaf:0801120161
        mergeFrom - msg:shapes3.Implicit:8a01020802 => ok
        build implicit_message => msg:shapes3.Leaf:0802120161
    "

    a_replaced_or_cleared_child_is_gone: "
        new - shapes3.Implicit => ok
        setField implicit_message id i32:1 => ok
        setField - implicit_message msg:shapes3.Leaf:120161 => ok
        build implicit_message => msg:shapes3.Leaf:120161
        clearField - implicit_message => ok
        build implicit_message => msg:shapes3.Leaf:
    "
}
