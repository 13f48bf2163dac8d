//! Decodes a method's bytecode into a smaller set of instructions, whose jumps go to indices in the same list.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use noak::reader::AttributeContent;
use noak::reader::attributes::{self, ArrayType, RawInstruction};

use super::pool::Pool;
use super::{Constant, Damage, Member, Name, descriptor_of};
use crate::ir::{Atom, Op, Primitive, Relation, Type};

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Dispatch {
    Static,
    Special,
    Virtual,
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    AgainstZero(Relation),
    Integers(Relation),
    AgainstNull(Relation),
    References(Relation),
}

/// An `invokedynamic`.
#[derive(Debug)]
pub struct CallSite {
    pub bootstrap: Member,
    pub arguments: Vec<Constant>,
    pub name: Name,
    pub descriptor: Name,
}

/// The stack instructions count words, of which a long or a double takes two.
#[derive(Debug)]
pub enum Instruction {
    Push(Constant),
    Load(u16),
    Store(u16),
    Increment(u16, i32),
    Pop {
        words: usize,
    },
    Duplicate {
        words: usize,
        beneath: usize,
    },
    Swap,
    Apply {
        op: Op,
        operands: usize,
    },
    NewArray {
        class: Name,
        dimensions: u8,
    },
    ArrayLength,
    ArrayLoad,
    ArrayStore,
    New(Name),
    GetStatic(Member),
    PutStatic(Member),
    GetField(Member),
    PutField(Member),
    Cast(Name),
    InstanceOf(Name),
    Invoke(Dispatch, Member),
    InvokeDynamic(Box<CallSite>),
    Lock,
    Goto(usize),
    Branch(Test, usize),
    /// It has the keys for each target but the default.
    Switch {
        cases: BTreeMap<usize, Vec<i32>>,
        default: usize,
    },
    Return {
        has_value: bool,
    },
    Throw,
}

pub struct Code {
    pub locals: usize,
    pub instructions: Vec<Instruction>,
    pub lines: Vec<Option<u16>>,
    /// The instructions within `try` blocks.
    pub guarded: Vec<Range<usize>>,
    /// The names of local variables, each with its scope, by their slot.
    names: HashMap<usize, Vec<(Range<usize>, Name)>>,
}

impl Code {
    pub fn read<'input>(code: &attributes::Code<'input>, pool: &Pool<'_, 'input>) -> Result<Self, Damage> {
        let raw = code.raw_instructions().collect::<Result<Vec<_>, _>>()?;
        let starts: Vec<u32> = raw.iter().map(|it| it.0.as_u32()).collect();
        let index_at = |byte: u32| starts.partition_point(|start| *start < byte);
        let index_of = |byte: attributes::Index| index_at(byte.as_u32());
        let decode = |(at, instruction): &(attributes::Index, RawInstruction<'input>)| {
            let target = |offset: i32| {
                let byte = at.as_u32().checked_add_signed(offset);
                byte.and_then(|it| starts.binary_search(&it).ok()).ok_or_else(|| "a jump has no target".into())
            };
            decode(instruction, pool, target)
        };
        let mut result = Self {
            locals: code.max_locals().into(),
            instructions: raw.iter().map(decode).collect::<Result<_, _>>()?,
            lines: vec![None; raw.len() + 1],
            guarded: Vec::new(),
            names: HashMap::new(),
        };
        for handler in code.exception_handlers() {
            if !result.only_wraps_a_failed_match(index_of(handler.handler())) {
                result.guarded.push(index_of(handler.start())..index_of(handler.end()));
            }
        }
        for attribute in code.attributes() {
            let attribute = attribute?;
            if &*pool.text(attribute.name())? == "LineNumberTable" {
                // The crate's own decoder takes the 16-bit offsets of this table for 32-bit ones.
                for entry in attribute.content().get(2..).unwrap_or_default().as_chunks::<4>().0 {
                    let start = u16::from_be_bytes([entry[0], entry[1]]);
                    result.lines[index_at(start.into())] = Some(u16::from_be_bytes([entry[2], entry[3]]));
                }
            } else if let Ok(AttributeContent::LocalVariableTable(table)) = attribute.read_content(pool.raw) {
                for local in table.locals().iter().flatten() {
                    let scope = index_of(local.range().start)..index_of(local.range().end);
                    result.names.entry(local.index().into()).or_default().push((scope, pool.text(local.name())?));
                }
            }
        }
        for index in 1..result.lines.len() {
            result.lines[index] = result.lines[index].or(result.lines[index - 1]);
        }
        Ok(result)
    }

    /// Returns the name that a local variable has at an instruction, if the class was compiled with `-g`.
    pub fn name_of(&self, slot: usize, at: usize) -> Option<&Name> {
        self.names.get(&slot)?.iter().find(|(scope, _)| scope.contains(&at)).map(|(_, name)| name)
    }

    /// For a record pattern, javac guards the accessors with a handler that throws `MatchException`.
    fn only_wraps_a_failed_match(&self, handler: usize) -> bool {
        matches!(self.instructions.get(handler + 1), Some(Instruction::New(class)) if &**class == "java/lang/MatchException")
    }
}

