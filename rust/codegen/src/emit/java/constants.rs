//! A class for each C enum or group of constants.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::primitive;
use crate::model::{Constant, Library, Type};

pub fn class(library: &Library, c_name: &str, name: &str) -> Result<String> {
    let constants = library.constants_of(c_name);
    ensure!(!constants.is_empty(), "{c_name} has no constants");
    let ty = primitive(library, &Type::Named(c_name.to_owned()))?;
    let literal =
        |it: &Constant| if ty == "long" { format!("{}L", it.value as i64) } else { (it.value as i32).to_string() };

    let mut text = format!("/** The constants of {{@code {c_name}}}. */\npublic final class {name} {{\n");
    for constant in &constants {
        let (constant_name, value) = (&constant.name, literal(constant));
        if constant_name.ends_with("_MAX") {
            put!(text, "    /** Changes between versions, so it is set where javac cannot inline it. */");
            put!(text, "    public static final {ty} {constant_name};\n");
            put!(text, "    static {{\n        {constant_name} = {value};\n    }}\n");
        } else {
            put!(text, "    /** {{@code {constant_name} = {}}}. */", constant.value);
            put!(text, "    public static final {ty} {constant_name} = {value};\n");
        }
    }
    put!(text, "    private {name}() {{}}\n");
    put!(text, "    /** Returns the name of the constant with this value, or {{@code INVALID {name}: value}}. */");
    put!(text, "    public static String stringFor({ty} value) {{");
    let mut named = BTreeSet::new();
    for constant in constants.iter().filter(|constant| named.insert(constant.value)) {
        put!(text, "        if (value == {0}) {{\n            return \"{0}\";\n        }}", constant.name);
    }
    put!(text, "        return \"INVALID {name}: \" + value;\n    }}\n}}");
    Ok(text)
}
