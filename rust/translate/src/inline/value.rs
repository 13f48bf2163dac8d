//! What the translator knows of a Java value. No object exists on the device: it is split into the numbers that it holds.

use std::collections::HashMap;
use std::rc::Rc;

use crate::host::Node;
use crate::ir::{ArrayId, Atom};
use crate::read::{Handle, Name};
use crate::sites::Site;

#[derive(Clone)]
pub enum Value {
    /// An unassigned local variable, or the result of a void method.
    Nothing,
    Number(Atom),
    Reference(Rc<Reference>),
    /// The object that a `new` at this site has made, until its constructor has run.
    Unconstructed(Site),
}

/// A reference is one of a few cases that are all known at translation. Most have only one. With more, as after
/// `near ? body : null` or for an enum, a variable holds the tag of the case that applies.
pub struct Reference {
    pub tag: Atom,
    /// They are sorted by their tags.
    pub cases: Vec<Case>,
}

#[derive(Clone)]
pub struct Case {
    pub tag: i32,
    pub kind: Rc<Kind>,
    pub parts: Vec<Value>,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Kind {
    Null,
    /// A record or a box. The parts are its fields.
    Record(Name),
    /// An object of the host, whose fields are read there.
    Object {
        class: Name,
        node: Node,
    },
    EnumConstant {
        class: Name,
        ordinal: i32,
    },
    /// An array, or a row that is `depth` levels within one. The only part is the number of that row among all on its level.
    Array {
        array: ArrayId,
        depth: usize,
    },
    DeviceArray(ArrayId),
    /// The parts are the values that it has captured.
    Lambda {
        interface: Name,
        method: Name,
        target: Handle,
    },
    /// The array that an enum's `values()` returns.
    EnumValues(Name),
    Table(Vec<i32>),
    Text(Name),
    Class(Name),
    Exception {
        class: Name,
        constructor: Name,
        message: Option<Name>,
    },
    /// It may be passed around, and any other use is refused for this reason.
    Unusable(String),
}

/// Gives each kind a tag that is the same throughout the kernel.
pub struct Tags(HashMap<Rc<Kind>, i32>);

pub const NULL_TAG: i32 = 0;

impl Tags {
    pub fn new() -> Self {
        Self(HashMap::from([(Rc::new(Kind::Null), NULL_TAG)]))
    }

    pub fn case(&mut self, kind: Kind, parts: Vec<Value>) -> Case {
        let (kind, next) = (Rc::new(kind), self.0.len() as i32);
        Case { tag: *self.0.entry(Rc::clone(&kind)).or_insert(next), kind, parts }
    }

    pub fn value(&mut self, kind: Kind, parts: Vec<Value>) -> Value {
        self.case(kind, parts).into()
    }

    pub fn null(&mut self) -> Value {
        self.value(Kind::Null, Vec::new())
    }
}

impl From<Case> for Value {
    fn from(case: Case) -> Self {
        Self::Reference(Rc::new(Reference { tag: Atom::Int(case.tag), cases: vec![case] }))
    }
}

impl Value {
    /// Returns a reference that is one of these cases.
    pub fn among(tag: Atom, mut cases: Vec<Case>) -> Self {
        match (tag, cases.as_slice()) {
            (_, [only]) => only.clone().into(),
            (Atom::Int(known), _) if cases.iter().any(|case| case.tag == known) => {
                cases.retain(|case| case.tag == known);
                Self::among(tag, cases)
            }
            _ => Self::Reference(Rc::new(Reference { tag, cases })),
        }
    }

    pub fn cases(&self) -> &[Case] {
        if let Self::Reference(reference) = self { &reference.cases } else { &[] }
    }

    /// Returns the kind of a reference that has only one case.
    pub fn only_kind(&self) -> Option<&Kind> {
        if let [only] = self.cases() { Some(&only.kind) } else { None }
    }

    pub fn may_be_null(&self) -> bool {
        self.cases().first().is_some_and(|case| case.tag == NULL_TAG)
    }
}
