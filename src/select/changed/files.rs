//! What a changed file or variable means to a suite.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::cause::{Cause, Origin, WhyAll};
use super::code::{Reach, Sign};
use crate::base::files;
use crate::base::glob::Glob;
use crate::base::words::{has_name, lists};
use crate::source::language::{Language, is_prose, test_files};
use crate::source::parts::{CodeParts, Symbol, TopStatement, module_name};
use crate::store::uses::{self, Access, ChangedFile, FileContent, KnownFile, Use};
use crate::usecases::testmap::role::{self, Role};

const FOLDERS_OF_PROSE: &str = "docs doc .github .claude .vscode .idea .cursor";

/// The settings of git, editors, linters, images and hosted services, which no runner looks at.
const OF_OTHER_TOOLS: &str = ".gitignore .gitattributes .git-blame-ignore-revs .mailmap CODEOWNERS .editorconfig \
    .pre-commit-config.yaml .flake8 .pylintrc *ruff.toml *mypy.ini .eslint* eslint.config.* .prettier* prettier.config.* \
    .stylelint* biome.json* .markdownlint* .yamllint* Dockerfile Dockerfile.* .dockerignore .gitlab-ci.yml \
    .readthedocs.* mkdocs.yml *codecov.yml renovate.json";

/// A new file of these kinds is of no use until another one imports it.
const IMPORTED: &str = "vue svelte css scss sass less svg png jpg webp";

/// Whether `path`, relative to its repo, is for people to read. One in a folder of tests may be their data.
pub fn is_documentation(path: &Path) -> bool {
    let top = path.iter().next().unwrap_or_default();
    let is_among_prose = lists(FOLDERS_OF_PROSE, &top.to_string_lossy());
    Language::of(path).is_none()
        && !role::is_in_test_folder(path)
        && (is_prose(path) || is_among_prose)
}

pub fn follow_file(reach: &mut Reach, changed: &ChangedFile) -> Result<(), WhyAll> {
    use FileContent::{Absent, Folder, Link};
    let file = &reach.difference.files[changed.index];
    let (path, before, now) = (file.path(), changed.before, file.state.content);
    let owned = || path.to_owned();
    reach
        .hits
        .add(Use::path(Access::Listed, path), || Cause::Lists(owned()));
    if matches!((before, now), (Folder(_), Folder(_))) {
        return Ok(());
    }
    reach
        .hits
        .add(Use::path(Access::Read, path), || Cause::Reads(owned()));
    reach
        .hits
        .add(Use::path(Access::Probed, path), || Cause::LooksFor(owned()));
    if file.is_listed && (matches!(before, Link(_)) || matches!(now, Link(_))) {
        return Err(WhyAll::Unseen(owned()));
    }
    if file.is_listed && (before == Absent || now == Absent) {
        follow_new_or_gone(reach, changed.index, before == Absent)?;
    }
    let is_typescript = role::has_extension(path, "ts tsx mts cts");
    let is_typed = reach.usage.checks_types && is_typescript;
    if let (Some(old), Some(new)) = (file.code(), &changed.code) {
        let is_edited_outside = reach.follow_edit(changed.index, &old, new);
        let is_imported = reach.usage.file_index(path).is_none() || reach.is_imported(path);
        return match is_typed && is_edited_outside && is_imported {
            true => Err(WhyAll::Types(owned())),
            false => Ok(()),
        };
    }
    reach
        .hits
        .add(Use::path(Access::Loaded, path), || Cause::Loads(owned()));
    if is_typescript && before != Absent {
        reach.search_components_for(Sign::HasTypedProps, &Origin::Types(owned()));
    }
    if let Some(test_file) = owner_of_snapshots(path) {
        (reach.hits).add(Use::path(Access::Loaded, &test_file), || {
            Cause::Reads(owned())
        });
        return Ok(());
    }
    let is_used = || {
        [Access::Loaded, Access::Read]
            .iter()
            .any(|access| reach.usage.has(Use::path(*access, path)))
    };
    let is_settings = Role::of(path) == Role::Configuration;
    let is_for_python = reach.difference.language == Some(Language::Python);
    // Python reads nothing unseen but for its settings, which lie in the suite's folder or above it.
    let is_near = path.starts_with(reach.difference.folder)
        || path
            .parent()
            .is_some_and(|it| reach.difference.folder.starts_with(it));
    match Language::of(path) {
        _ if !file.is_listed || file.is_output => Ok(()),
        _ if is_for_python && !is_near && !reach.difference.prepares => Ok(()),
        _ if is_of_another_tool(path) && !reach.difference.prepares => Ok(()),
        _ if is_settings => Err(WhyAll::Settings(owned())),
        _ if is_typed && (before != Absent || path.to_string_lossy().ends_with(".d.ts")) => {
            Err(WhyAll::Types(owned()))
        }
        _ if is_used() || (reach.difference.spares_documentation && is_documentation(path)) => {
            Ok(())
        }
        Some(language @ (Language::Python | Language::JavaScript))
            if !reach.difference.prepares && !has_installed_copy(reach, path) =>
        {
            reach.reached.may_have_new_tests |=
                now != Absent && reach.difference.language.is_none_or(|it| it == language);
            Ok(())
        }
        None if before == Absent
            && role::has_extension(path, IMPORTED)
            && reach.difference.language == Some(Language::JavaScript)
            && !reach.difference.prepares =>
        {
            Ok(())
        }
        _ => Err(WhyAll::Unseen(owned())),
    }
}

