//! The process that damages one file again and again, and runs one command on each copy.
//!
//! Commands run in this process. Those that start with `@` call the library, which is faster still.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Cursor, Seek, Write};
use std::os::fd::AsFd;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use entydig::formats::tagging::{Conversion, Pipeline};
use entydig::formats::{Format, Labels, read_embeddings, saldo};
use entydig::io::Input;
use entydig::lexicon::LexiconBuilder;
use entydig::vectors::WordVectors;
use entydig::{Method, Model, Options, Result, Tagger};
use fastrand::Rng;

use super::damage::{damaged, shown};

pub const REPORT: &str = "report";
/// The cases for each command when no time is given.
const CASES: usize = 30;
/// And for each parser that is called directly.
const DIRECT_CASES: usize = 1000;
/// How many damaged files that were accepted are kept, to be damaged further.
const POOL: usize = 64;

/// Reads the file, and tells whether it was accepted.
type Target = Box<dyn FnMut(&[u8], &mut Rng) -> bool>;

fn pipeline(model: &Model, method: Method) -> Result<Pipeline> {
    let mut options = Options::default();
    options.explain = true;
    Ok(Pipeline::new(&Tagger::new(model.clone(), method, options)?, 1))
}

fn convert(pipeline: &mut Pipeline, bytes: &[u8], conversion: Conversion) -> Result<Vec<u8>> {
    let (input, mut out) = (Input::new("input", Cursor::new(bytes.to_vec())), Vec::new());
    // As `Format::open` does.
    let keeps_bytes = matches!(conversion.from, Format::Sparv | Format::Vrt);
    let input = if keeps_bytes { input } else { input.decoded() };
    pipeline.run(input, conversion, &mut out, &|_| {})?;
    Ok(out)
}

/// Tags into any format. What is written must be read back.
fn tagging(from: Format, model: &Model) -> Target {
    let mut pipeline = pipeline(model, Method::Auto).unwrap();
    Box::new(move |bytes, rng| {
        use Format::*;
        let to = [from.default_output(), Jsonl, Conllu, Sparv, Vrt, Key, Text][rng.usize(..7)];
        let labels = [Labels::Ignore, Labels::Pin, Labels::Replace][rng.usize(..3)];
        let conversion = Conversion { from, to, labels, skip_bad: rng.u8(..4) == 0 };
        let Ok(out) = convert(&mut pipeline, bytes, conversion) else { return false };
        let back = Conversion { from: to, labels: Labels::Replace, ..conversion };
        if !matches!(to, Key | Text)
            && let Err(error) = convert(&mut pipeline, &out, back)
        {
            panic!("{to:?} is not read back: {error}: {}", shown(&out));
        }
        true
    })
}

fn read_saldo(file: &Path) -> Result<()> {
    let mut builder = LexiconBuilder::default();
    if file.ends_with("saldo.txt") {
        saldo::read_text(Input::open(file)?, &mut builder)?;
    } else {
        saldo::read_lmf(Input::open("saldo/saldo.xml".as_ref())?, &mut builder)?;
    }
    saldo::read_morphology(Input::open("saldo/saldom.xml".as_ref())?, &mut builder)?;
    builder.build(true).map(drop)
}

/// Reads all of a model's tables.
fn use_model(file: &Path) -> Result<()> {
    let model = Model::open(file)?;
    let words = "fil filen ostfil mus dator mjölk åt upp . bank thing banke river side";
    words.split(' ').for_each(|word| drop(model.lookup(word)));
    model.profiles.to_set();
    let conversion = Conversion {
        from: Format::Text,
        to: Format::Jsonl,
        labels: Labels::Ignore,
        skip_bad: false,
    };
    [Method::Auto, Method::Ppr, Method::PprTree].into_iter().try_for_each(|method| {
        convert(&mut pipeline(&model, method)?, words.as_bytes(), conversion).map(drop)
    })
}

fn target(command: &str, file: PathBuf) -> Target {
    let full = || entydig_sv::load(None).unwrap();
    match Vec::from_iter(command.split(' '))[..] {
        ["@tag", format] => tagging(format.parse().unwrap(), &full()),
        ["@saldo"] => Box::new(move |_, _| read_saldo(&file).is_ok()),
        ["@model"] => Box::new(move |_, _| use_model(&file).is_ok()),
        ["@vectors", path] => {
            let (path, model) = (PathBuf::from(path), full());
            Box::new(move |_, _| {
                let Ok(source) = read_embeddings(&path) else { return false };
                _ = WordVectors::for_lexicon(&source, model.lexicon()).map(|all| all.get("ostfil"));
                true
            })
        }
        _ => {
            let words = ["entydig"].into_iter().chain(command.split(' '));
            let args = Vec::from_iter(words.map(OsString::from));
            let mut stdin = File::from(io::stdin().as_fd().try_clone_to_owned().unwrap());
            Box::new(move |_, _| {
                io::copy(&mut io::stdin(), &mut io::sink()).and(stdin.rewind()).unwrap();
                entydig_cli::run(args.clone()) == 0
            })
        }
    }
}

#[test]
#[ignore = "`damaged_input` starts it"]
fn worker() {
    /// The place and the message of the case's first panic.
    static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);
    let (Ok(file), Ok(command)) = (std::env::var("FUZZ_FILE"), std::env::var("FUZZ_COMMAND"))
    else {
        return;
    };
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let mut rng = Rng::with_seed(number("FUZZ_SEED").unwrap_or(9));
    let (mut read, mut pool) =
        (target(&command, file.clone().into()), vec![fs::read(&file).unwrap()]);
    let mut report = File::create(REPORT).unwrap();
    if !read(&pool[0], &mut rng) {
        return writeln!(report, "the sample itself is refused").unwrap();
    }
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        let message = info.payload_as_str().unwrap_or_default().to_owned();
        PANIC.lock().unwrap().get_or_insert((place, message));
    }));
    let (start, time) = (Instant::now(), number("FUZZ_SECONDS").map(Duration::from_secs));
    let (mut cases, mut accepted, mut slowest) = (0, 0, Duration::ZERO);
    let mut faults = BTreeMap::<String, usize>::new();
    let is_direct = command.starts_with('@') && command != "@model";
    let most = if is_direct { DIRECT_CASES } else { CASES };
    while time.map_or(cases < most, |time| start.elapsed() < time) {
        let parent = if rng.bool() { 0 } else { rng.usize(..pool.len()) };
        let (bytes, how) = damaged(&pool[parent], &mut rng);
        fs::write(&file, &bytes).unwrap();
        let before = Instant::now();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| read(&bytes, &mut rng)));
        (cases, slowest) = (cases + 1, slowest.max(before.elapsed()));
        if let Some((place, message)) = PANIC.lock().unwrap().take() {
            let kind = String::from_iter(message.chars().take(60).filter(|c| c.is_alphabetic()));
            let count = faults.entry(format!("{place} {kind}")).or_default();
            *count += 1;
            if *count == 1 {
                writeln!(report, "{place}: {message}\n  on {how}").unwrap();
            }
        } else if outcome.is_ok_and(|is_accepted| is_accepted) {
            accepted += 1;
            if bytes.len() < 4 * pool[0].len() + 1000 {
                pool.push(bytes);
            }
            if pool.len() > POOL {
                pool.swap_remove(rng.usize(1..POOL));
            }
        }
    }
    drop(panic::take_hook());
    fs::write(&file, &pool[0]).unwrap();
    let time = start.elapsed();
    write!(
        report,
        "{cases} cases in {time:.1?}, {accepted} accepted, the slowest in {slowest:.1?}"
    )
    .unwrap();
    assert!(faults.is_empty());
}
