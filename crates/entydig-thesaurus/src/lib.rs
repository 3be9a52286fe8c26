//! Links the words of a thesaurus to a lexicon's senses, and proposes classes for those it lacks.
//!
//! A [`Thesaurus`] is read from a file and knows no lexicon. A [`Linker`] ranks each entry's senses,
//! and takes people's decisions as evidence. Results go back to the file as [`Annotations`].
//!
//! ```no_run
//! use entydig_thesaurus::{LinkOptions, Linker, Thesaurus};
//!
//! let model = entydig::model::home::open("full")?;
//! let thesaurus = Thesaurus::open("bring.tsv".as_ref())?;
//! let linker = Linker::new(model, thesaurus, &LinkOptions::default())?;
//! let thesaurus = linker.thesaurus();
//! let linked: Vec<u8> = thesaurus.write(&linker.annotations(), thesaurus.format())?;
//! # Ok::<(), entydig::Error>(())
//! ```

mod classes;
pub mod evaluation;
pub mod formats;
mod hierarchy;
mod link;
mod matching;
mod meaning;
pub mod similarity;
pub mod suggest;
mod thesaurus;

pub use classes::{ClassOptions, Frequencies};
pub use formats::{Addition, Annotations, Format};
pub use hierarchy::{Hierarchy, Level};
pub use link::{
    Candidate, Decision, Link, LinkMethod, LinkOptions, Linker, Reason, Representation, Status,
};
pub use matching::WordClass;
pub use thesaurus::{Class, Entry, Record, Thesaurus};
