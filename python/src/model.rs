//! A model's lexicon and vectors.

use std::sync::Arc;

use entydig::lexicon::fold;
use entydig::store::ArchiveWriter;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::columns::buffer;
use crate::error::{OrRaise, to_json};

#[pyclass(frozen, module = "entydig._native")]
pub struct Model(pub Arc<entydig::Model>);

#[pymethods]
impl Model {
    #[new]
    fn new(name: Option<&str>) -> PyResult<Self> {
        Ok(Self(Arc::new(entydig_sv::load(name).or_raise()?)))
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// Tells models of one name apart, without reading their large tables.
    #[getter]
    fn identity(&self) -> u64 {
        let (model, mut writer) = (&self.0, ArchiveWriter::default());
        writer.put("lexicon", &model.fingerprint);
        writer.put("profiles", &model.profiles);
        writer.put("weights", &model.weights);
        writer.put("vectors", &model.vectors.as_ref().map(|vectors| vectors.dimensions));
        writer.fingerprint()
    }

    fn lookup(&self, word: &str) -> PyResult<String> {
        to_json(&self.0.lookup(word))
    }

    fn senses(&self) -> Vec<&str> {
        let lexicon = self.0.lexicon();
        lexicon.senses().map(|sense| lexicon.sense_name(sense)).collect()
    }

    /// The number of dimensions, and a row of `f32` for each word.
    fn word_vectors<'py>(
        &self,
        py: Python<'py>,
        words: Vec<String>,
    ) -> PyResult<(usize, Bound<'py, PyByteArray>)> {
        let lacks = || self.0.lacks("this", "word vectors", "entydig setup");
        let vectors = self.0.vectors.as_ref().ok_or_else(lacks).or_raise()?;
        let mut rows = Vec::with_capacity(words.len() * vectors.dimensions);
        for word in &words {
            rows.extend(vectors.get(&fold(word)).unwrap_or_else(|| vec![0.0; vectors.dimensions]));
            py.check_signals()?;
        }
        Ok((vectors.dimensions, buffer(py, rows)))
    }
}
