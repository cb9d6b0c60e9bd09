//! Edits that change lasting state, and so reach code that mentions nothing of what was edited.

use std::collections::HashSet;

use super::Reach;
use crate::select::changed::cause::Origin;
use crate::source::language::Language;
use crate::source::parts::{
    Calls, CodeParts, FunctionBody, StatementKind, Symbol, Symbols, TopStatement, module_name,
};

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

    /// Whether `statement` makes an object whose constructor leaves a trace, as in a registry.
    pub(super) fn registers(&mut self, statement: &TopStatement) -> bool {
        if statement.kind != StatementKind::Value || statement.calls == Calls::Nothing {
            return false;
        }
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

    /// Whether a new Python `import` may load a module that no test has loaded, and that does more than define names.
    pub(super) fn brings_effects(&self, import: &TopStatement) -> bool {
        let files = self.difference.files;
        let mut unloaded = Vec::from_iter(self.python_files().filter(|it| !files[*it].has_code()));
        let mut open = vec![import.mentions.clone()];
        while let Some(mentions) = open.pop() {
            for file in unloaded.extract_if(.., |it| mentions.has(self.module(*it))) {
                let code = self
                    .difference
                    .reader
                    .code(&files[file])
                    .unwrap_or_default();
                if has_effects(&code) {
                    return true;
                }
                open.extend(code.statements.into_iter().map(|it| it.mentions));
            }
        }
        false
    }

    /// Whether a Python `import` that is gone from `file` was the only way to such a module. `now` is what is left.
    pub(super) fn loses_effects(
        &mut self,
        file: usize,
        import: &TopStatement,
        now: &CodeParts,
    ) -> bool {
        let files = self.difference.files;
        let is_kept = |module| now.statements.iter().any(|it| it.mentions.has(module));
        let loaded = self.python_files().filter(|it| files[*it].has_code());
        let mut loaded =
            Vec::from_iter(loaded.filter(|it| *it != file && !is_kept(self.module(*it))));
        let (mut lost, mut open): (_, Vec<Symbols>) = (vec![file], vec![import.mentions.clone()]);
        while let Some(mentions) = open.pop() {
            for other in Vec::from_iter(loaded.extract_if(.., |it| mentions.has(self.module(*it))))
            {
                let module = self.module(other);
                let is_imported = self.code_with(module).iter().any(|(importer, code)| {
                    let mut statements = code.statements.iter();
                    *importer != other
                        && !lost.contains(importer)
                        && statements.any(|it| it.mentions.has(module))
                });
                let code = files[other]
                    .code()
                    .filter(|_| !is_imported)
                    .unwrap_or_default();
                if has_effects(&code) {
                    return true;
                }
                lost.extend((!is_imported).then_some(other));
                open.extend(code.statements.into_iter().map(|it| it.mentions));
            }
        }
        false
    }

    fn python_files(&self) -> impl Iterator<Item = usize> {
        let files = self.difference.files.iter().enumerate();
        let own = files
            .filter(|(_, it)| it.is_listed && Language::of(it.path()) == Some(Language::Python));
        own.map(|(index, _)| index)
    }

    fn module(&self, file: usize) -> Symbol {
        Symbol::module(module_name(self.path(file)))
    }
}

fn has_effects(code: &CodeParts) -> bool {
    let mut kinds = code.statements.iter().map(|it| it.kind);
    kinds.any(|it| matches!(it, StatementKind::Effect | StatementKind::Subclass))
}

/// Whether `function`, or one of its file that it calls, changes a lasting value.
fn writes_at_once(function: &FunctionBody, code: &CodeParts) -> bool {
    let is_called = |it: &&FunctionBody| function.mentions.has(Symbol::called(it.own_name()));
    let mut all = code.functions.iter().filter(is_called).chain([function]);
    all.any(|it| !it.writes.is_empty())
}
