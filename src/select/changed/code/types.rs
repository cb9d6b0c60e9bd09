//! Where tests check types, a function's body may decide the type of its result, and so whether its users compile.

use std::collections::HashSet;

use super::Reach;
use crate::source::parts::{FunctionBody, Symbol};

impl Reach<'_> {
    /// Has each file loaded that may get its types from the `edited` function.
    pub(super) fn follow_result_type(&mut self, edited: &FunctionBody) {
        let passed_on = |it: &FunctionBody| it.infers_result.then(|| it.own_name().to_owned());
        let mut open = Vec::from_iter(passed_on(edited));
        let mut seen = HashSet::from([String::new()]);
        while let Some(name) = open.pop() {
            let symbol = Symbol::name(&name);
            if !seen.insert(name) {
                continue;
            }
            for (file, code) in self.code_with(symbol) {
                if code.mentions().any(|it| it.has(symbol)) {
                    self.unsure.insert(file);
                }
                let functions = code.functions.iter().filter(|it| it.mentions.has(symbol));
                let statements = code.statements.iter().filter(|it| it.mentions.has(symbol));
                open.extend(functions.filter_map(passed_on));
                open.extend(statements.flat_map(|it| it.defines.clone()));
            }
        }
    }
}
