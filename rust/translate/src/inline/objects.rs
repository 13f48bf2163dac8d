//! Records, boxes, enum constants and exceptions: how they are made, read, compared and cast.

use super::value::{Case, Kind, NULL_TAG, Value};
use super::{Inliner, Result};
use crate::host::Path;
use crate::ir::{Atom, Op, Primitive, Relation};
use crate::read::{Member, Name, box_of, class_of, java_name, primitive_of, unboxed};

pub const NO_STRINGS: &str = "A kernel has no strings. Only the constant message of an exception may be one.";

impl Inliner<'_> {
    /// Refuses a `new` of any class but a record or an exception.
    pub(super) fn check_allocation(&mut self, class: &str) -> Result<()> {
        if matches!(class, "java/lang/String" | "java/lang/StringBuilder" | "java/lang/StringBuffer") {
            return self.refuse(NO_STRINGS);
        } else if self.ask(|it| Ok(it.get(class)?.is_record() || it.is_subtype(class, "java/lang/Throwable")?))? {
            return Ok(());
        }
        self.refuse(format!(
            "A kernel cannot allocate a {}. It can make records, boxes and arrays of constant length.",
            java_name(class)
        ))
    }

    pub(super) fn construct(&mut self, constructor: &Member, arguments: Vec<Value>) -> Result<Value> {
        let class = self.ask(|classes| classes.get(&constructor.class))?;
        if !class.is_record() {
            return self.exception(constructor, &arguments);
        }
        let default = |field: &Member| primitive_of(&field.descriptor).map(|it| Value::Number(it.computed_as().zero()));
        let fields = class.fields.iter().map(|field| default(field).unwrap_or_else(|| self.tags.null())).collect();
        let blank = self.tags.value(Kind::Record(class.name.clone()), fields);
        let method = self.ask(|classes| classes.resolve(constructor))?;
        self.inline(&method, [vec![blank], arguments].concat())
    }

    /// The host makes the exception, so its constructor is not followed.
    fn exception(&mut self, constructor: &Member, arguments: &[Value]) -> Result<Value> {
        let kind = |message| Kind::Exception {
            class: constructor.class.clone(),
            constructor: constructor.descriptor.clone(),
            message,
        };
        let complaint =
            "An exception in a kernel takes a constant text or nothing, as in new IllegalStateException(\"empty\").";
        match arguments {
            [] => Ok(self.tags.value(kind(None), Vec::new())),
            [_, rest @ ..] if rest.iter().any(|it| it.only_kind() != Some(&Kind::Null)) => self.refuse(complaint),
            [message, ..] if message.only_kind() == Some(&Kind::Null) => Ok(self.tags.value(kind(None), Vec::new())),
            [Value::Number(_), ..] => self.refuse(complaint),
            [message, ..] => self.split(message, "read the message", |this, case| match &*case.kind {
                Kind::Text(text) => Ok(this.tags.value(kind(Some(text.clone())), Vec::new())),
                _ => this.refuse(complaint),
            }),
        }
    }

    pub(super) fn throw_object(&mut self, exception: &Value) -> Result<Value> {
        self.split(exception, "throw an exception", |this, case| match &*case.kind {
            Kind::Exception { class, constructor, message } => {
                match this.throw(class, constructor, message.as_deref())? {}
            }
            _ => this.refuse("A kernel can only throw an exception that it has made with new."),
        })
    }

    pub(super) fn boxed(&mut self, primitive: Primitive, value: Atom) -> Value {
        self.tags.value(Kind::Record(box_of(primitive).into()), vec![Value::Number(value)])
    }

    /// Returns the cases for all constants of an enum. Their tags are consecutive.
    pub(super) fn enum_constants(&mut self, class: &str) -> Result<Vec<Case>> {
        let class = self.ask(|classes| classes.get(class))?;
        let ordinals = 0..class.enum_constants.len() as i32;
        self.spend(ordinals.len())?;
        Ok(ordinals
            .map(|ordinal| self.tags.case(Kind::EnumConstant { class: class.name.clone(), ordinal }, Vec::new()))
            .collect())
    }

    pub(super) fn enum_constant(&mut self, class: &str, ordinal: Atom) -> Result<Value> {
        let cases = self.enum_constants(class)?;
        let tag = self.out.apply(Op::Add, &[ordinal, Atom::Int(cases.first().map_or(0, |it| it.tag))]);
        Ok(Value::among(tag, cases))
    }

    pub(super) fn field(&mut self, object: &Value, field: &Member) -> Result<Value> {
        let action = format!("read the field \"{}\"", field.name);
        let object = self.non_null(object, &action)?;
        let is_ordinal = (&*field.class, &*field.name) == ("java/lang/Enum", "ordinal");
        let base = |case: &Case| {
            if let Kind::EnumConstant { ordinal, .. } = *case.kind { Some(case.tag - ordinal) } else { None }
        };
        if let Some(first) = object.cases().first().and_then(base)
            && is_ordinal
            && object.cases().iter().all(|case| base(case) == Some(first))
        {
            let tag = self.reference(&object)?.tag;
            return Ok(Value::Number(self.out.apply(Op::Sub, &[tag, Atom::Int(first)])));
        }
        self.split(&object, &action, |this, case| {
            let of = match &*case.kind {
                Kind::Record(class) => {
                    let part = this.field_index(class, field).map(|at| case.parts.get(at))?;
                    return part.cloned().ok_or_else(|| this.damaged("a record lacks a field"));
                }
                Kind::Object { node, .. } => *node,
                Kind::EnumConstant { ordinal, .. } if is_ordinal => return Ok(Value::Number(Atom::Int(*ordinal))),
                Kind::EnumConstant { class, ordinal } => this.enum_object(class, *ordinal)?.1,
                _ => return this.refuse(format!("A kernel cannot read the field {field}.")),
            };
            this.captured(Path::Field { of, class: field.class.to_string(), name: field.name.to_string() }, 0)
        })
    }

    /// Returns a record that is under construction, with one field changed.
    pub(super) fn with_field(&mut self, record: &Value, field: &Member, value: Value) -> Result<Value> {
        let at = self.field_index(&field.class, field)?;
        let mut case = record.cases().first().cloned().filter(|it| at < it.parts.len());
        case.iter_mut().for_each(|it| it.parts[at] = value.clone());
        case.map(Value::from).ok_or_else(|| self.damaged("a constructor has no object"))
    }

    fn field_index(&mut self, class: &str, field: &Member) -> Result<usize> {
        if unboxed(class).is_some() {
            return Ok(0);
        }
        let class = self.ask(|classes| classes.get(class))?;
        class.fields.iter().position(|it| it.name == field.name).ok_or_else(|| self.damaged("a field is missing"))
    }

    /// Returns the condition that two references are the same.
    pub(super) fn is_same(&mut self, left: &Value, right: &Value) -> Result<Atom> {
        let has_identity = |value: &Value| {
            value.cases().iter().all(|it| matches!(*it.kind, Kind::Null | Kind::EnumConstant { .. } | Kind::Class(_)))
        };
        if right.only_kind() == Some(&Kind::Null) {
            return self.is_null(left);
        } else if left.only_kind() == Some(&Kind::Null) {
            return self.is_null(right);
        } else if !has_identity(left) && !has_identity(right) {
            return self.refuse(
                "A kernel cannot compare objects with ==, because records, boxes and arrays have no identity on a device. \
                 Use equals, or compare their values.",
            );
        }
        let tags = [self.reference(left)?.tag, self.reference(right)?.tag];
        Ok(self.out.apply(Op::Compare(Relation::Eq), &tags))
    }

    pub(super) fn is_instance(&mut self, value: &Value, class: &str) -> Result<Atom> {
        let reference = self.reference(value)?;
        let tags: Vec<_> = self.instances(value, class)?.iter().map(|case| case.tag).collect();
        Ok(self.is_among(&reference, &tags))
    }

    pub(super) fn cast(&mut self, value: &Value, class: &str) -> Result<Value> {
        let reference = self.reference(value)?;
        let mut passing = self.instances(value, class)?;
        passing.splice(..0, reference.cases.first().filter(|case| case.tag == NULL_TAG).cloned());
        for case in reference.cases.iter().filter(|case| !passing.iter().any(|it| it.tag == case.tag)) {
            let (own, applies) = (self.class_of(&case.kind)?, self.is_among(&reference, &[case.tag]));
            let message =
                format!("class {} cannot be cast to class {}", own.replace('/', "."), class.replace('/', "."));
            self.throw_if(applies, "ClassCastException", &message)?;
        }
        Ok(if passing.is_empty() { self.tags.null() } else { Value::among(reference.tag, passing) })
    }

    fn instances(&mut self, value: &Value, class: &str) -> Result<Vec<Case>> {
        let mut instances = Vec::new();
        for case in value.cases().iter().filter(|case| case.tag != NULL_TAG) {
            let own = self.class_of(&case.kind)?;
            let is_lambda = matches!(*case.kind, Kind::Lambda { .. });
            if (is_lambda && class == "java/io/Serializable") || self.ask(|classes| classes.is_subtype(&own, class))? {
                instances.push(case.clone());
            }
        }
        Ok(instances)
    }

    /// Returns an object's exact class, or a lambda's interface.
    pub(super) fn class_of(&mut self, kind: &Kind) -> Result<Name> {
        Ok(match kind {
            Kind::Record(class) | Kind::Object { class, .. } | Kind::Exception { class, .. } => class.clone(),
            Kind::Lambda { interface, .. } => interface.clone(),
            Kind::EnumConstant { class, ordinal } => self.enum_object(class, *ordinal)?.0,
            Kind::Array { array, depth } => class_of(&self.shapes[array].class[*depth..]).into(),
            Kind::DeviceArray(_) => "org/ferrule/DeviceArray".into(),
            Kind::EnumValues(class) => format!("[L{class};").into(),
            Kind::Table(_) => "[I".into(),
            Kind::Text(_) => "java/lang/String".into(),
            Kind::Class(_) => "java/lang/Class".into(),
            Kind::Unusable(reason) => return self.refuse(reason),
            Kind::Null => return Err(self.damaged("null has no class")),
        })
    }
}
