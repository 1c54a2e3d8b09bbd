//! Takes many short samples in turns, and keeps the quickest rounds.
//!
//! A shared machine runs at full speed at some moments and at little over half at others. Within
//! one round every contender has the same machine, which each one's own best sample need not have.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use peers::{Case, Unit};

use crate::payload_name;

/// Shorter than a scheduler's time slice.
const SAMPLE_NANOSECONDS: f64 = 1.5e6;

/// Even the slowest operation is sampled this often.
const FEWEST_ROUNDS: usize = 4;

/// Memory is averaged over copies of this much input, so that the allocator's caches do not show.
const MEMORY_INPUT_BYTES: usize = 1 << 20;

/// The cost of one operation in each case. Those that are compared with each other share rounds.
pub fn costs(cases: &mut [Case], time_per_case: Duration) -> Vec<f64> {
    let mut costs = vec![0.0; cases.len()];
    let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for (case, cost) in cases.iter_mut().zip(&mut costs) {
        let group = groups.entry((case.operation, payload_name(case).trim_end_matches("-x10")));
        group.or_default().extend([(case, cost)]);
    }
    for ((operation, _), (mut cases, costs)) in groups {
        let measured = match operation.unit() {
            Unit::Bytes => cases.into_iter().map(bytes_held).collect(),
            _ => times(&mut cases, time_per_case),
        };
        costs.into_iter().zip(measured).for_each(|(cost, measured)| *cost = measured);
    }
    costs
}

fn bytes_held(case: &mut Case) -> f64 {
    let size = case.payload.map_or(MEMORY_INPUT_BYTES, |payload| payload.binary.len());
    let copies = MEMORY_INPUT_BYTES.div_ceil(size).max(8) as u64;
    (case.cost)(copies) / copies as f64
}

/// Each case's median in the quickest quarter of the rounds.
fn times(cases: &mut [&mut Case], time_per_case: Duration) -> Vec<f64> {
    let sample_sizes: Vec<u64> = cases.iter_mut().map(|case| sample_size(case)).collect();
    let deadline = Instant::now() + time_per_case * cases.len() as u32;
    let mut rounds: Vec<Vec<f64>> = Vec::new();
    while rounds.len() < FEWEST_ROUNDS || Instant::now() < deadline {
        // The first of the two refills the caches, which the other contenders have emptied.
        let sample = |(case, &size): (&mut &mut Case, &u64)| {
            (case.cost)(size).min((case.cost)(size)) / size as f64
        };
        rounds.push(cases.iter_mut().zip(&sample_sizes).map(sample).collect());
    }
    let slowness = |round: &[f64]| round.iter().map(|time| time.ln()).sum::<f64>();
    rounds.sort_by(|a, b| slowness(a).total_cmp(&slowness(b)));
    rounds.truncate(rounds.len() / 4);
    let median = |index: usize| {
        let mut times: Vec<f64> = rounds.iter().map(|round| round[index]).collect();
        times.sort_by(f64::total_cmp);
        times[(times.len() - 1) / 2]
    };
    (0..cases.len()).map(median).collect()
}

fn sample_size(case: &mut Case) -> u64 {
    let mut times = 1;
    loop {
        let nanoseconds = (case.cost)(times).min((case.cost)(times));
        if nanoseconds > SAMPLE_NANOSECONDS / 4.0 {
            return (times as f64 * SAMPLE_NANOSECONDS / nanoseconds).ceil() as u64;
        }
        times *= 4;
    }
}
