//! Replaces an operation by a simpler one with the same result.
//!
//! The device's compiler does most of this anyway. The rules here are those that later passes rely on, and those that it cannot
//! know: Java has no float versions of `Math`'s functions, so float code is full of needless doubles.

use super::Builder;
use crate::ir::{Atom, Op, Relation, Type};

/// Functions whose result is a float if their argument is one.
const ROUNDING_FUNCTIONS: [&str; 3] = ["floor", "ceil", "rint"];

impl Builder<'_> {
    pub(super) fn simplify(&mut self, op: Op, operands: &[Atom]) -> Option<Atom> {
        use Atom::{Int, Long};
        match (op, operands) {
            (Op::Add | Op::ExactAdd | Op::Or, &[Int(0) | Long(0), a] | &[a, Int(0) | Long(0)])
            | (Op::Sub | Op::ExactSub, &[a, Int(0) | Long(0)])
            | (Op::Mul | Op::ExactMul, &[Int(1) | Long(1), a] | &[a, Int(1) | Long(1)])
            | (Op::Select, &[Int(1), a, _] | &[Int(0), _, a]) => Some(a),
            (Op::Select, &[condition, Int(1), Int(0)]) => Some(self.known(condition)),
            (Op::Mul | Op::ExactMul, &[zero @ (Int(0) | Long(0)), _] | &[_, zero @ (Int(0) | Long(0))]) => Some(zero),
            (Op::Select, &[condition, Int(0), Int(1)]) => Some(self.apply(Op::Not, &[condition])),
            (Op::Select, &[condition, a, b]) => self.simplify_choice(condition, a, b),
            (Op::Not, &[a]) => self.simplify_not(a),
            (Op::Compare(relation), &[a, Int(key)]) if self.is_choice_of_constants(a) => {
                let (_, choice) = self.definition(a)?;
                let [first, second] = [1, 2].map(|at| self.apply(Op::Compare(relation), &[choice[at], Int(key)]));
                Some(self.apply(Op::Select, &[choice[0], first, second]))
            }
            (Op::Compare(relation), &[a, Int(0)]) => self.simplify_test(relation, a),
            (Op::Convert(to), &[a]) => self.simplify_conversion(to, a),
            (Op::Min | Op::Max, &[a, b]) if self.type_of(a) == Type::Long => self.narrowed(op, &[a, b], Type::Int),
            // A division of longs is slow on a GPU, and Mesa 22.3 gets that of a widened int by a constant wrong.
            (Op::Rem, &[a, _]) | (Op::Div, &[a, Long(..-1 | 1..)]) if self.type_of(a) == Type::Long => {
                self.narrowed(op, operands, Type::Int)
            }
            (Op::Compare(_), _) => {
                let narrow = self.as_narrow(operands, Type::Float).or_else(|| self.as_narrow(operands, Type::Int))?;
                Some(self.apply(op, &narrow))
            }
            (Op::Neg | Op::Abs | Op::Min | Op::Max, _) => self.narrowed(op, operands, Type::Float),
            (Op::Library(name), _) if self.relax_rounding || ROUNDING_FUNCTIONS.contains(&name) => {
                self.narrowed(op, operands, Type::Float)
            }
            _ => None,
        }
    }

    fn simplify_choice(&mut self, condition: Atom, a: Atom, b: Atom) -> Option<Atom> {
        if a == b {
            return Some(a);
        }
        let (Op::Compare(relation), compared) = self.definition(condition)? else {
            return None;
        };
        let relation = if compared == [a, b] { relation } else { (compared == [b, a]).then(|| relation.mirrored())? };
        match relation {
            _ if !self.type_of(a).is_integer() => None,
            Relation::Lt | Relation::Le => Some(self.apply(Op::Min, &[a, b])),
            Relation::Gt | Relation::Ge => Some(self.apply(Op::Max, &[a, b])),
            Relation::Eq | Relation::Ne => None,
        }
    }

    fn is_choice_of_constants(&self, value: Atom) -> bool {
        matches!(self.definition(value), Some((Op::Select, it)) if matches!(it[..], [_, Atom::Int(_), Atom::Int(_)]))
    }

    fn simplify_not(&mut self, condition: Atom) -> Option<Atom> {
        match self.definition(condition)? {
            (Op::Not, operands) => Some(operands[0]),
            (Op::Compare(relation), operands)
                if self.type_of(operands[0]).is_integer() || matches!(relation, Relation::Eq | Relation::Ne) =>
            {
                Some(self.apply(Op::Compare(relation.inverse()), &operands))
            }
            _ => None,
        }
    }

    /// Bytecode compares longs and floats in two steps, and tests a boolean against zero.
    fn simplify_test(&mut self, relation: Relation, tested: Atom) -> Option<Atom> {
        match (self.definition(tested)?, relation) {
            ((Op::Order { if_nan }, operands), _) if relation.holds(if_nan, 0) => {
                let inverse = self.apply(Op::Compare(relation.inverse()), &operands);
                Some(self.apply(Op::Not, &[inverse]))
            }
            ((Op::Order { .. }, operands), _) => Some(self.apply(Op::Compare(relation), &operands)),
            ((Op::Compare(_) | Op::Not | Op::Below, _), Relation::Ne) => Some(self.known(tested)),
            ((Op::Compare(_) | Op::Not | Op::Below, _), Relation::Eq) => Some(self.apply(Op::Not, &[tested])),
            _ => None,
        }
    }

    fn simplify_conversion(&mut self, to: Type, value: Atom) -> Option<Atom> {
        if self.type_of(value) == to {
            return Some(value);
        } else if let Some(narrow) = self.narrow(value, Type::Float).or_else(|| self.narrow(value, Type::Int)) {
            return Some(self.apply(Op::Convert(to), &[narrow]));
        }
        // A double has more than twice a float's digits, so rounding these twice gives the same as rounding them once.
        match self.definition(value)? {
            (op @ (Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::Library("sqrt")), operands)
                if to == Type::Float =>
            {
                self.as_narrow(&operands, Type::Float).map(|floats| self.apply(op, &floats))
            }
            _ => None,
        }
    }

    /// Computes in the narrow type and widens the result, if all operands were widened from that type.
    fn narrowed(&mut self, op: Op, operands: &[Atom], narrow: Type) -> Option<Atom> {
        let result = self.as_narrow(operands, narrow).map(|narrow| self.apply(op, &narrow))?;
        Some(self.apply(Op::Convert(self.type_of(operands[0])), &[result]))
    }

    fn as_narrow(&self, operands: &[Atom], narrow: Type) -> Option<Vec<Atom>> {
        operands.iter().map(|operand| self.narrow(*operand, narrow)).collect()
    }

    /// Returns the float that a double is equal to, or the int that a long is equal to.
    fn narrow(&self, wide: Atom, narrow: Type) -> Option<Atom> {
        match (wide, narrow) {
            (Atom::Long(value), Type::Int) => value.try_into().ok().map(Atom::Int),
            (Atom::Double(bits), Type::Float) => {
                let float = f64::from_bits(bits) as f32;
                (f64::from(float).to_bits() == bits).then_some(Atom::Float(float.to_bits()))
            }
            _ => match (self.definition(wide)?, narrow) {
                ((Op::Convert(Type::Long), from), Type::Int) | ((Op::Convert(Type::Double), from), Type::Float) => {
                    Some(from[0]).filter(|it| self.type_of(*it) == narrow)
                }
                _ => None,
            },
        }
    }
}
