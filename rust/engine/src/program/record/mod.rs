//! Compares the layout of a Java record with that of the struct in a kernel's source.

use super::Oracle;
use crate::model::{self, Element, Fact, Result, Type};
use crate::source::guess;

/// How Java lays out a record, a vector or a primitive.
#[derive(Clone)]
pub struct Layout {
    pub name: String,
    pub align: usize,
    /// Whether the source has the struct from `Source.declare`.
    pub is_declared: bool,
    /// The record itself comes first, and each struct or array comes before its own members.
    pub members: Vec<Member>,
}

#[derive(Clone)]
pub struct Member {
    /// The C expression that reaches the member from the outermost struct, such as `inner.values[0]`.
    pub path: String,
    pub offset: usize,
    pub size: usize,
    /// The element and the lanes of a primitive or a vector.
    pub leaf: Option<(Element, usize)>,
    /// Whether it is a `DeviceArray`, which stands for a pointer.
    pub is_pointer: bool,
}

impl Layout {
    pub(crate) fn size(&self) -> usize {
        self.members[0].size
    }

    pub(crate) fn is_struct(&self) -> bool {
        self.members[0].leaf.is_none()
    }

    /// Whether packing can put a number at an address that is no multiple of its size.
    pub(crate) fn has_misaligned_fields(&self) -> bool {
        let widest = |whole: &Member| {
            let within = self.members.iter().filter(|it| it.path == whole.path || whole.holds(it));
            within.filter_map(|it| Some(it.leaf?.0.size())).max().unwrap_or(1)
        };
        // Only the first element of an array is listed, so its size stands for the places of the others.
        self.align < widest(&self.members[0])
            || self.members.iter().any(|it| !(it.offset | it.size).is_multiple_of(widest(it)))
    }

    /// Whether it is this built-in type.
    pub(crate) fn is(&self, ty: Type) -> bool {
        self.members[0].fits(ty)
    }

    /// The first difference, as a sentence. `theirs` is what to call the compiler's type, with its device.
    pub(crate) fn difference(&self, oracle: &Oracle<'_>, theirs: &str) -> Result<Option<String>> {
        let mut paired = self.clone();
        for member in &mut paired.members {
            member.path = oracle.paired(&member.path)?;
        }
        paired.difference_by_name(oracle, theirs)
    }

    fn difference_by_name(&self, oracle: &Oracle<'_>, theirs: &str) -> Result<Option<String>> {
        let paths: Vec<_> = self.members.iter().map(|member| member.path.clone()).collect();
        let Some(facts) = oracle.ask(&paths)? else { return self.unknown_member(oracle, &paths, theirs).map(Some) };
        let mismatch = self.mismatch(&facts, theirs);
        // A field that the record lacks is the cause of what follows it being misplaced, or else hides in a gap.
        if (mismatch.is_some() || self.has_gap())
            && let Some((path, offset)) = self.unpaired_field(oracle, &facts)?
        {
            return Ok(Some(format!("{} lacks the field {path}, which is at byte {offset} in {theirs}.", self.name)));
        }
        Ok(mismatch)
    }

    fn unknown_member(&self, oracle: &Oracle<'_>, paths: &[String], theirs: &str) -> Result<String> {
        let (mut known, mut unknown) = (0, paths.len());
        while unknown - known > 1 {
            let middle = known.midpoint(unknown);
            if oracle.ask(&paths[..middle])?.is_some() { known = middle } else { unknown = middle }
        }
        Ok(match paths[known].strip_suffix("[0]") {
            _ if known == 0 => format!("The compiler does not tell the layout of {theirs}. Is it declared in full?"),
            Some(array) => format!("{}.{array} is an array in Java, but not in {theirs}.", self.name),
            None if oracle.is_of_saved_program() => format!(
                "{}.{} is not in {theirs}, as far as the binary tells. It leaves out private fields, bit fields, and \
                 those that a macro or a header from an include folder declares.",
                self.name, paths[known]
            ),
            None => format!("{}.{} is not in {theirs}, or is private or a bit field there.", self.name, paths[known]),
        })
    }

