//! Sizes, alignments and offsets, by C's rules for 64-bit targets.

use anyhow::{Context, Result, bail};

use crate::model::{Library, Record, Type};

const POINTER: usize = 8;

#[derive(Debug, PartialEq)]
pub struct Layout {
    pub size: usize,
    pub align: usize,
    /// Of a record's fields.
    pub offsets: Vec<usize>,
}

impl Library {
    pub fn layout(&self, ty: &Type) -> Result<Layout> {
        let plain = |size, align| Ok(Layout { size, align, offsets: Vec::new() });
        match self.resolve(ty) {
            Type::Void => bail!("void has no size"),
            Type::Number(number) => plain(number.size, number.size),
            Type::Pointer { .. } | Type::Callback(_) => plain(POINTER, POINTER),
            Type::Array(element, length) => {
                let length = self.length(length)?;
                self.layout(element).and_then(|one| plain(one.size * length, one.align))
            }
            Type::Named(name) => self.record_layout(self.records.get(name).with_context(|| format!("no type {name}"))?),
        }
    }

    /// An array's length, from a number or the name of a constant.
    pub fn length(&self, length: &str) -> Result<usize> {
        let named = self.constants.iter().find(|constant| constant.name == length);
        Ok(named.map_or_else(|| length.parse(), |constant| Ok(constant.value as usize))?)
    }

    pub fn record_layout(&self, record: &Record) -> Result<Layout> {
        let mut layout = Layout { size: 0, align: record.min_align, offsets: Vec::new() };
        for field in &record.fields {
            let Layout { size, align, .. } = self.layout(&field.ty)?;
            let offset = if record.union { 0 } else { layout.size.next_multiple_of(align) };
            layout.offsets.push(offset);
            layout.size = layout.size.max(offset + size);
            layout.align = layout.align.max(align);
        }
        layout.size = layout.size.next_multiple_of(layout.align);
        Ok(layout)
    }
}
