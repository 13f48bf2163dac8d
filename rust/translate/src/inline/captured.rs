//! Values that come from the host: arguments, what a lambda has captured, and fields.

use super::value::{Kind, Value};
use super::{Inliner, Result};
use crate::host::{Described, Node, Path};
use crate::interface::Parameter;
use crate::ir::{Atom, Expr, Op, Primitive, Stmt, Type};
use crate::read::{Dispatch, Handle, Member, Name, primitive_of, unboxed};

/// A record that lies deeper than this within others is only read where the kernel asks for one of its fields.
const MOST_EAGER_DEPTH: usize = 4;

impl Inliner<'_> {
    /// `depth` counts the records that are being taken apart on the way to this value.
    pub(super) fn captured(&mut self, path: Path, depth: usize) -> Result<Value> {
        if let Some(known) = self.captured.get(&path) {
            return Ok(known.clone());
        }
        self.spend(super::MERGES_PER_INSTRUCTION)?;
        let (node, described) = self.classes.host.describe(&path);
        let value = self.described(node, described, depth)?;
        if let Path::Static { name, .. } | Path::Field { name, .. } = &path {
            self.name(&value, Some(&name.as_str().into()));
        }
        self.captured.insert(path, value.clone());
        Ok(value)
    }

    /// Returns the exact class of an enum constant, and the host's node for it.
    pub(super) fn enum_object(&mut self, class: &str, ordinal: i32) -> Result<(Name, Node)> {
        match self.captured(Path::EnumConstant { class: class.to_owned(), ordinal }, 0)?.only_kind() {
            Some(Kind::Object { class, node }) => Ok((class.clone(), *node)),
            _ => Err(self.damaged("an enum lacks one of its constants")),
        }
    }

    fn described(&mut self, node: Node, described: Described, depth: usize) -> Result<Value> {
        let primitive = |this: &Self, descriptor: char| {
            primitive_of(descriptor.encode_utf8(&mut [0; 4])).ok_or_else(|| this.damaged("a primitive is expected"))
        };
        let (kind, parts) = match described {
            Described::Variable(it) => {
                return Ok(Value::Number(self.input(Parameter::Value(node), primitive(self, it)?)));
            }
            Described::Constant(it, bits) => {
                return Ok(Value::Number(match primitive(self, it)?.computed_as() {
                    Type::Int => Atom::Int(bits as i32),
                    Type::Long => Atom::Long(bits),
                    Type::Float => Atom::Float(bits as u32),
                    Type::Double => Atom::Double(bits.cast_unsigned()),
                }));
            }
            Described::Enum { class, ordinal: Some(ordinal) } => return self.enum_constant(&class, Atom::Int(ordinal)),
            Described::Enum { class, ordinal: None } => {
                // This value is kept for all later uses, so its tag is computed at the start of the kernel.
                let (cases, ordinal) =
                    (self.enum_constants(&class)?, self.input(Parameter::Value(node), Primitive::Int));
                let tag = self.out.function.new_var(Type::Int, self.out.site);
                let first = Atom::Int(cases.first().map_or(0, |it| it.tag));
                self.prologue.push(Stmt::Let(tag, Expr::Apply(Op::Add, vec![ordinal, first])));
                return Ok(Value::among(Atom::Var(tag), cases));
            }
            Described::Object(class) => self.object(node, &class, depth)?,
            Described::Lambda { interface, method, kind, target: [class, name, descriptor], captures } => {
                let target = Handle { dispatch: dispatch_of(kind), member: Member::new(&class, &name, &descriptor) };
                let parts = (0..captures).map(|index| self.captured(Path::Captured { of: node, index }, depth));
                let parts = parts.collect::<Result<_>>()?;
                (Kind::Lambda { interface: interface.into(), method: method.into(), target }, parts)
            }
            Described::JavaArray { descriptor, has_nulls } => {
                return self.global_array(node, &descriptor, true, has_nulls);
            }
            Described::Resident(descriptor) => return self.global_array(node, &descriptor, false, false),
            Described::DeviceArray(descriptor) => {
                let elements = self.global_array(node, &descriptor, false, false)?;
                match elements.only_kind() {
                    Some(Kind::Array { array, .. }) => (Kind::DeviceArray(*array), Vec::new()),
                    _ => return Ok(elements),
                }
            }
            Described::Table(values) => (Kind::Table(values), Vec::new()),
            Described::Text(text) => (Kind::Text(text.into()), Vec::new()),
            Described::Unusable(reason) => (Kind::Unusable(reason), Vec::new()),
            Described::Null => (Kind::Null, Vec::new()),
        };
        Ok(self.tags.value(kind, parts))
    }

    /// A record is taken apart at once, so that it has the same case as one that the kernel makes.
    fn object(&mut self, node: Node, class: &str, depth: usize) -> Result<(Kind, Vec<Value>)> {
        let names: Vec<Name> = match self.ask(|classes| classes.find(class))? {
            _ if unboxed(class).is_some() => vec!["value".into()],
            Some(it) if it.is_record() && depth < MOST_EAGER_DEPTH => {
                it.fields.iter().map(|it| it.name.clone()).collect()
            }
            _ => return Ok((Kind::Object { class: class.into(), node }, Vec::new())),
        };
        let field = |name: &Name| {
            self.captured(Path::Field { of: node, class: class.to_owned(), name: name.to_string() }, depth + 1)
        };
        let parts = names.iter().map(field).collect::<Result<_>>()?;
        Ok((Kind::Record(class.into()), parts))
    }
}

/// Reads one of the constants of `java.lang.invoke.MethodHandleInfo`.
fn dispatch_of(reference_kind: u8) -> Dispatch {
    const INVOKE_STATIC: u8 = 6;
    const INVOKE_SPECIAL: u8 = 7;
    const NEW_INVOKE_SPECIAL: u8 = 8;
    match reference_kind {
        INVOKE_STATIC => Dispatch::Static,
        INVOKE_SPECIAL | NEW_INVOKE_SPECIAL => Dispatch::Special,
        _ => Dispatch::Virtual,
    }
}
