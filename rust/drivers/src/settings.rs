//! Settings by the name of their Java property. `ferrule.cuda.library` is also read from `FERRULE_CUDA_LIBRARY`.

use std::collections::BTreeMap;
use std::env;
use std::sync::OnceLock;

static PROPERTIES: OnceLock<BTreeMap<String, String>> = OnceLock::new();

/// Takes over the host's properties. Only the first call counts.
pub fn initialize(properties: BTreeMap<String, String>) {
    PROPERTIES.get_or_init(|| properties);
}

/// The property, or else the environment variable. An empty one counts as unset.
pub fn get(name: &str) -> Option<String> {
    let property = PROPERTIES.get().and_then(|properties| properties.get(name).cloned());
    property.or_else(|| env::var(variable(name)).ok()).filter(|value| !value.is_empty())
}

/// The environment variable that stands in for a property.
pub fn variable(name: &str) -> String {
    name.to_uppercase().replace('.', "_")
}
