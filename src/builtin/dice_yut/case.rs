//! The input: ten rolls.

use crate::Result;
use crate::text::Tokens;

pub(crate) const ROLLS: usize = 10;
pub(crate) const FACES: usize = 5;
/// How many inputs there are.
pub(crate) const DOMAIN: usize = FACES.pow(ROLLS as u32);

const HALF: usize = ROLLS / 2;

/// Every half of an input, in lexicographic order. Looking two up spares a run of all inputs ten divisions for each.
static HALVES: [[u8; HALF]; FACES.pow(HALF as u32)] = {
    let mut halves = [[0; HALF]; FACES.pow(HALF as u32)];
    let mut at = 0;
    while at < halves.len() * HALF {
        let (rank, place) = (at / HALF, at % HALF);
        halves[rank][place] = (rank / FACES.pow((HALF - 1 - place) as u32) % FACES) as u8 + 1;
        at += 1;
    }
    halves
};

/// Each roll is 1 to 5.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Rolls(pub [u8; ROLLS]);

impl Rolls {
    pub fn parse(text: &str) -> Result<Self> {
        let mut tokens = Tokens::new(text, true);
        let mut rolls = [0; ROLLS];
        for (index, token) in tokens.exactly::<ROLLS>("dice-yut takes 10 rolls")?.into_iter().enumerate() {
            rolls[index] = tokens.integer(token, 1..=FACES as i64, || format!("roll {}", index + 1))? as u8;
        }
        Ok(Self(rolls))
    }

    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        let mut line = [b' '; 2 * ROLLS];
        for (index, roll) in self.0.iter().enumerate() {
            line[2 * index] = b'0' + roll;
        }
        line[2 * ROLLS - 1] = b'\n';
        out.extend_from_slice(&line);
    }

    /// The input at this position in lexicographic order.
    #[inline]
    pub fn from_rank(rank: usize) -> Self {
        let mut rolls = [0; ROLLS];
        rolls[..HALF].copy_from_slice(&HALVES[rank / HALVES.len()]);
        rolls[HALF..].copy_from_slice(&HALVES[rank % HALVES.len()]);
        Self(rolls)
    }

    #[inline]
    pub fn rank(&self) -> usize {
        self.0.iter().fold(0, |rank, &roll| rank * FACES + usize::from(roll - 1))
    }

    /// Makes valid rolls of any bytes, one byte a roll, and returns the bytes left over.
    pub fn from_bytes(bytes: &[u8]) -> (Self, &[u8]) {
        let rolls = std::array::from_fn(|index| bytes.get(index).map_or(0, |byte| byte % FACES as u8) + 1);
        (Self(rolls), bytes.get(ROLLS..).unwrap_or_default())
    }
}
