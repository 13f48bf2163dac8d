//! Answers questions about one type in a program's source, from the cache or by asking the compiler. A saved program
//! has brought its answers along.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::types::MOST_VALUES;
use super::{Origin, Program, with_deep_stack};
use crate::backend::Backend;
use crate::model::{Element, Fact, MemberName, Result};
use crate::source::{Unit, guess};

/// What Java forbids as a name, but C or C++ allows for a field.
const JAVA_KEYWORDS: &str = "abstract assert boolean byte catch class extends final finally implements import instanceof \
    interface native new null package private protected public strictfp super synchronized this throw throws transient try _";

pub struct Oracle<'a> {
    program: &'a Program,
    ty: String,
}

impl<'a> Oracle<'a> {
    pub(super) fn new(program: &'a Program, ty: String) -> Self {
        Self { program, ty }
    }

    pub fn is_of_saved_program(&self) -> bool {
        matches!(self.program.origin, Origin::Saved { .. })
    }

    /// Lists of names, among which are probably the fields of this type and those of each struct within it.
    pub fn likely_fields(&self) -> Vec<Vec<String>> {
        let owned = |fields: Vec<&str>| fields.into_iter().map(str::to_owned).collect();
        match &self.program.origin {
            Origin::Source(unit) => guess::fields_of_each_struct(&unit.all_text()).into_iter().map(owned).collect(),
            Origin::Saved { types, .. } => types.fields_of_each_struct(&self.ty),
            Origin::Foreign => Vec::new(),
        }
    }

    /// A fact for each path, or `None` if one of them is no member. The empty path is the type itself.
    pub fn ask(&self, paths: &[String]) -> Result<Option<Vec<Fact>>> {
        match &self.program.origin {
            Origin::Source(unit) => {
                self.program.ask(unit, &paths.iter().map(|path| MemberName::new(&self.ty, path)).collect::<Vec<_>>())
            }
            Origin::Saved { types, .. } => Ok(paths.iter().map(|path| types.fact(&self.ty, path)).collect()),
            Origin::Foreign => Ok(None),
        }
    }

    pub fn fact(&self, path: &str) -> Result<Option<Fact>> {
        Ok(self.ask(&[path.to_owned()])?.and_then(|mut facts| facts.pop()))
    }

    /// Whether the type, which has `size` bytes, consists of values of one primitive and of nothing else.
    pub fn is_made_of(&self, element: Element, size: usize) -> Result<bool> {
        let count = size / element.size();
        if !size.is_multiple_of(element.size()) || !(1..=MOST_VALUES).contains(&count) {
            return Ok(false);
        }
        match &self.program.origin {
            Origin::Source(unit) => {
                let question = ("made of", &self.ty, element as u8);
                self.program.cached(&question, |backend| backend.is_made_of(unit, &self.ty, element, count))
            }
            Origin::Saved { types, .. } => Ok(types.is_made_of(&self.ty, element)),
            Origin::Foreign => Ok(false),
        }
    }

    /// Turns the path of a record's component into that of its field. A component such as `final_` pairs with the field
    /// `final`, unless the struct has one of exactly its name.
    pub fn paired(&self, path: &str) -> Result<String> {
        let mut paired = String::new();
        for step in path.split_inclusive(['.', '[']) {
            let name = step.trim_end_matches(['.', '[']);
            let keyword = name.strip_suffix('_').filter(|word| JAVA_KEYWORDS.split(' ').any(|it| it == *word));
            match keyword {
                Some(keyword) if self.fact(&format!("{paired}{name}"))?.is_none() => {
                    paired += &step.replacen(name, keyword, 1)
                }
                _ => paired += step,
            }
        }
        Ok(paired)
    }
}

impl Program {
    /// Asks about members of several types in one compile, so that the questions about each type need none.
    pub(crate) fn foresee(&self, members: &[MemberName]) -> Result<()> {
        if let Origin::Source(unit) = &self.origin { self.ask(unit, members).map(drop) } else { Ok(()) }
    }

    fn ask(&self, unit: &Unit, members: &[MemberName]) -> Result<Option<Vec<Fact>>> {
        let known = |member| self.facts.lock().get(member).cloned();
        if let Some(facts) = members.iter().map(known).collect::<Option<Vec<_>>>() {
            return Ok(facts.into_iter().collect());
        }
        let facts = self.cached(&members, |backend| backend.members(unit, members))?;
        let mut known = self.facts.lock();
        match (&facts, members) {
            (Some(facts), _) => known.extend(members.iter().cloned().zip(facts.iter().cloned().map(Some))),
            (None, [member]) => drop(known.insert(member.clone(), None)),
            (None, _) => {}
        }
        Ok(facts)
    }

    fn cached<T: Serialize + DeserializeOwned + Send>(
        &self,
        question: &impl Serialize,
        ask: impl FnOnce(&dyn Backend) -> Result<T> + Send,
    ) -> Result<T> {
        let key = self.key.map(|key| key.and(question));
        if let Some(answer) = key.and_then(|key| key.read()) {
            return Ok(answer);
        }
        let answer = with_deep_stack(|| ask(&*self.device.backend))?;
        key.inspect(|key| key.write(&answer));
        Ok(answer)
    }
}
