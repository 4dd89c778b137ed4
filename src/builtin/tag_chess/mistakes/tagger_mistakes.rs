//! Mistakes in the tagger's moves, the scoring and the search.

use super::rules::{Catch, Cell, Line, Memo, OFF, Quirk, Rules, Stand, cells};
use super::thief_mistakes::{quirks, real_steps};
use super::words::{directions, place, slug};
use crate::builtin::models::{Models, Table};
use crate::builtin::tag_chess::profiles::INWARD;
use crate::problem::mistakes::Score;

pub fn add(models: &mut Models<Rules>) {
    moves(models);
    endings(models);
    scores(models);
    restoring(models);
    pruning(models);
    sizes(models);
}

fn moves(models: &mut Models<Rules>) {
    models.family("tagger");
    models.listed("gap-stops-tagger", "The tagger cannot pass an empty cell", |rules| rules.set(Quirk::GapStopsTagger));
    let meaning = "The tagger can catch only the nearest thief ahead";
    models.listed("nearest-only", meaning, |rules| rules.bar(|catch| catch.nearer() > 0));
    models.listed("reach-2", "The tagger moves two cells at most", |rules| rules.reach = 2);
    models.plausible("reach-1", "The tagger moves one cell only", |rules| rules.reach = 1);
    #[rustfmt::skip]
    quirks(models, &[
        ("tagger-keeps-direction", "The tagger keeps its first direction", Quirk::TaggerKeepsDirection),
        ("tagger-takes-input-direction", "The tagger takes the direction that a thief had in the input", Quirk::TaggerTakesFirstDirection),
        ("tagger-turns", "The tagger turns when it faces a wall", Quirk::TaggerTurns),
        ("strides-accumulate", "The tagger moves one cell or three, never two", Quirk::TaggerStridesAccumulate),
        ("gap-ahead-ends-game", "The game ends when the cell just ahead of the tagger is empty", Quirk::GapAheadEndsGame),
        ("tagger-stops-on-empty", "The tagger may stop on an empty cell, and keeps its direction", Quirk::TaggerStopsOnEmpty),
        ("tagger-takes-stale-direction", "The tagger may stop on an empty cell, and takes the direction left there", Quirk::TaggerTakesStaleDirection),
        ("caught-score-again", "A caught thief can be caught again", Quirk::CaughtScoreAgain),
        ("first-caught-stays", "The first thief caught stays on the board", Quirk::FirstCaughtStays),
    ]);
    let bars: Table<'_, fn(&Catch<'_>) -> bool> = &[
        ("farthest-only", "any but the farthest thief ahead", |catch| catch.nearer() + 1 < catch.line.thieves.into()),
        ("two-targets-at-most", "the third thief in its line", |catch| catch.nearer() == 2),
        ("adjacent-skipped", "a thief on the next cell", |catch| catch.distance == 1),
        ("two-gaps-stop-tagger", "a thief behind two empty cells", |catch| catch.distance == 3 && catch.nearer() == 0),
        ("tagger-never-returns", "on a cell where it has stood", |catch| catch.from.trail >> catch.cell & 1 != 0),
        ("tagger-never-steps-back", "on the cell that it just left", |catch| catch.cell == catch.from.previous),
        ("tagger-avoids-start", "on the top left cell again", |catch| catch.cell == 0),
    ];
    for &(name, what, test) in bars {
        models.plausible(name, format!("The tagger cannot catch {what}"), move |rules| rules.bar(test));
    }
    let right = Rules::default().tagger_steps;
    for (from, (direction, name)) in real_steps() {
        let ahead = |&cell: &Cell| Some(right[usize::from(cell)][usize::from(direction)]).filter(|&to| to != OFF);
        for distance in 1..std::iter::successors(Some(from), ahead).count() as u8 {
            let meaning = format!("The tagger cannot move {distance} {name} from {}", place(from));
            models.derived(format!("no-{distance}-{name}-from-{}", slug(from)), meaning, move |rules| {
                rules.bar(move |catch| {
                    (catch.from.cell, catch.from.direction, catch.distance) == (from, direction, distance)
                });
            });
        }
    }
    for (catches, distance) in (1..16).flat_map(|catches| (1..=3).map(move |distance| (catches, distance))) {
        let meaning = format!("Catch {} cannot be at distance {distance}", catches + 1);
        models.derived(format!("catch-{}-not-at-{distance}", catches + 1), meaning, move |rules| {
            rules.bar(move |catch| (catch.from.catches, catch.distance) == (catches, distance));
        });
    }
    for id in 1..=16 {
        let meaning = format!("Thief {id} cannot be caught after the first catch");
        models.derived(format!("{id}-uncatchable"), meaning, move |rules| rules.bar(move |catch| catch.id == id));
    }
}

