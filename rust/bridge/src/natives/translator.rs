use std::str::FromStr;

use ferrule_engine::Error;
use ferrule_translate::{
    Component, Described, Entry, Host, Language, Layout, Node, Parameter, Path, Request, Target, Translation,
};
use jni::objects::{JByteArray, JObject, JString};
use jni::strings::JNIStr;
use jni::sys::{jboolean, jint, jlong, jobjectArray, jstring};
use jni::{Env, jni_sig, jni_str};

use crate::entry::Jni;
use crate::exceptions::{Failure, Result};
use crate::strings::JStrings;

natives! { NativeTranslator:
    fn prelude(jni) -> jstring {
        jni.string(ferrule_translate::PRELUDE)
    }

    fn options(
        jni, is_cuda: jboolean, has_double: jboolean, has_long_atomics: jboolean, has_exact_division: jboolean,
        relax_rounding: jboolean,
    ) -> jobjectArray {
        let (name, language) = (String::new(), language(is_cuda));
        let target = Target { name, language, has_double, has_long_atomics, has_exact_division, local_memory: 0 };
        jni.strings(&ferrule_translate::options(&target, relax_rounding).into_iter().map(str::to_owned).collect::<Vec<_>>())
    }

    fn translate(
        jni, symbol: JString<'_>, entry: JStrings<'_>, dimensions: jint, device: JString<'_>, local_memory: jlong,
        is_cuda: jboolean, has_double: jboolean, has_long_atomics: jboolean, has_exact_division: jboolean,
        relax_rounding: jboolean, relax_checks: jboolean, host: JObject<'_>,
    ) -> jobjectArray {
        let mut entry = Words(jni.read_all(&entry)?.into_iter());
        let (class, method, descriptor) = (entry.text(), entry.text(), entry.text());
        let entry = match dimensions {
            ..0 => Entry::Lambdas { interface: class, method, descriptor },
            0 => Entry::Kernel { class, method, descriptor },
            _ => Entry::Loop { interface: class, method, dimensions: dimensions as u8 },
        };
        let (name, language) = (jni.read(&device)?, language(is_cuda));
        let subject = format!("This Java code cannot run on {name}");
        let target = Target { name, language, has_double, has_long_atomics, has_exact_division, local_memory: local_memory as u64 };
        let request = Request { symbol: jni.read(&symbol)?, entry, target, relax_rounding, relax_checks };
        let mut host = JavaHost { jni, host: &host, failure: None };
        let outcome = ferrule_translate::translate(&request, &mut host);
        host.failure.map_or(Ok(()), Err)?;
        jni.strings(&spell(outcome.map_err(|refusal| Error::Compile { subject, log: refusal.to_string() })?))
    }
}

fn language(is_cuda: bool) -> Language {
    if is_cuda { Language::Cuda } else { Language::OpenCl }
}

/// Writes what `org.ferrule.internal.kernel.Translation` reads.
fn spell(translation: Translation) -> Vec<String> {
    let mut words = vec![translation.text, translation.place, translation.private_bytes.to_string()];
    words.push(translation.parameters.len().to_string());
    for parameter in translation.parameters {
        let (role, node, dimension, is_written, is_overwritten) = match parameter {
            Parameter::Value(node) => ("VALUE", node, 0, false, false),
            Parameter::Elements { node, is_written, is_overwritten } => {
                ("ELEMENTS", node, 0, is_written, is_overwritten)
            }
            Parameter::Presence { node, is_written, is_overwritten } => {
                ("PRESENCE", node, 0, is_written, is_overwritten)
            }
            Parameter::Length { node, dimension } => ("LENGTH", node, dimension, false, false),
            Parameter::Count(dimension) => ("COUNT", 0, dimension, false, false),
            Parameter::FailureLog => ("FAILURE_LOG", 0, 0, false, false),
        };
        words.extend([role.to_owned(), node.to_string(), dimension.to_string()]);
        words.extend([is_written, is_overwritten].map(|it| it.to_string()));
    }
    for check in translation.checks {
        words.extend([check.class, check.constructor, check.is_of_index.to_string()]);
        words.extend([
            check.message.is_some().to_string(),
            check.message.unwrap_or_default(),
            check.trace.len().to_string(),
        ]);
        for frame in check.trace {
            words.extend([
                frame.class,
                frame.method,
                frame.file.unwrap_or_default(),
                frame.line.map_or(-1, i32::from).to_string(),
            ]);
        }
    }
    words
}

