//! The first page of `--help`, with the commands grouped by who uses them.

use clap::Command;

const GROUPS: [(&str, &[&str]); 4] = [
    ("For contestants", &["test", "stress", "init", "solve"]),
    ("For problem setters", &["gen", "validate", "grade", "verify", "export"]),
    ("For teachers, researchers and heuristic contests", &["run", "eval", "compare", "report", "merge"]),
    ("Other commands", &["list", "suite", "artifact", "completions"]),
];

const EXAMPLES: &str = "\
Examples:
  puzzlefuzz test sol.cpp                    run the samples beside it
  puzzlefuzz stress sol.cpp                  look for a case that it fails
  puzzlefuzz stress dice-yut my.cpp          the same for a built-in puzzle
  puzzlefuzz run                             cross-check the built-in solvers
  puzzlefuzz run tag-chess --program sols/   judge a folder of solutions
  puzzlefuzz eval problems/ students/        judge many submissions, for a scoreboard
  puzzlefuzz gen tag-chess -n 50 -o tests/   write .in and .ans files
  puzzlefuzz init my-puzzle                  start a puzzle of your own

Exit status: 0 pass; 1 fail; 3 undecided, as the result rests on an assumption;
2 bad usage, bad input or a failure of puzzlefuzz.";

/// clap has headings for options, but none for subcommands.
pub(super) fn grouped(command: Command) -> Command {
    let style = *command.get_styles().get_header();
    let mut groups = String::new();
    for (heading, names) in GROUPS {
        groups += &format!("{style}{heading}:{style:#}\n");
        for subcommand in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
            groups += &format!("  {:13}{about}\n", subcommand.get_name());
        }
        groups.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{style}Options:{style:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template).after_help(EXAMPLES)
}
