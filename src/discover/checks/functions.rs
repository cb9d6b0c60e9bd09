//! Shell functions, whose calls make sense only beside their definitions.

use std::collections::BTreeMap;

use crate::base::error::InputError;
use crate::base::shell::{self, ShellItem, ShellNode, Simple, Word};
use crate::command::Follower;
use crate::runners::{NonTestCommand, Step, StepKind, Via};

/// Which of its arguments a function runs as a command.
#[derive(Clone, Copy)]
enum Forwarded {
    Nothing,
    /// All that are left after so many `shift`s.
    After(usize),
    Last,
}

/// Marks each call of a function that `tree` defines, and puts the command that it is given below it.
pub fn resolve(tree: &mut Step, follower: &mut Follower) -> Result<(), InputError> {
    let definitions = (tree.walk())
        .filter_map(|step| Some((defined_by(step)?.to_owned(), forwarded(&step.source))));
    let functions: BTreeMap<String, Forwarded> = definitions.collect();
    if functions.is_empty() {
        return Ok(());
    }
    mark(tree, false, &functions, follower)
}

fn mark(
    step: &mut Step,
    is_in_function: bool,
    functions: &BTreeMap<String, Forwarded>,
    follower: &mut Follower,
) -> Result<(), InputError> {
    let is_in_function = is_in_function || defined_by(step).is_some();
    if let StepKind::Wrapper(_, steps) = &mut step.kind {
        return (steps.iter_mut())
            .try_for_each(|step| mark(step, is_in_function, functions, follower));
    }
    let items = shell::parse(&step.source).unwrap_or_default();
    let Some(simple) = items.first().and_then(ShellItem::simple) else {
        return Ok(());
    };
    let Some((program, arguments)) = simple.words.split_first() else {
        return Ok(());
    };
    if let Some(forwarded) = functions.get(&program.text) {
        let command = match *forwarded {
            Forwarded::Nothing => String::new(),
            Forwarded::After(shifts) => command_of(arguments.get(shifts..).unwrap_or_default()),
            Forwarded::Last => command_of(&arguments[arguments.len().saturating_sub(1)..]),
        };
        let given = follower.follow(&command, &step.scope.dir)?;
        step.kind = StepKind::Wrapper(Via::Function, given.children().to_vec());
    } else if is_in_function && runs_an_argument(simple) {
        // What it runs stands below each call.
        step.kind = StepKind::NonTest(NonTestCommand::Idle);
    }
    Ok(())
}

fn command_of(words: &[Word]) -> String {
    match words {
        [whole] => whole.text.clone(),
        _ => shell::join(words),
    }
}

fn runs_an_argument(simple: &Simple) -> bool {
    let mut words = simple.words.iter().skip_while(|word| *word == "eval");
    let name = words.next().and_then(|word| word.text.strip_prefix('$'));
    name.is_some_and(|name| {
        ["@", "*", "1", "2", "cmd", "command"].contains(&name.trim_matches(['{', '}']))
    })
}

fn forwarded(definition: &str) -> Forwarded {
    fn forwards(item: &ShellItem) -> bool {
        match &item.node {
            ShellNode::Simple(simple) => runs_an_argument(simple),
            ShellNode::Subshell(inner) | ShellNode::Group(inner) | ShellNode::Branches(inner) => {
                inner.iter().any(forwards)
            }
        }
    }
    let mut texts = shell::substitutions(definition)
        .into_iter()
        .chain([definition]);
    if !texts.any(|text| shell::parse(text).unwrap_or_default().iter().any(forwards)) {
        Forwarded::Nothing
    } else if definition.contains("$@") || definition.contains("$*") {
        let words = definition.split([' ', ';', '\n', '\t']);
        Forwarded::After(words.filter(|word| *word == "shift").count())
    } else {
        Forwarded::Last
    }
}

/// The name of the function that `step` defines.
pub fn defined_by(step: &Step) -> Option<&str> {
    let header = step.source.split('{').next()?.trim_end();
    let is_definition = matches!(step.kind, StepKind::Wrapper(Via::Branches, _))
        && (header.ends_with("()") || header.starts_with("function "));
    is_definition.then(|| {
        header
            .trim_start_matches("function ")
            .trim_end_matches("()")
            .trim()
    })
}

/// Whether `step` calls a function of the script that it stands in.
pub fn is_called_by(step: &Step) -> bool {
    match &step.kind {
        StepKind::Wrapper(Via::Function, _) => true,
        StepKind::Wrapper(Via::Branches | Via::Sequence | Via::Substitution, steps) => {
            steps.iter().any(is_called_by)
        }
        _ => false,
    }
}