    fn mismatch(&self, facts: &[Fact], theirs: &str) -> Option<String> {
        let mut open: Vec<usize> = Vec::new();
        for (index, (member, fact)) in self.members.iter().zip(facts).enumerate() {
            let name = self.name_of(member);
            if !member.fits(fact.ty) {
                return Some(format!("{name} is {} in Java and {} in {theirs}.", member.describe(), fact.spelling));
            }
            if member.offset != fact.offset {
                return Some(format!(
                    "{name} is at byte {} in Java and at byte {} in {theirs}.",
                    member.offset, fact.offset
                ));
            }
            // A size follows from what it holds, so it is compared after that.
            open.push(index);
            let next = self.members.get(index + 1);
            while let Some(done) = open.pop_if(|done| next.is_none_or(|next| !self.members[*done].holds(next))) {
                let (name, ours, size) = (self.name_of(&self.members[done]), self.members[done].size, facts[done].size);
                if ours != size {
                    return Some(format!("{name} has {ours} bytes in Java and {size} in {theirs}."));
                }
            }
        }
        let (name, ours, align) = (&self.name, self.align, facts[0].align);
        (ours != align).then(|| format!("{name} is aligned to {ours} in Java and to {align} in {theirs}."))
    }

    fn has_gap(&self) -> bool {
        let direct = |whole: &Member| self.fields_of(whole).map(|field| field.size).sum::<usize>();
        self.members.iter().any(|member| (1..member.size).contains(&direct(member)))
    }

    /// No compiler lists a struct's fields, so the source is searched for likely ones, which the compiler confirms.
    fn unpaired_field(&self, oracle: &Oracle<'_>, facts: &[Fact]) -> Result<Option<(String, usize)>> {
        let likely = oracle.likely_fields();
        let structs: Vec<Vec<_>> = likely.iter().map(|fields| fields.iter().map(String::as_str).collect()).collect();
        let leaves = || self.members.iter().zip(facts).filter(|(member, _)| member.leaf.is_some() || member.is_pointer);
        for whole in &self.members {
            let ours: Vec<_> = self.fields_of(whole).filter_map(|field| field.path.rsplit('.').next()).collect();
            // Nested structs can be many, and one that has just these fields is nearly sure to be the one.
            if !whole.path.is_empty() && structs.contains(&ours) {
                continue;
            }
            for name in guess::beside(&structs, &ours) {
                let path = if whole.path.is_empty() { name.to_owned() } else { format!("{}.{name}", whole.path) };
                // In a union it is only another name for bytes that the record has.
                if let Some([fact]) = oracle.ask(std::slice::from_ref(&path))?.as_deref()
                    && !leaves().any(|(_, ours)| (ours.offset..ours.offset + ours.size).contains(&fact.offset))
                {
                    return Ok(Some((path, fact.offset)));
                }
            }
        }
        Ok(None)
    }

    fn fields_of<'a>(&'a self, whole: &'a Member) -> impl Iterator<Item = &'a Member> {
        let is_field = |path: &str| {
            !path.is_empty()
                && !path.ends_with(']')
                && path.rsplit_once('.').map_or("", |(around, _)| around) == whole.path
        };
        self.members.iter().filter(move |member| is_field(&member.path))
    }

    fn name_of(&self, member: &Member) -> String {
        if member.path.is_empty() { self.name.clone() } else { format!("{}.{}", self.name, member.path) }
    }
}

impl Member {
    fn fits(&self, ty: Type) -> bool {
        match (self.leaf, ty) {
            (None, _) => ty == if self.is_pointer { Type::Address } else { Type::Other },
            (Some((element, 1)), Type::Number(_)) => model::lanes(element, ty).is_some(),
            (Some((element, lanes)), Type::Vector(number, theirs)) => {
                lanes == theirs && model::lanes(element, Type::Number(number)).is_some()
            }
            _ => false,
        }
    }

    fn holds(&self, other: &Self) -> bool {
        other.path.strip_prefix(&self.path).is_some_and(|rest| self.path.is_empty() || rest.starts_with(['.', '[']))
    }

    fn describe(&self) -> String {
        match self.leaf {
            None if self.is_pointer => "a DeviceArray".to_owned(),
            None => "a record or an array".to_owned(),
            Some((element, 1)) => element.to_string(),
            Some((element, lanes)) => format!("{element:?}{lanes}"),
        }
    }
}
