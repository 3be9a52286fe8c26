//! The options of the method `encoder`.

use std::sync::LazyLock;

use entydig::Options;
use indicatif::{HumanBytes, ProgressBar};

use crate::common::{probability, progress, threads};

#[derive(clap::Args)]
pub struct EncoderOptions {
    /// For the method encoder: a BERT or XLM-R model, as a folder or by its name on the Hugging Face
    /// hub [default: the language's own]
    #[arg(long, value_name = "NAME", env = "ENTYDIG_ENCODER")]
    encoder: Option<String>,
    /// Ask the encoder where the best sense is less probable than this; 1 is every ambiguous word
    #[arg(long, value_name = "P", default_value_t = entydig::encoder::BELOW, value_parser = probability)]
    encoder_below: f32,
}

impl EncoderOptions {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.encoder, options.encoder_below) = (self.encoder.clone(), Some(self.encoder_below));
        options.progress = Some(show_download);
        options.threads = Some(threads());
        options
    }
}

fn show_download(task: &str, done: u64, total: Option<u64>) {
    static BAR: LazyLock<ProgressBar> = LazyLock::new(progress);
    match total {
        Some(total) if done < total => {
            BAR.set_message(format!("{task}: {} of {}", HumanBytes(done), HumanBytes(total)));
        }
        _ => {
            BAR.finish_and_clear();
            BAR.reset();
        }
    }
}
