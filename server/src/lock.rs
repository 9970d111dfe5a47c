//! Locking a mutex without a way to panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one call must not spread to all the others that share a mutex with it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
