//! The tests that use a source file.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::test_files::{code_in, run_by};
use crate::base::files;
use crate::base::words::has_name;
use crate::model::target::{Target, TestName};
use crate::plan::{Basis, Job, dependents};
use crate::source::parts::{StatementKind, Symbol, module_name};
use crate::store::Store;
use crate::store::uses::{Access, KnownFile, RecordedTest, Use, Uses};

/// The tests of `job` that use any of `sources`, which are files or folders. `None` if no record says.
pub fn users_of(job: &Job, sources: &[PathBuf]) -> Option<Vec<Target>> {
    let basis = Basis::new(Store::open()?, &job.suite, &[]);
    let (record, root) = (basis.stored()?, &basis.root);
    let usage = record.usage.as_ref()?;
    let is_asked = |file: &&KnownFile| {
        sources
            .iter()
            .any(|it| root.join(file.path()).starts_with(it))
    };
    let asked = Vec::from_iter(record.files.iter().filter(is_asked));
    let signs = signs_of_use(&asked, &record.files);
    let has_sign = |uses: &Uses| uses.iter().any(|it| signs.contains(&it));

    let mut targets = BTreeSet::new();
    for file in usage
        .test_files
        .iter()
        .filter(|it| root.join(&it.path).is_file())
    {
        let whole = Target::whole(root.join(&file.path));
        let users = Vec::from_iter(file.tests.iter().filter(|it| has_sign(&it.uses)));
        let is_edited = || {
            KnownFile::find(&record.files, Path::new(&file.path))
                .is_none_or(|it| !record.files[it].is_the_same_in(root))
        };
        // A test that follows another may fail alone.
        let can_run_alone =
            |test: &&RecordedTest| test.name.contains("::") && test.after.iter().len() == 0;
        if has_sign(&file.loading)
            || (!users.is_empty()
                && (users.len() == file.tests.len()
                    || !users.iter().all(can_run_alone)
                    || is_edited()))
        {
            targets.insert(whole);
        } else {
            let named = |test: &RecordedTest| TestName {
                identity: test.name.clone(),
                selector: Some(test.name.clone()),
            };
            targets.extend(users.into_iter().map(|test| Target {
                test: Some(named(test)),
                ..whole.clone()
            }));
        }
    }
    // The record cannot speak for a test file that has been written since.
    let is_unrecorded = |file: &PathBuf| {
        KnownFile::find(&record.files, &files::relative(file, root))
            .is_none_or(|it| !record.files[it].is_the_same_in(root))
    };
    let names_source = |file: &PathBuf| {
        sources
            .iter()
            .any(|it| has_name(&files::text_or_empty(file), module_name(it)))
    };
    let written = Vec::from_iter(
        code_in(root)
            .into_iter()
            .filter(|it| is_unrecorded(it) && names_source(it)),
    );
    targets.extend(
        run_by(&job.suite, &Default::default(), &written)
            .into_iter()
            .map(Target::whole),
    );
    // A file that only runs while others are loaded, or that nothing is seen to use, may concern any test.
    (!targets.is_empty()).then(|| targets.into_iter().collect())
}

/// What of `job` tests the packages that hold or use `sources`. `None` if all of it must run.
pub fn packages_using(job: &Job, sources: &[PathBuf]) -> Option<Vec<Job>> {
    let files = sources.iter().flat_map(|it| match it.is_dir() {
        true => code_in(it),
        false => vec![it.clone()],
    });
    let files = Some(BTreeSet::from_iter(files)).filter(|it| !it.is_empty())?;
    dependents(job, &files)
}

/// Reading or loading one of the `asked` files, running its functions, or running those that mention its values.
fn signs_of_use(asked: &[&KnownFile], all: &[KnownFile]) -> HashSet<Use> {
    let (mut signs, mut names) = (HashSet::new(), Vec::new());
    for file in asked {
        signs.extend([Access::Loaded, Access::Read].map(|access| Use::path(access, file.path())));
        let code = file.code().unwrap_or_default();
        signs.extend(
            code.functions
                .iter()
                .map(|it| Use::function(file.path(), it.key)),
        );
        let values = code.statements.iter().filter(|it| {
            it.owner.is_none() && !matches!(it.kind, StatementKind::Import | StatementKind::Head)
        });
        let module = Symbol::module(module_name(file.path()));
        names.extend(
            values
                .flat_map(|it| &it.defines)
                .map(|name| (module, Symbol::name(name))),
        );
    }
    for (file, code) in all
        .iter()
        .filter(|_| !names.is_empty())
        .filter_map(|it| Some((it, it.code()?)))
    {
        let imported = Vec::from_iter(
            names
                .iter()
                .filter(|(module, _)| code.mentions().any(|it| it.has(*module))),
        );
        let users = code
            .functions
            .iter()
            .filter(|it| imported.iter().any(|(_, name)| it.mentions.has(*name)));
        signs.extend(users.map(|it| Use::function(file.path(), it.key)));
    }
    signs
}
