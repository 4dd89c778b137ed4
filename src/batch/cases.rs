//! The cases of a batch, by position: generated, listed or read.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::shortfall::Shortfall;
use crate::corpus::{Entry, Item, Label, Origin, Reader, Stored, is_saved_by_stress, profile_label};
use crate::error::fail;
use crate::format::Counts;
use crate::problem::{Author, Domain, Problem, SEEDS_PROFILE, Validity};
use crate::report::plan::{Seeds, Selection};
use crate::text::{byte_size, count, digest, source_name};
use crate::{Draw, Error, Result, pipeline};

/// The most that is taken from a pipe, since it must be kept on disk to be read twice.
const SPOOL_LIMIT: u64 = 2 << 30;

enum Source {
    Generated {
        profile: &'static str,
        seed: u64,
    },
    /// The seed of the first case.
    Seeds(u64),
    Domain(Domain),
    Corpus {
        path: PathBuf,
        spool: Option<File>,
        only: Option<String>,
    },
}

pub(crate) struct Cases<'p> {
    pub problem: &'p Problem<'p>,
    source: Source,
    /// The number of the case at each position, unless that is the position plus one.
    numbers: Option<Vec<u64>>,
    /// How many there are, in all shards.
    pub total: u64,
    /// The positions that this process is to do.
    pub share: Range<u64>,
    pub description: String,
    /// Equal for equal cases, wherever they are stored.
    pub hash: String,
    pub all_have_answers: bool,
    pub note: Option<String>,
    pub(super) shortfall: Shortfall,
}

impl<'p> Cases<'p> {
    /// A corpus is read through once here, so that a fault in it stops the batch before it starts.
    pub fn select(problem: &'p Problem<'p>, selection: &Selection, default_count: u64) -> Result<Self> {
        let mut cases = Self {
            problem,
            source: Source::Generated { profile: "", seed: 0 },
            numbers: None,
            total: 0,
            share: 0..0,
            description: String::new(),
            hash: String::new(),
            all_have_answers: false,
            note: None,
            shortfall: Shortfall::default(),
        };
        match (&selection.corpus, selection.seeds) {
            (Some(path), _) => cases.survey(path, selection.case.clone())?,
            (None, Some(seeds)) => cases.take_seeds(seeds, selection.case.as_deref())?,
            (None, None) => cases.number(selection, default_count)?,
        }
        cases.share = selection.shard.map_or(0..cases.total, |shard| shard.range(cases.total));
        Ok(cases)
    }

    fn take_seeds(&mut self, mut seeds: Seeds, only: Option<&str>) -> Result<()> {
        if let Some(text) = only {
            let Some(seed) = text.parse().ok().filter(|seed| (seeds.first..=seeds.last).contains(seed)) else {
                fail!("there is no case \"{text}\": the seeds are {} to {}", seeds.first, seeds.last);
            };
            seeds = Seeds { first: seed, last: seed };
        }
        self.source = Source::Seeds(seeds.first);
        self.total = seeds.count();
        self.description = format!("seeds {} to {}", seeds.first, seeds.last);
        self.hash = format!("{:032x}", digest(format!("{SEEDS_PROFILE} {}", seeds.first).as_bytes()));
        Ok(())
    }

    fn of_seed(&self, seed: u64) -> Result<Item> {
        let case = self.problem.case_of_seed(seed).map_err(|error| error.within(format_args!("seed {seed}")))?;
        let origin = Some(Origin { profile: SEEDS_PROFILE.to_owned(), seed });
        Ok(Item { label: Label::Stored(Box::new(Stored { name: seed.to_string(), origin })), case, answer: None })
    }

