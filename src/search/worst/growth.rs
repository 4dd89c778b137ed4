//! Puts into words how a cost grows with a case's variables, such as `n^2` or `n·q`.

/// A cost with one variable at three heights, the highest first. The others stay as they are, where they can.
pub(super) struct Slice {
    pub name: String,
    pub costs: [f64; 3],
    /// The value of every variable at each height, in the order of the slices.
    pub peaks: [Vec<f64>; 3],
}

/// From this exponent on, a variable with a small range is taken to be in the exponent itself.
const STEEPEST: f64 = 4.6;
/// A variable on which this much of the cost depends is a factor of it; with less, it is in a term of its own.
const FACTOR_SHARE: f64 = 0.7;
const TERM_SHARE: f64 = 0.12;

impl Slice {
    /// How far a variable fell from the first height to the last, as a logarithm.
    fn fall(&self, variable: usize) -> f64 {
        (self.peaks[0][variable] / self.peaks[2][variable]).ln()
    }

    /// The most that the two highest costs allow the exponent to be. Noise in the lowest cannot raise this.
    fn steepest(&self, variable: usize, base: f64) -> f64 {
        let [high, middle, _] = self.costs;
        let rise = (high - base) / (middle - base).max(middle / 4.0);
        rise.max(1.0).ln() / (self.peaks[0][variable] / self.peaks[1][variable]).ln()
    }

    /// The exponent `e` of `cost = a + b·x^e`. Taking differences leaves out the constant part.
    fn exponent(&self, variable: usize) -> Option<f64> {
        let ([high, middle, low], heights) = (self.costs, self.peaks.each_ref().map(|peaks| peaks[variable]));
        if !(heights[0] > heights[1] && heights[1] > heights[2] && high > middle) {
            return None;
        }
        let ratio = (high - middle) / (middle - low).max(high * 1e-9);
        let misfit = |exponent: f64| {
            let [a, b, c] = heights.map(|height| height.powf(exponent));
            ((a - b) / (b - c) / ratio).ln().abs()
        };
        (1..800).map(|step| f64::from(step) / 100.0).min_by(|&a, &b| misfit(a).total_cmp(&misfit(b)))
    }
}

/// The growth, if the cost above `base` depends on any variable. Only exact costs can show a logarithm.
pub(super) fn formula(slices: &[Slice], base: f64, is_exact: bool) -> Option<String> {
    let (mut factors, mut terms) = (Vec::<(usize, f64)>::new(), Vec::new());
    // A variable drags down later ones that it bounds, so their part is known and taken out first.
    for (variable, slice) in slices.iter().enumerate().rev() {
        // On a clock, caches make every growth look a little steeper, and a logarithm is lost in the noise.
        let by_clock = |exponent: f64| exponent.min(slice.steepest(variable, base)) - 0.15;
        let exponent = slice.exponent(variable).map(|exponent| if is_exact { exponent } else { by_clock(exponent) });
        let Some(exponent) = exponent.filter(|&exponent| is_exact || exponent > 0.25) else { continue };
        // No cost is so steep in a large variable: the lower cases have lost what made the first one slow.
        if exponent >= STEEPEST && slice.peaks[0][variable] > 100.0 {
            continue;
        }
        let lost = (slice.costs[0] - slice.costs[2]) / (slice.costs[0] - base).max(1.0);
        let share = lost / (1.0 - (-slice.fall(variable) * exponent.max(0.3)).exp());
        let dragged: f64 = factors.iter().map(|&(other, power)| rounded(power) * slice.fall(other)).sum();
        let own = exponent - dragged / slice.fall(variable);
        match share {
            _ if dragged > 0.0 && own < 0.35 => {}
            FACTOR_SHARE.. => factors.push((variable, own)),
            // A logarithm alone is too small to show, so it multiplies something.
            TERM_SHARE.. if rounded(own) == 0.0 => factors.push((variable, own)),
            TERM_SHARE.. => terms.push((variable, exponent)),
            _ => {}
        }
    }
    let (parts, sign) = if factors.is_empty() { (terms, " + ") } else { (factors, "·") };
    let words = parts.iter().rev().map(|&(variable, exponent)| {
        power(&slices[variable].name, exponent, slices[variable].peaks[0][variable], is_exact)
    });
    words.reduce(|sum, word| sum + sign + &word)
}

fn rounded(exponent: f64) -> f64 {
    if exponent < 2.25 { (exponent * 2.0).round() / 2.0 } else { exponent.round() }
}

fn power(name: &str, exponent: f64, peak: f64, is_exact: bool) -> String {
    match (rounded(exponent), exponent) {
        (_, STEEPEST..) if peak <= 100.0 => format!("c^{name}"),
        (0.0, _) => format!("log {name}"),
        (0.5, _) => format!("√{name}"),
        (1.0, 1.04..) if is_exact && peak >= 1000.0 => format!("{name} log {name}"),
        (1.0, _) => name.to_owned(),
        (exponent, _) => format!("{name}^{exponent}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The growth of a cost in `n` and `q`, with a constant added. `q` may be at most `n`.
    fn growth(top: f64, is_bounded: bool, cost: impl Fn(f64, f64) -> f64) -> Option<String> {
        let slice = |(variable, name): (usize, &str)| {
            let peaks = [1.0, 3.0, 9.0].map(|divisor| {
                let fallen = (top / divisor).round();
                if variable == 1 { vec![top, fallen] } else { vec![fallen, if is_bounded { fallen } else { top }] }
            });
            Slice { name: name.to_owned(), costs: peaks.each_ref().map(|at| 5e4 + cost(at[0], at[1])), peaks }
        };
        formula(&["n", "q"].into_iter().enumerate().map(slice).collect::<Vec<_>>(), 5e4, true)
    }

    #[test]
    fn the_usual_growths_get_their_names() {
        let named = |cost: &dyn Fn(f64, f64) -> f64| growth(9000.0, false, cost).unwrap_or_default();
        assert_eq!(named(&|n, q| n * n / 2.0 + 30.0 * n + q), "n^2");
        assert_eq!(named(&|n, q| n * q + n), "n·q");
        assert_eq!(named(&|n, q| 3.0 * n + 2.0 * q), "n + q");
        assert_eq!(named(&|n, _| n * n.log2()), "n log n");
        assert_eq!(named(&|n, q| q * n.sqrt()), "√n·q");
        assert_eq!(named(&|n, q| q * n.log2()), "log n·q");
        assert_eq!(named(&|_, _| 7.0), "");
        assert_eq!(named(&|n, _| if n == 9000.0 { 1e6 } else { 7.0 }), "");
        assert_eq!(growth(20.0, false, |n, _| n.exp2()).unwrap(), "c^n");
    }

    #[test]
    fn noise_in_a_short_time_does_not_steepen_the_growth() {
        let timed = |costs| {
            let peaks = [9000.0, 3000.0, 1000.0].map(|height| vec![height]);
            formula(&[Slice { name: "n".to_owned(), costs, peaks }], 100.0, false).unwrap()
        };
        assert_eq!(timed([745.0, 300.0, 310.0]), "n");
        assert_eq!(timed([4600.0, 600.0, 155.0]), "n^2");
    }

    #[test]
    fn a_variable_is_not_blamed_for_one_that_it_bounds() {
        assert_eq!(growth(9000.0, true, |n, q| n * q).unwrap(), "n·q");
        assert_eq!(growth(9000.0, true, |_, q| q * q).unwrap(), "q^2");
    }
}
