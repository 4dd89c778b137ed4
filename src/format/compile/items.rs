//! Compiles what stands on a line of input.

use super::{Compiler, last_of};
use crate::format::expr::{Expr, Op};
use crate::format::spec::{FieldId, Kind, Node, Shape, Spelling};
use crate::format::syntax::{Formula, Item, Name, Number, Parsed, Pattern};

impl Compiler<'_> {
    pub(super) fn line(&mut self, items: &[Item<'_>]) -> Parsed<()> {
        self.items(items)?;
        self.nodes.push(Node::EndLine);
        Ok(())
    }

    fn items(&mut self, items: &[Item<'_>]) -> Parsed<()> {
        for (position, item) in items.iter().enumerate() {
            if self.is_joined && position > 0 {
                self.fixed(" ");
            }
            self.item(item)?;
        }
        Ok(())
    }

    fn item(&mut self, item: &Item<'_>) -> Parsed<()> {
        let field = match item {
            Item::Number(name, number) => return self.number(*name, number),
            Item::Word(name, words) => {
                self.spec.has_commas |= words.iter().any(|word| word.contains(','));
                self.declare(*name, Kind::Word(words.clone()), 0.into(), last_of(words))?
            }
            Item::Computed(name, formula) => self.printed(*name, formula)?,
            Item::Bare(name) => self.vertex(*name)?,
            Item::Literal(text) => {
                self.fixed(text);
                return Ok(());
            }
            Item::Text(name, letters, length) => {
                let (length, count) = self.length(*name, length)?;
                self.nodes.push(Node::Field(length));
                let row = |this: &mut Self| this.letter(*name, letters).map(|()| Shape::Letters(length));
                return self.rows(name.at, count, "", row);
            }
            Item::Pattern(name, pattern) => {
                self.nodes.push(Node::BeginPattern);
                self.pattern(*name, pattern)?;
                let [low, high] = pattern.lengths().map(|length| length.min(i64::MAX.into()).into());
                self.declare(*name, Kind::Pattern, low, high)?
            }
            Item::Repeat(at, times, inner, separator) => {
                let separator = if self.is_joined { separator.unwrap_or(" ") } else { "" };
                self.spec.has_commas |= separator.contains(',');
                return self.repeat(*at, times, separator, &|this| this.items(inner));
            }
            Item::Joined(form, parts) => return self.joined(*form, parts),
        };
        self.nodes.push(Node::Field(field));
        Ok(())
    }

    fn fixed(&mut self, text: &str) {
        self.spec.has_commas |= text.contains(',');
        match self.nodes.last_mut() {
            Some(Node::Piece(before)) if self.is_joined => before.push_str(text),
            _ if self.is_joined => self.nodes.push(Node::Piece(text.to_owned())),
            _ => self.nodes.extend(text.split_whitespace().map(|word| Node::Literal(word.to_owned()))),
        }
    }

    fn joined(&mut self, form: Name<'_>, parts: &[Vec<Item<'_>>]) -> Parsed<()> {
        let is_outermost = !std::mem::replace(&mut self.is_joined, true);
        self.nodes.extend(is_outermost.then(|| Node::BeginToken(form.text.to_owned())));
        parts.iter().try_for_each(|part| self.items(part))?;
        self.nodes.extend(is_outermost.then_some(Node::EndToken));
        self.is_joined = !is_outermost;
        self.spec.has_choices = true;
        Ok(())
    }

    fn number(&mut self, name: Name<'_>, number: &Number<'_>) -> Parsed<()> {
        let &Number { ref bounds, digits, fewest_digits, width } = number;
        let [low, high] = self.bounds(bounds)?;
        let high = self.capped(name, &low, high, digits)?;
        let [fewest, most] = [fewest_digits, digits].map(|digits| Expr::Number(digits.into()));
        let shown = if fewest == most { None } else { Some(self.choice(name, Kind::Hidden, fewest, most)?) };
        let field = self.declare(name, if digits == 0 { Kind::Integer } else { Kind::Decimal(digits) }, low, high)?;
        self.spec.fields[field].spelling = Spelling { is_joined: self.is_joined, width, digits: shown };
        self.nodes.extend(shown.into_iter().chain([field]).map(Node::Field));
        shown.map_or(Ok(()), |shown| self.limit_digits(field, shown, digits))
    }

    /// A string's length as a field, and as the count of its letters.
    fn length(&mut self, name: Name<'_>, bounds: &[Formula<'_>; 2]) -> Parsed<(FieldId, Expr)> {
        let [low, high] = self.bounds(bounds)?;
        let high = self.capped(name, &low, high, 0)?;
        if low == high {
            let count = low.then(Op::Max, 0);
            return Ok((self.declare(name, Kind::Length, count.clone(), count)?, high));
        }
        if matches!(low, Expr::Number(..=0)) && !self.is_joined {
            let advice = "start at 1, or for a line that may be empty write /[a-z]{0,9}/";
            reject!(bounds[0].at, "an empty string cannot be told from a missing one; {advice}");
        }
        let length = self.declare(name, Kind::Length, low.then(Op::Max, i128::from(!self.is_joined)), high)?;
        Ok((length, Expr::Variable(length)))
    }

    fn letter(&mut self, name: Name<'_>, letters: &[char]) -> Parsed<()> {
        self.spec.has_commas |= letters.contains(&',');
        let letter = self.add_field(name, Kind::Letter(letters.to_vec()), 0.into(), last_of(letters))?;
        self.nodes.push(Node::Field(letter));
        Ok(())
    }

    /// Adds a field that the input does not state, so that the reader has to find it.
    pub(super) fn choice(&mut self, name: Name<'_>, kind: Kind, low: Expr, high: Expr) -> Parsed<FieldId> {
        self.spec.has_choices = true;
        self.add_field(name, kind, low, high)
    }

    /// Adds the field of a count that the input does not state.
    pub(super) fn unstated(&mut self, name: Name<'_>, low: Expr, high: Expr) -> Parsed<Expr> {
        // A cap never goes below a count's least value, since `--max count=3` applies to many counts at once.
        let floor = low.clone();
        let high =
            self.cap_of(name).map_or(high.clone(), |cap| high.then(Op::Min, floor.then(Op::Max, i128::from(cap))));
        let field = self.choice(name, Kind::Count, low.then(Op::Max, 0), high)?;
        self.nodes.push(Node::Field(field));
        Ok(Expr::Variable(field))
    }

    fn pattern(&mut self, name: Name<'_>, pattern: &Pattern) -> Parsed<()> {
        match pattern {
            Pattern::Text(text) => self.fixed(text),
            Pattern::Letter(letters) => self.letter(name, letters)?,
            Pattern::Sequence(parts) => parts.iter().try_for_each(|part| self.pattern(name, part))?,
            Pattern::Either(choices) => {
                let field = self.choice(name, Kind::Hidden, 0.into(), last_of(choices))?;
                let branch = |choice| self.branch(name.at, field, &|this| this.pattern(name, choice));
                let branches = choices.iter().map(branch).collect::<Parsed<_>>()?;
                self.nodes.push(Node::Branch(field, branches));
            }
            Pattern::Repeat(least, most, inner) => {
                let [low, high] = [*least, *most].map(|count| Expr::Number(count.into()));
                let count = if least == most { low } else { self.unstated(name, low, high)? };
                self.rows(name.at, count, "", |this| this.pattern(name, inner).map(|()| Shape::Plain))?;
            }
        }
        Ok(())
    }
}
