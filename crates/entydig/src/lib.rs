//! Tells which sense of a word is meant.
//!
//! Data flows one way: [`formats`] read [`text::Passage`]s, [`text`] finds each token's candidate
//! senses, [`score`] ranks them, and [`formats`] write them or [`eval`] counts them. A [`Model`]
//! holds all that this takes, and the crate `entydig-sv` supplies the Swedish ones.
//!
//! Most programs need only [`Model`], [`Tagger`], [`Method`], [`Options`] and [`text::Passage`], or
//! [`formats::tagging`] for whole files. What is hidden from these pages serves entydig's other
//! crates, and may change in any release.
//!
//! ```
//! use entydig::formats::profiles::ProfileFile;
//! use entydig::io::Input;
//! use entydig::text::{Language, Morphology, Passage};
//! use entydig::{Method, Model, Options, Tagger};
//!
//! let file = ProfileFile::read(Input::text("ris.txt", "
//!     lemma ris nn
//!     forms ris..nn.1 ris..1|ris..2 ris riset
//!     sense ris..1 20% kvistar
//!     cues björk elda kvist
//!     sense ris..2 80% sädesslag
//!     cues koka kyckling gryta
//! "))?;
//! let lexicon = ProfileFile::lexicon(std::slice::from_ref(&file))?;
//! let morphology = Morphology { language: Language::Swedish, lexicon, pos_tagger: None };
//! let mut model = Model::new("ris", morphology);
//! model.weights = [("1.share".into(), 1.0), ("1.cues".into(), 3.0)].into();
//! let mut profiles = model.profiles.to_set();
//! file.add_to(&mut profiles, model.lexicon())?;
//! model.set_profiles(&profiles)?;
//!
//! let mut tagger = Tagger::new(model, Method::Auto, Options::default())?;
//! let mut passage = Passage::default();
//! passage.read("Vi eldade riset.");
//! tagger.tag(std::slice::from_mut(&mut passage))?;
//! let (best, _) = passage.token(2, tagger.lexicon()).senses().next().unwrap();
//! assert_eq!(best, "ris..1");
//! # Ok::<(), entydig::Error>(())
//! ```

mod chart;
pub mod corpus;
pub mod encoder;
mod ensembles;
mod error;
pub mod eval;
pub mod experts;
pub mod formats;
pub mod frequencies;
pub mod graph;
pub mod io;
#[cfg(test)]
mod layers;
#[doc(hidden)]
pub mod learn;
pub mod lexicon;
mod method;
pub mod model;
pub mod profile;
pub mod profile_check;
pub mod score;
pub mod sense_vectors;
#[doc(hidden)]
pub mod store;
mod tagger;
pub mod text;
pub mod vectors;

pub use error::{Error, Result};
pub use method::{Method, Options, choose};
pub use model::Model;
pub use tagger::Tagger;
