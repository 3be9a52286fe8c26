use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use flate2::{Compression, write::GzEncoder};

use crate::support::{Sandbox, saldo_txt, saldo_xml, saldom_xml};

const TAG: &[&str] = &["tag", "--method", "ppr", "--text", "Hon äter fil med ost."];

/// Serves the files on loopback. `reply` gets a file's content and how often it has been asked for.
fn serve(reply: fn(&str, usize) -> String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut asked = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).remove(0);
            let times = asked.iter().filter(|&earlier| *earlier == request).count();
            let response = match request.split(' ').nth(1) {
                Some("/saldo.xml") => reply(&saldo_xml(), times),
                Some("/saldom.xml") => reply(&saldom_xml(), times),
                _ => "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n".into(),
            };
            asked.push(request);
            stream.write_all(response.as_bytes()).ok();
        }
    });
    address
}

fn whole(body: &str) -> String {
    format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

fn setup_through(sandbox: &Sandbox, mirror: &str) -> (bool, String) {
    let mut command = sandbox.command(&["setup", "--mirror", mirror]);
    let output = command.env("NO_PROXY", "127.0.0.1").output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_download_survives_cut_connections_and_an_error_page() {
    let mirror = serve(|body, times| match times {
        0 => whole(body).chars().take(300).collect(),
        1 => format!("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{}", &body[..200]),
        2 => whole("<html>Try again later</html>"),
        _ => whole(body),
    });
    let sandbox = Sandbox::new();
    let (success, message) = setup_through(&sandbox, &mirror);
    assert!(success && message.contains("no word vectors"), "{message}");
    assert_eq!(sandbox.ok(TAG, ""), Sandbox::with_full_model().ok(TAG, ""));
}

#[test]
fn a_failed_download_says_what_to_get_and_keeps_the_earlier_model() {
    let sandbox = Sandbox::with_full_model();
    let before = sandbox.ok(TAG, "");
    assert!(before.contains("Sense=fil..3"), "{before}");
    let (success, message) = setup_through(&sandbox, &serve(|_, _| whole("<html>Sign in</html>")));
    assert!(
        !success && message.contains("saldom/saldom.xml") && message.contains("downloads"),
        "{message}"
    );
    assert_eq!(fs::read_dir(sandbox.path("home/downloads")).unwrap().count(), 0);
    assert_eq!(sandbox.ok(TAG, ""), before);
}

#[test]
fn the_text_layout_and_compressed_files_give_the_same_model() {
    let (sandbox, mut packed) = (Sandbox::new(), GzEncoder::new(Vec::new(), Compression::fast()));
    packed.write_all(saldom_xml().as_bytes()).unwrap();
    sandbox.write("in/SALDOM.XML.gz", packed.finish().unwrap());
    sandbox.write("in/saldo.txt", format!("\u{feff}{}", saldo_txt().replace('\n', "\r\n")));
    sandbox.ok(&["setup", "--from", "in", "--no-vectors"], "");
    // The header has the time of writing.
    let model =
        |sandbox: &Sandbox| fs::read(sandbox.path("home/full.model")).unwrap().split_off(64);
    assert!(model(&sandbox) == model(&Sandbox::with_full_model()));
}

#[test]
fn a_broken_lexicon_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("in/saldom.xml", saldom_xml());
    for (from, to, expected) in [
        ("ost..1\tmjölk..1", "ost..1\tsmör..1", "ost..1 has the descriptor smör..1"),
        ("mat..1\tPRIM..1", "mat..1\tost..1", "form a cycle"),
        ("göra..1\tPRIM..1", "göra..1", "saldo.txt:2: expected 7 columns"),
    ] {
        sandbox.write("in/saldo.txt", saldo_txt().replacen(from, to, 1));
        sandbox.fails(&["setup", "--from", "in", "--no-vectors"], "", expected);
    }
    assert!(!sandbox.path("home/full.model").exists());
}

#[test]
fn a_damaged_model_is_refused() {
    let sandbox = Sandbox::with_full_model();
    let model = fs::read(sandbox.path("home/full.model")).unwrap();
    let mut flipped = model.clone();
    flipped[model.len() / 2] ^= 1;
    for (bytes, expected) in [
        (&model[..model.len() - 100], "truncated"),
        (&flipped, "damaged"),
        (b"PK\x03\x04 and so on", "not an entydig"),
        (b"", "not an entydig"),
    ] {
        sandbox.write("home/full.model", bytes);
        sandbox.fails(TAG, "", expected);
    }
}

#[test]
fn an_empty_variable_names_no_model() {
    let sandbox = Sandbox::with_full_model();
    assert!(sandbox.command(TAG).env("ENTYDIG_MODEL", "").output().unwrap().status.success());
}

#[test]
fn a_method_names_the_command_that_supplies_its_data() {
    Sandbox::new().fails(TAG, "", "run `entydig setup`");
}

/// The file was written by the first release, and must never be written again.
#[test]
fn a_model_of_format_1_opens_whole() {
    let (sandbox, mut model) = (Sandbox::new(), Vec::new());
    let packed = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/format-1.model.zst");
    entydig::io::Input::binary(packed.as_ref()).unwrap().reader.read_to_end(&mut model).unwrap();
    sandbox.write("home/full.model", model);
    for method in ["auto", "ppr", "ppr-tree"] {
        let tagged = sandbox.ok(&["tag", "--method", method], "Hon åt filen med mjölk.");
        assert!(tagged.contains("Sense=fil..3"), "{method}: {tagged}");
    }
    let shown = sandbox.ok(&["lookup", "fil..4"], "");
    assert!(
        shown.contains("datafil") && shown.contains("path: dator..1") && shown.contains("  > "),
        "{shown}"
    );
}

#[test]
fn tables_that_disagree_are_refused_though_the_checksums_are_right() {
    use entydig::store::Array;

    let sandbox = Sandbox::with_full_model();
    let model = entydig::Model::open(&sandbox.path("home/full.model")).unwrap();
    for (table, numbers) in [
        ("model.morphology.lexicon.lemma_senses.items", vec![9999u32; 28]),
        ("model.morphology.lexicon.centrality", vec![1]),
        ("model.graph.sources.items", vec![9999, 0]),
        ("model.index.scales", vec![0; 3]),
    ] {
        let mut forged = model.to_archive();
        forged.put(table, &Array::from(numbers));
        sandbox.write("forged.model", forged.to_vec());
        sandbox.fails(&["tag", "--model", "forged.model"], "", &format!("{table} disagrees"));
    }
}

#[test]
fn a_words_likeliest_lemma_is_looked_up_first() {
    let sandbox = Sandbox::with_full_model();
    // The adjective comes first in the lexicon, but only the noun describes other words.
    let adjective = "ost..2\tPRIM..1\tPRIM..1\tost..av.1\tost\t-\t-\n";
    sandbox.write("in/saldo.txt", format!("{adjective}{}", saldo_txt()));
    sandbox.write("in/saldom.xml", saldom_xml());
    sandbox.ok(&["setup", "--from", "in", "--no-vectors"], "");
    let shown = sandbox.ok(&["lookup", "ost"], "");
    assert!(shown.find("ost..1").unwrap() < shown.find("ost..2").unwrap(), "{shown}");
}
