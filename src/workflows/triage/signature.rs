//! Whether two failures are the same one: equal words and values, at the same lines of code.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::base::files;
use crate::source::language::Language;
use crate::workflows::verdict::{Frame, Symptom};

const MOMENT: &str =
    r"(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?Z?|datetime\([\d, ]+";
const DURATION: &str = r"\d+(?:\.\d+)? ?(?:[nµum]s|s|secs?|(?:milli)?seconds?)\b";

/// One failure, in a form that is the same in every checkout.
#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    words: Vec<MessageWord>,
    /// The innermost line of the project's code, then those in the test's own file.
    places: Vec<FailurePlace>,
}

#[derive(Debug, Clone, PartialEq)]
struct MessageWord {
    text: String,
    is_time: bool,
}

#[derive(Debug, Clone, PartialEq)]
struct FailurePlace {
    file: PathBuf,
    line: u32,
    /// Its code, and how often that stands above it in the test. An edit elsewhere moves the line, and not this.
    code: Option<(String, usize)>,
}

/// Positions of words in a message.
pub type Positions = BTreeSet<usize>;

/// Where a failed test is declared.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// The checkout in which it failed, if that is at hand.
    pub root: Option<&'a Path>,
    pub file: Option<&'a Path>,
    pub line: Option<u32>,
}

impl Signature {
    /// The paths in `symptom` must be those of the working tree.
    pub fn new(symptom: &Symptom, origin: Origin) -> Self {
        let is_telling =
            |(depth, frame): &(usize, &Frame)| *depth == 0 || Some(&*frame.file) == origin.file;
        let frames = symptom.frames.iter().enumerate().filter(is_telling);
        Self {
            words: words(&symptom.message),
            places: frames
                .map(|(_, frame)| FailurePlace::new(frame, origin))
                .collect(),
        }
    }

    /// The words in which it differs from `other`, if each may be a time, a port or a random ID.
    ///
    /// Their looks alone cannot tell: see [`Signature::unsteady`]. `None` if the two are different failures.
    pub fn differences(&self, other: &Self) -> Option<Positions> {
        let is_alike = self.words.len() == other.words.len()
            && self.places.len() == other.places.len()
            && (self.places.iter().zip(&other.places)).all(|(own, other)| own.is(other));
        let pairs = self.words.iter().zip(&other.words).enumerate();
        is_alike.then(|| {
            pairs
                .filter(|(_, (own, other))| own != other)
                .map(|(at, (own, other))| own.may_vary_to(other).then_some(at))
                .collect()
        })?
    }

    /// Its words that came out otherwise in `rerun`: the same test's failures in another run of the same tree.
    pub fn unsteady(&self, rerun: &[Self]) -> Positions {
        // The nearest is this failure. The others are those of other rows.
        let differences = rerun.iter().filter_map(|other| self.differences(other));
        differences.min_by_key(Positions::len).unwrap_or_default()
    }
}

impl MessageWord {
    fn may_vary_to(&self, other: &Self) -> bool {
        let (own, others) = (self.text.len(), other.text.len());
        let has_digit = |word: &Self| word.text.contains(|c: char| c.is_ascii_digit());
        (self.is_time && other.is_time)
            || (own.min(others) >= 4 && (has_digit(self) || has_digit(other)))
            || (own >= 6 && own == others)
    }
}

impl FailurePlace {
    fn new(frame: &Frame, origin: Origin) -> Self {
        let code = origin.root.and_then(|root| {
            let text = files::read_text(&root.join(&frame.file)).ok()??;
            let bare = |line: &str| String::from_iter(line.split_whitespace());
            let mut lines = Vec::from_iter(text.lines().take(frame.line as usize).map(bare));
            let code = lines.pop()?;
            let start = origin.line.filter(|_| origin.file == Some(&frame.file));
            let above = start.and_then(|start| lines.get(start as usize..));
            let repeats = above.into_iter().flatten().filter(|line| **line == code);
            let repeats = repeats.count();
            Some((code, repeats))
        });
        Self {
            file: frame.file.clone(),
            line: frame.line,
            code,
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.file == other.file
            && match (&self.code, &other.code) {
                (Some(own), Some(other)) => own == other,
                _ => self.line == other.line,
            }
    }
}

fn words(message: &str) -> Vec<MessageWord> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"({MOMENT}|{DURATION})|\d+\.\d+|[\w-]+|\S")).expect("it is valid")
    });
    let word = |found: Captures| MessageWord {
        text: found[0].to_owned(),
        is_time: found.get(1).is_some(),
    };
    let steady = without_positions(message);
    WORD.captures_iter(&steady).map(word).collect()
}

