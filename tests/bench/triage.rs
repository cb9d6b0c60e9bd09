//! What `--base` costs beside a plain run: 10 files for `node --test`, each of which takes 100 ms.

use std::io;
use std::path::Path;

use crate::project::Project;
use crate::race::{Contender, Goal, Race};

pub const BASE: Race = Race {
    title: "Triage with --base",
    rounds: 3,
    prepare,
};

fn prepare(dir: &Path) -> io::Result<Vec<Contender>> {
    const GREEN: &str = "green";
    const RED: &str = "one failure";
    let (green, red) = (dir.join("green"), dir.join("red"));
    changed_to(&green, -1)?;
    changed_to(&red, 7)?;
    let (plain, with_base) = (&["full"], &["full", "--base", "main"]);
    Ok(vec![
        Contender::regress(GREEN, &green, plain, "Gate result: PASS"),
        Contender::regress("green, --base", &green, with_base, "Gate result: PASS")
            .goal(Goal::Beside(GREEN)),
        Contender::regress(RED, &red, plain, "Gate result: FAIL").failing(),
        Contender::regress("one failure, --base", &red, with_base, "passes at the base")
            .failing()
            .goal(Goal::Beside(RED)),
    ])
}

/// A committed green suite, and an uncommitted change that breaks the test with this number.
fn changed_to(dir: &Path, broken: i32) -> io::Result<()> {
    let project = Project::new(dir.to_owned())?;
    for number in 0..10 {
        let check = format!("require('assert').notEqual(require('./rules').broken, {number})");
        let test = format!(
            "require('node:test')('holds', async () => {{ await require('timers/promises').setTimeout(100); {check}; }});"
        );
        project.file(&format!("{number}.test.js"), test)?;
    }
    project
        .file("regress.toml", "command = 'node --test'")?
        .file("rules.js", "exports.broken = null;")?
        .commit()?
        .file("rules.js", format!("exports.broken = {broken};"))
        .map(drop)
}
