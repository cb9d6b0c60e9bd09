//! The services in a `Services` bullet, each with its check command.

use super::bullets::BulletEntry;
use super::{NeededService, cell, fault};
use crate::base::error::InputError;
use crate::base::markdown::inline;

/// Words that introduce a check command. After others ("start with …") a code span must not be executed.
const LEAD_INS: [&str; 6] = ["check", "verif", "probe", "ready", "health", "readiness"];

/// Programs that read like everyday words.
const PLAIN_PROGRAMS: &str = "true false exit test sleep echo sh bash cat ls ping curl wget nc pgrep psql mysqladmin \
    docker kubectl systemctl make just npm npx node python python3";

pub fn read(entries: &[BulletEntry]) -> Result<Vec<NeededService>, InputError> {
    let mut services = Vec::new();
    for entry in entries {
        entry.check_is_balanced()?;
        let mut follows_bare_check = false;
        for text in descriptions(&entry.text) {
            let service = service(&text).filter(|_| {
                // In `db — cd db; ./check`, the second half may be the rest of the command.
                !follows_bare_check
                    || text.starts_with('`')
                    || inline::split_remark(&text).1.is_some()
            });
            let service = service.ok_or_else(|| {
                fault(
                    entry.line,
                    format!("cannot tell the service and its check command in {}", cell::quoted(&text)),
                    "Write each as `name` — `command`, with `;` between them and remarks in parentheses.",
                )
            })?;
            follows_bare_check = service.check.is_some()
                && inline::code_spans(&text)
                    .iter()
                    .all(|span| *span == service.name);
            services.push(service);
        }
    }
    Ok(services)
}

/// Cuts a list into one text per service. A comma parts two only where what follows reads as a new one.
fn descriptions(list: &str) -> Vec<String> {
    // A pipe is often escaped here as it is in the table.
    let list = list.replace("<br>", ";").replace(" \\| ", " | ");
    let mut found: Vec<String> = Vec::new();
    for group in inline::split(&list, &[';']) {
        let mut has_detail = false;
        for part in inline::split(group, &[','])
            .into_iter()
            .filter(|part| !part.trim().is_empty())
        {
            let text = part.trim().trim_start_matches("and ");
            let (head, detail) = inline::split_remark(text);
            let is_new = text.starts_with('`') || (detail.is_some() && part.starts_with(' '));
            let is_check = LEAD_INS
                .iter()
                .any(|word| head.to_lowercase().split(' ').any(|own| own == *word))
                && !text.starts_with('`');
            match found.last_mut() {
                Some(above) if is_check || (has_detail && !is_new) => above.extend([",", part]),
                _ if detail.is_none() => found.extend(text.split(" and ").map(str::to_owned)),
                _ => found.push(text.to_owned()),
            }
            has_detail |= detail.is_some();
        }
    }
    found
}

fn service(text: &str) -> Option<NeededService> {
    let (head, remark) = inline::split_remark(text);
    let name = inline::name(
        head.split(',')
            .next()
            .unwrap_or_default()
            .trim_end_matches('.'),
    );
    let is_name = !name.is_empty() && !name.contains(" -") && !name.contains('`');
    let detail = match inline::around_code(text) {
        Some((before, span, after)) if span == name && inline::key(before).is_empty() => after,
        _ if inline::code_spans(&inline::without_asides(head)).contains(&&*name) => return None,
        _ => text
            .find(['(', ','])
            .filter(|&at| at < head.len())
            .map(|at| &text[at..])
            .or(remark)
            .unwrap_or_default(),
    };
    let outside_asides = inline::without_asides(detail);
    let check = if outside_asides.contains('`') {
        Some(quoted_check(&outside_asides)?)
    } else if let Some(command) = remark
        .map(inline::unwrap)
        .filter(|remark| looks_like_command(remark))
    {
        cell::bare_command_fault(command)
            .is_none()
            .then(|| Some(command.to_owned()))?
    } else if detail.contains('`') {
        Some(quoted_check(detail)?)
    } else {
        None
    };
    is_name.then(|| NeededService {
        name,
        check: check.filter(|check| !check.is_empty() && !cell::is_none(check)),
    })
}

/// The one code span in `text`, if the words around it leave no doubt that it is the whole check.
fn quoted_check(text: &str) -> Option<String> {
    let (before, command, after) = inline::around_code(text)?;
    let lead_in = inline::key(before);
    let is_introduced = ["", "run", "via"].contains(&&*lead_in)
        || LEAD_INS.iter().any(|word| lead_in.contains(word));
    let goes_on = after.contains('`')
        || after.starts_with(['&', '|', '>'])
        || (after.starts_with('-') && !after.starts_with("- "));
    (is_introduced && !goes_on).then(|| command.to_owned())
}

/// Tells `pg_isready -h db` from "started by the suite".
fn looks_like_command(text: &str) -> bool {
    let program = text
        .split(' ')
        .next()
        .unwrap_or_default()
        .trim_end_matches(['.', ',']);
    let has_option = text
        .split(' ')
        .any(|word| word.len() > 1 && word.starts_with('-'));
    let is_sentence = (program.starts_with(char::is_uppercase) && !program.contains('='))
        || text.starts_with("make sure");
    let is_program = PLAIN_PROGRAMS.split(' ').any(|known| known == program)
        || program.contains(['_', '/', '$', '['])
        || program.ends_with("-cli");
    !cell::is_none(text) && !is_sentence && !program.contains("://") && (has_option || is_program)
}
