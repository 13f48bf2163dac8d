//! Which Java types pass for which C types.

use half::{bf16, f16};

use super::{Element, Number, Type};

/// The bits and size that a scalar has as a parameter of this type, if it passes for one.
pub fn scalar_as(element: Element, value: i64, ty: Type) -> Option<(u64, usize)> {
    let signed = |size: usize| (value << (64 - 8 * size)) >> (64 - 8 * size) == value;
    let unsigned = |size: usize| element.size() == size || (value >= 0 && (size == 8 || value >> (8 * size) == 0));
    let size = match (ty, element) {
        (Type::Number(Number::Signed(size)), _) if element.is_integer() && signed(size) => size,
        (Type::Number(Number::Unsigned(size)), _) if element.is_integer() && unsigned(size) => size,
        (Type::Texture | Type::Surface, Element::Long) => 8,
        (Type::Number(Number::Bool), Element::Boolean)
        | (Type::Number(Number::Float(4)), Element::Float)
        | (Type::Number(Number::Float(8)), Element::Double)
        | (Type::Unknown, _) => element.size(),
        (Type::Number(Number::Float(2) | Number::BFloat16), Element::Short)
        | (Type::Number(Number::Float(1)), Element::Byte) => element.size(),
        (Type::Number(Number::Float(2)), Element::Float) => {
            return Some((f16::from_f32(f32::from_bits(value as u32)).to_bits().into(), 2));
        }
        (Type::Number(Number::BFloat16), Element::Float) => {
            return Some((bf16::from_f32(f32::from_bits(value as u32)).to_bits().into(), 2));
        }
        (Type::Number(Number::Float(8)), Element::Float) => {
            return Some((f64::from(f32::from_bits(value as u32)).to_bits(), 8));
        }
        (Type::Bits { size: size @ (1 | 2 | 4 | 8), .. }, _)
            if element.is_integer() && (signed(size) || unsigned(size)) =>
        {
            size
        }
        (Type::Bits { size: 1, .. }, Element::Boolean) => 1,
        (Type::Bits { size, integer: false }, Element::Float | Element::Double) if size == element.size() => size,
        _ => return None,
    };
    Some((value as u64, size))
}

/// How many elements make one value of the type that a pointer points to, if an array of them passes for it.
pub fn lanes(element: Element, pointee: Type) -> Option<usize> {
    let (number, lanes) = match pointee {
        Type::Void | Type::Unknown => return Some(1),
        Type::Number(number) => (number, 1),
        Type::Vector(number, lanes) if lanes != 3 => (number, lanes),
        _ => return None,
    };
    let same_kind = match number {
        Number::Bool => element == Element::Boolean,
        // OpenCL has no arrays of bool, so a boolean[] passes for bytes.
        Number::Signed(_) | Number::Unsigned(_) => element.is_integer() || element == Element::Boolean,
        Number::Float(1) => element == Element::Byte,
        Number::Float(2) | Number::BFloat16 => element == Element::Short,
        Number::Float(_) => matches!(element, Element::Float | Element::Double),
    };
    (same_kind && number.size() == element.size()).then_some(lanes)
}

#[cfg(test)]
mod tests {
    use super::*;

    const INT: Type = Type::Number(Number::Signed(4));
    const UINT: Type = Type::Number(Number::Unsigned(4));

    #[test]
    fn an_integer_passes_if_its_value_fits() {
        assert!(scalar_as(Element::Long, i32::MAX.into(), INT).is_some());
        assert!(scalar_as(Element::Long, i32::MIN.into(), INT).is_some());
        assert!(scalar_as(Element::Long, i64::from(i32::MAX) + 1, INT).is_none());
        assert!(scalar_as(Element::Long, u32::MAX.into(), UINT).is_some());
        assert!(scalar_as(Element::Long, 1 << 32, UINT).is_none());
        assert!(scalar_as(Element::Char, 40_000, Type::Number(Number::Signed(2))).is_none());
    }

    #[test]
    fn a_negative_integer_passes_for_an_unsigned_one_of_its_own_width_only() {
        assert!(scalar_as(Element::Int, -1, UINT).is_some());
        assert!(scalar_as(Element::Short, -1, UINT).is_none());
        assert!(scalar_as(Element::Int, -1, Type::Number(Number::Unsigned(8))).is_none());
    }

    #[test]
    fn a_float_widens_and_nothing_else_converts() {
        let (float, double) = (Type::Number(Number::Float(4)), Type::Number(Number::Float(8)));
        assert_eq!(scalar_as(Element::Float, 1.5f32.to_bits().into(), double), Some((1.5f64.to_bits(), 8)));
        assert_eq!(scalar_as(Element::Double, 0, float), None);
        assert_eq!(scalar_as(Element::Int, 0, float), None);
        assert_eq!(scalar_as(Element::Float, 0, INT), None);
        assert_eq!(scalar_as(Element::Float, 0, Type::Bits { size: 4, integer: true }), None);
    }

    #[test]
    fn arrays_pass_by_their_element_type() {
        assert_eq!(lanes(Element::Int, UINT), Some(1));
        assert_eq!(lanes(Element::Short, Type::Number(Number::Float(2))), Some(1));
        assert_eq!(lanes(Element::Float, Type::Vector(Number::Float(4), 8)), Some(8));
        assert_eq!(lanes(Element::Float, Type::Vector(Number::Float(4), 3)), None);
        assert_eq!(lanes(Element::Float, INT), None);
        assert_eq!(lanes(Element::Byte, Type::Other), None);
    }
}
