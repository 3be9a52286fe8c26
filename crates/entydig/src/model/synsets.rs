//! What a model that is built from a wordnet knows beyond its lexicon and graph.

use crate::score::Usage;
use crate::store::Array;
use crate::stored;

stored! {
    pub struct Synsets {
        /// By concept: a number for its lexicographer file, such as `noun.animal`.
        pub classes: Array<u16>,
        /// Absent only while the model is being built.
        pub usage: Option<Usage>,
    }
}
