//! The page of `compare`, which plots each case's ratio of points against the numbers that open its input.

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

use super::page;
use crate::problem::Objective;
use crate::report::ranking::{Duel, Ranking};
use crate::report::summary::figure;
use crate::text::printable;

const SIZE: (u32, u32) = (460, 280);
/// More would only make the page large.
const MOST_DOTS: usize = 1000;
const TEXT: RGBColor = RGBColor(51, 61, 76);
const GRID: RGBColor = RGBColor(224, 228, 234);
const BETTER: RGBColor = RGBColor(72, 126, 200);
const WORSE: RGBColor = RGBColor(217, 106, 82);

pub(crate) fn comparison_page(ranking: &Ranking<'_>) -> String {
    let title = format!("A comparison on {}", ranking.puzzle);
    let body = html! {
        header {
            p.brand { "puzzlefuzz compare" }
            h1 { (printable(&title)) }
            p { (if ranking.objective == Objective::Max { "More" } else { "Fewer" }) " points are better." }
            @for caveat in &ranking.caveats { p.warning { (caveat) } }
        }
        section {
            div.scroll {
                table {
                    thead { tr { @for (at, heading) in Ranking::HEADINGS.iter().enumerate() { th.figure[at > 0] { (heading) } } } }
                    tbody {
                        @for row in ranking.rows() {
                            tr {
                                th.solver { (printable(&row[0])) }
                                @for (cell, heading) in row.iter().zip(Ranking::HEADINGS).skip(1) {
                                    td.figure data-label=(heading) { (cell) }
                                }
                            }
                        }
                    }
                }
            }
        }
        @for duel in &ranking.duels {
            section {
                h2 { (printable(duel.finding())) }
                p { (duel.evidence()) "." }
                div.charts { (plots(ranking, duel)) }
                p.quiet { "Each dot is a case on which both have positive points; a blue one is better or tied." }
            }
        }
    };
    page(&title, body)
}

/// One for each leading number that varies, or else one against the cases' order.
fn plots(ranking: &Ranking<'_>, duel: &Duel<'_>) -> Markup {
    let ratios = duel.paired.cases.iter().filter_map(|[first, second]| {
        let positive = [first, second].map(|case| case.legal_points().filter(|&points| points > 0.0));
        Some((&second.leading, positive[1]? / positive[0]?))
    });
    let ratios: Vec<(&Vec<f64>, f64)> = ratios.take(MOST_DOTS).collect();
    let mut plots = Vec::new();
    for at in 0..ratios.iter().map(|(leading, _)| leading.len()).min().unwrap_or(0) {
        let dots: Vec<(f64, f64)> = ratios.iter().map(|&(leading, ratio)| (leading[at], ratio)).collect();
        if dots.iter().any(|dot| dot.0 != dots[0].0) {
            let name = ranking.variables.get(at).cloned();
            plots.push((name.unwrap_or_else(|| format!("number {} of the input", at + 1)), dots));
        }
    }
    if plots.is_empty() && !ratios.is_empty() {
        let dots = ratios.iter().enumerate().map(|(at, &(_, ratio))| (at as f64 + 1.0, ratio)).collect();
        plots.push(("the order of the cases".to_owned(), dots));
    }
    html! {
        @for (variable, dots) in &plots {
            figure {
                figcaption { "The ratio of points against " (printable(variable)) }
                (PreEscaped(draw(dots, ranking.objective).unwrap_or_default()))
            }
        }
    }
}

/// From the least to the greatest, with a margin.
fn axis(values: impl Iterator<Item = f64> + Clone) -> Option<std::ops::Range<f64>> {
    let (low, high) = (values.clone().reduce(f64::min)?, values.reduce(f64::max)?);
    let margin = if low < high { (high - low) / 20.0 } else { 0.5 };
    // plotters never ends its search for labels on an axis that is too short or too long for its numbers.
    let is_drawable = margin.is_finite() && margin > low.abs().max(high.abs()) * 1e-12;
    is_drawable.then_some(low - margin..high + margin)
}

fn draw(dots: &[(f64, f64)], objective: Objective) -> Option<String> {
    let across = axis(dots.iter().map(|dot| dot.0))?;
    // In logarithms, so that twice and half are equally far from a tie.
    let upward = axis(dots.iter().map(|dot| dot.1.ln()).chain([0.0]))?;
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    let mut builder = ChartBuilder::on(&area);
    builder.margin(12).margin_right(24).x_label_area_size(26).y_label_area_size(64);
    let mut chart = builder.build_cartesian_2d(across.clone(), upward).ok()?;
    let mut mesh = chart.configure_mesh();
    mesh.x_labels(6).y_labels(7).max_light_lines(0).bold_line_style(GRID).axis_style(GRID);
    mesh.label_style(("sans-serif", 16).into_font().color(&TEXT));
    mesh.x_label_formatter(&|&value| figure(value)).y_label_formatter(&|ratio| figure(ratio.exp())).draw().ok()?;
    chart.draw_series(LineSeries::new([(across.start, 0.0), (across.end, 0.0)], TEXT)).ok()?;
    let dot = |&(value, ratio): &(f64, f64)| {
        let colour = if objective.prefers(1.0, ratio) { WORSE } else { BETTER };
        Circle::new((value, ratio.ln()), 3, colour.mix(0.7).filled())
    };
    chart.draw_series(dots.iter().map(dot)).ok()?;
    area.present().ok()?;
    drop((chart, builder));
    drop(area);
    Some(svg.replace(" xmlns=\"http://www.w3.org/2000/svg\"", ""))
}
