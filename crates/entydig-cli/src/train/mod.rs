mod links;
mod svm;
mod tagger;
mod weights;

/// Train what a method needs
#[derive(clap::Subcommand)]
pub enum Command {
    Svm(svm::Args),
    Tagger(tagger::Args),
    Weights(weights::Args),
    Links(links::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Svm(args) => args.run(),
            Self::Tagger(args) => args.run(),
            Self::Weights(args) => args.run(),
            Self::Links(args) => args.run(),
        }
    }
}
