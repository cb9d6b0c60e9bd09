//! The tasks of a Rakefile, as far as it spells them out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::base::glob::Glob;
use crate::runners::ProgramCall;
use crate::runners::arguments::Arguments;
use crate::runners::ruby::{minitest, rails, rspec};
use crate::runners::test_file::glob_in;
use crate::source::outline::{CallChain, Field, Grammar, NodeKind, Outline, SyntaxNode};

/// Where Rake, Rails and many projects keep further tasks.
const FOLDERS: [&str; 3] = ["rakelib", "lib/tasks", "tasks"];

/// Bounds the tasks that one call is followed through.
const MOST_TASKS: usize = 256;

#[derive(Default)]
pub struct Rakefile {
    dir: PathBuf,
    tasks: BTreeMap<String, RakeTask>,
}

#[derive(Default)]
struct RakeTask {
    needs: Vec<String>,
    has_block: bool,
    tests: Option<TestTask>,
}

pub struct TestTask {
    pub library: TaskLibrary,
    /// Its files, if it says which.
    globs: Option<Glob>,
    left_out: Glob,
}

/// What defines a task that runs tests.
#[derive(PartialEq)]
pub enum TaskLibrary {
    /// `Rake::TestTask`.
    Rake,
    Rails,
    /// `Minitest::TestTask`, with its load path, unless it runs code of its own before the tests.
    Minitest(Option<Vec<String>>),
    Rspec,
}

impl TestTask {
    pub fn runs(&self, file: &Path) -> bool {
        let by_name = || match self.library {
            TaskLibrary::Rspec => file.to_string_lossy().ends_with(rspec::ENDING),
            _ => minitest::is_test_file(file),
        };
        self.globs
            .as_ref()
            .map_or_else(by_name, |it| it.is_match(file))
            && !self.left_out.is_match(file)
    }
}

impl Rakefile {
    pub fn of(call: &ProgramCall, arguments: &Arguments) -> Self {
        let dir = &call.scope.dir;
        let main = arguments.value("-f --rakefile").unwrap_or("Rakefile");
        let mut rakefile = Self {
            dir: dir.to_owned(),
            ..Self::default()
        };
        let is_tasks = |name: &std::ffi::OsStr| name.to_string_lossy().ends_with(".rake");
        let further = FOLDERS
            .iter()
            .flat_map(|folder| files::entries_named(&dir.join(folder), is_tasks));
        for file in [dir.join(main)].into_iter().chain(further) {
            let text = files::text_or_empty(&file);
            if text.contains("load_tasks") || text.contains("rails/tasks/engine.rake") {
                rakefile.add_tasks_of_rails();
            }
            let outline = Outline::parse(Grammar::Ruby, &text);
            let calls = outline
                .root()
                .descendants()
                .filter(|it| it.is(NodeKind::Call));
            calls.for_each(|call| _ = rakefile.add(&CallChain::of(call)));
        }
        rakefile
    }

    /// The tasks that `wanted` need and they themselves, in the order in which they run.
    pub fn in_order<'a>(&'a self, wanted: &[&'a str]) -> Vec<&'a str> {
        let (mut seen, mut order) = (Vec::new(), Vec::new());
        wanted
            .iter()
            .for_each(|name| self.visit(name, &mut seen, &mut order));
        order
    }

    fn visit<'a>(&'a self, name: &'a str, seen: &mut Vec<&'a str>, order: &mut Vec<&'a str>) {
        if seen.contains(&name) || seen.len() >= MOST_TASKS {
            return;
        }
        seen.push(name);
        for need in self.tasks.get(name).iter().flat_map(|task| &task.needs) {
            // A name is looked for in the task's own namespace first.
            let mut spaces = name.rmatch_indices(':').map(|(at, _)| &name[..=at]);
            let near = spaces.find_map(|space| self.tasks.get_key_value(&format!("{space}{need}")));
            self.visit(near.map_or(need, |(name, _)| name), seen, order);
        }
        order.push(name);
    }

    pub fn tests_of(&self, name: &str) -> Option<&TestTask> {
        self.tasks.get(name)?.tests.as_ref()
    }

    /// Whether the task does something that is not seen here.
    pub fn is_opaque(&self, name: &str) -> bool {
        self.tasks.get(name).is_none_or(|task| task.has_block)
    }

