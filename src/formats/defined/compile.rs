//! Checks a definition and its samples, and makes it ready to run.

use regex::bytes::Regex;

use super::{
    definition::{Definition, Pattern, Rule, Shape, Wanted},
    keys::{Keys, MOST_DOTS},
    spec::{Event, RuleSpec, Spec, Syntax, Unit},
    values::{DURATION, ID, ROLES, SLOTS, Slot, TIME, TOOL, Values},
    words::Groups,
};

/// What is wrong with a definition, and on which of its lines.
#[derive(Debug)]
pub struct Mistake {
    pub line: usize,
    pub message: String,
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// The line of a dotted `path`, within a rule or from the top. Failing that, the nearest above it.
pub fn line_of(text: &str, rule: Option<usize>, path: &str) -> usize {
    let Ok(document) = toml_edit::Document::parse(text) else { return 1 };
    let top = rule.map_or(Some(document.as_item()), |at| document.get("line")?.get(at));
    let (mut item, mut span) = (top, top.and_then(toml_edit::Item::span));
    for key in path.split('.') {
        item = item.and_then(|it| key.parse::<usize>().map_or_else(|_| it.get(key), |n| it.get(n)));
        span = item.and_then(toml_edit::Item::span).or(span);
    }
    span.map_or(1, |span| line_at(text, span.start))
}

struct Compiler<'a> {
    text: &'a str,
    syntax: Syntax,
    /// The rule that is being compiled.
    rule: Option<usize>,
    /// By slot.
    names: Vec<String>,
    /// A bit for each field that `[fields]` or the header fills.
    filled: u32,
    /// A bit for each field that a rule tests.
    tested: u32,
    keys: Keys,
    groups: Groups,
}

impl Compiler<'_> {
    fn mistake(&self, path: &str, message: impl Into<String>) -> Mistake {
        Mistake { line: line_of(self.text, self.rule, path), message: message.into() }
    }

    fn slot(&mut self, name: &str, path: &str) -> Result<Slot, Mistake> {
        if let Some(slot) = self.names.iter().position(|known| known == name) {
            return Ok(slot);
        } else if self.names.len() == SLOTS {
            let most = SLOTS - ROLES.len();
            return Err(self.mistake(path, format!("rules can test {most} other fields at most")));
        }
        self.names.push(name.into());
        Ok(self.names.len() - 1)
    }

    fn add_keys(&mut self, slot: Slot, keys: &[String], path: &str) -> Result<(), Mistake> {
        if self.syntax == Syntax::Text {
            let name = &self.names[slot];
            let message =
                format!("text has no keys; `{name}` needs a group (?<{name}>...) in `header`");
            return Err(self.mistake(path, message));
        }
        for (rank, key) in keys.iter().enumerate() {
            if key.matches('.').count() > MOST_DOTS {
                return Err(self.mistake(path, format!("`{key}` has more than {MOST_DOTS} dots")));
            }
            self.keys.insert(key, slot, rank.min(200) as u8);
        }
        self.filled |= 1 << slot;
        Ok(())
    }

    /// A name that nothing else fills is taken for a key of the line.
    fn tested_slot(&mut self, name: &String, path: &str) -> Result<Slot, Mistake> {
        let slot = self.slot(name, path)?;
        let is_from_lead = self.syntax == Syntax::Text && ["time", "message"].contains(&&**name);
        if self.filled >> slot & 1 == 0 && !is_from_lead {
            self.add_keys(slot, std::slice::from_ref(name), path)?;
        }
        self.tested |= 1 << slot;
        Ok(slot)
    }

    fn regex(&self, source: &str, path: &str) -> Result<Regex, Mistake> {
        Regex::new(source).map_err(|error| self.mistake(path, error.to_string()))
    }

    fn pattern(&mut self, source: &str, path: &str) -> Result<Pattern, Mistake> {
        let (regex, mut groups) = (self.regex(source, path)?, Vec::new());
        for (at, name) in regex.capture_names().enumerate() {
            match name {
                Some(name) if self.rule.is_some() && !ROLES.contains(&name) => {
                    return Err(self.mistake(path, no_such_field(name)));
                }
                Some(name) => groups.push((at, self.slot(name, path)?)),
                None => {}
            }
        }
        Ok(Pattern { regex, groups })
    }

    fn mask(&mut self, names: &[String], path: &str) -> Result<u32, Mistake> {
        names.iter().try_fold(0, |mask, name| Ok(mask | 1 << self.tested_slot(name, path)?))
    }

    fn rule(&mut self, spec: &RuleSpec) -> Result<Rule, Mistake> {
        let (mut has, lacks) = (self.mask(&spec.has, "has")?, self.mask(&spec.lacks, "lacks")?);
        let (mut when, mut says) = (Vec::new(), 0);
        for (name, wanted) in &spec.when {
            let slot = self.tested_slot(name, "when")?;
            has |= 1 << slot;
            when.push((slot, wanted.iter().map(|text| Wanted::new(text)).collect()));
        }
        for group in spec.says.iter() {
            if !group.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'|') {
                let message = "`says` takes single words, such as [\"tool\", \"failed|error\"]";
                return Err(self.mistake("says", message));
            }
            let bit = self.groups.add(group);
            says |= bit.ok_or_else(|| self.mistake("says", "more than 64 different `says`"))?;
        }
        if has & lacks != 0 {
            return Err(self.mistake("lacks", "a field is both needed and listed in `lacks`"));
        }
        let pattern = spec.pattern.as_ref().map(|it| self.pattern(it, "pattern")).transpose()?;
        Ok(Rule { event: spec.event, has, lacks, says, when, pattern })
    }
}