/// `message` without what any edit may move, though it stays put in one tree: addresses and line numbers.
fn without_positions(message: &str) -> String {
    static POSITION: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"(?<file>\w\.\w+)(?::\d+){1,2}\b",
            r#"", line \d+|\.php on line \d+"#,
            // An address has 33 to 48 bits, which sets it apart from a checksum.
            r"\b0x0*[1-9a-fA-F][0-9a-fA-F]{8,11}\b",
            // Java's default `toString`.
            r"\b@[0-9a-f]{6,8}\b",
            // What pytest puts under the characters that differ.
            r"(?m)^\s*\?[ ^+-]+$",
        ];
        Regex::new(&forms.join("|")).expect("it is valid")
    });
    let masked = |found: &Captures| match found.name("file").map(|file| file.as_str()) {
        Some(file) if Language::of(file.as_ref()).is_some() => file.to_owned(),
        Some(_) => found[0].to_owned(),
        None => " ".to_owned(),
    };
    POSITION.replace_all(message, masked).into_owned()
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;

    use super::*;

    pub fn signature(message: &str) -> Signature {
        Signature {
            words: words(message),
            places: Vec::new(),
        }
    }

    fn differences(one: &str, other: &str) -> Option<usize> {
        (signature(one).differences(&signature(other))).map(|positions| positions.len())
    }

    #[test]
    fn addresses_and_line_numbers_make_no_difference() {
        for (one, other) in [
            ("<Cart at 0x7f3a2c1d9e50>", "<Cart at 0x10e8b7a90>"),
            ("#<Cart:0x000055d0a1b2c3d8>", "#<Cart:0x00007f10a1b2c000>"),
            ("was <Cart@1b6d3586>", "was <Cart@4554617c>"),
            ("cart_test.go:12: no", "cart_test.go:9: no"),
            ("a  b\n", "a b"),
        ] {
            assert_eq!(differences(one, other), Some(0), "{one}");
        }
    }

    #[test]
    fn what_may_be_random_is_a_difference_that_reruns_can_explain() {
        for (one, other) in [
            ("took 9ms", "took 12ms"),
            ("at 2031-01-01T09:59:59Z", "at 2031-01-01T10:00:01Z"),
            ("refused 127.0.0.1:40211", "refused 127.0.0.1:39007"),
            ("no /tmp/tmpab_cdefg/a.txt", "no /tmp/tmpzyxwvuts/a.txt"),
            ("id 3f2b8c1e-77aa-4e0b", "id 91c0d2aa-0b1c-4f55"),
            ("crc 0xdeadbeef", "crc 0x0afebabe"),
            ("total 1200", "total 1300"),
        ] {
            assert_eq!(differences(one, other), Some(1), "{one}");
        }
    }

    #[test]
    fn any_other_value_makes_another_failure() {
        for (one, other) in [
            ("0 !== 6", "0 !== 2"),
            ("got 'red'", "got 'blue'"),
            ("got 1", "got -1"),
            ("from shop.example:80", "from shop.example:81"),
            ("bad JSON at line 3", "bad JSON at line 4"),
            ("got [1]", "got [1, 1]"),
        ] {
            assert_eq!(differences(one, other), None, "{one}");
        }
    }

    #[test]
    fn another_row_is_no_sign_that_a_value_varies() {
        let rows = [signature("row 2000"), signature("row 1000")];
        assert!(rows[1].unsteady(&rows).is_empty());
        assert_eq!(rows[1].unsteady(&rows[..1]).len(), 1);
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn a_changed_number_is_always_a_difference(text in "[a-z ]{0,20}", one: i64, other: i64) {
            let found = differences(&format!("{text} {one}"), &format!("{text} {other}"));
            prop_assert_eq!(found == Some(0), one == other);
        }
    }
}
