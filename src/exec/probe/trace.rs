//! The file through which we talk to a probe. Its numbers are little-endian.
//!
//! We write the step limit in 8 bytes, and a byte that asks for full detail. When the program ends,
//! the probe writes over that:
//! - steps, depth, whether the limit was hit and the number of blocks, in 8 bytes each;
//! - for each block, its site and count in 4 bytes each;
//! - for each comparison, its site in 4 bytes, a byte each for its kind, the orders seen and the two
//!   operands' lengths, and then the operands.

use super::{Comparison, Detail, Observation, Operands};
use crate::exec::Run;

pub(super) const FILE: &str = ".puzzlefuzz-trace";

pub(super) fn request(detail: Detail, step_limit: u64) -> [u8; 9] {
    let mut request = [u8::from(detail == Detail::Full); 9];
    // Far enough from the end of the type that the last charge cannot overflow.
    request[..8].copy_from_slice(&step_limit.min(1 << 62).to_le_bytes());
    request
}

/// Takes what it can, since a faulty program may have written over the probe's memory.
pub(super) fn read(mut trace: &[u8], run: Run) -> Observation {
    let trace = &mut trace;
    let [steps, depth, hit_limit, blocks] = match take::<32>(trace) {
        Some(header) => std::array::from_fn(|index| u64::from_le_bytes(header.as_chunks().0[index])),
        None => {
            return Observation { run, blocks: vec![], comparisons: vec![], steps: 0, depth: 0, hit_step_limit: false };
        }
    };
    let number = |trace: &mut &[u8]| take(trace).map(u32::from_le_bytes);
    let blocks = (0..blocks).map_while(|_| number(trace).zip(number(trace))).collect();
    let mut comparisons: Vec<_> = std::iter::from_fn(|| comparison(trace)).collect();
    comparisons.sort_by_key(|comparison| comparison.site);
    Observation { run, blocks, comparisons, steps, depth, hit_step_limit: hit_limit != 0 }
}

fn comparison(trace: &mut &[u8]) -> Option<Comparison> {
    let (site, [kind, seen, left, right]) = (u32::from_le_bytes(take(trace)?), take(trace)?);
    let operands = match kind {
        0 => Operands::Numbers(i64::from_le_bytes(take(trace)?), i64::from_le_bytes(take(trace)?)),
        1 => Operands::Reals(f64::from_le_bytes(take(trace)?), f64::from_le_bytes(take(trace)?)),
        _ => Operands::Texts(
            trace.split_off(..usize::from(left))?.to_vec(),
            trace.split_off(..usize::from(right))?.to_vec(),
        ),
    };
    Some(Comparison { site, operands, seen: [1, 2, 4].map(|bit| seen & bit != 0) })
}

fn take<const N: usize>(trace: &mut &[u8]) -> Option<[u8; N]> {
    trace.split_off(..N)?.try_into().ok()
}
