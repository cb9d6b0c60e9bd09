//! Changing a map. It is edited as JSON, so that fields which `regress` does not know survive.

mod outline;
mod relationships;
mod snapshot;
mod store;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

pub use relationships::Inferred;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
pub use store::Store;

pub use super::schema::MappingEvidence;
use super::schema::{MapContent, normalized};
use super::{Granularity, LIMIT, PATH, TestMap, signature, test_files, validate};
use crate::base::error::InputError;
use crate::base::{files, text};
use crate::model::target::Placement;
use crate::usecases::Product;

/// A test's ID and a token.
type TestAndToken = (String, String);

/// A map that is being changed. A new one is valid only after [`Draft::sync`].
pub struct Draft {
    /// The real path of the product repo.
    root: PathBuf,
    /// An object with all but the three lists below.
    outline: Value,
    tests: BTreeMap<String, Value>,
    mappings: BTreeMap<TestAndToken, Value>,
    decisions: BTreeMap<TestAndToken, Value>,
    /// Test IDs, by repo and file.
    by_file: HashMap<(String, String), Vec<String>>,
    /// The locations to sign: those whose signature held, and those that were stamped since.
    signed: BTreeSet<String>,
    /// Tokens that the inventory has lost. They stay while a relationship or decision names them.
    retired: Vec<String>,
}

impl Draft {
    /// The map of the repo at `root`, to try a change on. Only [`Store::update`] writes one.
    pub fn open(root: &Path) -> Result<Self, InputError> {
        let file = root.join(PATH);
        let mut draft = Self {
            root: root.to_owned(),
            outline: json!({
                "schemaVersion": validate::SCHEMA_VERSION,
                "tokens": [], "repos": [], "locations": [], "snapshots": {},
            }),
            tests: BTreeMap::new(),
            mappings: BTreeMap::new(),
            decisions: BTreeMap::new(),
            by_file: HashMap::new(),
            signed: BTreeSet::new(),
            retired: Vec::new(),
        };
        let Some(bytes) = files::read_bytes(&file, LIMIT)? else {
            return Ok(draft);
        };
        let content = TestMap::parse(&file, &bytes)?.content;
        let source = files::decode(bytes);
        draft.outline = files::parse_json(&file, &source)
            .or_else(|_| files::parse_json(&file, &text::plain_spaces(&source)))?;
        if !is_made_of_objects(&draft.outline) {
            return Err(draft.error("the map has a list where an object belongs"));
        }
        let mut take = |name: &str| std::mem::take(list(&mut draft.outline[name])).into_iter();
        let with_pair = |item: Value| {
            let pair = (string(&item["test"]).into(), string(&item["token"]).into());
            (pair, item)
        };
        draft.mappings = take("mappings").map(with_pair).collect();
        draft.decisions = take("decisions").map(with_pair).collect();
        take("tests").for_each(|test| draft.insert_test(test));
        draft.signed = (content.locations.iter())
            .filter(|location| signature::is_current(&content, location))
            .map(|location| location.id.clone())
            .collect();
        Ok(draft)
    }

    fn value(&self) -> Value {
        let mut value = self.outline.clone();
        value["tests"] = self.tests.values().cloned().collect();
        value["mappings"] = self.mappings.values().cloned().collect();
        value["decisions"] = self.decisions.values().cloned().collect();
        value
    }

    /// The map as it would be written now.
    pub fn to_map(&self) -> Result<TestMap, InputError> {
        let mut content = self.checked(&self.value())?;
        content.normalize_files();
        let file = self.root.join(PATH);
        Ok(TestMap { file, content })
    }

    fn checked(&self, value: &Value) -> Result<MapContent, InputError> {
        let invalid = |cause| self.error(&format!("the change would make it invalid: {cause}"));
        let content = MapContent::deserialize(value).map_err(|error| invalid(error.to_string()))?;
        validate::check(&content).map_err(invalid)?;
        Ok(content)
    }

    fn finish(mut self) -> Result<Value, InputError> {
        self.drop_retired_tokens();
        let mut value = self.value();
        let content = self.checked(&value)?;
        for location in &content.locations {
            if self.signed.contains(&location.id) && !signature::is_current(&content, location) {
                value["discovery"][&location.id] = signature::of(&content, location).into();
            }
        }
        Ok(value)
    }

    fn error(&self, cause: &str) -> InputError {
        InputError::new(&self.root.join(PATH), cause, super::how_to_mend())
    }