/// An answer from Java, read from the front.
struct Words(std::vec::IntoIter<String>);

impl Words {
    fn text(&mut self) -> String {
        self.0.next().unwrap_or_default()
    }

    fn value<T: FromStr + Default>(&mut self) -> T {
        self.text().parse().unwrap_or_default()
    }

    fn rest<T>(&mut self, read: impl Fn(&mut Self) -> T) -> Vec<T> {
        std::iter::from_fn(|| (self.0.len() > 0).then(|| read(self))).collect()
    }
}

/// Asks a `NativeTranslator.Host`.
struct JavaHost<'a> {
    jni: Jni,
    host: &'a JObject<'a>,
    /// After Java has thrown, it is not called again, and the caller sees that exception.
    failure: Option<Failure>,
}

impl JavaHost<'_> {
    fn call<T>(&mut self, call: impl FnOnce(&mut Env<'_>) -> Result<T>) -> Option<T> {
        if self.failure.is_some() {
            return None;
        }
        self.jni.with(|env| env.with_local_frame(8, call)).map_err(|failure| self.failure = Some(failure)).ok()
    }

    fn ask(&mut self, method: &JNIStr, question: &[String]) -> Words {
        let (jni, host) = (self.jni, self.host);
        let answer = self.call(|env| {
            // SAFETY: it is a new local reference of the current frame.
            let question = unsafe { JObject::from_raw(env, jni.strings(question)?) };
            let signature = jni_sig!("([Ljava/lang/String;)[Ljava/lang/String;");
            let answer = env.call_method(host, method, signature, &[(&question).into()])?.l()?;
            jni.read_all(&env.cast_local::<JStrings<'_>>(answer)?)
        });
        Words(answer.unwrap_or_default().into_iter())
    }
}

impl Host for JavaHost<'_> {
    fn class_file(&mut self, class: &str) -> Option<Vec<u8>> {
        let host = self.host;
        self.call(|env| {
            let name = env.new_string(class)?;
            let bytes =
                env.call_method(host, jni_str!("classFile"), jni_sig!("(Ljava/lang/String;)[B"), &[(&name).into()])?;
            let bytes = env.cast_local::<JByteArray<'_>>(bytes.l()?)?;
            Ok(if bytes.is_null() { None } else { Some(env.convert_byte_array(bytes)?) })
        })?
    }

    fn describe(&mut self, path: &Path) -> (Node, Described) {
        let (step, of, index, class, name) = match path {
            Path::Argument(index) => ("ARGUMENT", 0, *index, "", ""),
            Path::Static { class, name } => ("STATIC", 0, 0, class.as_str(), name.as_str()),
            Path::Field { of, class, name } => ("FIELD", *of, 0, class.as_str(), name.as_str()),
            Path::Captured { of, index } => ("CAPTURED", *of, *index, "", ""),
            Path::EnumConstant { class, ordinal } => ("ENUM_CONSTANT", 0, *ordinal as usize, class.as_str(), ""),
        };
        let question = [step, &of.to_string(), &index.to_string(), class, name].map(str::to_owned);
        let mut it = self.ask(jni_str!("describe"), &question);
        let node = it.value();
        let described = match it.text().as_str() {
            "null" => Described::Null,
            "variable" => Described::Variable(it.value()),
            "constant" => Described::Constant(it.value(), it.value()),
            "enum" => Described::Enum { class: it.text(), ordinal: it.text().parse().ok() },
            "object" => Described::Object(it.text()),
            "lambda" => Described::Lambda {
                interface: it.text(),
                method: it.text(),
                kind: it.value(),
                target: [it.text(), it.text(), it.text()],
                captures: it.value(),
            },
            "java array" => Described::JavaArray { descriptor: it.text(), has_nulls: it.value() },
            "resident" => Described::Resident(it.text()),
            "device array" => Described::DeviceArray(it.text()),
            "table" => Described::Table(it.rest(Words::value)),
            "text" => Described::Text(it.text()),
            _ => Described::Unusable(it.text()),
        };
        (node, described)
    }

    fn layout(&mut self, record: &str) -> std::result::Result<Layout, String> {
        let mut it = self.ask(jni_str!("layout"), &[record.to_owned()]);
        let first = it.text();
        let size = first.parse().map_err(|_| first)?;
        let component = |it: &mut Words| Component { name: it.text(), offset: it.value() };
        Ok(Layout { size, alignment: it.value(), components: it.rest(component) })
    }
}
