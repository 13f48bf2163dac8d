//! Reads a compiler's options for what they make it include, and keeps each of them one option.

use std::path::PathBuf;

use crate::model::{Error, Result};

/// Options whose value is a folder to search, and those whose value is a file to include.
const FOLDER: [&str; 2] = ["-I", "--include-path"];
const FILE: [&str; 2] = ["-include", "--pre-include"];

/// Joins an option that stands alone to the value after it.
pub fn joined(options: Vec<String>) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for option in options {
        match joined.last_mut() {
            Some(last) if last == "-I" || last == "-D" => *last += &option,
            Some(last) if last.starts_with("--") && (FOLDER[1] == last || FILE[1] == last) => {
                *last += &format!("={option}")
            }
            _ => joined.push(option),
        }
    }
    joined
}

pub fn folders(options: &[String]) -> Vec<PathBuf> {
    options.iter().filter_map(|option| value(option, &FOLDER)).map(PathBuf::from).collect()
}

pub fn included(options: &[String]) -> impl Iterator<Item = &str> {
    let after = options.windows(2).filter(|pair| pair[0] == FILE[0]).map(|pair| pair[1].as_str());
    options.iter().filter_map(|option| value(option, &FILE)).filter(|name| !name.is_empty()).chain(after)
}

/// For a compiler that takes all options as one string, and has rules of its own for spaces and quotes. A definition
/// with those goes into the source, and a folder with those is left out, since Ferrule collects its files.
pub fn for_one_string(options: Vec<String>, defines: &mut Vec<(String, String)>) -> Result<Vec<String>> {
    let mut plain = Vec::new();
    for option in options {
        if !option.contains(|letter: char| letter.is_whitespace() || "\"'\\".contains(letter)) {
            plain.push(option);
        } else if let Some(define) =
            value(&option, &["-D"]).filter(|it| !it.contains(['\n', '\r']) && !it.ends_with('\\'))
        {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            defines.push((name.to_owned(), value.to_owned()));
        } else if value(&option, &FOLDER).is_none() {
            return Err(Error::Argument(format!(
                "{option:?} is not one option. Give each to Source.option by itself."
            )));
        }
    }
    Ok(plain)
}

fn value<'a>(option: &'a str, names: &[&str]) -> Option<&'a str> {
    let rest = names.iter().find_map(|name| option.strip_prefix(name))?;
    Some(rest.strip_prefix(['=', ' ']).unwrap_or(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strings(options: &[&str]) -> Vec<String> {
        joined(options.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn every_spelling_of_a_folder_or_file_is_read() {
        let options = strings(&["-Ia", "-I b c", "-I", "d", "--include-path=e", "--pre-include", "f", "-include", "g"]);
        assert_eq!(folders(&options), ["a", "b c", "d", "e"].map(PathBuf::from));
        assert_eq!(included(&options).collect::<Vec<_>>(), ["f", "g"]);
    }

    #[test]
    fn text_never_becomes_another_option() {
        let mut defines = Vec::new();
        let plain = for_one_string(strings(&["-w", "-DA=1 -DB", "-I/my -Werror", "-DC=2"]), &mut defines).unwrap();
        assert_eq!((plain, defines), (strings(&["-w", "-DC=2"]), vec![("A".into(), "1 -DB".into())]));
        assert!(for_one_string(strings(&["-w -Werror"]), &mut Vec::new()).is_err());
    }
}
