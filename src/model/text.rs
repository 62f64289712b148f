//! Strings that came from a log, and the walk that lets a [`Mask`] reach every one of them.

use std::{collections::BTreeMap, ops::Deref, sync::Arc};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// An identifier, such as a tool or an agent. Short ones need no allocation.
pub type Name = compact_str::CompactString;

/// Free text, such as an error message. The `strict` profile drops it, and keeps a [`Name`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Text(String);

impl<S: Into<String> + AsRef<str>> From<S> for Text {
    fn from(text: S) -> Self {
        Self(text.into())
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The spelling under which clients that rewrite a server's name still agree on it.
pub fn slug(name: &str) -> Name {
    let keep = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    name.chars().map(keep).collect()
}

/// Decides what may be shown. Each method returns `None` to leave the string as it is.
pub trait Mask: Sync {
    fn name(&self, name: &str) -> Option<String>;
    fn text(&self, text: &str) -> Option<String>;
    fn value(&self, value: &mut Value);
}

/// Derive it with `Redact!`, which visits every field, so that a new one cannot be forgotten.
pub trait Redactable: Send {
    fn redact(&mut self, _mask: &dyn Mask) {}
}

macro_rules! Redact {
    (
        $(#[$_outer:meta])* $_visibility:vis struct $name:ident $(<$parameter:ident>)? {
            $($(#[$_inner:meta])* $_field_visibility:vis $field:ident: $_type:ty),* $(,)?
        }
    ) => {
        impl$(<$parameter: $crate::model::Redactable>)? $crate::model::Redactable
            for $name$(<$parameter>)?
        {
            fn redact(&mut self, mask: &dyn $crate::model::Mask) {
                $($crate::model::Redactable::redact(&mut self.$field, mask);)*
            }
        }
    };
    (
        $(#[$_outer:meta])* $_visibility:vis enum $name:ident {
            $($(#[$_inner:meta])* $_variant:ident),* $(,)?
        }
    ) => {
        impl $crate::model::Redactable for $name {}
    };
}
pub(crate) use Redact;

impl Redactable for () {}
impl Redactable for bool {}
impl Redactable for u32 {}
impl Redactable for u64 {}
impl Redactable for i64 {}
impl Redactable for usize {}
impl Redactable for f64 {}
/// Only mcplog's own words live that long.
impl Redactable for &'static str {}

impl Redactable for Text {
    fn redact(&mut self, mask: &dyn Mask) {
        if let Some(masked) = mask.text(self) {
            self.0 = masked;
        }
    }
}

impl Redactable for Name {
    fn redact(&mut self, mask: &dyn Mask) {
        if let Some(masked) = mask.name(self) {
            *self = masked.into();
        }
    }
}

/// A sentence of mcplog's that may quote names and paths.
impl Redactable for String {
    fn redact(&mut self, mask: &dyn Mask) {
        if let Some(masked) = mask.name(self) {
            *self = masked;
        }
    }
}

impl Redactable for Value {
    fn redact(&mut self, mask: &dyn Mask) {
        mask.value(self);
    }
}

impl<T: Redactable> Redactable for Option<T> {
    fn redact(&mut self, mask: &dyn Mask) {
        if let Some(inner) = self {
            inner.redact(mask);
        }
    }
}

impl<T: Redactable> Redactable for Box<T> {
    fn redact(&mut self, mask: &dyn Mask) {
        (**self).redact(mask);
    }
}

impl<T: Redactable + Clone + Sync> Redactable for Arc<T> {
    fn redact(&mut self, mask: &dyn Mask) {
        Arc::make_mut(self).redact(mask);
    }
}

impl<T: Redactable> Redactable for Vec<T> {
    fn redact(&mut self, mask: &dyn Mask) {
        const WORTH_SHARING: usize = 1024;
        if self.len() < WORTH_SHARING {
            self.iter_mut().for_each(|item| item.redact(mask));
        } else {
            self.par_iter_mut().for_each(|item| item.redact(mask));
        }
    }
}

impl<V: Redactable> Redactable for BTreeMap<&'static str, V> {
    fn redact(&mut self, mask: &dyn Mask) {
        self.values_mut().for_each(|value| value.redact(mask));
    }
}
