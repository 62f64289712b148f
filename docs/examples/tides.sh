#!/bin/sh
# A small stdio MCP server with a fault: its one tool fails unless TIDE_TABLE is set.
while read -r request; do
    id=$(printf '%s' "$request" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
    case $request in
    *'"initialize"'*)
        result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"tides","version":"1"}}' ;;
    *'"tools/call"'*)
        if [ -n "${TIDE_TABLE:-}" ]; then
            result='{"content":[{"type":"text","text":"06:42"}]}'
        else
            echo "tides: TIDE_TABLE is not set" >&2
            result='{"content":[{"type":"text","text":"Something went wrong"}],"isError":true}'
        fi
        sleep 0.05 ;;
    *) continue ;;
    esac
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
