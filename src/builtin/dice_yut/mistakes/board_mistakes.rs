//! Mistakes in the board itself: its arrows, moves, numbers and shared cells.

use super::places::{
    self, BLUE, CENTRE, FINISH, FINISHED, Place, Places, RIM_40, SHORTCUT, START, Site, all_where, bit, cells, centre,
    copies, each, twins,
};
use super::rules::Rules;
use crate::builtin::models::Models;

pub fn add(models: &mut Models<Rules>) {
    shortcuts(models);
    arrows(models);
    moves(models);
    scores(models);
    shared_cells(models);
    false_blocks(models);
    checks(models);
}

fn set_first_step(rules: &mut Rules, from: Places, to: Place) {
    each(from).for_each(|place| rules.first[usize::from(place)] = to);
}

fn shortcuts(models: &mut Models<Rules>) {
    models.family("shortcuts");
    let meaning = "A move that starts on the inner 30 takes the shortcut of the blue 30";
    models.listed("inner-30-blue", meaning, |rules| set_first_step(rules, centre(30), SHORTCUT[2]));
    // A 5 now leads from the inner 30 back to it, where a flag on the cell blocks the piece itself.
    models.variant(|rules| rules.bar(|step| step.to < FINISH && places::cell(step.from) & bit(step.to) != 0));
    models.plausible("passing-turns", "A move that only passes a blue cell takes its shortcut", |rules| {
        rules.next = rules.first;
    });
    models.plausible("no-shortcuts", "No move takes a shortcut", |rules| rules.first = rules.next);
    for (blue, shortcut) in BLUE.into_iter().zip(SHORTCUT) {
        let (shown, at) = (places::number(blue), usize::from(blue));
        let meaning = format!("A move that starts on the blue {shown} stays on the rim");
        models.plausible(format!("{shown}-not-blue"), meaning, move |rules| rules.first[at] = blue + 1);
        let meaning = format!("A move that only passes the blue {shown} takes its shortcut");
        models.derived(format!("passing-{shown}-turns"), meaning, move |rules| rules.next[at] = shortcut);
        let meaning = format!("The shortcut of the blue {shown} misses its first cell");
        models.derived(format!("shortcut-{shown}-short"), meaning, move |rules| rules.first[at] = shortcut + 1);
        for (other, wrong) in [10, 20, 30].into_iter().zip(SHORTCUT).filter(|&(_, other)| other != shortcut) {
            let meaning = format!("The blue {shown} leads to the shortcut of the blue {other}");
            models.derived(format!("blue-{shown}-as-{other}"), meaning, move |rules| rules.first[at] = wrong);
        }
        for near in [blue - 1, blue + 1] {
            let Site { places, slug, words } = Site::of_cell(near);
            let meaning = format!("A move that starts on {words} takes the shortcut of the blue {shown}");
            models.derived(format!("{slug}-blue"), meaning, move |rules| set_first_step(rules, places, shortcut));
        }
    }
    let meaning = "A move that starts on the rim's 40 turns toward the centre";
    models.derived("40-blue", meaning, |rules| set_first_step(rules, bit(RIM_40), CENTRE[0]));
    for from in CENTRE.map(|centre| centre + 1) {
        let Site { places, slug, words } = Site::of_copy(from);
        let meaning = format!("A move that starts on {words} takes the shortcut of the blue 30");
        models.derived(format!("{slug}-blue"), meaning, move |rules| set_first_step(rules, places, SHORTCUT[2]));
    }
}

