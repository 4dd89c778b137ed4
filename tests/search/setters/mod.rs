//! A setter's job on a puzzle file: mutants, the strong set, `verify` and `export`.

mod export;
mod kattis;
mod mutants;
mod stored;
mod verify;

use crate::common::Workdir;

const INPUT: &str = "input = '''\nn:1..2000\na:-10^9..10^9 * n\n'''";
/// The largest sum of a run of values, or 0.
const RIGHT: &str = r#"#include <stdio.h>
int main(void) {
    int n;
    long long best = 0, sum = 0, value;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        scanf("%lld", &value);
        sum += value;
        if (sum < 0) {
            sum = 0;
        }
        if (sum > best) best = sum;
    }
    printf("%lld\n", best);
    return 0;
}
"#;

/// A puzzle with these further keys, two wrong programs beside it, and three weak tests in `tests.csv`.
fn puzzle(keys: &str) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("p.toml", format!("name = 'runs'\nreference = 'right.c'\ntime_limit = '100ms'\n{INPUT}\n{keys}"));
    workdir.write("right.c", RIGHT);
    workdir.write("narrow.c", RIGHT.replace("sum += value", "sum = (int)(sum + value)"));
    workdir.write("slow.c", RIGHT.replace("    printf", "    for (volatile int wait = n > 3; wait;) {}\n    printf"));
    workdir.write("tests.csv", "case,input,answer\none,1 5,5\ntwo,2 2 3,5\nthree,3 1 2 4,7\n");
    workdir
}
