//! Guesses the names of kernels, structs and fields from source text, so that a compiler can be asked about them. A guess may be
//! wrong either way, since no macro is expanded.

/// Each guess costs a compile.
const MOST_GUESSES: usize = 8;

/// A pair of braces that follows `struct`, `class` or `union`.
pub struct Struct<'a> {
    /// The word before the braces, and those after them, which are names of a typedef or of members.
    pub names: Vec<&'a str>,
    /// The names that are declared directly within the braces.
    pub fields: Vec<&'a str>,
}

pub fn structs(text: &str) -> Vec<Struct<'_>> {
    // For each open bracket, the struct so far if it began one.
    let mut open: Vec<Option<Struct<'_>>> = Vec::new();
    let (mut structs, mut announced, mut previous) = (Vec::<Struct<'_>>::new(), None, "");
    let (mut tag, mut is_after_struct) = (None, false);
    for token in tokens(text) {
        let ends_name = matches!(token, ";" | "," | "[" | ":" | "=" | "__attribute__");
        if let Some(Some(it)) = open.last_mut().filter(|_| ends_name && previous.starts_with(is_letter)) {
            it.fields.push(previous);
        }
        let here = announced == Some(open.len());
        if here && matches!(token, "{" | ":" | "<") && previous.starts_with(is_letter) {
            tag = tag.or(Some(previous).filter(|word| !matches!(*word, "struct" | "class" | "union")));
        }
        match token {
            "struct" | "class" | "union" => (announced, tag) = (Some(open.len()), None),
            "{" => {
                let names = tag.take().into_iter().collect();
                open.push(announced.take().filter(|_| here).map(|_| Struct { names, fields: Vec::new() }));
            }
            "(" | "[" => open.push(None),
            "}" | ")" | "]" => {
                announced = announced.filter(|_| !here);
                let closed = open.pop().flatten();
                is_after_struct |= closed.is_some();
                structs.extend(closed);
            }
            ";" => (announced, is_after_struct) = (None, false),
            _ if is_after_struct && token.starts_with(is_letter) => {
                structs.last_mut().into_iter().for_each(|it| it.names.push(token));
            }
            _ => {}
        }
        previous = token;
    }
    structs
}

pub fn fields_of_each_struct(text: &str) -> Vec<Vec<&str>> {
    structs(text).into_iter().map(|it| it.fields).collect()
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|token| token.starts_with(is_letter))
}

/// The words that stand just before one of the names where it is declared, which are likely to be its type.
pub fn words_before<'a>(text: &'a str, names: &[&str]) -> Vec<&'a str> {
    let all: Vec<_> = tokens(text).collect();
    let declarations = all.windows(3).filter(|it| names.contains(&it[1]) && matches!(it[2], ";" | "," | "["));
    declarations.map(|it| it[0]).filter(|word| word.starts_with(is_letter)).collect()
}

/// The most pairs of square brackets that follow a name anywhere.
pub fn dimensions(text: &str, name: &str) -> usize {
    let all: Vec<_> = tokens(text).collect();
    let pairs = |rest: &[&str]| rest.split_inclusive(|it| *it == "]").take_while(|pair| pair[0] == "[").count();
    (0..all.len()).filter(|at| all[*at] == name).map(|at| pairs(&all[at + 1..])).max().unwrap_or(0)
}

/// The kernels that are declared as `__global__ void name(` or `kernel void name(`, and are no templates.
pub fn kernels(text: &str) -> Vec<&str> {
    let (mut names, mut is_kernel, mut is_template, mut previous) = (Vec::new(), false, false, "");
    for token in tokens(text) {
        match token {
            "__global__" | "kernel" => is_kernel = true,
            "template" => is_template = true,
            "(" if is_kernel && !previous.starts_with("__") => {
                names.extend((!is_template && previous.starts_with(is_letter)).then_some(previous));
                is_kernel = false;
            }
            ";" | "}" | "#" => (is_kernel, is_template) = (false, false),
            _ => {}
        }
        previous = token;
    }
    names
}

