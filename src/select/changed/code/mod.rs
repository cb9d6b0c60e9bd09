//! Follows an edit through the code as it was recorded.
//!
//! A changed body hits the tests that ran it. A changed statement passes the change on to the names that it defines, and
//! from there to each function and statement that mentions one. Names are matched by their spelling alone.
//! `classes`, `effects`, `imports`, `reflection` and `types` add what an edit does without any name, and `unparsed` the
//! files that have no parts.

mod classes;
mod effects;
mod imports;
mod reflection;
mod types;
mod unparsed;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use memchr::memmem::Finder;
use similar::{Algorithm, DiffTag, capture_diff_slices};

pub use self::unparsed::Sign;
use super::cause::{Cause, Origin};
use super::{Difference, Hits, Reached};
use crate::source::language::Language;
use crate::source::parts::{
    CodeParts, FunctionBody, StatementKind, Symbol, Symbols, TopStatement, module_name,
};
use crate::store::uses::{Access, KnownFile, Usage, Use};

/// A name that a change has reached.
struct ReachedName {
    name: String,
    /// The file that defines it.
    file: usize,
    /// Only that file, and those that import it from there, mean it by this name.
    is_local: bool,
    /// If no code mentions it, something else reads it.
    must_have_user: bool,
    origin: Origin,
}

pub struct Reach<'a> {
    pub usage: &'a Usage,
    pub difference: &'a Difference<'a>,
    pub hits: Hits,
    pub reached: Reached,
    /// The files that may no longer load: their code differs, or uses a changed name while it is loaded.
    unsure: BTreeSet<usize>,
    decoded: HashMap<usize, Rc<CodeParts>>,
    open: Vec<ReachedName>,
    seen: HashSet<(String, Option<usize>)>,
    spread: HashSet<Symbol>,
    /// The files whose `globals()` differ.
    with_new_globals: HashSet<usize>,
    /// The readers of every value that any function writes have been hit.
    has_all_writes: bool,
    search: unparsed::Search,
}

impl<'a> Reach<'a> {
    pub fn new(usage: &'a Usage, difference: &'a Difference<'a>) -> Self {
        Self {
            usage,
            difference,
            hits: Hits::default(),
            reached: Reached::default(),
            unsure: BTreeSet::new(),
            decoded: HashMap::new(),
            open: Vec::new(),
            seen: HashSet::new(),
            spread: HashSet::new(),
            with_new_globals: HashSet::new(),
            has_all_writes: false,
            search: unparsed::Search::default(),
        }
    }

    /// What is hit once every name has been followed, the files that may no longer load, and what is known of the run so far.
    pub fn finish(mut self) -> (Hits, BTreeSet<usize>, Reached) {
        while let Some(name) = self.open.pop() {
            if self.hits.cause_in(&self.usage.shared).is_some() {
                break;
            }
            self.follow_name(&name);
        }
        self.search_unparsed();
        (self.hits, self.unsure, self.reached)
    }

