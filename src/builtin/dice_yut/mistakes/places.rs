//! The board as solutions often store it: each route has its own copy of the cells that routes share.
//!
//! A *place* is a position on one route. A *cell* is the set of places that are one cell of the
//! real board.

pub type Place = u8;
/// A bit for each place.
pub type Places = u64;

pub const START: Place = 0;
pub const RIM_40: Place = 20;
/// The blue cells, and the first place of each one's shortcut.
pub const BLUE: [Place; 3] = [5, 10, 15];
pub const SHORTCUT: [Place; 3] = [21, 28, 34];
/// The 25 of each shortcut; its 30, 35 and 40 follow.
pub const CENTRE: [Place; 3] = [24, 30, 37];
/// Places from here on are all the finish, for rules that tell apart the ways to reach it.
pub const FINISH: Place = 41;
pub const FINISHED: Places = !0 << FINISH;

#[rustfmt::skip]
pub const NUMBERS: [u8; FINISH as usize] = [
    0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40,
    13, 16, 19, 25, 30, 35, 40,
    22, 24, 25, 30, 35, 40,
    28, 27, 26, 25, 30, 35, 40,
];

pub const fn bit(place: Place) -> Places {
    1 << place
}

pub fn each(places: Places) -> impl Iterator<Item = Place> {
    (0..64).filter(move |&place| places & bit(place) != 0)
}

/// The places on the board, other than the start, for which `test` holds.
pub fn all_where(test: impl Fn(Place) -> bool) -> Places {
    (1..FINISH).filter(|&place| test(place)).map(bit).sum()
}

pub fn number(place: Place) -> u8 {
    NUMBERS.get(usize::from(place)).copied().unwrap_or(0)
}

/// 0 for the rim, and 1 to 3 for the shortcuts.
pub fn route(place: Place) -> u8 {
    SHORTCUT.iter().filter(|&&first| place >= first).count() as u8
}

/// Steps from the start on the rim, and from the blue cell on a shortcut.
pub fn steps_along_route(place: Place) -> u8 {
    match route(place) {
        0 => place,
        route => place + 1 - SHORTCUT[usize::from(route) - 1],
    }
}

/// Steps from the start, by the place's own route.
pub fn steps_from_start(place: Place) -> u8 {
    steps_along_route(place) + 5 * route(place)
}

fn is_shared(place: Place) -> bool {
    place == RIM_40 || CENTRE.iter().any(|&centre| (centre..centre + 4).contains(&place))
}

/// The places that are the same cell as this one.
pub fn cell(place: Place) -> Places {
    if is_shared(place) { all_where(|other| is_shared(other) && number(other) == number(place)) } else { bit(place) }
}

/// The cell of the centre line that shows this number.
pub fn centre(shown: u8) -> Places {
    all_where(|place| is_shared(place) && number(place) == shown)
}

/// Places that one mistake is about, with the words for them.
pub struct Site {
    pub places: Places,
    /// For a name: `inner-22`.
    pub slug: String,
    /// For a sentence: `the inner 22`.
    pub words: String,
}

impl Site {
    pub fn of_cell(place: Place) -> Self {
        let (places, shown) = (cell(place), number(place));
        let has_twin = all_where(|other| number(other) == shown) != places;
        let (slug, words) = match place {
            START => ("start".to_owned(), "the start".to_owned()),
            _ if BLUE.contains(&place) => (format!("blue-{shown}"), format!("the blue {shown}")),
            _ if has_twin && route(place) == 0 => (format!("rim-{shown}"), format!("the rim's {shown}")),
            _ if has_twin => (format!("inner-{shown}"), format!("the inner {shown}")),
            _ => (shown.to_string(), shown.to_string()),
        };
        Self { places, slug, words }
    }

    /// One route's copy of a shared cell.
    pub fn of_copy(place: Place) -> Self {
        let Self { slug, words, .. } = Self::of_cell(place);
        let (slug, words) = match 10 * route(place) {
            0 => (format!("{slug}-via-rim"), format!("{words} (reached from the rim)")),
            blue => (format!("{slug}-via-{blue}"), format!("{words} (reached through blue {blue})")),
        };
        Self { places: bit(place), slug, words }
    }

    pub fn first(&self) -> Place {
        self.places.trailing_zeros() as Place
    }
}

/// Every cell between the start and the finish.
pub fn cells() -> impl Iterator<Item = Site> {
    (1..FINISH).map(Site::of_cell).enumerate().filter(|(at, site)| site.first() == *at as u8 + 1).map(|(_, site)| site)
}

/// Every route's copy of every shared cell.
pub fn copies() -> impl Iterator<Item = Site> {
    (1..FINISH).filter(|&place| is_shared(place)).map(Site::of_copy)
}

/// The pairs of different cells that show one number, the rim's first.
pub fn twins() -> impl Iterator<Item = (Site, Site)> {
    (1..RIM_40).filter_map(|rim| {
        let inner = each(all_where(|place| route(place) > 0 && number(place) == number(rim))).next()?;
        Some((Site::of_cell(rim), Site::of_cell(inner)))
    })
}