fn decode<'input>(
    raw: &RawInstruction<'input>,
    pool: &Pool<'_, 'input>,
    target: impl Fn(i32) -> Result<usize, Damage>,
) -> Result<Instruction, Damage> {
    use Instruction as I;
    use RawInstruction::*;
    if let Some(plain) = local_access(raw).or_else(|| arithmetic(raw)).or_else(|| number(raw)) {
        return Ok(plain);
    } else if let Some((test, offset)) = branch(raw) {
        return Ok(I::Branch(test, target(offset.into())?));
    }
    let switch = |default: i32, pairs: &mut dyn Iterator<Item = (i32, i32)>| {
        let mut cases = BTreeMap::<usize, Vec<i32>>::new();
        for (key, offset) in pairs.filter(|pair| pair.1 != default) {
            cases.entry(target(offset)?).or_default().push(key);
        }
        Ok::<_, Damage>(I::Switch { cases, default: target(default)? })
    };
    Ok(match *raw {
        AConstNull => I::Push(Constant::Null),
        LdC { index } | LdCW { index } | LdC2W { index } => I::Push(pool.constant(index)?),
        Nop => I::Pop { words: 0 },
        Pop => I::Pop { words: 1 },
        Pop2 => I::Pop { words: 2 },
        Dup => I::Duplicate { words: 1, beneath: 0 },
        DupX1 => I::Duplicate { words: 1, beneath: 1 },
        DupX2 => I::Duplicate { words: 1, beneath: 2 },
        Dup2 => I::Duplicate { words: 2, beneath: 0 },
        Dup2X1 => I::Duplicate { words: 2, beneath: 1 },
        Dup2X2 => I::Duplicate { words: 2, beneath: 2 },
        Swap => I::Swap,
        NewArray { ref atype } => I::NewArray { class: array_class(atype).into(), dimensions: 1 },
        ANewArray { index } => {
            I::NewArray { class: format!("[{}", descriptor_of(&pool.class(index)?)).into(), dimensions: 1 }
        }
        MultiANewArray { index, dimensions } => I::NewArray { class: pool.class(index)?, dimensions },
        ArrayLength => I::ArrayLength,
        AALoad | BALoad | CALoad | SALoad | IALoad | LALoad | FALoad | DALoad => I::ArrayLoad,
        AAStore | BAStore | CAStore | SAStore | IAStore | LAStore | FAStore | DAStore => I::ArrayStore,
        New { index } => I::New(pool.class(index)?),
        GetStatic { index } => I::GetStatic(pool.field(index)?),
        PutStatic { index } => I::PutStatic(pool.field(index)?),
        GetField { index } => I::GetField(pool.field(index)?),
        PutField { index } => I::PutField(pool.field(index)?),
        CheckCast { index } => I::Cast(pool.class(index)?),
        InstanceOf { index } => I::InstanceOf(pool.class(index)?),
        InvokeStatic { index } => I::Invoke(Dispatch::Static, pool.method(index)?),
        InvokeSpecial { index } => I::Invoke(Dispatch::Special, pool.method(index)?),
        InvokeVirtual { index } => {
            let it = pool.raw.get(index)?;
            I::Invoke(Dispatch::Virtual, pool.member(it.class, it.name_and_type)?)
        }
        InvokeInterface { index, .. } => {
            let it = pool.raw.get(index)?;
            I::Invoke(Dispatch::Virtual, pool.member(it.class, it.name_and_type)?)
        }
        InvokeDynamic { index } => I::InvokeDynamic(Box::new(pool.call_site(index)?)),
        MonitorEnter | MonitorExit => I::Lock,
        Goto { offset } => I::Goto(target(offset.into())?),
        GotoW { offset } => I::Goto(target(offset)?),
        LookupSwitch(ref it) => switch(it.default_offset(), &mut it.pairs().map(|it| (it.key(), it.offset())))?,
        TableSwitch(ref it) => {
            // The keys are counted here, because the crate's own count wraps around after `Integer.MAX_VALUE`.
            switch(it.default_offset(), &mut (it.low()..=it.high()).zip(it.pairs().map(|it| it.offset())))?
        }
        Return => I::Return { has_value: false },
        AReturn | IReturn | LReturn | FReturn | DReturn => I::Return { has_value: true },
        AThrow => I::Throw,
        _ => return Err("it has a subroutine, which no compiler has made since Java 6".into()),
    })
}

