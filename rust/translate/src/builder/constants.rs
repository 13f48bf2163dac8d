//! Computes operations on constants. Rust's casts and floating-point operators give the same results as Java's.

use crate::ir::{Atom, Op, Primitive, Type};

macro_rules! integers {
    ($op:expr, $make:path, $a:expr, $b:expr) => {
        match $op {
            Op::Add | Op::ExactAdd => $make($a.wrapping_add($b)),
            Op::Sub | Op::ExactSub => $make($a.wrapping_sub($b)),
            Op::Mul | Op::ExactMul => $make($a.wrapping_mul($b)),
            Op::Div if $b != 0 => $make($a.wrapping_div($b)),
            Op::Rem if $b != 0 => $make($a.wrapping_rem($b)),
            Op::And => $make($a & $b),
            Op::Or => $make($a | $b),
            Op::Xor => $make($a ^ $b),
            Op::Shl => $make($a.wrapping_shl($b as u32)),
            Op::Shr => $make($a.wrapping_shr($b as u32)),
            Op::UnsignedShr => $make($a.cast_unsigned().wrapping_shr($b as u32).cast_signed()),
            Op::Min => $make($a.min($b)),
            Op::Max => $make($a.max($b)),
            Op::Below => Atom::Int(($a.cast_unsigned() < $b.cast_unsigned()).into()),
            _ => compare($op, $a, $b)?,
        }
    };
}

macro_rules! floats {
    ($op:expr, $make:path, $a:expr, $b:expr) => {
        match $op {
            Op::Add => $make(($a + $b).to_bits()),
            Op::Sub => $make(($a - $b).to_bits()),
            Op::Mul => $make(($a * $b).to_bits()),
            Op::Div => $make(($a / $b).to_bits()),
            _ => compare($op, $a, $b)?,
        }
    };
}

macro_rules! convert {
    ($value:expr, $to:expr) => {
        match $to {
            Type::Int => Atom::Int($value as i32),
            Type::Long => Atom::Long($value as i64),
            Type::Float => Atom::Float(($value as f32).to_bits()),
            Type::Double => Atom::Double(($value as f64).to_bits()),
        }
    };
}

/// Returns `None` if an operand is a variable, or the result is best left to the device.
pub fn fold(op: Op, operands: &[Atom]) -> Option<Atom> {
    use Atom::{Double, Float, Int, Long};
    Some(match (op, operands) {
        (_, &[Int(a), Int(b)]) => integers!(op, Int, a, b),
        (_, &[Long(a), Long(b)]) => integers!(op, Long, a, b),
        (_, &[Long(a), Int(distance)]) => integers!(op, Long, a, i64::from(distance)),
        (_, &[Float(a), Float(b)]) => floats!(op, Float, f32::from_bits(a), f32::from_bits(b)),
        (_, &[Double(a), Double(b)]) => floats!(op, Double, f64::from_bits(a), f64::from_bits(b)),
        (Op::Neg, &[Int(a)]) => Int(a.wrapping_neg()),
        (Op::Neg, &[Long(a)]) => Long(a.wrapping_neg()),
        (Op::Neg, &[Float(a)]) => Float((-f32::from_bits(a)).to_bits()),
        (Op::Neg, &[Double(a)]) => Double((-f64::from_bits(a)).to_bits()),
        (Op::Not, &[Int(a)]) => Int((a == 0).into()),
        (Op::Convert(to), &[Int(a)]) => convert!(i64::from(a), to),
        (Op::Convert(to), &[Long(a)]) => convert!(a, to),
        (Op::Convert(to), &[Float(a)]) => convert!(f32::from_bits(a), to),
        (Op::Convert(to), &[Double(a)]) => convert!(f64::from_bits(a), to),
        (Op::Narrow(Primitive::Byte), &[Int(a)]) => Int((a as i8).into()),
        (Op::Narrow(Primitive::Char), &[Int(a)]) => Int((a as u16).into()),
        (Op::Narrow(Primitive::Short), &[Int(a)]) => Int((a as i16).into()),
        (Op::Reinterpret(_), &[Int(a)]) => Float(a.cast_unsigned()),
        (Op::Reinterpret(_), &[Long(a)]) => Double(a.cast_unsigned()),
        (Op::Reinterpret(_), &[Float(a)]) => Int(a.cast_signed()),
        (Op::Reinterpret(_), &[Double(a)]) => Long(a.cast_signed()),
        (Op::Library("sqrt"), &[Double(a)]) => Double(f64::from_bits(a).sqrt().to_bits()),
        _ => return None,
    })
}

fn compare<T: PartialOrd>(op: Op, a: T, b: T) -> Option<Atom> {
    match op {
        Op::Compare(relation) => Some(Atom::Int(relation.holds(a, b).into())),
        Op::Order { if_nan } => Some(Atom::Int(a.partial_cmp(&b).map_or(if_nan, |order| order as i32))),
        _ => None,
    }
}
