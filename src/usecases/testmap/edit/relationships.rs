//! Changing which tests belong to which token. What a user has said outranks what is inferred.

use serde_json::{Value, json};

use super::{Draft, MappingEvidence, TestAndToken, is, items};
use crate::usecases::testmap::schema::{MappingSource, MappingStatus, UserChoice};

/// A relationship that was measured.
pub struct Inferred {
    /// With its prefix.
    pub token: String,
    pub evidence: Vec<MappingEvidence>,
    /// Why it is only a candidate. `None` makes it `mapped`.
    pub unresolved: Option<String>,
}

impl Draft {
    /// Replaces the inferred relationships of `test`, except those that a user has confirmed or rejected.
    pub fn set_inferred(&mut self, test: &str, relationships: Vec<Inferred>) {
        let from = (test.to_owned(), String::new());
        let outdated: Vec<_> = (self.mappings.range(from..))
            .map(|(pair, _)| pair.clone())
            .take_while(|(id, _)| id == test)
            .filter(|(_, token)| relationships.iter().all(|new| new.token != *token))
            .filter(|pair| !self.is_settled(pair))
            .collect();
        for pair in outdated {
            self.mappings.remove(&pair);
        }
        for new in relationships {
            let pair = (test.to_owned(), new.token);
            if !self.is_settled(&pair) {
                self.relate(pair, MappingSource::Inferred, &new.evidence, new.unresolved);
            }
        }
    }

    fn is_settled(&self, pair: &TestAndToken) -> bool {
        match self.mappings.get(pair) {
            Some(mapping) => {
                is(&mapping["source"], MappingSource::User) || self.decisions.contains_key(pair)
            }
            None => self.is_rejected(pair),
        }
    }

    pub fn is_rejected(&self, pair: &TestAndToken) -> bool {
        (self.decisions.get(pair))
            .is_some_and(|decision| is(&decision["choice"], UserChoice::Reject))
    }

    /// Records the user's word that `test` belongs to `token`, whose `document` is in the product repo.
    pub fn confirm(&mut self, test: &str, token: &str, document: &str, reason: Option<&str>) {
        let pair = (test.to_owned(), token.to_owned());
        let reason = self.decide(&pair, UserChoice::Confirm, reason, "Linked by the user.");
        let (repo, symbol) = token.rsplit_once(':').unwrap_or_default();
        let evidence = MappingEvidence {
            repo: repo.to_owned(),
            file: document.to_owned(),
            symbol: symbol.to_owned(),
            reason,
        };
        self.relate(pair, MappingSource::User, &[evidence], None);
    }

    /// Records the user's word that `test` does not belong to `token`.
    pub fn reject(&mut self, test: &str, token: &str, reason: Option<&str>) {
        let pair = (test.to_owned(), token.to_owned());
        self.decide(&pair, UserChoice::Reject, reason, "Rejected by the user.");
        self.mappings.remove(&pair);
    }

    /// Returns the reason: the given one, else the one that the same choice had, else `default`.
    fn decide(
        &mut self,
        pair: &TestAndToken,
        choice: UserChoice,
        given: Option<&str>,
        default: &str,
    ) -> String {
        let decision = (self.decisions.entry(pair.clone())).or_insert_with(|| entry(pair));
        let earlier = (decision["reason"].as_str())
            .filter(|reason| is(&decision["choice"], choice) && !reason.trim().is_empty());
        let reason = given.or(earlier).unwrap_or(default).to_owned();
        decision["choice"] = json!(choice);
        decision["reason"] = reason.as_str().into();
        reason
    }

    fn relate(
        &mut self,
        pair: TestAndToken,
        source: MappingSource,
        evidence: &[MappingEvidence],
        doubt: Option<String>,
    ) {
        let mapping = self.mappings.entry(pair).or_insert_with_key(entry);
        let renewed = |new: &MappingEvidence| {
            let is_same = |old: &&Value| {
                old["repo"] == *new.repo && old["file"] == *new.file && old["symbol"] == *new.symbol
            };
            let mut item = (items(&mapping["evidence"]).find(is_same).cloned()).unwrap_or_else(
                || json!({"repo": new.repo, "file": new.file, "symbol": new.symbol}),
            );
            item["reason"] = new.reason.as_str().into();
            item
        };
        mapping["evidence"] = evidence.iter().map(renewed).collect();
        mapping["source"] = json!(source);
        if let Some(reason) = doubt {
            mapping["status"] = json!(MappingStatus::Unresolved);
            mapping["reason"] = reason.into();
            return;
        }
        if is(&mapping["status"], MappingStatus::Unresolved)
            && let Value::Object(fields) = mapping
        {
            fields.remove("reason");
        }
        mapping["status"] = json!(MappingStatus::Mapped);
    }
}

fn entry((test, token): &TestAndToken) -> Value {
    json!({"test": test, "token": token})
}
