//! Finds the target of each call.

use std::rc::Rc;

use super::objects::NO_STRINGS;
use super::value::{Case, Kind, Value};
use super::{Inliner, Result};
use crate::ir::Op;
use crate::read::{
    Dispatch, Handle, Member, Method, SUBSTITUTES, descriptor_of, is_of_jdk, java_name, primitive_of, unboxed,
};

/// The JDK's classes whose bytecode is followed like the user's, besides the boxes and the functional interfaces.
const FOLLOWED: [&str; 7] = [
    "java/lang/Enum",
    "java/lang/FdLibm",
    "java/lang/Math",
    "java/lang/Number",
    "java/lang/StrictMath",
    "java/util/Arrays",
    "java/util/Objects",
];

impl Inliner<'_> {
    pub(super) fn invoke(&mut self, dispatch: Dispatch, member: &Member, mut arguments: Vec<Value>) -> Result<Value> {
        if let Some(result) = self.intrinsic(dispatch, member, &arguments)? {
            return Ok(result);
        } else if dispatch == Dispatch::Static {
            let method = self.ask(|classes| classes.resolve(member))?;
            return self.enter(&method, arguments);
        } else if &*member.class == "java/io/PrintStream" {
            // Build tools replace System.out with a subclass, and the refusal would name a line of that.
            return self.refuse_jdk(member);
        }
        let action = format!("invoke \"{member}\"");
        let receiver = arguments.first().ok_or_else(|| self.damaged("a call has no receiver"))?;
        arguments[0] = self.non_null(receiver, &action)?;
        let mut targets = Vec::new();
        for case in arguments[0].cases() {
            targets.push(self.target(dispatch, member, case)?);
        }
        if let Some(Some(first)) = targets.first()
            && targets.iter().all(|it| it.as_ref().is_some_and(|it| Rc::ptr_eq(it, first)))
        {
            return self.enter(first, arguments);
        }
        self.split(&arguments[0], &action, |this, case| match (this.target(dispatch, member, case)?, &*case.kind) {
            (Some(method), _) => this.enter(&method, [&[case.clone().into()], &arguments[1..]].concat()),
            (None, Kind::Lambda { target, .. }) => this.call_lambda(member, target, &case.parts, &arguments[1..]),
            (None, _) => Err(this.damaged("a call has no target")),
        })
    }

    pub(super) fn has_lambda(value: &Value) -> bool {
        value.cases().iter().any(|case| matches!(*case.kind, Kind::Lambda { .. }))
    }

    /// Returns `None` for the call of a lambda's own method.
    fn target(&mut self, dispatch: Dispatch, member: &Member, receiver: &Case) -> Result<Option<Rc<Method>>> {
        match &*receiver.kind {
            Kind::Text(_) => return self.refuse(NO_STRINGS),
            Kind::Array { .. } | Kind::Table(_) | Kind::EnumValues(_) => {
                return self.refuse(format!(
                    "A kernel cannot call {} on an array. Write a loop over its elements.",
                    member.name
                ));
            }
            Kind::DeviceArray(_) => {
                return self.refuse(format!(
                    "A kernel cannot call {member}. It can ask for length(), and reach the elements with Work.elements."
                ));
            }
            _ if dispatch == Dispatch::Special => return self.ask(|classes| classes.resolve(member)).map(Some),
            _ => {}
        }
        let class = self.class_of(&receiver.kind)?;
        let Kind::Lambda { method: own, .. } = &*receiver.kind else {
            return self.ask(|classes| classes.select(&class, member)).map(Some);
        };
        let method = self.ask(|classes| classes.select(&class, member))?;
        Ok((method.code.is_some() || method.member.name != *own).then_some(method))
    }

    fn enter(&mut self, method: &Rc<Method>, arguments: Vec<Value>) -> Result<Value> {
        let member = &method.member;
        if !is_of_jdk(&member.class) {
            return self.inline(method, arguments);
        } else if let Some(substitute) = self.substitute(method)? {
            return self.inline(&substitute, arguments);
        }
        let outermost = member.class.split('$').next().unwrap_or_default();
        if FOLLOWED.contains(&outermost) || unboxed(outermost).is_some() || outermost.starts_with("java/util/function/")
        {
            return self.inline(method, arguments);
        } else if &*member.class == "java/lang/String" {
            return self.refuse(NO_STRINGS);
        }
        self.refuse_jdk(member)
    }

    fn refuse_jdk(&mut self, member: &Member) -> Result<Value> {
        self.refuse(format!(
            "A kernel cannot call {member}. Of the JDK, it can use the arithmetic of Math, Integer, Long, Float and Double. \
             Call this on the host, and capture the result."
        ))
    }

    /// The substitute for a method of `Math` is a static method of the same name in the class `OfMath`.
    fn substitute(&mut self, method: &Method) -> Result<Option<Rc<Method>>> {
        let member = &method.member;
        let class = self.ask(|classes| classes.find(&format!("{SUBSTITUTES}Of{}", java_name(&member.class))))?;
        let receiver =
            if method.flags.contains(noak::AccessFlags::STATIC) { String::new() } else { descriptor_of(&member.class) };
        let descriptor = member.descriptor.replacen('(', &format!("({receiver}"), 1);
        Ok(class.and_then(|it| it.method(&member.name, &descriptor)))
    }

    /// Does what the class that the JVM would generate for a lambda does.
    fn call_lambda(&mut self, called: &Member, target: &Handle, captured: &[Value], given: &[Value]) -> Result<Value> {
        let (outer, inner) = (self.signature(&called.descriptor)?, self.signature(&target.member.descriptor)?);
        let is_constructor = &*target.member.name == "<init>";
        let has_receiver = target.dispatch != Dispatch::Static && !is_constructor;
        let wanted =
            has_receiver.then_some("Ljava/lang/Object;").into_iter().chain(inner.parameters).skip(captured.len());
        let mut arguments = captured.to_vec();
        for ((value, from), to) in given.iter().zip(outer.parameters).zip(wanted) {
            arguments.push(self.adapt(value, from, to)?);
        }
        if is_constructor {
            self.check_allocation(&target.member.class)?;
            return self.construct(&target.member, arguments);
        }
        let result = self.invoke(target.dispatch, &target.member, arguments)?;
        if outer.result == "V" { Ok(Value::Nothing) } else { self.adapt(&result, inner.result, outer.result) }
    }

    /// Boxes, unboxes or widens a value. `from` and `to` are descriptors.
    fn adapt(&mut self, value: &Value, from: &str, to: &str) -> Result<Value> {
        let number = match (primitive_of(from), primitive_of(to)) {
            (None, None) => return Ok(value.clone()),
            (Some(primitive), None) => return self.number(value).map(|atom| self.boxed(primitive, atom)),
            (Some(_), Some(_)) => value.clone(),
            (None, Some(_)) => self.field(value, &Member::new("java/lang/Number", "value", to))?,
        };
        let (number, ty) = (self.number(&number)?, primitive_of(to).map(|it| it.computed_as()));
        Ok(Value::Number(ty.map_or(number, |ty| self.out.apply(Op::Convert(ty), &[number]))))
    }
}
