//! The layouts that a saved program carries, so that records can be checked where there is no compiler.
//!
//! No compiler lists a struct's fields. So likely names are taken from the source text, and the compiler confirms each. A field
//! whose name only a macro spells is not found, and a record that has it is then refused.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::backend::{Interface, Probes};
use crate::model::{Element, Fact, Kind, MemberName, Number, Parameter, Result, Type, lanes};
use crate::source::{Unit, guess};

/// The question whether a type is made of one primitive lists each of its values.
pub(super) const MOST_VALUES: usize = 4096;
/// For one struct, the search gives up after this many declarations that were not its own. Each costs a compile.
const MOST_MISSES: usize = 32;
/// This ends the search in a type whose members have members without end, as a pointer's `[0]` can.
const MOST_MEMBERS: usize = 4096;

/// By the name of the type.
#[derive(Default, Deserialize, Serialize)]
pub struct Types(BTreeMap<String, Known>);

#[derive(Default, Deserialize, Serialize)]
struct Known {
    /// By their paths. The empty path is the type itself.
    members: BTreeMap<String, Fact>,
    /// The names of the primitives of which it could wholly consist.
    made_of: BTreeSet<String>,
}

impl Types {
    /// Asks the compiler about each type that an argument or a variable can be checked against.
    pub fn collect(probes: &dyn Probes, unit: &Unit, interface: Interface) -> Result<Self> {
        let text = unit.all_text();
        let search = Search { probes, unit, text: &text, structs: guess::structs(&text) };
        let (mut types, mut wanted) = (Self::default(), interface.variable_types);
        wanted.extend(interface.parameters.into_iter().filter_map(|parameter| probed_type(probes, parameter)));
        while let Some(ty) = wanted.pop() {
            if let Entry::Vacant(entry) = types.0.entry(ty) {
                let known = search.learn(entry.key())?;
                let pointers = known.members.values().filter(|fact| fact.ty == Type::Address);
                wanted.extend(pointers.filter_map(|it| probed_type(probes, probes.pointer_parameter(&it.spelling)?)));
                entry.insert(known);
            }
        }
        Ok(types)
    }

    pub fn fact(&self, ty: &str, path: &str) -> Option<Fact> {
        self.0.get(ty)?.members.get(path).cloned()
    }

    pub fn is_made_of(&self, ty: &str, element: Element) -> bool {
        self.0.get(ty).is_some_and(|known| known.made_of.contains(&element.to_string()))
    }

    /// The names of the fields of a type, and those of each struct within it, in the order of their offsets.
    pub fn fields_of_each_struct(&self, ty: &str) -> Vec<Vec<String>> {
        let mut members: Vec<_> = self.0.get(ty).into_iter().flat_map(|known| &known.members).collect();
        members.sort_by_key(|(_, fact)| fact.offset);
        let mut structs = BTreeMap::<&str, Vec<String>>::new();
        for (path, _) in members.into_iter().filter(|(path, _)| !path.is_empty() && !path.ends_with(']')) {
            let (around, name) = path.rsplit_once('.').unwrap_or(("", path));
            structs.entry(around).or_default().push(name.to_owned());
        }
        structs.into_values().collect()
    }
}

/// The type that a launch asks the compiler about for this parameter, if any.
fn probed_type(probes: &dyn Probes, parameter: Parameter) -> Option<String> {
    const NARROW: Type = Type::Number(Number::Float(1));
    match parameter.kind {
        Kind::Pointer { to: Type::Address, .. } => probed_type(probes, probes.pointer_parameter(&parameter.target)?),
        Kind::Pointer { to: Type::Other | Type::Vector(..) | NARROW, .. }
        | Kind::Value(Type::Other | NARROW)
        | Kind::Local(Type::Other) => Some(parameter.target),
        _ => None,
    }
}

struct Search<'a> {
    probes: &'a dyn Probes,
    unit: &'a Unit,
    text: &'a str,
    structs: Vec<guess::Struct<'a>>,
}

type Members = Vec<(String, Fact)>;

