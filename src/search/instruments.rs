//! The other builds of a search's programs: with probes, with sanitizers, and as a judge would make it.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::exec::{BuildMode, Language, Probe, Sanitized, Toolchain};
use crate::judge::{Evaluator, Solution};
use crate::{Result, pipeline};

#[derive(Default)]
pub(super) struct Instruments {
    pub solution: Option<Probe>,
    pub reference: Option<Probe>,
    pub sanitized: Option<Sanitized>,
    like_judge: OnceLock<Result<Option<Solution<'static>>>>,
    /// The solution's blocks that passing cases have run.
    pub covered: FxHashSet<u32>,
}

impl Instruments {
    pub fn build(
        evaluator: &Evaluator<'_>,
        solution: &Solution<'_>,
        checks_answers: bool,
        wants_sanitizers: bool,
    ) -> Result<Self> {
        let (probe, reference, sanitized) = (OnceLock::new(), OnceLock::new(), OnceLock::new());
        let toolchain = &solution.options.toolchain;
        let own = solution.instrumentable();
        let tool = evaluator.problem.reference_tool().filter(|tool| Language::of_file(&tool.path).is_some());
        let tool = tool.filter(|_| checks_answers && evaluator.problem.interactor().is_none());
        pipeline::map(0..3, |build| {
            match (build, own, tool) {
                (0, Some((path, bounds)), _) if wants_sanitizers && !toolchain.is_sanitized() => {
                    _ = sanitized.set(Sanitized::build(path, toolchain, bounds)?)
                }
                (1, ..) => _ = probe.set(Self::probe_of(solution)?),
                (2, _, Some(tool)) => _ = reference.set(Probe::build(&tool.path, &tool.toolchain, tool.bounds())?),
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self {
            solution: probe.into_inner().flatten(),
            reference: reference.into_inner().flatten(),
            sanitized: sanitized.into_inner().flatten(),
            ..Self::default()
        })
    }

    pub fn probe_of(solution: &Solution<'_>) -> Result<Option<Probe>> {
        let toolchain = Toolchain { mode: BuildMode::Plain, ..solution.options.toolchain.clone() };
        solution.instrumentable().map_or(Ok(None), |(path, bounds)| Probe::build(path, &toolchain, bounds))
    }

    /// Our plain build is linked for speed, which can hide undefined behaviour that this one shows.
    pub fn like_judge(&self, evaluator: &Evaluator<'_>, solution: &Solution<'_>) -> Result<Option<&Solution<'static>>> {
        let build = || solution.rebuilt(evaluator.problem, BuildMode::LikeJudge);
        self.like_judge.get_or_init(build).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// The lines in which no passing case has run anything.
    pub fn lines_not_covered(&self, mut lines: Vec<u32>) -> Vec<u32> {
        let covered = Vec::from_iter(self.covered.iter().copied());
        let covered: FxHashSet<u32> =
            self.solution.iter().flat_map(|probe| probe.lines_of(&covered)).flatten().collect();
        lines.retain(|line| !covered.contains(line));
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// The solution's lines that never ran, and how many it has.
    pub fn unreached(&self) -> Option<(Vec<u32>, usize)> {
        let lines = self.solution.as_ref().filter(|_| !self.covered.is_empty())?.lines();
        let count = lines.len();
        (count > 0).then(|| (self.lines_not_covered(lines), count))
    }
}
