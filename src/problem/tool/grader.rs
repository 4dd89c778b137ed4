//! A Kattis package's own program for the verdict and the points of a group.

use std::ffi::OsString;

use super::Tool;
use crate::exec::Job;
use crate::text::excerpt;
use crate::{Result, Verdict};

impl Tool {
    /// It reads a verdict and points for each member of the group, and prints the group's.
    pub fn grade(&self, arguments: &[String], members: &[(Verdict, f64)]) -> Result<(Verdict, f64)> {
        let line = |&(verdict, points): &(Verdict, f64)| match verdict {
            Verdict::Ac | Verdict::Wa | Verdict::Tle => format!("{verdict} {points:?}\n"),
            _ => format!("RTE {points:?}\n"),
        };
        let input: String = members.iter().map(line).collect();
        let arguments = Vec::from_iter(arguments.iter().map(OsString::from));
        let run =
            self.succeeded(self.run(Job { arguments: &arguments, stdin: input.as_bytes(), ..Job::default() })?)?;
        let printed = String::from_utf8_lossy(&run.stdout);
        let read = || {
            let (verdict, points) = printed.trim().split_once(char::is_whitespace)?;
            let verdict = if verdict == "RTE" { Verdict::Re } else { Verdict::named(verdict)? };
            Some((verdict, points.trim().parse().ok().filter(|points: &f64| points.is_finite())?))
        };
        let said = excerpt(printed.trim());
        read().ok_or_else(|| self.failure(format_args!("it printed \"{said}\", and no verdict with points")))
    }
}
