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
        seen.insert(file)
            && (self.takers_of_all(file).into_iter()).any(|taker| self.is_inspected(taker, seen))
    }

    /// The files that import all names of `file`.
    pub(super) fn takers_of_all(&mut self, file: usize) -> Vec<usize> {
        let module = Symbol::module(module_name(self.path(file)));
        let takes_all =
            |it: &TopStatement| it.kind == StatementKind::Wildcard && it.mentions.has(module);
        let mut importers = self.code_with(module);
        importers.retain(|(_, code)| code.statements.iter().any(takes_all));
        importers.into_iter().map(|(taker, _)| taker).collect()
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
            return self.hit_functions(Symbol::REFLECTION, origin, |other, _| other == file);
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
        // A class may be taken from its module by a computed name.
        if is_python && statement.kind != StatementKind::Head && statement.owner.is_some() {
            self.spread_to_all(Symbol::whole(module), origin);
        }
        // A base's methods get the objects of its subclasses.
        let class = statement.owner.as_ref().filter(|_| is_python);
        let bases = class.and_then(|it| self.lineage(file, it));
        let bases = bases.unwrap_or_default();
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

    /// A name at the top of `file` has changed.
    pub(super) fn reach_globals(&mut self, file: usize, origin: &Origin) {
        let is_python = Language::of(self.path(file)) == Some(Language::Python);
        if is_python && self.with_new_globals.insert(file) {
            self.spread(Symbol::GLOBALS, origin, |other, _| other == file);
            for taker in self.takers_of_all(file) {
                self.reach_globals(taker, origin);
            }
        }
    }
}
