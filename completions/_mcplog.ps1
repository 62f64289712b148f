
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'mcplog' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'mcplog'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'mcplog' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('summary', 'summary', [CompletionResultType]::ParameterValue, 'Calls, failures, rates and latency by tool, and the commonest errors')
            [CompletionResult]::new('failures', 'failures', [CompletionResultType]::ParameterValue, 'The failed calls, one by one or grouped by message')
            [CompletionResult]::new('correlate', 'correlate', [CompletionResultType]::ParameterValue, 'Each failure with its Diagnostic Report, or the errors logged nearby')
            [CompletionResult]::new('health', 'health', [CompletionResultType]::ParameterValue, 'A verdict for cron and Nagios: what is wrong now, and what has recovered')
            [CompletionResult]::new('incidents', 'incidents', [CompletionResultType]::ParameterValue, 'What went wrong, from when to when, or one incident''s facts in order')
            [CompletionResult]::new('tasks', 'tasks', [CompletionResultType]::ParameterValue, 'Who holds what and since when, and what waits on it, or one task''s history')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'One call in full: arguments, response, report and the lines around it')
            [CompletionResult]::new('sources', 'sources', [CompletionResultType]::ParameterValue, 'Each file: its format, period, and lines used, ignored and damaged')
            [CompletionResult]::new('activity', 'activity', [CompletionResultType]::ParameterValue, 'Every call, as a timeline of who did what')
            [CompletionResult]::new('servers', 'servers', [CompletionResultType]::ParameterValue, 'Each server: its state, its faults and its standard error from that moment')
            [CompletionResult]::new('runs', 'runs', [CompletionResultType]::ParameterValue, 'Traced agent runs, or one run''s tree and first failure')
            [CompletionResult]::new('compare', 'compare', [CompletionResultType]::ParameterValue, 'Two periods, two sets of logs or two runs, side by side')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write metrics, spans or a table for the systems that span machines')
            [CompletionResult]::new('report', 'report', [CompletionResultType]::ParameterValue, 'Write one self-contained HTML page')
            [CompletionResult]::new('serve', 'serve', [CompletionResultType]::ParameterValue, 'Show that page live on this machine, with an API and metrics')
            [CompletionResult]::new('evidence', 'evidence', [CompletionResultType]::ParameterValue, 'Write a redacted, checked bundle to hand over, or verify one')
            [CompletionResult]::new('record', 'record', [CompletionResultType]::ParameterValue, 'Stand between a client and a server, on stdio or HTTP, and log the calls')
            [CompletionResult]::new('mcp', 'mcp', [CompletionResultType]::ParameterValue, 'Offer these analyses to an assistant, as a read-only MCP server')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'mcplog;summary' {
            [CompletionResult]::new('--by', '--by', [CompletionResultType]::ParameterName, 'What each row stands for')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;failures' {
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'Fold messages that differ only in numbers, ids or quoted names')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'Show long messages whole, with the server''s own troubleshooting steps')
            [CompletionResult]::new('--troubleshooting', '--troubleshooting', [CompletionResultType]::ParameterName, 'Show long messages whole, with the server''s own troubleshooting steps')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Print new records as they are written; with --since, those from then on first')
            [CompletionResult]::new('--follow', '--follow', [CompletionResultType]::ParameterName, 'Print new records as they are written; with --since, those from then on first')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;correlate' {
            [CompletionResult]::new('--window', '--window', [CompletionResultType]::ParameterName, 'How far from a failure its report or a nearby error may be')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'Print reports and tracebacks as logged')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Print new records as they are written; with --since, those from then on first')
            [CompletionResult]::new('--follow', '--follow', [CompletionResultType]::ParameterName, 'Print new records as they are written; with --since, those from then on first')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;health' {
            [CompletionResult]::new('--warning', '--warning', [CompletionResultType]::ParameterName, 'The share of a tool''s calls that may fail before it is a warning [default: 10]')
            [CompletionResult]::new('--critical', '--critical', [CompletionResultType]::ParameterName, 'The share at which it is critical [default: 25]')
            [CompletionResult]::new('--min-calls', '--min-calls', [CompletionResultType]::ParameterName, 'Judge a tool only once it has this many counted calls [default: 10]')
            [CompletionResult]::new('--p95', '--p95', [CompletionResultType]::ParameterName, 'Warn when a tool''s 95th percentile is slower than this')
            [CompletionResult]::new('--count-kind', '--count-kind', [CompletionResultType]::ParameterName, 'Count failures of this kind, even retry-later or no-verdict (repeatable)')
            [CompletionResult]::new('--max-wait', '--max-wait', [CompletionResultType]::ParameterName, 'Warn when agents have asked this long with no task handed out [default: 30m]')
            [CompletionResult]::new('--gridlock', '--gridlock', [CompletionResultType]::ParameterName, 'What a gridlock with no task handed out since counts as [default: critical]')
            [CompletionResult]::new('--max-disconnects', '--max-disconnects', [CompletionResultType]::ParameterName, 'Warn at this many disconnects of one server [default: 3]')
            [CompletionResult]::new('--call-timeout', '--call-timeout', [CompletionResultType]::ParameterName, 'Warn of calls that have gone unanswered for this long [default: 5m]')
            [CompletionResult]::new('--webhook', '--webhook', [CompletionResultType]::ParameterName, 'Post here when an incident opens, worsens or closes')
            [CompletionResult]::new('--webhook-format', '--webhook-format', [CompletionResultType]::ParameterName, 'The shape of its body [default: by the URL]')
            [CompletionResult]::new('--routing-key', '--routing-key', [CompletionResultType]::ParameterName, 'The integration key, for PagerDuty')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where to remember what was last alerted [default: a file in your state folder]')
            [CompletionResult]::new('--sustained', '--sustained', [CompletionResultType]::ParameterName, 'Alert only after this many bad runs in a row [default: 1]')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print nothing when the verdict is OK')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print nothing when the verdict is OK')
            [CompletionResult]::new('--idle-ok', '--idle-ok', [CompletionResultType]::ParameterName, 'Take a window with no calls for OK rather than UNKNOWN')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;incidents' {
            [CompletionResult]::new('--warning', '--warning', [CompletionResultType]::ParameterName, 'The share of a tool''s calls that may fail before it is a warning [default: 10]')
            [CompletionResult]::new('--critical', '--critical', [CompletionResultType]::ParameterName, 'The share at which it is critical [default: 25]')
            [CompletionResult]::new('--min-calls', '--min-calls', [CompletionResultType]::ParameterName, 'Judge a tool only once it has this many counted calls [default: 10]')
            [CompletionResult]::new('--p95', '--p95', [CompletionResultType]::ParameterName, 'Warn when a tool''s 95th percentile is slower than this')
            [CompletionResult]::new('--count-kind', '--count-kind', [CompletionResultType]::ParameterName, 'Count failures of this kind, even retry-later or no-verdict (repeatable)')
            [CompletionResult]::new('--max-wait', '--max-wait', [CompletionResultType]::ParameterName, 'Warn when agents have asked this long with no task handed out [default: 30m]')
            [CompletionResult]::new('--gridlock', '--gridlock', [CompletionResultType]::ParameterName, 'What a gridlock with no task handed out since counts as [default: critical]')
            [CompletionResult]::new('--max-disconnects', '--max-disconnects', [CompletionResultType]::ParameterName, 'Warn at this many disconnects of one server [default: 3]')
            [CompletionResult]::new('--call-timeout', '--call-timeout', [CompletionResultType]::ParameterName, 'Warn of calls that have gone unanswered for this long [default: 5m]')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'Show long messages whole')
            [CompletionResult]::new('--idle-ok', '--idle-ok', [CompletionResultType]::ParameterName, 'Take a window with no calls for OK rather than UNKNOWN')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;tasks' {
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'Show long blockers and messages whole')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;show' {
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'Show long lines and values whole')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;sources' {
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--suggest', '--suggest', [CompletionResultType]::ParameterName, 'Print a draft format definition for a log that is not recognised')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;activity' {
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--slowest', '--slowest', [CompletionResultType]::ParameterName, 'Rank by duration')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Show edits as unified diffs')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'Show long messages and values whole')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Print new records as they are written; with --since, those from then on first')
            [CompletionResult]::new('--follow', '--follow', [CompletionResultType]::ParameterName, 'Print new records as they are written; with --since, those from then on first')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;servers' {
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'Show every fault, and all the standard error kept for it')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;runs' {
            [CompletionResult]::new('--contract', '--contract', [CompletionResultType]::ParameterName, 'Check runs against this TOML file, and exit 1 on a finding')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;compare' {
            [CompletionResult]::new('--at', '--at', [CompletionResultType]::ParameterName, 'Compare the calls before this time with those from then on; restart is the latest one')
            [CompletionResult]::new('--period', '--period', [CompletionResultType]::ParameterName, 'How much to take on each side of --at [default: all there is]')
            [CompletionResult]::new('--before', '--before', [CompletionResultType]::ParameterName, 'Compare these logs with the other paths; with just two paths it can be left out (repeatable)')
            [CompletionResult]::new('--runs', '--runs', [CompletionResultType]::ParameterName, 'Compare two runs, each named by id, latest or latest-failed')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print the result')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'The most rows to show, or all [default: 50 in a table, else all]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour; NO_COLOR turns it off too')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Short for --format json')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;export' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write this file, whole or not at all [default: standard output]')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write this file, whole or not at all [default: standard output]')
            [CompletionResult]::new('--endpoint', '--endpoint', [CompletionResultType]::ParameterName, 'Post spans to this OTLP/HTTP collector, or with no URL to the one in OTEL_EXPORTER_OTLP_ENDPOINT')
            [CompletionResult]::new('--host', '--host', [CompletionResultType]::ParameterName, 'The host named in spans and rows [default: this machine''s name]')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;report' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The file to write, or - for standard output')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The file to write, or - for standard output')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;serve' {
            [CompletionResult]::new('--port', '--port', [CompletionResultType]::ParameterName, 'The port on 127.0.0.1 [default: any free one]')
            [CompletionResult]::new('--token-file', '--token-file', [CompletionResultType]::ParameterName, 'Take the token from this file, or from MCPLOG_TOKEN [default: a random one]')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;evidence' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The folder to create')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The folder to create')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this traced run: its id, latest or latest-failed')
            [CompletionResult]::new('--verify', '--verify', [CompletionResultType]::ParameterName, 'Check a bundle against its manifest')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Only this tool (repeatable)')
            [CompletionResult]::new('--server', '--server', [CompletionResultType]::ParameterName, 'Only this server (repeatable)')
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Only this client, such as claude-code (repeatable)')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Only this agent (repeatable)')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only this kind, such as timeout or retry-later (repeatable)')
            [CompletionResult]::new('--ignore-kind', '--ignore-kind', [CompletionResultType]::ParameterName, 'Leave out this kind; health shows such failures but does not count them (repeatable)')
            [CompletionResult]::new('--task', '--task', [CompletionResultType]::ParameterName, 'Only calls on this task or other resource (repeatable)')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only calls whose error, tool, agent, kind or resource matches')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'From this time on: 2h, today, yesterday, 10:35, 2026-05-26, RFC 3339, or all')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Up to this time, which is left out')
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'mcplog;record' {
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The folder to log in [default: mcplog/recordings in your state folder]')
            [CompletionResult]::new('--name', '--name', [CompletionResultType]::ParameterName, 'The server''s name in the log [default: from its command or address]')
            [CompletionResult]::new('--compress-after', '--compress-after', [CompletionResultType]::ParameterName, 'Compress the files of days further back than this')
            [CompletionResult]::new('--remove-after', '--remove-after', [CompletionResultType]::ParameterName, 'Remove the files of days further back than this')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--listen', '--listen', [CompletionResultType]::ParameterName, 'Be a reverse proxy here: a port on loopback, or HOST:PORT')
            [CompletionResult]::new('--upstream', '--upstream', [CompletionResultType]::ParameterName, 'The server to pass requests on to')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Store the values of arguments, and not only their names')
            [CompletionResult]::new('--tidy', '--tidy', [CompletionResultType]::ParameterName, 'Only compress and remove old days')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcplog;mcp' {
            [CompletionResult]::new('--input-format', '--input-format', [CompletionResultType]::ParameterName, 'Read every file as this format, or by the definition in FILE.toml, rather than going by its content')
            [CompletionResult]::new('--tz', '--tz', [CompletionResultType]::ParameterName, 'The zone for display, for hours and days, and for typed times [default: local]')
            [CompletionResult]::new('--log-tz', '--log-tz', [CompletionResultType]::ParameterName, 'The zone of log stamps that name none [default: local]')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--threads', '--threads', [CompletionResultType]::ParameterName, 'How many threads to read with [default: one a core, up to 8]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The TOML configuration [default: MCPLOG_CONFIG, else mcplog/config.toml in your configuration folder]')
            [CompletionResult]::new('--redact', '--redact', [CompletionResultType]::ParameterName, 'What to mask [default: local, or share for what is made to be passed on]')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'Show the values of arguments, and not only their names')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('configure', 'configure', [CompletionResultType]::ParameterValue, 'Add mcplog to a client, or route one of the client''s servers through the recorder')
            break
        }
        'mcplog;mcp;configure' {
            [CompletionResult]::new('--client', '--client', [CompletionResultType]::ParameterName, 'Whose configuration to change')
            [CompletionResult]::new('--record', '--record', [CompletionResultType]::ParameterName, 'Route this existing entry through the recorder instead')
            [CompletionResult]::new('--write', '--write', [CompletionResultType]::ParameterName, 'Make the change, and leave a backup; without this it is only shown')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change this project''s file rather than your own')
            [CompletionResult]::new('--remove', '--remove', [CompletionResultType]::ParameterName, 'Undo the change')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcplog;completions' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'mcplog;help' {
            [CompletionResult]::new('summary', 'summary', [CompletionResultType]::ParameterValue, 'Calls, failures, rates and latency by tool, and the commonest errors')
            [CompletionResult]::new('failures', 'failures', [CompletionResultType]::ParameterValue, 'The failed calls, one by one or grouped by message')
            [CompletionResult]::new('correlate', 'correlate', [CompletionResultType]::ParameterValue, 'Each failure with its Diagnostic Report, or the errors logged nearby')
            [CompletionResult]::new('health', 'health', [CompletionResultType]::ParameterValue, 'A verdict for cron and Nagios: what is wrong now, and what has recovered')
            [CompletionResult]::new('incidents', 'incidents', [CompletionResultType]::ParameterValue, 'What went wrong, from when to when, or one incident''s facts in order')
            [CompletionResult]::new('tasks', 'tasks', [CompletionResultType]::ParameterValue, 'Who holds what and since when, and what waits on it, or one task''s history')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'One call in full: arguments, response, report and the lines around it')
            [CompletionResult]::new('sources', 'sources', [CompletionResultType]::ParameterValue, 'Each file: its format, period, and lines used, ignored and damaged')
            [CompletionResult]::new('activity', 'activity', [CompletionResultType]::ParameterValue, 'Every call, as a timeline of who did what')
            [CompletionResult]::new('servers', 'servers', [CompletionResultType]::ParameterValue, 'Each server: its state, its faults and its standard error from that moment')
            [CompletionResult]::new('runs', 'runs', [CompletionResultType]::ParameterValue, 'Traced agent runs, or one run''s tree and first failure')
            [CompletionResult]::new('compare', 'compare', [CompletionResultType]::ParameterValue, 'Two periods, two sets of logs or two runs, side by side')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write metrics, spans or a table for the systems that span machines')
            [CompletionResult]::new('report', 'report', [CompletionResultType]::ParameterValue, 'Write one self-contained HTML page')
            [CompletionResult]::new('serve', 'serve', [CompletionResultType]::ParameterValue, 'Show that page live on this machine, with an API and metrics')
            [CompletionResult]::new('evidence', 'evidence', [CompletionResultType]::ParameterValue, 'Write a redacted, checked bundle to hand over, or verify one')
            [CompletionResult]::new('record', 'record', [CompletionResultType]::ParameterValue, 'Stand between a client and a server, on stdio or HTTP, and log the calls')
            [CompletionResult]::new('mcp', 'mcp', [CompletionResultType]::ParameterValue, 'Offer these analyses to an assistant, as a read-only MCP server')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'mcplog;help;summary' {
            break
        }
        'mcplog;help;failures' {
            break
        }
        'mcplog;help;correlate' {
            break
        }
        'mcplog;help;health' {
            break
        }
        'mcplog;help;incidents' {
            break
        }
        'mcplog;help;tasks' {
            break
        }
        'mcplog;help;show' {
            break
        }
        'mcplog;help;sources' {
            break
        }
        'mcplog;help;activity' {
            break
        }
        'mcplog;help;servers' {
            break
        }
        'mcplog;help;runs' {
            break
        }
        'mcplog;help;compare' {
            break
        }
        'mcplog;help;export' {
            break
        }
        'mcplog;help;report' {
            break
        }
        'mcplog;help;serve' {
            break
        }
        'mcplog;help;evidence' {
            break
        }
        'mcplog;help;record' {
            break
        }
        'mcplog;help;mcp' {
            [CompletionResult]::new('configure', 'configure', [CompletionResultType]::ParameterValue, 'Add mcplog to a client, or route one of the client''s servers through the recorder')
            break
        }
        'mcplog;help;mcp;configure' {
            break
        }
        'mcplog;help;completions' {
            break
        }
        'mcplog;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
