//! Puts the problem's own programs behind scripts that follow Kattis's conventions.

use std::path::PathBuf;

use walkdir::WalkDir;

use super::sources::Sources;
use super::{File, MOST_FILE_BYTES, Version};
use crate::error::fail;
use crate::problem::{Answers, CheckerScale, Convention, Tool, Worth, is_allowed_name, mended_script};
use crate::text::{read_bytes, shell_word};
use crate::{Error, Result};

const BUILD_START: &str = "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n";
const RUN_START: &str = "#!/bin/sh\nhere=$(dirname \"$0\")\n";
const OUTPUT_VALIDATOR_START: &str = r#"input=$1 answer=$2 feedback=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"#;
/// A testlib program says "points X" with status 7, or "partially correct (N)" with any status, even 0.
const READ_POINTS: &str = r#"status=$?
cat "$work/said" >> "$feedback/judgemessage.txt"
points=$(sed -n 's/^partially correct (\([0-9]*\).*/\1/p' "$work/said" | tail -n 1)
if [ $status = 7 ]; then points=$(sed -n 's/^points \([^ ]*\).*/\1/p' "$work/said" | tail -n 1); fi
"#;

/// Where partial credit counts, the judge passes the test's worth as the first flag.
const READ_WORTH: &str = "rule=${1%%=*} worth=${1#*=} share=1\nshift\n";
/// A Kattis validator of the problem's own has left its credit in the folder for feedback.
const READ_CREDIT: &str = r#"if [ -f "$feedback/score_multiplier.txt" ]; then share=$(cat "$feedback/score_multiplier.txt"); fi
rm -f "$feedback/score_multiplier.txt"
if [ $rule = whole ]; then
    rm -f "$feedback/score.txt"
    awk -v share="$share" 'BEGIN { exit !(share >= 1) }' || exit 43
fi
"#;
const WRITE_SCORE: &str = r#"[ -f "$feedback/score.txt" ] ||
    awk -v share="$share" -v worth="$worth" 'BEGIN { printf "%.12g\n", share * worth }' > "$feedback/score.txt"
"#;
const WRITE_MULTIPLIER: &str = r#"[ $rule = whole ] || [ -f "$feedback/score.txt" ] || echo "$share" > "$feedback/score_multiplier.txt"
"#;

/// How the output validator passes partial credit on to the judge.
#[derive(Clone, Copy)]
pub(super) struct Crediting {
    pub version: Version,
    pub scale: CheckerScale,
    /// What the checker gives an expected answer, if it scores that too.
    pub full: Option<f64>,
}

impl Crediting {
    pub fn flag(worth: Worth) -> String {
        format!("{}={}", if worth.takes_credit { "share" } else { "whole" }, worth.passed)
    }

    /// Lines that set `share` from what a testlib or CMS program said, and exit if that is nothing.
    fn read_share(self, acceptance: Acceptance) -> String {
        let of_points = match (self.scale, self.full) {
            (CheckerScale::Percent, _) => "points / 100".to_owned(),
            (CheckerScale::ShareUpToOne, Some(full)) => format!("points / {full}"),
            (CheckerScale::ShareUpToOne, None) => "(points <= 1 ? points : worth > 0 ? points / worth : 0)".to_owned(),
            (CheckerScale::Points, _) => "(worth > 0 ? points / worth : 1)".to_owned(),
        };
        let (read, share) = match acceptance {
            Acceptance::PrintedScore { full, .. } => (
                "[ $status = 0 ] || exit 43\npoints=$(awk 'NF { print $1; exit }' \"$work/printed\")\n",
                format!("points / {full}"),
            ),
            Acceptance::Status { .. } => {
                ("", format!("points == \"\" ? status == 0 : status == 7 ? {of_points} : points / 100"))
            }
        };
        format!(
            "{read}share=$(awk -v points=\"$points\" -v status=$status -v worth=\"$worth\" \\\n    \
             'BEGIN {{ s = {share}; printf \"%.12g\", (s < 0 ? 0 : s > 1 ? 1 : s) }}')\n[ \"$share\" != 0 ] || exit 43\n"
        )
    }
}

