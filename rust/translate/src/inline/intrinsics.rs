//! Methods of the JDK that become operations, because they are native or because a device has an instruction for them.

use super::value::{Kind, Value};
use super::{Inliner, Result};
use crate::ir::{Atom, Op, Type};
use crate::read::{Dispatch, Member, primitive_of, unboxed};

/// The functions whose results are the same everywhere, by their names in Java and in C.
const EXACT: [(&str, &str); 6] = [
    ("sqrt", "sqrt"),
    ("fma", "fma"),
    ("floor", "floor"),
    ("ceil", "ceil"),
    ("rint", "rint"),
    ("IEEEremainder", "remainder"),
];

/// The functions of `Math` whose last bits depend on the platform. They have the same names in C.
const APPROXIMATE: [&str; 18] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "expm1", "log", "log10",
    "log1p", "pow", "cbrt", "hypot",
];

impl Inliner<'_> {
    /// Returns `None` for a method that is not one of these.
    pub(super) fn intrinsic(
        &mut self,
        dispatch: Dispatch,
        member: &Member,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        if let Some(op) = operation(member, arguments.len()).filter(|_| dispatch == Dispatch::Static) {
            return Ok(Some(Value::Number(self.out.apply(op, &self.numbers(arguments)?))));
        }
        Ok(Some(match (&*member.class, &*member.name, arguments) {
            ("org/ferrule/parallel/Work", ..) => self.work(member, arguments)?,
            ("org/ferrule/DeviceArray", "length", [array]) => {
                let length = self.elements_of(array).and_then(|it| self.length(&it)).and_then(|it| self.number(&it))?;
                Value::Number(self.out.apply(Op::Convert(Type::Long), &[length]))
            }
            ("java/util/Objects", "checkIndex", &[Value::Number(index), Value::Number(length)])
                if &*member.descriptor == "(II)I" =>
            {
                let least = self.out.apply(Op::Max, &[length, Atom::Int(0)]);
                self.check_index(index, least, "IndexOutOfBoundsException");
                Value::Number(index)
            }
            (_, "getClass", [object]) if &*member.descriptor == "()Ljava/lang/Class;" && !Self::has_lambda(object) => {
                self.split(object, "invoke \"Object.getClass\"", |this, case| {
                    this.class_of(&case.kind).map(|class| this.tags.value(Kind::Class(class), Vec::new()))
                })?
            }
            (class, "valueOf", &[Value::Number(value)]) => match unboxed(class) {
                Some(own) if member.descriptor.get(1..2).and_then(primitive_of) == Some(own) => self.boxed(own, value),
                _ => return Ok(None),
            },
            (class, "values", []) if *member.descriptor == format!("()[L{class};") => {
                if !self.ask(|classes| classes.is_subtype(class, "java/lang/Enum"))? {
                    return Ok(None);
                }
                self.tags.value(Kind::EnumValues(member.class.clone()), Vec::new())
            }
            _ => return Ok(None),
        }))
    }
}

fn operation(member: &Member, operands: usize) -> Option<Op> {
    let name = &*member.name;
    Some(match (member.class.strip_prefix("java/lang/")?, name, operands) {
        ("Math" | "StrictMath" | "Integer" | "Long" | "Float" | "Double", "min", 2) => Op::Min,
        ("Math" | "StrictMath" | "Integer" | "Long" | "Float" | "Double", "max", 2) => Op::Max,
        ("Math" | "StrictMath", "abs", 1) => Op::Abs,
        ("Math", _, 1..) if APPROXIMATE.contains(&name) => Op::Library(APPROXIMATE.iter().find(|it| **it == name)?),
        ("Math" | "StrictMath", _, 1..) => Op::Library(EXACT.iter().find(|it| it.0 == name)?.1),
        ("Integer" | "Long", "bitCount", 1) => Op::CountBits("bit_count"),
        ("Integer" | "Long", "numberOfLeadingZeros", 1) => Op::CountBits("leading_zeros"),
        ("Integer" | "Long", "numberOfTrailingZeros", 1) => Op::CountBits("trailing_zeros"),
        ("Float", "floatToRawIntBits", 1) => Op::Reinterpret(Type::Int),
        ("Float", "intBitsToFloat", 1) => Op::Reinterpret(Type::Float),
        ("Double", "doubleToRawLongBits", 1) => Op::Reinterpret(Type::Long),
        ("Double", "longBitsToDouble", 1) => Op::Reinterpret(Type::Double),
        _ => return None,
    })
}