    fn add_tasks_of_rails(&mut self) {
        let has_rspec = files::text_or_empty(&self.dir.join("Gemfile")).contains("rspec-rails");
        for name in rails::tasks() {
            let folders = rails::folders_of(&name).unwrap_or_default();
            let within = |folder: &str| format!("{folder}/**/*_test.rb");
            let task = match &folders[..] {
                [] => self.test_task(
                    TaskLibrary::Rails,
                    vec![within("test")],
                    &rails::LEFT_OUT.map(within),
                ),
                _ => self.test_task(
                    TaskLibrary::Rails,
                    folders.iter().map(|it| within(it)).collect(),
                    &[],
                ),
            };
            self.tasks.entry(name).or_default().tests = Some(task);
        }
        self.tasks.entry("test:db".to_owned()).or_default().needs =
            vec!["db:test:prepare".to_owned(), "test".to_owned()];
        let default = if has_rspec { "spec" } else { "test" };
        self.tasks.entry("default".to_owned()).or_default().needs = vec![default.to_owned()];
        self.tasks.entry("spec".to_owned()).or_default().tests =
            has_rspec.then(|| self.test_task(TaskLibrary::Rspec, Vec::new(), &[]));
    }

    fn test_task(&self, library: TaskLibrary, globs: Vec<String>, left_out: &[String]) -> TestTask {
        let any_of = |globs: &[String]| {
            Glob::any_of(
                globs
                    .iter()
                    .map(|glob| glob_in(&self.dir, &glob.replace("**{,/*/**}", "**"))),
            )
        };
        TestTask {
            library,
            globs: (!globs.is_empty()).then(|| any_of(&globs)),
            left_out: any_of(left_out),
        }
    }

    /// Adds the task that `call` defines, if it defines one.
    fn add(&mut self, call: &CallChain) -> Option<()> {
        let block = call.links.last()?.block;
        let settings = |names| block.map_or(Some(Vec::new()), |block| strings_of(block, names));
        let (default_name, library) = match &*call.label {
            "task" | "multitask" => (None, None),
            "Rake.TestTask.new" => (Some("test"), Some(TaskLibrary::Rake)),
            "RSpec.Core.RakeTask.new" => (Some("spec"), Some(TaskLibrary::Rspec)),
            "Minitest.TestTask.create" => {
                let is_plain = settings(&["test_prelude", "framework", "extra_args"])
                    .is_some_and(|it| it.is_empty());
                (
                    Some("test"),
                    Some(TaskLibrary::Minitest(
                        settings(&["libs"]).filter(|_| is_plain),
                    )),
                )
            }
            _ => return None,
        };
        let arguments = Vec::from_iter(call.arguments().filter(|it| Some(*it) != block));
        let pair = arguments
            .iter()
            .flat_map(|it| it.descendants())
            .find(|it| it.is(NodeKind::Pair));
        let (key, needs) = pair.and_then(SyntaxNode::sides).unzip();
        let name = match arguments.first() {
            Some(first) if first.is(NodeKind::Text) => first.value(),
            Some(_) => key.filter(|key| key.is(NodeKind::Text))?.value(),
            None => default_name?,
        };
        let tests = library.map(|library| {
            let globs = settings(&["pattern", "test_files", "test_globs"]).unwrap_or_default();
            self.test_task(
                library,
                globs,
                &settings(&["exclude_pattern"]).unwrap_or_default(),
            )
        });
        let task = self.tasks.entry(qualified(name, call.node)).or_default();
        let needs = needs.into_iter().flat_map(SyntaxNode::descendants);
        task.needs.extend(
            needs
                .filter(|it| it.is(NodeKind::Text))
                .map(|it| it.value().to_owned()),
        );
        task.has_block |= tests.is_none() && block.is_some();
        task.tests = tests.or(task.tests.take());
        Some(())
    }
}

/// `name` with the namespaces around `node`.
fn qualified(name: &str, node: SyntaxNode) -> String {
    let calls = node
        .ancestors()
        .filter(|it| it.is(NodeKind::Call))
        .map(CallChain::of);
    let spaces = calls
        .filter(|call| call.label == "namespace")
        .filter_map(|call| call.arguments().next());
    spaces.fold(name.to_owned(), |name, space| {
        format!("{}:{name}", space.value())
    })
}

/// The strings that `block` gives to the settings `names` of its task. `None` if one is computed.
fn strings_of(block: SyntaxNode, names: &[&str]) -> Option<Vec<String>> {
    let is_setting = |node: SyntaxNode| {
        node.tokens()
            .take(3)
            .any(|token| names.contains(&token.text()))
    };
    let statements = block
        .field(Field::Body)
        .into_iter()
        .flat_map(SyntaxNode::parts);
    let mut strings = Vec::new();
    for statement in statements.filter(|it| is_setting(*it)) {
        let is_plain = |node: SyntaxNode| match node.kind() {
            NodeKind::Text => !node.text().contains("#{") && !node.text().starts_with(['/', '%']),
            _ => !["-", "exclude", "reject", "ENV", "join", "expand_path"].contains(&node.text()),
        };
        let texts = Vec::from_iter(statement.descendants().filter(|it| it.is(NodeKind::Text)));
        if texts.is_empty() || !statement.descendants().all(is_plain) {
            return None;
        }
        strings.extend(texts.iter().map(|it| it.value().to_owned()));
    }
    Some(strings)
}
