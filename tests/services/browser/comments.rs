//! Commenting.
