//! What the project's classes inherit from, and so who may call a new method without naming it.

use std::collections::HashSet;

use super::Reach;
use crate::source::parts::{StatementKind, Symbol, TopStatement};

impl Reach<'_> {
    pub(super) fn has_subclass(&mut self, class: Option<&str>) -> bool {
        class.map(Symbol::name).is_some_and(|class| {
            let extends =
                |it: &TopStatement| it.kind == StatementKind::Subclass && it.mentions.has(class);
            (self.code_with(class).iter()).any(|(_, code)| code.statements.iter().any(extends))
        })
    }

    /// Whether `class` has a base or a decorator from outside the project, which may hand its objects to any test.
    pub(super) fn belongs_to_a_library(&mut self, class: &str) -> bool {
        let (mut open, mut seen) = (vec![class.to_owned()], HashSet::new());
        while let Some(name) = open.pop() {
            if !seen.insert(name.clone()) {
                continue;
            }
            let mut is_own = false;
            for (_, code) in self.code_defining(&name) {
                let is_class = |it: &&TopStatement| {
                    matches!(it.kind, StatementKind::Subclass | StatementKind::Value)
                        && it.defines.contains(&name)
                };
                for head in code.statements.iter().filter(is_class) {
                    is_own = true;
                    let names = code.statements.iter().flat_map(|it| &it.defines);
                    let bases = names.filter(|it| head.mentions.has(Symbol::name(it)));
                    open.extend(
                        bases
                            .filter(|_| head.kind == StatementKind::Subclass)
                            .cloned(),
                    );
                }
            }
            if !is_own {
                return true;
            }
        }
        false
    }
}