/// What a checker or interactor must say to accept.
#[derive(Clone, Copy)]
pub(super) enum Acceptance {
    /// Its status, or one of these numbers of points.
    Status { full_points: &'static [u32] },
    /// It prints a score, as a checker of CMS does.
    PrintedScore { full: f64, answer_comes_first: bool },
}

/// Where a program gets its own arguments from.
pub(super) enum Arguments {
    /// The same on every test.
    Fixed(Vec<String>),
    /// The judge passes each test's.
    FromJudge,
}

/// A folder with a `build` and a `run` script, which the format allows for any validator.
pub(super) struct Wrapper {
    place: String,
    files: Vec<File<'static>>,
    build: String,
    run: String,
    /// The files that it was made from.
    pub origins: Vec<PathBuf>,
    pub crediting: Option<Crediting>,
}

impl Arguments {
    fn words(&self) -> String {
        match self {
            Self::Fixed(words) => words.iter().map(|word| format!(" {}", shell_word(word))).collect(),
            Self::FromJudge => " \"$@\"".to_owned(),
        }
    }
}

impl Wrapper {
    pub fn new(place: String) -> Self {
        Self {
            place,
            files: Vec::new(),
            build: BUILD_START.to_owned(),
            run: RUN_START.to_owned(),
            origins: Vec::new(),
            crediting: None,
        }
    }

    fn add_files(&mut self, files: Vec<File<'static>>) -> Result<()> {
        // BAPCtools allows no folder for each program, so an interactor and a checker share one.
        for file in files {
            match self.files.iter().find(|known| known.path == file.path) {
                Some(known) if known.bytes != file.bytes => {
                    fail!("the interactor and the checker have different files for {}; rename one", file.path)
                }
                Some(_) => {}
                None => self.files.push(file),
            }
        }
        Ok(())
    }

    /// Adds a program, and gives the command that starts it.
    fn add_sources(&mut self, role: &str, sources: Sources) -> Result<String> {
        let (build, run) = sources.commands(role)?;
        self.build += &build;
        self.origins.extend(sources.origins());
        self.add_files(sources.into_files(&self.place)).map(|()| run)
    }

    fn add_tool(&mut self, tool: &Tool) -> Result<String> {
        let has_scripts = |folder: &&PathBuf| folder.join("build").is_file() || folder.join("run").is_file();
        let Some(folder) = tool.origin.as_ref().filter(has_scripts) else {
            return self.add_sources(tool.role.as_str(), Sources::read(&tool.path, &tool.toolchain)?);
        };
        // Its own scripts keep their work, under other names than ours.
        let is_wanted =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || is_allowed_name(&entry.file_name().to_string_lossy());
        let mut files = Vec::new();
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let path = entry.map_err(|cause| Error::io("read", folder, cause.into()))?.into_path();
            let Some(name) = path.strip_prefix(folder).ok().filter(|_| path.is_file()) else { continue };
            let bytes = read_bytes(&path, MOST_FILE_BYTES)?;
            let bytes = mended_script(name, &bytes).unwrap_or(bytes);
            let is_executable = bytes.starts_with(b"#!") || bytes.starts_with(b"\x7fELF");
            let name = name.to_string_lossy().replace('\\', "/");
            let name = if name == "build" || name == "run" { format!("own_{name}") } else { name };
            files.push(File { is_executable, ..File::new(format!("{}/{name}", self.place), bytes) });
            self.origins.push(path);
        }
        self.add_files(files)?;
        self.build += "mv run our_run\nif [ -f own_run ]; then mv own_run run; fi\n\
                       if [ -f own_build ]; then chmod +x own_build; ./own_build; fi\n\
                       mv run own_run\nmv our_run run\nchmod +x own_run\n";
        Ok("\"$here/own_run\"".to_owned())
    }

