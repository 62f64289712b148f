PRAGMA page_size = 512;
CREATE TABLE credential (value TEXT);
INSERT INTO credential VALUES ('stored-credential');
CREATE TABLE session (id TEXT, directory TEXT);
CREATE TABLE part (id TEXT, session_id TEXT, data TEXT);
INSERT INTO part VALUES
('p0', 's1', '{"type":"text","text":"chat-text"}'),
('p1', 's1', '{"type":"tool","tool":"bike_racks_free","callID":"call_1","state":{"status":"completed","input":{"rack":"private-value"},"output":"chat-text","time":{"start":1791446401000,"end":1791446401020}}}'),
('p2', 's1', '{"type":"tool","tool":"bike_racks_book","callID":"call_2","state":{"status":"error","input":{"rack":"private-value"},"error":"the rack is full","time":{"start":1791446402000,"end":1791446402030}}}'),
('p3', 's1', '{"type":"tool","tool":"apply_patch","callID":"call_3","state":{"status":"error","input":{"rack":"private-value"},"error":"chat-text","time":{"start":1791446403000,"end":1791446403005}}}'),
('p4', 's1', '{"type":"tool","tool":"invalid","callID":"call_4","state":{"status":"completed","input":{"tool":"bike_racks_paint","error":"unavailable"},"time":{"start":1791446404000,"end":1791446404001}}}'),
('p5', 's1', '{"type":"tool","tool":"bike_racks_book","callID":"call_5","state":{"status":"error","input":{"rack":"private-value"},"error":"The user rejected permission to use this specific tool call with the following feedback: chat-text","time":{"start":1791446405000,"end":1791446405900}}}'),
('p6', 's1', '{"type":"tool","tool":"pumps_find","callID":"call_6","state":{"status":"error","input":{"rack":"private-value"},"error":"MCP error -32000: Connection closed","time":{"start":1791446406000,"end":1791446406010}}}'),
('p7', 's1', '{"type":"tool","tool":"bike_racks_free","callID":"call_7","state":{"status":"running","input":{"rack":"private-value"},"time":{"start":1791446407000}}}');
