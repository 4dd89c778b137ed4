//! What each variable may be, in the input language. The samples stand in for what the statement leaves out.

use std::collections::BTreeSet;

use super::Writer;
use super::ranges::HUGE;
use crate::infer::statement::constraint::{Constraint, End, Type};
use crate::infer::statement::formula::{Expr, Function, Var};
use crate::infer::statement::phrases::Noun;

/// The digits after the point of a real number, where neither the statement nor a sample has more.
const MAX_DECIMALS: u32 = 9;
/// The digits of a real number, which is held as a whole number of 64 bits.
const MAX_DIGITS: i32 = 18;
/// The longest number or line that is written as a regular expression.
const MAX_PATTERN_LENGTH: i128 = 1_000_000;
/// Up to this many different words in the samples are taken for all that there are.
const MAX_WORDS: usize = 12;

impl Writer<'_> {
    /// What follows the colon after a variable's name.
    pub fn domain(&mut self, var: Var) -> Option<String> {
        let choices: Vec<&String> = (self.constraints.iter())
            .filter_map(|constraint| {
                if let Constraint::Choices(of, choices) = constraint {
                    Some(choices).filter(|_| *of == var)
                } else {
                    None
                }
            })
            .flatten()
            .collect();
        let is_listed = |token: &&str| choices.iter().any(|choice| choice == token);
        let has_length = self.layout.variables[var].length.is_some() || self.ranges.end(var, End::Upper).is_some();
        let has_class =
            self.constraints.iter().any(|constraint| matches!(constraint, Constraint::Letters(of, _) if *of == var));
        let is_one_of = !choices.is_empty() && self.columns[var].iter().all(is_listed);
        match self.types[var] {
            Type::Text
                if is_one_of
                    && (!has_class && !has_length
                        || choices.iter().all(|choice| choice.chars().count() > 1) && choices.len() > 1) =>
            {
                Some(words(choices.into_iter().map(String::as_str)))
            }
            Type::Text => self.text(var, &choices),
            Type::Integer if is_one_of => self.listed_numbers(var, &choices),
            _ if !choices.is_empty() => None,
            Type::Integer => self.integer(var),
            Type::Real => self.real(var),
        }
    }

    fn listed_numbers(&mut self, var: Var, choices: &[&String]) -> Option<String> {
        let numbers: BTreeSet<i64> = choices.iter().map(|choice| choice.parse().ok()).collect::<Option<_>>()?;
        let (low, high) = (numbers.first()?, numbers.last()?);
        if high.abs_diff(*low) >= numbers.len() as u64 {
            let list: Vec<String> = numbers.iter().map(i64::to_string).collect();
            self.add_rule_after_line(var, format!("where {} in ({})", self.names[var], list.join(", ")));
        }
        Some(format!("{low}..{high}"))
    }

    /// The least and the greatest value or length in the samples.
    fn seen(&self, var: Var) -> Option<[i128; 2]> {
        let size = |token: &&str| {
            if self.types[var] == Type::Text {
                Some(token.chars().count() as i128)
            } else {
                token.parse::<f64>().ok().map(|value| value as i128)
            }
        };
        let sizes = || self.columns[var].iter().filter_map(size);
        sizes().min().zip(sizes().max()).map(Into::into)
    }

    /// A bound that the statement does not give: the round number beyond the samples.
    fn assumed(&mut self, var: Var, end: End) -> i128 {
        let [least, most] = self.seen(var).unwrap_or([1, 1]);
        let round = |value: i128| {
            (1..19).map(|power| 10_i128.pow(power)).find(|round| *round >= value).unwrap_or(i128::from(i64::MAX))
        };
        let is_size = self.layout.is_count(var) || self.types[var] == Type::Text;
        let is_test_count = var == 0 && self.has_tests && is_size;
        if !(is_test_count || is_size && end == End::Lower) {
            self.has_upper_bounds &= end == End::Lower;
            let side = if end == End::Lower { "lower" } else { "upper" };
            let what = if self.types[var] == Type::Text { "the length of " } else { "" };
            self.gaps.push(format!("No {side} bound of {what}{} was found.", self.names[var]));
        }
        match end {
            End::Lower if least < -1 => -round(-least),
            End::Lower => least.min(1),
            End::Upper => round(most.max(self.ranges.end(var, End::Lower).unwrap_or(0))),
        }
    }

    /// The bounds at one end that can be computed where the variable stands, without those that others imply.
    fn limits(&self, var: Var, end: End) -> Vec<Expr> {
        let of = |var: Var| {
            self.constraints.iter().filter_map(move |constraint| match constraint {
                Constraint::Bound(of, side, limit) if (*of, *side) == (var, end) && !limit.is_constant() => Some(limit),
                _ => None,
            })
        };
        // A later variable passes on its own bounds.
        let passed_on = of(var).flat_map(|limit| match limit.split_constant() {
            (Some(Expr::Var(later)), addend) if *later > var => of(*later).map(|limit| limit.plus(addend)).collect(),
            _ => vec![limit.clone()],
        });
        let tightest = if end == End::Lower { Function::Max } else { Function::Min };
        let separate = passed_on.flat_map(|limit| match limit {
            Expr::Call(function, terms) if function == tightest => terms,
            limit => vec![limit],
        });
        let usable: Vec<Expr> =
            separate.filter(|limit| !limit.is_constant()).filter(|limit| self.is_known_at(limit, var)).collect();
        let is_tighter = |first: i128, second: i128| if end == End::Lower { first >= second } else { first <= second };
        let implies = |first: &Expr, second: &Expr| {
            let ((first_term, first_addend), (second_term, second_addend)) =
                (first.split_constant(), second.split_constant());
            let is_via_bound = matches!(first_term, Some(Expr::Var(other)) if of(*other).any(|limit| limit.split_constant().0 == second_term && is_tighter(limit.split_constant().1 + first_addend, second_addend)));
            (first_term == second_term && is_tighter(first_addend, second_addend)) || is_via_bound
        };
        let mut limits: Vec<Expr> = Vec::new();
        for limit in usable {
            if !limits.iter().any(|kept| implies(kept, &limit)) {
                limits.retain(|kept| !implies(&limit, kept));
                limits.push(limit);
            }
        }
        let is_implied = |constant: &i128| {
            limits
                .iter()
                .any(|limit| self.ranges.extreme(limit, end).is_some_and(|extreme| is_tighter(extreme, *constant)))
        };
        let constant = self.ranges.end(var, end).filter(|constant| !is_implied(constant));
        limits.extend(constant.map(|constant| Expr::Int(constant.clamp(-i128::from(i64::MAX), i64::MAX.into()))));
        limits
    }

    fn bound(&mut self, var: Var, end: End) -> Option<String> {
        let mut limits = self.limits(var, end);
        if limits.is_empty() {
            let assumed = self.assumed(var, end);
            self.ranges.tighten(var, end, Some(assumed));
            limits.push(Expr::Int(assumed));
        }
        let function = if end == End::Lower { Function::Max } else { Function::Min };
        let bound = limits.into_iter().reduce(|first, second| Expr::Call(function, vec![first, second]))?;
        self.bound_text(&bound, var)
    }

    fn integer(&mut self, var: Var) -> Option<String> {
        let has_long_sample = self.columns[var].iter().any(|token| token.parse::<i64>().is_err());
        let is_long = self.ranges.end(var, End::Upper).is_some_and(|high| high > i128::from(u64::MAX));
        let is_used = self.constraints.iter().any(|constraint| match constraint {
            Constraint::Bound(_, _, limit) => limit.variables().contains(&var),
            Constraint::Where(_, terms) => terms.iter().any(|term| term.variables().contains(&var)),
            _ => false,
        });
        if has_long_sample || (is_long && !is_used && self.limits(var, End::Lower).iter().all(Expr::is_constant)) {
            return self.long_number(var);
        }
        Some(format!("{}..{}", self.bound(var, End::Lower)?, self.bound(var, End::Upper)?))
    }

    /// A number of more than 64 bits, by its digits.
    fn long_number(&mut self, var: Var) -> Option<String> {
        let digits = self.constraints.iter().filter_map(|constraint| match constraint {
            Constraint::Bound(of, End::Upper, limit) if *of == var => match limit.split_constant().0 {
                Some(Expr::Binary('^', base, exponent)) => {
                    Some((base.real()?.log10() * exponent.real()? + 1e-9) as i128)
                }
                _ => Some((limit.real()?.log10() + 1e-9) as i128),
            },
            _ => None,
        });
        let stated = digits.min();
        let least = self.ranges.end(var, End::Lower).filter(|least| *least < HUGE);
        let is_related = self.constraints.iter().any(
            |constraint| matches!(constraint, Constraint::Bound(of, _, limit) if *of == var && !limit.is_constant()),
        );
        if stated.is_none() || least.is_none_or(|least| least > 1) || is_related {
            self.gaps.push(format!(
                "The bounds of {} pass 64 bits, and only its number of digits is kept.",
                self.names[var]
            ));
        }
        let longest =
            self.columns[var].iter().map(|token| token.trim_start_matches('-').len() as i128).max().unwrap_or(1);
        let digits = stated.unwrap_or(longest).clamp(2, MAX_PATTERN_LENGTH);
        let zero = if least.is_some_and(|least| least <= 0) { "0|" } else { "" };
        let sign = if least.is_some_and(|least| least < 0) { "-?" } else { "" };
        let limit = if longest > digits { format!("|10{{{digits}}}") } else { String::new() };
        Some(format!("/{zero}{sign}[1-9][0-9]{{0,{}}}{limit}/", digits - 1))
    }

    fn real(&mut self, var: Var) -> Option<String> {
        let decimals = |token: &&str| token.split_once('.').map_or(0, |(_, decimals)| decimals.len() as u32);
        let (fewest, most) =
            (self.columns[var].iter().map(decimals).min()?, self.columns[var].iter().map(decimals).max()?);
        let stated = self.constraints.iter().find_map(|constraint| {
            if let Constraint::Decimals(of, digits) = constraint { Some(*digits).filter(|_| *of == var) } else { None }
        });
        let most = stated.unwrap_or(most).clamp(most.max(1), MAX_DECIMALS.max(most));
        let mut ends = Vec::new();
        for end in End::BOTH {
            let limits = self.constraints.iter().filter_map(|constraint| match constraint {
                Constraint::Bound(of, side, limit) if (*of, *side) == (var, end) => Some(limit.real()),
                _ => None,
            });
            // A bound by another value cannot be stated for a real number.
            let limits: Vec<f64> = limits.collect::<Option<_>>()?;
            let limit = limits.into_iter().reduce(if end == End::Lower { f64::max } else { f64::min });
            let limit = limit.unwrap_or_else(|| self.assumed(var, end) as f64 - f64::from(u8::from(end == End::Lower)));
            let largest = 10_f64.powi(MAX_DIGITS - most as i32);
            if limit.abs() > largest {
                self.gaps.push(format!("The bounds of {} were narrowed to fit in 64 bits.", self.names[var]));
            }
            let limit = limit.clamp(-largest, largest);
            let step = if self.constraints.contains(&&Constraint::Exclusive(var, end)) {
                0.1_f64.powi(most as i32)
            } else {
                0.0
            };
            ends.push(format!("{:.*}", most as usize, if end == End::Lower { limit + step } else { limit - step }));
        }
        let digits = if fewest < most { format!(" digits {fewest}..{most}") } else { String::new() };
        Some(format!("{}..{}{digits}", ends[0], ends[1]))
    }

    fn alphabet(&self, var: Var, choices: &[&String]) -> BTreeSet<char> {
        let mut letters: BTreeSet<char> =
            choices.iter().filter(|choice| choice.chars().count() == 1).flat_map(|choice| choice.chars()).collect();
        let mut digits = None;
        let mut has_any_case = false;
        for constraint in &self.constraints {
            match constraint {
                Constraint::Letters(of, "letter") if *of == var => has_any_case = true,
                Constraint::Letters(of, class) if *of == var => letters.extend(expand(class)),
                Constraint::Digit(of, end, digit) if *of == var => {
                    digits.get_or_insert([b'0', b'9'])[*end as usize] = b'0' + digit
                }
                _ => {}
            }
        }
        // "Digits 0 and 1" and "the letters A and B" name all that there are.
        let is_named = |wanted: fn(&char) -> bool| {
            choices.iter().filter(|choice| choice.len() == 1 && choice.chars().all(|letter| wanted(&letter))).count()
                > 1
        };
        for is_of_class in [char::is_ascii_digit, char::is_ascii_uppercase, char::is_ascii_lowercase]
            .into_iter()
            .filter(|class| is_named(*class))
        {
            let is_listed = |letter: &char| choices.iter().any(|choice| choice.chars().eq([*letter]));
            if self.columns[var]
                .iter()
                .flat_map(|token| token.chars())
                .filter(is_of_class)
                .all(|letter| is_listed(&letter))
            {
                letters.retain(|letter| !is_of_class(letter) || is_listed(letter));
            }
        }
        let has_other_digit = self.columns[var].iter().any(|token| token.contains(|digit| digit > '1'));
        if self.layout.variables[var].noun == Some(Noun::Digit) && letters.is_empty() && has_other_digit {
            letters.extend(expand("0-9"));
        }
        if let Some([low, high]) = digits {
            letters = (low..=high).map(char::from).collect();
        }
        if has_any_case && !letters.iter().any(char::is_ascii_alphabetic) {
            let seen: Vec<char> = self.columns[var].iter().flat_map(|token| token.chars()).collect();
            letters.extend(expand("a-z").filter(|_| seen.iter().any(char::is_ascii_lowercase)));
            letters.extend(expand("A-Z").filter(|_| seen.iter().any(char::is_ascii_uppercase)));
        }
        if !self.layout.variables[var].has_spaces {
            letters.remove(&' ');
        }
        letters
    }

    fn text(&mut self, var: Var, choices: &[&String]) -> Option<String> {
        let variable = &self.layout.variables[var];
        let mut letters = self.alphabet(var, choices);
        let seen: BTreeSet<char> = self.columns[var].iter().flat_map(|token| token.chars()).collect();
        // The letters may be quoted together, as in "each is one of `+-*/`".
        if !seen.is_subset(&letters) {
            letters.extend(
                choices
                    .iter()
                    .filter(|choice| {
                        !choice.contains(' ')
                            && choice.chars().any(|letter| seen.contains(&letter))
                            && !self.columns[var].contains(&choice.as_str())
                    })
                    .flat_map(|choice| choice.chars()),
            );
        }
        let has_length = variable.length.is_some() || !self.limits(var, End::Upper).is_empty();
        let is_single =
            !has_length && self.seen(var).is_some_and(|[_, most]| most == 1) && variable.noun != Some(Noun::Text);
        if !seen.iter().all(|letter| *letter == ' ' || letters.contains(letter)) || letters.is_empty() {
            self.gaps.push(format!("The letters of {} were taken from the samples.", self.names[var]));
            let different: BTreeSet<&str> = self.columns[var].iter().copied().collect();
            if letters.is_empty()
                && !has_length
                && !variable.has_spaces
                && different.len() <= MAX_WORDS
                && 2 * different.len() <= self.columns[var].len()
            {
                return Some(words(different.into_iter()));
            }
            let is_unknown = letters.is_empty() && seen.is_empty();
            for class in ["a-z", "A-Z", "0-9"]
                .into_iter()
                .filter(|class| expand(class).filter(|letter| seen.contains(letter)).count() > 5 || is_unknown)
            {
                letters.extend(expand(class));
            }
        }
        letters.extend(seen);
        letters.iter().all(char::is_ascii).then_some(())?;
        let has_spaces = letters.remove(&' ');
        let class = class(&letters);
        let length = match &variable.length {
            Some(length) => self.bound_text(length, var)?,
            None if is_single => return Some(class),
            None => match [self.bound(var, End::Lower)?, self.bound(var, End::Upper)?] {
                [low, high] if low == high => low,
                [low, high] => format!("{low}..{high}"),
            },
        };
        if !has_spaces {
            return Some(format!("{class}{{{length}}}"));
        }
        // A line neither begins nor ends with a space.
        self.limits(var, End::Upper).iter().all(Expr::is_constant).then_some(())?;
        let [least, most] =
            End::BOTH.map(|end| self.ranges.end(var, end).unwrap_or(1).clamp(2, MAX_PATTERN_LENGTH) - 2);
        let class = class.replace('/', "\\/").replace('^', "\\^");
        let optional = if self.ranges.end(var, End::Lower) > Some(1) { "" } else { "?" };
        Some(format!("/{class}([ {}{{{least},{most}}}{class}){optional}/", &class[1..]))
    }
}

