//! Statements: the cost of reading a large saved page, and how that grows.

use std::fs;

use crate::support::{Target, command, measure, medians, puzzlefuzz, report, repository, scratch};

/// What a site puts around a statement: menus, comments and formulas.
const CHROME: &str = "<div class=\"comment\"><a href=\"/profile\">someone</a><p>Is <i>n</i> &le; 10<sup>5</sup> enough for \
    $$$O(n \\log n)$$$?</p><ul><li><span>Reply</span></li></ul></div>\n";

pub fn run() {
    let folder = scratch();
    let statement = fs::read_to_string(repository("examples/best-streak/statement.html")).unwrap();
    for megabytes in [1, 4] {
        let chrome = CHROME.repeat((megabytes << 19) / CHROME.len());
        let page =
            statement.replace("<body>", &format!("<body>{chrome}")).replace("</body>", &format!("{chrome}</body>"));
        fs::write(folder.path().join(format!("{megabytes}.html")), page).unwrap();
    }
    fs::write(folder.path().join("sol.cpp"), "#include <bits/stdc++.h>\nint main() { std::cout << 1; }\n").unwrap();
    let list =
        |page: &str| measure(&mut puzzlefuzz(folder.path(), &format!("list sol.cpp --statement {page}"))).cpu_seconds;
    let [small, large, compile] = medians(5, || {
        [list("1.html"), list("4.html"), measure(&mut command("g++", folder.path(), "-O2 sol.cpp")).cpu_seconds]
    });
    report(
        "reading a page of 1 MB / g++ -O2",
        small / compile,
        Target::AtMost(0.1),
        &format!("{small:.3} s, {compile:.2} s"),
    );
    report("reading a page of 4 MB / one of 1 MB", large / small, Target::AtMost(4.4), &format!("{large:.3} s"));
}
