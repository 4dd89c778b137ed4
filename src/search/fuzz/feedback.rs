//! Decides whether a case showed anything new, and how rare what it showed is.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Answer;
use crate::exec::{Observation, Operands};
use crate::search::tuning::RARE_ONE_IN;
use crate::search::{Origin, Trial};
use crate::text::words;

/// Bounds the memory of a long search. Past it, nothing more counts as new.
const MOST_FEATURES: usize = 100_000;
/// How many tokens of an answer are looked at, and how many different answers and paths are told apart.
const ANSWER_TOKENS: usize = 32;
const MOST_VARIETIES: usize = 600;
/// How many of a case's traits are kept, to be asked later whether they are rare.
const TRAITS_KEPT: usize = 4;
/// Counts that differ by more than one part in this many get different scores, so a climb sees each round of a loop.
const COUNT_RESOLUTION: f64 = 64.0;

/// The same for answers, which are climbed on inputs of up to so many bytes.
const ANSWER_RESOLUTION: f64 = 8192.0;
const CLIMBED_BYTES: usize = 24;

/// The index of equality among the relations that a comparison has seen: less, equal, greater.
const EQUAL: usize = 1;

/// The score of a goal that is reached, and cannot be bettered.
pub(super) const REACHED: i64 = i64::MAX;

/// Something that a case can show, such as a branch taken five times, or an answer that is negative.
pub(super) type Feature = u64;

#[derive(Default)]
pub(super) struct Feedback {
    /// How many cases have shown each.
    hits: FxHashMap<Feature, u32>,
    /// The highest score so far of each kind, such as the largest answer, or the nearness of two operands.
    records: FxHashMap<Feature, i64>,
    varieties: usize,
    /// How many fresh (generated, not mutated) cases have shown each coarse feature, which says how rare it is without our steering.
    fresh_hits: FxHashMap<Feature, u32>,
    /// How many fresh cases had an answer, and how many were probed.
    fresh_with_answer: u32,
    fresh_with_coverage: u32,
    cases: u32,
    /// How many cases there were when one last took a new branch, or brought two operands nearer than before.
    last_progress: u32,
}

/// What one case added.
#[derive(Default)]
pub(super) struct Novelty {
    /// How many features and records are new.
    pub new: u32,
    /// The rarest of its features, the rarest first.
    pub rarest: Vec<Feature>,
    /// Whether few cases so far share its kind of answer, or one of its branches.
    pub is_rare: bool,
    /// Its coarse features that the fewest fresh cases have shown.
    pub traits: Vec<CoarseFeature>,
    /// The first record that it broke, with its score. Those of the answer come first.
    pub record: Option<(Feature, i64)>,
    /// Its score for each goal to climb towards.
    pub goals: Vec<(Feature, i64)>,
}

/// A kind of answer, or else a branch or the outcome of a comparison.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CoarseFeature {
    feature: Feature,
    pub is_of_answer: bool,
}

fn key(parts: impl Hash) -> Feature {
    FxBuildHasher.hash_one(parts)
}

/// The feature of equal operands at a site. `program` is 0 for the solution and 1 for the reference.
fn tie(program: u8, site: u32) -> Feature {
    key(((program, site), "relation", EQUAL))
}

/// Small counts exactly, and larger ones by order of magnitude.
fn bucket(count: u64) -> u64 {
    if count <= 8 { count } else { 6 + u64::from(count.ilog2()) }
}