fn arrows(models: &mut Models<Rules>) {
    models.family("arrows");
    for Site { places, slug, words } in cells().chain(copies()) {
        models.derived(format!("{slug}-missing"), format!("{words} is missing from the board"), move |rules| {
            let next = rules.next;
            for to in rules.first.iter_mut().chain(&mut rules.next).filter(|to| places & bit(**to) != 0) {
                *to = next[usize::from(*to)];
            }
        });
        let meaning = format!("The arrow from {words} leads to the finish");
        models.derived(format!("{slug}-ends-route"), meaning, move |rules| rules.redirect(places, FINISH));
        let meaning = format!("The arrow from {words} leads back to the start");
        models.derived(format!("{slug}-leads-to-start"), meaning, move |rules| rules.redirect(places, START));
    }
    for (rim, inner) in twins() {
        for (site, twin) in [(&rim, &inner), (&inner, &rim)] {
            let (from, to) = (site.places, twin.first() + 1);
            let meaning = format!("A piece on {} moves as if from {}", site.words, twin.words);
            let name = format!("{}-moves-as-twin", site.slug);
            models.derived(name, meaning, move |rules| set_first_step(rules, from, to));
        }
    }
    let meaning = "The rim's 38 leads to the centre line's 35";
    models.derived("38-leads-to-35", meaning, |rules| rules.redirect(bit(RIM_40 - 1), CENTRE[0] + 2));
    models.derived("25-leads-to-rim", "25 leads to the blue 30", |rules| rules.redirect(centre(25), BLUE[2]));
}

/// Slips in a table of where each roll leads from each cell.
fn moves(models: &mut Models<Rules>) {
    models.family("moves");
    for Site { places, slug, words } in [Site::of_cell(START)].into_iter().chain(cells()).chain(copies()) {
        for roll in 1..=5 {
            let meaning = format!("A roll of {roll} cannot be played from {words}");
            models.derived(format!("no-{roll}-from-{slug}"), meaning, move |rules| {
                rules.bar(move |step| step.roll == roll && places & bit(step.from) != 0);
            });
            for (slip, steps) in [("short", roll - 1), ("long", roll + 1)] {
                let meaning = format!("A roll of {roll} from {words} moves a piece by {steps}");
                models.derived(format!("{slip}-{roll}-from-{slug}"), meaning, move |rules| {
                    rules.miscounted = Some((roll, places, steps));
                });
            }
        }
    }
}

fn scores(models: &mut Models<Rules>) {
    models.family("scores");
    let rescore = |rules: &mut Rules, places, points: &dyn Fn(i16) -> i16| {
        each(places).map(usize::from).for_each(|place| rules.points[place] = points(rules.points[place]));
    };
    models.plausible("40-unscored", "A move to 40 scores 0", move |rules| rescore(rules, centre(40), &|_| 0));
    for points in [-1, 1, 40, 42] {
        let meaning = format!("A move to the finish scores {points}");
        let name = format!("finish-scores-{}", points.to_string().replace('-', "minus-"));
        models.plausible(name, meaning, move |rules| rescore(rules, FINISHED, &|_| points));
    }
    models.plausible("third-shortcut-reversed", "The shortcut of the blue 30 reads 26, 27, 28", |rules| {
        rules.points.swap(usize::from(SHORTCUT[2]), usize::from(SHORTCUT[2]) + 2);
    });
    for site in cells().chain(copies()) {
        let (places, shown) = (site.places, i16::from(places::number(site.first())));
        for points in [shown - 1, shown + 1, shown - 2, shown + 2] {
            let meaning = format!("A move to {} scores {points}", site.words);
            let name = format!("{}-scores-{points}", site.slug);
            let edit = move |rules: &mut Rules| rescore(rules, places, &|_| points);
            // Every program types these numbers in, so one slip for each cell counts as likely.
            if points == shown - 1 && places == places::cell(site.first()) {
                models.plausible(name, meaning, edit);
            } else {
                models.derived(name, meaning, edit);
            }
        }
    }
}

/// Lets pieces on different copies of these cells ignore each other.
fn set_apart(rules: &mut Rules, cells: Places) {
    each(cells).for_each(|place| rules.unblock(bit(place), cells & !bit(place)));
}

fn part(rules: &mut Rules, one: Places, other: Places) {
    rules.unblock(one, other);
    rules.unblock(other, one);
}

