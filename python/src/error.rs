//! The engine's errors as exceptions.

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(entydig, Error, PyValueError, "Bad input, or data that a model lacks.");

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for entydig::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match error {
            // Python picks the subclass, such as FileNotFoundError, by the number.
            entydig::Error::Io { file, cause } if cause.raw_os_error().is_some() => {
                let (number, message) = (cause.raw_os_error(), cause.to_string());
                let message = message.split(" (os error").next().unwrap_or_default().to_owned();
                PyOSError::new_err((number, message, file, number))
            }
            error => Error::new_err(error.to_string()),
        })
    }
}

/// Plain data on its way to Python, which reads it with `json.loads`.
pub fn to_json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|error| Error::new_err(error.to_string()))
}
