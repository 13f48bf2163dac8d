//! Writes what comes before a kernel's statements: structs, parameters, and local and private arrays.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::expressions::prefix;
use super::{Writer, names};
use crate::interface::Parameter;
use crate::ir::{self, Element, Expr, Primitive, Space, Stmt, Struct};
use crate::read::java_name;

/// One of the kernel's parameters as it stands in the text.
pub struct Declared {
    pub parameter: Parameter,
    pub declaration: String,
    pub name: String,
}

impl Writer<'_> {
    /// The padding is written out, so each field is at the host's offset whatever the compiler's own rules are.
    pub(super) fn structs(&mut self) {
        let mut written = BTreeSet::new();
        for array in &self.function.arrays {
            let Element::Struct(it) = &array.element else { continue };
            if !written.insert(&it.class) {
                continue;
            }
            let is_natural = |leaf: &ir::Leaf| {
                leaf.offset.is_multiple_of(leaf.primitive.size()) && leaf.primitive.size() <= it.alignment
            };
            let packed = if it.leaves.iter().all(is_natural) { "" } else { "packed, " };
            self.line(format!("typedef struct __attribute__(({packed}aligned({}))) {{", it.alignment));
            self.indented(|this| this.fields(it));
            self.line(format!("}} {};\n", self.struct_name(it)));
        }
    }

    fn fields(&mut self, it: &Struct) {
        let mut end = 0;
        let pad = |this: &mut Self, from: u32, to: u32| {
            if from < to {
                this.line(format!("char padding{from}[{}];", to - from));
            }
        };
        for (index, leaf) in it.leaves.iter().enumerate() {
            if leaf.primitive != Primitive::Double || self.request.target.has_double {
                pad(self, end, leaf.offset);
                let field = format!("{} {};", self.primitive(leaf.primitive), field_name(it, index));
                // Mesa 22.3 takes the copy of a struct that begins with a char for a copy of that char alone.
                let begins_with_char = leaf.offset == 0 && leaf.primitive.size() == 1;
                self.line(if begins_with_char && !self.is_cuda() { format!("struct {{ {field} }};") } else { field });
                end = leaf.offset.saturating_add(leaf.primitive.size());
            }
        }
        pad(self, end, it.size);
    }

    /// Returns the kernel's parameters in order.
    pub(super) fn parameters(&mut self) -> Vec<Declared> {
        let declared = |parameter, ty: &str, name| Declared { parameter, declaration: format!("{ty} {name}"), name };
        let mut all = Vec::new();
        for (id, access) in &self.usage.arrays {
            let (array, is_written) = (&self.function.arrays[id.0], access.is_written);
            let is_overwritten = access.is_covered && !access.is_read;
            let parameter = match array.space {
                Space::Global(node) => Parameter::Elements { node, is_written, is_overwritten },
                Space::GlobalPresence(node) => Parameter::Presence { node, is_written, is_overwritten },
                Space::Local(_) | Space::Private(_) | Space::Parameter(_) => continue,
            };
            // A struct parameter would make the engine compile a probe of its layout, which is known here.
            let (element, suffix) = match array.element {
                Element::Primitive(primitive) => (self.primitive(primitive), ""),
                Element::Struct(_) => ("char", "_bytes"),
            };
            all.push(declared(
                parameter,
                &self.pointer(element, is_written),
                format!("{}{suffix}", self.names.array(*id)),
            ));
        }
        for var in self.usage.inputs.clone() {
            let Some((parameter, primitive)) = self.function.variables[var.0].input else { continue };
            let ty = self.primitive(primitive);
            all.push(declared(parameter, ty, self.names.variable(self.function, var)));
        }
        // An algorithm has checks of its own, and tells the host about failures together with its result.
        if !self.checks.is_empty() || !self.function.lambdas.is_empty() {
            all.push(Declared {
                parameter: Parameter::FailureLog,
                declaration: format!("{} failures, int ticket, int origin, int first_check", self.pointer("int", true)),
                name: "failures, ticket, origin, first_check".to_owned(),
            });
        }
        all
    }

    /// Writes a comment that says where the code comes from.
    pub(super) fn origin(&mut self) {
        if let Some(frame) = self.function.sites.trace(self.function.entry).first() {
            let place = names::for_comment(&format!("{}.{} at {}", frame.class, frame.method, frame.place()));
            self.line(format!("// {place}"));
        }
    }

    pub(super) fn kernel_head(&mut self, parameters: &[Declared]) {
        self.origin();
        let is_private = |id: &ir::ArrayId| matches!(self.function.arrays[id.0].space, Space::Private(_));
        let keywords = if self.is_cuda() {
            "extern \"C\" __global__"
        } else if self.usage.arrays.keys().any(is_private) {
            "WITH_PRIVATE_ARRAYS kernel"
        } else {
            "kernel"
        };
        let list: Vec<_> = parameters.iter().map(|it| format!("\n        {}", it.declaration)).collect();
        self.line(format!("{keywords} void {}({}) {{", self.request.symbol, list.join(",")));
    }

    pub(super) fn locals(&mut self) {
        for (id, access) in self.usage.arrays.clone() {
            let (array, name) = (&self.function.arrays[id.0], self.names.array(id).to_owned());
            let element = self.element(&array.element);
            match (array.space, &array.element) {
                (Space::Parameter(_), _) => {}
                (Space::Local(count), _) => self.line(format!("SHARED {element} {name}[{}];", count.max(1))),
                (Space::Private(count), _) => self.line(format!("{element} {name}[{}];", count.max(1))),
                (_, Element::Struct(_)) => {
                    let pointer = self.pointer(&element, access.is_written);
                    self.line(format!("{pointer} {name} = ({pointer}) {name}_bytes;"));
                }
                _ => {}
            }
        }
        let mut summed = BTreeSet::new();
        for stmt in ir::walk(&self.function.body) {
            if let Stmt::Let(var, Expr::Collective(..)) = stmt
                && let ty = self.function.variables[var.0].ty
                && summed.insert(prefix(ty))
            {
                self.line(format!("SHARED {} {}_scratch[SCRATCH_LENGTH];", self.ty(ty), prefix(ty)));
            }
        }
        if self.usage.has_reports {
            self.line("TRACK_FAILURES;");
        }
    }

    pub(super) fn element(&self, element: &Element) -> String {
        match element {
            Element::Primitive(primitive) => self.primitive(*primitive).to_owned(),
            Element::Struct(it) => self.struct_name(it),
        }
    }

    fn pointer(&self, element: &str, is_written: bool) -> String {
        format!("{}{}{element}*", if self.is_cuda() { "" } else { "global " }, if is_written { "" } else { "const " })
    }

    /// Several kernels may share one text, so each has structs of its own.
    fn struct_name(&self, it: &Rc<Struct>) -> String {
        let is_same = |array: &ir::Array| matches!(&array.element, Element::Struct(other) if Rc::ptr_eq(it, other));
        let number = self.function.arrays.iter().position(is_same).unwrap_or_default();
        format!("{}_{}{number}", self.request.symbol, names::stem(&java_name(&it.class)))
    }
}

pub fn field_name(it: &Struct, leaf: usize) -> String {
    format!("{}_{}", names::stem(&it.leaves[leaf].name), leaf + 1)
}
