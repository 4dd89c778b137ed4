//! Mistakes in the board and in how thieves move.

use super::rules::{Cell, DELTAS, OFF, Quirk, Rules, SIDE, Stand, Steps, cell, cells, on_board, steps};
use super::words::{directions, place, slug};
use crate::builtin::models::{Models, Table};

pub fn add(models: &mut Models<Rules>) {
    geometry(models);
    turning(models);
    blocking(models);
    swapping(models);
    order(models);
}

/// Adds a plausible mistake for each name, meaning and quirk.
pub fn quirks(models: &mut Models<Rules>, quirks: Table<'_, Quirk>) {
    for &(name, meaning, quirk) in quirks {
        models.plausible(name, meaning, move |rules| rules.set(quirk));
    }
}

/// Adds a mistake in the steps of the thieves, of the tagger, and of both.
fn wrong_steps(models: &mut Models<Rules>, name: &str, meaning: &str, wrong: Steps) {
    models.derived(name, meaning, move |rules| (rules.thief_steps, rules.tagger_steps) = (wrong, wrong));
    models
        .derived(format!("thieves-{name}"), format!("For thieves, {meaning}"), move |rules| rules.thief_steps = wrong);
    let (name, meaning) = (format!("tagger-{name}"), format!("For the tagger, {meaning}"));
    models.derived(name, meaning, move |rules| rules.tagger_steps = wrong);
}

fn geometry(models: &mut Models<Rules>) {
    models.family("geometry");
    models.plausible("directions-shifted", "Each direction is read as the next one", |rules| {
        rules.read_direction = std::array::from_fn(|direction| direction as u8 % 8 + 1);
    });
    models.plausible("board-transposed", "The input's rows are read as columns", |rules| {
        rules.read_cell = |at| cell(at % SIDE, at / SIDE);
    });
    models.plausible("ids-one-digit", "Only the first digit of an id is read", |rules| rules.read_id[10..].fill(1));
    models.plausible("8-read-as-1", "Direction 8 is read as 1", |rules| rules.read_direction[8] = 1);
    models.plausible("8-read-as-0", "Direction 8 is read as no direction", |rules| rules.read_direction[8] = 0);
    wrong_steps(models, "mirrored", "left and right are exchanged", steps(DELTAS.map(|(y, x)| (y, -x)), on_board));
    wrong_steps(models, "upside-down", "up and down are exchanged", steps(DELTAS.map(|(y, x)| (-y, x)), on_board));
    wrong_steps(
        models,
        "axes-exchanged",
        "rows and columns are exchanged",
        steps(DELTAS.map(|(y, x)| (x, y)), on_board),
    );
    for (direction, name) in directions() {
        let (down, right) = DELTAS[usize::from(direction)];
        for (other, other_name) in directions().filter(|&(other, _)| other != direction) {
            let mut deltas = DELTAS;
            deltas[usize::from(direction)] = DELTAS[usize::from(other)];
            // One wrong number in the table, not two.
            if DELTAS[usize::from(other)].0 == down || DELTAS[usize::from(other)].1 == right {
                let meaning = format!("direction {direction} points {other_name}, not {name}");
                wrong_steps(models, &format!("{direction}-points-{other_name}"), &meaning, steps(deltas, on_board));
            }
        }
    }
    for (name, meaning, rows, columns) in [
        ("no-top-row", "the top row is off the board", 1..4, 0..4),
        ("no-bottom-row", "the bottom row is off the board", 0..3, 0..4),
        ("no-left-column", "the left column is off the board", 0..4, 1..4),
        ("no-right-column", "the right column is off the board", 0..4, 0..3),
        ("3-by-3", "the board has three rows and columns", 0..3, 0..3),
        ("five-rows", "the board has a fifth row", 0..5, 0..4),
        ("five-columns", "the board has a fifth column", 0..4, 0..5),
        ("5-by-5", "the board has five rows and columns", 0..5, 0..5),
        ("negative-wraps", "index -1 is the last row or column", -1..4, -1..4),
    ] {
        let wrapped = |index: i8| if index < 0 { 3 } else { index };
        let within =
            |row, column| (rows.contains(&row) && columns.contains(&column)).then(|| (wrapped(row), wrapped(column)));
        wrong_steps(models, name, meaning, steps(DELTAS, within));
    }
    let flat = |row, column| Some(row * 4 + column).filter(|at| (0..16).contains(at)).map(|at| (at / 4, at % 4));
    wrong_steps(models, "rows-run-on", "a step past the side of the board enters the next row", steps(DELTAS, flat));
    for (from, (direction, name)) in real_steps() {
        let meaning = format!("A thief on {} cannot step {name}", place(from));
        models.derived(format!("no-step-{name}-from-{}", slug(from)), meaning, move |rules| {
            rules.thief_steps[usize::from(from)][usize::from(direction)] = OFF;
        });
    }
}

