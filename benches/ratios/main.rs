//! Every benchmark, as ratios within one run. `cargo bench -- NAME` runs only some.

mod detection;
mod eval;
mod format;
mod pipeline;
mod processes;
mod runners;
mod sandbox;
mod search;
mod setters;
mod solvers;
mod statement;
mod support;

const GROUPS: &[(&str, fn())] = &[
    ("solvers", solvers::run),
    ("pipeline", pipeline::run),
    ("runners", runners::run),
    ("sandbox", sandbox::run),
    ("eval", eval::against_a_loop),
    ("eval-growth", eval::growth),
    ("cold-start", processes::cold_start),
    ("exchanges", processes::exchanges),
    ("format", format::run),
    ("statement", statement::run),
    ("shrinking", format::shrinking),
    ("hard-bugs", search::hard_bugs),
    ("worst-case", search::worst_case),
    ("real-programs", search::real_programs),
    ("search-speed", search::speed),
    ("search-memory", search::memory),
    ("detection", detection::run),
    ("mutants", detection::mutated),
    ("leave-out", detection::leave_out),
    ("grade-mutants", setters::mutants),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without `--bench`.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let wanted: Vec<&String> = arguments.iter().filter(|argument| !argument.starts_with('-')).collect();
    let names: Vec<&str> = GROUPS.iter().map(|(name, _)| *name).collect();
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the groups are {}", names.join(", "));
    for (name, run) in GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        println!("\n{name}");
        run();
    }
}