fn endings(models: &mut Models<Rules>) {
    models.family("endings");
    // Solutions score a game when the tagger's loop meets the wall, which three cells never do.
    let meaning = "A game that ends with three empty cells ahead of the tagger is not scored";
    models.listed("empty-line-unscored", meaning, |rules| rules.leave_unscored(|_, line| line.cells == 3));
    models.variant(|rules| rules.leave_unscored(|_, line| line.cells == 3 || line.thieves > 0));
    models.variant(|rules| rules.leave_unscored(|_, line| line.cells == 3 && line.thieves == 0));
    let ends: Table<'_, fn(&Stand, &Line) -> bool> = &[
        ("only-walls-end", "unless the tagger faces a wall", |_, line| line.cells > 0),
        ("only-gaps-end", "unless an empty cell lies in the tagger's line", |_, line| line.cells == line.thieves),
        ("wall-end-unscored", "if it ends with the tagger facing a wall", |_, line| line.cells == 0),
        ("one-catch-unscored", "if it ends after the first catch", |stand, _| stand.catches == 1),
        ("clean-sweep-unscored", "if every thief is caught", |stand, _| stand.catches == 16),
        ("only-clean-sweeps", "unless every thief is caught", |stand, _| stand.catches < 16),
    ];
    for &(name, when, test) in ends {
        models.plausible(name, format!("A game is not scored {when}"), move |rules| rules.leave_unscored(test));
    }
    #[rustfmt::skip]
    quirks(models, &[
        ("last-line-wins", "The last game searched is the answer, not the best", Quirk::LastLineWins),
        ("longest-line-wins", "The game with the most catches is the answer", Quirk::LongestLineWins),
        ("last-catch-unscored", "The last catch of a game is not scored", Quirk::LastCatchUnscored),
    ]);
    for (direction, name) in directions() {
        if !INWARD.contains(&direction) {
            let how = format!("at once, with the tagger facing {name},");
            let test = move |stand: &Stand, _: &Line| (stand.catches, stand.direction) == (1, direction);
            unscored_end(models, format!("first-end-{name}-unscored"), how, test);
        }
        for empty in 0..=3 {
            let how = format!("with the tagger facing {name}, {empty} from the wall,");
            let test = move |stand: &Stand, line: &Line| (stand.direction, line.cells) == (direction, empty);
            unscored_end(models, format!("end-{name}-{empty}-unscored"), how, test);
        }
    }
    for empty in 1..=2 {
        let how = format!("with the tagger {empty} from the wall");
        unscored_end(models, format!("end-{empty}-from-wall-unscored"), how, move |_, line| line.cells == empty);
    }
    for at in cells() {
        let how = format!("on {}", place(at));
        unscored_end(models, format!("end-on-{}-unscored", slug(at)), how, move |stand, _| stand.cell == at);
    }
    for catches in 2..16 {
        let how = format!("after {catches} catches");
        unscored_end(models, format!("{catches}-catches-unscored"), how, move |stand, _| stand.catches == catches);
    }
}

fn unscored_end(
    models: &mut Models<Rules>,
    name: String,
    how: String,
    test: impl Fn(&Stand, &Line) -> bool + Copy + Send + Sync + 'static,
) {
    models.derived(name, format!("A game that ends {how} is not scored"), move |rules| {
        rules.leave_unscored(move |stand, line| line.thieves == 0 && test(stand, line));
    });
}

fn scores(models: &mut Models<Rules>) {
    models.family("scores");
    models.plausible("first-catch-unscored", "The first catch scores 0", |rules| rules.first_catch_scores = 0);
    models.plausible("first-catch-doubled", "The first catch is scored twice", |rules| rules.first_catch_scores = 2);
    models.plausible("scores-from-0", "A catch scores its id less one", |rules| {
        rules.points = rules.points.map(|points| points - 1);
    });
    models.plausible("counts-catches", "Each catch scores 1", |rules| rules.points.fill(1));
    for id in 1..=16 {
        models.derived(format!("{id}-scores-0"), format!("Thief {id} scores 0"), move |rules| rules.points[id] = 0);
    }
    for id in [1, 16] {
        models.derived(
            format!("first-{id}-unscored"),
            format!("A game that catches only thief {id} is not scored"),
            move |rules| {
                rules.leave_unscored(move |stand, _| (stand.catches, stand.victim) == (1, id));
            },
        );
        let meaning = format!("The game ends at once if the first thief caught is {id}");
        models.derived(format!("first-{id}-ends-game"), meaning, move |rules| {
            rules.bar(move |catch| (catch.from.catches, catch.from.victim) == (1, id));
        });
    }
}

fn restoring(models: &mut Models<Rules>) {
    models.family("restoring");
    #[rustfmt::skip]
    quirks(models, &[
        ("board-not-restored", "Nothing is restored after a branch of the search", Quirk::LeaksBoard),
        ("directions-not-restored", "Thieves' directions are not restored after a branch", Quirk::LeaksDirections),
        ("places-not-restored", "The table of thieves' places is not restored after a branch", Quirk::LeaksPlaces),
        ("catches-not-restored", "Thieves caught in one branch stay caught in the next", Quirk::LeaksCatches),
        ("victim-not-restored", "A nearer thief stays caught when the tagger tries a farther one", Quirk::LeaksVictim),
        ("total-not-restored", "A nearer thief stays in the total when the tagger tries a farther one", Quirk::LeaksScore),
        ("tagger-direction-not-restored", "The tagger keeps a nearer thief's direction when it tries a farther one", Quirk::LeaksTaggerDirection),
        ("tagger-cell-not-restored", "The tagger counts the next distance from the thief that it just tried", Quirk::LeaksTaggerCell),
        ("one-backup", "All depths of the search restore from one backup", Quirk::SharesBackup),
        ("thieves-move-for-each-target", "Thieves move again before each further target is tried", Quirk::ThievesMoveForEachTarget),
    ]);
}

