//! Our line in git's pre-commit hook.

use regex::regex;

const LINE: &str = "regress verify --staged || exit # Added by `regress hook install git`.\n";

/// The start of a script that is made for the line.
const HEAD: &str = "#!/bin/sh\n# Made by `regress hook install git`.\n";

/// `script` is empty where there is none. The line comes first, as the rest may end in `exec` or `exit`.
pub fn with_hook(script: &str) -> Result<String, String> {
    match regex!(r"^#![^\n]*\b(ba|da|z|k)?sh\b[^\n]*\n").find(script) {
        _ if script.contains("regress verify --staged") => Ok(script.to_owned()),
        _ if script.is_empty() => Ok([HEAD, LINE].concat()),
        Some(first) => Ok([first.as_str(), LINE, &script[first.end()..]].concat()),
        None => Err("it is no shell script; make it run `regress verify --staged`".to_owned()),
    }
}

/// Empty if the script was made for the line.
pub fn without_hook(script: &str) -> String {
    let rest = script.replacen(LINE, "", 1);
    if rest == HEAD { String::new() } else { rest }
}
