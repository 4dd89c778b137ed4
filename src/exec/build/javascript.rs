//! Prepares JavaScript for Node.js.

use std::path::{Component, Path, PathBuf};

use super::cache::Cache;
use super::digest::Digest;
use super::scan;
use super::script::{Bundle, Module};
use super::tool::Tool;
use super::{BuildMode, Compiled, Language, Source, Toolchain, judge_launch, pattern, write};
use crate::exec::{Launch, Policy, Program};
use crate::{Result, text};

/// Node.js crashes if it is promised more than the system gives its main thread.
const MOST_STACK_KIB: u64 = if cfg!(windows) {
    7 << 10
} else if cfg!(target_os = "macos") {
    56 << 10
} else {
    1 << 20
};
const BLOCKING_OUTPUT: &str = include_str!("blocking_output.cjs");

pub(super) fn build(
    source: &Source,
    tools: &Toolchain,
    memory_bytes: u64,
    fingerprint: &mut Digest,
) -> Result<Compiled<Program>> {
    let node = Tool::find(
        Language::JavaScript,
        "--node",
        tools.node.as_deref(),
        &["node", "nodejs"],
        &Policy::new(&tools.sandbox)?,
    )?;
    let gather = |extension| {
        let bundle = Bundle::gather(source, extension, &node.policy, |text, importer| {
            Ok(imports(text, &source.folder, importer))
        });
        bundle.map(|bundle| bundle.decoded(|bytes| text::decode(bytes).into_owned().into()))
    };
    let may_be_module = pattern(r"(?-u)\b(?:import|export|await)\b").is_match(&source.text);
    let check = (may_be_module || !tools.skips_syntax_check).then_some(|_: &Path| node.launch().with(["--check"]));
    let store = |bundle: &Bundle| bundle.store(source, &node, check);
    let is_module = pattern(r#"(?m)^import(?-u:\b)[^(\n]*["']"#).is_match(&source.text)
        || source.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mjs"));
    let mut bundle = gather(if is_module { "mjs" } else { "cjs" })?;
    bundle.add_to(fingerprint);
    let mut stored = store(&bundle)?;
    // Only a parser can tell every module, such as one with an `await` at its top level.
    if stored.is_err() && !is_module && may_be_module {
        bundle = gather("mjs")?;
        stored = store(&bundle)?;
    }
    let stack = (tools.mode != BuildMode::UsualStack)
        .then(|| format!("--stack-size={}", (memory_bytes / 1024 * 7 / 8).min(MOST_STACK_KIB)));
    let launch = with_blocking_output(judge_launch(node.policy.clone(), [&node.path]))?.with(stack);
    let launch = launch.with([&format!("--max-old-space-size={}", memory_bytes >> 20), "--preserve-symlinks-main"]);
    Ok(stored.map(|folder| {
        bundle.program(source, &folder, launch.with(&node.flags).with([&bundle.main]).reading([&folder]))
    }))
}

/// Adds what Node.js needs to print as it does on a judge.
pub(super) fn with_blocking_output(node: Launch) -> Result<Launch> {
    let name = "blocking_output.cjs";
    let fill = |folder: &Path| write(&folder.join(name), BLOCKING_OUTPUT).map(Ok);
    let folder = Cache::open()?.entry(Digest::default().add(BLOCKING_OUTPUT), fill)?.map_err(crate::Error::new)?;
    Ok(node.with(["--require"]).with([folder.join(name)]).reading([folder]))
}

/// The files that `require("./x")` and `from "./x"` could mean, in a file of the folder `importer`.
fn imports(text: &str, folder: &Path, importer: &Path) -> Vec<Module> {
    let mentions = pattern(r#"(?:require|import|from)\s*\(?\s*["'](\.\.?/[^"'\n]+)["']"#);
    let below_folder = |path: PathBuf| {
        path.components().try_fold(PathBuf::new(), |mut plain, part| match part {
            Component::ParentDir => plain.pop().then_some(plain),
            Component::Normal(name) => Some(plain.join(name)),
            _ => Some(plain),
        })
    };
    let code = scan::without_comments(text, Language::JavaScript);
    let spellings = mentions
        .captures_iter(&code)
        .flat_map(|found| ["", ".js", ".json", "/index.js"].map(|ending| format!("{}{ending}", &found[1])));
    spellings.filter_map(|path| Some((folder.to_owned(), below_folder(importer.join(path))?))).collect()
}
