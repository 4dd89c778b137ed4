//! A puzzle's own programs start warm too, and get each case's arguments.

use std::collections::BTreeSet;

use crate::common::{Workdir, column, has_tools};

/// Each prints its argument, and then the id of its JVM or its parent.
const GENERATORS: [(&str, &str, &str); 4] = [
    (
        "gcc",
        "g.c",
        "#include <stdio.h>\n#include <unistd.h>\nint main(int n, char **v) { printf(\"%s %d\", v[1], getppid()); }",
    ),
    (
        "rustc",
        "g.rs",
        "fn main() { print!(\"{} {}\", std::env::args().nth(1).unwrap(), std::os::unix::process::parent_id()) }",
    ),
    ("python3", "g.py", "import os, sys\nprint(sys.argv[1], os.getppid())"),
    (
        "javac",
        "g.java",
        "class G { public static void main(String[] a) throws Exception {
            System.out.println(a[0] + ' ' + new java.io.File(\"/proc/self\").getCanonicalFile().getName()); } }",
    ),
];

#[test]
fn a_generator_gets_the_same_seeds_warm_as_cold() {
    let workdir = Workdir::new();
    workdir.write("echo", "#!/bin/sh\necho $1 0\n");
    workdir.shell("cp echo cold && chmod +x cold").exits(0);
    let generate = |generator: &str| {
        workdir.write("p.toml", format!("name = 'p'\nreference = 'cold'\ngenerator = '{generator}'"));
        let rows = workdir.run("gen p.toml -n 5 -j 1").exits(0).rows();
        let halves = column(&rows, "input").into_iter().map(|input| input.split_once(' ').unwrap());
        halves.map(|(seed, server)| (seed.to_owned(), server.to_owned())).collect::<(Vec<_>, BTreeSet<_>)>()
    };
    let (cold_seeds, _) = generate("cold");
    assert_eq!(BTreeSet::from_iter(&cold_seeds).len(), 5);
    for (_, file, source) in GENERATORS.into_iter().filter(|(tool, ..)| has_tools(&[tool])) {
        workdir.write(file, source);
        let (seeds, servers) = generate(file);
        assert_eq!((&seeds, servers.len()), (&cold_seeds, 1), "{file}");
    }
}
