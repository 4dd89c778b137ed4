//! Wrong programs, kept as edits to the right ones in `programs/`. The benchmark uses them too.

pub const RIGHT: [(&str, &str); 4] = [
    ("dice_routes.c", include_str!("programs/dice_routes.c")),
    ("dice_arrows.c", include_str!("programs/dice_arrows.c")),
    ("tag_table.c", include_str!("programs/tag_table.c")),
    ("tag_scan.c", include_str!("programs/tag_scan.c")),
];

pub struct Edited {
    pub puzzle: &'static str,
    pub name: String,
    pub source: String,
}

pub fn puzzle_of(file: &str) -> &'static str {
    if file.starts_with("dice") { "dice-yut" } else { "tag-chess" }
}

/// The programs of a list such as `programs/listed.txt`.
pub fn apply(list: &str) -> Vec<Edited> {
    let edited = |line: &str| {
        let fields: Vec<&str> = line.split(" | ").collect();
        let (file, right) = RIGHT.into_iter().find(|(file, _)| *file == fields[0]).expect("a right program");
        let source = fields[2..].chunks(2).fold(right.to_owned(), |source, edit| {
            assert!(source.contains(edit[0]), "{}: no {:?}", fields[1], edit[0]);
            source.replacen(edit[0], edit[1], 1)
        });
        Edited { puzzle: puzzle_of(file), name: fields[1].to_owned(), source }
    };
    list.lines().filter(|line| !line.starts_with('#')).map(edited).collect()
}
