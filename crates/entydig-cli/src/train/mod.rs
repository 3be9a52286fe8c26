mod links;
mod tagger;
mod weights;

/// Train what a method needs
#[derive(clap::Subcommand)]
pub enum Command {
    Tagger(tagger::Args),
    Weights(weights::Args),
    Links(links::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Tagger(args) => args.run(),
            Self::Weights(args) => args.run(),
            Self::Links(args) => args.run(),
        }
    }
}
