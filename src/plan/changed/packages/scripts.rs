//! JavaScript workspaces, in which each package has its own script and runner.

use std::path::Path;

use super::choice::Choice;
use super::{ExplainedCut, Repo};
use crate::base::files;
use crate::command::Cut;
use crate::command::wrappers::fan_out_filter;
use crate::project::manifest::tasks::TaskRunner;
use crate::runners::workspace::{Product, Workspace};
use crate::runners::{RunnerCall, Step, javascript};
use crate::source::language::Language;

/// For a runner that is started in one package of a JavaScript workspace.
pub fn cut_of_package_call<'a>(call: &RunnerCall, repo: &Repo) -> Option<ExplainedCut<'a>> {
    let mut workspace = javascript::workspace::read(call.dir(), &repo.listed)?;
    let own = workspace.around(call.dir())?;
    if !stays_in(call, &workspace.packages[own].dir) {
        return None;
    }
    mark_tested(&mut workspace, call.dir());
    let choice = Choice::of(&workspace, None, repo)?;
    let cut = (choice.packages().is_empty()).then(|| Cut::Only(Vec::new()));
    Some((cut, choice.reasons()))
}

/// For one script in many packages.
pub fn cut_of_fan_out<'a>(step: &'a Step, repo: &Repo) -> Option<ExplainedCut<'a>> {
    let mut workspace = javascript::workspace::read(&step.scope.dir, &repo.listed)?;
    for package in &mut workspace.packages {
        // A task runner also builds those that have no such script.
        package.is_tested = TaskRunner::named_in(&step.source).is_some();
        let own = step
            .children()
            .iter()
            .filter(|it| it.scope.dir == package.dir);
        for child in own {
            package.is_tested = true;
            if fan_out_filter::builds(child) {
                package.product = Product::Library;
            }
            // A linter may read its documents too.
            if child.does(|it| it.is_check()) {
                package.settings.push_str("./\n");
            }
            let is_usual = |call: &RunnerCall| {
                call.language.is_none_or(|it| it == Language::JavaScript) && !call.is_end_to_end()
            };
            // The graph is not that of another language, and does not know what a browser is pointed at.
            if !child.runner_calls().all(is_usual) {
                package.settings.push_str(&way_up(&package.dir, &repo.root));
            }
        }
    }
    let choice = Choice::of(&workspace, None, repo)?.if_partial()?;
    let cut = fan_out_filter::cut(step, &workspace, &choice.in_order())?;
    Some((Some(cut), choice.reasons()))
}

/// A line of settings by which the package in `dir` names the whole repo.
fn way_up(dir: &Path, root: &Path) -> String {
    format!("{}/\n", files::relative(root, dir).display())
}

/// Whether nothing in `call` leads out of `dir`. A browser may be pointed at any package.
fn stays_in(call: &RunnerCall, dir: &Path) -> bool {
    call.roots().iter().all(|path| path.starts_with(dir))
        && !call.is_end_to_end()
        && !(call.command.words.iter()).any(|word| word.expands || word.text.contains(".."))
}

/// A runner also finds the tests of packages that are nested in its own.
fn mark_tested(workspace: &mut Workspace, dir: &Path) {
    let own = workspace.around(dir);
    for (at, package) in workspace.packages.iter_mut().enumerate() {
        package.is_tested = Some(at) == own || package.dir.starts_with(dir);
    }
}
