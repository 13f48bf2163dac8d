//! Guesses the names of kernels, structs and fields from source text, so that a compiler can be asked about them. A guess may be
//! wrong either way, since no macro is expanded.

/// Each guess costs a compile.
const MOST_GUESSES: usize = 8;

/// The names that are declared directly within each pair of braces that follows `struct`, `class` or `union`.
pub fn fields_of_each_struct(text: &str) -> Vec<Vec<&str>> {
    // For each open bracket, the fields so far if it began a struct.
    let mut open: Vec<Option<Vec<&str>>> = Vec::new();
    let (mut structs, mut announced, mut previous) = (Vec::new(), None, "");
    for token in tokens(text) {
        let ends_name = matches!(token, ";" | "," | "[" | ":" | "=" | "__attribute__");
        if let Some(Some(fields)) = open.last_mut().filter(|_| ends_name && previous.starts_with(is_letter)) {
            fields.push(previous);
        }
        let here = announced == Some(open.len());
        match token {
            "struct" | "class" | "union" => announced = Some(open.len()),
            "{" => open.push(announced.take().filter(|_| here).map(|_| Vec::new())),
            "(" | "[" => open.push(None),
            "}" | ")" | "]" => {
                announced = announced.filter(|_| !here);
                structs.extend(open.pop().flatten());
            }
            ";" => announced = None,
            _ => {}
        }
        previous = token;
    }
    structs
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
