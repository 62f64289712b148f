//! The keys that a definition wants from a line, arranged so that other keys cost one look-up.

use super::values::{Slot, Value, Values};
use crate::json::{Json, Object};

const BUCKETS: usize = 128;
/// Each dot of a path doubles the ways in which it can be nested.
pub const MOST_DOTS: usize = 6;

pub struct Keys(Box<[Vec<Key>; BUCKETS]>);

struct Key {
    name: Box<[u8]>,
    /// The fields that it fills, each with this key's rank there.
    slots: Vec<(Slot, u8)>,
    inside: Option<Keys>,
}

impl Default for Keys {
    fn default() -> Self {
        Self(Box::new([const { Vec::new() }; BUCKETS]))
    }
}

#[inline(always)]
fn bucket(name: &[u8]) -> usize {
    match name {
        [first, .., last] => {
            (name.len() * 29 + usize::from(*first) * 7 + usize::from(*last)) % BUCKETS
        }
        _ => 0,
    }
}

impl Keys {
    /// A dot in `path` may be part of a key, or lead into an object.
    pub fn insert(&mut self, path: &str, slot: Slot, rank: u8) {
        self.entry(path).slots.push((slot, rank));
        for (dot, _) in path.match_indices('.') {
            let inside = self.entry(&path[..dot]).inside.get_or_insert_default();
            inside.insert(&path[dot + 1..], slot, rank);
        }
    }

    fn entry(&mut self, name: &str) -> &mut Key {
        let (name, keys) = (name.as_bytes(), &mut self.0[bucket(name.as_bytes())]);
        match keys.iter().position(|key| *key.name == *name) {
            Some(at) => &mut keys[at],
            None => keys.push_mut(Key { name: name.into(), slots: Vec::new(), inside: None }),
        }
    }

    #[inline(always)]
    fn find(&self, name: &[u8]) -> Option<&Key> {
        self.0[bucket(name)].iter().find(|key| *key.name == *name)
    }

    pub fn fills(&self, name: &[u8], slot: Slot) -> bool {
        self.find(name).is_some_and(|key| key.slots.iter().any(|(own, _)| *own == slot))
    }

    #[inline(always)]
    pub fn offer<'a>(&self, name: &[u8], value: Value<'a>, values: &mut Values<'a>) {
        let Some(key) = self.find(name) else { return };
        for &(slot, rank) in &key.slots {
            values.offer(slot, rank, value);
        }
        if let (Some(inside), Value::Json(json)) = (&key.inside, value)
            && json.is_object()
        {
            inside.pick_nested(json, values);
        }
    }

    #[inline(always)]
    pub fn pick<'a>(&self, object: &Object<'a>, values: &mut Values<'a>) {
        for (name, value) in object.members() {
            self.offer(name.keyword(), Value::Json(value), values);
        }
    }

    #[inline(never)]
    fn pick_nested<'a>(&self, json: Json<'a>, values: &mut Values<'a>) {
        self.pick(&json.object(), values);
    }
}
