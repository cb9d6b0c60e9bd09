//! The projects of a Gradle build, and the call that tests some of them.
//!
//! The scripts are programs. They are read only where they are plain, and any mention of a project is a dependency.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::regex;

use super::gradle::{BUILD_FILES, SETTINGS, start_dir};
use crate::base::files;
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::project::manifest::first_present;
use crate::runners::RunnerCall;
use crate::runners::workspace::{
    PackageSet, PackageTool, ToolWorkspace, Workspace, WorkspacePackage,
};

const UNREAD_OPTIONS: &str =
    "--tests -I --init-script --include-build -b --build-file -c --settings-file";

pub fn read(call: &RunnerCall, listed: &BTreeSet<PathBuf>) -> Option<ToolWorkspace> {
    let root = start_dir(call);
    let mut tasks = call.arguments.operand_texts();
    if call.arguments.has(UNREAD_OPTIONS) || !tasks.all(|it| lists("clean test check build", it)) {
        return None;
    }
    let settings_file = first_present(&root, &SETTINGS)?;
    let settings = files::text_or_empty(&settings_file);
    let dir_of = |path: &str| files::normalize(&root.join(path[1..].replace(':', "/")));
    let projects =
        BTreeMap::from_iter(included(&settings)?.into_iter().map(|it| (dir_of(&it), it)));
    let builds = regex!(r#"includeBuild\W+?["']([^"']+)"#).captures_iter(&settings);
    let mut builds = Vec::from_iter(builds.map(|it| files::normalize(&root.join(&it[1]))));
    builds.push(root.join("buildSrc"));

    let is_script = |file: &&PathBuf| {
        let name = files::name_of(file);
        file.starts_with(&root) && (name.ends_with(".gradle") || name.ends_with(".gradle.kts"))
            || builds.iter().any(|build| file.starts_with(build))
    };
    let scripts = listed
        .iter()
        .filter(is_script)
        .filter(|it| **it != settings_file);
    let scripts = BTreeMap::from_iter(scripts.map(|file| (file, files::text_or_empty(file))));
    // A threshold may be on the coverage of all projects together.
    let threshold = regex!("(?i)CoverageVerification|violationRules|kover");
    if scripts.values().any(|text| threshold.is_match(text)) {
        return None;
    }
    let mut packages = Vec::new();
    for (dir, path) in &projects {
        // Only a project's own script is known not to apply to others, and only if it does not reach for them.
        let applies = |(file, text): &(&&PathBuf, &String)| {
            let home = file.parent().unwrap_or(file);
            dir.starts_with(home)
                || !projects.contains_key(home)
                || !BUILD_FILES.contains(&&*files::name_of(file))
                || regex!(r"(all|sub)projects|project\([^)]*\)\s*\{").is_match(text)
        };
        let text = scripts
            .iter()
            .filter(applies)
            .map(|(_, text)| text)
            .join("\n");
        let is_used = |other: &&String| *dir == root || mentions_project(&text, other);
        let used = projects.iter().filter(|(_, other)| is_used(other));
        packages.push(WorkspacePackage {
            name: path.clone(),
            dir: dir.clone(),
            is_tested: *dir != root || dir.join("src").is_dir(),
            dependencies: used.map(|(dir, _)| dir.clone()).collect(),
            settings: text,
            ..WorkspacePackage::default()
        });
    }
    let workspace = Workspace {
        root,
        packages,
        manifests: scripts
            .into_keys()
            .cloned()
            .chain([settings_file])
            .collect(),
        roams: Some(super::roams),
        ..Workspace::default()
    };
    Some((workspace, Box::new(ByExclusion)))
}

/// The paths of the projects, such as `:` and `:lib:core`. `None` if the settings compute, move or rename one.
fn included(settings: &str) -> Option<BTreeSet<String>> {
    let text = regex!(r"(?m)(^|\s)//.*|(?s)(^|\s)/\*.*?\*/").replace_all(settings, "\n");
    let include =
        regex!(r#"(?m)^include\b[ \t]*\(?((?:\s*["'][\w:.-]+["'](?:\s*,)?)+)\s*\)?[ \t;]*$"#);
    let rest = include.replace_all(&text, "");
    let is_computed = regex!(
        r"\binclude(Flat)?\b|\bproject\s*\(|projectDir|buildFileName|children|apply\W+from|(before|after)Project"
    );
    let mut paths = BTreeSet::from([":".to_owned()]);
    for list in include.captures_iter(&text) {
        for name in regex!(r"[\w:.-]+").find_iter(&list[1]) {
            let mut path = String::new();
            for part in name.as_str().split(':').filter(|part| !part.is_empty()) {
                path = format!("{path}:{part}");
                paths.insert(path.clone());
            }
        }
    }
    (!is_computed.is_match(&rest)).then_some(paths)
}

/// Whether `script` may refer to the project with this `path`.
fn mentions_project(script: &str, path: &str) -> bool {
    let computes = regex!(
        r#"(?:\bp|findP)roject\s*\(\s*(?:path\s*[:=]\s*)?(?:["'][^"']*(?:\$|["']\s*\+)|[\w.]+\s*[.,)(+\[])|\b(?:sub|all)projects\s*[.)]|childProjects|\bproject\s+["']"#
    );
    let name = path.rsplit(':').next().unwrap_or(path);
    let is_named = |text: &str| match name {
        "" => text == ":",
        _ => {
            text.split(':').any(|part| part == name) && !text.contains('.') || text.ends_with(path)
        }
    };
    let plain = |name: &str| name.replace(['-', '_', '.'], "").to_lowercase();
    let mut strings = regex!(r#"["']([\w:.-]+)["']"#).captures_iter(script);
    let mut accessors = regex!(r"\bprojects\.([\w.]+)").captures_iter(script);
    computes.is_match(script)
        || strings.any(|it| is_named(&it[1]))
        || accessors.any(|it| plain(&it[1]).contains(&plain(name)))
        || name.is_empty()
            && regex!(r"(?m)rootProject\s*(\)|$)|rootProject\.sourceSets").is_match(script)
}

/// Leaves out the other projects' `test`, so that every other task runs as it would.
struct ByExclusion;

impl PackageTool for ByExclusion {
    fn call_for(
        &self,
        call: &RunnerCall,
        workspace: &Workspace,
        chosen: &PackageSet,
    ) -> Option<Vec<Word>> {
        // Gradle refuses to exclude a task that is not there.
        let others = &workspace.those(|it| has_tests(&it.dir)) - chosen;
        let exclusion = |it: &WorkspacePackage| {
            [
                "-x".to_owned(),
                format!("{}:test", it.name.trim_end_matches(':')),
            ]
        };
        let added = Vec::from_iter(workspace.among(&others).flat_map(exclusion));
        (!added.is_empty()).then(|| call.with_options("", &added))
    }
}

fn has_tests(project: &Path) -> bool {
    let languages = ["java", "kotlin", "groovy", "scala"];
    (languages.iter()).any(|folder| project.join("src/test").join(folder).is_dir())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_settings_are_read() {
        let paths =
            included("// include 'x'\ninclude 'a', ':b:c'\ninclude(\n  \"d\",\n)\n").unwrap();
        assert_eq!(Vec::from_iter(paths), [":", ":a", ":b", ":b:c", ":d"]);
        for computed in [
            "['a'].each { include it }",
            "if (x) {\n  include 'a'\n}",
            "include \"a-$x\"",
            "include 'a'\nproject(':a').projectDir = file('b')",
        ] {
            assert_eq!(included(computed), None, "{computed}");
        }
    }

    #[test]
    fn a_project_is_mentioned_in_many_ways() {
        for script in [
            "api project(':lib:my-core')",
            "api(project(path = \":lib:my-core\"))",
            "api(projects.lib.myCore)",
            "api project(\":lib:$name\")",
            "api project(name)",
            "dependsOn ':lib:my-core:jar'",
        ] {
            assert!(mentions_project(script, ":lib:my-core"), "{script}");
        }
        assert!(!mentions_project(
            "api project(path: ':web')",
            ":lib:my-core"
        ));
    }
}
