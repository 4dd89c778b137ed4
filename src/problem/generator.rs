//! The programs that print cases, and the arguments that they are given.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::Tool;
use crate::error::fail;
use crate::text::{excerpt, shell_word};
use crate::{Draw, Error, Result, Rng, interrupt, pipeline};

const SEED: &str = "{seed}";
/// The largest `{size}` where neither a range nor a format gives one.
const USUAL_LARGEST: u64 = 1000;
/// How far above the least size the profiles `small` and `mixed` go.
const SMALL_SPAN: u64 = 4;
const MIXED_SPAN: u64 = 2000;
/// Beside commands that vary, one case in this many comes from a fixed command.
const FIXED_SHARE: u64 = 8;

static SIZE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{size(?::(\d{1,18})\.\.(\d{1,18}))?\}").expect("a valid pattern"));

/// Never empty.
pub(crate) struct Generator {
    commands: Vec<Command>,
}

/// A program and its arguments, in which `{seed}`, `{size}` and `{size:2..50}` stand for numbers. Nothing is added
/// to them, as a testlib generator takes its seed from all of them.
pub(crate) struct Command {
    pub tool: Arc<Tool>,
    pub arguments: Vec<String>,
}

/// A command with its numbers filled in.
pub(crate) struct Call<'a> {
    pub tool: &'a Tool,
    pub arguments: Vec<String>,
    /// Whether we chose a size that the user never said was allowed.
    pub size_is_guessed: bool,
}

impl Generator {
    /// A program whose one argument is the seed.
    pub fn plain(tool: Tool) -> Self {
        Self { commands: vec![Command { tool: Arc::new(tool), arguments: vec![SEED.to_owned()] }] }
    }

    pub fn of_commands(commands: Vec<Command>) -> Option<Self> {
        (!commands.is_empty()).then_some(Self { commands })
    }

    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    pub fn is_plain(&self) -> bool {
        matches!(&self.commands[..], [only] if only.arguments == [SEED])
    }

    /// Whether every command can be asked for a small or a large case.
    pub fn takes_sizes(&self) -> bool {
        self.commands.iter().all(Command::is_sized)
    }

    /// The first command of each program.
    fn first_commands(&self) -> impl Iterator<Item = &Command> {
        let is_first = |&(at, command): &(usize, &Command)| {
            !self.commands[..at].iter().any(|earlier| Arc::ptr_eq(&earlier.tool, &command.tool))
        };
        self.commands.iter().enumerate().filter(is_first).map(|(_, command)| command)
    }

    /// Each program once.
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.first_commands().map(|command| &*command.tool)
    }

    /// What to run for a case of which `tries` versions were rejected. `largest` is the format's largest count.
    pub(super) fn call(&self, draw: &Draw<'_>, tries: u64, largest: Option<u64>, rng: &mut Rng) -> Call<'_> {
        let (fixed, varying): (Vec<_>, Vec<_>) = self.commands.iter().partition(|command| command.is_fixed());
        // A batch begins with the fixed commands, which are often a setter's own tests.
        let is_in_order = draw.size.is_none() && draw.profile == "mixed" && tries == 0;
        let command = match fixed.get((draw.index as usize).wrapping_sub(1)).filter(|_| is_in_order) {
            Some(command) => command,
            None if self.commands.len() == 1 => &self.commands[0],
            None if varying.is_empty() || (!is_in_order && !fixed.is_empty() && rng.below(FIXED_SHARE) == 0) => {
                rng.pick(&fixed)
            }
            None => rng.pick(&varying),
        };
        // It fits any language's `int`.
        let seed = rng.below(1 << 31);
        let (mut size, stated) = (0, command.stated_sizes());
        if command.is_sized() {
            let sizes = stated.clone().unwrap_or(1..=largest.unwrap_or(USUAL_LARGEST));
            size = choose_size(sizes, draw, tries, rng);
        }
        Call { size_is_guessed: command.is_sized() && stated.is_none(), ..command.call(seed, size) }
    }

    /// What to run for exactly this seed. The seed also chooses among several commands, and any size.
    pub(super) fn call_with_seed(&self, seed: u64, largest: Option<u64>) -> Result<Call<'_>> {
        let takes_seed = |command: &&Command| command.arguments.iter().any(|argument| argument.contains(SEED));
        let seeded: Vec<&Command> = self.commands.iter().filter(takes_seed).collect();
        if seeded.is_empty() {
            fail!("no command of the generator takes a seed; write {SEED} among its arguments");
        }
        let command = seeded[(seed % seeded.len() as u64) as usize];
        let sizes = command.stated_sizes().unwrap_or(1..=largest.unwrap_or(USUAL_LARGEST));
        let draw = Draw::new("mixed", seed, 1);
        Ok(command.call(seed, choose_size(sizes, &draw, 0, &mut draw.rng())))
    }

    /// Whether the same arguments give the same case. A generator may take the time for its seed.
    pub(super) fn is_seeded(&self) -> Result<bool> {
        let seeds = if self.commands.len() == 1 { 1..=4 } else { 1..=2 };
        let calls = self.first_commands().flat_map(|command| {
            let (least, most) = command.stated_sizes().map_or((1, 8), RangeInclusive::into_inner);
            seeds.clone().map(move |seed| command.call(seed, most.min(least + 20)))
        });
        let differs = |call: Call<'_>| Ok((call.run()? != call.run()?).then_some(()));
        // A broken generator is reported on the case that it breaks.
        let found = pipeline::find_first(Vec::from_iter(calls), differs);
        Ok(found.or_else(|_| interrupt::check().map(|()| None))?.is_none())
    }
}

