//! One checked method, put together from the ways in which its parameters are passed.

use anyhow::{Context, Result};
use indexmap::IndexSet;

use super::passing::Passing;
use super::rules::{Parameter, rule_for};
use super::{java_name, twins};
use crate::description::{Hooks, Role};
use crate::emit::java::docs::{Tags, needs, prototype};
use crate::emit::java::indented;
use crate::emit::java::types::{Scalar, is_primitive, nullable, primitive};
use crate::emit::{bare, joined};
use crate::model::{Field, Library, Type, stem};

pub struct Method<'a> {
    library: &'a Library,
    symbol: &'a str,
    pub name: String,
    pub tags: Tags,
    parameters: Vec<(&'a Parameter<'a>, Passing)>,
    /// The statements that derive lengths.
    lengths: String,
    hooks: Option<&'a Hooks>,
    /// The type and the value of its result.
    returns: Option<[String; 2]>,
}

/// A parameter of the Java method.
pub struct Declared<'a> {
    pub parameter: &'a Parameter<'a>,
    pub java: &'a str,
    pub optional: bool,
}

impl<'a> Method<'a> {
    pub fn new(
        library: &'a Library,
        symbol: &'a str,
        parameters: &'a [Parameter<'a>],
        passings: Vec<Passing>,
    ) -> Result<Self> {
        let suffix: String = passings.iter().map(|passing| passing.suffix.as_str()).collect();
        let mut method = Self {
            library,
            symbol,
            name: java_name(library, symbol) + &suffix,
            tags: Tags::of(library, symbol, symbol)?,
            parameters: parameters.iter().zip(passings).collect(),
            lengths: String::new(),
            hooks: library.description.functions.get_any(&[symbol, &java_name(library, symbol), stem(symbol)]),
            returns: None,
        };
        method.derive_lengths()?;
        method.returns = method.result()?;
        Ok(method)
    }

    /// Makes a local variable of each parameter that is another's length. Several that share one must all reach it.
    fn derive_lengths(&mut self) -> Result<()> {
        for index in 0..self.parameters.len() {
            let count = self.parameters[index].0;
            let measured = self.parameters.iter().filter(|(it, _)| it.rule.length.as_deref() == Some(count.name));
            let lengths = measured.filter_map(|(it, passing)| Some(passing.length.as_ref()?.replace('$', it.name)));
            let Some(length) = lengths.reduce(|left, right| format!("Math.max({left}, {right})")) else { continue };
            let ty = primitive(self.library, count.ty)?;
            let is_narrowed = ty == "int" && length.contains("inBytes");
            put!(
                self.lengths,
                "{ty} {} = {};",
                count.name,
                if is_narrowed { format!("Math.toIntExact({length})") } else { length }
            );
            let passing = &mut self.parameters[index].1;
            passing.java = None;
            if count.counts {
                passing.local = Some("call.value($)".to_owned());
            }
        }
        Ok(())
    }

    fn result(&self) -> Result<Option<[String; 2]>> {
        let of_parameter = |(it, passing): &(&Parameter<'_>, Passing)| {
            passing.returns.as_ref().map(|returns| returns.clone().map(|java| java.replace('$', it.name)))
        };
        let Some(ty) = self.made() else {
            let answer = self.tolerated().map(|_| ["boolean".to_owned(), "true".to_owned()]);
            return Ok(self.parameters.iter().find_map(of_parameter).or(answer));
        };
        let (rule, _) = rule_for(self.library, self.symbol, &Field { name: "return".to_owned(), ty: ty.clone() })?;
        let scalar = Scalar::of(self.library, ty)?;
        Ok(Some(rule.returns.clone().unwrap_or_else(|| [scalar.java(), scalar.wrap("made", false)])))
    }

    /// Whether the result is a scalar that the library computes on the device, and so has to wait for.
    pub fn returns_scalar(&self) -> bool {
        self.parameters
            .iter()
            .any(|(it, passing)| matches!(it.rule.role, Some(Role::Scalar)) && passing.returns.is_some())
    }

    /// The type of C's result, if that is neither a status nor nothing.
    fn made(&self) -> Option<&'a Type> {
        let result = &self.library.functions[self.symbol].result;
        (*result != Type::Void && !self.library.is_status(result)).then_some(result)
    }

    fn tolerated(&self) -> Option<&String> {
        self.hooks?.tolerated.as_ref()
    }

    pub fn result_type(&self) -> &str {
        self.returns.as_ref().map_or("void", |[java, _]| java)
    }

    pub fn declared(&self) -> impl Iterator<Item = Declared<'_>> {
        self.parameters.iter().filter_map(|(parameter, passing)| {
            Some(Declared { parameter, java: passing.java.as_ref()?, optional: passing.optional })
        })
    }

    /// The list of those parameters that are wanted.
    pub fn declaration(&self, wanted: impl Fn(&Declared<'_>) -> bool) -> String {
        joined(self.declared().filter(wanted), |it| format!("{} {}", nullable(it.java, it.optional), it.parameter.name))
    }

    /// What tells overloads apart.
    pub fn erasure(&self, wanted: impl Fn(&Declared<'_>) -> bool) -> String {
        format!("{}({})", self.name, joined(self.declared().filter(wanted), |it| it.java.to_owned()))
    }

    pub fn text(&self) -> Result<String> {
        let mut checks = String::new();
        for it in self.declared().filter(|it| !it.optional && !is_primitive(it.java)) {
            put!(checks, "Objects.requireNonNull({0}, \"{0}\");", it.parameter.name);
        }
        let mut body = self.preparation() + &self.call()?;
        if ["call.", "(call"].iter().any(|usage| body.contains(usage) || self.ending().contains(usage)) {
            body += "call.succeeded();\n";
            body = format!(
                "try (Call call = Call.begin(\"{}\")) {{\n{}}}\n",
                self.name,
                indented(&(body + &self.ending()))
            );
        } else {
            body += &self.ending();
        }
        let doc = self.tags.doc(&self.about(self.unchecked()));
        let (result, declared) = (self.result_type(), self.declaration(|_| true));
        Ok(format!("{doc}\npublic static {result} {}({declared}) {{\n{}}}\n", self.name, indented(&(checks + &body))))
    }

    /// The sentence that names the unchecked pointers, if there are any.
    fn unchecked(&self) -> Option<String> {
        let unchecked = self.parameters.iter().filter(|(_, passing)| passing.unchecked && passing.java.is_some());
        let names = joined(unchecked, |(it, _)| format!("{{@code {}}}", it.name));
        (!names.is_empty()).then(|| format!("The memory behind these is unchecked: {names}."))
    }

    /// The text of its Javadoc. `on_device` has the sentences about the pointers that the host cannot check.
    pub fn about(&self, on_device: impl IntoIterator<Item = String>) -> String {
        let mut text = prototype(&self.library.functions[self.symbol], self.symbol) + ".";
        let mut notes = Vec::new();
        for (Parameter { name, ty, rule, measures, counts, .. }, passing) in &self.parameters {
            match rule.length.as_deref().filter(|_| passing.java.is_some() && !passing.unchecked) {
                Some(length) if *measures => {
                    notes.push(format!("<code>{length}</code> is the length of {{@code {name}}}."))
                }
                Some("0") => notes.push(format!("The length of {{@code {name}}} is unchecked.")),
                Some(length) => {
                    let is_memory = self.library.pointee(ty).is_some_and(|(to, _)| *to == Type::Void);
                    let unit = if is_memory && rule.typed.is_none() { "bytes" } else { "elements" };
                    notes.push(needs(name, bare(length), unit));
                }
                None => {}
            }
            if passing.returns.is_some() {
                notes.push(format!(
                    "Returns <code>{name}</code>{}.",
                    if *counts { " as the call leaves it" } else { "" }
                ));
            }
        }
        notes.extend(on_device);
        if let Some(status) = self.tolerated() {
            notes.push(format!("Returns {} for {{@code {status}}}.", self.nothing()));
        }
        if !notes.is_empty() {
            text += &format!("\n\n<p>{}", notes.join("\n"));
        }
        text
    }

    fn nothing(&self) -> &str {
        if self.result_type() == "boolean" { "false" } else { "0" }
    }

    /// What several parameters ask for alike is done once.
    fn pieces(&self, piece: impl Fn(&Passing) -> &Option<String>) -> String {
        let line =
            |(it, passing): &(&Parameter<'_>, Passing)| Some(piece(passing).as_ref()?.replace('$', it.name) + "\n");
        self.parameters.iter().filter_map(line).collect::<IndexSet<_>>().into_iter().collect()
    }

    fn hook(&self, hook: impl Fn(&Hooks) -> &Option<String>) -> String {
        self.hooks.and_then(|hooks| Some(hook(hooks).clone()? + "\n")).unwrap_or_default()
    }

    /// Parameters are prepared in C's order, so an expression can count on those before it having been checked.
    fn preparation(&self) -> String {
        let mut text =
            self.lengths.clone() + &self.hook(|hooks| &hooks.before) + &self.pieces(|passing| &passing.first);
        for (parameter, passing) in &self.parameters {
            if let Some(value) = &passing.local {
                put!(text, "long {}_ = {};", parameter.name, value.replace('$', parameter.name));
            }
        }
        text
    }

    fn call(&self) -> Result<String> {
        let (library, symbol) = (self.library, self.symbol);
        let mut arguments = Vec::new();
        for (parameter, passing) in &self.parameters {
            let local = if primitive(library, parameter.ty)? == "int" { "(int) $_" } else { "$_" };
            arguments.push(passing.argument.as_deref().unwrap_or(local).replace('$', parameter.name));
        }
        let arguments = arguments.join(", ");
        let call = match twins(library, symbol).find(|twin| *twin > symbol) {
            Some(newer) => format!("has_{newer}() ? n{newer}({arguments}) : n{symbol}({arguments})"),
            None => format!("n{symbol}({arguments})"),
        };
        let status = self.parameters.iter().find(|(it, _)| it.role == Some(Role::Status));
        let mut text = match (self.made(), status) {
            (Some(_), Some((status, _))) => {
                format!("long made = {call};\nint status = call.getInt({}_);\n", status.name)
            }
            (Some(ty), None) => return Ok(format!("{} made = {call};\n", primitive(library, ty)?)),
            _ if library.functions[symbol].result == Type::Void => return Ok(format!("{call};\n")),
            _ => format!("int status = {call};\n"),
        };
        text += &self.pieces(|passing| &passing.always);
        if let Some(name) = self.tolerated() {
            let code =
                library.constants.iter().find(|it| it.name == *name).with_context(|| format!("no status {name}"))?;
            put!(text, "if (status == {}) {{\n    return {};\n}}", code.value, self.nothing());
        }
        let (module, name) = (&library.description.module, &self.name);
        Ok(text
            + &match self.hooks.and_then(|hooks| hooks.detail.as_ref()) {
                Some(detail) => {
                    format!("if (status != 0) {{\n    Library.fail(\"{module}\", \"{name}\", status, {detail});\n}}\n")
                }
                None => format!("Library.check(\"{module}\", \"{name}\", status);\n"),
            })
    }

    fn ending(&self) -> String {
        let after = self.pieces(|passing| &passing.after) + &self.hook(|hooks| &hooks.after);
        match &self.returns {
            Some([java, value]) if after.contains("returned") => {
                format!("{java} returned = {value};\n{after}return returned;\n")
            }
            Some([_, value]) => format!("{after}return {value};\n"),
            None => after,
        }
    }
}
