//! Suggesting classes for words that a thesaurus lacks.

use std::path::PathBuf;
use std::sync::Arc;

use entydig_thesaurus::suggest::{Subject, SuggestOptions, Suggester, Suggestion};
use entydig_thesaurus::{Annotations, Linker};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::interrupt::wait_on;
use crate::thesaurus::{Linked, save};
use crate::tokens::probability;

/// Subjects in one wait, which is all that runs on after Ctrl-C.
const STEP: usize = 1 << 13;

#[pyclass(frozen, module = "entydig._native")]
pub struct Suggested {
    linker: Arc<Linker>,
    suggester: Arc<Suggester>,
    subjects: Vec<Subject>,
    found: Vec<Suggestion>,
}

#[pymethods]
impl Suggested {
    #[new]
    fn new(
        py: Python,
        linked: &Linked,
        words: Option<Vec<String>>,
        top: usize,
        threshold: f32,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let linker = linked.linker.clone();
        let (suggester, subjects) = wait_on(py, threads, move || {
            let suggester = Suggester::new(&linker)?;
            let subjects = match &words {
                Some(words) => suggester.subjects_of(words.iter().map(String::as_str))?,
                None => suggester.missing(),
            };
            Ok((Arc::new(suggester), subjects))
        })?;
        let (options, mut found) = (SuggestOptions { top, threshold }, Vec::new());
        for (first, some) in (0..).step_by(STEP).zip(subjects.chunks(STEP)) {
            let (suggester, some) = (suggester.clone(), some.to_vec());
            let more = wait_on(py, threads, move || Ok(suggester.suggest(&some, options)))?;
            found.extend(more.into_iter().map(|s| Suggestion { subject: first + s.subject, ..s }));
        }
        Ok(Self { linker: linked.linker.clone(), suggester, subjects, found })
    }

    /// The fields of `entydig.Suggestion` for each.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let rows = PyList::empty(py);
        for found in &self.found {
            let mut new = self.suggester.addition(&self.subjects[found.subject], found).record;
            let beside = &self.linker.thesaurus().entries()[found.beside].word;
            let (sense, rank, p) = (new.senses.pop(), found.rank, probability(found.p));
            let (class, pos, paragraph) = (new.class, new.pos, new.paragraph);
            rows.append((new.word, sense, rank, class, pos, paragraph, p, beside, found.listed))?;
            py.check_signals()?;
        }
        Ok(rows)
    }

    fn enlarge(
        &self,
        py: Python,
        path: PathBuf,
        format: Option<&str>,
        threshold: f32,
    ) -> PyResult<()> {
        let kept = Vec::from_iter(self.found.iter().copied().filter(|s| s.p >= threshold));
        let additions = self.suggester.additions(&self.subjects, &kept);
        let annotations = Annotations { additions, ..self.linker.annotations() };
        save(py, self.linker.thesaurus().clone(), annotations, path, format)
    }
}
