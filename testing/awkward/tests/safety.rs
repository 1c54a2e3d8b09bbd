//! Generated messages keep secrets out of logs, keep bytes, and stay within the stack and the heap.

use std::thread;

use protomirror::compile::Compiler;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::reflect::ParseOptions;
use protomirror::util::Redactor;
use protomirror::{json, text};
use protomirror_awkward::latin1::Place;
use protomirror_awkward::secrets::{Login, marks};
use protomirror_awkward::wide::Wide;
use protomirror_awkward::{external_types, latin1};

const LOGIN: &str = "user: 'ann' password: 'hunter2' pin: 'hunter3' \
                     tokens { key: 'hunter4' value: 'hunter5' } sponsor { code: 'hunter6' }";

#[test]
fn a_log_shows_no_sensitive_field() {
    let login: Login = text::parse(LOGIN).unwrap();
    let builder = login.to_builder();
    let dynamic = DynamicMessage::from(login.as_message_ref());
    for log in [
        format!("{login} {login:?} {login:#?} {builder} {builder:?} {dynamic} {dynamic:?}"),
        format!("{} {:?}", text::short_debug_string(&login), login.get_all_fields()),
        format!("{:?} {:?}", login.proof, login.get_sponsor().proof),
    ] {
        assert!(log.contains("[REDACTED]") && !log.contains("hunter"), "{log}");
    }
    assert_eq!(text::printer().print_to_string(&login).unwrap().matches("hunter").count(), 5);
    assert_eq!(json::printer().print(&login).unwrap().matches("hunter").count(), 5);
}

