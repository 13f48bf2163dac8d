//! Loads and stores the elements of arrays. A record is moved field by field, so a field that nothing reads is never loaded.

use std::rc::Rc;

use super::merge::Joint;
use super::value::{Kind, Value};
use super::{Inliner, Result};
use crate::ir::{ArrayId, Atom, Element, Expr, Leaf, Op, Place, Relation, Space, Stmt, Struct};
use crate::read::{class_of, java_name, primitive_of};

/// Records cannot hold themselves, so only a damaged class file comes near this.
const MOST_RECORD_DEPTH: usize = 32;

impl Inliner<'_> {
    /// Returns the innermost elements of an array class.
    pub(super) fn element_of(&mut self, array_class: &str) -> Result<Element> {
        let descriptor = array_class.trim_start_matches('[');
        if let Some(primitive) = primitive_of(descriptor) {
            return Ok(Element::Primitive(primitive));
        }
        let class = class_of(descriptor);
        let is_same = |element: &&Element| matches!(element, Element::Struct(it) if &*it.class == class);
        if let Some(known) = self.out.function.arrays.iter().map(|array| &array.element).find(is_same) {
            return Ok(known.clone());
        } else if !self.ask(|classes| classes.get(class))?.is_record() {
            let name = java_name(array_class);
            return self.refuse(format!(
                "A kernel cannot use a {name}. The elements of its arrays are primitives or records."
            ));
        }
        let layout = self.ask(|classes| classes.host.layout(class))?;
        let mut leaves = Vec::new();
        self.flatten(class, "", 0, &mut leaves)?;
        Ok(Element::Struct(Rc::new(Struct {
            class: class.into(),
            size: layout.size,
            alignment: layout.alignment,
            leaves,
        })))
    }

    fn flatten(&mut self, class: &str, prefix: &str, start: u32, leaves: &mut Vec<Leaf>) -> Result<()> {
        let (record, layout) = self.ask(|classes| Ok((classes.get(class)?, classes.host.layout(class)?)))?;
        if prefix.matches('.').count() > MOST_RECORD_DEPTH {
            return Err(self.damaged("a record holds itself"));
        }
        for field in &record.fields {
            self.spend(super::MERGES_PER_INSTRUCTION)?;
            let component = layout.components.iter().find(|it| *it.name == *field.name);
            let offset = start.saturating_add(component.ok_or_else(|| self.damaged("a record lacks a field"))?.offset);
            let name = format!("{prefix}{}", field.name);
            match primitive_of(&field.descriptor) {
                Some(primitive) => leaves.push(Leaf { name, primitive, offset }),
                None if field.descriptor.starts_with('L') => {
                    self.flatten(class_of(&field.descriptor), &format!("{name}."), offset, leaves)?;
                }
                None => {
                    return self.refuse(format!(
                        "{field} is an array, so a Java kernel cannot use an array of such records. Keep that component \
                         in an array of its own."
                    ));
                }
            }
        }
        Ok(())
    }

    pub(super) fn load_element(&mut self, array: ArrayId, index: Atom) -> Result<Value> {
        let Element::Struct(element) = self.out.function.arrays[array.0].element.clone() else {
            return Ok(Value::Number(self.load_place(Place { array, index, leaf: None })));
        };
        let record = self.load_record(&element.class, &mut Place { array, index, leaf: Some(0) })?;
        let Some(presence) = self.shapes[&array].presence else {
            return Ok(record);
        };
        let is_present = self.load_place(Place { array: presence, index, leaf: None });
        let (is_present, null) =
            (self.out.apply(Op::Compare(Relation::Ne), &[is_present, Atom::Int(0)]), self.tags.null());
        self.merge(&[Some(&record), Some(&null)], &mut Joint::Choice(is_present))
    }

    pub(super) fn store_element(&mut self, array: ArrayId, index: Atom, value: &Value) -> Result<()> {
        let Element::Struct(element) = self.out.function.arrays[array.0].element.clone() else {
            self.out.push(Stmt::Store(Place { array, index, leaf: None }, self.number(value)?, self.out.site));
            return Ok(());
        };
        let (shape, is_null) = (self.shapes[&array].clone(), self.is_null(value)?);
        if let (None, Some(node)) = (shape.presence, shape.java_array)
            && self.out.known(is_null) != Atom::Int(0)
        {
            let presence = Some(self.add_presence(Space::GlobalPresence(node)));
            self.shapes.entry(array).and_modify(|shape| shape.presence = presence);
            self.round.is_outdated = true;
            return Ok(());
        }
        self.block(|this, end| {
            let site = this.out.site;
            let mark = |this: &mut Self, array, is_present| {
                this.out.push(Stmt::Store(Place { array, index, leaf: None }, Atom::Int(is_present), site));
            };
            if let Some(presence) = shape.presence {
                this.when(is_null, |this| {
                    mark(this, presence, 0);
                    this.jump(end, Vec::new())
                })?;
            }
            let mut numbers = Vec::new();
            this.take_apart(&element.class, value, &mut numbers)?;
            for (leaf, number) in numbers.into_iter().enumerate() {
                this.out.push(Stmt::Store(Place { array, index, leaf: Some(leaf) }, number, site));
            }
            shape.presence.into_iter().for_each(|presence| mark(this, presence, 1));
            this.jump(end, Vec::new())
        })
        .map(drop)
    }

    fn load_place(&mut self, place: Place) -> Atom {
        self.out.define(self.out.function.primitive_at(place).computed_as(), Expr::Load(place))
    }

    /// `next` moves on by one leaf for each primitive.
    fn load_record(&mut self, class: &str, next: &mut Place) -> Result<Value> {
        let mut parts = Vec::new();
        for field in &self.ask(|classes| classes.get(class))?.fields {
            self.spend(super::MERGES_PER_INSTRUCTION)?;
            if primitive_of(&field.descriptor).is_some() {
                let value = Value::Number(self.load_place(*next));
                self.name(&value, Some(&field.name));
                next.leaf = next.leaf.map(|leaf| leaf + 1);
                parts.push(value);
            } else {
                parts.push(self.load_record(class_of(&field.descriptor), next)?);
            }
        }
        Ok(self.tags.value(Kind::Record(class.into()), parts))
    }

    /// Lists a record's primitives in the order of the struct's leaves. Nothing is stored before all are known not to be null.
    fn take_apart(&mut self, class: &str, record: &Value, numbers: &mut Vec<Atom>) -> Result<()> {
        let record = self.non_null(record, "store a record in device memory")?;
        let is_alike = self.is_instance(&record, class)?;
        let is_other = self.out.apply(Op::Not, &[is_alike]);
        self.throw_if(is_other, "ArrayStoreException", &format!("The array holds only {}", class.replace('/', ".")))?;
        let record = self.cast(&record, class)?;
        for field in &self.ask(|classes| classes.get(class))?.fields {
            self.spend(super::MERGES_PER_INSTRUCTION)?;
            let part = self.field(&record, field)?;
            match primitive_of(&field.descriptor) {
                Some(_) => numbers.push(self.number(&part)?),
                None => self.take_apart(class_of(&field.descriptor), &part, numbers)?,
            }
        }
        Ok(())
    }
}
