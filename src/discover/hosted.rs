//! Tests that a tool runs in an environment which it builds first: Docker, Nix or Earthly.

use super::credit;
use crate::base::words::mentions;
use crate::base::{files, shell};
use crate::command::{own_tests, promises_tests};
use crate::runners::{NonTestCommand, ProgramCall, RunnerCall, Step, StepKind, signs};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum HostTool {
    #[error("Docker")]
    Docker,
    #[error("Nix")]
    Nix,
    #[error("Earthly")]
    Earthly,
}

/// Options whose values may say "test" of a call that runs none, as in `--name test-db`.
const DOCKER_VALUED: &str = "-f --file -p --project-name --name -e --env --env-file -v --volume -w --workdir --network -t --tag --profile";

impl HostTool {
    fn named(program: &str) -> Option<Self> {
        match program {
            "docker" | "docker-compose" | "podman" | "podman-compose" => Some(Self::Docker),
            "nix" | "nix-shell" | "nix-build" => Some(Self::Nix),
            "earthly" | "earth" => Some(Self::Earthly),
            _ => None,
        }
    }

    /// The tool in which `call` runs its tests, by itself or in the shell script that it is.
    pub fn of(call: &RunnerCall) -> Option<Self> {
        let in_script = || {
            let script = credit::own_file(call).filter(|_| call.runner.is_none())?;
            let items = shell::parse(&files::text_or_empty(&script))?;
            let mut lines = items.iter().filter_map(shell::ShellItem::simple);
            lines.find_map(|line| {
                Self::testing(&ProgramCall {
                    words: line.words.clone(),
                    scope: call.command.scope.clone(),
                })
            })
        };
        Self::named(call.command.program()).or_else(in_script)
    }

    /// The tool that `call` starts, if its words show that it is for tests.
    fn testing(call: &ProgramCall) -> Option<Self> {
        let tool = Self::named(call.program())?;
        let arguments = call.parse(1, DOCKER_VALUED);
        let operands = arguments.operands().map(|word| word.text.as_str());
        let commands = operands.chain(arguments.values("--target --exit-code-from"));
        let says_tests = { commands }.flat_map(str::split_whitespace).any(|word| {
            let name = word.rsplit('/').next().unwrap_or(word);
            let is_a_tool = signs::is_runner(name) || mentions(name, "rspec phpunit");
            !word.contains("://") && (promises_tests(name) || is_a_tool)
        });
        let runs_them = match tool {
            Self::Docker => {
                let waits = arguments.has("--exit-code-from --abort-on-container-exit --target");
                says_tests && (waits || call.has("run exec")) && !arguments.has("-d --detach")
            }
            Self::Nix => says_tests || call.starts_with("nix flake check").is_some(),
            Self::Earthly => says_tests,
        };
        runs_them.then_some(tool)
    }
}

/// Takes each call of such a tool for a suite, where its words show one.
pub fn reveal(step: &mut Step) {
    match &mut step.kind {
        StepKind::Wrapper(_, steps) => steps.iter_mut().for_each(reveal),
        StepKind::Unknown(_)
        | StepKind::NonTest(NonTestCommand::Provision | NonTestCommand::Build)
            if (step.source.split(' ')).any(|word| HostTool::named(word).is_some()) =>
        {
            let items = shell::parse(&step.source).unwrap_or_default();
            let call = ProgramCall {
                words: (items.first().and_then(shell::ShellItem::simple))
                    .map_or_else(Vec::new, |simple| simple.words.clone()),
                scope: step.scope.clone(),
            };
            if HostTool::testing(&call).is_some() {
                step.kind = own_tests(call);
            }
        }
        _ => {}
    }
}

/// The targets of an Earthfile, given its text.
pub fn earthly_targets(text: &str) -> impl Iterator<Item = &str> {
    let heads = text
        .lines()
        .filter_map(|it| it.trim_end().strip_suffix(':'));
    heads.filter(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
}
