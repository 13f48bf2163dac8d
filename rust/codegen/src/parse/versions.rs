//! The library versions that an item's `cfg` features stand for.

use std::fmt;

use anyhow::{Context, Result};
use syn::Attribute;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Version(pub u32, pub u32);

/// The first and last version that declare an item.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub first: Version,
    pub last: Version,
}

impl Version {
    /// The end of a span that has none.
    pub const OPEN: Self = Self(u32::MAX, 0);

    pub fn parse(text: &str) -> Result<Self> {
        let (major, minor) = text.split_once(['.', '_']).with_context(|| format!("{text} is not a version"))?;
        Ok(Self(major.parse()?, minor.parse()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}

impl Span {
    /// cudarc lists each version that has the item; opencl-sys names the one that brought it, as do the additions.
    pub fn of(attributes: &[Attribute]) -> Result<Self> {
        let mut span = Self { first: Version(0, 0), last: Version::OPEN };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")) {
            let condition = attribute.meta.require_list()?.tokens.to_string();
            let mut listed = Vec::new();
            for feature in condition.split('"').skip(1).step_by(2) {
                if let Some(number) = feature.strip_prefix("cuda-") {
                    let number: u32 = number.parse()?;
                    listed.push(Version(number / 1000, number % 1000 / 10));
                } else if let Some(number) = feature.strip_prefix("cudnn-").or(feature.strip_prefix("nccl-")) {
                    let number: u32 = number.parse()?;
                    listed.push(Version(number / 1000, number % 1000));
                } else if let Some(version) = feature.strip_prefix("CL_VERSION_") {
                    span.first = Version::parse(version)?;
                }
            }
            if let (Some(&first), Some(&last)) = (listed.iter().min(), listed.iter().max()) {
                span = Self { first, last };
            }
        }
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("since")) {
            span.first = Version::parse(&attribute.parse_args::<syn::LitStr>()?.value())?;
        }
        Ok(span)
    }
}
