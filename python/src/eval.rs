//! Measuring a tagger on a sense-annotated corpus.

use std::path::PathBuf;

use entydig::eval::Summary;
use entydig::formats::{Format, corpus};
use entydig::io::Input;
use pyo3::prelude::*;

use crate::error::{OrRaise, to_json};
use crate::interrupt::{wait_for, wait_on};
use crate::model::Model;
use crate::tagger::Tagger;

/// Records judged between two looks for Ctrl-C.
const STEP: usize = 1024;

#[pyclass(frozen, module = "entydig._native")]
pub struct Corpus(entydig::corpus::Corpus);

#[pymethods]
impl Corpus {
    #[staticmethod]
    fn read(
        py: Python,
        path: PathBuf,
        model: &Model,
        format: Option<&str>,
        key: Option<PathBuf>,
        mapping: Option<PathBuf>,
    ) -> PyResult<(Self, usize)> {
        let (model, format) = (model.0.clone(), format.map(str::parse).transpose().or_raise()?);
        let (corpus, left_out) = wait_for(py, move || {
            let mut reader = corpus::Reader::default();
            (reader.format, reader.model) = (format, Some(&*model));
            (reader.key, reader.mapping) = (key, mapping);
            reader.read(&path)
        })?;
        Ok((Self(corpus), left_out))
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
            let part = entydig::corpus::Corpus { name: String::new(), items: items.to_vec() };
            let (threads, tagger) = (Some(tagger.threads), tagger.original.clone());
            outcomes.extend(wait_on(py, threads, move || part.outcomes(&tagger))?);
        }
        to_json(&Summary::of(&outcomes))
    }
}
