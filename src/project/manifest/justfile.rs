//! justfiles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{LONGEST_VALUE, Recipe, RecipeLine, UNKNOWN};
use crate::base::budget::{self, Budget};
use crate::base::error::InputError;
use crate::base::{files, shell};

pub const FILE_NAMES: &[&str] = &["justfile", "Justfile", "JUSTFILE", ".justfile"];

const MAX_IMPORTS: usize = 64;

/// It bounds the nesting too.
const LONGEST_EXPRESSION: usize = 1024;

#[derive(Debug, Default)]
pub struct Justfile {
    variables: BTreeMap<String, String>,
    exported: BTreeSet<String>,
    settings: BTreeMap<String, String>,
    aliases: BTreeMap<String, String>,
    recipes: BTreeMap<String, JustDefinition>,
    first_recipe: Option<String>,
    imports: usize,
    budget: Budget,
}

#[derive(Debug, Default)]
struct JustDefinition {
    parameters: Vec<Parameter>,
    needs: Vec<String>,
    body: Vec<String>,
    dir: Option<PathBuf>,
}

#[derive(Debug)]
struct Parameter {
    name: String,
    /// `None` if an argument is required.
    default: Option<String>,
    takes_rest: bool,
    exported: bool,
}

impl Justfile {
    pub fn read(file: &Path) -> Result<Self, InputError> {
        let mut justfile = Self::default();
        justfile.import(file)?;
        Ok(justfile)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.recipes.keys().map(String::as_str)
    }

    pub fn default_recipe(&self) -> Option<&str> {
        self.first_recipe.as_deref()
    }

    /// What `just name arguments` does, and how many of the arguments it takes.
    /// `None` if there is no such recipe, or it needs more arguments.
    pub fn recipe(&self, name: &str, arguments: &[String]) -> Option<(Recipe, usize)> {
        let definition = self
            .recipes
            .get(self.aliases.get(name).map_or(name, String::as_str))?;
        let budget = Budget::default();
        let copied = self
            .variables
            .iter()
            .flat_map(|(name, value)| [name, value]);
        budget.spend(budget::cost(copied.chain(&definition.needs)));
        let mut variables = self.variables.clone();
        let mut exported = self.exported.clone();
        let mut rest = arguments;
        for parameter in &definition.parameters {
            let given;
            (given, rest) = rest.split_at(if parameter.takes_rest {
                rest.len()
            } else {
                rest.len().min(1)
            });
            let value = if given.is_empty() {
                parameter.default.clone()?
            } else {
                given.join(" ")
            };
            budget.spend(budget::cost([&value]));
            variables.insert(parameter.name.clone(), value);
            exported.extend(parameter.exported.then(|| parameter.name.clone()));
        }
        let exports_all = self
            .settings
            .get("export")
            .is_some_and(|value| value != "false");
        let env = variables
            .iter()
            .filter(|(name, _)| shell::is_name(name) && (exports_all || exported.contains(*name)))
            .map(|(name, value)| super::assignment(name, value));
        let body = super::interpolate(&definition.body.join("\n"), "", &budget, |expression| {
            evaluate(expression, &variables, &budget)
        });
        let recipe = Recipe {
            needs: definition.needs.clone(),
            lines: self.lines(&body),
            cost: budget.spent(),
            env: env.collect(),
            dir: definition.dir.clone().or_else(|| {
                self.settings
                    .get("working-directory")
                    .map(|dir| unquote(dir).into())
            }),
        };
        Some((recipe, arguments.len() - rest.len()))
    }

    fn lines(&self, body: &str) -> Vec<RecipeLine> {
        if let Some(script) = body.strip_prefix("#!") {
            let (interpreter, script) = script.split_once('\n').unwrap_or((script, ""));
            let is_shell = interpreter
                .split_whitespace()
                .any(|word| word.ends_with("sh"));
            let script = if is_shell { script } else { UNKNOWN };
            return vec![RecipeLine {
                script: script.to_owned(),
                ignores_failure: false,
                options: interpreter.into(),
            }];
        }
        let options = self.settings.get("shell").map_or(String::new(), |shell| {
            shell.replace(['[', ']', ',', '"', '\''], " ")
        });
        let options = Rc::from(options);
        body.lines()
            .map(super::strip_marks)
            .map(|(script, ignores_failure)| RecipeLine {
                script: script.to_owned(),
                ignores_failure,
                options: Rc::clone(&options),
            })
            .collect()
    }

