//! The rules of tag-chess as data that a mistake can edit.

use std::array;
use std::sync::Arc;

use crate::problem::mistakes::Score;

/// `row * SIDE + column`. The fifth row and column exist only for wrong bounds.
pub type Cell = u8;
pub const SIDE: u8 = 5;
pub const OFF: Cell = 31;

/// Row and column steps of directions 1 to 8, after the zeros that solutions put in front.
pub const DELTAS: [(i8, i8); 9] = [(0, 0), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1)];

pub const fn cell(row: u8, column: u8) -> Cell {
    row * SIDE + column
}

/// The sixteen real cells, row by row.
pub fn cells() -> impl Iterator<Item = Cell> {
    (0..16).map(|index| cell(index / 4, index % 4))
}

/// For each cell and direction, the next cell or [`OFF`].
pub type Steps = [[Cell; 16]; 32];

/// The steps that these deltas give, where `place` turns a row and column into a cell.
pub fn steps(deltas: [(i8, i8); 9], place: impl Fn(i8, i8) -> Option<(i8, i8)>) -> Steps {
    array::from_fn(|from| {
        array::from_fn(|direction| {
            let (down, right) = deltas.get(direction).copied().unwrap_or_default();
            let (row, column) = (from as i8 / SIDE as i8, from as i8 % SIDE as i8);
            let to = if row < SIDE as i8 { place(row + down, column + right) } else { None };
            to.map_or(OFF, |(row, column)| cell(row as u8, column as u8))
        })
    })
}

pub fn on_board(row: i8, column: i8) -> Option<(i8, i8)> {
    ((0..4).contains(&row) && (0..4).contains(&column)).then_some((row, column))
}

/// Departures from the rules that need a branch of their own. The catalogue describes each.
#[derive(Clone, Copy)]
pub enum Quirk {
    TurnsBeforeLooking,
    TurnsAccumulate,
    TurningEndsMove,
    WaitsAtWall,
    WaitsAtTagger,
    GivingUpKeepsTurn,
    TurnForgottenInSwap,
    TurnForgottenInStep,
    TurnGoesToOther,
    DirectionsStayInSwap,
    SwapCopiesDirection,
    EmptyBlocks,
    ThiefBlocks,
    SwapOverwrites,
    SwapLeavesStalePlace,
    SwappedLosesTurn,
    StepLeavesCopy,
    StepRevives,
    StepMovesOn,
    StepEndsRound,
    MovesAgainInLaterCell,
    MovesAgainInLaterRow,
    MovesInBoardOrder,
    CaughtMove,
    FirstCaughtMoves,
    LastCaughtMoves,
    CaughtEndsRound,
    CaughtRepeatsPrevious,
    CountsOnlySurvivors,
    ThievesMoveBeforeFirstCatch,
    ThievesMoveAfterAiming,
    ThievesMoveForEachTarget,
    TaggerKeepsDirection,
    TaggerTakesFirstDirection,
    TaggerTurns,
    TaggerStridesAccumulate,
    GapStopsTagger,
    GapAheadEndsGame,
    TaggerStopsOnEmpty,
    TaggerTakesStaleDirection,
    CaughtScoreAgain,
    FirstCaughtStays,
    LeaksBoard,
    LeaksDirections,
    LeaksPlaces,
    LeaksCatches,
    LeaksVictim,
    LeaksScore,
    LeaksTaggerDirection,
    LeaksTaggerCell,
    SharesBackup,
    LastLineWins,
    LongestLineWins,
    LastCatchUnscored,
}

/// Where the tagger stands after a catch.
#[derive(Clone, Copy, Default)]
pub struct Stand {
    pub cell: Cell,
    pub previous: Cell,
    pub direction: u8,
    pub catches: u8,
    pub total: Score,
    /// The last thief caught.
    pub victim: u8,
    /// A bit for each caught id, with bit 0 set, and for each cell that the tagger has stood on.
    pub caught: u32,
    pub trail: u32,
}