#[test]
fn an_option_from_an_option_import_is_seen() {
    let mut login = text::parse::<Login>(format!("{LOGIN} mail: 'm'")).unwrap().to_builder();
    Redactor::new().with_option(&marks::PERSONAL).unwrap().redact(&mut login).unwrap();
    assert_eq!(text::short_debug_string(&login), r#"user: "ann" sponsor { }"#);
}

#[test]
fn a_generated_option_is_seen_in_a_schema_loaded_at_run_time() {
    let compiled = Compiler::new().include("schemas/secrets").compile(["x.proto"]).unwrap();
    let pool = compiled.to_pool().unwrap();
    let options = |name| pool.find_field_by_name(name).unwrap().get_options();
    assert!(options("Login.mail").get_extension(&marks::PERSONAL));
    assert!(!options("Login.user").has_extension(&marks::PERSONAL));
    assert_eq!(options("Login.user").get_extension(&marks::AUDITS)[0].get_owner(), "ops");
    assert_eq!(options("Login.pin").get_extension(&marks::LEVEL), marks::Level::HIDDEN.into());

    let login = pool.find_message_type_by_name("Login").unwrap();
    let mut login =
        text::parser().parse_dynamic(login, "user: 'u' mail: 'm'").unwrap().to_builder();
    Redactor::new().with_option(&marks::PERSONAL).unwrap().redact(&mut login).unwrap();
    assert_eq!(text::short_debug_string(&login), r#"user: "u""#);
}

#[test]
fn a_latin1_default_reads_as_in_java_and_an_option_keeps_its_bytes() {
    let town = Place::get_descriptor().find_field_by_name("town").unwrap();
    assert_eq!(Place::new().get_town(), "K\u{fffd}ln");
    let options = town.get_options();
    assert_eq!(options.as_message_ref().get_string_bytes(&latin1::LABEL, 0).unwrap(), b"Stra\xdfe");
}

#[test]
fn the_bytes_of_a_string_follow_its_element() {
    let (acute, grave) = (b"\x12\x04caf\xe9", b"\x12\x04caf\xe8");
    let parse = || Place::parse_from([&acute[..], grave].concat()).unwrap();
    let (mut shortened, mut swapped, mut copy) = (parse(), parse(), parse().clone());
    shortened.names.remove(0);
    assert_eq!(shortened.to_byte_array(), grave);
    swapped.names.swap(0, 1);
    assert_eq!(swapped.to_byte_array(), [&grave[..], acute].concat());
    copy.names.pop();
    assert_eq!(copy.to_byte_array(), acute);
    assert!(json::printer().print(&copy).unwrap_err().to_string().contains("names[0]"));
}

/// `body` inside a field with this tag.
fn wrapped(tag: u8, body: &[u8]) -> Vec<u8> {
    let len = [body.len() as u8 | 0x80, (body.len() >> 7) as u8];
    [&[tag], &len[..], body].concat()
}

#[test]
fn a_wide_message_at_the_default_depth_fits_a_small_stack() {
    for tags in [&[0x0a][..], &[0x12], &[0x12, 0x1a]] {
        let bytes = tags.iter().cycle().take(100).fold(Vec::new(), |body, &it| wrapped(it, &body));
        let job = move || {
            let message = Wide::parse_from(bytes).unwrap();
            let mut builder = message.to_builder();
            assert!(builder.build().unwrap() == message.clone());
            builder.merge_from(&message).unwrap();
            assert!(format!("{message:?}").len() > 100 && message.to_string().len() > 100);
            let printed = json::printer().print(&message).unwrap();
            assert!(json::parser().parse::<Wide>(printed).unwrap() == message);
        };
        thread::Builder::new().stack_size(2 << 20).spawn(job).unwrap().join().unwrap();
    }
}

#[test]
fn tiny_elements_of_a_wide_type_are_refused_at_the_memory_limit() {
    let limited = ParseOptions::new().memory_limit(1 << 20);
    for element in [&b"\x12\x00"[..], b"\x1a\x00", b"\x1a\x02\x18\x01"] {
        assert!(Wide::parse_from_with(element.repeat(10), limited).is_ok());
        let error = Wide::parse_from_with(element.repeat(1000), limited).unwrap_err();
        assert!(error.message().contains("memory limit of 1048576 bytes"), "{error}");
        assert!(error.offset().is_some());
    }
    let error = Wide::parse_from(b"\x12\x00".repeat(100_000)).unwrap_err();
    assert!(error.message().contains("memory limit"), "{error}");
    // One child that comes many times is merged, and takes its memory once.
    assert!(Wide::parse_from_with(b"\x0a\x00".repeat(1000), limited).is_ok());
}

#[test]
fn a_package_below_an_extern_one_and_a_single_extern_type_work() {
    let job = protomirror_protos::tensorflow::JobDef::new_builder().set_name("w").build().unwrap();
    let plan = external_types::tensorflow::extra::Plan::new_builder().set_job(job).build().unwrap();
    assert_eq!(text::short_debug_string(&plan), r#"job { name: "w" }"#);
    let stock =
        <external_types::tensorflow::extra::Plan as protomirror::protobuf::MessageFull>::descriptor(
        );
    assert_eq!(stock.fields().count(), 2);
}

#[test]
fn the_bytes_of_a_string_that_was_overwritten_are_never_written() {
    let parse = |tag: u8, text: &[u8]| Place::parse_from([&[tag, 6], text].concat()).unwrap();
    let (old, new, lossy) = (b"M\xfcller", b"M\xf6ller", "M\u{fffd}ller");
    let [town, names] = Place::get_descriptor().get_fields() else { panic!("two fields") };
    let edits: [&dyn Fn(&mut Place); 6] = [
        &|it| it.town = Some(lossy.to_owned()),
        &|it| it.town = parse(0x0a, new).town,
        &|it| {
            it.town = None;
            it.town = parse(0x0a, new).town;
        },
        &|it| {
            it.clear_town();
            it.set_town(lossy.to_owned());
        },
        &|it| *it = it.to_builder().set_town(lossy).build().unwrap(),
        &|it| *it = it.to_builder().set_field(town, lossy).unwrap().build().unwrap(),
    ];
    for (edit, is_clone) in edits.iter().flat_map(|edit| [(edit, false), (edit, true)]) {
        let mut place = if is_clone { parse(0x0a, old).clone() } else { parse(0x0a, old) };
        assert_eq!(place.get_town_bytes(), old);
        edit(&mut place);
        assert_eq!(place.to_byte_array(), [b"\x0a\x08", lossy.as_bytes()].concat());
    }

    let written = [b"\x12\x08", lossy.as_bytes()].concat();
    let mut copy = Place::parse_from([b"\x12\x06", &old[..]].concat().repeat(200)).unwrap().clone();
    copy.names.clear();
    copy.names.resize(200, lossy.to_owned());
    assert_eq!(copy.to_byte_array(), written.repeat(200));

    let dynamic = DynamicMessage::from(parse(0x12, old).as_message_ref());
    for mut builder in
        [dynamic.as_message_ref(), parse(0x12, old).as_message_ref()].map(|it| it.to_builder())
    {
        let mut whole = builder.clone();
        assert_eq!(
            whole.set_field(names, vec![lossy]).unwrap().as_message_ref().to_byte_array(),
            written
        );
        assert_eq!(
            builder.set_repeated_field(names, 0, lossy).unwrap().as_message_ref().to_byte_array(),
            written
        );
    }
}
