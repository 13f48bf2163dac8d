//! What can go wrong in reaching or calling a driver.

use std::borrow::Cow;
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A function reported a failure. `detail` is empty, or whole sentences on the cause.
    #[error("{function}: {status}.{}{detail}", if detail.is_empty() { "" } else { " " })]
    Failed { function: Cow<'static, str>, status: Status, detail: String },
    /// A library or a function is missing. The text says what was tried and what to install.
    #[error("{0}")]
    Unavailable(String),
}

/// A status code. It is a plain integer, since a newer driver may return one that no table lists.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Status {
    pub code: i32,
    pub name: &'static str,
}

impl Status {
    pub fn of(names: &[(i32, &'static str)], code: i32) -> Self {
        Self { code, name: names.iter().find(|(known, _)| *known == code).map_or("UNKNOWN", |(_, name)| name) }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.name, self.code)
    }
}

impl Error {
    #[cold]
    pub fn failed(function: impl Into<Cow<'static, str>>, names: &[(i32, &'static str)], code: i32) -> Self {
        Self::Failed { function: function.into(), status: Status::of(names, code), detail: String::new() }
    }

    /// The status code, if a function reported this error.
    pub fn code(&self) -> Option<i32> {
        match self {
            Self::Failed { status, .. } => Some(status.code),
            Self::Unavailable(_) => None,
        }
    }

    /// Adds the cause to a function's failure.
    #[must_use]
    pub fn because(mut self, cause: impl Into<String>) -> Self {
        if let Self::Failed { detail, .. } = &mut self {
            *detail = cause.into();
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cuda::STATUS_NAMES;

    #[test]
    fn a_failure_names_function_code_and_cause() {
        let error = Error::failed("cuMemAlloc", STATUS_NAMES, 2).because("Asked for 90.0 GiB.");
        assert_eq!(error.to_string(), "cuMemAlloc: CUDA_ERROR_OUT_OF_MEMORY (2). Asked for 90.0 GiB.");
    }

    #[test]
    fn a_code_from_a_newer_driver_prints() {
        assert_eq!(Error::failed("cuInit", STATUS_NAMES, 5000).to_string(), "cuInit: UNKNOWN (5000).");
    }
}
