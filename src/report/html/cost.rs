//! The plot of a program's cost against the size of its case.

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

use super::{Card, page};
use crate::text::{duration, printable};

const SIZE: (u32, u32) = (460, 300);
const TEXT: RGBColor = RGBColor(51, 61, 76);
const GRID: RGBColor = RGBColor(224, 228, 234);
const LINE: RGBColor = RGBColor(72, 126, 200);

/// What cases of one shape cost as they grow.
#[derive(Debug, Clone)]
pub(crate) struct Curve {
    /// What is growing, such as `n`.
    pub variable: String,
    /// Whether costs are steps. Otherwise they are nanoseconds of CPU time.
    pub is_in_steps: bool,
    /// The variable and the cost, in order of size.
    pub points: Vec<(u64, u64)>,
}

/// The page of `stress --html` for a costly case. With a `card`, that case passed a limit.
pub(crate) fn worst_case_page(
    puzzle: &str,
    sentences: &[String],
    curve: Option<&Curve>,
    card: Option<&Card>,
) -> String {
    let title = format!("{} for {puzzle}", if card.is_some() { "A counterexample" } else { "The worst case found" });
    let body = html! {
        header {
            p.brand { "puzzlefuzz stress" }
            h1 { (printable(&title)) }
            @for sentence in sentences { p { (printable(sentence)) } }
        }
        section {
            @if let Some(curve) = curve { div.charts { (curve.render()) } }
            @if let Some(card) = card { (card.render(true)) }
        }
    };
    page(&title, body)
}

impl Curve {
    fn render(&self) -> Markup {
        html! {
            figure {
                figcaption {
                    (if self.is_in_steps { "Steps" } else { "CPU time" }) " against " (printable(&self.variable)) ", log scales"
                }
                (PreEscaped(self.draw().unwrap_or_default()))
            }
        }
    }

    fn draw(&self) -> Option<String> {
        let points: Vec<_> = self.points.iter().map(|&(size, cost)| (size.max(1) as f64, cost.max(1) as f64)).collect();
        let axis = |part: fn(&(f64, f64)) -> f64| {
            let (low, high) = (points.iter().map(part).reduce(f64::min)?, points.iter().map(part).reduce(f64::max)?);
            // Whole decades, so that each axis has at least two labels.
            Some((10_f64.powf(low.log10().floor()) * 0.99..10_f64.powf(high.log10().floor() + 1.0) * 1.01).log_scale())
        };
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        builder.margin(12).margin_right(24).x_label_area_size(26).y_label_area_size(56);
        let mut chart = builder.build_cartesian_2d(axis(|point| point.0)?, axis(|point| point.1)?).ok()?;
        let cost = |&cost: &f64| if self.is_in_steps { power_of_ten(cost) } else { duration(cost.round() as u64) };
        let mut mesh = chart.configure_mesh();
        mesh.x_labels(7).y_labels(7).max_light_lines(0).bold_line_style(GRID).axis_style(GRID);
        mesh.label_style(("sans-serif", 16).into_font().color(&TEXT));
        mesh.x_label_formatter(&|&size| power_of_ten(size)).y_label_formatter(&cost).draw().ok()?;
        chart.draw_series(LineSeries::new(points.iter().copied(), LINE.filled().stroke_width(2)).point_size(3)).ok()?;
        area.present().ok()?;
        drop((chart, builder));
        drop(area);
        Some(svg.replace(" xmlns=\"http://www.w3.org/2000/svg\"", ""))
    }
}

fn power_of_ten(value: f64) -> String {
    if value < 9999.0 { format!("{value:.0}") } else { format!("{value:.0e}") }
}
