//! Talks to `java/Peer.java`, which times its own loops and is idle while the others run.

use std::cell::{LazyCell, RefCell};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::keep;
use crate::suite::SET_GET_CHECKS;
use crate::{Contender, Operation, Outcome, Payload, Suite, inputs};

/// Long enough for the optimising compiler to finish with the largest payload's methods.
const WARM_UP: Duration = Duration::from_millis(1000);

/// Starts at the first request, and ends when its input closes with this process.
struct Java(LazyCell<RefCell<Child>>);

impl Java {
    fn start() -> RefCell<Child> {
        let mut java = Command::new("java");
        java.args(["-XX:+UseSerialGC", "-Xms512m", "-cp", env!("JAVA_PEER_CLASS_PATH"), "Peer"]);
        java.arg(inputs::FOLDER).stdin(Stdio::piped()).stdout(Stdio::piped());
        RefCell::new(java.spawn().expect("java is installed"))
    }

    fn ask(&self, question: &str, case: &str, times: u64) -> String {
        let mut child = self.0.borrow_mut();
        let request = format!("{question} {case} {times}\n");
        child.stdin.as_mut().unwrap().write_all(request.as_bytes()).unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).lines().next().expect("an answer").unwrap()
    }

    fn warm_up(&self, case: &str) {
        let (start, mut times) = (Instant::now(), 1);
        while start.elapsed() < WARM_UP {
            if self.time(case, times) < 1e6 {
                times *= 2;
            }
        }
    }

    fn time(&self, case: &str, times: u64) -> f64 {
        self.ask("time", case, times).parse().unwrap()
    }
}

pub fn add(suite: &mut Suite) {
    let inputs = suite.inputs;
    let java = keep(Java(LazyCell::new(Java::start)));
    let generated = Contender::Generated("java");
    for payload in inputs.payloads() {
        add_case(suite, java, Operation::ViewRead, generated, payload);
        add_case(suite, java, Operation::GeneratedParse, generated, payload);
        add_case(suite, java, Operation::GeneratedSerialize, generated, payload);
        add_case(suite, java, Operation::Walk, generated, payload);
        add_case(suite, java, Operation::Walk, Contender::Dynamic("java-dynamic"), payload);
    }
    for payload in inputs.regular_payloads() {
        add_case(suite, java, Operation::Hash, generated, payload);
        if payload.mask().is_some() {
            add_case(suite, java, Operation::Mask, generated, payload);
        }
    }
    add_case(suite, java, Operation::SetGet, generated, &inputs.small);
    add_case(suite, java, Operation::Build, generated, &inputs.small);
    add_case(suite, java, Operation::BuilderCycle, generated, &inputs.onnx);
    add_case(suite, java, Operation::ReadOption, generated, &inputs.small);
}

fn add_case(
    suite: &mut Suite,
    java: &'static Java,
    operation: Operation,
    who: Contender,
    payload: &'static Payload,
) {
    let mask = payload.mask().unwrap_or_default();
    let case = keep(format!("{} {} {} {mask}", operation.name(), payload.name, who.name()));
    let mut is_warm = false;
    let cost = move |times| {
        if !std::mem::replace(&mut is_warm, true) {
            java.warm_up(case);
        }
        java.time(case, times)
    };
    let outcome = move || match operation {
        Operation::Walk | Operation::ViewRead => {
            Outcome::Count(java.ask("result", case, 1).parse().unwrap())
        }
        Operation::SetGet | Operation::ReadOption => {
            Outcome::Count(java.ask("result", case, SET_GET_CHECKS).parse().unwrap())
        }
        Operation::Hash => {
            Outcome::Holds(java.ask("result", case, 1) == java.ask("result", case, 1))
        }
        _ => Outcome::Binary(from_hex(&java.ask("result", case, 1))),
    };
    suite.add(operation, who, payload, cost, outcome);
}

fn from_hex(hex: &str) -> Vec<u8> {
    let starts = (0..hex.len()).step_by(2);
    starts.map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}
