//! Reads entries of a class file's constant pool.

use noak::reader::attributes::{BootstrapMethod, BootstrapMethods};
use noak::reader::cpool::{self, ConstantPool, Index, Item, MethodKind};

use super::{CallSite, Damage, Dispatch, Member, Name};
use crate::ir::Atom;

#[derive(Clone, Debug)]
pub enum Constant {
    Null,
    Number(Atom),
    Text(Name),
    Class(Name),
    Handle(Handle),
    /// Any other kind of constant, which a kernel cannot use.
    Other,
}

/// A method handle. That of a constructor has `Dispatch::Special` and the name `<init>`.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Handle {
    pub dispatch: Dispatch,
    pub member: Member,
}

pub struct Pool<'a, 'input> {
    pub raw: &'a ConstantPool<'input>,
    bootstraps: Vec<BootstrapMethod<'input>>,
}

impl<'a, 'input> Pool<'a, 'input> {
    pub fn new(raw: &'a ConstantPool<'input>, bootstraps: Option<BootstrapMethods<'input>>) -> Result<Self, Damage> {
        Ok(Self { raw, bootstraps: bootstraps.iter().flat_map(|it| it.methods()).collect::<Result<_, _>>()? })
    }

    pub fn text(&self, index: Index<cpool::Utf8<'input>>) -> Result<Name, Damage> {
        Ok(self.raw.retrieve(index)?.chars_lossy().collect::<String>().into())
    }

    pub fn class(&self, index: Index<cpool::Class<'input>>) -> Result<Name, Damage> {
        self.text(self.raw.get(index)?.name)
    }

    pub fn member(
        &self,
        class: Index<cpool::Class<'input>>,
        name_and_type: Index<cpool::NameAndType<'input>>,
    ) -> Result<Member, Damage> {
        let it = self.raw.get(name_and_type)?;
        Ok(Member { class: self.class(class)?, name: self.text(it.name)?, descriptor: self.text(it.descriptor)? })
    }

    pub fn field(&self, index: Index<cpool::FieldRef<'input>>) -> Result<Member, Damage> {
        let it = self.raw.get(index)?;
        self.member(it.class, it.name_and_type)
    }

    pub fn method(&self, index: Index<Item<'input>>) -> Result<Member, Damage> {
        match self.raw.get(index)? {
            Item::MethodRef(it) => self.member(it.class, it.name_and_type),
            Item::InterfaceMethodRef(it) => self.member(it.class, it.name_and_type),
            _ => Err("a call names something that is no method".into()),
        }
    }

    pub fn constant(&self, index: Index<Item<'input>>) -> Result<Constant, Damage> {
        Ok(match self.raw.get(index)? {
            Item::Integer(it) => Constant::Number(Atom::Int(it.value)),
            Item::Long(it) => Constant::Number(Atom::Long(it.value)),
            Item::Float(it) => Constant::Number(Atom::Float(it.value.to_bits())),
            Item::Double(it) => Constant::Number(Atom::Double(it.value.to_bits())),
            Item::String(it) => Constant::Text(self.text(it.string)?),
            Item::Class(it) => Constant::Class(self.text(it.name)?),
            Item::MethodHandle(it) => {
                let dispatch = match it.kind {
                    MethodKind::InvokeStatic => Dispatch::Static,
                    MethodKind::InvokeVirtual | MethodKind::InvokeInterface => Dispatch::Virtual,
                    MethodKind::InvokeSpecial | MethodKind::NewInvokeSpecial => Dispatch::Special,
                    _ => return Ok(Constant::Other),
                };
                Constant::Handle(Handle { dispatch, member: self.method(it.reference)? })
            }
            _ => Constant::Other,
        })
    }

    pub fn call_site(&self, index: Index<cpool::InvokeDynamic<'input>>) -> Result<CallSite, Damage> {
        let site = self.raw.get(index)?;
        let bootstrap = self.bootstraps.get(usize::from(site.bootstrap_method_attr));
        let bootstrap = bootstrap.ok_or("a bootstrap method is missing")?;
        let called = self.raw.get(site.name_and_type)?;
        Ok(CallSite {
            bootstrap: self.method(self.raw.get(bootstrap.method_ref())?.reference)?,
            arguments: bootstrap.arguments().iter().map(|it| self.constant(it?)).collect::<Result<_, _>>()?,
            name: self.text(called.name)?,
            descriptor: self.text(called.descriptor)?,
        })
    }
}