impl Search<'_> {
    fn learn(&self, ty: &str) -> Result<Known> {
        let (mut known, mut unexplored) = (Known::default(), self.existing(ty, &[String::new()])?);
        while let Some((path, fact)) = unexplored.pop().filter(|_| known.members.len() < MOST_MEMBERS) {
            if fact.ty == Type::Other {
                unexplored.extend(self.parts(ty, &path, &fact)?);
            }
            known.members.insert(path, fact);
        }
        let size = known.members.get("").filter(|whole| whole.ty == Type::Other).map_or(0, |whole| whole.size);
        for element in Element::ALL.into_iter().filter(|element| *element != Element::Byte) {
            let count = size / element.size();
            let is_possible = size.is_multiple_of(element.size())
                && (1..=MOST_VALUES).contains(&count)
                && known.members.values().all(|fact| fact.ty == Type::Other || lanes(element, fact.ty).is_some());
            if is_possible && self.probes.is_made_of(self.unit, ty, element, count)? {
                known.made_of.insert(element.to_string());
            }
        }
        Ok(known)
    }

    /// The first element of an array, or the fields of a struct. The likelier is asked for first, since some drivers print
    /// each compile that fails.
    fn parts(&self, ty: &str, path: &str, whole: &Fact) -> Result<Members> {
        let name = path.rsplit('.').next().unwrap_or(path);
        let element = || if path.is_empty() { Ok(Vec::new()) } else { self.existing(ty, &[format!("{path}[0]")]) };
        let fields = || self.fields(ty, path, whole);
        let is_array = guess::dimensions(self.text, name.trim_end_matches("[0]")) > name.matches('[').count();
        let parts = if is_array { element() } else { fields() }?;
        if !parts.is_empty() {
            Ok(parts)
        } else if is_array {
            fields()
        } else {
            element()
        }
    }

    /// Tries the declarations of the text, those with a likely name first, until their fields fill the struct at `path`.
    fn fields(&self, ty: &str, path: &str, whole: &Fact) -> Result<Members> {
        let own_name = if path.is_empty() { ty } else { path.trim_end_matches("[0]").rsplit('.').next().unwrap_or("") };
        let mut names: Vec<_> = guess::words(own_name).chain(guess::words(&whole.spelling)).collect();
        // The first round finds the type of a field, and the second what that is a typedef of.
        for _ in 0..2 {
            names.extend(guess::words_before(self.text, &names));
        }
        let is_likely = |it: &guess::Struct<'_>| it.names.iter().any(|name| names.contains(name));
        let (likely, others): (Vec<_>, Vec<_>) = self.structs.iter().partition(|it| is_likely(it));
        let (mut found, mut tried, mut misses) = (Members::new(), BTreeSet::<&str>::new(), 0);
        for declaration in likely.into_iter().chain(others) {
            if misses == MOST_MISSES || is_filled(whole, &found) {
                break;
            }
            let untried = declaration.fields.iter().filter(|field| !tried.contains(*field));
            let paths: Vec<_> = untried.map(|it| format!("{path}.{it}").trim_start_matches('.').to_owned()).collect();
            if paths.is_empty() {
                continue;
            } else if !is_likely(declaration) && self.existing(ty, &paths[..1])?.is_empty() {
                misses += 1;
            } else {
                found.extend(self.existing(ty, &paths)?);
                tried.extend(&declaration.fields);
            }
        }
        Ok(found)
    }

    /// Those of the paths that are members. One that is not spoils a whole question, which is then asked in halves.
    fn existing(&self, ty: &str, paths: &[String]) -> Result<Members> {
        let members: Vec<_> = paths.iter().map(|path| MemberName::new(ty, path)).collect();
        Ok(match self.probes.members(self.unit, &members)? {
            Some(facts) => paths.iter().cloned().zip(facts).collect(),
            None if paths.len() > 1 => {
                let (first, second) = paths.split_at(paths.len() / 2);
                [self.existing(ty, first)?, self.existing(ty, second)?].concat()
            }
            None => Vec::new(),
        })
    }
}

/// Whether alignment explains every gap that the fields leave.
fn is_filled(whole: &Fact, fields: &Members) -> bool {
    let mut fields: Vec<_> = fields.iter().map(|(_, fact)| fact).collect();
    fields.sort_by_key(|field| field.offset);
    let end = fields.iter().try_fold(whole.offset, |end, field| {
        (field.offset < end + field.align).then(|| end.max(field.offset + field.size))
    });
    !fields.is_empty() && end.is_some_and(|end| whole.offset + whole.size < end + whole.align)
}
