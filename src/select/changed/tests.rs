use std::fs;

use proptest::prelude::*;

use super::*;
use crate::store::uses::{RecordedFile, RecordedTest};

struct NoFiles;

impl FileReader for NoFiles {
    fn text(&self, _: &KnownFile) -> String {
        String::new()
    }

    fn code(&self, _: &KnownFile) -> Option<CodeParts> {
        None
    }
}

/// The tests that an edit to `till.py` reaches. Each ran the functions with the indices that it has in `ran`.
fn reached_by(old: &str, new: &str, ran: &[Vec<usize>]) -> Result<Vec<usize>, WhyAll> {
    let (folder, path) = (tempfile::tempdir().unwrap(), Path::new("till.py"));
    let (root, mut files) = (folder.path(), [KnownFile::new(path)]);
    fs::write(root.join(path), old).unwrap();
    ChangedFile::restamp(&mut files, root);
    files[0].refresh_code(root);
    let functions = files[0].code().unwrap().functions;
    let test = |(at, ran): (usize, &Vec<usize>)| RecordedTest {
        name: at.to_string(),
        standing: Standing::Passed,
        uses: ran
            .iter()
            .map(|at| Use::function(path, functions[*at].key))
            .collect(),
        ..RecordedTest::default()
    };
    let usage = Usage {
        shared: [Access::Loaded, Access::FirstLoaded]
            .map(|it| Use::path(it, path))
            .into_iter()
            .collect(),
        test_files: vec![RecordedFile {
            tests: ran.iter().enumerate().map(test).collect(),
            ..RecordedFile::default()
        }],
        ..Usage::default()
    };
    fs::write(root.join(path), new).unwrap();
    let changed = ChangedFile::among(&ChangedFile::restamp(&mut files, root), &files, root);
    let difference = Difference {
        files: &files,
        changed: &changed,
        variables: &[],
        surroundings_differ: false,
        folder: Path::new(""),
        language: Some(Language::Python),
        prepares: false,
        spares_documentation: true,
        reader: &NoFiles,
    };
    Ok(select(&usage, &difference)?
        .tests
        .keys()
        .map(|(_, test)| *test)
        .collect())
}

#[test]
fn a_statement_reaches_its_users_or_else_every_test() {
    let old = "A = 1\nB = A + 1\nUNUSED = 3\nprint(4)\ndef a():\n    return A\ndef b():\n    return B\ndef c():\n    return 0\n";
    let after =
        |from, to| reached_by(old, &old.replace(from, to), &[vec![0], vec![1], vec![2]]).ok();
    assert_eq!(after("A = 1", "A = 2"), Some(vec![0, 1]));
    assert_eq!(after("A + 1", "A + 2"), Some(vec![1]));
    assert_eq!(after("def c()", "NEW = 1\ndef c()"), Some(vec![]));
    assert_eq!(after("def c()", "def c(n=1)"), Some(vec![2]));
    assert_eq!(after("= 3", "= 4"), None);
    assert_eq!(after("(4)", "(5)"), None);
    assert_eq!(after("return 0", "return ("), None);
}

#[test]
fn documentation_is_prose_outside_the_folders_of_tests() {
    for (path, is) in [
        ("README.md", true),
        ("docs/logo.png", true),
        ("docs/conf.py", false),
        ("tests/page.md", false),
        ("rates.csv", false),
    ] {
        assert_eq!(is_documentation(Path::new(path)), is, "{path}");
    }
}

proptest! {
    #![proptest_config(crate::base::seeded::config())]

    /// Function `n` returns the constant that `reads` gives it, and each constant may be derived from an earlier one.
    #[test]
    fn just_the_tests_whose_values_differ_are_reached(
        parents in prop::array::uniform4(prop::option::of(0..4_usize)),
        more_reads in prop::collection::vec(0..4_usize, 2),
        ran in prop::collection::vec(prop::collection::vec(0..6_usize, 0..3), 1..6),
        edited_constants in prop::array::uniform4(prop::bool::weighted(0.2)),
        edited_bodies in prop::array::uniform6(prop::bool::weighted(0.2)),
    ) {
        let reads = [vec![0, 1, 2, 3], more_reads].concat();
        let parent = |at: usize| parents[at].filter(|parent| *parent < at);
        let source = |is_edited: bool| {
            let constant = |at: usize| format!("C{at} = {} + {}\n", parent(at).map_or("0".to_owned(), |it| format!("C{it}")), u8::from(is_edited && edited_constants[at]));
            let function = |at: usize| format!("def f{at}():\n    return C{} + {}\n", reads[at], u8::from(is_edited && edited_bodies[at]));
            String::from_iter((0..4).map(constant).chain((0..6).map(function)))
        };
        let differs = |at: &usize| edited_bodies[*at] || std::iter::successors(Some(reads[*at]), |it| parent(*it)).any(|it| edited_constants[it]);
        let expected = Vec::from_iter((0..ran.len()).filter(|test| ran[*test].iter().any(differs)));
        prop_assert_eq!(reached_by(&source(false), &source(true), &ran), Ok(expected));
    }
}
