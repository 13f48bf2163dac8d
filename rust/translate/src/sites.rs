//! Places in the Java source, each with the chain of calls through which the kernel reaches it.

use std::collections::HashMap;
use std::rc::Rc;

use crate::interface::{Frame, Refusal};
use crate::read::Method;

/// One instruction of one inlined call. The default site is the kernel's entry, outside any method.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Site(usize);

struct Place {
    caller: Site,
    method: Rc<Method>,
    instruction: usize,
}

#[derive(Default)]
pub struct Sites {
    places: Vec<Place>,
    known: HashMap<(Site, *const Method, usize), Site>,
}

impl Sites {
    pub fn at(&mut self, caller: Site, method: &Rc<Method>, instruction: usize) -> Site {
        *self.known.entry((caller, Rc::as_ptr(method), instruction)).or_insert_with(|| {
            self.places.push(Place { caller, method: Rc::clone(method), instruction });
            Site(self.places.len())
        })
    }

    /// Returns the methods that are running at a site, from the innermost outwards.
    pub fn methods(&self, site: Site) -> impl Iterator<Item = &Rc<Method>> {
        self.chain(site).map(|place| &place.method)
    }

    /// Returns the frames from the innermost outwards. It starts in the user's own code, not in what that calls of the JDK.
    pub fn trace(&self, site: Site) -> Vec<Frame> {
        let frame = |place: &Place| Frame {
            class: place.method.member.class.replace('/', "."),
            method: place.method.member.name.to_string(),
            file: place.method.file.as_deref().map(str::to_owned),
            line: place.method.line_of(place.instruction),
        };
        self.chain(site).skip_while(|place| place.method.is_of_platform()).map(frame).collect()
    }

    pub fn refusal(&self, site: Site, reason: impl Into<String>) -> Refusal {
        let mut reason = reason.into();
        if let Some(called) = self.methods(site).take_while(|method| method.is_of_platform()).last() {
            reason = format!("{} cannot run on a device. {reason}", called.member);
        }
        Refusal { reason, trace: self.trace(site) }
    }

    fn chain(&self, site: Site) -> impl Iterator<Item = &Place> {
        let place = |site: Site| site.0.checked_sub(1).map(|index| &self.places[index]);
        std::iter::successors(place(site), move |inner| place(inner.caller))
    }
}
