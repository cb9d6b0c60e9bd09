//! The command lines that Maven and Gradle have in common.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use itertools::Itertools;

use crate::base::files;
use crate::base::shell::{self, Word};
use crate::base::words::mentions;
use crate::project::manifest::nearest;
use crate::runners::signs;

/// Parts of the names of Maven and Gradle goals that make documents, reports or archives.
const BY_PRODUCTS: &str = "javadoc dokka jar assemble report site";

/// The path of the script `wrapper`, in `dir` or a folder above; failing that, the `installed` program.
pub fn program(dir: &Path, wrapper: &str, installed: &str) -> String {
    let folder =
        nearest(dir, &[wrapper]).and_then(|file| Some(files::relative(file.parent()?, dir)));
    folder.map_or(installed.to_owned(), |folder| {
        format!("{}/{wrapper}", folder.display())
    })
}

pub fn is_wrapper(program: &str) -> bool {
    Path::new(program).ends_with("gradlew") || Path::new(program).ends_with("mvnw")
}

/// `command`, with a shell before a wrapper that is not executable, as one committed from Windows is not.
pub fn startable(command: &str, dir: &Path) -> String {
    let mut is_program = true;
    let mut words = command.split(' ').map(|word| {
        let lacks_permission = is_program
            && is_wrapper(word)
            && (dir.join(word).metadata()).is_ok_and(|it| it.permissions().mode() & 0o111 == 0);
        is_program = word == "&&" || (is_program && word.contains('='));
        format!("{}{word}", if lacks_permission { "sh " } else { "" })
    });
    words.join(" ")
}

/// A build with `testing` in place of the goal `shipping`, and without goals for by-products.
pub fn with_test_goals(words: &[Word], shipping: &str, testing: &str) -> String {
    let testing = Word::literal(testing);
    let mut kept: Vec<&Word> = Vec::new();
    for word in words {
        let before = kept.last().map_or("", |last| &last.text);
        let may_be_value = signs::may_take_value(before);
        if word.text.starts_with('-') {
            kept.push(word);
        } else if word.text == testing.text || (word == shipping && before != "-x") {
            if !kept.iter().any(|earlier| earlier.text == testing.text) {
                kept.push(&testing);
            }
        } else if may_be_value || !is_by_product(&word.text) {
            kept.push(word);
        }
    }
    shell::join(kept)
}

fn is_by_product(goal: &str) -> bool {
    // `:report:test` is the test task of a module.
    let task = goal.rsplit(':').next().unwrap_or(goal);
    mentions(task, BY_PRODUCTS) && (!mentions(task, "test") || mentions(task, "report"))
}
