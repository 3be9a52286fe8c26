use entydig::Options;

use crate::common::probability;

/// Options that change which sense is chosen.
#[derive(clap::Args)]
pub struct MethodOptions {
    /// Leave a word untagged if its best sense is less probable than this
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability)]
    threshold: f32,
    /// Tokens of context to each side [default: the method's own]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1000))]
    window: Option<u16>,
    /// The seed of the method random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    encoder: crate::encoder::EncoderOptions,
}

impl MethodOptions {
    pub fn options(&self) -> Options {
        let mut options = self.encoder.options();
        (options.threshold, options.seed) = (self.threshold, self.seed);
        options.window = self.window.map(usize::from);
        options
    }
}
