//! Files as people send them: archived, pasted or wrapped.