    pub fn finish(mut self) -> Vec<File<'static>> {
        for (name, text) in [("build", self.build), ("run", self.run)] {
            self.files
                .push(File { is_executable: true, ..File::new(format!("{}/{name}", self.place), text.into_bytes()) });
        }
        self.files
    }

    pub fn add_validator(&mut self, tool: &Tool, arguments: &Arguments) -> Result<()> {
        let command = self.add_tool(tool)? + &arguments.words();
        self.run += &match tool.convention {
            Convention::Kattis => format!("exec {command}\n"),
            Convention::Testlib | Convention::AtCoder => format!("{command} && exit 42\nexit 43\n"),
        };
        Ok(())
    }

    pub fn add_grader(&mut self, tool: &Tool) -> Result<()> {
        let command = self.add_tool(tool)?;
        self.run += &format!("exec {command} \"$@\"\n");
        Ok(())
    }

    /// `arguments` are those of `compare.py`, after the answer's file.
    pub fn add_comparison(&mut self, arguments: &[String]) -> Result<()> {
        let command = self.add_sources("checker", Sources::of_python("compare", include_str!("compare.py")))?;
        self.run += &format!("exec {command} \"$2\" {}\n", arguments.join(" "));
        Ok(())
    }

    pub fn add_comparison_of_values(&mut self, answers: &Answers) -> Result<()> {
        let command = self.add_sources("checker", Sources::of_python("values", include_str!("values.py")))?;
        let flags = [(answers.is_of_calls, " calls"), (answers.is_counted, " counted")];
        let flags = String::from_iter(flags.into_iter().filter_map(|(applies, flag)| applies.then_some(flag)));
        self.run += &format!(
            "exec {command} \"$2\" {} {} {}{flags}\n",
            answers.free_depth(),
            answers.absolute,
            answers.relative
        );
        Ok(())
    }

    /// A judge calls it with the input, the answer and a folder for feedback. It accepts if all these programs do.
    pub fn add_judges(
        &mut self,
        interactor: Option<&Tool>,
        checker: Option<(&Tool, Acceptance)>,
        arguments: impl Fn(&Tool) -> Arguments,
    ) -> Result<()> {
        self.run += OUTPUT_VALIDATOR_START;
        if self.crediting.is_some() {
            self.run += READ_WORTH;
        }
        if let Some(interactor) = interactor {
            self.add_judge(interactor, "", Acceptance::Status { full_points: &[1, 100] }, &arguments(interactor))?;
        } else {
            self.run += "cat > \"$work/output\"\n";
        }
        if let Some((checker, acceptance)) = checker {
            self.add_judge(checker, " < \"$work/output\" > \"$work/printed\"", acceptance, &arguments(checker))?;
        }
        if let Some(Crediting { version, .. }) = self.crediting {
            self.run += READ_CREDIT;
            self.run += if version == Version::Legacy { WRITE_SCORE } else { WRITE_MULTIPLIER };
        }
        self.run += "exit 42\n";
        Ok(())
    }

    /// Adds lines that exit unless the program accepts.
    fn add_judge(&mut self, tool: &Tool, streams: &str, acceptance: Acceptance, arguments: &Arguments) -> Result<()> {
        let command = self.add_tool(tool)?;
        let arguments = arguments.words();
        if tool.convention == Convention::Kattis {
            let call = format!("{command} \"$input\" \"$answer\" \"$feedback\"{arguments}{streams}");
            self.run += &format!("{call}\nstatus=$?\n[ $status = 42 ] || exit $status\n");
            return Ok(());
        }
        let files = match acceptance {
            Acceptance::PrintedScore { answer_comes_first: true, .. } => r#""$input" "$answer" "$work/output""#,
            _ => r#""$input" "$work/output" "$answer""#,
        };
        self.run +=
            &format!("touch \"$work/output\"\n{command} {files}{arguments}{streams} 2> \"$work/said\"\n{READ_POINTS}");
        // Status 3 is how a testlib checker says that it has failed itself.
        self.run += "[ $status != 3 ] || [ -n \"$points\" ] || exit 1\n";
        if let Some(crediting) = self.crediting {
            self.run += &crediting.read_share(acceptance);
            return Ok(());
        }
        self.run += &match acceptance {
            Acceptance::Status { full_points } => {
                let is_full = Vec::from_iter(full_points.iter().map(|full| format!("points == {full}"))).join(" || ");
                let is_full = if is_full.is_empty() { "0" } else { &is_full };
                format!(
                    "if [ -n \"$points\" ]; then\n    awk -v points=\"$points\" 'BEGIN {{ exit !({is_full}) }}' || exit 43\n\
                     else\n    [ $status = 0 ] || exit 43\nfi\n"
                )
            }
            Acceptance::PrintedScore { full, .. } => format!(
                "[ $status = 0 ] || exit 43\n\
                 awk 'NF {{ score = $1; exit }} END {{ exit !(score + 0 >= {full}) }}' \"$work/printed\" || exit 43\n"
            ),
        };
        Ok(())
    }
}
