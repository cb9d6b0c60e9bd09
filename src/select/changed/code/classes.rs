//! What the project's Python classes inherit from, and so who may use a member without naming it.

use std::borrow::Cow;
use std::collections::HashSet;

use super::Reach;
use crate::base::list::add_new;
use crate::source::language::Language;
use crate::source::parts::{CodeParts, StatementKind, Symbol, TopStatement, module_name};

impl Reach<'_> {
    /// `statement`, with the kind that it has once the other files are known.
    pub(super) fn in_its_class<'s>(
        &mut self,
        file: usize,
        statement: &'s TopStatement,
    ) -> Cow<'s, TopStatement> {
        use StatementKind::{Attribute, Effect, Value};
        let is_python = Language::of(self.path(file)) == Some(Language::Python);
        let Some(class) = statement.owner.as_ref().filter(|_| is_python) else {
            return Cow::Borrowed(statement);
        };
        let kind = match statement.kind {
            Attribute if self.is_test_file(file) => Effect,
            Attribute => self.lineage(file, class).map_or(Effect, |_| Value),
            // A base with a harmless name, such as `BaseModel`, may be the project's, and have any base.
            Value
                if head_of(class, &self.code_of(file)).is_some()
                    && self.lineage(file, class).is_none() =>
            {
                Effect
            }
            _ => return Cow::Borrowed(statement),
        };
        // As in a data class, the attribute may make up what its class is.
        let mut defines = statement.defines.clone();
        add_new(&mut defines, [class.clone()]);
        Cow::Owned(TopStatement {
            kind,
            defines,
            ..statement.clone()
        })
    }

    pub(super) fn has_subclass(&mut self, class: Option<&str>) -> bool {
        class.map(Symbol::name).is_some_and(|class| {
            let extends =
                |it: &TopStatement| it.kind == StatementKind::Subclass && it.mentions.has(class);
            (self.code_with(class).iter()).any(|(_, code)| code.statements.iter().any(extends))
        })
    }

    /// The names of `class` and of all its bases. `None` if one of those may hand its subclasses to any test: it is a
    /// library's, is decorated, or is told of them.
    pub(super) fn lineage(&mut self, file: usize, class: &str) -> Option<Vec<String>> {
        let (mut open, mut seen) = (vec![(file, class.to_owned())], HashSet::new());
        while let Some((file, class)) = open.pop() {
            if !seen.insert((file, class.clone())) {
                continue;
            }
            let code = self.code_of(file);
            let head = head_of(&class, &code)?;
            for base in bases(head, &code)? {
                let sources = self.files_defining(base, file);
                // Only a subclass can have a library's base that is not known to be harmless.
                if sources.is_empty() && head.kind == StatementKind::Subclass {
                    return None;
                }
                open.extend(sources.into_iter().map(|source| (source, base.clone())));
            }
        }
        Some(seen.into_iter().map(|(_, class)| class).collect())
    }

    /// The project's files that define the `class` which `user` means by that name.
    fn files_defining(&mut self, class: &str, user: usize) -> Vec<usize> {
        let code = self.code_of(user);
        let import = (code.statements.iter())
            .find(|it| it.kind == StatementKind::Import && it.defines == [class]);
        let mut files = self.code_defining(class);
        files.retain(|(file, code)| {
            let mut modules = self.path(*file).ancestors().map(module_name);
            let is_meant = import.map_or(*file == user, |import| {
                modules.any(|it| import.mentions.has(Symbol::module(it)))
            });
            is_meant && head_of(class, code).is_some()
        });
        files.into_iter().map(|(file, _)| file).collect()
    }
}

/// The statement that begins `class`, if `code` defines it once, at its top.
fn head_of<'c>(class: &str, code: &'c CodeParts) -> Option<&'c TopStatement> {
    let mut definitions =
        (code.statements.iter()).filter(|it| it.owner.is_none() && it.defines == [class]);
    let only = definitions
        .next()
        .filter(|_| definitions.next().is_none())?;
    let is_class = match only.kind {
        StatementKind::Subclass => true,
        // Any other value may be a library's class under a new name.
        StatementKind::Value => {
            only.mentions.iter().next().is_none()
                || (code.statements.iter()).any(|it| it.owner.as_deref() == Some(class))
        }
        _ => false,
    };
    is_class.then_some(only)
}

/// The names in `head` that its file defines or imports. `None` if they may not be all that knows of the class.
fn bases<'c>(
    head: &'c TopStatement,
    code: &'c CodeParts,
) -> Option<impl Iterator<Item = &'c String>> {
    let is_subclass = head.kind == StatementKind::Subclass;
    let is_in_doubt = |it: &TopStatement| match it.kind {
        StatementKind::Wildcard => is_subclass,
        _ => it.owner.as_ref() == head.defines.first() && it.defines == ["__init_subclass__"],
    };
    let at_top = code.statements.iter().filter(|it| it.owner.is_none());
    let mut named = (at_top.flat_map(|it| &it.defines))
        .filter(move |it| head.mentions.has(Symbol::name(it)))
        .peekable();
    let is_known = !is_subclass || (named.peek().is_some() && !has_metaclass(head));
    (is_known && !code.statements.iter().any(is_in_doubt)).then_some(named)
}

fn has_metaclass(head: &TopStatement) -> bool {
    head.mentions.has(Symbol::name("metaclass"))
}
