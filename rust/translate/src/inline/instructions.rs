//! The effect of each instruction that is no jump.

use super::steps::{Call, Frame};
use super::value::{Kind, Value};
use super::{Inliner, Result};
use crate::host::Path;
use crate::ir::{Atom, Op, Relation};
use crate::read::{Constant, Dispatch, Instruction, Member, Name};

impl Inliner<'_> {
    pub(super) fn instruction(&mut self, call: &Call<'_>, at: usize, frame: &mut Frame) -> Result<()> {
        let result = match &call.code.instructions[at] {
            Instruction::Push(constant) => self.constant(constant),
            Instruction::Load(slot) => frame.locals[usize::from(*slot)].clone(),
            Instruction::Store(slot) => {
                let value = self.pop(frame)?;
                self.name(&value, call.code.name_of(usize::from(*slot), at + 1));
                frame.locals[usize::from(*slot)] = value;
                return Ok(());
            }
            Instruction::Increment(slot, step) => {
                let local = &mut frame.locals[usize::from(*slot)];
                *local = Value::Number(self.out.apply(Op::Add, &[self.number(local)?, Atom::Int(*step)]));
                return Ok(());
            }
            Instruction::Pop { words } => return self.pop_words(frame, *words).map(drop),
            Instruction::Duplicate { words, beneath } => {
                let (top, below) = (self.pop_words(frame, *words)?, self.pop_words(frame, *beneath)?);
                frame.stack.extend([top.clone(), below, top].concat());
                return Ok(());
            }
            Instruction::Swap => {
                let both = self.pop_many(frame, 2)?;
                frame.stack.extend(both.into_iter().rev());
                return Ok(());
            }
            Instruction::Apply { op, operands } => {
                let operands = self.pop_many(frame, *operands).and_then(|it| self.numbers(&it))?;
                Value::Number(self.arithmetic(*op, &operands)?)
            }
            Instruction::NewArray { class, dimensions } => {
                let lengths = self.pop_many(frame, usize::from(*dimensions)).and_then(|it| self.numbers(&it))?;
                self.new_array(class, &lengths)?
            }
            Instruction::ArrayLength => self.pop(frame).and_then(|array| self.length(&array))?,
            Instruction::ArrayLoad => {
                let it = self.pop_many(frame, 2)?;
                self.load(&it[0], self.number(&it[1])?)?
            }
            Instruction::ArrayStore => {
                let it = self.pop_many(frame, 3)?;
                return self.store(&it[0], self.number(&it[1])?, &it[2]);
            }
            Instruction::New(class) => {
                self.check_allocation(class)?;
                Value::Unconstructed(self.out.site)
            }
            Instruction::GetStatic(field) => {
                self.captured(Path::Static { class: field.class.to_string(), name: field.name.to_string() }, 0)?
            }
            Instruction::GetField(field) => self.pop(frame).and_then(|object| self.field(&object, field))?,
            Instruction::PutField(field)
                if &*call.method.member.name == "<init>" && field.class == call.method.member.class =>
            {
                let value = self.pop_many(frame, 2)?.remove(1);
                frame.locals[0] = self.with_field(&frame.locals[0], field, value)?;
                return Ok(());
            }
            Instruction::PutField(field) | Instruction::PutStatic(field) => {
                return self.refuse(format!(
                    "A kernel cannot write the field {field}. Store results in an array, or use a local variable."
                ));
            }
            Instruction::Cast(class) => self.pop(frame).and_then(|value| self.cast(&value, class))?,
            Instruction::InstanceOf(class) => {
                Value::Number(self.pop(frame).and_then(|value| self.is_instance(&value, class))?)
            }
            Instruction::Invoke(dispatch, member) => return self.call(*dispatch, member, frame),
            Instruction::InvokeDynamic(site) => {
                let arguments = self.pop_many(frame, self.signature(&site.descriptor)?.parameters.len())?;
                self.invoke_dynamic(site, arguments)?
            }
            Instruction::Lock => {
                return self
                    .refuse("A kernel has no locks, so it cannot use synchronized. Use Work.atomicAdd and its like.");
            }
            Instruction::Return { has_value } => {
                let result = match (has_value, &*call.method.member.name) {
                    (true, _) => self.pop(frame)?,
                    (false, "<init>") => frame.locals[0].clone(),
                    (false, _) => Value::Nothing,
                };
                match self.jump(call.end, vec![result])? {}
            }
            Instruction::Throw => self.pop(frame).and_then(|exception| self.throw_object(&exception))?,
            Instruction::Goto(_) | Instruction::Branch(..) | Instruction::Switch { .. } => {
                return Err(self.damaged("a jump stands within a basic block"));
            }
        };
        frame.stack.push(result);
        Ok(())
    }

    /// Gives a value the name that it has in the source, unless it has one. That only serves those who read the text.
    pub(super) fn name(&mut self, value: &Value, name: Option<&Name>) {
        let function = &mut *self.out.function;
        let slot = match (value, value.only_kind()) {
            (Value::Number(Atom::Var(var)), _) => &mut function.variables[var.0].name,
            (_, Some(Kind::Array { array, .. } | Kind::DeviceArray(array))) => &mut function.arrays[array.0].name,
            _ => return,
        };
        *slot = slot.take().or(name.cloned());
    }

    fn constant(&mut self, constant: &Constant) -> Value {
        let kind = match constant {
            Constant::Number(atom) => return Value::Number(*atom),
            Constant::Null => Kind::Null,
            Constant::Text(text) => Kind::Text(text.clone()),
            Constant::Class(class) => Kind::Class(class.clone()),
            Constant::Handle(_) | Constant::Other => {
                Kind::Unusable("A kernel cannot use a method handle or a dynamic constant.".to_owned())
            }
        };
        self.tags.value(kind, Vec::new())
    }

    fn arithmetic(&mut self, op: Op, operands: &[Atom]) -> Result<Atom> {
        let ty = self.out.type_of(operands[0]);
        if matches!(op, Op::Div | Op::Rem) && ty.is_integer() && !self.request.relax_checks {
            let is_zero = self.out.apply(Op::Compare(Relation::Eq), &[operands[1], ty.zero()]);
            self.throw_if(is_zero, "ArithmeticException", "/ by zero")?;
        }
        Ok(self.out.apply(op, operands))
    }

    fn call(&mut self, dispatch: Dispatch, member: &Member, frame: &mut Frame) -> Result<()> {
        let signature = self.signature(&member.descriptor)?;
        let mut arguments =
            self.pop_many(frame, signature.parameters.len() + usize::from(dispatch != Dispatch::Static))?;
        match arguments.first() {
            Some(&Value::Unconstructed(site)) if &*member.name == "<init>" => {
                let object = self.construct(member, arguments.split_off(1))?;
                let copies = frame.stack.iter_mut().chain(&mut frame.locals);
                copies
                    .filter(|it| matches!(it, Value::Unconstructed(other) if *other == site))
                    .for_each(|it| *it = object.clone());
            }
            // One constructor calls another, or that of its superclass.
            Some(_) if &*member.name == "<init>" && !frame.locals.is_empty() => {
                if &*member.class != "java/lang/Record" {
                    let constructor = self.ask(|classes| classes.resolve(member))?;
                    arguments[0] = frame.locals[0].clone();
                    frame.locals[0] = self.inline(&constructor, arguments)?;
                }
            }
            _ => {
                let result = self.invoke(dispatch, member, arguments)?;
                frame.stack.extend((signature.result != "V").then_some(result));
            }
        }
        Ok(())
    }

    fn pop_words(&self, frame: &mut Frame, words: usize) -> Result<Vec<Value>> {
        let (mut taken, mut values) = (0, Vec::new());
        while taken < words {
            values.insert(0, self.pop(frame)?);
            taken += self.words(&values[0]);
        }
        Ok(values)
    }
}
