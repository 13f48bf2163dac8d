//! Writes expressions. Where C's operator differs from Java's, a helper of the prelude stands in for it.

use super::Writer;
use super::declarations::field_name;
use crate::ir::{Atom, Atomic, Collective, Element, Expr, Id, Op, Place, Primitive, Relation, Space, Type};

/// An expression that is nested deeper than this gets a variable.
pub const MOST_DEPTH: usize = 5;

#[derive(Clone)]
pub struct Text {
    pub code: String,
    pub depth: usize,
    /// Whether it needs parentheses as an operand.
    is_compound: bool,
    /// The text of the opposite condition, where that is simpler than a `!`.
    opposite: Option<Box<Text>>,
}

impl Text {
    fn plain(code: impl Into<String>) -> Self {
        Self { code: code.into(), depth: 0, is_compound: false, opposite: None }
    }

    fn made_of(code: String, operands: &[Text], is_compound: bool) -> Self {
        let depth = 1 + operands.iter().map(|it| it.depth).max().unwrap_or(0);
        Self { code, depth, is_compound, opposite: None }
    }

    fn call(function: impl AsRef<str>, operands: &[Text]) -> Self {
        let list: Vec<_> = operands.iter().map(|it| it.code.as_str()).collect();
        Self::made_of(format!("{}({})", function.as_ref(), list.join(", ")), operands, false)
    }

    fn infix(operator: &str, operands: &[Text]) -> Self {
        let list: Vec<_> = operands.iter().map(Text::operand).collect();
        Self::made_of(list.join(&format!(" {operator} ")), operands, true)
    }

    fn prefixed(operator: &str, operands: &[Text]) -> Self {
        Self::made_of(format!("{operator}{}", operands[0].operand()), operands, true)
    }

    fn operand(&self) -> String {
        if self.is_compound { format!("({})", self.code) } else { self.code.clone() }
    }

    pub fn negated(mut self) -> Self {
        let opposite = self.opposite.take().map_or_else(|| Self::prefixed("!", std::slice::from_ref(&self)), |it| *it);
        Self { opposite: Some(Box::new(self)), ..opposite }
    }
}

/// Returns the word with which the names of a type's helpers start.
pub fn prefix(ty: Type) -> &'static str {
    match ty {
        Type::Int => "int",
        Type::Long => "long",
        Type::Float => "float",
        Type::Double => "double",
    }
}

fn symbol(relation: Relation) -> &'static str {
    match relation {
        Relation::Eq => "==",
        Relation::Ne => "!=",
        Relation::Lt => "<",
        Relation::Ge => ">=",
        Relation::Gt => ">",
        Relation::Le => "<=",
    }
}

