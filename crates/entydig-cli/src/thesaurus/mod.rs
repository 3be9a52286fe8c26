mod holdout;
mod sample;
pub mod tables;

/// Study a thesaurus and measure how well it is linked
#[derive(clap::Subcommand)]
pub enum Command {
    Tables(tables::Args),
    Sample(sample::Args),
    Holdout(holdout::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Tables(args) => args.run(),
            Self::Sample(args) => args.run(),
            Self::Holdout(args) => args.run(),
        }
    }
}
