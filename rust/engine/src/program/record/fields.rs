//! Guesses the names of structs' fields from source text. It may be wrong either way, since it knows no macros.

/// Each guess costs a compile.
const MOST_GUESSES: usize = 8;

/// The names that are declared directly within each pair of braces that follows `struct`, `class` or `union`.
pub fn of_each_struct(text: &str) -> Vec<Vec<&str>> {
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
        assert_eq!(of_each_struct(TEXT), [vec!["x", "y", "z"], vec!["é"], vec!["inner", "size", "bits"]]);
        assert_eq!(beside(&of_each_struct(TEXT), &["z", "x"]), ["y"]);
    }

    #[test]
    fn text_that_is_cut_anywhere_is_survived() {
        for (at, _) in TEXT.char_indices() {
            assert!(of_each_struct(&TEXT[..at]).len() <= 3 && of_each_struct(&TEXT[at..]).len() <= 4);
        }
    }
}
