//! How much an assertion demands, by the words of its matcher.

use crate::base::words::{lists, name_parts};

const EQUALITY: &str = "eq equal equals eql equalto be is same exactly identical ne neq";
const NEGATION: &str = "not ne neq no refute wont dont never false falsy falsey doesnt";
const PLAIN: &str = "assert debug prop require refute self this static assertions t s suite is to be not ok true truthy false falsy \
    falsey strict";
const EXISTENCE: &str = "nil none null empty zero undefined blank";
const PARTS: &str = "contain contains containing include includes match matches regex regexp greater less lesser above below least most close \
    almost delta epsilon in within between instance instanceof kind type subset property key starts start ends end startswith endswith \
    isinstance prefix suffix operator respond positive negative gt gte lt lte like a an any or satisfy";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    /// It cannot fail.
    Trivial,
    /// Nearly any value passes: it is defined, truthy or an error.
    Vague,
    /// A bound, a part or a pattern.
    Partial,
    Exact,
    /// A helper, which may demand anything.
    Unknown,
}

/// The lower-case words in the names of a matcher: `not`, `to` and `be` for `not.toBe`.
#[derive(Default, Clone)]
pub struct Matcher(Vec<String>);

impl Matcher {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().flat_map(name_parts).collect())
    }

    pub fn says(&self, words: &str) -> bool {
        self.0.iter().any(|own| lists(words, own))
    }

    fn says_only(&self, words: &str) -> bool {
        self.0.iter().all(|own| lists(words, own))
    }

    pub fn is_negated(&self) -> bool {
        self.0.iter().filter(|own| lists(NEGATION, own)).count() % 2 == 1
    }

    /// Whether it only asks for its subject to be true, or to be false.
    pub fn is_plain(&self) -> bool {
        self.says_only(PLAIN)
    }

    pub fn asks_the_same(&self, other: &Self) -> bool {
        self.0 == other.0 || (self.is_plain() && other.is_plain())
    }

    pub fn is_equality(&self) -> bool {
        self.says(EQUALITY) && !self.says(PARTS)
    }

    pub fn expects_error(&self) -> bool {
        self.says("throw throws thrown raise raises rejects exception") && !self.is_negated()
    }

    /// Whether it takes nothing beside its subject, so that a further argument is a message.
    pub fn is_unary(&self) -> bool {
        self.is_plain()
            || (self.says(EXISTENCE) || self.says("error defined"))
                && !self.says("equal contains is as with")
    }

    /// `Some(true)` if its value is a lower bound, and `Some(false)` if an upper one.
    pub fn bounds_from_below(&self) -> Option<bool> {
        let is_lower = self.says("greater above least gt gte");
        (is_lower || self.says("less below most lt lte")).then_some(is_lower != self.is_negated())
    }

    pub fn strength(&self, has_value: bool) -> Strength {
        let is_exactly = self.says("exactly same");
        if self.is_negated() && (self.says(EXISTENCE) || (has_value && self.is_equality())) {
            Strength::Vague
        } else if self.says("snapshot") || is_exactly {
            Strength::Exact
        } else if self.says("defined truthy falsy falsey ok exist exists present")
            || self.says_only("assert require error")
            || self.says_only("to be") && !has_value
        {
            if self.is_negated() && !self.says("falsy falsey") {
                Strength::Unknown
            } else {
                Strength::Vague
            }
        } else if self.says(PARTS)
            || (self.says("called received") && !self.says("with times once twice not"))
        {
            Strength::Partial
        } else if self.says(EQUALITY) || self.says("with times once") {
            Strength::Exact
        } else {
            Strength::Unknown
        }
    }
}
