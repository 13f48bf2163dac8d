//! The uses of `invokedynamic` that compilers make: lambdas, the methods of records, and switches over patterns.

use super::objects::NO_STRINGS;
use super::value::{Kind, Value};
use super::{Inliner, Result};
use crate::ir::{Atom, Op, Primitive, Relation};
use crate::read::{CallSite, Constant, Dispatch, Member, box_of, class_of, primitive_of};

const OBJECT: &str = "Ljava/lang/Object;";

impl Inliner<'_> {
    pub(super) fn invoke_dynamic(&mut self, site: &CallSite, arguments: Vec<Value>) -> Result<Value> {
        match (&*site.bootstrap.class, &*site.name, site.arguments.as_slice(), arguments.as_slice()) {
            ("java/lang/invoke/LambdaMetafactory", _, [_, Constant::Handle(target), ..], _) => {
                let interface = class_of(self.signature(&site.descriptor)?.result).into();
                let kind = Kind::Lambda { interface, method: site.name.clone(), target: target.clone() };
                Ok(self.tags.value(kind, arguments))
            }
            ("java/lang/runtime/ObjectMethods", "equals", [Constant::Class(class), ..], [own, other]) => {
                self.records_equal(class, own, other)
            }
            ("java/lang/runtime/ObjectMethods", "hashCode", [Constant::Class(class), ..], [own]) => {
                self.record_hash(class, own)
            }
            ("java/lang/runtime/SwitchBootstraps", _, labels, [value, Value::Number(start)]) => {
                self.first_match(labels, value, *start).map(Value::Number)
            }
            ("java/lang/invoke/StringConcatFactory" | "java/lang/runtime/ObjectMethods", ..) => self.refuse(NO_STRINGS),
            _ => self.refuse(format!(
                "The target of this call is not known, since {} chooses it at run time.",
                site.bootstrap
            )),
        }
    }

    fn records_equal(&mut self, class: &str, own: &Value, other: &Value) -> Result<Value> {
        let record = self.ask(|classes| classes.get(class))?;
        let mut result = self.block(|this, end| {
            let unless = |this: &mut Self, holds: Atom| {
                let fails = this.out.apply(Op::Compare(Relation::Eq), &[holds, Atom::Int(0)]);
                this.when(fails, |this| this.jump(end, vec![Value::Number(Atom::Int(0))]))
            };
            let is_alike = this.is_instance(other, class)?;
            unless(this, is_alike)?;
            let other = this.cast(other, class)?;
            for field in &record.fields {
                let pair = vec![this.component(own, field)?, this.component(&other, field)?];
                let equals = Member::new("java/util/Objects", "equals", &format!("({OBJECT}{OBJECT})Z"));
                let is_equal = this.invoke(Dispatch::Static, &equals, pair).and_then(|it| this.number(&it))?;
                unless(this, is_equal)?;
            }
            this.jump(end, vec![Value::Number(Atom::Int(1))])
        })?;
        Ok(result.remove(0))
    }

    fn record_hash(&mut self, class: &str, own: &Value) -> Result<Value> {
        let mut hash = Atom::Int(0);
        for field in &self.ask(|classes| classes.get(class))?.fields {
            let component = self.component(own, field)?;
            let hash_code = Member::new("java/util/Objects", "hashCode", &format!("({OBJECT})I"));
            let part = self.invoke(Dispatch::Static, &hash_code, vec![component]).and_then(|it| self.number(&it))?;
            let scaled = self.out.apply(Op::Mul, &[hash, Atom::Int(31)]);
            hash = self.out.apply(Op::Add, &[scaled, part]);
        }
        Ok(Value::Number(hash))
    }

    /// Returns a record's field as an object. A box compares and hashes its primitive just as a record does.
    fn component(&mut self, record: &Value, field: &Member) -> Result<Value> {
        let value = self.field(record, field)?;
        match primitive_of(&field.descriptor) {
            Some(primitive) => self.number(&value).map(|atom| self.boxed(primitive, atom)),
            None => Ok(value),
        }
    }

    /// Returns the index of the first label from `start` on that a value matches, the number of labels if there is none, and
    /// -1 for null.
    fn first_match(&mut self, labels: &[Constant], value: &Value, start: Atom) -> Result<Atom> {
        let mut found = Atom::Int(labels.len() as i32);
        for (index, label) in labels.iter().enumerate().rev() {
            let index = Atom::Int(index as i32);
            let (matches, counts) =
                (self.matches(value, label)?, self.out.apply(Op::Compare(Relation::Le), &[start, index]));
            let applies = self.out.apply(Op::And, &[matches, counts]);
            found = self.out.apply(Op::Select, &[applies, index, found]);
        }
        let is_null = self.is_null(value)?;
        Ok(self.out.apply(Op::Select, &[is_null, Atom::Int(-1), found]))
    }

    fn matches(&mut self, value: &Value, label: &Constant) -> Result<Atom> {
        let reference = self.reference(value)?;
        let mut any = Atom::Int(0);
        for case in &reference.cases {
            let holds = match (label, &*case.kind, case.parts.as_slice()) {
                (Constant::Class(class), ..) => return self.is_instance(value, class),
                (_, Kind::Null, _) => continue,
                (Constant::Text(name), Kind::EnumConstant { class, ordinal }, _) => {
                    let class = self.ask(|classes| classes.get(class))?;
                    Atom::Int((class.enum_constants.get(*ordinal as usize) == Some(name)).into())
                }
                (Constant::Number(key @ Atom::Int(_)), Kind::Record(class), [Value::Number(own)])
                    if [Primitive::Byte, Primitive::Char, Primitive::Short, Primitive::Int]
                        .map(box_of)
                        .contains(&&**class) =>
                {
                    self.out.apply(Op::Compare(Relation::Eq), &[*own, *key])
                }
                _ => {
                    return self
                        .refuse("A switch in a kernel can match types, integers and the constants of one enum.");
                }
            };
            let applies = self.is_among(&reference, &[case.tag]);
            let both = self.out.apply(Op::And, &[applies, holds]);
            any = self.out.apply(Op::Or, &[any, both]);
        }
        Ok(any)
    }
}
