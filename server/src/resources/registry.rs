//! A list of all values of one kind that are alive.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use slab::Slab;

#[derive(Debug)]
pub(crate) struct Registry<T>(Arc<Mutex<Slab<Weak<T>>>>);

/// A value keeps its registration, and so leaves the list when it is dropped.
#[derive(Debug)]
pub(super) struct Registration<T> {
    registry: Registry<T>,
    key: usize,
}

impl<T> Registry<T> {
    pub(super) fn add(&self, make: impl FnOnce(Registration<T>) -> T) -> Arc<T> {
        let mut values = self.0.lock();
        let entry = values.vacant_entry();
        let registration = Registration { registry: Self(self.0.clone()), key: entry.key() };
        let value = Arc::new(make(registration));
        entry.insert(Arc::downgrade(&value));
        value
    }

    pub(crate) fn all(&self) -> Vec<Arc<T>> {
        self.0.lock().iter().filter_map(|(_, value)| value.upgrade()).collect()
    }
}

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Drop for Registration<T> {
    fn drop(&mut self) {
        self.registry.0.lock().remove(self.key);
    }
}