    fn number(&mut self, selection: &Selection, default_count: u64) -> Result<()> {
        let caps = self.problem.inputs.caps();
        let (last, what) = if selection.all {
            let domain = self.problem.domain()?;
            (self.total, self.source) = (domain.size, Source::Domain(domain));
            (self.total, profile_label("all inputs", caps))
        } else {
            let (profile, seed) = (self.problem.profile(selection.profile.as_deref())?, selection.seed);
            self.source = Source::Generated { profile, seed };
            self.total = selection.count.unwrap_or(default_count);
            (u64::MAX, format!("profile {}, seed {seed}", profile_label(profile, caps)))
        };
        self.description = format!("{}, {what}", count(self.total, "case"));
        if let Some(text) = &selection.case {
            let Some(number) = text.parse().ok().filter(|number| (1..=last).contains(number)) else {
                fail!("there is no case \"{text}\": they are numbered from 1 to {last}");
            };
            (self.numbers, self.total, self.description) = (Some(vec![number]), 1, format!("case {number}, {what}"));
        } else if selection.unique && !selection.all {
            self.numbers = Some(self.distinct_numbers()?);
        }
        // Saved runs hold this hash, so what goes into it never changes, unlike the description.
        let origin = self
            .origin()
            .map_or_else(|| profile_label("", caps), |origin| format!("{} {}", origin.profile, origin.seed));
        let first = self.numbers.as_ref().and_then(|numbers| numbers.first()).unwrap_or(&1);
        let release = if origin.starts_with("strong") { env!("CARGO_PKG_VERSION") } else { "" };
        self.hash = format!("{:032x}", digest(format!("{origin} {first} {release}").as_bytes()));
        Ok(())
    }

    /// The numbers of the first `total` cases that repeat no earlier one.
    fn distinct_numbers(&self) -> Result<Vec<u64>> {
        if let Some(size) = self.problem.domain().ok().map(|domain| domain.size).filter(|&size| size < self.total) {
            fail!("{} has only {}; lower -n or drop --unique", self.problem.name, count(size, "different input"));
        }
        let (mut numbers, mut seen) = (Vec::new(), FxHashSet::default());
        for position in 0.. {
            let found = numbers.len() as u64;
            if found == self.total {
                break;
            }
            // Were even one equally likely case still unseen, so long a drought would hardly ever come.
            if position - numbers.last().unwrap_or(&0) > 2_000 + 20 * found {
                fail!("this profile gives only about {}; lower -n or drop --unique", count(found, "different case"));
            }
            if seen.insert(digest(self.make(position)?.case.bytes())) {
                numbers.push(position + 1);
            }
        }
        Ok(numbers)
    }

    fn survey(&mut self, path: &Path, only: Option<String>) -> Result<()> {
        let can_be_read_twice =
            path != Path::new("-") && path.metadata().map_or(true, |found| found.is_file() || found.is_dir());
        let (mut reader, spool) = if can_be_read_twice {
            (Reader::open(&self.problem.expectations(), path)?, None)
        } else {
            let spool = tempfile::tempfile().and_then(|spool| Ok((spool.try_clone()?, spool)));
            let (copy, spool) = spool.map_err(|cause| Error::io("write to", std::env::temp_dir(), cause))?;
            let tee = Tee { source: Reader::stream(path)?, copy, length: 0 };
            (Reader::from_stream(&self.problem.expectations(), path, Box::new(tee))?, Some(spool))
        };
        let (mut hash, mut text) = (Sha256::new(), Vec::new());
        self.all_have_answers = true;
        let entries = reader.by_ref().filter(|entry| is_wanted(entry, only.as_deref()));
        let problem = self.problem;
        pipeline::in_order(
            entries,
            |entry| problem.load(&entry?),
            |Item { label, case, answer }| {
                text.clear();
                label.push(&mut text);
                text.push(0);
                text.extend_from_slice(case.bytes());
                text.extend(answer.iter().flat_map(|answer| [&[0], &*answer.to_bytes()].concat()));
                hash.update(text.len().to_le_bytes());
                hash.update(&text);
                self.total += 1;
                self.all_have_answers &= answer.is_some();
                Ok(ControlFlow::<()>::Continue(()))
            },
        )?;
        if let (0, Some(name)) = (self.total, &only) {
            fail!("{} has no case \"{name}\"", source_name(path));
        }
        self.description = format!("{} of the corpus {}", count(self.total, "case"), source_name(path));
        (self.hash, self.note) = (format!("{:.32x}", hash.finalize()), reader.note());
        self.source = Source::Corpus { path: path.to_owned(), spool, only };
        Ok(())
    }

    /// What the `profile` and `seed` columns say of generated cases.
    pub fn origin(&self) -> Option<Origin> {
        let Source::Generated { profile, seed } = self.source else { return None };
        Some(Origin { profile: profile_label(profile, self.problem.inputs.caps()), seed })
    }