/// Whether a name stands in the text as that of a struct or union, as in `typedef struct { ... } Name;`, and as no other.
pub fn is_struct_typedef(text: &str, name: &str) -> bool {
    // For each open brace, whether it began a struct.
    let (mut open, mut is_announced, mut has_closed_struct, mut found) = (Vec::new(), false, false, false);
    let (mut tokens, mut previous) = (tokens(text).peekable(), "");
    while let Some(token) = tokens.next() {
        let is_operand = std::mem::replace(&mut previous, token) == "(";
        let is_after_struct = std::mem::take(&mut has_closed_struct);
        match token {
            "struct" | "union" => is_announced = true,
            "{" => open.push(std::mem::take(&mut is_announced)),
            "}" => has_closed_struct = open.pop().unwrap_or(false),
            ";" => is_announced = false,
            _ if token == name
                && !is_operand
                && matches!(tokens.peek(), Some(&(";" | "," | "[" | "__attribute__"))) =>
            {
                if !is_after_struct {
                    return false;
                }
                found = true;
            }
            _ => {}
        }
    }
    found
}

/// The other fields of the structs that have all of these.
pub fn beside<'a>(structs: &[Vec<&'a str>], fields: &[&str]) -> Vec<&'a str> {
    let mut likely: Vec<_> = structs.iter().filter(|all| fields.iter().all(|field| all.contains(field))).collect();
    likely.sort_by_key(|all| all.len());
    let others = likely.into_iter().flatten().copied().filter(|name| !fields.contains(name));
    others.take(if fields.is_empty() { 0 } else { MOST_GUESSES }).collect()
}

fn is_letter(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

/// Words and single signs, without comments, literals of text, and `::`.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    const SKIPPED: [(&str, &str); 4] = [("//", "\n"), ("/*", "*/"), ("\"", "\""), ("::", "")];
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while let Some((open, close)) = SKIPPED.into_iter().find(|(open, _)| rest.starts_with(open)) {
            rest = rest[open.len()..].split_once(close).map_or("", |(_, after)| after).trim_start();
        }
        let word = rest.find(|letter: char| !is_letter(letter) && !letter.is_ascii_digit()).unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at(word.max(rest.chars().next()?.len_utf8()));
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "// struct A { int commented; }
        typedef struct __attribute__((aligned(8))) { float x, y[N]; int z __attribute__((packed)); } B;
        void f(struct C* c) { int local; }
        struct D : B { struct { char é; } inner; std::size_t size = 3; int get() { int a; } unsigned bits : 2; };";

    #[test]
    fn fields_are_found_and_other_names_are_not() {
        assert_eq!(fields_of_each_struct(TEXT), [vec!["x", "y", "z"], vec!["é"], vec!["inner", "size", "bits"]]);
        assert_eq!(beside(&fields_of_each_struct(TEXT), &["z", "x"]), ["y"]);
    }

    #[test]
    fn a_struct_goes_by_its_tag_and_by_the_names_that_follow_it() {
        let text = "typedef struct Tag { int a; } __attribute__((packed)) Name; struct D : Base { Name inner[2]; };";
        let names: Vec<_> = structs(text).into_iter().map(|it| it.names).collect();
        assert_eq!(names, [vec!["Tag", "__attribute__", "packed", "Name"], vec!["D"]]);
        assert_eq!(words_before(text, &["inner"]), ["Name"]);
    }

    #[test]
    fn kernels_are_found_and_templates_are_not() {
        let text = r#"#define kernel extern "C" __global__
            #define F(x) x
            extern "C" __global__ void __launch_bounds__(256) first(int a) { f(a); } kernel void second() {}
            template <class T> __global__ void generic(T a) {} __device__ int helper(int a);"#;
        assert_eq!(kernels(text), ["first", "second"]);
    }

    #[test]
    fn only_a_name_that_is_always_a_struct_counts_as_one() {
        let text = "typedef struct { int a; } A; typedef enum { X } E; typedef struct { A a; } Both; typedef int Both;
            int at = offsetof(A, a);";
        assert_eq!(["A", "E", "Both", "Absent"].map(|name| is_struct_typedef(text, name)), [true, false, false, false]);
    }

    #[test]
    fn text_that_is_cut_anywhere_is_survived() {
        for (at, _) in TEXT.char_indices() {
            assert!(fields_of_each_struct(&TEXT[..at]).len() <= 3 && fields_of_each_struct(&TEXT[at..]).len() <= 4);
        }
    }
}
