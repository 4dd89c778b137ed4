//! What must hold of any format, for the fuzz targets and the property tests. An `Err` describes a violation.

use super::mutate::{Dictionary, Hint, Spread, Structure};
use super::{Format, Input, Origin};
use crate::text::decode;
use crate::{Attempt, Draw, Rng};

/// These keep every fuzz run short.
pub(crate) const FUZZ_CASE_BYTES: usize = 32 << 10;
const SHRINK_ATTEMPTS: usize = 60;

pub(super) fn compile(text: &str) -> crate::Result<Format> {
    Format::compile(text, Origin::of("format", text), &[], FUZZ_CASE_BYTES)
}

/// The bytes are a format, optionally followed by `---` and a case. The format compiles or its
/// error has a place; the case is refused with a place or survives being read back.
pub fn parse_any(bytes: &[u8]) -> Result<(), String> {
    let text = decode(bytes);
    let (description, case) = text.split_once("---").unwrap_or((&text, ""));
    match compile(description).map(|format| (format.parse(case), format)) {
        Err(error) if error.cause().starts_with("format: line ") => Ok(()),
        Ok((Err(error), _)) if error.place().is_some() => Ok(()),
        Err(error) | Ok((Err(error), _)) => Err(format!("an error has no place: {error}")),
        Ok((Ok(input), format)) => validates(&format, &input, "a case that was read"),
    }
}

/// The bytes are a format, or else choose one. Its cases are valid and come out the same twice, and
/// so is all that the shrinker makes of them under a failure that depends on the bytes.
pub fn generated_and_shrunk_validate(bytes: &[u8]) -> Result<(), String> {
    let seed = bytes.iter().fold(0_u64, |hash, &byte| hash.wrapping_mul(1_000_003) ^ u64::from(byte));
    let mut rng = Rng::new("fuzz", seed, 0);
    let Ok(format) = compile(&decode(bytes)).or_else(|_| compile(&assemble(&mut rng))) else { return Ok(()) };
    let size = rng.pick(&[None, Some(1), Some(3), Some(9), Some(40)]);
    let draw = Draw { size, ..Draw::new(rng.pick(Format::PROFILES).name, seed, 1 + rng.below(3)) };
    let violation = |violation: String| format!("{violation}\nformat:\n{}\n{draw:?}", format.text);
    // A format may have no valid case at all, which is an error and no violation.
    let Ok(input) = format.generate(&draw) else { return Ok(()) };
    if format.generate(&draw).as_ref() != Ok(&input) {
        return Err(violation("the same draw gave two cases".to_owned()));
    }
    validates(&format, &input, "a generated case")
        .and_then(|()| shrinks_validly(&format, input, &mut rng))
        .map_err(violation)
}

fn shrinks_validly(format: &Format, input: Input, rng: &mut Rng) -> Result<(), String> {
    let mut outcome = Ok(());
    let mut last_failing = input.clone();
    let mut attempts = 0;
    let rarity = rng.pick(&[2, 5, 30]);
    let shrunk = format.shrink(input, &mut |candidate| {
        attempts += 1;
        if outcome.is_err() || attempts > SHRINK_ATTEMPTS {
            return Attempt::Stop;
        }
        outcome = validates(format, candidate, "a shrunk case");
        if !rng.one_in(rarity) {
            return Attempt::Passes;
        }
        last_failing = candidate.clone();
        Attempt::StillFails
    });
    outcome?;
    if shrunk != last_failing {
        return Err(format!("the shrinker returned a case that did not fail:\n{shrunk}"));
    }
    Ok(())
}

/// The bytes are a format, or else choose one. Every mutant of one of its cases is valid, in the format's own layout.
/// Says how many mutants there were.
pub(crate) fn mutants_are_valid(bytes: &[u8]) -> Result<usize, String> {
    let text = decode(bytes);
    let seed = crate::text::digest(bytes) as u64;
    let mut rng = Rng::new("mutants", seed, 0);
    let Ok(format) = compile(&text).or_else(|_| compile(&assemble(&mut rng))) else { return Ok(0) };
    let mut dictionary = Dictionary::default();
    text.split(|letter: char| !letter.is_alphanumeric()).for_each(|word| dictionary.add_text(word));
    dictionary.add_text("ab 9223372036854775807 7");
    let generated = format.generate(&Draw { size: Some(rng.pick(&[2, 6, 20])), ..Draw::new("mixed", seed, 1) });
    let Some(first) = generated.ok().and_then(|input| format.structure(input.as_str())) else { return Ok(0) };
    let mut cases: Vec<Structure<'_>> = vec![first];
    for _ in 0..30 {
        let [one, other] = [(); 2].map(|()| &cases[rng.index(cases.len())]);
        let extremes = [i64::MIN, -1, 0, 97, i64::MAX];
        let mutant = match rng.below(10) {
            0 => format.sample(rng.pick(&[1, 5, 30]), Spread::Mixed, &dictionary, &mut rng),
            1 => one.halfway(other).or_else(|| one.along(other, 3, 2, 1)),
            2 => one.follow(&Hint::Numbers(rng.between(-2, 9), rng.pick(&extremes)), &dictionary, &mut rng),
            3 => one.follow(&Hint::Texts("a".into(), "ba".into()), &dictionary, &mut rng),
            4 => one.change_one_value(Some(rng.index(40)), &dictionary, &mut rng),
            5 => one.transform(&dictionary, &mut rng),
            _ => one.mutate(Some(other), &dictionary, &mut rng),
        };
        if let Some(mutant) = &mutant
            && !format.parse(mutant.text()).is_ok_and(|read| read.as_str() == mutant.text())
        {
            return Err(format!("a mutant is not valid:\n{}\nformat:\n{}", mutant.text(), format.description()));
        }
        cases.extend(mutant);
    }
    Ok(cases.len() - 1)
}

