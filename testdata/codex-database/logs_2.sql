PRAGMA page_size = 512;
CREATE TABLE logs (ts INTEGER, ts_nanos INTEGER, target TEXT, feedback_log_body TEXT, process_uuid TEXT);
INSERT INTO logs VALUES
(1791532800, 0, 'codex_core::session', 'chat-text MCP server startup failed server_name="quoted" error=none', 'pid:7'),
(1791532800, 100000000, 'codex_rmcp_client::stdio_server_launcher', 'MCP server stderr (python3): KeyError: ''GEAR_URL''', 'pid:7'),
(1791532800, 105000000, 'codex_mcp::rmcp_client', 'session_init:mcp.request: MCP server startup failed server_name="brakes" error=No such file or directory (os error 2)', 'pid:7'),
(1791532800, 110000000, 'codex_mcp::rmcp_client', 'session_init:mcp.request: MCP server startup failed server_name="gears" error=handshaking with MCP server failed: connection closed: initialize response', 'pid:7'),
(1791532800, 111000000, 'codex_mcp_startup', 'mcp.request: MCP server unavailable server_name="gears" reason="process exited"', 'pid:7'),
(1791532800, 150000000, 'codex_rmcp_client::stdio_server_launcher', 'MCP server stderr (python3): ModuleNotFoundError: No module named ''links''', 'pid:7'),
(1791532800, 160000000, 'codex_mcp::rmcp_client', 'session_init:mcp.request: MCP server startup failed server_name="chains" error=handshaking with MCP server failed: connection closed: initialize response', 'pid:7'),
(1791532860, 0, 'rmcp::service', 'start_server_task{server_name=brakes}:serve_inner: Service initialized as client peer_info=None', 'pid:7');
