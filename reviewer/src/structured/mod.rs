//! Reads settings files of any common format into one kind of tree.
