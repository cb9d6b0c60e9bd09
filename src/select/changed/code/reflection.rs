//! Code that reaches a name without spelling it, given its class or its module.

use std::collections::HashSet;

use super::{Reach, Sign};
use crate::select::changed::cause::Origin;
use crate::source::language::Language;
use crate::source::parts::{StatementKind, Symbol, Symbols, TopStatement, module_name};
use crate::store::uses::{Access, Use};

impl Reach<'_> {
    /// Whether a library may have looked through `file`, or through one that imports all its names.
    pub(super) fn is_inspected(&mut self, file: usize, seen: &mut HashSet<usize>) -> bool {
        let path = self.path(file);
        if self.usage.shared.has(Use::path(Access::Inspected, path)) {
            return true;
        }
        let module = Symbol::module(module_name(path));
        let takes_all =
            |it: &TopStatement| it.kind == StatementKind::Wildcard && it.mentions.has(module);
        seen.insert(file)
            && (self.code_with(module).into_iter()).any(|(importer, code)| {
                code.statements.iter().any(takes_all) && self.is_inspected(importer, seen)
            })
    }

    pub(super) fn reach_reflection(
        &mut self,
        file: usize,
        statement: &TopStatement,
        origin: &Origin,
    ) {
        let module = module_name(self.path(file));
        let holder = statement.owner.as_deref().unwrap_or(module);
        let is_python = Language::of(self.path(file)) == Some(Language::Python);
        if self.is_test_file(file) {
            for symbol in [Symbol::REFLECTION, Symbol::GLOBALS] {
                self.hit_functions(symbol, origin, |other, _| other == file);
            }
            return;
        }
        // A new function is of interest only to code that looks for functions.
        let is_export = !is_python && statement.owner.is_none();
        if is_export || statement.kind == StatementKind::Value {
            self.spread_to_all(Symbol::whole(holder), origin);
        }
        if is_export {
            self.search_components_for(Sign::ImportsWhole(holder.to_owned()), origin);
        }
        self.spread_to_all(Symbol::SUBCLASSES, origin);
        if statement.owner.is_none() {
            self.reach_globals(file, origin);
        }
        // A base's methods get the objects of its subclasses.
        let bases = self.lineage(file, statement).unwrap_or_default();
        let holders = bases.iter().map(String::as_str).chain([holder]);
        let holders = Vec::from_iter(holders.map(Symbol::name));
        let (usage, files) = (self.usage, self.difference.files);
        let may_reach = |other: usize, mentions: &Symbols| {
            other == file
                || !is_python
                || holders.iter().any(|it| mentions.has(*it))
                || usage.file_index(files[other].path()).is_some()
        };
        self.spread(Symbol::REFLECTION, origin, may_reach);
    }

    /// `globals()` holds the names of its own file, and those that a wildcard brings from `file`.
    fn reach_globals(&mut self, file: usize, origin: &Origin) {
        let mut holders = self.code_with(Symbol::GLOBALS);
        holders.retain(|(other, code)| {
            let mut statements = code.statements.iter();
            *other == file || statements.any(|it| it.kind == StatementKind::Wildcard)
        });
        let holds = |other: usize, _: &Symbols| holders.iter().any(|(it, _)| *it == other);
        self.spread(Symbol::GLOBALS, origin, holds);
    }
}
