//! Properties of the readers of common formats.

use std::io::BufReader;
use std::path::Path;

use proptest::prelude::*;

use super::reports;
use crate::base::files;

const JUNIT: &str = "<?xml version=\"1.0\"?>\n<testsuites><testsuite name=\"s\"><testcase name=\"é &amp; 字\" time=\"1,024.12\"/>\
    <testcase name=\"b\"><failure>1 < 2 <![CDATA[</failure> é]]>&#x41;</failure ></testcase><!-- <testcase/> -->\
    <testcase name=\"c\"><skipped message=\"later\"/><system-out>é</system-out></testcase></testsuite></testsuites>";
const TAP: &str = "TAP version 14\n    ok 1 - é\n    not ok 2 - b\n      ---\n      message: 字\n      ...\n    1..2\nnot ok 1 - s\nok 2 # SKIP later\n1..2";
const JEST: &str = r#"{"testResults":[{"name":"a.js","assertionResults":[{"title":"é 字","status":"failed","failureMessages":["no"]}]}]}"#;
const TRX: &str = include_str!("../../../tests/fuzz/seeds/reports/vstest.trx").trim_ascii();
const NUNIT: &str = include_str!("../../../tests/fuzz/seeds/reports/nunit.xml").trim_ascii();
const XUNIT: &str = include_str!("../../../tests/fuzz/seeds/reports/xunit.xml").trim_ascii();
const CTRF: &str = include_str!("../../../tests/fuzz/seeds/reports/ctrf.json").trim_ascii();

/// Text made of `pieces` and of characters that readers trip over.
pub fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![4 => prop::sample::select(pieces).prop_map(str::to_owned), 1 => "[ \n\t\x00\x1baé字\u{a0}\u{2003}0-9]"];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

/// What is read from `bytes` when the reader gets at most `chunk` of them at a time.
fn read(bytes: &[u8], chunk: usize) -> String {
    format!(
        "{:?}",
        reports::parse(
            BufReader::with_capacity(chunk, files::decode_stream(bytes)),
            Path::new("/nowhere")
        )
    )
}

fn samples() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&[JUNIT, TAP, JEST, TRX, NUNIT, XUNIT, CTRF][..])
}

proptest! {
    #![proptest_config(crate::base::seeded::config())]

    #[test]
    fn chunks_change_nothing(sample in samples(), chunk in 1..40usize) {
        let whole = read(sample.as_bytes(), 1 << 16);
        prop_assert!(whole.starts_with("Ok") && whole.contains("finished: true"), "{whole}");
        prop_assert_eq!(read(sample.as_bytes(), chunk), whole);
    }

    #[test]
    fn a_report_that_is_cut_short_is_never_whole(sample in samples(), cut: prop::sample::Index) {
        let read = read(&sample.as_bytes()[..cut.index(sample.len())], 64);
        prop_assert!(!read.contains("finished: true"), "{read}");
    }

    #[test]
    fn damage_makes_no_reader_panic(sample in samples(), edits: Vec<(prop::sample::Index, u8)>) {
        let mut bytes = sample.as_bytes().to_vec();
        edits.iter().take(4).for_each(|(at, byte)| bytes[at.index(sample.len())] = *byte);
        prop_assert_eq!(read(&bytes, 7).starts_with("Ok"), read(&bytes, 1 << 16).starts_with("Ok"));
    }

    #[test]
    fn any_xml_reads_alike_in_chunks(text in soup(&["<testsuite>", "</testsuite>", "<testcase", "</testcase>", "<failure>", "</failure>", "<skipped", "/>", ">", " name=", " time=", "\"", "<![CDATA[", "]]>", "&#", ";", ","])) {
        let text = format!("<testsuite>{text}</testsuite>");
        prop_assert_eq!(read(text.as_bytes(), 3), read(text.as_bytes(), 1 << 16));
    }

    #[test]
    fn any_tap_reads_alike_in_chunks(text in soup(&["\nok 1", "\nnot ok", "\n    not ok", "\n  ---", "\n  ...", "\n  at: ", "\n  message: |", "\n1..", "\n# ", " # TODO", "\nBail out!", "\nTAP version 13", "a.js:", "'"])) {
        prop_assert_eq!(read(text.as_bytes(), 3), read(text.as_bytes(), 1 << 16));
    }
}
