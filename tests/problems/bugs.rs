//! Planted bugs over many shapes of input, each with the size of its smallest failing case.

use puzzlefuzz::{Attempt, Draw, Format, Input};

pub struct Bug {
    pub name: &'static str,
    pub format: &'static str,
    pub fails: fn(&Input) -> bool,
    /// In tokens, with each letter of a string as one.
    pub smallest: usize,
}

pub struct Shrinking {
    pub reached_smallest: usize,
    pub median_attempts: usize,
    pub missed: Option<Input>,
}

fn size(input: &Input) -> usize {
    input.as_str().split_whitespace().map(|token| if token.parse::<i64>().is_ok() { 1 } else { token.len() }).sum()
}

impl Bug {
    /// For each seed, shrinks the first failing case that is well above the smallest.
    pub fn shrink_large_cases(&self, seeds: u64) -> Shrinking {
        let format = Format::new(self.format).unwrap();
        let (mut attempts, mut reached_smallest, mut missed) = (Vec::new(), 0, None);
        for seed in 0..seeds {
            let mut cases = (1..20_000).map(|index| format.generate(&Draw::new("mixed", seed, index)).unwrap());
            let start = cases.find(|case| size(case) > 3 * self.smallest && (self.fails)(case)).expect(self.name);
            attempts.push(0);
            let shrunk = format.shrink(start, &mut |case| {
                attempts[seed as usize] += 1;
                if (self.fails)(case) { Attempt::StillFails } else { Attempt::Passes }
            });
            assert!(size(&shrunk) >= self.smallest, "{} has a smaller case:\n{shrunk}", self.name);
            if size(&shrunk) == self.smallest { reached_smallest += 1 } else { missed = Some(shrunk) }
        }
        attempts.sort_unstable();
        Shrinking { reached_smallest, median_attempts: attempts[attempts.len() / 2], missed }
    }
}

const ARRAY: &str = "n:1..300\na:-10^9..10^9 * n";
const PERMUTATION: &str = "n:1..300\ndistinct p\np:1..n * n";
const QUERIES: &str = "n:1..300 q:1..300\na:-10^9..10^9 * n\nrepeat q:\n l:1..n r:l..n";
const TREE: &str = "n:2..300\ntree u v on n:\n u v w:1..1000";
const GRAPH: &str = "n:2..100 m:n-1..min(500,n*(n-1)/2)\ngraph u v on n edges m simple connected:\n u v w:1..10^6";

pub const BUGS: &[Bug] = &[
    Bug { name: "range sum overflows", format: QUERIES, smallest: 7, fails: range_sum_overflows },
    Bug { name: "long range that is no prefix", format: QUERIES, smallest: 9, fails: long_inner_range },
    Bug { name: "three equal values", format: ARRAY, smallest: 4, fails: three_equal },
    Bug { name: "greedy rising subsequence", format: ARRAY, smallest: 4, fails: greedy_rise },
    Bug {
        name: "greedy knapsack on parallel arrays",
        format: "n:1..100 room:1..100\nweight:1..100 * n\nworth:1..1000 * n",
        smallest: 6,
        fails: greedy_knapsack,
    },
    Bug { name: "one pass of swaps", format: PERMUTATION, smallest: 5, fails: one_pass_of_swaps },
    Bug { name: "cycle of five", format: PERMUTATION, smallest: 6, fails: has_cycle_of_five },
    Bug {
        name: "stale sum after an update",
        format: "n:1..200 q:1..200\nrepeat q:\n one of:\n  1 i:0..n-1 x:1..99\n  2 l:0..n-1 r:l..n-1",
        smallest: 11,
        fails: stale_sum,
    },
    Bug { name: "leaves taken as equally likely", format: TREE, smallest: 13, fails: uneven_leaves },
    Bug {
        name: "depth of five in a parent array",
        format: "n:2..300\np:1..i-1 for i in 2..n",
        smallest: 6,
        fails: is_deep,
    },
    Bug { name: "vertices settled when queued", format: GRAPH, smallest: 11, fails: settles_early },
    Bug {
        name: "maze walked right and down",
        format: "h:1..50 w:1..50\nrepeat h:\n row:[.#]{w}",
        smallest: 12,
        fails: needs_a_detour,
    },
    Bug { name: "brackets three deep", format: "s:[()]{1..60}", smallest: 6, fails: balanced_and_deep },
    Bug {
        name: "state kept between tests",
        format: "t:1..20\nsum n <= 300\nrepeat t:\n n:1..300\n a:1..10^9 * n",
        smallest: 6,
        fails: stale_tail,
    },
];

