//! What must hold of mutation, for the fuzz target and the property test.

use super::{Dictionary, Hint, Spread, Structure};
use crate::format::invariants::{assemble, compile};
use crate::text::decode;
use crate::{Draw, Rng};

/// The bytes are a format, or else choose one. Every mutant of one of its cases is valid, in the format's own layout.
pub(crate) fn mutants_are_valid(bytes: &[u8]) -> Result<(), String> {
    mutants(bytes).map(drop)
}

/// Says how many mutants there were.
fn mutants(bytes: &[u8]) -> Result<usize, String> {
    let (text, seed) = (decode(bytes), crate::text::digest(bytes) as u64);
    let mut rng = Rng::new("mutants", seed, 0);
    let Ok(format) = compile(&text).or_else(|_| compile(&assemble(&mut rng))) else { return Ok(0) };
    let mut dictionary = Dictionary::default();
    dictionary.add_source(&format!("{text} 'ab' 9223372036854775807 7"));
    let generated = format.generate(&Draw { size: Some(rng.pick(&[2, 6, 20])), ..Draw::new("mixed", seed, 1) });
    let Some(first) = generated.ok().and_then(|input| format.structure(input.as_str())) else { return Ok(0) };
    let mut cases: Vec<Structure<'_>> = vec![first];
    for _ in 0..30 {
        let [one, other] = [(); 2].map(|()| &cases[rng.index(cases.len())]);
        let mutant = match rng.below(10) {
            0 => format.sample(rng.pick(&[1, 5, 30]), Spread::Mixed, &dictionary, &mut rng),
            1 => one.halfway(other).or_else(|| one.along(other, 3, 2, 1)),
            2 => one.follow(
                &Hint::Numbers(rng.between(-2, 9), rng.pick(&[i64::MIN, -1, 0, 97, i64::MAX])),
                &dictionary,
                &mut rng,
            ),
            3 => one.follow(&Hint::Texts("a".into(), "ba".into()), &dictionary, &mut rng),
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

#[cfg(test)]
mod tests {
    #[test]
    fn every_mutant_of_a_valid_case_is_valid() {
        let made: usize = (0..400)
            .map(|seed| super::mutants(format!("?{seed}").as_bytes()).unwrap_or_else(|breach| panic!("{breach}")))
            .sum();
        assert!(made > 2000, "only {made} mutants");
    }
}
