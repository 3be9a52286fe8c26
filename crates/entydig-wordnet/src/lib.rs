//! Models from wordnets: Princeton's database files, and WN-LMF in any language.
//!
//! A reader fills a `Wordnet`. Its words and their forms become the lexicon, its relations and the
//! words of its definitions the graph, and its counts, definitions and examples the profiles.
//!
//! ```no_run
//! let mut sources = entydig_wordnet::Sources::new("wordnet-3.0.tar.gz");
//! sources.examples.push("semcor-3.0.tar.gz".into());
//! let built = sources.build("en", &|_task| {})?;
//! entydig::model::home::save(&built.model)?;
//! # Ok::<(), entydig::Error>(())
//! ```

mod english;
mod glosses;
mod lexicon;
mod lmf;
mod princeton;
mod relations;
mod setup;
mod wordnet;

pub use setup::{Built, Sources};
