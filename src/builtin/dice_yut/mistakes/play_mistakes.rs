//! Mistakes in how a game is played and searched: the finish, choices, counts, pruning and integers.

use super::places::{self, FINISH, FINISHED, RIM_40, START, Site, all_where, bit, cells, centre, copies, each};
use super::rules::{Key, Move, Overshoot, Rules, Search, TURNS, WhenBlocked};
use crate::builtin::models::{Models, Table};
use crate::problem::mistakes::Score;

pub fn add(models: &mut Models<Rules>) {
    finish(models);
    choices(models);
    counts(models);
    pruning(models);
    integers(models);
}

/// Programs differ in what they do when a wrong rule leaves no move.
fn dead_end_variants(models: &mut Models<Rules>) {
    models.variant(|rules| rules.stuck_counts = true);
    models.variant(|rules| rules.stuck_passes = true);
}

fn finished(step: &Move<'_>) -> usize {
    step.pieces.iter().filter(|&&place| place >= FINISH).count()
}

fn finish(models: &mut Models<Rules>) {
    models.family("finish");
    let meaning = "A finished piece may be chosen; the roll is used up and scores 0";
    models.listed("finished-piece-moves", meaning, |rules| rules.frozen &= !FINISHED);
    models.listed("finish-holds-one", "The finish holds one piece only", |rules| rules.block(FINISHED, FINISHED));
    dead_end_variants(models);
    models.listed("stuck-on-40", "A piece on 40 may not be chosen", |rules| rules.frozen |= centre(40));
    dead_end_variants(models);
    for (name, which, by_route, by_spare_steps) in [
        ("finish-holds-one-a-route", "by the same route", true, false),
        ("finish-cells-block", "with as many steps to spare", false, true),
        ("route-finish-cells-block", "by the same route with as many steps to spare", true, true),
    ] {
        models.plausible(name, format!("Two pieces may not finish {which}"), move |rules| {
            (rules.finish_by_route, rules.finish_by_spare_steps) = (by_route, by_spare_steps);
            each(FINISHED).for_each(|place| rules.block(bit(place), bit(place)));
        });
    }
    models.plausible("exact-finish-holds-one", "Only one piece may finish with no step to spare", |rules| {
        rules.finish_by_spare_steps = true;
        rules.block(bit(FINISH), bit(FINISH));
    });
    let meaning = "A piece that finished with no step to spare may be chosen again, and scores 0";
    models.plausible("exact-finisher-moves", meaning, |rules| {
        rules.finish_by_spare_steps = true;
        rules.frozen &= !bit(FINISH);
    });
    for (name, meaning, overshoot) in [
        ("exact-finish-only", "A move may not pass the finish", Overshoot::IsBarred),
        ("overshoot-wastes-roll", "A piece that would pass the finish stays, and the roll scores 0", Overshoot::Stays),
        ("overshoot-stops-on-40", "A move that would pass 40 ends on it", Overshoot::StopsOn40),
    ] {
        models.plausible(name, meaning, move |rules| rules.overshoot = overshoot);
    }
    models.plausible("never-finishes", "No move may end at the finish", |rules| rules.bar(|step| step.to >= FINISH));
    let meaning = "A piece finishes only when no other move is left";
    models.plausible("finishes-only-if-forced", meaning, |rules| rules.finishes_only_if_forced = true);
    let meaning = "The game ends when a piece finishes";
    models.plausible("finishing-ends-game", meaning, |rules| rules.finishing_ends_game = true);
    let meaning = "The last cell of a finished piece stays taken";
    models.plausible("finisher-keeps-its-cell", meaning, |rules| rules.marked_on_finishing = all_where(|_| true));
    let meaning = "40 stays taken after its piece has finished";
    models.plausible("finisher-keeps-40", meaning, |rules| rules.marked_on_finishing = centre(40));
    models.plausible("finished-blocks-40", "A finished piece blocks 40", |rules| rules.block(centre(40), FINISHED));
    models.plausible("40-blocks-finish", "A piece on 40 blocks the finish", |rules| rules.block(FINISHED, centre(40)));
    models.plausible("40-is-finish", "A piece on 40 has finished, and blocks no other", |rules| {
        rules.frozen |= centre(40);
        rules.unblock(centre(40), !0);
    });
    let meaning = "A piece on the start blocks the finish";
    models.plausible("start-blocks-finish", meaning, |rules| rules.block(FINISHED, bit(START)));
    models.plausible("finisher-restarts", "A finished piece may enter the board again", |rules| {
        for to in rules.first.iter_mut().chain(&mut rules.next).filter(|to| **to == FINISH) {
            *to = START;
        }
    });
    models.derived("finish-holds-two", "The finish holds two pieces only", |rules| {
        rules.bar(|step| step.to >= FINISH && finished(step) >= 2);
    });
    for route in 0..4 {
        let (slug, words) = match route {
            0 => ("rim".to_owned(), "from the rim".to_owned()),
            _ => (format!("{route}0"), format!("through blue {route}0")),
        };
        let own = 0b11111 << (FINISH + 5 * route);
        let meaning = format!("A piece that finished {words} may be chosen again, and scores 0");
        models.derived(format!("finisher-via-{slug}-moves"), meaning, move |rules| {
            rules.finish_by_route = true;
            rules.frozen &= !own;
        });
        let meaning = format!("A move that finishes {words} scores 40");
        models.derived(format!("finish-via-{slug}-scores"), meaning, move |rules| {
            rules.finish_by_route = true;
            each(own).for_each(|place| rules.points[usize::from(place)] = 40);
        });
    }
    for spare in 0..5 {
        let meaning = format!("A move that finishes with {spare} steps to spare scores 40");
        models.derived(format!("finish-with-{spare}-spare-scores"), meaning, move |rules| {
            rules.finish_by_spare_steps = true;
            rules.points[usize::from(FINISH + spare)] = 40;
        });
    }
    for Site { places, slug, words } in cells().chain(copies()).filter(|site| site.first() > RIM_40 - 5) {
        let meaning = format!("{words} stays taken after a piece has finished from it");
        models.derived(format!("finisher-marks-{slug}"), meaning, move |rules| rules.marked_on_finishing = places);
    }
}

