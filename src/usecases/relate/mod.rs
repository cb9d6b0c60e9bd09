//! From the code that a token's documents name, and the functions that a test called, to relationships.
//!
//! `mention` finds the code that the documents name, and `code` says where that is defined.

mod code;
mod defined_names;
mod mention;

use std::collections::{BTreeMap, BTreeSet};

pub use code::Code;
use mention::MentionedName;

use crate::usecases::documents::{Documented, Passage};
use crate::usecases::testmap::edit::{Inferred, MappingEvidence};
use crate::usecases::testmap::{Mapping, MappingSource, MappingStatus, RepoFile, Traces};

/// Starts the reason of a document's evidence, by which a measured relationship is known again.
const NAMES: &str = "The document names";

pub struct Rules<'a> {
    product: &'a str,
    code: &'a Code,
    tokens: Vec<Token<'a>>,
}

struct Token<'a> {
    /// With its prefix.
    name: String,
    documented: &'a Documented,
    named: Vec<Named<'a>>,
}

/// A piece of code that a document names.
struct Named<'a> {
    file: &'a RepoFile,
    part: Part,
    document: &'a str,
    span: &'a str,
}

enum Part {
    Function(MentionedName),
    /// It says no more than a file does.
    Class(String),
    File,
}

impl<'a> Rules<'a> {
    pub fn new(product: &'a str, documents: &'a [Documented], code: &'a Code) -> Self {
        let token = |documented: &'a Documented| Token {
            name: format!("{product}:{}", documented.name),
            named: named(documented, code),
            documented,
        };
        let tokens = documents.iter().map(token).collect();
        Self {
            product,
            code,
            tokens,
        }
    }

    pub fn tokens(&self) -> impl Iterator<Item = &String> {
        self.tokens.iter().map(|token| &token.name)
    }

    /// The tokens that name no code. A domain may leave that to its use cases.
    pub fn unassessed(&self) -> BTreeSet<String> {
        let unassessed = self.tokens.iter().filter(|token| !self.is_assessed(token));
        unassessed.map(|token| token.name.clone()).collect()
    }

    /// The own names of the functions that the documents of `token` name, and those of its use cases.
    pub fn function_names(&self, token: &str) -> BTreeSet<&str> {
        let own = self.tokens.iter().filter(|it| it.name == token);
        let all = own.flat_map(|it| self.use_cases_of(it).map(|(it, _)| it).chain([it]));
        let names = all.flat_map(|it| &it.named).map(|named| match &named.part {
            Part::Function(name) => Some(&*name.own),
            Part::Class(_) | Part::File => None,
        });
        names.flatten().collect()
    }

    fn is_assessed(&self, token: &Token) -> bool {
        let mut use_cases = self.use_cases_of(token).peekable();
        !token.named.is_empty()
            || (use_cases.peek().is_some() && use_cases.all(|(own, _)| !own.named.is_empty()))
    }

    /// Each with the document that puts it in `domain`.
    fn use_cases_of(&self, domain: &Token) -> impl Iterator<Item = (&Token<'a>, &'a str)> {
        self.tokens.iter().filter_map(move |token| {
            let mut domains = token.documented.domains.iter();
            let (document, _) =
                domains.find(|(_, name)| name.eq_ignore_ascii_case(&domain.documented.name))?;
            Some((token, &**document))
        })
    }

    /// All that is inferred for a test with these `traces`, whose relationships have been `earlier`.
    pub fn relationships(
        &self,
        traces: &Traces,
        earlier: &[&Mapping],
        is_rejected: impl Fn(&str) -> bool,
    ) -> Vec<Inferred> {
        let mut found: BTreeMap<&str, Inferred> = BTreeMap::new();
        for token in self.tokens.iter().filter(|token| !is_rejected(&token.name)) {
            let before = earlier.iter().find(|mapping| mapping.token == token.name);
            // Measuring cannot overrule a user, or another tool on a token that names no code.
            let kept = before.filter(|mapping| {
                let is_measured = mapping
                    .evidence
                    .iter()
                    .any(|item| item.reason.starts_with(NAMES));
                mapping.source == MappingSource::User || !(is_measured || self.is_assessed(token))
            });
            let relationship = kept
                .map(|mapping| again(mapping))
                .or_else(|| self.direct(token, traces))
                .or_else(|| self.unseen(token, traces));
            found.extend(relationship.map(|relationship| (&*token.name, relationship)));
        }
        for domain in &self.tokens {
            let mapped = |token: &Token| {
                (found.get(&*token.name)).filter(|found| found.unresolved.is_none())
            };
            let inherited = self.use_cases_of(domain).find_map(|(use_case, document)| {
                let mut evidence = mapped(use_case)?.evidence.clone();
                let reason = format!("{NAMES} it as a domain of {}.", use_case.documented.name);
                evidence.push(self.in_document(document, &domain.documented.name, reason));
                Some(Inferred {
                    token: domain.name.clone(),
                    evidence,
                    unresolved: None,
                })
            });
            if let Some(inherited) = inherited.filter(|_| mapped(domain).is_none()) {
                found.insert(&domain.name, inherited);
            }
        }
        found.into_values().collect()
    }

    fn direct(&self, token: &Token, traces: &Traces) -> Option<Inferred> {
        let calls =
            (token.named.iter()).filter_map(|named| Some((named, self.call(named, traces)?)));
        let (exact, loose): (Vec<_>, Vec<_>) =
            calls.partition(|(named, _)| matches!(named.part, Part::Function(_)));
        let is_candidate = exact.is_empty() && token.documented.is_use_case;
        // One call is proof enough, and each further one would be another way to turn stale.
        let &(named, called) = exact.first().or(loose.first())?;
        let function = self
            .code
            .holds(named.file, called)
            .then(|| MappingEvidence {
                repo: named.file.repo.clone(),
                file: named.file.path.clone(),
                symbol: called.to_owned(),
                reason: "The test has called it, directly or through a cache.".to_owned(),
            });
        let reason = format!("{NAMES} it for {}.", token.documented.name);
        let document = self.in_document(named.document, named.span, reason);
        Some(Inferred {
            token: token.name.clone(),
            evidence: function.into_iter().chain([document]).collect(),
            unresolved: is_candidate.then(|| {
                format!(
                    "The test calls into {}, but the document names no function there.",
                    named.file.path
                )
            }),
        })
    }

    /// A test may have called anything in a file whose functions are not known.
    fn unseen(&self, token: &Token, traces: &Traces) -> Option<Inferred> {
        let named = (token.named.iter()).find(|named| traces.unparsed.contains(named.file))?;
        let reason = format!("{NAMES} it for {}.", token.documented.name);
        Some(Inferred {
            token: token.name.clone(),
            evidence: vec![self.in_document(named.document, named.span, reason)],
            unresolved: Some(format!(
                "The test loads {}, whose functions cannot be told apart.",
                named.file.path
            )),
        })
    }

    /// The called function that `named` stands for; if possible, one that the file spells out.
    fn call<'t>(&self, named: &Named, traces: &'t Traces) -> Option<&'t str> {
        let called = traces.called.get(named.file)?;
        let meant = called.iter().filter(|called| match &named.part {
            Part::Function(name) => self.code.is_same(name, called, named.file),
            Part::Class(class) => called.split('.').any(|part| part == class),
            Part::File => true,
        });
        meant
            .min_by_key(|called| !self.code.holds(named.file, called))
            .map(String::as_str)
    }

    fn in_document(&self, document: &str, symbol: &str, reason: String) -> MappingEvidence {
        MappingEvidence {
            repo: self.product.to_owned(),
            file: document.to_owned(),
            symbol: symbol.to_owned(),
            reason,
        }
    }
}

