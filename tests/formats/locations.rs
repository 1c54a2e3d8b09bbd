//! Where the text parser found each field. The first test's places are Java's.

use protomirror::descriptor::Descriptor;
use protomirror::descriptor::proto::FileDescriptorProto;
use protomirror::text::{self, ParseInfoTree};
use protomirror::well_known::{Any, Duration};

/// Such as `name 0:0 6:2 options 7:0 { java_package 7:10 }`.
fn outline(tree: &ParseInfoTree, message_type: &Descriptor) -> String {
    let mut words = Vec::new();
    for field in message_type.get_fields().iter().filter(|it| !tree.get_locations(it).is_empty()) {
        words.push(field.get_name().to_owned());
        words.extend(
            tree.get_locations(field)
                .iter()
                .map(|it| format!("{}:{}", it.get_line(), it.get_column())),
        );
        let nested = |tree| format!("{{ {} }}", outline(tree, field.get_message_type().unwrap()));
        words.extend(tree.get_nested_trees(field).iter().map(nested));
    }
    words.join(" ")
}

#[test]
fn each_mention_of_a_field_has_a_place() {
    let clean = "name: 'a'\n  dependency: ['x', 'y'] dependency: 'z'\nmessage_type {\n name: 'M' }\n\
        message_type: [{name:'N'},\n { name:'O' }]\n  name: 'b' public_dependency: []\n\
        options { java_package: 'é' go_package: 'x' }";
    for input in [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
        let mut builder = FileDescriptorProto::new_builder();
        let tree = text::parser().merge_with_locations(input, &mut builder).unwrap();
        assert_eq!(builder.get_message_type_count(), 3);
        assert_eq!(
            outline(&tree, FileDescriptorProto::get_descriptor()),
            "name 0:0 6:2 dependency 1:2 1:25 public_dependency 6:12 message_type 2:0 4:0 { name 3:1 } \
             { name 4:16 5:3 } options 7:0 { java_package 7:10 go_package 7:28 }"
        );
    }
}

#[test]
fn the_contents_of_an_any_stand_in_its_own_tree() {
    let types = [Duration::get_descriptor()].into_iter().collect();
    let parser = text::parser().using_type_registry(&types).allow_unknown_fields(true);
    let input = "skipped { a: 1 }\n[x/google.protobuf.Duration] { nanos: 1 }";
    let tree = parser.merge_with_locations(input, &mut Any::new_builder()).unwrap();
    assert_eq!(outline(&tree, Duration::get_descriptor()), "nanos 1:31");
}
