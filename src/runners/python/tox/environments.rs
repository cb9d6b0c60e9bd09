//! What a call of tox runs.

use super::config::ToxConfig;
use super::{PROFILE, factors};
use crate::base::shell::{self, Word};
use crate::project::manifest::{UNKNOWN, placeholders};
use crate::runners::ProgramCall;
use crate::runners::arguments::Arguments;
use crate::runners::python::hosted::{self, HostedLine, HostedRun};
use crate::runners::python::split_words;

/// The options that choose environments.
pub const CHOOSING: &str = "-e -m -f";

/// The environments that a call runs. Those with the same commands are one run.
pub struct ToxRuns {
    pub config: ToxConfig,
    pub runs: Vec<HostedRun>,
    /// For each of `runs`, the section that holds its commands.
    pub sections: Vec<String>,
}

impl ToxRuns {
    pub fn of(call: &ProgramCall, arguments: &Arguments) -> Self {
        let place = arguments.value("-c --conf").unwrap_or(".");
        let config = ToxConfig::read(&call.scope.path(place));
        let (start, given) = hosted::split_arguments(call, PROFILE.valued, CHOOSING);
        let given = Some(shell::join(given)).filter(|text| !text.is_empty());
        let (mut runs, mut sections) = (Vec::<HostedRun>::new(), Vec::new());
        for name in chosen(call, &config) {
            let fill = |text: &str, given| fill(text, &name, given, &config, call);
            let Some((section, commands)) = config.setting(&name, "commands") else {
                continue;
            };
            let commands = commands.join("\n");
            let (whole, fixed) = (
                fill(&commands, given.as_deref()),
                fill(&commands, Some("\0")),
            );
            let line = |(whole, fixed): (&str, &str)| HostedLine {
                words: split_words(whole),
                fixed: fixed
                    .contains('\0')
                    .then(|| split_words(&fixed.replace('\0', ""))),
            };
            let lines = Vec::from_iter(whole.lines().zip(fixed.lines()).map(line));
            let dir = config
                .setting(&name, "change_dir")
                .map(|(_, lines)| fill(&lines.concat(), None));
            let dir = config.dir.join(dir.unwrap_or_default());
            let mut earlier = runs.iter_mut().zip(&sections);
            match earlier
                .find(|(run, own)| run.lines == lines && run.dir == dir && **own == section.name)
            {
                Some((run, _)) => {
                    let names = run.start.pop().unwrap_or_default().text;
                    run.start.push(Word::literal(&format!("{names},{name}")));
                }
                None => {
                    let start = [&start[..], &["-e", &name].map(Word::literal)].concat();
                    runs.push(HostedRun { start, dir, lines });
                    sections.push(section.name.clone());
                }
            }
        }
        Self {
            config,
            runs,
            sections,
        }
    }
}

/// The names of the environments. None if they cannot be known.
fn chosen(call: &ProgramCall, config: &ToxConfig) -> Vec<String> {
    let (own, _) = hosted::split_arguments(call, PROFILE.valued, "");
    let arguments = Arguments::parse(&own, PROFILE.valued);
    let values = |option| Vec::from_iter(arguments.values(option)).join(",");
    let named = Some(values("-e")).filter(|names| !names.is_empty());
    let (labels, factors) = (factors::expand(&values("-m")), values("-f"));
    let is_chosen = |name: &String| {
        let own = config
            .setting(name, "labels")
            .map(|(_, lines)| factors::expand(&lines.join("\n")));
        own.iter().flatten().any(|label| labels.contains(label)) || factors::meets(name, &factors)
    };
    // `-f` and `-m` take several words, of which only the first is read here.
    let mut operands = arguments.operands().skip(1);
    let has_more = operands
        .any(|word| !["run", "r", "run-parallel", "p", "auto", "all"].contains(&&*word.text));
    match named.or_else(|| call.scope.value("TOXENV")) {
        _ if arguments.has("-m -f") && has_more => Vec::new(),
        _ if arguments.has("-m -f") => config.all().into_iter().filter(is_chosen).collect(),
        Some(names) if names.contains('$') => Vec::new(),
        Some(names) if names == "ALL" => config.all(),
        Some(names) => factors::expand(&names),
        None => config.listed(),
    }
}

/// `text` for the environment `name`, with `given` as its arguments. What only tox knows stays as it is.
fn fill(
    text: &str,
    name: &str,
    given: Option<&str>,
    config: &ToxConfig,
    call: &ProgramCall,
) -> String {
    let filled = placeholders::fill(&text.replace("[]", "{posargs}"), |placeholder| {
        if let Some((section, key)) = placeholder
            .strip_prefix('[')
            .and_then(|it| it.split_once(']'))
        {
            let lines = config.section(section).and_then(|it| it.applied(key, name));
            return Some(lines.map_or(UNKNOWN.to_owned(), |lines| lines.join("\n")));
        }
        let (key, rest) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        Some(match &*key.replace('_', "") {
            // The arguments are the user's text, so they are put in last.
            "posargs" => given.map_or(rest, |_| "\0").to_owned(),
            "toxinidir" | "toxroot" => config.dir.to_string_lossy().into_owned(),
            "envpython" => "python".to_owned(),
            "/" => "/".to_owned(),
            "tty" => rest.split_once(':').unwrap_or_default().1.to_owned(),
            "env" => {
                let (variable, default) = rest.split_once(':').unwrap_or((rest, ""));
                let set = config
                    .setting(name, "set_env")
                    .into_iter()
                    .flat_map(|(_, lines)| lines);
                let own = set
                    .filter_map(|line| line.split_once('='))
                    .rfind(|(own, _)| own.trim() == variable);
                // `A = {env:A:1}` asks the outer environment.
                let own = own
                    .map(|(_, value)| value.trim().to_owned())
                    .filter(|value| !value.contains("{env:"));
                own.or_else(|| call.scope.value(variable))
                    .unwrap_or(default.to_owned())
            }
            _ => return None,
        })
    });
    filled.replace('\0', given.unwrap_or_default())
}
