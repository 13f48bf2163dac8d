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

/// A library's status codes, each with its name, and with what it means if it is a common one.
pub type Statuses = &'static [(i32, &'static str, &'static str)];

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.name, self.code)
    }
}

impl Error {
    #[cold]
    pub fn failed(function: impl Into<Cow<'static, str>>, statuses: Statuses, code: i32) -> Self {
        let (_, name, meaning) = *statuses.iter().find(|(known, ..)| *known == code).unwrap_or(&(code, "UNKNOWN", ""));
        Self::Failed { function: function.into(), status: Status { code, name }, detail: meaning.to_owned() }
    }

    /// The status code, if a function reported this error.
    pub fn code(&self) -> Option<i32> {
        match self {
            Self::Failed { status, .. } => Some(status.code),
            Self::Unavailable(_) => None,
        }
    }

    /// Adds a log, on lines of its own, to a function's failure.
    #[must_use]
    pub fn with_log(mut self, log: &str) -> Self {
        if let Self::Failed { detail, .. } = &mut self
            && !log.trim().is_empty()
        {
            *detail += &format!("\n{}", log.trim_end());
        }
        self
    }

    /// Gives the cause of a function's failure, in place of what its code means in general.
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
    use crate::cuda::STATUSES;

    #[test]
    fn a_failure_names_function_code_and_cause() {
        let error = Error::failed("cuMemAlloc", STATUSES, 2).because("Asked for 90.0 GiB.");
        assert_eq!(error.to_string(), "cuMemAlloc: CUDA_ERROR_OUT_OF_MEMORY (2). Asked for 90.0 GiB.");
    }

    #[test]
    fn a_code_from_a_newer_driver_prints() {
        assert_eq!(Error::failed("cuInit", STATUSES, 5000).to_string(), "cuInit: UNKNOWN (5000).");
    }
}
