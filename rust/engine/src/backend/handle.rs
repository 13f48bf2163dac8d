//! Owned handles of a driver's objects.

use std::marker::PhantomData;

use crate::model::log_failure;

/// A driver's in-order queue.
pub type Stream = Handle<StreamKind>;
/// A driver's event.
pub type Fence = Handle<FenceKind>;
pub enum StreamKind {}
pub enum FenceKind {}

/// A driver's object, released when dropped.
pub struct Handle<Kind> {
    raw: usize,
    release: Box<dyn Fn(usize) + Send + Sync>,
    kind: PhantomData<fn() -> Kind>,
}

impl<Kind> Handle<Kind> {
    /// `release` holds whatever the object needs in order to be released, such as its context.
    pub fn new<T: 'static>(
        raw: *mut T,
        release: impl Fn(*mut T) -> ferrule_drivers::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let release = Box::new(move |raw| log_failure(release(raw as *mut T)));
        Self { raw: raw as usize, release, kind: PhantomData }
    }

    /// Lets go of an object that the driver has already released.
    pub fn disown(mut self) {
        self.release = Box::new(|_| {});
    }

    #[inline]
    pub fn raw<T>(&self) -> *mut T {
        self.raw as *mut T
    }
}

impl<Kind> Drop for Handle<Kind> {
    fn drop(&mut self) {
        (self.release)(self.raw);
    }
}
