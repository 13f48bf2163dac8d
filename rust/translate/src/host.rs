//! How the translator learns about the running program.

use std::sync::mpsc::{self, Sender};
use std::{panic, thread};

use crate::interface::Refusal;

/// The host's number for one value that a kernel reaches. The host reads that value again for each launch.
pub type Node = u32;

/// The way to a value.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Path {
    Argument(usize),
    Static {
        class: String,
        name: String,
    },
    Field {
        of: Node,
        class: String,
        name: String,
    },
    /// A value that a lambda has captured.
    Captured {
        of: Node,
        index: usize,
    },
    EnumConstant {
        class: String,
        ordinal: i32,
    },
}

/// What a value is. The translation holds for as long as each value would be described in the same way.
#[derive(Clone, Debug)]
pub enum Described {
    Null,
    /// A primitive with this descriptor, which is passed to each launch.
    Variable(char),
    /// A primitive that never changes. A float or a double is given by its bits.
    Constant(char, i64),
    /// A constant of this enum. If the ordinal is not given, it is passed to each launch.
    Enum {
        class: String,
        ordinal: Option<i32>,
    },
    /// An object of exactly this class.
    Object(String),
    /// A lambda, as `SerializedLambda` describes it. The three parts of `target` are a class, a name and a descriptor.
    Lambda {
        interface: String,
        method: String,
        kind: u8,
        target: [String; 3],
        captures: usize,
    },
    /// An array with this descriptor, which is copied to the device for each launch.
    JavaArray {
        descriptor: String,
        has_nulls: bool,
    },
    /// An array with this descriptor that is on the device already.
    Resident(String),
    /// A `DeviceArray` whose elements are those of an array with this descriptor.
    DeviceArray(String),
    /// An `int[]` that never changes, such as a compiler makes for a switch over an enum.
    Table(Vec<i32>),
    Text(String),
    /// A value that no kernel can use, for the reason given.
    Unusable(String),
}

/// How a record lies in a device's memory.
#[derive(Clone, Debug)]
pub struct Layout {
    pub size: u32,
    pub alignment: u32,
    pub components: Vec<Component>,
}

#[derive(Clone, Debug)]
pub struct Component {
    pub name: String,
    pub offset: u32,
}

/// Classes are named as in class files, such as `java/lang/Math`.
pub trait Host {
    fn class_file(&mut self, class: &str) -> Option<Vec<u8>>;

    fn describe(&mut self, path: &Path) -> (Node, Described);

    /// The error says why the record cannot be an element of an array.
    fn layout(&mut self, record: &str) -> Result<Layout, String>;
}

/// The passes recurse as deeply as the code is nested, and a Java thread's stack may be small. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a thread with a deep stack. Its questions are answered on this thread, which may be the only one that can
/// read a class's static fields, because it is initialising that class.
pub(crate) fn with_deep_stack<T: Send>(
    host: &mut dyn Host,
    work: impl FnOnce(&mut dyn Host) -> Result<T, Refusal> + Send,
) -> Result<T, Refusal> {
    thread::scope(|scope| {
        let (questions, asked) = mpsc::channel();
        let builder = thread::Builder::new().name("ferrule-translate".to_owned()).stack_size(STACK_BYTES);
        let worker = builder.spawn_scoped(scope, move || work(&mut Remote(questions))).map_err(|error| Refusal {
            reason: format!("No thread could be started for the translation: {error}"),
            trace: Vec::new(),
        })?;
        asked.into_iter().for_each(|question| question(host));
        worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

type Question = Box<dyn FnOnce(&mut dyn Host) + Send>;

struct Remote(Sender<Question>);

impl Remote {
    fn ask<T: Send + 'static>(&self, question: impl FnOnce(&mut dyn Host) -> T + Send + 'static) -> T {
        let (reply, answer) = mpsc::channel();
        let sent = self.0.send(Box::new(move |host| drop(reply.send(question(host)))));
        sent.ok().and_then(|()| answer.recv().ok()).expect("the host has panicked")
    }
}

impl Host for Remote {
    fn class_file(&mut self, class: &str) -> Option<Vec<u8>> {
        let class = class.to_owned();
        self.ask(move |host| host.class_file(&class))
    }

    fn describe(&mut self, path: &Path) -> (Node, Described) {
        let path = path.clone();
        self.ask(move |host| host.describe(&path))
    }

    fn layout(&mut self, record: &str) -> Result<Layout, String> {
        let record = record.to_owned();
        self.ask(move |host| host.layout(&record))
    }
}
