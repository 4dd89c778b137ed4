//! The page's charts: one histogram for each solver, stacked over a shared axis.

use maud::{Markup, PreEscaped, html};
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use crate::report::tally::Tally;
use crate::text::{duration, printable};

const SOLVERS_DRAWN: usize = 100;
const BINS: usize = 60;
/// Near the width at which a chart is shown, on a phone or in half of a wide page.
const WIDTH: u32 = 460;
const INK: RGBColor = RGBColor(51, 61, 76);
const FAINT: RGBColor = RGBColor(224, 228, 234);

/// One solver's histogram.
struct Strip {
    name: String,
    has_failures: bool,
    counts: Vec<u64>,
    note: String,
}

/// `values` gives each value's bin and how often it came.
fn strip((name, tally): (&str, &Tally), bins: usize, values: impl Iterator<Item = (f64, u64)>, note: String) -> Strip {
    let mut counts = vec![0; bins];
    values.for_each(|(bin, count)| counts[(bin as usize).min(bins - 1)] += count);
    // The end of a long path says more than its start.
    let name: Vec<char> = printable(name).chars().collect();
    let name =
        if name.len() > 36 { ['…'].iter().chain(&name[name.len() - 35..]).collect() } else { name.iter().collect() };
    Strip { name, has_failures: tally.failure_count() > 0, counts, note }
}

pub(super) fn scores(solvers: &[(&str, &Tally)]) -> Markup {
    let ends = solvers.iter().filter_map(|(_, tally)| tally.scores.range());
    let Some((low, high)) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { return html! {} };
    let (low, high) = (low.as_f64(), high.as_f64());
    // Whole scores get bins of a whole width, or some bins would hold more values than others.
    let are_whole = low.fract() == 0.0 && high.fract() == 0.0;
    let width = if are_whole || low == high {
        ((high - low + 1.0) / BINS as f64).ceil()
    } else {
        (high - low) / (BINS - 1) as f64
    };
    let (width, bins) = (width.max(high.abs().max(low.abs()) * 1e-12), ((high - low) / width) as usize + 1);
    let start = low - if are_whole { 0.5 } else { width / 2.0 };
    let strips = solvers.iter().take(SOLVERS_DRAWN).map(|&(name, tally)| {
        let values = tally.scores.distribution().map(|(score, count)| ((score.as_f64() - start) / width, count));
        strip(
            (name, tally),
            bins,
            values,
            tally.scores.mean().map_or_else(String::new, |mean| format!("mean {}", short(mean))),
        )
    });
    let edge = |bin: usize| start + width * bin as f64;
    figure("Scores", solvers.len(), draw(edge(0)..edge(bins), &edge, &|&score| short(score), strips.collect()))
}

fn short(value: f64) -> String {
    let text = if value.abs() >= 1e7 {
        format!("{value:.1e}")
    } else {
        format!("{value:.*}", if value.abs() < 10.0 { 3 } else { 1 })
    };
    if text.contains('e') { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

pub(super) fn times(solvers: &[(&str, &Tally)]) -> Markup {
    let decades = || solvers.iter().flat_map(|(_, tally)| tally.wall_counts()).map(|(time, _)| time.max(1).ilog10());
    let Some((low, high)) = decades().min().zip(decades().max()) else { return html! {} };
    let (low, span) = (f64::from(low), f64::from(high - low + 1));
    let strips = solvers.iter().take(SOLVERS_DRAWN).map(|&(name, tally)| {
        let values =
            tally.wall_counts().map(|(time, count)| (((time.max(1) as f64).log10() - low) / span * BINS as f64, count));
        let note = tally.wall_figures().map_or_else(String::new, |[median, ..]| format!("median {}", duration(median)));
        strip((name, tally), BINS, values, note)
    });
    let edge = |bin: usize| 10_f64.powf(low + span * bin as f64 / BINS as f64);
    let axis = (edge(0) * 0.999..edge(BINS) * 1.001).log_scale();
    figure(
        "Wall time of a case, log scale",
        solvers.len(),
        draw(axis, &edge, &|&time| duration(time.round() as u64), strips.collect()),
    )
}

fn figure(title: &str, solvers: usize, svg: Option<String>) -> Markup {
    html! {
        figure {
            figcaption { (title) @if solvers > SOLVERS_DRAWN { " (the first " (SOLVERS_DRAWN) " solvers)" } }
            // plotters escapes the text that it draws.
            (PreEscaped(svg.unwrap_or_default()))
        }
    }
}

fn draw<Axis>(
    axis: Axis,
    edge: &dyn Fn(usize) -> f64,
    label: &dyn Fn(&f64) -> String,
    strips: Vec<Strip>,
) -> Option<String>
where
    Axis: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let (mut svg, rows) = (String::new(), strips.len());
    let height = 34 + rows as u32 * (170 / rows as u32).clamp(54, 130);
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    let mut builder = ChartBuilder::on(&area);
    builder.margin_left(20).margin_right(20).margin_top(4).x_label_area_size(26);
    let mut chart = builder.build_cartesian_2d(axis, 0.0..rows as f64).ok()?;
    let font = ("sans-serif", 16).into_font().color(&INK);
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh().disable_y_axis().x_labels(7).max_light_lines(0).bold_line_style(FAINT).axis_style(FAINT);
    mesh.x_label_formatter(label).label_style(font.clone()).draw().ok()?;
    let bar_room = 1.0 - 24.0 * rows as f64 / f64::from(height - 30);
    for (strip, floor) in strips.iter().zip((0..rows).rev().map(|row| row as f64)) {
        let tallest = strip.counts.iter().copied().max().unwrap_or(0).max(1) as f64;
        // A rare value still shows as a sliver.
        let top = |count: u64| floor + if count == 0 { 0.0 } else { (count as f64 / tallest).max(0.05) * bar_room };
        let steps = strip
            .counts
            .iter()
            .enumerate()
            .flat_map(|(bin, &count)| [(edge(bin), top(count)), (edge(bin + 1), top(count))]);
        let (left, right) = (edge(0), edge(strip.counts.len()));
        let outline: Vec<(f64, f64)> = [(left, floor)].into_iter().chain(steps).chain([(right, floor)]).collect();
        let colour = if strip.has_failures { RGBColor(217, 106, 82) } else { RGBColor(72, 126, 200) };
        let plot = chart.plotting_area();
        plot.draw(&PathElement::new([(left, floor), (right, floor)], FAINT)).ok()?;
        plot.draw(&Polygon::new(outline, colour.filled())).ok()?;
        let at = |x: f64, text: &str, style: TextStyle<'static>| {
            EmptyElement::at((x, floor + 1.0)) + Text::new(text.to_owned(), (0, 7), style)
        };
        plot.draw(&at(left, &strip.name, font.clone())).ok()?;
        let right_aligned =
            plotters::style::text_anchor::Pos { h_pos: plotters::style::text_anchor::HPos::Right, ..font.pos };
        plot.draw(&at(right, &strip.note, font.pos(right_aligned))).ok()?;
    }
    area.present().ok()?;
    drop((chart, builder));
    drop(area);
    // Inside HTML the namespace is implied, and the page then holds no address at all.
    Some(svg.replace(" xmlns=\"http://www.w3.org/2000/svg\"", ""))
}
