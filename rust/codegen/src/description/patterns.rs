//! Regular expressions for whole names, and tables that are keyed by them.

use std::cell::Cell;

use indexmap::IndexMap;
use regex_lite::{Error, Regex};
use serde::Deserialize;

/// By default it matches nothing.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Option<Regex>);

/// A table in which the first key that matches counts.
#[derive(Debug, Deserialize)]
#[serde(try_from = "IndexMap<String, T>", bound = "T: Deserialize<'de>")]
pub struct Patterns<T>(Vec<Entry<T>>);

#[derive(Debug)]
struct Entry<T> {
    key: String,
    pattern: Pattern,
    value: T,
    used: Cell<bool>,
}

/// Names with white space between them.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Words(pub Vec<String>);

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self(text.split_whitespace().map(str::to_owned).collect())
    }
}

impl Pattern {
    pub fn matches(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(name))
    }
}

impl TryFrom<String> for Pattern {
    type Error = Error;

    /// A space separates words, each with its own alternatives: `a|b c|d` matches `a d`.
    fn try_from(text: String) -> Result<Self, Error> {
        Ok(Self(Some(Regex::new(&format!("^(?:{})$", text.replace(' ', ") (?:")))?)))
    }
}

impl<T> Patterns<T> {
    pub fn get(&self, name: &str) -> Option<&T> {
        self.get_any(&[name])
    }

    /// For something that goes by several names.
    pub fn get_any(&self, names: &[&str]) -> Option<&T> {
        Self::first(self.0.iter(), names)
    }

    /// Like `get_any`, but it passes over the keys whose first word has a catch-all such as `.*`.
    pub fn get_listed(&self, names: &[&str]) -> Option<&T> {
        let is_catch_all = |word: &str| [".*", ".+", r"\w*", r"\w+"].iter().any(|any| word.contains(any));
        Self::first(self.0.iter().filter(|entry| !entry.key.split(' ').next().is_some_and(is_catch_all)), names)
    }

    fn first<'a>(mut entries: impl Iterator<Item = &'a Entry<T>>, names: &[&str]) -> Option<&'a T> {
        let entry = entries.find(|entry| names.iter().any(|name| entry.pattern.matches(name)))?;
        entry.used.set(true);
        Some(&entry.value)
    }

    pub fn unused(&self) -> Vec<&str> {
        self.0.iter().filter(|entry| !entry.used.get()).map(|entry| entry.key.as_str()).collect()
    }
}

impl<T> Default for Patterns<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> TryFrom<IndexMap<String, T>> for Patterns<T> {
    type Error = Error;

    fn try_from(table: IndexMap<String, T>) -> Result<Self, Error> {
        let entry = |(key, value): (String, T)| {
            Ok(Entry { pattern: key.clone().try_into()?, key, value, used: Cell::new(false) })
        };
        table.into_iter().map(entry).collect::<Result<_, _>>().map(Self)
    }
}
