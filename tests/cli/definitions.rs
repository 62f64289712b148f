//! Formats that are defined as data or inferred, and spans.
