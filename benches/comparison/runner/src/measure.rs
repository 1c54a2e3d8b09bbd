//! Takes many short samples in turns and keeps each contender's best.
//!
//! A shared machine's speed drifts, and other work interrupts. Turns give everyone the same drift,
//! and among short samples some are not interrupted.

use std::time::{Duration, Instant};

use peers::{Case, Unit};

/// Shorter than a scheduler's time slice.
const SAMPLE_NANOSECONDS: f64 = 1.5e6;

/// Even the slowest operation is sampled this often.
const FEWEST_SAMPLES: u32 = 5;

/// Memory is averaged over copies of this much input, so that the allocator's caches do not show.
const MEMORY_INPUT_BYTES: usize = 1 << 20;

/// The cost of one operation in each case. Cases of one operation must be next to each other.
pub fn lowest_costs(cases: &mut [Case], time_per_case: Duration) -> Vec<f64> {
    let operations = cases.chunk_by_mut(|a, b| a.operation == b.operation);
    operations
        .flat_map(|cases| match cases[0].operation.unit() {
            Unit::Bytes => cases.iter_mut().map(bytes_held).collect(),
            _ => best_times(cases, time_per_case),
        })
        .collect()
}

fn bytes_held(case: &mut Case) -> f64 {
    let size = case.payload.map_or(MEMORY_INPUT_BYTES, |payload| payload.binary.len());
    let copies = MEMORY_INPUT_BYTES.div_ceil(size).max(8) as u64;
    (case.cost)(copies) / copies as f64
}

fn best_times(cases: &mut [Case], time_per_case: Duration) -> Vec<f64> {
    let sample_sizes: Vec<u64> = cases.iter_mut().map(sample_size).collect();
    let mut best = vec![f64::INFINITY; cases.len()];
    let deadline = Instant::now() + time_per_case * cases.len() as u32;
    let mut samples = 0;
    while samples < FEWEST_SAMPLES || Instant::now() < deadline {
        for ((case, &times), best) in cases.iter_mut().zip(&sample_sizes).zip(&mut best) {
            // The first of the two refills the caches, which the other contenders have emptied.
            for _ in 0..2 {
                *best = best.min((case.cost)(times) / times as f64);
            }
        }
        samples += 2;
    }
    best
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
