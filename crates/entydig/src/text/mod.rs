//! Text analysis: sentences, tokens, parts of speech, lemmas, compounds and multiwords.

mod analyser;
mod classes;
mod compound;
mod english;
mod multiword;
mod passage;
mod pos_tagger;
mod pos_training;
pub(crate) mod swedish;
pub mod tokenise;
mod word;

pub use analyser::Analyser;
pub use classes::{Classes, Tally};
pub use passage::{Candidate, Given, Passage, TokenRef};
pub use pos_tagger::PosTagger;
pub use pos_training::{GoldToken, train_pos_tagger};
pub(crate) use word::Meaning;
pub use word::{Language, Morphology, Word};
