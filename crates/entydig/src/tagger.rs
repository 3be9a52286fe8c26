//! Tagging passages: analysis, then ranking.

use std::sync::Arc;

use crate::lexicon::Lexicon;
use crate::score::{Batch, Ensemble, Window};
use crate::text::{Analyser, Passage};
use crate::{Method, Model, Options, Result};

/// Instances are ranked in batches of about this many, which keeps their evidence in the cache.
const BATCH: usize = 256;
const MAX_REASONS: usize = 5;

/// One thread's tagger. Clones share the model, and have buffers of their own.
pub struct Tagger {
    model: Arc<Model>,
    method: Method,
    options: Options,
    window: Window,
    analyser: Analyser,
    pub(crate) ensemble: Ensemble,
    batch: Batch,
}

impl Clone for Tagger {
    fn clone(&self) -> Self {
        Self {
            model: self.model.clone(),
            options: self.options.clone(),
            analyser: Analyser::new(self.model.morphology.clone()),
            ensemble: self.ensemble.clone(),
            batch: Batch::default(),
            ..*self
        }
    }
}

impl Tagger {
    pub fn new(model: impl Into<Arc<Model>>, method: Method, options: Options) -> Result<Self> {
        let model = model.into();
        let (ensemble, window) = method.ensemble(&model, &options)?;
        let (analyser, batch) = (Analyser::new(model.morphology.clone()), Batch::default());
        Ok(Self { model, method, options, window, analyser, ensemble, batch })
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    pub fn lexicon(&self) -> &Lexicon {
        self.model.lexicon()
    }

    pub fn method(&self) -> Method {
        self.method
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Finds candidate senses without ranking them.
    pub fn analyse(&mut self, passage: &mut Passage) {
        self.analyser.analyse(passage);
    }

    /// Adds an analysed passage's token to a batch, in the context that this method gives it.
    pub(crate) fn add_instance(
        &self,
        passages: &[Passage],
        at: usize,
        token: usize,
        batch: &mut Batch,
    ) {
        let passage = &passages[at];
        let sentence = passage.sentence_of(token);
        batch.push(passages, at, token, |out| {
            self.window.around(passage, sentence, token, token, out)
        });
    }

    /// Analyses the passages and ranks the senses of their targets, or of all words if they have none.
    pub fn tag(&mut self, passages: &mut [Passage]) -> Result<()> {
        passages.iter_mut().for_each(|passage| self.analyser.analyse(passage));
        self.batch.clear();
        for at in 0..passages.len() {
            let everything = passages[at].targets().next().is_none();
            for number in 0..passages[at].sentence_count() {
                let sentence = passages[at].sentence(number);
                for host in sentence.clone() {
                    let passage = &passages[at];
                    if !(everything || passage.tokens[host].target) {
                        continue;
                    }
                    // The later words of a multiword have the senses of its first.
                    let head =
                        passage.tokens[host].multiword.map_or(host, |unit| unit.first as usize);
                    if head != host && (everything || passage.tokens[head].target) {
                        continue;
                    }
                    for target in [head].into_iter().chain(passage.modifiers(host)) {
                        if passage.senses(target).len() > 1 {
                            self.batch.push(passages, at, target, |out| {
                                self.window.around(passage, sentence.clone(), head, target, out);
                            });
                        }
                    }
                    if self.batch.len() >= BATCH {
                        self.rank(passages)?;
                    }
                }
            }
        }
        self.rank(passages)?;
        for passage in passages {
            passage.reasons.sort_by_key(|reason| reason.0);
            passage.classes.clone_from(&self.options.classes);
            if self.options.threshold > 0.0 {
                passage.drop_senses_below(self.options.threshold);
            }
        }
        Ok(())
    }

    fn rank(&mut self, passages: &mut [Passage]) -> Result<()> {
        self.ensemble.rank(passages, &self.batch)?;
        if self.options.explain {
            let mut found = Vec::new();
            for (at, instance) in self.batch.passages().zip(self.batch.instances(passages)) {
                let reasons = self.ensemble.explain(&instance)?.into_iter().take(MAX_REASONS);
                found.extend(reasons.map(|(token, _)| (at, (instance.target, token))));
            }
            found.into_iter().for_each(|(at, reason)| passages[at].reasons.push(reason));
        }
        self.batch.clear();
        Ok(())
    }
}
