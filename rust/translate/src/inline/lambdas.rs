//! The lambdas of an algorithm such as `Parallel.reduce`. Each becomes a function that stores its result through a pointer.

use super::arrays::Shape;
use super::value::{Kind, NULL_TAG, Value};
use super::{Inliner, Result};
use crate::host::Path;
use crate::ir::{ArrayId, Atom, Element, Id, Lambda, Op, Primitive, Role};
use crate::read::{Dispatch, Member, Name, descriptor_of, java_name, unboxed};

const INDEX_LAMBDA: Path = Path::Argument(0);
const IDENTITY: Path = Path::Argument(1);
const OPERATOR: Path = Path::Argument(2);
const ONLY: Atom = Atom::Int(0);

/// The type that the lambdas give.
struct Given {
    element: Element,
    /// The class of the identity. Without one, the lambda returns an `int` or a `boolean`.
    class: Option<Name>,
}

impl Inliner<'_> {
    /// `of_index` is the method that gives the element for an index.
    pub(super) fn lambdas(&mut self, of_index: &Member) -> Result<Vec<Lambda>> {
        let given = self.given(of_index)?;
        self.out.function.element = Some(given.element.clone());
        let element = self.lambda(Role::Element, &given, |this| {
            let index = Value::Number(this.out.apply(Op::Id(Id::Global, 0), &[]));
            let receiver = this.captured(INDEX_LAMBDA, 0)?;
            this.invoke(Dispatch::Virtual, of_index, vec![receiver, index])
        })?;
        if given.class.is_none() {
            return Ok(vec![element, self.lambda(Role::Identity, &given, |_| Ok(Value::Number(Atom::Int(0))))?]);
        }
        let entry = self.out.function.entry;
        let identity = self.lambda(Role::Identity, &given, |this| this.captured(IDENTITY, 0))?;
        let combine = self.lambda(Role::Combine, &given, |this| {
            let arguments =
                vec![this.captured(OPERATOR, 0)?, this.operand("left", &given)?, this.operand("right", &given)?];
            let descriptor = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
            this.invoke(
                Dispatch::Virtual,
                &Member::new("java/util/function/BiFunction", "apply", descriptor),
                arguments,
            )
        })?;
        self.out.function.entry = entry;
        Ok(vec![element, identity, combine])
    }

    fn given(&mut self, of_index: &Member) -> Result<Given> {
        if !of_index.descriptor.ends_with(';') {
            return Ok(Given { element: Element::Primitive(Primitive::Int), class: None });
        }
        let Some(Kind::Record(class)) = self.captured(IDENTITY, 0)?.only_kind().cloned() else {
            return self.refuse("The identity must be a box, such as 0f, or a record.");
        };
        let element = match unboxed(&class) {
            Some(primitive) => Element::Primitive(primitive),
            None => self.element_of(&descriptor_of(&class))?,
        };
        Ok(Given { element, class: Some(class) })
    }

    fn lambda(
        &mut self,
        role: Role,
        given: &Given,
        compute: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Lambda> {
        let body = self.nested(|this| {
            this.block(|this, end| {
                let value = compute(this)?;
                this.give(&value, given)?;
                this.jump(end, Vec::new())
            })
        })?;
        Ok(Lambda { role, body })
    }

    fn operand(&mut self, name: &'static str, given: &Given) -> Result<Value> {
        let array = self.parameter(name, given);
        let value = self.load_element(array, ONLY)?;
        match given.element {
            Element::Primitive(primitive) => self.number(&value).map(|atom| self.boxed(primitive, atom)),
            Element::Struct(_) => Ok(value),
        }
    }

    fn give(&mut self, value: &Value, given: &Given) -> Result<()> {
        let result = self.parameter("result", given);
        let Some(class) = &given.class else { return self.store_element(result, ONLY, value) };
        // The lambda has returned by now, so a failure is put down to its own line.
        self.out.site = self.out.function.entry;
        for case in value.cases().iter().filter(|case| case.tag != NULL_TAG) {
            let own = self.class_of(&case.kind)?;
            if own != *class {
                let (own, class) = (java_name(&own), java_name(class));
                return self.refuse(format!(
                    "A lambda returns {own}, but the identity is of the class {class}. All values must be of one class."
                ));
            }
        }
        let value = self.non_null(value, "combine a lambda's result")?;
        let stored = match (&given.element, value.cases()) {
            (Element::Primitive(_), [only]) => only.parts.first().ok_or_else(|| self.damaged("a box has no value"))?,
            _ => &value,
        };
        self.store_element(result, ONLY, stored)
    }

    fn parameter(&mut self, name: &'static str, given: &Given) -> ArrayId {
        let array = self.out.function.new_parameter(name, given.element.clone());
        self.shapes.insert(array, Shape { class: "".into(), lengths: Vec::new(), presence: None, java_array: None });
        array
    }
}
