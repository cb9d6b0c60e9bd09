//! Keeps the secrets in a command out of a new strategy.

use itertools::Itertools;

use crate::base::secrets::looks_secret;
use crate::base::shell::{self, ShellItem, ShellNode, Word};
use crate::base::words::mentions;
use crate::model::note::Note;
use crate::project::strategy::Row;

/// The strategy is committed, so its command reads each secret from a variable that is a prerequisite.
pub fn leave_out(row: &mut Row, note: &dyn Fn(Note)) {
    let Some(command) = &mut row.command else {
        return;
    };
    let items = shell::parse(command).unwrap_or_default();
    for Secret(written, lead, name) in secrets_in(&items) {
        let names = &mut row.prerequisites.env_vars;
        if !command.contains(&written) {
            continue;
        }
        let name = name.unwrap_or_else(|| format!("TEST_SECRET_{}", names.len() + 1));
        *command = command.replace(&written, &format!("{lead}\"${name}\""));
        note(Note::new(format!(
            "The command holds a secret, which is not written to the strategy. Set {name} instead."
        )));
        names.extend((!names.contains(&name)).then_some(name));
    }
}

/// A word that holds a secret: as it is written, what stands before the value (`API_TOKEN=`), and the variable that it sets.
struct Secret(String, String, Option<String>);

fn secrets_in(items: &[ShellItem]) -> Vec<Secret> {
    let of_variable = |(name, value): &(String, Word), written: String| {
        let is_secret = !value.expands && !value.text.is_empty() && looks_secret(name, &value.text);
        is_secret.then(|| Secret(written, format!("{name}="), Some(name.clone())))
    };
    let mut secrets = Vec::new();
    for item in items {
        let simple = match &item.node {
            ShellNode::Simple(simple) => simple,
            ShellNode::Subshell(inner) | ShellNode::Group(inner) | ShellNode::Branches(inner) => {
                secrets.extend(secrets_in(inner));
                continue;
            }
        };
        for set @ (name, value) in &simple.assignments {
            secrets.extend(of_variable(set, format!("{name}={}", value.raw)));
        }
        for (before, word) in simple.words.iter().tuple_windows() {
            let (option, value) = (word.text.split_once('='))
                .filter(|(option, _)| option.starts_with('-'))
                .unwrap_or((&before.text, &word.text));
            let is_named_so = option.starts_with("--")
                && !value.starts_with('-')
                && mentions(option, "token password secret");
            if let Some(set) = word.assignment() {
                secrets.extend(of_variable(&set, word.raw.clone()));
            } else if !word.expands && (is_named_so || looks_secret("", &word.text)) {
                secrets.push(if value == word.text {
                    let lead = format!("{} ", before.raw);
                    Secret(format!("{lead}{}", word.raw), lead, None)
                } else {
                    Secret(word.raw.clone(), format!("{option}="), None)
                });
            }
        }
    }
    secrets
}
