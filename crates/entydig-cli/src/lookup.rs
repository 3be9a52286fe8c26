use std::io::Write;

use anyhow::{Result, bail};
use entydig::Method;
use entydig::model::Entry;
use entydig::sense_vectors::{Placement, SenseVectors};
use serde::Serialize;

use crate::common::{ModelChoice, one_of, say, to_stdout};

/// Show a word's senses: glosses, descriptors, the path to the root and examples
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig lookup fil
  entydig lookup fil..4 --examples 10")]
pub struct Args {
    /// A lemma, an inflected form, a multiword or a sense id
    #[arg(required = true)]
    word: Vec<String>,
    /// How many examples to show of each sense
    #[arg(long, value_name = "N", default_value_t = 2)]
    examples: usize,
    /// How many of each sense's nearest neighbours to show, once sense vectors are trained
    #[arg(long, value_name = "N", default_value_t = 8)]
    neighbours: usize,
    /// Whose sense vectors to find them in [default: pp, if it is trained]
    #[arg(long, value_parser = one_of(SenseVectors::METHODS), ignore_case = true)]
    method: Option<Method>,
    /// Write JSON, with all examples
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelChoice,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    entry: Entry<'a>,
    #[serde(flatten)]
    placement: Option<Placement<'a>>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (model, word) = (self.model.load()?, self.word.join(" "));
        let entries = model.lookup(&word);
        if entries.is_empty() {
            let advice =
                if model.lexicon().complete { "" } else { "; `entydig setup` adds all of SALDO" };
            bail!("the model {} has no word {word:?}{advice}", model.name);
        }
        let vectors = match self.method {
            Some(method) => Some(SenseVectors::open(&model, method)?),
            // Vectors that were not asked for must not stand in the way.
            None => SenseVectors::find(&model, Method::Pp).map_err(say).unwrap_or_default(),
        };
        let place = |id| vectors.as_ref()?.placement(model.lexicon(), id, self.neighbours);
        let entries = Vec::from_iter(
            entries.into_iter().map(|entry| Shown { placement: place(entry.id), entry }),
        );
        to_stdout(|out| {
            if self.json {
                return Ok(writeln!(out, "{}", serde_json::to_string(&entries)?)?);
            }
            Ok(entries.iter().try_for_each(|entry| self.write(entry, out))?)
        })
    }

    fn write(
        &self,
        Shown { entry, placement }: &Shown,
        out: &mut dyn Write,
    ) -> std::io::Result<()> {
        let share =
            entry.share.map_or(String::new(), |share| format!(", about {:.0}%", 100.0 * share));
        let Entry { id, lemma, pos, gloss, .. } = entry;
        writeln!(
            out,
            "{}",
            format!("{id}  ({lemma}, {pos}{share})  {}", gloss.unwrap_or_default()).trim_end()
        )?;
        let nearest = Vec::from_iter(placement.iter().flat_map(|p| &p.nearest).map(|near| near.id));
        let mix = placement.as_ref().and_then(|placement| placement.mix).filter(|&mix| mix < 1.0);
        let lists = [
            ("path", entry.path.join(" → ")),
            ("secondary", entry.secondaries.join(" ")),
            ("cues", entry.cues.join(" ")),
            ("nearest", nearest.join(" ")),
            ("mix", mix.map_or(String::new(), |mix| format!("{:.0}%", 100.0 * mix))),
        ];
        for (label, list) in lists.iter().filter(|list| !list.1.is_empty()) {
            writeln!(out, "  {label}: {list}")?;
        }
        entry
            .examples
            .iter()
            .take(self.examples)
            .try_for_each(|example| writeln!(out, "  > {example}"))?;
        writeln!(out)
    }
}
