//! Linking a thesaurus.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use entydig::formats::weights;
use entydig::io::{Input, OutputFile};
use entydig_thesaurus::{Annotations, Format, LinkOptions, Linker, Representation};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::error::OrRaise;
use crate::interrupt::{wait_for, wait_on};
use crate::model::Model;
use crate::tokens::probability;

#[pyclass(frozen, module = "entydig._native")]
pub struct Thesaurus(pub Arc<entydig_thesaurus::Thesaurus>);

#[pymethods]
impl Thesaurus {
    #[staticmethod]
    fn read(py: Python, path: PathBuf) -> PyResult<Self> {
        Ok(Self(Arc::new(wait_for(py, move || entydig_thesaurus::Thesaurus::open(&path))?)))
    }

    #[staticmethod]
    fn of_table(py: Python, table: String) -> PyResult<Self> {
        let read = || entydig_thesaurus::Thesaurus::from_bytes("records", table.into_bytes());
        Ok(Self(Arc::new(wait_for(py, read)?)))
    }

    fn link(&self, py: Python, model: &Model, settings: Settings) -> PyResult<Linked> {
        let (model, thesaurus) = (model.0.clone(), self.0.clone());
        wait_on(py, settings.threads, move || {
            let linker = Linker::new(model, thesaurus, &settings.options()?)?;
            let mut annotations = linker.annotations();
            if settings.explain {
                linker.explain(&mut annotations)?;
            }
            Ok(Linked { linker: Arc::new(linker), annotations })
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    method: String,
    representation: Option<String>,
    no_overlap: bool,
    relink: bool,
    seed: u64,
    weights: Option<PathBuf>,
    explain: bool,
    threads: Option<usize>,
}

impl Settings {
    fn options(&self) -> entydig::Result<LinkOptions> {
        let Self { no_overlap, relink, seed, .. } = *self;
        let kind = |name| entydig::choose("representation", name, Representation::ALL);
        let representation = self.representation.as_deref().map(kind).transpose()?;
        let weights = self.weights.as_ref().map(|path| weights::read(Input::open(path)?));
        let (method, weights) = (self.method.parse()?, weights.transpose()?);
        Ok(LinkOptions { method, representation, no_overlap, relink, seed, weights })
    }
}

#[pyclass(frozen, module = "entydig._native")]
pub struct Linked {
    pub linker: Arc<Linker>,
    annotations: Annotations,
}

#[pymethods]
impl Linked {
    /// The fields of `entydig.Link` for each entry.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let (Self { linker, annotations }, rows) = (self, PyList::empty(py));
        let (lexicon, entries) = (linker.model().lexicon(), linker.thesaurus().entries());
        let because = annotations.columns.iter().find(|column| column.0 == "because");
        for (at, (entry, link)) in entries.iter().zip(linker.links()).enumerate() {
            let ranked = link.candidates.iter();
            rows.append((
                &entry.class,
                &entry.word,
                &entry.pos,
                &entry.paragraph,
                Some(linker.sense_names(at).join("|")).filter(|ids| !ids.is_empty()),
                link.probability.map(probability),
                link.status.name(),
                Vec::from_iter(ranked.map(|c| (lexicon.sense_name(c.sense), probability(c.p)))),
                because.map(|column| Vec::from_iter(column.1[at].split_terminator('|'))),
            ))?;
        }
        Ok(rows)
    }

    fn save(&self, py: Python, path: PathBuf, format: Option<&str>, narrow: bool) -> PyResult<()> {
        let annotations = Annotations { narrow, ..self.annotations.clone() };
        save(py, self.linker.thesaurus().clone(), annotations, path, format)
    }
}

pub fn save(
    py: Python,
    thesaurus: Arc<entydig_thesaurus::Thesaurus>,
    annotations: Annotations,
    path: PathBuf,
    format: Option<&str>,
) -> PyResult<()> {
    let named = format.map(|name| entydig::choose("format", name, Format::ALL)).transpose();
    let format = named.or_raise()?.or(Format::of_path(&path)).unwrap_or(thesaurus.format());
    let bytes = wait_for(py, move || thesaurus.write(&annotations, format))?;
    let write = || {
        let mut file = OutputFile::create(&path)?;
        file.write_all(&bytes).map_err(|cause| entydig::Error::io(path.display(), cause))?;
        file.commit()
    };
    py.detach(write).or_raise()
}