    /// Adds each test file of the rows that the map lacks.
    pub fn add_test_files(&mut self, product: &Product) {
        for (root, path) in test_files(&product.id, &product.root, &product.areas) {
            if let Some((repo, file)) = self.locate(&root.join(path))
                && self.tests_in(&repo, &file).is_empty()
            {
                self.add_test(&repo, &file);
            }
        }
    }

    /// The IDs of the tests in `file`.
    pub fn tests_in(&self, repo: &str, file: &str) -> Vec<String> {
        let found = self.by_file.get(&(repo.to_owned(), file.to_owned()));
        found.cloned().unwrap_or_default()
    }

    /// The ID of the test that stands for all of `file`, which is added if it is new.
    pub fn add_test(&mut self, repo: &str, file: &str) -> String {
        self.add(repo, file, None, test_files::placement(Path::new(file)))
    }

    /// The ID of the test `name` in `file`, or of the whole file. It is added if it is new.
    pub fn add(
        &mut self,
        repo: &str,
        file: &str,
        name: Option<&str>,
        placement: Placement,
    ) -> String {
        let is_meant = |test: &Value| match name {
            Some(name) => test["identity"] == name || test["selector"] == name,
            None => is(&test["granularity"], Granularity::File),
        };
        let mut known = self.tests_in(repo, file).into_iter();
        if let Some(id) = known.find(|id| self.tests.get(id).is_some_and(is_meant)) {
            return id;
        }
        // Made from the path, so that a decision applies again to a file that comes back.
        let mut id = format!("{repo}/{file}");
        id.extend(name.map(|name| format!("::{name}")));
        while self.tests.contains_key(&id) {
            id.push('+');
        }
        let location = self.location_for(repo, file);
        self.insert_test(json!({
            "id": id, "location": location, "file": file,
            "identity": name.unwrap_or(file),
            "placement": placement,
            "granularity": if name.is_some() { Granularity::Test } else { Granularity::File },
            "selector": null,
        }));
        id
    }

    fn insert_test(&mut self, test: Value) {
        let id = string(&test["id"]).to_owned();
        let place = self.place_of(&test);
        self.by_file.entry(place).or_default().push(id.clone());
        self.tests.insert(id, test);
    }

    /// A test's repo and file.
    fn place_of(&self, test: &Value) -> (String, String) {
        let mut locations = items(&self.outline["locations"]);
        let location = locations.find(|location| location["id"] == test["location"]);
        let repo = location.map_or("", |location| string(&location["repo"]));
        (repo.to_owned(), normalized(string(&test["file"])))
    }

    /// Removes a test and its relationships. Decisions about it stay.
    pub fn remove_test(&mut self, test: &str) {
        let Some(removed) = self.tests.remove(test) else {
            return;
        };
        if let Some(ids) = self.by_file.get_mut(&self.place_of(&removed)) {
            ids.retain(|id| id != test);
        }
        self.mappings.retain(|(id, _), _| id != test);
    }

    pub fn has_test(&self, test: &str) -> bool {
        self.tests.contains_key(test)
    }

    /// Removes the measurements that earlier releases kept here. Another tool may use the field in its own way.
    pub fn drop_traces(&mut self) {
        let is_ours = |it: &Value| it["inputs"].is_string() && it["startsPrograms"].is_boolean();
        for test in self.tests.values_mut() {
            if is_ours(&test["traces"])
                && let Value::Object(fields) = test
            {
                fields.remove("traces");
            }
        }
    }
}

/// Serde also reads a struct from a list of its values, which could not be edited by name.
fn is_made_of_objects(map: &Value) -> bool {
    let lists = ["repos", "locations", "tests", "mappings", "decisions"];
    let snapshots = map["snapshots"].as_object().into_iter().flatten();
    let mut parts = (lists.iter().flat_map(|name| items(&map[name])))
        .chain(items(&map["mappings"]).flat_map(|mapping| items(&mapping["evidence"])))
        .chain(snapshots.map(|(_, snapshot)| snapshot));
    map.is_object() && parts.all(Value::is_object)
}

/// Whether a field holds this variant of one of the schema's enums.
fn is<T: DeserializeOwned + PartialEq>(value: &Value, variant: T) -> bool {
    T::deserialize(value).is_ok_and(|held| held == variant)
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// `value` as a list; anything else becomes an empty one.
fn list(value: &mut Value) -> &mut Vec<Value> {
    match value {
        Value::Array(list) => list,
        other => {
            *other = json!([]);
            list(other)
        }
    }
}
