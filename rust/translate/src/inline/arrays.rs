//! Arrays: where their memory is, and how an index becomes a checked place in it.

use super::value::{Case, Kind, Value};
use super::{Inliner, Result, Stop};
use crate::host::Node;
use crate::interface::Parameter;
use crate::ir::{Array, ArrayId, Atom, Element, Op, Primitive, Space, Stmt};
use crate::read::{Name, java_name};

/// The most bytes of arrays that one work item can make for itself.
const MOST_PRIVATE_BYTES: u64 = 8192;
const OUT_OF_BOUNDS: &str = "ArrayIndexOutOfBoundsException";

/// What Java code sees of an array's memory.
#[derive(Clone)]
pub struct Shape {
    pub class: Name,
    /// It has one length for each dimension.
    pub lengths: Vec<Atom>,
    /// The bytes that say which elements are not null, in an array of records that may hold nulls.
    pub presence: Option<ArrayId>,
    /// It is set for an array on the Java heap, which can be given presence bytes when they turn out to be needed.
    pub java_array: Option<Node>,
}

impl Inliner<'_> {
    pub(super) fn global_array(&mut self, node: Node, class: &str, is_on_heap: bool, has_nulls: bool) -> Result<Value> {
        let element = match self.element_of(class) {
            // The array may never be used.
            Err(Stop::Refused(refusal)) => return Ok(self.tags.value(Kind::Unusable(refusal.reason), Vec::new())),
            other => other?,
        };
        let dimensions = 0..class.bytes().take_while(|byte| *byte == b'[').count() as u8;
        let lengths =
            dimensions.map(|dimension| self.input(Parameter::Length { node, dimension }, Primitive::Int)).collect();
        let array = self.add_array(Space::Global(node), element);
        let presence = has_nulls.then(|| self.add_presence(Space::GlobalPresence(node)));
        self.shapes
            .insert(array, Shape { class: class.into(), lengths, presence, java_array: is_on_heap.then_some(node) });
        Ok(self.whole(array))
    }

    pub(super) fn new_array(&mut self, class: &str, lengths: &[Atom]) -> Result<Value> {
        let array = self.allocate(class, lengths, false)?;
        self.out.push(Stmt::Clear(self.shapes[&array].presence.unwrap_or(array)));
        Ok(self.whole(array))
    }

    pub(super) fn local_array(&mut self, class: &str, length: Atom) -> Result<Value> {
        let array = self.allocate(class, &[length], true)?;
        if self.round.loops > 0 {
            // Other work items may still be reading what the last iteration has left.
            self.out.push(Stmt::Barrier(self.out.site));
        }
        self.out.push(Stmt::Clear(array));
        self.out.push(Stmt::Barrier(self.out.site));
        Ok(self.whole(array))
    }

    pub(super) fn whole(&mut self, array: ArrayId) -> Value {
        self.tags.value(Kind::Array { array, depth: 0 }, vec![Value::Number(Atom::Int(0))])
    }

    pub(super) fn add_presence(&mut self, space: Space) -> ArrayId {
        let array = self.add_array(space, Element::Primitive(Primitive::Boolean));
        self.out.function.arrays[array.0].name = Some("is_present".into());
        array
    }

    pub(super) fn length(&mut self, array: &Value) -> Result<Value> {
        self.split(array, "read the array length", |this, case| {
            Ok(Value::Number(match &*case.kind {
                Kind::Array { array, depth } => this.shapes[array].lengths[*depth],
                Kind::Table(values) => Atom::Int(values.len() as i32),
                Kind::EnumValues(class) => Atom::Int(this.enum_constants(class)?.len() as i32),
                _ => return Err(this.damaged("an array is expected")),
            }))
        })
    }

    pub(super) fn load(&mut self, array: &Value, index: Atom) -> Result<Value> {
        self.split(array, "load from an array", |this, case| match &*case.kind {
            Kind::EnumValues(class) => {
                let length = Atom::Int(this.enum_constants(class)?.len() as i32);
                this.check_index(index, length, OUT_OF_BOUNDS);
                this.enum_constant(class, index)
            }
            Kind::Table(values) => {
                this.spend(values.len() * super::MERGES_PER_INSTRUCTION)?;
                let entries = (0..).zip(values).filter(|(_, value)| **value != 0);
                Ok(Value::Number(entries.fold(Atom::Int(0), |so_far, (key, value)| {
                    let applies = this.equals_any(index, &[key]);
                    this.out.apply(Op::Select, &[applies, Atom::Int(*value), so_far])
                })))
            }
            _ => match this.locate(case, index)? {
                (array, Some(depth), row) => {
                    Ok(this.tags.value(Kind::Array { array, depth }, vec![Value::Number(row)]))
                }
                (array, None, index) => this.load_element(array, index),
            },
        })
    }

    pub(super) fn store(&mut self, array: &Value, index: Atom, value: &Value) -> Result<()> {
        self.split(array, "store to an array", |this, case| match this.locate(case, index)? {
            (array, None, index) => this.store_element(array, index, value).map(|()| Value::Nothing),
            _ => this.refuse("A kernel cannot replace a row of an array of arrays. Assign to the row's elements."),
        })
        .map(drop)
    }

    /// Checks an index. Returns the memory, the depth if the index selects a row, and the number of the row or the element.
    pub(super) fn locate(&mut self, case: &Case, index: Atom) -> Result<(ArrayId, Option<usize>, Atom)> {
        let (&Kind::Array { array, depth }, &[Value::Number(row)]) = (&*case.kind, case.parts.as_slice()) else {
            return self.refuse("A kernel cannot change this array.");
        };
        let lengths = &self.shapes[&array].lengths;
        let (length, inner) = (lengths[depth], Some(depth + 1).filter(|it| *it < lengths.len()));
        self.check_index(index, length, OUT_OF_BOUNDS);
        // An array has fewer than 2^31 elements in all, so this cannot overflow after the checks.
        let start = self.out.apply(Op::Mul, &[row, length]);
        Ok((array, inner, self.out.apply(Op::Add, &[start, index])))
    }

    /// Each place that makes an array has memory of its own, which is used again when a loop comes back to that place.
    fn allocate(&mut self, class: &str, lengths: &[Atom], is_local: bool) -> Result<ArrayId> {
        let mut count = 1u32;
        for length in lengths {
            let Atom::Int(length) = *length else {
                return self
                    .refuse("An array in a kernel must have a constant length. Make it on the host, and capture it.");
            };
            self.throw_if(Atom::Int((length < 0).into()), "NegativeArraySizeException", &length.to_string())?;
            count = count.saturating_mul(length.unsigned_abs());
        }
        if lengths.is_empty() || class.bytes().take_while(|byte| *byte == b'[').count() != lengths.len() {
            let name = java_name(class);
            return self
                .refuse(format!("A {name} in a kernel must be an array that is made with all its lengths at once."));
        }
        let known = self.allocated.get(&self.out.site).filter(|array| self.shapes[array].lengths == lengths);
        let array = match known {
            Some(known) => *known,
            None => {
                let element = self.element_of(class)?;
                let is_nullable = matches!(element, Element::Struct(_)) && !is_local;
                let array = self.add_array(if is_local { Space::Local(count) } else { Space::Private(count) }, element);
                let presence = is_nullable.then(|| self.add_presence(Space::Private(count)));
                self.shapes.insert(
                    array,
                    Shape { class: class.into(), lengths: lengths.to_vec(), presence, java_array: None },
                );
                self.allocated.insert(self.out.site, array);
                array
            }
        };
        self.round.allocations.push(array);
        self.check_room(is_local).map(|()| array)
    }

    fn check_room(&self, is_local: bool) -> Result<()> {
        let size = |array: &Array| match (array.space, is_local) {
            (Space::Local(count), true) | (Space::Private(count), false) => {
                u64::from(count) * u64::from(array.element.size())
            }
            _ => 0,
        };
        let bytes =
            self.round.allocations.iter().map(|it| size(&self.out.function.arrays[it.0])).fold(0, u64::saturating_add);
        let (device, most_local) = (&self.request.target.name, self.request.target.local_memory);
        match is_local {
            true if bytes > most_local => self.refuse(format!(
                "The local arrays take {bytes} bytes, but a kernel on {device} can declare {most_local}. Use smaller tiles."
            )),
            false if bytes > MOST_PRIVATE_BYTES => self.refuse(format!(
                "The arrays that a work item makes take {bytes} bytes, but the limit is {MOST_PRIVATE_BYTES}. Give each \
                 work item a part of an array that the host has made."
            )),
            _ => Ok(()),
        }
    }

    fn add_array(&mut self, space: Space, element: Element) -> ArrayId {
        self.out.function.arrays.push(Array { name: None, space, element });
        ArrayId(self.out.function.arrays.len() - 1)
    }
}
