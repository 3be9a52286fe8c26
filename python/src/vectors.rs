//! Sense vectors.

use std::sync::Arc;

use entydig::lexicon::SenseId;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::columns::buffer;
use crate::error::OrRaise;
use crate::interrupt::wait_for;
use crate::model::Model;

#[pyclass(frozen, module = "entydig._native")]
pub struct SenseVectors {
    model: Arc<entydig::Model>,
    vectors: entydig::sense_vectors::SenseVectors,
}

impl SenseVectors {
    fn sense(&self, id: &str) -> PyResult<SenseId> {
        self.model.lexicon().sense(id).ok_or_else(|| PyKeyError::new_err(id.to_owned()))
    }
}

#[pymethods]
impl SenseVectors {
    #[new]
    fn new(model: &Model, method: &str) -> PyResult<Self> {
        let vectors =
            entydig::sense_vectors::SenseVectors::open(&model.0, method.parse().or_raise()?);
        Ok(Self { model: model.0.clone(), vectors: vectors.or_raise()? })
    }

    /// The number of dimensions, and a row of `f32` for each sense.
    fn rows<'py>(
        &self,
        py: Python<'py>,
        ids: Vec<String>,
    ) -> PyResult<(usize, Bound<'py, PyByteArray>)> {
        let (dimensions, mut rows) = (self.vectors.dimensions(), Vec::new());
        for (count, id) in (1..).zip(&ids) {
            rows.extend(self.vectors.sense(self.sense(id)?).unwrap_or_default());
            rows.resize(count * dimensions, 0f32);
        }
        Ok((dimensions, buffer(py, rows)))
    }

    fn nearest(&self, py: Python, id: &str, count: usize) -> PyResult<Vec<(&str, f32)>> {
        let (sense, vectors) = (self.sense(id)?, self.vectors.clone());
        let nearest = wait_for(py, move || Ok(vectors.nearest(sense, count)))?.into_iter();
        Ok(nearest.map(|(near, cosine)| (self.model.lexicon().sense_name(near), cosine)).collect())
    }
}
