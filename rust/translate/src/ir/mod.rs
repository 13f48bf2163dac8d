//! The intermediate form: one function in SSA form, whose control flow is a tree.
//!
//! Objects are gone by this point, so every value is a number. A variable is defined once, and is visible from there to the end
//! of the list of statements that defines it. A value leaves a block only as one of the block's results.
//!
//! The body of an `If` or a `Block` never runs off its end: its last statement is a `Jump`, a `Fail` or a `Loop`.

mod function;

use std::collections::HashMap;

pub use self::function::{Array, Element, Function, Lambda, Leaf, Role, Space, Struct};
use crate::sites::Site;

/// What the JVM computes with. A condition is an `Int` that is 0 or 1.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Type {
    Int,
    Long,
    Float,
    Double,
}

impl Type {
    pub fn zero(self) -> Atom {
        match self {
            Self::Int => Atom::Int(0),
            Self::Long => Atom::Long(0),
            Self::Float => Atom::Float(0),
            Self::Double => Atom::Double(0),
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }
}

/// What the JVM stores.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Primitive {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

impl Primitive {
    pub fn computed_as(self) -> Type {
        match self {
            Self::Long => Type::Long,
            Self::Float => Type::Float,
            Self::Double => Type::Double,
            _ => Type::Int,
        }
    }

    pub fn size(self) -> u32 {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double => 8,
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Var(pub usize);

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Label(pub usize);

/// An operand. Floating-point constants are kept as their bits.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Atom {
    Var(Var),
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
}

impl Atom {
    pub fn var(self) -> Option<Var> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }
}

/// As in C, every relation but `Ne` is false if an operand is NaN.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Relation {
    /// Returns the relation that holds where this one does not, NaN aside.
    pub fn inverse(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
        }
    }

    /// Returns the same relation for operands that have changed places.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
            Self::Ge => Self::Le,
            Self::Eq | Self::Ne => self,
        }
    }

    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Eq => left == right,
            Self::Ne => left != right,
            Self::Lt => left < right,
            Self::Ge => left >= right,
            Self::Gt => left > right,
            Self::Le => left <= right,
        }
    }
}

/// The numbers by which a work item knows its place in the grid.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Id {
    Global,
    Local,
    Group,
    GroupSize,
    GroupCount,
    /// The lowest and the highest of the indices for which an algorithm is about to call its lambda.
    First,
    Last,
}

