//! A tiny model-written lexicon, and a generated one whose right links are known.

use entydig::Model;
use entydig::graph::Graph;
use entydig::lexicon::{LexiconBuilder, Pos, Reading};
use entydig::profile::ProfileSet;
use entydig::text::{Language, Morphology};
use entydig::vectors::{Embeddings, Keys, WordVectors};
use entydig_thesaurus::{Annotations, Format, LinkOptions, Linker, Thesaurus};

/// Sense, primary descriptor, part of speech, and inflected forms.
const SENSES: &str = "
    mat..1 - nn
    sak..1 - nn
    göra..1 - vb
    mjölk..1 mat..1 nn
    ost..1 mjölk..1 nn ostar
    smör..1 mjölk..1 nn
    grädde..1 mjölk..1 nn
    äta..1 mat..1 vb äter
    äta_upp..1 äta..1 vb
    verktyg..1 sak..1 nn
    såg..1 verktyg..1 nn
    hammare..1 verktyg..1 nn
    tång..1 verktyg..1 nn
    dator..1 sak..1 nn
    program..1 dator..1 nn
    skärm..1 dator..1 nn
    fil..1 verktyg..1 nn filer
    fil..2 mjölk..1 nn filer
    fil..3 dator..1 nn filer
    mus..1 sak..1 nn
    mus..2 dator..1 nn
    len..1 göra..1 av
    Sten..1 göra..1 pm";

pub const TABLE: &str = "class\tpos\tparagraph\tword
föda\tn\t1\tmjölk
föda\tn\t1\tfil
föda\tn\t1\tost
föda\tn\t1\tsmör
föda\tv\t1\täta upp
föda\to\t1\tmumsig
redskap\tn\t1\tsåg
redskap\tn\t1\tfil
redskap\tn\t1\thammare
data\tn\t1\tdator
data\tn\t1\tfil
data\tn\t1\tprogram
data\tn\t2\tmus
";

pub fn model_of(senses: &str) -> Model {
    let mut builder = LexiconBuilder::default();
    for row in senses.trim().lines().map(|row| Vec::from_iter(row.split_whitespace())) {
        let (word, number) = row[0].rsplit_once("..").unwrap();
        let (sense, spelling) =
            (builder.sense(row[0], number.parse().unwrap()), word.replace('_', " "));
        builder.describe(sense, (row[1] != "-").then(|| row[1].to_owned()), Vec::new());
        let name = format!("{word}..{}.1", row[2]);
        let lemgram = builder.lemgram(&name, &spelling, Pos::parse(row[2]).unwrap(), sense);
        for form in row[3..].iter().copied().chain([&*spelling]) {
            builder.form(lemgram, form, "", Reading::WORD | Reading::FINAL);
        }
    }
    let lexicon = builder.build(true).unwrap();
    let graph = Graph::of_descriptors(&lexicon, true);
    let morphology = Morphology { language: Language::Other, lexicon, pos_tagger: None };
    let mut model = Model::new("thesaurus-tests", morphology);
    model.graph = Some(graph.into());
    model
}

pub fn model() -> Model {
    model_of(SENSES)
}

pub fn read(text: &str) -> Thesaurus {
    Thesaurus::from_bytes("t.tsv", text.into()).unwrap()
}

pub fn error(text: impl Into<Vec<u8>>) -> String {
    Thesaurus::from_bytes("t.tsv", text.into()).err().expect("an error").to_string()
}

pub fn link(text: &str) -> Linker {
    Linker::new(model(), read(text), &LinkOptions::default()).unwrap()
}

/// Each entry's senses.
pub fn senses(linker: &Linker) -> Vec<String> {
    (0..linker.links().len()).map(|at| linker.sense_names(at).join("|")).collect()
}

pub fn written(thesaurus: &Thesaurus, annotations: &Annotations, format: Format) -> String {
    String::from_utf8(thesaurus.write(annotations, format).unwrap()).unwrap()
}

pub fn keys(thesaurus: &Thesaurus) -> Vec<String> {
    thesaurus.entries().iter().map(|entry| entry.key()).collect()
}

pub const TOPICS: usize = 30;

/// Topics of twenty words, and words with a sense in each of two topics.
pub struct World {
    pub model: Model,
    pub table: String,
    pub gold: String,
}

impl World {
    /// Without `in_graph`, a topic's words have only their vectors in common.
    pub fn new(in_graph: bool) -> Self {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut spell = || String::from_iter((0..9).map(|_| rng.lowercase()));
        let words = Vec::from_iter((0..TOPICS).map(|_| Vec::from_iter((0..20).map(|_| spell()))));
        let (mut senses, mut gold) = (String::new(), String::from("class\tword\tsense\n"));
        let mut rows = vec![String::new(); TOPICS];
        for (topic, own) in words.iter().enumerate() {
            for (at, word) in own.iter().enumerate() {
                let above =
                    if at > 0 && in_graph { format!("{}..1", own[at / 4]) } else { "-".into() };
                senses += &format!("{word}..1 {above} nn\n");
                rows[topic] += &format!("k{topic}\t{word}\n");
            }
        }
        for number in 0..4 * TOPICS {
            let (word, first) = (spell(), number % TOPICS);
            for (sense, topic) in [(1, first), (2, (first + 1 + number / TOPICS) % TOPICS)] {
                senses += &format!("{word}..{sense} {}..1 nn\n", words[topic][number % 20]);
                rows[topic] += &format!("k{topic}\t{word}\n");
                gold += &format!("k{topic}\t{word}\t{word}..{sense}\n");
            }
        }
        let (mut model, mut values) = (model_of(&senses), Vec::new());
        for topic in (0..TOPICS).flat_map(|topic| [topic; 20]) {
            values.extend((0..40).map(|axis| f32::from(axis == topic) + 0.2 * rng.f32()));
        }
        let vectors = Embeddings { dimensions: 40, values, keys: Keys::Words(words.concat()) };
        model.vectors = Some(WordVectors::for_lexicon(&vectors, model.lexicon()).unwrap());
        model.set_profiles(&ProfileSet::default()).unwrap();
        Self { model, table: format!("class\tword\n{}", rows.concat()), gold }
    }
}
