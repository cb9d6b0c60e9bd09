//! Edits that change lasting state, and so reach code that mentions nothing of what was edited.

use std::collections::HashSet;

use super::Reach;
use crate::select::changed::cause::{Cause, Origin};
use crate::source::language::Language;
use crate::source::parts::{Calls, CodeParts, FunctionBody, StatementKind, Symbol, TopStatement};
use crate::store::uses::{Access, RecordedFile, Use};

impl Reach<'_> {
    /// Where tests share a process, a function that comes to change a value can spoil it for later tests.
    pub fn follow_new_writes(&mut self, file: usize, old: &CodeParts, new: &CodeParts) {
        let known: HashSet<_> = (old.functions.iter())
            .flat_map(|it| it.writes.iter().map(|name| (it.key, name)))
            .collect();
        for function in &new.functions {
            for name in function
                .writes
                .iter()
                .filter(|name| !known.contains(&(function.key, *name)))
            {
                let origin = Origin::Name {
                    name: name.clone(),
                    file: self.path(file).to_owned(),
                };
                self.hit_functions(Symbol::name(name), &origin, |_, _| true);
            }
        }
    }

    /// Node's values are not watched. There, code with a new name in it may come to call any function that writes.
    pub(super) fn follow_new_calls(&mut self, file: usize, old: &CodeParts, new: &CodeParts) {
        let known = HashSet::<_>::from_iter(
            old.functions
                .iter()
                .flat_map(|function| (function.mentions.iter()).map(|name| (function.key, name))),
        );
        let has_new_name = |it: &FunctionBody| {
            it.mentions
                .iter()
                .any(|name| !known.contains(&(it.key, name)))
        };
        if Language::of(self.path(file)) == Some(Language::Python)
            || !new.functions.iter().any(has_new_name)
            || std::mem::replace(&mut self.has_all_writes, true)
        {
            return;
        }
        for (index, other) in self.difference.files.iter().enumerate() {
            let mut code = other
                .code()
                .filter(|_| !self.is_test_file(index))
                .unwrap_or_default();
            code.functions.retain(|it| !it.has_memo());
            self.follow_new_writes(index, &CodeParts::default(), &code);
        }
    }

    /// What a `statement` that is new, or else gone, does while `file` is loaded.
    pub(super) fn follow_effects(
        &mut self,
        file: usize,
        statement: &TopStatement,
        is_new: bool,
        [old, now]: [&CodeParts; 2],
    ) {
        let is_python = Language::of(self.path(file)) == Some(Language::Python);
        let has_effects = match statement.kind {
            StatementKind::Import if is_python && is_new => {
                self.follow_new_import(file, statement, now)
            }
            StatementKind::Import if is_python => {
                self.may_be_a_fixture(file, statement, old)
                    || self.loses_effects(file, statement, now)
            }
            // A test file may have an environment of its own.
            StatementKind::Value if is_new && !is_python && needs_a_browser(statement) => true,
            StatementKind::Value if statement.calls == Calls::Class => {
                self.follow_arguments(file, statement, now);
                (is_python && takes_part_of_object(statement, now)) || self.registers(statement)
            }
            _ => false,
        };
        if has_effects {
            self.hit_loaders(file, None);
        }
    }

    /// A constructor may change the objects that it is given, as `CSRFProtect(app)` does.
    fn follow_arguments(&mut self, file: usize, statement: &TopStatement, now: &CodeParts) {
        let is_constant =
            |it: &&TopStatement| it.kind == StatementKind::Value && it.calls == Calls::Nothing;
        let holders = now
            .statements
            .iter()
            .filter(|it| it.kind != StatementKind::Head && !is_constant(it));
        for name in holders.flat_map(|it| &it.defines) {
            if statement.mentions.has(Symbol::whole(name)) && !statement.defines.contains(name) {
                let origin = Origin::Name {
                    name: name.clone(),
                    file: self.path(file).to_owned(),
                };
                self.spread_to_all(Symbol::name(name), &origin);
            }
        }
    }

    /// A JavaScript `file` loads anew for each test file, and may not under the mocks of one.
    pub(super) fn follow_into_mocks(&mut self, file: usize) {
        if self.usage.shares_state {
            return;
        }
        let path = self.path(file);
        let loaded = Use::path(Access::Loaded, path);
        let loads_it = |it: &RecordedFile| {
            it.loading.has(loaded) || it.tests.iter().any(|it| it.uses.has(loaded))
        };
        for word in ["mock", "doMock"] {
            for (mocker, _) in self.code_with(Symbol::name(word)) {
                let test_file = self.usage.file_index(self.path(mocker));
                if test_file.is_some_and(|at| loads_it(&self.usage.test_files[at])) {
                    let cause = || Cause::Loads(path.to_owned());
                    (self.hits).add(Use::path(Access::Loaded, self.path(mocker)), cause);
                }
            }
        }
    }

    /// Whether `statement` makes an object whose constructor leaves a trace, as in a registry.
    fn registers(&mut self, statement: &TopStatement) -> bool {
        statement.mentions.iter().any(|class| {
            let is_constructor = |it: &&FunctionBody| {
                it.is_constructor() && it.class().map(Symbol::name) == Some(class)
            };
            self.code_with(class).iter().any(|(_, code)| {
                let mut constructors = code.functions.iter().filter(is_constructor);
                constructors.any(|it| writes_at_once(it, code))
            })
        })
    }
}

/// Whether `function`, or one of its file that it calls, changes a lasting value.
fn writes_at_once(function: &FunctionBody, code: &CodeParts) -> bool {
    let is_called = |it: &&FunctionBody| function.mentions.has(Symbol::called(it.own_name()));
    let mut all = code.functions.iter().filter(is_called).chain([function]);
    all.any(|it| !it.writes.is_empty())
}

/// Whether a constructor is given a part of another object of its file, which it may join, as `Index(users.c.name)` does.
fn takes_part_of_object(statement: &TopStatement, code: &CodeParts) -> bool {
    let objects =
        (code.statements.iter()).filter(|it| it.calls == Calls::Class && it.owner.is_none());
    let mut others = objects
        .flat_map(|it| &it.defines)
        .filter(|it| !statement.defines.contains(it));
    statement.owner.is_none()
        && others.any(|it| {
            statement.mentions.has(Symbol::name(it)) && !statement.mentions.has(Symbol::whole(it))
        })
}

fn needs_a_browser(statement: &TopStatement) -> bool {
    const GLOBALS: &str = "window self document navigator location history screen localStorage sessionStorage \
        indexedDB customElements HTMLElement Image Audio DOMParser IntersectionObserver ResizeObserver MutationObserver";
    (GLOBALS.split(' ')).any(|name| statement.mentions.has(Symbol::name(name)))
}
