//! Turns costs into rows of ours against the best rival, and prints them.

use peers::{Case, Contender, Operation, Unit};

use crate::payload_name;

/// Our name as a contender.
pub const US: &str = "protomirror";

/// At ten times the size, memory may grow this much.
const GROWTH_LIMIT: f64 = 11.0;

/// One of our results beside the best rival's.
pub struct Row {
    operation: String,
    payload: String,
    unit: &'static str,
    ours: f64,
    peer: &'static str,
    theirs: f64,
    /// Above 1 we are ahead.
    ratio: f64,
    others: Vec<(&'static str, f64)>,
}

type Measured<'a> = (&'a Case, f64);

pub fn rows(cases: &[Case], costs: &[f64]) -> Vec<Row> {
    let all: Vec<Measured> = cases.iter().zip(costs.iter().copied()).collect();
    let ours = || all.iter().filter(|(case, _)| case.contender.name() == US);
    let against_peers = ours()
        .filter(|(case, _)| !payload_name(case).ends_with("-x10"))
        .filter_map(|&ours| against_peers(ours, &all));
    against_peers.chain(ours().filter_map(|&ours| growth(ours, &all))).collect()
}

fn are_rivals(ours: &Case, other: &Case) -> bool {
    (other.operation, payload_name(other)) == (ours.operation, payload_name(ours))
        && other.contender.name() != US
}

fn against_peers((case, cost): Measured, all: &[Measured]) -> Option<Row> {
    let peers = all.iter().filter(|(other, _)| are_rivals(case, other));
    let mut peers: Vec<_> = peers.map(|(other, cost)| (other.contender.name(), *cost)).collect();
    peers.sort_by(|a, b| a.1.total_cmp(&b.1));
    let best = peers.iter().position(|(name, _)| case.operation.rivals().contains(name))?;
    let (peer, their_cost) = peers.remove(best);
    Some(Row {
        operation: operation_label(case),
        payload: payload_name(case).into(),
        unit: unit_label(case.operation.unit()),
        ours: figure(case, cost),
        peer,
        theirs: figure(case, their_cost),
        ratio: their_cost / cost,
        others: peers.into_iter().map(|(name, cost)| (name, figure(case, cost))).collect(),
    })
}

/// How many times as much a case on a tenfold payload costs.
fn growth_of((case, cost): Measured, all: &[Measured]) -> Option<f64> {
    let key = (case.operation, case.contender, payload_name(case).strip_suffix("-x10")?);
    let (_, base) = all.iter().find(|(c, _)| (c.operation, c.contender, payload_name(c)) == key)?;
    Some(cost / base)
}

fn growth(ours @ (case, _): Measured, all: &[Measured]) -> Option<Row> {
    let (name, growth) = (payload_name(case).trim_end_matches("-x10"), growth_of(ours, all)?);
    let peers = all.iter().filter(|(other, _)| are_rivals(case, other));
    Some(Row {
        operation: "growth".into(),
        payload: format!("{name}/{}", case.operation.name()),
        unit: "times",
        ours: growth,
        peer: "limit",
        theirs: GROWTH_LIMIT,
        ratio: GROWTH_LIMIT / growth,
        others: peers
            .filter_map(|&peer| Some((peer.0.contender.name(), growth_of(peer, all)?)))
            .collect(),
    })
}

/// Names our kind of message where the operation does not.
fn operation_label(case: &Case) -> String {
    let kind = match case.contender {
        Contender::Dynamic(_) => "dynamic",
        Contender::Generated(_) => "generated",
    };
    use Operation::*;
    if matches!(
        case.operation,
        Pool | ViewRead | SerdeParse | SerdePrint | Clone | Redact | AnyPack | AnyUnpack
    ) || case.operation.name().starts_with(kind)
    {
        case.operation.name().into()
    } else {
        format!("{}/{kind}", case.operation.name())
    }
}

fn figure(case: &Case, cost: f64) -> f64 {
    match (case.operation.unit(), case.payload) {
        (Unit::MegabytesPerSecond, Some(payload)) => payload.binary.len() as f64 * 1e3 / cost,
        (Unit::NanosecondsPerValue, Some(payload)) => cost / payload.values as f64,
        (Unit::Milliseconds, _) => cost / 1e6,
        _ => cost,
    }
}

fn unit_label(unit: Unit) -> &'static str {
    match unit {
        Unit::MegabytesPerSecond => "MB/s",
        Unit::NanosecondsPerValue => "ns/value",
        Unit::Nanoseconds => "ns",
        Unit::Milliseconds => "ms",
        Unit::Bytes => "bytes",
    }
}

fn rounded(figure: f64) -> String {
    format!("{figure:.*}", if figure < 100.0 { 1 } else { 0 })
}

pub fn print_tsv(rows: &[Row]) {
    println!("operation\tpayload\tours\tpeer\ttheirs\tratio");
    for Row { operation, payload, ours, peer, theirs, ratio, .. } in rows {
        println!("{operation}\t{payload}\t{ours:.2}\t{peer}\t{theirs:.2}\t{ratio:.3}");
    }
}

pub fn print_table(rows: &[Row]) {
    for rows in rows.chunk_by(|a, b| a.operation == b.operation) {
        let lowest = rows.iter().map(|row| row.ratio).fold(f64::INFINITY, f64::min);
        let mean = (rows.iter().map(|row| row.ratio.ln()).sum::<f64>() / rows.len() as f64).exp();
        let Row { operation, unit, .. } = &rows[0];
        println!("{operation}, in {unit}: lowest ratio {lowest:.2}, geometric mean {mean:.2}");

        let width = rows.iter().map(|row| row.payload.len()).fold(20, usize::max);
        println!(
            "  {:width$} {:>8} {:>6}  {:13} {:>8}  others",
            "", "ours", "ratio", "peer", "theirs"
        );
        for Row { payload, ours, peer, theirs, ratio, others, .. } in rows {
            let others = others.iter().map(|(name, figure)| format!("{name} {}", rounded(*figure)));
            let others = others.collect::<Vec<_>>().join(", ");
            let (ours, theirs) = (rounded(*ours), rounded(*theirs));
            println!("  {payload:width$} {ours:>8} {ratio:>6.2}  {peer:13} {theirs:>8}  {others}");
        }
        println!();
    }
}
