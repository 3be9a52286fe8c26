use entydig_thesaurus::evaluation::{Sampling, Study};
use entydig_thesaurus::{Format, LinkMethod, LinkOptions, Linker, Representation, Status};

use crate::support::*;

fn with(method: LinkMethod) -> LinkOptions {
    LinkOptions { method, representation: Some(Representation::Paths), ..LinkOptions::default() }
}

#[test]
fn each_method_finds_the_sense_of_the_class() {
    for method in [LinkMethod::Auto, LinkMethod::Classifier, LinkMethod::Prototype] {
        let linker = Linker::new(model(), read(TABLE), &with(method)).unwrap();
        let senses = senses(&linker);
        let expected = ["fil..2", "äta_upp..1", "", "fil..1", "fil..3", "mus..2"];
        assert_eq!([1, 4, 5, 7, 10, 12].map(|at| &*senses[at]), expected, "{method:?}");
        let total: f32 = linker.links()[1].candidates.iter().map(|candidate| candidate.p).sum();
        assert!((total - 1.0).abs() < 1e-5);
    }
    assert_eq!(
        senses(&Linker::new(model(), read(TABLE), &with(LinkMethod::First)).unwrap())[10],
        "fil..1"
    );
}

#[test]
fn the_prototype_is_the_cosine_with_the_mean_path() {
    let table = "class\tword\na\tdator\na\tmus\n";
    let linker = Linker::new(model(), read(table), &with(LinkMethod::Prototype)).unwrap();
    // The class is {dator, sak}; mus..1 is {mus, sak}, and mus..2 {mus, dator, sak}.
    let lead = 2.0 / 6f32.sqrt() - 0.5;
    assert!(
        (linker.links()[1].probability.unwrap() - 1.0 / (1.0 + (-10.0 * lead).exp())).abs() < 1e-4
    );
}

#[test]
fn without_overlap_a_sense_in_two_classes_teaches_neither() {
    let table = "class\tword\na\tdator\na\tmus\nb\tdator\nb\tost\n";
    let options = |no_overlap| LinkOptions { no_overlap, ..with(LinkMethod::Classifier) };
    let link = |no_overlap| Linker::new(model(), read(table), &options(no_overlap)).unwrap();
    assert_eq!(senses(&link(false))[1], "mus..2");
    assert_eq!(
        (&*senses(&link(true))[1], link(true).links()[1].probability),
        ("mus..1", Some(0.5))
    );
}

#[test]
fn words_are_matched_by_lemma_and_then_by_form() {
    let table = "class\tpos\tword\na\tn\tOstar\na\tv\täter\na\tv\tost\na\to\tlen\na\to\tSten\na\t\tsten\na\tnn\tfiler\n";
    let linker = link(table);
    assert_eq!(senses(&linker), ["ost..1", "äta..1", "", "len..1", "", "Sten..1", "fil..2"]);
    assert_eq!(linker.links()[2].status, Status::Unmatched);
}

#[test]
fn classes_without_context_and_repeated_words_get_results() {
    let table = "class\tparagraph\tword\na\t1\tfil\nb\t1\tfil\nb\t1\tmus\n\
        c\t1\tost\nc\t1\tfil\nc\t1\tsmör\nc\t2\tprogram\nc\t2\tfil\nc\t2\tdator\n";
    let senses = senses(&link(table));
    assert_eq!([0, 4, 7].map(|at| &*senses[at]), ["fil..1", "fil..2", "fil..3"]);
    for &(method, _) in LinkMethod::ALL {
        let linker = Linker::new(model(), read(table), &with(method)).unwrap();
        assert!(
            linker.links().iter().all(|link| link.probability.is_some_and(|p| p > 0.3)),
            "{method:?}"
        );
    }
}

