//! Measuring a tagger on a sense-annotated corpus.

use std::path::PathBuf;

use entydig::eval::Summary;
use entydig::formats::{Format, corpus};
use entydig::io::Input;
use pyo3::prelude::*;

use crate::error::{OrRaise, to_json};
use crate::interrupt::wait_for;
use crate::tagger::Tagger;

/// Records judged between two looks for Ctrl-C.
const STEP: usize = 1024;

#[pyclass(frozen, module = "entydig._native")]
pub struct Corpus(entydig::eval::Corpus);

#[pymethods]
impl Corpus {
    #[staticmethod]
    fn read(py: Python, path: PathBuf, format: Option<&str>) -> PyResult<Self> {
        let format = format.map(str::parse).transpose().or_raise()?;
        Ok(Self(wait_for(py, move || corpus::read(&path, format))?))
    }

    #[staticmethod]
    fn of_jsonl(py: Python, lines: String) -> PyResult<Self> {
        let input = Input::text("records", lines);
        Ok(Self(wait_for(py, || corpus::read_input("records".into(), input, Format::Jsonl))?))
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    fn raw(&self, py: Python) -> Self {
        py.detach(|| Self(self.0.raw()))
    }

    /// The summary, as JSON.
    fn evaluate(&self, py: Python, tagger: &Tagger) -> PyResult<String> {
        let mut outcomes = Vec::new();
        for items in self.0.items.chunks(STEP) {
            let part = entydig::eval::Corpus { name: String::new(), items: items.to_vec() };
            let tagger = tagger.original.clone();
            outcomes.extend(wait_for(py, move || part.outcomes(&tagger))?);
        }
        to_json(&Summary::of(&outcomes))
    }
}
