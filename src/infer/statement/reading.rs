//! Joins the words of a statement to its samples: a format, and an account of all that it may have missed.

use super::analysis::Analysis;
use super::bind::Binder;
use super::constraint::{Constraint, Finding};
use super::facts::Claim;
use super::fit::{self, Fit};
use super::formula::{Expr, Relation};
use super::headings::Section;
use super::layout::{self, Layout, Lines};
use super::page::Page;
use super::phrases::{Meaning, Noun};
use super::shapes::cost;
use super::story::{self, Story};
use super::unread::{self, Use};
use super::write::Written;
use crate::{Draw, Format};

/// The layout is sought in this many samples, of at most this many bytes each.
const MAX_SAMPLES: usize = 8;
const MAX_SAMPLE_BYTES: usize = 64 << 10;
/// A layout that costs this much owes more to the samples than to the words.
const DOUBTFUL_COST: u32 = cost::CONTRARY;
/// The most facts that are tried one by one, when together they do not fit the samples.
const MAX_FINDINGS: usize = 120;

/// What a statement says of its inputs.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reading {
    /// `None` if no layout reads the samples.
    pub format: Option<Format>,
    /// The sentences that were not understood, in the statement's own words.
    pub unread: Vec<String>,
    /// What the statement was not found to say, and the samples had to.
    pub gaps: Vec<String>,
    /// Whether it has a format in which no upper bound is only a guess.
    pub has_upper_bounds: bool,
}

impl Reading {
    /// Whether every case of the format may be taken as valid.
    pub fn is_complete(&self) -> bool {
        self.format.is_some() && self.unread.is_empty() && self.gaps.is_empty()
    }

    pub(super) fn of(page: &Page, samples: &[&str]) -> Self {
        let analysis = Analysis::of(page);
        let mut samples: Vec<&str> = samples
            .iter()
            .copied()
            .filter(|sample| sample.len() <= MAX_SAMPLE_BYTES && !sample.trim().is_empty())
            .collect();
        samples.truncate(MAX_SAMPLES);
        let lines: Vec<_> = samples.iter().map(|sample| layout::lines(sample)).collect();
        let lines: Vec<&Lines<'_>> = lines.iter().map(Vec::as_slice).collect();
        let fit = fit::fit(&analysis.outline, &lines, &|layout| misfit(layout, &analysis, &lines));
        fit.and_then(|fit| Self::with_layout(&analysis, &fit, &samples, &lines)).unwrap_or_else(|| {
            let gap = if page.input.is_empty() {
                "No input section was found."
            } else {
                "No reading of the input section fits the samples."
            };
            Self {
                format: None,
                unread: analysis.sentences.iter().map(|sentence| sentence.text.clone()).collect(),
                gaps: vec![gap.to_owned()],
                has_upper_bounds: false,
            }
        })
    }

