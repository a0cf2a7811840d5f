//! Long lists, a page at a time.

use std::num::NonZero;

const PAGE_SIZE: u8 = 50;

/// Counts from 1.
#[derive(Clone, Copy, Debug)]
pub struct PageNumber(pub NonZero<u32>);

#[derive(Clone, Debug)]
pub struct Paged<T> {
    pub items: Vec<T>,
    pub has_more: bool,
}

impl PageNumber {
    pub const FIRST: Self = Self(NonZero::<u32>::MIN);
    /// One row more than a page holds, which tells whether another follows.
    pub(crate) const ROWS: i64 = PAGE_SIZE as i64 + 1;

    pub(crate) fn offset(self) -> i64 {
        i64::from(self.0.get() - 1) * i64::from(PAGE_SIZE)
    }
}

impl<T> Paged<T> {
    /// Takes up to [`PageNumber::ROWS`] rows.
    pub(crate) fn of(mut items: Vec<T>) -> Self {
        let has_more = items.len() > PAGE_SIZE.into();
        items.truncate(PAGE_SIZE.into());
        Self { items, has_more }
    }
}
