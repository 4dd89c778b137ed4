//! Draws the winning line, as text and for the HTML report.

use std::fmt::Write;

use super::case::{Board, CELLS, cell_name};
use super::replay::{Figure, Game};
use super::search;
use crate::builtin::invariants::Replay;
use crate::puzzle::{Frame, Piece, Scene, Spot};

const ARROWS: [char; 9] = ['?', '↑', '↖', '←', '↙', '↓', '↘', '→', '↗'];
const THE_END: &str = "No thief is in the tagger's line: the game is over";

struct Catch {
    caption: String,
    /// Everybody, before and after the thieves' reply.
    positions: [Vec<Figure>; 2],
}

fn winning_catches(board: &Board) -> Vec<Catch> {
    let record = |game: &Game, cell: u8| {
        let (number, id, total) = (game.caught.len(), game.caught[game.caught.len() - 1], game.score());
        let caption = format!("Catch {number}: thief {id} in {}: +{id} = {total}", cell_name(cell.into()));
        Catch { caption, positions: [game.at_catch.clone(), game.figures()] }
    };
    let mut game = Game::new(board);
    let mut catches = vec![record(&game, 0)];
    let line = search::best_line(board).1;
    catches.extend(line.into_iter().map_while(|cell| game.play(cell).is_ok().then(|| record(&game, cell))));
    catches
}

fn label(figure: &Figure) -> String {
    if figure.id == 0 { "T".to_owned() } else { figure.id.to_string() }
}

pub(crate) fn text(board: &Board) -> String {
    let mut out = String::new();
    for Catch { caption, positions } in winning_catches(board) {
        let _ = writeln!(out, "{caption}");
        for row in 0..4_u8 {
            let [before, after] = positions.each_ref().map(|figures| {
                let cell = |column| match figures.iter().find(|figure| figure.cell() == row * 4 + column) {
                    Some(figure) => format!("{:>4}{}", label(figure), ARROWS[usize::from(figure.direction())]),
                    None => "   . ".to_owned(),
                };
                (0..4).map(cell).collect::<String>()
            });
            let between = ["", "thieves", "move =>", ""][usize::from(row)];
            let _ = writeln!(out, "{before}   {between:8}{}", after.trim_end());
        }
    }
    let _ = writeln!(out, "{THE_END}");
    out
}

pub(crate) fn scene(board: &Board) -> Scene {
    let thief = |cell: usize| Piece(cell, board.ids[cell].to_string(), board.directions[cell], false);
    let mut frames = vec![Frame { caption: "The board as given".to_owned(), pieces: (0..CELLS).map(thief).collect() }];
    let mut catches = winning_catches(board).into_iter().peekable();
    while let Some(Catch { caption, positions }) = catches.next() {
        let reply = if catches.peek().is_some() {
            "The thieves move".to_owned()
        } else {
            format!("The thieves move. {THE_END}")
        };
        for (caption, figures) in [caption, reply].into_iter().zip(positions) {
            let piece =
                |figure: &Figure| Piece(figure.cell().into(), label(figure), figure.direction(), figure.id == 0);
            frames.push(Frame { caption, pieces: figures.iter().map(piece).collect() });
        }
    }
    let spot = |cell: usize| Spot { x: (cell % 4) as f32, y: (cell / 4) as f32, label: String::new(), blue: false };
    Scene { spots: (0..CELLS).map(spot).collect(), arrows: Vec::new(), square: true, frames }
}
