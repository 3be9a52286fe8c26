//! The command line, run as users run it.

mod conllu;
mod disks;
mod encoder;
mod evaluation;
mod folders;
mod fuzz;
mod limits;
mod markup;
mod options;
mod profiles;
mod round_trips;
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
