//! Puts programs into a package: solutions as they are, and the problem's own behind scripts that speak Kattis's way.

use std::path::{Path, PathBuf};

use regex::Regex;

use super::{File, Version};
use crate::error::fail;
use crate::exec::Language;
use crate::problem::{Convention, Problem, Tool};
use crate::text::{read_bytes, shell_word};
use crate::{Error, Result};

const MOST_BYTES: usize = 16 << 20;
const RUN_START: &str = "#!/bin/sh\nhere=$(dirname \"$0\")\n";
/// Status 3 is how a testlib checker says that it has failed itself.
const TRANSLATE: &str = "case $? in\n    0) exit 42 ;;\n    3) exit 1 ;;\n    *) exit 43 ;;\nesac\n";

fn pattern(text: &str) -> Result<Regex> {
    Regex::new(text).map_err(Error::new)
}

/// A name with only the characters that the format allows.
pub(super) fn plain_name(name: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    let name: String =
        name.chars().map(|character| if is_plain(character) { character } else { '_' }).take(80).collect();
    Some(name.trim_matches(['_', '-'])).filter(|name| !name.is_empty()).unwrap_or("program").to_owned()
}

/// A program's files. The first is its own, and the rest are the headers and modules that it uses.
pub(super) struct Sources {
    language: &'static str,
    pub stem: String,
    files: Vec<(String, Vec<u8>)>,
}

impl Sources {
    pub fn read(problem: &Problem<'_>, path: &Path) -> Result<Self> {
        let Some(language) = Language::of_file(path).map(|language| language.name()) else {
            fail!("{} is not source, and a package can hold nothing else", path.display())
        };
        let bytes = read_bytes(path, MOST_BYTES)?;
        let stem = plain_name(&path.file_stem().unwrap_or_default().to_string_lossy());
        let text = String::from_utf8_lossy(&bytes).into_owned();
        // Java starts the class that the file is named for.
        let classes = [r"(?m)^public\s+(?:final\s+)?class\s+(\w+)", r"(?s).*\nclass\s+(\w+).*void\s+main"];
        let class =
            classes.iter().find_map(|class| Some(pattern(class).ok()?.captures(&format!("\n{text}"))?[1].to_owned()));
        let extension = if language == "C++" {
            "cpp".into()
        } else {
            path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
        };
        let mut files =
            vec![(format!("{}.{extension}", class.filter(|_| language == "Java").as_ref().unwrap_or(&stem)), bytes)];

        let folder = std::path::absolute(crate::files::parent(path)).map_err(|cause| Error::io("find", path, cause))?;
        let (mention, ending, places): (_, _, Vec<PathBuf>) = match language {
            "C" | "C++" => {
                let above = folder.ancestors().filter(|above| above.parent().is_some() && *above != Path::new("/usr"));
                let places =
                    above.flat_map(|above| ["", "include", "ac-library", "testlib"].map(|place| above.join(place)));
                (
                    r#"(?m)^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]*[./][^>"\n]*)"#,
                    "",
                    places.chain(problem.material.include_folders.clone()).collect(),
                )
            }
            "Python" => (r"(?m)^[ \t]*(?:from|import)[ \t]+(\w+)", ".py", vec![folder]),
            _ => return Ok(Self { language, stem, files }),
        };
        let (mention, mut done) = (pattern(mention)?, 0);
        while let Some((_, bytes)) = files.get(done) {
            let names: Vec<String> = mention
                .captures_iter(&String::from_utf8_lossy(bytes))
                .map(|found| format!("{}{ending}", &found[1]))
                .collect();
            for name in names {
                let found = places.iter().map(|place| place.join(&name)).find(|found| found.is_file());
                let Some(found) = found.filter(|_| files.iter().all(|(known, _)| *known != name)) else { continue };
                if !Path::new(&name).components().all(|part| matches!(part, std::path::Component::Normal(_))) {
                    fail!(
                        "{} includes {name}, which a package cannot keep there; put it beside the source",
                        path.display()
                    );
                }
                files.push((name, read_bytes(&found, MOST_BYTES)?));
            }
            done += 1;
        }
        Ok(Self { language, stem, files })
    }

    pub fn python(stem: &str, text: String) -> Self {
        Self { language: "Python", stem: stem.to_owned(), files: vec![(format!("{stem}.py"), text.into())] }
    }

    /// As a submission at `place`, which has no extension: one file if that will do, and else a folder.
    pub fn submission(mut self, place: &str, version: Version) -> Vec<File> {
        if self.files.len() == 1 && self.language != "Java" {
            let (name, bytes) = self.files.remove(0);
            return vec![File::new(format!("{place}.{}", name.rsplit('.').next().unwrap_or_default()), bytes)];
        } else if self.language == "Python" {
            self.files[0].0 = if version == Version::Legacy { "main.py" } else { "__main__.py" }.to_owned();
        }
        self.files.into_iter().map(|(name, bytes)| File::new(format!("{place}/{name}"), bytes)).collect()
    }

