//! Decodes class files of any version into plain values.

mod classes;
mod code;
mod descriptor;
mod pool;

use std::fmt;
use std::rc::Rc;

pub use classes::Classes;
pub use code::{CallSite, Code, Dispatch, Instruction, Test};
pub use descriptor::{Signature, box_of, class_of, descriptor_of, java_name, primitive_of, unboxed};
use noak::AccessFlags;
use noak::reader::attributes::{self, BootstrapMethods, SourceFile};
pub use pool::{Constant, Handle};

use self::pool::Pool;

/// A name or a descriptor, as a class file spells it.
pub type Name = Rc<str>;

/// The package of the Java classes that stand in for methods of the JDK.
pub const SUBSTITUTES: &str = "org/ferrule/internal/substitutes/";

/// What is wrong with a class file.
#[derive(Clone, Debug)]
pub struct Damage(pub String);

impl From<noak::error::DecodeError> for Damage {
    fn from(error: noak::error::DecodeError) -> Self {
        Self(error.to_string())
    }
}

impl From<&str> for Damage {
    fn from(what: &str) -> Self {
        Self(what.to_owned())
    }
}

/// A reference to a field or a method.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Member {
    pub class: Name,
    pub name: Name,
    pub descriptor: Name,
}

impl Member {
    pub fn new(class: &str, name: &str, descriptor: &str) -> Self {
        Self { class: class.into(), name: name.into(), descriptor: descriptor.into() }
    }
}

impl fmt::Display for Member {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", java_name(&self.class), self.name)
    }
}

pub struct Class {
    pub name: Name,
    pub parent: Option<Name>,
    pub interfaces: Vec<Name>,
    pub flags: AccessFlags,
    /// The instance fields, in the order of their declaration.
    pub fields: Vec<Member>,
    pub enum_constants: Vec<Name>,
    pub methods: Vec<Rc<Method>>,
}

pub struct Method {
    pub member: Member,
    pub file: Option<Name>,
    pub flags: AccessFlags,
    /// A method that cannot be decoded only matters if a kernel calls it.
    pub code: Option<Result<Code, Damage>>,
}

impl Method {
    pub fn line_of(&self, instruction: usize) -> Option<u16> {
        *self.code.as_ref()?.as_ref().ok()?.lines.get(instruction)?
    }

    /// Returns whether it belongs to the JDK, or stands in for a method that does.
    pub fn is_of_platform(&self) -> bool {
        is_of_jdk(&self.member.class) || self.member.class.starts_with(SUBSTITUTES)
    }
}

pub fn is_of_jdk(class: &str) -> bool {
    ["java/", "jdk/", "sun/"].iter().any(|prefix| class.starts_with(prefix))
}

impl Class {
    pub fn read(bytes: &[u8]) -> Result<Self, Damage> {
        let file = noak::reader::Class::new(bytes)?;
        let raw = file.pool();
        let bootstraps = file.attributes().find_attribute::<BootstrapMethods<'_>>(raw)?;
        let pool = Pool::new(raw, bootstraps)?;
        let source = file.attributes().find_attribute::<SourceFile<'_>>(raw)?;
        let source = source.map(|it| pool.text(it.source_file())).transpose()?;
        let name = pool.class(file.this_class())?;
        let mut class = Self {
            name: name.clone(),
            parent: file.super_class().map(|it| pool.class(it)).transpose()?,
            interfaces: file.interfaces().iter().map(|it| pool.class(it?)).collect::<Result<_, _>>()?,
            flags: file.access_flags(),
            fields: Vec::new(),
            enum_constants: Vec::new(),
            methods: Vec::new(),
        };
        let member = |own, descriptor| -> Result<Member, Damage> {
            Ok(Member { class: name.clone(), name: pool.text(own)?, descriptor: pool.text(descriptor)? })
        };
        for field in file.fields() {
            let field = field?;
            if field.access_flags().contains(AccessFlags::ENUM) {
                class.enum_constants.push(pool.text(field.name())?);
            } else if !field.access_flags().contains(AccessFlags::STATIC) {
                class.fields.push(member(field.name(), field.descriptor())?);
            }
        }
        for method in file.methods() {
            let method = method?;
            let code = method.attributes().find_attribute::<attributes::Code<'_>>(raw)?;
            class.methods.push(Rc::new(Method {
                member: member(method.name(), method.descriptor())?,
                file: source.clone(),
                flags: method.access_flags(),
                code: code.map(|it| Code::read(&it, &pool)),
            }));
        }
        Ok(class)
    }

    pub fn method(&self, name: &str, descriptor: &str) -> Option<Rc<Method>> {
        self.methods.iter().find(|it| &*it.member.name == name && &*it.member.descriptor == descriptor).cloned()
    }

    pub fn is_record(&self) -> bool {
        self.parent.as_deref() == Some("java/lang/Record")
    }
}
