//! What to try, for the faults whose facts point to one remedy.

use crate::{
    analysis::servers::FaultRow,
    model::{Cause, Fault, FaultKind, cause::pattern},
};

pub fn advice(row: &FaultRow) -> Option<String> {
    let FaultRow { fault, reason, .. } = row;
    let is_http = fault.launch.http;
    match fault.kind {
        FaultKind::StdoutPollution if !is_http => Some(
            "Standard output must carry nothing but JSON-RPC. Send prints and logs to standard error: console.error \
             in JavaScript, print(..., file=sys.stderr) in Python."
                .into(),
        ),
        FaultKind::FailedStart | FaultKind::Disconnect if !row.mended => {
            // Last words are no error, so nothing follows from them.
            let said = if row.error.is_some() { reason } else { &fault.message };
            let of_process = || {
                launching(fault, said).or_else(|| too_old(fault, said)).or_else(|| missing(said))
            };
            let of_process = if is_http { None } else { of_process() };
            of_process.or_else(|| handshake(row, said).map(String::from))
        }
        _ => None,
    }
}

/// The command, or one that it runs, could not be started.
fn launching(fault: &Fault, said: &str) -> Option<String> {
    if pattern!(r#"'"?[A-Za-z]:\\[^'.]*' is not recognized|spawn [A-Za-z]:\\Program ENOENT"#)
        .is_match(said)
    {
        return Some(
            "Windows may have cut the path at a space. Give the command by its bare name, such as npx, or by a path \
             without spaces (C:\\PROGRA~1 stands for C:\\Program Files)."
                .into(),
        );
    } else if fault.cause == Some(Cause::CommandNotFound) {
        let named = pattern!(r#"posix_spawn '(.+)'|in \$PATH: "(.+)"|\bspawn (.+?) ENOENT"#);
        let command = named.captures(&fault.message).map(|found| found.extract::<1>().1[0]);
        return Some(not_found(command).into());
    }
    let not_on_path = pattern!(
        r"\benv: \W?([\w.-]+)\W?: No such file|command not found: ([\w.-]+)",
        r"|: ([\w.-]+): (?:command )?not found|'([\w.-]+)' is not recognized",
    );
    let (_, [program]) = not_on_path.captures(said)?.extract();
    Some(format!(
        "`{program}` is not on the PATH that the client gives the server. Install it if it is missing; otherwise add \
         its folder to PATH under `env` in the server's configuration, and restart the client."
    ))
}

fn not_found(command: Option<&str>) -> &'static str {
    let Some(command) = command else {
        return "The command was not found. Check that `command` names one program, by its absolute path, and that \
                the working folder exists.";
    };
    // A path can hold spaces too, so what follows one must look like an argument.
    let has_arguments = pattern!(
        r#"^[^/\\ ]+ | (?:--?[A-Za-z]|[/@~]|[A-Za-z]:\\)"#,
        r"|[/\\](?:node|npx|uvx?|python[0-9.]*|docker|java|bun|deno)(?:\.exe|\.cmd)? [^/\\]*$",
    );
    if has_arguments.is_match(command) {
        "The arguments were typed into `command`, so the client looked for a program with that whole name. Keep only \
         the program in `command`, and list each argument in `args`."
    } else if command.starts_with(['~', '$', '%']) {
        "No shell reads `command`, so ~ and variables in it stay as they are. Write the path out in full."
    } else if pattern!(r"^(?:/|\\\\|[A-Za-z]:[/\\])").is_match(command) {
        "Nothing can be run at that path. Check that the file exists, and also the interpreter in its #! line and the \
         working folder, if it has them."
    } else if command.contains(['/', '\\']) {
        "That path is relative to a folder that the client chooses. Give the absolute path."
    } else {
        "The command was not found. A client does not have your shell's PATH, so put the command's absolute path in \
         its configuration (`which COMMAND` prints it, or `where COMMAND` on Windows), and restart the client."
    }
}

fn too_old(fault: &Fault, said: &str) -> Option<String> {
    let node = pattern!(
        r"ReferenceError: (?:fetch|File|Blob|Headers|Request|Response|FormData|crypto|AbortController",
        r"|structuredClone|(?:Transform|Readable|Writable)Stream) is not defined",
        r"|SyntaxError: Unexpected token '?(?:\?|\.'|\|\|=|&&=|with')|Cannot find (?:module|package) 'node:",
        r"|ERR_UNKNOWN_BUILTIN_MODULE|npm (?:error|ERR!) .*(?:Unsupported engine|not compatible with your version)",
        r"|(?i:known not to run on|(?:requires|needs) (?:a newer )?node(?:\.js)?\b)",
    );
    // npm only warns of it, and the server then trips over what its Node lacks.
    let was_warned = fault.stderr.as_deref().is_some_and(|it| it.contains("EBADENGINE"))
        && pattern!("(?:Syntax|Reference)Error").is_match(said);
    let python = pattern!(
        r"(?i)requires (?:a different )?python|does not satisfy python|for \|: 'type' and"
    );
    let runtime = match () {
        () if was_warned || node.is_match(said) => "Node",
        () if python.is_match(said) => "Python",
        () if said.contains("UnsupportedClassVersionError") => "Java",
        () if said.contains("You must install or update .NET") => ".NET",
        () => return None,
    };
    Some(format!(
        "The {runtime} that the client runs looks too old for this server, and need not be the one in your shell. \
         Put a newer one's folder first in PATH under `env`, or its absolute path in `command`."
    ))
}

/// Something that the server needs is not there.
fn missing(said: &str) -> Option<String> {
    let is_unresolved = pattern!("Cannot find (?:module|package) ").is_match(said);
    let script = pattern!(
        r"can't open file |Unable to access jarfile|Cannot find module '(?:/|[A-Za-z]:\\)"
    );
    let variable = pattern!(
        r"\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)\W? (?:env\w* var\w* )?(?:is )?(?:not set|required|missing|must be set)",
    );
    let words = if is_unresolved && said.contains("_npx") {
        "npx's copy of the package lacks a module. Delete its folder under _npx, so that npx fetches it again; if \
         that does not help, the package itself is broken."
    } else if script.is_match(said) && !said.contains("node_modules") {
        "That file is not there. Give its absolute path in `args`, and build the server if the file is generated."
    } else if is_unresolved {
        "A module is missing. Run `npm install` in the server's folder, and check that package.json lists it."
    } else if said.contains("No module named ") {
        "The module is missing from the Python that the client runs. Install it there, or put the absolute path of \
         your virtual environment's python in `command`."
    } else if pattern!(r"npm (?:error|ERR!) 404|not found in the package registry").is_match(said) {
        "The registry has no such package. Check its name in `args`, and your sign-in if it is private."
    } else if pattern!(
        r"connect to the [Dd]ocker (?:daemon|API)|^(?:docker: )?error during connect"
    )
    .is_match(said)
    {
        "Docker cannot be reached. Start Docker, and then restart the client."
    } else {
        let (_, [name]) = variable.captures(said)?.extract();
        return Some(format!(
            "Set {name} under `env` in the server's configuration. A client need not pass on your shell's variables."
        ));
    };
    Some(words.into())
}

/// The server was there, and the client did not get through to it.
fn handshake(row: &FaultRow, said: &str) -> Option<&'static str> {
    let registration =
        pattern!(r"(?i)dynamic (?:client )?registration|client registration (?:failed|rejected)");
    let version =
        pattern!(r"(?i)unsupported protocol version|protocol version (?:is )?not supported");
    Some(match row.fault.cause {
        _ if registration.is_match(said) => {
            "The client could not register itself for OAuth. Register one with the provider and give the client its \
             id, or send a token in an Authorization header."
        }
        _ if version.is_match(said) => {
            "The client and the server share no version of the protocol. Update the older of the two."
        }
        // An error of the server's says more than these would.
        _ if row.error.is_some() => return None,
        Some(Cause::EndedOnProbe) => {
            "The server ended while the client was asking which protocol it speaks, as servers on an old MCP SDK do. \
             Update the server or its SDK."
        }
        Some(Cause::HandshakeTimeout) if row.fault.launch.http => {
            "The server did not answer the handshake in time. Check its URL, and that the client is set to its \
             transport (streamable HTTP or SSE)."
        }
        Some(Cause::HandshakeTimeout) => {
            "The server did not answer the handshake in time. Run its command in a terminal to see what it waits for. \
             A first `npx` or `uvx` run may still be downloading, so install it beforehand."
        }
        _ => return None,
    })
}
