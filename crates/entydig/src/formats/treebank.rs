//! Treebanks as training data for the part-of-speech tagger: UD's, and Eukalyptus in its own tags.

use crate::Result;
use crate::io::Input;
use crate::lexicon::Pos;
use crate::text::GoldToken;

/// Verbs that UD counts as auxiliaries wherever they stand; some others are so before another verb.
const AUXILIARIES: [&str; 8] = ["vara", "skola", "kunna", "måste", "böra", "vilja", "torde", "lär"];

/// Each word looks through its sentence for its head.
const MAX_WORDS: usize = 2000;

struct Row {
    id: String,
    form: String,
    lemma: String,
    tag: String,
    features: String,
    head: String,
    relation: String,
}

/// Reads the sentences of a treebank.
pub fn read(input: Input) -> Result<Vec<Vec<GoldToken>>> {
    let (mut sentences, mut last) = (Vec::<Vec<Row>>::new(), None);
    input.numbered_rows(|number, line| {
        if last.replace(number).is_none_or(|last| last + 1 < number) || line.starts_with("1\t") {
            sentences.push(Vec::new());
        } else if sentences.last().is_some_and(|rows| rows.len() == MAX_WORDS) {
            return Err(format!("a sentence has over {MAX_WORDS} words; are blank lines missing?"));
        }
        let columns: Vec<&str> = line.split('\t').collect();
        match columns[..] {
            _ if line.starts_with('#') => {}
            // UD's ranges and empty nodes have no head.
            [id, _, _, _, _, _, "_", ..] if id.contains(['-', '.']) => {}
            [id, form, lemma, tag, _, features, head, relation, ..] => {
                let [id, form, lemma, tag, features, head, relation] =
                    [id, form, lemma, tag, features, head, relation].map(String::from);
                let row = Row { id, form, lemma, tag, features, head, relation };
                sentences.last_mut().expect("a sentence is open").push(row);
            }
            _ => return Err("expected at least 8 columns separated by tabs".into()),
        }
        Ok(())
    })?;
    let convert = |rows: &Vec<Row>| {
        let token = |row: &Row| GoldToken {
            form: row.form.clone(),
            lemma: row.lemma.rsplit('|').next().filter(|&l| l != "_").unwrap_or_default().into(),
            pos: category(row, rows),
        };
        rows.iter().map(token).collect()
    };
    Ok(sentences.iter().filter(|rows| !rows.is_empty()).map(convert).collect())
}

/// The UD category. Eukalyptus tags by form where UD tags by function, so its syntax decides.
fn category(row: &Row, sentence: &[Row]) -> Pos {
    let head = sentence.iter().find(|other| other.id == row.head).map_or("", |head| &head.tag);
    let governs =
        |feature| sentence.iter().any(|o| o.head == row.id && o.features.contains(feature));
    let has_dependent =
        |relation| sentence.iter().any(|o| o.head == row.id && o.relation == relation);
    match (row.tag.as_str(), row.lemma.as_str(), row.relation.as_str()) {
        ("NN", ..) => Pos::Noun,
        ("EN", ..) => Pos::ProperNoun,
        ("VB", "vilja", _) if !has_dependent("IV") => Pos::Verb,
        ("VB", lemma, _) if AUXILIARIES.contains(&lemma) => Pos::Auxiliary,
        ("VB", "ha" | "få" | "komma", _) if has_dependent("IV") => Pos::Auxiliary,
        ("VB", ..) => Pos::Verb,
        ("AJ", _, relation) if relation != "DT" && matches!(&*row.form, "mer" | "mera") => {
            Pos::Adverb
        }
        ("AJ", ..) if is_adverbial(row, sentence) => Pos::Adverb,
        ("AJ", ..) => Pos::Adjective,
        ("AB", "inte" | "ej" | "icke", _) => Pos::Particle,
        ("AB", "när", _) if head == "VB" && governs("VB.") => Pos::Subjunction,
        ("AB", ..) | ("SU", "där", _) => Pos::Adverb,
        ("PO", "mycket" | "litet" | "någon" | "all", "MD") if head != "NN" => Pos::Adverb,
        ("PO", "viss" | "vissa", "DT" | "MD") => Pos::Adjective,
        ("PO", _, "DT") if !row.features.contains("PSS") => Pos::Determiner,
        ("PO", ..) => Pos::Pronoun,
        ("SU", "att", _) if governs("VB.INF") => Pos::Particle,
        ("SU", "som", _) if governs("VB.") => Pos::Pronoun,
        ("SU", ..) => Pos::Subjunction,
        ("PE", ..) => Pos::Adposition,
        ("KO", ..) => Pos::Conjunction,
        ("NU", ..) => Pos::Numeral,
        ("IJ", ..) => Pos::Interjection,
        (tag, ..) => Pos::parse(tag).unwrap_or_default(),
    }
}

/// Whether an adjective, or the coordination that it is in, modifies something other than a noun.
fn is_adverbial(row: &Row, sentence: &[Row]) -> bool {
    let head = |row: &Row| sentence.iter().find(|other| other.id == row.head);
    let phrase = if row.relation == "KL" { head(row).unwrap_or(row) } else { row };
    let agrees = [".PLU.IND/DEF.UTR/NEU", "SIN.DEF", "PLU.DEF", "IND.UTR.-"];
    let is_plain =
        row.features.contains(".KOM.") || !agrees.iter().any(|f| row.features.contains(f));
    let modifies_other =
        head(phrase).is_some_and(|h| !matches!(&*h.tag, "NN" | "EN" | "PO" | "UO"));
    // A neuter form that does not agree with its noun is a focusing adverb: *särskilt fadern*.
    let disagrees = row.features.contains("POS.SIN.IND.NEU")
        && head(phrase).is_some_and(|h| h.tag != "NN" || !h.features.contains("NEU.SIN.IND"));
    let is_degree = head(phrase).is_some_and(|h| h.tag == "AJ") && phrase.relation == "MD";
    (is_plain || is_degree)
        && (modifies_other || (disagrees && row.relation == "MD"))
        && matches!(&*phrase.relation, "MD" | "RA" | "OA" | "PL")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_without_blank_lines_too_and_are_bounded() {
        let row = |id: &str, head: &str| format!("{id}\tost\tost\tNOUN\t_\t_\t{head}\t_\t_\t_\n");
        let sentence = [row("1-2", "_"), row("1", "0"), row("2", "1"), row("2.1", "_")].concat();
        let found = read(Input::text("t", sentence.repeat(2))).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(Vec::len)), [2, 2]);
        let endless = read(Input::text("t", row("2", "0").repeat(3000))).err().unwrap();
        assert!(endless.to_string().starts_with("t:2001: a sentence has over"));
    }
}
