//! Families of cases, with one case of each size: recipes, and seeds of the problem's own generator.

use super::candidate::Proposal;
use crate::format::{Format, Recipe, Variable};
use crate::judge::LeftOut;
use crate::problem::Problem;
use crate::puzzle::Case;
use crate::text::byte_size;
use crate::{Draw, Result, Rng};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Family<'p> {
    Recipe(Recipe<'p>),
    /// A case's number in the problem's own profiles.
    Drawn(u64),
}

impl Family<'_> {
    pub fn capped(&self, variable: &Variable, cap: i64) -> Self {
        match self {
            Self::Recipe(recipe) => Self::Recipe(recipe.capped(variable, cap)),
            Self::Drawn(_) => self.clone(),
        }
    }
}

/// The size of the largest cases, whatever the problem.
pub(crate) const AT_LIMITS: u64 = u64::MAX;
/// What stands in for that size for a generator.
const LARGEST_UNKNOWN: u64 = 1 << 24;

/// Makes and varies the families of one problem.
pub(crate) struct Families<'p> {
    problem: &'p Problem<'p>,
    /// Numbers that matter to the programs.
    constants: Vec<i64>,
    seed: u64,
    left_out: LeftOut,
    /// What the recipes are for.
    format: Option<&'p Format>,
}

impl<'p> Families<'p> {
    pub fn new(problem: &'p Problem<'p>, constants: &[i64], seed: u64, left_out: &LeftOut) -> Self {
        Self { problem, constants: constants.to_vec(), seed, left_out: left_out.clone(), format: None }
    }

    /// Moves on to this format, and gives its classic recipes if it is a new one. A guessed format widens.
    pub(super) fn new_recipes(&mut self, format: Option<&'p Format>) -> Option<Vec<Family<'p>>> {
        let format = format?;
        let is_new = self.format.replace(format).is_none_or(|earlier| !std::ptr::eq(earlier, format));
        is_new.then(|| format.recipes(&self.constants).into_iter().map(Family::Recipe).collect())
    }

    /// The size past which the family's cases stop growing, or a size beyond that.
    pub fn largest_size(&self, family: &Family<'p>) -> u64 {
        let format = self.format.filter(|_| matches!(family, Family::Recipe(_)));
        format.map_or(LARGEST_UNKNOWN, |format| format.largest_size())
    }

    /// Whether the family has smaller cases of the same kind.
    pub fn can_scale(&self, family: &Family<'p>) -> bool {
        match (family, &self.problem.inputs.generator) {
            (Family::Drawn(_), Some(generator)) => generator.takes_sizes(),
            (Family::Drawn(_), None) => false,
            (Family::Recipe(_), _) => true,
        }
    }

    pub fn bytes(&self, family: &Family<'p>, size: u64) -> usize {
        self.case(family, size).ok().flatten().map_or(0, |(case, _)| case.bytes().len())
    }

    /// About the largest size whose case keeps within `bytes`.
    pub fn size_within(&self, family: &Family<'p>, bytes: usize) -> u64 {
        // Doubling first keeps the search among small cases.
        let (mut size, largest) = (1, self.largest_size(family));
        while 2 * size < largest && self.bytes(family, 2 * size) <= bytes {
            size *= 2;
        }
        for step in [size / 2, size / 4, size / 8, size / 16] {
            if step > 0 && size + step <= largest && self.bytes(family, size + step) <= bytes {
                size += step;
            }
        }
        size
    }

    /// Whether the problem can make cases that no recipe does, or rejects those that recipes make.
    fn draws_too(&self) -> bool {
        self.problem.inputs.generator.is_some()
            || self.problem.inputs.code().is_some()
            || !self.problem.inputs.validators.is_empty()
    }

    /// Those to try first, in order.
    pub fn classics(&mut self, format: Option<&'p Format>) -> Vec<Family<'p>> {
        let mut classics = self.new_recipes(format).unwrap_or_default();
        for index in (1..=8).filter(|_| self.draws_too()) {
            classics.insert(classics.len().min(3 * index), Family::Drawn(index as u64));
        }
        classics
    }

    pub fn random(&self, rng: &mut Rng) -> Family<'p> {
        match self.format {
            Some(format) if !(self.draws_too() && rng.one_in(2)) => {
                Family::Recipe(Recipe::random(format, &self.constants, rng))
            }
            _ => Family::Drawn(1 + rng.below(1 << 40)),
        }
    }

    /// A family near `parent`, which may take some of its parts from `other`.
    pub fn near(&self, parent: &Family<'p>, other: &Family<'p>, rng: &mut Rng) -> Family<'p> {
        let Family::Recipe(recipe) = parent else { return self.random(rng) };
        match (rng.below(8), other) {
            (0, _) => self.random(rng),
            (1, Family::Recipe(other)) if other != recipe => Family::Recipe(recipe.cross(other, rng)),
            (2..=4, _) => Family::Recipe(recipe.vary(&self.constants, rng)),
            _ => {
                Family::Recipe((0..=rng.below(2)).fold(recipe.clone(), |recipe, _| recipe.mutate(&self.constants, rng)))
            }
        }
    }

    pub(super) fn proposal(&self, family: &Family<'p>, case: Case) -> Proposal {
        let is_generated = matches!(family, Family::Drawn(_)) && self.problem.inputs.generator.is_some();
        if is_generated { Proposal::Generated(case) } else { Proposal::Valid(case) }
    }

    /// The family's case at the limits, in a line.
    pub fn describe(&self, family: &Family<'p>) -> Option<String> {
        if let Family::Recipe(recipe) = family {
            return recipe.describe(AT_LIMITS);
        }
        let (case, _) = self.case(family, AT_LIMITS).ok()??;
        let format = self.problem.inputs.stated_format();
        let described = format.and_then(|format| Some(format.describe(&format.parse(&case.text()).ok()?)));
        Some(described.unwrap_or_else(|| format!("a generated case of {}", byte_size(case.bytes().len() as u64))))
    }

    /// The family's case of this size with its variables, unless it has no valid one.
    pub fn case(&self, family: &Family<'p>, size: u64) -> Result<Option<(Case, Vec<Variable>)>> {
        match family {
            Family::Recipe(recipe) => {
                let Some(expansion) = recipe.expansion(size) else { return Ok(None) };
                Ok(self.problem.accept(expansion.input)?.map(|case| (case, expansion.variables)))
            }
            Family::Drawn(index) => {
                let profiles = self.problem.profiles();
                // Without a size to set, `max` costs several runs for a choice that the search makes anyway.
                let has_size = self.problem.inputs.generator.is_none() || self.can_scale(family);
                let largest = profiles.iter().find(|profile| has_size && profile.name == "max");
                let draw = Draw::new(largest.unwrap_or(&profiles[0]).name, self.seed, *index);
                let case = self.problem.generate(&Draw { size: (size != AT_LIMITS).then_some(size), ..draw });
                match case {
                    Ok(case) => Ok(Some((case, Vec::new()))),
                    Err(error) => {
                        self.left_out.add_error("they could not be made at a large size", error).map(|()| None)
                    }
                }
            }
        }
    }
}