fn again(mapping: &Mapping) -> Inferred {
    Inferred {
        token: mapping.token.clone(),
        evidence: mapping.evidence.clone(),
        unresolved: (mapping.reason.clone())
            .filter(|_| mapping.status == MappingStatus::Unresolved),
    }
}

/// The existing code that `token`'s documents name. A file counts only where none of its functions is named.
fn named<'a>(token: &'a Documented, code: &'a Code) -> Vec<Named<'a>> {
    let files_of = |spans: &[String]| -> Vec<&RepoFile> {
        spans
            .iter()
            .flat_map(|span| code.files(mention::path_and_name(span).0))
            .collect()
    };
    let of_token: Vec<_> = token
        .passages
        .iter()
        .flat_map(|passage| files_of(&passage.spans))
        .collect();
    let mut named = Vec::new();
    for Passage {
        document,
        spans,
        above,
    } in token
        .passages
        .iter()
        .filter(|passage| !passage.spans.is_empty())
    {
        let mut nearby: Vec<_> = [spans]
            .into_iter()
            .chain(above)
            .map(|spans| files_of(spans))
            .collect();
        nearby.extend([of_token.clone(), code.all().collect()]);
        for span in spans {
            let parts = parts(span, &nearby, code).into_iter();
            named.extend(parts.map(|(file, part)| Named {
                file,
                part,
                document,
                span,
            }));
        }
    }
    let is_function = |named: &Named| matches!(named.part, Part::Function(_));
    let detailed: BTreeSet<_> = named
        .iter()
        .filter(|named| is_function(named))
        .map(|named| named.file)
        .collect();
    named.retain(|named| is_function(named) || !detailed.contains(named.file));
    named
}

/// What `span` names. A name alone is looked for in each of `nearby` in turn, until some files define it.
fn parts<'a>(
    span: &str,
    nearby: &[Vec<&'a RepoFile>],
    code: &'a Code,
) -> Vec<(&'a RepoFile, Part)> {
    let defining = |files: &[&'a RepoFile], name: &MentionedName| {
        let part = |&file: &&'a RepoFile| {
            let class = || {
                code.defines_class(file, name)
                    .then(|| Part::Class(name.own.clone()))
            };
            let function = code
                .defines_function(file, name)
                .then(|| Part::Function(name.clone()));
            Some((file, function.or_else(class)?))
        };
        Vec::from_iter(files.iter().filter_map(part))
    };
    let (path, name) = mention::path_and_name(span);
    let files = code.files(path);
    match (name, &files[..]) {
        (_, []) => MentionedName::parse(span)
            .and_then(|name| {
                nearby
                    .iter()
                    .map(|files| defining(files, &name))
                    .find(|found| !found.is_empty())
            })
            .unwrap_or_default(),
        (Some(name), files) => defining(files, &name),
        (None, files) => files.iter().map(|&file| (file, Part::File)).collect(),
    }
}