impl Writer<'_> {
    pub(super) fn ty(&self, ty: Type) -> &'static str {
        // CUDA's long has 32 bits on Windows.
        if ty == Type::Long && self.is_cuda() { "long long" } else { prefix(ty) }
    }

    pub(super) fn primitive(&self, primitive: Primitive) -> &'static str {
        match primitive {
            Primitive::Boolean => "unsigned char",
            Primitive::Byte if self.is_cuda() => "signed char",
            Primitive::Byte => "char",
            Primitive::Char => "unsigned short",
            Primitive::Short => "short",
            _ => self.ty(primitive.computed_as()),
        }
    }

    pub(super) fn atom(&mut self, atom: Atom) -> Text {
        let long = if self.is_cuda() { "LL" } else { "L" };
        let code = match atom {
            Atom::Var(var) => {
                return self
                    .pending
                    .remove(&var)
                    .unwrap_or_else(|| Text::plain(self.names.variable(self.function, var)));
            }
            Atom::Int(i32::MIN) => "MIN_INT".to_owned(),
            Atom::Long(i64::MIN) => "MIN_LONG".to_owned(),
            Atom::Int(value) => value.to_string(),
            Atom::Long(value) => format!("{value}{long}"),
            Atom::Float(bits) if f32::from_bits(bits).is_finite() => format!("{:?}f", f32::from_bits(bits)),
            Atom::Double(bits) if f64::from_bits(bits).is_finite() => format!("{:?}", f64::from_bits(bits)),
            Atom::Float(bits) => format!("bits_to_float({})", bits.cast_signed()),
            Atom::Double(bits) => format!("bits_to_double({}{long})", bits.cast_signed()),
        };
        if matches!(atom, Atom::Float(_)) && !self.request.target.has_exact_division {
            return Text::call("hidden", &[Text::plain(code)]);
        }
        Text { is_compound: code.starts_with('-'), ..Text::plain(code) }
    }

    pub(super) fn place(&mut self, place: Place) -> String {
        let index = self.atom(place.index).code;
        let element = format!("{}[{index}]", self.names.array(place.array));
        match (&self.function.arrays[place.array.0].element, place.leaf) {
            (Element::Struct(it), Some(leaf)) => format!("{element}.{}", field_name(it, leaf)),
            _ => element,
        }
    }

    pub(super) fn expression(&mut self, expr: &Expr) -> Text {
        match expr {
            Expr::Apply(op, atoms) => self.operation(*op, atoms),
            Expr::Load(place) if self.function.primitive_at(*place) == Primitive::Boolean => {
                Text::infix("!=", &[Text::plain(self.place(*place)), Text::plain("0")])
            }
            Expr::Load(place) => Text::plain(self.place(*place)),
            Expr::Atomic(atomic, place, atoms) => {
                let name = match atomic {
                    Atomic::Add => "add",
                    Atomic::Min => "min",
                    Atomic::Max => "max",
                    Atomic::CompareAndExchange => "compare_and_exchange",
                };
                let space = if let Space::Local(_) = self.function.arrays[place.array.0].space {
                    "in_local"
                } else {
                    "in_global"
                };
                let mut operands = vec![Text::plain(format!("&{}", self.place(*place)))];
                operands.extend(atoms.iter().map(|atom| self.atom(*atom)));
                Text::call(format!("{}_atomic_{name}_{space}", prefix(self.function.type_of(atoms[0]))), &operands)
            }
            Expr::Collective(collective, atom) => {
                let ty = prefix(self.function.type_of(*atom));
                let wants_total = Text::plain(if *collective == Collective::Sum { "true" } else { "false" });
                Text::call(
                    format!("{ty}_group_scan"),
                    &[Text::plain(format!("{ty}_scratch")), self.atom(*atom), wants_total],
                )
            }
            Expr::HasFailed => Text::plain("has_failed"),
        }
    }

    fn operation(&mut self, op: Op, atoms: &[Atom]) -> Text {
        let ty = atoms.first().map_or(Type::Int, |atom| self.function.type_of(*atom));
        let operands: Vec<_> = atoms.iter().map(|atom| self.atom(*atom)).collect();
        let helper = |name: &str| Text::call(format!("{}_{name}", prefix(ty)), &operands);
        let infix = |operator: &str| Text::infix(operator, &operands);
        let cast = |to: &str| Text::prefixed(&format!("({to}) "), &operands);
        let is_positive = matches!(atoms, [_, Atom::Int(1..) | Atom::Long(1..)]);
        let is_exact = ty == Type::Double || (ty == Type::Float && self.request.target.has_exact_division);
        match op {
            Op::Copy => operands[0].clone(),
            Op::Add if ty.is_integer() => helper("add"),
            Op::Sub if matches!(atoms[0], Atom::Int(0) | Atom::Long(0)) => {
                Text::call(format!("{}_neg", prefix(ty)), &operands[1..])
            }
            Op::Sub if ty.is_integer() => helper("sub"),
            Op::Mul if ty.is_integer() => helper("mul"),
            Op::Neg if ty.is_integer() => helper("neg"),
            Op::Abs if ty.is_integer() => helper("abs"),
            Op::Add | Op::ExactAdd => infix("+"),
            Op::Sub | Op::ExactSub => infix("-"),
            Op::Mul | Op::ExactMul => infix("*"),
            Op::Neg => Text::prefixed("-", &operands),
            Op::Abs => Text::call("fabs", &operands),
            Op::Div if is_positive || is_exact => infix("/"),
            Op::Rem if is_positive => infix("%"),
            Op::Div => helper("div"),
            Op::Rem => helper("rem"),
            Op::And => infix("&"),
            Op::Or => infix("|"),
            Op::Xor => infix("^"),
            Op::Shl => helper("shl"),
            Op::Shr => helper("shr"),
            Op::UnsignedShr => helper("ushr"),
            Op::Min => helper("min"),
            Op::Max => helper("max"),
            Op::Compare(relation) => {
                let opposite = ty.is_integer().then(|| Box::new(infix(symbol(relation.inverse()))));
                Text { opposite, ..infix(symbol(relation)) }
            }
            Op::Below => Text::call("is_index", &operands),
            Op::Not => operands[0].clone().negated(),
            Op::Order { if_nan } => Text::call(
                format!("{}_order", prefix(ty)),
                &[&operands[..], &[Text::plain(if_nan.to_string())]].concat(),
            ),
            Op::Select => {
                let [condition, first, second] = [0, 1, 2].map(|at| operands[at].operand());
                Text::made_of(format!("{condition} ? {first} : {second}"), &operands, true)
            }
            Op::Convert(to) if to.is_integer() && !ty.is_integer() => helper(&format!("to_{}", prefix(to))),
            Op::Convert(to) => cast(self.ty(to)),
            Op::Narrow(to) => cast(self.primitive(to)),
            Op::Reinterpret(to) if to.is_integer() => helper("to_bits"),
            Op::Reinterpret(to) => Text::call(format!("bits_to_{}", prefix(to)), &operands),
            Op::Library(name @ ("sqrt" | "fma")) if !is_exact => helper(name),
            Op::Library(name @ ("pow" | "floor" | "ceil" | "rint")) | Op::CountBits(name) => helper(name),
            Op::Library(name) => Text::call(name, &operands),
            Op::Id(id, dimension) => {
                let name = match id {
                    Id::Global if !self.function.lambdas.is_empty() => return Text::plain("index"),
                    Id::First => return Text::plain("first"),
                    Id::Last => return Text::plain("last"),
                    Id::Global => "global_id",
                    Id::Local => "local_id",
                    Id::Group => "group_id",
                    Id::GroupSize => "group_size",
                    Id::GroupCount => "group_count",
                };
                Text::plain(format!("{name}({dimension})"))
            }
        }
    }
}
