//! Whether the commands after a failed one can still make the script fail.

use crate::shell::{Item, Joint, Node};
use crate::words::{lists, mentions};

/// Far enough for any real chain, and it keeps a script of a million commands linear.
pub const LOOKAHEAD: usize = 64;

/// Whether the first of `items`, which `joint` joins to a failed command, may pass that failure on.
///
/// `is_followed` says that [`may_fail`] is true of what comes after the list that holds them.
pub fn is_kept(joint: Joint, items: &[Item], is_followed: bool) -> bool {
    let Some((next, later)) = items.split_first() else {
        return true;
    };
    if !always_succeeds(next) {
        return leaves(next) || reads_status(next);
    }
    // A status that is put aside counts only if a later command can act on it.
    (joint == Joint::Or || reads_status(next)) && stores(next) && (is_followed || may_fail(later))
}

pub fn may_fail(items: &[Item]) -> bool {
    items.len() > LOOKAHEAD || !items.iter().all(always_succeeds)
}

/// Whether `item` has a word for ending with a failure.
pub fn leaves(item: &Item) -> bool {
    mentions(&item.source, "exit return false die fail abort fatal")
}

fn reads_status(item: &Item) -> bool {
    item.source.contains("$?") || item.source.contains("PIPESTATUS")
}

fn starts(item: &Item, programs: &str) -> bool {
    let program = item.simple().and_then(|simple| simple.words.first());
    program.is_some_and(|program| lists(programs, &program.text))
}

fn assigns(item: &Item) -> bool {
    item.simple().is_some_and(|simple| simple.words.is_empty())
        || starts(item, "export local readonly declare")
}

fn always_succeeds(item: &Item) -> bool {
    match &item.node {
        Node::Simple(_) => {
            assigns(item) || starts(item, "echo printf true :") || item.source == "exit 0"
        }
        Node::Subshell(items) | Node::Group(items) => items.iter().all(always_succeeds),
        Node::Branches(items) => {
            let is_condition =
                |item: &Item| starts(item, "[ [[ test") && item.then == Joint::Sequence;
            items.last().is_some_and(always_succeeds)
                && (items.iter()).all(|item| is_condition(item) || always_succeeds(item))
        }
    }
}

/// Whether `item` sets a variable, or writes the status to a file.
fn stores(item: &Item) -> bool {
    match &item.node {
        Node::Simple(_) => {
            assigns(item) || (reads_status(item) && item.source.replace(">&2", "").contains('>'))
        }
        Node::Subshell(items) | Node::Group(items) | Node::Branches(items) => {
            items.iter().any(stores)
        }
    }
}
