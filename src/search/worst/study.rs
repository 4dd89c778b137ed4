//! Measures the worst case that was found: how its cost grows, and how near it comes to the limits.

use std::time::Duration;

use super::growth::{Slice, formula};
use super::meter::{Goal, Reading, read};
use super::runs::{Measurement, Measurements};
use crate::error::fail;
use crate::exec::Bounds;
use crate::format::Variable;
use crate::puzzle::Case;
use crate::report::html::Curve;
use crate::search::StopReason;
use crate::search::chooser::Chooser;
use crate::search::context::Context;
use crate::search::family::{AT_LIMITS, Families, Family};
use crate::search::tuning::STUDY_OVERRUN;
use crate::{Result, pipeline};

/// The slowest case that a search found at the limits, or the one that failed there.
pub(crate) struct WorstCase {
    pub case: Case,
    pub description: String,
    pub cpu: Duration,
    /// What the solution may use, with its language's allowance.
    pub bounds: Bounds,
    /// The most memory of any case, and what that case is like if it is another.
    pub peak_kib: u64,
    pub biggest: Option<String>,
    pub deepest: Option<Recursion>,
    /// Such as `n^2`.
    pub growth: Option<String>,
    pub curve: Option<Curve>,
}

/// The deepest recursion that a probe saw.
pub(crate) struct Recursion {
    /// A number of calls, or else bytes of stack.
    pub depth: u64,
    pub is_in_calls: bool,
    pub description: String,
}

/// The sizes of a curve span this ratio, in this many steps.
const SPAN: f64 = 1024.0;
const RUNGS: i32 = 10;
/// A curve ends at the first case that takes this long or has this many bytes, and a run is stopped at four times that.
const ENOUGH_TIME: Duration = Duration::from_millis(100);
const ENOUGH_BYTES: usize = 1 << 20;
/// A clock says nothing of a growth that is smaller than this.
const CLOCK_NOISE: Duration = Duration::from_millis(40);
const MOST_VARIABLES: usize = 6;

pub(super) fn worst_case<'p>(
    context: &Context<'_>,
    chooser: &Chooser<'p, 3>,
    measured: &Measurements<'p>,
    ending: StopReason,
) -> Option<WorstCase> {
    let (run, case) = measured.worst.as_ref()?;
    let families = &chooser.families;
    let study = Study { context, families };
    let has_passed = ending != StopReason::Found;
    let biggest = measured.biggest.first().filter(|biggest| has_passed && biggest.peak_kib > run.peak_kib);
    let is_far_bigger = |peak_kib: u64| peak_kib > run.peak_kib + run.peak_kib / 4 + 1024;
    // Further runs would only repeat an exhaustive search, or time what is too quick for a clock.
    let is_worth = ending != StopReason::Exhausted && (context.probe().is_some() || run.cpu > CLOCK_NOISE);
    // The figures of the search stand, even if those runs fail.
    let (growth, curve) = is_worth.then(|| study.growth(run).ok()?).flatten().unzip();
    Some(WorstCase {
        case: case.clone(),
        description: families.describe(&run.family)?,
        cpu: run.cpu,
        bounds: *context.solution.bounds()?,
        peak_kib: biggest.unwrap_or(run).peak_kib,
        biggest: biggest.filter(|run| is_far_bigger(run.peak_kib)).and_then(|run| families.describe(&run.family)),
        deepest: if has_passed && is_worth {
            chooser.best(Goal::Depth as usize).first().and_then(|family| study.depth(family))
        } else {
            None
        },
        growth: growth.flatten(),
        curve,
    })
}

struct Study<'a, 'p> {
    context: &'a Context<'a>,
    families: &'a Families<'p>,
}

/// One case of a family, measured.
struct Point<'p> {
    family: Family<'p>,
    size: u64,
    bytes: usize,
    variables: Vec<Variable>,
    reading: Reading,
}

impl Point<'_> {
    fn cost(&self, is_exact: bool) -> f64 {
        self.reading.steps.filter(|_| is_exact).map_or(self.reading.cpu.as_nanos() as f64, |steps| steps as f64)
    }

    fn peak(&self, variable: &Variable) -> f64 {
        self.variables.iter().find(|own| own.is(variable)).map_or(1.0, |own| own.peak as f64)
    }
}

