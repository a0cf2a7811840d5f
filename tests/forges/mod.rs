//! Real forges: one contract that every adapter keeps, faults, and what is peculiar to each.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

pub(crate) mod contract;
mod faults;
mod github;
mod gitlab;
pub(crate) mod steps;

/// Makes a test of each generic story in the modules of `$parent`, for one host. The compiler
/// points out a story that is not listed, as unused.
macro_rules! stories {
    ($host:ty, in $parent:path: $($module:ident { $($story:ident,)+ })+) => {$(
        mod $module {
            use $parent as parent;
            $(
                #[test]
                fn $story() {
                    parent::$module::$story::<$host>();
                }
            )+
        }
    )+};
}
pub(crate) use stories;

mod plain_git {
    super::contract::of_hosts!(crate::support::PlainGit);
}
