//! The loops that every contender runs in, so that all are measured alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bytes::Bytes;

use crate::{Inputs, Operation, Payload};

/// How much input is parsed ahead of one timed batch of writes: enough to dwarf reading the clock,
/// and little enough to stay in the cache.
const BATCH_BYTES: usize = 32 << 10;

/// How many values the check of `set-get` sets and sums.
pub(crate) const SET_GET_CHECKS: u64 = 1000;

/// Who is measured, and which kind of message it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contender {
    Dynamic(&'static str),
    Generated(&'static str),
}

impl Contender {
    pub fn name(self) -> &'static str {
        let (Self::Dynamic(name) | Self::Generated(name)) = self;
        name
    }
}

/// What an operation gave, in a form that can be checked.
pub enum Outcome {
    Binary(Vec<u8>),
    Json(String),
    Text(String),
    Count(u64),
    /// Whether the result is right, where the row itself can tell.
    Holds(bool),
}

/// One contender at one operation on one payload.
pub struct Case {
    pub operation: Operation,
    pub contender: Contender,
    /// `None` for the pool, which reads [`Inputs::googleapis`].
    pub payload: Option<&'static Payload>,
    /// The cost of so many operations, in nanoseconds or bytes.
    pub cost: Box<dyn FnMut(u64) -> f64>,
    pub is_right: Box<dyn Fn() -> bool>,
}

/// A call that can be kept and shared between cases.
pub trait Reusable: Copy + 'static {}

impl<T: Copy + 'static> Reusable for T {}

/// All the cases.
pub struct Suite {
    pub inputs: &'static Inputs,
    pub cases: Vec<Case>,
}

impl Suite {
    pub fn new(inputs: &'static Inputs) -> Self {
        Self { inputs, cases: Vec::new() }
    }

    /// Adds parsing (with freeing), a message's first serialization, and the memory that it holds.
    pub fn binary<M: 'static, B: AsRef<[u8]> + 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        parse: impl Fn(&'static Bytes) -> M + Reusable,
        serialize: impl Fn(&M) -> B + Reusable,
    ) {
        use Operation::*;
        let [parsing, serializing, memory] = match who {
            Contender::Dynamic(_) => [DynamicParse, DynamicSerialize, DynamicMemory],
            Contender::Generated(_) => [GeneratedParse, GeneratedSerialize, GeneratedMemory],
        };
        let fresh = move || parse(black_box(&payload.binary));
        let outcome = move || Outcome::Binary(serialize(&fresh()).as_ref().to_vec());
        self.add(parsing, who, payload, repeatedly(fresh), outcome);
        self.add(
            serializing,
            who,
            payload,
            first_uses(batch_for(payload), fresh, serialize),
            outcome,
        );
        self.add(memory, who, payload, heap_held_by(fresh), outcome);
    }

    /// Adds parsing for a contender that cannot write, whose result is checked by counting its values.
    pub fn parse_only<M: 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        parse: impl Fn(&'static Bytes) -> M + Reusable,
        count_values: impl Fn(&M) -> u64 + Reusable,
    ) {
        let fresh = move || parse(black_box(&payload.binary));
        let outcome = move || Outcome::Count(count_values(&fresh()));
        self.add(Operation::DynamicParse, who, payload, repeatedly(fresh), outcome);
    }

    /// Adds a call that parses, counts every value through typed getters, and frees.
    pub fn view_read(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        read: impl Fn(&'static Bytes) -> u64 + Reusable,
    ) {
        let count = move || read(black_box(&payload.binary));
        self.add(Operation::ViewRead, who, payload, repeatedly(count), move || {
            Outcome::Count(count())
        });
    }

    /// Adds parsing and printing JSON.
    pub fn json<M: 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        parse: impl Fn(&str) -> M + Reusable,
        print: impl Fn(&M) -> String + Reusable,
    ) {
        let Some(json) = &payload.json else { return };
        let fresh = move || parse(black_box(json));
        let outcome = move || Outcome::Json(print(&fresh()));
        self.add(Operation::JsonParse, who, payload, repeatedly(fresh), outcome);
        self.add(Operation::JsonPrint, who, payload, repeatedly_on(fresh, print), outcome);
    }

    /// Adds parsing and printing the text format.
    pub fn text<M: 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        parse: impl Fn(&str) -> M + Reusable,
        print: impl Fn(&M) -> String + Reusable,
    ) {
        let Some(text) = &payload.text else { return };
        let fresh = move || parse(black_box(text));
        let outcome = move || Outcome::Text(print(&fresh()));
        self.add(Operation::TextParse, who, payload, repeatedly(fresh), outcome);
        self.add(Operation::TextPrint, who, payload, repeatedly_on(fresh, print), outcome);
    }

    /// Adds a walk, which reads and counts every scalar and map key.
    pub fn walk<M: 'static>(
        &mut self,
        who: Contender,
        payload: &'static Payload,
        parse: impl Fn(&'static Bytes) -> M + Reusable,
        count_values: impl Fn(&M) -> u64 + Reusable,
    ) {
        let fresh = move || parse(&payload.binary);
        let outcome = move || Outcome::Count(count_values(&fresh()));
        self.add(Operation::Walk, who, payload, repeatedly_on(fresh, count_values), outcome);
    }

    /// Adds a call that sets a `small.Record`'s id to 1, 2 and so on, and sums what it reads back.
    pub fn set_get(&mut self, who: Contender, sum_up_to: impl Fn(i64) -> i64 + Reusable) {
        self.add_sum(Operation::SetGet, who, sum_up_to);
    }

    /// Adds a call that sums 1, 2 and so on, each times the least number of pages of a `lending.Book`.
    pub fn read_option(&mut self, who: Contender, sum_up_to: impl Fn(i64) -> i64 + Reusable) {
        self.add_sum(Operation::ReadOption, who, sum_up_to);
    }

    /// Adds an edit of the `onnx` payload that sets its `ir_version` to what it was.
    pub fn builder_cycle<M: 'static>(
        &mut self,
        who: Contender,
        parse: impl Fn(&'static Bytes) -> M + Reusable,
        edit: impl Fn(&M) -> M + Reusable,
        serialize: impl Fn(&M) -> Vec<u8> + Reusable,
    ) {
        let payload = &self.inputs.onnx;
        let fresh = move || parse(&payload.binary);
        let outcome = move || Outcome::Binary(serialize(&edit(&fresh())));
        self.add(Operation::BuilderCycle, who, payload, repeatedly_on(fresh, edit), outcome);
    }

    fn add_sum(
        &mut self,
        operation: Operation,
        who: Contender,
        sum_up_to: impl Fn(i64) -> i64 + Reusable,
    ) {
        let cost = move |times| nanoseconds(time(|| sum_up_to(black_box(times as i64))));
        let outcome = move || Outcome::Count(sum_up_to(SET_GET_CHECKS as i64) as u64);
        self.add(operation, who, &self.inputs.small, cost, outcome);
    }

    /// Adds a call that builds the `small` payload field by field.
    pub fn build<M: 'static, B: AsRef<[u8]>>(
        &mut self,
        who: Contender,
        build: impl Fn() -> M + Reusable,
        serialize: impl Fn(&M) -> B + Reusable,
    ) {
        let outcome = move || Outcome::Binary(serialize(&build()).as_ref().to_vec());
        self.add(Operation::Build, who, &self.inputs.small, repeatedly(build), outcome);
    }

    /// Adds building a pool of real files.
    pub fn pool<P: 'static>(
        &mut self,
        contender: Contender,
        build: impl Fn(&'static Bytes) -> P + Reusable,
        knows_type: impl Fn(&P, &str) -> bool + Reusable,
    ) {
        let inputs = self.inputs;
        let fresh = move || build(&inputs.googleapis);
        self.cases.push(Case {
            operation: Operation::Pool,
            contender,
            payload: None,
            cost: Box::new(repeatedly(fresh)),
            is_right: Box::new(move || knows_type(&fresh(), &inputs.last_type)),
        });
    }

    pub(crate) fn add(
        &mut self,
        operation: Operation,
        contender: Contender,
        payload: &'static Payload,
        cost: impl FnMut(u64) -> f64 + 'static,
        outcome: impl Fn() -> Outcome + 'static,
    ) {
        self.cases.push(Case {
            operation,
            contender,
            payload: Some(payload),
            cost: Box::new(cost),
            is_right: Box::new(move || payload.accepts(operation, outcome())),
        });
    }
}