    fn import(&mut self, file: &Path) -> Result<(), InputError> {
        self.imports += 1;
        if self.imports > MAX_IMPORTS {
            let cause = format!("is past the limit of {MAX_IMPORTS} imports");
            return Err(InputError::new(
                file,
                cause,
                "Check whether the imports form a cycle.",
            ));
        }
        let text = files::read_text(file)?
            .unwrap_or_default()
            .replace("\\\n", " ");
        self.budget.spend(text.len());
        let mut lines = text.lines().peekable();
        let mut attributes = String::new();
        while let Some(line) = lines.next() {
            let line = line.split(" #").next().unwrap_or_default().trim_end();
            if line.starts_with('[') {
                attributes.push_str(line);
            } else if let Some(path) = line
                .strip_prefix("import ")
                .or(line.strip_prefix("import? "))
            {
                self.import(&file.with_file_name(unquote(path)))?;
            } else if line.starts_with(['#', ' ', '\t']) || self.declare(line) {
                continue;
            } else if let Some((name, mut definition)) = self.header(line) {
                let is_body = |line: &&str| line.is_empty() || line.starts_with([' ', '\t']);
                let body = std::iter::from_fn(|| lines.next_if(is_body))
                    .map(|line| line.trim().to_owned());
                definition.body = body.filter(|line| !line.is_empty()).collect();
                definition.dir = attributes
                    .split_once("working-directory")
                    .and_then(|(_, rest)| rest.split(['"', '\'']).nth(1))
                    .map(PathBuf::from);
                if applies_here(&std::mem::take(&mut attributes)) {
                    self.first_recipe.get_or_insert_with(|| name.clone());
                    self.recipes.insert(name, definition);
                }
            }
        }
        self.budget.check(file)
    }

    /// Records `line` if it is a setting, an alias or a variable.
    fn declare(&mut self, line: &str) -> bool {
        let (left, value) = line.split_once(":=").unwrap_or((line, "true"));
        let value = value.trim();
        match (
            &left.split_whitespace().collect::<Vec<_>>()[..],
            line.contains(":="),
        ) {
            (["set", name], _) if !name.contains(':') => {
                drop(self.settings.insert((*name).to_owned(), value.to_owned()))
            }
            (["alias", name], true) => {
                drop(self.aliases.insert((*name).to_owned(), value.to_owned()))
            }
            ([export @ .., name], true) => {
                self.exported
                    .extend((export == ["export"]).then(|| (*name).to_owned()));
                self.variables.insert(
                    (*name).to_owned(),
                    evaluate(value, &self.variables, &self.budget),
                );
            }
            _ => return false,
        }
        true
    }

    /// Reads `name parameters: needs`.
    fn header(&self, line: &str) -> Option<(String, JustDefinition)> {
        let (signature, needs) = match &split_outside_quotes(line.trim_start_matches('@'), ':')[..]
        {
            [signature, needs @ ..] if line.contains(':') => (*signature, needs.join("::")),
            _ => return None,
        };
        let mut words = split_outside_quotes(signature, ' ').into_iter();
        let name = words.next()?.to_owned();
        let parameters = words.map(|word| {
            let (name, default) = word
                .split_once('=')
                .map_or((word, None), |(name, default)| (name, Some(default)));
            let default = default.map(|default| evaluate(default, &self.variables, &self.budget));
            Parameter {
                name: name.trim_start_matches(['*', '+', '$']).to_owned(),
                default: default.or(name.starts_with('*').then(String::new)),
                takes_rest: name.starts_with(['*', '+']),
                exported: name.contains('$'),
            }
        });
        let needs = split_outside_quotes(&needs, ' ')
            .into_iter()
            .filter(|need| *need != "&&");
        let needs = needs
            .map(|need| need.trim_matches(['(', ')']).to_owned())
            .collect();
        Some((
            name,
            JustDefinition {
                parameters: parameters.collect(),
                needs,
                ..JustDefinition::default()
            },
        ))
    }
}

