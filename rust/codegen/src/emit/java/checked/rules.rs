//! Finds the rule for each parameter, and decides what a function returns.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};

use crate::description::{Role, Rule};
use crate::model::{Field, Library, Type, stem};

/// The rule of a number or a handle that has none.
static PLAIN: LazyLock<Rule> = LazyLock::new(|| Rule { role: Some(Role::Value), ..Rule::default() });

pub struct Parameter<'a> {
    pub name: &'a str,
    pub ty: &'a Type,
    pub rule: &'a Rule,
    /// The rule's, except that a single `Out` value has become `Result` or `Slot`.
    pub role: Option<Role>,
    /// Whether `rule.length` is a parameter that is derived from this one.
    pub measures: bool,
    /// Whether it is a pointer that receives a count, for which it is some other parameter's `found` or `length`.
    pub counts: bool,
}

/// Also says whether the rule was found by shape alone.
pub fn rule_for<'a>(library: &'a Library, function: &str, field: &Field) -> Result<(&'a Rule, bool)> {
    let names = [function, stem(function)].map(|function| format!("{function} {}", field.c_name()));
    let (names, parameters) = ([names[0].as_str(), &names[1]], &library.description.parameters);
    let is_pointer = library.pointee(&field.ty).is_some() || library.callback_of(&field.ty).is_some();
    if is_pointer && !library.is_reviewed(function)? {
        let rule = parameters.get_listed(&names).with_context(|| {
            format!(
                "it came with {}, which is not `reviewed`, so {} needs a rule that names the function. The roles \
                 `device` and `value` leave a pointer unchecked",
                library.since(function),
                field.c_name()
            )
        })?;
        return Ok((rule, false));
    } else if let Some(rule) = parameters.get_any(&names) {
        return Ok((rule, false));
    }
    let shape = shape(library, &field.ty);
    let rule = library.description.shapes.get(&shape).or((!is_pointer).then(|| &*PLAIN));
    Ok((rule.with_context(|| format!("nothing classifies the parameter {} ({shape})", field.c_name()))?, true))
}

pub fn classify<'a>(library: &'a Library, symbol: &str) -> Result<Vec<Parameter<'a>>> {
    let fields = &library.functions[symbol].parameters;
    let named = |field: &Field| rule_for(library, symbol, field).ok().filter(|(_, by_shape)| !by_shape);
    let is_count = |name: &str| {
        let mut rules = fields.iter().filter_map(named);
        rules.any(|(rule, _)| [&rule.length, &rule.found].iter().any(|count| count.as_deref() == Some(name)))
    };

    let (mut parameters, mut guessed, mut unclaimed) = (Vec::new(), None, None);
    for field in fields {
        let (name, is_pointer) = (field.c_name(), library.pointee(&field.ty).is_some());
        let (rule, by_shape) = if is_count(name) { (&*PLAIN, false) } else { rule_for(library, symbol, field)? };
        if by_shape && is_pointer {
            guessed = Some(name);
        } else if by_shape && library.description.java.counts.matches(name) {
            unclaimed = Some(name);
        }
        let measures = fields.iter().any(|other| rule.length.as_deref() == Some(other.c_name()));
        let counts = is_pointer && is_count(name);
        parameters.push(Parameter { name, ty: &field.ty, rule, role: rule.role, measures, counts });
    }
    if let (Some(pointer), Some(count)) = (guessed, unclaimed) {
        anyhow::bail!("{count} may be the length of {pointer}, so one of them needs a rule by name");
    }
    choose_result(library, symbol, &mut parameters)?;
    Ok(parameters)
}

fn choose_result(library: &Library, symbol: &str, parameters: &mut [Parameter<'_>]) -> Result<()> {
    let is_result = |it: &&Parameter<'_>| it.counts || it.rule.returns.is_some() || it.role == Some(Role::Result);
    let result = &library.functions[symbol].result;
    let made = *result != Type::Void && !library.is_status(result);
    let fixed = parameters.iter().filter(is_result).count() + usize::from(made);
    ensure!(fixed < 2, "it would have {fixed} results");

    let mut outs: Vec<_> =
        parameters.iter_mut().filter(|it| it.role == Some(Role::Out) && it.rule.length.is_none()).collect();
    let alone = outs.len() == 1;
    for (index, out) in outs.iter_mut().enumerate() {
        let is_handle = library.pointee(out.ty).is_some_and(|(to, _)| library.handle_of(to).is_some());
        out.role = Some(if fixed == 0 && index == 0 && (alone || is_handle) { Role::Result } else { Role::Slot });
    }
    Ok(())
}

/// A type in broad terms, such as `const struct*` or `handle*`. A handle or a callback itself goes by its name.
fn shape(library: &Library, ty: &Type) -> String {
    let Some((to, constant)) = library.pointee(ty) else {
        return library.callback_of(ty).map(|(name, _)| name).or(ty.name()).unwrap_or("number").to_owned();
    };
    let to = match library.resolve(to) {
        _ if library.handle_of(to).is_some() => "handle".to_owned(),
        Type::Void => "void".to_owned(),
        Type::Number(number) if number.c == "char" => "char".to_owned(),
        Type::Number(_) => "number".to_owned(),
        Type::Named(_) => "struct".to_owned(),
        _ => shape(library, to),
    };
    format!("{}{to}*", if constant && !to.starts_with("const") { "const " } else { "" })
}