fn array_class(element: &ArrayType) -> &'static str {
    match element {
        ArrayType::Boolean => "[Z",
        ArrayType::Byte => "[B",
        ArrayType::Char => "[C",
        ArrayType::Short => "[S",
        ArrayType::Int => "[I",
        ArrayType::Long => "[J",
        ArrayType::Float => "[F",
        ArrayType::Double => "[D",
    }
}

fn number(raw: &RawInstruction<'_>) -> Option<Instruction> {
    use RawInstruction::*;
    Some(Instruction::Push(Constant::Number(match *raw {
        IConstM1 => Atom::Int(-1),
        IConst0 => Atom::Int(0),
        IConst1 => Atom::Int(1),
        IConst2 => Atom::Int(2),
        IConst3 => Atom::Int(3),
        IConst4 => Atom::Int(4),
        IConst5 => Atom::Int(5),
        BIPush { value } => Atom::Int(value.into()),
        SIPush { value } => Atom::Int(value.into()),
        LConst0 => Atom::Long(0),
        LConst1 => Atom::Long(1),
        FConst0 => Atom::Float(0),
        FConst1 => Atom::Float(1f32.to_bits()),
        FConst2 => Atom::Float(2f32.to_bits()),
        DConst0 => Atom::Double(0),
        DConst1 => Atom::Double(1f64.to_bits()),
        _ => return None,
    })))
}

fn local_access(raw: &RawInstruction<'_>) -> Option<Instruction> {
    use Instruction::{Increment, Load, Store};
    use RawInstruction::*;
    Some(match *raw {
        ALoad0 | ILoad0 | LLoad0 | FLoad0 | DLoad0 => Load(0),
        ALoad1 | ILoad1 | LLoad1 | FLoad1 | DLoad1 => Load(1),
        ALoad2 | ILoad2 | LLoad2 | FLoad2 | DLoad2 => Load(2),
        ALoad3 | ILoad3 | LLoad3 | FLoad3 | DLoad3 => Load(3),
        ALoad { index } | ILoad { index } | LLoad { index } | FLoad { index } | DLoad { index } => Load(index.into()),
        ALoadW { index } | ILoadW { index } | LLoadW { index } | FLoadW { index } | DLoadW { index } => Load(index),
        AStore0 | IStore0 | LStore0 | FStore0 | DStore0 => Store(0),
        AStore1 | IStore1 | LStore1 | FStore1 | DStore1 => Store(1),
        AStore2 | IStore2 | LStore2 | FStore2 | DStore2 => Store(2),
        AStore3 | IStore3 | LStore3 | FStore3 | DStore3 => Store(3),
        AStore { index } | IStore { index } | LStore { index } | FStore { index } | DStore { index } => {
            Store(index.into())
        }
        AStoreW { index } | IStoreW { index } | LStoreW { index } | FStoreW { index } | DStoreW { index } => {
            Store(index)
        }
        IInc { index, value } => Increment(index.into(), value.into()),
        IIncW { index, value } => Increment(index, value.into()),
        _ => return None,
    })
}

