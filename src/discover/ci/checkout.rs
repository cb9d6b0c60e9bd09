//! CI's names for the folder of the checkout, turned into paths that are right wherever the repo lies.

use std::path::{Path, PathBuf};

use super::CiScript;
use crate::base::files;
use crate::base::shell::{self, ShellItem, ShellNode};
use crate::base::words::mentions;

/// Stands for the repo's root until [`resolve`] has run. As an absolute path, it can be joined and entered.
pub const ROOT: &str = "/REGRESS_CHECKOUT";

const VARIABLES: [&str; 3] = [
    "GITHUB_WORKSPACE",
    "CI_PROJECT_DIR",
    "CIRCLE_WORKING_DIRECTORY",
];

/// Words in the names of variables that move a tool's own files into the checkout, for CI's cache.
const CACHES: &str = "cache home gopath gobin gocache gomodcache store opts";

/// Replaces each name for the root by the way there from the folder in which it is used.
pub fn resolve(script: &mut CiScript) {
    let start = files::normalize(&Path::new(ROOT).join(marked(&script.dir)));
    if script.dir.contains(ROOT) {
        script.dir = way(&start, Path::new(ROOT));
    }
    let mut last = start.clone();
    for reading in &mut script.readings {
        let text = marked(reading);
        let mut moves = vec![(0, start.clone())];
        if text.contains("cd ") {
            let items = shell::parse(&text).unwrap_or_default();
            track(&items, &text, &mut start.clone(), &mut moves);
        }
        *reading = filled(&text, &moves);
        last = moves.pop().map_or(last, |(_, dir)| dir);
    }
    (script.env).retain(|(name, value)| !(marked(value).contains(ROOT) && mentions(name, CACHES)));
    // A script mostly enters its folder first, and then starts what reads the variables.
    for (_, value) in &mut script.env {
        *value = filled(&marked(value), &[(0, last.clone())]);
    }
}

fn marked(text: &str) -> String {
    VARIABLES.iter().fold(text.to_owned(), |text, name| {
        (text.replace(&format!("${{{name}}}"), ROOT)).replace(&format!("${name}"), ROOT)
    })
}

/// Adds to `moves` the offset in `text` of each command of `items`, with the folder that it starts in.
fn track(items: &[ShellItem], text: &str, dir: &mut PathBuf, moves: &mut Vec<(usize, PathBuf)>) {
    for item in items {
        match &item.node {
            ShellNode::Simple(simple) => {
                let from = moves.last().map_or(0, |(at, _)| *at);
                let head = item.source.split(['\\', '\n']).next().unwrap_or_default();
                let found = text[from..].match_indices(head.trim_end());
                let mut offsets = found.map(|(at, _)| from + at);
                let next = offsets.find(|at| *at > from || moves.len() == 1);
                moves.extend(next.map(|at| (at, dir.clone())));
                if let [program, target] = &simple.words[..]
                    && program == "cd"
                {
                    *dir = files::normalize(&dir.join(&target.text));
                }
            }
            ShellNode::Subshell(inner) => track(inner, text, &mut dir.clone(), moves),
            ShellNode::Group(inner) | ShellNode::Branches(inner) => track(inner, text, dir, moves),
        }
    }
}

fn filled(text: &str, moves: &[(usize, PathBuf)]) -> String {
    let (mut filled, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(ROOT) {
        let (_, dir) = &moves[moves.partition_point(|(start, _)| *start <= at) - 1];
        filled.push_str(&text[done..at]);
        // From outside the checkout, the way back is known only to CI.
        filled.push_str(&match dir.starts_with(ROOT) {
            true => way(Path::new(ROOT), dir),
            false => format!("${{{}}}", VARIABLES[0]),
        });
        done = at + ROOT.len();
    }
    filled + &text[done..]
}

fn way(to: &Path, from: &Path) -> String {
    files::relative(to, from).to_string_lossy().into_owned()
}