fn numbers(input: &Input) -> Vec<i64> {
    input.integers().collect()
}

fn ranges(input: &Input) -> (Vec<i64>, Vec<(usize, usize)>) {
    let all = numbers(input);
    let (values, ends) = all[2..].split_at(all[0] as usize);
    (values.to_vec(), ends.chunks(2).map(|pair| (pair[0] as usize - 1, pair[1] as usize)).collect())
}

fn range_sum_overflows(input: &Input) -> bool {
    let (values, ranges) = ranges(input);
    ranges.into_iter().any(|(start, end)| i32::try_from(values[start..end].iter().sum::<i64>()).is_err())
}

fn long_inner_range(input: &Input) -> bool {
    let (values, ranges) = ranges(input);
    ranges.into_iter().any(|(start, end)| start > 0 && end - start >= 4 && values[start] > values[end - 1])
}

fn three_equal(input: &Input) -> bool {
    let mut values = numbers(input).split_off(1);
    values.sort_unstable();
    values.windows(3).any(|three| three[0] == three[2] && three[0] > 100)
}

fn greedy_rise(input: &Input) -> bool {
    let (mut tails, mut greedy) = (Vec::new(), Vec::new());
    for value in input.integers().skip(1) {
        match tails.partition_point(|&tail| tail < value) {
            place if place == tails.len() => tails.push(value),
            place => tails[place] = value,
        }
        if greedy.last().is_none_or(|&last| last < value) {
            greedy.push(value);
        }
    }
    tails.len() != greedy.len()
}

fn greedy_knapsack(input: &Input) -> bool {
    let all = numbers(input);
    let (weights, worths) = all[2..].split_at(all[0] as usize);
    let mut items: Vec<_> = weights.iter().zip(worths).map(|(&weight, &worth)| (weight as usize, worth)).collect();
    items.sort_by(|a, b| (b.1 * a.0 as i64).cmp(&(a.1 * b.0 as i64)));
    let (mut room, mut greedy, mut best) = (all[1] as usize, 0, vec![0; all[1] as usize + 1]);
    for (weight, worth) in items {
        (weight..best.len()).rev().for_each(|space| best[space] = best[space].max(best[space - weight] + worth));
        if weight <= room {
            (room, greedy) = (room - weight, greedy + worth);
        }
    }
    best.last() != Some(&greedy)
}

fn one_pass_of_swaps(input: &Input) -> bool {
    let mut values = numbers(input);
    for position in 1..values.len() {
        let home = values[position] as usize;
        values.swap(position, home);
    }
    !values[1..].is_sorted()
}

fn has_cycle_of_five(input: &Input) -> bool {
    let next = numbers(input);
    let onward = |start: usize| std::iter::successors(Some(start), |&at| Some(next[at] as usize));
    (1..next.len()).any(|start| onward(start).skip(1).take(4).all(|at| at != start))
}

/// A range is asked for, changed inside, and asked for again.
fn stale_sum(input: &Input) -> bool {
    let all = numbers(input);
    let lines: Vec<&[i64]> = all[2..].chunks(3).collect();
    lines.iter().enumerate().any(|(first, ask)| {
        let is_inside = |line: &&&[i64]| line[0] == 1 && (ask[1]..=ask[2]).contains(&line[1]);
        ask[0] == 2
            && ask[1] < ask[2]
            && lines[first..].iter().skip_while(|line| !is_inside(line)).any(|line| line == ask)
    })
}

