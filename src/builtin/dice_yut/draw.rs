//! Draws the winning line, as text and for the HTML report.

use std::f32::consts::TAU;
use std::fmt::Write;

use super::replay::{Game, Place};
use super::{Rolls, search};
use crate::builtin::invariants::Replay;
use crate::puzzle::{Frame, Piece, Scene, Spot};

const NAMES: [char; 4] = ['A', 'B', 'C', 'D'];

struct Move {
    caption: String,
    piece: usize,
    after: [Place; 4],
}

fn winning_moves(rolls: &Rolls) -> Vec<Move> {
    let mut game = Game::new(rolls);
    let play = |(turn, choice): (usize, u8)| {
        let piece = usize::from(choice);
        let from = game.pieces[piece];
        game.play(choice).ok()?;
        let to = game.pieces[piece];
        let (number, roll, name, total) = (turn + 1, rolls.0[turn], NAMES[piece], game.score());
        let (gain, from, to) = (to.number(), describe(from), describe(to));
        let caption = format!("Move {number}: roll {roll}, {name} goes from {from} to {to}: +{gain} = {total}");
        Some(Move { caption, piece, after: game.pieces })
    };
    search::best_line(rolls).1.into_iter().enumerate().map_while(play).collect()
}

fn describe(place: Place) -> String {
    match place {
        Place::Start => "the start".to_owned(),
        Place::Finish => "the finish".to_owned(),
        Place::Rim(number) if place.is_blue() => format!("blue {number}"),
        Place::Rim(number) => number.to_string(),
        Place::Shortcut { number, .. } | Place::Centre(number) => format!("inner {number}"),
    }
}

pub(crate) fn text(rolls: &Rolls) -> String {
    let mut out = String::new();
    for Move { caption, after, .. } in winning_moves(rolls) {
        let on =
            |place| -> String { (0..4).filter(|&piece| after[piece] == place).map(|piece| NAMES[piece]).collect() };
        let lane = |belongs: &dyn Fn(Place) -> bool| {
            let cell = |place: Place| {
                let number = place.number();
                let shown = if place.is_blue() { format!("[{number}]") } else { number.to_string() };
                if after.contains(&place) { format!("{shown}={}", on(place)) } else { shown }
            };
            Place::all().filter(|&place| belongs(place)).map(cell).collect::<Vec<_>>().join(" ")
        };
        let rim = lane(&|place| matches!(place, Place::Rim(_)));
        let [ten, twenty, thirty] =
            [10, 20, 30].map(|from| lane(&|place| matches!(place, Place::Shortcut { blue, .. } if blue == from)));
        let centre = lane(&|place| matches!(place, Place::Centre(_)));
        let _ = writeln!(out, "{caption}");
        let _ = writeln!(out, "  rim    {rim}");
        let _ = writeln!(out, "  inner  [10]> {ten}  [20]> {twenty}  [30]> {thirty}  centre> {centre}");
        let _ = writeln!(out, "  off    start ({})  finish ({})", on(Place::Start), on(Place::Finish));
    }
    out
}

pub(crate) fn scene(rolls: &Rolls) -> Scene {
    let frame = |caption: String, places: [Place; 4], moved: Option<usize>| {
        let piece = |piece: usize| Piece(places[piece].index(), NAMES[piece].to_string(), 0, moved == Some(piece));
        Frame { caption, pieces: (0..4).map(piece).collect() }
    };
    let mut frames = vec![frame("Four pieces wait on the start".to_owned(), [Place::Start; 4], None)];
    frames.extend(winning_moves(rolls).into_iter().map(|step| frame(step.caption, step.after, Some(step.piece))));
    let onward = Place::all().filter(|&place| place != Place::Finish).map(|place| (place, false));
    let inward = Place::all().filter(|place| place.is_blue()).map(|place| (place, true));
    let arrows = onward.chain(inward).map(|(place, blue)| (place.index(), place.step(blue).index(), blue)).collect();
    Scene { spots: Place::all().map(spot).collect(), arrows, square: false, frames }
}

/// The rim is a circle with 40 at the bottom; the shortcuts are its spokes.
fn spot(place: Place) -> Spot {
    const RADIUS: f32 = 4.8;
    let polar = |rim_number: u8, distance: f32| {
        let (sine, cosine) = (TAU * f32::from(rim_number) / 40.0).sin_cos();
        (-sine * distance, cosine * distance)
    };
    let steps_to_centre = |from: Place| {
        std::iter::successors(Some(from), |place| Some(place.step(true)))
            .take_while(|&at| at != Place::Centre(25))
            .count()
    };
    let ((x, y), label) = match place {
        Place::Start => ((-1.9, RADIUS + 1.3), "start".to_owned()),
        Place::Finish => ((0.0, RADIUS + 1.4), "finish".to_owned()),
        Place::Rim(number) => (polar(number, RADIUS), number.to_string()),
        Place::Shortcut { blue, number } => {
            let share = steps_to_centre(place) as f32 / steps_to_centre(Place::Rim(blue)) as f32;
            (polar(blue, RADIUS * share), number.to_string())
        }
        Place::Centre(number) => (polar(0, RADIUS * f32::from(number - 25) / 15.0), number.to_string()),
    };
    Spot { x, y, label, blue: place.is_blue() }
}
