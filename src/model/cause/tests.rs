use super::*;

#[track_caller]
fn finds(stderr: &str, text: &str, frame: Option<&str>) {
    let error = StatedError::find(stderr).expect("an error");
    assert_eq!((&*error.text, error.frame.as_deref()), (text, frame));
}

#[test]
fn node_states_it_above_the_stack_and_the_dump() {
    finds(
        "node:internal/modules/cjs/loader:1228\n  throw err;\n  ^\n\nError: Cannot find module 'oars'\n\
         Require stack:\n- /srv/boats/main.js\n    at Module._load (node:internal/modules/cjs/loader:1051:27)\n    \
         at load (/srv/boats/node_modules/lazy/index.js:4:2)\n    at Object.<anonymous> (/srv/boats/main.js:3:14) {\n  \
         code: 'MODULE_NOT_FOUND'\n}\n\nNode.js v20.11.0",
        "Error: Cannot find module 'oars'",
        Some("/srv/boats/main.js:3"),
    );
    finds(
        "[71] Fatal error: TypeError: fetch failed\n    at node:internal/deps/undici:13:1\n    \
         at async file:///srv/boats/main.js:9:3 {\n  [cause]: Error: connect ECONNREFUSED ::1:81\n      \
         at done (node:net:1:2) {\n    errno: -61\n  }\n}",
        "Fatal error: TypeError: fetch failed; caused by Error: connect ECONNREFUSED ::1:81",
        Some("/srv/boats/main.js:9"),
    );
    finds(
        "file:///srv/boats/main.js:7\nlet a = b ?? c;\n           ^\n\nSyntaxError: Unexpected token '?'\n    \
         at Loader.moduleStrategy (internal/modules/esm/translators.js:133:18)",
        "SyntaxError: Unexpected token '?'",
        Some("/srv/boats/main.js:7"),
    );
}

#[test]
fn node_can_throw_what_is_no_error() {
    let stderr = "/srv/boats/main.js:2\nthrow 'no oars'\n^\nno oars\n\nNode.js v22.1.0";
    finds(stderr, "no oars", Some("/srv/boats/main.js:2"));
}

const OWN: &str = "Traceback (most recent call last):\n  File \"/srv/boats/app.py\", line 8, in hire\n    \
                   Fleet\n  File \"<frozen os>\", line 679, in __getitem__\nKeyError: 'PIER'\n";

#[test]
fn python_looks_through_wrappers_and_keeps_what_the_author_raised() {
    let chained = |file: &str, error: &str| {
        format!(
            "{OWN}\nThe above exception was the direct cause of the following exception:\n\n\
             Traceback (most recent call last):\n  File \"{file}\", line 20, in run\n    raise it\n{error}"
        )
    };
    let sdk = chained("/v/site-packages/mcp/server/tools.py", "ValueError: Error executing tool");
    finds(&sdk, "KeyError: 'PIER'", Some("/srv/boats/app.py:8"));
    finds(
        &chained("/srv/boats/app.py", "RuntimeError: name a pier"),
        "RuntimeError: name a pier; caused by KeyError: 'PIER'",
        Some("/srv/boats/app.py:20"),
    );
    let at_exit = "Exception ignored in: <function Pool.__del__>\nTraceback (most recent call last):\n  \
                   File \"/v/site-packages/pool.py\", line 2, in __del__\nTypeError: gone";
    finds(&format!("{OWN}{at_exit}"), "KeyError: 'PIER'", Some("/srv/boats/app.py:8"));
}

#[test]
fn a_python_group_gives_its_member() {
    let member: String = OWN.lines().map(|line| format!("    | {line}\n")).collect();
    let group = format!(
        "  + Exception Group Traceback (most recent call last):\n  |   File \"/v/site-packages/anyio/tasks.py\", line 7, in go\n  \
         | ExceptionGroup: unhandled errors in a TaskGroup (1 sub-exception)\n  +-+---------------- 1 ----------------\n\
         {member}    +------------------------------------"
    );
    finds(&group, "KeyError: 'PIER'", Some("/srv/boats/app.py:8"));
}

