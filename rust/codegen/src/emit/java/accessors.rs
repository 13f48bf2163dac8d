//! The methods that read and write a struct's member.

use regex_lite::Regex;

use super::UPCALLS;
use super::docs::declaration;
use super::members::{Kind, Member};
use super::types::{Scalar, nullable};
use crate::description::{Role, Rule};

/// Writes methods for a class in which `offset()` is where the struct starts in `memory()`.
struct Methods<'a> {
    member: &'a Member<'a>,
    class: &'a str,
    /// The member's declaration in C.
    what: String,
    /// Its place in the memory.
    at: String,
    text: String,
}

pub fn checked(member: &Member<'_>, class: &str) -> String {
    let (what, at) = (declaration(member.ty, &member.path.join(".")), format!("offset() + {}", member.constant()));
    let mut methods = Methods { member, class, what, at, text: String::new() };
    match &member.kind {
        Kind::Group => {}
        Kind::Scalar(scalar, bits) => {
            methods.scalar(scalar, "", &methods.at.clone());
            methods.bit_fields(bits);
        }
        Kind::Array { element, length, text } => methods.array(element, *length, *text),
        Kind::Struct(nested) => methods.nested(nested),
        Kind::Pointer { rule, class, size } => methods.pointer(rule, class.as_deref(), *size),
        Kind::Callback(rule, c_name, interface) => methods.callback(rule, c_name, interface),
    }
    methods.text
}

/// The static accessors, which trust the address that they are given.
pub fn unchecked(member: &Member<'_>) -> String {
    let (method, mut at, mut index) = (member.method(), format!("struct + {}", member.constant()), "");
    let (java, suffix) = match &member.kind {
        Kind::Group => return String::new(),
        Kind::Struct(class) => (class.as_str(), None),
        Kind::Scalar(scalar, _) => (scalar.primitive, Some(scalar.suffix())),
        Kind::Pointer { .. } | Kind::Callback(..) => ("long", Some("Long".to_owned())),
        Kind::Array { element, .. } => {
            (at, index) = (format!("{at} + {}L * index", element.size), ", int index");
            (element.primitive, Some(element.suffix()))
        }
    };
    let (get, set) = match suffix {
        Some(suffix) => (format!("NativeHost.get{suffix}({at})"), format!("NativeHost.put{suffix}({at}, value)")),
        None => (format!("{java}.create({at})"), format!("n{method}(struct).set(value)")),
    };
    let what = declaration(member.ty, &member.path.join("."));
    let doc = |verb: &str| member.tags.doc(&format!("{verb} {what} of the struct at an address, unchecked."));
    let mut text = String::new();
    put!(text, "{}\npublic static {java} n{method}(long struct{index}) {{\n    return {get};\n}}", doc("Returns"));
    put!(text, "{}\npublic static void n{method}(long struct{index}, {java} value) {{\n    {set};\n}}", doc("Sets"));
    text
}

