//! What two programs said to each other.

use std::collections::VecDeque;

/// How much of each end of an exchange is kept.
const END_BYTES: usize = 32 << 10;
/// An exchange of more messages is long.
const MANY_MESSAGES: usize = 200;

/// Whether an exchange is recorded, which doubles the time that each message takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recording {
    Off,
    /// The program is stopped, as `OverWall`, once the exchange is long.
    IfShort,
    Whole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Program,
    Peer,
}

/// All that one side wrote before the other wrote again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Message {
    pub from: Side,
    pub bytes: Vec<u8>,
}

/// The messages in order. A short exchange is all in `start`, and a long one loses its middle.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Exchange {
    pub start: Vec<Message>,
    pub omitted_bytes: u64,
    pub end: Vec<Message>,
}

impl Exchange {
    pub fn is_long(&self) -> bool {
        self.omitted_bytes > 0 || self.start.len() > MANY_MESSAGES
    }
}

#[derive(Default)]
pub(super) struct Recorder {
    messages: usize,
    start: Vec<(Side, u8)>,
    omitted_bytes: u64,
    end: VecDeque<(Side, u8)>,
}

impl Recorder {
    pub fn add(&mut self, from: Side, bytes: &[u8]) {
        self.messages += usize::from(self.end.back().or(self.start.last()).is_none_or(|last| last.0 != from));
        let mut bytes = bytes.iter().map(|&byte| (from, byte));
        self.start.extend(bytes.by_ref().take(END_BYTES - self.start.len()));
        self.end.extend(bytes);
        self.omitted_bytes += self.end.drain(..self.end.len().saturating_sub(END_BYTES)).len() as u64;
    }

    pub fn has_many_messages(&self) -> bool {
        self.messages > MANY_MESSAGES
    }

    pub fn finish(mut self) -> Exchange {
        if self.omitted_bytes == 0 {
            self.start.extend(self.end.drain(..));
        }
        let messages = |bytes: &[(Side, u8)]| {
            let turns = bytes.chunk_by(|one, next| one.0 == next.0);
            turns.map(|turn| Message { from: turn[0].0, bytes: turn.iter().map(|&(_, byte)| byte).collect() }).collect()
        };
        let end = messages(self.end.make_contiguous());
        Exchange { start: messages(&self.start), omitted_bytes: self.omitted_bytes, end }
    }
}