/// What lies in the tagger's line once the thieves have moved.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub cells: u8,
    pub thieves: u8,
    /// The ids at distances 1 to 4, with 0 for an empty cell.
    pub ids: [u8; 4],
}

/// A catch that the tagger might make.
pub struct Catch<'a> {
    pub from: &'a Stand,
    pub line: &'a Line,
    pub cell: Cell,
    pub distance: u8,
    pub id: u8,
    pub direction: u8,
    /// The best total found so far.
    pub best: Score,
}

impl Catch<'_> {
    /// The thieves in the line that are nearer.
    pub fn nearer(&self) -> usize {
        self.line.ids[..usize::from(self.distance) - 1].iter().filter(|&&id| id != 0).count()
    }
}

type CatchTest = Arc<dyn Fn(&Catch<'_>) -> bool + Send + Sync>;
type EndTest = Arc<dyn Fn(&Stand, &Line) -> bool + Send + Sync>;

/// What a search remembers a stand by, and whether a higher total reopens it.
pub type Memo = (fn(&Stand) -> u64, bool);

#[derive(Clone)]
pub struct Rules {
    quirks: u64,
    /// How each id and direction of the input is read, and the cell that each of its cells fills.
    pub read_id: [u8; 17],
    pub read_direction: [u8; 9],
    pub read_cell: fn(Cell) -> Cell,
    pub thief_steps: Steps,
    pub tagger_steps: Steps,
    /// The direction after one turn.
    pub turn: [u8; 16],
    /// How many directions a thief tries.
    pub tries: u8,
    pub order: Vec<u8>,
    /// A thief that others take for an empty cell.
    pub unseen: u8,
    /// A bit for each number of catches after which no thief moves.
    pub idle_rounds: u32,
    /// The cells that the tagger keeps thieves out of, less `unguarded`, and those always closed.
    pub guarded: fn(&Stand) -> u32,
    pub unguarded: u32,
    pub closed: u32,
    pub reach: u8,
    pub points: [Score; 17],
    pub first_catch_scores: Score,
    pub barred: Option<CatchTest>,
    /// Stands whose total is not compared with the best.
    pub unscored: Option<EndTest>,
    pub memo: Option<Memo>,
    /// The search stops after this many catches in all its lines.
    pub most_nodes: u32,
    /// Turns a total into what is stored of it.
    pub store: fn(Score) -> Score,
}

impl Default for Rules {
    fn default() -> Self {
        let steps = steps(DELTAS, on_board);
        Self {
            quirks: 0,
            read_id: array::from_fn(|id| id as u8),
            read_direction: array::from_fn(|direction| direction as u8),
            read_cell: |cell| cell,
            thief_steps: steps,
            tagger_steps: steps,
            turn: array::from_fn(|direction| direction as u8 % 8 + 1),
            tries: 8,
            order: (1..=16).collect(),
            unseen: 0,
            idle_rounds: 0,
            guarded: |stand| 1 << stand.cell,
            unguarded: 0,
            closed: 0,
            reach: 3,
            points: array::from_fn(|id| id as Score),
            first_catch_scores: 1,
            barred: None,
            unscored: None,
            memo: None,
            // Far above any real search; some mistakes never run out of thieves.
            most_nodes: 20_000,
            store: |total| total,
        }
    }
}

impl Rules {
    #[inline]
    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks >> quirk as u8 & 1 != 0
    }

    pub fn set(&mut self, quirk: Quirk) {
        self.quirks |= 1 << quirk as u8;
    }

    /// Bars these catches, besides any already barred.
    pub fn bar(&mut self, test: impl Fn(&Catch<'_>) -> bool + Send + Sync + 'static) {
        self.barred = Some(match self.barred.take() {
            Some(earlier) => Arc::new(move |catch| earlier(catch) || test(catch)),
            None => Arc::new(test),
        });
    }

    pub fn leave_unscored(&mut self, test: impl Fn(&Stand, &Line) -> bool + Send + Sync + 'static) {
        self.unscored = Some(Arc::new(test));
    }
}