#[test]
fn pydantic_names_the_field_below_the_exception() {
    finds(
        "  File \"/srv/boats/app.py\", line 2, in <module>\nValidationError: 1 validation error for Settings\n\
         pier\n  Field required [type=missing, input_value={}]\n    For further information visit the manual",
        "ValidationError: 1 validation error for Settings pier Field required",
        Some("/srv/boats/app.py:2"),
    );
}

#[test]
fn rich_is_unwrapped_in_a_box_and_in_a_column() {
    finds(
        "╭─ Traceback (most recent call) ─╮\n│ /srv/boats/app.py:8 in hire    │\n│ ❱ 8 Fleet                      │\n\
         │ /v/lib/python3.12/site-package │\n│ s/db.py:3 in open              │\n╰────────────────────────────────╯\n\
         OSError: the fleet's register is\nlocked",
        "OSError: the fleet's register is locked",
        Some("/srv/boats/app.py:8"),
    );
    let rows = [
        "Traceback (most recent",
        "call last):",
        "  File",
        "\"/srv/boats/harbour/maste",
        "r.py\", line 8, in hire",
        "OSError: the register is",
        "locked",
    ];
    let rows = rows.map(|row| format!("{:29}{row}\n", "")).concat();
    finds(
        &format!("[05/04/26 09:00:00] ERROR    Tool 'hire' failed        app.py:5\n{rows}"),
        "OSError: the register is locked",
        Some("/srv/boats/harbour/master.py:8"),
    );
}

#[test]
fn go_and_rust_panic() {
    finds(
        "panic: no berth 9\n\ngoroutine 1 [running]:\nlib.Must()\n\t/root/go/pkg/mod/lib@v1.0.0/must.go:4 +0x1\n\
         main.main()\n\t/srv/boats/main.go:31 +0x2\nexit status 2",
        "panic: no berth 9",
        Some("/srv/boats/main.go:31"),
    );
    for stderr in [
        "thread 'main' panicked at src/main.rs:12:5:\nno berth 9\nnote: run with `RUST_BACKTRACE=1`",
        "thread 'main' panicked at 'no berth 9', src/main.rs:12:5",
    ] {
        finds(stderr, "panic: no berth 9", Some("src/main.rs:12"));
    }
    finds(
        "Error: cannot load the fleet\n\nCaused by:\n    0: reading fleet.toml\n    1: it is a folder",
        "Error: cannot load the fleet; caused by it is a folder",
        None,
    );
}

#[test]
fn java_and_dotnet_name_the_innermost_cause() {
    finds(
        "Exception in thread \"main\" java.lang.IllegalStateException: no fleet\n\tat java.base/java.util.Optional.get(Optional.java:1)\n\
         \tat org.boats.Main.main(Main.java:14)\nCaused by: java.io.IOException: disk full\n\tat org.boats.Db.open(Db.java:3)\n\t... 1 more",
        "java.lang.IllegalStateException: no fleet; caused by java.io.IOException: disk full",
        Some("Main.java:14"),
    );
    finds(
        "Unhandled exception. System.InvalidOperationException: no fleet\n ---> System.IO.IOException: disk full\n   \
         at System.IO.File.Open(String path)\n   --- End of inner exception stack trace ---\n   \
         at Boats.Program.Main() in C:\\boats\\Program.cs:line 14",
        "System.InvalidOperationException: no fleet; caused by System.IO.IOException: disk full",
        Some("C:\\boats\\Program.cs:14"),
    );
}

#[test]
fn uv_gives_its_reason_whole() {
    finds(
        "  × No solution found when resolving tool dependencies:\n  ╰─▶ Because boats was not found in the\n      registry, it cannot be used.\n  help: check the name",
        "No solution found when resolving tool dependencies: Because boats was not found in the registry, it cannot be used.",
        None,
    );
}