/// An operation without side effects, with the meaning that it has in Java.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Op {
    Copy,
    Add,
    Sub,
    Mul,
    /// These three are known not to overflow, which lets the device's compiler simplify addresses.
    ExactAdd,
    ExactSub,
    ExactMul,
    Div,
    Rem,
    Neg,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    UnsignedShr,
    Min,
    Max,
    Abs,
    Compare(Relation),
    /// Whether one `int` is less than another if both are read as unsigned.
    Below,
    Not,
    /// The JVM's comparison that gives -1, 0 or 1.
    Order {
        if_nan: i32,
    },
    /// Takes a condition, and the values for true and for false.
    Select,
    Convert(Type),
    /// Cuts an `int` down to a smaller type.
    Narrow(Primitive),
    /// Reads the same bits as another type.
    Reinterpret(Type),
    /// A floating-point function of the device's library, by its name in C.
    Library(&'static str),
    /// A function of the prelude that counts the bits of an integer.
    CountBits(&'static str),
    Id(Id, u8),
}

impl Op {
    /// Returns whether it costs little and cannot trap, so that it may run where the Java code would have skipped it.
    pub fn can_speculate(self) -> bool {
        !matches!(self, Self::Div | Self::Rem | Self::Library(_))
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct ArrayId(pub usize);

/// An array's element, or one primitive within it if it is a record.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Place {
    pub array: ArrayId,
    pub index: Atom,
    /// An index into the struct's leaves.
    pub leaf: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Atomic {
    Add,
    Min,
    Max,
    CompareAndExchange,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collective {
    Sum,
    Scan,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Apply(Op, Vec<Atom>),
    Load(Place),
    Atomic(Atomic, Place, Vec<Atom>),
    /// All work items of a group compute it together.
    Collective(Collective, Atom),
    /// Whether this work item has run a `Report`.
    HasFailed,
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// An index into the function's checks.
    pub check: usize,
    /// The index and the length, for a check of an index.
    pub values: [Atom; 2],
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(Var, Expr),
    Store(Place, Atom, Site),
    /// Sets a whole private or local array to zero.
    Clear(ArrayId),
    /// Fails unless the first of the failure's values is an index below the second.
    CheckIndex(Failure),
    /// Records a failure, and ends the work item.
    Fail(Failure),
    /// Records a failure, but lets the work item go on to its group's next barrier.
    Report(Failure),
    Barrier(Site),
    /// A barrier at which the whole group returns if one of its work items has run a `Report`.
    BarrierOrReturn,
    If(Atom, Vec<Stmt>),
    Block {
        label: Label,
        results: Vec<Var>,
        body: Vec<Stmt>,
    },
    /// Leaves an enclosing block, and gives it its results.
    Jump(Label, Vec<Atom>),
    Loop(Loop),
}

/// Repeats its body until that jumps out.
#[derive(Clone, Debug)]
pub struct Loop {
    pub carried: Vec<Carried>,
    pub body: Vec<Stmt>,
}

/// A variable that changes from one iteration to the next.
#[derive(Clone, Debug)]
pub struct Carried {
    pub var: Var,
    pub first: Atom,
    /// It is read at the end of the body.
    pub next: Atom,
}

impl Stmt {
    pub fn body(&self) -> &[Stmt] {
        match self {
            Self::If(_, body) | Self::Block { body, .. } | Self::Loop(Loop { body, .. }) => body,
            _ => &[],
        }
    }

    pub fn body_mut(&mut self) -> Option<&mut Vec<Stmt>> {
        match self {
            Self::If(_, body) | Self::Block { body, .. } | Self::Loop(Loop { body, .. }) => Some(body),
            _ => None,
        }
    }

    /// Returns what the statement itself reads, without what its body does.
    pub fn operands(&self) -> Vec<Atom> {
        match self {
            Self::Let(_, Expr::Apply(_, atoms)) | Self::Jump(_, atoms) => atoms.clone(),
            Self::Let(_, Expr::Load(place)) => vec![place.index],
            Self::Let(_, Expr::Atomic(_, place, atoms)) => [&[place.index], &atoms[..]].concat(),
            Self::Let(_, Expr::Collective(_, atom)) | Self::If(atom, _) => vec![*atom],
            Self::Store(place, value, _) => vec![place.index, *value],
            Self::CheckIndex(failure) | Self::Fail(failure) | Self::Report(failure) => failure.values.to_vec(),
            Self::Loop(it) => it.carried.iter().flat_map(|it| [it.first, it.next]).collect(),
            Self::Let(_, Expr::HasFailed)
            | Self::Clear(_)
            | Self::Barrier(_)
            | Self::BarrierOrReturn
            | Self::Block { .. } => Vec::new(),
        }
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Atom> {
        match self {
            Self::Let(_, Expr::Apply(_, atoms)) | Self::Jump(_, atoms) => atoms.iter_mut().collect(),
            Self::Let(_, Expr::Load(place)) => vec![&mut place.index],
            Self::Let(_, Expr::Atomic(_, place, atoms)) => [&mut place.index].into_iter().chain(atoms).collect(),
            Self::Let(_, Expr::Collective(_, atom)) | Self::If(atom, _) => vec![atom],
            Self::Store(place, value, _) => vec![&mut place.index, value],
            Self::CheckIndex(failure) | Self::Fail(failure) | Self::Report(failure) => {
                failure.values.iter_mut().collect()
            }
            Self::Loop(it) => it.carried.iter_mut().flat_map(|it| [&mut it.first, &mut it.next]).collect(),
            Self::Let(_, Expr::HasFailed)
            | Self::Clear(_)
            | Self::Barrier(_)
            | Self::BarrierOrReturn
            | Self::Block { .. } => Vec::new(),
        }
    }

    /// Returns the variables that the statement itself defines.
    pub fn defined(&self) -> Vec<Var> {
        match self {
            Self::Let(var, _) => vec![*var],
            Self::Block { results, .. } => results.clone(),
            Self::Loop(it) => it.carried.iter().map(|it| it.var).collect(),
            _ => Vec::new(),
        }
    }

    pub fn can_speculate(&self) -> bool {
        matches!(self, Self::Let(_, Expr::Apply(op, _)) if op.can_speculate())
    }

    /// Returns whether the statement itself waits for the other work items of the group.
    pub fn is_barrier(&self) -> bool {
        matches!(self, Self::Barrier(_) | Self::BarrierOrReturn | Self::Let(_, Expr::Collective(..)))
    }
}

/// Returns all statements at any depth, in the order of the text.
pub fn walk(list: &[Stmt]) -> impl Iterator<Item = &Stmt> {
    let mut open = vec![list.iter()];
    std::iter::from_fn(move || {
        loop {
            if let Some(stmt) = open.last_mut()?.next() {
                open.push(stmt.body().iter());
                return Some(stmt);
            }
            open.pop();
        }
    })
}

pub fn has_barrier(list: &[Stmt]) -> bool {
    walk(list).any(Stmt::is_barrier)
}

/// Returns whether statements are few and have no loop, so that it pays to write them out many times over.
pub fn is_cheap(list: &[Stmt]) -> bool {
    const MOST_COST: usize = 64;
    let cost = |stmt: &Stmt| match stmt {
        Stmt::Loop(_) | Stmt::Clear(_) => MOST_COST + 1,
        Stmt::Let(_, Expr::Apply(op, _)) if !op.can_speculate() => 16,
        _ => 1,
    };
    walk(list).take(MOST_COST + 1).map(cost).sum::<usize>() <= MOST_COST
}

/// Returns the operation that defines each variable, where that is an `Expr::Apply`.
pub fn definitions(list: &[Stmt]) -> HashMap<Var, (Op, &[Atom])> {
    let mut all = HashMap::new();
    for stmt in walk(list) {
        if let Stmt::Let(var, Expr::Apply(op, operands)) = stmt {
            all.insert(*var, (*op, operands.as_slice()));
        }
    }
    all
}

/// Visits all statements at any depth, each before its body.
pub fn walk_mut(list: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt)) {
    for stmt in list {
        visit(stmt);
        if let Some(body) = stmt.body_mut() {
            walk_mut(body, visit);
        }
    }
}
