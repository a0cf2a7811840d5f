//! Quarantine, policy and promotion.
