//! INI files, as Python's tools write them.
//!
//! An indented line goes on with a value, whatever it holds. The `configparser` crate takes one that starts with `[` for a header.

/// A key, and the lines of its value. The first is what follows the `=` or `:`.
pub type IniEntry<'a> = (&'a str, Vec<&'a str>);

/// The entries under the first header that starts with `header`, such as `[tool]`.
pub fn section<'a>(text: &'a str, header: &str) -> Option<Vec<IniEntry<'a>>> {
    let mut lines = text.lines().skip_while(|line| !line.starts_with(header));
    lines.next()?;
    Some(entries(lines.take_while(|line| !line.starts_with('['))))
}

pub fn entries<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<IniEntry<'a>> {
    let mut entries: Vec<IniEntry> = Vec::new();
    for line in lines.filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        match (entries.last_mut(), line.split_once(['=', ':'])) {
            (Some((_, value)), _) if line.starts_with([' ', '\t']) => value.push(line.trim()),
            (_, Some((key, value))) => entries.push((key.trim(), vec![value.trim()])),
            _ => {}
        }
    }
    entries
}