/// One in a folder of tests may be their data.
fn is_of_another_tool(path: &Path) -> bool {
    static NAMES: LazyLock<Glob> = LazyLock::new(|| Glob::any_of(OF_OTHER_TOOLS.split(' ')));
    NAMES.is_match(&*files::name_of(path)) && !role::is_in_test_folder(path)
}

/// The test file whose snapshots Jest and Vitest keep in `path`.
fn owner_of_snapshots(path: &Path) -> Option<PathBuf> {
    let folder = path.parent().filter(|it| it.ends_with("__snapshots__"))?;
    let owner = folder.with_file_name(path.file_stem()?);
    (role::has_extension(path, "snap") && Language::of(&owner).is_some()).then_some(owner)
}

/// Which module a name leads to depends on which files there are.
fn follow_new_or_gone(reach: &mut Reach, index: usize, is_new: bool) -> Result<(), WhyAll> {
    let file = &reach.difference.files[index];
    let path = file.path();
    let origin = Origin::File(path.to_owned());
    let parent = path
        .parent()
        .filter(|it| !it.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    reach.hits.add(Use::path(Access::Listed, parent), || {
        Cause::Lists(parent.to_owned())
    });
    if is_documentation(path) && reach.difference.language == Some(Language::Python) {
        return Ok(());
    }
    reach.spread_to_all(Symbol::ANY_MODULE, &origin);
    reach.search_components_for(Sign::ImportsByPattern, &origin);
    let name = module_name(path);
    let is_python = Language::of(path) == Some(Language::Python);
    if is_new && (role::lies_in(path, "__mocks__") || (is_python && reach.may_shadow(path))) {
        return Err(WhyAll::Shadows(path.to_owned()));
    }
    // Python finds out that a module is gone only where it was loaded.
    if (is_new || !is_python) && Role::of(path) != Role::Configuration && !is_documentation(path) {
        reach.spread_to_importers(name, &origin);
    }
    // A new test file is loaded beside the others, whatever imports it.
    let may_be_tests =
        is_new && reach.usage.shares_state && test_files::is_test(path, Path::new(""));
    if let Some(code) = may_be_tests
        .then(|| reach.difference.reader.code(file))
        .flatten()
    {
        if code.statements.iter().any(TopStatement::is_bare_effect) {
            return Err(WhyAll::Unseen(path.to_owned()));
        }
        reach.follow_new_writes(index, &CodeParts::default(), &code);
    }
    Ok(())
}

/// Whether the tests load a copy of `path` that a launcher may install anew.
fn has_installed_copy(reach: &Reach, path: &Path) -> bool {
    let parts = Vec::from_iter(path.iter().filter(|it| *it != "src"));
    let end = PathBuf::from_iter(&parts[parts.len().saturating_sub(2)..]);
    (reach.difference.files.iter()).any(|it| !it.is_listed && it.path().ends_with(&end))
}

pub fn follow_variable(reach: &mut Reach, name: &str) -> Result<(), WhyAll> {
    let origin = Origin::Variable(name.to_owned());
    reach.spread_to_all(Symbol::name(name), &origin);
    reach.spread_to_definers(name, &origin);
    if uses::is_volatile(name) {
        return Ok(());
    }
    if uses::is_read_by_runtimes(name) {
        return Err(WhyAll::Variable(name.to_owned()));
    }
    reach.spread_to_all(Symbol::ANY_VARIABLE, &origin);
    // A library may read all variables that start with its name.
    let prefix = name
        .split_once('_')
        .map(|(start, _)| start)
        .filter(|it| it.len() > 2);
    let prefixes = prefix.iter().flat_map(|it| {
        ["\"", "'"].map(|quote| {
            [
                format!("{quote}{it}{quote}"),
                format!("{quote}{it}_{quote}"),
            ]
        })
    });
    let prefixes = Vec::from_iter(prefixes.flatten());
    let is_unparsed = |file: &&KnownFile| {
        !file.has_code() && (!file.is_listed || Role::of(file.path()) == Role::Configuration)
    };
    for file in reach.difference.files.iter().filter(is_unparsed) {
        let text = reach.difference.reader.text(file);
        if has_name(&text, name) || prefixes.iter().any(|it| text.contains(it)) {
            return Err(WhyAll::Variable(name.to_owned()));
        }
    }
    reach.search_data_for(name, origin);
    Ok(())
}
