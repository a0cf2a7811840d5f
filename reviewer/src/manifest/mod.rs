//! Reads the dependencies that manifests and lockfiles name.
