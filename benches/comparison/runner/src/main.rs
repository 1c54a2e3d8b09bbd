//! Measures protomirror and its peers in turns, and reports the ratios. Run `benches/compare`.

mod measure;
mod ours;
mod report;
mod tools;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::Duration;

use peers::{Case, Contender, Inputs, Operation, OwnData, Suite, Unit, keep};

const USAGE: &str = "usage: benches/compare [--tsv | --check | --instructions] [--seconds S] [--schema SET --type NAME --data FILE...] [WORD...]";

#[derive(PartialEq)]
enum Mode {
    Table,
    Tsv,
    Check,
    Instructions,
}

struct Options {
    mode: Mode,
    time_per_case: Duration,
    own: OwnData,
    words: Vec<String>,
}

impl Options {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Option<Self> {
        let time_per_case = Duration::from_millis(400);
        let mut options =
            Self { mode: Mode::Table, time_per_case, own: OwnData::default(), words: vec![] };
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--tsv" => options.mode = Mode::Tsv,
                "--check" => options.mode = Mode::Check,
                "--instructions" => options.mode = Mode::Instructions,
                "--schema" => options.own.descriptor_set = arguments.next()?,
                "--type" => options.own.type_name = arguments.next()?,
                "--data" => options.own.files.push(arguments.next()?),
                "--seconds" => {
                    let seconds = arguments.next()?.parse().ok()?;
                    options.time_per_case = Duration::try_from_secs_f64(seconds).ok()?;
                }
                flag if flag.starts_with('-') => return None,
                _ => options.words.push(argument),
            }
        }
        Some(options)
    }

    fn selects(&self, case: &Case) -> bool {
        let row = format!("{} {}", case.operation.name(), payload_name(case));
        let name = payload_name(case);
        // Time at ten times the size would measure the caches.
        let is_counted = self.mode == Mode::Instructions || case.operation.unit() == Unit::Bytes;
        (self.own.files.is_empty() || self.own.files.iter().any(|it| it == name))
            && (is_counted || !name.ends_with("-x10"))
            && self.words.iter().all(|word| word.split(',').any(|it| row.contains(it)))
    }
}

fn payload_name(case: &Case) -> &'static str {
    match case.operation {
        Operation::ReadOption => "limits",
        _ => case.payload.map_or("googleapis", |payload| payload.name),
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let options = keep(Options::parse(std::env::args().skip(1)).ok_or(USAGE)?);
    let mut suite = Suite::new(Inputs::load(&options.own)?);
    ours::add(&mut suite);
    if options.mode != Mode::Instructions {
        peers::add_peers(&mut suite);
    }

    let mut cases = suite.cases;
    cases.retain(|case| options.selects(case));
    cases.sort_by_key(|case| (case.operation, matches!(case.contender, Contender::Generated(_))));
    if options.mode == Mode::Instructions {
        measure::run_for_callgrind(&mut cases);
        return Ok(());
    }
    check(&mut cases, options.mode == Mode::Check)?;
    if options.mode == Mode::Check {
        println!("All {} results are right.", cases.len());
        return Ok(());
    }

    let costs = measure::costs(&mut cases, options.time_per_case);
    let rows = report::rows(&cases, &costs);
    if options.mode == Mode::Tsv {
        report::print_tsv(&rows)
    } else {
        report::print_table(&rows)
    }
    Ok(())
}

/// A peer that fails on a payload, or gives a wrong result, is left out of that row, unless `is_strict`.
fn check(cases: &mut Vec<Case>, is_strict: bool) -> Result<(), String> {
    if cases.is_empty() {
        return Err("no operation and payload match".into());
    }
    let mut is_fatal = false;
    let is_wrong =
        |case: &mut Case| !catch_unwind(AssertUnwindSafe(&case.is_right)).unwrap_or(false);
    for case in cases.extract_if(.., is_wrong) {
        let (who, what) = (case.contender, case.operation.name());
        eprintln!("{who:?} gives no right result for {what} on {}", payload_name(&case));
        is_fatal |= is_strict || who.name() == report::US;
    }
    if is_fatal { Err("some results are wrong".into()) } else { Ok(()) }
}
