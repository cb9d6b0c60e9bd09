//! The way from a command down to one of its runners.

use std::path::Path;

use crate::project::manifest::UNKNOWN;
use crate::runners::{Intent, PathPattern, Runner, RunnerCall, Step, StepKind, Via};

pub struct Route<'a> {
    /// From the whole command to the runner's own step.
    pub steps: Vec<&'a Step>,
    pub call: &'a RunnerCall,
    pub runner: &'static dyn Runner,
    own_paths: Vec<PathPattern<'a>>,
    /// The command also runs tests of that language through something that cannot be followed.
    has_opaque_rival: bool,
}

/// The routes that can be retraced: through no loop, condition or script file.
pub fn all(tree: &Step) -> Vec<Route<'_>> {
    let mut routes = into_scripts(tree);
    routes.retain(|route| !is_in_script(&route.steps));
    let mut opaque = Vec::from_iter(tree.runner_calls());
    opaque.retain(|call| !routes.iter().any(|route| std::ptr::eq(route.call, *call)));
    for route in &mut routes {
        let is_rival =
            |it: &&RunnerCall| it.language.is_none() || it.language == route.call.language;
        route.has_opaque_rival = opaque.iter().any(is_rival);
    }
    routes
}

/// Those of [`all`], and the ones that lead through script files.
pub fn into_scripts(tree: &Step) -> Vec<Route<'_>> {
    let mut routes = Vec::new();
    collect(tree, &mut Vec::new(), &mut routes);
    routes
}

/// A script file has state of its own, so its lines cannot be run apart from it.
pub fn is_in_script(steps: &[&Step]) -> bool {
    steps.iter().any(|step| step.via() == Some(Via::ScriptFile))
}

fn collect<'a>(step: &'a Step, above: &mut Vec<&'a Step>, routes: &mut Vec<Route<'a>>) {
    above.push(step);
    match &step.kind {
        StepKind::Tests(call)
            if call.command.scope.dir_is_known
                && call.intent != Intent::UpdateSnapshots
                && !step.source.contains(UNKNOWN) =>
        {
            let own_paths = call.roots().into_iter().map(PathPattern::new).collect();
            routes.extend(call.runner.map(|runner| Route {
                steps: above.clone(),
                call,
                runner,
                own_paths,
                has_opaque_rival: false,
            }));
        }
        StepKind::Wrapper(Via::Branches, _) => {}
        _ => step
            .children()
            .iter()
            .for_each(|child| collect(child, above, routes)),
    }
    above.pop();
}

impl Route<'_> {
    /// Whether the runner, as the command starts it, is pointed at `file`.
    pub fn selects(&self, file: &Path) -> bool {
        self.own_paths.iter().any(|pattern| pattern.matches(file))
    }

    /// Whether the runner can be given `file` although its own paths do not hold it.
    pub fn could_take_stray(&self, file: &Path) -> bool {
        let paths = &self.call.selection.paths;
        // Paths with another ending, or in a build folder, are compiled from such files.
        let is_compiled = |path: &std::path::PathBuf| {
            let has_other_ending = path.extension().is_some_and(|ending| {
                Some(ending) != file.extension()
                    && !ending.to_string_lossy().contains(['*', '{', '('])
            });
            let inside = path.strip_prefix(self.call.dir()).unwrap_or(path);
            let builds = ["dist", "build", "out", "lib"];
            has_other_ending || builds.iter().any(|folder| inside.starts_with(folder))
        };
        let is_in_package = self.steps.iter().any(|it| it.via() == Some(Via::FanOut));
        let is_outside = !file.starts_with(self.call.dir());
        !(self.has_opaque_rival || paths.iter().any(is_compiled) || (is_in_package && is_outside))
    }
}
