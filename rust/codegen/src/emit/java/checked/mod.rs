//! The checked forms of a function.
//!
//! `rules` finds what the description says about each parameter, `passing` turns that into pieces of Java, `method`
//! puts those together, and `shortcuts` and `attached` add the methods that call the result.

mod attached;
mod device;
mod method;
mod passing;
mod rules;
mod shortcuts;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use self::method::Method;
pub use self::rules::rule_for;
use crate::description::Role;
use crate::model::{Library, stem};

/// `taken` has the Java signatures so far, since the versions of a function share one name. The methods for the
/// attached class are added to `attached`.
pub fn methods(library: &Library, symbol: &str, taken: &mut BTreeSet<String>, attached: &mut String) -> Result<String> {
    if older_twin(library, symbol).is_some() {
        return Ok(format!("\nprivate static native boolean has_{symbol}();\n"));
    }
    let parameters = rules::classify(library, symbol)?;
    let ways = parameters.iter().map(|parameter| passing::ways(library, parameter)).collect::<Result<Vec<_>>>()?;
    let overloads = ways.iter().map(Vec::len).max().unwrap_or(1);
    let varying = parameters.iter().zip(&ways).filter(|(it, ways)| ways.len() > 1 && it.role != Some(Role::Scalar));
    ensure!(varying.count() < 2, "only one parameter can have overloads, beside scalars, which vary together");

    let mut text = String::new();
    for overload in 0..overloads {
        let passings = ways.iter().map(|ways| ways[overload.min(ways.len() - 1)].clone()).collect();
        let method = Method::new(library, symbol, &parameters, passings)?;
        ensure!(taken.insert(method.erasure(|_| true)), "two of its versions have one signature in Java");
        text += &method.text()?;
        text += &shortcuts::without_omissible(&method, taken);
        text += &shortcuts::typed_answers(&method);
        *attached += &attached::method(library, symbol, &method)?;
    }
    let extra = library.description.functions.get(symbol).and_then(|hooks| hooks.extra.as_ref());
    Ok(extra.map_or(text.clone(), |extra| format!("{text}\n{extra}")))
}

/// The earlier version of a function that has the same parameters. Its checked form calls this one where it can.
pub fn older_twin<'a>(library: &'a Library, symbol: &'a str) -> Option<&'a str> {
    twins(library, symbol).find(|twin| *twin < symbol)
}

fn twins<'a>(library: &'a Library, symbol: &'a str) -> impl Iterator<Item = &'a str> {
    let types = |name: &str| library.functions[name].parameters.iter().map(|parameter| &parameter.ty);
    let versions = library.functions.keys().map(String::as_str).filter(|name| stem(name) == stem(symbol));
    versions.filter(move |name| java_name(library, name) == java_name(library, symbol) && types(name).eq(types(symbol)))
}

fn java_name(library: &Library, symbol: &str) -> String {
    let width = if symbol.ends_with("_64") { "_64" } else { "" };
    if library.description.java.suffixed.matches(symbol) { symbol.to_owned() } else { stem(symbol).to_owned() + width }
}
