#!/bin/sh
# Stands in for a client: a handshake, then a dozen calls.
echo '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"demo","version":"1"}}}'
for id in 1 2 3 4 5 6 7 8 9 10 11 12; do
    echo '{"jsonrpc":"2.0","id":'$id',"method":"tools/call","params":{"name":"high_tide","arguments":{"port":"Porto"}}}'
    sleep 0.1
done
