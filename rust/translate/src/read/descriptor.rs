//! Descriptors, by which class files spell types: `I` is `int`, `[F` is `float[]`, and `Ljava/lang/Long;` is `Long`.

use super::Damage;
use crate::ir::Primitive;

/// Each primitive with its descriptor, its keyword and its box.
const PRIMITIVES: [(Primitive, &str, &str, &str); 8] = [
    (Primitive::Boolean, "Z", "boolean", "java/lang/Boolean"),
    (Primitive::Byte, "B", "byte", "java/lang/Byte"),
    (Primitive::Char, "C", "char", "java/lang/Character"),
    (Primitive::Short, "S", "short", "java/lang/Short"),
    (Primitive::Int, "I", "int", "java/lang/Integer"),
    (Primitive::Long, "J", "long", "java/lang/Long"),
    (Primitive::Float, "F", "float", "java/lang/Float"),
    (Primitive::Double, "D", "double", "java/lang/Double"),
];

pub fn primitive_of(descriptor: &str) -> Option<Primitive> {
    PRIMITIVES.iter().find(|it| it.1 == descriptor).map(|it| it.0)
}

pub fn box_of(primitive: Primitive) -> &'static str {
    PRIMITIVES[primitive as usize].3
}

/// Returns the primitive that a class is the box of.
pub fn unboxed(class: &str) -> Option<Primitive> {
    PRIMITIVES.iter().find(|it| it.3 == class).map(|it| it.0)
}

/// Returns the name of the class that a descriptor stands for. An array class is named by its descriptor.
pub fn class_of(descriptor: &str) -> &str {
    descriptor.strip_prefix('L').and_then(|it| it.strip_suffix(';')).unwrap_or(descriptor)
}

pub fn descriptor_of(class: &str) -> String {
    if class.starts_with('[') { class.to_owned() } else { format!("L{class};") }
}

/// Returns a class's name as Java source has it, without the package and any outer class.
pub fn java_name(class: &str) -> String {
    let element = class.trim_start_matches('[');
    let dimensions = class.len() - element.len();
    if dimensions > 0 {
        let keyword = PRIMITIVES.iter().find(|it| it.1 == element).map(|it| it.2.to_owned());
        return keyword.unwrap_or_else(|| java_name(class_of(element))) + &"[]".repeat(dimensions);
    }
    let simple = class.rsplit('/').next().unwrap_or(class);
    // A local class's name starts with digits, and an anonymous one has nothing else.
    let inner = simple.rsplit('$').next().unwrap_or(simple).trim_start_matches(|it: char| it.is_ascii_digit());
    if inner.is_empty() { simple } else { inner }.to_owned()
}

/// A method's descriptor, taken apart.
pub struct Signature<'a> {
    pub parameters: Vec<&'a str>,
    /// It is `V` for `void`.
    pub result: &'a str,
}

impl<'a> Signature<'a> {
    pub fn parse(descriptor: &'a str) -> Result<Self, Damage> {
        let malformed = || Damage(format!("{descriptor:?} is no method descriptor"));
        let mut rest = descriptor.strip_prefix('(').ok_or_else(malformed)?;
        let mut parameters = Vec::new();
        loop {
            if let Some(result) = rest.strip_prefix(')') {
                return Ok(Self { parameters, result });
            }
            let element = rest.trim_start_matches('[');
            let length = if element.starts_with('L') { element.find(';').ok_or_else(malformed)? + 1 } else { 1 };
            let (parameter, after) =
                rest.split_at_checked(rest.len() - element.len() + length).ok_or_else(malformed)?;
            parameters.push(parameter);
            rest = after;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_is_taken_apart() {
        let signature = Signature::parse("(I[[FLa/B$C;[La/D;J)Z").unwrap();
        assert_eq!((signature.parameters, signature.result), (vec!["I", "[[F", "La/B$C;", "[La/D;", "J"], "Z"));
        assert!(["", "(", "(L", "([", "(é)V", "I)V"].iter().all(|it| Signature::parse(it).is_err()));
    }

    #[test]
    fn classes_get_the_names_that_the_source_has() {
        let names = ["a/b/Outer$Inner", "a/Outer$1Local", "a/Outer$1", "[[F", "[La/Body;"].map(java_name);
        assert_eq!(names, ["Inner", "Local", "Outer$1", "float[][]", "Body[]"]);
    }
}
