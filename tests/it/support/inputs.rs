//! Helpers for tests of the files that people edit.

use super::Dir;

/// `text` as different editors and systems save it, each with a name for failure messages.
pub fn saved_every_way(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{windows}")
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    vec![
        ("CRLF", windows.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("no final newline", text.trim_end().into()),
        ("blank lines around", format!("\n\n{text}\n\n").into()),
        ("trailing spaces", text.replace('\n', " \t\n").into()),
        ("leading spaces", text.replace('\n', "\n  ").into()),
        ("non-breaking spaces", text.replace(' ', "\u{a0}").into()),
    ]
}

impl Dir {
    /// What these arguments would do, a line for each run, not-run entry, unmapped token or stop.
    #[track_caller]
    pub fn outline(&self, args: &[&str]) -> Vec<String> {
        let json = self
            .regress(&[args, &["--dry-run", "--format", "json"]].concat())
            .json();
        let lines = |list: &str, keys: &[&str]| -> Vec<String> {
            let line = |entry: &serde_json::Value| {
                let values: Vec<_> = keys.iter().filter_map(|key| entry[key].as_str()).collect();
                values.join(" ~ ")
            };
            json[list].as_array().unwrap().iter().map(line).collect()
        };
        [
            lines("runs", &["repo", "command", "cwd"]),
            lines("not_run", &["repo", "location", "reason"]),
            lines("unmapped", &["token", "reason"]),
            Vec::from_iter(json["stop"]["message"].as_str().map(str::to_owned)),
        ]
        .concat()
    }

    pub fn fifo(&self, path: &str) -> &Self {
        std::fs::create_dir_all(self.path.join(path).parent().unwrap()).unwrap();
        assert!(self.program("mkfifo").arg(path).status().unwrap().success());
        self
    }

    /// A file one byte past the limit for text files.
    pub fn oversized(&self, path: &str) -> &Self {
        self.file(path, vec![b'\n'; 8 * 1024 * 1024 + 1])
    }
}