fn arithmetic(raw: &RawInstruction<'_>) -> Option<Instruction> {
    use RawInstruction::*;
    let (op, operands) = match raw {
        IAdd | LAdd | FAdd | DAdd => (Op::Add, 2),
        ISub | LSub | FSub | DSub => (Op::Sub, 2),
        IMul | LMul | FMul | DMul => (Op::Mul, 2),
        IDiv | LDiv | FDiv | DDiv => (Op::Div, 2),
        IRem | LRem | FRem | DRem => (Op::Rem, 2),
        INeg | LNeg | FNeg | DNeg => (Op::Neg, 1),
        IAnd | LAnd => (Op::And, 2),
        IOr | LOr => (Op::Or, 2),
        IXor | LXor => (Op::Xor, 2),
        IShL | LShL => (Op::Shl, 2),
        IShR | LShR => (Op::Shr, 2),
        IUShR | LUShR => (Op::UnsignedShr, 2),
        LCmp | FCmpL | DCmpL => (Op::Order { if_nan: -1 }, 2),
        FCmpG | DCmpG => (Op::Order { if_nan: 1 }, 2),
        L2I | F2I | D2I => (Op::Convert(Type::Int), 1),
        I2L | F2L | D2L => (Op::Convert(Type::Long), 1),
        I2F | L2F | D2F => (Op::Convert(Type::Float), 1),
        I2D | L2D | F2D => (Op::Convert(Type::Double), 1),
        I2B => (Op::Narrow(Primitive::Byte), 1),
        I2C => (Op::Narrow(Primitive::Char), 1),
        I2S => (Op::Narrow(Primitive::Short), 1),
        _ => return None,
    };
    Some(Instruction::Apply { op, operands })
}

fn branch(raw: &RawInstruction<'_>) -> Option<(Test, i16)> {
    use RawInstruction::*;
    Some(match *raw {
        IfEq { offset } => (Test::AgainstZero(Relation::Eq), offset),
        IfNe { offset } => (Test::AgainstZero(Relation::Ne), offset),
        IfLt { offset } => (Test::AgainstZero(Relation::Lt), offset),
        IfGe { offset } => (Test::AgainstZero(Relation::Ge), offset),
        IfGt { offset } => (Test::AgainstZero(Relation::Gt), offset),
        IfLe { offset } => (Test::AgainstZero(Relation::Le), offset),
        IfICmpEq { offset } => (Test::Integers(Relation::Eq), offset),
        IfICmpNe { offset } => (Test::Integers(Relation::Ne), offset),
        IfICmpLt { offset } => (Test::Integers(Relation::Lt), offset),
        IfICmpGe { offset } => (Test::Integers(Relation::Ge), offset),
        IfICmpGt { offset } => (Test::Integers(Relation::Gt), offset),
        IfICmpLe { offset } => (Test::Integers(Relation::Le), offset),
        IfNull { offset } => (Test::AgainstNull(Relation::Eq), offset),
        IfNonNull { offset } => (Test::AgainstNull(Relation::Ne), offset),
        IfACmpEq { offset } => (Test::References(Relation::Eq), offset),
        IfACmpNe { offset } => (Test::References(Relation::Ne), offset),
        _ => return None,
    })
}
