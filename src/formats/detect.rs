//! Tells a source's format from its first lines.

use std::{cell::OnceCell, path::Path};

use bumpalo::Bump;

use super::{
    Format, all,
    defined::{self, Defined},
    python,
};
use crate::{
    input::Layout,
    json::{Json, Object},
    model::{Stamp, Time, fingerprint},
};

/// The start of a source, for formats to recognise.
pub struct Sample<'a> {
    pub path: &'a Path,
    pub lines: Vec<&'a [u8]>,
    /// Those of the lines that are JSON objects.
    pub objects: Vec<Object<'a>>,
    /// It is the whole file, or long enough that a kind of line missing from it is unlikely to follow.
    pub is_ample: bool,
}

impl<'a> Sample<'a> {
    /// With the index of its first line of JSON.
    fn new(
        path: &'a Path,
        head: &'a [u8],
        layout: &Layout,
        arena: &'a Bump,
        is_ample: bool,
    ) -> (Self, Option<u32>) {
        let mut sample = Sample { path, lines: Vec::new(), objects: Vec::new(), is_ample };
        let mut first_json = None;
        layout.for_each(head, arena, |line| {
            let json = Json::new(line.text);
            if json.is_object() {
                first_json.get_or_insert(line.index);
            }
            sample.objects.extend(Object::parse(line.text));
            sample.objects.extend(json.items().filter_map(|item| Object::parse(item.raw())));
            sample.lines.push(line.text);
        });
        (sample, first_json)
    }

    pub fn any_line(&self, test: impl Fn(&[u8]) -> bool) -> bool {
        self.lines.iter().any(|line| test(line))
    }

    /// Whether some object has all of these keys.
    pub fn has_keys<const N: usize>(&self, keys: [&str; N]) -> bool {
        self.objects.iter().any(|object| object.pick(keys).iter().all(|value| value.exists()))
    }

    pub fn file_name(&self) -> std::borrow::Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }
}

#[derive(Clone, Debug)]
pub struct Detected {
    pub format: &'static Format,
    pub layout: Layout,
    pub banner: u64,
    /// Orders rotated files, whose names cannot be trusted to.
    pub first_stamp: Option<Time>,
    /// Fingerprints of its first lines that have a time, by which a copy of it is known.
    pub marks: Vec<u64>,
}

/// Looks at the whole lines of `head`. Formats that also turn up inside other logs are tried only
/// if `ample`, that is, if `head` is long enough to have shown the other.
pub fn detect(
    path: &Path,
    head: &[u8],
    modified: Time,
    ample: bool,
    forced: Option<&'static Format>,
) -> Option<Detected> {
    let (mut layout, arena) = (Layout::detect(head, modified), Bump::new());
    let (mut sample, first_json) = Sample::new(path, head, &layout, &arena, ample);
    // A log's own time can look like a wrapper's, and a definition's header expects to find it.
    let (bare_layout, bare) = (Layout { wrapper: None, ..layout.clone() }, OnceCell::new());
    let fits_bare = |format: &Format| {
        let bare = || bare.get_or_init(|| Sample::new(path, head, &bare_layout, &arena, ample).0);
        let definition = format.definition.filter(|_| layout.wrapper.is_some()).map(Defined::get);
        definition.is_some_and(|it| it.has_header() && it.recognises(bare()))
    };
    let format = forced.or_else(|| recognise(&sample, fits_bare))?;
    if fits_bare(format) {
        (layout, sample) = (bare_layout, bare.into_inner()?);
    }
    let format = defined::with_gateway(format, &sample);
    layout.json_column.take_if(|_| !format.json);
    Some(Detected {
        format,
        layout,
        banner: first_json.filter(|_| format.json).unwrap_or(0).into(),
        first_stamp: sample.lines.iter().find_map(|line| Stamp::find(line)).map(|stamp| stamp.wall),
        marks: marks(format, &sample),
    })
}

fn recognise(sample: &Sample, fits_bare: impl Fn(&Format) -> bool) -> Option<&'static Format> {
    let known = all().find(|format| {
        (sample.is_ample || !format.embeds)
            && (format.recognises)(sample)
            && format.definition.is_none_or(|it| it.get().recognises(sample) || fits_bare(format))
    });
    // A Python server's own lines about its calls say more than those of its SDK.
    let may_infer = sample.is_ample && known.is_none_or(|format| format.is(&python::SERVER));
    may_infer.then(|| defined::infer(&sample.lines)).flatten().or(known)
}

/// A stamp to the second says little, so each line is taken with any unstamped one after it.
fn marks(format: &Format, sample: &Sample) -> Vec<u64> {
    const MOST: usize = 8;
    let as_defined = || format.definition?.get().server_in_path(sample.path);
    let (lines, server) = (&sample.lines, (format.server_in_path)(sample.path).or_else(as_defined));
    let marked = lines.iter().enumerate().take(8 * MOST).filter_map(|(at, line)| {
        let text = (format.stamped_text)(line)?;
        let rest =
            lines.get(at + 1).filter(|next| !format.json && (format.stamped_text)(next).is_none());
        // Only the end of that is used, since a container may have tagged its start.
        Some(fingerprint((&server, text, rest.map(|rest| &rest[rest.len().saturating_sub(24)..]))))
    });
    marked.take(MOST).collect()
}
