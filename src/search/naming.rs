//! Finds which modelled mistake a program has, by asking it cases on which the mistakes differ.

use std::time::{Duration, Instant};

use crate::problem::mistakes::{Catalogue, Likelihood, NO_GAME, Score};
use crate::{Result, Rng, pipeline};

/// Wrong answers that a program must share with a mistake: as many as are sought, and the fewest
/// that will do where the probes hold no more.
const MATCHES_SOUGHT: usize = 6;
const MATCHES_NEEDED: usize = 3;
/// The suite's first cases expose most mistakes, so they are asked however slow the program is.
const OPENING_PROBES: usize = 8;
const NEIGHBOURS: usize = 300;

/// What a program did with a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reply {
    Printed(i64),
    /// It crashed, or printed something other than a number.
    Failed,
    /// It ran out of time or memory, which says nothing about its rules.
    Unknown,
}

/// Runs the program on some cases.
pub(crate) type Ask<'a, C> = dyn FnMut(&[C]) -> Result<Vec<Reply>> + 'a;

/// The mistake that gives all of the program's answers, if probes tell it from the others.
///
/// `known` holds the replies so far, a wrong one first. For up to `spare` time, the rest of the
/// suite is asked as well.
pub(crate) fn identify<C: Clone + Send + Sync>(
    catalogue: &dyn Catalogue<C>,
    known: &[(C, Reply)],
    spare: Duration,
    ask: &mut Ask<'_, C>,
) -> Result<Option<usize>> {
    let Some((failing, Reply::Printed(_))) = known.first() else { return Ok(None) };
    let mistakes = catalogue.mistakes();
    let fits_all = |mistake, replies: &[(C, Reply)]| {
        replies.iter().all(|(case, reply)| fits(catalogue.answer(mistake, case), catalogue.right_answer(case), *reply))
    };
    let if_suspect = |at: usize| Ok((mistakes[at].likelihood != Likelihood::Pair && fits_all(at, known)).then_some(at));
    let mut suspects: Vec<_> = pipeline::map(0..mistakes.len(), if_suspect)?.into_iter().flatten().collect();
    if suspects.is_empty() {
        return Ok(None);
    }
    let probes = probes(catalogue, failing);
    let mut inquiry = Inquiry {
        right: probes.iter().map(|case| catalogue.right_answer(case)).collect(),
        replies: vec![None; probes.len()],
        suspects: Vec::new(),
    };
    let opening: Vec<_> = probes.iter().cloned().zip(ask(&probes[..OPENING_PROBES])?).collect();
    suspects.retain(|&mistake| fits_all(mistake, &opening));
    inquiry.suspects = pipeline::map(suspects, |mistake| Ok((mistake, catalogue.answers(mistake, &probes))))?;
    inquiry.hear(opening.iter().map(|(_, reply)| *reply).enumerate());
    let deadline = Instant::now() + spare;
    while let Some(&(leader, _)) = inquiry.suspects.first() {
        let mut wanted = inquiry.next_probes();
        if wanted.is_empty() && Instant::now() < deadline {
            wanted.extend(inquiry.unasked().take_while(|&probe| probe < catalogue.suite().len()).take(4));
        }
        if wanted.is_empty() {
            if inquiry.is_convincing() {
                return Ok(Some(leader));
            }
            inquiry.suspects.remove(0);
            continue;
        }
        let replies = ask(&wanted.iter().map(|&probe| probes[probe].clone()).collect::<Vec<_>>())?;
        inquiry.hear(wanted.into_iter().zip(replies));
    }
    Ok(None)
}

/// The suite, and cases near the failing one, which tend to expose whatever it did.
fn probes<C: Clone>(catalogue: &dyn Catalogue<C>, failing: &C) -> Vec<C> {
    let mut rng = Rng::new("probes", 0, 0);
    let mut neighbour = |edits| (0..edits).fold(failing.clone(), |case, _| catalogue.neighbour(&case, &mut rng));
    catalogue
        .suite()
        .iter()
        .cloned()
        .chain((0..NEIGHBOURS).map(|number| neighbour(3 - 3 * number / NEIGHBOURS)))
        .collect()
}

fn fits(predicted: Score, right: Score, reply: Reply) -> bool {
    match reply {
        Reply::Unknown => true,
        _ if predicted == NO_GAME => reply != Reply::Printed(right.into()),
        _ => reply == Reply::Printed(predicted.into()),
    }
}

struct Inquiry {
    right: Vec<Score>,
    replies: Vec<Option<Reply>>,
    /// The mistakes that fit so far, likeliest first, with their answers to the probes.
    suspects: Vec<(usize, Vec<Score>)>,
}

impl Inquiry {
    fn hear(&mut self, replies: impl Iterator<Item = (usize, Reply)>) {
        for (probe, reply) in replies {
            self.replies[probe] = Some(reply);
            self.suspects.retain(|(_, answers)| fits(answers[probe], self.right[probe], reply));
        }
    }

    fn unasked(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.replies.len()).filter(|&probe| self.replies[probe].is_none())
    }

    /// Whether the likeliest suspect prints a wrong number for this probe.
    fn exposes_leader(&self, probe: usize) -> bool {
        ![self.right[probe], NO_GAME].contains(&self.suspects[0].1[probe])
    }

    /// How many rivals no reply to this probe could fit along with the likeliest suspect.
    fn rivals_split(&self, probe: usize) -> usize {
        let (leader, right) = (self.suspects[0].1[probe], self.right[probe]);
        let differs =
            |rival| rival != leader && (![leader, rival].contains(&NO_GAME) || [leader, rival].contains(&right));
        self.suspects[1..].iter().filter(|(_, answers)| differs(answers[probe])).count()
    }

    fn matches(&self) -> usize {
        let is_match =
            |&probe: &usize| matches!(self.replies[probe], Some(Reply::Printed(_))) && self.exposes_leader(probe);
        (0..self.replies.len()).filter(is_match).count()
    }

    /// The probe that splits the most rivals off, or else those that the leader still needs.
    fn next_probes(&self) -> Vec<usize> {
        let worth = |&probe: &usize| (self.rivals_split(probe), self.exposes_leader(probe));
        match self.unasked().rev().max_by_key(worth) {
            Some(probe) if self.rivals_split(probe) > 0 => vec![probe],
            _ => {
                let missing = MATCHES_SOUGHT.saturating_sub(self.matches());
                self.unasked().filter(|&probe| self.exposes_leader(probe)).take(missing).collect()
            }
        }
    }

    /// A rival may be left only if no probe tells it apart, not because the program gave no reply.
    fn is_convincing(&self) -> bool {
        self.matches() >= MATCHES_NEEDED && (0..self.replies.len()).all(|probe| self.rivals_split(probe) == 0)
    }
}
