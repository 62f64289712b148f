# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_mcplog_global_optspecs
    string join \n h/help V/version
end

function __fish_mcplog_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_mcplog_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_mcplog_using_subcommand
    set -l cmd (__fish_mcplog_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c mcplog -n "__fish_mcplog_needs_command" -s h -l help -d 'Print help'
complete -c mcplog -n "__fish_mcplog_needs_command" -s V -l version -d 'Print version'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "summary" -d 'Calls, failures, rates and latency by tool, and the commonest errors'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "failures" -d 'The failed calls, one by one or grouped by message'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "correlate" -d 'Each failure with its Diagnostic Report, or the errors logged nearby'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "health" -d 'A verdict for cron and Nagios: what is wrong now, and what has recovered'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "incidents" -d 'What went wrong, from when to when, or one incident\'s facts in order'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "tasks" -d 'Who holds what and since when, and what waits on it, or one task\'s history'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "show" -d 'One call in full: arguments, response, report and the lines around it'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "sources" -d 'Each file: its format, period, and lines used, ignored and damaged'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "activity" -d 'Every call, as a timeline of who did what'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "servers" -d 'Each server: its state, its faults and its standard error from that moment'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "runs" -d 'Traced agent runs, or one run\'s tree and first failure'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "compare" -d 'Two periods, two sets of logs or two runs, side by side'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "export" -d 'Write metrics, spans or a table for the systems that span machines'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "report" -d 'Write one self-contained HTML page'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "serve" -d 'Show that page live on this machine, with an API and metrics'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "evidence" -d 'Write a redacted, checked bundle to hand over, or verify one'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "record" -d 'Stand between a client and a server, on stdio or HTTP, and log the calls'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "mcp" -d 'Offer these analyses to an assistant, as a read-only MCP server'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "completions" -d 'Print a completion script'
complete -c mcplog -n "__fish_mcplog_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l by -d 'What each row stands for' -r -f -a "tool\t''
server\t''
client\t''
agent\t''
kind\t''
hour\t''
day\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand summary" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l group -d 'Fold messages that differ only in numbers, ids or quoted names'
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l full -l troubleshooting -d 'Show long messages whole, with the server\'s own troubleshooting steps'
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -s f -l follow -d 'Print new records as they are written; with --since, those from then on first'
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand failures" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l window -d 'How far from a failure its report or a nearby error may be' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l full -d 'Print reports and tracebacks as logged'
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -s f -l follow -d 'Print new records as they are written; with --since, those from then on first'
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand correlate" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l warning -d 'The share of a tool\'s calls that may fail before it is a warning [default: 10]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l critical -d 'The share at which it is critical [default: 25]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l min-calls -d 'Judge a tool only once it has this many counted calls [default: 10]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l p95 -d 'Warn when a tool\'s 95th percentile is slower than this' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l count-kind -d 'Count failures of this kind, even retry-later or no-verdict (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l max-wait -d 'Warn when agents have asked this long with no task handed out [default: 30m]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l gridlock -d 'What a gridlock with no task handed out since counts as [default: critical]' -r -f -a "ok\t''
unknown\t''
warning\t''
critical\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l max-disconnects -d 'Warn at this many disconnects of one server [default: 3]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l call-timeout -d 'Warn of calls that have gone unanswered for this long [default: 5m]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l webhook -d 'Post here when an incident opens, worsens or closes' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l webhook-format -d 'The shape of its body [default: by the URL]' -r -f -a "slack\t''
discord\t''
teams\t''
pagerduty\t''
alertmanager\t''
ntfy\t''
generic\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l routing-key -d 'The integration key, for PagerDuty' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l state -d 'Where to remember what was last alerted [default: a file in your state folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l sustained -d 'Alert only after this many bad runs in a row [default: 1]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -s q -l quiet -d 'Print nothing when the verdict is OK'
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l idle-ok -d 'Take a window with no calls for OK rather than UNKNOWN'
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand health" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l warning -d 'The share of a tool\'s calls that may fail before it is a warning [default: 10]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l critical -d 'The share at which it is critical [default: 25]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l min-calls -d 'Judge a tool only once it has this many counted calls [default: 10]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l p95 -d 'Warn when a tool\'s 95th percentile is slower than this' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l count-kind -d 'Count failures of this kind, even retry-later or no-verdict (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l max-wait -d 'Warn when agents have asked this long with no task handed out [default: 30m]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l gridlock -d 'What a gridlock with no task handed out since counts as [default: critical]' -r -f -a "ok\t''
unknown\t''
warning\t''
critical\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l max-disconnects -d 'Warn at this many disconnects of one server [default: 3]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l call-timeout -d 'Warn of calls that have gone unanswered for this long [default: 5m]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l full -d 'Show long messages whole'
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l idle-ok -d 'Take a window with no calls for OK rather than UNKNOWN'
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand incidents" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l full -d 'Show long blockers and messages whole'
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand tasks" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l full -d 'Show long lines and values whole'
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l suggest -d 'Print a draft format definition for a log that is not recognised'
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand sources" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l slowest -d 'Rank by duration'
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l diff -d 'Show edits as unified diffs'
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l full -d 'Show long messages and values whole'
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -s f -l follow -d 'Print new records as they are written; with --since, those from then on first'
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand activity" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l full -d 'Show every fault, and all the standard error kept for it'
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand servers" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l contract -d 'Check runs against this TOML file, and exit 1 on a finding' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand runs" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l at -d 'Compare the calls before this time with those from then on; restart is the latest one' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l period -d 'How much to take on each side of --at [default: all there is]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l before -d 'Compare these logs with the other paths; with just two paths it can be left out (repeatable)' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l runs -d 'Compare two runs, each named by id, latest or latest-failed' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l format -d 'How to print the result' -r -f -a "table\t''
json\t''
jsonl\t''
csv\t''
markdown\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -s n -l limit -d 'The most rows to show, or all [default: 50 in a table, else all]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l color -d 'When to use colour; NO_COLOR turns it off too' -r -f -a "auto\t''
always\t''
never\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l json -d 'Short for --format json'
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand compare" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -s o -l output -d 'Write this file, whole or not at all [default: standard output]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l endpoint -d 'Post spans to this OTLP/HTTP collector, or with no URL to the one in OTEL_EXPORTER_OTLP_ENDPOINT' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l host -d 'The host named in spans and rows [default: this machine\'s name]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand export" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -s o -l output -d 'The file to write, or - for standard output' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand report" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l port -d 'The port on 127.0.0.1 [default: any free one]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l token-file -d 'Take the token from this file, or from MCPLOG_TOKEN [default: a random one]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand serve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -s o -l output -d 'The folder to create' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l run -d 'Only this traced run: its id, latest or latest-failed' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l verify -d 'Check a bundle against its manifest' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l tool -d 'Only this tool (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l server -d 'Only this server (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l client -d 'Only this client, such as claude-code (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l agent -d 'Only this agent (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l kind -d 'Only this kind, such as timeout or retry-later (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l ignore-kind -d 'Leave out this kind; health shows such failures but does not count them (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l task -d 'Only calls on this task or other resource (repeatable)' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l grep -d 'Only calls whose error, tool, agent, kind or resource matches' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l since -d 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l until -d 'Up to this time, which is left out' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand evidence" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -l dir -d 'The folder to log in [default: mcplog/recordings in your state folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -l name -d 'The server\'s name in the log [default: from its command or address]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -l compress-after -d 'Compress the files of days further back than this' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -l remove-after -d 'Remove the files of days further back than this' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -l listen -d 'Be a reverse proxy here: a port on loopback, or HOST:PORT' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -l upstream -d 'The server to pass requests on to' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -l values -d 'Store the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -l tidy -d 'Only compress and remove old days'
complete -c mcplog -n "__fish_mcplog_using_subcommand record" -s h -l help -d 'Print help'
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and not __fish_seen_subcommand_from configure" -l input-format -d 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and not __fish_seen_subcommand_from configure" -l tz -d 'The zone for display, for hours and days, and for typed times [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and not __fish_seen_subcommand_from configure" -l log-tz -d 'The zone of log stamps that name none [default: local]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and not __fish_seen_subcommand_from configure" -s j -l threads -d 'How many threads to read with [default: one a core, up to 8]' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and not __fish_seen_subcommand_from configure" -l config -d 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]' -r -F
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and not __fish_seen_subcommand_from configure" -l redact -d 'What to mask [default: local, or share for what is made to be passed on]' -r -f -a "none\t'Show everything as logged'
local\t'Mask secrets'
share\t'Also mask e-mail addresses, IP addresses and home folders'
strict\t'Also drop all free text'"
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and not __fish_seen_subcommand_from configure" -l values -d 'Show the values of arguments, and not only their names'
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and not __fish_seen_subcommand_from configure" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and not __fish_seen_subcommand_from configure" -a "configure" -d 'Add mcplog to a client, or route one of the client\'s servers through the recorder'
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and __fish_seen_subcommand_from configure" -l client -d 'Whose configuration to change' -r -f -a "claude-code\t''
claude-desktop\t''
cursor\t''
codex\t''
gemini\t''
vscode\t''"
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and __fish_seen_subcommand_from configure" -l record -d 'Route this existing entry through the recorder instead' -r
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and __fish_seen_subcommand_from configure" -l write -d 'Make the change, and leave a backup; without this it is only shown'
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and __fish_seen_subcommand_from configure" -l project -d 'Change this project\'s file rather than your own'
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and __fish_seen_subcommand_from configure" -l remove -d 'Undo the change'
complete -c mcplog -n "__fish_mcplog_using_subcommand mcp; and __fish_seen_subcommand_from configure" -s h -l help -d 'Print help'
complete -c mcplog -n "__fish_mcplog_using_subcommand completions" -s h -l help -d 'Print help'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "summary" -d 'Calls, failures, rates and latency by tool, and the commonest errors'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "failures" -d 'The failed calls, one by one or grouped by message'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "correlate" -d 'Each failure with its Diagnostic Report, or the errors logged nearby'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "health" -d 'A verdict for cron and Nagios: what is wrong now, and what has recovered'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "incidents" -d 'What went wrong, from when to when, or one incident\'s facts in order'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "tasks" -d 'Who holds what and since when, and what waits on it, or one task\'s history'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "show" -d 'One call in full: arguments, response, report and the lines around it'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "sources" -d 'Each file: its format, period, and lines used, ignored and damaged'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "activity" -d 'Every call, as a timeline of who did what'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "servers" -d 'Each server: its state, its faults and its standard error from that moment'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "runs" -d 'Traced agent runs, or one run\'s tree and first failure'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "compare" -d 'Two periods, two sets of logs or two runs, side by side'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "export" -d 'Write metrics, spans or a table for the systems that span machines'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "report" -d 'Write one self-contained HTML page'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "serve" -d 'Show that page live on this machine, with an API and metrics'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "evidence" -d 'Write a redacted, checked bundle to hand over, or verify one'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "record" -d 'Stand between a client and a server, on stdio or HTTP, and log the calls'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "mcp" -d 'Offer these analyses to an assistant, as a read-only MCP server'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "completions" -d 'Print a completion script'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and not __fish_seen_subcommand_from summary failures correlate health incidents tasks show sources activity servers runs compare export report serve evidence record mcp completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c mcplog -n "__fish_mcplog_using_subcommand help; and __fish_seen_subcommand_from mcp" -f -a "configure" -d 'Add mcplog to a client, or route one of the client\'s servers through the recorder'
