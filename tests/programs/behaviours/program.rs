use std::hint::black_box;
use std::io::{BufWriter, Read, Write};
use std::process::{Command, exit};
use std::sync::atomic::{AtomicU32, Ordering};

static RUNS: AtomicU32 = AtomicU32::new(0);

fn descend(depth: u32) -> u32 {
    let frame = black_box([0; 25]);
    if depth == 0 { 0 } else { descend(depth - 1) + black_box(&frame)[0] }
}

fn main() {
    let mut first = [0];
    std::io::stdin().read_exact(&mut first).unwrap();
    let mut answer = if first == *b"1" { 113 } else { 284 };
    let behaviour = std::env::var("BEHAVIOUR").unwrap();
    match behaviour.as_str() {
        "wrong" => answer = 7,
        "keeps-state" => answer += RUNS.fetch_add(1, Ordering::Relaxed) + u32::from(std::fs::create_dir("left").is_err()),
        "crashes" => panic!("last words"),
        "recurses" => answer += descend(200_000),
        "uses-50-mib" => drop(black_box(vec![1_u8; 50 << 20])),
        "asks-for-a-petabyte" => drop(black_box(vec![1_u8; 1 << 50])),
        "leaves-a-child" => drop(Command::new("sleep").arg("1000").spawn()),
        "loops" => loop {},
        "hoards" => loop {
            black_box(vec![1_u8; 1 << 20]).leak();
        },
        "floods" => loop {
            println!("{answer:9999}");
        },
        "prints-from-a-thread" => return std::thread::spawn(move || println!("{answer}")).join().unwrap(),
        "skips-flushing" => {
            let mut out = BufWriter::new(std::io::stdout());
            writeln!(out, "{answer}").unwrap();
            exit(0)
        }
        _ => {}
    }
    print!("{answer}");
    match behaviour.as_str() {
        "exits-early" => exit(0),
        "exits-with-3" => exit(3),
        _ => {}
    }
}
