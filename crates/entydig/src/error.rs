//! The one error type.

use std::fmt::Display;
use std::io;

/// What went wrong, worded for the person who runs the program.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{file}: {cause}")]
    Io { file: String, cause: io::Error },
    /// A line of input is wrong.
    #[error("{file}:{line}: {message}")]
    Line { file: String, line: u64, message: String },
    /// Anything else: a damaged model, a broken lexicon, data that a method lacks.
    #[error("{0}")]
    Invalid(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn io(file: impl Display, cause: io::Error) -> Self {
        Self::Io { file: file.to_string(), cause }
    }

    pub fn line(file: impl Display, line: u64, message: impl Display) -> Self {
        Self::Line { file: file.to_string(), line, message: message.to_string() }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }
}
