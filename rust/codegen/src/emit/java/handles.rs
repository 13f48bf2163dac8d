//! A record for each handle, with the adapters between it and the object API.

use anyhow::Result;

use super::docs::Tags;
use super::types::{class_name, is_own, primitive};
use super::{Class, indented};
use crate::description::Adapter;
use crate::model::{Library, Type};

pub fn records(library: &Library) -> Result<Vec<Class>> {
    let is_handle = |name: &&String| library.handle_of(&Type::Named((*name).clone())) == Some(name);
    library
        .aliases
        .keys()
        .filter(is_handle)
        .filter(|name| is_own(library, name))
        .map(|c_name| record(library, c_name))
        .collect()
}

fn record(library: &Library, c_name: &str) -> Result<Class> {
    let (name, ty) = (class_name(library, c_name), primitive(library, &Type::Named(c_name.to_owned()))?);
    let about = format!("A {{@code {c_name}}}. As in C, whoever made it releases it.\n\n@param address its value in C");
    let adapter = library.description.java.adapters.get(c_name);
    let mut members =
        adapter.map(|adapter| adapters(*adapter, &name, ty, &library.description.module)).unwrap_or_default();
    let printed = if ty == "int" { "[\" + address" } else { "[0x\" + Long.toHexString(address)" };
    put!(members, "@Override\npublic String toString() {{\n    return \"{c_name}{printed} + \"]\";\n}}");
    let doc = Tags::of(library, c_name, c_name)?.doc(&about).replace(" *\n * @see", " * @see");
    let text = format!("{}\npublic record {name}({ty} address) {{\n{}}}\n", doc.trim_start(), indented(&members));
    Ok((name, text))
}

fn adapters(adapter: Adapter, name: &str, ty: &str, backend: &str) -> String {
    let of = |what: &str, class: &str, object: &str, method: &str| {
        let cast = if ty == "int" { "(int) " } else { "" };
        format!(
            "/** Returns {what} It lasts until the {object} is closed. Do not release it. */
public static {name} of({class} {object}) {{
    return new {name}({cast}ObjectAccess.get().{method}(\"{backend}\", {object}));
}}

"
        )
    };
    let of_array = |what: &str| {
        let borrow = "Work through it is in the array's order only within {@link org.ferrule.CommandQueue#borrow}.";
        of(&format!("{what} {borrow}"), "DeviceArray<?>", "array", "memoryOf")
    };
    match adapter {
        Adapter::Context => of("a device's context.", "Device", "device", "contextOf"),
        Adapter::Device => of("the driver's handle for a device.", "Device", "device", "deviceOf"),
        Adapter::Event => of("the driver's event behind another.", "DeviceEvent", "event", "eventOf"),
        Adapter::Buffer => format!(
            "{}/**
 * Returns an array in the first bytes of this buffer, which is of the device's context. The array holds a reference
 * of its own.
 */
public <A> DeviceArray<A> asArray(Device device, Class<A> type, long length) {{
    return ObjectAccess.get().array(\"{backend}\", device, address, type, length);
}}

",
            of_array("an array's buffer, which for a slice is a sub-buffer.")
        ),
        Adapter::Pointer => format!(
            "{}/**
 * Returns an array at this address, in memory of the device's context. Closing it frees nothing: free the memory when
 * the array is closed and its work is done.
 */
public <A> DeviceArray<A> asArray(Device device, Class<A> type, long length) {{
    return ObjectAccess.get().array(\"{backend}\", device, address, type, length);
}}

/** Returns the address that lies so many bytes further on. */
public {name} plus(long bytes) {{
    return new {name}(address + bytes);
}}

",
            of_array("the address of an array's first element.")
        ),
        Adapter::Queue => format!(
            "{}/**
 * Returns a queue of the object API that puts its work into this one, which is of the device's context and runs in
 * order. This one stays the caller's, to be released when the device is closed.
 */
public CommandQueue asQueue(Device device) {{
    return ObjectAccess.get().queue(\"{backend}\", device, address);
}}

",
            of("the driver's queue behind another.", "CommandQueue", "queue", "streamOf")
        ),
    }
}
