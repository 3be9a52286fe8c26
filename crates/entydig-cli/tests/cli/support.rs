//! A sandbox to run the binary in, and a tiny model-written lexicon in SALDO's formats.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_entydig");

/// Sense, primary descriptor, secondary descriptors, lemgram.
const SENSES: &str = "
    mat..1 PRIM..1 - mat..nn.1
    göra..1 PRIM..1 - göra..vb.1
    sak..1 PRIM..1 - sak..nn.1
    hon..1 PRIM..1 - hon..pn.1
    och..1 PRIM..1 - och..kn.1
    med..1 PRIM..1 - med..pp.1
    upp..1 PRIM..1 - upp..ab.1
    äta..1 göra..1 mat..1 äta..vb.1
    äta_upp..1 äta..1 - äta_upp..vbm.1
    mjölk..1 mat..1 - mjölk..nn.1
    ost..1 mjölk..1 - ost..nn.1
    gröt..1 mat..1 - gröt..nn.1
    verktyg..1 sak..1 - verktyg..nn.1
    såg..1 verktyg..1 - såg..nn.1
    dator..1 sak..1 - dator..nn.1
    program..1 dator..1 - program..nn.1
    spara..1 göra..1 dator..1 spara..vb.1
    väg..1 sak..1 - väg..nn.1
    bil..1 väg..1 - bil..nn.1
    fil..1 verktyg..1 - fil..nn.2
    fil..2 väg..1 - fil..nn.1
    fil..3 mjölk..1 äta..1 fil..nn.1
    fil..4 dator..1 spara..1 fil..nn.1
    mus..1 sak..1 ost..1 mus..nn.1
    mus..2 dator..1 - mus..nn.1
    kille..1 sak..1 - kille..nn.1
    kil..1 verktyg..1 - kil..nn.1
    len..1 sak..1 - len..av.1";

const NOUN: [&str; 5] = ["sg indef nom", "sg def nom", "pl indef nom", "pl def nom", "ci"];
const VERB: [&str; 4] = ["inf aktiv", "pres ind aktiv", "pret ind aktiv", "sup aktiv"];

/// Lemgrams with their forms, in the order of `NOUN` or `VERB`. The others have their lemma alone.
const FORMS: &str = "
    mat..nn.1 mat maten mater materna mat
    mjölk..nn.1 mjölk mjölken mjölkar mjölkarna mjölk
    ost..nn.1 ost osten ostar ostarna ost
    dator..nn.1 dator datorn datorer datorerna dator
    väg..nn.1 väg vägen vägar vägarna väg
    bil..nn.1 bil bilen bilar bilarna bil
    fil..nn.1 fil filen filer filerna fil
    fil..nn.2 fil filen filar filarna fil
    mus..nn.1 mus musen möss mössen mus
    kille..nn.1 kille killen killar killarna kill
    kil..nn.1 kil kilen kilar kilarna kil
    äta..vb.1 äta äter åt ätit
    äta_upp..vbm.1 äta_upp äter_upp åt_upp ätit_upp
    spara..vb.1 spara sparar sparade sparat";

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.trim().lines().map(|row| row.split_whitespace().collect())
}

fn feat(name: &str, value: &str) -> String {
    format!("<feat att=\"{name}\" val=\"{value}\"/>")
}

fn spelling(lemgram: &str) -> String {
    lemgram.split("..").next().unwrap().replace('_', " ")
}

fn entry(lemgram: &str, body: &str) -> String {
    let lemma = feat("writtenForm", &spelling(lemgram)) + &feat("lemgram", lemgram);
    format!(
        "<LexicalEntry><Lemma><FormRepresentation>{lemma}</FormRepresentation></Lemma>{body}</LexicalEntry>\n"
    )
}

fn lmf(entries: impl Iterator<Item = String>) -> String {
    format!(
        "<LexicalResource>\n<Lexicon>\n{}</Lexicon>\n</LexicalResource>\n",
        String::from_iter(entries)
    )
}