fn shared_cells(models: &mut Models<Rules>) {
    models.family("shared-cells");
    let centre_line = centre(25) | centre(30) | centre(35);
    let meaning = "A piece that came through blue 30 may share the inner 30 with one that came through blue 10 or 20";
    let third_30 = bit(CENTRE[2] + 1);
    models.listed("third-route-30", meaning, move |rules| part(rules, third_30, centre(30) & !third_30));
    let meaning = "Pieces that came by different shortcuts may share the inner 30";
    models.listed("inner-30-unshared", meaning, |rules| set_apart(rules, centre(30)));
    let meaning = "A piece from the rim and one from a shortcut may share 40";
    models.listed("two-40s", meaning, |rules| part(rules, bit(RIM_40), centre(40) & !bit(RIM_40)));
    let meaning = "Pieces that came by different routes may share 25, 30, 35 and 40";
    models.listed("routes-apart", meaning, move |rules| set_apart(rules, centre_line | centre(40)));
    let meaning = "Pieces that came by different shortcuts may share 25, 30 and 35";
    models.plausible("only-40-shared", meaning, move |rules| set_apart(rules, centre_line));
    let meaning = "Pieces that came by different routes may share 30, 35 and 40";
    models.plausible("only-25-shared", meaning, |rules| set_apart(rules, centre(30) | centre(35) | centre(40)));
    for shown in [25, 35, 40] {
        let meaning = format!("Pieces that came by different routes may share {shown}");
        models.plausible(format!("{shown}-unshared"), meaning, move |rules| set_apart(rules, centre(shown)));
    }
    for route in 1..=3 {
        let own = all_where(|place| places::route(place) == route);
        let meaning = format!("A piece that came through blue {route}0 may share cells with pieces of other routes");
        models.plausible(format!("route-{route}0-apart"), meaning, move |rules| part(rules, own, !own));
    }
    for copy in copies() {
        let (own, rest) = (copy.places, places::cell(copy.first()) & !copy.places);
        let meaning = format!("A piece on {} may share it with pieces of other routes", copy.words);
        models.derived(format!("{}-apart", copy.slug), meaning, move |rules| part(rules, own, rest));
        for other in each(rest).map(Site::of_copy) {
            let meaning = format!("A move to {} ignores a piece on {}", copy.words, other.words);
            let name = format!("{}-ignores-{}", copy.slug, other.slug);
            models.derived(name, meaning, move |rules| rules.unblock(own, other.places));
        }
    }
}

/// Makes places with the same key block each other.
fn block_by(rules: &mut Rules, key: impl Fn(Place) -> u8) {
    (1..FINISH).for_each(|place| rules.block(bit(place), all_where(|other| key(other) == key(place))));
}

fn join(rules: &mut Rules, one: Places, other: Places) {
    rules.block(one, other);
    rules.block(other, one);
}

fn false_blocks(models: &mut Models<Rules>) {
    models.family("false-blocks");
    let meaning = "The blue 30 and the inner 30 block each other";
    models.listed("one-30", meaning, |rules| join(rules, bit(BLUE[2]), centre(30)));
    // Programs that compare numbers only between different routes tell these two apart.
    let by_index_on_one_route = |rules: &mut Rules| part(rules, bit(BLUE[2]), bit(CENTRE[2] + 1));
    models.variant(by_index_on_one_route);
    let meaning = "Any two cells that show the same number block each other";
    models.listed("same-number-blocks", meaning, |rules| block_by(rules, places::number));
    models.variant(by_index_on_one_route);
    let meaning = "The two cells that show 16, 22, 24, 26 or 28 block each other";
    models.plausible("same-number-blocks-but-30", meaning, |rules| {
        block_by(rules, places::number);
        part(rules, bit(BLUE[2]), centre(30));
    });
    let meaning = "Cells that lie equally many steps from the start block each other";
    models.plausible("same-distance-blocks", meaning, |rules| block_by(rules, places::steps_from_start));
    let meaning = "Cells with the same index on different routes block each other";
    models.plausible("same-index-blocks", meaning, |rules| block_by(rules, places::steps_along_route));
    models.plausible("passing-blocked", "A piece may not pass another", |rules| rules.passing_is_blocked = true);
    models.plausible("cells-stay-taken", "A cell stays taken after its piece has left", |rules| {
        rules.marked_on_leaving = all_where(|_| true);
    });
    models.plausible("blue-stays-taken", "A blue cell stays taken after its piece has left", |rules| {
        rules.marked_on_leaving = BLUE.map(bit).iter().sum();
    });
    for (rim, inner) in twins() {
        let (shown, one, other) = (places::number(rim.first()), rim.places, inner.places);
        if shown != 30 {
            let meaning = format!("{} and {} block each other", rim.words, inner.words);
            models.plausible(format!("one-{shown}"), meaning, move |rules| join(rules, one, other));
        }
        for (holder, target) in [(&rim, &inner), (&inner, &rim)] {
            block_one_way(models, holder, target);
        }
    }
    for copy in CENTRE.map(|centre| Site::of_copy(centre + 1)) {
        let meaning = format!("The blue 30 and {} block each other", copy.words);
        models.derived(format!("blue-30-is-{}", copy.slug), meaning, move |rules| {
            join(rules, bit(BLUE[2]), copy.places);
        });
    }
    let right = Rules::default();
    for site in cells() {
        let (places, at) = (site.places, usize::from(site.first()));
        let meaning = format!("{} stays taken after its piece has left", site.words);
        models.derived(format!("{}-stays-taken", site.slug), meaning, move |rules| rules.marked_on_leaving = places);
        for ahead in each((bit(right.next[at]) | bit(right.first[at])) & !FINISHED).map(Site::of_cell) {
            block_one_way(models, &site, &ahead);
            block_one_way(models, &ahead, &site);
        }
    }
}

