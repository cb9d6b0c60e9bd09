//! What a Python import does beside defining a name: it runs a module, in a certain order.

use std::path::Path;

use super::Reach;
use crate::select::changed::cause::Cause;
use crate::source::language::Language;
use crate::source::parts::{
    Calls, CodeParts, StatementKind, Symbol, Symbols, TopStatement, module_name,
};
use crate::store::uses::{Access, Use};

impl Reach<'_> {
    /// Returns whether a new `import` in `file` concerns all that load the file. `now` is its code.
    pub(super) fn follow_new_import(
        &mut self,
        file: usize,
        import: &TopStatement,
        now: &CodeParts,
    ) -> bool {
        self.follow_load_order(import);
        self.may_be_a_fixture(file, import, now) || self.brings_effects(import)
    }

    /// What a test file with this `code` imports and never names, each of its tests may get.
    pub(super) fn may_be_a_fixture(
        &self,
        file: usize,
        import: &TopStatement,
        code: &CodeParts,
    ) -> bool {
        self.is_test_file(file) && code.unused_imports().any(|it| import.defines.contains(it))
    }

    /// A new import may close a cycle, or load a module before a test file has prepared for it.
    fn follow_load_order(&mut self, import: &TopStatement) {
        let named = self
            .python_files()
            .filter(|it| import.mentions.has(self.module(*it)));
        for module in Vec::from_iter(named) {
            self.reached.loads_all = true;
            let first = Use::path(Access::FirstLoaded, self.path(module));
            let files = self.usage.test_files.iter();
            for file in files.filter(|it| it.has_effects && it.loading.has(first)) {
                let path = Path::new(&file.path);
                (self.hits).add(Use::path(Access::Loaded, path), || {
                    Cause::Loads(path.to_owned())
                });
            }
        }
    }

    /// Whether a new `import` may load a module that no test has loaded, and that does more than define names.
    fn brings_effects(&self, import: &TopStatement) -> bool {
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

    /// Whether an `import` that is gone from `file` was the only way to such a module. `now` is what is left.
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
    code.statements.iter().any(|it| match it.kind {
        StatementKind::Effect | StatementKind::Subclass => true,
        kind => kind == StatementKind::Value && it.calls == Calls::Class,
    })
}
