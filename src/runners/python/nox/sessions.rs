//! What a call of nox runs, as far as its noxfile spells that out.

use std::path::PathBuf;

use super::PROFILE;
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::project::manifest::UNKNOWN;
use crate::runners::ProgramCall;
use crate::runners::arguments::{Argument, Arguments};
use crate::runners::python::hosted::{self, HostedLine, HostedRun};
use crate::source::outline::{
    CallChain, Definition, DefinitionKind, Field, NodeKind, Outline, SyntaxNode,
};

/// The options that name sessions, each in any number of words.
const CHOOSING: &str = "-s --session --sessions -e";

/// Bounds the variables and functions that refer to each other.
const MOST_STEPS: usize = 4;

/// A run for each session of `call` that its noxfile has.
pub fn runs(call: &ProgramCall, arguments: &Arguments) -> Vec<HostedRun> {
    let file = call
        .scope
        .path(arguments.value("-f --noxfile").unwrap_or("noxfile.py"));
    let Some(outline) = Outline::read(&file).filter(|_| !arguments.has("-k --keywords -t --tags"))
    else {
        return Vec::new();
    };
    let (start, named, given) = split(call);
    let sessions = NoxSession::all(&outline);
    let chosen = match (named.is_empty(), call.scope.value("NOXSESSION")) {
        (false, _) => named,
        (_, Some(names)) => names.split(',').map(str::to_owned).collect(),
        _ => default_names(&outline, &sessions),
    };
    let run = |name: &String| {
        // `tests-pypy` may be a session of its own.
        let namesakes = sessions.iter().filter(|it| it.answers_to(name));
        let body = namesakes.max_by_key(|it| it.name.len())?.body;
        let mut lines = Vec::new();
        read_lines(&outline, body, given, MOST_STEPS, &mut lines)?;
        Some(HostedRun {
            start: [&start[..], &["-s", name].map(Word::literal)].concat(),
            dir: file.parent().map(PathBuf::from)?,
            lines,
        })
    };
    chosen.iter().filter_map(run).collect()
}

/// The words of `call` that choose no session, the sessions that it names, and its arguments for them.
pub fn split(call: &ProgramCall) -> (Vec<Word>, Vec<String>, &[Word]) {
    let (own, given) = hosted::split_arguments(call, PROFILE.valued, "");
    let (mut start, mut named, mut is_naming) = (Vec::new(), Vec::new(), false);
    for (argument, words) in Arguments::parse(&own, PROFILE.valued).iter() {
        match argument {
            Argument::Option { name, value } if lists(CHOOSING, name) => {
                is_naming = true;
                named.extend(value.clone());
            }
            Argument::Operand(word) if is_naming => named.push(word.text.clone()),
            _ => {
                is_naming = false;
                start.extend_from_slice(words);
            }
        }
    }
    (start, named, given)
}

pub struct NoxSession<'o> {
    pub name: String,
    is_default: bool,
    pub body: SyntaxNode<'o>,
}

impl<'o> NoxSession<'o> {
    pub fn all(noxfile: &'o Outline) -> Vec<Self> {
        let functions = noxfile.definitions.iter();
        functions.filter_map(|it| Self::of(noxfile, it)).collect()
    }

    fn of(outline: &'o Outline, function: &Definition) -> Option<Self> {
        let mut decorators = function
            .attributes
            .iter()
            .map(|id| CallChain::of(outline.node(*id)));
        let decorator = decorators.find(|it| it.last_word() == "session")?;
        let option = |key: &str| {
            let mut pairs = decorator.arguments().filter_map(SyntaxNode::sides);
            pairs
                .find(|(name, _)| name.text() == key)
                .map(|(_, value)| value.value())
        };
        Some(Self {
            name: option("name").unwrap_or(&function.name).to_owned(),
            is_default: option("default") != Some("False"),
            body: outline.node(function.body?),
        })
    }

    /// `tests-3.13(django='5')` is one of the sessions that `tests` stands for.
    fn answers_to(&self, name: &str) -> bool {
        let (name, _parameters) = name.split_once('(').unwrap_or((name, ""));
        let is_version = |text: &str| {
            text.starts_with(|c: char| c.is_ascii_digit() || c == '$') || text.starts_with("py")
        };
        (name.strip_prefix(&self.name))
            .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_version))
    }
}

fn default_names(outline: &Outline, sessions: &[NoxSession]) -> Vec<String> {
    match assigned(outline.root(), "nox.options.sessions").last() {
        Some(list) => {
            let names = list.descendants().filter(|it| it.is(NodeKind::Text));
            names.map(|name| name.value().to_owned()).collect()
        }
        None => Vec::from_iter(
            sessions
                .iter()
                .filter(|it| it.is_default)
                .map(|it| it.name.clone()),
        ),
    }
}