#[test]
fn tools_state_it_in_one_line_among_others() {
    for (before, line, after) in [
        (
            "npm error code E404",
            "npm error 404 Not Found - GET https://r.example/boats",
            "npm error 404\nnpm error A complete log of this run can be found in: /l",
        ),
        (
            "Unable to find image 'boats' locally",
            "docker: Error response from daemon: pull access denied",
            "Run 'docker run --help' for more information",
        ),
        ("", "env: node: No such file or directory", ""),
        (
            "/home/ada/.bashrc: line 4: nvm: command not found",
            "/srv/run.sh: line 2: realpath: command not found",
            "Error: Cannot find module '/main.js'\n    at load (node:internal/x:1:1)",
        ),
        ("", "run-boats:5: command not found: npx", ""),
        (
            "",
            "uvx : The term 'uvx' is not recognized as the name of a cmdlet",
            "At line:1 char:1\n+ uvx boats",
        ),
        ("", "/usr/bin/python3: No module named boats", ""),
        (
            "",
            "Error: PIER_TOKEN not set",
            "Usage:\n  boats stdio [flags]\n\nFlags:\n  --log string  error: or warn:",
        ),
        ("usage: boats [-h] pier", "boats: error: the following arguments are required: pier", ""),
        ("INFO starting", "2026-05-04 09:00:00,100 - boats - ERROR - no pier", "INFO stopping"),
        ("", r#"{"level":"fatal","msg":"no pier"}"#, "bye now"),
    ] {
        finds(&format!("{before}\n{line}\n{after}"), line, None);
    }
    finds(
        "'C:\\Program' is not recognized as an internal or external command,\r\noperable program or batch file.",
        "'C:\\Program' is not recognized as an internal or external command, operable program or batch file.",
        None,
    );
}

#[test]
fn a_traceback_that_was_survived_gives_way_to_a_later_error() {
    let later = "using the default pier\nloading boats\nloading oars\nloading sails\nFATAL: port 81 is taken";
    finds(&format!("{OWN}{later}"), "FATAL: port 81 is taken", None);
}

#[test]
fn what_an_sdk_caught_from_a_tool_gives_way_to_any_later_error() {
    let caught = OWN.replacen(
        "\n",
        "\n  File \"/v/site-packages/mcp/server/tools/base.py\", line 2, in run\n",
        1,
    );
    assert!(StatedError::find(&caught).unwrap().was_caught);
    finds(&format!("{caught}FATAL: sinking"), "FATAL: sinking", None);
    finds(&format!("{OWN}ERROR giving up"), "KeyError: 'PIER'", Some("/srv/boats/app.py:8"));
}

#[test]
fn banners_and_warnings_state_no_error() {
    for stderr in [
        "Boats server running on stdio",
        "(node:7) DeprecationWarning: punycode is old\n    at load (/srv/boats/main.js:1:1)",
        "npm warn deprecated oars@1: Error: prone",
        "INFO log level is ERROR now",
        "Error reporting is on",
        "[omitted]",
    ] {
        assert_eq!(StatedError::find(stderr), None, "{stderr}");
    }
}

#[test]
fn what_two_programs_wrote_is_pinned_on_neither() {
    let one = format!("{}\n{OWN}", nearby_heading("uv"));
    finds(&one, "KeyError: 'PIER'", Some("/srv/boats/app.py:8"));
    assert_eq!((StatedError::find(&one.repeat(2)), last_words(&one.repeat(2))), (None, None));
}

#[test]
fn last_words_are_never_a_value_without_its_name() {
    assert_eq!(last_words("ready\nno more oars\n}\n").as_deref(), Some("no more oars"));
    assert_eq!(last_words("the password:\nopen sesame"), None);
    let key = "loaded a key\n-----BEGIN PRIVATE KEY-----\nAAAA BBBB";
    assert!(!last_words(key).unwrap_or_default().contains("AAAA"));
}

proptest::proptest! {
    #[test]
    fn the_line_found_is_one_of_the_text(
        stderr in r#"(( {0,3}| {29}|\u{a0})(ERROR    |│ |╰|╭|× |at |Error:|panic: |File "é", line 1|Caused by:|Usage:|)[é界a:{ ]{0,5}( │|╯|)\n){0,12}"#
    ) {
        last_words(&stderr);
        let line = StatedError::find(&stderr).map(|error| error.line);
        proptest::prop_assert!(line.is_none_or(|line| line < stderr.lines().count()));
    }
}
