//! The names of tox's environments, which are factors joined by `-`.

/// Bounds the names that one list may stand for.
const MOST_NAMES: usize = 4096;

/// The names that a list such as `py3{12,13}-{web,cli}, lint` stands for.
pub fn expand(list: &str) -> Vec<String> {
    let (mut names, mut current) = (Vec::new(), vec![String::new()]);
    let mut rest = list;
    loop {
        let (plain, after) = rest.split_at(rest.find(['{', ',', '\n']).unwrap_or(rest.len()));
        current
            .iter_mut()
            .for_each(|name| name.push_str(plain.trim()));
        if let Some((group, after)) = after.strip_prefix('{').and_then(|it| it.split_once('}')) {
            let choices = Vec::from_iter(group.split(',').flat_map(choices).take(MOST_NAMES));
            let longer = current
                .iter()
                .flat_map(|name| choices.iter().map(move |it| format!("{name}{it}")));
            (current, rest) = (longer.take(MOST_NAMES).collect(), after);
            continue;
        }
        names.append(&mut current);
        if after.is_empty() || names.len() > MOST_NAMES {
            names.retain(|name| !name.is_empty());
            return names;
        }
        (current, rest) = (vec![String::new()], &after[1..]);
    }
}

/// `10-12` is three.
fn choices(choice: &str) -> Vec<String> {
    let choice = choice.trim();
    let range = (choice.split_once('-'))
        .and_then(|(from, to)| Some(from.parse::<u8>().ok()?..=to.parse().ok()?));
    range.map_or(vec![choice.to_owned()], |range| {
        range.map(|it| it.to_string()).collect()
    })
}

/// Whether the environment `name` meets a condition such as `py312-!web,lint`.
pub fn meets(name: &str, condition: &str) -> bool {
    let has = |factor: &str| name.split('-').any(|own| own == factor);
    let holds = |factor: &str| factor.strip_prefix('!').map_or(has(factor), |it| !has(it));
    expand(condition)
        .iter()
        .any(|all| all.split('-').all(holds))
}

/// `line` without its condition, if it applies to the environment `name`.
pub fn applied<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let is_condition = |text: &str| {
        let text = text.replace(", ", ",");
        text.chars()
            .all(|c| c.is_alphanumeric() || "{}.!,-_".contains(c))
    };
    match line
        .split_once(": ")
        .filter(|(start, _)| is_condition(start))
    {
        Some((condition, rest)) => meets(name, condition).then(|| rest.trim_start()),
        None => Some(line),
    }
}

#[cfg(test)]
mod tests {
    use super::{applied, expand};

    #[test]
    fn lists_are_multiplied_out() {
        assert_eq!(
            expand("py3{9,11-12}-{web, cli}\n lint,").join(" "),
            "py39-web py39-cli py311-web py311-cli py312-web py312-cli lint"
        );
        assert!(expand(&"{a,b}".repeat(64)).len() <= super::MOST_NAMES);
    }

    #[test]
    fn a_line_applies_by_its_factors() {
        for (line, expected) in [
            ("pytest {posargs: tests}", Some("pytest {posargs: tests}")),
            ("py3{12,13}-!cov: pytest", Some("pytest")),
            ("lint, web:  pytest", Some("pytest")),
            ("py312-cov: pytest", None),
        ] {
            assert_eq!(applied(line, "py312-web"), expected, "{line}");
        }
    }
}
