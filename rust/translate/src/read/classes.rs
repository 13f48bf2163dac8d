//! Loads classes from the host once, and finds methods by the JVM's rules.

use std::collections::HashMap;
use std::rc::Rc;

use noak::AccessFlags;

use super::{Class, Member, Method, Name, class_of, primitive_of};
use crate::host::Host;

/// An error is a sentence for a refusal.
type Result<T> = std::result::Result<T, String>;

pub struct Classes<'a> {
    pub host: &'a mut dyn Host,
    loaded: HashMap<Name, Option<Rc<Class>>>,
    ancestors: HashMap<Name, Rc<[Rc<Class>]>>,
    resolved: HashMap<Member, Rc<Method>>,
}

impl<'a> Classes<'a> {
    pub fn new(host: &'a mut dyn Host) -> Self {
        Self { host, loaded: HashMap::new(), ancestors: HashMap::new(), resolved: HashMap::new() }
    }

    pub fn get(&mut self, name: &str) -> Result<Rc<Class>> {
        self.find(name)?.ok_or_else(|| {
            format!("The class file of {} cannot be found, so its code is not known.", name.replace('/', "."))
        })
    }

    pub fn find(&mut self, name: &str) -> Result<Option<Rc<Class>>> {
        if let Some(known) = self.loaded.get(name) {
            return Ok(known.clone());
        }
        let class = self.host.class_file(name).map(|bytes| Class::read(&bytes)).transpose();
        let class =
            class.map_err(|it| format!("The class file of {} is damaged: {}.", name.replace('/', "."), it.0))?;
        Ok(self.loaded.entry(name.into()).or_insert(class.map(Rc::new)).clone())
    }

    /// Both are names of classes, which may be array classes.
    pub fn is_subtype(&mut self, class: &str, of: &str) -> Result<bool> {
        if class == of || of == "java/lang/Object" {
            return Ok(true);
        }
        match (class.strip_prefix('['), of.strip_prefix('[')) {
            (Some(own), Some(other)) if primitive_of(own).or(primitive_of(other)).is_none() => {
                self.is_subtype(class_of(own), class_of(other))
            }
            (Some(_), None) => Ok(matches!(of, "java/lang/Cloneable" | "java/io/Serializable")),
            (_, Some(_)) => Ok(false),
            (None, None) => Ok(self.ancestors(class)?.iter().any(|it| &*it.name == of)),
        }
    }

    /// Finds the method that a call names, which its class may have inherited.
    pub fn resolve(&mut self, member: &Member) -> Result<Rc<Method>> {
        if !self.resolved.contains_key(member) {
            let method = self.look_up(&member.class, member, |_| true)?;
            self.resolved.insert(member.clone(), method);
        }
        Ok(Rc::clone(&self.resolved[member]))
    }

    /// Finds the method that a virtual call runs on an object of exactly this class.
    pub fn select(&mut self, class: &str, member: &Member) -> Result<Rc<Method>> {
        let named = self.resolve(member)?;
        if named.flags.contains(AccessFlags::PRIVATE) {
            return Ok(named);
        }
        let package = |method: &Method| method.member.class.rsplit_once('/').map(|it| it.0.to_owned());
        let is_visible_everywhere = named.flags.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED);
        self.look_up(class, member, |method| {
            !method.flags.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC)
                && (is_visible_everywhere || package(method) == package(&named))
        })
    }

    fn look_up(&mut self, class: &str, member: &Member, counts: impl Fn(&Method) -> bool) -> Result<Rc<Method>> {
        let mut best: Option<Rc<Method>> = None;
        for ancestor in self.ancestors(class)?.iter() {
            let Some(method) = ancestor.method(&member.name, &member.descriptor).filter(|it| counts(it)) else {
                continue;
            };
            if !ancestor.flags.contains(AccessFlags::INTERFACE) || &*ancestor.name == class {
                return Ok(method);
            }
            // Among interfaces, the most specific one decides.
            let is_better = match &best {
                Some(other) => self.is_subtype(&ancestor.name, &other.member.class)?,
                None => true,
            };
            if is_better && !method.flags.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC) {
                best = Some(method);
            }
        }
        best.ok_or_else(|| {
            format!("The method {member} is not in its class file. Has that changed since it was loaded?")
        })
    }

    /// Returns the class itself, then its superclasses from the nearest on, and then all their interfaces.
    fn ancestors(&mut self, class: &str) -> Result<Rc<[Rc<Class>]>> {
        if let Some(known) = self.ancestors.get(class) {
            return Ok(Rc::clone(known));
        }
        let mut names: Vec<Name> = vec![class.into()];
        let mut all = Vec::new();
        while let Some(name) = names.get(all.len()) {
            let next = self.get(name)?;
            all.push(Rc::clone(&next));
            if let Some(parent) = next.parent.clone().filter(|it| !names.contains(it)) {
                names.insert(all.len(), parent);
            }
            for interface in &next.interfaces {
                if !names.contains(interface) {
                    names.push(interface.clone());
                }
            }
        }
        Ok(Rc::clone(self.ancestors.entry(class.into()).or_insert(all.into())))
    }
}
