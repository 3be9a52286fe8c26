use std::path::PathBuf;

use anyhow::Result;
use entydig::formats::read_embeddings;
use entydig::model::home;
use entydig::sense_vectors::{GraphEmbedding, SenseVectors};
use entydig::{Method, Model};

use crate::common::{ModelChoice, say};

/// Make the method pp's sense vectors from word vectors, by embedding the lexicon's graph
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig train pp
  entydig train pp --vectors words.bin --contexts contexts.bin
  entydig train pp --senses ALL_512_128_w10_A2_140403_ctx1.bin --contexts lem_cbow0_s512_w10_NEW2_ctx.bin")]
#[command(group(clap::ArgGroup::new("source").args(["vectors", "senses"])))]
pub struct Args {
    /// Word vectors: a spaCy package, or word2vec's binary or text [default: the model's own]
    #[arg(long, value_name = "PATH")]
    vectors: Option<PathBuf>,
    /// The context vectors that were trained with them
    #[arg(long, value_name = "FILE", requires = "source")]
    contexts: Option<PathBuf>,
    /// Finished sense vectors, such as saldowsd's, to store as they are
    #[arg(long, value_name = "FILE", requires = "contexts")]
    #[arg(conflicts_with_all = ["passes", "temperature"])]
    senses: Option<PathBuf>,
    /// How many of the word vectors' principal axes to keep
    #[arg(long, value_name = "N", conflicts_with = "contexts")]
    #[arg(default_value_t = GraphEmbedding::default().dimensions)]
    dimensions: usize,
    /// Sweeps over the lemmas
    #[arg(long, value_name = "N", default_value_t = GraphEmbedding::default().passes)]
    passes: usize,
    /// The higher, the more even each lemma's mix of senses; 0 gives the exact optimum
    #[arg(long, value_name = "T", default_value_t = GraphEmbedding::default().temperature)]
    temperature: f32,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        home::writable()?;
        let model = self.model.load()?;
        let read = |path: &Option<PathBuf>| path.as_deref().map(read_embeddings).transpose();
        let mut settings = GraphEmbedding::default();
        settings.dimensions = self.dimensions;
        settings.passes = self.passes;
        settings.temperature = self.temperature;
        let vectors = match (read(&self.senses)?, read(&self.contexts)?) {
            (Some(senses), Some(contexts)) => SenseVectors::import(&model, &senses, &contexts)?,
            (_, contexts) => {
                settings.train(&model, read(&self.vectors)?.as_ref(), contexts.as_ref())?
            }
        };
        store(&vectors, &model, Method::Pp)
    }
}

pub fn store(vectors: &SenseVectors, model: &Model, method: Method) -> Result<()> {
    let (path, (senses, lemmas)) = (vectors.save(model, method)?, vectors.counts());
    say(format_args!(
        "Stored vectors of {} dimensions for {senses} of {} senses and {lemmas} context words in {}",
        vectors.dimensions(),
        model.lexicon().senses().len(),
        path.display()
    ));
    Ok(())
}