/// Each cell with each direction that stays on the board.
pub fn real_steps() -> impl Iterator<Item = (Cell, (u8, &'static str))> {
    let right = steps(DELTAS, on_board);
    let all = cells().flat_map(|from| directions().map(move |direction| (from, direction)));
    all.filter(move |&(from, (direction, _))| right[usize::from(from)][usize::from(direction)] != OFF)
}

fn turn_by(rules: &mut Rules, eighths: u8) {
    rules.turn = std::array::from_fn(|direction| (direction as u8 + 7 + eighths) % 8 + 1);
}

fn turning(models: &mut Models<Rules>) {
    models.family("turning");
    models.listed("turns-clockwise", "Thieves turn clockwise", |rules| turn_by(rules, 7));
    models.listed("turn-forgotten", "A thief that turned to move keeps its old direction", |rules| {
        rules.set(Quirk::TurnForgottenInStep);
        rules.set(Quirk::TurnForgottenInSwap);
    });
    models.plausible("turns-90", "Thieves turn 90° at a time", |rules| turn_by(rules, 2));
    #[rustfmt::skip]
    quirks(models, &[
        ("turn-forgotten-in-swap", "A thief that turned to swap keeps its old direction", Quirk::TurnForgottenInSwap),
        ("turn-forgotten-in-step", "A thief that turned to enter an empty cell keeps its old direction", Quirk::TurnForgottenInStep),
        ("turns-before-looking", "A thief turns once before it looks ahead", Quirk::TurnsBeforeLooking),
        ("turns-accumulate", "A thief turns by 45°, then by 90° more, then by 135° more", Quirk::TurnsAccumulate),
        ("turning-ends-move", "A thief that has to turn does not move", Quirk::TurningEndsMove),
        ("waits-at-wall", "A thief that faces a wall stays as it is", Quirk::WaitsAtWall),
        ("waits-at-tagger", "A thief that faces the tagger stays as it is", Quirk::WaitsAtTagger),
    ]);
    // Seven tries are always enough: even a corner has two free neighbours.
    for tries in 1..=6 {
        let meaning = format!("A thief tries only {tries} of the 8 directions");
        models.plausible(format!("tries-{tries}"), &meaning, move |rules| rules.tries = tries);
        models.derived(format!("tries-{tries}-turned"), meaning + ", and stays turned if it gives up", move |rules| {
            rules.tries = tries;
            rules.set(Quirk::GivingUpKeepsTurn);
        });
    }
    for (name, meaning, from, to) in [
        ("turn-skips-8", "A thief turns from direction 7 to 1", 7, 1),
        ("turn-skips-1", "A thief turns from direction 8 to 2", 8, 2),
        ("7-turns-to-0", "A thief turns from direction 7 to no direction, and stays", 7, 0),
        ("8-turns-to-0", "A thief turns from direction 8 to no direction, and stays", 8, 0),
        ("turning-stops-at-8", "A thief never turns past direction 8", 8, 8),
    ] {
        models.plausible(name, meaning, move |rules| rules.turn[from] = to);
    }
    for skipped in 2..=7 {
        let meaning = format!("A thief turns from direction {} to {}", skipped - 1, skipped + 1);
        models.derived(format!("turn-skips-{skipped}"), meaning, move |rules| rules.turn[skipped - 1] += 1);
    }
}

fn row_of(stand: &Stand) -> u32 {
    0b11111 << (stand.cell / SIDE * SIDE)
}

fn column_of(stand: &Stand) -> u32 {
    0b1_00001_00001_00001 << (stand.cell % SIDE)
}

fn blocking(models: &mut Models<Rules>) {
    models.family("blocking");
    models.listed("empty-cell-blocks", "Thieves treat an empty cell as blocked", |rules| rules.set(Quirk::EmptyBlocks));
    models.listed("start-cell-blocks", "Thieves never enter the top left cell", |rules| rules.closed = 1);
    quirks(models, &[("thief-blocks", "Thieves treat another thief as blocked", Quirk::ThiefBlocks)]);
    let guards: Table<'_, fn(&Stand) -> u32> = &[
        ("tagger-blocks-nothing", "no cell, not even its own", |_| 0),
        ("tagger-blocks-cross", "its whole row and column", |stand| row_of(stand) | column_of(stand)),
        ("tagger-blocks-row", "its whole row", row_of),
        ("tagger-blocks-column", "its whole column", column_of),
        ("tagger-blocks-trail", "every cell that it has stood on", |stand| stand.trail),
        ("tagger-blocks-last-cell-too", "the cell that it just left, too", |stand| {
            1 << stand.cell | 1 << stand.previous
        }),
        ("tagger-blocks-last-cell", "the cell that it just left, not its own", |stand| 1 << stand.previous),
        ("tagger-blocks-start", "the top left cell, not its own", |_| 1),
        ("tagger-blocks-transposed", "the cell with its row and column exchanged", |stand| {
            1 << cell(stand.cell % SIDE, stand.cell / SIDE)
        }),
        ("first-tagger-unseen", "no cell in the first round", |stand| u32::from(stand.catches > 1) << stand.cell),
    ];
    for &(name, cells, guarded) in guards {
        models.plausible(name, format!("The tagger blocks {cells}"), move |rules| rules.guarded = guarded);
    }
    for at in cells() {
        let meaning = format!("The tagger does not block thieves while on {}", place(at));
        models.derived(format!("tagger-unseen-on-{}", slug(at)), meaning, move |rules| rules.unguarded = 1 << at);
        if at != 0 {
            let meaning = format!("Thieves never enter {}", place(at));
            models.derived(format!("{}-blocks", slug(at)), meaning, move |rules| rules.closed = 1 << at);
        }
    }
}

