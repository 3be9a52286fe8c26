//! Measuring methods on sense-annotated corpora, and fitting weights to them.

mod comparison;
mod statistics;
mod tuning;

pub use comparison::{Comparison, Difference, Measurement};
pub use statistics::{Estimate, Outcome, Summary};
pub use tuning::{Tuning, tune};

use crate::corpus::{Corpus, Labelled};
use crate::{Result, Tagger};

impl Corpus {
    /// Tags the corpus on all threads, and returns an outcome for each labelled token, in order.
    pub fn outcomes(&self, tagger: &Tagger) -> Result<Vec<Outcome>> {
        let mut workers = vec![tagger.clone(); rayon::current_num_threads()];
        // An item may be a whole document, and a corpus few of them.
        let size = self.items.len().div_ceil(8 * workers.len()).clamp(1, 128);
        let (mut groups, mut outcomes) = (self.items.chunks(size), Vec::new());
        let judge = |tagger: &mut Tagger, items: &[Labelled]| {
            let mut passages = Vec::from_iter(items.iter().map(|item| item.passage.clone()));
            tagger.tag(&mut passages)?;
            let (lexicon, mut outcomes) = (tagger.lexicon(), Vec::new());
            for (item, passage) in items.iter().zip(&passages) {
                for (index, gold) in &item.gold {
                    let token = passage.token(*index, lexicon);
                    let answer = token.senses().next();
                    outcomes.push(Outcome {
                        pos: token.pos_code(),
                        gold: gold.first().cloned().unwrap_or_default(),
                        right: answer.is_some_and(|(id, _)| gold.iter().any(|gold| gold == id)),
                        confidence: answer.map(|(_, p)| p),
                    });
                }
            }
            Ok(outcomes)
        };
        crate::io::in_order(
            &mut workers,
            || Ok(groups.next()),
            judge,
            |more| {
                outcomes.extend(more);
                Ok(())
            },
        )?;
        Ok(outcomes)
    }
}