impl<'p> Study<'_, 'p> {
    /// Nothing if there is no such case, or it takes too long.
    fn point(&self, family: Family<'p>, size: u64) -> Result<Option<Point<'p>>> {
        crate::interrupt::check()?;
        if self.context.is_late_by(STUDY_OVERRUN) {
            fail!("the time is up");
        }
        let Some((case, variables)) = self.families.case(&family, size)? else { return Ok(None) };
        let reading = read(self.context, &case, ENOUGH_TIME * 4)?;
        Ok((!reading.was_stopped).then(|| Point { family, size, bytes: case.bytes().len(), variables, reading }))
    }

    fn depth(&self, family: &Family<'p>) -> Option<Recursion> {
        let (least, point) = (self.point(family.clone(), 1).ok()??, self.point(family.clone(), AT_LIMITS).ok()??);
        let depth = Some(point.reading.depth).filter(|&depth| depth > 2 * least.reading.depth + 100)?;
        let is_in_calls = self.context.solution.source()?.extension().is_some_and(|kind| kind == "py");
        Some(Recursion { depth, is_in_calls, description: self.families.describe(family)? })
    }

    /// Ever larger cases up to the `largest` size, until one is large enough. `scalars` grow along with the counts.
    fn ladder(&self, family: &Family<'p>, largest: u64, scalars: &[Variable]) -> Result<Vec<Point<'p>>> {
        let (largest, mut points) = (largest as f64, Vec::<Point<'p>>::new());
        for rung in 0..=RUNGS {
            let height = f64::from(rung) / f64::from(RUNGS);
            let size = (largest / largest.min(SPAN).powf(1.0 - height)).round() as u64;
            let caps = scalars.iter().map(|scalar| (scalar, (scalar.peak as f64).powf(height).round() as i64));
            let family = caps.fold(family.clone(), |family, (scalar, cap)| family.capped(scalar, cap));
            if points.last().is_some_and(|last| last.size == size && last.family == family) {
                continue;
            }
            let Some(point) = self.point(family, size)? else {
                if points.is_empty() && rung < 3 { continue } else { break }
            };
            let start = points.first().map_or(point.reading.cpu, |first| first.reading.cpu);
            let is_enough = point.reading.cpu > start + ENOUGH_TIME || point.bytes > ENOUGH_BYTES;
            points.push(point);
            if is_enough {
                break;
            }
        }
        Ok(points)
    }

    fn growth(&self, Measurement { family, bytes, .. }: &Measurement<'p>) -> Result<Option<(Option<String>, Curve)>> {
        let largest = match family {
            _ if !self.families.can_scale(family) => return Ok(None),
            Family::Recipe(_) => self.families.largest_size(family),
            Family::Drawn(_) => self.families.size_within(family, ENOUGH_BYTES.min(bytes * 9 / 10)),
        };
        let mut points = if largest > 1 { self.ladder(family, largest, &[])? } else { Vec::new() };
        if points.len() < 3 {
            let mut scalars = self.families.case(family, 1)?.map_or_else(Vec::new, |(_, variables)| variables);
            scalars.retain(|variable| !variable.is_count);
            points = self.ladder(family, largest, &scalars)?;
        }
        let [first, .., last] = &points[..] else { return Ok(None) };
        // Steps leave out the work inside libraries, which shows as a time that outgrows them.
        let earlier = &points[points.len().saturating_sub(3)];
        let rise = |is_exact| last.cost(is_exact) / earlier.cost(is_exact).max(1.0);
        let exceeds_timer_noise = last.reading.cpu > first.reading.cpu + CLOCK_NOISE;
        let is_exact = last.reading.steps.is_some() && !(exceeds_timer_noise && rise(false) > 2.0 * rise(true));
        let growth = if !is_exact && !exceeds_timer_noise {
            None
        } else if let Family::Recipe(_) = family {
            formula(&self.slices(last, is_exact)?, first.cost(is_exact), is_exact)
        } else {
            let three = [last, &points[points.len() - 2], earlier];
            let (costs, peaks) = (three.map(|at| at.cost(is_exact)), three.map(|at| vec![at.bytes as f64]));
            formula(&[Slice { name: "bytes".to_owned(), costs, peaks }], first.cost(is_exact), is_exact)
        };
        let growing = last.variables.iter().filter(|variable| first.peak(variable) < last.peak(variable));
        let is_named = |variable: &Variable| growth.as_ref().is_some_and(|growth| growth.contains(&variable.name));
        let axis = growing.rev().max_by_key(|variable| (is_named(variable), variable.is_count, variable.peak));
        let across = |point: &Point<'_>| axis.map_or(point.bytes as f64, |axis| point.peak(axis));
        let variable = axis.map_or_else(|| "bytes".to_owned(), |axis| axis.name.clone());
        let points: Vec<_> = points.iter().map(|point| (across(point) as u64, point.cost(is_exact) as u64)).collect();
        let has_grown = points[0].0 < points[points.len() - 1].0;
        Ok(has_grown.then_some((growth, Curve { variable, is_in_steps: is_exact, points })))
    }

    /// The cost as each variable of a case falls alone.
    fn slices(&self, top: &Point<'p>, is_exact: bool) -> Result<Vec<Slice>> {
        let variables: Vec<_> =
            top.variables.iter().filter(|variable| variable.peak >= 4).take(MOST_VARIABLES).collect();
        pipeline::map(&variables, |variable| {
            let step = if variable.peak < 100 { 2 } else { 3 };
            let fallen = |divisor: i64| self.point(top.family.capped(variable, variable.peak / divisor), top.size);
            let (middle, low) = (fallen(step)?, fallen(step * step)?);
            let three = [top, middle.as_ref().unwrap_or(top), low.as_ref().unwrap_or(top)];
            let peaks = three.map(|point| variables.iter().map(|variable| point.peak(variable)).collect());
            Ok(Slice { name: variable.name.clone(), costs: three.map(|point| point.cost(is_exact)), peaks })
        })
    }
}
