//! The command line, run as users run it.

mod encoder;
mod profiles;
mod saldowsd;
mod serve;
mod setup;
mod support;
mod tag;
mod thesaurus;
mod ukb;
mod vectors;
mod wordnet;
