//! The sources that a built JavaScript file stems from, by its source map.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use serde::Deserialize;

use crate::base::files;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SourceMap {
    source_root: Option<String>,
    sources: Vec<Option<String>>,
}

/// Empty for a file that names no map.
pub fn sources(built: &Path) -> Vec<PathBuf> {
    read(built).unwrap_or_default()
}

fn read(built: &Path) -> Option<Vec<PathBuf>> {
    let extension = built.extension()?.to_str()?;
    ["js", "mjs", "cjs"].contains(&extension).then_some(())?;
    let text = files::text_or_empty(built);
    let (_, address) = text.rsplit_once("//# sourceMappingURL=")?;
    let address = address.lines().next()?.trim();
    let (holder, json) = match address.split_once("base64,") {
        Some((_, encoded)) => (
            built.to_owned(),
            STANDARD_PAD_INDIFFERENT.decode(encoded).ok()?,
        ),
        None => {
            let file = built.parent()?.join(address);
            let json = files::text_or_empty(&file).into_bytes();
            (file, json)
        }
    };
    let map: SourceMap = serde_json::from_slice(&json).ok()?;
    let folder = holder.parent()?.join(map.source_root.unwrap_or_default());
    let sources = map.sources.into_iter().flatten();
    Some(
        sources
            .map(|it| files::normalize(&folder.join(it)))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inline_map_leads_from_the_folder_of_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let built = folder.path().join("pay.js");
        let map = r#"{"sourceRoot":"src","sources":["./pay.ts",null]}"#;
        let address = format!(
            "data:application/json;base64,{}",
            STANDARD_PAD_INDIFFERENT.encode(map)
        );
        std::fs::write(&built, format!("pay();\n//# sourceMappingURL={address}\n")).unwrap();
        assert_eq!(sources(&built), [folder.path().join("src/pay.ts")]);
    }
}
