//! The weights by which the search shares its effort, each with what it buys.

use std::time::Duration;

use crate::infer::guess::Reach;

// Shares of the cost, among the strategies.

/// Most bugs show on small cases, which are also the cheapest.
pub(super) const FUZZER_SHARE: u32 = 7;
/// Enough to take the classic shapes to the limits within the default time.
pub(super) const WORST_CASE_SHARE: u32 = 3;
/// Under `--only TLE` or `MLE`, small cases are left just enough to find a hang.
pub(super) const WORST_CASE_SHARE_ALONE: u32 = 15;
/// Overflow needs only a few large cases, if they have the right shape.
pub(super) const EXTREMES_SHARE: u32 = 2;
/// It has only a few dozen cases, so they may as well come soon.
pub(super) const BEYOND_SHARE: u32 = 4;
/// For a strategy that has little hope left.
pub(super) const LEAST_SHARE: u32 = 1;
/// Under `--time`, the part of the clock that slow runs may take. The rest goes to cases that are known to be quick, so
/// that a slow brute force or solution cannot leave the search with fewer cases than blind testing has.
pub(super) const SLOW_RUNS_SHARE: f64 = 0.5;
/// A case is quick if it takes no more than this many times the quickest, which leaves room for its probes, and a
/// little more, so that a middling case of a compiled program is quick too.
pub(super) const QUICK_CASE_FACTOR: u32 = 4;
pub(super) const QUICK_CASE_SLACK: Duration = Duration::from_millis(5);
/// The part of `--time` by which measuring the worst case's growth may overrun it.
pub(super) const STUDY_OVERRUN: f64 = 0.1;
/// The part of the time left that timing the reference may take. It tries no case of the solution.
pub(super) const TIMING_SHARE: f64 = 0.2;

// When each kind of case begins, in cases tried.

/// The first few small cases find most bugs at no cost.
pub(super) const CASES_BEFORE_TIMING: u64 = 10;
/// A large case costs as much as hundreds of small ones.
pub(super) const CASES_BEFORE_LARGE_ONES: u64 = 40;
/// Compiling probes takes seconds, which an easy bug should not wait for.
pub(super) const CASES_BEFORE_PROBES: u64 = 160;
/// A script's probes need no compiler.
pub(super) const CASES_BEFORE_SCRIPT_PROBES: u64 = 20;
/// A disagreement within a guess is likelier to be valid than one past it.
pub(super) const CASES_BEFORE_BEYOND: u64 = 300;
/// Or this share of the time, so that slow programs get there too.
pub(super) const TIME_BEFORE_BEYOND: f64 = 0.7;
/// After a failure that rests on an assumption, so many more are tried in the hope of one that does not.
pub(super) const CASES_FOR_CERTAINTY: u64 = 1000;
/// Before a hard deadline, probes are built only if this much time is left.
pub(super) const TIME_FOR_PROBES: Duration = Duration::from_secs(2);
/// A generator whose cases are long leaves no time for many before the format is worked out.
pub(super) const ENOUGH_GENERATED_BYTES: usize = 2 << 20;
/// After how many candidates a guessed format is widened, or after what share of `-n` or of the time, if that is sooner.
pub(super) const WIDENINGS: [(Reach, u64, f64); 2] = [(Reach::Likely, 200, 0.25), (Reach::Wide, 600, 0.6)];
/// A run that the deadline cuts off looks like a hang if it has taken this long, and twice as long as any other.
pub(super) const SUSPICIOUS_RUN: Duration = Duration::from_secs(1);

// Within the search for the worst case.

/// The cases of a generation: the best forecast, the best classic, and two more for variety.
pub(super) const WORST_CASE_WIDTH: usize = 4;
/// A plainly slow program is caught by the first classic families, before any probe is compiled.
pub(super) const GENERATIONS_BEFORE_PROBES: usize = 2;
/// After this many generations in which no case has stood out, the search gets a smaller share.
pub(super) const EAGER_GENERATIONS: usize = 48;

// Within the fuzzer.

/// Of every eight cases, how many owe nothing to earlier ones. They keep the corpus from narrowing.
pub(super) const FRESH_SLOTS: usize = 3;
/// The same while small cases make up for slow runs. They then go without probes, to keep pace with blind testing.
pub(super) const QUICK_FRESH_SLOTS: usize = 6;
/// A bug that this many cases have missed is seldom one for blind cases, which then give up one of their slots.
pub(super) const CASES_BEFORE_FEWER_FRESH: u64 = 1000;
/// The frontier gives up to this share of the mutants' parents, while its goals are being bettered.
pub(super) const FRONTIER_SHARE: f64 = 0.5;
/// After this many picks with no gain, a goal's weight has fallen to a quarter, so that hopeless ones cost little.
pub(super) const FRONTIER_PATIENCE: f64 = 16.0;
/// A goal that mutants keep bettering has a slope, and gets more picks for each gain, up to this many.
pub(super) const LONGEST_STREAK: u32 = 7;
/// A feature is rare if fewer than one fresh case in this many shows it. Blind cases would hardly reach a bug behind it.
pub(super) const RARE_ONE_IN: u32 = 25;
/// One mutant in this many has a parent with a rare feature, if there is any.
pub(super) const RARE_PARENT_ODDS: u64 = 2;
/// One mutant in this many is stretched, while costly cases can be afforded. It costs as much as dozens of others.
pub(super) const STRETCH_ODDS: u64 = 24;
/// A rare kind of answer says more than a rare branch, and a sample was chosen by the setter to show something.
pub(super) const RARE_ANSWER_WEIGHT: f64 = 4.0;
pub(super) const SAMPLE_WEIGHT: f64 = 4.0;
/// The weight of a case that holds a record, which is the one to climb from however common its branches are.
pub(super) const RECORD_WEIGHT: f64 = 0.2;
/// Probes more than double the cost of a case, so they thin out while they show no progress: to every second case
/// after so many cases, to every third after as many again, and so on, down to one in the second number.
pub(super) const PROBING_OF_MUTANTS: (u32, u64) = (300, 8);
pub(super) const PROBING_OF_OTHERS: (u32, u64) = (50, 24);

// How long the reference gets.

/// On a case that the search can do without.
pub(super) const REFERENCE_LIMIT: Duration = Duration::from_secs(1);
/// On a large case, of which there are few.
pub(super) const LARGE_CASE_LIMIT: Duration = Duration::from_secs(2);
