//! The logs and databases of coding clients.
