//! What a model says of a revision, beside its check and its findings.

use holdbay_reviewer::agent::{Pointer, Usage};

/// Its texts are masked and printable, but a branch can steer what a model writes.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelReview {
    /// The model's name.
    pub model: String,
    pub summary: String,
    pub look_first: Vec<Pointer>,
    /// Of every run on this revision.
    pub usage: Usage,
    /// At the prices in the settings, if they have any.
    pub cost: Option<f64>,
}
