//! Reading what an analysed call found.

use serde_json::Value;

use super::{Dir, Ran};

/// A call with `--json FILE`, and that file.
pub struct Analysed {
    pub ran: Ran,
    pub json: Value,
}

impl Dir {
    pub fn analyse(&self, args: &[&str]) -> Analysed {
        self.analyse_with(args, &[])
    }

    /// With these variables added to the environment.
    pub fn analyse_with(&self, args: &[&str], env: &[(&str, &str)]) -> Analysed {
        let file = self.sandbox.path().join("result.json");
        let ran = self.run(
            self.command(args)
                .arg("--json")
                .arg(&file)
                .envs(env.iter().copied()),
        );
        let text = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{error}\n{ran}"));
        Analysed {
            ran,
            json: serde_json::from_str(&text).unwrap(),
        }
    }
}

impl Analysed {
    fn of_every_run(&self, field: &str) -> impl Iterator<Item = &Value> {
        let runs = self.json["runs"].as_array().unwrap();
        runs.iter()
            .flat_map(move |run| run[field].as_array().unwrap())
    }

    /// The first run's counts: passing, failing, errors, skipped.
    #[track_caller]
    pub fn counts(&self, expected: [u64; 4]) -> &Self {
        let metrics = &self.json["runs"][0]["metrics"];
        let counts =
            ["passing", "failing", "errors", "skipped"].map(|field| metrics[field].as_u64());
        assert_eq!(counts, expected.map(Some), "{}", self.ran);
        self
    }

    /// Every test as `status file: name`, sorted.
    pub fn tests(&self) -> Vec<String> {
        let text = |value: &Value| value.as_str().unwrap_or("?").to_owned();
        let line = |test: &Value| {
            format!(
                "{} {}: {}",
                text(&test["status"]),
                text(&test["file"]),
                text(&test["name"])
            )
        };
        let mut tests: Vec<String> = self.of_every_run("tests").map(line).collect();
        tests.sort();
        tests
    }

    /// The failure whose name holds `name`.
    #[track_caller]
    pub fn failure(&self, name: &str) -> &Value {
        let is_it = |failure: &&Value| failure["test_name"].as_str().unwrap().contains(name);
        let Some(failure) = self.of_every_run("failures").find(is_it) else {
            panic!("no failure {name:?}\n{}", self.ran)
        };
        failure
    }

    /// The severities of the issues of this kind.
    pub fn severities(&self, kind: &str) -> Vec<&str> {
        let issues = self.json["issues"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|issue| issue["kind"] == kind);
        issues
            .map(|issue| issue["severity"].as_str().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn finds(&self, kind: &str, severity: &str) -> &Self {
        assert!(
            self.severities(kind).contains(&severity),
            "no {severity} {kind}\n{}",
            self.ran
        );
        self
    }

    #[track_caller]
    pub fn does_not_find(&self, kind: &str) -> &Self {
        assert!(
            self.severities(kind).is_empty(),
            "found {kind}\n{}",
            self.ran
        );
        self
    }
}
