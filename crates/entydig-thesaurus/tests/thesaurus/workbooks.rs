use std::io::{Cursor, Read, Write};

use calamine::{Data, Reader, Xlsx};
use entydig_thesaurus::{Format, LinkOptions, Linker, Thesaurus};
use zip::{ZipArchive, ZipWriter};

use crate::support::*;

const SHEET: &str = "xl/worksheets/sheet1.xml";

fn cells(bytes: &[u8]) -> calamine::Range<Data> {
    Xlsx::new(Cursor::new(bytes)).unwrap().worksheet_range("Thesaurus").unwrap()
}

fn part(bytes: &[u8], path: &str) -> String {
    let mut text = String::new();
    ZipArchive::new(Cursor::new(bytes))
        .unwrap()
        .by_name(path)
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    text
}

/// A workbook with this sheet, and a part that nothing reads.
fn workbook(sheet: &str) -> Vec<u8> {
    with_parts(&[(SHEET, sheet), ("docProps/own.xml", "<kept/>")])
}

fn with_parts(parts: &[(&str, &str)]) -> Vec<u8> {
    let base = read(TABLE).write(&Default::default(), Format::Xlsx).unwrap();
    let mut source = ZipArchive::new(Cursor::new(base)).unwrap();
    let mut out = ZipWriter::new(Cursor::new(Vec::new()));
    let replaced = Vec::from_iter(parts.iter().map(|part| source.index_for_name(part.0)));
    for at in (0..source.len()).filter(|&at| !replaced.contains(&Some(at))) {
        out.raw_copy_file(source.by_index_raw(at).unwrap()).unwrap();
    }
    for (path, content) in parts {
        out.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        out.write_all(content.as_bytes()).unwrap();
    }
    out.finish().unwrap().into_inner()
}

#[test]
fn a_table_becomes_a_workbook_whose_text_stays_text() {
    let linker = link(&format!("{TABLE}=A1\tn\t1\t<b>&\n"));
    let bytes = linker.thesaurus().write(&linker.annotations(), Format::Xlsx).unwrap();
    let sheet = cells(&bytes);
    assert_eq!(sheet[(1, 4)], Data::String("mjölk..1".into()));
    assert_eq!(sheet[(1, 5)], Data::Float(1.0));
    assert_eq!([&sheet[(14, 0)], &sheet[(14, 3)]].map(Data::to_string), ["=A1", "<b>&"]);
    assert!(!part(&bytes, SHEET).contains("<f>"));
    let again = Thesaurus::from_bytes("t.xlsx", bytes).unwrap();
    assert_eq!((again.format(), keys(&again)), (Format::Xlsx, keys(linker.thesaurus())));
}

#[test]
fn writing_back_changes_only_the_new_cells() {
    let text = |at: &str, text: &str| {
        format!(r#"<c r="{at}" s="0" t="inlineStr"><is><t>{text}</t></is></c>"#)
    };
    let row = |line: u32, cells: &[(&str, &str)], rest: &str| {
        let cells =
            String::from_iter(cells.iter().map(|(at, own)| text(&format!("{at}{line}"), own)));
        format!(r#"<row r="{line}" ht="20">{cells}{rest}</row>"#)
    };
    let formula = r#"<c r="D4" s="0"/><c r="E4"><f>1+1</f><v>2</v></c>"#;
    let rows = [
        row(1, &[("A", "Titel")], ""),
        r#"<row r="2"/>"#.into(),
        row(3, &[("B", "class"), ("C", "word"), ("D", "sense"), ("E", "paragraph")], ""),
        row(4, &[("B", "föda"), ("C", "fil")], formula),
        row(6, &[("C", "ost"), ("D", "ost..1")], ""),
    ];
    let merged = r#"<mergeCells><mergeCell ref="B4:B6"/></mergeCells>"#;
    let sheet = format!(
        r#"<worksheet><dimension ref="A1:E6"/><sheetData>{}</sheetData>{merged}</worksheet>"#,
        rows.concat()
    );
    let thesaurus = Thesaurus::from_bytes("t.xlsx", workbook(&sheet)).unwrap();
    assert_eq!(keys(&thesaurus), ["föda\t\tfil\t2\t0", "föda\t\tost\t2\t0"]);
    let linker = Linker::new(model(), thesaurus, &LinkOptions::default()).unwrap();
    let suggester = entydig_thesaurus::suggest::Suggester::new(&linker).unwrap();
    let (subjects, mut annotations) = (suggester.subjects("smör"), linker.annotations());
    annotations.additions =
        suggester.additions(&subjects, &suggester.suggest(&subjects, Default::default()));
    let bytes = linker.thesaurus().write(&annotations, Format::Xlsx).unwrap();

    let found = cells(&bytes);
    let line = |at: usize| {
        Vec::from_iter([1, 2, 3, 4, 6].map(|column| found[(at, column)].to_string())).join(",")
    };
    assert_eq!(line(2), "class,word,sense,paragraph,link_status");
    assert_eq!(line(3), "föda,fil,fil..2,2,automatic");
    assert_eq!(line(5), ",ost,ost..1,,given");
    assert_eq!(line(6), "föda,smör,smör..1,2,proposed");
    let xml = part(&bytes, SHEET);
    assert!(
        ["<f>1+1</f>", merged, &rows[0], &text("D6", "ost..1")]
            .iter()
            .all(|kept| xml.contains(kept))
    );
    assert_eq!(part(&bytes, "docProps/own.xml"), "<kept/>");
}

#[test]
fn a_merged_cell_holds_for_all_its_rows() {
    let row = |cells: [&str; 3]| {
        let cell = |text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
        format!("<row>{}</row>", cells.map(cell).concat())
    };
    let rows = [["class", "pos", "word"], ["a", "n", "ost"], ["a", "", "såg"], ["a", "", "fil"]];
    let sheet = format!(
        r#"<worksheet><sheetData>{}</sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells></worksheet>"#,
        rows.map(row).concat()
    );
    let thesaurus = Thesaurus::from_bytes("t.xlsx", workbook(&sheet)).unwrap();
    assert_eq!(keys(&thesaurus), ["a\tn\tost\t\t0", "a\tn\tsåg\t\t0", "a\t\tfil\t\t0"]);
}

#[test]
fn no_visible_table_is_passed_over() {
    let with_copy = |state: &str| {
        let book = part(&with_parts(&[]), "xl/workbook.xml");
        let copy =
            format!(r#"<sheets><sheet name="Old" sheetId="2" state="{state}" r:id="rId1"/>"#);
        with_parts(&[("xl/workbook.xml", &book.replace("<sheets>", &copy))])
    };
    assert!(error(with_copy("visible")).contains(r#"both the sheets "Old" and "Thesaurus""#));
    let thesaurus = Thesaurus::from_bytes("t.xlsx", with_copy("hidden")).unwrap();
    assert_eq!(keys(&thesaurus), keys(&read(TABLE)));
}

#[test]
fn another_programs_document_is_named() {
    let mut ods = ZipWriter::new(Cursor::new(Vec::new()));
    ods.start_file("content.xml", zip::write::SimpleFileOptions::default()).unwrap();
    assert!(error(ods.finish().unwrap().into_inner()).contains("save it as .xlsx or CSV"));
    assert!(error(b"\xD0\xCF\x11\xE0\xA1\xB1").contains("an old or encrypted Word or Excel"));
}

#[test]
fn a_far_cell_costs_no_memory() {
    let far = r#"<worksheet><sheetData><row r="1"><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData></worksheet>"#;
    assert!(error(workbook(far)).contains("no header row"));
}