fn validates(format: &Format, input: &Input, what: &str) -> Result<(), String> {
    match format.parse(input.as_str()) {
        Ok(again) if again == *input => Ok(()),
        Ok(again) => Err(format!("{what} changed when read back:\n{input}became\n{again}")),
        Err(error) => Err(format!("{what} is invalid ({error}):\n{input}")),
    }
}

/// A random format made of the language's constructs, so that fuzz input which is no format still tests something.
pub(crate) fn assemble(rng: &mut Rng) -> String {
    const COUNTS: &[&str] = &["n", "n", "m", "n-1", "2*n", "n*m", "3", "n/2", "min(n,m)"];
    const RANGES: &[&str] =
        &["1..n", "0..n-1", "1..m", "-3..3", "n..m", "1..10^18", "-2^63..2^63-1", "0.0..1.5", "-n..n*n"];
    const CONDITIONS: &[&str] = &[
        "sum(a@) == m",
        "sum(a@) <= 2*m",
        "count(a@, 1) <= 1",
        "any(a@ > 1) or n < 3",
        "a@ != n",
        "max(a@) - min(a@) < 3",
        "m not in a@",
        "all(a@[i] != a@[i-1] for i in 2..len(a@))",
    ];
    const PARTS: &[&str] = &[
        "a@:RANGE * COUNT",
        "distinct a@\na@:RANGE * COUNT",
        "sorted a@\na@:RANGE * COUNT",
        "sorted a@ descending\ndistinct a@\na@:RANGE * COUNT",
        "sum a@ <= 3*n\na@:0..m * COUNT",
        "p@:1..i-1 for i in 2..n",
        "repeat COUNT:\n l@:1..n r@:l@+1..n",
        "distinct (x@ y@)\nrepeat COUNT:\n x@:RANGE y@:RANGE",
        "distinct (x@ y@)\nrepeat COUNT:\n x@:1..n y@:x@..n",
        "repeat COUNT:\n distinct x@ y@\n x@:RANGE y@:RANGE",
        "sorted x@ y@\ndistinct x@ y@\n(x@:1..50 y@:1..50) * COUNT",
        "repeat COUNT:\n one of:\n  1 i@:1..n x@:RANGE\n  'ask' k@:0..3 v@:RANGE * k@\n  3",
        "once S E in g@\nrepeat n:\n g@:[.#SE]{COUNT}",
        "once 0 in c@\nc@:RANGE * COUNT",
        "distinct s@\ns@:[ab,]{1..m} * COUNT",
        "s@:[a-c]{1..n}\nl@:1..len(s@) op@:add|del",
        "sum k@ <= 2*m\nrepeat n:\n k@:0..m\n distinct v@\n v@:1..m * k@",
        "sum h@*w@ <= 30\nrepeat m:\n h@:1..9 w@:1..9\n repeat h@:\n  x@:RANGE * w@",
        "tree u v on VERTICES TREE:\n u v w@:RANGE",
        "graph u v on VERTICES edges COUNT GRAPH GRAPH GRAPH:\n v u",
        "graph u v on VERTICES edges m GRAPH GRAPH:\n u v w@:u..n",
        "repeat 0..m:\n k@:1..4\n a@:RANGE * k@\n'end'",
        "sorted a@; a@:RANGE * 0..n",
        "distinct w@\nw@:[ab]{1..3} * 1..5",
        "distinct (s@ x@)\nrepeat COUNT:\n s@:[ab]{1..2} x@:RANGE",
        "a@:RANGE * COUNT\nwhere CONDITION",
        "distinct a@\na@:RANGE * COUNT\nwhere CONDITION and CONDITION",
        "repeat COUNT:\n a@:RANGE\n where CONDITION",
        "for j in 1..n:\n a@:RANGE\n where j == 1 or a@ != a@[j-1]",
        "repeat n:\n a@:0..m * n\nwhere a@[i][j] == a@[j][i] for i in 1..n for j in 1..n",
        "a@:1..m * n\nb@:1..m * n\nwhere permutation(a@, b@)\nk@:1..a@[n] =sum(a@)%7",
        "s@:[()a]{COUNT}\nwhere balanced(s@) and count(s@, 'a') <= 2",
        "s@:[ab]{1..4} * n\nt@:[ab]{1..4} * m\nwhere t@ in s@",
        "repeat n:\n g@:[.#]{m}\nwhere connected(g@, '#')",
        "u@:x|y|z\nif u@ == 'x' and n > 2:\n d@:RANGE\nelif u@ != 'z':\n d@:RANGE * COUNT\nelse:\n ''",
        "one of:\n 'none'\n x@:RANGE y@:RANGE",
        "distinct r@\nrepeat COUNT:\n r@:/0|-?[1-9][0-9]{0,3}(e[+-]\\d)?/",
        "r@:/[a-c]{0,3}( [A,]+){0,2}/\nwhere len(r@) != 2",
        "h@:00..23 ~ ':' ~ k@:00..m ~ s@:[ab]{0..2} * COUNT",
        "'[' ~ (a@:RANGE * 0..n sep ', ') ~ ']'",
        "x@:-1.5..20 digits 0..3 * COUNT",
    ];
    let mut text =
        format!("n:{} m:{}\n", rng.pick(&["0..6", "1..9", "2..300"]), rng.pick(&["0..9", "1..40", "n-1..2*n"]));
    for part in 0..=rng.below(3) {
        let mut lines = rng.pick(PARTS).to_owned();
        while lines.contains("CONDITION") {
            lines = lines.replacen("CONDITION", rng.pick(CONDITIONS), 1);
        }
        text += &lines.replace('@', &part.to_string());
        text.push('\n');
    }
    let graph = ["", "simple", "loopless", "connected", "acyclic", "directed", "ordered", "reachable"];
    let holes: [(&str, &[&str]); 5] = [
        ("COUNT", COUNTS),
        ("RANGE", RANGES),
        ("VERTICES", &["n", "0..n-1", "0..n"]),
        ("TREE", &["", "rooted", "ordered", "rooted ordered"]),
        ("GRAPH", &graph),
    ];
    for (hole, choices) in holes {
        while text.contains(hole) {
            text = text.replacen(hole, rng.pick(choices), 1);
        }
    }
    if rng.one_in(4) { format!("t:1..4\nrepeat t:\n  {}", text.replace('\n', "\n  ")) } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_is_generated_or_shrunk_validates() {
        for seed in 0..250_u32 {
            generated_and_shrunk_validate(&seed.to_le_bytes()).unwrap_or_else(|violation| panic!("{violation}"));
        }
    }

    #[test]
    fn every_mutant_of_a_valid_case_is_valid() {
        let made: usize = (0..400).map(|seed| mutants_are_valid(format!("?{seed}").as_bytes()).unwrap()).sum();
        assert!(made > 2000, "only {made} mutants");
    }

    #[test]
    fn most_assembled_formats_have_cases() {
        let has_case =
            |seed| compile(&assemble(&mut Rng::new("test", seed, 0)))?.generate(&Draw::new("mixed", seed, 1));
        assert!((0..300).filter(|&seed| has_case(seed).is_ok()).count() > 240);
    }

    #[test]
    fn damaged_formats_and_cases_give_a_value_or_a_placed_error() {
        for seed in 0..250 {
            let mut rng = Rng::new("test", seed, 0);
            let description = assemble(&mut rng);
            let case = compile(&description).and_then(|format| format.generate(&Draw::new("small", seed, 1)));
            let mut bytes =
                format!("{description}---{}", case.map_or_else(|_| String::new(), |case| case.0)).into_bytes();
            for _ in 0..rng.below(3) {
                let at = rng.index(bytes.len());
                bytes[at] = rng.pick(b" \n\t:.*^-()[]{}|09nm\xff;~/%=<'+");
            }
            parse_any(&bytes).unwrap_or_else(|violation| panic!("{violation}"));
            let description = bytes.get(..description.len()).unwrap_or_default();
            generated_and_shrunk_validate(description).unwrap_or_else(|violation| panic!("{violation}"));
        }
    }

    #[test]
    fn an_invalid_or_untidy_case_is_a_violation() {
        let format = compile("n:1..3").unwrap();
        assert!(validates(&format, &Input("4\n".to_owned()), "it").unwrap_err().contains("is invalid"));
        assert!(validates(&format, &Input("2".to_owned()), "it").unwrap_err().contains("changed"));
    }
}