    /// The shell commands that build it and start it. `role` names its executable.
    fn commands(&self, role: &str) -> Result<(String, String)> {
        let main = &self.files[0].0;
        let compiled = |compiler: &str, libraries| {
            (format!("{compiler} -o {role}.bin {main}{libraries}\n"), format!("\"$here/{role}.bin\""))
        };
        let script = |interpreter: &str| (String::new(), format!("{interpreter} \"$here/{main}\""));
        Ok(match self.language {
            "C" => compiled("gcc -O2 -I.", " -lm"),
            "C++" => compiled("g++ -O2 -std=gnu++20 -I.", ""),
            "Rust" => compiled("rustc -O --edition=2021", ""),
            "Python" => script("python3"),
            "JavaScript" => script("node"),
            "Java" => (
                format!("javac -encoding UTF-8 {main}\n"),
                format!("java -Xss64m -cp \"$here\" {}", main.trim_end_matches(".java")),
            ),
            other => fail!(
                "a validator, checker or interactor in {other} cannot be exported; write it in C, C++, Java, JavaScript, Python or Rust"
            ),
        })
    }
}

/// A folder with a `build` and a `run` script, which the format allows for any validator.
pub(super) struct Wrapper {
    place: String,
    files: Vec<File>,
    build: String,
}

impl Wrapper {
    pub fn new(place: String) -> Self {
        Self { place, files: Vec::new(), build: "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n".to_owned() }
    }

    /// Adds a program, and gives the command that runs it with these arguments.
    pub fn add(&mut self, role: &str, sources: Sources, arguments: &str) -> Result<String> {
        let (build, run) = sources.commands(role)?;
        self.build += &build;
        // BAPCtools allows no folder for each program, so an interactor and a checker share one.
        for (name, bytes) in sources.files {
            let file = File::new(format!("{}/{name}", self.place), bytes);
            match self.files.iter().find(|known| known.path == file.path) {
                Some(known) if known.bytes != file.bytes => {
                    fail!("the interactor and the checker have different files called {name}; rename one")
                }
                Some(_) => {}
                None => self.files.push(file),
            }
        }
        Ok(format!("{run} {arguments}").trim_end().to_owned())
    }

    fn add_tool(&mut self, problem: &Problem<'_>, tool: &Tool, arguments: &str) -> Result<String> {
        if tool.arguments_for.is_some() {
            fail!("{} takes other arguments for each group of tests, which an export cannot keep", tool.name());
        }
        let own: String = tool.arguments.iter().map(|word| format!(" {}", shell_word(word))).collect();
        self.add(tool.role.as_str(), Sources::read(problem, &tool.path)?, format!("{arguments}{own}").trim_start())
    }

    pub fn finish(mut self, run: &str) -> Vec<File> {
        for (name, text) in [("build", self.build), ("run", format!("{RUN_START}{run}"))] {
            self.files.push(File { is_executable: true, ..File::new(format!("{}/{name}", self.place), text) });
        }
        self.files
    }

    pub fn validator(mut self, problem: &Problem<'_>, tool: &Tool) -> Result<Vec<File>> {
        let command = self.add_tool(problem, tool, "")?;
        Ok(self.finish(&if tool.convention == Convention::Kattis {
            format!("exec {command}\n")
        } else {
            format!("{command} && exit 42\nexit 43\n")
        }))
    }

    /// A judge calls it with the input, the answer and a folder for feedback.
    pub fn output_validator(
        mut self,
        problem: &Problem<'_>,
        interactor: Option<&Tool>,
        checker: Option<&Tool>,
    ) -> Result<Vec<File>> {
        const MESSAGE: &str = "2>> \"$3/judgemessage.txt\"";
        let (mut run, tools) = (
            "output=$(mktemp)\ntrap 'rm -f \"$output\"' EXIT\n".to_owned(),
            Vec::from_iter(interactor.into_iter().chain(checker)),
        );
        run += if interactor.is_none() { "cat > \"$output\"\n" } else { "" };
        for (at, tool) in tools.iter().enumerate() {
            let is_last = at + 1 == tools.len();
            run += &match tool.convention {
                Convention::Kattis => {
                    let source = if interactor.is_some() && at == 0 { "" } else { " < \"$output\"" };
                    let command = self.add_tool(problem, tool, "\"$1\" \"$2\" \"$3\"")?;
                    format!(
                        "{command}{source}\nstatus=$?\n{}exit $status\n",
                        if is_last { "" } else { "[ $status = 42 ] || " }
                    )
                }
                Convention::Testlib => {
                    let command = self.add_tool(problem, tool, "\"$1\" \"$output\" \"$2\"")?;
                    format!("{command} {MESSAGE}{}{TRANSLATE}", if is_last { "\n" } else { " || " })
                }
            };
        }
        Ok(self.finish(&run))
    }
}
