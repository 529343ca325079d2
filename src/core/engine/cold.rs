//! A message's usual way through the engine is inlined into a few functions. What it seldom needs stays out of them.

#[cold]
#[inline(never)]
pub fn cold<T>(seldom: impl FnOnce() -> T) -> T {
    seldom()
}
