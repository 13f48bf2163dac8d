//! The engine's errors: one variant for each exception that Java sees.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Driver(#[from] ferrule_drivers::Error),
    /// `subject` says what was refused, and `log` is the compiler's own text.
    #[error("{subject}:\n{log}")]
    Compile { subject: String, log: String },
    /// The caller's mistake.
    #[error("{0}")]
    Argument(String),
    /// Use after close.
    #[error("{0}")]
    Closed(String),
    /// A call that the object's present state does not allow.
    #[error("{0}")]
    State(String),
    /// The host lacks memory, or a thread.
    #[error("{0}")]
    Host(String),
}

impl Error {
    pub(crate) fn unavailable(text: String) -> Self {
        Self::Driver(ferrule_drivers::Error::Unavailable(text))
    }

    /// Whether an allocation failed for want of memory, so that freeing some could help.
    pub(crate) fn is_out_of_memory(&self) -> bool {
        let Self::Driver(ferrule_drivers::Error::Failed { status, .. }) = self else { return false };
        matches!(
            status.name,
            "CUDA_ERROR_OUT_OF_MEMORY"
                | "CL_MEM_OBJECT_ALLOCATION_FAILURE"
                | "CL_OUT_OF_RESOURCES"
                | "CL_OUT_OF_HOST_MEMORY"
        )
    }

    /// Adds the cause to a driver function's failure.
    #[must_use]
    pub(crate) fn because(self, cause: impl Into<String>) -> Self {
        match self {
            Self::Driver(error) => Self::Driver(error.because(cause)),
            other => other,
        }
    }
}

/// Logs a failure to release something, where there is no caller to return it to.
#[inline]
pub(crate) fn log_failure<E: fmt::Display>(outcome: std::result::Result<(), E>) {
    if let Err(error) = outcome {
        log::debug!("Something was leaked, since its release failed: {error}");
    }
}

/// Prints a size as people read it.
pub(crate) struct Bytes(pub usize);

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(bits, _)| self.0 >> bits > 0) {
            Some((bits, unit)) => write!(formatter, "{:.1} {unit}", self.0 as f64 / (1u64 << bits) as f64),
            None => write!(formatter, "{} bytes", self.0),
        }
    }
}