impl Methods<'_> {
    /// In `about`, `{}` stands for the member. The signature starts after its name.
    fn method(&mut self, about: &str, result: &str, signature: &str, body: &str) {
        let (doc, method) = (self.member.tags.doc(&about.replace("{}", &self.what)), self.member.method());
        put!(self.text, "{doc}\npublic {result} {method}{signature} {{\n{}}}", super::indented(body));
    }

    fn setter(&mut self, about: &str, signature: &str, body: &str) {
        self.method(about, self.class, signature, &format!("{body}\nreturn this;"));
    }

    fn scalar(&mut self, scalar: &Scalar, index: &str, at: &str) {
        let (java, suffix) = (nullable(&scalar.java(), scalar.nullable), scalar.suffix());
        let (raw, which) =
            (format!("memory().get{suffix}({at})"), if index.is_empty() { "" } else { "an element of " });
        let body = if scalar.nullable {
            format!("long address = {raw};\nreturn {};", scalar.wrap("address", true))
        } else {
            format!("return {};", scalar.wrap(&raw, false))
        };
        self.method(&format!("Returns {which}{{}}."), &java, &format!("({})", index.trim_end_matches(", ")), &body);
        let put = format!("memory().put{suffix}({at}, {});", scalar.unwrap("value", scalar.nullable));
        self.setter(&format!("Sets {which}{{}}."), &format!("({index}{java} value)"), &put);
    }

    fn bit_fields(&mut self, bits: &[(&str, u32)]) {
        let (whole, mut shift) = (self.member.method(), 0);
        for (name, width) in bits {
            let which = format!("the {width} bits {{@code {name}}} in {{}}");
            let get = format!("return Bits.get({whole}(), {shift}, {width});");
            self.method(&format!("Returns {which}."), "int", &format!("_{name}()"), &get);
            let set = format!("{whole}(Bits.set({whole}(), {shift}, {width}, value));");
            self.setter(&format!("Sets {which}."), &format!("_{name}(int value)"), &set);
            shift += width;
        }
    }

    fn array(&mut self, element: &Scalar, length: usize, text: bool) {
        let (at, size) = (self.at.clone(), element.size);
        let view = format!("return memory().slice({at}, {at} + {});", length * size);
        self.method("Returns a view of {}.", "HostBuffer", "()", &view);
        self.scalar(element, "int index, ", &format!("{at} + {size}L * Objects.checkIndex(index, {length})"));
        if text {
            let body = format!("return Members.text({}());", self.member.method());
            self.method("Returns {} up to its first zero.", "String", "String()", &body);
        }
    }

    fn nested(&mut self, class: &str) {
        let (at, method) = (self.at.clone(), self.member.method());
        let view = format!("return new {class}(memory().slice({at}, {at} + {class}.SIZEOF));");
        self.method("Returns a view of {}.", class, "()", &view);
        self.setter("Copies a struct into {}.", &format!("({class} value)"), &format!("{method}().set(value);"));
        let accept = format!("consumer.accept({method}());");
        self.setter("Passes a view of {} to a consumer.", &format!("(Consumer<{class}> consumer)"), &accept);
    }

    fn address(&mut self, with_getter: bool) {
        let at = self.at.clone();
        if with_getter {
            self.method("Returns {}.", "long", "()", &format!("return memory().getLong({at});"));
        }
        self.setter(
            "Sets {} to an address, which is trusted.",
            "(long address)",
            &format!("memory().putLong({at}, address);"),
        );
    }

    fn pointer(&mut self, rule: &Rule, class: Option<&str>, size: usize) {
        self.address(class.is_none());
        if rule.role == Some(Role::Value) {
            return;
        }
        let at = self.at.clone();
        let count = rule.length.as_deref().filter(|length| is_member_name(length)).map(|count| self.sibling(count));
        let java = match (class, &count) {
            (Some(class), Some(_)) => format!("{class}.Buffer"),
            (Some(class), None) => class.to_owned(),
            _ => rule.java.first().map_or("HostBuffer", String::as_str).to_owned(),
        };
        if class.is_some() {
            let bytes = count.as_ref().map_or(size.to_string(), |count| format!("Extents.times({count}(), {size})"));
            let body = format!(
                "HostBuffer target = Members.target(memory(), {at}, {bytes});\nreturn target == null ? null : new {java}(target);"
            );
            self.method("Returns a view of what {} points to.", &nullable(&java, true), "()", &body);
        }

        let needed = match (&count, &rule.length) {
            (Some(count), _) => format!("Extents.times(n{count}(struct), {size})"),
            (_, Some(length)) => self.with_siblings(length),
            _ => size.to_string(),
        };
        let target = rule.pass.clone().unwrap_or_else(|| "Members.memoryOf(value)".to_owned());
        let (name, constant) = (self.member.path.join("."), self.member.constant());
        let (written, kept) = (rule.role != Some(Role::In), rule.kept.as_deref().unwrap_or("false"));
        let mut body = format!("HostBuffer target = {target};\n");
        put!(body, "Pointer pointer = new Pointer(\"{name}\", {constant}, {written}, {kept}, struct -> {needed});");
        body += "Members.point(memory(), offset(), pointer, target);";
        let mut about = "Sets {}. The struct keeps the value reachable, and a checked call checks it.".to_owned();
        if let Some(count) = count {
            body += &format!("\n{count}(target == null ? 0 : Math.toIntExact(target.size() / {size}));");
            about = about.replace("{}.", &format!("{{}} and {{@code {count}}}."));
        }
        self.setter(&about, &format!("({} value)", nullable(&java, true)), &body);
    }

    /// The rule's `pass` names the member that C gets back as user data.
    fn callback(&mut self, rule: &Rule, c_name: &str, interface: &str) {
        self.address(true);
        let data = self.sibling(rule.pass.as_deref().unwrap_or_default());
        let body = format!(
            "Members.callback(memory(), offset() + {}, {UPCALLS}.of_{c_name}(value));\n{}(value == null ? 0 : {UPCALLS}.{c_name}());",
            data.to_uppercase(),
            self.member.method()
        );
        self.setter(&format!("Sets {{}} and {{@code {data}}}."), &format!("(@Nullable {interface} value)"), &body);
    }

    fn sibling(&self, name: &str) -> String {
        [&self.member.path[..self.member.path.len() - 1], &[name]].concat().join("_")
    }

    fn with_siblings(&self, java: &str) -> String {
        let member = Regex::new(r"\$(\w+)").expect("a valid expression");
        member
            .replace_all(java, |found: &regex_lite::Captures<'_>| format!("n{}(struct)", self.sibling(&found[1])))
            .into_owned()
    }
}

fn is_member_name(text: &str) -> bool {
    text.chars().all(|letter| letter.is_alphabetic() || letter == '_')
}
