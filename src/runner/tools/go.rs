//! `go test`.

use super::{Intent, Profile, Runner};
use crate::runner::arguments::Arguments;
use crate::runner::{Call, Chore, Language, Selection};

#[derive(Debug)]
pub struct Go;

const PROFILE: Profile = Profile {
    valued: "-run -skip -bench -benchtime -fuzz -fuzztime -list -tags -count -timeout -parallel -p -cpu -shuffle -covermode -coverpkg \
        -coverprofile -cpuprofile -memprofile -ldflags -gcflags -mod -modfile -vet -exec -o -C --format -f --junitfile --jsonfile",
    filters: "-run -skip -short",
    extras: "-tags",
    watch: "--watch",
    update: "-update --update",
    idle: "-c -list -fuzz",
    ..Profile::new(
        Language::Go,
        &[
            "go test",
            "gotestsum",
            "go tool gotestsum",
            "gotest",
            "richgo test",
        ],
    )
};

impl Runner for Go {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn intent(&self, _call: &Call, arguments: &Arguments) -> Result<Intent, Chore> {
        // Beside `-bench`, a `-run` is there to keep the tests from running.
        if arguments.values("-run").last().is_some_and(|pattern| {
            matches!(pattern, "^$" | "NONE" | "-") || arguments.has("-bench")
        }) {
            return Err(Chore::Build);
        }
        PROFILE.intent_by_options(arguments)
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        let mut packages: Vec<&str> = arguments
            .operands()
            .map(|word| word.text.as_str())
            .collect();
        if packages.is_empty() && call.program() != "gotestsum" {
            packages.push(".");
        }
        // An import path or a computed list may be any package.
        let is_plain = call.scope.dir_is_known
            && packages
                .iter()
                .all(|package| package.starts_with('.') && !package.contains('$'));
        let files = |package: &&str| {
            call.scope.path(
                package
                    .strip_suffix("...")
                    .map_or(format!("{package}/*.go"), str::to_owned),
            )
        };
        Selection {
            paths: packages.iter().filter(|_| is_plain).map(files).collect(),
            stops_at_nested_projects: call.scope.dir_is_known
                && call.scope.path("go.mod").exists()
                && (is_plain || !call.scope.path("go.work").exists()),
            ..PROFILE.selection_by_options(call, arguments)
        }
    }

    fn tests_run(&self, line: &str) -> Option<u64> {
        let ran_none = line.ends_with("[no test files]") || line.ends_with("[no tests to run]");
        (ran_none || line.starts_with("ok ")).then_some(u64::from(!ran_none))
    }
}