fn number(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Higher for operands that are nearer: by the start that texts share, and else by the gap, exactly while it is small.
fn closeness(operands: &Operands) -> i64 {
    if let Operands::Texts(left, right) = operands {
        return left.iter().zip(right).take_while(|(a, b)| a == b).count() as i64;
    }
    let gap = difference(operands).and_then(|gap| u64::try_from(gap.unsigned_abs()).ok());
    -(bucket(gap.unwrap_or(u64::MAX)) as i64)
}

/// The kind of an answer: its first word, or whether its first number is negative, zero or positive.
pub(crate) fn kind_of(answer: &Answer) -> u64 {
    let bytes = answer.to_bytes();
    let first = words(&bytes).next().unwrap_or_default();
    match number(first) {
        Some(value) => key((value < 0.0, value == 0.0)),
        None => key(&first[..if first.len() <= 12 { first.len() } else { 0 }]),
    }
}

/// The reference's answer, or failing that the solution's.
pub(super) fn answer_of(trial: &Trial) -> Option<&Answer> {
    trial.expected.as_ref().or(trial.output())
}

/// The difference of two numeric operands.
pub(super) fn difference(operands: &Operands) -> Option<i128> {
    match *operands {
        Operands::Numbers(left, right) => Some(i128::from(left) - i128::from(right)),
        // In millionths, so that interpolating between two gaps to find equality keeps its precision.
        Operands::Reals(left, right) => {
            Some((left - right) * 1e6).filter(|gap| gap.abs() < 1e30).map(|gap| gap as i128)
        }
        Operands::Texts(..) => None,
    }
}

#[derive(Default)]
struct Shown {
    /// Kinds of answer, and branches.
    coarse: Vec<Feature>,
    fine: Vec<Feature>,
    /// Whole answers and whole paths, of which there may be no end.
    varieties: Vec<Feature>,
    scores: Vec<(Feature, i64)>,
    goals: Vec<(Feature, i64)>,
}

impl Shown {
    fn add_answer(&mut self, answer: &Answer, input_bytes: usize) {
        let bytes = answer.to_bytes();
        let tokens: Vec<&[u8]> = words(&bytes).take(ANSWER_TOKENS).collect();
        self.coarse.push(key(("kind", kind_of(answer))));
        self.fine.push(key(("length", bucket(bytes.len() as u64))));
        for &token in &tokens {
            match number(token) {
                Some(value) => self.fine.push(key(("magnitude", value < 0.0, bucket(value.abs() as u64)))),
                None if token.len() <= 12 => self.varieties.push(key(("word", token))),
                None => {}
            }
        }
        // The highest and lowest answer are kept for each size of input, as small extremes grow into large ones.
        if let Some(value) = tokens.first().and_then(|token| number(token)) {
            let score = (value.signum() * value.abs().ln_1p() * 32.0) as i64;
            let size = input_bytes.max(1).ilog2();
            self.scores.extend([(key(("highest", size)), score), (key(("lowest", size)), -score)]);
            // The end of a range of answers is a boundary too, and a short input has few steps to climb to it.
            if input_bytes <= CLIMBED_BYTES {
                self.goals.push((key("highest"), (value.signum() * value.abs().ln_1p() * ANSWER_RESOLUTION) as i64));
            }
        }
    }

    fn add_observation(&mut self, program: u8, seen: &Observation, input_values: usize) {
        for &(site, count) in &seen.blocks {
            self.coarse.push(key((program, site)));
            self.fine.push(key((program, site, bucket(count.into()))));
            // A check that passes runs on to the next, and a long loop may pass a limit that its author thought safe.
            // Growing the input is no gain, so the count is for each value, among inputs of about this size.
            if count > 1 {
                let score = (f64::from(count) / input_values as f64).ln() * COUNT_RESOLUTION;
                self.goals.push((key((program, site, input_values.ilog2() / 2)), score as i64));
            }
        }
        // A bug often needs a tie on one particular path.
        let ties = seen.comparisons.iter().filter(|pair| pair.seen[EQUAL]).map(|pair| pair.site);
        let path = BTreeSet::from_iter(
            seen.blocks.iter().map(|&(site, _)| (site, false)).chain(ties.map(|site| (site, true))),
        );
        self.varieties.push(key((program, path)));
        for pairs in seen.comparisons.chunk_by(|a, b| a.site == b.site) {
            let site = (program, pairs[0].site);
            let relations = (0..3).filter(|&relation| pairs[0].seen[relation]);
            self.coarse.extend(relations.map(|relation| key((site, "relation", relation))));
            let nearest = pairs.iter().map(|pair| closeness(&pair.operands)).max().unwrap_or_default();
            self.goals.push((key((site, "tie")), if pairs[0].seen[EQUAL] { REACHED } else { nearest }));
            for pair in pairs {
                match &pair.operands {
                    texts @ Operands::Texts(..) => self.scores.push((key((site, "prefix")), closeness(texts))),
                    numbers => {
                        let gap = difference(numbers).filter(|&gap| gap != 0);
                        self.scores.extend(gap.map(|gap| (key((site, "near", gap < 0)), closeness(numbers))));
                    }
                }
                if let Operands::Numbers(left, right) = pair.operands {
                    let magnitude = left.unsigned_abs().min(right.unsigned_abs()).max(1).ilog2() / 4;
                    self.scores.push((key((site, "large")), magnitude.into()));
                }
            }
        }
    }
}

impl Feedback {
    pub fn observe(&mut self, trial: &Trial) -> Novelty {
        let mut shown = Shown::default();
        answer_of(trial).inspect(|answer| shown.add_answer(answer, trial.case.bytes().len()));
        let answer_scores = shown.scores.len();
        let answer_features = shown.coarse.len();
        let values = |word: &[u8]| if number(word).is_some() && word.len() < 20 { 1 } else { word.len() };
        let input_values = words(trial.case.bytes()).map(values).sum::<usize>().max(1);
        for (program, seen) in (0..).zip([&trial.solution, &trial.reference]) {
            seen.iter()
                .filter(|seen| !seen.hit_step_limit)
                .for_each(|seen| shown.add_observation(program, seen, input_values));
        }
        shown.coarse.extend(trial.warnings.iter().map(|warning| key(("undefined", warning.line))));
        self.cases += 1;

        let (mut novelty, has_room) = (Novelty::default(), self.hits.len() + self.records.len() < MOST_FEATURES);
        if has_room && shown.coarse.iter().any(|feature| !self.hits.contains_key(feature)) {
            self.last_progress = self.cases;
        }
        shown.varieties.retain(|variety| self.varieties < MOST_VARIETIES || self.hits.contains_key(variety));
        self.varieties += shown.varieties.iter().filter(|variety| !self.hits.contains_key(variety)).count();
        let mut features = [&shown.coarse[..], &shown.fine, &shown.varieties].concat();
        features.sort_unstable();
        features.dedup();
        features.retain(|feature| has_room || self.hits.contains_key(feature));
        for &feature in &features {
            let hits = self.hits.entry(feature).or_default();
            novelty.new += u32::from(*hits == 0);
            *hits += 1;
        }
        novelty.goals = shown.goals;
        for (at, (kind, score)) in shown.scores.into_iter().enumerate() {
            if self.records.get(&kind).map_or(has_room, |&record| score > record) {
                self.records.insert(kind, score);
                novelty.new += 1;
                novelty.record.get_or_insert((kind, score));
                if at >= answer_scores {
                    self.last_progress = self.cases;
                }
            }
        }
        novelty.is_rare = shown.coarse.iter().any(|&feature| self.hits(feature) * 16 < self.cases);
        if trial.origin == Origin::Generated && has_room {
            self.fresh_with_answer += u32::from(answer_features > 0);
            self.fresh_with_coverage += u32::from(shown.coarse.len() > answer_features);
            for &feature in &shown.coarse {
                *self.fresh_hits.entry(feature).or_default() += 1;
            }
        }
        let traits = shown
            .coarse
            .iter()
            .enumerate()
            .map(|(at, &feature)| CoarseFeature { feature, is_of_answer: at < answer_features });
        novelty.traits = traits.collect();
        novelty.traits.sort_by_key(|&shown| (!shown.is_of_answer, self.fresh_hits(shown), self.hits(shown.feature)));
        novelty.traits.truncate(TRAITS_KEPT);
        novelty.is_rare |= novelty.traits.iter().any(|&shown| shown.is_of_answer && self.is_rare(shown));
        // A rare branch or answer says more than a rare count of a common one.
        shown.coarse.sort_by_key(|&feature| self.hits(feature));
        features.sort_by_key(|&feature| self.hits(feature));
        novelty.rarest = shown.coarse.first().into_iter().chain(features.first()).copied().collect();
        novelty
    }

    fn fresh_hits(&self, shown: CoarseFeature) -> u32 {
        self.fresh_hits.get(&shown.feature).copied().unwrap_or(0)
    }

    /// Whether fresh cases hardly ever show it, however many mutants do.
    pub fn is_rare(&self, shown: CoarseFeature) -> bool {
        let cases = if shown.is_of_answer { self.fresh_with_answer } else { self.fresh_with_coverage };
        cases >= RARE_ONE_IN / 2 && self.fresh_hits(shown) * RARE_ONE_IN < cases
    }

    /// Whether so few cases have had equal operands at this site that a tie there is a condition which the input meets.
    pub fn seldom_ties_at(&self, program: u8, site: u32) -> bool {
        self.is_rare(CoarseFeature { feature: tie(program, site), is_of_answer: false })
    }

    pub fn note_progress(&mut self) {
        self.last_progress = self.cases;
    }

    pub fn cases_since_progress(&self) -> u32 {
        self.cases - self.last_progress
    }

    pub fn hits(&self, feature: Feature) -> u32 {
        self.hits.get(&feature).copied().unwrap_or(self.cases)
    }

    pub fn still_stands(&self, (kind, score): (Feature, i64)) -> bool {
        self.records.get(&kind) == Some(&score)
    }

    /// How many cases have had equal operands at this site of this program.
    pub fn ties_at(&self, program: u8, site: u32) -> u32 {
        self.hits.get(&tie(program, site)).copied().unwrap_or(0)
    }
}
