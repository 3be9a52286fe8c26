use crate::support::Sandbox;

const EDGES: [(usize, usize); 7] = [(0, 2), (1, 3), (2, 4), (3, 4), (2, 5), (5, 6), (6, 2)];

/// PageRank by plain iteration.
fn iterated(seeds: [f64; 7]) -> [f64; 7] {
    let degree = |node| EDGES.iter().filter(|edge| edge.0 == node || edge.1 == node).count() as f64;
    (0..300).fold(seeds, |ranks, _| {
        let mut next = seeds.map(|seed| 0.15 * seed);
        for (from, to) in EDGES.iter().flat_map(|&(u, v)| [(u, v), (v, u)]) {
            next[to] += 0.85 * ranks[from] / degree(from);
        }
        next
    })
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("graph", String::from_iter(EDGES.map(|(u, v)| format!("u:{u}-n v:{v}-n\n"))));
    sandbox.write("dict", "bank 0-n:1 1-n:3\nriver 5-n:0\nmoney 3-n:0 6-n:0\n");
    sandbox
}

#[test]
fn ranks_are_those_of_iteration() {
    let (sandbox, context) =
        (sandbox(), "c1\nbank#n#w1#1 river#n#w2#0 money#n#w3#0 unknown#n#w4#1\n");
    for (flags, seeds, priors) in [
        (["--ppr_w2w", "--dict_noweight"], [0.0, 0.0, 0.0, 0.5, 0.0, 1.0, 0.5], [1.0, 1.0]),
        (["--ppr_w2w", "--dict_weight"], [0.0, 0.0, 0.0, 0.5, 0.0, 1.0, 0.5], [2.0, 4.0]),
        (["--ppr", "--dict_noweight"], [0.5, 0.5, 0.0, 0.5, 0.0, 1.0, 0.5], [1.0, 1.0]),
    ] {
        let output = sandbox.ok(
            &[&["ukb", "-K", "graph", "-D", "dict", "--allranks"], &flags[..]].concat(),
            context,
        );
        let ranks = iterated(seeds);
        let expected = ranks[0] * priors[0] / (ranks[0] * priors[0] + ranks[1] * priors[1]);
        let found: f64 =
            output.split(" 0-n/").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        assert!((found - expected).abs() < 1e-4, "{flags:?}: {found} against {expected}");
    }
}

#[test]
fn ties_and_malformed_contexts() {
    let (sandbox, args) =
        (sandbox(), ["ukb", "-K", "graph", "-D", "dict", "--ppr_w2w", "--dict_noweight"]);
    assert_eq!(sandbox.ok(&args, "c1\nbank#n#w1#1\n").lines().count(), 1);
    assert!(
        sandbox
            .ok(&[&args[..], &["--ties"]].concat(), "c1\nbank#n#w1#1\n")
            .ends_with("c1 w1  0-n 1-n !! bank\n")
    );
    sandbox.fails(&args, "c1\nbank#n\n", "standard input:2: ");
}

#[test]
fn odd_input_is_read_as_ukb_reads_it() {
    let sandbox = sandbox();
    let command = ["ukb", "-K", "graph", "-D", "dict", "--allranks", "-w"];
    let run = |more: &[&str], contexts: &str| sandbox.ok(&[&command[..], more].concat(), contexts);
    let words = "bank#n#w1#1 river#n#w2#0 x#n#w3#3 2-n##a#2 3-n##b#2";
    let plain = format!("c1\n{words}\n");
    let expected = run(&[], &plain);
    assert_eq!(expected.lines().count(), 3);
    assert_eq!(run(&[], &format!("empty\n\nc1\n\n{words}\n\n")), expected);
    assert_eq!(run(&[], &format!("c1\n{words} 2-n##c#2#5\n")), expected);
    assert_eq!(run(&["--minput"], &format!("c1\nbad#n 9-n##d#2 {words}\n")), expected);
    assert_eq!(run(&["--nodict_weight"], &plain), run(&["--dict_noweight"], &plain));
    sandbox.write("dict", sandbox.read("dict") + "loan 0-n:0 1-n:2\n");
    assert!(!run(&["--smooth_dict_weight", "0"], "c1\nloan#n#w#1\n").contains("0-n"));

    let graph = sandbox.read("graph").replacen('\n', " w:0\n", 1);
    sandbox.write("graph", graph + "u:9-n v:9-n\n");
    sandbox.write("dict", sandbox.read("dict") + "bank 9-n:7\n");
    assert_eq!(run(&[], &plain), expected);

    sandbox.write("dict", "bank 00000001-n\n");
    sandbox.fails(&command, &plain, "no word in dict has a concept in graph");
    sandbox.write("graph", b"\x01\x05\x11\0\xff\n");
    sandbox.fails(&command, &plain, "not as compile_kb's binary");
}
