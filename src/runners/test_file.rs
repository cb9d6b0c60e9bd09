//! A test file, and whether a call of a runner gets to it.

use std::path::{Path, PathBuf};

use super::{RunnerCall, javascript};
use crate::base::files;
use crate::base::words::has_name;
use crate::source::language::Language;

#[derive(Debug, Clone)]
pub struct TestFile {
    pub path: PathBuf,
    pub language: Language,
    /// The nearest folder with a manifest for its language, or from which it runs without one.
    pub project: Option<PathBuf>,
    pub end_to_end: bool,
    /// The name of the one runner of JavaScript that it imports.
    pub written_for: Option<&'static str>,
}

pub type FileFilter<'a> = Box<dyn Fn(&TestFile) -> bool + 'a>;

impl TestFile {
    /// With what its imports tell of it.
    pub fn read(path: &Path, language: Language) -> Self {
        let is_javascript = language == Language::JavaScript;
        let runner = is_javascript
            .then(|| javascript::imported_runner(path))
            .flatten();
        Self {
            path: path.to_owned(),
            language,
            project: None,
            end_to_end: runner.is_some_and(|runner| runner.end_to_end),
            written_for: runner.map(|runner| runner.name()),
        }
    }

    pub fn ends_with(&self, ending: &str) -> bool {
        self.path.to_string_lossy().ends_with(ending)
    }

    /// Whether it imports the runner of `call`.
    pub fn imports(&self, call: &RunnerCall) -> bool {
        let text = files::text_or_empty(&self.path);
        let mut imports = call.runner.iter().flat_map(|it| it.profile().imports);
        imports.any(|import| text.contains(import))
    }
}

impl RunnerCall {
    pub fn may_run(&self, language: Language) -> bool {
        self.language.is_none_or(|own| own == language)
            || (self.runner).is_some_and(|it| it.profile().runs_any_language)
    }

    /// The project of `file`, if that lies below the call's folder.
    pub fn nested_project<'a>(&self, file: &'a TestFile) -> Option<&'a Path> {
        (file.project.as_deref()).filter(|project| !self.command.scope.dir.starts_with(project))
    }

    /// Whether nothing on its command line keeps it from `file`, which lies under its paths.
    pub fn reaches(&self, file: &TestFile) -> bool {
        let selection = &self.selection;
        let is_skipped = selection
            .skipped_endings
            .iter()
            .any(|ending| file.ends_with(ending));
        // A runner with no paths is configured to leave another runner's end-to-end tests alone.
        let is_another_runners = file.end_to_end != self.is_end_to_end()
            && selection.paths.is_empty()
            && (self.runner).is_some_and(|it| file.written_for != Some(it.profile().name()))
            && file.language == Language::JavaScript;
        let is_beyond = selection.stops_at_nested_projects && self.nested_project(file).is_some();
        let is_off = || {
            self.runner
                .is_some_and(|runner| runner.switches_off(self, &file.path))
        };
        !(is_skipped || is_another_runners || is_beyond || is_off())
    }

    /// The folders from `project`, which is nested in the call's folder, up to just below that.
    pub fn way_to<'a>(&'a self, project: &'a Path) -> impl Iterator<Item = &'a Path> {
        project
            .ancestors()
            .take_while(|folder| *folder != self.command.scope.dir)
    }

    /// Whether its command line, or one of the `settings` files in its folder, names the top folder of `project`.
    pub fn names(&self, project: &Path, settings: &[&str]) -> bool {
        let dir = &self.command.scope.dir;
        let inside = files::relative(project, dir);
        let top = inside.iter().next().unwrap_or_default().to_string_lossy();
        let texts = settings
            .iter()
            .map(|name| files::text_or_empty(&dir.join(name)));
        texts
            .chain([self.command.text()])
            .any(|text| has_name(&text, &top))
    }
}

/// `pattern`, which is relative to `dir`, as a glob for absolute paths.
pub fn glob_in(dir: &Path, pattern: &str) -> String {
    let (fixed, rest) = crate::base::glob::split(Path::new(pattern));
    let base = globset::escape(&files::normalize(&dir.join(fixed)).to_string_lossy());
    if rest.is_empty() {
        base
    } else {
        format!("{base}/{rest}")
    }
}
