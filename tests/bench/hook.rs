//! How soon an agent's stop hook answers when nothing has changed, in a repo of 20,000 files.

use std::path::Path;
use std::time::Duration;
use std::{io, thread};

use crate::project::Project;
use crate::race::{Contender, Goal, Race};

pub const UNCHANGED: Race = Race {
    title: "A stop hook on an unchanged tree",
    rounds: 10,
    prepare,
};

fn prepare(dir: &Path) -> io::Result<Vec<Contender>> {
    let project = Project::new(dir.join("shop"))?;
    for number in 0..20_000 {
        project.file(
            &format!("src/{}/{number}.js", number / 100),
            number.to_string(),
        )?;
    }
    // Git reads a file again while it is no older than the index.
    thread::sleep(Duration::from_secs(1));
    project
        .file("regress.toml", "command = 'false'")?
        .commit()?;
    let script = |event: &str| {
        let (store, regress) = (dir.join("store"), env!("CARGO_BIN_EXE_regress"));
        let input = format!(r#"{{"hook_event_name":"{event}","session_id":"bench"}}"#);
        format!(
            "echo '{input}' | REGRESS_CACHE_DIR='{}' '{regress}' hook run",
            store.display()
        )
    };
    let shell = |name, event| {
        Contender::new(name, &project.dir, &["sh", "-c", &script(event)]).printing("{}")
    };
    Ok(vec![
        Contender::new("git status", &project.dir, &["git", "status", "--short"]),
        shell("a resumed session's start", "SessionStart"),
        shell("a stop", "Stop").goal(Goal::Time(Duration::from_millis(100))),
    ])
}
