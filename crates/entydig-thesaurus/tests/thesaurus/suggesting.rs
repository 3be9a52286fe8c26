use entydig::io::Input;
use entydig_thesaurus::Hierarchy;
use entydig_thesaurus::similarity::{Judgements, Measure, Similarity};
use entydig_thesaurus::suggest::{SuggestOptions, Suggester, held_out};

use crate::support::*;

/// The class, part of speech and paragraph of each sense's best suggestion.
fn best(table: &str, word: &str) -> Vec<String> {
    let suggester = Suggester::new(&link(table)).unwrap();
    let subjects = suggester.subjects(word);
    let found = suggester.suggest(&subjects, SuggestOptions { top: 1, threshold: 0.0 });
    let records = suggester.additions(&subjects, &found).into_iter().map(|new| new.record);
    records.map(|new| format!("{} {} {}", new.class, new.pos, new.paragraph)).collect()
}

#[test]
fn a_missing_word_gets_the_class_and_paragraph_of_its_kin() {
    assert_eq!(best(TABLE, "grädde"), ["föda n 1"]);
    assert_eq!(best(TABLE, "äter"), ["föda v 1"]);
    assert_eq!(best(TABLE, "tång..1"), ["redskap n 1"]);
    assert_eq!(best(TABLE, "programfel"), ["data n 1"], "the lexicon lacks it");
    assert!(best(TABLE, "ost").is_empty(), "it is listed");
    let table = "class\tpos\tparagraph\tword\na\tn\t1\tsåg\na\tn\t7\tost\n";
    assert_eq!([best(table, "smör"), best(table, "äta")].concat(), ["a n 7", "a v 1"]);
}

#[test]
fn all_missing_senses_are_ranked_above_the_threshold() {
    let suggester = Suggester::new(&link(TABLE)).unwrap();
    let subjects = suggester.missing();
    assert_eq!(subjects.len(), 23 - 12);
    let all = suggester.suggest(&subjects, SuggestOptions::default());
    assert_eq!(all.len(), 3 * subjects.len());
    assert!(
        all.chunks(3).all(|own| own[0].p >= own[1].p && own[1].p >= own[2].p && own[2].rank == 3)
    );
    let sure = suggester.suggest(&subjects, SuggestOptions { top: 5, threshold: 0.6 });
    assert_eq!(sure, Vec::from_iter(all.into_iter().filter(|found| found.p >= 0.6)));
    assert!(!sure.is_empty());
}

#[test]
fn hidden_words_are_found_by_whichever_evidence_holds() {
    for in_graph in [true, false] {
        let World { model, table, .. } = World::new(in_graph);
        let [classifier, own] = held_out(model, read(&table), 0).unwrap();
        assert!(own.top_1.n > 40 && own.top_1.value > 0.95, "{own:?}");
        assert!(own.calibration_error < 0.1, "{own:?}");
        // Hiding leaks nothing: without the graph, the classifier can only guess.
        assert_eq!(classifier.top_1.value > 0.2, in_graph, "{classifier:?}");
    }
}

#[test]
fn similarities_worked_by_hand() {
    let similarity =
        Similarity::new(model()).unwrap().with_thesaurus(&link(TABLE), &Hierarchy::default());
    assert_eq!(similarity.measures(), [Measure::Path, Measure::Thesaurus]);
    let found = similarity.between("fil", "ost", Measure::Path).unwrap();
    assert_eq!((found.similarity, found.senses), (2.0 / 3.0, ["fil..2", "ost..1"]));
    assert_eq!(similarity.between("fil..1", "ost", Measure::Path).unwrap().similarity, 0.0);
    assert_eq!(similarity.between("xyz", "ost", Measure::Path), None);
    let apart =
        |a, b| (1.0 - similarity.between(a, b, Measure::Thesaurus).unwrap().similarity) * 6.0;
    let pairs = [("mjölk", "ost"), ("mus", "dator"), ("ost", "mumsig"), ("ost", "såg")];
    for ((a, b), expected) in pairs.into_iter().zip([2.0 / 12.0, 1.0, 2.0, 6.0]) {
        assert!((apart(a, b) - expected).abs() < 1e-5, "{a} {b}");
    }
}

#[test]
fn agreement_with_people() {
    let similarity = Similarity::new(model()).unwrap();
    let agreement = |text: &str| {
        Judgements::read(Input::text("j", text)).map(|j| j.agreement(&similarity, Measure::Path))
    };
    let pairs =
        agreement("word_1\tword_2\tlabel\nost\tsmör\t9\nsåg\tdator\t4,5\nost\tsåg\t0\nx\ty\t10\n")
            .unwrap();
    assert_eq!((pairs.items, pairs.covered, pairs.on_covered), (4, 3, Some(1.0)));
    let questions = r#"{"item": "ost", "candidate_answers": ["såg", "smör"], "label": 1}
        {"item": "ost", "candidate_answers": ["grädde", "smör"], "label": 1}
        {"item": "xyz", "candidate_answers": ["a", "b", "c", "d"], "label": 0}"#;
    let found = agreement(questions).unwrap();
    assert_eq!((found.covered, found.on_covered, found.on_all), (2, Some(0.75), Some(1.75 / 3.0)));
    assert!(agreement("a\tb\t1\na\tb\tc\n").unwrap_err().to_string().starts_with("j:2:"));
}

#[test]
fn a_mistyped_sense_id_is_no_word() {
    let suggester = Suggester::new(&link(TABLE)).unwrap();
    assert_eq!(suggester.subjects_of(["fil..2", "3% fett", "fil"]).unwrap().len(), 4);
    let error = suggester.subjects_of(["ost", "fil..99"]).unwrap_err();
    assert_eq!(error.to_string(), "the lexicon has no sense fil..99");
}
