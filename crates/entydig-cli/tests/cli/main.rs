//! The command line, run as users run it.

mod conllu;
mod encoder;
mod evaluation;
mod folders;
mod fuzz;
mod markup;
mod options;
mod profiles;
mod saldowsd;
mod serve;
mod setup;
mod support;
mod tag;
mod thesaurus;
mod typing;
mod ukb;
mod usage;
mod vectors;
mod wordnet;