fn adjacent(vertices: i64, edges: &[i64]) -> Vec<Vec<(usize, i64)>> {
    let mut lists = vec![Vec::new(); vertices as usize + 1];
    for edge in edges.chunks(3) {
        lists[edge[0] as usize].push((edge[1] as usize, edge[2]));
        lists[edge[1] as usize].push((edge[0] as usize, edge[2]));
    }
    lists
}

fn uneven_leaves(input: &Input) -> bool {
    let all = numbers(input);
    let (edges, mut stack, mut leaves) = (adjacent(all[0], &all[1..]), vec![(1, 0, 0.0, 1.0)], Vec::new());
    while let Some((vertex, parent, depth, chance)) = stack.pop() {
        let onward: Vec<_> = edges[vertex].iter().filter(|edge| edge.0 != parent).collect();
        stack.extend(onward.iter().map(|edge| (edge.0, vertex, depth + edge.1 as f64, chance / onward.len() as f64)));
        leaves.extend(onward.is_empty().then_some((depth, chance)));
    }
    leaves.iter().map(|(depth, chance)| depth * (chance - 1.0 / leaves.len() as f64)).sum::<f64>().abs() > 1e-6
}

fn is_deep(input: &Input) -> bool {
    let mut depths = vec![0, 0];
    input.integers().skip(1).for_each(|parent| depths.push(depths[parent as usize] + 1));
    depths.contains(&5)
}

fn settles_early(input: &Input) -> bool {
    let all = numbers(input);
    let edges = adjacent(all[0], &all[2..]);
    let distance = |may_improve: bool| {
        let (mut known, mut queue) = (vec![i64::MAX; edges.len()], std::collections::BinaryHeap::from([(0, 1)]));
        known[1] = 0;
        while let Some((_, from)) = queue.pop() {
            for &(to, length) in &edges[from] {
                if known[to] == i64::MAX || (may_improve && known[from] + length < known[to]) {
                    known[to] = known[from] + length;
                    queue.push((-known[to], to));
                }
            }
        }
        known[all[0] as usize]
    };
    distance(true) != distance(false)
}

fn needs_a_detour(input: &Input) -> bool {
    let rows: Vec<&[u8]> = input.as_str().lines().skip(1).map(str::as_bytes).collect();
    let gets_there = |moves: &[(isize, isize)]| {
        let (mut free, mut stack) = (rows.iter().map(|row| row.to_vec()).collect::<Vec<_>>(), vec![(0_usize, 0_usize)]);
        while let Some((y, x)) = stack.pop() {
            if let Some(cell @ b'.') = free.get_mut(y).and_then(|row| row.get_mut(x)) {
                *cell = b'*';
                stack.extend(moves.iter().map(|&(dy, dx)| (y.wrapping_add_signed(dy), x.wrapping_add_signed(dx))));
            }
        }
        free.concat().ends_with(b"*")
    };
    gets_there(&[(0, 1), (1, 0), (0, -1), (-1, 0)]) && !gets_there(&[(0, 1), (1, 0)])
}

fn balanced_and_deep(input: &Input) -> bool {
    let mut depths = vec![0];
    input
        .as_str()
        .trim()
        .chars()
        .for_each(|bracket| depths.push(depths[depths.len() - 1] + if bracket == '(' { 1 } else { -1 }));
    depths.ends_with(&[0]) && depths.contains(&3) && !depths.contains(&-1)
}

/// The maximum is taken over an array that an earlier, longer test has filled.
fn stale_tail(input: &Input) -> bool {
    let (mut tokens, mut array) = (input.integers().skip(1), [0; 300]);
    while let Some(length) = tokens.next() {
        array[..length as usize].fill_with(|| tokens.next().unwrap());
        if array.iter().max() != array[..length as usize].iter().max() {
            return true;
        }
    }
    false
}
