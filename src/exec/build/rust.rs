//! Compiles and links Rust.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use super::dialects::first_accepted;
use super::inputs::{Inputs, listed_in};
use super::native_steps::{Build, Link, Mode, stack_flag};
use super::tool::Tool;
use super::words::on_path;
use super::{Compiled, write};
use crate::Result;
use crate::error::fail;
use crate::exec::Launch;

/// Leaves the executable in `folder`.
pub(super) fn make(build: &Build, file: &Path, folder: &Path) -> Result<Compiled<Inputs>> {
    // rustc links with `cc`, so a Rust user has one.
    let cc = on_path("cc").map(|path| Tool::new(path, Vec::new(), &build.compiler.policy));
    let links = cc.as_ref().map_or(Ok(vec![Link::default()]), |cc| build.links(cc))?;
    let has_edition = build.flags.iter().any(|flag| flag.starts_with("--edition"));
    let editions: &[_] = if has_edition { &[""] } else { &["--edition=2021", "--edition=2024", "--edition=2018"] };
    let rule = folder.join("dependencies");
    let stack = stack_words(build)?;
    let rustc = |edition: &str, emit: &str| {
        let launch =
            build.compiler.launch().writing(folder).with((!edition.is_empty()).then_some(edition)).with(&stack);
        let launch = launch.with(["-Copt-level=3", "-Awarnings", "--cfg=ONLINE_JUDGE", "--crate-name=program"]);
        launch
            .with([joined(&format!("--emit={emit},dep-info="), &rule), joined("--out-dir=", folder)])
            .with(&build.flags)
    };

    let made = match (build.mode, &cc) {
        (Mode::Probe(probe), Some(cc)) => {
            let emit = if build.needs_assembly() { "asm" } else { "obj" };
            let mut made = first_accepted(editions, |edition| {
                build.compile_source(rustc(edition, emit).with(probe.rust_flags).with([file]))
            })?;
            if made.is_ok() {
                made = build.assemble(cc, folder)?;
            }
            if made.is_ok() { link_object(build, &links, folder)? } else { made }
        }
        (Mode::Probe(_), None) => Err("a probe needs cc".to_owned()),
        _ => first_accepted(editions, |edition| {
            compile_and_link(build, rustc(edition, "link").with([file]), &links, folder)
        })?,
    };
    Ok(made.map(|()| Inputs { local: listed_in(&rule, file), system: Vec::new() }))
}

fn compile_and_link(build: &Build, rustc: Launch, links: &[Link], folder: &Path) -> Result<Compiled<()>> {
    let mut refusal = String::new();
    for link in links {
        match build.compile_source(rustc.clone().with(link_words(link)).reading(&link.words))? {
            Ok(()) => return link.mark(folder).map(Ok),
            Err(words) if words.starts_with("error: linker `") => fail!("Rust needs a linker: {words}"),
            Err(words) if words.contains("linking with") => refusal = words,
            refused => return Ok(refused),
        }
    }
    let cause = refusal.lines().find(|line| line.contains("undefined") || line.contains("relocation"));
    Ok(Err(cause.map_or(String::new(), |cause| format!("link error: {}\n", cause.trim())) + &refusal))
}

/// Only rustc knows how to link its library, so an empty crate takes `program.o` in.
fn link_object(build: &Build, links: &[Link], folder: &Path) -> Result<Compiled<()>> {
    let empty = folder.join("program.rs");
    let crates =
        Vec::from_iter(build.flags.windows(2).filter(|pair| pair[0] == "--extern").map(|pair| pair[1].as_str()));
    let names = crates.iter().filter_map(|named| named.split('=').next());
    write(&empty, names.fold("#![no_main]".to_owned(), |text, name| format!("{text} extern crate {name};")))?;
    let launch = build.compiler.launch().with([joined("--out-dir=", folder), joined("-Lnative=", folder)]);
    let launch =
        launch.with(["-Crelocation-model=static", "-Cstrip=symbols", "-ldylib:+verbatim=program.o"]).with([empty]);
    let launch = launch.with(crates.iter().flat_map(|named| ["--extern", named]));
    let launch = launch.with(build.flags.iter().filter(|flag| flag.starts_with("-Ldependency=")));
    let linked = build.link(links, folder, |link| launch.clone().with(link_words(link)));
    let _ = fs::remove_file(folder.join("program.o"));
    linked
}

fn link_words(link: &Link) -> impl Iterator<Item = OsString> {
    link.words.iter().map(|word| joined("-Clink-arg=", word))
}

fn stack_words(build: &Build) -> Result<Option<String>> {
    let Some(bytes) = build.stack_bytes else { return Ok(None) };
    let is_msvc = build.compiler.answer(["-vV"])?.contains("-msvc");
    Ok(Some(format!("-Clink-arg={}", if is_msvc { format!("/STACK:{bytes}") } else { stack_flag(bytes) })))
}

fn joined(start: &str, end: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter([OsStr::new(start), end.as_ref()])
}
