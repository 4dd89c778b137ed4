//! Who is blamed in an interaction, against mock executors.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::tests::{BOUNDS, ended};
use super::{Effort, Evaluator, Outcome, Solution};
use crate::exec::Ending::{self, Exited, OverCpu, OverWall, Signaled};
use crate::exec::Side::{self, Peer, Program};
use crate::exec::{Bounds, Exchange, Executor, Interaction, Job, Message, Recording, Run, Sharing, WarmRun};
use crate::problem::{Calling, Convention, Interactor, Problem, Role, Tool};
use crate::puzzle::Case;
use crate::{Result, Verdict};

/// Given how it shares the machine and how many runs came before: the side that ends first, and both endings.
type Script = dyn Fn(Sharing, u32) -> (Side, Ending, Ending) + Send + Sync;

struct Mock(Box<Script>, AtomicU32);

impl Executor for Mock {
    fn bounds(&self) -> &Bounds {
        &BOUNDS
    }

    fn cold(&self, _: Job, _: Sharing) -> Result<Run> {
        unreachable!("it never runs alone")
    }

    fn warm(&self, _: Job) -> Result<WarmRun> {
        unreachable!("it never runs alone")
    }

    fn interact(
        &self,
        job: Job,
        _: &dyn Executor,
        _: Job,
        sharing: Sharing,
        recording: Recording,
    ) -> Result<Interaction> {
        assert!(job.files.is_empty() && job.stdin.is_empty(), "the case must stay hidden");
        let (first, own, peers) = self.0(sharing, self.1.fetch_add(1, Relaxed));
        let start = Vec::from_iter((recording != Recording::Off).then(|| Message { from: Peer, bytes: b"5\n".into() }));
        let (exchange, deadlock) = (Exchange { start, ..Exchange::default() }, (first, own) == (Program, OverWall));
        Ok(Interaction { run: ended(own), peer: ended(peers), first, deadlock, exchange })
    }
}

fn judge(convention: Convention, script: Box<Script>) -> Result<Outcome> {
    let mut interactor = Tool::mock(Role::Interactor, Mock(Box::new(|_, _| unreachable!()), 0.into()));
    interactor.convention = convention;
    let problem =
        Problem { calling: Calling::Interactive(Arc::new(Interactor::new(interactor))), ..Problem::new("p", "") };
    let solution = Solution::with_executor("mock".to_owned(), Mock(script, 0.into()), false);
    Evaluator::new(&problem, None)?.judge(&solution, &Case::from_text("5 3\n"), None, Effort::FULL)
}

#[test]
fn blame_goes_to_the_side_that_failed_first() {
    use Convention::{Kattis, Testlib};
    use Verdict::{Ac, Re, Tle, Wa};
    for (convention, first, own, peers, verdict) in [
        (Testlib, Program, Exited(0), Exited(0), Some(Ac)),
        (Testlib, Program, Exited(0), Exited(1), Some(Wa)),
        (Testlib, Program, Signaled(11), Exited(1), Some(Re)),
        (Testlib, Program, Exited(1), Signaled(11), Some(Re)),
        (Testlib, Program, OverCpu, Exited(2), Some(Tle)),
        (Testlib, Program, OverWall, Exited(1), Some(Tle)),
        (Testlib, Peer, Exited(1), Exited(1), Some(Wa)),
        (Testlib, Peer, OverWall, Exited(1), Some(Wa)),
        (Testlib, Peer, Signaled(11), Exited(0), Some(Re)),
        (Testlib, Peer, Exited(1), Signaled(11), None),
        (Testlib, Peer, Exited(0), Exited(3), None),
        (Testlib, Peer, OverWall, OverCpu, None),
        (Testlib, Program, Exited(0), Exited(42), None),
        (Kattis, Peer, Exited(0), Exited(42), Some(Ac)),
        (Kattis, Peer, Exited(1), Exited(43), Some(Wa)),
        (Kattis, Peer, Exited(0), Exited(0), None),
        (Kattis, Peer, Exited(0), Exited(1), None),
    ] {
        let outcome = judge(convention, Box::new(move |_, _| (first, own, peers)));
        assert_eq!(outcome.ok().map(|outcome| outcome.verdict), verdict, "{first:?} first, {own:?}, {peers:?}");
    }
}

#[test]
fn a_timeout_needs_a_run_alone_and_a_rare_rejection_is_flaky() {
    let own = |sharing| if sharing == Sharing::Alone { Exited(0) } else { OverCpu };
    let slow_in_company = judge(Convention::Testlib, Box::new(move |sharing, _| (Program, own(sharing), Exited(0))));
    assert_eq!(slow_in_company.unwrap().verdict, Verdict::Ac);
    let rare = judge(Convention::Testlib, Box::new(|_, runs| (Peer, Exited(0), Exited(i32::from(runs == 0)))));
    assert_eq!(
        rare.unwrap().detail(),
        "flaky, as another run of this case passed: the interactor rejects it (exit status 1); \
         the exchange ended with interactor \"5\""
    );
}