fn block_one_way(models: &mut Models<Rules>, holder: &Site, target: &Site) {
    let (holders, targets) = (holder.places, target.places);
    let meaning = format!("A piece on {} blocks {}", holder.words, target.words);
    models.derived(format!("{}-blocks-{}", holder.slug, target.slug), meaning, move |rules| {
        rules.block(targets, holders)
    });
}

/// Branches of a program that forget to look for another piece.
fn checks(models: &mut Models<Rules>) {
    models.family("missing-checks");
    let (blue, rim) = (BLUE.map(bit).iter().sum::<Places>(), all_where(|place| places::route(place) == 0));
    models.plausible("no-blocking", "Pieces may share any cell", |rules| rules.uncheck(|_| true));
    for (slug, words, places) in [
        ("blue", "a blue cell", blue),
        ("rim", "the rim", rim),
        ("shortcut", "a shortcut", !rim & !FINISHED & !bit(START)),
    ] {
        let meaning = format!("A move may end on another piece on {words}");
        models.plausible(format!("{slug}-holds-many"), meaning, move |rules| rules.unblock(places, !0));
        let meaning = format!("A move from {words} may end on another piece");
        models.plausible(format!("unchecked-from-{slug}"), meaning, move |rules| {
            rules.uncheck(move |step| places & bit(step.from) != 0);
        });
    }
    let meaning = "A move may end on the fourth piece";
    models.plausible("fourth-piece-unseen", meaning, |rules| rules.last_piece_unseen = true);
    let meaning = "The fourth piece may end its move on another";
    models.plausible("fourth-piece-unchecked", meaning, |rules| rules.last_piece_blind = true);
    // The same two slips are far rarer in a search that brings the pieces in in order.
    for (name, meaning, is_blind) in [
        ("last-entrant-unseen", "A move may end on the last piece to enter", false),
        ("last-entrant-unchecked", "The last piece to enter may end its move on another", true),
    ] {
        models.plausible(name, meaning, move |rules| {
            (rules.last_piece_unseen, rules.last_piece_blind) = (!is_blind, is_blind);
            rules.bar(|step| step.piece == 3 && step.pieces[..3].contains(&START));
        });
    }
    for Site { places, slug, words } in cells().chain(copies()) {
        let (name, meaning) = (format!("{slug}-holds-many"), format!("A move may end on another piece on {words}"));
        let edit = move |rules: &mut Rules| rules.unblock(places, !0);
        // Blue cells lie on two routes, so programs give them branches of their own.
        if places & blue != 0 {
            models.plausible(name, meaning, edit);
        } else {
            models.derived(name, meaning, edit);
        }
    }
    for Site { places, slug, words } in [Site::of_cell(START)].into_iter().chain(cells()) {
        let meaning = format!("A move from {words} may end on another piece");
        models.derived(format!("unchecked-from-{slug}"), meaning, move |rules| {
            rules.uncheck(move |step| places & bit(step.from) != 0);
        });
    }
    for turn in 1..10 {
        let meaning = format!("Move {} may end on another piece", turn + 1);
        models.derived(format!("move-{}-unchecked", turn + 1), meaning, move |rules| {
            rules.uncheck(move |step| step.turn == turn);
        });
    }
}
