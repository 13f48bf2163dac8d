//! Gives variables, arrays and structs their names in C.
//!
//! A name is the one from the Java source, reduced to ASCII letters, with a number after it. So it cannot be a keyword, a macro
//! or a function, and nothing from a class file can become code.

use std::collections::HashMap;

use super::usage::Usage;
use crate::interface::Parameter;
use crate::ir::{Array, ArrayId, Function, Space, Var};

const LONGEST: usize = 32;

#[derive(Default)]
pub struct Names {
    counts: HashMap<String, usize>,
    variables: HashMap<Var, String>,
    arrays: HashMap<ArrayId, String>,
}

impl Names {
    pub fn of(function: &Function, usage: &Usage) -> Self {
        let mut names = Self::default();
        for array in usage.arrays.keys() {
            let name = match &function.arrays[array.0] {
                Array { space: Space::Parameter(name), .. } => (*name).to_owned(),
                Array { name, .. } => names.fresh(name.as_deref().unwrap_or("array")),
            };
            names.arrays.insert(*array, name);
        }
        for var in &usage.inputs {
            let variable = &function.variables[var.0];
            let wish = match variable.input {
                Some((Parameter::Length { node, .. }, _)) => {
                    let array = function.arrays.iter().find(|array| array.space == Space::Global(node));
                    format!("{}_length", array.and_then(|it| it.name.as_deref()).unwrap_or("array"))
                }
                Some((Parameter::Count(_), _)) => "count".to_owned(),
                _ => variable.name.as_deref().unwrap_or("value").to_owned(),
            };
            let name = names.fresh(&wish);
            names.variables.insert(*var, name);
        }
        names
    }

    pub fn fresh(&mut self, wish: &str) -> String {
        let stem = stem(wish);
        let count = self.counts.entry(stem.clone()).or_default();
        *count += 1;
        format!("{stem}_{count}")
    }

    pub fn variable(&mut self, function: &Function, var: Var) -> String {
        if !self.variables.contains_key(&var) {
            let name = self.fresh(function.variables[var.0].name.as_deref().unwrap_or("t"));
            self.variables.insert(var, name);
        }
        self.variables[&var].clone()
    }

    pub fn array(&self, array: ArrayId) -> &str {
        &self.arrays[&array]
    }
}

pub fn stem(wish: &str) -> String {
    let words = wish.split(|it: char| !it.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let stem: String = words.collect::<Vec<_>>().join("_").to_ascii_lowercase().chars().take(LONGEST).collect();
    if stem.is_empty() { "t".to_owned() } else { stem.trim_end_matches('_').to_owned() }
}

/// Returns text from a class file in a form that is safe within a comment.
pub fn for_comment(text: &str) -> String {
    text.chars().map(|it| if it.is_ascii_alphanumeric() || " .:$_-".contains(it) { it } else { '_' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_plain_and_distinct() {
        let mut names = Names::default();
        let given = ["x", "x_1", "X", "größe", "$", "M_PI", "a*/b"].map(|wish| names.fresh(wish));
        assert_eq!(given, ["x_1", "x_2", "x_3", "gr_e_1", "t_1", "m_pi_1", "a_b_1"]);
        assert_eq!(for_comment("A.java\\\n#error*/"), "A.java___error__");
    }
}
