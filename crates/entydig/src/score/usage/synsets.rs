//! What a model that is built from a wordnet knows beyond its lexicon and graph.

use super::Usage;
use crate::store::Array;
use crate::stored;

stored! {
    pub struct Synsets {
        /// By concept: a number for its lexicographer file, such as `noun.animal`.
        pub classes: Array<u16>,
        /// Without it, `auto` goes by the profiles and the graph alone.
        pub usage: Option<Usage>,
    }
}
