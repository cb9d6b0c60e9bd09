//! Cuts down some steps of a command, and keeps all the others in their order.

use std::collections::BTreeMap;
use std::ptr;

use super::divide::only_checks_sources;
use super::{LONGEST_COMMAND, NarrowRun, ShellCommand, rebuild};
use crate::base::shell::{self, Joint, Word};
use crate::runners::{NonTestCommand, Step, StepKind, Via, coverage};

/// What becomes of a step that runs tests.
pub enum Cut<'a> {
    /// Just these of its children run, in this order. With none, the step is gone.
    Only(Vec<&'a Step>),
    /// The runner is started with these words.
    Call(Vec<Word>),
    /// The step gets these further arguments.
    Append(Vec<String>),
}

impl ShellCommand {
    /// The calls of runners and the fan-outs with tests that can be cut, and the other steps that prepare for them.
    ///
    /// `None` if a step does what cannot be known, or may need what all the tests leave behind.
    pub fn cuttable_steps(&self) -> Option<(Vec<&Step>, Vec<&Step>)> {
        let (mut tests, mut others) = (Vec::new(), Vec::new());
        collect(self.tree()?, &mut tests, &mut others)?;
        Some((tests, others))
    }

    /// The command with `cuts` made to some of [`Self::cuttable_steps`]. It is empty if no step is left.
    pub fn cut(&self, cuts: &[(&Step, Cut)]) -> Option<NarrowRun> {
        let routes = self.routes();
        let mut replaced = Vec::new();
        for (step, cut) in cuts {
            let written = |source: String, scope| Step::new(source, scope, step.kind.clone());
            replaced.push(match cut {
                Cut::Only(children) => (*step, children.iter().copied().cloned().collect()),
                Cut::Append(words) => {
                    let added = shell::join(&Vec::from_iter(Word::literals(words)));
                    let text = format!("{} {added}", step.source.trim_end());
                    (*step, vec![written(text, &step.scope)])
                }
                Cut::Call(words) => {
                    let is_own = |last: &&Step| ptr::eq(*last, *step);
                    let route = routes
                        .iter()
                        .find(|it| it.steps.last().is_some_and(is_own))?;
                    let own = || {
                        (
                            route.steps.len() - 1,
                            shell::join(words),
                            &route.call.command.scope,
                        )
                    };
                    let (depth, text, scope) =
                        rebuild::appended(route, 0, words).unwrap_or_else(own);
                    (route.steps[depth], vec![written(text, scope)])
                }
            });
        }
        let steps = flattened(self.tree()?, &replaced);
        let (mut commands, mut secrets) = (Vec::new(), BTreeMap::new());
        for step in &steps {
            let run = rebuild::alone(&[], step, self.real_dir())?;
            secrets.extend(run.secrets);
            let needs_own_shell = steps.len() > 1 && !shell::is_plain_command(&run.command);
            commands.push(rebuild::subshell_if(needs_own_shell, &run.command));
        }
        let run = NarrowRun {
            command: commands.join(" && "),
            dir: self.real_dir().to_owned(),
            secrets,
            ..NarrowRun::default()
        };
        (run.command.len() <= LONGEST_COMMAND).then_some(run)
    }
}

fn collect<'a>(
    step: &'a Step,
    tests: &mut Vec<&'a Step>,
    others: &mut Vec<&'a Step>,
) -> Option<()> {
    let is_tied = matches!(step.then, Joint::Pipe | Joint::Or | Joint::Background);
    if is_tied || step.hidden_by.is_some() || !step.scope.dir_is_known {
        return None;
    }
    match &step.kind {
        StepKind::Tests(call) => tests.extend((!coverage::has_threshold(call)).then_some(step)),
        StepKind::Wrapper(Via::FanOut, _) if step.runs_tests() => tests.push(step),
        _ if only_checks_sources(step) => {}
        StepKind::Wrapper(Via::Sequence | Via::Script | Via::Recipe { .. }, children) => {
            for child in children {
                collect(child, tests, others)?;
            }
        }
        // One after the other they do the same, unless one of them serves the rest.
        StepKind::Wrapper(Via::Parallel, children) => {
            for child in children {
                (child.runs_tests() || only_checks_sources(child)).then_some(())?;
                collect(child, tests, others)?;
            }
        }
        _ if !tests.is_empty() => return None,
        // Each package's script works on that package.
        StepKind::Wrapper(Via::FanOut, _) => {}
        StepKind::NonTest(
            NonTestCommand::Build | NonTestCommand::Housekeeping | NonTestCommand::Idle,
        ) => others.push(step),
        _ => return None,
    }
    Some(())
}

/// The largest steps that together do what `step` does once the `replaced` ones have made way.
fn flattened<'a>(step: &'a Step, replaced: &'a [(&Step, Vec<Step>)]) -> Vec<&'a Step> {
    let instead = |step| replaced.iter().find(|(old, _)| ptr::eq(*old, step));
    if let Some((_, new)) = instead(step) {
        new.iter().collect()
    } else if step.walk().any(|below| instead(below).is_some()) {
        let children = step.children().iter();
        children.flat_map(|it| flattened(it, replaced)).collect()
    } else {
        Vec::from_iter((!rebuild::only_prints(step)).then_some(step))
    }
}
