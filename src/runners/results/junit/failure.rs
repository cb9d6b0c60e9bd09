//! What a `<failure>` or `<error>` says.

use crate::runners::results::{FailureText, message};

/// The failure, and each that the JVM lists under it as suppressed, such as that of an `@AfterEach`.
pub fn all(attribute: &str, text: &str, kind: &str) -> Vec<FailureText> {
    let text = message::plain(text);
    let mut suppressed = text.split("\tSuppressed: ");
    let own = suppressed.next().unwrap_or_default();
    let first = FailureText {
        message: explanation(&message::plain(attribute), own, kind) + &causes(own),
        trace: text.clone(),
    };
    let later = suppressed.map(|trace| FailureText {
        message: message::without_stack(trace) + &causes(trace),
        trace: trace.trim_end().to_owned(),
    });
    [first].into_iter().chain(later).collect()
}

pub fn is_label(text: &str) -> bool {
    ["", "failed", "failure", "error", "test failed"]
        .iter()
        .any(|label| text.eq_ignore_ascii_case(label))
}

/// Some tools give the message in the attribute, some in the text, and some a part in each.
fn explanation(attribute: &str, text: &str, kind: &str) -> String {
    let [stated, told] = [attribute, text].map(message::without_stack);
    if is_label(&stated) {
        return message::first_filled(&[&told, &stated, kind]).to_owned();
    }
    let repeats = |line: &&str| {
        let mut own = stated.lines().map(str::trim).filter(|own| !own.is_empty());
        own.any(|own| line.trim_end().ends_with(own))
    };
    // A text that repeats the attribute has its values right there. The rest is source code or a stack.
    let added = match told.lines().position(|line| repeats(&line)) {
        Some(at) => Vec::from_iter(
            (told.lines().skip(at))
                .take_while(|line| !line.trim().is_empty())
                .filter(|line| !repeats(line)),
        ),
        None => told.lines().collect(),
    };
    [vec![&*stated], added].concat().join("\n")
}

/// The messages of the exceptions that the one in `trace` wraps, each after a line break.
fn causes(trace: &str) -> String {
    let first_frame = trace.find("\tat ").unwrap_or(trace.len());
    let causes = trace[first_frame..].split("Caused by: ").skip(1);
    causes
        .map(|cause| {
            let cause = cause.split("\t... ").next().unwrap_or(cause);
            format!("\nCaused by: {}", message::without_stack(cause))
        })
        .collect()
}