#[test]
fn settled_links_are_kept_and_are_evidence() {
    let table = |sense| format!("class\tword\tsense\na\tfil\t\na\tmus\t{sense}\na\tost\tgone..9\n");
    assert_eq!(senses(&link(&table("mus..2"))), ["fil..3", "mus..2", "gone..9"]);
    assert_eq!(senses(&link(&table("mus..1")))[..2], ["fil..1", "mus..1"]);
    assert_eq!(senses(&link(&table("mus..2, mus..1")))[1], "mus..2|mus..1");
    assert_eq!(link(&table("")).links()[2].status, Status::Unmatched);
}

#[test]
fn a_correction_in_a_linked_file_stays_until_relinking_is_asked_for() {
    let linker = link(TABLE);
    let text =
        written(linker.thesaurus(), &linker.annotations(), Format::Tsv).replace("fil..2", "fil..3");
    assert_eq!(senses(&link(&text))[1], "fil..3");
    let options = LinkOptions { relink: true, ..LinkOptions::default() };
    assert_eq!(Linker::new(model(), read(&text), &options).unwrap().links(), linker.links());
}

#[test]
fn decisions_one_by_one_equal_decisions_at_the_start() {
    let World { model, table, .. } = World::new(true);
    let (mut rng, options) = (fastrand::Rng::with_seed(2), LinkOptions::default());
    let fresh = Linker::new(model.clone(), read(&table), &options).unwrap();
    let (mut linker, mut made) = (fresh.clone(), std::collections::BTreeMap::new());
    for _ in 0..200 {
        // Any sense may be named, also one that is no candidate.
        let (entry, senses) = (rng.usize(..84), model.lexicon().senses());
        let decision = (rng.u8(..4) > 0).then(|| rng.choose_multiple(senses, entry % 3));
        made.insert(entry, decision.clone());
        linker.decide(entry, decision).unwrap();
    }
    let kept = made.iter().filter_map(|(&entry, senses)| Some((entry, senses.clone()?)));
    assert_eq!(
        linker.links(),
        Linker::with_decisions(model, read(&table), &options, kept).unwrap().links()
    );
    assert_ne!(linker.links(), fresh.links());
    linker.decide_all(made.keys().map(|&entry| (entry, None))).unwrap();
    assert_eq!(linker.links(), fresh.links());
}

#[test]
fn a_decision_is_evidence_and_becomes_a_reason() {
    let mut linker = link("class\tword\na\tfil\na\tmus\na\tlen\n");
    let mouse = linker.model().lexicon().sense("mus..2").unwrap();
    linker.decide(1, Some(vec![mouse])).unwrap();
    assert_eq!((&*senses(&linker)[0], linker.links()[1].status), ("fil..3", Status::Reviewed));
    let reasons = linker.reasons(0).unwrap();
    assert_eq!(Vec::from_iter(reasons[0].iter().map(|reason| reason.entry)), [1]);
    assert!(reasons[1].is_empty());
    linker.decide(1, Some(Vec::new())).unwrap();
    let text = written(linker.thesaurus(), &linker.annotations(), Format::Tsv);
    assert_eq!(link(&text).links()[1].status, Status::Rejected);
}

#[test]
fn links_do_not_depend_on_threads_even_in_a_very_large_class() {
    let World { model, table, .. } = World::new(true);
    let words = String::from_iter(
        table.lines().skip(1).map(|row| format!("all\t{}\n", &row[row.len() - 9..])),
    );
    let large = format!("{table}{}", words.repeat(3));
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Linker::new(model.clone(), read(&large), &LinkOptions::default()).unwrap())
    });
    assert_eq!(one.links(), four.links());
}