fn no_such_field(name: &str) -> String {
    format!("`{name}` is not used; the fields that mcplog knows are {}", ROLES.join(", "))
}

pub fn compile(text: &str) -> Result<Definition, Mistake> {
    let spec: Spec = toml_edit::de::from_str(text).map_err(|error| Mistake {
        line: error.span().map_or(1, |span| line_at(text, span.start)),
        message: error.message().into(),
    })?;
    let (names, syntax) = (ROLES.map(String::from).into(), spec.syntax);
    let (rule, filled, tested, keys, groups) = Default::default();
    let mut compiler = Compiler { text, syntax, rule, names, filled, tested, keys, groups };
    for (name, keys) in &spec.fields {
        let path = format!("fields.{name}");
        let slot = compiler.slot(name, &path)?;
        compiler.add_keys(slot, keys, &path)?;
    }
    let header = spec.header.as_ref().map(|it| compiler.pattern(it, "header")).transpose()?;
    header.iter().flat_map(|it| &it.groups).for_each(|(_, slot)| compiler.filled |= 1 << slot);
    let in_path = spec.server_in_path.as_ref().map(|it| compiler.regex(it, "server_in_path"));
    let server_in_path = in_path.transpose()?;
    if server_in_path.as_ref().is_some_and(|it| it.capture_names().all(|it| it != Some("server"))) {
        return Err(compiler.mistake("server_in_path", "it needs a group (?<server>...)"));
    }
    let mut rules = Vec::new();
    for (number, rule) in spec.rules.iter().enumerate() {
        compiler.rule = Some(number);
        rules.push(compiler.rule(rule)?);
    }
    compiler.rule = None;
    for name in spec.fields.keys() {
        let slot = compiler.slot(name, "fields")?;
        if slot >= ROLES.len() && compiler.tested >> slot & 1 == 0 {
            return Err(compiler.mistake(&format!("fields.{name}"), no_such_field(name)));
        }
    }
    let shows_life = rules.iter().any(|rule| rule.event.is_of_server());
    let Compiler { keys, groups, .. } = compiler;
    let definition = Definition { spec, keys, header, server_in_path, groups, rules, shows_life };
    for (number, rule) in definition.spec.rules.iter().enumerate() {
        for (at, sample) in rule.samples.iter().enumerate() {
            check_sample(&definition, number, sample).map_err(|problem| Mistake {
                line: line_of(text, Some(number), &format!("samples.{at}")),
                message: format!("this sample {problem}"),
            })?;
        }
    }
    Ok(definition)
}

/// The end of a sentence on what is wrong with a sample of the rule with this number.
pub fn check_sample(definition: &Definition, number: usize, sample: &str) -> Result<(), String> {
    let mut values = Values::default();
    match definition.pick(sample.trim_end().as_bytes(), &mut values) {
        Shape::Damaged => return Err("is not one whole JSON object".into()),
        Shape::Continuation => return Err("does not match `header`".into()),
        Shape::Entry => {}
    }
    let check = |found: usize, values: &Values| {
        let (spec, event) = (&definition.spec, definition.rules[found].event);
        let lacks = |slot| values.get(slot).is_none();
        let duration = values.get(DURATION).filter(|_| event.ends_call());
        let names_tool = spec.fields.contains_key("tool") && event != Event::Failed;
        Err(if found != number {
            format!("is taken by another [[line]], whose event is \"{}\"", <&str>::from(event))
        } else if lacks(TOOL)
            && (event == Event::Call || event.ends_call() && names_tool && lacks(ID))
        {
            "gives no `tool`".into()
        } else if lacks(TIME) && spec.fields.contains_key("time") && sample.starts_with('{') {
            "gives no `time`".into()
        } else if !lacks(TIME) && definition.stamp(values).is_none() {
            "has a time that cannot be read; set `time_format`".into()
        } else if duration.is_some_and(|it| it.number().is_some()) && spec.duration_unit.is_none() {
            "has a duration with no unit; set `duration_unit` to ns, us, ms or s".into()
        } else if duration.is_some_and(|it| it.duration(Some(Unit::Ms)).is_none()) {
            "has a duration that cannot be read".into()
        } else {
            return Ok(());
        })
    };
    definition.apply(&values, check).unwrap_or_else(|| Err("does not fit its [[line]]".into()))
}
