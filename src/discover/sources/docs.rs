//! Commands in the project's prose. They are suggested, never run.

use crate::base::error::InputError;
use crate::base::files;
use crate::base::markdown::{BlockKind, Markdown};
use crate::discover::candidate::OriginRank;
use crate::discover::{Found, Search};

const FILES: &[&str] = &[
    "CONTRIBUTING.md",
    "README.md",
    ".maister/docs/project/tech-stack.md",
];

const MOST: usize = 3;

pub fn suggestions(search: &mut Search) -> Result<Vec<Found>, InputError> {
    let mut suggestions: Vec<Found> = Vec::new();
    for file in FILES.iter().map(|name| search.root.join(name)) {
        let text = files::read_text(&file)?.unwrap_or_default();
        let document = Markdown::parse(&text);
        let code = document
            .blocks
            .iter()
            .filter(|block| matches!(block.kind, BlockKind::Code));
        for line in code.flat_map(|block| block.text.lines()) {
            let command = line
                .trim()
                .trim_start_matches("$ ")
                .split(" #")
                .next()
                .unwrap_or_default()
                .trim();
            let found = Found::new(command, search.root, &file);
            let is_new = suggestions.len() < MOST
                && !suggestions.iter().any(|known| known.command == command);
            let may_test = |assessed| match assessed {
                Ok(_) => true,
                Err(loss) => {
                    matches!(loss, crate::discover::WhyRejected::Missing(_))
                        && command.contains("test")
                }
            };
            // A code block may hold a list or a sentence.
            let is_prose = command.starts_with(|c: char| c.is_ascii_digit() || "-*".contains(c));
            if is_new
                && !is_prose
                && search
                    .assess(found.clone(), OriginRank::Part)
                    .is_ok_and(may_test)
            {
                suggestions.push(found);
            }
        }
    }
    Ok(suggestions)
}
