//! How much longer each job takes at ten times the size: `cargo bench --bench growth`.

use std::time::Instant;

#[path = "../tests/limits/jobs.rs"]
mod jobs;

/// Small enough that the larger job mostly stays in the cache.
const SIZE: usize = 500;

fn main() {
    for (name, prepare) in jobs::JOBS {
        let jobs = [prepare(SIZE), prepare(10 * SIZE)];
        let mut best = [f64::INFINITY; 2];
        for _ in 0..15 {
            for (job, best) in jobs.iter().zip(&mut best) {
                let start = Instant::now();
                job();
                *best = best.min(start.elapsed().as_secs_f64());
            }
        }
        println!("{name:36} {:8.2} ms {:5.1} times", 1000.0 * best[1], best[1] / best[0]);
    }
}
