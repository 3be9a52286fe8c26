//! The Swedish models: one that is embedded, and a full one that [`setup`] builds.
//!
//! ```
//! use entydig::text::Passage;
//! use entydig::{Method, Options, Tagger};
//!
//! let mut tagger = Tagger::new(entydig_sv::embedded()?, Method::Auto, Options::default())?;
//! let mut passage = Passage::default();
//! passage.read("Han spelar i ett band.");
//! tagger.tag(std::slice::from_mut(&mut passage))?;
//! let band = passage.token(4, tagger.lexicon());
//! assert!(band.senses().len() > 1 && band.lemma() == "band");
//! # Ok::<(), entydig::Error>(())
//! ```

pub mod setup;

use entydig::model::home;
use entydig::store::Archive;
use entydig::{Model, Result};

/// Archives are used in place, so their tables must be aligned.
#[repr(C, align(64))]
struct Aligned<Bytes: ?Sized>(Bytes);

static EMBEDDED: &Aligned<[u8]> =
    &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/embedded.model")));

/// The model that needs no download. It knows the profiled lemmas only.
pub fn embedded() -> Result<Model> {
    Model::from_archive(&Archive::from_static("the embedded model", &EMBEDDED.0)?)
}

/// The model with this name or path. The default is `full` once it is set up, else `embedded`.
pub fn load(name: Option<&str>) -> Result<Model> {
    // A variable that is set to nothing counts as unset.
    match name.filter(|name| !name.is_empty()) {
        Some("embedded") => embedded(),
        Some(name) => home::open(name),
        None if home::path(setup::NAME).is_ok_and(|path| path.exists()) => home::open(setup::NAME),
        None => embedded(),
    }
}