/// The values that are given to `name` in `body`.
fn assigned<'o>(body: SyntaxNode<'o>, name: &str) -> Vec<SyntaxNode<'o>> {
    let assignments = body.descendants().filter(|it| it.is(NodeKind::Assignment));
    let own = assignments.filter(|it| {
        it.field(Field::Left)
            .is_some_and(|target| target.text() == name)
    });
    own.filter_map(|it| it.field(Field::Right)).collect()
}

/// Adds a line for each `session.run` in `body`, and in the functions that it calls. `None` if they run in another folder.
fn read_lines(
    outline: &Outline,
    body: SyntaxNode,
    given: &[Word],
    steps: usize,
    lines: &mut Vec<HostedLine>,
) -> Option<()> {
    for call in body
        .descendants()
        .filter(|it| it.is(NodeKind::Call))
        .map(CallChain::of)
    {
        let is_called =
            |it: &&Definition| it.kind == DefinitionKind::Function && it.name == call.label;
        let helper = outline
            .definitions
            .iter()
            .find(is_called)
            .and_then(|it| it.body);
        match (call.links.len(), call.last_word(), helper) {
            (2, "chdir" | "cd", _) => return None,
            (2, "run", _) => {
                let words = |given| {
                    let reader = WordReader {
                        body,
                        module: outline.root(),
                        given,
                    };
                    Vec::from_iter(call.arguments().flat_map(|it| reader.words(it, MOST_STEPS)))
                };
                let mark = [Word::literal("\0")];
                let marked = words(&mark);
                let fixed = Vec::from_iter(marked.iter().filter(|word| *word != "\0").cloned());
                lines.push(HostedLine {
                    words: words(given),
                    fixed: (fixed.len() < marked.len()).then_some(fixed),
                });
            }
            // The session that it queues may be one that reports coverage.
            (2, "notify", _) => lines.push(HostedLine {
                words: call
                    .arguments()
                    .take(1)
                    .map(|it| Word::literal(it.value()))
                    .collect(),
                fixed: None,
            }),
            (_, _, Some(helper))
                if steps > 0
                    && lines.len() < 64
                    && !body.ancestors().chain([body]).any(|it| it.id() == helper) =>
            {
                read_lines(outline, outline.node(helper), given, steps / 2, lines)?
            }
            _ => {}
        }
    }
    Some(())
}

/// Reads an expression in a function's `body` as the words of a command.
struct WordReader<'o> {
    body: SyntaxNode<'o>,
    module: SyntaxNode<'o>,
    /// The value of `session.posargs`.
    given: &'o [Word],
}

impl WordReader<'_> {
    fn words(&self, node: SyntaxNode, steps: usize) -> Vec<Word> {
        let node = node.unwrapped();
        let parts = Vec::from_iter(node.parts());
        let read = |part: &SyntaxNode| self.words(*part, steps);
        match (node.kind(), node.operator(), &parts[..]) {
            (NodeKind::Pair, ..) => Vec::new(),
            (NodeKind::Text, ..)
                if !node.value().contains('{') || node.value().starts_with('-') =>
            {
                vec![Word::literal(node.value())]
            }
            (NodeKind::Member, ..) if node.text().ends_with(".posargs") => self.given.to_vec(),
            (NodeKind::List, ..) | (_, "*" | "+", _) => parts.iter().flat_map(read).collect(),
            (_, "or", [first, second]) => Some(read(first))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| read(second)),
            (_, "if", [then, condition, otherwise]) if condition.text().ends_with(".posargs") => {
                read(if self.given.is_empty() {
                    otherwise
                } else {
                    then
                })
            }
            (NodeKind::Name, ..) if steps > 0 => {
                let values = [self.body, self.module].map(|scope| assigned(scope, node.text()));
                // A list that is added to has more than its first value.
                let is_changed = ["append", "extend", "insert"]
                    .iter()
                    .any(|it| self.body.text().contains(&format!("{}.{it}(", node.text())));
                match values
                    .iter()
                    .find(|all| !all.is_empty())
                    .map(|all| &all[..])
                {
                    Some([only]) if !is_changed => self.words(*only, steps / 2),
                    _ => unknown(),
                }
            }
            _ => unknown(),
        }
    }
}

fn unknown() -> Vec<Word> {
    vec![Word {
        expands: true,
        ..Word::literal(UNKNOWN)
    }]
}
