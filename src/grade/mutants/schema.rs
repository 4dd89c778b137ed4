//! Writes one program that holds many mutants, each behind a switch.

use std::ops::Range;

use super::syntax::Dialect;
use super::{Form, Mutant};
use crate::judge::Effort;

/// The file of switches holds one number, whose digits in this base are the mutants that are on, counted from 1.
pub(super) const BASE: usize = 1024;
/// How many digits fit in a Java `long`.
pub(super) const MOST_AT_ONCE: usize = 6;

const C: &str = r#"#include <stdio.h>
static short puzzlefuzz_on[1024];
__attribute__((constructor(102))) static void puzzlefuzz_switch(void) {
    unsigned long long on = 0;
    FILE *file = fopen("FILE_NAME", "r");
    if (file) fscanf(file, "%llu", &on), fclose(file);
    for (; on; on /= 1024) puzzlefuzz_on[on % 1024] = 1;
}
"#;
/// A bare `open` would make a function pass for a program that reads its own input.
const PYTHON: &str = r#"with __import__("io").open("FILE_NAME", "rb") as puzzlefuzz_file:
    puzzlefuzz_number = int(puzzlefuzz_file.read())
puzzlefuzz_on = [False] * 1024
while puzzlefuzz_number:
    puzzlefuzz_on[puzzlefuzz_number % 1024] = True
    puzzlefuzz_number //= 1024
def wrap32(value, whole=int):
    return (value + 2147483648) % 4294967296 - 2147483648 if value.__class__ is whole else value
"#;
const JAVA: &str = r#"
class Puzzlefuzz {
    static final boolean[] ON = new boolean[1024];
    static {
        try (java.io.BufferedReader file = new java.io.BufferedReader(new java.io.FileReader("FILE_NAME"))) {
            for (long on = Long.parseLong(file.readLine()); on > 0; on /= 1024) ON[(int) (on % 1024)] = true;
        } catch (java.io.IOException error) {
            throw new RuntimeException(error);
        }
    }
}
"#;
const RUST: &str = r#"
fn puzzlefuzz_on(mutant: usize) -> bool {
    static ON: std::sync::OnceLock<[bool; 1024]> = std::sync::OnceLock::new();
    ON.get_or_init(|| {
        let on: u64 = std::fs::read_to_string("FILE_NAME").unwrap().parse().unwrap();
        std::array::from_fn(|mutant| (0..6).any(|digit| (on >> (10 * digit)) % 1024 == mutant as u64))
    })[mutant]
}
trait Wrap32 { fn wrap32(self) -> Self; }
macro_rules! wrap32_for {
    ($($wide:ty: $narrow:ty),*) => { $(impl Wrap32 for $wide { fn wrap32(self) -> Self { self as $narrow as Self } })* };
}
wrap32_for!(i32: i32, u32: u32, i64: i32, u64: u32, isize: i32, usize: u32, i128: i64, u128: u64, f64: f32);
fn wrap32<T: Wrap32>(value: T) -> T { value.wrap32() }
"#;

/// The number that switches on the mutants at these positions.
pub(super) fn switches(positions: &[usize]) -> u64 {
    positions.iter().fold(0, |number, &position| number * BASE as u64 + position as u64 + 1)
}

pub(super) struct Schema<'a> {
    source: &'a str,
    dialect: Dialect,
    pub text: String,
    line: usize,
    /// For each mutant's position: the line of its replacement, and the lines of all that is switched at its span.
    places: Vec<(usize, usize, Range<usize>)>,
}

