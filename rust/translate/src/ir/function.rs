//! A whole translation, with the variables and the arrays that its statements refer to.

use std::rc::Rc;

use super::{ArrayId, Atom, Label, Place, Primitive, Stmt, Type, Var};
use crate::host::Node;
use crate::interface::{Check, Parameter};
use crate::sites::{Site, Sites};

#[derive(Clone)]
pub struct Variable {
    pub ty: Type,
    /// Its name in the Java source, if that is known.
    pub name: Option<Rc<str>>,
    pub site: Site,
    /// What the launch passes, if the variable is a parameter of the kernel.
    pub input: Option<(Parameter, Primitive)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global(Node),
    /// The bytes that say which elements of a global array of records are not null.
    GlobalPresence(Node),
    /// These two have the number of elements.
    Local(u32),
    Private(u32),
    /// A parameter of a [`Lambda`] that points to one element. It is an operand or the result.
    Parameter(&'static str),
}

#[derive(Clone)]
pub enum Element {
    Primitive(Primitive),
    Struct(Rc<Struct>),
}

impl Element {
    pub fn size(&self) -> u32 {
        match self {
            Self::Primitive(primitive) => primitive.size(),
            Self::Struct(it) => it.size,
        }
    }
}

/// A record in memory. The records that it holds are flattened into it.
pub struct Struct {
    pub class: Rc<str>,
    pub size: u32,
    pub alignment: u32,
    pub leaves: Vec<Leaf>,
}

pub struct Leaf {
    pub name: String,
    pub primitive: Primitive,
    pub offset: u32,
}

/// The memory of an array. The rows of an array of arrays lie one after the other.
#[derive(Clone)]
pub struct Array {
    pub name: Option<Rc<str>>,
    pub space: Space,
    pub element: Element,
}

/// What an algorithm's kernels call a [`Lambda`] for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It gives the element for an index.
    Element,
    /// It does the same without the checks that `IsSafe` has made.
    UncheckedElement,
    /// It says whether those checks pass for all indices from a first to a last.
    IsSafe,
    Identity,
    Combine,
}

/// One of the functions that an algorithm's lambdas become. They share the variables, arrays and checks of a [`Function`].
pub struct Lambda {
    pub role: Role,
    pub body: Vec<Stmt>,
}

#[derive(Default)]
pub struct Function {
    /// The kernel. If there are lambdas instead, the passes work on one of them at a time here.
    pub body: Vec<Stmt>,
    pub lambdas: Vec<Lambda>,
    /// What the lambdas give and combine.
    pub element: Option<Element>,
    pub variables: Vec<Variable>,
    pub arrays: Vec<Array>,
    pub checks: Vec<Check>,
    pub sites: Sites,
    /// The parameters that stay even if nothing reads them, because a prepared launch may set them.
    pub kept: Vec<Var>,
    /// A place in the kernel's own method, for a refusal that is about the whole kernel.
    pub entry: Site,
    labels: usize,
}

impl Function {
    pub fn new_var(&mut self, ty: Type, site: Site) -> Var {
        self.variables.push(Variable { ty, name: None, site, input: None });
        Var(self.variables.len() - 1)
    }

    /// Returns a new variable with the same type and name.
    pub fn copy_of(&mut self, var: Var) -> Var {
        self.variables.push(self.variables[var.0].clone());
        Var(self.variables.len() - 1)
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    /// Adds the memory behind one of a lambda's pointer parameters.
    pub fn new_parameter(&mut self, name: &'static str, element: Element) -> ArrayId {
        self.arrays.push(Array { name: None, space: Space::Parameter(name), element });
        ArrayId(self.arrays.len() - 1)
    }

    pub fn type_of(&self, atom: Atom) -> Type {
        match atom {
            Atom::Var(var) => self.variables[var.0].ty,
            Atom::Int(_) => Type::Int,
            Atom::Long(_) => Type::Long,
            Atom::Float(_) => Type::Float,
            Atom::Double(_) => Type::Double,
        }
    }

    pub fn primitive_at(&self, place: Place) -> Primitive {
        match &self.arrays[place.array.0].element {
            Element::Primitive(primitive) => *primitive,
            Element::Struct(it) => place.leaf.map_or(Primitive::Int, |leaf| it.leaves[leaf].primitive),
        }
    }
}
