//! `entydig._native`. The package around it, in `../entydig`, has the public names and the docs.

mod columns;
mod document;
mod error;
mod eval;
mod interrupt;
mod model;
mod source;
mod suggest;
mod tagger;
mod thesaurus;
mod tokens;
mod vectors;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{columns::Columns, error::Error, eval::Corpus, model::Model, tagger::Tagger};

    #[pymodule_export]
    use super::{
        suggest::Suggested, thesaurus::Linked, thesaurus::Thesaurus, vectors::SenseVectors,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, and returns its exit status.
    #[pyfunction]
    fn run(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| entydig_cli::run(arguments))
    }
}
