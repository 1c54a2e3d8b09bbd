//! Readers and writers: frames, short and interrupted calls, and failures.

use std::error::Error as _;
use std::io::{self, Read, Write};

use protomirror::ErrorKind::{InvalidProtocolBuffer, Io};
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::wire::{CodedInputStream, CodedOutputStream};

use crate::by_name::*;
use crate::storage::Storage;

on_storages!(
    frames_are_read_one_at_a_time,
    a_stream_that_ends_inside_a_frame_is_refused,
    short_and_interrupted_reads_lose_nothing,
    short_and_interrupted_writes_lose_nothing,
    a_readers_error_comes_back,
    a_writers_error_comes_back,
    a_coded_stream_stops_at_its_limit,
    a_coded_stream_can_be_deterministic,
);

const MESSAGE: &str = "08ac027203616263920106720464656667";

/// Moves one byte a call, and is interrupted before each.
struct Trickle<T>(T, bool);

impl<T> Trickle<T> {
    fn turn(&mut self) -> io::Result<&mut T> {
        self.1 = !self.1;
        if self.1 { Err(io::ErrorKind::Interrupted.into()) } else { Ok(&mut self.0) }
    }
}

impl<R: Read> Read for Trickle<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.turn()?.take(1).read(buffer)
    }
}

impl<W: Write> Write for Trickle<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.turn()?.write(&bytes[..bytes.len().min(1)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::ConnectionReset.into())
    }
}

fn frames_are_read_one_at_a_time(storage: &Storage) {
    let mut stream = &hex("00 020801 03120161")[..];
    let mut builder = storage.builder("shapes3.Leaf");
    for (content, left) in [("", 7), ("0801", 4), ("0801120161", 0)] {
        assert!(builder.merge_delimited_from(&mut stream).unwrap());
        assert_eq!((&*builder.hex(), stream.len()), (content, left));
    }
    assert!(!builder.merge_delimited_from(&mut stream).unwrap());
}

fn a_stream_that_ends_inside_a_frame_is_refused(storage: &Storage) {
    for stream in ["80", "03 1201", "ffffffff07 0801"] {
        let result = storage.builder("shapes3.Leaf").merge_delimited_from(&hex(stream)[..]);
        refused(result, InvalidProtocolBuffer);
    }
}

fn short_and_interrupted_reads_lose_nothing(storage: &Storage) {
    let (plain, framed) = (hex(MESSAGE), hex(&format!("11 {MESSAGE}")));
    let mut builder = storage.builder("shapes3.Implicit");
    assert_eq!(builder.merge_from_reader(Trickle(&plain[..], false)).unwrap().hex(), MESSAGE);

    assert!(builder.clear().merge_delimited_from(Trickle(&framed[..], false)).unwrap());
    assert_eq!(builder.hex(), MESSAGE);

    let mut coded = CodedInputStream::from_reader(Trickle(&plain[..], false));
    assert_eq!(builder.clear().merge_from_coded(&mut coded).unwrap().hex(), MESSAGE);
}

fn short_and_interrupted_writes_lose_nothing(storage: &Storage) {
    let message = storage.message("shapes3.Implicit", MESSAGE);
    let mut writer = Trickle(Vec::new(), false);
    message.write_to(&mut writer).unwrap();
    message.write_delimited_to(&mut writer).unwrap();
    assert_eq!(writer.0, hex(&format!("{MESSAGE} 11 {MESSAGE}")));
}

fn a_readers_error_comes_back(storage: &Storage) {
    let failing = || [0x08].chain(Broken);
    let mut builder = storage.builder("shapes3.Leaf");
    for error in [
        refused(builder.merge_from_reader(failing()), Io),
        refused(builder.merge_delimited_from(failing()), Io),
        refused(builder.merge_from_coded(&mut CodedInputStream::from_reader(failing())), Io),
    ] {
        let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
        assert_eq!(source.unwrap().kind(), io::ErrorKind::ConnectionReset);
    }
}

fn a_writers_error_comes_back(storage: &Storage) {
    let message = storage.message("shapes3.Implicit", MESSAGE);
    for room in 0..message.get_serialized_size() {
        refused(message.write_to(&mut vec![0; room][..]), Io);
        refused(message.write_delimited_to(&mut vec![0; room + 1][..]), Io);
    }
}

fn a_coded_stream_stops_at_its_limit(storage: &Storage) {
    let bytes = hex("0801 120161");
    let mut input = CodedInputStream::from_bytes(&bytes);
    let mut builder = storage.builder("shapes3.Leaf");
    let outer = input.push_limit(2).unwrap();
    assert_eq!(builder.merge_from_coded(&mut input).unwrap().hex(), "0801");
    input.pop_limit(outer);
    assert_eq!(builder.clear().merge_from_coded(&mut input).unwrap().hex(), "120161");
}

fn a_coded_stream_can_be_deterministic(storage: &Storage) {
    let message = storage.message("shapes3.Maps", "0a0408021000 0a0408011000");
    let mut bytes = Vec::new();
    let mut output = CodedOutputStream::new(&mut bytes);
    message.write_to_coded(output.use_deterministic_serialization()).unwrap();
    output.flush().unwrap();
    drop(output);
    assert_eq!(bytes, hex("0a0408011000 0a0408021000"));
}

#[test]
fn a_dynamic_message_is_parsed_up_to_a_coded_streams_limit() {
    let part = protomirror_protos::sample::Part::get_descriptor();
    let mut input = CodedInputStream::from_bytes(b"\x08\x01\x12\x00");
    let outer = input.push_limit(2).unwrap();
    let first = DynamicMessage::parse_from_coded(part, &mut input).unwrap();
    assert_eq!(first.to_string(), "id: 1\n");
    input.pop_limit(outer);
    let error = DynamicMessage::parse_from_coded(part, &mut input).unwrap_err();
    assert_eq!(error.missing_fields(), ["id"]);
}