fn swapping(models: &mut Models<Rules>) {
    models.family("swapping");
    #[rustfmt::skip]
    quirks(models, &[
        ("directions-stay-in-swap", "Thieves that swap places exchange directions too", Quirk::DirectionsStayInSwap),
        ("swap-copies-direction", "A thief that is swapped with takes the mover's direction", Quirk::SwapCopiesDirection),
        ("turn-goes-to-other", "After a swap the mover's new direction is stored in the other thief", Quirk::TurnGoesToOther),
        ("swap-overwrites", "A thief that is swapped with vanishes", Quirk::SwapOverwrites),
        ("swap-leaves-stale-place", "The table keeps the old place of a thief that is swapped with", Quirk::SwapLeavesStalePlace),
        ("swapped-loses-turn", "A thief that was swapped with does not move in that round", Quirk::SwappedLosesTurn),
        ("step-leaves-copy", "A thief that enters an empty cell also stays on its old one", Quirk::StepLeavesCopy),
        ("step-revives", "A thief that enters an empty cell brings back the one caught there", Quirk::StepRevives),
        ("step-moves-on", "A thief that enters an empty cell moves again", Quirk::StepMovesOn),
        ("step-ends-round", "The round ends when a thief enters an empty cell", Quirk::StepEndsRound),
    ]);
    for id in [1, 16] {
        models.plausible(format!("{id}-is-empty"), format!("Thief {id} is taken for an empty cell"), move |rules| {
            rules.read_id[usize::from(id)] = 0;
        });
        let meaning = format!("Other thieves take thief {id} for an empty cell, and remove it");
        models.plausible(format!("{id}-overwritten"), meaning, move |rules| rules.unseen = id);
    }
}

fn order(models: &mut Models<Rules>) {
    models.family("order");
    models.listed("no-16", "Thief 16 never moves", |rules| rules.order.retain(|&id| id != 16));
    models.plausible("no-1", "Thief 1 never moves", |rules| rules.order.retain(|&id| id != 1));
    models.plausible("highest-first", "Thieves move from the highest id down", |rules| rules.order.reverse());
    models.plausible("ids-sorted-as-text", "Thieves move in the order 1, 10, 11 and so on", |rules| {
        rules.order.sort_by_key(u8::to_string);
    });
    models.plausible("thieves-never-move", "Thieves never move", |rules| rules.idle_rounds = !0);
    models.plausible("thieves-move-once", "Thieves move only after the first catch", |rules| rules.idle_rounds = !0b10);
    #[rustfmt::skip]
    quirks(models, &[
        ("moves-again-in-later-cell", "A thief that moves to a later cell of the scan moves again", Quirk::MovesAgainInLaterCell),
        ("moves-again-in-later-row", "A thief that moves to a lower row moves again", Quirk::MovesAgainInLaterRow),
        ("board-order", "Thieves move in the order of their cells", Quirk::MovesInBoardOrder),
        ("caught-thieves-move", "Caught thieves still move, and swap with the others", Quirk::CaughtMove),
        ("first-caught-moves", "The first thief caught still moves", Quirk::FirstCaughtMoves),
        ("last-caught-moves", "The thief just caught moves once more", Quirk::LastCaughtMoves),
        ("caught-ends-round", "The round ends at the first id that was caught", Quirk::CaughtEndsRound),
        ("caught-repeats-previous", "In a caught thief's turn the one before it moves again", Quirk::CaughtRepeatsPrevious),
        ("counts-only-survivors", "Only ids up to the number of thieves left move", Quirk::CountsOnlySurvivors),
        ("thieves-move-first", "Thieves move before the first catch", Quirk::ThievesMoveBeforeFirstCatch),
        ("aims-before-thieves-move", "The tagger picks its cells before the thieves move", Quirk::ThievesMoveAfterAiming),
    ]);
    for id in 2..=15 {
        let meaning = format!("Thief {id} never moves");
        models.derived(format!("no-{id}"), meaning, move |rules| rules.order.retain(|&other| other != id));
    }
    for id in 1..=15 {
        let meaning = format!("Thief {} moves before thief {id}", id + 1);
        models.derived(format!("{}-before-{id}", id + 1), meaning, move |rules| rules.order.swap(id - 1, id));
        let meaning = format!("Thieves do not move after catch {id}");
        models.derived(format!("round-{id}-skipped"), meaning, move |rules| rules.idle_rounds = 1 << id);
    }
}
