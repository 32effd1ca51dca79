//! A STARK that an event table obeys a spending policy. `docs/policy.md` says what that does and does not show.

mod air;
mod columns;
#[cfg(target_arch = "wasm32")]
mod exports;
mod stark;
mod statement;
#[cfg(test)]
mod tests;
mod witness;

pub use stark::{Invalid, commit, prove, verify};
pub use statement::{Event, Kind, Statement, Word};
