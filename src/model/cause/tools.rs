//! Errors that have no stack: those of shells, package managers, Docker, loaders and loggers.

use super::{
    StatedError,
    lines::{Line, sentence},
    pattern,
};

/// The first command that a shell could not run.
pub fn shell(lines: &[Line]) -> Option<StatedError> {
    let posix = pattern!(
        r"^(?:\S*env|\S*\b(?:ba|da|z|k)?sh|[^:]+: line [0-9]+|\S+: ?[0-9]+): (?:.*: )?",
        r"(?:(?:command )?not found|(?i:no such file or directory|permission denied)",
        r"|Operation not permitted|bad interpreter|cannot (?:execute|open)|unbound variable|[sS]yntax error)",
    );
    let windows = pattern!(
        r"is not recognized as (?:an internal|(?:the|a) name of)|cannot be loaded because running scripts"
    );
    // A profile's errors come with every shell, also with one that goes on to work.
    let profile = pattern!(r"[/.](?:bashrc|bash_profile|z?profile|zshrc|zshenv):");
    let fits = |line: &Line| {
        let words = line.words();
        (posix.is_match(words) || windows.is_match(words)) && !profile.is_match(words)
    };
    let at = lines.iter().position(fits)?;
    // Windows breaks its sentence in two.
    let rest =
        lines.get(at + 1).map(Line::words).filter(|next| next.starts_with("operable program"));
    let words: Vec<_> = [lines[at].words()].into_iter().chain(rest).collect();
    Some(StatedError::new(words.join(" "), &lines[at]))
}

/// `× WHAT`, and under it `╰─▶ WHY`, both wrapped.
pub fn uv(lines: &[Line]) -> Option<StatedError> {
    const LONGEST: usize = 6;
    let at = lines.iter().position(|line| line.words().starts_with("× "))?;
    let is_part = |line: &&Line| {
        line.is_indented() && !pattern!(r"^(?:\[std|hint:|help:)").is_match(line.words())
    };
    let parts = [&lines[at]].into_iter().chain(lines[at + 1..].iter().take_while(is_part));
    let margin = ['×', '├', '╰', '─', '▶', '│', ' '];
    let parts: Vec<_> =
        parts.take(LONGEST).map(|it| it.words().trim_start_matches(margin)).collect();
    Some(StatedError::new(parts.join(" "), &lines[at]))
}

/// npm starts every line alike, and most of them are fields or boilerplate.
fn npm(lines: &[Line]) -> Option<StatedError> {
    let is_filler = pattern!(
        r"^(?:(?:code|errno|syscall|path|dest|cwd|command|signal) |A complete log|Log files were not",
        r"|[0-9]{3}$|\W*$)",
    );
    let said = || {
        lines.iter().filter_map(|line| {
            let words = line.words();
            let rest = words.strip_prefix("npm error ").or(words.strip_prefix("npm ERR! "))?;
            (!is_filler.is_match(rest.trim())).then_some((line, rest))
        })
    };
    let (line, _) = said().find(|(_, rest)| rest.contains("Error: ")).or_else(|| said().next())?;
    Some(StatedError::new(line.words(), line))
}

/// The fixed wordings of programs that could not get as far as the server's own code.
fn launcher(lines: &[Line]) -> Option<usize> {
    let wording = pattern!(
        r"^(?:docker: |Cannot connect to the Docker daemon|error during connect: |Error response from daemon: ",
        r"|failed to connect to the docker API|exec \S+: |dyld(?:\[[0-9]+\])?: |xcrun: error",
        r"|Error: (?:Could not find or load main class|Unable to access jarfile|Invalid or corrupt jarfile)",
        r"|You must install (?:or update )?\.NET|The application to execute does not exist",
        r"|The system cannot find the (?:path|file)|Python was not found|Fatal Python error: ",
        r"|The operation couldn.t be completed\. Unable to locate a Java)",
        r"|(?i:python)[0-9.]*(?:\.exe)?: (?:can't open file|No module named|Error while finding module)",
        r"|error while loading shared libraries|version `GLIBC\S+ not found|\.UnsupportedClassVersionError",
    );
    lines.iter().position(|line| wording.is_match(line.words()))
}

/// A line that its writer marked as an error, by a level or by its first words.
fn is_marked(line: &Line) -> bool {
    let marked = pattern!(
        r"^(?:[0-9\[][0-9:/.,TZ+ \]-]{7,} )?(?:\[[^\]]*\]:? )*[^\w\s]{0,3} ?",
        r"(?:(?i:error|fatal(?: error)?)\b(?:\[\w+\])?(?:[:\]]| [a-z]+ing\b.*: | in .*: )|Failed to |Unhandled )",
        r"|^(?:[\w.]+(?:Error|Exception)(?: \[\w+\])?|\S+: (?:error|fatal)|PHP Fatal error|\w+ error): ",
        r"|^[❌✖✗]|^\S.{0,80}?: \w*Error: ",
        r"|^.{0,60}?\b(?:ERROR|FATAL|CRITICAL)[\]: ]|^(?:fail|crit): |\.rb:[0-9]+:in .*\(\S*Error\)$",
        r#"|\b(?:level|severity)"?[=:] ?"?(?i:error|fatal|critical|[56]0)\b"#,
    );
    let is_milder = pattern!(r"^.{0,60}?\b(?:(?i:warn(?:ing)?)|INFO|DEBUG)\b|^npm ");
    let words = line.words();
    marked.find(words).is_some_and(|mark| !is_milder.is_match(&words[..mark.end()]))
}

/// Where a program begins to list its options, as many do after an error.
pub fn usage(lines: &[Line]) -> Option<usize> {
    lines.iter().position(|line| pattern!(r"^(?:[Uu]sage|USAGE)(?::| of )").is_match(line.words()))
}

pub fn any(lines: &[Line]) -> Option<StatedError> {
    let marked = || {
        let usage = usage(lines).unwrap_or(lines.len());
        let counts = |at: usize| is_marked(&lines[at]) && (at < usage || !lines[at].is_indented());
        // Of several errors in a row, the later ones follow from the first.
        let last = (0..lines.len()).rfind(|&at| counts(at))?;
        (0..=last).rev().take_while(|&at| counts(at)).last()
    };
    npm(lines).or_else(|| {
        let at = launcher(lines).or_else(marked)?;
        let error = StatedError::new(sentence(lines, at), &lines[at]);
        Some(root_cause(&lines[at + 1..]).into_iter().fold(error, StatedError::caused_by))
    })
}

/// The end of the list of causes that uv, and Rust programs in general, print under an error.
fn root_cause(lines: &[Line]) -> Option<&str> {
    let (first, rest) = lines.split_first()?;
    first.words().starts_with("Caused by:").then_some(())?;
    let last = rest.iter().take_while(|line| line.is_indented()).last().unwrap_or(first).words();
    let lead = pattern!(r"^(?:Caused by:|[0-9]+:) *").find(last).map_or(0, |lead| lead.end());
    Some(&last[lead..])
}