pub fn saldo_xml() -> String {
    lmf(rows(SENSES).map(|row| {
        let relation = |(target, label): (&str, &str)| {
            format!("<SenseRelation targets=\"{target}\">{}</SenseRelation>", feat("label", label))
        };
        let relations =
            [(row[1], "primary"), (row[2], "secondary")].into_iter().filter(|r| r.0 != "-");
        entry(
            row[3],
            &format!(
                "<Sense id=\"{}\">{}</Sense>",
                row[0],
                String::from_iter(relations.map(relation))
            ),
        )
    }))
}

pub fn saldo_txt() -> String {
    String::from_iter(rows(SENSES).map(|row| {
        let secondary = if row[2] == "-" { "PRIM..1" } else { row[2] };
        format!("{}\t{}\t{secondary}\t{}\t{}\t-\t-\n", row[0], row[1], row[3], spelling(row[3]))
    }))
}

pub fn saldom_xml() -> String {
    lmf(rows(FORMS).map(|row| {
        let mut body = String::new();
        for (form, msd) in
            row[1..].iter().zip(if row[0].contains("..nn") { &NOUN[..] } else { &VERB })
        {
            let words = Vec::from_iter(form.split('_'));
            for (word, place) in words.iter().zip(1..) {
                let mark = if words.len() > 1 {
                    format!(" 1:{place}-{}", words.len())
                } else {
                    String::new()
                };
                body += &format!(
                    "<WordForm>{}{}</WordForm>",
                    feat("writtenForm", word),
                    feat("msd", &format!("{msd}{mark}"))
                );
            }
        }
        entry(row[0], &body)
    }))
}

/// A folder that is the working directory of its commands, with their data folder in `home`.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With the tiny lexicon in `saldo/`, and set up as the model `full`.
    pub fn with_full_model() -> Self {
        let sandbox = Self::new();
        sandbox.write_saldo();
        sandbox.ok(&["setup", "--from", "saldo", "--no-vectors"], "");
        sandbox
    }

    pub fn write_saldo(&self) {
        self.write("saldo/saldo.xml", saldo_xml());
        self.write("saldo/saldom.xml", saldom_xml());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    /// A program that runs after a line of shell, such as `ulimit -f 1`.
    pub fn after(&self, line: &str, program: &Path) -> Command {
        let mut command = self.program("sh");
        command.args(["-c", &format!("{line} && exec \"$0\" \"$@\"")]).arg(program);
        command
    }

    /// A program that is killed if it takes over 1 GiB of heap, or so many seconds of CPU time.
    pub fn capped(&self, program: &Path, seconds: u64) -> Command {
        let mut command = self.after(&format!("ulimit -d 1048576 && ulimit -t {seconds}"), program);
        command.env("RAYON_NUM_THREADS", "2");
        command
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("ENTYDIG_HOME", self.path("home"));
        command
            .env_remove("ENTYDIG_MODEL")
            .env_remove("ENTYDIG_ENCODER")
            .env_remove("ENTYDIG_MIRROR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        let mut child = self.command(args).spawn().unwrap();
        let (mut pipe, bytes) = (child.stdin.take().unwrap(), stdin.as_ref());
        std::thread::scope(|scope| {
            // A command that fails early reads no input.
            scope.spawn(move || pipe.write_all(bytes).ok());
            child.wait_with_output().unwrap()
        })
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> String {
        let output = self.run(args, stdin);
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Asserts that a command fails, without a panic, and with `expected` in its message.
    #[track_caller]
    pub fn fails(&self, args: &[&str], stdin: impl AsRef<[u8]>, expected: &str) {
        let output = self.run(args, stdin);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{args:?}: {}: {message}",
            output.status
        );
        assert!(message.contains(expected), "{args:?}: expected {expected:?} in {message:?}");
    }
}
