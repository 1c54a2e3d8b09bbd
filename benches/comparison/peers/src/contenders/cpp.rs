//! Calls `native/cpp.cc`, which aborts on any failure.

use std::ffi::c_void;

use bytes::Bytes;

use crate::{Contender, Operation, Payload, Suite};

/// A message that owns its arena.
#[repr(transparent)]
struct Message(*mut c_void);

// Prototypes are static, and a `Message` is live until it is dropped.
unsafe extern "C" {
    safe fn peer_cpp_prototype(name: *const u8, size: usize) -> *const c_void;
    safe fn peer_cpp_parse(prototype: *const c_void, data: *const u8, size: usize) -> Message;
    safe fn peer_cpp_free(message: *mut c_void);
    safe fn peer_cpp_size(message: *const c_void) -> usize;
    safe fn peer_cpp_read(root: usize, message: *const c_void) -> u64;
    safe fn peer_cpp_merge(source: *const c_void, times: usize) -> Message;
    safe fn peer_cpp_equal(left: *const c_void, right: *const c_void) -> bool;
    safe fn peer_cpp_diff(left: *const c_void, right: *const c_void) -> u64;
    safe fn peer_cpp_new_mask(paths: *const u8, size: usize) -> *const c_void;
    safe fn peer_cpp_mask(source: *const c_void, mask: *const c_void) -> Message;
    safe fn peer_cpp_pack(message: *const c_void) -> Message;
    safe fn peer_cpp_unpack(prototype: *const c_void, any: *const c_void) -> Message;
    fn peer_cpp_write(message: *const c_void, out: *mut u8);
}

impl Drop for Message {
    fn drop(&mut self) {
        peer_cpp_free(self.0);
    }
}

pub fn add(suite: &mut Suite) {
    for payload in suite.inputs.payloads() {
        let prototype = peer_cpp_prototype(payload.type_name.as_ptr(), payload.type_name.len());
        let parse = move |input: &Bytes| peer_cpp_parse(prototype, input.as_ptr(), input.len());
        suite.binary(Contender::Generated("c++"), payload, parse, serialize);
        let root = crate::ROOTS.iter().position(|it| *it == payload.type_name).unwrap();
        suite.view_read(Contender::Generated("c++"), payload, move |it| {
            peer_cpp_read(root, parse(it).0)
        });
        if payload.is_regular() {
            add_tools(suite, payload, prototype);
        }
    }
}

fn add_tools(suite: &mut Suite, payload: &'static Payload, prototype: *const c_void) {
    let who = Contender::Generated("c++");
    let parse = move |input: &Bytes| peer_cpp_parse(prototype, input.as_ptr(), input.len());
    for (operation, times) in [(Operation::Clone, 1), (Operation::Merge, 2)] {
        let merge = move |source: &Message| peer_cpp_merge(source.0, times);
        suite.derive((operation, who), payload, parse, merge, serialize);
    }
    suite.equal(who, payload, parse, |left, right| peer_cpp_equal(left.0, right.0));
    suite.diff(who, payload, parse, |left, right| peer_cpp_diff(left.0, right.0));
    if let Some(mask) = payload.mask().map(|it| peer_cpp_new_mask(it.as_ptr(), it.len())) {
        let merge = move |source: &Message| peer_cpp_mask(source.0, mask);
        suite.derive((Operation::Mask, who), payload, parse, merge, serialize);
    }
    let unpack = move |any: &Message| peer_cpp_unpack(prototype, any.0);
    suite.any(who, payload, (parse, serialize), |it| peer_cpp_pack(it.0), unpack);
}

fn serialize(message: &Message) -> Vec<u8> {
    let size = peer_cpp_size(message.0);
    let mut out = Vec::with_capacity(size);
    // SAFETY: the message writes exactly the size that it has just given.
    unsafe {
        peer_cpp_write(message.0, out.as_mut_ptr());
        out.set_len(size);
    }
    out
}