fn choices(models: &mut Models<Rules>) {
    models.family("choices");
    let meaning = "A blocked piece may be chosen; it stays, and the roll scores 0";
    models.listed("blocked-move-wastes-roll", meaning, |rules| rules.when_blocked = WhenBlocked::Stays);
    for (name, outcome, when_blocked) in [
        ("blocked-move-scores", "stays, and scores the cell that blocks it", WhenBlocked::StaysAndScoresTarget),
        ("blocked-piece-rescores", "stays, and scores its own cell again", WhenBlocked::StaysAndScoresAgain),
        ("blocked-move-unscored", "moves anyway, and scores 0", WhenBlocked::MovesUnscored),
        ("blocked-move-captures", "moves, and sends the other piece to the start", WhenBlocked::SendsOtherHome),
        ("blocked-move-hops", "moves on to the next free cell", WhenBlocked::HopsOn),
        ("blocked-piece-finishes", "leaves the board", WhenBlocked::Finishes),
    ] {
        let meaning = format!("A blocked piece may be chosen; it {outcome}");
        models.plausible(name, meaning, move |rules| rules.when_blocked = when_blocked);
    }
    models.plausible("rolls-optional", "Any roll may be skipped", |rules| rules.optional_turns = !0);
    for Site { places, slug, words } in cells().chain(copies()).filter(|site| site.slug != "40") {
        let meaning = format!("A piece on {words} may not be chosen");
        models.derived(format!("stuck-on-{slug}"), meaning, move |rules| rules.frozen |= places);
    }
    for turn in 0..TURNS {
        let nth = turn + 1;
        let meaning = format!("Roll {nth} may be skipped");
        models.derived(format!("roll-{nth}-optional"), meaning, move |rules| rules.optional_turns = 1 << turn);
        models.derived(
            format!("roll-{nth}-enters-none"),
            format!("Roll {nth} may not bring in a piece"),
            move |rules| {
                rules.bar(move |step| step.turn == turn && step.from == START);
            },
        );
        models.derived(
            format!("roll-{nth}-finishes-none"),
            format!("Roll {nth} may not finish a piece"),
            move |rules| {
                rules.bar(move |step| step.turn == turn && step.to >= FINISH);
            },
        );
        for rank in 0..4 {
            let meaning = format!("Roll {nth} may not move a piece that has {rank} others further along");
            models.derived(format!("roll-{nth}-skips-rank-{}", rank + 1), meaning, move |rules| {
                let ahead = |step: &Move<'_>| step.pieces.iter().filter(|&&other| other > step.from).count();
                rules.bar(move |step| step.turn == turn && ahead(step) == rank);
            });
        }
    }
}

