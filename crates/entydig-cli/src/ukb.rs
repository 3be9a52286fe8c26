use std::path::PathBuf;

use anyhow::Result;
use entydig::formats::ukb::{self, Knowledge, Mode, Settings};

use crate::common::{open, say, threads, to_stdout};

/// Run Personalized PageRank with UKB's files, flags and output
#[derive(clap::Args)]
#[command(rename_all = "snake_case", args_override_self = true)]
#[command(group(clap::ArgGroup::new("mode").args(["ppr", "ppr_w2w", "static_ranks"])))]
#[command(after_help = "Example:
  entydig ukb --ppr_w2w --allranks -K graph.txt -D dictionary.txt contexts.txt")]
pub struct Args {
    /// The contexts, or - for standard input
    #[arg(default_value = "-")]
    contexts: PathBuf,
    /// The graph, as text
    #[arg(short = 'K', long = "kb_binfile", value_name = "FILE")]
    graph: PathBuf,
    /// The dictionary
    #[arg(short = 'D', long = "dict_file", value_name = "FILE")]
    dictionary: PathBuf,
    /// One walk for each context (the default)
    #[arg(long)]
    ppr: bool,
    /// One walk for each target word
    #[arg(long)]
    ppr_w2w: bool,
    /// One walk from all concepts, whatever the context
    #[arg(long = "static")]
    static_ranks: bool,
    /// Write every sense with its rank
    #[arg(long)]
    allranks: bool,
    /// Answer also when all senses tie
    #[arg(long)]
    ties: bool,
    /// Ignore parts of speech
    #[arg(long)]
    nopos: bool,
    /// Use the dictionary's counts (the default)
    #[arg(long, overrides_with = "dict_noweight")]
    dict_weight: bool,
    /// Ignore the dictionary's counts
    #[arg(long, alias = "nodict_weight")]
    dict_noweight: bool,
    /// What is added to each count
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    smooth_dict_weight: f32,
    /// Do not multiply word-by-word ranks by the counts
    #[arg(long)]
    noprior: bool,
    /// Ignore the weights of context words
    #[arg(long)]
    ctx_noweight: bool,
    /// Use the weights of edges
    #[arg(short = 'w', long)]
    prank_weight: bool,
    /// The probability that a walk goes on
    #[arg(long, value_name = "P", default_value_t = 0.85)]
    prank_damping: f32,
    /// Accepted and ignored: ranks are solved exactly, or else with UKB's default limits
    #[arg(long, value_name = "N")]
    prank_iter: Option<u32>,
    /// Accepted and ignored, likewise
    #[arg(long, value_name = "X")]
    prank_threshold: Option<f32>,
    /// Accepted and ignored, likewise
    #[arg(long)]
    prank_nibble: bool,
    /// Accepted and ignored, likewise
    #[arg(long, value_name = "X")]
    nibble_epsilon: Option<f32>,
    /// Accepted and ignored
    #[arg(short, long)]
    verbose: bool,
    /// Leave out words with one sense
    #[arg(long = "no-monosemous")]
    no_monosemous: bool,
    /// Do not scale a word's ranks to sum to 1
    #[arg(long)]
    rank_nonorm: bool,
    /// Skip and count malformed words in the contexts
    #[arg(long)]
    minput: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        anyhow::ensure!(
            (0.0..1.0).contains(&self.prank_damping),
            "--prank_damping must be from 0 to under 1"
        );
        anyhow::ensure!(
            self.smooth_dict_weight >= 0.0,
            "--smooth_dict_weight must not be negative"
        );
        let settings = Settings {
            mode: match (self.ppr_w2w, self.static_ranks) {
                (true, _) => Mode::WordByWord,
                (_, true) => Mode::Static,
                _ => Mode::Whole,
            },
            filter_pos: !self.nopos,
            smoothing: (!self.dict_noweight).then_some(self.smooth_dict_weight),
            priors: !self.dict_noweight && !self.noprior,
            context_weights: !self.ctx_noweight,
            edge_weights: self.prank_weight,
            damping: self.prank_damping,
            all_ranks: self.allranks,
            normalise: !self.rank_nonorm,
            ties: self.ties,
            monosemous: !self.no_monosemous,
            skip_bad: self.minput,
        };
        let contexts = open(&self.contexts)?;
        let knowledge = Knowledge::read(open(&self.graph)?, open(&self.dictionary)?, settings)?;
        let skipped = to_stdout(|out| {
            writeln!(out, "!! entydig {} ukb", env!("CARGO_PKG_VERSION"))?;
            Ok(ukb::run(&knowledge, settings, contexts, threads(), out)?)
        })?;
        if skipped > 0 {
            say(format_args!("Skipped {skipped} malformed words."));
        }
        Ok(())
    }
}