fn pruning(models: &mut Models<Rules>) {
    models.family("pruning");
    let highest = |catch: &Catch<'_>| catch.line.ids.into_iter().max().unwrap_or(0);
    models.plausible("greedy", "The tagger always catches the highest id ahead", move |rules| {
        rules.bar(move |catch| catch.id < highest(catch));
    });
    models.derived("lowest-skipped", "The tagger never tries the lowest of three ids ahead", |rules| {
        rules.bar(|catch| catch.line.thieves == 3 && catch.line.ids[..3].iter().all(|&id| id >= catch.id));
    });
    models.derived("walls-avoided", "The tagger avoids a thief that faces a wall, if it has a choice", |rules| {
        let steps = rules.tagger_steps;
        let faces_wall = move |catch: &Catch<'_>| steps[usize::from(catch.cell)][usize::from(catch.direction)] == OFF;
        rules.bar(move |catch| catch.line.thieves > 1 && faces_wall(catch));
    });
    for points in [4, 6, 8, 10, 12] {
        let meaning = format!("Pruning assumes that each thief left scores at most {points}");
        models.derived(format!("bound-{points}"), meaning, move |rules| {
            rules.bar(move |catch| {
                catch.from.total + Score::from(catch.id) + points * (15 - Score::from(catch.from.catches)) <= catch.best
            });
        });
    }
    for margin in [0, 16, 48, 80] {
        let meaning = format!("A line is dropped once it trails the best total by more than {margin}");
        models.derived(format!("margin-{margin}"), meaning, move |rules| {
            rules.bar(move |catch| catch.from.total + Score::from(catch.id) + margin < catch.best);
        });
    }
    fn pose(stand: &Stand) -> u64 {
        u64::from(stand.cell) << 4 | u64::from(stand.direction)
    }
    let keys: Table<'_, fn(&Stand) -> u64> = &[
        ("pose", "the tagger's cell and direction", pose),
        ("depth", "the number of catches", |stand| stand.catches.into()),
        ("cell-and-depth", "the tagger's cell and the number of catches", |s| {
            u64::from(s.catches) << 8 | u64::from(s.cell)
        }),
        ("pose-and-depth", "the tagger's cell, direction and number of catches", |s| {
            u64::from(s.catches) << 16 | pose(s)
        }),
        ("pose-and-total", "the tagger's cell, direction and total", |s| (s.total as u64) << 16 | pose(s)),
        ("caught", "which thieves are caught", |stand| stand.caught.into()),
        ("cell-and-caught", "the tagger's cell and which thieves are caught", |s| {
            u64::from(s.caught) << 8 | u64::from(s.cell)
        }),
        ("pose-and-caught", "the tagger's cell and direction and who is caught", |s| {
            u64::from(s.caught) << 16 | pose(s)
        }),
    ];
    for &(slug, what, key) in keys {
        let (first, best): (Memo, Memo) = ((key, false), (key, true));
        let meaning = format!("The search skips a position that matches an earlier one in {what}");
        models.plausible(format!("visited-by-{slug}"), &meaning, move |rules| rules.memo = Some(first));
        let meaning = meaning + ", unless its total is higher";
        models.derived(format!("best-by-{slug}"), meaning, move |rules| rules.memo = Some(best));
    }
}

fn sizes(models: &mut Models<Rules>) {
    models.family("sizes");
    for most in 2..16 {
        let meaning = format!("A game ends after {most} catches");
        let edit = move |rules: &mut Rules| rules.bar(move |catch| catch.from.catches >= most);
        if most >= 14 {
            models.plausible(format!("depth-{most}"), meaning, edit);
        } else {
            models.derived(format!("depth-{most}"), meaning, edit);
        }
    }
    for most in [16, 32, 50, 64, 100, 128, 150, 200] {
        let meaning = format!("The search stops after {most} positions");
        models.derived(format!("positions-{most}"), meaning, move |rules| rules.most_nodes = most);
    }
    let stores: Table<'_, fn(Score) -> Score> = &[
        ("total-in-a-signed-byte", "The total wraps around at 128", |total| Score::from(total as i8)),
        ("total-capped-at-120", "No total passes 120", |total| total.min(120)),
        ("total-capped-at-135", "No total passes 135", |total| total.min(135)),
    ];
    for &(name, meaning, store) in stores {
        models.plausible(name, meaning, move |rules| rules.store = store);
    }
}
