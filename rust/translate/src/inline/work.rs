//! The methods of `org.ferrule.parallel.Work`.

use super::value::{Kind, Value};
use super::{Inliner, Result};
use crate::interface::Entry;
use crate::ir::{Atom, Atomic, Collective, Expr, Id, Op, Place, Relation, Space, Stmt, Type};
use crate::read::Member;

impl Inliner<'_> {
    pub(super) fn work(&mut self, member: &Member, arguments: &[Value]) -> Result<Value> {
        let name = &*member.name;
        if matches!(name, "barrier" | "local" | "groupSum" | "groupScan")
            && !matches!(self.request.entry, Entry::Kernel { .. })
        {
            return self.refuse(format!(
                "{member} can only be used in a @JavaKernel method, because the work items of a loop do not form whole \
                 groups. Write such a method, and launch it with a Grid."
            ));
        }
        match (name, arguments) {
            ("elements", [array]) => self.elements_of(array),
            ("globalId", [dimension]) => self.id(member, Id::Global, dimension),
            ("localId", [dimension]) => self.id(member, Id::Local, dimension),
            ("groupId", [dimension]) => self.id(member, Id::Group, dimension),
            ("groupSize", [dimension]) => self.id(member, Id::GroupSize, dimension),
            ("groupCount", [dimension]) => self.id(member, Id::GroupCount, dimension),
            ("barrier", []) => {
                self.out.push(Stmt::Barrier(self.out.site));
                Ok(Value::Nothing)
            }
            ("local", [class, length]) => match class.only_kind() {
                Some(Kind::Class(class)) => self.local_array(class, self.number(length)?),
                _ => self.refuse("Work.local takes a class literal, such as float[].class."),
            },
            ("groupSum", [value]) => self.collective(Collective::Sum, value),
            ("groupScan", [value]) => self.collective(Collective::Scan, value),
            ("atomicAdd", [array, index, rest @ ..]) if rest.len() == 1 => self.atomic(Atomic::Add, array, index, rest),
            ("atomicMin", [array, index, rest @ ..]) if rest.len() == 1 => self.atomic(Atomic::Min, array, index, rest),
            ("atomicMax", [array, index, rest @ ..]) if rest.len() == 1 => self.atomic(Atomic::Max, array, index, rest),
            ("compareAndExchange", [array, index, rest @ ..]) if rest.len() == 2 => {
                self.atomic(Atomic::CompareAndExchange, array, index, rest)
            }
            _ => self.refuse(format!("{member} is not known to this version of Ferrule.")),
        }
    }

    pub(super) fn elements_of(&mut self, array: &Value) -> Result<Value> {
        self.split(array, "reach a DeviceArray's elements", |this, case| match *case.kind {
            Kind::DeviceArray(array) => Ok(this.whole(array)),
            _ => Err(this.damaged("a DeviceArray is expected")),
        })
    }

    fn id(&mut self, member: &Member, id: Id, dimension: &Value) -> Result<Value> {
        match self.number(dimension)? {
            _ if matches!(self.request.entry, Entry::Lambdas { .. }) => self.refuse(format!(
                "{member} has no meaning in an algorithm, where one work item serves many indices. Use the lambda's index."
            )),
            Atom::Int(dimension @ 0..=2) => Ok(Value::Number(self.out.apply(Op::Id(id, dimension as u8), &[]))),
            _ => self.refuse(format!("The dimension for {member} must be a constant: 0, 1 or 2.")),
        }
    }

    fn collective(&mut self, collective: Collective, value: &Value) -> Result<Value> {
        let value = self.number(value)?;
        Ok(Value::Number(self.out.define(self.out.type_of(value), Expr::Collective(collective, value))))
    }

    fn atomic(&mut self, atomic: Atomic, array: &Value, index: &Value, operands: &[Value]) -> Result<Value> {
        let (index, operands) = (self.number(index)?, self.numbers(operands)?);
        let ty = self.out.type_of(operands[0]);
        self.split(array, "update an array's element", |this, case| {
            let (array, _, index) = this.locate(case, index)?;
            let place = Place { array, index, leaf: None };
            if let Space::Private(_) = this.out.function.arrays[array.0].space {
                return Ok(Value::Number(this.update_alone(atomic, place, &operands)));
            } else if matches!(ty, Type::Long | Type::Double) && !this.request.target.has_long_atomics {
                let device = &this.request.target.name;
                return this.refuse(format!("{device} has no atomic operations on long or double. Use int or float."));
            }
            Ok(Value::Number(this.out.define(ty, Expr::Atomic(atomic, place, operands.clone()))))
        })
    }

    /// No other work item sees a private array, so its update takes ordinary operations.
    fn update_alone(&mut self, atomic: Atomic, place: Place, operands: &[Atom]) -> Atom {
        let old = self.out.define(self.out.type_of(operands[0]), Expr::Load(place));
        let new = match atomic {
            Atomic::Add => self.out.apply(Op::Add, &[old, operands[0]]),
            Atomic::Min => self.out.apply(Op::Min, &[old, operands[0]]),
            Atomic::Max => self.out.apply(Op::Max, &[old, operands[0]]),
            Atomic::CompareAndExchange => {
                let is_expected = self.out.apply(Op::Compare(Relation::Eq), &[old, operands[0]]);
                self.out.apply(Op::Select, &[is_expected, operands[1], old])
            }
        };
        self.out.push(Stmt::Store(place, new, self.out.site));
        old
    }
}