    fn with_layout(analysis: &Analysis, fit: &Fit, samples: &[&str], lines: &[&Lines<'_>]) -> Option<Self> {
        let columns = columns(&fit.layout, lines)?;
        let has_tests = analysis.outline.parts.iter().any(|part| part.mentions_tests);
        let mut binder = Binder::new(&fit.layout, &columns, samples, analysis, has_tests);
        let has_constraints = analysis.outline.is_drawn
            && analysis.sentences.iter().any(|sentence| sentence.section == Section::Constraints);
        let story = Story { sentences: &analysis.story, facts: &analysis.story_facts, has_constraints };
        story.suggest(&mut binder, &analysis.facts);
        let mut gaps = Vec::new();
        let bounds = story.unnamed_bounds(&binder);
        if !bounds.is_empty() {
            gaps.push("Some bounds were taken from the story, where they may be about something else.".to_owned());
            binder.findings.push(Finding { sentence: None, constraints: bounds });
        }
        for (var, letter) in story::sole_marks(&binder) {
            gaps.push(format!("Every sample has one {letter}, which may be a rule."));
            binder.findings.push(Finding { sentence: None, constraints: vec![Constraint::Once(var, vec![letter])] });
        }
        let (mut kept, mut format, mut written) = consistent(&binder)?;
        // Of a fact that a sample breaks, the other bounds still serve.
        let dropped =
            (0..binder.findings.len()).filter(|at| !kept.contains(at) && binder.findings[*at].sentence.is_some());
        let bounds = dropped
            .flat_map(|at| &binder.findings[at].constraints)
            .filter(|constraint| matches!(constraint, Constraint::Bound(..)));
        let bounds: Vec<Finding> =
            bounds.map(|bound| Finding { sentence: None, constraints: vec![bound.clone()] }).collect();
        if !bounds.is_empty() {
            binder.findings.extend(bounds);
            (kept, format, written) = consistent(&binder)?;
        }
        let constraints: Vec<&Constraint> = kept.iter().flat_map(|&at| &binder.findings[at].constraints).collect();
        let dropped =
            (0..binder.findings.len()).filter(|at| !kept.contains(at)).filter_map(|at| binder.findings[at].sentence);
        let failed: Vec<usize> = binder.failed.iter().copied().chain(dropped).collect();
        let mut unread: Vec<String> = Vec::new();
        let sentences = analysis.sentences.iter().enumerate();
        let missed = sentences.filter(|(index, sentence)| {
            failed.contains(index) || !unread::is_understood(sentence, use_of(*index, analysis, &fit.layout))
        });
        for text in missed.map(|(_, sentence)| sentence.text.as_str()).chain(story.doubts(&binder, &constraints)) {
            if !unread.iter().any(|known| known == text) {
                unread.push(text.to_owned());
            }
        }
        gaps.extend(written.gaps);
        let doubts = [
            (samples.is_empty(), "There is no sample to check the reading."),
            (fit.cost >= DOUBTFUL_COST, "The order of the values was taken partly from the samples."),
            (fit.is_ambiguous && fit.cost < DOUBTFUL_COST, "The samples fit more than one order of the values."),
            (analysis.is_cut_short, "The input section is too long to be read whole."),
        ];
        gaps.extend(doubts.into_iter().filter(|doubt| doubt.0).map(|doubt| doubt.1.to_owned()));
        Some(Self { format: Some(format), unread, gaps, has_upper_bounds: written.has_upper_bounds })
    }
}

fn use_of(index: usize, analysis: &Analysis, layout: &Layout) -> Use {
    let outline = &analysis.outline;
    let is_described = outline.parts.iter().any(|part| part.sentence == index)
        || outline.items().any(|item| item.sentence == index && !item.is_doubtful);
    let is_about_lines = analysis.sentences[index].section == Section::Input
        && (analysis.sentences[index].has(Meaning::Line)
            || (outline.is_drawn
                && analysis.sentences[index]
                    .has_any(|meaning| matches!(meaning, Meaning::Gives | Meaning::Or | Meaning::Means))));
    Use {
        describes_line: is_described || is_about_lines,
        has_facts: analysis.facts.iter().any(|fact| fact.sentence == index),
        is_ending: outline.endings.contains(&index) && layout.repeats.iter().any(|repeat| repeat.count.is_none()),
    }
}

/// The tokens of each variable in all the samples.
fn columns<'a>(layout: &Layout, samples: &[&'a Lines<'a>]) -> Option<Vec<Vec<&'a str>>> {
    let mut columns = vec![Vec::new(); layout.variables.len()];
    for sample in samples {
        columns.iter_mut().zip(layout.read(sample)?.columns).for_each(|(all, tokens)| all.extend(tokens));
    }
    Some(columns)
}

/// The cost of a layout that leaves out a bounded name, or gives it a token outside its constant bounds.
fn misfit(layout: &Layout, analysis: &Analysis, samples: &[&Lines<'_>]) -> u32 {
    let Some(columns) = columns(layout, samples) else { return cost::CONTRARY };
    let mut total = 0;
    for fact in &analysis.facts {
        let Claim::Chain(chain) = &fact.claim else { continue };
        let ([first, inner @ .., last], [Relation::AtMost | Relation::Less, ..]) =
            (&chain.lists[..], &chain.relations[..])
        else {
            continue;
        };
        let range = first[0].real().unwrap_or(f64::MIN)..=last[0].real().unwrap_or(f64::MAX);
        for term in inner.iter().flatten() {
            let Expr::Name(name) = term.generic() else { continue };
            let is_named = |var: &usize| {
                layout.variables[*var].name.as_ref().is_some_and(|own| own.base.eq_ignore_ascii_case(&name.base))
            };
            let named: Vec<usize> = (0..columns.len()).filter(is_named).collect();
            let is_within = |var: &usize| {
                layout.variables[*var].length.is_some()
                    || columns[*var].iter().all(|token| token.parse().is_ok_and(|value| range.contains(&value)))
            };
            let is_offered =
                analysis.outline.items().any(|item| item.name.as_ref().is_some_and(|own| own.base == name.base));
            total += u32::from(is_offered && !named.iter().any(is_within));
        }
    }
    // A column of numbers and words is two columns that were run together.
    let is_number = |token: &&str| token.parse::<i64>().is_ok();
    let is_mixed = |tokens: &Vec<&str>| {
        tokens.iter().any(is_number) && tokens.iter().any(|token| token.chars().all(char::is_alphabetic))
    };
    let is_unnamed_text =
        |var: usize| layout.variables[var].noun != Some(Noun::Text) && layout.variables[var].length.is_none();
    total += u32::from(columns.iter().enumerate().any(|(var, tokens)| is_mixed(tokens) && is_unnamed_text(var)));
    total.min(2) * cost::UNSTATED
}

/// The findings that hold together in the samples and leave some case, with their format.
fn consistent(binder: &Binder<'_>) -> Option<(Vec<usize>, Format, Written)> {
    let attempt = |kept: &[usize]| {
        let (format, written) =
            binder.format(kept.iter().flat_map(|&at| &binder.findings[at].constraints).collect())?;
        format.generate(&Draw::new("small", 0, 1)).is_ok().then_some((format, written))
    };
    let mut kept: Vec<usize> =
        (0..binder.findings.len()).filter(|&at| !binder.findings[at].constraints.is_empty()).collect();
    let mut best = attempt(&kept);
    if best.is_none() {
        let candidates = std::mem::take(&mut kept);
        // A finding may need a later one, so those that fail get a second turn.
        for at in candidates.iter().take(MAX_FINDINGS).cycle().take(2 * candidates.len().min(MAX_FINDINGS)) {
            if !kept.contains(at) {
                kept.push(*at);
                match attempt(&kept) {
                    Some(found) => best = Some(found),
                    None => _ = kept.pop(),
                }
            }
        }
    }
    kept.extend((0..binder.findings.len()).filter(|&at| binder.findings[at].constraints.is_empty()));
    let (format, written) = best.or_else(|| attempt(&[]))?;
    Some((kept, format, written))
}
