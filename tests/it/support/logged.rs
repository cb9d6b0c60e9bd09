//! What fixture tests logged during one step of a test.

use super::results::Analysed;
use super::{Dir, Ran};

impl Dir {
    /// What `step` returned, and the lines that were logged meanwhile, sorted.
    pub fn logging<T>(&self, step: impl FnOnce() -> T) -> (T, Vec<String>) {
        let before = self.logged().len();
        let outcome = step();
        let mut lines = self.logged().split_off(before);
        lines.sort();
        (outcome, lines)
    }

    /// Maps `files` to a use case of `shop`, whose full suite is `command`, and runs that use case.
    pub fn run_mapped(&self, command: &str, files: &[&str]) -> (Ran, Vec<String>) {
        let mut product = self.product(&[[".", "shop", command, "."]], "");
        for file in files {
            product.maps(file, &["UC-08"]);
        }
        product.stamp();
        self.logging(|| self.regress(&["shop:UC-08"]))
    }

    /// What is logged by the command that reruns the failure `name`, which must fail again.
    #[track_caller]
    pub fn logged_by_rerun(&self, analysed: &Analysed, name: &str) -> Vec<String> {
        let command = analysed.failure(name)["rerun"].as_str().unwrap();
        let (ran, lines) = self.logging(|| self.run(self.program("sh").args(["-c", command])));
        assert_ne!(ran.code, Some(0), "{command}\n{ran}");
        lines
    }

    /// Analyses `command` as it is, as a package script and as a make recipe.
    pub fn analyse_every_way(&self, command: &str) -> [Analysed; 3] {
        self.scripts(&[("test", command)])
            .file("Makefile", format!(".PHONY: test\ntest:\n\t{command}\n"));
        [command, "npm test", "make test"]
            .map(|command| self.analyse(&["full", "--command", command]))
    }
}

impl Analysed {
    /// The failure `name` is at `place`, which is `file:line`, and its message holds `text`.
    #[track_caller]
    pub fn fails_at(&self, name: &str, place: &str, text: &str) -> &Self {
        let failure = self.failure(name);
        let own = format!(
            "{}:{}",
            failure["file"].as_str().unwrap_or("?"),
            failure["line"]
        );
        assert_eq!(own, place, "{failure}");
        assert!(
            failure["error"].as_str().unwrap().contains(text),
            "{failure}"
        );
        self
    }
}
