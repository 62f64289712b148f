//! What servers call things. Words are in lower case, and alternatives are joined by `|`.

pub const TOOL: &str = "tool|tools|toolcall";
pub const CALL: &str = "call|calls|toolcall|calling|called|invocation|invoke|invoking|invoked|execution|execute|exec|request|result|response|handler|use";
pub const FAILED: &str = "failed|fail|fails|failure|error|errors|errored|exception|threw|raised|crashed|panic|panicked|rejected|denied|refused|unsuccessful|timed";
pub const CANCELLED: &str = "cancelled|canceled|cancel|aborted";
pub const SUCCEEDED: &str = "succeeded|success|successful|successfully|ok";
pub const FINISHED: &str = "completed|complete|finished|finish|done|end|ended|executed|handled|returned|served|result|response";
pub const STARTED: &str = "started|start|starting|begin|began|received|incoming";
pub const UNDER_WAY: &str = "calling|invoking|executing|running|handling|dispatching|processing";
/// A line with one of these is about something other than a call's start or end.
pub const ASIDE: &str = "register|registered|registering|registration|unregistered|list|listed|listing|loaded|loading|discovered|install|installed|installing|download|downloaded|downloading|enabled|disabled|skipping|deprecated|retrying|slow|progress|heartbeat";

/// Values of an outcome field.
pub const GOOD: &str = "ok|success|succeeded|successful|passed";
pub const BAD: &str = "*fail*|*error*|err|*exception*|*denied|*invalid*|not_found|rejected|refused|forbidden|unauthorized|panic|4*|5*";
pub const TOO_SLOW: &str = "*timeout*|timed_out|timed-out|deadline_exceeded";
pub const CUT_SHORT: &str = "cancelled|canceled|aborted";
pub const BEGUN: &str = "start|started|starting|begin|pending|running|in_progress|received|request";
pub const OVER: &str = "completed|complete|finished|finish|done|end|ended|response|2*|0";

pub const YES: &str = "true|1|yes";
pub const NO: &str = "false|0|no";

/// Values of a level: names, and pino's and Bunyan's numbers.
pub const ERROR_LEVELS: &str = "error|err|fatal|critical|50|60";
pub const WARNING_LEVELS: &str = "warn|warning|40";

/// Keys, as their words run together. Earlier ones are preferred.
pub const TOOL_KEYS: &str =
    "toolname|tool|genaitoolname|calledtool|invokedtool|toolcalled|toolcallname|toolslug|toolid";
/// These name the tool only on a line that says it is of a tool call.
pub const TARGET_KEYS: &str = "targetname|paramsname|mcpname|target|operationname|functionname|function|fn|handler|operation|op|name";
pub const TIME_KEYS: &str = "timestamp|time|ts|t|datetime|date|asctime|loggedat|createdat|eventtime|logtime|at|timeunixnano|endtime|endedat|finishedat";
pub const MESSAGE_KEYS: &str = "msg|message|event|type|eventtype|eventname|evt|ev|topic|activity|action|op|operation|kind|m|mt|messagetemplate|body|text|method|methodname|spanname";
pub const LEVEL_KEYS: &str = "level|levelname|severity|severitytext|lvl|loglevel|l";
pub const STATUS_KEYS: &str =
    "outcome|status|resultstatus|verdict|disposition|result|resulttype|state|phase|stage";
pub const SUCCESS_KEYS: &str = "success|ok|succeeded|successful|issuccess|issuccessful|isok";
pub const FAILURE_KEYS: &str = "iserror|failed|errored|haserror|haderror|isfailure|isfailed";
pub const ERROR_KEYS: &str = "errormessage|errmessage|errormsg|errmsg|errortext|exceptionmessage|excmessage|error|err|errordetail|errordetails|errorreason|failurereason|failure|exception|exc|excinfo|errorcode|errortype|errorclass|errorname|errorkind|exceptiontype|exctype|fault";
/// As they are written, for a sample that shows no failure.
pub const UNSEEN_ERRORS: &str = "error_message|errorMessage|error.message|mcp.error.message|error|err|exception|exc_info|error_type|errorType";
/// These hold an error only in a log whose successes lack them.
pub const REASON_KEYS: &str = "reason|detail|details|why|cause";
pub const KIND_KEYS: &str = "errorkind|errorcategory|failurecategory|failurekind";
pub const DURATION_KEYS: &str = "duration|dur|elapsed|elapsedtime|latency|took|timetaken|executiontime|exectime|responsetime|processingtime|runtime|wall|walltime";
pub const ID_KEYS: &str = "callid|invocationid|executionid|requestid|reqid|rpcid|jsonrpcid|jsonrpcrequestid|correlationid|rid";
pub const SESSION_KEYS: &str = "sessionid|session";
pub const SERVER_KEYS: &str = "servername|server|servicename|service|app|appname|application";
pub const ARGUMENT_KEYS: &str = "arguments|args|params|parameters|input|inputs|kwargs";
pub const RESULT_KEYS: &str = "output|result|response";
pub const LOGGER_KEYS: &str =
    "logger|loggername|name|service|component|module|target|scope|category|sourcecontext|app";

/// Signs that `tool` means a program run by a build, an installer or a machine.
pub const FOREIGN_KEYS: &str = "exitcode|exitstatus|returncode|pipeline|pipelineid|job|jobid|step|build|buildid|workflow|runner|toolversion|spindle|machine|rpm";
pub const FOREIGN_WORDS: &str =
    "build|lint|linter|compile|pipeline|toolchain|step|job|scan|spindle";
/// Tools that coding agents have built in, and that are no MCP server's.
pub const AGENT_TOOLS: &str = "bash|shell|read|edit|write|glob|grep|view|task|todowrite|webfetch|apply_patch|exec_command|run_shell_command";

pub fn rank(list: &str, word: &str) -> Option<usize> {
    list.split('|').position(|known| known == word)
}

pub fn lists(list: &str, word: &str) -> bool {
    rank(list, word).is_some()
}
