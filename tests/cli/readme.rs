use crate::common::{Workdir, has_tools, repository};

fn blocks(language: &str) -> Vec<String> {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    readme
        .split("```")
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .map(str::to_owned)
        .collect()
}

/// CI runs the `cargo` commands and the Python.
#[test]
fn every_command_of_the_readme_works_in_turn() {
    if !has_tools(&["g++"]) {
        return;
    }
    let (workdir, script) = (Workdir::new(), blocks("sh").concat().replace("cargo run --release --", "puzzlefuzz"));
    let commands: Vec<&str> = script.lines().filter(|line| line.starts_with("puzzlefuzz")).collect();
    assert!(commands.len() >= 9);
    workdir.link("examples");
    for command in commands {
        workdir.shell(command).exits(command.contains("exits 1").into());
    }
}

#[test]
fn the_readme_shows_what_stress_prints() {
    if !has_tools(&["g++"]) {
        return;
    }
    let blocks = blocks("console");
    assert_eq!(blocks.len(), 2);
    for block in blocks {
        let (command, shown) = block.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let printed = Workdir::new().link("examples").shell(command).exits(1).stdout;
        for part in shown.split("...\n") {
            assert!(printed.contains(part), "no\n{part}\nin\n{printed}");
        }
    }
}

#[test]
fn the_example_report_opens() {
    Workdir::new().link("reports").run("report reports/example -o page.html").exits(0);
}