fn counts(models: &mut Models<Rules>) {
    models.family("counts");
    for (name, pieces) in [("one-piece", 1), ("two-pieces", 2), ("three-pieces", 3), ("five-pieces", 5)] {
        let meaning = format!("The game is played with {}", name.replace('-', " "));
        models.plausible(name, meaning, move |rules| rules.pieces = pieces);
    }
    models.plausible("nine-rolls", "The last roll is not played", |rules| rules.ignored_turns = 1 << (TURNS - 1));
    models.plausible("first-roll-lost", "The first roll is not played", |rules| rules.ignored_turns = 1);
    for most in 2..=3 {
        let meaning = format!("At most {most} pieces may be on the board at once");
        models.derived(format!("{most}-on-board"), meaning, move |rules| {
            let on_board = |step: &Move<'_>| step.pieces.iter().filter(|place| (1..FINISH).contains(place)).count();
            rules.bar(move |step| step.from == START && on_board(step) >= most);
        });
    }
    for turn in 3..TURNS {
        let meaning = format!("Roll {} may not bring in the fourth piece", turn + 1);
        models.derived(format!("roll-{}-enters-no-fourth", turn + 1), meaning, move |rules| {
            let waiting = |step: &Move<'_>| step.pieces.iter().filter(|&&place| place == START).count();
            rules.bar(move |step| step.turn == turn && step.from == START && waiting(step) == 1);
        });
    }
}

fn pruning(models: &mut Models<Rules>) {
    models.family("pruning");
    let mut add =
        |name: String, meaning: String, search| models.plausible(name, meaning, move |rules| rules.search = search);
    add("greedy".into(), "Each roll takes the move that scores most at once".into(), Search::Beam(1));
    for width in [10, 50] {
        let meaning = format!("Only the best {width} positions are kept after each roll");
        add(format!("beam-{width}"), meaning, Search::Beam(width));
    }
    for margin in [0, 20, 40, 60] {
        let meaning = format!("A line is dropped once it trails the best at that roll by more than {margin}");
        add(format!("margin-{margin}"), meaning, Search::Margin(margin));
    }
    for points in [25, 30, 35] {
        let meaning = format!("Pruning assumes that a roll scores at most {points}");
        add(format!("bound-{points}"), meaning, Search::Bound(points, 0));
    }
    add("bound-misses-a-roll".into(), "Pruning counts one roll too few as still to come".into(), Search::Bound(40, 1));
    let keys: Table<'_, Key> = &[
        ("number", "the number on its cell", places::number),
        ("index", "its index on its route", |place| if place < FINISH { places::steps_along_route(place) } else { 99 }),
        (
            "distance",
            "its steps from the start",
            |place| if place < FINISH { places::steps_from_start(place) } else { 99 },
        ),
    ];
    for &(slug, words, key) in keys {
        let meaning = format!("A piece is not tried if an earlier one matches it in {words}");
        add(format!("symmetry-by-{slug}"), meaning, Search::Symmetry(key));
        add(format!("memo-by-{slug}"), format!("The memo knows a piece only by {words}"), Search::Memo(key, true));
    }
    let start_or_finish: Key = |place| if place < FINISH { place } else { START };
    for (name, meaning, search) in [
        ("memo-without-turn", "The memo's key omits which roll is next", Search::Memo(|place| place, false)),
        (
            "memo-without-finished",
            "The memo takes a finished piece for a waiting one",
            Search::Memo(start_or_finish, true),
        ),
        ("first-arrival-wins", "A position is not searched again when reached with more points", Search::FirstArrival),
        ("blocked-piece-ends-loop", "No later piece is tried after a blocked one", Search::StopsAtBlocked),
        ("finished-piece-ends-loop", "No later piece is tried after a finished one", Search::StopsAtFinished),
        ("finishing-ends-loop", "No later piece is tried after one that finishes", Search::StopsAtFinishing),
        ("undo-leaves-cell-free", "Undoing a move does not mark the old cell as taken", Search::UnmarkedOnUndo),
        ("undo-leaves-cell-taken", "Undoing a move does not free the new cell", Search::MarkedOnUndo),
    ] {
        add(name.into(), meaning.into(), search);
    }
}

fn integers(models: &mut Models<Rules>) {
    models.family("integers");
    let prints: Table<'_, fn(Score) -> Score> = &[
        ("total-in-a-byte", "The total wraps around at 256", |best| best % 256),
        ("total-in-a-signed-byte", "The total wraps around at 128", |best| Score::from(best as i8)),
        ("total-capped-at-255", "No total passes 255", |best| best.min(255)),
        ("total-capped-at-275", "No total passes 275", |best| best.min(275)),
        ("total-capped-at-283", "No total passes 283", |best| best.min(283)),
        ("total-at-least-114", "The best total starts at 114", |best| best.max(114)),
        ("total-at-least-128", "The best total starts at 128", |best| best.max(128)),
        ("total-at-least-150", "The best total starts at 150", |best| best.max(150)),
    ];
    for &(name, meaning, print) in prints {
        models.derived(name, meaning, move |rules| rules.print = Some(print));
    }
}
