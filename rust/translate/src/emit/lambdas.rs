//! Writes an algorithm's lambdas as functions. The algorithm's own text, which follows them, knows these names.

use super::Writer;
use super::declarations::Declared;
use super::usage::Usage;
use crate::ir::{self, Element, Role};

impl Writer<'_> {
    /// Every function takes all that the lambdas have captured, which two macros list.
    pub(super) fn lambdas(&mut self, element: &Element, captured: &[Declared]) {
        let list = |part: fn(&Declared) -> &str| captured.iter().map(part).collect::<Vec<_>>();
        self.origin();
        self.line(format!("typedef {} Element;", self.element(element)));
        self.line(format!("#define CAPTURED_PARAMETERS \\\n    {}", list(|it| &it.declaration).join(", \\\n    ")));
        self.line(format!("#define CAPTURED {}", list(|it| &it.name).join(", ")));
        self.line(format!("#define LAMBDA_CHECKS {}", self.checks.len()));
        if self.function.lambdas.iter().any(|lambda| lambda.role == Role::IsSafe) {
            self.line("#define HAS_UNCHECKED_ELEMENT");
        }
        for lambda in &self.function.lambdas {
            let head = match lambda.role {
                Role::Element => "java_element(int index, Element* result",
                Role::UncheckedElement => "java_unchecked_element(int index, Element* result",
                Role::IsSafe => "java_is_safe(int first, int last, int* result",
                Role::Identity => "java_identity(Element* result",
                Role::Combine => "java_combine(const Element* left, const Element* right, Element* result",
            };
            // An algorithm combines values in dozens of places.
            let is_called = lambda.role == Role::Combine && !ir::is_cheap(&lambda.body);
            let keywords = if is_called { "RARELY_CALLED" } else { "HELPER" };
            self.line(format!("\n{keywords} void {head}, CAPTURED_PARAMETERS) {{"));
            self.usage = Usage::of(self.function, &lambda.body, self.request);
            self.body(&lambda.body);
        }
    }
}