fn words<'a>(choices: impl Iterator<Item = &'a str>) -> String {
    let choices: BTreeSet<&str> = choices.collect();
    if choices.iter().all(|choice| choice.chars().count() == 1) {
        return class(&choices.iter().flat_map(|choice| choice.chars()).collect());
    }
    let is_plain = choices.len() > 1
        && choices
            .iter()
            .all(|choice| choice.starts_with(char::is_alphabetic) && choice.chars().all(char::is_alphanumeric));
    let choices: Vec<String> = choices
        .into_iter()
        .map(|choice| if is_plain { choice.to_owned() } else { regex::escape(choice).replace('/', "\\/") })
        .collect();
    if is_plain { choices.join("|") } else { format!("/({})/", choices.join("|")) }
}

/// The letters of a class such as `a-zA-Z`.
fn expand(class: &str) -> impl Iterator<Item = char> {
    let is_ranges = class.contains('-');
    let ranges = class.as_bytes().chunks(if is_ranges { 3 } else { 1 });
    ranges.flat_map(|range| range[0]..=range[range.len() - 1]).map(char::from)
}

fn class(letters: &BTreeSet<char>) -> String {
    let mut class = String::from("[");
    let end = if letters.contains(&'-') { "-]" } else { "]" };
    let mut letters = letters.iter().copied().filter(|letter| *letter != '-').peekable();
    while let Some(first) = letters.next() {
        let mut run = vec![first];
        while let Some(next) = letters.next_if(|next| {
            first.is_ascii_alphanumeric()
                && next.is_ascii_alphanumeric()
                && *next as usize == first as usize + run.len()
        }) {
            run.push(next);
        }
        if matches!(first, '\\' | ']' | '[') {
            class.push('\\');
        }
        class.extend(if run.len() > 3 { vec![first, '-', run[run.len() - 1]] } else { run });
    }
    class + end
}