impl<'a> Schema<'a> {
    /// `mutants` are in the order of the source, each with its position.
    pub fn new(source: &'a str, dialect: Dialect, mutants: &[(usize, &Mutant)]) -> Self {
        let mut schema = Self { source, dialect, text: String::new(), line: 1, places: Vec::new() };
        let after_line = |sign: &str| {
            let start = source.rfind(sign)?;
            Some(start + source[start..].find('\n')? + 1)
        };
        // A precompiled header serves only if nothing comes before it.
        let first_line = after_line("bits/stdc++.h").filter(|&end| source[..end].matches('#').count() == 1);
        let (support, place) = match dialect {
            Dialect::C | Dialect::Cpp => (C, first_line.unwrap_or(0)),
            Dialect::Python => (PYTHON, after_line("from __future__ ").unwrap_or(0)),
            Dialect::Java => (JAVA, source.len()),
            Dialect::Rust => (RUST, source.len()),
        };
        let (before, after) = mutants.split_at(mutants.partition_point(|(_, mutant)| mutant.span.start < place));
        schema.write(0..place, before);
        schema.push(&support.replace("FILE_NAME", Effort::MUTANT_FILE));
        schema.write(place..source.len(), after);
        schema
    }

    /// The positions of the mutants that may have caused an error in this line.
    pub fn blame(&self, line: usize) -> Vec<usize> {
        if let Some(&(position, ..)) = self.places.iter().find(|(_, own_line, _)| *own_line == line) {
            return vec![position];
        }
        let around = || self.places.iter().filter(|(.., lines)| lines.contains(&line));
        let narrowest = around().map(|(.., lines)| lines.len()).min();
        around().filter(|(.., lines)| Some(lines.len()) == narrowest).map(|&(position, ..)| position).collect()
    }

    fn push(&mut self, text: &str) {
        self.line += text.matches('\n').count();
        self.text += text;
    }

    fn write(&mut self, span: Range<usize>, mut mutants: &[(usize, &Mutant)]) {
        let mut done = span.start;
        while let Some((_, first)) = mutants.first() {
            let same = mutants.iter().take_while(|(_, other)| other.span == first.span).count();
            let within = mutants.iter().take_while(|(_, other)| other.span.start < first.span.end).count();
            self.push(&self.source[done..first.span.start]);
            self.choose(&mutants[..same], &mutants[same..within]);
            (done, mutants) = (first.span.end, &mutants[within..]);
        }
        self.push(&self.source[done..span.end]);
    }

    /// Writes the choice between the mutants of one span and its own text. Each replacement gets a line to itself,
    /// so that a compiler's error points to it.
    fn choose(&mut self, choices: &[(usize, &Mutant)], within: &[(usize, &Mutant)]) {
        let Mutant { span, form, .. } = choices[0].1;
        let indent = self.source[..span.start].rsplit('\n').next().unwrap_or_default();
        let [open, choice, otherwise, close] = match (self.dialect, form) {
            (Dialect::Python, Form::Statement) => ["if 0: pass\n", "INDENTelif ON: NEW\n", "INDENTelse: ", ""],
            (Dialect::Python, _) => ["(\n", "(NEW) if ON else\n", "(", "))"],
            (Dialect::Rust, Form::Statement) => ["{\n", "if ON { NEW } else\n", "{ ", " }}"],
            (Dialect::Rust, _) => ["(\n", "if ON { NEW } else\n", "{ ", " })"],
            (_, Form::Statement) => ["{\n", "if (ON) { NEW } else\n", "{ ", " }}"],
            _ => ["(\n", "ON ? (NEW) :\n", "(", "))"],
        };
        let (first_place, first_line) = (self.places.len(), self.line + 1);
        self.push(open);
        for &(position, mutant) in choices {
            let switch = match self.dialect {
                Dialect::Java => format!("Puzzlefuzz.ON[{}]", position + 1),
                Dialect::Rust => format!("crate::puzzlefuzz_on({})", position + 1),
                _ => format!("puzzlefuzz_on[{}]", position + 1),
            };
            self.places.push((position, self.line, 0..0));
            self.push(&choice.replace("ON", &switch).replace("INDENT", indent).replace("NEW", &mutant.replacement));
        }
        self.push(&otherwise.replace("INDENT", indent));
        self.write(span.clone(), within);
        self.push(close);
        let lines = first_line..self.line + 1;
        self.places[first_place..][..choices.len()].iter_mut().for_each(|place| place.2 = lines.clone());
    }
}
