//! Compressed output, and tagging from folder to folder.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::support::Sandbox;

fn report(sandbox: &Sandbox, options: &[&str]) -> String {
    let output = sandbox.run(&[&["tag", "in", "-o", "out"], options].concat(), "");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn compressed_output_reads_back() {
    let sandbox = Sandbox::with_full_model();
    // Long enough for several blocks.
    let line = format!("{{\"text\":\"Hon åt fil.\",\"note\":\"{}\"}}\n", "0123456789".repeat(99));
    sandbox.write("in.jsonl", line.repeat(4000));
    let plain = sandbox.ok(&["tag", "in.jsonl"], "");
    for (name, magic) in [("a.jsonl.gz", 0x1f), ("a.jsonl.BZ2", b'B'), ("a.jsonl.zst", 0x28)] {
        sandbox.ok(&["tag", "in.jsonl", "-o", name], "");
        assert_eq!(fs::read(sandbox.path(name)).unwrap()[0], magic);
        assert!(sandbox.ok(&["tag", name], "") == plain);
    }
    let (file, mut text) = (fs::File::open(sandbox.path("a.jsonl.gz")).unwrap(), String::new());
    flate2::read::MultiGzDecoder::new(file).read_to_string(&mut text).unwrap();
    assert!(text == plain && plain.len() > 4 << 20);
}

#[test]
fn a_rerun_does_only_what_is_missing_or_changed() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("in/a.txt", "Hon åt fil.");
    sandbox.write("in/1999/b.c.xml", "<text><w>mus</w></text>");
    sandbox.write("in/1999/bad.xml", "<text><w>mus</w>");
    sandbox.write("in/.hidden/c.txt", "Ost.");
    sandbox.write("in/photo.png", "\0");
    #[cfg(unix)]
    std::os::unix::fs::symlink("nowhere", sandbox.path("in/.#a.txt")).unwrap();
    let first = report(&sandbox, &[]);
    assert!(first.contains("Tagged 2 of 3") && first.contains("bad.xml:1:"), "{first}");
    assert!(first.contains("Passed over 1") && !sandbox.path("out/1999/bad.xml").exists());
    assert_eq!(sandbox.read("out/a.conllu"), sandbox.ok(&["tag", "in/a.txt"], ""));
    assert!(sandbox.read("out/1999/b.c.xml").contains("sense=\"|mus.."));
    sandbox.fails(&["tag", "in", "-o", "out"], "", "1 of the files could not be tagged");

    sandbox.write("in/1999/bad.xml", "<text><w>mus</w></text>");
    assert!(report(&sandbox, &[]).contains("Tagged 1 of 3 files; 2 were"));
    assert!(report(&sandbox, &["--threads", "1"]).contains("Tagged 0 of 3"));
    sandbox.write("in/a.txt", "Hon åt ost och fil.");
    fs::remove_file(sandbox.path("out/1999/bad.xml")).unwrap();
    assert!(report(&sandbox, &[]).contains("Tagged 2 of 3"));
    for options in [&["--method", "first"][..], &["--threshold", "0.5"], &["--again"]] {
        assert!(report(&sandbox, options).contains("Tagged 3 of 3"), "{options:?}");
    }
    report(&sandbox, &["--to", "jsonl", "--compress", "zst"]);
    assert!(sandbox.path("out/1999/b.c.jsonl.zst").exists());
}

#[test]
fn no_input_or_other_result_is_overwritten() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("in/a.vrt", "fil\n");
    sandbox.fails(&["tag", "in", "-o", "in"], "", "is input too");
    for _ in 0..2 {
        sandbox.ok(&["tag", "in", "-o", "in/tagged"], "");
    }
    assert!(sandbox.path("in/tagged/a.vrt").exists() && !sandbox.path("in/tagged/tagged").exists());
    sandbox.write("in/a.txt", "fil\n");
    sandbox.fails(&["tag", "in", "-o", "out", "--to", "vrt"], "", "would both become");
    assert_eq!(sandbox.read("in/a.vrt"), "fil\n");
}

/// The last input is a pipe, so the run is sure to be in the middle of it when it is killed.
#[cfg(unix)]
#[test]
fn a_killed_run_is_taken_up_again() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("a.txt", "Hon åt fil.");
    std::os::unix::fs::symlink("/dev/stdin", sandbox.path("b.txt")).unwrap();
    let args = ["tag", "a.txt", "b.txt", "-o", "out/", "--threads", "1"];
    let names = || {
        let entries = fs::read_dir(sandbox.path("out")).into_iter().flatten().flatten();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.file_name().into_string().unwrap()));
        names.sort();
        names
    };
    let mut child = sandbox.command(&args).stdout(Stdio::null()).spawn().unwrap();
    while !(sandbox.path("out/a.conllu").exists() && names().iter().any(|n| n.ends_with(".part"))) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    sandbox.fails(&args, "", "another run");
    child.kill().and_then(|()| child.wait()).unwrap();
    let message = String::from_utf8(sandbox.run(&args, "Ost.").stderr).unwrap();
    assert!(message.contains("Tagged 1 of 2 files; 1 were"), "{message}");
    assert_eq!(names(), [".entydig-done", "a.conllu", "b.conllu"]);
}

#[test]
fn a_folder_of_sparvs_conllu_is_counted_by_year() {
    let sandbox = Sandbox::new();
    let row = "1\tfil\tfil\tNOUN\t_\t_\t0\troot\t_\tSense=fil..3\n\n";
    sandbox.write("in/a.conllu", format!("# text_year = 1999\n{row}"));
    assert!(sandbox.ok(&["frequencies", "fil", "in", "--by", "year"], "").contains("1999"));
}
