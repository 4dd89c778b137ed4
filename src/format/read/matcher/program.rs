//! Flattens a format into a list of instructions, so that a point to backtrack to is one number.

use crate::format::expr::Expr;
use crate::format::spec::{FieldId, Kind, Node, RepeatId, Shape, Spec};

pub(super) enum Instruction<'s> {
    /// Reads a field. The flag says that it decides nothing beyond its own line.
    Field(FieldId, bool),
    /// Jumps to the target that the field's value picks.
    Switch(FieldId, Vec<usize>),
    /// Leaves a branch of a switch.
    Jump(usize),
    /// Begins a repeat. If its count is unstated, this is the field that gets it after the rows.
    Enter(RepeatId, Option<FieldId>),
    /// Begins another row, or jumps to `exit`. An inline row holds no line break.
    Row { repeat: RepeatId, exit: usize, is_inline: bool },
    /// Ends what `Enter` began.
    Leave(RepeatId, Option<FieldId>),
    /// Any node that needs no jump.
    Node(&'s Node),
    /// The end of the case. It also stands in for a jump whose target is not known yet.
    Finish,
}

pub(super) fn flatten(spec: &Spec) -> Vec<Instruction<'_>> {
    let mut program = Vec::new();
    append(spec, &spec.body, &mut program);
    program.push(Instruction::Finish);
    program
}

fn append<'s>(spec: &'s Spec, nodes: &'s [Node], program: &mut Vec<Instruction<'s>>) {
    let is_inline =
        |part: &[Instruction<'_>]| !part.iter().any(|next| matches!(next, Instruction::Node(Node::EndLine)));
    for node in nodes {
        let start = program.len();
        match node {
            Node::Field(field) => program.push(Instruction::Field(*field, true)),
            Node::Repeat(id) => {
                let repeat = &spec.repeats[*id];
                let unstated = match (&repeat.count, &repeat.shape) {
                    (Expr::Variable(field), _) if spec.fields[*field].kind == Kind::Count => Some(*field),
                    (Expr::Variable(field), Shape::Letters(length)) if field == length => {
                        spec.fields[*field].spelling.is_joined.then_some(*field)
                    }
                    _ => None,
                };
                // Such a count is the field just before its repeat.
                program.truncate(start - usize::from(unstated.is_some()));
                let row = program.len() + 1;
                program.extend([Instruction::Enter(*id, unstated), Instruction::Finish]);
                append(spec, &repeat.body, program);
                program[row] =
                    Instruction::Row { repeat: *id, exit: program.len() + 1, is_inline: is_inline(&program[row..]) };
                program.extend([Instruction::Jump(row), Instruction::Leave(*id, unstated)]);
            }
            Node::Branch(field, branches) => {
                program.extend([Instruction::Finish, Instruction::Finish]);
                let mut targets = Vec::new();
                for branch in branches {
                    targets.push(program.len());
                    append(spec, branch, program);
                    program.push(Instruction::Finish);
                }
                let end = program.len();
                for after in targets[1..].iter().chain([&end]) {
                    program[after - 1] = Instruction::Jump(end);
                }
                program[start] = Instruction::Field(*field, is_inline(&program[start..]));
                program[start + 1] = Instruction::Switch(*field, targets);
            }
            Node::Begin(_) | Node::End(_) => {}
            other => program.push(Instruction::Node(other)),
        }
    }
}
