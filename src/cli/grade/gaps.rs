//! What a test set leaves out, in words.

use super::sheet::short_line;
use crate::Result;
use crate::corpus::Item;
use crate::exec::ProgramOptions;
use crate::grade::coverage::{self, IdleLines};
use crate::grade::programs;
use crate::problem::Problem;
use crate::text::{count, excerpt};

const LINES_SHOWN: usize = 12;

/// A paragraph for each kind of gap. With `options`, the first right program is followed line by line.
pub(super) fn describe(problem: &Problem<'_>, items: &[Item], options: Option<&ProgramOptions>) -> Result<Vec<String>> {
    let mut gaps = Vec::new();
    if problem.mistakes().is_some() {
        return Ok(gaps);
    }
    let bounds = coverage::bounds(problem, items.iter())?;
    let unreached: Vec<&str> =
        bounds.iter().filter(|(_, cases)| cases.is_empty()).map(|(name, _)| name.as_str()).collect();
    if !unreached.is_empty() {
        gaps.push(format!("No case has {}.", unreached.join("; ")));
    }
    if let Some((options, program)) = options.zip(programs::right(problem).first()) {
        gaps.extend(coverage::idle_lines(problem, program, options, items)?.and_then(idle_lines));
    }
    if let Some((answer, cases, different)) =
        coverage::commonest_answer(items).filter(|_| problem.interactor().is_none())
    {
        let (all, different) = (count(items.len() as u64, "case"), count(different as u64, "different answer"));
        let commonest = if cases > 1 {
            format!("; {cases} of them have \"{}\"", excerpt(answer.to_bytes().trim_ascii()))
        } else {
            String::new()
        };
        gaps.push(format!(
            "There {} {different} in {all}{commonest}.",
            if different.starts_with("1 ") { "is" } else { "are" }
        ));
    }
    Ok(gaps)
}

fn idle_lines(IdleLines { program, lines, unfinished }: IdleLines) -> Option<String> {
    let doubt = if unfinished > 0 {
        format!(", as far as {} could be followed", count(unfinished as u64, "long case"))
    } else {
        String::new()
    };
    let mut text = format!("No case runs {} of {program}{doubt}:", count(lines.len() as u64, "line"));
    text.extend(lines.iter().take(LINES_SHOWN).map(|(number, line)| format!("\n  {number:>4}  {}", short_line(line))));
    text += if lines.len() > LINES_SHOWN { "\n   ..." } else { "" };
    (!lines.is_empty()).then_some(text)
}