    /// A case that a report names by its seed, or that `stress` saved, is as valid as a new one of ours.
    #[inline]
    pub(super) fn validity(&self, item: &Item) -> Validity {
        let inputs = &self.problem.inputs;
        let is_saved = |name: &str| is_saved_by_stress(Path::new(&format!("{name}.in")), item.answer.is_some());
        inputs.validity(match &item.label {
            _ if item.case.is_stored_guess => Author::Harness,
            Label::Stored(stored) if stored.origin.is_none() && !is_saved(&stored.name) => Author::User,
            _ => inputs.author_of_profiles(),
        })
    }

    #[inline]
    fn make(&self, position: u64) -> Result<Item> {
        let number = self.numbers.as_ref().map_or(position + 1, |numbers| numbers[position as usize]);
        let case = match &self.source {
            Source::Generated { profile, seed } => {
                let draw = Draw::new(profile, *seed, number);
                let mut counts = Counts::default();
                self.problem.generate_counted(&draw, &mut counts).inspect(|_| self.shortfall.note(&draw, counts))
            }
            Source::Seeds(first) => return self.of_seed(first + position),
            Source::Domain(domain) => Ok((domain.case)(number - 1)),
            Source::Corpus { .. } => Err(Error::new("a stored case cannot be made")),
        };
        let case = case.map_err(|error| error.within(format_args!("case {number}")))?;
        Ok(Item { label: Label::Number(number), case, answer: None })
    }

    /// Hands out this process's share, less its first `done` cases.
    pub(super) fn pending(&self, done: u64) -> Result<Box<dyn Iterator<Item = Pending> + Send + '_>> {
        let left = self.share.start + done..self.share.end;
        let Source::Corpus { path, spool, only } = &self.source else {
            return Ok(Box::new(left.map(Pending::Position)));
        };
        let reader = match spool {
            Some(spool) => {
                let rewound = spool.try_clone().and_then(|mut copy| copy.rewind().map(|()| copy));
                Reader::from_stream(
                    &self.problem.expectations(),
                    path,
                    Box::new(rewound.map_err(|cause| Error::io("read", path, cause))?),
                )?
            }
            None => Reader::open(&self.problem.expectations(), path)?,
        };
        let entries = reader.filter(move |entry| is_wanted(entry, only.as_deref())).skip(left.start as usize);
        let ended =
            std::iter::repeat_with(|| Err(Error::new("the corpus changed during the run").within(path.display())));
        Ok(Box::new(left.zip(entries.chain(ended)).map(|(_, entry)| Pending::Stored(Box::new(entry)))))
    }

    /// Makes or loads the case and does `work` on it. An error names the case.
    #[inline]
    pub(super) fn with_item(&self, pending: Pending, work: impl FnOnce(&Item) -> Result<()>) -> Result<()> {
        let item = match pending {
            Pending::Position(position) => self.make(position)?,
            Pending::Stored(entry) => self.problem.load(&(*entry)?)?,
        };
        pipeline::without_panic(|| work(&item)).map_err(|error| error.within(format_args!("case {}", item.label)))
    }
}

fn is_wanted(entry: &Result<Entry>, only: Option<&str>) -> bool {
    entry.as_ref().ok().zip(only).is_none_or(|(entry, name)| entry.stored.name == name)
}

/// A case that a worker has yet to make or load.
pub(super) enum Pending {
    Position(u64),
    Stored(Box<Result<Entry>>),
}

impl Pending {
    #[inline]
    pub fn bytes(&self) -> usize {
        if let Self::Stored(entry) = self { entry.as_ref().as_ref().map_or(0, Entry::size) } else { 0 }
    }
}

/// Keeps a copy of all that is read from a pipe.
struct Tee<R> {
    source: R,
    copy: File,
    length: u64,
}

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.length += length as u64;
        if self.length > SPOOL_LIMIT {
            return Err(io::Error::other(format!(
                "a corpus in a pipe has a limit of {}; use a file",
                byte_size(SPOOL_LIMIT)
            )));
        }
        self.copy.write_all(&buffer[..length])?;
        Ok(length)
    }
}