/// Not inlined, because `benches/compare --instructions` counts what happens inside it.
#[inline(never)]
fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn nanoseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64
}

pub(crate) fn repeatedly<T>(work: impl Fn() -> T) -> impl FnMut(u64) -> f64 {
    move |times| nanoseconds(time(|| (0..times).for_each(|_| drop(black_box(work())))))
}

pub(crate) fn repeatedly_on<M, T>(
    make: impl Fn() -> M,
    work: impl Fn(&M) -> T,
) -> impl FnMut(u64) -> f64 {
    let mut message = None;
    move |times| {
        let message = &*message.get_or_insert_with(&make);
        repeatedly(|| work(black_box(message)))(times)
    }
}

pub(crate) fn batch_for(payload: &Payload) -> u64 {
    (BATCH_BYTES / payload.binary.len()).max(1) as u64
}

/// Times `work` on messages that have never been used, so that nothing is remembered from before.
pub(crate) fn first_uses<M, T>(
    batch: u64,
    make: impl Fn() -> M,
    work: impl Fn(&M) -> T,
) -> impl FnMut(u64) -> f64 {
    move |times| {
        let batches = (0..times).step_by(batch as usize).map(|done| {
            let messages: Vec<M> = (0..batch.min(times - done)).map(|_| make()).collect();
            time(|| messages.iter().for_each(|message| drop(black_box(work(message)))))
        });
        nanoseconds(batches.sum())
    }
}

/// Asks the allocator, which C, C++ and Rust share, so its own overhead counts for all alike.
fn heap_held_by<M>(make: impl Fn() -> M) -> impl FnMut(u64) -> f64 {
    let in_use = || {
        // SAFETY: mallinfo2 takes no arguments and only reads the allocator's state.
        let info = unsafe { libc::mallinfo2() };
        (info.uordblks + info.hblkhd) as f64
    };
    move |copies| {
        let before = in_use();
        let messages: Vec<M> = (0..copies).map(|_| make()).collect();
        let held = in_use() - before;
        drop(black_box(messages));
        held
    }
}
