//! The method `encoder`: where `auto` is in doubt, the word's contextual vector is compared with
//! those of each sense's examples and definition.
//!
//! The encoder's stage weighs `auto`'s verdict as a whole, and not its columns. So its few weights
//! hold for every model, and need no refitting when `auto` changes.

mod hub;
mod reader;
mod scorer;
mod senses;
mod standard;

use std::sync::Arc;

use reader::Reader;
use scorer::{ContextMatch, Verdict};
use senses::SenseVectors;
use standard::Standard;

use crate::score::{Ensemble, Scorer};
use crate::text::Language;
use crate::{Error, Model, Options, Result};

/// The encoder is asked where `auto`'s best sense is less probable than this.
pub const BELOW: f32 = 0.9;

/// The hub's name for the encoder that a language gets unless another is chosen.
pub(crate) fn default_for(language: Language) -> &'static str {
    match language {
        Language::English => "google-bert/bert-base-uncased",
        Language::Swedish | Language::Other => "FacebookAI/xlm-roberta-large",
    }
}

/// `auto`, and after it the encoder's stage.
pub(crate) fn after(auto: Ensemble, model: &Model, options: &Options) -> Result<Ensemble> {
    let name = options.encoder.as_deref().unwrap_or(default_for(model.morphology.language));
    let senses = Arc::new(SenseVectors::new(model, name, options)?);
    let stages: Vec<(Vec<Box<dyn Scorer>>, f32)> = vec![
        (vec![Box::new(Verdict::new(auto))], f32::INFINITY),
        (vec![Box::new(ContextMatch::new(senses))], below(options)),
    ];
    let json = match model.synsets {
        Some(_) => include_str!("../../learned/encoder-wordnet.json"),
        None => include_str!("../../learned/encoder-saldo.json"),
    };
    let mut ensemble =
        Ensemble::weighted(stages, &serde_json::from_str(json).map_err(Error::invalid)?);
    // A word that the encoder does not see keeps exactly what `auto` gave it.
    ensemble.stages[0].weights.fill(1.0);
    Ok(ensemble)
}

fn below(options: &Options) -> f32 {
    // A probability may round to 1, and 1 is to mean every word.
    Some(options.encoder_below.unwrap_or(BELOW)).filter(|&p| p < 1.0).unwrap_or(f32::INFINITY)
}
