//! Which images and samplers pass for which parameters.

use super::Argument;
use super::problem::Problem;
use crate::model::{ImageAccess, Kind, Type};

/// The low bits of an object's tag, as `org.ferrule.internal.launch.Launch` numbers them.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Object {
    /// An image without a sampler. On CUDA it is passed as a surface.
    Image,
    /// An image with a sampler, on CUDA. OpenCL passes the two as separate arguments.
    Texture,
    Sampler,
}

impl Object {
    pub fn of(tag: usize) -> Self {
        [Self::Image, Self::Texture, Self::Sampler][(tag % 8).min(2)]
    }

    pub fn passes_for(self, kind: Kind) -> bool {
        match (self, kind) {
            (Self::Image, Kind::Image { .. } | Kind::Value(Type::Surface))
            | (Self::Texture, Kind::Value(Type::Texture))
            | (Self::Sampler, Kind::Sampler) => true,
            // A binary does not tell them from other integers.
            (Self::Image | Self::Texture, Kind::Value(Type::Bits { size: 8, .. })) => true,
            _ => false,
        }
    }
}

/// Checks an image against a parameter that takes one, and says whether the kernel may write it.
pub fn check_image(argument: &Argument, index: usize, kind: Kind) -> Result<bool, Problem> {
    let (dimensions, allowed) = argument.image();
    let wanted = match kind {
        Kind::Image { dimensions: theirs, .. } if theirs != dimensions => return Err(Problem::Mismatch(index)),
        Kind::Image { access, .. } => access,
        _ if argument.object() == Object::Texture => ImageAccess::ReadOnly,
        // A surface can be read too, but one that is only written must be allowed as well.
        _ => ImageAccess::WriteOnly,
    };
    if allowed.allows(wanted) { Ok(wanted != ImageAccess::ReadOnly) } else { Err(Problem::Access { index, wanted }) }
}
