//! The files that the `<testsuite>` elements of PHPUnit's settings take.

use crate::base::files;
use crate::base::glob::Glob;
use crate::project::manifest::first_present;
use crate::runners::test_file::glob_in;
use crate::runners::{FileFilter, RunnerCall};

pub fn file_filter(call: &RunnerCall) -> FileFilter<'_> {
    let named = call.arguments.values("-c --configuration").next();
    let settings = (named.map(|name| call.path(name)))
        .or_else(|| first_present(call.dir(), &super::SETTINGS))
        .filter(|_| call.selection.paths.is_empty())
        .unwrap_or_default();
    let (text, dir) = (files::text_or_empty(&settings), settings.parent());
    let paths = Vec::from_iter(listed(&text).map(|path| glob_in(dir.unwrap_or(call.dir()), path)));
    let taken = (!paths.is_empty()).then(|| Glob::any_of(paths.iter()));
    Box::new(move |file| {
        let holds_it = |taken: &Glob| file.path.ancestors().any(|path| taken.is_match(path));
        call.reaches(file) && taken.as_ref().is_none_or(holds_it)
    })
}

fn listed(settings: &str) -> impl Iterator<Item = &str> {
    let suites = settings.split("<testsuite ").skip(1);
    let suites = suites.filter_map(|rest| rest.split("</testsuite>").next());
    let elements = suites.flat_map(|suite| suite.split('<'));
    let paths = elements.filter(|it| it.starts_with("directory") || it.starts_with("file"));
    paths.filter_map(|element| Some(element.split_once('>')?.1.trim()))
}