/// Mostly small, whatever the range. Each rejection moves the choice away from the end that it came from.
fn choose_size(sizes: RangeInclusive<u64>, draw: &Draw<'_>, tries: u64, rng: &mut Rng) -> u64 {
    let (least, most) = sizes.into_inner();
    let span = match (draw.size, draw.profile) {
        (None, "max") => {
            return least + (((most - least) as f64 * 0.9_f64.powi(tries as i32)) as u64).min(most - least);
        }
        (Some(size), "max") if tries == 0 => return size.clamp(least, most),
        (Some(size), _) => size.saturating_sub(least),
        (None, "small") => SMALL_SPAN,
        (None, _) => MIXED_SPAN,
    };
    let span = span.saturating_add(tries).min(most - least);
    let bits = rng.below(u64::from(u64::BITS - span.leading_zeros()) + 1) + 1;
    least + rng.below((span + 1).min(1 << bits))
}

impl Command {
    /// Whether a text is a command, rather than a path.
    pub fn has_parameters(text: &str) -> bool {
        text.contains(SEED) || text.contains("{size")
    }

    /// Splits it as a shell would. `tool` makes the program at a path, which is shared with any `earlier` command.
    pub fn parse(text: &str, earlier: &[Self], tool: impl FnOnce(&str) -> Tool) -> Result<Self> {
        let words = shlex::split(text).unwrap_or_default();
        let Some((path, arguments)) = words.split_first() else {
            fail!("write a program and its arguments, as in \"gen.py 10 {SEED}\", and close any quotes")
        };
        for argument in arguments {
            let is_mistyped = SIZE.replace_all(argument, "").replace(SEED, "").contains(['{', '}']);
            if is_mistyped || sizes_in(argument).is_some_and(|sizes| sizes.is_empty()) {
                let argument = excerpt(argument);
                fail!("\"{argument}\" is no parameter; write {SEED}, {{size}}, or a range as in {{size:2..50}}");
            }
        }
        let tool = tool(path);
        let known = earlier.iter().map(|command| &command.tool).find(|known| known.path == tool.path);
        Ok(Self { tool: known.cloned().unwrap_or_else(|| Arc::new(tool)), arguments: arguments.to_vec() })
    }

    pub fn is_sized(&self) -> bool {
        self.arguments.iter().any(|argument| SIZE.is_match(argument))
    }

    /// Whether it has no parameter, and so stands for one case.
    pub fn is_fixed(&self) -> bool {
        !self.is_sized() && !self.arguments.iter().any(|argument| argument.contains(SEED))
    }

    fn stated_sizes(&self) -> Option<RangeInclusive<u64>> {
        self.arguments.iter().find_map(|argument| sizes_in(argument)).filter(|sizes| !sizes.is_empty())
    }

    pub fn call(&self, seed: u64, size: u64) -> Call<'_> {
        let fill = |argument: &String| SIZE.replace_all(argument, size.to_string()).replace(SEED, &seed.to_string());
        Call { tool: &self.tool, arguments: self.arguments.iter().map(fill).collect(), size_is_guessed: false }
    }
}

fn sizes_in(argument: &str) -> Option<RangeInclusive<u64>> {
    let range = |size: Captures<'_>| Some(size.get(1)?.as_str().parse().ok()?..=size.get(2)?.as_str().parse().ok()?);
    SIZE.captures_iter(argument).find_map(range)
}

impl Call<'_> {
    /// Its arguments, as a shell takes them.
    pub fn words(&self) -> String {
        Vec::from_iter(self.arguments.iter().map(|argument| shell_word(argument))).join(" ")
    }

    /// Adds the arguments to an error.
    pub(super) fn explain(&self, error: Error) -> Error {
        match self.arguments.len() {
            0 => error,
            1 => error.noting(format_args!("Its argument was {}.", self.words())),
            _ => error.noting(format_args!("Its arguments were {}.", self.words())),
        }
    }

    /// What the generator prints.
    pub fn run(&self) -> Result<Vec<u8>> {
        self.tool.generate(&self.arguments).map_err(|error| self.explain(error))
    }
}
