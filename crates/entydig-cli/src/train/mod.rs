mod links;
mod pp;
mod rw;
mod skipgram;
mod svm;
mod tagger;
mod weights;
mod words;

/// Train what a method needs
#[derive(clap::Subcommand)]
pub enum Command {
    Svm(svm::Args),
    Words(words::Args),
    Pp(pp::Args),
    Rw(rw::Args),
    Tagger(tagger::Args),
    Weights(weights::Args),
    Links(links::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Svm(args) => args.run(),
            Self::Pp(args) => args.run(),
            Self::Rw(args) => args.run(),
            Self::Words(args) => args.run(),
            Self::Tagger(args) => args.run(),
            Self::Weights(args) => args.run(),
            Self::Links(args) => args.run(),
        }
    }
}
