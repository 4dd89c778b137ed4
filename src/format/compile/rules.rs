//! Compiles `distinct`, `sorted`, `sum` and `once`.

use super::{Compiler, too_many};
use crate::format::FormatError;
use crate::format::expr::{Expr, Op};
use crate::format::spec::{Field, FieldId, FieldSet, Kind, Rule, RuleId, RuleKind};
use crate::format::syntax::{Formula, Name, Parsed, RuleSyntax};
use crate::text::{excerpt, suggestion};

impl Compiler<'_> {
    /// The rule's block has the fields from `first` on.
    pub(super) fn rule(&mut self, at: usize, form: &RuleSyntax<'_>, first: FieldId) -> Parsed<RuleId> {
        if self.spec.rules.len() >= FieldSet::CAPACITY {
            return Err(too_many(at, "rules"));
        }
        let (kind, fields) = match form {
            RuleSyntax::Distinct { names, as_tuple: false } => (RuleKind::Distinct, self.pool(names, first)?),
            RuleSyntax::Distinct { names, as_tuple: true } => (RuleKind::DistinctTuples, self.tuple(names, first)?),
            RuleSyntax::Sorted { names, descending } => {
                let fields = self.pool(names, first)?;
                if !self.spec.fields[fields[0]].kind.is_number() {
                    reject!(names[0].at, "only numbers can be sorted; use a generator for this");
                }
                (RuleKind::Sorted { descending: *descending, strictly: false }, fields)
            }
            RuleSyntax::Sum { term, limit } => self.sum(term, limit, first)?,
            RuleSyntax::Once { values, name } => self.once(values, *name, first)?,
        };
        // A tuple or a term counts once, when its last field is known.
        let counted = match kind {
            RuleKind::DistinctTuples | RuleKind::Sum { .. } => &fields[fields.len() - 1..],
            _ => &fields[..],
        };
        let total = counted.iter().fold(Expr::Number(0), |total, &field| total.then(Op::Add, self.occurrences(field)));
        let is_repeated = counted.len() > 1 || self.spec.fields[counted[0]].path.len() > self.path.len();
        if !is_repeated && !matches!(kind, RuleKind::Sum { .. }) {
            let name = &self.spec.fields[fields[0]].name;
            reject!(at, "{name} occurs once in this block; put this line outside its repeat");
        }
        let total_is_known =
            self.is_settled(&total, fields[0]) && fields.iter().all(|&id| self.spec.fields[id].branch == self.branch);
        let mut rule = Rule { at, kind, depth: self.path.len(), fields, total, total_is_known, has_sampler: false };
        self.check_capacity(&mut rule)?;
        for &field in &rule.fields {
            self.spec.fields[field].rules.push(self.spec.rules.len());
        }
        self.spec.rules.push(rule);
        Ok(self.spec.rules.len() - 1)
    }

    /// Every variable of this name in the block.
    fn named(&self, name: Name<'_>, first: FieldId) -> Parsed<Vec<FieldId>> {
        let fields = &self.spec.fields;
        let in_block = || (first..fields.len()).filter(|&id| fields[id].is_variable());
        let found: Vec<_> = in_block().filter(|&id| fields[id].name == name.text).collect();
        let message = if found.is_empty() {
            let hint = suggestion(name.text, in_block().map(|id| fields[id].name.as_str()));
            format!("unknown name \"{}\"; name a variable of this block{hint}", name.text)
        } else if found.iter().any(|&id| matches!(fields[id].kind, Kind::Counter | Kind::Vertex(_))) {
            format!("{} is a counter or a vertex; for edges, use the graph's properties, such as simple", name.text)
        } else {
            return Ok(found);
        };
        Err(FormatError::new(name.at, message))
    }

    pub(super) fn only(&self, name: Name<'_>, first: FieldId) -> Parsed<FieldId> {
        match self.named(name, first)?[..] {
            [field] => Ok(field),
            _ => reject!(name.at, "this block has several variables named {}; rename one", name.text),
        }
    }

    /// Variables whose values are taken together.
    fn pool(&self, names: &[Name<'_>], first: FieldId) -> Parsed<Vec<FieldId>> {
        let mut pool = FieldSet::default();
        for name in names {
            pool |= self.named(*name, first)?.into_iter().collect();
            let mut kinds = pool.iter().map(|field| &self.spec.fields[field].kind);
            if kinds.next().is_some_and(|kind| kinds.any(|other| other != kind)) {
                reject!(name.at, "these values are of different kinds; give each a name and line of its own");
            }
        }
        Ok(pool.iter().collect())
    }

    fn tuple(&self, names: &[Name<'_>], first: FieldId) -> Parsed<Vec<FieldId>> {
        let members = names.iter().map(|name| self.only(*name, first)).collect::<Parsed<FieldSet>>()?;
        self.check_together(members, names[0].at)?;
        Ok(members.iter().collect())
    }

    /// Fails unless all of these have a value whenever the last one has.
    fn check_together(&self, members: FieldSet, at: usize) -> Parsed<()> {
        let members: Vec<&Field> = members.iter().map(|field| &self.spec.fields[field]).collect();
        let apart = |pair: &[&Field]| {
            !pair[1].path.starts_with(&pair[0].path)
                || (pair[0].branch != self.branch && pair[0].branch.is_some_and(|line| pair[1].branch != Some(line)))
        };
        if members.windows(2).any(apart) {
            reject!(at, "these variables do not occur together; name ones from the same repeat");
        }
        Ok(())
    }

    fn sum(&mut self, term: &Formula<'_>, limit: &Formula<'_>, first: FieldId) -> Parsed<(RuleKind, Vec<FieldId>)> {
        let (term_at, limit_at) = (term.at, limit.at);
        let (term, limit) = (self.resolve(&term.expr, term.at, Some(first))?, self.bound(limit)?);
        let fields: Vec<_> = term.fields().iter().filter(|&field| field >= first).collect();
        if fields.is_empty() || fields.iter().any(|&field| matches!(self.spec.fields[field].kind, Kind::Vertex(_))) {
            reject!(term_at, "name a number of this block to add up, as in: sum n <= 200000");
        }
        self.check_together(term.fields(), term_at)?;
        if term.interval(&self.spec.ranges).low < 0 {
            let advice = "write where sum(a) <= n after the values";
            reject!(term_at, "this can be negative, which sum does not allow; {advice}");
        }
        if !self.is_settled(&limit, fields[0]) {
            reject!(limit_at, "this limit comes after what it limits; use earlier values");
        }
        Ok((RuleKind::Sum { term, limit }, fields))
    }

    fn once(&self, values: &[Name<'_>], name: Name<'_>, first: FieldId) -> Parsed<(RuleKind, Vec<FieldId>)> {
        let mut field = self.only(name, first)?;
        if self.spec.fields[field].kind == Kind::Pattern {
            reject!(name.at, "for a regular expression, write: where count(s, \"x\") == 1");
        }
        field += usize::from(self.spec.fields[field].kind == Kind::Length);
        let mut wanted = Vec::new();
        for Name { text, at } in values {
            let value = self.spec.fields[field].kind.parse(text).filter(|value| !wanted.contains(value));
            let Some(value) = value.filter(|&value| self.spec.ranges[field].contains(value.into())) else {
                reject!(*at, "list values that {} can have, each once; \"{}\" is not one", name.text, excerpt(text));
            };
            wanted.push(value);
        }
        Ok((RuleKind::Once(wanted), vec![field]))
    }

    /// How often the field occurs in the current block.
    fn occurrences(&self, field: FieldId) -> Expr {
        let counts = self.spec.fields[field].path[self.path.len()..].iter().map(|&id| &self.spec.repeats[id].count);
        counts.fold(1.into(), |total, count| total.then(Op::Multiply, count.clone().then(Op::Max, 0)))
    }

    /// Whether the value is known before `field` and stays the same through the current block.
    fn is_settled(&self, expr: &Expr, field: FieldId) -> bool {
        expr.fields().iter().all(|used| used < field && self.spec.fields[used].path.len() <= self.path.len())
    }

    /// Requires that the ranges have room for the rule, such as enough different values for `distinct`.
    fn check_capacity(&mut self, rule: &mut Rule) -> Parsed<()> {
        let members: Vec<&Field> = rule.fields.iter().map(|&field| &self.spec.fields[field]).collect();
        let Field { name, low, high, kind, .. } = members[0];
        let first = rule.fields[0];
        let span = |field: &Field| Expr::span(&field.low, &field.high);
        let settled = members.iter().all(|field| self.is_settled(&span(field), first));
        let alike = members.iter().all(|field| field.low == *low && field.high == *high);
        let too_few =
            format!("more distinct values of {name} than its range holds; widen the range or lower the count");
        let (needed, available, message) = match &rule.kind {
            RuleKind::Distinct if *kind == Kind::Length && members.len() == 1 => {
                let letters = Expr::Number(self.spec.ranges[first + 1].high + 1);
                let strings = letters.then(Op::Power, high.clone()).then(Op::Multiply, span(members[0]));
                (rule.total.clone(), strings, too_few)
            }
            RuleKind::Distinct if !kind.is_string() && alike && settled => {
                rule.has_sampler = true;
                (rule.total.clone(), span(members[0]), too_few)
            }
            RuleKind::DistinctTuples if settled && !members.iter().any(|field| field.kind.is_string()) => {
                rule.has_sampler = members.iter().all(|field| field.path == members[0].path);
                let tuples = members.iter().fold(Expr::Number(1), |all, field| all.then(Op::Multiply, span(field)));
                (rule.total.clone(), tuples, too_few)
            }
            RuleKind::Sum { term, limit } => {
                let least = match term {
                    Expr::Variable(_) if settled => low.clone(),
                    _ => term.interval(&self.spec.ranges).low.into(),
                };
                let message = "even the least values pass this sum; raise it".to_owned();
                (rule.total.clone().then(Op::Multiply, least), limit.clone(), message)
            }
            RuleKind::Once(_) if !rule.total_is_known => {
                reject!(rule.at, "the count of {name} is not known in advance; move this line inward");
            }
            RuleKind::Once(values) => {
                let message = format!("{name} has too few places for these values; raise its count");
                ((values.len() as i128).into(), rule.total.clone(), message)
            }
            _ => return Ok(()),
        };
        rule.has_sampler &= rule.total_is_known && available.interval(&self.spec.ranges).high <= i64::MAX.into();
        if rule.total_is_known { self.require(rule.at, available.then(Op::Subtract, needed), &message) } else { Ok(()) }
    }

    /// Works out what depends on all the rules and fields together.
    pub(super) fn settle_rules(&mut self) {
        let fields = &self.spec.fields;
        let rules = self.spec.rules.clone();
        let used = fields.iter().fold(FieldSet::default(), |used, field| used | field.dependencies);
        for rule in &mut self.spec.rules {
            let is_free =
                |&id: &FieldId| fields[id].rules.len() == 1 && fields[id].conditions.is_empty() && !used.has(id);
            rule.has_sampler &= rule.fields.iter().all(is_free);
            if let RuleKind::Sorted { strictly, .. } = &mut rule.kind {
                let is_twin = |other: &&Rule| other.fields == rule.fields && other.total == rule.total;
                *strictly = rules.iter().filter(is_twin).any(|other| matches!(other.kind, RuleKind::Distinct));
            }
        }
    }
}