#[test]
fn the_report_counts_what_was_generated() {
    let World { model, table, gold } = World::new(true);
    let report = Study::new(model, read(&table), Some(&read(&gold))).unwrap().report().unwrap();
    let rows = report.ambiguity.iter().map(|r| [r.senses, r.words, r.entries, r.gold_entries]);
    assert_eq!(Vec::from_iter(rows), [[1, 600, 600, 0], [2, 120, 240, 240]]);
    assert_eq!((report.random.value, report.sharing.overlap.value), (0.5, 0.0));
    assert_eq!((report.sharing.gold.value, report.sharing.gold.n), (0.0, 120));
    let of = |name: &str| {
        report.accuracy.iter().find(|r| r.method == name).unwrap().summary.accuracy.value
    };
    assert_eq!(of("first"), 0.5);
    for name in ["classifier, paths, overlap", "auto, built-in weights", "auto, cross-validated"] {
        assert!(of(name) > 0.98, "{name}: {}", of(name));
    }
}

#[test]
fn gold_senses_in_the_thesaurus_are_not_evidence() {
    let table = read("class\tword\tsense\na\tdator\t\na\tfil\tfil..2\n");
    let report = Study::new(model(), table.clone(), Some(&table)).unwrap().report().unwrap();
    assert!(
        report.accuracy.len() > 3
            && report.accuracy.iter().all(|row| row.summary.accuracy.value == 0.0)
    );
    assert!(Study::new(model(), table, Some(&read(TABLE))).is_err());
}

#[test]
fn the_sample_follows_its_thresholds() {
    let World { model, table, .. } = World::new(true);
    let study = Study::new(model, read(&table), None).unwrap();
    let sampling = Sampling { min_entries: 28, ..Sampling::default() };
    let sample = study.sample(sampling).unwrap();
    assert!(
        sample.classes().len() == TOPICS && sample.classes().iter().all(|c| c.entries.len() == 4)
    );
    assert!(sample.entries().iter().all(|entry| entry.candidates.len() == 2));
    assert_ne!(keys(&sample), keys(&study.sample(Sampling { seed: 1, ..sampling }).unwrap()));
    for strict in [
        Sampling { min_entries: 29, ..sampling },
        Sampling { min_unambiguous: 21, ..sampling },
        Sampling { draw: 9, ..sampling },
    ] {
        assert!(study.sample(strict).is_err());
    }
}

/// Forty fish and forty tools. *Torsk* is a fish last, and a kind of tool first.
fn fish_and_tools() -> entydig::Model {
    let mut senses =
        String::from("fisk..1 - nn\nsak..1 - nn\ntorsk..1 sak..1 nn\ntorsk..2 fisk..1 nn\n");
    (0..40).for_each(|n| senses += &format!("f{n}..1 fisk..1 nn\ns{n}..1 sak..1 nn\n"));
    model_of(&senses)
}

#[test]
fn a_class_that_lists_a_whole_field_goes_by_its_coverage() {
    let linked = |fish: usize, weights: &[(&str, f32)]| {
        let rows = String::from_iter((0..fish).map(|n| format!("a\tf{n}\n")));
        let weights = Some(weights.iter().map(|w| (w.0.to_owned(), w.1)).collect());
        let options = LinkOptions { weights, ..LinkOptions::default() };
        Linker::new(fish_and_tools(), read(&format!("class\tword\na\ttorsk\n{rows}")), &options)
            .unwrap()
    };
    // A few fish make a list, where the first sense counts. All of them make a field.
    assert_eq!(senses(&linked(5, &[("first", 50.0)]))[0], "torsk..1");
    let field = linked(40, &[("first", 50.0), ("field.ancestry", 1.0)]);
    assert_eq!(senses(&field)[0], "torsk..2");

    // Without torsk, each top has its own sense and 40 halves under it. Shares are smoothed with 4
    // senses at the share above, and the class has 41 of 84.
    let top = |listed: f32| (listed + 4.0 * 41.0 / 84.0) / (21.0 + 4.0);
    let expected = top(20.0) / (top(20.0) + top(0.0));
    assert!((field.links()[0].probability.unwrap() - expected).abs() < 1e-4);
    let reasons = linked(40, &[("field.ancestry", 2.0)]).reasons(0).unwrap();
    assert_eq!((reasons[0].len(), reasons[1].len()), (5, 0));
}
