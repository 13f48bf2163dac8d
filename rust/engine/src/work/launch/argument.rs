//! What Java passes to a kernel.

use super::objects::Object;
use crate::model::{Element, ImageAccess, ImageShape};

/// An argument's tag combines its `Sort` and its `Element`. This is the number of different tags.
pub(super) const TAGS: usize = 128;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Sort {
    Scalar,
    Array,
    Local,
    /// A Java object that no kernel takes.
    Other,
    /// These three hold records that `Kernel::check_record` has passed for their parameter.
    Record,
    Records,
    LocalRecords,
    Object,
    /// An array whose element type is not to be checked.
    Untyped,
    Null,
    /// A Java array, for a vector by value.
    Vector,
    /// An array of the addresses of a list's arrays.
    Table,
}

impl Sort {
    #[inline]
    pub fn of(tag: usize) -> Self {
        match tag % TAGS / Element::ALL.len() {
            0 => Self::Scalar,
            1 => Self::Array,
            2 => Self::Local,
            3 => Self::Other,
            4 => Self::Record,
            5 => Self::Records,
            6 => Self::LocalRecords,
            7 => Self::Object,
            8 => Self::Untyped,
            9 => Self::Null,
            10 => Self::Vector,
            _ => Self::Table,
        }
    }
}

/// One argument, in the four words that `org.ferrule.internal.launch.Launch` writes. Any bit pattern is valid.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct Argument {
    /// The sort times 8, plus the element. For an array of records, the binary logarithm of their alignment replaces the
    /// element. The higher bits are zeros, or one more than the number of an inner slot.
    tag: usize,
    /// An integer's value, the bits of a float or a double, the address of a record or a vector, or an array's or image's key.
    pub(super) value: i64,
    /// For an object, its handle.
    pub(super) offset: usize,
    /// For an image, its dimensions times 4, plus its access.
    pub(super) bytes: usize,
}

impl Argument {
    pub fn scalar(element: Element, value: i64) -> Self {
        Self { tag: element as usize, value, offset: 0, bytes: 0 }
    }

    #[inline]
    pub(super) fn tag(&self) -> usize {
        self.tag % TAGS
    }

    #[inline]
    pub(super) fn has_tag_of(&self, other: &Self) -> bool {
        self.tag == other.tag
    }

    /// The inner slot, if this is an array within a list or a record. The argument that holds it comes after it.
    #[inline]
    pub(super) fn inner(&self) -> Option<usize> {
        (self.tag / TAGS).checked_sub(1)
    }

    #[inline]
    pub(super) fn sort(&self) -> Sort {
        Sort::of(self.tag)
    }

    /// The key of the array or the image that this is.
    pub(super) fn key(&self) -> Option<u64> {
        let has_key = match self.sort() {
            Sort::Object => self.object() != Object::Sampler,
            sort => matches!(sort, Sort::Array | Sort::Records | Sort::Untyped | Sort::Table),
        };
        has_key.then_some(self.value as u64)
    }

    pub(super) fn element(&self) -> Element {
        Element::of(self.tag)
    }

    pub(super) fn object(&self) -> Object {
        Object::of(self.tag)
    }

    pub(super) fn image(&self) -> (usize, ImageAccess) {
        (self.bytes / 4, ImageAccess::ALL[(self.bytes % 4).min(2)])
    }

    /// Describes the argument for a message. Without `with_value`, it names only the type.
    pub(super) fn describe(&self, other: &str, with_value: bool) -> String {
        let value = self.value;
        match (self.sort(), self.element()) {
            (Sort::Scalar, element) if !with_value => format!("of the type {element}"),
            (Sort::Scalar, Element::Boolean) => format!("the boolean {}", value != 0),
            (Sort::Scalar, Element::Float) => format!("the float {:?}", f32::from_bits(value as u32)),
            (Sort::Scalar, Element::Double) => format!("the double {:?}", f64::from_bits(value as u64)),
            (Sort::Scalar, element) => format!("the {element} {value}"),
            (Sort::Array, element) => format!("a DeviceArray of {element}[]"),
            (Sort::Local, element) => format!("a LocalMemory of {element}[]"),
            (Sort::Other, _) => other.to_owned(),
            (Sort::Record, _) => "a record".to_owned(),
            (Sort::Records | Sort::Untyped, _) => "a DeviceArray".to_owned(),
            (Sort::Null, _) => "DeviceArray.none()".to_owned(),
            (Sort::Vector, element) => format!("a Java {element}[]"),
            (Sort::Table, _) => "a List".to_owned(),
            (Sort::LocalRecords, _) => "a LocalMemory".to_owned(),
            (Sort::Object, _) => match self.object() {
                Object::Image if with_value => match self.image().0 {
                    1 => "a DeviceImage of 1 dimension".to_owned(),
                    ImageShape::ARRAY => "a DeviceImage with layers".to_owned(),
                    dimensions => format!("a DeviceImage of {dimensions} dimensions"),
                },
                Object::Image => "a DeviceImage".to_owned(),
                Object::Texture => "a sampled DeviceImage".to_owned(),
                Object::Sampler => "a Sampler".to_owned(),
            },
        }
    }
}