fn applies_here(attributes: &str) -> bool {
    let named = |system: &str| {
        attributes
            .split(['[', ']', ',', ' '])
            .any(|attribute| attribute == system)
    };
    named("unix")
        || named(std::env::consts::OS)
        || !["windows", "linux", "macos", "openbsd"]
            .into_iter()
            .any(named)
}

/// The value of an expression, as far as it can be known without running anything.
fn evaluate(expression: &str, variables: &BTreeMap<String, String>, budget: &Budget) -> String {
    bounded_value(expression, variables, budget).unwrap_or_else(|| UNKNOWN.to_owned())
}

fn bounded_value(
    expression: &str,
    variables: &BTreeMap<String, String>,
    budget: &Budget,
) -> Option<String> {
    if expression.len() > LONGEST_EXPRESSION || budget.is_exhausted() {
        return None;
    }
    let value = value_of(expression.trim(), variables, budget)?;
    budget.spend(budget::cost([&value]));
    (value.len() <= LONGEST_VALUE).then_some(value)
}

fn value_of(
    expression: &str,
    variables: &BTreeMap<String, String>,
    budget: &Budget,
) -> Option<String> {
    let value = |expression: &str| bounded_value(expression, variables, budget);
    if let Some(rest) = expression.strip_prefix("if ") {
        let (condition, branches) = rest.split_once('{')?;
        let (then, otherwise) = branches.split_once("} else")?;
        let (left, right, equal) = (condition
            .split_once("==")
            .map(|(left, right)| (left, right, true)))
        .or(condition
            .split_once("!=")
            .map(|(left, right)| (left, right, false)))?;
        let (left, right) = (value(left)?, value(right)?);
        let otherwise = otherwise
            .trim()
            .strip_prefix('{')
            .map_or(Some(otherwise), |block| block.strip_suffix('}'))?;
        let is_known = !left.contains('$') && !right.contains('$');
        return is_known.then(|| {
            value(if (left == right) == equal {
                then
            } else {
                otherwise
            })
        })?;
    }
    let term = |term: &str| {
        let enclosed = |mark: char| {
            term.strip_prefix(mark)?
                .strip_suffix(mark)
                .filter(|inner| !inner.contains(mark))
        };
        let call = || match term.strip_suffix(')')?.split_once('(')? {
            ("env" | "env_var_or_default", arguments) => {
                let (name, default) = arguments.split_once(',')?;
                // Left to the shell, so that a secret's value is never printed.
                let inherited =
                    std::env::var_os(unquote(name)).map(|_| format!("${{{}}}", unquote(name)));
                inherited.or_else(|| value(default))
            }
            ("quote", argument) => value(argument).map(|text| shell::quote(&text)),
            ("just_executable", _) => Some("just".to_owned()),
            ("os", _) => Some(std::env::consts::OS.to_owned()),
            _ => None,
        };
        (enclosed('"').or(enclosed('\'')).map(str::to_owned))
            .or_else(|| enclosed('`').map(|command| format!("$({command})")))
            .or_else(|| variables.get(term).cloned())
            .or_else(call)
    };
    split_outside_quotes(expression, '+')
        .into_iter()
        .map(term)
        .collect()
}

fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

/// The non-empty parts between the `separator`s that no quote or bracket encloses.
fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let mut closer = None;
    let splits = |c: char| {
        match (closer, c) {
            (Some(awaited), _) if c == awaited => closer = None,
            (None, '"' | '\'' | '`') => closer = Some(c),
            (None, '(') => closer = Some(')'),
            _ => {}
        }
        closer.is_none() && c == separator
    };
    text.split(splits)
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect()
}