    fn path(&self, file: usize) -> &'a Path {
        self.difference.files[file].path()
    }

    /// The files in which some part may mention `symbol`.
    fn code_with(&mut self, symbol: Symbol) -> Vec<(usize, Rc<CodeParts>)> {
        self.code_holding(&symbol.0)
    }

    /// Those in which some part may define `name`.
    fn code_defining(&mut self, name: &str) -> Vec<(usize, Rc<CodeParts>)> {
        self.code_holding(name.as_bytes())
    }

    fn code_holding(&mut self, bytes: &[u8]) -> Vec<(usize, Rc<CodeParts>)> {
        let finder = Finder::new(bytes);
        let files = self.difference.files.iter().enumerate();
        let holding = files.filter(|(_, file)| file.may_hold(&finder));
        holding.map(|(at, _)| (at, self.code_of(at))).collect()
    }

    fn code_of(&mut self, file: usize) -> Rc<CodeParts> {
        let decode = || Rc::new(self.difference.files[file].code().unwrap_or_default());
        Rc::clone(self.decoded.entry(file).or_insert_with(decode))
    }

    /// Whether another file imports a module with the name of `path`.
    pub fn is_imported(&mut self, path: &Path) -> bool {
        let symbol = Symbol::module(module_name(path));
        let files = self.code_with(symbol);
        files.iter().any(|(file, code)| {
            self.path(*file) != path && code.mentions().any(|it| it.has(symbol))
        })
    }

    /// Whether the new Python file at `path` lies outside all packages, and has the name of a module that was imported.
    pub fn may_shadow(&self, path: &Path) -> bool {
        let top = if path.ends_with("__init__.py") {
            path.parent()
        } else {
            Some(path)
        };
        let is_in_package = top.and_then(|it| {
            KnownFile::find(self.difference.files, &it.with_file_name("__init__.py"))
        });
        is_in_package.is_none() && self.usage.modules.has(Symbol::name(module_name(path)))
    }

    /// Returns whether the edit lies outside the bodies of functions too.
    pub fn follow_edit(&mut self, file: usize, old: &CodeParts, new: &CodeParts) -> bool {
        let path = self.path(file);
        let by_key: HashMap<_, _> = new.functions.iter().map(|it| (it.key, it)).collect();
        let mut is_edited = old.functions.len() != new.functions.len();
        for function in &old.functions {
            if by_key
                .get(&function.key)
                .is_none_or(|it| it.fingerprint != function.fingerprint)
            {
                is_edited = true;
                let cause = || Cause::Calls {
                    function: shown(function),
                    file: path.to_owned(),
                };
                self.hits.add(Use::function(path, function.key), cause);
                if self.usage.checks_types {
                    self.follow_result_type(function);
                }
            }
        }
        let changed = changed_statements(old, new);
        if !is_edited && changed.is_empty() {
            return false;
        }
        self.unsure.insert(file);
        if self.usage.shares_state {
            self.follow_new_writes(file, old, new);
            self.follow_new_calls(file, old, new);
        }
        let is_python = Language::of(path) == Some(Language::Python);
        // JavaScript's tests are recorded by their file, and do not have the modules that a new import brings.
        if !is_python && (self.is_test_file(file) || old.imports != new.imports) {
            self.hit_loaders(file, None);
        }
        for &(statement, is_new) in &changed {
            let existed = !is_new
                || (old.statements.iter())
                    .any(|it| it.defines == statement.defines && it.owner == statement.owner);
            let settled = self.in_its_class(file, statement);
            self.follow_changed_statement(file, &settled, existed);
            self.follow_effects(file, statement, is_new, [old, new]);
        }
        !changed.is_empty()
    }

    fn is_test_file(&self, file: usize) -> bool {
        self.usage.file_index(self.path(file)).is_some()
    }

    fn follow_changed_statement(&mut self, file: usize, statement: &TopStatement, existed: bool) {
        use StatementKind::{Effect, Head, Import, Inert, Override, Subclass, Value, Wildcard};
        if statement.kind == Inert {
            let origin = Origin::Types(self.path(file).to_owned());
            return self.search_components_for(Sign::HasTypedProps, &origin);
        }
        // The other bases of a subclass may call a new method of a mixin, and so may a runner.
        if statement.kind == Head && !existed && self.has_subclass(statement.owner.as_deref()) {
            let kind = Override;
            return self.follow_changed_statement(
                file,
                &TopStatement {
                    kind,
                    ..statement.clone()
                },
                existed,
            );
        }
        let path = self.path(file);
        let name = statement
            .defines
            .first()
            .map_or(module_name(path), String::as_str);
        let origin = Origin::Name {
            name: name.to_owned(),
            file: path.to_owned(),
        };
        if let Some(test_file) = self.usage.file_index(path) {
            self.reached.may_have_new_tests = true;
            self.reached.to_load.insert(test_file);
            // A runner finds `setup_module`, `pytestmark` and the like by their names.
            let is_plain = match statement.kind {
                Import => true,
                Value => !name.starts_with("pytest"),
                _ => false,
            };
            if !is_plain && !name.starts_with("test") {
                self.hit_loaders(file, None);
            }
        } else if matches!(statement.kind, Subclass | Wildcard)
            || self.is_inspected(file, &mut HashSet::new())
            || (statement.kind == Override
                && !existed
                && Language::of(path) == Some(Language::Python)
                && (statement.owner.as_ref()).is_some_and(|it| self.lineage(file, it).is_none()))
        {
            self.hit_loaders(file, None);
        }
        let must_have_user = match statement.kind {
            Value => existed || statement.owner.is_some(),
            // An import that nothing uses is there for what it does.
            Import => existed && !self.is_test_file(file),
            _ => false,
        };
        self.pass_on(
            file,
            statement,
            &origin,
            Directness::Edited { must_have_user },
        );
        if matches!(statement.kind, Head | Override | Value | Import | Effect) {
            self.reach_reflection(file, statement, &origin);
        }
    }

    /// `statement` mentions a name that the change has reached.
    fn reach_statement(&mut self, file: usize, statement: &TopStatement, origin: &Origin) {
        let settled = self.in_its_class(file, statement);
        self.pass_on(file, &settled, origin, Directness::Reached);
    }

    /// Hits what `statement` does, and opens the names that it defines.
    fn pass_on(
        &mut self,
        file: usize,
        statement: &TopStatement,
        origin: &Origin,
        directness: Directness,
    ) {
        use StatementKind::{Effect, Import, Inert, Override, Subclass, Tests, Value, Wildcard};
        let path = self.path(file);
        let passed_on = (directness == Directness::Reached).then_some(origin);
        self.hits.add(Use::path(Access::SkippedIn, path), || {
            Cause::LiesIn(path.to_owned())
        });
        if self.is_test_file(file) {
            self.reached.to_load.extend(self.usage.file_index(path));
        }
        for &key in &statement.functions {
            let cause = || match passed_on {
                Some(origin) => Cause::LoadsUserOf {
                    file: path.to_owned(),
                    origin: origin.clone(),
                },
                None => Cause::Calls {
                    function: statement.defines.concat(),
                    file: path.to_owned(),
                },
            };
            self.hits.add(Use::function(path, key), cause);
        }
        match statement.kind {
            Inert => return,
            Effect | Tests | Wildcard => self.hit_loaders(file, passed_on),
            // What a mixin has changed, a library may now find in this class.
            Subclass
                if matches!(passed_on, Some(Origin::Name { .. }))
                    && Language::of(path) == Some(Language::Python)
                    && self.lineage(file, &statement.defines.concat()).is_none() =>
            {
                self.hit_loaders(file, passed_on)
            }
            _ => {}
        }
        self.unsure.insert(file);
        if statement.owner.is_none() {
            self.reach_globals(file, origin);
        }
        if statement.kind == Value && statement.mentions.iter().next().is_some() {
            self.follow_into_mocks(file);
        }
        if statement.is_bare_effect() {
            // What a test file does while it is loaded may be felt by every test of its process.
            let cause = || Cause::Loads(path.to_owned());
            self.hits.add(Use::path(Access::Inspected, path), cause);
        }
        let must_have_user = match directness {
            Directness::Edited { must_have_user } => must_have_user,
            Directness::Reached => matches!(statement.kind, Value | Subclass),
        };
        let is_index = path
            .file_stem()
            .is_some_and(|it| it == "__init__" || it == "index");
        let is_local = (statement.kind == Import && !is_index)
            || (self.is_test_file(file) && !self.is_imported(path));
        let is_own_name = |name: &&String| {
            statement.kind != Override || !(name.starts_with("__") || *name == "constructor")
        };
        let class = statement
            .owner
            .iter()
            .filter(|_| statement.kind == Override);
        for name in statement.defines.iter().filter(is_own_name).chain(class) {
            if self
                .seen
                .insert((name.clone(), (is_local || must_have_user).then_some(file)))
            {
                let (name, origin) = (name.clone(), origin.clone());
                self.open.push(ReachedName {
                    name,
                    file,
                    is_local,
                    must_have_user,
                    origin,
                });
            }
        }
    }

    fn follow_name(&mut self, reached: &ReachedName) {
        let ReachedName {
            name, file, origin, ..
        } = reached;
        let (symbol, module) = (Symbol::name(name), module_name(self.path(*file)));
        let names_module = |mentions: &Symbols| {
            mentions.has(Symbol::module(module)) || mentions.has(Symbol::name(module))
        };
        let means_it = |other: usize, mentions: &Symbols| {
            !reached.is_local || other == *file || names_module(mentions)
        };
        let mut has_user = false;
        for (other, code) in self.code_with(symbol) {
            let is_user = |mentions: &Symbols| mentions.has(symbol) && means_it(other, mentions);
            for function in code.functions.iter().filter(|it| is_user(&it.mentions)) {
                has_user = true;
                self.hit_function(other, function, origin);
            }
            for statement in code.statements.iter().filter(|it| is_user(&it.mentions)) {
                has_user |= statement.kind == StatementKind::Import && other != *file
                    || !statement.defines.contains(name);
                // A head's own functions mention what it does.
                if !(other == *file && statement.defines.contains(name)) {
                    self.reach_statement(other, statement, origin);
                }
            }
        }
        if reached.is_local {
            // A wildcard import makes it another file's name too.
            for other in self.takers_of_all(*file) {
                if self.seen.insert((name.clone(), Some(other))) {
                    let (name, origin) = (name.clone(), origin.clone());
                    self.open.push(ReachedName {
                        name,
                        file: other,
                        is_local: true,
                        must_have_user: false,
                        origin,
                    });
                }
            }
        } else {
            self.search_data_for(name, origin.clone());
        }
        if reached.must_have_user && !has_user {
            self.hit_loaders(*file, None);
        }
    }

    fn hit_function(&mut self, file: usize, function: &FunctionBody, origin: &Origin) {
        let path = self.path(file);
        let cause = || Cause::CallsUserOf {
            function: shown(function),
            file: path.to_owned(),
            origin: origin.clone(),
        };
        self.hits.add(Use::function(path, function.key), cause);
    }

    fn hit_functions(
        &mut self,
        symbol: Symbol,
        origin: &Origin,
        counts: impl Fn(usize, &Symbols) -> bool,
    ) {
        for (file, code) in self.code_with(symbol) {
            for function in code
                .functions
                .iter()
                .filter(|it| it.mentions.has(symbol) && counts(file, &it.mentions))
            {
                self.hit_function(file, function, origin);
            }
        }
    }

    /// Reaches each part that mentions `symbol` and `counts`.
    fn spread(
        &mut self,
        symbol: Symbol,
        origin: &Origin,
        counts: impl Fn(usize, &Symbols) -> bool,
    ) {
        self.hit_functions(symbol, origin, &counts);
        for (file, code) in self.code_with(symbol) {
            for statement in code
                .statements
                .iter()
                .filter(|it| it.mentions.has(symbol) && counts(file, &it.mentions))
            {
                self.reach_statement(file, statement, origin);
            }
        }
    }

    pub fn spread_to_all(&mut self, symbol: Symbol, origin: &Origin) {
        if self.spread.insert(symbol) {
            self.spread(symbol, origin, |_, _| true);
        }
    }

    /// A library may fill a setting from the variable of its name.
    pub fn spread_to_definers(&mut self, name: &str, origin: &Origin) {
        for (file, code) in self.code_defining(name) {
            let statements = code.statements.iter();
            for statement in statements.filter(|it| it.defines.iter().any(|it| it == name)) {
                self.reach_statement(file, statement, origin);
            }
        }
    }

    /// An import that now leads to another file, or to none, may bring anything.
    pub fn spread_to_importers(&mut self, name: &str, origin: &Origin) {
        let module = Symbol::module(name);
        self.hit_functions(module, origin, |_, _| true);
        self.search_components_for(Sign::Imports(name.to_owned()), origin);
        for (file, code) in self.code_with(module) {
            // Vite resolves the imports inside functions too, while it compiles a file.
            let imports_it = match Language::of(self.path(file)) {
                Some(Language::Python) => code.statements.iter().any(|it| it.mentions.has(module)),
                _ => code.mentions().any(|it| it.has(module)),
            };
            if imports_it {
                self.hit_loaders(file, Some(origin));
            }
        }
    }

    fn hit_loaders(&mut self, file: usize, origin: Option<&Origin>) {
        let (path, is_test_file) = (self.path(file), self.is_test_file(file));
        self.hits
            .add(Use::path(Access::Loaded, path), || match origin {
                Some(origin) => Cause::LoadsUserOf {
                    file: path.to_owned(),
                    origin: origin.clone(),
                },
                None if is_test_file => Cause::LiesIn(path.to_owned()),
                None => Cause::Loads(path.to_owned()),
            });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Directness {
    Edited { must_have_user: bool },
    Reached,
}

fn shown(function: &FunctionBody) -> String {
    Some(function.name.clone())
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| "<anonymous>".to_owned())
}

/// The statements that are gone, moved or new, each with whether it is of the new version.
fn changed_statements<'c>(old: &'c CodeParts, new: &'c CodeParts) -> Vec<(&'c TopStatement, bool)> {
    let fingerprints =
        |code: &CodeParts| Vec::from_iter(code.statements.iter().map(|it| it.fingerprint));
    let steps = capture_diff_slices(Algorithm::Myers, &fingerprints(old), &fingerprints(new));
    let differing = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
    let sides = differing.flat_map(|step| {
        let gone = old.statements[step.old_range()]
            .iter()
            .map(|it| (it, false));
        gone.chain(new.statements[step.new_range()].iter().map(|it| (it, true)))
    });
    sides.collect()
}
