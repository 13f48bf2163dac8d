//! Brings the functions that were read into the one shape that the emitters know.

use std::collections::BTreeSet;
use std::mem;

use anyhow::{Result, ensure};

use crate::model::{Field, Library, Type};

/// JNI can return no struct, so the caller passes room for it.
pub fn struct_results(library: &mut Library) {
    let returning = library.functions.iter().filter(|(_, signature)| library.record_of(&signature.result).is_some());
    library.returning_structs = returning.map(|(name, _)| name.clone()).collect();
    for (_, signature) in library.functions.iter_mut().filter(|(name, _)| library.returning_structs.contains(*name)) {
        let to = Box::new(mem::replace(&mut signature.result, Type::Void));
        signature.parameters.push(Field { name: "result".to_owned(), ty: Type::Pointer { to, constant: false } });
    }
}

/// Leaves each function under its newest symbol alone. To call an older library with a newer signature would crash.
pub fn renamed_symbols(library: &mut Library, changed: &BTreeSet<String>) -> Result<()> {
    let Some(before) = &library.description.before else { return Ok(()) };
    let unlisted: Vec<_> = changed.iter().filter(|name| !before.symbols.contains_key(*name)).collect();
    ensure!(
        unlisted.is_empty(),
        "these symbols have changed their signature, so `before` must list them: {unlisted:?}"
    );
    for (name, symbol) in &before.symbols {
        ensure!(library.functions.contains_key(name), "`before` lists {name}, which is no function");
        let Some(earlier) = library.functions.remove(symbol) else {
            ensure!(symbol.is_empty(), "`before` lists {symbol}, which is no function");
            continue;
        };
        let types = |fields: &[Field]| fields.iter().map(|field| field.ty.clone()).collect::<Vec<_>>();
        ensure!(
            types(&earlier.parameters) == types(&library.functions[name].parameters),
            "{symbol} has not the signature of {name}"
        );
        library.origins.extend(library.origins.get(symbol).cloned().map(|origin| (name.clone(), origin)));
    }
    Ok(())
}
